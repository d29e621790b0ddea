"""What the tests of tabs do to a window, and read off it."""

from helpers import trained
from PySide6.QtWidgets import QLabel

from raamsim.runs.runfile import Notebook, write_run


def tabs(window):
    return [window.runs.bar.tabText(at) for at in range(1, window.runs.bar.count())]


def said(window):
    return " ".join(label.text() for label in window.findChildren(QLabel) if label.isVisible())


def write_answer(path, answer):
    write_run(trained("stack").snapshot, path, Notebook(answers={"q": answer}))
    return path


def answer(window, text):
    window.runs.workspace.document.write_down(answers={"q": text})


def answers(window):
    return [document.notebook.answers.get("q") for document in window.runs.documents]


def crash(window):
    """What the ten-second copy wrote is all that is left."""
    window.session.recovery.is_reopening = False
    window.session.keep()
    window.shut_down()
