"""The controls that step through the current item. The unrolled view and the cycle view share them."""

from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QWidget

from raamsim.engine.program import Item
from raamsim.gui.documents.document import Document
from raamsim.gui.panels.panel import Panel
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice, IconButton, Option, button, row, set_quietly, slider
from raamsim.gui.widgets.keys import keys_of
from raamsim.models.common.network import Query
from raamsim.models.common.rehearsal import learning_steps
from raamsim.models.common.trace import Step
from raamsim.models.registry import narrator_of
from raamsim.runs.changes import with_item_learned

ANIMATION_MILLISECONDS = 900
LEARNING = Option("learning-step", "Learning")
_PLAY_MILLISECONDS = 2000


class Rehearsal(NamedTuple):
    """The training of one row, tried out on a copy of the weights."""

    row: int
    item: Item
    steps: list[Step]


def rehearse(document: Document) -> Rehearsal | None:
    """None if this stage doesn't train on the current item."""
    row = document.current_row
    is_presented = row in document.network.epoch_rows(document.snapshot.position.stage)
    item = document.network.training_item(document.snapshot.stage, row) if row is not None and is_presented else None
    if row is None or item is None:
        return None
    changes = document.snapshot.preview(item)
    return Rehearsal(row, item, learning_steps(narrator_of(document.network), row, item[0], changes))


def why_nothing_to_learn() -> str:
    return f"This item is not trained on in this stage. Choose one that is: {keys_of('next-item')} goes to the next."


class Stepper(QWidget):
    """`at` is the step on show. If there is an overview, it comes after the last step, and is the document's None."""

    def __init__(self, view: Panel) -> None:
        super().__init__()
        self._view, self._document = view, view.document
        self.at = self.last = 0
        self._has_overview = False
        self._item: Item | None = None
        self._options: list[Option] = []
        self._player = QTimer(self, interval=_PLAY_MILLISECONDS)
        self._player.timeout.connect(self._play_on)
        self.route = Choice("Route", self._choose_route, tip="The decoder to go through, or this item's training")
        self.play_button = IconButton("train", "Play or pause the steps (Space)", self.toggle_play)
        self.scrubber = slider("Step", 0, lambda: self.go_to(self.scrubber.value()))
        self.apply_button = button("Apply", "Really make these weight changes", self._apply)
        back = IconButton("back", "Step back (Left or Page Up)", lambda: self.move_step(-1))
        forward = IconButton("forward", "Step forward (Right or Page Down)", lambda: self.move_step(1))
        self.setLayout(row(self.route, back, self.play_button, forward, self.scrubber, self.apply_button))

    def follow(self, count: int, opening: int, rehearsal: Rehearsal | None) -> None:
        """Take the document's step, of so many. With none chosen, show `opening`: if that is `count`, the overview."""
        document = self._document
        self._has_overview = opening == count
        self._item = rehearsal.item if rehearsal else None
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
        set_quietly(self.scrubber, self.at, self.last)
        self.apply_button.setVisible(rehearsal is not None)

    def go_to(self, at: int) -> None:
        at = min(max(at, 0), self.last)
        self._document.show_step(None if self._has_overview and at == self.last else at)

    def move_step(self, by: int) -> None:
        """Forward from the overview is back to the beginning."""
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

    def take_key(self, event: QKeyEvent) -> bool:
        """Whether the key was one of the stepper's."""
        match event.key():
            case Qt.Key.Key_Left:
                self.move_step(-1)
            case Qt.Key.Key_Right:
                self.move_step(1)
            case Qt.Key.Key_Home:
                self.go_to(0)
            case Qt.Key.Key_End:
                self.go_to(self.last)
            case Qt.Key.Key_Space:
                self.toggle_play()
            case _:
                return False
        return True

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop_playing()

    def _choose_route(self) -> None:
        document, is_learning = self._document, self.route.chosen == LEARNING
        if not is_learning:
            document.point_at(Query(document.network.route(self.route.chosen.key), document.current.structure))
        elif not rehearse(document):
            document.point_at_trained_item()
        document.show_step(None, is_learning)

    def _apply(self) -> None:
        if item := self._item:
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
