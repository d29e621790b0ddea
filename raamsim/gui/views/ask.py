"""The Ask view: words to click, and the question and its answer in large type."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtWidgets import QLineEdit

from raamsim.analysis.answers import Answer, answer, circumstances, doubts, next_unseen, next_wrong
from raamsim.analysis.drafts import Click, Draft, WordGroup, followers, word_groups
from raamsim.analysis.requests import Analogy, Similar, written
from raamsim.data.text import loosely
from raamsim.gui.documents.conversation import Conversation, Exchange
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.drawing.frame import Frame
from raamsim.gui.drawing.marks import verdict
from raamsim.gui.drawing.painter import CENTRE, SMALL, FigurePainter, band, cut
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import DrawnView, State, Table
from raamsim.gui.views.ask_drawing import (
    AnswerCard,
    CardLine,
    Chip,
    Piece,
    WordPage,
    draw_card,
    draw_chip,
    draw_table,
    lay_out,
)
from raamsim.gui.widgets.controls import Choice, button, describe
from raamsim.models.common.network import Query

_CARD_SHARE = 0.5
_CHIP_RISE = 0.35  # How far "Take a word back" stands above the rule's own line, in lines of text.
# A larger vocabulary can be searched, and the words that may come next are gathered at its front.
_MANY_WORDS = 120
_MOST_GATHERED = 24


class AskView(DrawnView):
    key = "ask"
    title = "Ask"
    tip = "Click words to build an input, and read the network's answer in large type."
    needs = 36, 18

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.conversation = Conversation.of(document)
        self.notice = ""
        self._noticed_weights = document.network.weights
        self.draft = self._empty_draft()
        self._offered_for: Draft | None = None
        self._answer: Answer | None = None
        self._labels: list[WordGroup] = []
        self._clicks: list[Click] = []
        self._followers: set[Click] = set()
        self._page_starts = [0]  # Of the pages turned so far, the last being the one shown.
        self.route = Choice("Route", self._change_route, tip="Which language goes in, and which comes out")
        self.unseen_button = button("An unseen one", "Ask an item that is held out of training", self.ask_unseen)
        self.wrong_button = button("One that it gets wrong", "Ask an item whose answer is wrong", self.ask_wrong)
        self.search = QLineEdit(placeholderText="Find a word", clearButtonEnabled=True)
        describe(self.search, "Find a word", "Show only the words that hold these letters")
        self.search.textChanged.connect(self._offer_words)
        self.arrange(self.canvas, self.route, self.unseen_button, self.wrong_button, None, self.search)
        self.conversation.changed.connect(self._start_afresh)
        self.kept = {"search": self.search}

    def restore(self, state: State) -> None:
        super().restore(state)
        self._offer_words()

    def rebuild(self) -> None:
        network = self.document.network
        self.route.offer(route.name for route in network.routes)
        self.route.setVisible(len(network.routes) > 1)
        self._offered_for = None

    def refresh(self) -> None:
        self._answer = answer(self.document.network, self.document.current)
        self.route.setCurrentText(self.document.current.route.name)
        if self.draft.language is not self.document.network.language(self._column):
            self.draft = self._empty_draft()
        if self._offered_for is not self.draft:
            self._offer_words()
        if self._noticed_weights is not self.document.network.weights:
            self.notice = ""  # It spoke of other weights.

    def frame(self) -> Frame:
        return Frame(note="The network can be asked anything that is made of the words that it knows.")

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        # The words to click are controls, so they come and go with the others.
        if not self.shows_controls or painter.is_narrow(rect):
            draw_card(painter, cut(rect, top=rect.height() / 12, bottom=rect.height() / 12), self.card())
            return
        split = rect.height() * _CARD_SHARE
        draw_card(painter, band(rect, 0, split - painter.em * _CHIP_RISE), self.card())
        self._draw_rule(painter, band(rect, split, painter.em))
        room = cut(rect, top=split + painter.em * 1.05)
        page = lay_out(painter, room, self._labels)
        if page.end < len(self._clicks):
            room = self._draw_page_turners(painter, room)
            page = self._page(painter, room)
        if not self._clicks:
            painter.text(room, "No word holds these letters.", CENTRE, painter.theme.muted)
        draw_table(painter, room, page, self._chip, painter.theme.colour(self.document.network.colour(self._column)))

    def data(self) -> Table:
        yield "input", "route", "answer", "should be", "is right", "status"
        if shown := self._answer:
            is_right = {True: "yes", False: "no", None: ""}[shown.is_right]
            question = written(self.document.network, shown.query)
            yield question, shown.query.route.name, shown.text, " or ".join(shown.expected), is_right, shown.status

    # What the user does.

    def add(self, click: Click) -> None:
        """Add a word or a bracket to the draft, and ask the draft if it is finished."""
        self._set_draft(self.draft.adding(click))
        self.search.clear()
        if self.draft.is_finished:
            self.ask_draft()

    def take_back(self) -> None:
        """Take the last word off the draft. With no draft, start one from the current item."""
        clicks = self.draft.clicks or self.draft.clicks_for(self.document.current.structure)
        self._set_draft(Draft(self.draft.language, clicks).shortened())

    def ask_draft(self) -> None:
        self.conversation.ask(self.draft.text, self.document.current.route.name)

    def ask_unseen(self) -> None:
        none = "There is none in the corpus. Build a new one from the words."
        self._ask_pick(next_unseen(self.document.network, self.document.current), none, "unseen one")

    def ask_wrong(self) -> None:
        engine_loading().wait()
        network, most = self.document.network, self.document.sample_size()
        tried = len(network.split.sample(most))
        none = "There is none: it gets every item of the corpus right."
        if tried < len(network.dataset):
            none = f"There is none in a sample of {tried:,} items."
        self._ask_pick(next_wrong(network, self.document.current, most), none, "one found wrong")

    def _ask_pick(self, query: Query | None, none: str, kind: str) -> None:
        """Ask an item that a button picked, or say why there is no other to ask."""
        is_only = query == self.document.current
        if query:
            self.conversation.ask(written(self.document.network, query), query.route.name)
        else:
            self._set_draft(self._empty_draft())
        if is_only or not query:
            self.notice = f"This is the only {kind}." if is_only else none
        self._noticed_weights = self.document.network.weights
        self.canvas.update()

    def _change_route(self) -> None:
        """Point at the same item on the chosen route, in the other language if need be."""
        document = self.document
        route, row = document.network.route(self.route.chosen.key), document.current_row
        filled = document.network.dataset.filled[route.source]
        if route.source == self._column:
            document.point_at(Query(route, document.current.structure))
        else:
            document.point_at_row(route.source, row if row is not None and filled[row] else int(filled.argmax()), route)
        self.invalidate()

    # The words.

    @property
    def _column(self) -> str:
        return self.document.current.route.source

    def _empty_draft(self) -> Draft:
        return Draft(self.document.network.language(self._column))

    def _start_afresh(self) -> None:
        """Throw the draft away, because something has been asked."""
        self.draft, self.notice = self._empty_draft(), ""
        self.invalidate()

    def _set_draft(self, draft: Draft) -> None:
        self.draft, self.notice = draft, ""
        self._offer_words()

    def _offer_words(self) -> None:
        """List the words to click, and note which of them can come next."""
        network, scenario, column = self.document.network, self.document.scenario, self._column
        classes = word_groups(network, column, scenario.lexicons, scenario.corpus)
        following = followers(network, column, self.draft)
        is_large = len(self.draft.language.vocabulary.words) > _MANY_WORDS
        self.search.setVisible(is_large)
        sought = loosely(self.search.text().strip()) if is_large else ""
        groups: list[tuple[str, Sequence[Click]]] = [("branch", self.draft.brackets)]
        if is_large and not sought:
            groups.append(("often next", [click for click in following if isinstance(click, str)][:_MOST_GATHERED]))
        for title, words in classes:
            groups.append((title, [word for word in words if not sought or sought in loosely(word)]))
        self._labels = [WordGroup(title, [self.draft.label(click) for click in clicks]) for title, clicks in groups]
        self._clicks = [click for _, clicks in groups for click in clicks]
        self._followers, self._page_starts, self._offered_for = set(following), [0], self.draft
        self.canvas.update()

    def _chip(self, number: int) -> Chip:
        click = self._clicks[number]
        label, add = self.draft.label(click), partial(self.add, click)
        if not self.draft.clicks or not self._followers:
            return Chip(label, "plain", add)
        return Chip(label, "lit" if click in self._followers else "dim", add)

    def _draw_rule(self, painter: FigurePainter, rect: QRectF) -> None:
        """Draw the line above the words, with a hint if there is room, and the button that takes a word back."""
        hint = "Click words to ask another"
        if self.draft.clicks:
            hint = "The lit words come next in the corpus; any will do" if self._followers else "Any word will do"
        y, start = rect.center().y(), rect.left() + painter.width(hint, SMALL) + painter.em / 2
        back = Chip("Take a word back", "plain", self.take_back)
        box = cut(rect, rect.width() - painter.width(back.label) - painter.em, -painter.em * _CHIP_RISE)
        end = box.left() - painter.em / 2
        if start <= end:
            painter.note(rect, hint)
        painter.lines([QLineF(start if start <= end else rect.left(), y, end, y)], painter.theme.rule)
        draw_chip(painter, box, back, "", 1)

    def _page(self, painter: FigurePainter, room: QRectF) -> WordPage:
        return lay_out(painter, room, self._labels, self._page_starts[-1])

    def _draw_page_turners(self, painter: FigurePainter, rect: QRectF) -> QRectF:
        """Draw the buttons for the previous and the next page of words, and return the room between them."""
        width = painter.em * 1.6
        room = cut(rect, width * 1.3, 0, width * 1.3)
        starts, end = self._page_starts, self._page(painter, room).end
        turns = [("‹", rect.left(), starts[:-1]), ("›", rect.right() - width, [*starts, end])]
        for sign, left, new_starts in turns:
            if new_starts and new_starts[-1] < len(self._clicks):
                box = QRectF(left, room.center().y() - width, width, 2 * width)
                draw_chip(painter, box, Chip(sign, "plain", partial(self._turn_to, new_starts)), "", 1.5)
        return room

    def _turn_to(self, page_starts: list[int]) -> None:
        self._page_starts = page_starts
        self.canvas.update()

    # The card.

    def card(self) -> AnswerCard:
        """Return the card to show: the draft, the latest exchange if it still holds, or else the current item."""
        exchange, colours = self.conversation.standing, theme()
        if self.draft.clicks:
            return draft_card(self.document, self.draft, self.ask_draft)
        if exchange and not self.notice:
            if isinstance(exchange.reply, str):
                return refusal_card(exchange, exchange.reply, partial(self.conversation.ask, route=exchange.route))
            if isinstance(exchange.reply, Similar | Analogy) and exchange.weights is self.document.network.weights:
                return neighbours_card(exchange, exchange.reply)
        assert self._answer
        card = answer_card(self.document, self._answer)
        if self.notice:
            return card._replace(above=Piece(self.notice, colours.accent))
        if exchange and exchange.asked and isinstance(exchange.reply, Answer):
            return card._replace(above=Piece(f"“{exchange.text}” is asked as", colours.muted))
        return card


_NO_LINE = CardLine("", [])


def draft_card(document: Document, draft: Draft, ask: Callable[[], object]) -> AnswerCard:
    """Return the card for an input that is still being built."""
    colours, column = theme(), document.current.route.source
    text = draft.text if draft.language.valence else f"{draft.text} …"
    question = CardLine(column, [Piece(text, colours.colour(document.network.colour(column)))])
    send = CardLine("", [Piece("Ask", colours.accent)], ask) if draft.can_be_asked else _NO_LINE
    return AnswerCard(question, send)


def answer_card(document: Document, answer: Answer) -> AnswerCard:
    """Return the card for a question and the network's answer."""
    colours, network, route = theme(), document.network, answer.query.route
    names = ("in", "out") if route.source == route.target else (route.source, route.target)
    question = Piece(written(network, answer.query), colours.colour(network.colour(route.source)))
    said = [Piece(answer.text or "(nothing)", colours.colour(network.colour(route.target)))]
    remark = []
    if answer.is_right is not None:
        sign, colour = verdict(colours, answer.is_right)
        said.append(Piece(f" {sign}", colour))
    if answer.is_right is False:
        remark = [Piece(f"should be: {answer.should_be}", colours.bad)]
    status, *others = circumstances(answer) + doubts(answer)[:1]
    note = [Piece(status, colours.ink), Piece("".join(f" · {other}" for other in others), colours.muted)]
    if not network.learned_from:
        note = [Piece("The network is untrained: press Train.", colours.weak)]
    return AnswerCard(CardLine(names[0], [question]), CardLine(names[1], said), remark=remark, note=note)


