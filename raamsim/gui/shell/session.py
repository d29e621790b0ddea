"""What passes from one launch to the next: which files were open, and unsaved work after a crash.

The gallery offers both. Nothing is opened unasked, as the next user of this computer may be someone else.
"""

from itertools import count

from PySide6.QtCore import QObject, Qt, QTimer

from raamsim.data.files import naming
from raamsim.gui.documents.base import BaseDocument
from raamsim.gui.documents.recovery import Copy, LeftWork, Recovery
from raamsim.gui.shell.open_tabs import OpenTabs
from raamsim.gui.widgets import dialogs, preferences

_KEEPING_MILLISECONDS = 10_000
_RECOVERED = "recovered"


class Session(QObject):
    """Keeps one window's recovery copies and its list of open files. It touches no file until `begin`."""

    def __init__(self, tabs: OpenTabs) -> None:
        super().__init__(tabs)
        self.recovery = Recovery(self)
        self.left_behind: list[LeftWork] = []
        self._tabs = tabs
        self._open_files: list[str] = []
        self._copy_names: dict[BaseDocument, str] = {}
        self._numbers = count()  # For the copies' names, so that tabs are recovered in order.
        self._timer = QTimer(self, interval=_KEEPING_MILLISECONDS)
        self._timer.timeout.connect(self.keep)
        self._timer.timeout.connect(self.offer_left_work)
        # So that the copy of work that is saved or thrown away doesn't lie on the disk.
        tabs.closing.connect(self.keep, Qt.ConnectionType.QueuedConnection)
        tabs.saving.saved.connect(self.keep, Qt.ConnectionType.QueuedConnection)
        tabs.changed.connect(self._note_open_files)
        tabs.gallery.recovery_chosen.connect(self.recover)
        tabs.gallery.deletion_chosen.connect(self._delete)

    def begin(self) -> None:
        """Make the gallery's offers, and start keeping recovery copies."""
        self._timer.start()
        self._tabs.gallery.offer_last_tabs(preferences.last_tabs())
        self.offer_left_work()

    def end(self) -> None:
        """Delete this window's recovery copies, and remember its files for the next launch."""
        # Another window may have set them since. If the user has cleared them, they stay cleared.
        if self._timer.isActive() and self._open_files and preferences.last_tabs():
            preferences.set_last_tabs(self._open_files)
        self._timer.stop()
        self.recovery.keep({})

    def keep(self, *, waits: bool = False) -> None:
        """Bring the recovery copies up to date: one for each tab with unsaved work, and no others."""
        if not self._timer.isActive():
            return
        names: dict[BaseDocument, str] = {}
        copies = {}
        for page in self._tabs.pages:
            document = page.document
            document.about_to_save.emit()
            if work := document.unsaved:
                suffix = next(iter(document.file_kinds))
                name = names[document] = self._copy_names.get(document) or f"{next(self._numbers):06}{suffix}"
                copies[name] = Copy(document.name, work)
        self._copy_names = names
        self.recovery.keep(copies, waits)

    def offer_left_work(self) -> None:
        """Look again for work that was left, as another window may have crashed, or have recovered the work first."""
        found = self.recovery.left_behind()
        if found != self.left_behind:
            self.left_behind = found
            self._tabs.gallery.offer_left_work(found)

    def recover(self, left: LeftWork) -> None:
        """Open a window's copies as new tabs. None is tied to a file, so Save can't replace somebody else's."""
        self.offer_left_work()
        if left not in self.left_behind:
            return
        opened = []
        for path in left.paths:
            with dialogs.reporting(self._tabs):
                name, work = self.recovery.read(left, path)
                name = f"{name.removesuffix(_RECOVERED).strip()} {_RECOVERED}".strip()
                self._tabs.add_work(work, is_new=True, name=name)
                opened.append(path)
        self.keep(waits=True)
        if not self.recovery.failure:  # Otherwise these are still the only copies.
            with dialogs.reporting(self._tabs), naming(self.recovery.folder):
                for path in opened:
                    path.unlink(missing_ok=True)
        self.offer_left_work()

    def _delete(self, left: LeftWork) -> None:
        text = "Delete this unsaved work? If it is somebody else's, they will not be able to get it back."
        if dialogs.choose(self._tabs, text, ["Delete", "Cancel"], "Cancel") == "Delete":
            with dialogs.reporting(self._tabs):
                self.recovery.delete(left.window_id)
            self.offer_left_work()

    def _note_open_files(self) -> None:
        """Remember the open files at each change, so that they are offered after a crash too."""
        paths = [str(page.document.path) for page in self._tabs.pages if page.document.path]
        if self._timer.isActive() and paths != self._open_files:
            self._open_files = paths
            preferences.set_last_tabs(paths)
