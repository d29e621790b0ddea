"""One open run, with its current item, its undo history and its file."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QUndoCommand

from raamsim.analysis.scores import SAMPLE
from raamsim.errors import UserError
from raamsim.gui.documents.background import Comparing, Scoring, quick_sample_size
from raamsim.gui.documents.base import BaseDocument, Work
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.documents.trainer import Trainer
from raamsim.limits import MAX_SWEEPS
from raamsim.models.common.network import Network, Query
from raamsim.models.common.specs import Route
from raamsim.models.common.trace import Trace
from raamsim.models.registry import narrator_of
from raamsim.runs.edits import Deletions, carried_over, fresh_after_edit, why_new_network
from raamsim.runs.run import Run
from raamsim.runs.runfile import Saved, write_run
from raamsim.runs.snapshot import Snapshot
from raamsim.runs.sweep_results import SweepResults
from raamsim.scenario.jsonfile import write_scenario
from raamsim.scenario.schema import Scenario

FRAME_MILLISECONDS = 16
_FOREVER = 2**62  # An epoch that is never reached.
# The same seed gives the same weights again, so training that took less than this is not worth a question.
LONG_TRAINING_SECONDS = 10


class Document(BaseDocument):
    """Holds an open run. Views read `snapshot`, which changes only between their frames."""

    noun = "run"
    file_kinds = {".raam": "Run, with its weights", ".json": "Scenario alone"}  # noqa: RUF012

    rebuilt = Signal()  # The scenario changed: words, items, settings or layers.
    weights_changed = Signal()
    selection_changed = Signal()  # The current item, or the step within it, changed.
    stopped_because = Signal(str)

    def __init__(self, saved: Saved, path: Path | None = None, is_new: bool = False, name: str = "") -> None:
        super().__init__(path, name)
        self.snapshot, self.notebook = saved
        self.first_notebook = saved.notebook  # As it was opened, before this user wrote in it.
        self.trainer = Trainer(Run(self.snapshot))
        self.current = first_item(self.snapshot)
        self.step: int | None = None  # None for the whole item, with no step chosen.
        self.is_showing_learning = False
        self._traces: dict[bool, tuple[object, Trace]] = {}  # The last one of each sort, and what it was made for.
        self.undamaged: Snapshot | None = None  # As it was before the lesions.
        self.is_training = False
        self.deletions = Deletions()
        self._unredacted: list[str] = []  # The transcript at the last edit, so that Undo can put its lines back.
        self._saved = None if is_new else saved
        self._last_trained: Snapshot | None = self.snapshot if is_new else None  # Since the last save.
        self._focus = self.trainer.focus
        self._timer = QTimer(self, interval=FRAME_MILLISECONDS)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._poll)
        self.scoring = Scoring(self)
        self.scoring.done.connect(self.weights_changed)
        self.comparing = Comparing(self)
        self.comparing.progressed.connect(self.keep_sweep)
        engine_loading().done.connect(self._announce_change)

    @property
    def scenario(self) -> Scenario:
        return self.snapshot.scenario

    @property
    def network(self) -> Network:
        return self.snapshot.network

    @property
    def name(self) -> str:
        return super().name or self.scenario.name

    @property
    def title(self) -> str:
        return self.scenario.title or self.name

    @property
    def traits(self) -> tuple[str, ...]:
        settings = self.scenario.settings
        return self.scenario.recipe, f"{settings.hidden} units", f"seed {settings.seed}"

    @property
    def is_modified(self) -> bool:
        """Whether the run, as it is now, has unsaved writing, editing or long training."""
        if self._saved is None:
            return True
        now, (then, notebook) = self.snapshot, self._saved
        is_same_scenario = now.scenario is then.scenario or now.scenario == then.scenario
        if self.notebook.work != notebook.work or not is_same_scenario or now.edits not in ((), then.edits):
            return True
        is_same_run = now.learner is then.learner or not (now.is_trained or then.is_trained)
        # A run with writing in it may be handed in, and is marked by its weights too. So there any training counts.
        return not is_same_run and (any(notebook.work) or self._took_long(now))

    @property
    def unsaved(self) -> Saved | None:
        """What closing would lose: the run as it is, or long training that Reset, Undo or the timeline set aside."""
        now, last = self.snapshot, self._last_trained
        if not (last and self._took_long(last)):
            return Saved(now, self.notebook) if self.is_modified else None
        is_further = last.scenario == now.scenario and last.position.presentations > now.position.presentations
        return Saved(now if self.is_modified and not is_further else last, self.notebook)

    @property
    def unsaved_part(self) -> str:
        set_aside = "unsaved training, which Reset, Undo or the timeline set aside"
        return super().unsaved_part or (set_aside if self.unsaved else "")

    def sample_size(self) -> int | None:
        """Return how many rows of each split a view can score without a wait, or None for all."""
        return quick_sample_size(self.network) if self.is_training else self.scoring.size_ready(self.network)

    @property
    def has_scores(self) -> bool:
        """Whether scores can be had without a wait: those of the curves' sample while training, or else of all."""
        if self.is_training:
            return bool(self.snapshot.history) or self.sample_size() == SAMPLE
        return self.sample_size() is None

    # The current item.

    @property
    def current_text(self) -> str:
        return self.network.language(self.current.route.source).show(self.current.structure)

    @property
    def current_row(self) -> int | None:
        rows = self.network.dataset.rows_of(self.current.route.source, self.current.structure)
        return rows[0] if rows else None

    @property
    def current_trace(self) -> Trace:
        """The steps that `step` counts: those of learning the current item if they are on show, or of answering it."""
        return self.trace_of(self.current, self.is_showing_learning)

    def trace_of(self, query: Query, is_learning: bool = False) -> Trace:
        """Trace an item. If it `is_learning`, but this stage doesn't train on it, its answering is traced instead."""
        snapshot, network = self.snapshot, self.network
        wanted = network, snapshot.position, query
        if is_learning not in self._traces or self._traces[is_learning][0] != wanted:
            trace = learning_trace(snapshot, query) if is_learning else narrator_of(network).answering(query)
            self._traces[is_learning] = wanted, trace or self.trace_of(query)
        return self._traces[is_learning][1]

    def point_at(self, query: Query) -> None:
        if query != self.current:
            self.current, self.step = query, None
            self.selection_changed.emit()

    def point_at_row(self, column: str, row: int, route: Route | None = None) -> None:
        """Make a row's item the current one. The current route is kept, if it starts from this column."""
        routes = [route or self.current.route, *self.network.routes]
        chosen = next((candidate for candidate in routes if candidate.source == column), None)
        if chosen and self.network.dataset.filled[column][row]:
            self.point_at(self.network.query_of(chosen, row))

    def move_item(self, by: int) -> None:
        column = self.current.route.source
        if (row := row_after(self.snapshot, column, self.current_row, by)) is not None:
            self.point_at_row(column, row)

    def point_at_trained_item(self) -> None:
        """Go to the first item that the present stage learns from, looking from the current one on."""
        rows: list[int] = self.network.learns(self.snapshot.stage).nonzero()[0].tolist()
        if rows:
            start = self.current_row or 0
            self.point_at_row(self.current.route.source, min(rows, key=lambda row: row < start))

    def show_step(self, step: int | None, is_learning: bool | None = None) -> None:
        self.step = step
        if is_learning is not None:
            self.is_showing_learning = is_learning
        self.selection_changed.emit()

    # Training.

    def train(self, epochs: int | None = None) -> None:
        """Train for some epochs, or to the schedule's end, or, once there, until paused.

        Unless `epochs` are given, weights that were trained on other word codes or data start afresh.
        """
        self.pause()
        if epochs is None:
            if self.snapshot.needs_retraining:
                self.reset("Retrain")
            self.train_to(_FOREVER if self.snapshot.is_finished else None)
        else:
            self.train_to(self.snapshot.position.epoch + epochs)

    def finish(self) -> None:
        """Train until the weights are those of the whole schedule, on the present codes and data."""
        # A trainer that is on its way may have just arrived. To start it again would then train without end.
        is_on_its_way = self.is_training and self.trainer.last_epoch is None
        if self.snapshot.needs_retraining or not (self.snapshot.is_finished or is_on_its_way):
            self.train()

    def pause(self) -> None:
        self.trainer.stop()
        self._poll()

    @property
    def epochs_to_go(self) -> int | None:
        """The number of epochs left, or None if training goes on until it is paused."""
        last = self.trainer.last_epoch if self.is_training else None
        if last is None:
            return self.snapshot.epochs_left
        return None if last == _FOREVER else last - self.snapshot.position.epoch

    def rewind(self, number: int) -> None:
        """Go back to a snapshot of the timeline. The later ones stay until training goes on from here."""
        self.pause()
        then = self.trainer.timeline[min(number, len(self.trainer.timeline) - 1)]
        if then.scenario is not self.scenario:
            then = carried_over(then, self.snapshot)
        self.undamaged = None
        self.take_on(then.without_results())

    # Changes that can be undone.

    def edit(self, scenario: Scenario, title: str, may_discard: Callable[[str], bool]) -> bool:
        """Take on a changed scenario. `may_discard` is asked, with the reason, before a network goes."""
        if scenario == self.scenario:
            return True
        fresh = fresh_after_edit(self.snapshot, scenario)
        reason = self.why_new_network(fresh)
        has_training = self.snapshot.is_trained or self.is_training or self.trainer.timeline[-1].is_trained
        if reason and has_training and not may_discard(reason):
            return False
        self.undo_stack.push(SnapshotChange(self, title, fresh, keeps_weights=not reason))
        return True

    def undo_warning(self, is_undo: bool) -> str:
        step = self.undo_stack.command(self.undo_stack.index() - (1 if is_undo else 0))
        is_at_stake = isinstance(step, SnapshotChange) and step.drops_training()
        return "The network has been trained since, and that training goes too." if is_at_stake else ""

    def reset(self, title: str = "Reset") -> None:
        self.undo_stack.push(SnapshotChange(self, title, Snapshot.untrained(self.scenario), keeps_weights=False))

    def alter(self, title: str, change: Callable[[Snapshot], Snapshot], is_damage: bool = True) -> None:
        """Change the weights by hand."""
        self.pause()
        before = self.snapshot
        self.undo_stack.push(SnapshotChange(self, title, change(before), keeps_weights=False, is_by_hand=True))
        if not is_damage:
            self.undamaged = None
        elif self.undamaged is None or self.undamaged.position.presentations != before.position.presentations:
            self.undamaged = before
        self.weights_changed.emit()

    def write_down(self, **entries: object) -> None:
        """Change the notebook."""
        self.notebook = self.notebook.replace(**entries)
        self.status_changed.emit()

    def keep_sweep(self, results: SweepResults, instead_of: SweepResults | None = None) -> None:
        """Add a comparison's results to the notebook. They replace any earlier ones that they only repeat."""
        others = [one for one in self.notebook.sweeps if one is not instead_of and not results.repeats(one)]
        self.write_down(sweeps=[*others, results][-MAX_SWEEPS:])

    # For the steps of undo.

    def why_new_network(self, fresh: Snapshot) -> str:
        """Say why the weights can't be kept after an edit, if so. The timeline's later weights count too."""
        latest = self.trainer.timeline[-1]
        reason = why_new_network(self.snapshot, fresh)
        if not reason and latest.position.presentations > self.snapshot.position.presentations:
            return why_new_network(latest, fresh)
        return reason

    def train_to(self, last_epoch: int | None) -> None:
        self.scoring.forget()
        self.trainer.start(last_epoch)
        self.is_training = True
        self._timer.start()
        self.status_changed.emit()

    def take_on(self, snapshot: Snapshot) -> None:
        """Make this the present snapshot, and tell the views."""
        is_rebuilt = snapshot.network.dataset is not self.network.dataset
        before = self.snapshot
        self.snapshot = self.trainer.run.snapshot = snapshot
        if is_rebuilt:
            self.scoring.forget()
            self.deletions.note(before, snapshot)
            self._redact_transcript()
            same = same_item(before.network, self.current, self.network, self.deletions)
            if not (same and same.structure == self.current.structure):
                self.step = None
            self.current = same or first_item(snapshot)
            self.rebuilt.emit()
        self._announce_change()

    # Files.

    @property
    def is_own_copy(self) -> bool:
        first, now = self.first_notebook, self.notebook
        is_as_given = self._saved is not None and self._saved.notebook is first and not (first.student or first.answers)
        return is_as_given and bool(now.student or now.answers)

    def left_out_of(self, path: Path) -> str:
        parts = {
            "the trained weights": self.snapshot.is_trained,
            "your answers": self.notebook.answers,
            "your report": self.notebook.has_report,
            "your comparisons": self.notebook.sweeps,
            "the grammar that you haven't applied": self.notebook.grammar_draft,
        }
        return " or ".join(part for part in parts if parts[part]) if path.suffix.lower() == ".json" else ""

    def bring_back(self, unsaved: Work | None) -> bool:
        if not isinstance(unsaved, Saved) or unsaved.snapshot.learner is self.snapshot.learner:
            return False
        self.undo_stack.push(SnapshotChange(self, "Bring back", unsaved.snapshot, keeps_weights=False))
        return True

    def save(self, path: Path) -> None:
        """Write the run or, to a .json file, its scenario alone."""
        self._poll()
        self.about_to_save.emit()
        if path.suffix.lower() == ".json":
            write_scenario(self.scenario, path)
            _name, *other_work = self.notebook.work
            if self.snapshot.is_trained or any(other_work):
                return
        else:
            write_run(self.snapshot, path, self.notebook)
        self.path = path
        self._saved = Saved(self.snapshot, self.notebook)
        if self.snapshot.is_trained:
            self._last_trained = None
        self.status_changed.emit()

    def close(self) -> None:
        self.trainer.stop()
        self._timer.stop()
        self.scoring.close()
        self.comparing.close()
        super().close()

    def _redact_transcript(self) -> None:
        self._unredacted += self.notebook.transcript[len(self._unredacted) :]
        transcript = [redacted_line(line, self.deletions) for line in self._unredacted]
        self.notebook = self.notebook.replace(transcript=transcript)

    def _took_long(self, snapshot: Snapshot) -> bool:
        """Say whether it would take long to train this again, starting from what is saved."""
        seconds = snapshot.position.seconds
        if self._saved and self._saved.snapshot.scenario == snapshot.scenario:
            seconds -= self._saved.snapshot.position.seconds
        return seconds >= LONG_TRAINING_SECONDS

    def _poll(self) -> None:
        """Take the trainer's latest snapshot, and notice if training has ended."""
        trainer = self.trainer
        is_running = trainer.is_running  # Read first, so that the last snapshot is never missed.
        latest, focus = trainer.run.snapshot, trainer.focus
        if latest is not self.snapshot or focus != self._focus:
            if latest.learner is not self.snapshot.learner:
                self._last_trained = latest
            self.snapshot, self._focus = latest, focus
            self.weights_changed.emit()
        if self.is_training and not is_running:
            self.is_training = False
            self._timer.stop()
            self._announce_change()
            failure, trainer.failure = trainer.failure, None
            if isinstance(failure, UserError):
                self.stopped_because.emit(str(failure))
            elif failure:
                raise failure

    def _announce_change(self) -> None:
        self.weights_changed.emit()
        self.status_changed.emit()


