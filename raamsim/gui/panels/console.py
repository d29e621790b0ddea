"""The console: type a sentence, a tree or a question, and read the network's answer."""

from html import escape

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextBrowser

from raamsim.analysis.answers import Answer, circumstances, doubts
from raamsim.analysis.requests import Reply, Similar, input_words
from raamsim.data.language import SPACE
from raamsim.gui.documents.conversation import Conversation, Exchange
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import Panel
from raamsim.gui.widgets.controls import Choice, button, column, describe, row
from raamsim.gui.widgets.prompt import Prompt

_ANY_ROUTE = "any direction"
_MOST_QUOTED = 120
_MOST_EXAMPLES = 12
_MOST_SAVED_LINES, _MOST_SAVED_LETTERS = 30, 300
_LINE_PITCH = 1.3  # In heights of the font, with room for an answer's larger type.


class Console(Panel):
    period = 0.1

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.conversation = Conversation.of(document)
        self.conversation.changed.connect(self._show_news)
        self._latest: Exchange | None = None
        self._is_latest_current = True
        self.prompt = Prompt()
        describe(
            self.prompt,
            "Console",
            'Type an input, or "similar …", or an analogy: a - b + c. Tab completes; Up recalls.',
        )
        self.prompt.returnPressed.connect(self._submit)
        self.route = Choice("Route", lambda: None, tip="Which encoder and decoder to use")
        self.log = QTextBrowser(openLinks=False)
        self.log.setAccessibleName("Answers")
        self.log.setFrameShape(QFrame.Shape.NoFrame)
        self.log.setStyleSheet("background: transparent; border: none; padding: 0")
        self.log.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.log.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.log.document().setDocumentMargin(0)
        self.log.anchorClicked.connect(self._follow_link)
        self.log.verticalScrollBar().rangeChanged.connect(self._show_latest, Qt.ConnectionType.QueuedConnection)
        go = button("Ask", "Send this through the network (Return)", self._submit)
        layout = column(self.log, row(self.prompt, go, self.route))
        layout.setContentsMargins(0, 3, 0, 0)
        layout.setSpacing(3)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    @property
    def exchanges(self) -> list[Exchange]:
        return self.conversation.exchanges

    def ask(self, text: str) -> None:
        if text := text.strip():
            self.prompt.remember(text)
            self.conversation.ask(text, self._chosen_route())

    def rebuild(self) -> None:
        network = self.document.network
        self.route.offer([_ANY_ROUTE, *(route.name for route in network.routes)])
        self.prompt.setMinimumWidth(self.fontMetrics().height() * 13)
        self.route.setVisible(len(network.routes) > 1)
        self.prompt.words = input_words(network)
        self._show_log()

    def refresh(self) -> None:
        if self.exchanges and self._is_latest_current != self._is_current(self.exchanges[-1]):
            self._show_log()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_latest()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._show_log()

    def _chosen_route(self) -> str | None:
        return self.route.currentText() if self.route.currentIndex() > 0 else None

    def _submit(self) -> None:
        """A refused line stays in the prompt, and Return again takes up the offer."""
        text, last = self.prompt.text().strip(), self.conversation.standing
        is_again = last and last.offer and (last.text, last.route) == (text, self._chosen_route())
        self.ask(last.offer if last and is_again else text)

    def _show_news(self) -> None:
        latest = self.conversation.standing
        if latest and latest is not self._latest:
            before, self._latest = self._latest, latest
            is_dealt_with = self.prompt.text().strip() in (latest.text, before and before.offer and before.text)
            if is_dealt_with and not isinstance(latest.reply, str):
                self.prompt.setText("")  # Unlike `clear`, this leaves no typing for Undo to take back.
        if self.exchanges:
            self._show_log()

    def _show_log(self) -> None:
        colours = theme()
        texts = self.document.scenario.examples[:_MOST_EXAMPLES]
        examples = [_link(f"example:{at}", text) for at, text in enumerate(texts)]
        lines = [_tinted("Try: " + " &nbsp;·&nbsp; ".join(examples), colours.muted)] if examples else []
        saved = self._saved_transcript()
        lines += [
            _tinted(f"Saved with this run: {escape(line[:_MOST_SAVED_LETTERS])}", colours.muted) for line in saved
        ]
        self._invite_typing()
        for number, exchange in enumerate(self.exchanges, 1):
            mark = _tinted("›", colours.muted)
            written = _written(exchange.reply, exchange.colour_of, exchange.is_trained)
            if not (isinstance(exchange.reply, str) or self._is_current(exchange)):
                # Its verdict would contradict the picture above.
                status = f" · {exchange.reply.status}" if isinstance(exchange.reply, Answer) else ""
                written = _tinted(escape(exchange.reply.text + status), colours.muted)
            if exchange.asked:
                written = f"{_tinted('asked as', colours.muted)} {escape(exchange.asked)} &nbsp;→&nbsp; {written}"
            typed = escape(exchange.text[:_MOST_QUOTED]) + "…" * (len(exchange.text) > _MOST_QUOTED)
            lines.append(f"{mark} {typed} &nbsp;→&nbsp; {written} &nbsp; {self._offer(number) or self._when(exchange)}")
            self._is_latest_current = self._is_current(exchange)
        style = f"margin:0; line-height:{self._pitch()}px"
        self.log.setHtml("".join(f'<p style="{style}">{line}</p>' for line in lines))
        self._show_latest()

    def _saved_transcript(self) -> list[str]:
        """Return the last lines of the transcript that the run was opened with."""
        count = len(self.document.first_notebook.transcript)
        return self.document.notebook.transcript[max(count - _MOST_SAVED_LINES, 0) : count]

    def _invite_typing(self) -> None:
        """With an example, unless the line above is showing some."""
        examples = self.document.scenario.examples
        if examples and not (self.exchanges or self._saved_transcript()):
            self.prompt.setPlaceholderText("Or type your own")
        else:
            self.prompt.setPlaceholderText(f"Type here, such as:  {(examples or [self.document.current_text])[0]}")

    def _is_current(self, exchange: Exchange) -> bool:
        return exchange.weights is self.document.network.weights

    def _offer(self, number: int) -> str:
        exchange = self.exchanges[number - 1]
        if not exchange.offer:
            return ""
        is_waiting = exchange is self.conversation.standing and exchange.text == self.prompt.text().strip()
        how = _tinted("(click, or Return again)", theme().muted) if is_waiting else ""
        return f"Nearest: <b>{_link(f'offer:{number}', exchange.offer)}</b> {how}"

    def _when(self, exchange: Exchange) -> str:
        """An answer stays in the log, so it says if the network has moved on."""
        if isinstance(exchange.reply, str):
            return ""
        if not self._is_current(exchange):
            is_same_epoch = exchange.epoch == self.document.snapshot.position.epoch
            when = "from other weights" if is_same_epoch else f"at epoch {exchange.epoch:,}"
            return _tinted(f"(an earlier answer, {when})", theme().muted)
        return "" if exchange.is_trained else _tinted("The network is untrained: press Train.", theme().weak)

    def _show_latest(self) -> None:
        """The log is as tall as its last entry, up to two lines."""
        page, pitch = self.log.document(), self._pitch()
        is_long = self.exchanges and page.documentLayout().blockBoundingRect(page.lastBlock()).height() > pitch * 1.5
        self.log.setFixedHeight(pitch * (2 if is_long else 1))
        # The last entry's first line, counted from the end so that nothing of the one before it shows.
        bar, lines = self.log.verticalScrollBar(), page.lastBlock().layout().lineCount()
        bar.setValue(bar.maximum() - pitch * max(lines - (2 if is_long else 1), 0))

    def _pitch(self) -> int:
        return round(self.fontMetrics().height() * _LINE_PITCH)

    def _follow_link(self, link: QUrl) -> None:
        number = int(link.path())
        if link.scheme() == "offer":
            refused = self.exchanges[number - 1]
            self.conversation.ask(refused.offer, self._chosen_route())
        else:
            self.ask(self.document.scenario.examples[number])
        self.prompt.setFocus()


