"""A task is some data, and what counts as right for it. It knows no network."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from raamsim.data.corpus import Dataset, Mask
from raamsim.data.text import counted, excerpt, listed
from raamsim.data.training_data import BOTH, MAPPED, REPRODUCED, ByWord, TrainingData, TrainingRow
from raamsim.data.trees import Structure, leaves, map_words

Rows = NDArray[np.int64]
Chances = NDArray[np.floating]
Status = Literal["trained on", "part of a trained item", "not trained on yet", "held out", "new"]
# Any random split may leave a rare word out of training. That is worth a notice from this share of the unseen items.
_SHARE_BY_CHANCE = 0.05


class Split:
    """The rows whose items are `reproduced` in training, and those whose columns are `mapped` to each other.

    A row that is not both is kept back: it is held out, or the stages of training never present it.
    """

    def __init__(self, dataset: Dataset, reproduced: Mask, mapped: Mask, codes: ByWord) -> None:
        self.dataset = dataset
        self.reproduced, self.mapped = reproduced, mapped
        self.kept_back: Mask = ~(reproduced & mapped)
        structures = dataset.structures

        def list_rows() -> Iterable[TrainingRow]:
            roles = np.where(mapped, np.where(reproduced, BOTH, MAPPED), REPRODUCED).tolist()
            rows = zip(zip(*structures.values(), strict=True), roles, strict=True)
            return compress(rows, (reproduced | mapped).tolist())

        sentences = [column for column in structures if not dataset.languages[column].is_tree]
        self.training_data = TrainingData(codes, list_rows, sentences)
        order = np.random.default_rng(0).permutation(len(dataset))
        self._shuffled_sides = order[self.kept_back[order]], order[~self.kept_back[order]]

    def sample(self, most: int | None) -> Rows:
        """Return up to `most` rows from each side of the split, or all rows. They are the same every time."""
        return np.sort(np.concatenate([rows[:most] for rows in self._shuffled_sides]))


class Solver(Protocol):
    """Whatever is marked on a task: a network, or a baseline."""

    def outputs(self, task: Task, rows: Rows) -> Iterable[Any]:
        """Return the output for each row, in the form that the task asks for. That is usually a structure."""


class Baseline(NamedTuple):
    """A solver that needs no network. `output` gives its output for an item."""

    name: str
    output: Callable[[Structure], Any]

    def outputs(self, task: Task, rows: Rows) -> Iterable[Any]:
        items = task.dataset.structures[task.item_column]
        return (self.output(items[row]) for row in rows.tolist())


@dataclass(frozen=True)
class Outcome:
    """The marks of some rows: for each, the input, the solver's output, and whether that counts as right.

    Where no output can be called wrong, `probabilities` says how likely the solver found each row's words.
    """

    rows: Rows
    inputs: list[Structure]
    outputs: list[Structure]
    right: Mask
    probabilities: Chances | None = None


class Task:
    """Asks for the item of the `target` column, given the item of the `source` column. Only an exact match is right.

    `name` is that of its route. `reproduced` lists the columns whose items the source's encoder also learns to
    give back, with all their parts.
    """

    score_name: str
    verb: str
    success = "exactly right"
    # What the scores count, if that is not what a user asks with.
    counted_noun = ""
    # How to read a table of its results, where that needs saying.
    key = ""
    baseline_title = "always the same answer"
    # Whether an output can be called wrong.
    has_verdicts = True
    # Whether each output is a single word.
    is_one_word = False

    def __init__(self, name: str, split: Split, source: str, target: str, reproduced: Sequence[str] = ()) -> None:
        self.name, self.split, self.dataset = name, split, split.dataset
        self.source, self.target = source, target
        self.reproduced = reproduced
        self.item_column = source  # The column whose items the scores count.

    @cached_property
    def usable(self) -> Mask:
        """The rows that have both an input and an answer."""
        return self.dataset.filled[self.source] & self.dataset.filled[self.target]

    def sample(self, most: int | None) -> Rows:
        """Return the usable rows of the split's sample."""
        rows = self.split.sample(most)
        return rows[self.usable[rows]]

    @cached_property
    def noun(self) -> str:
        """The word for one of its inputs, such as "sentence" or "tree"."""
        language = self.dataset.languages[self.source]
        return "tree" if language.is_tree else "item" if language.notation.letters else self._noun_for_words()

    def _noun_for_words(self) -> str:
        return "sentence"

    # What counts as right.

    def right_answers(self, given: Structure) -> list[Structure]:
        """List every right output for an input. If the data doesn't say, there are none."""
        answers = self.dataset.structures[self.target]
        return list(dict.fromkeys(answers[row] for row in self.dataset.rows_of(self.source, given) if answers[row]))

    def mark(self, solver: Solver, rows: Rows) -> Outcome:
        """Judge a solver on some usable rows. Where the data has several answers for an input, any is right."""
        inputs, answers = self.dataset.structures[self.source], self.dataset.structures[self.target]
        outputs = list(solver.outputs(self, rows)) if len(rows) else []
        right = [
            output == answers[row] or output in self._several_answers.get(inputs[row], ())
            for row, output in zip(rows.tolist(), outputs, strict=True)
        ]
        return Outcome(rows, [inputs[row] for row in rows.tolist()], outputs, np.array(right, bool))

    def remark(self, solver: Solver, rows: Rows) -> str:
        """Sum up some rows where there are no verdicts to count."""
        return ""

    def is_near_miss(self, row: int, output: Structure) -> bool:
        """Say whether an output has just one wrong word, or a wrong subject with a verb that agrees with it.

        The second is a sentence of the corpus whose tags differ in `subject` alone.
        """
        tags, wanted = self.dataset.tags, self.dataset.structures[self.target][row]
        if output == wanted or self.is_one_word:
            return False
        is_same_shape = map_words(output, lambda _: "") == map_words(wanted, lambda _: "")
        if is_same_shape and sum(map(str.__ne__, leaves(output), leaves(wanted))) == 1:
            return True
        others = [values for tag, values in tags.items() if tag != "subject"]
        twins = self.dataset.rows_of(self.target, output) if "subject" in tags else []
        return any(all(values[twin] == values[row] for values in others) for twin in twins)

    def table_mark(self, output: Structure) -> str:
        """Return Chrisman's mark for a wrong output: * if it is a training item, and + if it is another item."""
        rows = self.dataset.rows_of(self.target, output)
        if not rows or self.is_one_word:
            return ""
        return "*" if self.split.mapped[rows].any() else "+"

    @cached_property
    def baseline(self) -> Baseline | None:
        """The simplest rival that a network should beat."""
        answers = self.dataset.structures[self.target]
        counts = Counter(compress(answers, (self.usable & self.split.mapped).tolist()))
        usual = counts.most_common(1)[0][0] if counts else ()
        text = self.dataset.languages[self.target].show(usual)
        return Baseline(f"always saying {excerpt(text, 12)}", lambda _: usual)

    @cached_property
    def _several_answers(self) -> dict[Structure, set[Structure]]:
        inputs, answers = self.dataset.structures[self.source], self.dataset.structures[self.target]
        if len(set(inputs)) == len(inputs):
            return {}
        by_input = defaultdict(set)
        for given, answer in compress(zip(inputs, answers, strict=True), self.usable.tolist()):
            by_input[given].add(answer)
        return by_input

    # What training has taught, and so what can't count as unseen.

    @cached_property
    def unseen(self) -> Mask:
        """The usable rows whose item is never trained on, in any row or as part of one."""
        unseen = self.split.kept_back & self.usable
        unseen[self.taught(self.split.training_data, np.flatnonzero(unseen))] = False
        return unseen

    def status(self, learned: Sequence[TrainingData], given: Structure) -> Status:
        """Say whether an input has been taught to weights that have `learned` from some data."""
        if any(self.has_item(data, given) for data in learned):
            return "trained on"
        if any(self.covers(data, given) for data in learned):
            return "part of a trained item"
        if self.has_item(self.split.training_data, given):
            return "not trained on yet"
        return "held out" if self.is_in_data(given) else "new"

    def taught(self, data: TrainingData, rows: Rows) -> Rows:
        """Return those of the rows whose item `data` teaches."""
        items = self.dataset.structures[self.source]
        return np.array([row for row in rows.tolist() if self.covers(data, items[row])], np.int64)

    def has_item(self, data: TrainingData, given: Structure) -> bool:
        """Say whether `data` teaches an answer to this very input."""
        return data.has_input(self.source, self.target, given)

    def is_in_data(self, given: Structure) -> bool:
        """Say whether the data has an answer to this input, in a row that is trained on or in any other."""
        return any(self.dataset.filled[self.target][row] for row in self.dataset.rows_of(self.source, given))

    def has_part(self, data: TrainingData, given: Structure) -> bool:
        """Say whether this is the start of a sentence, or a subtree, that is reproduced on the way to the whole."""
        has = data.has_subtree if self.dataset.languages[self.source].is_tree else data.has_prefix
        return any(has(column, given) for column in self.reproduced)

    def covers(self, data: TrainingData, given: Structure) -> bool:
        """Say whether `data` teaches an answer to this input in any way."""
        return self.has_item(data, given)

    def split_notices(self, is_drawn: bool, is_chosen: bool) -> list[str]:
        """Say what may surprise a user who had the held-out items drawn at random, or who chose them."""
        held_out = self.dataset.held_out & self.usable
        held, learned = int(held_out.sum()), int((held_out & ~self.unseen).sum())
        why = "training teaches the same input, in another row or as part of a longer item"
        notices = []
        if (is_drawn or held) and not self.unseen.any():
            advice = f"For every held-out item, {why}. Use a rule to choose the test items instead."
            cause = advice if held else "The split picks no item."
            notices.append(f"Nothing is unseen, so there is no test score. {cause}")
        elif learned:
            notices.append(f"Of {counted(held, 'held-out item')}, {learned:,} can't count as unseen: {why}.")
        if skipped := int((self.unseen & ~self.dataset.held_out).sum()):
            notices.append(f"Items that no stage trains on count as unseen: {counted(skipped, 'item')}.")
        words = self.untaught_words(self.unseen, self.split.mapped)
        rows, untaught = np.flatnonzero(self.unseen).tolist() if words else [], set(words)
        columns = [self.dataset.structures[column] for column in (self.item_column, self.target)]
        having = sum(any(not untaught.isdisjoint(leaves(items[row])) for items in columns) for row in rows)
        if having and (is_chosen or having >= _SHARE_BY_CHANCE * len(rows)):
            how = "never trained on in this task" if self.split.reproduced[self.unseen].any() else "never trained on"
            share = f"{having:,} of {counted(len(rows), 'unseen item')}"
            notices.append(f"In {share}, there is a word that is {how}: {listed(words)}.")
        return notices

    def untaught_words(self, unseen: Mask, trained: Mask) -> list[str]:
        """List the words of the `unseen` rows that no `trained` row has in the same language."""
        languages, columns = self.dataset.languages, list(dict.fromkeys([self.item_column, self.target]))
        untaught: dict[str, None] = {}
        for column in columns if unseen.any() else ():
            alike = [other for other in columns if languages[other] is languages[column]]
            known = set().union(*(self._words(other, trained) for other in alike))
            untaught |= {word: None for word in self._words(column, unseen) if word not in known}
        return list(untaught)

    def _words(self, column: str, rows: Mask) -> Iterator[str]:
        items = compress(self.dataset.structures[column], rows.tolist())
        return chain.from_iterable(map(leaves, items) if self.dataset.languages[column].is_tree else items)  # type: ignore[arg-type]


class TranslateTask(Task):
    """Maps a sentence or a tree to another."""

    score_name, verb = "translate", "Translated"


class AnswerTask(Task):
    """Answers a question in one word."""

    score_name, verb = "answer", "Answered"
    is_one_word = True

    def _noun_for_words(self) -> str:
        return "question" if max(map(len, self.dataset.structures[self.source])) > 1 else "word"


class GiveBackTask(Task):
    """Reproduces the input, which is called auto-association."""

    score_name, verb = "autoassociate", "Reproduced"
    baseline = None

    def _noun_for_words(self) -> str:
        return "sentence" if len(self.dataset.structures) > 1 else "sequence"

    def right_answers(self, given: Structure) -> list[Structure]:
        return [given]

    def has_item(self, data: TrainingData, given: Structure) -> bool:
        return any(data.has_item(column, given) for column in self.reproduced)

    def covers(self, data: TrainingData, given: Structure) -> bool:
        return self.has_item(data, given) or self.has_part(data, given)
