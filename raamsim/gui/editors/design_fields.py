"""The widgets for one part of a design, made from its description."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.panels.settings_form import Number
from raamsim.gui.widgets.controls import Choice, Option, button, check, describe, label
from raamsim.models.common.forms import Act, Amount, Control, Pick, Press, Switch, Text

_LONGEST_NAME = 100
_LONGEST_CAPTION, _LONGEST_TICK = 14, 28


def offer_unless(widget: QWidget, obstacle: str, tip: str) -> None:
    widget.setEnabled(not obstacle)
    widget.setToolTip(tip_text(obstacle or tip))


class Fields(QWidget):
    """`perform` is given an edit's title and the edit. A widget is kept while its title is, and so is its focus."""

    def __init__(self, perform: Callable[[str, Act], None], obstacle: Callable[[Act], str]) -> None:
        super().__init__()
        self._perform, self._obstacle = perform, obstacle
        self._controls: dict[str, Control] = {}
        self.widgets: dict[str, QWidget] = {}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def present(self, controls: Sequence[Control]) -> None:
        self._controls = {control.title: control for control in controls}
        if list(self._controls) != list(self.widgets):
            self._make_rows()
        for title, control in self._controls.items():
            with QSignalBlocker(self.widgets[title]):
                self._fill(self.widgets[title], control)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the form must not change what it passes over."""
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False

    def _make_rows(self) -> None:
        focused = next((title for title, widget in self.widgets.items() if widget.hasFocus()), "")
        for widget in self.widgets.values():
            widget.blockSignals(True)
        while self._form.rowCount():
            taken = self._form.takeRow(0)
            for item in (taken.labelItem, taken.fieldItem):
                if item and (old := item.widget()):
                    old.hide()
                    old.deleteLater()  # Not at once: its own edit may be what brought us here.
        self.widgets = {title: self._make(control) for title, control in self._controls.items()}
        for title, widget in self.widgets.items():
            widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            widget.installEventFilter(self)
            if isinstance(self._controls[title], Switch | Press):
                self._form.addRow(widget)
            else:
                self._form.addRow(label(_caption(title)), widget)
            widget.show()
        if focused in self.widgets:
            self.widgets[focused].setFocus()

    def _make(self, control: Control) -> QWidget:
        title, changed = control.title, partial(self._changed, control.title)
        if isinstance(control, Switch):
            return check(_shortened(title, _LONGEST_TICK), control.tip, changed)
        if isinstance(control, Press):
            return button(title, control.tip, changed)
        if isinstance(control, Pick):
            choice = Choice(title, changed)
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            return choice
        if isinstance(control, Text):
            line = QLineEdit(maxLength=_LONGEST_NAME)
            describe(line, title)
            line.returnPressed.connect(changed)
            line.editingFinished.connect(changed)
            return line
        box = QSpinBox() if isinstance(control.bounds[1], int) else Number(decimals=12)
        if isinstance(box, Number):
            box.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        describe(box, title)
        box.setKeyboardTracking(False)
        box.setMinimumWidth(self.fontMetrics().height() * 4)
        box.valueChanged.connect(lambda _: changed())
        return box

    def _fill(self, widget: QWidget, control: Control) -> None:
        obstacle = self._obstacle(control.act) if isinstance(control, Switch | Press) else ""
        match widget, control:
            case QCheckBox() as box, Switch() as switch:
                box.setChecked(switch.value)
            case QLineEdit() as line, Text() as text:
                line.setText(text.value)
            case Choice() as choice, Pick() as pick:
                self._fill_list(choice, pick)
            case (QSpinBox() | Number()) as number, Amount() as amount:
                number.setRange(*amount.bounds)  # type: ignore[arg-type]
                number.setValue(amount.value)  # type: ignore[arg-type]
                obstacle = amount.locked
        offer_unless(widget, obstacle, control.tip)

    def _fill_list(self, choice: Choice, pick: Pick) -> None:
        choice.offer(Option(offer.key, offer.label) for offer in pick.offers)
        choice.setCurrentIndex(choice.findData(pick.value))
        choice.view().setMinimumWidth(choice.view().sizeHintForColumn(0) + choice.fontMetrics().height() * 2)
        for at, offer in enumerate(pick.offers):
            obstacle = "" if offer.key == pick.value else self._obstacle(offer.act)
            choice.allow(at, not obstacle, tip_text(obstacle or offer.tip or offer.label))

    def _changed(self, title: str) -> None:
        edit_title = f"Change {title.lower()}"
        match self.widgets[title], self._controls[title]:
            case _, Switch(act=act) | Press(act=act):
                self._perform(title, act)
            case Choice() as choice, Pick() as pick if choice.chosen.key != pick.value:
                self._perform(edit_title, pick.offers[choice.currentIndex()].act)
            case QLineEdit() as line, Text() as text if line.text() != text.value:
                name = line.text().strip() or text.value
                line.setText(text.value)  # Until it is taken, so that losing the focus doesn't enter it twice.
                self._perform(edit_title, partial(text.edit, name))
            case (QSpinBox() | Number()) as number, Amount() as amount:
                self._perform(edit_title, partial(amount.edit, number.value()))


def _caption(title: str) -> str:
    """What follows a colon stands indented under the row that it belongs to."""
    heading, _, rest = title.partition(": ")
    return _shortened(f"  {rest}" if rest else heading, _LONGEST_CAPTION)


def _shortened(title: str, longest: int) -> str:
    """A column's long name must not widen the form."""
    return title if len(title) <= longest else title[: longest - 1] + "…"
