import gc
import threading
import time

import pytest
from PySide6.QtCore import QEvent, QSettings

from raamsim.gui.documents import recovery
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.shell.application import prepare
from raamsim.gui.shell.commands import MENUS
from raamsim.gui.shell.window import MainWindow
from raamsim.gui.widgets import dialogs


@pytest.fixture(scope="session")
def app(qapp):
    prepare(qapp)
    engine_loading().wait()
    return qapp


@pytest.fixture
def window(app, qtbot, tmp_path, monkeypatch):
    """The real window, with settings and recovery files of its own. No thread may outlive it."""
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(recovery, "recovery_folder", lambda: tmp_path / "recovery")
    monkeypatch.setattr(dialogs, "_last_folder", None)
    main_window = MainWindow(MENUS)
    main_window.showNormal()
    main_window.resize(1280, 720)
    main_window.activateWindow()
    app.processEvents()
    yield main_window
    # A further window may ask before it closes, and nobody is there to answer.
    monkeypatch.setattr(dialogs, "choose", User().choose)
    main_window.shut_down()
    main_window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("raamsim")]


class User:
    """Answers the window's questions: with the next of `replies`, or else with the first choice."""

    def __init__(self):
        self.asked, self.replies, self.path = [], [], None

    def choose(self, parent, text, choices, default=""):
        self.asked.append(text)
        assert len(self.asked) < 200, f"asked without end: {text}"
        return self.replies.pop(0) if self.replies else choices[0]


@pytest.fixture
def user(monkeypatch):
    person = User()
    monkeypatch.setattr(dialogs, "choose", person.choose)
    monkeypatch.setattr(dialogs, "file_to_save", lambda *_: person.path)
    monkeypatch.setattr(dialogs, "file_to_open", lambda *_: person.path)
    monkeypatch.setattr(dialogs, "folder_to_open", lambda *_: None)
    monkeypatch.setattr(dialogs, "fill_in", lambda *_: True)
    return person


@pytest.fixture
def opened(window, user):
    """Opens a built-in scenario: untrained, or as `helpers.trained` leaves it."""
    from helpers import trained

    from raamsim.runs.runfile import Notebook, Saved

    def open_(name, *training):
        if training:
            return window.tabs.add(Saved(trained(name, *training).snapshot, Notebook()))
        window.tabs.open(name)
        return window.tabs.workspace

    return open_


@pytest.fixture
def slow_machine(monkeypatch):
    """Any training at all counts as long."""
    monkeypatch.setattr("raamsim.gui.documents.document.LONG_TRAINING_SECONDS", 1e-9)


@pytest.fixture
def settle(qtbot):
    def wait(document):
        """The longer the training lasts, the fewer frames are drawn, as they would cost more than it does."""
        started = time.monotonic()
        qtbot.wait(1)
        while document.is_training:
            waited = time.monotonic() - started
            assert waited < 120, "The training didn't end."
            time.sleep(min(waited / 5, 0.2))
            qtbot.wait(1)

    return wait
