"""Short questions and messages, the dialogs for files, and the progress of a long export."""

import os
import platform
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QInputDialog,
    QLabel,
    QLayout,
    QMessageBox,
    QProgressDialog,
    QWidget,
)

from raamsim.data.text import counted
from raamsim.errors import UserError
from raamsim.gui.widgets.controls import column, label
from raamsim.lectures.lecture import is_pdf, open_lecture
from raamsim.runs.hand_in import open_hand_in
from raamsim.runs.runfile import open_any

DATA_FILES = "Data (*.txt *.tsv *.csv *.xlsx *.ptb *.mrg *.cfg *.pcfg);;All files (*)"
RENAME, REPLACE = "Choose another name", "Replace"
# Where file dialogs start. It isn't stored, or the next student would be led to the last one's folder.
_last_folder: Path | None = None


def choose(parent: QWidget | None, text: str, choices: Sequence[str], default: str = "") -> str:
    """The last choice is the safe one, which Escape gives. Return gives `default`, or else the first."""
    box = _box(parent, QMessageBox.Icon.Question, text)
    buttons = [box.addButton(choice, QMessageBox.ButtonRole.ActionRole) for choice in choices]
    box.setDefaultButton(buttons[choices.index(default) if default else 0])
    box.setEscapeButton(buttons[-1])
    box.exec()
    box.deleteLater()
    clicked = box.clickedButton()
    return choices[buttons.index(clicked)] if clicked in buttons else choices[-1]


def confirm(parent: QWidget | None, text: str, verb: str) -> bool:
    return choose(parent, text, [verb, "Cancel"]) == verb


def ask_to_replace(parent: QWidget | None, text: str) -> str:
    """Return gives RENAME, so that pressing it once too often costs no file."""
    return choose(parent, text, [RENAME, REPLACE, "Cancel"])


def tell(parent: QWidget | None, text: str) -> None:
    choose(parent, text, ["OK"])


@contextmanager
def reporting(parent: QWidget | None) -> Iterator[None]:
    """A user's mistake inside is shown as a message."""
    try:
        yield
    except UserError as error:
        tell(parent, str(error))


def ask_text(parent: QWidget, title: str, prompt: str, text: str = "") -> str:
    """Empty if cancelled."""
    answer, is_given = QInputDialog.getText(parent, title, prompt, text=text)
    return answer.strip() if is_given else ""


def ok_and_cancel(dialog: QDialog) -> QDialogButtonBox:
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def fill_in(parent: QWidget, title: str, form: QLayout) -> bool:
    """Show a form. Its widgets can be read until control returns to the event loop."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLayout(column(form, ok_and_cancel(dialog), margin=12))
    is_accepted = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return is_accepted


def file_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    return _remembered(QFileDialog.getOpenFileName(parent, title, str(_folder()), kinds)[0])


def folder_to_open(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, str(_folder())))


def file_to_save(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` names each allowed suffix. A file that exists is given only if the user, told what it holds, agrees."""
    while path := _ask_for_name(parent, title, name, kinds):
        if not os.path.lexists(path):
            return path
        choice = ask_to_replace(parent, what_is_replaced(path))
        if choice != RENAME:
            return path if choice == REPLACE else None
    return None


def start_beside(path: Path) -> None:
    """Make the file dialogs start in this file's folder, until the program ends."""
    global _last_folder
    _last_folder = path.parent


def show_unexpected(error: BaseException) -> None:
    """Never modal: a fault in painting would otherwise pile dialogs up."""
    if any(window.objectName() == "unexpected" and window.isVisible() for window in QApplication.topLevelWidgets()):
        return
    box = fault_box("Something went wrong inside raamsim. Your work is still here: save it, to be safe.", error)
    box.setModal(False)
    box.finished.connect(lambda _: box.deleteLater())
    box.show()


def fault_box(text: str, error: BaseException) -> QMessageBox:
    """With the details that a report of the fault needs."""
    box = _box(QApplication.activeWindow(), QMessageBox.Icon.Warning, text)
    system = f"raamsim {version('raamsim')}, Python {platform.python_version()}, {platform.platform()}"
    details = "".join([system, "\n\n", *traceback.format_exception(error)])
    box.setObjectName("unexpected")
    box.setDetailedText(details)
    copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
    box.addButton(QMessageBox.StandardButton.Close)
    return box


