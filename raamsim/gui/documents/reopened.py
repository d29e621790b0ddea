"""Reading a tab of the last launch."""

from contextlib import suppress
from pathlib import Path

from raamsim.data.spec import explain
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.recovery import Recovery
from raamsim.gui.documents.tab_list import Tab
from raamsim.lectures.files import open_lecture
from raamsim.lectures.schema import Lecture
from raamsim.runs.opening import open_any
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot


class ReopenedDocument(Document):
    """It still knows which training is unsaved."""

    def __init__(self, saved: Saved, tab: Tab, set_aside: Snapshot | None) -> None:
        super().__init__(saved, Path(tab.path) if tab.path else None, tab.is_modified)
        if set_aside or (tab.is_modified and saved.snapshot.is_trained):
            self._last_trained = set_aside or saved.snapshot


def read_lecture(tab: Tab, recovery: Recovery) -> Lecture:
    lecture = open_lecture(recovery.path_of(tab.copy) if tab.copy else tab.source)
    if tab.copy:
        recovery.note_copy(tab.copy, lecture)
    return lecture


def read_ahead(tab: Tab, recovery: Recovery) -> Saved | None:
    """The slow part of `read_document`, for another thread. If it fails, reading it again will say why."""
    with suppress(Exception):
        saved = open_any(recovery.path_of(tab.copy) if tab.copy else tab.source)
        saved.snapshot.network.prepare()
        return saved
    return None


def read_document(tab: Tab, recovery: Recovery, ahead: Saved | None = None) -> Document:
    snapshot, notebook = _read_copy(tab.copy, recovery, ahead) if tab.copy else ahead or open_any(tab.source)
    set_aside = _read_copy(tab.set_aside, recovery).snapshot if tab.set_aside else None
    with suppress(UserError), explain():
        place = Notebook.model_validate(tab.place)
        notebook = notebook.replace(**{name: getattr(place, name) for name in tab.place})
    return ReopenedDocument(Saved(snapshot, notebook), tab, set_aside)


def _read_copy(name: str, recovery: Recovery, ahead: Saved | None = None) -> Saved:
    saved = ahead or open_any(recovery.path_of(name))
    recovery.note_copy(name, saved)
    return saved
