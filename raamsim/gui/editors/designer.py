"""The design editor: the ready-made designs and the training stages, beside the network's diagram."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QHeaderView,
    QLineEdit,
    QListWidget,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from raamsim.data.spec import explain
from raamsim.data.text import counted
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.panels.grid import Editor, menu_button
from raamsim.gui.panels.settings_form import number_box
from raamsim.gui.views.network import NetworkView
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import (
    Choice,
    Option,
    Stretched,
    boxed,
    button,
    column,
    describe,
    finish_typing,
    label,
    row,
)
from raamsim.models.common.settings import Change, Stage
from raamsim.scenario.networks import flaws_of, plan_of, with_design, with_stages
from raamsim.scenario.schema import Scenario

_FORM_WIDTH = 17.5  # In lines of text.
_OWN_DESIGN = "This network has a design of its own. Choosing one above replaces it."
_OVERRIDDEN = 'Settings replaces this. Tick "Follow the schedule" there to use the stages\' own.'
_MOST_TAG_VALUES = 200
_SPARE_ROWS = 3


class StageDialog(QDialog):
    """A form for one stage of the chosen recipe. It stays open while the stage can't work, and says why.

    Each number that `Stage` declares gets a box. After OK, `edited` is the scenario with the changed stage.
    """

    def __init__(self, parent: QWidget, scenario: Scenario, at: int) -> None:
        super().__init__(parent)
        self.setWindowTitle("Training stage")
        self.edited, self._at = scenario, at
        self._plan, self._rules = plan_of(scenario), scenario.kind.rules
        stage = self._stage = scenario.chosen_recipe.stages[at]
        self.name = QLineEdit(stage.name, maxLength=100)
        tasks = [Option(task, self._rules.describe(task)[0]) for task in scenario.kind.stage_tasks]
        self.task, self._last_task = Choice("Task", self._follow_task, tasks), stage.task
        self.task.setCurrentIndex(self.task.findData(stage.task))
        self._about_task = label(tone="muted", wrap=True)
        self.numbers = {}
        for name, field in Stage.model_fields.items():
            if field.annotation in (int, float):
                self.numbers[name] = number_box(field)
                self.numbers[name].setValue(getattr(stage, name))

        form = QFormLayout()
        for name, control in {"name": self.name, "task": self.task, **self.numbers}.items():
            field, is_overridden = Stage.model_fields[name], getattr(scenario.chosen_recipe, name, None) is not None
            describe(control, str(field.title), _OVERRIDDEN if is_overridden else str(field.description))
            control.setEnabled(not is_overridden)
            form.addRow(label(str(field.title)), control)
        form.insertRow(2, "", self._about_task)
        self.tags = {tag: self._tag_choice(tag) for tag in self._plan.corpus.tags}
        for tag, choice in self.tags.items():
            form.addRow(label(f"Only {tag}"), choice)

        self.changes = _table_of(stage.changes)
        self.refusal = label(tone="bad", wrap=True)
        buttons = dialogs.ok_and_cancel(self)
        self.setLayout(column(form, "Changes during the stage", self.changes, self.refusal, buttons, margin=12))
        self._follow_task()

    def accept(self) -> None:
        if not finish_typing():
            return
        self.changes.setCurrentCell(-1, -1)  # This enters a cell that is being typed in.
        stages = list(self.edited.chosen_recipe.stages)
        try:
            with explain():
                stages[self._at] = self._entered_stage()
            self.edited = with_stages(self.edited, stages)
        except UserError as error:
            self.refusal.setText(str(error))
        else:
            super().accept()

    def _entered_stage(self) -> Stage:
        numbers = {name: box.value() for name, box in self.numbers.items()}
        changes = []
        for line in range(self.changes.rowCount()):
            cells = {name: self.changes.item(line, at) for at, name in enumerate(Change.model_fields)}
            typed = {name: cell.text().replace(",", ".") for name, cell in cells.items() if cell and cell.text()}
            if typed.keys() - {"epoch"}:
                changes.append(Change.model_validate(typed))
        # A later entry overrules an earlier one, so they must be in order of time.
        changes.sort(key=lambda change: change.epoch if change.epoch >= 0 else numbers["epochs"] + change.epoch)
        return self._stage.replace(
            name=self.name.text().strip() or self._stage.name,
            task=self.task.chosen.key,
            until=self._stage.until if self.task.chosen.key == self._stage.task else None,
            only={tag: choice.chosen.key[1:] for tag, choice in self.tags.items() if choice.currentIndex()},
            changes=changes,
            **numbers,
        )

    def _follow_task(self) -> None:
        """Describe the chosen task, and rename a stage that was named after its old task."""
        task, new_stage = self.task.chosen.key, partial(self._rules.new_stage, self._plan, self.edited.recipe)
        if task != self._last_task and self.name.text() == new_stage(self._last_task).name:
            self.name.setText(new_stage(task).name)
        self._last_task = task
        self._about_task.setText(self._rules.describe(task)[1])

    def _tag_choice(self, tag: str) -> Choice:
        """Return a list of the tag's values. Their keys start with "=", as a value may be blank or be "any"."""
        own = [self._stage.only[tag]] if tag in self._stage.only else []
        values = list(dict.fromkeys(self._plan.corpus.cells(tag)))[:_MOST_TAG_VALUES]
        options = [Option(f"={value}", value or "(blank)") for value in dict.fromkeys(values + own)]
        choice = Choice(f"Only {tag}", lambda: None, ["any", *options], "Train only on the items with this tag")
        choice.setCurrentIndex(choice.findData(f"={own[0]}") if own else 0)
        return choice


