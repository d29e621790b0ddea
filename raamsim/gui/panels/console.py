"""The console: type a sentence, a tree or a question, and read the network's answer."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from html import escape
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSizePolicy, QTextBrowser

from raamsim.analysis.requests import (
    Analogy,
    Answer,
    Reply,
    Similar,
    WordGroup,
    answer,
    as_asked,
    circumstance,
    doubts,
    input_words,
    is_reworded,
    next_unseen,
    next_wrong,
    reply,
    word_groups,
    written,
)
from raamsim.data.asking import Refusal
from raamsim.data.text import loosely
from raamsim.engine.layers import Weights
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document, transcript_line
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.drawing.marks import verdict
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import Panel
from raamsim.gui.widgets.controls import Choice, boxed, button, column, describe, label, row
from raamsim.models.common.network import Query
from raamsim.tasks.next_word import NextWordTask


class Exchange(NamedTuple):
    """One typed text with its reply, and the weights that gave the reply."""

    text: str
    reply: Reply | Refusal
    weights: Weights


class Conversation(QObject):
    """Asks the network. `standing` is the latest exchange, until another item becomes the current one."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.standing: Exchange | None = None
        self._document = document
        self._item = document.current
        document.selection_changed.connect(self._follow_item)
        document.rebuilt.connect(self._move_on)

    @staticmethod
    def of(document: Document) -> "Conversation":
        return document.findChild(Conversation) or Conversation(document)

    def ask(self, text: str, route: str | None = None) -> Exchange:
        """Ask the network. An input that can be read becomes the current item, and goes into the transcript."""
        engine_loading().wait()
        document = self._document
        network = document.network
        response: Reply | Refusal
        try:
            response = reply(network, text, route)
        except UserError as error:
            response = error if isinstance(error, Refusal) else Refusal(str(error))
        else:
            own_words, status = as_asked(network, response), response.status if isinstance(response, Answer) else ""
            asked = own_words if is_reworded(text, own_words) else ""
            line = transcript_line(document.snapshot.position.epoch, text, asked, response.text, status)
            document.write_down(transcript=[*document.notebook.transcript, line])
        if isinstance(response, Answer | Similar):
            document.point_at(response.query)
        self.standing = exchange = Exchange(text, response, network.weights)
        self.changed.emit()
        return exchange

    def _follow_item(self) -> None:
        if self._document.current != self._item:
            self._move_on()

    def _move_on(self) -> None:
        self._item, self.standing = self._document.current, None
        self.changed.emit()


_TYPED_INTO = QLineEdit, QAbstractItemView, QAbstractSpinBox, QComboBox
_Modifier = Qt.KeyboardModifier
_COMMAND_MODIFIERS = _Modifier.ControlModifier | _Modifier.AltModifier | _Modifier.MetaModifier
_RECALL_KEYS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class Prompt(QLineEdit):
    """Return asks what was typed. Tab completes a word. Up and Down recall lines."""

    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []
        self.history: list[str] = []
        self._recalled = 0

    def remember(self, text: str) -> None:
        self.history = [*(line for line in self.history if line != text), text]
        self._recalled = len(self.history)

    def add_word(self, word: str, is_letter: bool) -> None:
        """Add a word that was clicked. It replaces a typed word of which it is the completion."""
        if is_letter:
            self.insert(word)
            return
        if self.last_word() in self.words:
            self.insert(" ")
        self._complete(word)

    def take_stray(self, event: QKeyEvent) -> None:
        """A letter that no other control wanted starts a line here, as after a click on Train."""
        is_letter = event.text().strip() and event.text().isprintable()
        is_wanted = isinstance(self.window().focusWidget(), _TYPED_INTO)
        if is_letter and not (event.modifiers() & _COMMAND_MODIFIERS or is_wanted):
            self.setFocus()
            self.insert(event.text())
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        # Tab moves the focus before `keyPressEvent` could see it.
        is_tab = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Tab and event.type() == QEvent.Type.KeyPress
        typed = loosely(self.last_word()) if is_tab else ""
        if typed and (offers := [word for word in self.words if loosely(word).startswith(typed)]):
            self._complete(min(offers, key=len))
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        move = _RECALL_KEYS.get(event.key())
        if move and self.history and not event.modifiers() & _COMMAND_MODIFIERS:
            self._recalled = min(max(self._recalled + move, 0), len(self.history))
            self.setText([*self.history, ""][self._recalled])
        else:
            super().keyPressEvent(event)

    def last_word(self) -> str:
        """Return the word that is being typed."""
        return re.split(r"[][\s()¿¡]", self.text()[: self.cursorPosition()])[-1]

    def _complete(self, word: str) -> None:
        self.cursorBackward(True, len(self.last_word()))
        self.insert(f"{word} ")


