"""A run trains a scenario. The window, the command line and Python all use this class."""

from __future__ import annotations

import json
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from raamsim.analysis.probes import probe
from raamsim.analysis.representations import mean_distances
from raamsim.analysis.requests import answer_texts, predictions
from raamsim.analysis.scores import SAMPLE, breakdown, scores
from raamsim.data.files import naming
from raamsim.engine.layers import Floats
from raamsim.engine.learner import Learner
from raamsim.errors import Diverged, UserError
from raamsim.models.common.network import Network, Query
from raamsim.models.common.specs import Route
from raamsim.models.registry import network_names
from raamsim.runs import results
from raamsim.runs.arguments import as_count, as_json, as_list, as_name, as_path, as_text, as_texts, refusal
from raamsim.runs.edits import carried_over, fresh_after_edit, why_new_network
from raamsim.runs.figure import Figure, FigureRequest
from raamsim.runs.outputs import check_output
from raamsim.runs.runfile import Notebook, Saved, open_any, write_run
from raamsim.runs.snapshot import Point, Snapshot
from raamsim.runs.variants import variant
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import parse_json, scenario_from
from raamsim.scenario.schema import FORMAT, Scenario
from raamsim.tasks.next_word import NextWordTask
from raamsim.tasks.scores import Breakdown, Scores, share

_POINTS_PER_STAGE = 50
# Most is learned early in a stage, so its start gets this many points for each doubling of the epochs.
_EARLY_POINTS, _EARLY_POINTS_IF_SAMPLED = 8, 2
# Training past the stage's end gets this many points for each doubling of the epochs.
_POINTS_PER_DOUBLING = 10
# Between two points of the curves, at least this many items are trained for each one scored.
_TRAINED_PER_SCORED = 10
# One quick slice of training may make the next slice at most this many times as long.
_MOST_SPEEDUP = 8
# Each slice copies the weights and their moments. A large network's slices are stretched, so that this costs little.
_SECONDS_PER_WEIGHT, _LONGEST_STRETCHED_SLICE = 3e-8, 0.04
# The speed that is assumed until a slice has been timed. It is low, because a slice can't be cut short.
_FIRST_ITEMS_PER_SECOND = 50.0
# The limits on numpy's threads that are in force, one for each run that is training. The runs may end in any order,
# so the last to end undoes the first limit, which remembers the caller's own setting.
_blas_limits: list[Any] = []
_blas_lock = threading.Lock()


