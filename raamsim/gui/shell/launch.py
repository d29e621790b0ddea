"""Starting Qt, or saying plainly why it can't start.

The command line imports this file, and must work without Qt. So Qt is imported only inside the functions.
"""

from __future__ import annotations

import ctypes
import importlib.util
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from raamsim.errors import UserError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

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
    start()
    from raamsim.gui.shell.application import run_window

    return run_window(source, lecture)


def start_offscreen() -> QApplication:
    """Start Qt for drawing to files."""
    # Windows and macOS need their own platform to find fonts for other scripts.
    if sys.platform.startswith("linux"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        # That platform warns of each window that it can't size.
        os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")
    app = start()
    from raamsim.gui.drawing.theme import look

    look().ignore_desktop()
    return app


def start() -> QApplication:
    """Start Qt, and return its application."""
    try:
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise UserError(_missing_library(str(error))) from None
    from raamsim.gui.shell.application import prepare

    if sys.platform == "win32":
        # FreeType draws our typeface exactly as on Linux, bold included.
        os.environ.setdefault("QT_QPA_PLATFORM", "windows:fontengine=freetype")
    app = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(app, QApplication)
    prepare(app)
    return app


def _require_display() -> None:
    """Check that Linux has a display, and the libraries for it. If not, Qt would abort the whole process."""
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
