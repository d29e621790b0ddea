"""Two runs, side by side."""

from collections import Counter
from contextlib import suppress
from itertools import compress
from typing import ClassVar

from PySide6.QtCore import QPoint
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy, QWidget

from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.export.report import circumstances, pin, report_for
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.panels.panel import View
from raamsim.gui.views.scores import ScoresView
from raamsim.gui.views.unrolled.view import UnrolledView
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice, boxed, button, clear, column, label, row
from raamsim.models.registry import SETTINGS
from raamsim.runs.snapshot import Snapshot

_NO_DIFFERENCE = "They have the same settings, stages, data and epochs of training."


class Comparison(QWidget):
    """An item chosen on one side is shown on the other too, if that network knows its words."""

    title: ClassVar[str] = "Two runs compared"

    def __init__(self, documents: dict[str, Document], current: Document) -> None:
        super().__init__()
        self.setWindowTitle("Compare runs")
        self._documents = documents
        self._current = current
        names = list(documents)
        self.runs = [Choice(f"{side} run", self._fill, names) for side in ("Left", "Right")]
        for choice, at in zip(self.runs, _likeliest_pair(list(documents.values()), current), strict=True):
            choice.setCurrentIndex(at)
        self.view = Choice("View", self._fill, titles_for(*documents.values()))
        self.view.setCurrentText(UnrolledView.title)
        self.slots = [ViewHost(), ViewHost()]
        self._scores = [ViewHost(), ViewHost()]
        self._differences = label(tone="muted", wrap=True)
        self.train_button = button(
            "Train both", "Train both to the end. A run starts again if its settings or data changed", self._train
        )
        self.notices = [label(tone="notice", wrap=True), label(tone="notice", wrap=True)]
        sides = [column(*members) for members in zip(self.runs, self.slots, self._scores, self.notices, strict=True)]
        for side in sides:
            side.setStretch(1, 7)
            side.setStretch(2, 3)
        self.pin_button = button("Pin to Report", "Put both pictures in your report", self._pin)
        self.figure = boxed(row(*sides))
        controls = row("Show", self.view, self.train_button, self._differences, self.pin_button)
        controls.setStretch(3, 1)
        layout = column(controls, self.figure, margin=8)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        for document in documents.values():
            document.rebuilt.connect(self._fill)
            document.status_changed.connect(self._say_how_they_differ)
            document.selection_changed.connect(self._share_item)
        self._fill()
        self._show_item_of(current)

    @property
    def pair(self) -> list[Document]:
        return [self._documents[choice.currentText()] for choice in self.runs]

    def draw_on(self, painter: QPainter) -> None:
        painter.fillRect(self.figure.rect(), self.palette().window())
        self.figure.render(painter, QPoint())
        for view in filter(None, (slot.view for slot in self.slots)):  # Again, as they draw themselves for export.
            painter.save()
            painter.translate(view.figure.mapTo(self.figure, QPoint()))
            painter.setClipRect(view.figure.rect())
            view.draw_on(painter)
            painter.restore()

    def _pin(self) -> None:
        for host in (*self.slots, *self._scores):
            if host.view:
                host.view.complete()
        left, right = (circumstances(document.snapshot) for document in self.pair)
        note = f"{self._differences.text().rstrip('.')}.\nLeft: {left}\nRight: {right}"
        with dialogs.reporting(self):
            pin(self, report_for(self._current, self._documents, self.pair), note)

    def _fill(self) -> None:
        for document, slot, scores in zip(self.pair, self.slots, self._scores, strict=True):
            slot.hold(document, self.view.currentText())
            scores.hold(document, ScoresView.title)
            scores.setVisible(self.view.currentText() != ScoresView.title)
        self._say_how_they_differ()

    def _say_how_they_differ(self) -> None:
        """List the differences, and warn of any that the weights were not trained with, as those had no effect."""
        differences = ",  ".join(differences_between(*(document.snapshot for document in self.pair)))
        self._differences.setText(f"They differ in:  {differences}" if differences else _NO_DIFFERENCE)
        for document, notice in zip(self.pair, self.notices, strict=True):
            text = document.snapshot.outdated_notice or document.snapshot.other_settings_notice
            notice.setText(f"⚠ {text} Press Train both for a fair comparison.")
            notice.setVisible(bool(text))

    def _train(self) -> None:
        for document in self.pair:
            if document.snapshot.other_settings:
                document.reset("Retrain")
            document.finish()

    def _share_item(self) -> None:
        source = self.sender()
        if isinstance(source, Document) and source in self.pair and self.isActiveWindow():
            self._show_item_of(source)

    def _show_item_of(self, source: Document) -> None:
        for other in self.pair:
            if other.current_text != source.current_text:
                with suppress(UserError):
                    other.point_at(other.network.query(source.current_text))


