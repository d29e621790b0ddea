"""RAAMs as the registry lists them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from raamsim.analysis import probes
from raamsim.analysis.answers import is_near_miss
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


def measure(network: Raam, source: ItemSource) -> Measurements:
    return _errors(network) | _polarity(network)


def _errors(network: Raam) -> Measurements:
    """Weak words among the training items, and near misses among the unseen."""
    counts = Counter[str]()
    for route in network.routes:
        score = network.task(route).score_name
        marked = outcome(network, route)
        rows, outputs, is_right = marked.rows, marked.outputs, marked.right
        is_unseen = network.unseen(route)[rows]
        trained = network.representations(route.source, rows)[~is_unseen]
        counts[f"weak_words.{score}"] += sum(
            int(some.weak_counts().sum()) for some in network.decodings(route, trained)
        )
        if is_unseen.any():
            wrong = np.flatnonzero(is_unseen & ~is_right)
            counts[f"errors.{score}"] += len(wrong)
            counts[f"near_misses.{score}"] += sum(is_near_miss(network, route, rows[at], outputs[at]) for at in wrong)
    return dict(counts)


def _polarity(network: Raam) -> Measurements:
    """The search for a negation unit: everywhere, and for "want" and "have" alone."""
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


RAAM = NetworkKind(
    name="raam",
    spec=RaamSpec,
    network=Raam,
    tasks=tuple(TASKS),
    settings=RaamSettings,
    recipe=RaamRecipe,
    narrator=RaamNarrator,
    measure=measure,
    designs=DESIGNS,
    rules=RaamStageRules(),
    architectures=(
        Architecture("raam", "Pairs: RAAMs that translate through one pattern", "pairs", _PAIRS, design, advice=advice),
        Architecture(
            "transform", "Pairs: separate RAAMs and transformation nets", "pairs", _PAIRS, _with_nets, advice=advice
        ),
        Architecture("raam", "Sentences: a sequential RAAM", "sentences", "the dog runs\nthe old cat sleeps", design),
        Architecture("raam", "Trees: a tree RAAM", "trees", "((the dog) runs)\n((the (old cat)) sleeps)", design),
        Architecture("transform", "Pairs of trees: RAAMs and transformation nets", "trees", _TREE_PAIRS, _with_nets),
    ),
)