def _ask_for_name(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """The chosen kind's suffix is added if none was typed."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    stem = "".join(letter if letter.isalnum() or letter in " -_" else "-" for letter in name)
    chosen, kind = QFileDialog.getSaveFileName(
        parent, title, str(_folder() / stem), ";;".join(filters), options=QFileDialog.Option.DontConfirmOverwrite
    )
    path = _remembered(chosen)
    if path and path.suffix.lower() not in kinds:
        return path.with_name(path.name + filters.get(kind, next(iter(kinds))))
    if path and path.suffix == filters.get(kind) and Path(path.stem).suffix.lower() in kinds:
        return path.with_name(path.stem)  # Windows' own dialog may add the chosen kind's suffix to a typed one.
    return path


def _box(parent: QWidget | None, kind: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle("raamsim")
    box.setIcon(kind)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def _folder() -> Path:
    return _last_folder or Path.home()


def _remembered(chosen: str) -> Path | None:
    if not chosen:
        return None
    start_beside(Path(chosen))
    return Path(chosen)


_MILLISECONDS = 5000
_NAME = "toast"


def toast(window: QWidget, text: str) -> None:
    """Near the foot of the window. It takes the place of any earlier one."""
    for earlier in window.findChildren(QLabel, _NAME):
        earlier.hide()
    note = label(text)
    note.setObjectName(_NAME)
    note.setParent(window)
    note.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    note.adjustSize()
    note.move(max(window.width() - note.width(), 0) // 2, window.height() - 2 * note.height())
    note.show()
    QTimer.singleShot(_MILLISECONDS, note, note.deleteLater)


def what_is_replaced(path: Path) -> str:
    return f"{path.name} already exists, and {_description(path)}."


def _description(path: Path) -> str:
    """Judged by the file's content, since its name may mislead."""
    if not os.access(path, os.W_OK):
        return "is read-only"
    try:
        snapshot, notebook = open_any(path)
    except UserError:
        with suppress(UserError):
            if not is_pdf(path):  # Any PDF would open as a lecture.
                return f"is a lecture of {counted(len(open_lecture(path).scenes), 'scene')}"
        with suppress(UserError):
            return f"is the report of {open_hand_in(path).report.student or 'a student'}"
        return "may hold your own data"
    if any(notebook.answers.values()) or notebook.has_report:
        return f"is a saved run that holds the answers of {notebook.student or 'a student'}"
    if notebook.sweeps:
        return "is a saved run with the results of sweeps"
    if snapshot.is_trained:
        return "is a saved run with trained weights"
    return f'holds the scenario "{snapshot.scenario.name}"'


_POLL_SECONDS = 0.02


class Cancelled(Exception):
    """The user has stopped an export."""


class Progress:
    """Shows how far an export has come. With no dialog, as on the command line, it only handles Qt's events.

    Views are drawn on the window's thread, so the export itself must let events through.
    """

    def __init__(self, dialog: QProgressDialog | None = None) -> None:
        self._dialog = dialog

    def show(self, text: str, share: float = 0) -> None:
        """Say what is being done, and what share of it is finished."""
        if self._dialog:
            self._dialog.setLabelText(text)
            self._dialog.setValue(round(100 * share))
        self.check()

    def check(self) -> None:
        """Handle the events that are waiting, and raise `Cancelled` if the user has closed the dialog."""
        QApplication.processEvents()
        if self._dialog and self._dialog.isHidden():
            raise Cancelled

    def wait_while(self, is_busy: Callable[[], bool], share_done: Callable[[], float] | None = None) -> None:
        while is_busy():
            time.sleep(_POLL_SECONDS)
            if self._dialog and share_done:
                self._dialog.setValue(round(100 * share_done()))
            self.check()


@contextmanager
def showing_progress(parent: QWidget) -> Iterator[Progress]:
    """Show a modal dialog while the block runs. If the user cancels, the rest of the block is skipped."""
    dialog = QProgressDialog("Starting…", "Cancel", 0, 100, parent, autoReset=False)
    dialog.setWindowTitle("Please wait")
    dialog.setModal(True)
    dialog.show()
    try:
        with suppress(Cancelled):
            yield Progress(dialog)
    finally:
        dialog.close()
        dialog.deleteLater()
