"""What the views that step through a trace share: their controls, and the drawings that a kind of network adds."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar, NamedTuple

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QWidget

from raamsim.gui.drawing.painter import FigurePainter
from raamsim.gui.panels.panel import View
from raamsim.gui.views.unrolled import layouts
from raamsim.gui.views.unrolled.picture import Picture
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice, IconButton, Option, button, label, row
from raamsim.gui.widgets.keys import keys_of
from raamsim.models.common.network import Network, Query
from raamsim.models.common.trace import Step, Trace
from raamsim.runs.edits import with_item_learned

LEARNING = Option("learning-step", "Learning")
_PLAY_MILLISECONDS = 2000


class StepDrawings(NamedTuple):
    """How the steps of one kind of network are drawn.

    `lay_out` fills the unrolled picture. `draw_inside` draws the inside of one step, or of several side by side.
    Without that, the inside is the usual diagram of units and weights. If one drawing can't show all of a step,
    `parts` lists the choices, and `draw_inside` is given the chosen key. The Network view gives it "" instead.
    `note` explains the unrolled picture, where the scenario has no hint of its own.
    """

    lay_out: Callable[[Picture], None] = layouts.lay_out
    draw_inside: Callable[[FigurePainter, QRectF, Network, list[Step], str], None] | None = None
    parts: Callable[[Network], list[Option]] = lambda _: []
    note: str = ""
    is_chain: bool = True  # Whether each step makes its pattern from the last step's, so that they form a path.


# By the name of the kind. The registry of views fills this in, as no view may import a kind.
STEP_DRAWINGS: dict[str, StepDrawings] = {}


def step_drawings(network: Network) -> StepDrawings:
    return STEP_DRAWINGS.get(network.spec.kind, StepDrawings())


def why_nothing_to_learn() -> str:
    return f"This item is not trained on in this stage. Choose another item: {keys_of('next-item')} goes to the next."


class SteppingView(View):
    """A view that shows the document's step of its current trace, with controls and keys to move it."""

    tab = "Steps"
    zoom_text: ClassVar[str]  # On the button that leads to the other view of the steps,
    zoom_key: ClassVar[str]  # which has this key.
    trace: Trace

    def build(self) -> None:
        self.stepper = Stepper(self)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.arrange(below=self.stepper)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        stepper = self.stepper
        actions: dict[int, Callable[[], None]] = {
            Qt.Key.Key_Left: lambda: stepper.move_step(-1),
            Qt.Key.Key_Right: lambda: stepper.move_step(1),
            Qt.Key.Key_Home: lambda: stepper.go_to(0),
            Qt.Key.Key_End: lambda: stepper.go_to(stepper.last),
            Qt.Key.Key_Space: stepper.toggle_play,
        }
        if action := actions.get(event.key()):
            action()
        else:
            super().keyPressEvent(event)


class Stepper(QWidget):
    """The controls that choose a route and a step. `at` is the number of the step on show.

    If the view has an overview of the whole item, that comes after the last step, and the document's step is None.
    """

    def __init__(self, view: SteppingView) -> None:
        super().__init__()
        self._view, self._document = view, view.document
        self.at = self.last = 0
        self._has_overview = False
        self._options: list[Option] = []
        self._player = QTimer(self, interval=_PLAY_MILLISECONDS)
        self._player.timeout.connect(self._play_on)
        self.route = Choice("Route", self._choose_route, tip="The decoder to go through, or this item's training")
        self.play_button = IconButton("train", "Play or pause the steps (Space)", self.toggle_play)
        self.apply_button = button("Apply", "Really make these weight changes", self._apply)
        back = IconButton("back", "Step back (Left or Page Up)", lambda: self.move_step(-1))
        forward = IconButton("forward", "Step forward (Right or Page Down)", lambda: self.move_step(1))
        self._place = label(tone="muted")
        zoom = partial(view.view_requested.emit, view.zoom_key)
        self.zoom_button = button(view.zoom_text, "Switch between the whole item and one step", zoom, "quiet")
        self._place.setMinimumWidth(self.fontMetrics().horizontalAdvance("Step 000 of 000"))
        moving = back, self.play_button, forward, self._place
        self.part = Choice("Part", view.canvas.update, tip="The part of the step to look into")
        self.part.hide()
        self.setLayout(row(*moving, None, self.apply_button, self.route, self.part, self.zoom_button))

    def follow(self, count: int, opening: int) -> None:
        """Go to the document's step, of `count`. If none is chosen, go to `opening`: `count` means the overview."""
        document = self._document
        self._has_overview = opening == count
        self.last = max(opening, count - 1)
        self.at = opening if document.step is None else min(document.step, count - 1)
        routes = [route.name for route in document.network.routes if route.source == document.current.route.source]
        # A route's name, such as "bits-bits", says nothing where there is no other.
        is_alone = len(document.network.routes) == 1
        options = [*(Option(name, "Answering" if is_alone else name) for name in routes), LEARNING]
        if options != self._options:
            self._options = options
            self.route.offer(options)
        chosen = LEARNING.key if document.is_showing_learning else document.current.route.name
        self.route.setCurrentIndex(self.route.findData(chosen))
        self._place.setText(f"Step {self.at + 1} of {count}" if self.at < count else f"All {count} steps")
        self.zoom_button.setVisible(not self._view.is_on_slide)
        self.apply_button.setVisible(self._view.trace.is_learning)

    def go_to(self, at: int) -> None:
        at = min(max(at, 0), self.last)
        self._document.show_step(None if self._has_overview and at == self.last else at)

    def move_step(self, by: int) -> None:
        """Move by so many steps. One step forward from the overview is the first step."""
        self._view.catch_up()
        is_starting = self._has_overview and self.at == self.last and by == 1
        self.go_to(0 if is_starting else self.at + by)

    def toggle_play(self) -> None:
        if self._player.isActive():
            self._stop_playing()
            return
        self._player.start()
        self.play_button.show_picture("pause")
        self.go_to(0 if self.at == self.last else self.at + 1)

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop_playing()

    def _choose_route(self) -> None:
        document, is_learning = self._document, self.route.chosen == LEARNING
        if not is_learning:
            document.point_at(Query(document.network.route(self.route.chosen.key), document.current.structure))
        elif not document.trace_of(document.current, is_learning=True).is_learning:
            document.point_at_trained_item()
        document.show_step(None, is_learning)

    def _apply(self) -> None:
        if item := self._view.trace.training_item:
            text = self._document.current_text
            with dialogs.reporting(self):
                self._document.alter(
                    "Learn one item", lambda snapshot: with_item_learned(snapshot, item, text), is_damage=False
                )

    def _play_on(self) -> None:
        self.go_to(self.at + 1)
        if self.at == self.last:
            self._stop_playing()

    def _stop_playing(self) -> None:
        self._player.stop()
        self.play_button.show_picture("train")
