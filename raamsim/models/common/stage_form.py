"""The designer's form for stages and recipes, which every kind of network has."""

from collections.abc import Callable
from functools import partial

from raamsim.data.text import counted
from raamsim.errors import UserError
from raamsim.models.common.designs import Plan
from raamsim.models.common.forms import Amount, Control, Offer, Part, Pick, Press, Section, Text, moved, replaced
from raamsim.models.common.kind import NetworkKind
from raamsim.models.common.settings import MAX_EPOCHS, MAX_STAGES, METHODS, Change, Stage

_GOALS = {
    "": "none",
    "autoassociate": "every item comes back",
    "translate": "every mapping is right",
    "answer": "every answer is right",
}
_WHAT_CHANGES = {"rate": "the rate", "momentum": "the momentum", "rate momentum": "both"}
_RATES, _MOMENTA, _SHARES = (1e-9, 100.0), (0.0, 0.999), (0.0, 1.0)
_MOST_TAG_VALUES = 200
_OVERRIDDEN = 'Settings replaces this. Tick "Follow the schedule" there to use the stages\' own.'


class StageForm:
    """The stages of one recipe."""

    def __init__(self, plan: Plan, kind: NetworkKind, recipe: str) -> None:
        self.plan, self.kind, self.rules, self.name = plan, kind, kind.rules, recipe
        self.recipe = plan.recipes[recipe]
        self.stages = self.recipe.stages

    def section(self) -> Section:
        parts = [
            Part(
                f"{stage.name}: {counted(stage.epochs, 'epoch')}",
                partial(self._controls, at),
                partial(self._with_stages, replaced(self.stages, at)),
                partial(self._move, at),
            )
            for at, stage in enumerate(self.stages)
        ]
        about = f"The stages of the {self.name} recipe, trained in this order."
        return Section("Stages", about, parts, self._tasks(self._add))

    def _tasks(self, edit: Callable[[str], Plan]) -> list[Offer]:
        tasks = {name: self.rules.task(name) for name in self.kind.tasks}
        return [Offer(name, task.title, partial(edit, name), task.about) for name, task in tasks.items()]

    def _controls(self, at: int) -> list[Control]:
        stage = self.stages[at]

        def amount(field: str, title: str, tip: str, bounds: tuple[float, float]) -> Amount:
            locked = "" if getattr(self.recipe, field, None) is None else _OVERRIDDEN
            return Amount(title, tip, getattr(stage, field), bounds, partial(self._set, at, field), locked)

        goals = [Offer(goal, _GOALS[goal], partial(self._set_goal, at, goal)) for goal in self._goals(stage)]
        controls: list[Control] = [
            Text("Name", "Shown while it trains.", stage.name, partial(self._set, at, "name")),
            Pick("Task", self.rules.task(stage.task).about, stage.task, self._tasks(partial(self._set_task, at))),
            amount("epochs", "Epochs", "Passes through its items.", (1, MAX_EPOCHS)),
            amount("rate", "Rate", "The size of each weight change, at first.", _RATES),
            amount("momentum", "Momentum", "How much of each change is repeated in the next, at first.", _MOMENTA),
            amount("fade", "Fade over", "The last share of the stage, in which the rate falls; 0 for none.", _SHARES),
        ]
        if stage.fade:
            controls.append(amount("fade_to", "Fade to", "The share of the rate that it falls to.", _SHARES))
        controls.append(Pick("Goal", "End early once this is so, on the training items.", stage.until or "", goals))
        controls += [self._tag_pick(at, tag) for tag in self.plan.corpus.tags]
        for number in range(len(stage.changes)):
            controls += self._change_controls(at, number)
        add = partial(self._add_change, at)
        return [*controls, Press("Schedule a change", "Change the rate or the momentum part-way through.", add)]

    def _goals(self, stage: Stage) -> list[str]:
        possible = [goal for task in self.kind.tasks for goal in self.rules.goals(self.plan, task)]
        return [goal for goal in _GOALS if goal in ("", stage.until, *possible)]

    def _tag_pick(self, at: int, tag: str) -> Pick:
        only = self.stages[at].only
        others = {name: value for name, value in only.items() if name != tag}
        values = list(dict.fromkeys(self.plan.corpus.cells(tag)))[:_MOST_TAG_VALUES]
        offers = [Offer("any", "any", partial(self._set, at, "only", others))]
        for value in dict.fromkeys([*values, only.get(tag, values[0])]):
            offers.append(Offer(f"={value}", value or "(blank)", partial(self._set, at, "only", others | {tag: value})))
        chosen = f"={only[tag]}" if tag in only else "any"
        return Pick(f"Only {tag}", "Train only on the items with this tag.", chosen, offers)

    def _change_controls(self, at: int, number: int) -> list[Control]:
        stage = self.stages[at]
        change, title = stage.changes[number], f"Change {number + 1}"

        def put(**fields: object) -> Plan:
            return self._set_changes(at, replaced(stage.changes, number, change.replace(**fields)))

        def choose(fields: str) -> Plan:
            rate = change.rate or stage.rate
            momentum = stage.momentum if change.momentum is None else change.momentum
            return put(rate=rate if "rate" in fields else None, momentum=momentum if "momentum" in fields else None)

        offers = [Offer(fields, label, partial(choose, fields)) for fields, label in _WHAT_CHANGES.items()]
        offers.append(Offer("", "nothing: remove it", partial(self._set_changes, at, replaced(stage.changes, number))))
        changing = " ".join(field for field in ("rate", "momentum") if getattr(change, field) is not None)
        last = max(stage.epochs - 1, abs(change.epoch))
        when = "The epoch of this stage. A negative one is counted back from its end."
        controls: list[Control] = [
            Pick(title, "What changes.", changing, offers),
            Amount(f"{title}: epoch", when, change.epoch, (-last, last), lambda epoch: put(epoch=epoch)),
        ]
        if change.rate is not None:
            controls.append(Amount(f"{title}: rate", "From then on.", change.rate, _RATES, lambda new: put(rate=new)))
        if change.momentum is not None:
            controls.append(
                Amount(f"{title}: momentum", "From then on.", change.momentum, _MOMENTA, lambda new: put(momentum=new))
            )
        return controls

    def _add(self, task: str) -> Plan:
        if len(self.stages) >= MAX_STAGES:
            raise UserError(f"A recipe may have {MAX_STAGES} stages at most.")
        return self._with_stages([*self.stages, self.rules.new_stage(self.plan, self.name, task)])

    def _move(self, at: int, to: int) -> Plan:
        return self._with_stages(moved(self.stages, at, to))

    def _set(self, at: int, field: str, value: object) -> Plan:
        return self._with_stages(replaced(self.stages, at, self.stages[at].replace(**{field: value})))

    def _set_task(self, at: int, task: str) -> Plan:
        stage = self.stages[at]
        name = stage.name
        if name == self.rules.new_stage(self.plan, self.name, stage.task).name:
            name = self.rules.new_stage(self.plan, self.name, task).name
        until = stage.until if stage.until in self.rules.goals(self.plan, task) else None
        return self._with_stages(replaced(self.stages, at, stage.replace(name=name, task=task, until=until)))

    def _set_goal(self, at: int, goal: str) -> Plan:
        if goal and goal not in self.rules.goals(self.plan, self.stages[at].task):
            raise UserError("This stage's task doesn't train all that this goal counts.")
        return self._set(at, "until", goal or None)

    def _add_change(self, at: int) -> Plan:
        stage = self.stages[at]
        latest = max((change.epoch % stage.epochs for change in stage.changes), default=0)
        change = Change(epoch=(latest + stage.epochs) // 2, rate=stage.rate / 2)
        return self._set_changes(at, [*stage.changes, change])

    def _set_changes(self, at: int, changes: list[Change]) -> Plan:
        """In order of time, since a later entry overrules an earlier one."""
        epochs = self.stages[at].epochs
        return self._set(at, "changes", sorted(changes, key=lambda change: change.epoch + epochs * (change.epoch < 0)))

    def _with_stages(self, stages: list[Stage]) -> Plan:
        if not stages:
            raise UserError("A recipe needs at least one stage.")
        return self.plan.replace(recipes={**self.plan.recipes, self.name: self.recipe.replace(stages=stages)})


def recipe_section(plan: Plan, kind: NetworkKind) -> Section:
    def add(name: str) -> Plan:
        if name in plan.recipes:
            raise UserError("The scenario has this recipe already.")
        return plan.replace(recipes={**plan.recipes, name: kind.rules.new_recipe(plan, name)})

    def remove(name: str) -> Plan:
        if len(plan.recipes) == 1:
            raise UserError("A scenario needs at least one recipe.")
        return plan.replace(recipes={other: recipe for other, recipe in plan.recipes.items() if other != name})

    parts = [Part(f"{name}: {METHODS[name].summary}", list, partial(remove, name)) for name in plan.recipes]
    additions = [Offer(name, name, partial(add, name), method.summary) for name, method in METHODS.items()]
    about = "The ways of training that the Recipe list offers. One is enough. Each has its own stages."
    return Section("Recipes", about, parts, additions)
