"""The row of tabs at the top of the window, and what each is called."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QTabBar, QWidget

from raamsim.gui.documents.saving import unsaved_part
from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.widgets.controls import IconButton, no_mnemonic

if TYPE_CHECKING:
    from raamsim.gui.documents.document import Document
    from raamsim.gui.shell.open_runs import Page

LONGEST_NAME = 40
GALLERY_TAB, FIRST_RUN_TAB = 0, 1


def run_titles(documents: list[Document]) -> list[str]:
    """Runs of one name are told apart by the first trait in which they differ, and then by number."""
    names = [document.name[:LONGEST_NAME] for document in documents]
    traits = [_traits(document) for document in documents]
    titles = []
    seen: Counter[str] = Counter()
    for name, own in zip(names, traits, strict=True):
        namesakes = [others for other_name, others in zip(names, traits, strict=True) if other_name == name]
        telling = [trait for at, trait in enumerate(own) if any(others[at] != trait for others in namesakes)]
        title = f"{name} ({telling[0]})" if telling else name
        seen[title] += 1
        titles.append(f"{title} {seen[title]}" if seen[title] > 1 else title)
    return titles


def _traits(document: Document) -> tuple[str, ...]:
    scenario = document.scenario
    return scenario.recipe, f"{scenario.settings.hidden} units", f"seed {scenario.settings.seed}"


class RunBar(QTabBar):
    """The gallery's tab comes first, and alone has no button to close it."""

    gallery_hidden = Signal(bool)  # Whether its tab is scrolled out of sight.

    def __init__(self) -> None:
        super().__init__(expanding=False, drawBase=False)
        self.setAccessibleName("Open runs")
        self.addTab("Gallery")
        self._is_gallery_hidden = False

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt gives no other sign that the tabs have scrolled."""
        super().paintEvent(event)
        is_hidden = self.tabRect(GALLERY_TAB).center().x() < 0
        if is_hidden != self._is_gallery_hidden:
            self._is_gallery_hidden = is_hidden
            self.gallery_hidden.emit(is_hidden)

    def add(self, closing_tip: str) -> None:
        closer = IconButton("close", closing_tip, lambda: self._close_beside(closer))
        closer.setStyleSheet("padding: 0")
        self.setTabButton(self.addTab(""), QTabBar.ButtonPosition.RightSide, closer)

    def name(self, at: int, page: Page, title: str, about: str) -> None:
        """`about` is its tooltip, until it has a file."""
        document, text = page.document, no_mnemonic(title)
        tip = str(document.path or about)
        if document.unsaved:
            text += " •"
            tip += f"\nHas {unsaved_part(document)}."
        if text != self.tabText(at):  # Setting it lays every tab out again.
            self.setTabText(at, text)
        self.setTabToolTip(at, tip_text(tip))

    def _close_beside(self, closer: QWidget) -> None:
        closers = [self.tabButton(at, QTabBar.ButtonPosition.RightSide) for at in range(self.count())]
        if closer in closers:
            self.tabCloseRequested.emit(closers.index(closer))
