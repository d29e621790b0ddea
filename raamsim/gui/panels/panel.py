"""The base of every panel that shows a document, and the functions by which a panel changes its scenario."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from string import Template
from typing import ClassVar

import numpy as np
from pydantic import JsonValue
from PySide6.QtCore import QRectF, QSignalBlocker, QTimer, Signal
from PySide6.QtGui import QFont, QPainter, QShowEvent
from PySide6.QtWidgets import QAbstractSlider, QCheckBox, QDoubleSpinBox, QLineEdit, QSpinBox, QWidget

from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.drawing.frame import Frame, Verdict, draw_frame
from raamsim.gui.drawing.painter import Canvas, FigurePainter, band, cut
from raamsim.gui.drawing.theme import look, theme
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Member, boxed, column, label, row
from raamsim.models.common.network import Network
from raamsim.scenario.schema import Scenario


def named_rows(names: Iterable[object], matrix: np.ndarray) -> list[list[object]]:
    """Return each row of a matrix, with its name before it."""
    return [[name, *values] for name, values in zip(names, matrix.tolist(), strict=True)]


# An experiment's tabs, with the question that each answers.
TABS = {
    "Steps": "How does it work, step by step?",
    "Network": "What is the network?",
    "Results": "How well does it do?",
    "Patterns": "What has it learned?",
    "Data": "What is the data?",
}

State = dict[str, JsonValue]
Control = QAbstractSlider | QSpinBox | QDoubleSpinBox | QCheckBox | QLineEdit
_LONGEST_TEXT = 1000


def number_in(value: JsonValue, low: float, high: float) -> float | None:
    if isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high:
        return value
    return None


def index_in(value: JsonValue, count: int) -> int | None:
    """Return a saved number as an index, or None if it doesn't fit. A file counts from 1, as the pictures do."""
    return value - 1 if isinstance(value, int) and number_in(value, 1, count) else None


def set_value(control: Control, value: JsonValue) -> None:
    """Give a control a saved value, if that fits, without calling its handler."""
    with QSignalBlocker(control):
        if isinstance(control, QCheckBox):
            if isinstance(value, bool):
                control.setChecked(value)
        elif isinstance(control, QLineEdit):
            if isinstance(value, str) and value.isprintable() and len(value) <= _LONGEST_TEXT:
                control.setText(value)
        elif (number := number_in(value, control.minimum(), control.maximum())) is not None:
            if isinstance(control, QDoubleSpinBox):
                control.setValue(number)
            else:
                control.setValue(round(number))


Table = Iterable[Sequence[object]]
# While training, a panel rests for this many times as long as it took to refresh.
_REST = 2.0
_CHEAP_SECONDS = 0.012
_POINTS_PER_INCH = 72
_SLIDE_STYLE = Template("""
    * { font-size: ${size}px }
    QAbstractButton { icon-size: ${size}px }
    QPushButton { padding: ${gap}px ${half}px }
    QCheckBox::indicator { width: ${size}px; height: ${size}px }
    QSlider { min-height: ${size}px }
""")


class Panel(QWidget):
    """Follows a document while it is visible, and does no work while it is hidden."""

    # The shortest time between two refreshes while training.
    period: ClassVar[float] = 0.0

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._refreshed_for: object = None
        self._needs_rebuild = self._needs_refresh = True
        self._rest_ends = 0.0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._catch_up_if_shown)
        document.rebuilt.connect(self._invalidate_all)
        document.weights_changed.connect(self._follow)
        document.selection_changed.connect(self.invalidate)
        look().changed.connect(self._invalidate_all)

    @property
    def is_ready(self) -> bool:
        """Whether what `refresh` computed fits the network. Qt may paint before a change has reached this panel."""
        return self._refreshed_for is self.document.network.dataset

    def rebuild(self) -> None:
        """Adapt to a new scenario or theme. `refresh` follows."""

    def refresh(self) -> None:
        """Adapt to new weights or a new current item."""

    def invalidate(self) -> None:
        self._needs_refresh = True
        self._catch_up_if_shown()

    def catch_up(self) -> None:
        """Do whichever of `rebuild` and `refresh` is due."""
        if self._needs_rebuild:
            self._needs_rebuild = False
            self._needs_refresh = True
            self._refreshed_for = None
            self.rebuild()
        if self._needs_refresh and not engine_loading().is_running:
            self._needs_refresh = False
            started = time.perf_counter()
            self.refresh()
            self._refreshed_for = self.document.network.dataset
            seconds = time.perf_counter() - started
            rest = _REST * seconds if seconds > _CHEAP_SECONDS else 0
            self._rest_ends = started + max(self.period, seconds + rest)

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()

    def _catch_up_if_shown(self) -> None:
        if self.isVisible():
            self.catch_up()

    def _invalidate_all(self) -> None:
        self._needs_rebuild = True
        self._catch_up_if_shown()

    def _follow(self) -> None:
        self._needs_refresh = True
        wait = self._rest_ends - time.perf_counter() if self.document.is_training else 0
        if wait <= 0:
            self._catch_up_if_shown()
        elif not self._timer.isActive():
            self._timer.start(round(wait * 1000))


