"""The document of a tab from the last launch, before its file or its copy has been read."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from raamsim.gui.documents.tab_list import Tab


class UnreadDocument(QObject):
    """It has only what the list of tabs says, and is kept just as that is."""

    status_changed = Signal()

    def __init__(self, tab: Tab) -> None:
        super().__init__()
        self.tab = tab
        self.name = tab.name
        self.path = Path(tab.path) if tab.path else None
        self.is_modified = tab.is_modified
        self.unsaved = tab.has_unsaved_work

    def pause(self) -> None:
        """Nothing is running."""

    def close(self) -> None:
        self.deleteLater()
