"""A view's state as JSON. It may come from any file, so whatever doesn't fit is passed over."""

from pydantic import JsonValue
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QAbstractSlider, QCheckBox, QDoubleSpinBox, QLineEdit, QSpinBox

State = dict[str, JsonValue]
Control = QAbstractSlider | QSpinBox | QDoubleSpinBox | QCheckBox | QLineEdit
_LONGEST_TEXT = 1000


def number_in(value: JsonValue, low: float, high: float) -> float | None:
    if isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high:
        return value
    return None


def index_in(value: JsonValue, count: int) -> int | None:
    """A file counts from 1, as the pictures do."""
    return value - 1 if isinstance(value, int) and number_in(value, 1, count) else None


def value_of(control: Control) -> JsonValue:
    if isinstance(control, QCheckBox):
        return control.isChecked()
    return control.text() if isinstance(control, QLineEdit) else control.value()


def set_value(control: Control, value: JsonValue) -> None:
    """Without calling the control's handler."""
    with QSignalBlocker(control):
        if isinstance(control, QCheckBox):
            if isinstance(value, bool):
                control.setChecked(value)
        elif isinstance(control, QLineEdit):
            if isinstance(value, str) and value.isprintable() and len(value) <= _LONGEST_TEXT:
                control.setText(value)
        elif (number := number_in(value, control.minimum(), control.maximum())) is not None:
            if isinstance(control, QDoubleSpinBox):
                control.setValue(number)
            else:
                control.setValue(round(number))
