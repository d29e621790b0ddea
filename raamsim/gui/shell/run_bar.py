"""The row of tabs at the top of the window, and what each is called."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabBar, QWidget

from raamsim.gui.documents.saving import SET_ASIDE
from raamsim.gui.drawing.tooltips import tip_text
from raamsim.gui.widgets.controls import IconButton, no_mnemonic

if TYPE_CHECKING:
    from raamsim.gui.documents.document import Document
    from raamsim.gui.shell.open_runs import Page

LONGEST_NAME = 40
GALLERY_TAB, FIRST_RUN_TAB = 0, 1


def run_titles(documents: list[Document]) -> list[str]:
    """Runs of one name are told apart by recipe, then by number."""
    names = [document.name[:LONGEST_NAME] for document in documents]
    titles = []
    seen: Counter[str] = Counter()
    for name, document in zip(names, documents, strict=True):
        title = f"{name} ({document.scenario.recipe})" if names.count(name) > 1 else name
        seen[title] += 1
        titles.append(f"{title} {seen[title]}" if seen[title] > 1 else title)
    return titles


class RunBar(QTabBar):
    """The gallery's tab comes first, and alone has no button to close it."""

    def __init__(self) -> None:
        super().__init__(expanding=False, drawBase=False)
        self.setAccessibleName("Open runs")
        self.addTab("Gallery")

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
            tip += "\nHas unsaved work." if document.is_modified else f"\nHas {SET_ASIDE}."
        if text != self.tabText(at):  # Setting it lays every tab out again.
            self.setTabText(at, text)
        self.setTabToolTip(at, tip_text(tip))

    def _close_beside(self, closer: QWidget) -> None:
        closers = [self.tabButton(at, QTabBar.ButtonPosition.RightSide) for at in range(self.count())]
        if closer in closers:
            self.tabCloseRequested.emit(closers.index(closer))
