"""The part of the sweep window that says what to vary."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from raamsim.gui.widgets.controls import Choice, Option, check, clear, column, describe
from raamsim.runs import variants as variation
from raamsim.scenario.schema import Scenario


class VariableForm(QWidget):
    """One thing to vary, and its values: numbers are typed, and names are ticked."""

    changed = Signal()
    submitted = Signal()

    def __init__(self, name: str, nothing: str, scenario: Callable[[], Scenario]) -> None:
        super().__init__()
        self._scenario, self._nothing = scenario, Option("", nothing)
        self.choice = Choice(name, self._suggest_values)
        self.numbers = QLineEdit()
        describe(self.numbers, f"{name}: values", "The setting's values, parted by commas")
        self.numbers.textChanged.connect(self.changed)
        self.numbers.returnPressed.connect(self.submitted)
        self.boxes: dict[str, QCheckBox] = {}
        self._box_layout = column()
        self._box_layout.setSpacing(2)
        self.setLayout(column(self.choice, self.numbers, self._box_layout))
        self.offer()
        self._suggest_values()

    @property
    def name(self) -> str:
        return self.choice.chosen.key

    @property
    def values(self) -> list[str]:
        if self.boxes:
            return [value for value, box in self.boxes.items() if box.isChecked()]
        return list(dict.fromkeys(self.numbers.text().replace(",", " ").split()))

    def offer(self, taken: str = "") -> None:
        """All that the scenario can vary, but for what the other form has `taken`."""
        before, scenario = self.name, self._scenario()
        titles = variation.variables(scenario)
        offered = [Option(*pair) for pair in titles.items() if pair[0] not in ("seed", taken)]
        self.choice.offer([self._nothing, *offered])
        if self.name != before or (self.boxes and list(self.boxes) != list(self._named_values())):
            self._suggest_values()

    def fill_in(self, name: str, values: str) -> None:
        """`values` are parted by commas."""
        self.choice.pick_key(name if name in self.choice.offered else "")
        wanted = [value.strip().lower() for value in values.split(",")]
        for value, box in self.boxes.items():
            box.setChecked(value.lower() in wanted)
        self.numbers.setText(values)
        self.changed.emit()

    def _named_values(self) -> dict[str, str]:
        return variation.named_values(self._scenario(), self.name) if self.name else {}

    def _suggest_values(self) -> None:
        clear(self._box_layout)
        self.boxes = {}
        usual = variation.usual_names(self._scenario(), self.name) if self.name else []
        previous: QWidget = self.numbers
        for value, title in self._named_values().items():
            self.boxes[value] = box = check(title, title, self.changed.emit, is_on=value in usual)
            self._box_layout.addWidget(box)
            QWidget.setTabOrder(previous, box)
            previous = box
        takes_numbers = bool(self.name) and not self.boxes
        self.numbers.setVisible(takes_numbers)
        self.numbers.setText(variation.usual_numbers(self._scenario(), self.name) if takes_numbers else "")
        self.changed.emit()
