"""The network designer, through its own controls."""

import pytest
from every_kind import BUILT_IN
from matrices import selecting
from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem
from PySide6.QtWidgets import QApplication
from shiboken6 import Shiboken

from raamsim.gui.widgets.controls import finish_typing
from raamsim.runs.runfile import Notebook, Saved, built_in
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import catalogue
from raamsim.scenario.designs import design_of, with_design

PORTS, ROUTES, STAGES, RECIPES = "Ports", "Routes", "Stages", "Recipes"
RAAMS = [name for name in catalogue.names() if catalogue.built_in(name)["network"]["kind"] == "raam"]
OTHERS = [name for name in BUILT_IN if name not in RAAMS]


def why_greyed(choice, at):
    entry = choice.model().index(at, 0)
    return None if entry.flags() & Qt.ItemFlag.ItemIsEnabled else entry.data(Qt.ItemDataRole.ToolTipRole) or ""


class Hands:
    """Works the form as a user can: only what is enabled."""

    def __init__(self, workspace):
        self.workspace, self.document = workspace, workspace.document
        self.editor = workspace.show_view("design")
        self.details = self.editor.details

    @property
    def scenario(self):
        return self.document.scenario

    def done(self):
        QApplication.processEvents()
        assert self.editor.message.property("tone") != "bad" or not self.editor.message.text()

    def choose_design(self, title):
        (item,) = self.editor.designs.findItems(title, Qt.MatchFlag.MatchStartsWith)
        self.editor.designs.setCurrentItem(item)
        self.done()

    def go(self, section, row=0):
        if self.details.isHidden():
            self.editor.more.click()
        tabs = self.details.tabs
        tabs.setCurrentIndex([tabs.tabText(at) for at in range(tabs.count())].index(section))
        self.details.parts.setCurrentRow(row)

    def press(self, button):
        assert button.isEnabled(), button.toolTip()
        button.click()
        self.done()

    def add(self, section, label):
        self.go(section)
        (action,) = [action for action in self.details.additions.actions() if action.text() == label]
        assert action.isEnabled(), action.toolTip()
        action.trigger()
        self.done()

    def field(self, title):
        return self.details.fields.widgets[title]

    def obstacle(self, title, key):
        return why_greyed(self.field(title), self.field(title).findData(key))

    def set(self, title, value):
        widget = self.field(title)
        if isinstance(value, bool):
            if widget.isChecked() != value:
                self.press(widget)
        elif hasattr(widget, "pick_key"):
            assert self.obstacle(title, value) is None
            widget.pick_key(value)
        elif isinstance(value, str):
            widget.setText(value)
            widget.editingFinished.emit()
        else:
            assert widget.isEnabled()
            widget.setValue(value)
        self.done()

    def use_recipe(self, name):
        self.workspace.transport.recipe.pick_key(name)
        self.done()

    def build_stages(self, recipes):
        for name, recipe in recipes.by_name.items():
            self.use_recipe(name)
            for at, stage in enumerate(recipe.stages):
                if at == len(self.scenario.chosen_recipe.stages):
                    self.add(STAGES, self.scenario.kind.rules.task(stage.task).title)
                self.go(STAGES, at)
                self.build_stage(stage)
            while len(self.scenario.chosen_recipe.stages) > len(recipe.stages):
                self.go(STAGES, len(recipe.stages))
                self.press(self.details.remove)

    def build_stage(self, stage):
        values = {"Task": stage.task, "Name": stage.name, "Epochs": stage.epochs, "Rate": stage.rate}
        values |= {"Momentum": stage.momentum, "Fade over": stage.fade, "Goal": stage.until or ""}
        values |= {"Fade to": stage.fade_to} if stage.fade else {}
        for title, value in (values | {f"Only {tag}": f"={value}" for tag, value in stage.only.items()}).items():
            self.set(title, value)
        while "Change 1" in self.details.fields.widgets:
            self.set("Change 1", "")
        for number, change in enumerate(stage.changes, 1):
            self.press(self.field("Schedule a change"))
            given = change.model_dump(exclude_none=True)
            self.set(f"Change {number}", " ".join(field for field in given if field != "epoch"))
            for field, value in given.items():
                self.set(f"Change {number}: {field}", value)


@pytest.fixture
def hands_on(window, user):
    return lambda scenario: Hands(window.runs.add(Saved(Snapshot.untrained(scenario), Notebook())))


def with_bare_stages(scenario, task):
    stages = [{"task": task, "epochs": 7, "rate": 0.7}]
    return scenario.changed(
        recipes={name: recipe.replace(stages=stages) for name, recipe in scenario.recipes.by_name.items()}
    )


def ports_of(scenario):
    return [port.replace(columns=port.reads) for port in scenario.network.ports]


@pytest.mark.parametrize("name", selecting(["stack", "passive-transform", "many-to-one"], RAAMS))
def test_every_built_in_raam_can_be_built_from_plain_autoassociation(hands_on, name):
    wanted = built_in(name)
    hands = hands_on(with_bare_stages(with_design(wanted, "autoassociate"), "autoassociate"))
    for at, port in enumerate(wanted.network.ports):
        hands.go(PORTS, at)
        for column in port.reads:
            hands.set(f"Reads {column}", True)
        hands.set("Name", port.name)
        hands.set("Word codes", port.lexicon)
        if port.hidden:
            hands.set("Own size", True)
            hands.set("Hidden units", port.hidden)
    for route in wanted.network.routes:
        hands.add(ROUTES, f"{route.source} → {route.target}")
        hands.set("Way", route.via or "")
        hands.set("Name", route.name)
        if route.via == "net":
            hands.set("Hidden units", route.hidden)
    hands.build_stages(wanted.recipes)
    assert ports_of(hands.scenario) == ports_of(wanted)
    assert hands.scenario.network.routes == wanted.network.routes
    assert hands.scenario.recipes == wanted.recipes


