"""A place that holds whichever view is chosen for it."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from raamsim.gui.documents.document import Document
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.panels.panel import View
from raamsim.gui.widgets.controls import clear, column, label


class ViewHost(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view: View | None = None
        self._layout = column()
        self._held: tuple[Document, str] | None = None
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def hold(self, document: Document, title: str) -> None:
        """The view of this title. The one that is there stays, if it is that and still suits."""
        kinds = {kind.title: kind for kind in views_for(document.scenario).values()}
        if self._held == (document, title) and title in kinds:
            return
        clear(self._layout)
        self._held = document, title
        self.view = kinds[title](document) if title in kinds else None
        self._layout.addWidget(self.view or label("This network has no such view.", "muted"))


def titles_for(*documents: Document) -> list[str]:
    return list(dict.fromkeys(kind.title for document in documents for kind in views_for(document.scenario).values()))
