"""The gated network as a kind: its settings, its defaults, and the captions of its steps."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from raamsim.data.lexicon import Lexicon
from raamsim.engine.layers import Layer
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported, distinct_words, words_of_items
from raamsim.models.common.decoding import STOP, Pop
from raamsim.models.common.designs import Plan, StageRules
from raamsim.models.common.kind import Architecture, NetworkKind
from raamsim.models.common.narrator import Narrator, phrases
from raamsim.models.common.network import Query
from raamsim.models.common.trace import Label, Step
from raamsim.models.common.trace_reader import START, TraceReader
from raamsim.models.gated.network import GatedNetwork, GatedSettings, GatedSpec
from raamsim.tasks.task import TranslateTask


class GatedNarrator(Narrator):
    network: GatedNetwork
    encoding_title = "Encode"

    def layer_title(self, layer: Layer) -> str:
        is_encoder = any(layer in direction.encoder for direction in self.network.directions.values())
        return "gated encoder" if is_encoder else "gated decoder"

    def short_title(self, layer: Layer) -> str:
        titles: dict[Layer, str] = {}
        for direction in self.network.directions.values():
            for cell in (direction.encoder, direction.decoder):
                titles |= {cell.codes: "codes", cell.gates: "gates", cell.proposal: "proposal"}
        return titles.get(layer, "read-out")

    def name_actor(self, step: Step) -> None:
        super().name_actor(step)
        if step.phase == "decode":
            step.job = "takes its last word as input, and gives the next word"

    def explain_encoding(self, step: Step, is_last: bool) -> None:
        super().explain_encoding(step, is_last)
        step.detail = "Two gates decide how much of the old state is used, and how much is replaced."

    def play_decoder(self, reader: TraceReader, query: Query, step: Step, pop: Pop) -> None:
        fed = (reader.steps and reader.steps[-1].label) or Label(STOP, *START, is_mark=True)
        step.inputs.append(fed)
        given = np.concatenate([np.array(self.network.words_of(step.column)) == fed.word, 2 * pop.input - 1])
        reader.play(self.network.turn_of(query.route).items[0], step, given.astype(np.float32))
        # Rescaling the state rounds it a little, so the one that was really passed on is shown.
        assert step.pattern
        step.pattern.values = pop.output[-len(pop.input) :]

    def explain_decoding(self, steps: list[Step], pops: list[Pop]) -> None:
        said: list[str] = []
        for number, step in enumerate(steps):
            assert step.label
            deed = "gives the end mark, so the sentence is complete"
            if step.label.word != STOP:
                said.append(step.label.word)
                deed = f"gives {step.label.phrase}, and uses that word and its own state in its next step"
            step.structure, step.path = tuple(said), (number,)
            step.caption = f"The {step.actor} {deed}."
            step.detail = (
                f"Its input was {phrases(step.inputs[1:])}, and it gives the most probable word from its new state."
            )

    def explain_learning(self, step: Step, events: list[object]) -> None:
        step.detail = "During training, its next input is the right word, even if its own word was wrong."


_CODE_UNITS = 16
_UPDATES, _LEAST_EPOCHS, _MOST_EPOCHS = 2_600, 6, 1_000
# With fewer items than this, the batches are smaller, and more decay keeps it from learning by rote.
_FEW_ITEMS = 500
# The rate changes only between epochs. With fewer than this, it starts lower and falls from the start.
_FEW_EPOCHS = 12
_SPELLED_UPDATES, _SPELLED_UPDATES_PER_ITEM = 5_000, 3
# Decay alone would shrink a weight to about a third in so many epochs.
# Much faster, and an item's letters are forgotten before it comes round again.
_EPOCHS_REMEMBERED, _LEAST_DECAY, _MOST_DECAY = 8, 0.05, 0.5
# Uses of a weight, over all the words of all the epochs. So many take about a minute.
_MOST_WORK = 4e11


def design(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    if data.valence or len(data.corpus.columns) != 2:
        raise UserError("a gated encoder-decoder needs two columns of sentences.")
    (source, target), items = data.corpus.columns, data.training_count
    batch, decay = (8, 0.5) if items < _FEW_ITEMS else (16, 0.2)
    hidden, batches = 64, items / batch
    epochs = _UPDATES / batches
    rate = 0.01 if epochs < _FEW_EPOCHS else 0.015
    if _is_spelled_out(data):
        # A letter says little by itself, so the network must be larger, and learn for longer and more gently.
        hidden = 64 if items < 250 else 96 if items < 1_000 else 128
        rate = round(0.8 / hidden, 4)
        decay = round(float(np.clip(1 / (rate * batches * _EPOCHS_REMEMBERED), _LEAST_DECAY, _MOST_DECAY)), 2)
        updates = _SPELLED_UPDATES + _SPELLED_UPDATES_PER_ITEM * items
        epochs = min(updates / batches, _MOST_WORK / (items * _work(data, hidden)))
    epochs = int(np.clip(epochs, _LEAST_EPOCHS, _MOST_EPOCHS))
    stage = {"task": "translate", "epochs": epochs, "rate": rate, "fade": 1.0 if epochs < _FEW_EPOCHS else 0.5}
    recipe = {"batch": batch, "decay": decay, "clip": 1.2, "weight_range": round(2 / math.sqrt(hidden), 2)}
    network = {"kind": "gated", "source": source, "target": target, "notation": data.notation}
    return {
        "network": network | {"both_ways": not data.is_one_way},
        "settings": {"hidden": hidden, "code_units": _CODE_UNITS},
        "recipes": {"quick": recipe | {"stages": [stage]}},
    }


def _is_spelled_out(data: Imported) -> bool:
    """Say whether most words of the input are single characters, with spaces between them or without."""
    lengths = [len(word) for item in words_of_items(data, data.corpus.columns[0]) for word in item]
    return 2 * lengths.count(1) > len(lengths)


def _work(data: Imported, hidden: int) -> float:
    """Return about how many weights one item uses: those of the gates and of the words, at each of its words."""
    work = 0.0
    for column in data.corpus.columns:
        items = words_of_items(data, column)
        mean_length = sum(map(len, items)) / len(items)
        work += mean_length * hidden * (3 * (hidden + _CODE_UNITS) + len(distinct_words(items)))
    return work if data.is_one_way else 2 * work


_PAIRS = "command\tactions\njump twice\tJUMP JUMP\nwalk and jump\tWALK JUMP"


class GatedStageRules(StageRules):
    def flaws(self, plan: Plan) -> Iterator[str]:
        if "paper" in plan.recipes:
            yield "A gated network has no paper recipe: it is not in the papers of 1991."
        yield from super().flaws(plan)


GATED = NetworkKind(
    name="gated",
    spec=GatedSpec,
    network=GatedNetwork,
    tasks=(TranslateTask,),
    settings=GatedSettings,
    narrator=GatedNarrator,
    architectures=(
        Architecture("gated", "Pairs: a gated encoder-decoder, as of 2014", "pairs", TranslateTask, _PAIRS, design),
    ),
    rules=GatedStageRules(),
)
