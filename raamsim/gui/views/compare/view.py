"""The Compare view, which trains several networks on one question and shows how each did."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pydantic import ValidationError
from PySide6.QtCore import QRectF
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit

from raamsim.data.spreadsheets import write_table
from raamsim.data.text import counted, listed
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import Entry, Frame
from raamsim.gui.drawing.painter import FigurePainter
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.grid import menu_button
from raamsim.gui.panels.panel import State, Table, View
from raamsim.gui.views.compare import findings, plots
from raamsim.gui.views.compare.answers import Respondent, answers_frame, disagreements, draw_answers, draw_large_answers
from raamsim.gui.views.compare.drawing import draw_cards, draw_curves, draw_plot
from raamsim.gui.views.compare.form import ComparisonForm
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice, Handler, Option, boxed, button, column, describe, finish_typing, row
from raamsim.runs.results import Report
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.runs.sweep_results import OPEN_RUN, SweepResults, as_table
from raamsim.runs.sweeps import CURVE_SAMPLE, fingerprint, scenario_of
from raamsim.runs.variants import NETWORK, named_values, variables
from raamsim.scenario.networks import network_name, networks_for
from raamsim.scenario.schema import ComparisonPlan

SCORES, CURVES, ANSWERS = Option("scores", "Scores"), Option("curves", "Curves"), Option("answers", "Answers")
_WITH_STEPS, _NO_PICTURE = Option("with-steps", "Its steps"), Option("with-nothing", "No picture")
_USUAL_SEEDS, _MOST_RESPONDENTS = 3, 6
_SLIDE_TEXT_SIZE = 1.35  # A slide has no cards of figures, which leaves room for larger words.
_EDITED = "These runs are out of date: the experiment, or raamsim, has changed since. Press Train to repeat them."
_NO_WEIGHTS = "These networks' weights are not kept. Train them again to ask them."
_TABLE_FORMATS = {".csv": "A table, as CSV", ".xlsx": "An Excel workbook"}


class CompareView(View):
    """Shows the comparison that is training, or one that the run has kept: its scores, its curves or its answers."""

    key, title = "compare", "Compare"
    tab, is_listed = "Results", False
    needs = 40, 19
    tip = "Would another network, or another setting, do better? All get the same question."

    def build(self) -> None:
        self.comparing, self.form = self.document.comparing, ComparisonForm(self.document)
        self.results: SweepResults | None = None
        self.plot: plots.Plot | None = None
        self.contenders: list[findings.Contender] = []
        self.respondents: list[Respondent] = []
        self._listed: list[SweepResults] = []
        self._frame, self._fingerprint, self._remark = Frame(), "", ""
        self._mode_after_training = SCORES.key
        self._disagreements_shown = 0
        self._replayed: float | None = None
        self._wanted: list[str] = []  # The keys of the options that were asked for, the latest first.
        self.saved = Choice("Results kept with this run", self._show_saved, tip="Look at an earlier comparison")
        self.mode = Choice("Show", self.invalidate, [SCORES, CURVES, ANSWERS])
        self.axis = Choice("Plot by", lambda: self.choose([self.axis.chosen.key]))
        self.measure = Choice("Figure to plot", lambda: self.choose([self.measure.chosen.key]))
        self.picture = Choice("Picture", self.invalidate, [_WITH_STEPS, _NO_PICTURE])
        self.question = QLineEdit(placeholderText="Ask them all…", maxLength=1000)
        describe(self.question, "Ask them all", "Type an input, and press Enter")
        self.question.returnPressed.connect(self._ask)
        tip = "Find an item that some get right and others get wrong"
        self.disagree_button = button("Find one that they disagree on", tip, self.find_disagreement)
        entries: dict[str, Handler] = {
            "Export a row for each run…": partial(self.export_table, "runs"),
            "Export each run by length, depth and tag…": partial(self.export_table, "breakdown"),
            "Delete these results…": self.delete,
        }
        tools = menu_button("Export", "Export every run's numbers, or delete them", entries)
        self._choices = boxed(row(self.mode, self.measure, self.axis, self.picture, None, self.saved, tools))
        self._asking = boxed(row(self.question, self.disagree_button))
        self.arrange(self.form, below=boxed(column(self._choices, self._asking)))
        self.form.fill_in(self.usual_plan())
        self.form.changed.connect(self.invalidate)
        self.document.selection_changed.connect(self.question.clear)
        self.comparing.changed.connect(self._follow_training)
        self.comparing.ticked.connect(self._grow_curves)
        self.comparing.progressed.connect(self.invalidate)

    def usual_plan(self) -> ComparisonPlan:
        """Return the scenario's own plan. Without one, compare the networks, or sizes of world if it has a goal."""
        scenario = self.document.scenario
        if scenario.compare:
            return scenario.compare
        if scenario.chosen_recipe.stages[-1].until and "objects" in variables(scenario):
            return ComparisonPlan(vary={"objects": []}, seeds=_USUAL_SEEDS)
        has_rivals = len(named_values(scenario, NETWORK)) > 1
        return ComparisonPlan(vary={NETWORK: []} if has_rivals else {}, seeds=_USUAL_SEEDS)

    @property
    def is_complete(self) -> bool:
        """Whether there are results, and also the trained networks if their answers are to be shown."""
        return bool(self.results and (self.mode.chosen != ANSWERS or self.respondents))

    # What the user can do.

    def choose(self, keys: list[str]) -> None:
        """Choose what to show, by the keys of its options. One that is not on offer yet is chosen when it is."""
        self._wanted = list(dict.fromkeys([*keys, *self._wanted]))
        for choice in (self.mode, self.axis, self.measure, self.picture):
            if offered := [key for key in keys if key in choice.offered]:
                choice.setCurrentIndex(choice.findData(offered[0]))
        self.invalidate()

    def train(self) -> None:
        """Start to train what the form says. The curves are shown meanwhile."""
        if not self.comparing.is_running and finish_typing():
            open_runs, form = self.comparing.open_runs(), self.form
            joined = {title: open_runs[title] for title in form.joined.ticked if title in open_runs}
            self.comparing.train(self.document.scenario, form.plan, joined, form.varies_split.isChecked())

    def toggle_training(self) -> None:
        if self.comparing.is_running:
            self.comparing.stop()
        else:
            self.train()

    def train_if_needed(self, wait_while: Callable[[Callable[[], bool]], None] = lambda _: None) -> None:
        """Train for an export, unless what is to be shown is there already. `wait_while` may show the wait."""
        self.complete()
        if self.comparing.is_running or not self.is_complete:
            self.train()
            wait_while(lambda: self.comparing.is_running)
            self.comparing.wait()
            if self.comparing.problem:
                raise UserError(self.comparing.problem)
            self.complete()

    def replay(self, share: float | None) -> None:
        """Show only the curves, as they were after this share of the training. None shows the results again."""
        self._replayed = share

    def find_disagreement(self) -> None:
        """Ask the next input that some get right and others get wrong."""
        self.mode.pick_key(ANSWERS.key)
        self.complete()
        if texts := disagreements(self.respondents, self.document.current.route):
            self.question.setText(texts[self._disagreements_shown % len(texts)])
            self._disagreements_shown += 1
            self._ask()
        elif self.respondents:
            self._remark = "No whole item in the data is scored right for one of them and wrong for another."
            self.invalidate()

    def open_run(self, outcome: Report) -> None:
        """Open one run in a tab of its own. If its weights were not kept, it is trained again to the same ones."""
        assert self.results
        with dialogs.reporting(self):
            if not (snapshot := self._weights_of(outcome)):
                if self.results.fingerprint != self._fingerprint or OPEN_RUN in outcome["varied"]:
                    raise UserError("That run cannot be repeated, because it may have been changed since.")
                snapshot = Snapshot.untrained(scenario_of(self.document.scenario, outcome))
            name = f"{self.results.title_of(outcome['varied'])}, " if outcome["varied"] else ""
            self.comparing.run_requested.emit(snapshot, f"{self.document.name}, {name}seed {outcome['seed']}")

    def export_table(self, name: str) -> None:
        rows = self.results and (self.results.rows() if name == "runs" else self.results.breakdown_rows())
        if rows and (path := dialogs.file_to_save(self, "Export", f"{self.document.name} {name}", _TABLE_FORMATS)):
            with dialogs.reporting(self):
                write_table(path, as_table(rows))

    def delete(self) -> None:
        if not self.comparing.is_running and dialogs.confirm(self, "Delete these results for good?", "Delete"):
            self.document.write_down(sweeps=[one for one in self.document.notebook.sweeps if one is not self.results])
            self.invalidate()

    def _ask(self) -> None:
        try:
            self.document.point_at(self.network.query(self.question.text()))
            self.question.setText(self.document.current_text)
            self._remark = ""
        except UserError as error:
            self._remark = str(error)
        self.mode.pick_key(ANSWERS.key)
        self.invalidate()

    # Following the run.

    def rebuild(self) -> None:
        self._fingerprint, self._listed = fingerprint(self.document.scenario), []
        self.form.fill_in(self.form.plan)
        self._dismiss_respondents()

    def refresh(self) -> None:
        self._list_saved()
        is_training, sweep = self.comparing.is_running, self.comparing.sweep
        self.results = self._listed[self.saved.currentIndex()] if self._listed else None
        if is_training:
            self.results = sweep.results if sweep else None
        self.contenders, self.plot = findings.contenders_of(self.results) if self.results else [], None
        mode, has_scores = self.mode.chosen, bool(self.results and self.results.finished)
        if self.results and has_scores:
            self._offer_plots(self.results)
        if mode == ANSWERS:
            self._ask_respondents()
        self._choices.setVisible(bool(self.results) or is_training)
        self._asking.setVisible(has_scores)
        self.saved.setVisible(len(self._listed) > 1 and not is_training)
        self.measure.setVisible(has_scores and mode == SCORES)
        self.axis.setVisible(has_scores and mode == SCORES)
        self.picture.setVisible(bool(self.respondents) and mode == ANSWERS)
        self._frame = self._words()

    def showEvent(self, event: QShowEvent) -> None:
        self.form.offer_open_runs()
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._dismiss_respondents()

    def _follow_training(self) -> None:
        self._remark, self._disagreements_shown = "", 0
        has_answered = bool(self.respondents) and self.mode.chosen == ANSWERS
        self._dismiss_respondents()
        if self.comparing.is_running:
            self._mode_after_training = SCORES.key if has_answered else self.mode.chosen.key
            self.axis.clear()
            self.measure.clear()
            self.mode.pick_key(CURVES.key)
        elif self.mode.chosen == CURVES:
            self.mode.pick_key(self._mode_after_training)
        self.invalidate()

    def _grow_curves(self) -> None:
        """Draw the curves again, as each run adds points to its own while it trains."""
        sweep = self.comparing.sweep
        if sweep and self.isVisible() and self.mode.chosen == CURVES:
            if not self.results or self.results.outcomes != sweep.results.outcomes:
                self.invalidate()
            self.canvas.update()

    def _list_saved(self) -> None:
        """List the results that are kept with the run, the newest first. A new one is chosen."""
        sweeps = self.document.notebook.sweeps[::-1]
        if list(map(id, sweeps)) != list(map(id, self._listed)):
            self._listed = sweeps
            self.saved.clear()
            for at, one in enumerate(sweeps):
                varied = " × ".join(variable.title for variable in one.variables.values()) or "Seeds only"
                edited = "" if one.fingerprint == self._fingerprint else ", out of date"
                self.saved.addItem(f"{len(sweeps) - at}. {varied}: {one.size_text}{edited}", f"kept-{len(sweeps) - at}")

    def _show_saved(self) -> None:
        self._dismiss_respondents()
        self.invalidate()

    def _offer(self, choice: Choice, titles: dict[str, str], usual: str) -> None:
        """Fill a list with these options. If they haven't changed, leave it alone, because it may be open."""
        if choice.offered != list(titles):
            choice.clear()
            key = next(key for key in [*self._wanted, usual] if key in titles)
            choice.offer([Option(*pair) for pair in titles.items()], titles[key])

    def _offer_plots(self, results: SweepResults) -> None:
        usual = plots.usual_axis(results, self.form.plan.by, f"test.{self.network.main_task.score_name}")
        self._offer(self.axis, plots.axes_of(results), usual)
        measures = plots.measures_of(results, self.axis.chosen.key, self.network.tasks)
        self._offer(self.measure, measures, plots.usual_measure(results, measures, self.network.main_task.score_name))
        self.plot = plots.plot_of(results, self.axis.chosen.key, *self.measure.chosen)
        if any(mark.stands_in for mark in self.plot.marks):  # Then not all of them are unseen.
            self.plot = self.plot._replace(title=self.plot.title.replace("Unseen items", "Items"))

    def _weights_of(self, outcome: Report) -> Snapshot | None:
        """Return a run's trained network, if it is of the latest training and was kept."""
        sweep = self.comparing.sweep
        if not (sweep and self.results and (self.comparing.is_running or self.results is self.comparing.kept)):
            return None
        return next((sweep.trained.get(at) for at, run in enumerate(self.results.outcomes) if run is outcome), None)

    def _ask_respondents(self) -> None:
        for contender in self.contenders[:_MOST_RESPONDENTS]:
            is_new = all(contender.name != one.contender.name for one in self.respondents)
            if is_new and contender.finished and (snapshot := self._weights_of(contender.finished[0])):
                document = Document(Saved(snapshot, Notebook()))
                document.setParent(self)
                self.respondents.append(Respondent(contender, document))
        for one in self.respondents:
            one.ask(self.document.current_text, self.document.current.route)

    def _dismiss_respondents(self) -> None:
        for one in self.respondents:
            one.document.close()
        self.respondents, self._needs_refresh = [], True

    # The picture.

    @property
    def _score(self) -> str:
        """The name of the score that the curves, the cards and the sentences are about."""
        task, chosen = self.network.main_task, self.measure.chosen.key
        if self.mode.chosen == SCORES and self.plot and self.plot.is_share and "." in chosen:
            return chosen
        return f"{'test' if task.unseen.any() else 'train'}.{task.score_name}"

    def _words(self) -> Frame:
        results, score, mode, is_training = self.results, self._score, self.mode.chosen, self.comparing.is_running
        warnings = [self.comparing.problem, self._remark]
        if results:
            warnings += ["The picture still shows the earlier results."] if self.comparing.problem else []
            warnings += [*findings.cautions(results, score), *([] if is_training else results.problems())]
            warnings += [_EDITED] if results.fingerprint != self._fingerprint else []
        warning = " ".join(filter(None, warnings))
        if is_training and (mode == CURVES or not self.plot):
            done = f": {len(results.finished)} of {counted(len(results.outcomes), 'run')} done" if results else "…"
            note = f"While they train, the curves score up to {CURVE_SAMPLE} items of each sort."
            return Frame(f"Training{done}", note, warning=" ".join(findings.advantages(results) if results else []))
        if not (results and self.plot):
            return Frame(self._plan_text(), hint="Press Train. The run's own weights are left alone.", warning=warning)
        if mode == ANSWERS:
            frame = answers_frame(self.respondents, self.document.current_text)
            return replace(frame, warning=warning, keeps_headline=self.picture.chosen != _NO_PICTURE)
        if mode == CURVES and not any(run.get("curve") for run in results.outcomes):
            return Frame(empty="These runs were saved without their curves.")
        is_scored = any(one.shares(score) for one in self.contenders)
        is_on_show = mode == CURVES or score == self.measure.chosen.key
        headline = findings.headline(self.contenders, score) if is_scored and is_on_show else self.plot.title
        varied = results.variables.keys()
        if is_scored and is_on_show and len(varied) == 2 and NETWORK in varied and OPEN_RUN not in varied:
            headline = findings.headline_for_each_network(results, score)
        note = findings.method_note(results, score)
        if mode == SCORES and any(mark.baselines for mark in self.plot.marks):
            note += f" Baseline: {self.network.main_task.baseline_title}."
        key = self._key(self.plot) if mode == SCORES else []
        return Frame(headline, note, warning=warning, key=key, status="still training" * is_training)

    def _plan_text(self) -> str:
        form = self.form
        boxes = [*form.first.ticks.boxes.values(), *form.joined.boxes.values()]
        ticked = [box.text() for box in boxes if box.isChecked()]
        typed = [f"{form.first.choice.chosen.label.lower()} {listed(form.first.values)}"] if form.first.name else []
        return f"Ready to compare: {listed(ticked or typed or [counted(form.seeds.value(), 'seed')], 6)}"

    def _key(self, plot: plots.Plot) -> list[Entry]:
        key = [Entry("■", marks[0].colour, name) for name, marks in plot.series.items() if marks and name]
        key = key if len(key) > 1 and not plot.positions else []
        if any(mark.stands_in for mark in plot.marks):
            meaning = "training items, where none is unseen"
            key.append(Entry("○" if plot.positions else "□", theme().muted, meaning, is_minor=self.is_on_slide))
        return key

    def frame(self) -> Frame:
        if self.plot and self.mode.chosen == ANSWERS and not self.respondents:
            return Frame(empty=_NO_WEIGHTS)
        return self._frame if self._replayed is None else Frame("The share of right answers, as training goes on")

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        mode, is_training = self.mode.chosen, self.comparing.is_running
        if self._replayed is not None:
            draw_curves(painter, rect, self.contenders, self._score, self._replayed)
            return
        if self.plot and mode == ANSWERS:
            draw = draw_large_answers if self.picture.chosen == _NO_PICTURE else draw_answers
            draw(painter, rect, self.respondents, self.open_run)
            return
        if self.is_on_slide:
            painter = painter.scaled(_SLIDE_TEXT_SIZE)
        elif self.plot and not (is_training and mode == CURVES):
            contenders = list(map(self.plot.recoloured, self.contenders)) if mode == SCORES else self.contenders
            rect = draw_cards(painter, rect, contenders, self._score, self.open_run)
        if self.plot and mode == SCORES:
            draw_plot(painter, rect, self.plot, self.open_run)
        else:
            draw_curves(painter, rect, self.contenders, self._score)
        if not self.results:
            painter.link(rect, "Click to train.", self.train)

    def data(self) -> Table:
        if self.mode.chosen == ANSWERS:
            yield ["of", "input", "answer", "right"]
            for one in self.respondents:
                if one.given:
                    yield [one.contender.name, self.document.current_text, one.given.text, one.given.is_right]
        elif self.plot and self.mode.chosen == SCORES:
            yield from self.plot.table()
        else:
            yield ["of", "seed", "share of training", "score", "share right"]
            for contender, run in ((one, run) for one in self.contenders for run in one.runs):
                for done, shares in run.get("curve", ()):
                    yield from ([contender.name, run["seed"], done, *pair] for pair in shares.items())

    # Keeping it.

    def description(self) -> str:
        """Describe the runs, for a note under the picture in a report."""
        scenario = self.document.scenario
        words = [f"{scenario.name}, {scenario.recipe} recipe.", self._frame.note, self._frame.warning]
        return " ".join(filter(None, words))

    def state(self) -> State:
        shown = [choice.chosen.key for choice in (self.mode, self.axis, self.measure, self.picture) if choice.count()]
        return {"plan": self.form.plan.model_dump(), "split": self.form.varies_split.isChecked(), "shown": list(shown)}

    def state_with_results(self) -> State:
        """Return the state for a lecture's scene, which has no notebook to keep the results in."""
        if self.results and self.results.finished:
            return self.state() | {"results": self.results.as_saved().model_dump(mode="json")}
        return self.state()

    def restore(self, state: State) -> None:
        self.form.leave_out_open_runs()
        self.form.varies_split.setChecked(state.get("split") is True)
        with suppress(ValidationError):
            self.form.fill_in(ComparisonPlan.model_validate(state.get("plan")))
        with suppress(ValidationError):
            self.document.keep_sweep(SweepResults.model_validate(state.get("results")))
        self.invalidate()
        self.catch_up()
        if isinstance(shown := state.get("shown"), list):
            self.choose(list(map(str, shown)))


class BesideView(CompareView):
    """Compare, set to put this network's answer beneath that of the first network that can do its task."""

    key, title = "beside", "Beside a RAAM"

    def usual_plan(self) -> ComparisonPlan:
        scenario = self.document.scenario
        self.choose([ANSWERS.key])
        return ComparisonPlan(vary={NETWORK: [next(iter(networks_for(scenario))), network_name(scenario)]})
