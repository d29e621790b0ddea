"""Each platform's keys for the commands, how they are written, and who gets a key that two parties want."""

import re
import sys
from functools import cache
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextDocument, QWindow
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QPlainTextEdit, QWidget

# The keys that belong to a control rather than to a command.
_LOCAL_KEYS = {
    "Ctrl+1 to Ctrl+5": "The tabs of views, in order",
    "Left, Right, Home, End, Space": "Under Steps: move through the steps, and play them",
    "Return": "In All steps: zoom into this step",
    "U, Shift+U, Esc": "In a diagram: choose the next or the last unit, or none",
    "Arrows": "In Damage: choose a unit, and move it",
    "Tab, Up, Down, Return": "In the console: complete a word, recall a line, and ask or take a refusal's offer",
    "Space, Delete, Backspace, Ctrl+C, Ctrl+V": "In an editor: flip bits, clear, copy and paste",
    "Tab, Return": "In a lesson: go to a link, and follow it",
}
_EDITOR_KEYS = {"Up, Down, Delete": "In the list of scenes: choose one, or delete it"}
# A property of a text field whose typing goes straight into its document's undo history.
SHARES_UNDO = "shares_undo"
# While a lecture is given: each action's keys, and what they do. Clickers send the first five.
LECTURE_KEYS = {
    "next": (["PgDown", "Right", "Down", "Space"], "The next step, the scene's training, or the next scene"),
    "back": (["PgUp", "Left", "Up", "Backspace"], "Back to what was there before"),
    "blank": (["B", "."], "Blank the screen, or show it again"),
    "resume": (["F5", "Shift+F5"], "Return to the script"),
    "escape": (["Esc"], "Return to the script or, from there, stop"),
    "first": (["Home"], "The first scene"),
    "last": (["End"], "The last scene"),
    "ask": (["Return", "Enter"], "Type a sentence from the audience"),
    "lesion": (["L"], "Lesion a unit, in the view Damage"),
    "train": (["T"], "Train on from here, or pause"),
    # A plain letter would be taken from the sentences that start with it.
    "spotlight": (["Ctrl+L"], "Put a spotlight where the mouse is, or take it away"),
}
_MAC_NAMES = {"Ctrl+": "Cmd+", "Alt+": "Option+", "PgDown": "Fn+Down", "PgUp": "Fn+Up"}
_KEY_IN_LESSON = re.compile(r"\{\{\s*key\.([\w-]+)\s*\}\}")


class Shortcut(NamedTuple):
    """A command's keys, with "; " between alternatives.

    `mac_keys` replace `keys` on a Mac, where Qt reads Ctrl as Command, Alt as Option and Meta as Control.
    The keys that the desktop has for `standard` work too.
    """

    keys: str
    mac_keys: str
    standard: QKeySequence.StandardKey | None

    def listed(self, on_mac: bool) -> list[str]:
        keys = self.mac_keys if on_mac and self.mac_keys else self.keys
        return keys.split("; ") if keys else []

    def spelled(self, on_mac: bool) -> str:
        keys = " or ".join(self.listed(on_mac))
        if on_mac:
            for name, mac_name in _MAC_NAMES.items():
                keys = keys.replace(name, mac_name)
        return keys

    def sequences(self) -> list[QKeySequence]:
        """Return the keys that the keys page lists, and then the desktop's own."""
        sequences = [QKeySequence(keys) for keys in self.listed(is_mac())]
        if self.standard is not None:
            sequences += [keys for keys in QKeySequence.keyBindings(self.standard) if keys not in sequences]
        return sequences


# By the command's name. The shell fills this as Qt starts, so that panels can name keys without importing it.
SHORTCUTS: dict[str, Shortcut] = {}


def is_mac() -> bool:
    return sys.platform == "darwin"


@cache
def native(keys: str) -> str:
    """Return keys such as "Ctrl+C", as this platform writes them."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def keys_of(name: str) -> str:
    """Return a command's first keys, as this platform writes them. They are empty if it has none."""
    return native(SHORTCUTS[name].listed(is_mac())[0]) if name in SHORTCUTS else ""