@pytest.mark.parametrize("name", selecting(["first-network", "categories", "elman-words", "translation-gated"], OTHERS))
def test_the_other_networks_stages_can_be_built(hands_on, name):
    wanted = built_in(name)
    hands = hands_on(with_bare_stages(wanted, wanted.kind.tasks[0]))
    hands.build_stages(wanted.recipes)
    assert hands.scenario.recipes == wanted.recipes


def test_trying_designs_asks_once_and_undo_brings_the_training_back(opened, user, settle):
    hands = Hands(opened("passive-confluent"))
    hands.document.train(1)
    settle(hands.document)
    assert hands.details.isHidden()
    for title, name in [("Separate RAAMs and a t", "transform"), ("One RAAM", "one-raam"), ("Coupled", "coupled")]:
        hands.choose_design(title)
        assert design_of(hands.scenario) == name
    assert len(user.asked) == 1
    for _ in range(3):
        hands.document.undo_stack.undo()
    assert hands.document.snapshot.is_trained
    assert hands.editor.designs.selectedItems()[0].text().startswith("Confluence")


def test_keeping_the_network_puts_the_list_back(opened, user, settle):
    hands = Hands(opened("passive-confluent"))
    hands.document.train(1)
    settle(hands.document)
    user.replies = ["Cancel"]
    hands.choose_design("One RAAM")
    assert hands.document.snapshot.is_trained
    assert hands.editor.designs.selectedItems()[0].text().startswith("Confluence")


def test_what_cannot_work_is_greyed_and_says_why(opened):
    hands = Hands(opened("passive-transform"))
    (predictive,) = hands.editor.designs.findItems("Predictive", Qt.MatchFlag.MatchStartsWith)
    assert not predictive.flags() & Qt.ItemFlag.ItemIsEnabled
    assert "trees" in predictive.toolTip()
    hands.go(ROUTES)
    assert "one decoder" in hands.obstacle("Way", "")
    # PySide 6.9 misses the deletion of these, and then takes the next thing at that address for one.
    assert not [thing for thing in Shiboken.getAllValidWrappers() if isinstance(thing, QStandardItem)]
    hands.go(STAGES, 1)
    for button, reason in [(hands.details.remove, "would train the route"), (hands.details.up, "be first")]:
        assert not button.isEnabled()
        assert reason in button.toolTip()


def test_routes_and_ports_are_reordered_and_the_stages_follow_the_routes(opened):
    hands = Hands(opened("translation-generalise"))
    hands.go(PORTS)
    hands.press(hands.details.down)
    assert hands.scenario.network.columns == ["spanish", "english"]
    assert hands.details.parts.currentRow() == 1
    hands.go(ROUTES, 1)
    hands.press(hands.details.up)
    hands.set("Way", "net")
    assert [(route.source, route.via) for route in hands.scenario.network.routes] == [
        ("spanish", "net"),
        ("english", None),
    ]
    assert [stage.task for stage in hands.scenario.recipes.quick.stages] == ["confluence", "transform"]
    hands.press(hands.details.remove)
    hands.press(hands.details.remove)
    assert design_of(hands.scenario) == "autoassociate"


@pytest.mark.parametrize("name", ["translation-transform", "kinship"])
def test_a_recipe_is_removed_and_added_again(opened, name):
    hands = Hands(opened(name))
    tasks = [(stage.task, stage.only) for stage in hands.scenario.chosen_recipe.stages]
    recipes = hands.workspace.transport.recipe
    hands.go(RECIPES, 0)
    hands.press(hands.details.remove)
    assert recipes.currentText() == hands.scenario.recipe == "quick"
    assert why_greyed(recipes, 0)
    assert not hands.details.remove.isEnabled()
    hands.add(RECIPES, "paper")
    assert why_greyed(recipes, 0) is None
    assert [(stage.task, stage.only) for stage in hands.scenario.recipes.paper.stages] == tasks


def test_it_fits_a_small_screen(window, opened):
    window.resize(1024, 700)
    hands = Hands(opened("portability"))
    hands.go(STAGES, 1)
    hands.done()
    assert window.width() == 1024
    assert window.minimumSizeHint().height() <= 700
    assert hands.details.fields.width() <= hands.details.width()


@pytest.mark.parametrize(("title", "typed", "field"), [("Fade over", "0.25", "fade"), ("Name", "Mine", "name")])
@pytest.mark.parametrize("leaves_by", ["tab", "command"])
def test_what_is_typed_is_not_lost(opened, qtbot, title, typed, field, leaves_by):
    hands = Hands(opened("stack"))
    hands.go(STAGES)
    hands.done()
    hands.field(title).setFocus()
    hands.field(title).selectAll()
    qtbot.keyClicks(hands.field(title), typed)
    if leaves_by == "tab":
        hands.go(ROUTES)
    else:
        assert finish_typing()
    hands.done()
    assert str(getattr(hands.scenario.chosen_recipe.stages[0], field)) == typed


def test_another_task_on_the_same_layers_starts_a_new_network(opened, user, settle):
    hands = Hands(opened("translation-generalise"))
    hands.document.train(1)
    settle(hands.document)
    hands.choose_design("Predictive")
    assert len(user.asked) == 1
    assert not hands.document.snapshot.is_trained
