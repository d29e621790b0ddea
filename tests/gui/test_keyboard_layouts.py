"""Letter keys on a layout with another alphabet, as each system reports them."""

import sys
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from raamsim.gui.widgets import keys
from raamsim.lectures.lecture import Lecture, Scene


@pytest.mark.parametrize(
    ("system", "letter", "scan_code", "virtual_key", "blanks"),
    [
        ("linux", "и", 56, 0, True),
        ("win32", "β", 0x30, 0x42, True),
        ("win32", "ю", 0x34, 0xBE, True),
        ("darwin", "и", 0, 0x0B, True),
        ("darwin", "ю", 0, 0x2F, True),
        ("linux", "т", 57, 0, False),
        ("linux", "x", 56, 0, False),  # Dvorak's keys go by their letters.
        ("linux", "ç", 60, 0, False),  # And so do Turkish ones.
    ],
)
def test_the_blanking_keys(window, qtbot, monkeypatch, system, letter, scan_code, virtual_key, blanks):
    monkeypatch.setattr(keys, "sys", SimpleNamespace(platform=system, maxunicode=sys.maxunicode))
    editor = window.tabs.add_lecture(Lecture((Scene(title="One"),)))
    editor.give(0)
    qtbot.waitUntil(editor.stage.isActiveWindow)
    key, plain = ord(letter.upper()), Qt.KeyboardModifier.NoModifier
    press = QKeyEvent(QEvent.Type.KeyPress, key, plain, scan_code, virtual_key, 0, letter)
    QApplication.sendEvent(editor.stage.windowHandle(), press)
    assert editor.stage.is_blank == blanks
