"""The network designer, through its own controls."""

import pytest
from every_kind import BUILT_IN
from helpers import design_of
from matrices import selecting
from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem
from PySide6.QtWidgets import QApplication, QLineEdit, QTableWidgetItem
from shiboken6 import Shiboken

from raamsim.gui.editors.designer import StageDialog
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.jsonfile import built_in
from raamsim.scenario.networks import flaws_of


def why_greyed(choice, at):
    entry = choice.model().index(at, 0)
    return None if entry.flags() & Qt.ItemFlag.ItemIsEnabled else entry.data(Qt.ItemDataRole.ToolTipRole) or ""


class Hands:
    """Works the editor as a user can."""

    def __init__(self, workspace):
        self.workspace, self.document = workspace, workspace.document
        self.editor = workspace.show_view("design")

    @property
    def scenario(self):
        return self.document.scenario

    @property
    def refusal(self):
        QApplication.processEvents()
        return self.editor.message.text() if self.editor.message.property("tone") == "bad" else ""

    def choose_design(self, title):
        designs = self.editor.designs
        designs.pick(designs.itemText(designs.findText(title, Qt.MatchFlag.MatchStartsWith)))
        assert not self.refusal

    def press(self, button, stage=0):
        self.editor.stages.setCurrentRow(stage)
        button.click()
        return self.refusal

    def add(self, task, after):
        self.editor.stages.setCurrentRow(after)
        self.editor.add.menu().actions()[self.scenario.kind.stage_tasks.index(task)].trigger()
        return self.refusal

    def edit(self, stage, fill):
        """Open a stage's dialog, `fill` it in and press OK. Returns any refusal, after which it is cancelled."""
        refusals = []

        def use(dialog):
            dialog.show()
            fill(dialog)
            dialog.accept()
            refusals.append(dialog.refusal.text())
            return dialog.result()

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(StageDialog, "exec", use)
            by_editor = self.press(self.editor.edit, stage)
        return refusals[0] or by_editor

    def build_stages(self, recipes):
        for name, recipe in recipes.items():
            self.workspace.open_side("settings").recipe.pick_key(name)
            QApplication.processEvents()
            for at, stage in enumerate(recipe.stages):
                if at == len(self.scenario.chosen_recipe.stages):
                    assert not self.add(stage.task, at - 1)
                assert not self.edit(at, lambda dialog, stage=stage: fill_in(dialog, stage))


def fill_in(dialog, stage):
    dialog.task.pick_key(stage.task)
    dialog.name.setText(stage.name)
    for name, box in dialog.numbers.items():
        assert box.isEnabled()
        box.setValue(getattr(stage, name))
    for tag, value in stage.only.items():
        dialog.tags[tag].pick(value)
    dialog.changes.clearContents()
    for line, change in enumerate(stage.changes):
        for at, (_, value) in enumerate(change):
            dialog.changes.setItem(line, at, QTableWidgetItem("" if value is None else str(value)))


@pytest.fixture
def hands_on(window, user):
    return lambda scenario: Hands(window.tabs.add(Saved(Snapshot.untrained(scenario), Notebook())))


SAMPLE = [
    "stack",
    "passive-transform",
    "portability",
    "first-network",
    "categories",
    "elman-words",
    "translation-gated",
]


@pytest.mark.parametrize("name", selecting(SAMPLE, BUILT_IN))
def test_the_stages_of_every_built_in_scenario_can_be_built(hands_on, name):
    wanted = built_in(name)
    bare = {
        name: recipe.replace(stages=[{"task": recipe.stages[0].task, "epochs": 7, "rate": 0.7}])
        for name, recipe in wanted.recipes.items()
    }
    hands = hands_on(wanted.changed(recipes=bare))
    hands.build_stages(wanted.recipes)
    # A stage's goal is set only in the scenario's file.
    assert hands.scenario.recipes == {
        name: recipe.replace(stages=[stage.replace(until=None) for stage in recipe.stages])
        for name, recipe in wanted.recipes.items()
    }