class Run:
    """A network in training. Its `snapshot` is replaced as training goes on, and is never changed in place.

    Without `has_curves`, the history holds errors but no scores, which saves a fifth of the time.
    """

    def __init__(self, snapshot: Snapshot, has_curves: bool = True) -> None:
        self.snapshot = snapshot
        # A run that was opened from a file keeps what the student wrote in it.
        self.notebook = Notebook()
        self.path: Path | None = None
        self._has_curves = has_curves
        self._items_per_second = 0.0
        self._timed_for: object = None

    @classmethod
    def of(cls, scenario: Scenario) -> Run:
        return cls(Snapshot.untrained(scenario))

    @property
    def scenario(self) -> Scenario:
        return self.snapshot.scenario

    @property
    def network(self) -> Network:
        return self.snapshot.network

    def train(self, epochs: int | None = None, progress: Callable[[Snapshot], object] | None = None) -> None:
        """Train to the schedule's end or, if given, for `epochs` more, past the end too.

        Without `epochs`, weights that were trained on other word codes or data start afresh.
        `progress` is called about ten times a second.
        """
        epochs = None if epochs is None else as_count(epochs, "epochs")
        if not (progress is None or callable(progress)):
            raise refusal("progress", "a function", progress)
        if epochs is None and self.snapshot.needs_retraining:
            self.snapshot = Snapshot.untrained(self.scenario)
        last = None if epochs is None else self.snapshot.position.epoch + epochs
        with one_blas_thread():
            while not self.has_reached(last):
                self.advance_for(0.1, last)
                if progress:
                    progress(self.snapshot)

    @overload
    def ask(self, text: str, route: str | None = None) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def ask(self, text: Iterable[str], route: str | None = None) -> list[str]: ...
    def ask(self, text: str | Iterable[str], route: str | None = None) -> str | list[str]:
        """Return the network's answer to a text, or a list of answers to a list of texts.

        Unless a route is named, it takes the first route that the text fits.
        """
        answers = answer_texts(self.network, self._queries(text, route))
        return answers[0] if isinstance(text, str) else answers

    def predict(self, text: str) -> dict[str, float]:
        """Return each next word's probability after some first words, the likeliest first. They add up to 1."""
        if not isinstance(self.network.main_task, NextWordTask):
            choices = " or ".join(f'network="{name}"' for name in network_names(NextWordTask))
            raise UserError(f"This network doesn't predict the next word. Make one with {choices}.")
        query = self.network.query(as_text(text, "text"))
        [chances] = predictions(self.network, [query.structure]).tolist()
        words = self.network.language(query.route.target).vocabulary.words
        return dict(sorted(zip(words, chances, strict=True), key=lambda pair: -pair[1]))

    def encode(self, text: str | Iterable[str], route: str | None = None) -> Floats:
        """Return a text's representation, shaped (hidden units,), or a list's, shaped (texts, hidden units)."""
        network, queries = self.network, self._queries(text, route)
        columns = {query.route.source for query in queries}
        spaces = {network.space(column) for column in columns or [self._route(route).source]}
        if len(spaces) > 1:
            raise UserError("These lie on different hidden units, so they make no one matrix. Name a route.")
        matrix = np.zeros((len(queries), spaces.pop().size), np.float32)
        for column in columns:
            places = [at for at, query in enumerate(queries) if query.route.source == column]
            matrix[places] = network.encode(column, [queries[at].structure for at in places])
        return matrix[0] if isinstance(text, str) else matrix

    def decode(self, vector: ArrayLike, port: str | None = None) -> str:
        """Return the text that a representation decodes to. By default, it uses the first route's decoder."""
        route = self.network.spec.reading_route(as_name(port, "port"))
        size = self.network.space(route.source).size
        try:
            values = np.asarray(vector, np.float32)
        except (TypeError, ValueError):
            values = np.zeros(0, np.float32)
        if values.shape != (size,) or not np.isfinite(values).all():
            raise UserError(f"A representation here is a vector of {size} finite numbers.")
        structure = self.network.decode(route, values[None]).structures[0]
        return self.network.language(route.target).show(structure)

    def scores(self) -> Scores:
        """Return each score as (right, total), over the whole corpus."""
        return scores(self.network)

    def probe(self, tag: str, column: str | None = None) -> dict[str, Any]:
        """Measure how well a linear classifier reads a tag: from this network, from it untrained, and by guessing."""
        return probe(self.network, tag, column).as_dict()

    def breakdown(self) -> Breakdown:
        """Return (right, total) by "length", "depth" or a tag, then by the score's name, then by the value."""
        return deepcopy(breakdown(self.network))

    def items(self, route: str | None = None) -> list[results.Record]:
        """Return a dict for each row of the corpus, with the network's output. By default, it uses the first route."""
        return results.items(self.network, self._route(route))

    def weights(self) -> dict[str, Floats]:
        """Return a copy of each layer's matrix, shaped (outputs, inputs), by name, and its biases as "NAME bias"."""
        arrays = {}
        for layer in self.network.layout.layers:
            arrays[layer.name] = self.network.weights.matrix(layer).copy()
            arrays[f"{layer.name} bias"] = self.network.weights.bias(layer).copy()
        return arrays

    def curves(self) -> list[results.Record]:
        """Return a dict for each point of the learning curves, with the share that is right for each score."""
        history, stages = self.snapshot.history, self.network.recipe.stages
        names = dict.fromkeys(name for point in history for name in point.scores)
        records = []
        for epoch, stage, presentations, error, scored, _ in history:
            record = {"epoch": epoch, "stage": stages[stage].name, "presentations": presentations, "error": error}
            records.append(record | {name: share(scored[name]) if name in scored else None for name in names})
        return records

    def word_vectors(self, port: str | None = None) -> dict[str, Floats]:
        """Return the vector that each word sends to the hidden units. By default, for the first port's words."""
        network, port = self.network, as_name(port, "port")
        for column in network.encoded_columns:
            if port in (None, column, network.spec.port_name(column)):
                return dict(zip(network.language(column).vocabulary.words, network.word_vectors(column), strict=True))
        ports = ", ".join(dict.fromkeys(map(network.spec.port_name, network.encoded_columns)))
        raise UserError(f'There is no port "{port}" that takes words in. Those that do are: {ports}.')

    def figure(
        self,
        view: str,
        item: str | None = None,
        *,
        options: str | Iterable[str] = (),
        size: tuple[int, int] = (1000, 560),
        dark: bool = False,
    ) -> Figure:
        """Draw a view as it is now, for a notebook. `options` are the keys of choices in the view's lists."""
        sides = [as_count(side, "Each side of size") for side in as_list(size, "size")]
        if len(sides) != 2:
            raise UserError("size should be a width and a height, in pixels.")
        keys = (options,) if isinstance(options, str) else tuple(as_texts(options, "options"))
        request = FigureRequest(as_text(view, "view"), as_name(item, "item"), (sides[0], sides[1]), bool(dark), keys)
        return Figure(Saved(self.snapshot, self.notebook), request)

    def changed(self, **changes: object) -> Run:
        """Return a new, untrained run.

        Besides any setting, it takes `network`, `recipe`, `design`, `codes`, `curriculum` and `held_out`.
        """
        return warn_about_split(Run(fresh_after_edit(self.snapshot, variant(self.scenario, changes))))

    def __repr__(self) -> str:
        return f"<Run: {self.scenario.name}, {self.scenario.recipe} recipe, epoch {self.snapshot.position.epoch:,}>"

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .raam file. It may replace this run's own file, or a run that holds no student's answers."""
        path = as_path(path, "path")
        check_output(path, "run", continues=self.path, answers=self.notebook.writings)
        write_run(self.snapshot, path, self.notebook)
        self.path = path.resolve()

    def has_reached(self, last_epoch: int | None) -> bool:
        """Say whether training has reached an epoch or, given None, the end of the schedule."""
        snapshot = self.snapshot
        return snapshot.is_finished if last_epoch is None else snapshot.position.epoch >= last_epoch

    def advance_for(self, seconds: float, last_epoch: int | None = None, most_items: int = 2**40) -> None:
        """Train for about this many seconds, but not past the next point of the curves."""
        before = self.snapshot.position
        if self._timed_for != (self.network.layout, before.stage):
            self._timed_for, self._items_per_second = (self.network.layout, before.stage), _FIRST_ITEMS_PER_SECOND
        seconds = max(seconds, min(_SECONDS_PER_WEIGHT * self.network.layout.size, _LONGEST_STRETCHED_SLICE))
        self.advance(min(int(self._items_per_second * seconds) + 1, most_items), last_epoch)
        after = self.snapshot.position
        if after.seconds > before.seconds:
            speed = (after.presentations - before.presentations) / (after.seconds - before.seconds)
            self._items_per_second = min(speed, _MOST_SPEEDUP * self._items_per_second)

    def advance(self, items: int, last_epoch: int | None = None) -> None:
        """Train on this many more items, in whole batches, but not past the next point of the curves."""
        self._enter_stage()
        snapshot = self.snapshot
        position = snapshot.position
        program = snapshot.network.training(position.stage)
        next_check, next_point = self._next_stops(len(program))
        epochs = min(next_point - position.stage_epoch, (position.cursor + items) // len(program) + 1)
        if last_epoch is not None:
            epochs = min(epochs, last_epoch - position.epoch)
        Learner.warm_up()
        started = time.perf_counter()
        learner = snapshot.learner.copy()
        played = learner.train(
            program, snapshot.method, snapshot.schedule(epochs), snapshot.stage_seed, position.cursor, items
        )
        if learner.has_diverged() or not np.isfinite(played.errors).all():
            raise Diverged(
                f"The weights grew too large in epoch {position.epoch + 1:,}, so training "
                "stopped and the last good ones are kept. Lower the rate or the momentum."
            )
        whole_epochs, cursor = divmod(position.cursor + played.items, len(program))
        position = position._replace(
            stage_epoch=position.stage_epoch + whole_epochs,
            cursor=cursor,
            epoch=position.epoch + whole_epochs,
            presentations=position.presentations + played.items,
            steps=position.steps + played.steps,
            seconds=position.seconds + time.perf_counter() - started,
            error_sum=position.error_sum + float(played.errors.sum()),
            error_items=position.error_items + played.items,
        )
        snapshot = replace(snapshot.having_learned(learner), position=position)
        if position.stage_epoch in (next_check, next_point) or position.epoch == last_epoch:
            snapshot = with_point(snapshot, self._has_curves)
        if position.stage_epoch == next_check and _meets_goal(snapshot):
            snapshot = replace(snapshot, position=snapshot.position._replace(met_goal=True))
        self.snapshot = snapshot
        self._enter_stage()

    def _route(self, name: str | None) -> Route:
        """Return the route of this name, or else the first."""
        name = as_name(name, "route")
        return self.network.route(name) if name else self.network.routes[0]

    def _queries(self, text: str | Iterable[str], route: str | None) -> list[Query]:
        """Read a text, or a list of texts. An error in a list says which item is at fault."""
        self._route(route)  # Refuses an unknown route here, so that the message doesn't blame an item.
        if isinstance(text, str):
            return [self.network.query(text, route)]
        queries = []
        for number, item in enumerate(as_texts(text), 1):
            with naming(f"Item {number}"):
                queries.append(self.network.query(item, route))
        return queries

    def _enter_stage(self) -> None:
        """Start the curves, and move on from a stage that is over."""
        snapshot = self.snapshot if self.snapshot.history else with_point(self.snapshot, self._has_curves)
        position = snapshot.position
        is_over = position.met_goal or position.stage_epoch >= snapshot.stage_length
        if is_over and not snapshot.is_finished:
            position = position._replace(stage=position.stage + 1, stage_epoch=0, cursor=0, met_goal=False)
            snapshot = replace(snapshot, position=position)
        self.snapshot = snapshot

    def _next_stops(self, items: int) -> tuple[int, int]:
        """Return the stage's next epoch at which its goal is checked, and the next at which the curves get a point.

        The checks decide where a stage ends, and so they affect the weights. The points don't, and may come sooner.
        """
        snapshot = self.snapshot
        now, length = snapshot.position.stage_epoch, snapshot.stage_length
        scored = len(snapshot.network.split.sample(SAMPLE))
        affordable = max(1, _TRAINED_PER_SCORED * scored // items)
        has_goal = snapshot.stage.until and not snapshot.is_finished
        if now >= length:
            interval = max(affordable, _spacing(now, _POINTS_PER_DOUBLING))
        else:
            interval = affordable if has_goal else max(affordable, length // _POINTS_PER_STAGE)
        doubled = 2 ** now.bit_length() if now < interval else 2 * now
        check = min(doubled, _next_multiple(now, interval))
        if now >= length:
            return check, check
        check = min(check, length)
        early = _spacing(now, _EARLY_POINTS if scored < SAMPLE else _EARLY_POINTS_IF_SAMPLED)
        if not self._has_curves or early >= interval:
            return check, check
        point = min(_next_multiple(now, early), length)
        return (check, min(check, point)) if has_goal else (point, point)


def warn_about_split(run: Run, calls_deep: int = 1) -> Run:
    """Warn, at the line of the program that called raamsim, if the run's test is not what it seems to be."""
    for notice in run.snapshot.split_notices:
        warnings.warn(notice, stacklevel=calls_deep + 2)
    return run