def refusal_card(exchange: Exchange, problem: str, ask: Callable[[str], object]) -> AnswerCard:
    """Return the card for an input that can't be read, with any near one that can."""
    colours = theme()
    offer = CardLine("nearest", [Piece(exchange.offer, colours.accent)], partial(ask, exchange.offer))
    return AnswerCard(
        CardLine("", [Piece(exchange.text, colours.muted)]),
        offer if exchange.offer else _NO_LINE,
        obstacle=Piece(problem, colours.bad),
        note=[Piece("Click it to ask that instead." if exchange.offer else "", colours.muted)],
    )


def neighbours_card(exchange: Exchange, response: Similar | Analogy) -> AnswerCard:
    """Return the card for a search for similar items, or for an analogy."""
    colours = theme()
    near = [neighbour.text for neighbour in response.neighbours]
    name, said = ("decodes to", response.text) if isinstance(response, Analogy) else ("nearest", "".join(near[:1]))
    note = f"nearest: {', '.join(near)}" if isinstance(response, Analogy) else f"then: {', '.join(near[1:])}"
    question = CardLine("", [Piece(exchange.asked or exchange.text, colours.ink)])
    return AnswerCard(question, CardLine(name, [Piece(said, colours.accent)]), note=[Piece(note, colours.muted)])
