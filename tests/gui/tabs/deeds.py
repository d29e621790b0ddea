"""What the tests of tabs do to a window, and read off it."""

from helpers import runs_in, trained, unpacked
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

from raamsim.runs.runfile import Notebook, write_run


def tabs(window):
    return [window.tabs.bar.tabText(at) for at in range(1, window.tabs.bar.count())]


def said(window):
    return " ".join(label.text() for label in window.findChildren(QLabel) if label.isVisible())


def write_answer(path, answer):
    write_run(trained("stack").snapshot, path, Notebook(answers={"q": answer}))
    return path


def answer(window, text):
    window.tabs.workspace.document.write_down(answers={"q": text})


def answers(window):
    return [document.notebook.answers.get("q") for document in runs_in(window.tabs)]


def press(window, text):
    """Click the first of the gallery's buttons that starts so."""
    offers(window, text)[0].click()


def offers(window, text):
    QApplication.processEvents()  # A new button is shown only then.
    buttons = window.tabs.gallery.findChildren(QPushButton)
    return [button for button in buttons if button.text().startswith(text) and button.isVisibleTo(window.tabs.gallery)]


def crash(window):
    """End a window so that what the ten-second copy wrote is left behind."""
    window.session.keep(waits=True)
    window.session.recovery.release()
    window.session.recovery.keep = lambda *_: None
    window.shut_down()


def traces(folder, text):
    """Return the files under a folder that hold this text, inside a zip or not."""
    return [path for path in folder.rglob("*") if path.is_file() and text in unpacked(path.read_bytes())]