class SnapshotChange(QUndoCommand):
    """A step of the undo history. Both undo and redo exchange the document's snapshot for the one kept here.

    So undoing a change that discarded a network brings that network back.
    """

    def __init__(
        self, document: Document, title: str, other: Snapshot, keeps_weights: bool, is_by_hand: bool = False
    ) -> None:
        super().__init__(title)
        self._document = document
        self._keeps_weights = keeps_weights
        self._is_by_hand = is_by_hand
        self._left_at = 0  # Presentations, when this step was last done or undone.
        self._other = other
        self._timeline = document.trainer.timeline if is_by_hand else [other]

    def drops_training(self) -> bool:
        return not self._carries_weights_over() and self._document.snapshot.position.presentations > self._left_at

    def redo(self) -> None:
        document = self._document
        was_training = document.trainer.is_running
        document.pause()
        now, then = document.snapshot, self._other
        if self._carries_weights_over():
            then = carried_over(now, then)
            if document.undamaged:
                document.undamaged = carried_over(document.undamaged, then)
        else:
            self._trade_timelines()
        self._other = now.without_results()
        self._left_at = then.position.presentations
        document.take_on(then)
        if now.network.dataset is not then.network.dataset:
            now.network.release()  # A hundred steps of undo may be kept.
        if was_training and self._keeps_weights and not document.snapshot.needs_retraining:
            document.train_to(document.trainer.last_epoch)

    undo = redo

    def _carries_weights_over(self) -> bool:
        return self._keeps_weights and not self._document.why_new_network(self._other)

    def _trade_timelines(self) -> None:
        document = self._document
        trainer = document.trainer
        trainer.timeline, self._timeline = self._timeline, trainer.timeline
        if self._is_by_hand:
            now = self._other.position.presentations
            earlier = [snapshot for snapshot in trainer.timeline if snapshot.position.presentations < now]
            trainer.timeline = [*earlier, self._other]
            return
        document.undamaged = None
        if transcript := document.notebook.transcript:
            document.write_down(transcript=[*transcript, f"({self.text()}: another network from here on.)"])


