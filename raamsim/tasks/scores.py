"""Adding up marks into scores: in all, for each route, and broken down by length, depth or a tag."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from raamsim.data.corpus import Mask
from raamsim.tasks.task import AnswerTask, GiveBackTask, Outcome, Rows, Task, TranslateTask

_NAME = r"^(confluence|(train|test)\.(autoassociate|translate|answer)(\..+)?)$"
Count = Annotated[int, Field(ge=0, lt=2**62)]
Score = tuple[Count, Count]  # How many are right, and out of how many.
Scores = dict[Annotated[str, Field(pattern=_NAME)], Score]
Outcomes = Mapping[Task, Outcome]
LENGTH, DEPTH = "length", "depth"
# By aspect (length, depth or a tag), then by the score's name, then by the aspect's value.
Breakdown = dict[str, dict[str, dict[str, Score]]]


def share(score: Score) -> float:
    """Return the share that is right, from 0 to 1."""
    return score[0] / score[1] if score[1] else 0.0


def score_title(name: str, tasks: Iterable[Task] = ()) -> str:
    """Put a score's name in plain words. If the tasks are given, their own words are used."""
    if name == "confluence":
        return "Confluence"
    split, kind, *route = name.split(".", 2)
    verbs = {task.score_name: task.verb for task in (GiveBackTask, TranslateTask, AnswerTask)}
    verbs |= {task.score_name: task.verb for task in tasks}
    subject = route[0] if route else verbs[kind]
    return f"{subject}, trained" if split == "train" else f"{subject}, unseen"


def tally(outcomes: Outcomes) -> Scores:
    """Return each route's own score and their sums, for the trained items and for the unseen ones."""
    scores: Scores = {}
    for name, _, _, right in _contributions(outcomes):
        before = scores.get(name, (0, 0))
        scores[name] = before[0] + int(right.sum()), before[1] + len(right)
    return scores


def _contributions(outcomes: Outcomes) -> Iterator[tuple[str, Task, Rows, Mask]]:
    """Yield a score's name, a task that counts towards it, the rows that count, and whether each is right."""
    for split in ("train", "test"):
        for task, outcome in outcomes.items():
            in_split = task.unseen[outcome.rows] == (split == "test")
            if in_split.any():
                for name in (f"{split}.{task.score_name}", f"{split}.{task.score_name}.{task.name}"):
                    yield name, task, outcome.rows[in_split], outcome.right[in_split]


def in_order(values: Iterable[str]) -> list[str]:
    """Return each value once: numbers in rising order, and anything else in the order in which it first comes."""
    distinct = list(dict.fromkeys(values))
    if all(value.isdecimal() for value in distinct):
        distinct.sort(key=lambda digits: (len(digits), digits))
    return distinct


class Aspects:
    """The ways of breaking down the scores of some tasks: by an item's length, by its depth, and by each tag.

    `tags` has each tag by its name as an aspect. One that is itself called "length" becomes "length (tag)".
    """

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._dataset = tasks[0].dataset
        self._columns = list(dict.fromkeys(task.item_column for task in tasks))
        self.tags: dict[str, str] = {}
        for tag in self._dataset.corpus.tags:
            aspect = tag
            while aspect in (LENGTH, DEPTH) or (aspect != tag and aspect in self._dataset.corpus.tags):
                aspect += " (tag)"
            self.tags[aspect] = tag
        self.names = [LENGTH, DEPTH, *self.tags]

    def values(self, aspect: str) -> list[str]:
        """Return the values that an aspect has in the corpus, in order."""
        return self._groupings[aspect][0]

    def break_down(self, outcomes: Outcomes) -> Breakdown:
        """Split up each score by each aspect. The parts add up to the whole that `tally` gives."""
        parts = list(_contributions(outcomes))
        result: Breakdown = {}
        for aspect, (values, places) in self._groupings.items():
            counts: dict[str, Rows] = {}
            for name, task, rows, is_right in parts:
                at = places[task.item_column][rows]
                both = np.array([np.bincount(some, minlength=len(values)) for some in (at[is_right], at)])
                counts[name] = counts.get(name, 0) + both
            result[aspect] = {
                name: {values[at]: (int(right[at]), int(total[at])) for at in np.flatnonzero(total).tolist()}
                for name, (right, total) in counts.items()
            }
        return result

    @cached_property
    def _groupings(self) -> dict[str, tuple[list[str], dict[str, Rows]]]:
        """For each aspect: its values in order and, for each column, the place among them of each row's value."""
        groupings, sizes = {}, {LENGTH: self._dataset.lengths, DEPTH: self._dataset.depths}
        for aspect in self.names:
            if aspect in sizes:
                cells = {column: list(map(str, sizes[aspect](column))) for column in self._columns}
            else:
                cells = dict.fromkeys(self._columns, self._dataset.corpus.cells(self.tags[aspect]))
            values = in_order(value for own in cells.values() for value in own)
            place = {value: at for at, value in enumerate(values)}
            groupings[aspect] = values, {column: np.array([place[cell] for cell in cells[column]]) for column in cells}
        return groupings