def _likeliest_pair(documents: list[Document], current: Document) -> list[int]:
    """The places of the current run and of the one most like it: the same experiment, else the same kind of data."""
    here = documents.index(current)

    def unlikeness(at: int) -> tuple[bool, bool, int]:
        one, other = current.scenario, documents[at].scenario
        return one.name != other.name, one.network.columns != other.network.columns, abs(at - here)

    others = [at for at in range(len(documents)) if at != here]
    return sorted([here, min(others, key=unlikeness)])


def differences_between(left: Snapshot, right: Snapshot) -> list[str]:
    """Items and their split are compared by content, however the two scenarios write them down."""
    one, other = left.scenario, right.scenario
    is_split_alike = _held_out(left) == _held_out(right)
    names = [setting.name for setting in one.applicable_settings() if setting in other.applicable_settings()]
    if is_split_alike:
        names = [name for name in names if name not in ("test_share", "split_seed")]
    differences = [f"recipe: {one.recipe} | {other.recipe}"] if one.recipe != other.recipe else []
    for name in names:
        if one.value(name) != other.value(name):
            differences.append(f"{str(SETTINGS[name].field.title).lower()}: {one.value(name)} | {other.value(name)}")
    if one.recipe == other.recipe and one.chosen_recipe.stages != other.chosen_recipe.stages:
        differences.append("stages")
    if one.network != other.network:
        differences.append("network")
    for name in one.lexicons | other.lexicons:
        if one.lexicons.get(name) != other.lexicons.get(name):
            differences.append(f"word codes of {name}")
    if Counter(left.network.dataset.corpus.items()) != Counter(right.network.dataset.corpus.items()):
        differences.append("corpus")
    if not is_split_alike:
        differences.append("held-out items")
    if left.position.epoch != right.position.epoch:
        differences.append(f"epochs trained: {left.position.epoch:,} | {right.position.epoch:,}")
    if left.edits != right.edits:
        differences.append("edits by hand")
    return differences


def _held_out(snapshot: Snapshot) -> set[tuple[str, ...]]:
    dataset = snapshot.network.dataset
    return set(compress(dataset.corpus.items(), dataset.held_out))


class ViewHost(QWidget):
    """Holds one view of a document, which the user chooses by its title."""

    def __init__(self) -> None:
        super().__init__()
        self.view: View | None = None
        self._layout = column()
        self._held: tuple[Document, str] | None = None
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def hold(self, document: Document, title: str) -> None:
        """Show the view with this title. If that is already shown and still suits, it stays."""
        kinds = {kind.title: kind for kind in views_for(document.scenario).values()}
        if self._held == (document, title) and title in kinds:
            return
        clear(self._layout)
        self._held = document, title
        self.view = kinds[title](document) if title in kinds else None
        self._layout.addWidget(self.view or label("This network has no such view.", "muted"))


def titles_for(*documents: Document) -> list[str]:
    """Return the titles of the views that suit any of these documents."""
    return list(dict.fromkeys(kind.title for document in documents for kind in views_for(document.scenario).values()))