def learning_trace(snapshot: Snapshot, query: Query) -> Trace | None:
    """Trace an item's training on a copy of the weights. Return None if this stage doesn't train on it."""
    network = snapshot.network
    rows = network.dataset.rows_of(query.route.source, query.structure)
    if not rows or rows[0] not in network.epoch_rows(snapshot.position.stage):
        return None
    item = network.training_item(snapshot.stage, rows[0])
    return narrator_of(network).learning(rows[0], item, snapshot.preview(item)) if item else None


def first_item(snapshot: Snapshot) -> Query:
    network, examples = snapshot.network, snapshot.scenario.examples
    if examples:
        with suppress(UserError):
            return network.query(examples[0])
    filled = network.dataset.filled
    route = next(route for route in network.routes if filled[route.source].any())
    return network.query_of(route, int(filled[route.source].argmax()))


def same_item(before: Network, item: Query, after: Network, deletions: Deletions) -> Query | None:
    """Return the item that reads the same after an edit or, if that was changed, the one in its row."""
    route = item.route
    text = before.language(route.source).show(item.structure)
    if not deletions.occur_in([text]):
        with suppress(UserError):
            return after.query(text, route.name)
    rows = before.dataset.rows_of(route.source, item.structure)
    is_same_table = len(before.dataset) == len(after.dataset) and route in after.routes
    if rows and is_same_table and after.dataset.filled[route.source][rows[0]]:
        return after.query_of(route, rows[0])
    return None


def row_after(snapshot: Snapshot, column: str, row: int | None, by: int) -> int | None:
    """Return the row that is `by` items further on, going round at the end. From no row, return the first."""
    rows: list[int] = np.flatnonzero(snapshot.network.dataset.filled[column]).tolist()
    if not rows:
        return None
    return rows[0 if row is None else (rows.index(row) + by) % len(rows)]


_LINE = re.compile(r"(Epoch [\d,]+): (.*?)(?: \(asked as (.*)\))? → (.*?)(?: \([a-z ]+\))?")


def transcript_line(epoch: int, typed: str, asked_as: str, answer: str, status: str) -> str:
    question = f"{typed} (asked as {asked_as})" if asked_as else typed
    return f"Epoch {epoch:,}: {question} → {answer}" + (f" ({status})" if status else "")


def redacted_line(line: str, deletions: Deletions) -> str:
    """Return the line or, if it quotes deleted data, a note in its place."""
    match = _LINE.fullmatch(line)
    if match and deletions.occur_in(filter(None, match.groups()[1:])):
        return f"{match[1]}: (This line quoted data that has since been deleted or changed.)"
    return line