def test_trying_designs_asks_once_and_undo_brings_the_training_back(opened, user, settle):
    hands = Hands(opened("passive-confluent"))
    hands.document.train(1)
    settle(hands.document)
    for title, name in [("Separate RAAMs and a t", "transform"), ("One RAAM", "one-raam"), ("Coupled", "coupled")]:
        hands.choose_design(title)
        assert design_of(hands.scenario) == name
    assert len(user.asked) == 1
    for _ in range(3):
        hands.document.undo_stack.undo()
    assert hands.document.snapshot.is_trained
    assert hands.editor.designs.currentText().startswith("Confluence")


def test_keeping_the_network_puts_the_list_back(opened, user, settle):
    hands = Hands(opened("passive-confluent"))
    hands.document.train(1)
    settle(hands.document)
    user.replies = ["Cancel"]
    hands.choose_design("One RAAM")
    assert hands.document.snapshot.is_trained
    assert hands.editor.designs.currentText().startswith("Confluence")


def test_what_cannot_work_is_refused_with_a_reason(opened):
    hands = Hands(opened("passive-transform"))
    designs = hands.editor.designs
    assert "trees" in why_greyed(designs, designs.findText("Predictive", Qt.MatchFlag.MatchStartsWith))
    # PySide 6.9 misses the deletion of these, and then takes the next thing at that address for one.
    assert not [thing for thing in Shiboken.getAllValidWrappers() if isinstance(thing, QStandardItem)]
    before = hands.scenario
    assert "would train the route" in hands.press(hands.editor.remove, 1)
    assert "be first" in hands.press(hands.editor.earlier, 1)
    assert "two RAAMs that are joined" in hands.add("confluence", 0)
    assert "be first" in hands.edit(0, lambda dialog: dialog.task.pick_key("transform"))

    def schedule_nonsense(dialog):
        dialog.changes.setItem(0, 1, QTableWidgetItem("5"))
        dialog.changes.setCurrentCell(0, 1)
        dialog.changes.editItem(dialog.changes.item(0, 1))
        dialog.changes.findChild(QLineEdit).setText("fast")

    assert "rate: should be a valid number" in hands.edit(0, schedule_nonsense)
    assert hands.scenario is before


def test_stages_are_added_moved_and_removed(opened):
    hands = Hands(opened("translation-generalise"))
    assert not hands.add("autoassociate", 0)
    assert not hands.press(hands.editor.earlier, 1)
    assert [stage.task for stage in hands.scenario.chosen_recipe.stages] == ["autoassociate", "confluence"]
    assert hands.editor.stages.currentRow() == 0
    assert not hands.scenario.paper_scores
    assert not hands.edit(0, lambda dialog: dialog.task.pick_key("predictive"))
    assert hands.scenario.chosen_recipe.stages[0].name == "Prediction"
    assert not hands.press(hands.editor.remove)
    assert design_of(hands.scenario) == "confluence"
    assert "at least one stage" in hands.press(hands.editor.remove)


def test_a_paper_recipe_for_a_gated_network_is_a_flaw():
    scenario = built_in("translation-gated")
    scenario = scenario.changed(recipes=scenario.recipes | {"paper": scenario.chosen_recipe})
    assert "no paper recipe" in flaws_of(scenario)[0]


def test_it_fits_a_small_screen(window, opened):
    window.resize(1024, 700)
    assert not Hands(opened("portability")).refusal
    assert window.width() == 1024
    assert window.minimumSizeHint().height() <= 700


@pytest.mark.parametrize(("typed", "field"), [("0.25", "fade"), ("Mine", "name")])
def test_what_is_typed_is_not_lost(opened, qtbot, typed, field):
    def type_in(dialog):
        box = dialog.numbers.get(field, dialog.name)
        dialog.activateWindow()
        box.setFocus()
        qtbot.waitUntil(lambda: QApplication.focusWidget() is box)
        box.selectAll()
        qtbot.keyClicks(box, typed)

    hands = Hands(opened("stack"))
    assert not hands.edit(0, type_in)
    assert str(getattr(hands.scenario.chosen_recipe.stages[0], field)) == typed


def test_another_task_on_the_same_layers_starts_a_new_network(opened, user, settle):
    hands = Hands(opened("translation-generalise"))
    hands.document.train(1)
    settle(hands.document)
    hands.choose_design("Predictive")
    assert len(user.asked) == 1
    assert not hands.document.snapshot.is_trained