def _spacing(epoch: int, points_per_doubling: int) -> int:
    """Return the number of epochs between two points, which doubles whenever the epoch does."""
    return max(1, (1 << epoch.bit_length()) // (2 * points_per_doubling))


def _next_multiple(epoch: int, interval: int) -> int:
    return (epoch // interval + 1) * interval


def with_point(snapshot: Snapshot, is_scored: bool = True) -> Snapshot:
    """Return the snapshot with a point for its present error and scores added to the curves."""
    position = snapshot.position
    error = position.error_sum / position.error_items if position.error_items else None
    sampled = scores(snapshot.network, SAMPLE) if is_scored or snapshot.stage.until else {}
    distances = mean_distances(snapshot.network) if is_scored else None
    point = Point(position.epoch, position.stage, position.presentations, error, sampled, distances)
    position = position._replace(error_sum=0.0, error_items=0)
    return replace(snapshot, position=position, history=(*snapshot.history, point))


def _meets_goal(snapshot: Snapshot) -> bool:
    """Say whether the stage has met its goal. The last point's sample is checked first, and then every item."""
    name = f"train.{snapshot.stage.until}"
    return share(snapshot.history[-1].scores.get(name, (0, 0))) == 1 and share(scores(snapshot.network)[name]) == 1


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep numpy's matrix products on one thread, and restore the caller's setting afterwards.

    After each product, numpy's other threads would spin for a while, on the cores that training needs.
    """
    with _blas_lock:
        _blas_limits.append(_libraries().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _blas_lock:
            _blas_limits.pop().restore_original_limits()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def open_run(source: str | PathLike[str] | Mapping[str, Any], changes: Mapping[str, object]) -> Run:
    """Open a built-in name, a file or a dict, with the `changes` that `variant` takes.

    A saved run keeps its weights, so a change that needs a new network is refused.
    """
    if isinstance(source, Mapping):
        content = {"format": FORMAT} | as_json(source, "the scenario")
        return Run.of(variant(scenario_from(parse_json(json.dumps(content).encode())), changes))
    if not isinstance(source, str | PathLike) or "\0" in str(source):
        raise refusal("source", "a built-in name, a path or a dict", source)
    snapshot, notebook = open_any(source)
    scenario = variant(snapshot.scenario, changes)
    if scenario != snapshot.scenario:
        fresh = Snapshot.untrained(scenario)
        if snapshot.is_trained and (reason := why_new_network(snapshot, fresh)):
            raise UserError(f"{source} is already trained, and {reason}. Start from its scenario instead.")
        snapshot = carried_over(snapshot, fresh) if snapshot.is_trained else fresh
    run = Run(snapshot)
    run.notebook = notebook
    run.path = None if source in catalogue.names() else Path(source).resolve()
    return run
