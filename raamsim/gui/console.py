"""The console: type a sentence, a tree or a question, and read the network's answer."""

from __future__ import annotations

import re
from html import escape
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QRectF, QStringListModel, Qt, QUrl, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QCompleter,
    QLineEdit,
    QListView,
    QTextBrowser,
)

from raamsim.analysis.answers import Answer, answer
from raamsim.analysis.requests import Analogy, Similar, reply
from raamsim.data.corpus import Corpus
from raamsim.data.text import without_accents
from raamsim.engine.layers import Weights
from raamsim.errors import UserError
from raamsim.gui.document import Document
from raamsim.gui.jobs import engine_loading
from raamsim.gui.pictures import draw_tree, draw_world
from raamsim.gui.sketch import Canvas, Sketch, band, cut
from raamsim.gui.theme import theme
from raamsim.gui.view import Panel
from raamsim.gui.widgets import Choice, boxed, button, column, describe, row

Reply = Answer | Similar | Analogy | str
_ANY_ROUTE = "any route"
_MOST_SHOWN = 30
_TYPED_INTO = QLineEdit, QAbstractItemView, QAbstractSpinBox, QComboBox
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


class Prompt(QLineEdit):
    """Up and Down recall earlier lines. Tab takes a completion; Return always asks."""

    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []
        self.history: list[str] = []
        self._recalled = 0
        self._offers = QStringListModel(self)
        self._completer = QCompleter(self._offers, self)
        self._completer.setWidget(self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.activated.connect(self._complete)
        self.popup = QListView()
        self._completer.setPopup(self.popup)
        self.popup.installEventFilter(self)
        self.textEdited.connect(self._offer)

    def remember(self, text: str) -> None:
        self.history = [*(line for line in self.history if line != text), text]
        self._recalled = len(self.history)

    def take_stray(self, event: QKeyEvent) -> None:
        """A letter that no other control wanted starts a line here, as after a click on Train."""
        is_command = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
        is_wanted = isinstance(self.window().focusWidget(), _TYPED_INTO)
        if event.text().strip() and event.text().isprintable() and not (is_command or is_wanted):
            self.setFocus()
            self.insert(event.text())
        else:
            event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        turn = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if turn and not self.popup.isVisible():
            self._recalled = min(max(self._recalled + turn, 0), len(self.history))
            self.setText([*self.history, ""][self._recalled])
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        chosen = self.popup.currentIndex().row()
        is_return = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not is_return and event.key() != Qt.Key.Key_Tab:
            return False
        self.popup.hide()
        if chosen >= 0 or not is_return:
            self._complete(self._offers.stringList()[max(chosen, 0)])
        else:
            self.returnPressed.emit()
        return True

    def _last_word(self) -> str:
        return re.split(r"[\s()¿¡]", self.text()[: self.cursorPosition()])[-1]

    def _offer(self) -> None:
        typed = without_accents(self._last_word().casefold())
        keyed = ((without_accents(word.casefold()), word) for word in self.words) if typed else ()
        offers = [word for key, word in keyed if key.startswith(typed) and word != self._last_word()][:8]
        self._offers.setStringList(offers)
        if not offers:
            self.popup.hide()
            return
        where = self.cursorRect()
        where.setWidth(max(map(self.fontMetrics().horizontalAdvance, offers)) + 40)
        self._completer.complete(where)

    def _complete(self, word: str) -> None:
        self.cursorBackward(True, len(self._last_word()))
        self.insert(f"{word} ")


class Console(Panel):
    step_requested = Signal()
    period = 0.1

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.exchanges: list[Exchange] = []
        self._is_latest_current = True
        self._live: Answer | None = None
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
        self.log.setMinimumHeight(30)
        self.log.anchorClicked.connect(self._follow_link)
        self.log.verticalScrollBar().rangeChanged.connect(self._show_latest, Qt.ConnectionType.QueuedConnection)
        self.picture = Canvas("Picture of the answer", self._draw_picture)
        go = button("Ask", "Send this through the network (Return)", lambda: self.ask(self.prompt.text()))
        self.step_button = button("Step through", "Follow the current item cycle by cycle", self.step_requested.emit)
        layout = row()
        layout.addWidget(boxed(column(self.log, row(self.prompt, go, self.route, self.step_button))), 4)
        layout.addWidget(self.picture, 5)
        self.setLayout(layout)

    def ask(self, text: str) -> None:
        document, text = self.document, text.strip()
        if not text:
            return
        engine_loading().wait()
        self.prompt.remember(text)
        found: Reply
        try:
            found = reply(document.network, text, self.route.currentText() if self.route.currentIndex() else None)
            self.prompt.clear()
        except UserError as error:
            found = str(error)
        colour_of = {own: document.network.colour(own) for own in document.network.dataset.languages}
        moment = document.moment
        exchange = Exchange(text, found, colour_of, moment.position.epoch, moment.is_trained, moment.network.weights)
        self.exchanges = [*self.exchanges[1 - _MOST_SHOWN :], exchange]
        if not isinstance(found, str):
            status = f" ({found.status})" if isinstance(found, Answer) else ""
            line = f"Epoch {exchange.epoch:,}: {text} → {found.text}{status}"
            document.write_down(transcript=[*document.notebook.transcript, line])
        if isinstance(found, Answer | Similar):
            document.point_at(found.query)
        self._show_log()

    def rebuild(self) -> None:
        network, scenario = self.document.network, self.document.scenario
        self.route.offer([_ANY_ROUTE, *(route.name for route in network.routes)])
        self.prompt.setMinimumWidth(self.fontMetrics().height() * 13)
        self.route.setVisible(len(network.routes) > 1)
        vocabularies = (network.language(column).vocabulary for column in network.encoded_columns)
        self.prompt.words = list(dict.fromkeys(word for own in vocabularies for word in own.words))
        self.prompt.setPlaceholderText(f"Type here, such as:  {(scenario.examples or [self.document.current_text])[0]}")
        has_trees = any(language.valence for language in network.dataset.languages.values())
        self.picture.setVisible(has_trees or "recurrent" in scenario.traits)
        self._show_log()

    def refresh(self) -> None:
        if self.exchanges and self._is_latest_current != self._is_current(self.exchanges[-1]):
            self._show_log()
        if not self.picture.isHidden():
            self._live = answer(self.document.network, self.document.current)
            self.picture.update()

    def _show_log(self) -> None:
        colours = theme()
        examples = [f'<a href="{at}">{escape(text)}</a>' for at, text in enumerate(self.document.scenario.examples)]
        lines = [f'<span style="color:{colours.muted}">Try: {" &nbsp;·&nbsp; ".join(examples)}</span>'] * bool(examples)
        for number, exchange in enumerate(self.exchanges, 1):
            mark = _tinted(f'<a name="answer{number}">›</a>', colours.muted)
            written = _written(exchange.reply, exchange.colour_of, exchange.is_trained)
            lines.append(f"{mark} {escape(exchange.text[:300])} &nbsp;→&nbsp; {written} &nbsp; {self._when(exchange)}")
            self._is_latest_current = self._is_current(exchange)
        self.log.setHtml("".join(f'<p style="margin:2px 0">{line}</p>' for line in lines))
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
        self.log.scrollToAnchor(f"answer{len(self.exchanges)}")

    def _follow_link(self, link: QUrl) -> None:
        self.ask(self.document.scenario.examples[int(link.toString())])

    def _draw_picture(self, sketch: Sketch, rect: QRectF) -> None:
        live, network, world = self._live, self.document.network, self.document.scenario.corpus
        if not (live and self.is_ready):
            return
        em, route = sketch.em, live.query.route
        if network.kind(route) != "answer":
            halves = (route.source, live.query.structure, "in"), (route.target, live.structure, "out")
            for at, (own, structure, name) in enumerate(halves):
                half = cut(rect, at * rect.width() / 2, 0, (1 - at) * rect.width() / 2 + 6)
                sketch.note(band(half, 0, em), name)
                if structure:
                    draw_tree(sketch, half, structure, None, sketch.theme.colour(network.colour(own)))
            return
        width = rect.width() if isinstance(world, Corpus) else min(rect.width() * 0.27, em * 11)
        bars = cut(rect, right=rect.width() - width)
        sketch.note(band(bars, 0, em), "Answers, by strength")
        sketch.bars(cut(bars, top=em * 1.1), live.words[0].candidates, 1, sketch.theme.colour(1))
        if not isinstance(world, Corpus):
            named = [str(word) for word in live.query.structure]
            draw_world(sketch, cut(rect, width + 6), world, named, [live.text], network.settings.objects)


def _tinted(html: str, colour: str) -> str:
    return f'<span style="color:{colour}">{html}</span>'


def _written(found: Reply, colour_of: dict[str, int], is_trained: bool) -> str:
    colours = theme()
    if isinstance(found, str):
        return _tinted(escape(found), colours.bad)
    if isinstance(found, Answer):
        return _written_answer(found, colours.colour(colour_of[found.query.route.target]), is_trained)
    near = ", ".join(
        _tinted(escape(n.text), colours.colour(colour_of[n.column]))
        + _tinted(f" (r = {n.correlation:.2f})", colours.muted)
        for n in found.neighbours
    )
    if isinstance(found, Similar):
        return near
    readings = " / ".join(f"<b>{escape(text)}</b>" for text in dict.fromkeys(found.readings.values()))
    return f"<big>{readings}</big> &nbsp; {_tinted('nearest:', colours.muted)} {near}"


def _written_answer(found: Answer, colour: str, is_trained: bool) -> str:
    colours, text, done = theme(), found.text, 0
    pieces, doubts = list[str](), dict[str, str]()
    for word in found.words:
        start = text.index(word.text, done)
        own = escape(word.text)
        pieces += [escape(text[done:start]), _tinted(f"<i><u>{own}</u></i>", colours.weak) if word.weak else own]
        done = start + len(word.text)
        if word.weak and len(word.candidates) > 1 and len(doubts) < 3:
            others = ", ".join(escape(name) for name, _ in word.candidates[1:3])
            doubts[own] = f"<i>{own}</i> is weak (next: {others})"
    output = "".join([*pieces, escape(text[done:])]) or "(nothing)"
    verdict = {
        True: _tinted("✓ right", colours.good),
        False: _tinted(f"✗ should be: <b>{escape(' or '.join(found.expected[:3]))}</b>", colours.bad),
        None: "",
    }[found.is_right]
    notes = [*_circumstances(found), *doubts.values()] if is_trained else []
    parts = f"<big><b>{_tinted(output, colour)}</b></big>", verdict, _tinted(" · ".join(notes), colours.muted)
    return " &nbsp; ".join(filter(None, parts))


def _circumstances(found: Answer) -> list[str]:
    notes = [_STATUS.get(found.status, found.status)]
    if found.is_trained_part:
        notes = [f"{found.status}, but it was learned as part of a longer training item"]
    if found.ran_away:
        notes.append("it ran away, and was cut off")
    return notes
