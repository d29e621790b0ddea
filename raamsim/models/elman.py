"""Elman's network, which predicts the next word from a word and the context, and what Elman measured in it."""

from collections import defaultdict
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np

from raamsim.data.corpus import ItemSource
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats
from raamsim.engine.program import Item, Program
from raamsim.engine.tape import Tape, Vector
from raamsim.importing.corpora import Imported
from raamsim.models.common.defaults import predicting, stream_and_epochs
from raamsim.models.common.groups import Group, Move, Place
from raamsim.models.common.kind import Architecture, Measurements, NetworkKind
from raamsim.models.common.network import Blueprint
from raamsim.models.common.predicting import PredictingNarrator, PredictingNetwork
from raamsim.models.common.settings import Recipe, setting
from raamsim.models.common.specs import NextWordSpec, words_of
from raamsim.models.common.trace import Step
from raamsim.models.common.trace_reader import Blank, Copied, Cycle
from raamsim.tasks.next_word import NEXT, SO_FAR, NextWordTask, WordClasses


class ElmanSpec(NextWordSpec):
    """Elman's network. Each word of the sentences has an input unit and an output unit."""

    kind: Literal["elman"]


class ElmanRecipe(Recipe):
    run_up: int = setting(
        2,
        "Run-up",
        "Before whatever it is asked, the network hears this many words, which set its context. "
        "Under the quick recipe, so it does before each training sentence.",
        "elman",
        "first weights",
        ge=1,
        le=20,
    )


FIRST_CONTEXT = 0.5
RUN_UP = "earlier words"
_SENTENCES_HEARD, _USES_AVERAGED = 3_000, 60


class Elman(PredictingNetwork):
    """One layer joins each word to the context, which is a copy of the last hidden pattern."""

    spec: ElmanSpec
    recipe: ElmanRecipe

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        words, size = self.words.words, self.hidden.size
        # The run-up to whatever is asked: the longest sentence, which is surely over, said again and again.
        trained = [self.sentences[row] for row in np.flatnonzero(~self.dataset.held_out)]
        self.run_up = (max(trained, key=len) * self.recipe.run_up)[-self.recipe.run_up :]

        names = (*words, *(f"#{unit + 1}" for unit in range(size)))
        self.input = Group("word and context", "input", 0, (("word", len(words)), ("context", size)), names)
        self.hidden_layer = self.add_layer("input to hidden", self.input, self.hidden, len(words))
        self.add_read_out("hidden to next word", label=NEXT, centred=True)
        self.copies = [Move(Place(self.hidden), Place(self.input, 1))]
        self._first_context = self.constants.add(np.full(size, FIRST_CONTEXT))

    def word_vectors(self, column: str) -> Floats:
        """Return each word's mean hidden pattern over its uses. A word that no sentence has is heard by itself."""
        return self.mean_patterns("all", [self.uses.get(word) or [(*self.run_up, word)] for word in self.words.words])

    @property
    def uses(self) -> dict[str, list[Structure]]:
        """For each word of the sentences, commonest first: what had been heard at some of its uses in a stream."""

        def collect() -> dict[str, list[Structure]]:
            found = defaultdict(list)
            for before, sentence, _ in self.passages(self.drawn(self.dataset.filled[NEXT], _SENTENCES_HEARD)):
                for at, word in enumerate(sentence):
                    found[str(word)].append(before + sentence[: at + 1])
            return {word: found[word][:_USES_AVERAGED] for word in sorted(found, key=lambda word: -len(found[word]))}

        return self.cached("uses", collect)

    def mean_patterns(self, name: str, groups: list[list[Structure]]) -> Floats:
        """Average the hidden patterns that each group of word sequences leaves. `name` stands for the groups."""

        def hearing(heard: Structure) -> Item:
            tape = self.forward_tape(("hearing", len(heard)), lambda tape: self.hear(tape, len(heard), run_up=0)[-1])
            return tape, self.numbers(heard)

        items = (hearing(heard) for group in groups for heard in group)
        program = self.cached(("uses", name), lambda: Program(self.constants, list(items)))
        patterns = program.evaluate(self.weights, self.hidden.size)
        ends = np.cumsum([len(group) for group in groups])
        return np.array([some.mean(axis=0) for some in np.split(patterns, ends[:-1])])

    def record_sentence(self, run_up: int, length: int, weight: float) -> Tape:
        """In Elman's own training, the context is never reset, and the weights change after every word."""
        if self.method.is_end_to_end:
            return super().record_sentence(run_up, length, weight)
        tape = Tape(self.layout.layers)
        hidden = tape.recall(self.hidden.size)
        for slot in range(length):
            hidden = tape.apply(self.hidden_layer, tape.join(tape.fetch(self.word_codes, slot), hidden))
            if slot == length - 1:
                tape.remember(hidden)
            self.compare_answer(tape, hidden, slot + 1, weight)
            tape.learn()
        tape.steps = length
        return tape

    def hear(self, tape: Tape, length: int, run_up: int) -> list[Vector]:
        hidden, patterns = tape.fetch(self._first_context), []
        for slot in range(run_up + length):
            if slot == run_up:
                tape.events.clear()  # The run-up only sets the context, so no view steps through it.
            if slot >= run_up:
                number, place = slot - run_up, Place(self.input, 1)
                context = Copied(place, number - 1) if number else Blank(place, RUN_UP)
                tape.record(Cycle.of_word(SO_FAR, number, self.input, context))
            if not self.method.is_end_to_end:
                hidden = tape.detach(hidden)
            learns = self.method.is_end_to_end or slot == run_up + length - 1
            hidden = tape.apply(self.hidden_layer, tape.join(tape.fetch(self.word_codes, slot), hidden), learns=learns)
            patterns.append(hidden)
        return patterns[run_up:]


