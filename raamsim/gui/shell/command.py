"""What a command's declaration holds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from raamsim.gui.shell.desk import Desk
from raamsim.gui.widgets.keys import Shortcut

if TYPE_CHECKING:
    from raamsim.gui.lectures.editor import LectureEditor
    from raamsim.gui.shell.active_run import ActiveRun
    from raamsim.gui.shell.lecture_commands import ActiveLecture
    from raamsim.gui.shell.workspace import Workspace


@dataclass(frozen=True)
class Command:
    """It does `on_desk` anywhere, or else `on_run` in a run's tab and `on_lecture` in a lecture's.

    `Shortcut` says how to write keys. Two commands may share keys if no tab has both.
    """

    name: str
    text: str
    tip: str
    keys: str = ""
    _: KW_ONLY
    on_desk: Callable[[Desk], object] | None = None
    on_run: Callable[[ActiveRun], object] | None = None
    needs: Callable[[Workspace], bool] | None = None  # What else must be true of the run.
    on_lecture: Callable[[ActiveLecture], object] | None = None
    lecture_needs: Callable[[LectureEditor], bool] | None = None
    # Its text and tip in a lecture's tab, if those differ.
    lecture_text: str = ""
    lecture_tip: str = ""
    detail: Callable[[Workspace | LectureEditor], str] | None = None  # Follows the text, as in "Undo: Reset".
    is_checked: Callable[[Desk], bool] | None = None
    mac_keys: str = ""
    standard: QKeySequence.StandardKey | None = None
    # Left to guess, macOS moves any entry that starts with "About" or "Settings" to the application's menu.
    role: QAction.MenuRole = QAction.MenuRole.NoRole
    icon: str = ""
    toolbar_text: str = ""  # Only the few that are used all the time have a button.
    ends_presenting: bool = False
    in_detached_views: bool = False  # A view in its own window has it too, for that view's run.
    in_lessons: bool = False  # A lesson's link may run it, so it must touch no file unasked.

    @property
    def shortcut(self) -> Shortcut:
        return Shortcut(self.keys, self.mac_keys, self.standard)

    def belongs_in(self, workspace: Workspace | None, editor: LectureEditor | None) -> bool:
        """Whether it is for this kind of tab at all, though it may not be possible just now."""
        return bool(self.on_desk or (self.on_run and workspace) or (self.on_lecture and editor))

    def is_possible(self, workspace: Workspace | None, editor: LectureEditor | None = None) -> bool:
        """In this run's tab, or in this lecture's. A lecture that is being given is left alone."""
        if self.on_run and workspace:
            return self.needs is None or self.needs(workspace)
        if self.on_lecture and editor and editor.stage is None:
            return self.lecture_needs is None or self.lecture_needs(editor)
        return self.on_desk is not None


@dataclass(frozen=True)
class Submenu:
    """Is filled each time that it opens."""

    title: str
    on_desk: Callable[[Desk, QMenu], object] | None = None
    on_run: Callable[[ActiveRun, QMenu], object] | None = None
