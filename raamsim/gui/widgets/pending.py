"""Text that is typed but not yet entered. Every command and button enters it first, so none acts on the old text."""

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication, QDoubleSpinBox, QLineEdit, QSpinBox, QToolTip


class TakesTyping:
    """A panel whose text fields change the document only once they are entered."""

    def enter(self, field: QLineEdit) -> bool:
        """Do what Return would. False if the text was not taken."""
        raise NotImplementedError


def finish_typing() -> bool:
    """False if what was typed was not taken: the user has seen why, and the command should not go on."""
    field = QApplication.focusWidget()
    if isinstance(field, QSpinBox | QDoubleSpinBox):
        return _enter_number(field)
    if isinstance(field, QLineEdit):
        panel = field.parentWidget()
        while panel:
            if isinstance(panel, TakesTyping):
                return panel.enter(field)
            panel = panel.parentWidget()
    return True


def apply_entered() -> None:
    """A control puts its edit off until the event loop's next turn. Take that turn now."""
    QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)


def _enter_number(box: QSpinBox | QDoubleSpinBox) -> bool:
    if not box.lineEdit().isModified():
        return True
    is_in_range = box.hasAcceptableInput()
    box.interpretText()
    box.lineEdit().setModified(False)
    if not is_in_range:
        hint = f"This should be a number from {box.minimum():g} to {box.maximum():g}."
        QToolTip.showText(box.mapToGlobal(box.rect().bottomLeft()), hint, box)
        return False
    typed = box.value()
    apply_entered()
    # A change that was refused or cancelled puts the old value back.
    return box.value() == typed
