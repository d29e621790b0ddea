"""A step of a document's undo history."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtGui import QUndoCommand

from raamsim.runs.edits import carried_over
from raamsim.runs.snapshot import Snapshot

if TYPE_CHECKING:
    from raamsim.gui.documents.document import Document


class Swap(QUndoCommand):
    """Undo and redo are one act: trade the document's snapshot for the other one.

    So undoing a change that discarded a network brings that network back.
    """

    def __init__(
        self, document: Document, title: str, other: Snapshot, keeps_weights: bool, is_by_hand: bool = False
    ) -> None:
        super().__init__(title)
        self._document = document
        self._keeps_weights = keeps_weights
        self._is_by_hand = is_by_hand
        self._left_at = 0  # Presentations, when this step was last done or undone.
        self._other = other
        self._timeline = document.trainer.timeline if is_by_hand else [other]

    def drops_training(self) -> bool:
        return not self._carries_weights_over() and self._document.snapshot.position.presentations > self._left_at

    def redo(self) -> None:
        document = self._document
        was_training = document.trainer.is_running
        document.pause()
        now, then = document.snapshot, self._other
        if self._carries_weights_over():
            then = carried_over(now, then)
            if document.undamaged:
                document.undamaged = carried_over(document.undamaged, then)
        else:
            self._trade_timelines()
        self._other = now.without_results()
        self._left_at = then.position.presentations
        document.take_on(then)
        if now.network.dataset is not then.network.dataset:
            now.network.release()  # A hundred steps of undo may be kept.
        if was_training and self._keeps_weights and not document.snapshot.needs_retraining:
            document.train_to(document.trainer.last_epoch)

    undo = redo

    def _carries_weights_over(self) -> bool:
        return self._keeps_weights and not self._document.why_new_network(self._other)

    def _trade_timelines(self) -> None:
        document = self._document
        trainer = document.trainer
        trainer.timeline, self._timeline = self._timeline, trainer.timeline
        if self._is_by_hand:
            now = self._other.position.presentations
            earlier = [snapshot for snapshot in trainer.timeline if snapshot.position.presentations < now]
            trainer.timeline = [*earlier, self._other]
            return
        document.undamaged = None
        if transcript := document.notebook.transcript:
            document.write_down(transcript=[*transcript, f"({self.text()}: another network from here on.)"])