def _table_of(changes: list[Change]) -> QTableWidget:
    """Return a table with a row for each scheduled change, and a few empty rows for more."""
    table = QTableWidget(len(changes) + _SPARE_ROWS, len(Change.model_fields))
    describe(table, "Changes", "A negative epoch counts from the end. An empty cell leaves its number unchanged.")
    table.setHorizontalHeaderLabels([str(field.title) for field in Change.model_fields.values()])
    table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    table.setMinimumHeight(table.rowHeight(0) * (_SPARE_ROWS + 1))
    for line, change in enumerate(changes):
        for at, (_, value) in enumerate(change):
            table.setItem(line, at, QTableWidgetItem("" if value is None else str(value)))
    return table


class Designer(Editor):
    """Lists whatever designs and stages the scenario's kind of network declares, and changes them."""

    key, title = "design", "Design"
    tab = "Network"
    tip = "How is it built and trained? Choose a design, or set the stages of training."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        kind = document.scenario.kind
        self.designs = Choice("Design", self._choose_design, [Option(one.name, one.title) for one in kind.designs])
        self.designs.setPlaceholderText("its own")
        self.stages = QListWidget()
        describe(self.stages, "Stages", "They are trained in this order. Double-click one to edit it.")
        self.stages.itemActivated.connect(self._edit_stage, Qt.ConnectionType.QueuedConnection)
        self._about, self._stages_title = label(wrap=True), label(tone="heading")
        self.flaw = label(tone="notice", wrap=True)

        additions = {kind.rules.describe(task)[0]: partial(self._add_stage, task) for task in kind.stage_tasks}
        self.add = menu_button("Add", "Add a stage after the chosen one", additions)
        self.edit = button("Edit…", "Set the chosen stage's task, schedule and items", self._edit_stage)
        self.remove = button("Remove", "Remove the chosen stage", self._remove_stage)
        self.earlier = button("↑ Earlier", "Train the chosen stage earlier", partial(self._move_stage, -1), "link")
        self.later = button("↓ Later", "Train the chosen stage later", partial(self._move_stage, 1), "link")

        designs = boxed(column(label("Design", "heading"), self.designs, self._about))
        form = column(
            designs,
            self._stages_title,
            Stretched(self.stages),
            row(self.add, self.edit, self.remove),
            row(self.earlier, self.later, None),
            self.flaw,
        )
        self._form = boxed(form)
        designs.setVisible(bool(kind.designs))
        self.diagram = NetworkView(document)
        self.diagram.show_controls(False)
        picture = column(Stretched(self.diagram), self.message)
        self.setLayout(row(self._form, Stretched(picture), margin=4))

    def rebuild(self) -> None:
        scenario = self.document.scenario
        self._form.setFixedWidth(round(self.fontMetrics().height() * _FORM_WIDTH))
        self._show_designs(scenario)
        self._stages_title.setText(f"Stages of the {scenario.recipe} recipe")
        chosen = max(self.stages.currentRow(), 0)
        self.stages.clear()
        self.stages.addItems([f"{one.name}: {counted(one.epochs, 'epoch')}" for one in scenario.chosen_recipe.stages])
        self.stages.setCurrentRow(min(chosen, self.stages.count() - 1))
        flaws = flaws_of(scenario)
        self.flaw.setText(f"⚠ {flaws[0]}" if flaws else "")
        self.flaw.setVisible(bool(flaws))

    def _show_designs(self, scenario: Scenario) -> None:
        """Select the design that is in use, and grey those that can't work on this data."""
        plan = plan_of(scenario)
        self._about.setText(_OWN_DESIGN)
        self.designs.setCurrentIndex(-1)
        for at, design in enumerate(scenario.kind.designs):
            obstacle = design.obstacle(plan)
            self.designs.allow(at, not obstacle, tip_text(obstacle or design.about))
            if design.is_used_by(plan):
                self.designs.setCurrentIndex(at)
                self._about.setText(design.about)

    def _choose_design(self) -> None:
        if not self.change("Change the design", partial(with_design, name=self.designs.chosen.key)):
            self.rebuild()  # This puts the list back.

    def _edit_stage(self) -> None:
        dialog = StageDialog(self, self.document.scenario, self.stages.currentRow())
        if dialog.exec():
            self.change("Edit a stage", lambda _: dialog.edited)
        dialog.deleteLater()

    def _add_stage(self, task: str) -> None:
        scenario, at = self.document.scenario, self.stages.currentRow() + 1
        stages = list(scenario.chosen_recipe.stages)
        stages.insert(at, scenario.kind.rules.new_stage(plan_of(scenario), scenario.recipe, task))
        self._set_stages("Add a stage", stages, at)

    def _remove_stage(self) -> None:
        stages, at = list(self.document.scenario.chosen_recipe.stages), self.stages.currentRow()
        del stages[at]
        self._set_stages("Remove a stage", stages, max(at - 1, 0))

    def _move_stage(self, by: int) -> None:
        stages, at = list(self.document.scenario.chosen_recipe.stages), self.stages.currentRow()
        if 0 <= at + by < len(stages):
            stages.insert(at + by, stages.pop(at))
            self._set_stages("Move a stage", stages, at + by)

    def _set_stages(self, title: str, stages: list[Stage], chosen: int) -> None:
        if self.change(title, lambda scenario: with_stages(scenario, stages)):
            self.stages.setCurrentRow(chosen)
