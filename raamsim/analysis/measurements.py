"""The papers' measurements of a network, as named numbers."""

from __future__ import annotations

import numpy as np

from raamsim.analysis import features
from raamsim.analysis.answers import is_near_miss, table_mark
from raamsim.analysis.scores import outcome
from raamsim.data.corpus import Corpus
from raamsim.data.family import FamilyTree
from raamsim.data.taxonomy import Taxonomy
from raamsim.models.allen import people, state_weights
from raamsim.models.allen.network import Recurrent
from raamsim.models.common.network import Network

Measurements = dict[str, float]
_ROWS_AT_ONCE = 2_000


def measure(network: Network, source: Corpus | Taxonomy | FamilyTree) -> Measurements:
    if not isinstance(network, Recurrent):
        return _errors(network) | _polarity(network)
    latching = state_weights.latching(network)
    found: Measurements = {"latching.self": latching.own[0], "latching.others": latching.others[0]}
    if isinstance(source, Taxonomy):
        table = state_weights.category_weights(network, source)
        found["category_weights.own"] = table.with_own_category
        found["category_weights.other"] = table.with_other_categories
    if isinstance(source, FamilyTree):
        found |= _kinship(network, source) | _synonyms(network, source)
    return found


def wrong_outputs(network: Network) -> list[tuple[str, str, str, str, str]]:
    """Table I: the route, input, output, mark and right answer of each unseen item missed."""
    table = []
    for route in (route for route in network.routes if not route.is_autoassociation):
        for row, output, is_right in zip(*outcome(network, route), strict=True):
            if not is_right and network.unseen(route)[row]:
                source, target = (network.dataset.text(c, row) for c in (route.source, route.target))
                shown = network.language(route.target).show(output)
                table.append((route.name, source, shown, table_mark(network, route, output), target))
    return table


def _errors(network: Network) -> Measurements:
    """Weak words among the training items, and near misses among the unseen."""
    found: Measurements = {}
    for route in network.routes:
        kind, (rows, outputs, right) = network.kind(route), outcome(network, route)
        unseen, vectors = network.unseen(route)[rows], network.representations(route.source, rows)
        chunks = np.array_split(vectors[~unseen], len(rows) // _ROWS_AT_ONCE + 1)
        counts = {f"weak_words.{kind}": sum(int(network.decode(route, c).weak_counts().sum()) for c in chunks)}
        if unseen.any():
            wrong = np.flatnonzero(unseen & ~right)
            counts[f"errors.{kind}"] = len(wrong)
            counts[f"near_misses.{kind}"] = sum(is_near_miss(network, route, rows[at], outputs[at]) for at in wrong)
        found |= {name: found.get(name, 0) + count for name, count in counts.items()}
    return found


def _polarity(network: Network) -> Measurements:
    """Chrisman's search for a negation unit: everywhere, and for "want" and "have" alone."""
    if not {"polarity", "predicate"} <= network.dataset.tags.keys():
        return {}
    items = features.labelled_items(network, network.encoded_columns[0])
    verbs = [p for p in set(items.tags["predicate"]) if p.startswith(("want", "have"))]
    return _best_unit("negation_unit.all", network, items, "polarity", "negative") | _best_unit(
        "negation_unit.want_have", network, items.where("predicate", verbs), "polarity", "negative"
    )


def _best_unit(name: str, network: Network, items: features.Labelled, tag: str, value: str) -> Measurements:
    found = features.search(network, items, tag, value)
    if not found:
        return {}
    return {name: float(found.trained.accuracy.max()), f"{name}.scrambled": float(found.scrambled.accuracy.max())}


def _kinship(network: Recurrent, tree: FamilyTree) -> Measurements:
    named = features.labelled_people(network, tree)
    found = _best_unit("gender_unit", network, named, "gender", "female")
    found |= _best_unit("generation_unit", network, named, "generation", "1")
    contrast = people.generation_contrast(*people.people_correlations(network, tree))
    found["people.same_generation"], found["people.other_generation"] = contrast
    for suffix, own in (("", network), (".scrambled", features.scrambled(network))):
        for template, rank in people.ranking(own, tree).mean_ranks.items():
            found[f"rank.{' '.join(template)}{suffix}"] = rank
    fact = people.central_fact(tree)[0]
    heard = people.hear(network, [fact, fact[::-1]]).astype(np.float32)
    found["word_order_right"] = int(network.decode(network.routes[0], heard).structures == [("true",), ("false",)])
    return found


def synonym_readings(network: Recurrent, tree: FamilyTree) -> dict[str, state_weights.Synonymy]:
    """For the first pair of synonyms, and for its two controls."""
    pairs = [pair for pair in tree.synonyms.items() if pair[0] in network.words.number]
    if not pairs:
        return {}
    untrained = network.with_weights(network.first_weights())
    return {
        "trained": state_weights.synonymy(network, *pairs[0]),
        "untrained": state_weights.synonymy(untrained, *pairs[0]),
        "other_words": state_weights.control_synonymy(network),
    }


def _synonyms(network: Recurrent, tree: FamilyTree) -> Measurements:
    return {
        f"synonyms.{by}.{name}": value
        for name, reading in synonym_readings(network, tree).items()
        for by, value in reading._asdict().items()
    }
