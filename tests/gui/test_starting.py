"""The window starts, or says why not; and a signal leaves the unsaved work behind."""

import gc
import os
import signal
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QMessageBox

from raamsim.engine.learner import Learner
from raamsim.gui.documents import jobs
from raamsim.gui.drawing.theme import look
from raamsim.gui.shell import application, launch
from raamsim.gui.shell import window as window_module
from raamsim.gui.shell.commands import MENUS
from raamsim.gui.shell.window import MainWindow
from raamsim.gui.widgets import preferences
from raamsim.runs.runfile import open_any

# The real launch, with work that is newer than its recovery copy, and a question left open.
WORKING = """
import signal
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from raamsim.gui.widgets import dialogs
from raamsim.gui.shell import launch
from raamsim.gui.documents import recovery
from raamsim.gui.shell.commands import MENUS
from raamsim.gui.shell.window import MainWindow

def work(window):
    document = window.tabs.workspace.document
    document.write_down(answers={"q": "old"})
    window.session.keep(waits=True)
    document.write_down(answers={"q": "new"})
    document.train(10**6)
    QTimer.singleShot(0, lambda: print("ready", flush=True))
    dialogs.tell(window, "Nobody answers this.")

recovery.recovery_folder = lambda: Path(sys.argv[1])
MainWindow.settle_in = work
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may be running under nohup.
sys.exit(launch.launch("stack"))
"""

AT_THE_GALLERY = """
import sys
from raamsim.gui.shell.launch import start_offscreen

app = start_offscreen()
from raamsim.gui.shell.commands import MENUS
from raamsim.gui.shell.window import MainWindow

window = MainWindow(MENUS)
window.show()
app.processEvents()
print(sorted({"numba", "scipy"} & set(sys.modules)))
"""


def test_the_gallery_appears_before_the_slowest_libraries_are_imported(tmp_path):
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", AT_THE_GALLERY], env=environment, text=True) == "[]\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows can't send these signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_leaves_an_up_to_date_copy(window, tmp_path, name):
    number = getattr(signal, name)
    command = [sys.executable, "-c", WORKING, str(window.session.recovery.folder)]
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            assert window.session.recovery.left_behind() == []
            process.send_signal(number)
            assert process.wait(timeout=60) == -number
        finally:
            process.kill()
    [left] = window.session.recovery.left_behind()
    [copy] = left.paths
    assert open_any(copy).notebook.answers == {"q": "new"}


def test_garbage_is_collected_on_the_windows_thread_alone(app, qtbot):
    threads = []

    def note(_phase, _info):
        threads.append(threading.current_thread())

    gc.callbacks.append(note)
    worker = threading.Thread(target=lambda: [[] for _ in range(100_000)])
    worker.start()
    worker.join()
    qtbot.waitUntil(lambda: threading.current_thread() in threads)
    gc.callbacks.remove(note)
    assert worker not in threads


def test_all_garbage_is_collected_again_only_when_memory_use_has_changed(app, monkeypatch):
    collector, collected = application.GarbageCollector(), []
    monkeypatch.setattr(gc, "collect", lambda: collected.append(sys.getallocatedblocks()))
    for blocks in (1_000, 1_000, 1_040, 1_060, 5_000, 5_200, 1_000):
        monkeypatch.setattr(sys, "getallocatedblocks", lambda blocks=blocks: blocks)
        collector.timerEvent(None)
    assert collected == [1_000, 1_060, 5_000, 1_000]


@pytest.fixture
def start_again(window, user):
    started = []

    def start():
        started.append(MainWindow(MENUS))
        started[-1].session.begin()
        started[-1].show()
        started[-1].settle_in()
        return started[-1]

    yield start
    for again in started:
        again.shut_down()
        again.deleteLater()


@pytest.fixture
def faults(monkeypatch):
    shown = []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: shown.append(box.text()))
    return shown


def test_an_unreachable_recent_file_is_reported_only_when_it_is_chosen(start_again, user, tmp_path):
    unreachable = str(tmp_path / ("long" * 100) / "a.raam")
    QSettings().setValue("recent", [unreachable])
    again = start_again()
    assert not user.asked and preferences.recent_files() == [unreachable]
    again.tabs.gallery.chosen.emit(unreachable)
    assert "a.raam" in user.asked[0]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("zoom", "big"),
        ("zoom", "nan"),
        ("zoom", ["1", "5"]),
        ("theme", ["dark", "light"]),
        ("recent", 7),
        ("recent", ["a\0b", "c"]),
        ("last-tabs", 7),
        ("layout/window", "wide"),
        ("layout/side", ["a", "b"]),
    ],
)
def test_a_damaged_stored_setting_is_passed_over(start_again, key, value):
    QSettings().setValue(key, value)
    window = start_again()
    window.tabs.open("stack")
    assert window.tabs.workspace and (look().name, look().zoom) == ("light", 1)
    assert not any("\0" in path for path in preferences.recent_files() + preferences.last_tabs())


def test_the_windows_own_stored_settings_are_read_back(opened, window, tmp_path):
    opened("stack").across.splitterMoved.emit(0, 0)
    for command in ("side", "progress", "dark", "dark"):
        window.perform(command)
    preferences.add_recent(tmp_path / "a.raam")
    window.close()
    assert preferences.recent_files() == [str(tmp_path / "a.raam")] and preferences.stored("theme", "") == "light"
    assert preferences.stored("layout/window", QByteArray()) and preferences.stored("layout/panels", QByteArray())


@pytest.mark.parametrize("has_ended", [False, True])
def test_an_engine_that_fails_to_load_is_reported(start_again, faults, monkeypatch, has_ended):
    def fail():
        raise OSError("no compiler")

    monkeypatch.setattr(Learner, "warm_up", fail)
    engine = jobs.EngineLoading()
    monkeypatch.setattr(window_module, "engine_loading", lambda: engine)
    if has_ended:
        engine.wait()
    start_again()
    engine.wait()
    [text] = faults
    assert "engine couldn't be loaded" in text and "no compiler" in text


def test_a_window_that_cant_be_made_is_reported(app, faults, monkeypatch, capsys):
    monkeypatch.setattr(application, "MainWindow", lambda _menus: {}["missing"])
    monkeypatch.setattr(launch, "start", lambda: app)
    assert launch.launch(None) == 1
    assert "couldn't start" in faults[0] and "KeyError" in capsys.readouterr().err
