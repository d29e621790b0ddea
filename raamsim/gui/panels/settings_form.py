"""The settings, in a form that is generated from their declarations."""

from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QSizePolicy, QSpinBox, QWidget

from raamsim.engine.processor import OTHER_ROUNDING
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.panels.panel import Control, Panel, apply_edit, apply_setting, set_value
from raamsim.gui.widgets.controls import Choice, Option, boxed, check, column, describe, label, scrolling
from raamsim.models.common.settings import METHODS, Setting, bounds_of
from raamsim.runs.snapshot import stage_lengths

_METHOD_TITLES = {"paper": "As in the paper (slow)", "quick": "Modern (fast)"}
_NO_SUCH_METHOD = "This experiment does not have this method."
# The settings that follow the recipe's schedule until they are given a value.
_SCHEDULED = "epochs", "rate", "momentum"


class DecimalBox(QDoubleSpinBox):
    """A box for a decimal number. It shows no needless digits, and accepts a number such as 1e-7."""

    def textFromValue(self, value: float) -> str:
        return f"{value:g}"

    def valueFromText(self, text: str) -> float:
        return float(text.replace(",", "."))

    def validate(self, text: str, position: int) -> Any:
        try:
            is_valid = self.minimum() <= self.valueFromText(text) <= self.maximum()
        except ValueError:
            is_valid = False
        return QValidator.State.Acceptable if is_valid else QValidator.State.Intermediate, text, position

    def fixup(self, text: str) -> Any:
        return text


def number_box(field: FieldInfo) -> QSpinBox | DecimalBox:
    """Return a box that takes the numbers that a declared field allows."""
    box = QSpinBox() if "int" in str(field.annotation) else DecimalBox(decimals=12)
    if isinstance(box, DecimalBox):
        box.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
    bounds = bounds_of(field)
    box.setRange(bounds.get("ge", 1e-9), bounds["le"])  # type: ignore[arg-type]
    box.setKeyboardTracking(False)
    box.setMinimumWidth(box.fontMetrics().height() * 4)
    return box


class SettingsForm(Panel):
    """Shows a control for each setting that applies to the scenario. Its tooltip explains it."""

    period = 0.25

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._settings = document.scenario.kind.declared
        self.editors = {name: self._editor(setting) for name, setting in self._settings.items()}
        self._forms = {tier: QFormLayout() for tier in ("live", "basic", "advanced")}
        for name, editor in self.editors.items():
            title = label(str(self._settings[name].field.title), wrap=True)
            # Otherwise a form gives a label less than two lines' height.
            title.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
            title.setToolTip(editor.toolTip())
            self._form_of(name).addRow(title, editor)
            if name == "seed" and OTHER_ROUNDING:
                self._form_of(name).addRow(label(OTHER_ROUNDING, "notice", wrap=True))
        summaries = "\n".join(f"{_METHOD_TITLES[name]}: {method.summary}" for name, method in METHODS.items())
        methods = [Option(name, _METHOD_TITLES[name]) for name in METHODS]
        self.recipe = Choice("Training method", self._set_recipe, methods, summaries)
        self._forms["live"].insertRow(0, column(label("Training method"), self.recipe))
        self._advanced = boxed(self._forms["advanced"])
        self._advanced.hide()
        for form in self._forms.values():
            form.setContentsMargins(0, 0, 0, 0)
            form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.shows_advanced = check("Advanced", "Show the rarer settings", lambda: None)
        self.shows_advanced.toggled.connect(self._advanced.setVisible)
        self._follows = check(
            "Follow the schedule", "Use the training method's own epochs, rate and momentum", self._follow_schedule
        )
        content = column(
            label("Training", "heading"),
            self._forms["live"],
            self._follows,
            label("Network and data", "heading"),
            self._forms["basic"],
            self.shows_advanced,
            self._advanced,
            None,
            margin=8,
        )
        self.area = scrolling(boxed(content))
        self.setLayout(column(self.area))

    def rebuild(self) -> None:
        scenario, recipe = self.document.scenario, self.document.scenario.chosen_recipe
        for at, name in enumerate(METHODS):
            is_there = name in scenario.recipes
            self.recipe.allow(at, is_there, "" if is_there else _NO_SUCH_METHOD)
        self.recipe.setCurrentIndex(self.recipe.findData(scenario.recipe))
        shown = {setting.name for setting in scenario.applicable_settings()}
        for name, editor in self.editors.items():
            self._form_of(name).setRowVisible(editor, name in shown)
            editor.setMaximumWidth(self.fontMetrics().height() * 6)
            set_value(editor, scenario.value(name))
        is_following = all(getattr(recipe, name) is None for name in _SCHEDULED)
        self._follows.setChecked(is_following)
        self._follows.setEnabled(not is_following)

    def refresh(self) -> None:
        """Show the schedule's present value in each setting that follows the schedule."""
        snapshot = self.document.snapshot
        now = snapshot.schedule()
        epochs, rate, momentum = sum(stage_lengths(snapshot.network.recipe)), now.rates[0], now.momenta[0]
        for name, value in zip(_SCHEDULED, (epochs, rate, momentum), strict=True):
            if snapshot.scenario.value(name) is None and not self.editors[name].hasFocus():
                set_value(self.editors[name], value if name == "epochs" else float(f"{value:.3g}"))

    def reveal(self, name: str) -> QWidget:
        """Bring a setting's editor into sight, and give it the focus."""
        editor = self.recipe if name == "recipe" else self.editors[name]
        if name != "recipe":
            if self._form_of(name) is self._forms["advanced"]:
                self.shows_advanced.setChecked(True)
            editor.setFocus(Qt.FocusReason.TabFocusReason)
        # The rows that were just shown take a few rounds to be laid out.
        for _ in range(3):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self.area.ensureWidgetVisible(editor)
        return editor

    def _form_of(self, name: str) -> QFormLayout:
        return self._forms.get(self._settings[name].tier, self._forms["advanced"])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Scrolling the form must not change what it passes over.
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        return False

    def _editor(self, setting: Setting) -> Control:
        editor: QCheckBox | QSpinBox | DecimalBox
        if setting.field.annotation is bool:
            editor = QCheckBox()
            editor.clicked.connect(lambda is_on: self._set_soon(setting.name, is_on))
        else:
            editor = number_box(setting.field)
            editor.valueChanged.connect(lambda value: self._set_soon(setting.name, value))
        describe(editor, str(setting.field.title))
        editor.setToolTip(tip_text(f"{setting.field.description}\nFor --set, this is: {setting.name}"))
        editor.setObjectName(setting.name)
        editor.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        editor.installEventFilter(self)
        return editor

    def _set_soon(self, name: str, value: object) -> None:
        """Change a setting after the present event. A dialog within a spin box's click leaves its arrow repeating."""

        def apply() -> None:
            if not apply_setting(self, self.document, name, value):
                self.rebuild()
                self.invalidate()

        QTimer.singleShot(0, self, apply)

    def _set_recipe(self) -> None:
        self._set_soon("recipe", self.recipe.chosen.key)

    def _follow_schedule(self) -> None:
        values = dict.fromkeys(_SCHEDULED)
        apply_edit(self, self.document, "Follow the schedule", lambda scenario: scenario.with_settings(values))
