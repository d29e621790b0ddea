"""The one question that comes before several tabs' work is lost.

Pages go by their numbers here, as one may take another's place while a question is open.
"""

from raamsim.data.files import write_atomically
from raamsim.gui.documents.saving import SET_ASIDE
from raamsim.gui.documents.unread import UnreadDocument
from raamsim.gui.shell.open_runs import OpenRuns
from raamsim.gui.shell.session import Session
from raamsim.gui.shell.stand_ins import Unread
from raamsim.gui.widgets import dialogs

_MOST_LISTED = 12
_SAVE, _QUIT = "Save…", "Quit without saving"


def may_quit(runs: OpenRuns, session: Session, typed: list[str]) -> bool:
    """`typed` is the data in each New Experiment window, which is never kept."""
    _pause(runs)
    lost = session.unkept()
    if not (lost or typed):
        return True
    lines = [*_named(runs, lost), *["the data that you typed in New Experiment"] * len(typed)]
    text = f"Quitting would lose unsaved work:\n\n{_listed(lines)}"
    if lost and session.recovery.failure:
        text += f"\n\nraamsim can't keep it for next time. {session.recovery.failure}"
    choice = dialogs.choose(runs, text, [_SAVE, _QUIT, "Cancel"])
    if choice != _SAVE:
        return choice == _QUIT
    if not (_save_all(runs, session, lost) and all(_save_typed(runs, data) for data in typed)):
        return False
    session.keep(waits=True)
    return True


def close_all(runs: OpenRuns, session: Session) -> None:
    """Nothing is left for the next launch, or for the next person at this machine."""
    _pause(runs)
    if lost := [at for at, page in enumerate(runs.pages) if page.document.unsaved]:
        text = f"Closing every tab would lose unsaved work:\n\n{_listed(_named(runs, lost))}"
        choice = dialogs.choose(runs, text, [_SAVE, "Don't save", "Cancel"])
        if choice == "Cancel" or (choice == _SAVE and not _save_all(runs, session, lost)):
            return
    runs.remove_all()
    session.keep(waits=True)


def _pause(runs: OpenRuns) -> None:
    for page in runs.pages:
        page.document.pause()


def _named(runs: OpenRuns, numbers: list[int]) -> list[str]:
    titles, documents = runs.tab_titles(), [runs.pages[at].document for at in numbers]
    return [titles[document] + ("" if document.is_modified else f": {SET_ASIDE}") for document in documents]


def _listed(lines: list[str]) -> str:
    """A box that is taller than the screen would hide its buttons."""
    if len(lines) > _MOST_LISTED:
        return ", ".join(lines)
    return "\n".join(f"• {line}" for line in lines)


def _save_all(runs: OpenRuns, session: Session, numbers: list[int]) -> bool:
    """False at the first that is not saved. Each comes to the front, so that the user sees what is being named."""
    for at in numbers:
        if isinstance(page := runs.pages[at], Unread):
            session.reopening.read_now(page)
        runs.show_page(runs.pages[at])
        document = runs.pages[at].document
        if isinstance(document, UnreadDocument) or not runs.saving.save_unsaved(document):
            return False
    return True


def _save_typed(runs: OpenRuns, data: str) -> bool:
    with dialogs.reporting(runs):
        if path := dialogs.file_to_save(runs, "Save the typed data", "my data", {".txt": "Data, to import later"}):
            write_atomically(path, data.encode())
            return True
    return False
