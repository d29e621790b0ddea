"""RAAMs as the registry lists them."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from raamsim.analysis import probes
from raamsim.analysis.probes import best_unit
from raamsim.analysis.scores import outcome
from raamsim.data.corpus import ItemSource
from raamsim.data.lexicon import Lexicon
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported
from raamsim.models.common.kind import Architecture, Measurements, NetworkKind
from raamsim.models.raam.design import advice, design
from raamsim.models.raam.designs import DESIGNS, TASKS, RaamStageRules
from raamsim.models.raam.narrator import RaamNarrator
from raamsim.models.raam.network import Raam
from raamsim.models.raam.spec import RaamRecipe, RaamSettings, RaamSpec
from raamsim.tasks.task import GiveBackTask, TranslateTask


def measure(network: Raam, source: ItemSource) -> Measurements:
    """Return the measurements that Chrisman reports."""
    return _errors(network) | _polarity(network)


def _errors(network: Raam) -> Measurements:
    """Count the weak words among the training items, and the errors and near misses among the unseen."""
    counts = Counter[str]()
    for route in network.routes:
        task, marked = network.task(route), outcome(network, route)
        rows, is_unseen, score = marked.rows, task.unseen[marked.rows], task.score_name
        trained = [marked.inputs[at] for at in np.flatnonzero(~is_unseen)]
        decodings = network.respond(route, trained, keep=True) if trained else ()
        counts[f"weak_words.{score}"] += sum(int(decoding.weak_counts().sum()) for decoding in decodings)
        if is_unseen.any():
            wrong = np.flatnonzero(is_unseen & ~marked.right)
            counts[f"errors.{score}"] += len(wrong)
            counts[f"near_misses.{score}"] += sum(task.is_near_miss(rows[at], marked.outputs[at]) for at in wrong)
    return dict(counts)


def _polarity(network: Raam) -> Measurements:
    """Search for a unit that codes negation: in all the items, and for "want" and "have" alone."""
    if not {"polarity", "predicate"} <= network.dataset.tags.keys():
        return {}
    items = probes.labelled_items(network, network.encoded_columns[0])
    verbs = [predicate for predicate in set(items.tags["predicate"]) if predicate.startswith(("want", "have"))]
    everywhere = best_unit("negation_unit.all", network, items, "polarity", "negative")
    for_verbs = best_unit("negation_unit.want_have", network, items.where("predicate", verbs), "polarity", "negative")
    return everywhere | for_verbs


_PAIRS = "english\tspanish\nthe dog runs\tel perro corre\nthe cat sleeps\tel gato duerme"
_TREE_PAIRS = "(not (p and q))\t((not p) or (not q))\n(not (p or q))\t((not p) and (not q))"


def _with_nets(data: Imported, given: Sequence[Lexicon]) -> dict[str, Any]:
    if len(data.corpus.columns) < 2:
        raise UserError("a transformation net maps one column to another, and there is only one.")
    return design(data, given, by_transformation=True)


_joined = partial(Architecture, "raam", design=design, takes_codes=True)
_apart = partial(Architecture, "transform", design=_with_nets, takes_codes=True)
RAAM = NetworkKind(
    name="raam",
    spec=RaamSpec,
    network=Raam,
    tasks=(GiveBackTask, TranslateTask),
    ways_to_learn=tuple(TASKS),
    settings=RaamSettings,
    recipe=RaamRecipe,
    narrator=RaamNarrator,
    measure=measure,
    designs=DESIGNS,
    rules=RaamStageRules(),
    architectures=(
        _joined("Pairs: RAAMs that translate through one pattern", "pairs", TranslateTask, _PAIRS, advice=advice),
        _apart("Pairs: separate RAAMs and transformation nets", "pairs", TranslateTask, _PAIRS, advice=advice),
        _joined("Sentences: a sequential RAAM", "sentences", GiveBackTask, "the dog runs\nthe old cat sleeps"),
        _joined("Trees: a tree RAAM", "trees", GiveBackTask, "((the dog) runs)\n((the (old cat)) sleeps)"),
        _apart("Pairs of trees: RAAMs and transformation nets", "trees", TranslateTask, _TREE_PAIRS),
    ),
)