class Page(Panel):
    """A panel that stands under one of the `TABS`: a view or an editor."""

    key: ClassVar[str]  # Files and lessons name it by this, so it must never change.
    title: ClassVar[str]
    tip: ClassVar[str]  # The question that it answers.
    tab: ClassVar[str] = "Patterns"
    leads: ClassVar[bool] = False  # Whether its tab opens on it.
    is_listed: ClassVar[bool] = True  # If not, it is reached from another page.

    @classmethod
    def suits(cls, scenario: Scenario) -> bool:
        return True


class View(Page):
    """A page with a picture that can be exported, presented or compared. `draw` paints what `refresh` computed."""

    view_requested = Signal(str)  # The key of another view, which the user asked for from this one.
    message_changed = Signal()
    # What to say under the quick recipe, if that changes what this view shows.
    caveat: ClassVar[str] = ""
    kinds: ClassVar[tuple[str, ...]] = ()  # The kinds of network that registered it. A general view has none.
    scores_all: ClassVar[bool] = False
    follows_steps: ClassVar[bool] = False  # Though it has no stepper of its own.
    needs: ClassVar[tuple[int, int]] = 1, 1  # Lines of text, across and down. With less room, the text shrinks.

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setAccessibleName(self.title)
        self.canvas = Canvas(self.title, self._draw_when_ready)
        self.figure: QWidget = self.canvas  # The part that is exported.
        self.canvas.needs = self.needs
        self.canvas.setAccessibleDescription(self.tip)
        self.is_exporting = False  # Nobody can scroll an exported picture, so it must hold the whole item.
        self._caveat = label(self.caveat, "notice", wrap=True)
        self._controls: list[QWidget] = []
        # The plain controls that are part of its state. Files name them by these keys, which must never change.
        self.kept: dict[str, Control] = {}
        # What a slide says under the picture, as it was when the picture was last drawn.
        self.message = ""
        self.last_verdict: Verdict | None = None
        self.shows_controls = True
        self.is_small = False
        self.build()

    @property
    def network(self) -> Network:
        return self.document.network

    @property
    def is_on_slide(self) -> bool:
        return self.canvas.least_points > 0

    @classmethod
    def suits(cls, scenario: Scenario) -> bool:
        return not cls.kinds or scenario.kind.name in cls.kinds

    def colour_of(self, column: str) -> str:
        """Return the colour that a column of the data has in every picture."""
        return theme().colour(self.network.colour(column))

    def build(self) -> None:
        """Make the view's own controls and state, and then `arrange` it. This is called once."""
        self.arrange()

    def arrange(self, *controls: Member, below: QWidget | None = None) -> None:
        """Lay the view out, with these controls in a row above the picture."""
        if controls:
            self._controls.append(boxed(row(*controls, margin=4)))
        self._layout = column(*self._controls, self._caveat, spacing=0)
        self._layout.addWidget(self.canvas, 1)
        if below:
            self._controls.append(below)
            self._layout.addWidget(below)
        self.setLayout(self._layout)

    def fit_slide(self, font: QFont, least_points: float) -> None:
        """Draw in a slide's large type, with no text under the least size."""
        self._caveat.hide()
        self.canvas.setFont(font)
        self.canvas.least_points = least_points
        # All stand above the picture, away from the caption.
        for at, controls in enumerate(self._controls):
            self._layout.removeWidget(controls)
            self._layout.insertWidget(at, controls)
        self.canvas.update()
        self.show_controls(self.shows_controls)

    def show_controls(self, are_shown: bool) -> None:
        self.shows_controls = are_shown
        pixels = round(self.canvas.least_points * self.logicalDpiY() / _POINTS_PER_INCH)
        for controls in self._controls:
            if are_shown and self.is_on_slide:
                controls.setStyleSheet(_SLIDE_STYLE.substitute(size=pixels, half=pixels // 2, gap=pixels // 5))
            controls.setVisible(are_shown)

    def make_small(self, is_small: bool) -> None:
        """Show only the title and the picture, which a click then enlarges, or show everything again."""
        self.is_small = is_small
        self.show_controls(not is_small)
        self.canvas.update()

    def state(self) -> State:
        """Return what the user has set, besides the options, such as a chosen unit or a zoom."""
        # Qt's "user property" is whichever one the user changes: a tick, a text or a number.
        return {key: control.metaObject().userProperty().read(control) for key, control in self.kept.items()}

    def restore(self, state: State) -> None:
        """Go back to a saved state. It may come from any file, so whatever doesn't fit is passed over."""
        if self.kept:
            self.catch_up()  # This gives the controls their ranges.
            for key, control in self.kept.items():
                set_value(control, state.get(key))
            self.invalidate()

    def catch_up(self) -> None:
        if self.suits(self.document.scenario):
            super().catch_up()
            self._caveat.setVisible(self.has_caveat() and not self.is_on_slide)
        self.canvas.update()

    def complete(self) -> None:
        """Catch up for an export, waiting for whatever is done in the background."""
        engine_loading().wait()
        if self.scores_all and not self.document.is_training:
            self.document.scoring.wait_for(self.document.network)
        self.catch_up()

    def has_caveat(self) -> bool:
        return bool(self.caveat) and not self.document.scenario.method.is_published

    def frame(self) -> Frame:
        """Return the words that stand round the picture."""
        return Frame()

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        """Draw the body of the picture."""
        raise NotImplementedError

    def draw_on(self, painter: QPainter) -> None:
        """Draw the picture for an export, at its present size, on any device."""
        self.is_exporting = True
        self.canvas.draw_on(painter)
        self.is_exporting = False

    def data(self) -> Table:
        """Return the numbers behind the picture, under a heading."""
        raise NotImplementedError

    def _draw_when_ready(self, painter: FigurePainter, rect: QRectF) -> None:
        if not (self.is_ready or engine_loading().is_running):
            return
        frame = self.frame() if self.is_ready else Frame(empty="Starting the engine…")
        if self.is_small:
            painter.text(band(rect, 0, painter.em), f"{self.title} ›", colour=painter.theme.accent, bold=True)
            body = draw_frame(painter, cut(rect, top=painter.em * 1.2), Frame(key=frame.key, empty=frame.empty))
        else:
            body = draw_frame(painter, rect, replace(frame, hint="") if self.is_exporting else frame)
        if (frame.message, frame.verdict) != (self.message, self.last_verdict):
            self.message, self.last_verdict = frame.message, frame.verdict
            self.message_changed.emit()
        if not frame.empty:
            self.draw(painter, body)
        if self.is_small:
            painter.link(rect, "Click to enlarge.", lambda: self.view_requested.emit(self.key))


Edit = Callable[[Scenario], Scenario]


def try_edit(parent: QWidget, document: Document, title: str, edit: Edit) -> bool:
    """Make an edit, or return False if the user would rather keep the network. A mistake raises UserError."""

    def may_discard(reason: str) -> bool:
        text = f"The trained network can't be kept: {reason}.\n\nUndo will bring it back."
        return dialogs.confirm(parent, text, "Start a new network")

    return document.edit(edit(document.scenario), title, may_discard)


def apply_edit(parent: QWidget, document: Document, title: str, edit: Edit) -> bool:
    """As `try_edit`, but a mistake is shown in a dialog."""
    with dialogs.reporting(parent):
        return try_edit(parent, document, title, edit)
    return False


def apply_setting(parent: QWidget, document: Document, name: str, value: object) -> bool:
    if name == "recipe":
        return apply_edit(parent, document, "Change the recipe", lambda scenario: scenario.changed(recipe=value))

    def change(scenario: Scenario) -> Scenario:
        changed = scenario.with_settings({name: value})
        return changed if name == "hidden" else changed.with_enough_hidden_units()

    return apply_edit(parent, document, f"Change {name}", change)
