"""What a form needs to show the outcome of its choices while the user is still making them."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QHeaderView

from raamsim.gui.documents.jobs import Job
from raamsim.gui.panels.grid import Grid, TextModel
from raamsim.gui.widgets.controls import Handler

_PAUSE_MILLISECONDS = 250


class PreviewTable(Grid):
    """A table of items that can be read and copied, but not edited. Its columns share its width at first."""

    cells: TextModel

    def __init__(self, name: str) -> None:
        super().__init__(name, TextModel())
        self.cells.is_editable = False
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    @property
    def rows(self) -> list[list[str]]:
        return self.cells.rows

    def show_rows(self, headings: list[str], rows: list[list[str]]) -> None:
        self.cells.show(headings, rows)
        self.verticalHeader().setDefaultSectionSize(round(self.fontMetrics().height() * 1.4))
        self.viewport().update()


class PreviewJob(Job):
    """Background work that waits for a pause in the typing. `on_pause` is then called, and should start the work."""

    def __init__(self, parent: QObject, on_pause: Handler) -> None:
        super().__init__(parent)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(on_pause)

    def postpone(self) -> None:
        """Drop the work in progress, because its input has changed, and wait for the next pause."""
        self.cancel()
        self._pause.start()

    def cancel(self) -> None:
        super().cancel()
        self._pause.stop()