_ANY_ROUTE = "Any direction"
_MOST_QUOTED = 120
_MOST_EXAMPLES, _MOST_WORDS, _MOST_EARLIER_ANSWERS = 6, 300, 30
_WORDS_HEIGHT = 7  # In lines of text.


class Console(Panel):
    """Has one line to type in. The latest answer stands above it, and the network's words open above that."""

    period = 0.1

    def __init__(self, document: Document) -> None:
        conversation = Conversation.of(document)  # First, so that it forgets its exchange before this panel refreshes.
        super().__init__(document)
        self.conversation = conversation
        self.conversation.changed.connect(self.invalidate)
        self._actions: dict[str, Callable[[], object]] = {}  # What each link does, by its address.
        self.prompt = Prompt()
        describe(self.prompt, "Console", "Type an input and press Return. Tab completes a word, and Up recalls a line.")
        self.prompt.setObjectName("prompt")
        self.prompt.returnPressed.connect(self._submit)
        self.prompt.textChanged.connect(self._follow_typing)
        self.reply = label(wrap=True)
        self.reply.setTextFormat(Qt.TextFormat.RichText)
        self.reply.setAccessibleName("Answer")
        self.reply.linkActivated.connect(self._follow_link)
        self.words = QTextBrowser(openLinks=False)
        self.words.setAccessibleName("Words that the network knows")
        self.words.anchorClicked.connect(lambda link: self._follow_link(link.toString()))
        self.route = Choice("Direction", lambda: None, tip="Which language goes in, and which comes out")
        self.unseen_button = button("Ask an unseen one", "Ask an item that it is not trained on", self.ask_unseen)
        self.wrong_button = button("Ask one that it gets wrong", "Ask an item whose answer is wrong", self.ask_wrong)
        self.drawer = boxed(column(row(self.unseen_button, self.wrong_button, None, self.route), self.words))
        self.drawer.hide()
        tip = "Show or hide the words that this network knows"
        self.words_button = button("Words", tip, self._toggle_words, "quiet")
        self.words_button.setCheckable(True)
        self.setLayout(column(self.drawer, self.reply, row(self.prompt, self.words_button)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def ask(self, text: str, route: str | None = None) -> None:
        """Ask the network. A text that is refused stays in the prompt, so that it can be corrected."""
        if text := text.strip():
            self.prompt.remember(text)
            chosen = self.route.currentText() if self.route.currentIndex() > 0 else None
            exchange = self.conversation.ask(text, route or chosen)
            # Unlike `clear`, this leaves no typing for Undo to take back.
            self.prompt.setText(text if isinstance(exchange.reply, Refusal) else "")

    def ask_unseen(self) -> None:
        query = next_unseen(self.document.network, self.document.current)
        self._ask_item(query, "The data has no unseen items. You can build a new input from the words.")

    def ask_wrong(self) -> None:
        engine_loading().wait()
        network, most = self.document.network, self.document.sample_size()
        tried = len(network.split.sample(most))
        self._ask_item(next_wrong(network, self.document.current, most), f"It gets all {tried:,} tested items right.")

    def rebuild(self) -> None:
        network, examples = self.document.network, self.document.scenario.examples
        self.route.offer([_ANY_ROUTE, *(route.name for route in network.routes)])
        self.route.setVisible(len(network.routes) > 1)
        self.prompt.words = input_words(network)
        self.prompt.setPlaceholderText(f"Type an input, such as: {(examples or [self.document.current_text])[0]}")
        self.words.setFixedHeight(self.fontMetrics().height() * _WORDS_HEIGHT)
        self.reply.setMinimumHeight(self.fontMetrics().height())
        self._list_words()

    def refresh(self) -> None:
        """Show the latest exchange. An answer follows the weights, so it never contradicts the picture."""
        exchange, network = self.conversation.standing, self.document.network
        if exchange and isinstance(exchange.reply, Refusal):
            self.reply.setText(self._refusal_text(exchange.reply))
        elif exchange and isinstance(exchange.reply, Answer):
            self.reply.setText(self._answer_text(answer(network, exchange.reply.query)))
        elif exchange and isinstance(exchange.reply, Similar | Analogy):
            near = escape(", ".join(f"{one.text} (r = {one.correlation:.2f})" for one in exchange.reply.neighbours))
            decoded = f"<b>{escape(exchange.reply.text)}</b> &nbsp;" if isinstance(exchange.reply, Analogy) else ""
            stale = "" if exchange.weights is network.weights else " &nbsp;The weights have changed since."
            self.reply.setText(f"{_quoted(as_asked(network, exchange.reply))} → {decoded}Nearest: {near}{stale}")
        else:
            self.reply.clear()

    def _ask_item(self, query: Query | None, if_none: str) -> None:
        if query:
            self.ask(written(self.document.network, query), query.route.name)
        else:
            self.reply.setText(if_none)

    def _submit(self) -> None:
        """Ask what is typed. If that was just refused with an offer, ask the offer."""
        text, last = self.prompt.text().strip(), self.conversation.standing
        self.ask(last.reply.offer or text if last and last.text == text and isinstance(last.reply, Refusal) else text)

    def _follow_typing(self, text: str) -> None:
        """Narrow the list of words. A network that predicts the next word does so as the user types."""
        self._list_words()
        if text and isinstance(self.document.network.main_task, NextWordTask):
            with suppress(UserError):
                self.document.point_at(self.document.network.query(text))

    def _answer_text(self, shown: Answer) -> str:
        network = self.document.network
        parts = [f"{_quoted(written(network, shown.query))} → <b>{_quoted(shown.text) or '(nothing)'}</b>"]
        if shown.is_right is not None:
            sign, colour = verdict(theme(), shown.is_right)
            words = "right" if shown.is_right else f"should be: {_quoted(shown.should_be)}"
            parts.append(_tinted(f"{sign} {words}", colour))
        notes = [circumstance(shown), *doubts(shown)[:1]] if network.learned_from else ["It is not trained yet."]
        return " &nbsp; ".join([*parts, _tinted(escape(" ".join(notes)), theme().muted)])

    def _refusal_text(self, refusal: Refusal) -> str:
        problem = _tinted(escape(refusal.problem), theme().bad)
        if refusal.offer:
            return f"{problem} Did you mean {self._asking_link(refusal.offer, refusal.offer)}?"
        links = [self._asking_link(word, text) for word, text in refusal.stand_ins.items()]
        if links:
            return f"{problem} In its place you could use: {', '.join(links)}."
        return f"{problem} Press Words to see what it knows."

    def _toggle_words(self) -> None:
        self.drawer.setVisible(self.words_button.isChecked())
        self._list_words()
        self.prompt.setFocus()

    def _list_words(self) -> None:
        """Fill the drawer with examples, each language's words, and the earlier answers."""
        if self.drawer.isHidden():
            return
        document, muted = self.document, theme().muted
        examples = [self._asking_link(text, text) for text in document.scenario.examples[:_MOST_EXAMPLES]]
        lines = [f"{_tinted('Examples:', muted)} {' &nbsp;·&nbsp; '.join(examples)}"] if examples else []
        lines += map(self._words_text, document.network.encoded_columns)
        earlier = document.notebook.transcript[-_MOST_EARLIER_ANSWERS:]
        if earlier:
            lines.append(_tinted("<br>".join(["Earlier answers:", *map(_quoted, reversed(earlier))]), muted))
        place = self.words.verticalScrollBar().value()
        self.words.setHtml("".join(f'<p style="margin:3px 0">{line}</p>' for line in lines))
        self.words.verticalScrollBar().setValue(place)

    def _words_text(self, name: str) -> str:
        """Write one column's words as links. Of a large vocabulary, write those that begin like the last typed word."""
        network, scenario = self.document.network, self.document.scenario
        language = network.language(name)
        groups = word_groups(network, name, scenario.lexicons, scenario.corpus)
        if len(language.vocabulary.words) > _MOST_WORDS:
            start = loosely(self.prompt.last_word())
            found = [word for word in language.vocabulary.words if loosely(word).startswith(start)]
            groups = [WordGroup(f"{len(found):,} words. Type to narrow the list", found[:_MOST_WORDS])]
        if language.is_tree:
            groups = [WordGroup("brackets", list(language.notation.brackets[:2])), *groups]
        parts = [f"<b>{escape(name)}</b> &nbsp;"] if len(network.encoded_columns) > 1 else []
        for title, words in groups:
            parts.append(_tinted(f"&nbsp;{escape(title)}:", theme().muted))
            for word in words:
                link = self._link(word, f"add {word}", partial(self.prompt.add_word, word, language.notation.letters))
                parts.append(f"{link}&nbsp;")
        return " ".join(parts)

    def _asking_link(self, words: str, text: str) -> str:
        return self._link(words, f"ask {text}", partial(self.ask, text))

    def _link(self, words: str, name: str, action: Callable[[], object]) -> str:
        address = name.encode().hex()  # So that nothing in a user's text can be taken for a part of an address.
        self._actions[address] = action
        return f'<a href="{address}" style="text-decoration:none">{_quoted(words)}</a>'

    def _follow_link(self, address: str) -> None:
        self.prompt.setFocus()
        self._actions[address]()


def _quoted(text: str) -> str:
    return escape(text[:_MOST_QUOTED]) + "…" * (len(text) > _MOST_QUOTED)


def _tinted(html: str, colour: str) -> str:
    return f'<span style="color:{colour}">{html}</span>'
