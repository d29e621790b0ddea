"""The first screen: where to start, the experiments in a teaching order, and the user's own files."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QGridLayout, QMenu, QSizePolicy, QWidget

from raamsim.data.text import counted
from raamsim.gui.documents.recovery import LeftWork
from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.drawing.theme import drawing, look, theme
from raamsim.gui.widgets.controls import Stretched, boxed, button, clear, column, describe, label, row, scrolling
from raamsim.scenario import catalogue

_FEWEST_ROWS = 2
_SPACING = 10  # Between cards, in pixels.
# Sizes, in lines of text.
_BANNER_PICTURE_LINES = 10, 4
_SIDE_LINES = 11
_NAME_LINES = 10
_MARGIN_LINES = 3


class _Illustration(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def minimumSizeHint(self) -> QSize:
        return QSize(60, self.fontMetrics().height() * 3)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            drawing(f"pictures/{self._name}", theme().ink).render(painter, QRectF(self.rect()))


class _Clickable(QFrame):
    """A frame that is chosen as a whole, by a click or a key."""

    chosen = Signal(str)

    def __init__(self, name: str, title: str, tip: str) -> None:
        super().__init__()
        self.name = name
        self.setProperty("card", True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        describe(self, title, tip)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self.chosen.emit(self.name)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.chosen.emit(self.name)
        else:
            super().keyPressEvent(event)


class Banner(_Clickable):
    """A way in, set above the topics. Its picture has its name."""

    def __init__(self, name: str, invitation: str, title: str, text: str, tip: str) -> None:
        super().__init__(name, title, tip)
        self.setProperty("banner", True)
        self._picture = _Illustration(name)
        lines = label(invitation, "invitation", wrap=True), label(title, "title"), label(text, wrap=True)
        words = column(None, *lines, None, spacing=2)
        self.setLayout(row(self._picture, Stretched(words), margin=8, spacing=14))

    def resizeEvent(self, event: QResizeEvent) -> None:
        width, height = (count * self.fontMetrics().height() for count in _BANNER_PICTURE_LINES)
        self._picture.setMaximumWidth(width)
        self._picture.setMinimumSize(min(width, self.width() // 4), height)


class Card(_Clickable):
    """A topic: its first scenario, and a menu of the others. A later topic has its picture beside its words."""

    def __init__(self, number: int, topic: dict[str, Any]) -> None:
        name, *related = topic["scenarios"]
        scenario = catalogue.built_in(name)
        super().__init__(name, topic["title"], scenario["about"])
        footer = row(Stretched(label(f"{topic['source']}\nTrains in {topic['takes']}", "muted", wrap=True)))
        if related:
            more = button(f"More ({len(related)})…", "Related experiments", lambda: None, "link")
            menu = QMenu(self)
            menu.setToolTipsVisible(True)
            for other in related:
                variant = catalogue.built_in(other)
                action = menu.addAction(variant["title"], partial(self.chosen.emit, other))
                action.setToolTip(tip_text(variant["question"]))
            more.setMenu(menu)
            footer.addWidget(more, alignment=Qt.AlignmentFlag.AlignBottom)
        title = label(f"{number}  {topic['title']}", "title", wrap=True)
        question = label(scenario["question"], wrap=True)
        picture = _Illustration(name)
        self.is_later = topic.get("row") == "next"
        if self.is_later:
            words = column(title, question, None, footer, spacing=2)
            self.setLayout(row(Stretched(picture), Stretched(words, 3), margin=8))
        else:
            self.setLayout(column(title, Stretched(picture, 3), question, footer, margin=8, spacing=3))


_ABOUT = "Recursive and recurrent networks, from two papers of 1991. Choose an experiment."
_LECTURES = (
    ("recursion", "Teaching? A whole lecture", "The two papers, with live networks. Give it with a clicker."),
    ("systematicity", "A second lecture", "From a challenge of 1988 to today's networks, trained live."),
)
_LECTURE_TIP = "Fifty minutes, with notes and a handout"


class Gallery(QWidget):
    chosen = Signal(str)
    lecture_chosen = Signal(str)
    # The name of one of the window's commands.
    commanded = Signal(str)
    # Each carries a `LeftWork`.
    recovery_chosen = Signal(object)
    deletion_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        first, *topics = catalogue.topics()
        name = first["scenarios"][0]
        start = catalogue.built_in(name)
        text = f"{start['question']} {first['source']}."
        self.banners = [Banner(name, "New to neural networks? Start here", first["title"], text, start["about"])]
        all_cards = [Card(number, topic) for number, topic in enumerate(topics, 1)]
        self.cards = [card for card in all_cards if not card.is_later]
        self.later_cards = [card for card in all_cards if card.is_later]
        self._grid = QGridLayout()
        self._columns = 0
        self._grid.setSpacing(look().pixels(_SPACING))
        self._arrange_cards(1)  # Now, so that Tab reaches these before the later ones.
        for entry in [*self.banners, *all_cards]:
            entry.chosen.connect(self.chosen)
        for lecture, invitation, text in _LECTURES:
            self.banners.append(Banner(lecture, invitation, lecture.title(), text, _LECTURE_TIP))
            self.banners[-1].chosen.connect(self.lecture_chosen)
        challenges = catalogue.challenges()
        later = column(spacing=3)
        for heading, cards in (
            ("What came next", [card for card in self.later_cards if card.name not in challenges]),
            ("Challenges: which network wins?", [card for card in self.later_cards if card.name in challenges]),
        ):
            later.addWidget(label(heading, "heading"))
            for first_in_row in range(0, len(cards), 2):
                later.addLayout(self._even_row(cards[first_in_row : first_in_row + 2]))
        self._left_work = column()
        entries = column(self._left_work, self._even_row(self.banners), Stretched(self._grid), later, spacing=_SPACING)
        self._last_tabs, self._recent = column(), column()
        buttons = [
            button(text, tip, partial(self.commanded.emit, name))
            for name, text, tip in (
                ("new", "New experiment…", "Choose a network, then paste your own data"),
                ("import", "Import data…", "From a spreadsheet, a text file or a file of trees"),
                ("challenges", "Which network wins?", "Every network against every challenge, on this computer"),
                ("new-lecture", "New lecture", "Slides that are live networks"),
                ("open", "Open…", "A saved run, a scenario file, a lecture or a PDF of slides"),
            )
        ]
        about = label(_ABOUT, "muted", wrap=True)
        files = self._last_tabs, " ", self._recent
        self._side = boxed(column(label("raamsim", "title"), about, " ", *buttons, *files, None))
        layout = row(Stretched(entries), self._side, margin=10, spacing=16)
        self.setLayout(column(scrolling(boxed(layout))))

    def show_recent(self, paths: list[str]) -> None:
        clear(self._recent)
        if paths:
            self._recent.addWidget(label("Recent files", "heading"))
        metrics = self.fontMetrics()
        for path in paths:
            name = metrics.elidedText(Path(path).name, Qt.TextElideMode.ElideMiddle, metrics.height() * _NAME_LINES)
            self._recent.addWidget(button(name, path, partial(self.chosen.emit, path), "link"))

    def offer_last_tabs(self, paths: list[str]) -> None:
        """Show a button that opens these files, if there are any."""

        def reopen() -> None:
            self.offer_last_tabs([])
            for path in paths:
                self.chosen.emit(path)

        clear(self._last_tabs)
        if paths:
            tip = "Open the files that were open last time:\n" + "\n".join(paths)
            self._last_tabs.addWidget(button(f"Reopen last tabs ({len(paths)})", tip, reopen))

    def offer_left_work(self, found: list[LeftWork]) -> None:
        """Show a line for each window that left unsaved work. It names nothing, as the work may be somebody else's."""
        clear(self._left_work)
        for left in found:
            when = f"{left.time.day} {left.time:%B at %H:%M}"
            text = f"raamsim stopped with unsaved work in {counted(len(left.paths), 'tab')}, last changed on {when}."
            recover = button("Recover", "Open this work, if it is yours", partial(self.recovery_chosen.emit, left))
            delete = button("Delete…", "Throw this work away", partial(self.deletion_chosen.emit, left))
            line = row(Stretched(label(text, "notice", wrap=True)), recover, delete)
            self._left_work.addWidget(boxed(line))

    def resizeEvent(self, event: QResizeEvent) -> None:
        line = self.fontMetrics().height()
        self._side.setFixedWidth(line * _SIDE_LINES)
        widest = max(card.minimumSizeHint().width() for card in self.cards)
        room = self.width() - line * (_SIDE_LINES + _MARGIN_LINES)
        columns = min(math.ceil(len(self.cards) / _FEWEST_ROWS), max(1, room // (widest + line)))
        self._arrange_cards(columns)

    def _arrange_cards(self, columns: int) -> None:
        if columns != self._columns:
            self._columns = columns
            for at, card in enumerate(self.cards):
                self._grid.addWidget(card, *divmod(at, columns))
            for at in range(len(self.cards)):
                self._grid.setColumnStretch(at, 1 if at < columns else 0)
                self._grid.setRowStretch(at, 1 if at < len(self.cards) / columns else 0)

    def _even_row(self, entries: Sequence[QWidget]) -> QBoxLayout:
        return row(*map(Stretched, entries), spacing=_SPACING)