def _link(target: str, text: str) -> str:
    return f'<a href="{target}">{escape(text)}</a>'


def _tinted(html: str, colour: str) -> str:
    return f'<span style="color:{colour}">{html}</span>'


def _written(response: Reply | str, colour_of: dict[str, int], is_trained: bool) -> str:
    colours = theme()
    if isinstance(response, str):
        return _tinted(escape(response), colours.bad)
    if isinstance(response, Answer):
        return _written_answer(response, colours.colour(colour_of[response.query.route.target]), is_trained)
    near = ", ".join(
        _tinted(escape(n.text), colours.colour(colour_of[n.column]))
        + _tinted(f" (r = {n.correlation:.2f})", colours.muted)
        for n in response.neighbours
    )
    if isinstance(response, Similar):
        return near
    readings = " / ".join(f"<b>{escape(text)}</b>" for text in dict.fromkeys(response.readings.values()))
    return f"<big>{readings}</big> &nbsp; {_tinted('nearest:', colours.muted)} {near}"


def _written_answer(response: Answer, colour: str, is_trained: bool) -> str:
    colours, text, done = theme(), response.text, 0
    pieces: list[str] = []
    for word in response.words:
        start = text.replace(" ", SPACE).index(word.text, done)  # Among letters, a space is a word.
        escaped = escape(text[start : start + len(word.text)])
        pieces += [
            escape(text[done:start]),
            _tinted(f"<i><u>{escaped}</u></i>", colours.weak) if word.weak else escaped,
        ]
        done = start + len(word.text)
    output = "".join([*pieces, escape(text[done:])]) or "(nothing)"
    verdict = {
        True: _tinted("✓ right", colours.good),
        False: _tinted(f"✗ should be: <b>{escape(response.should_be)}</b>", colours.bad),
        None: "",
    }[response.is_right]
    notes = map(escape, circumstances(response) + doubts(response)) if is_trained else []
    parts = f"<big><b>{_tinted(output, colour)}</b></big>", verdict, _tinted(" · ".join(notes), colours.muted)
    return " &nbsp; ".join(filter(None, parts))
