"""A brief confirmation that needs no answer."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QWidget

from raamsim.gui.widgets.controls import label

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
