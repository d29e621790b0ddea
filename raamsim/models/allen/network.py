"""Allen's recurrent network: it hears a word in each cycle, has one more cycle with no word, and then answers."""

from collections import Counter
from typing import Literal

import numpy as np

from raamsim.data.corpus import Corpus
from raamsim.engine.layers import Ints
from raamsim.engine.tape import Tape, Vector
from raamsim.errors import UserError
from raamsim.models.common.events import Blank, Copied, Cycle, Heard
from raamsim.models.common.groups import Group, Move, Place, Wire
from raamsim.models.common.network import Blueprint
from raamsim.models.common.one_word import OneWordNetwork
from raamsim.models.common.settings import Recipe, Settings, Stage, setting
from raamsim.models.common.specs import AnswerSpec, Lexicons


class RecurrentSpec(AnswerSpec):
    """Allen's recurrent network. It has an input for each word of the questions."""

    kind: Literal["recurrent"]

    def hidden_units_needed(self, corpus: Corpus, lexicons: Lexicons) -> int:
        return len(self.languages(corpus, lexicons)[self.question].vocabulary.words)


class RecurrentSettings(Settings):
    mu: float = setting(
        0.5, "State memory μ", "How much of the state is kept for the next step.", "recurrent", "basic", ge=0, le=1
    )
    beta: float = setting(
        1.0, "Hidden-state copy β", "How strongly the hidden units are copied into the state.", "recurrent", ge=0, le=10
    )
    input_on: float = setting(
        6.0, "Input on", "The fixed input to the hidden unit of the word that is on.", "recurrent", ge=-30, le=30
    )
    input_off: float = setting(
        -1.0, "Input off", "The fixed input to the hidden unit of each word that is off.", "recurrent", ge=-30, le=30
    )
    balance_answers: bool = setting(
        False,
        "Balance the answers",
        "Repeat the questions that have a rarer answer, so that each answer appears about equally often.",
        "recurrent",
    )


class RecurrentRecipe(Recipe):
    hidden_bias: float = setting(
        0.0, "First hidden bias", "Added to each hidden unit's first bias.", "recurrent", "first weights", ge=-30, le=30
    )
    jitter: float = setting(
        0.0,
        "Jitter",
        "In training, noise of up to this much times its net input is added to each hidden unit.",
        "recurrent",
        ge=0,
        le=1,
    )


# To balance the answers, a question is repeated at most this often in an epoch.
_MOST_REPEATS = 20


class Recurrent(OneWordNetwork):
    """Each word drives a hidden unit of its own, through a fixed weight. The state keeps a fading copy of the past."""

    spec: RecurrentSpec
    settings: RecurrentSettings
    recipe: RecurrentRecipe

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(blueprint)
        words, size = self.words.words, self.hidden.size
        if len(words) > size:
            raise UserError(
                f"hidden: each of the {len(words)} input words drives a hidden unit of its own, "
                f"so there must be {len(words)} hidden units or more, not {size}."
            )
        self.input = Group.of_words("word", "input", 0, words)
        self.state = Group.plain("state", "state", 2, size)
        bias = self.recipe.hidden_bias
        self.state_layer = self.add_layer("state to hidden", self.state, self.hidden, centred_from=size, bias=bias)
        self.add_read_out("hidden to answer")
        self.wires = [Wire(self.input, self.hidden)]
        self.copies = [Move(Place(self.hidden), Place(self.state))]

        # A row for each word, and a last one for the empty cycle.
        self.fixed_inputs = np.zeros((len(words) + 1, size), np.float32)
        self.fixed_inputs[:, : len(words)] = self.settings.input_off
        np.fill_diagonal(self.fixed_inputs[:-1], self.settings.input_on)
        self._inputs = self.constants.add(self.fixed_inputs)
        self._silence = self.constants.add(self.fixed_inputs[-1])
        self._no_state = self.constants.add(np.zeros(size))

    def listen(self, tape: Tape, length: int, is_training: bool) -> Vector:
        """Record a question's cycles, and return the hidden activity of the empty cycle at its end."""
        state = hidden = tape.fetch_zeros(self._no_state)
        for cycle in range(length + 1):
            entering = Heard(Place(self.input), (cycle,)) if cycle < length else Blank(Place(self.input), "")
            earlier = Copied(Place(self.state), cycle - 1) if cycle else Blank(Place(self.state), "0")
            tape.record(Cycle(self.question, cycle, (cycle,), (entering, earlier)))
            if cycle:
                state = tape.mix(self.settings.beta, hidden, self.settings.mu, state)
            if not self.method.is_end_to_end:
                state = tape.detach(state)
            word = tape.fetch(self._inputs, cycle) if cycle < length else tape.fetch(self._silence)
            learns = self.method.is_end_to_end or cycle == length
            hidden = tape.apply(self.state_layer, state, extra=word, learns=learns)
            if is_training:
                hidden = tape.add_noise(hidden, self.recipe.jitter, scale=tape.net_input(hidden))
            tape.steps += 1
        return hidden

    def presented(self, stage: Stage) -> Ints:
        """Return an epoch's rows. To balance the answers, a question with a rarer answer comes several times."""
        rows = super().presented(stage)
        if not self.settings.balance_answers:
            return rows
        answers = self.dataset.structures[self.answer]
        counts = Counter(answers[row] for row in np.flatnonzero(self.admitted(stage)))
        most = max(counts.values(), default=0)
        repeats = [min(round(most / counts[answers[row]]), _MOST_REPEATS) for row in rows]
        return np.repeat(rows, np.array(repeats, np.int64))
