"""The console: type a sentence, a tree or a question, and read the network's answer."""

from html import escape
from typing import NamedTuple

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QTextBrowser

from raamsim.analysis.answers import Answer
from raamsim.analysis.requests import Analogy, Similar, reply
from raamsim.engine.layers import Weights
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import Panel
from raamsim.gui.widgets.controls import Choice, button, column, describe, row
from raamsim.gui.widgets.prompt import Prompt

Reply = Answer | Similar | Analogy | str
_ANY_ROUTE = "any route"
_MOST_SHOWN = 30
_STATUS = {
    "part of a trained item": "learned as part of a longer training item",
    "not trained on yet": "added since training: not trained on yet",
    "held out": "held out: never seen in training",
    "new": "new: not in the corpus",
}


class Exchange(NamedTuple):
    """`weights` are those that answered, and `colour_of` has the number of each column's colour."""

    text: str
    reply: Reply
    colour_of: dict[str, int]
    epoch: int
    is_trained: bool
    weights: Weights


class Console(Panel):
    period = 0.1

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.exchanges: list[Exchange] = []
        self._is_latest_current = True
        self.prompt = Prompt()
        describe(
            self.prompt,
            "Console",
            'Type an input, or "similar …", or an analogy: a - b + c. Tab completes; Up recalls.',
        )
        self.prompt.returnPressed.connect(lambda: self.ask(self.prompt.text()))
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
        go = button("Ask", "Send this through the network (Return)", lambda: self.ask(self.prompt.text()))
        layout = column(self.log, row(self.prompt, go, self.route))
        layout.setContentsMargins(0, 3, 0, 0)
        layout.setSpacing(3)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def ask(self, text: str) -> None:
        document, text = self.document, text.strip()
        if not text:
            return
        engine_loading().wait()
        self.prompt.remember(text)
        response: Reply
        try:
            response = reply(document.network, text, self.route.currentText() if self.route.currentIndex() else None)
            self.prompt.setText("")  # Unlike `clear`, this leaves no typing for Undo to take back.
        except UserError as error:
            response = str(error)
        colour_of = {name: document.network.colour(name) for name in document.network.dataset.languages}
        snapshot = document.snapshot
        exchange = Exchange(
            text, response, colour_of, snapshot.position.epoch, snapshot.is_trained, snapshot.network.weights
        )
        self.exchanges = [*self.exchanges[1 - _MOST_SHOWN :], exchange]
        if not isinstance(response, str):
            status = f" ({response.status})" if isinstance(response, Answer) else ""
            line = f"Epoch {exchange.epoch:,}: {text} → {response.text}{status}"
            document.write_down(transcript=[*document.notebook.transcript, line])
        if isinstance(response, Answer | Similar):
            document.point_at(response.query)
        self._show_log()

    def rebuild(self) -> None:
        network, scenario = self.document.network, self.document.scenario
        self.route.offer([_ANY_ROUTE, *(route.name for route in network.routes)])
        self.prompt.setMinimumWidth(self.fontMetrics().height() * 13)
        self.route.setVisible(len(network.routes) > 1)
        vocabularies = (network.language(column).vocabulary for column in network.encoded_columns)
        self.prompt.words = list(dict.fromkeys(word for vocabulary in vocabularies for word in vocabulary.words))
        self.prompt.setPlaceholderText(f"Type here, such as:  {(scenario.examples or [self.document.current_text])[0]}")
        self._show_log()

    def refresh(self) -> None:
        if self.exchanges and self._is_latest_current != self._is_current(self.exchanges[-1]):
            self._show_log()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_latest()

    def _show_log(self) -> None:
        colours = theme()
        examples = [f'<a href="{at}">{escape(text)}</a>' for at, text in enumerate(self.document.scenario.examples)]
        lines = [_tinted("Try: " + " &nbsp;·&nbsp; ".join(examples), colours.muted)] if examples else []
        for number, exchange in enumerate(self.exchanges, 1):
            mark = _tinted(f'<a name="answer{number}">›</a>', colours.muted)
            written = _written(exchange.reply, exchange.colour_of, exchange.is_trained)
            lines.append(f"{mark} {escape(exchange.text[:300])} &nbsp;→&nbsp; {written} &nbsp; {self._when(exchange)}")
            self._is_latest_current = self._is_current(exchange)
        self.log.setHtml("".join(f'<p style="margin:0">{line}</p>' for line in lines))
        self._show_latest()

    def _is_current(self, exchange: Exchange) -> bool:
        return exchange.weights is self.document.network.weights

    def _when(self, exchange: Exchange) -> str:
        """An answer stays in the log, so it says if the network has moved on."""
        if isinstance(exchange.reply, str):
            return ""
        if not self._is_current(exchange):
            return _tinted(f"(an earlier answer, at epoch {exchange.epoch:,})", theme().muted)
        return "" if exchange.is_trained else _tinted("The network is untrained: press Train.", theme().weak)

    def _show_latest(self) -> None:
        """The log is as tall as its last entry, up to two lines."""
        page, line = self.log.document(), self.fontMetrics().height()
        needed = round(page.documentLayout().blockBoundingRect(page.lastBlock()).height())
        is_long = self.exchanges and needed > line * 1.8
        self.log.setFixedHeight(round(line * (2.4 if is_long else 1.3)))
        self.log.scrollToAnchor(f"answer{len(self.exchanges)}")

    def _follow_link(self, link: QUrl) -> None:
        self.ask(self.document.scenario.examples[int(link.toString())])


def _tinted(html: str, colour: str) -> str:
    return f'<span style="color:{colour}">{html}</span>'


def _written(response: Reply, colour_of: dict[str, int], is_trained: bool) -> str:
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
    pieces, doubts = list[str](), dict[str, str]()
    for word in response.words:
        start = text.index(word.text, done)
        escaped = escape(word.text)
        pieces += [
            escape(text[done:start]),
            _tinted(f"<i><u>{escaped}</u></i>", colours.weak) if word.weak else escaped,
        ]
        done = start + len(word.text)
        if word.weak and len(word.candidates) > 1 and len(doubts) < 3:
            others = ", ".join(escape(name) for name, _ in word.candidates[1:3])
            doubts[escaped] = f"<i>{escaped}</i> is weak (next: {others})"
    output = "".join([*pieces, escape(text[done:])]) or "(nothing)"
    verdict = {
        True: _tinted("✓ right", colours.good),
        False: _tinted(f"✗ should be: <b>{escape(' or '.join(response.expected[:3]))}</b>", colours.bad),
        None: "",
    }[response.is_right]
    notes = [*_circumstances(response), *doubts.values()] if is_trained else []
    parts = f"<big><b>{_tinted(output, colour)}</b></big>", verdict, _tinted(" · ".join(notes), colours.muted)
    return " &nbsp; ".join(filter(None, parts))


def _circumstances(response: Answer) -> list[str]:
    notes = [_STATUS.get(response.status, response.status)]
    if response.is_trained_part:
        notes = [f"{response.status}, but it was learned as part of a longer training item"]
    if response.ran_away:
        notes.append("it ran away, and was cut off")
    return notes
