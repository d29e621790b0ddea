"""Elman's network: a word and the context give the hidden pattern, which predicts the next word."""

from collections import defaultdict
from typing import Literal

import numpy as np

from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats
from raamsim.engine.program import Item, Program
from raamsim.engine.tape import Tape, Vector
from raamsim.models.common.events import Blank, Copied, Cycle
from raamsim.models.common.groups import Group, Move, Place
from raamsim.models.common.network import Blueprint
from raamsim.models.common.predicting import PredictingNetwork
from raamsim.models.common.settings import Recipe, setting
from raamsim.models.common.specs import NextWordSpec
from raamsim.tasks.next_word import NEXT, SO_FAR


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
