"""The controls that say what to compare, and the bar that trains it."""

from collections.abc import Collection, Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QProgressBar, QWidget

from raamsim.data.spec import explain
from raamsim.gui.documents.background import Comparing
from raamsim.gui.documents.document import Document
from raamsim.gui.widgets.controls import (
    Choice,
    Handler,
    Option,
    Stretched,
    boxed,
    button,
    check,
    column,
    describe,
    row,
    spin,
)
from raamsim.runs import variants
from raamsim.scenario.schema import ComparisonPlan

_LETTERS_PER_LINE, _LETTERS_PER_BOX = 72, 4


class ComparisonBar(QWidget):
    """Stands in for the run's Train bar while Compare is showing."""

    def __init__(self, comparing: Comparing, toggle: Handler) -> None:
        super().__init__()
        self._comparing = comparing
        self.train_button = button("Train", "Train a new network for each of these, on all cores", toggle, "primary")
        self._progress = QProgressBar(textVisible=False)
        self._progress.setAccessibleName("Progress")
        self.setLayout(row(self.train_button, self._progress, None))
        comparing.changed.connect(self._follow)
        comparing.ticked.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        sweep, is_running = self._comparing.sweep, self._comparing.is_running
        self.train_button.setText("Stop" if is_running else "Train")
        self._progress.setVisible(is_running)
        self._progress.setValue(round(100 * sweep.share_done) if sweep else 0)


class Ticks(QWidget):
    """A box to tick for each of some named values. The shorter the names, the more stand in one line."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)

    @property
    def ticked(self) -> list[str]:
        return [key for key, box in self.boxes.items() if box.isChecked()]

    def offer(self, titles: Mapping[str, str], ticked: Collection[str]) -> None:
        for box in self.boxes.values():
            self._grid.removeWidget(box)
            box.hide()
            box.deleteLater()
        self.boxes = {key: check(title[:45], title, self.changed.emit, key in ticked) for key, title in titles.items()}
        longest = max((len(box.text()) for box in self.boxes.values()), default=0)
        columns = max(_LETTERS_PER_LINE // (longest + _LETTERS_PER_BOX), 1)
        before: QWidget = self
        for at, box in enumerate(self.boxes.values()):
            self._grid.addWidget(box, at // columns, at % columns)
            QWidget.setTabOrder(before, box)
            before = box


class VariableForm(QWidget):
    """One thing to vary, and its values: numbers are typed, and names are ticked."""

    changed = Signal()

    def __init__(self, title: str, nothing: str, document: Document) -> None:
        super().__init__()
        self._document, self._nothing = document, Option("", nothing)
        self.taken = ""  # What another form varies already.
        self.choice = Choice(title, lambda: self.fill_in(self.name))
        self.numbers, self.ticks = QLineEdit(), Ticks()
        describe(self.numbers, f"{title}: values", "The setting's values, separated by commas")
        self.numbers.textEdited.connect(self.changed)
        self.ticks.changed.connect(self.changed)
        self.setLayout(row(title, self.choice, self.numbers, Stretched(self.ticks)))

    @property
    def name(self) -> str:
        return self.choice.chosen.key

    @property
    def values(self) -> list[str]:
        return self.ticks.ticked if self.ticks.boxes else self.numbers.text().replace(",", " ").split()

    def fill_in(self, name: str, values: Sequence[object] | None = None) -> None:
        """Choose a variable and its values, or else its usual values. One that the scenario lacks is passed over."""
        scenario = self._document.scenario
        titled = variants.variables(scenario).items()
        offered = [Option(key, title) for key, title in titled if key not in ("seed", self.taken)]
        self.choice.offer([self._nothing, *offered])
        self.choice.setCurrentIndex(max(self.choice.findData(name), 0))
        titles = variants.named_values(scenario, name) if self.name else {}
        texts = variants.usual_values(scenario, name) if self.name and values is None else list(map(str, values or ()))
        if self.name == variants.CURRICULUM:  # It may have any limit.
            titles |= {text: variants.value_title(text) for text in texts if text not in titles}
        self.ticks.offer(titles, [key for key in titles if key.lower() in map(str.lower, texts)])
        self.numbers.setText(", ".join(texts))
        self.numbers.setVisible(bool(self.name) and not titles)
        self.changed.emit()


class ComparisonForm(QWidget):
    """Says what to vary, over how many seeds, and which open runs join in. The rarer controls are folded away."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._by, self._is_new = document, "", True
        self.first = VariableForm("Vary", "Nothing", document)
        self.seeds = spin("Seeds", 1, 100, 1, self.changed.emit)
        describe(self.seeds, "Seeds", "How many times to train each, from other first weights")
        tip = "Vary a second thing, or the split"
        more = button("More", tip, lambda: self._more.setVisible(self._more.isHidden()), "link")
        self.second = VariableForm("And also", "Nothing else", document)
        self.varies_split = check(
            "Each seed draws its own split", "If a share is held out at random", self.changed.emit
        )
        self.joined = Ticks()
        joining = row("Add open runs", Stretched(self.joined))
        self._more, self._joining = boxed(column(self.second, self.varies_split)), boxed(joining)
        self._more.hide()
        self._joining.hide()
        top = row(Stretched(self.first), "Seeds", self.seeds, more)
        self.setLayout(column(top, self._more, self._joining))
        for part in (self.first, self.second, self.joined):
            part.changed.connect(self.changed)
        self.first.changed.connect(self._keep_variables_apart)
        self.changed.connect(self._follow)

    @property
    def plan(self) -> ComparisonPlan:
        vary = {form.name: form.values for form in (self.first, self.second) if form.name}
        with explain():
            return ComparisonPlan(vary=vary, seeds=self.seeds.value(), by=self._by)

    def fill_in(self, plan: ComparisonPlan) -> None:
        """Set the controls to a plan. A variable with no values gets its usual ones."""
        self._by, names = plan.by, [*plan.vary, "", ""]
        self.first.fill_in(names[0], plan.vary.get(names[0]) or None)
        self.second.fill_in(names[1], plan.vary.get(names[1]) or None)
        self.seeds.setValue(plan.seeds)
        self._more.setVisible(bool(self.second.name) or self.varies_split.isChecked())

    def offer_open_runs(self) -> None:
        """Offer the open runs that have the same task. At first, any copies of this run are what is compared."""
        runs, scenario = self._document.comparing.open_runs(), self._document.scenario
        task = self._document.network.main_task.verb
        titles = {title: title for title, run in runs.items() if run.network.main_task.verb == task}
        ticked, copies = self.joined.ticked, [title for title in titles if runs[title].scenario.name == scenario.name]
        if self._is_new and len(copies) > 1 and not scenario.compare:
            ticked = copies
            self.first.fill_in("")
        self._is_new = False
        if list(titles) != list(self.joined.boxes):
            self.joined.offer(titles if len(titles) > 1 else {}, ticked)
        self._joining.setVisible(len(titles) > 1)
        self.changed.emit()

    def leave_out_open_runs(self) -> None:
        self._is_new = False
        for box in self.joined.boxes.values():
            box.setChecked(False)

    def _follow(self) -> None:
        """Open runs have their own seeds."""
        self.seeds.setEnabled(bool(self.first.name or self.second.name or not self.joined.ticked))

    def _keep_variables_apart(self) -> None:
        if self.second.taken != self.first.name:
            self.second.taken = self.first.name
            self.second.fill_in(self.second.name, self.second.values)
