"""Inheritance on the taxonomy itself: what the network was told, and what it makes of the rest."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF

from raamsim.analysis.answers import Answer, answer
from raamsim.data.text import counted, excerpt
from raamsim.gui.drawing.fitting import filling
from raamsim.gui.drawing.frame import Entry, draw_headline, draw_key
from raamsim.gui.drawing.marks import draw_bar, verdict
from raamsim.gui.drawing.painter import CENTRE, SMALL, FigurePainter, band, cut
from raamsim.gui.kinds.allen.base import AllenView
from raamsim.gui.kinds.allen.flat import TaxonomyPicture
from raamsim.gui.kinds.allen.taxonomy_picture import Outline, exception_colour, untold_colour
from raamsim.gui.panels.panel import Table
from raamsim.models.allen.measurements import FALSE, TRUE, Belief, beliefs
from raamsim.models.allen.taxonomy import HAS, IS_A, Statement, in_plain_words
from raamsim.models.common.network import Query

_MOST_CARDS = 5


class InheritanceView(AllenView):
    key, title, trait = "inheritance", "Inheritance", "taxonomy"
    tip = "The facts that the network was told, and what it says of the others. Click a word to ask about it."
    caveat = ""

    def rebuild(self) -> None:
        self._things = self.taxonomy.things(self.network.settings)

    def refresh(self) -> None:
        self.beliefs = beliefs(self.network, self.taxonomy)
        self._words = tuple(map(str, self.document.current.structure))
        self.answers = [answer(self.network, self._query(words)) for words in self._alternatives()]

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em = painter.em
        room = draw_headline(painter, rect, *self.headline())
        key_line = band(room, -em, em)
        room = cut(room, bottom=em * 1.4)
        cards_height = min(max(room.height() * 0.17, em * 2.4), em * 4.5)
        is_narrow = painter.is_half_slide(rect)
        self._draw_cards(painter, band(room, -cards_height, cards_height), is_narrow)
        room = cut(room, bottom=cards_height + em * 0.3)
        if self.taxonomy.is_flat:
            boxes = self._draw_arrows(painter, room, is_narrow)
        else:
            boxes = self._draw_outline(painter, room)
        self._draw_key(painter, key_line, sum(thing.name not in boxes for thing in self._things))
        for word, box in boxes.items():
            statement = self._statement_about(word)
            tip = f'Click to ask "{" ".join(statement)}".'
            painter.spot(box, partial(_say, tip), partial(self._ask, statement))

    def data(self) -> Table:
        yield ["fact", "told", "strength of true", "says", "rivals accepted", "right", "exception"]
        for belief in self.beliefs:
            says, rivals = TRUE if belief.is_accepted else FALSE, " ".join(belief.rivals_accepted)
            fact = " ".join(belief.statement)
            yield [fact, belief.is_told, belief.strength, says, rivals, belief.is_right, belief.is_exception]

    def headline(self) -> tuple[str, str]:
        """The result, and a note on it."""
        told = [belief for belief in self.beliefs if belief.is_told]
        untold = [belief for belief in self.beliefs if not belief.is_told]
        told_right, untold_right = (sum(belief.is_right for belief in group) for group in (told, untold))
        is_trained = bool(self.network.learned_from)
        network = "the network" if is_trained else "the untrained network"
        note = f"Of the {counted(len(told), 'fact')} that it {'was' if is_trained else 'will be'} told, "
        note += f"it gets {told_right} right."
        if not untold:
            headline = f"Of {len(told)} facts to learn, {network} gets {told_right} right"
            note = "No fact is held back, so there is nothing to inherit."
        elif len(untold) == 1:
            fact = excerpt(_wording(untold[0]))
            headline = f"Never told {fact}, {network} gets it {'right' if untold_right else 'wrong'}"
        else:
            fact = excerpt(_wording(untold[0]))
            headline = f"Never told {len(untold)} facts like {fact}, {network} gets {untold_right} right"
        if not any(belief.is_accepted or belief.rivals_accepted for belief in self.beliefs):
            note += " It says “false” to them all."
        elif not self.taxonomy.is_flat:
            note += self._remarks()
        elif spoiled := [belief for belief in untold if belief.is_accepted and not belief.is_right]:
            link = spoiled[0].statement
            rival = excerpt(in_plain_words(link._replace(complement=spoiled[0].rivals_accepted[0])))
            note += f" It accepts {excerpt(in_plain_words(link))}, but {rival} too, so that counts as wrong."
        return headline, note

    def _remarks(self) -> str:
        """On the exceptions, and on the false statements that the outline has no place for."""
        text = ""
        exceptions = [belief for belief in self.beliefs if belief.is_exception]
        if missed := [belief for belief in exceptions if belief.is_accepted]:
            text += f" It misses an exception, and says {excerpt(in_plain_words(missed[0].statement))}."
        elif empty := [belief.statement for belief in exceptions if not belief.is_right]:
            text += f" It rejects {excerpt(in_plain_words(empty[0]))}, but all of its real features too."
        elif exceptions:
            text += f" It gets the exception {excerpt(_wording(exceptions[0]))} right."
        false = list(dict.fromkeys((*b.statement[:2], word) for b in self.beliefs for word in b.rivals_accepted))
        if false:
            example = excerpt(in_plain_words(false[0]))
            text += f" It also accepts {counted(len(false), 'false statement')}, such as {example}."
        return text

    def _draw_arrows(self, painter: FigurePainter, rect: QRectF, is_narrow: bool) -> dict[str, QRectF]:
        """Returns each word's place."""
        shown = self._beliefs_near() if is_narrow else self.beliefs
        picture = TaxonomyPicture(painter, rect, [belief.statement for belief in shown])
        picture.draw_words(self._words)
        for belief in sorted(shown, key=lambda belief: not belief.is_told):
            self._draw_belief(picture, belief)
        return picture.boxes

    def _draw_outline(self, painter: FigurePainter, rect: QRectF) -> dict[str, QRectF]:
        """Returns each name's place."""
        outline = Outline(painter, rect, self._things, self._words[0], with_marks=True)
        outline.draw_names(self._words[:1])
        belief_in = {belief.statement: belief for belief in self.beliefs}
        for thing in outline.things:
            for link in thing.statements():
                belief = belief_in[link]
                outline.draw_fact(thing, link, belief.is_told, belief.is_right)
                painter.spot(outline.chips[link], partial(_say, _describe(belief)), partial(self._ask, tuple(link)))
        return outline.names

    def _query(self, words: tuple[str, ...]) -> Query:
        return Query(self.network.routes[0], words)

    def _ask(self, words: tuple[str, ...], _: QPointF) -> None:
        self.document.point_at(self._query(words))

    def _alternatives(self) -> list[tuple[str, ...]]:
        """The current statement among its rivals. If there are many, the true ones and those accepted come first."""
        words = self._words
        endings = list(dict.fromkeys(b.statement.complement for b in self.beliefs if (b.statement.verb,) == words[1:2]))
        if len(words) != len(Statement._fields) or words[2] not in endings:
            return [words]
        telling = [words[2]]
        for belief in self.beliefs:
            if belief.statement[:2] == words[:2]:
                telling += [belief.statement.complement, *belief.rivals_accepted]
        kept = list(dict.fromkeys(telling + endings))[:_MOST_CARDS]
        return [(*words[:2], ending) for ending in endings if ending in kept]

    def _statement_about(self, word: str) -> tuple[str, ...]:
        """What a word has or, for a feature, whether the current subject has it."""
        links = sorted((belief.statement for belief in self.beliefs), key=lambda link: link.verb != HAS)
        own = next((link for link in links if link.subject == word), None)
        if own is None and word not in self.taxonomy.features():
            return word, HAS, links[0].complement
        subject = next((link.subject for link in links if link.subject in self._words), links[0].subject)
        return tuple(own or (subject, HAS, word))

    def _draw_belief(self, picture: TaxonomyPicture, belief: Belief) -> None:
        painter, link, theme = picture.painter, belief.statement, picture.painter.theme
        if not belief.is_told:
            picture.draw_link(link, untold_colour(theme), 2.2, is_dashed=True)
            picture.draw_remark(link, "never told", untold_colour(theme))
        elif self._bears_on_question(link):
            picture.draw_link(link, theme.ink, 1.7)
        else:
            picture.draw_link(link, theme.muted, 0.8)
        mark, em = picture.marks[link], painter.em
        sign, colour = verdict(theme, belief.is_right)
        is_quiet = belief.is_right and not self._bears_on_question(link)
        if belief.is_told:
            painter.text(mark.translated(0, -em * 0.1), sign, CENTRE, theme.muted if is_quiet else colour, SMALL)
        else:
            badge = cut(mark, em * 0.15, -em * 0.2, em * 0.15, em * 0.2)
            painter.box(badge, colour, radius=em * 0.5)
            painter.text(badge, sign, CENTRE, theme.canvas, SMALL, bold=True)
        track = cut(band(mark, em * 0.9, em * 0.14), em * 0.2, 0, em * 0.2)
        draw_bar(painter, track, belief.strength, theme.muted)
        painter.spot(mark, partial(_say, _describe(belief)), partial(self._ask, tuple(link)))

    def _bears_on_question(self, link: Statement) -> bool:
        """Whether it is on the way from the question's subject up through its categories to their features."""
        return link.subject in self._lineage(self._words[0]) and (link.verb == IS_A or HAS in self._words)

    def _lineage(self, word: str) -> list[str]:
        """The word, and then each category above it."""
        parent_of = {b.statement.subject: b.statement.complement for b in self.beliefs if b.statement.verb == IS_A}
        lineage = [word]
        while lineage[-1] in parent_of:
            lineage.append(parent_of[lineage[-1]])
        return lineage

    def _beliefs_near(self) -> list[Belief]:
        """Those under the topmost category of the question's subject, or else under the first."""
        tops = [self._lineage(belief.statement.subject)[-1] for belief in self.beliefs]
        own = self._lineage(self._words[0])[-1]
        wanted = own if own in tops else tops[0]
        return [belief for belief, top in zip(self.beliefs, tops, strict=True) if top == wanted]

    def _draw_cards(self, painter: FigurePainter, rect: QRectF, is_narrow: bool) -> None:
        """A card for each alternative, with the network's answer."""
        answers = [said for said in self.answers if not is_narrow or said.query.structure == self._words]
        width = rect.width() / len(answers)
        questions = [f"{in_plain_words(tuple(map(str, said.query.structure)))}?" for said in answers]
        reply_width = painter.width("✗ says false, wrongly", 1, True) / painter.em
        widest = max(painter.width(text, 1, True) / painter.em for text in questions)
        # A very long question is shortened, rather than shrinking all the text.
        across = min(max(widest, reply_width), reply_width * 1.4) + 1
        painter = filling(painter, QRectF(0, 0, width, rect.height()), across, 2.5)
        for at, (question, said) in enumerate(zip(questions, answers, strict=True)):
            card = cut(QRectF(rect.left() + at * width, rect.top(), width, rect.height()), 3, 0, 3)
            is_current = said.query == self.document.current
            painter.box(card, painter.theme.glow if is_current else painter.theme.window, radius=painter.em * 0.3)
            line = band(card, card.height() / 2 - painter.em * 1.05, painter.em)
            painter.quote(line, question, CENTRE, bold=is_current)
            sign, colour = ("", "") if said.is_right is None else verdict(painter.theme, said.is_right)
            reply = f"{sign} says {said.text}".strip()
            reply += {True: ", rightly", False: ", wrongly", None: ""}[said.is_right]
            # Saying "false" to a rival is easy, so it stays quiet.
            is_quiet = said.is_right and said.text == FALSE and not is_current
            ink = painter.theme.muted if is_quiet else colour
            painter.text(line.translated(0, painter.em * 1.1), reply, CENTRE, ink, bold=not is_quiet)
            statement = tuple(map(str, said.query.structure))
            painter.spot(
                card,
                partial(_say, f"Strength {_strength(said):.2f}. This statement is {said.status}."),
                partial(self._ask, statement),
            )

    def _draw_key(self, painter: FigurePainter, line: QRectF, left_out: int) -> None:
        theme, is_flat = painter.theme, self.taxonomy.is_flat
        entries = [Entry("→" if is_flat else "□", theme.ink, "told")]
        if not all(belief.is_told for belief in self.beliefs):
            entries.append(Entry("dashes", untold_colour(theme), "never told"))
        if any(belief.is_exception for belief in self.beliefs):
            entries.append(Entry("□", exception_colour(theme), "an exception"))
        right, wrong = "says true to this, and false to the alternatives", "does not"
        if painter.is_slide or not is_flat:
            is_spoiled = is_flat and any(belief.is_accepted and not belief.is_right for belief in self.beliefs)
            right, wrong = "right", "wrong, or also accepts a false one" if is_spoiled else "wrong"
        entries += [Entry(*verdict(theme, True), right), Entry(*verdict(theme, False), wrong)]
        if is_flat:
            entries.append(Entry("■", theme.muted, "how strongly it says true"))
        if left_out and not painter.is_slide:
            entries.append(Entry("", theme.muted, f"(no room for {left_out} more)"))
        draw_key(painter, line, entries)


def _say(text: str, _: QPointF) -> str:
    return text


def _strength(said: Answer) -> float:
    return said.words[0].candidates[0][1]


def _wording(belief: Belief) -> str:
    link = belief.statement
    return f"{link.subject} has no {link.complement}" if belief.is_exception else in_plain_words(link)


def _describe(belief: Belief) -> str:
    lines = [
        f"{_wording(belief)}: {'told' if belief.is_told else 'never told'}",
        f'It says {TRUE if belief.is_accepted else FALSE}. "{TRUE}" is at {belief.strength:.2f}.',
    ]
    if belief.rivals_accepted:
        lines.append(f"It wrongly accepts: {', '.join(belief.rivals_accepted)}.")
    return "\n".join(lines)
