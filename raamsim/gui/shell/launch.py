"""Starting Qt, or saying plainly why it can't start. Imports nothing of Qt until it has checked."""

from __future__ import annotations

import ctypes
import gc
import importlib.util
import os
import re
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from raamsim.errors import UserError
from raamsim.gui.shell import garbage

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from raamsim.gui.shell.window import MainWindow
    from raamsim.lectures.lecture import Lecture

SYSTEM_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 "
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 "
    "libxcb-render-util0 libxcb-shape0 libxcb-xkb1"
)
_WITHOUT_WINDOW = "The command line needs no window: try `raamsim train stack`, or `raamsim --help`."


def launch(source: str | None, lecture: Lecture | None = None) -> int:
    """Run the window until it closes, and return the exit code. A `lecture`, read from `source`, is given at once."""
    _require_display()
    app = start()
    from raamsim.gui.widgets import dialogs

    try:
        window = _give_lecture(lecture, source) if lecture and source else _open_window(source)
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
    return app.exec()


def _open_window(source: str | None) -> MainWindow:
    from PySide6.QtCore import QTimer

    from raamsim.gui.shell.sources import read_source
    from raamsim.gui.shell.window import MainWindow

    opened = read_source(source) if source else None
    window = MainWindow()
    window.session.begin()
    window.show()
    if opened:
        window.runs.add_opened(*opened)
    QTimer.singleShot(50, window, window.settle_in)
    return window


def _give_lecture(lecture: Lecture, source: str) -> MainWindow:
    """Start the lecture. The window with its tab, and so with its private notes, appears only when it stops."""
    from raamsim.gui.shell.sources import origin_of
    from raamsim.gui.shell.window import MainWindow
    from raamsim.scenario import catalogue

    window = MainWindow()
    window.session.begin()
    if source in catalogue.lecture_names():
        editor = window.runs.add_lecture(lecture, name=source)
    else:
        editor = window.runs.add_lecture(lecture, origin_of(source))
    editor.give(0)
    editor.giving_changed.connect(window.show)
    window.settle_in()
    return window


def _keep_work_on_signals(window: MainWindow) -> None:
    """Make a stop signal, which leaves no time for a question, update the recovery copies before it ends the program.

    Python sees a signal only when it next runs, which the collector's timer makes it do twice a second.
    """
    from PySide6.QtCore import QSettings, QTimer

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


def start_offscreen() -> QApplication:
    """For drawing to files. Windows and macOS need their own platform to find fonts for other scripts."""
    if sys.platform.startswith("linux"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        # That platform warns of each window that it can't size.
        os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")
    app = start()
    from raamsim.gui.drawing.theme import look

    look().ignore_desktop()
    return app


def prepare(app: QApplication) -> None:
    """Make the commands' keys known, and set up the process for a window beside a worker thread."""
    from PySide6.QtCore import QTimer

    from raamsim.gui.drawing.theme import look
    from raamsim.gui.shell.commands import COMMANDS
    from raamsim.gui.widgets.keys import SHORTCUTS

    SHORTCUTS.update({name: command.shortcut for name, command in COMMANDS.items()})
    app.setOrganizationName("raamsim")
    app.setApplicationName("raamsim")
    look()  # This sets the typeface, before any widget measures its text.
    # The trainer needs Python's lock only briefly, and must not wait 5 ms for it each time.
    # Windows waits in whole milliseconds, so there a shorter wait would be none, and the thread would spin.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0001)
    gc.disable()
    collector = garbage.Collector()
    timer = QTimer(app, interval=garbage.TICK_MILLISECONDS)
    timer.timeout.connect(lambda: collector.tick())  # The lambda keeps the collector alive.
    timer.start()


def start() -> QApplication:
    try:
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise UserError(_missing_library(str(error))) from None
    if sys.platform == "win32":
        # FreeType draws our typeface exactly as on Linux, bold included.
        os.environ.setdefault("QT_QPA_PLATFORM", "windows:fontengine=freetype")
    app = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(app, QApplication)
    prepare(app)
    return app


def _require_display() -> None:
    """Qt aborts the whole process when its platform fails, so on Linux that is tried first."""
    platform = os.environ.get("QT_QPA_PLATFORM", "xcb")
    if not sys.platform.startswith("linux") or platform != "xcb" or os.environ.get("WAYLAND_DISPLAY"):
        return
    if not os.environ.get("DISPLAY"):
        raise UserError(f"there is no display to open the window on. Use a desktop, or `ssh -X`.\n{_WITHOUT_WINDOW}")
    spec = importlib.util.find_spec("PySide6")
    plugin = Path(spec.origin).parent / "Qt/plugins/platforms/libqxcb.so" if spec and spec.origin else None
    try:
        if plugin and plugin.exists():
            ctypes.CDLL(str(plugin))
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError as error:
        raise UserError(_missing_library(str(error))) from None
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: an X server may reset itself when its only client leaves.
    if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
        raise UserError(f"the display {os.environ['DISPLAY']} doesn't answer. Check DISPLAY.\n{_WITHOUT_WINDOW}")


def _missing_library(error: str) -> str:
    named = re.search(r"lib[\w.+-]+\.so[.\d]*", error)
    if not named:
        remedy = "Reinstall it with `pip install --force-reinstall PySide6-Essentials`."
        return f"Qt can't be loaded: {error}\n{remedy}\n{_WITHOUT_WINDOW}"
    return (
        f"Qt needs the system library {named.group()}, which is missing. On Debian or Ubuntu, run:\n"
        f"  sudo apt install {SYSTEM_PACKAGES}\n{_WITHOUT_WINDOW}"
    )
