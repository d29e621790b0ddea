"""Setting up the Qt application, and running the main window in it."""

import gc
import signal
import sys
import traceback
from contextlib import suppress

from PySide6.QtCore import QSettings, QTimer, QTimerEvent
from PySide6.QtWidgets import QApplication

from raamsim.errors import UserError
from raamsim.gui.drawing.theme import look
from raamsim.gui.shell.commands import COMMAND_KEYS, MENUS
from raamsim.gui.shell.open_tabs import Origin, origin_of, read_source
from raamsim.gui.shell.window import MainWindow
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.keys import SHORTCUTS
from raamsim.lectures.lecture import Lecture
from raamsim.scenario import catalogue


class GarbageCollector(QTimer):
    """Collects all garbage at each tick, if memory use has changed. With a large corpus, a collection takes seconds."""

    _blocks = 0  # How many blocks of memory Python held after the last collection.

    def timerEvent(self, event: QTimerEvent) -> None:
        if abs(sys.getallocatedblocks() - self._blocks) > 0.05 * self._blocks:
            gc.collect()
            self._blocks = sys.getallocatedblocks()


def prepare(app: QApplication) -> None:
    """Make the commands' keys known, and set up the process for a window beside a worker thread."""
    SHORTCUTS.update(COMMAND_KEYS)
    app.setOrganizationName("raamsim")
    app.setApplicationName("raamsim")
    look()  # This sets the typeface, before any widget measures its text.
    # The trainer needs Python's lock only briefly, and must not wait 5 ms for it each time.
    # Windows waits in whole milliseconds, so there a shorter wait would be none, and the thread would spin.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0001)
    # Python would collect garbage on any thread, and destroying a Qt object on another than this one crashes.
    gc.disable()
    timer = QTimer(app, interval=500)  # For young garbage. What outlives a tenth tick counts as old.
    timer.timeout.connect(lambda: gc.collect(1 if gc.get_count()[1] >= 9 else 0))
    timer.start()
    GarbageCollector(app).start(60_000)


def run_window(source: str | None, lecture: Lecture | None) -> int:
    """Show the main window until it closes, and return the exit code."""
    try:
        window = _give_lecture(lecture, source) if lecture and source else open_window(source)
    except UserError as error:
        if sys.stderr is None:  # A Windows program with no console has nowhere else to say it.
            dialogs.tell(None, str(error))
        raise
    except Exception as error:
        # Started from an icon there is no terminal, and started from a script nobody reads the box.
        traceback.print_exception(error)
        dialogs.fault_box(f"raamsim couldn't start.\n\n{error}", error).exec()
        return 1
    sys.excepthook = lambda _kind, error, _trace: dialogs.show_unexpected(error)
    _keep_work_on_signals(window)
    window.tabs.closing.connect(lambda: QTimer.singleShot(1_000, gc.collect))  # Only this frees a closed run.
    return QApplication.exec()


def open_window(source: str | None) -> MainWindow:
    """Show a main window, at the gallery or with a scenario or a file open."""
    opened = read_source(source) if source else None
    window = MainWindow(MENUS)
    window.session.begin()
    window.show()
    if opened:
        window.tabs.add_work(*opened)
    QTimer.singleShot(50, window, window.settle_in)
    return window


def _give_lecture(lecture: Lecture, source: str) -> MainWindow:
    """Start the lecture. The window with its tab, and so with its private notes, appears only when it stops."""
    window = MainWindow(MENUS)
    window.session.begin()
    origin = Origin() if source in catalogue.lecture_names() else origin_of(source)
    editor = window.tabs.add_lecture(lecture, origin, name="" if origin.path else source)
    editor.give(0)
    editor.giving_changed.connect(window.show)
    window.settle_in()
    return window


def _keep_work_on_signals(window: MainWindow) -> None:
    """Make a stop signal, which leaves no time for a question, update the recovery copies before it ends the program.

    Python sees a signal only when it next runs, which the timer for garbage makes it do twice a second.
    """

    def end(number: int) -> None:
        window.session.keep(waits=True)
        window.session.recovery.release()
        if failure := window.session.recovery.failure:
            with suppress(OSError):  # The terminal may be gone.
                print(f"raamsim: unsaved work couldn't be copied. {failure}", file=sys.stderr, flush=True)
        QSettings().sync()
        # Ending by the signal itself waits for no open question and no busy thread.
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    def end_soon(number: int, _frame: object) -> None:
        # A handler may interrupt anything, even a save.
        QTimer.singleShot(0, window, lambda: end(number))

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, end_soon)
    # Under `nohup`, the user has asked for the program to outlive its terminal.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, end_soon)