MOST_WORDS = 40
LINKAGE = "ward"
_CONTROLLED = "words.beside_classmate", "words.first_split", "new_word.rank"


class WordPatterns(NamedTuple):
    """Some words, and their mean hidden patterns, shaped (words, hidden units)."""

    words: list[str]
    means: Floats

    def ranked(self, pattern: Floats) -> list[tuple[str, float]]:
        """Return each word with its distance from a pattern, the nearest first."""
        distances = np.linalg.norm(self.means - pattern, axis=1).tolist()
        return sorted(zip(self.words, distances, strict=True), key=lambda pair: pair[1])

    def nearest(self) -> dict[str, str]:
        """Return the nearest other word to each word."""
        apart = np.linalg.norm(self.means[:, None] - self.means, axis=2)
        np.fill_diagonal(apart, np.inf)
        return {word: self.words[at] for word, at in zip(self.words, apart.argmin(axis=1), strict=True)}


def commonest(network: Elman) -> list[str]:
    """List the words that the pictures have room for, in the vocabulary's order."""
    chosen = set(islice(network.uses, MOST_WORDS))
    return [word for word in network.words.words if word in chosen]


def word_patterns(network: Elman) -> WordPatterns:
    """Return the commonest words, each with its hidden pattern averaged over its uses."""

    def average() -> WordPatterns:
        words = commonest(network)
        return WordPatterns(words, network.mean_patterns("commonest", [network.uses[word] for word in words]))

    return network.cached_for_weights("word patterns", average)


def are_classmates(classes: WordClasses, word: str, other: str) -> bool:
    """Say whether two different words have a class in common."""
    return word != other and not set(classes.get(word, ())).isdisjoint(classes.get(other, ()))


def beside_classmate(patterns: WordPatterns, classes: WordClasses) -> dict[str, bool]:
    """Say, for each word that has a classmate, whether its nearest word is one."""
    return {
        word: are_classmates(classes, word, nearest)
        for word, nearest in patterns.nearest().items()
        if any(are_classmates(classes, word, other) for other in patterns.words)
    }


def new_word(network: Elman) -> str | None:
    """Return a spare word that no sentence uses, if there is one."""

    def find() -> str | None:
        used = {word for sentence in network.sentences for word in sentence}
        return next((word for word in network.spec.spare_words if word not in used), None)

    return network.cached("new word", find)


def stand_in_pattern(network: Elman, new: str, old: str) -> Floats:
    """Return the new word's mean pattern when it is put wherever the old word stood."""
    replaced = [tuple(new if word == old else word for word in heard) for heard in network.uses[old]]
    return np.asarray(network.mean_patterns(f"{new} {old}", [replaced])[0])