def with_keys(lesson: str) -> str:
    """Return a lesson's text with each {{key.COMMAND}} filled in."""
    return _KEY_IN_LESSON.sub(lambda match: keys_of(match[1]) if match[1] in SHORTCUTS else match[0], lesson)


def keys_tables(
    for_runs: dict[str, Shortcut], for_lectures: dict[str, Shortcut], platforms: dict[str, bool] | None = None
) -> str:
    """Return the tables of keys in Markdown. Each argument has the commands' keys, by their tips.

    `platforms` has a column's heading, and whether it is for a Mac. By default, this machine alone.
    """
    platforms = platforms or {"Keys": is_mac()}
    while_giving = {" or ".join(keys): tip for keys, tip in LECTURE_KEYS.values()}
    parts = [
        _table(for_runs, _LOCAL_KEYS, platforms),
        "## In a lecture's tab",
        _table(for_lectures, _EDITOR_KEYS, platforms),
        "## While a lecture is given",
        _table({}, while_giving | {"A number, then Return": "Go to the scene of that number"}, platforms),
    ]
    return "\n\n".join(parts)


def _table(shortcuts_by_tip: dict[str, Shortcut], local_keys: dict[str, str], platforms: dict[str, bool]) -> str:
    rows = [[*platforms, "What they do"], ["---"] * (len(platforms) + 1)]
    local = [(tip, Shortcut(keys, "", None)) for keys, tip in local_keys.items()]
    for tip, shortcut in [*shortcuts_by_tip.items(), *local]:
        rows.append([*map(shortcut.spelled, platforms.values()), tip])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


class CommandsFirst(QObject):
    """Gives the commands those keys, such as Ctrl+E and Ctrl+Z, that a text field would take for itself.

    Undo and Redo stay with a field for as long as it has typing to take back, or to redo.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._names = {keys.toString(): name for name, shortcut in SHORTCUTS.items() for keys in shortcut.sequences()}

    def watch(self, _old: QWidget | None, focused: QWidget | None) -> None:
        if isinstance(focused, QLineEdit | QPlainTextEdit | QAbstractSpinBox):
            focused.installEventFilter(self)

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        name = self._names.get(QKeySequence(event.keyCombination()).toString())
        if name in ("undo", "redo"):
            return not _has_typing(field, to_undo=name == "undo")
        return name is not None


def _has_typing(field: QObject, to_undo: bool) -> bool:
    if field.property(SHARES_UNDO):
        return False
    if isinstance(field, QAbstractSpinBox):
        return field.lineEdit().isModified()
    history = field.document() if isinstance(field, QPlainTextEdit) else field
    assert isinstance(history, QLineEdit | QTextDocument)
    return history.isUndoAvailable() if to_undo else history.isRedoAvailable()


_LAST_LATIN = 0x2AF
# What a US keyboard has on each key. A PC numbers its keys along the rows, and a Mac in an order of its own.
_PC_ROWS = {16: "QWERTYUIOP[]", 30: "ASDFGHJKL;'", 44: "ZXCVBNM,./"}
_MAC_ROWS = {0: "ASDFHGZXCV", 11: "BQWERYT", 30: "]OU[IP", 37: "LJ'K;\\,/NM."}


class LatinKeys(QObject):
    """Gives a letter of another alphabet the name of the US key in its place. It still types its own letter."""

    def watch(self, window: QWindow | None) -> None:
        if window:
            window.installEventFilter(self)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        is_other_letter = _LAST_LATIN < event.key() <= sys.maxunicode and chr(event.key()).isalpha()
        name = is_other_letter and _us_name(event)
        if not name:
            return False
        renamed = QKeyEvent(event.type(), ord(name), event.modifiers(), event.text(), event.isAutoRepeat())
        QCoreApplication.sendEvent(window, renamed)
        return True


def _us_name(event: QKeyEvent) -> str:
    if sys.platform == "darwin":
        number, rows = event.nativeVirtualKey(), _MAC_ROWS
    elif sys.platform == "win32":
        number, rows = event.nativeScanCode(), _PC_ROWS
    else:
        number, rows = event.nativeScanCode() - 8, _PC_ROWS  # X11 and Wayland count from 8.
    for first, names in rows.items():
        if 0 <= number - first < len(names):
            return names[number - first]
    return ""
