"""Only the few runs that were shown last have a workspace. Qt restyles even hidden widgets, at each change of look."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from raamsim.gui.shell.open_runs import OpenRuns
from raamsim.gui.shell.stand_ins import Sleeping

if TYPE_CHECKING:
    from raamsim.gui.documents.document import Document

MOST_AWAKE = 4
_PAUSE_MILLISECONDS = 100


class Sleeper(QObject):
    """The run itself stays, with its undo history and its console's answers. Its bookmark keeps the rest."""

    def __init__(self, runs: OpenRuns, has_window: Callable[[Document], bool]) -> None:
        super().__init__(runs)
        self._runs = runs
        self._has_window = has_window
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._timer.timeout.connect(self._put_one_to_sleep)
        runs.changed.connect(self._look_soon)

    def _look_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _put_one_to_sleep(self) -> None:
        for workspace in reversed(self._runs.latest_workspaces[MOST_AWAKE:]):
            if workspace.can_sleep and not self._has_window(workspace.document):
                workspace.note_views()
                self._runs.replace(workspace, Sleeping(workspace.document))
                self._look_soon()
                return
