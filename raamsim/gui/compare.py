"""Two runs, side by side."""

from __future__ import annotations

from contextlib import suppress

from PySide6.QtWidgets import QWidget

from raamsim.errors import UserError
from raamsim.gui.document import Document
from raamsim.gui.slots import Slot, titles_for
from raamsim.gui.views.map import MapView
from raamsim.gui.views.scores import ScoresView
from raamsim.gui.widgets import Choice, button, column, label, row


class Comparison(QWidget):
    """An item chosen on one side is shown on the other too, if that network knows its words."""

    def __init__(self, documents: dict[str, Document], current: Document) -> None:
        super().__init__()
        self.setWindowTitle("Compare runs")
        self._documents = documents
        names, at = list(documents), list(documents.values()).index(current)
        self.runs = [Choice(f"{side} run", self._fill, names) for side in ("Left", "Right")]
        for choice, number in zip(self.runs, sorted((at, at - 1 if at else 1)), strict=True):
            choice.setCurrentIndex(number)
        self.view = Choice("View", self._fill, titles_for(*documents.values()))
        self.view.setCurrentText(MapView.title)
        self.slots, self._scores = [Slot(), Slot()], [Slot(), Slot()]
        self._differences = label(tone="muted", wrap=True)
        self.train_button = button(
            "Train both", "Finish both, each from the start with its present settings", self._train
        )
        self.notices = [label(tone="notice", wrap=True), label(tone="notice", wrap=True)]
        sides = [column(*members) for members in zip(self.runs, self.slots, self._scores, self.notices, strict=True)]
        for side in sides:
            side.setStretch(1, 7)
            side.setStretch(2, 3)
        controls = row("Show", self.view, self.train_button, self._differences)
        controls.setStretch(3, 1)
        layout = column(controls, row(*sides), margin=8)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        for document in documents.values():
            document.rebuilt.connect(self._fill)
            document.status_changed.connect(self._say_what_is_unfair)
            document.pointed.connect(self._share_item)
        self._fill()

    @property
    def pair(self) -> list[Document]:
        return [self._documents[choice.currentText()] for choice in self.runs]

    def _fill(self) -> None:
        for document, slot, scores in zip(self.pair, self.slots, self._scores, strict=True):
            slot.hold(document, self.view.currentText())
            scores.hold(document, ScoresView.title)
            scores.setVisible(self.view.currentText() != ScoresView.title)
        left, right = (document.scenario for document in self.pair)
        shared = [s for s in left.applicable_settings() if s in right.applicable_settings()]
        values = {"recipe": (left.recipe, right.recipe)}
        values |= {str(s.field.title).lower(): (left.value(s.name), right.value(s.name)) for s in shared}
        differences = [f"{name}: {a} | {b}" for name, (a, b) in values.items() if a != b][:5]
        parts = {"network": "network", "lexicons": "word codes", "corpus": "corpus", "held_out": "held-out items"}
        differences += [title for name, title in parts.items() if getattr(left, name) != getattr(right, name)]
        self._differences.setText(
            f"They differ in:  {',  '.join(differences)}" if differences else "Their settings are the same."
        )
        self._say_what_is_unfair()

    def _say_what_is_unfair(self) -> None:
        """A difference can only have had an effect on weights that were trained with it."""
        for document, notice in zip(self.pair, self.notices, strict=True):
            text = document.moment.outdated_notice or document.moment.other_settings_notice
            notice.setText(f"⚠ {text} Press Train both for a fair comparison.")
            notice.setVisible(bool(text))

    def _train(self) -> None:
        for document in self.pair:
            if document.moment.other_settings:
                document.reset("Retrain")
            document.finish()

    def _share_item(self) -> None:
        source = self.sender()
        if isinstance(source, Document) and source in self.pair and self.isActiveWindow():
            for other in (own for own in self.pair if own.current_text != source.current_text):
                with suppress(UserError):
                    other.point_at(other.network.query(source.current_text))