def measure(network: Elman, source: ItemSource) -> Measurements:
    """Measure the predictions and the words' patterns. The untrained network is the control for the patterns."""
    untrained = _measure_words(network.with_weights(network.first_weights()))
    controls = {f"{name}.untrained": untrained[name] for name in _CONTROLLED if name in untrained}
    # How near the guesses are to the truth, and how likely they find the words that came.
    task = network.next_word
    numbers = {
        "prediction.overlap": task.mean_overlap(network),
        "prediction.overlap_by_frequency": task.mean_overlap(task.by_frequency),
    }
    for split, chosen in (("train", ~task.unseen), ("test", task.unseen)):
        rows = np.flatnonzero(chosen & task.usable)
        if len(rows) and not task.has_verdicts:
            names = [f"probability.{split}{rival}" for rival in ("", ".by_frequency", ".by_bigrams")]
            numbers |= zip(names, task.mean_probabilities(network, rows), strict=True)
    return numbers | _measure_words(network) | controls


def _measure_words(network: Elman) -> Measurements:
    """Measure how well the words' patterns, and a new word's pattern, follow the grammar's classes."""
    numbers: Measurements = {}
    patterns, classes = word_patterns(network), network.next_word.word_classes
    if judged := beside_classmate(patterns, classes):
        numbers |= {"words.beside_classmate": sum(judged.values()), "words.with_classmate": len(judged)}
    broad, present = network.spec.broad_classes.values(), {name for names in classes.values() for name in names}
    if len(broad) == 2 and all(map(present.intersection, broad)) and len(patterns.words) > 1:
        numbers["words.first_split"] = _first_split(patterns, classes, set(next(iter(broad))))
    if new := new_word(network):
        # The new word takes the place of every word in turn. The first is the one that the view starts with.
        landed = {old: list(dict(patterns.ranked(stand_in_pattern(network, new, old)))) for old in patterns.words}
        numbers["new_word.rank"] = landed[patterns.words[0]].index(patterns.words[0]) + 1
        at_home = [near[0] == old or are_classmates(classes, old, near[0]) for old, near in landed.items()]
        if classes:
            numbers |= {"new_word.in_class": int(at_home[0]), "new_word.in_class_of_all": sum(at_home)}
    return numbers


def _first_split(patterns: WordPatterns, classes: WordClasses, broad_class: set[str]) -> int:
    """Count the words that the cluster tree's first split puts on the side of their broad class, such as nouns."""
    from scipy.cluster.hierarchy import linkage, to_tree  # Imported late, to keep the launch under one second.

    side = set(to_tree(linkage(patterns.means, LINKAGE)).left.pre_order())
    is_outside = [broad_class.isdisjoint(classes.get(word, ())) for word in patterns.words]
    agreeing = sum((at in side) == outside for at, outside in enumerate(is_outside))
    return max(agreeing, len(patterns.words) - agreeing)


class ElmanNarrator(PredictingNarrator):
    def explain_encoding(self, step: Step, is_last: bool) -> None:
        super().explain_encoding(step, is_last)
        origin = "is a copy of the last hidden pattern" if step.moves else "was left by the end of an earlier sentence"
        step.detail = f"The word enters beside the context, which {origin}."


_SPARE_WORDS = "newword", "newword2", "newword3"
_SPARE_LETTERS = "#", "@", "§"


def design(data: Imported) -> dict[str, Any]:
    column, (stream, epochs) = data.corpus.columns[0], stream_and_epochs(data)
    known = words_of(data.corpus, column, data.notation)
    spare = [word for word in (_SPARE_LETTERS if data.notation.letters else _SPARE_WORDS) if word not in known][:1]
    paper = {"task": "answer", "epochs": epochs, "rate": 0.1, "momentum": 0}
    # Real sentences are few for their words, and would be learned by rote.
    rate, decay = (0.005, 0) if data.grammar else (0.002, 0.1)
    quick = {"task": "answer", "epochs": epochs, "rate": rate, "fade": 0.5}
    return {
        "network": predicting("elman", data) | {"spare_words": spare},
        "settings": {"hidden": 150, "stream": stream},
        "recipes": {
            "paper": {"weight_range": 0.5, "run_up": 16, "stages": [paper]},
            "quick": {"batch": 8, "decay": decay, "stages": [quick]},
        },
    }


_TITLE = "Sentences: Elman's network predicts the next word"
ELMAN = NetworkKind(
    name="elman",
    spec=ElmanSpec,
    network=Elman,
    tasks=(NextWordTask,),
    recipe=ElmanRecipe,
    narrator=ElmanNarrator,
    measure=measure,
    architectures=(Architecture.usual("elman", _TITLE, NextWordTask, design),),
)
