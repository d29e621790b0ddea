"""Allen's measurements of a network, as named numbers."""

import numpy as np

from raamsim.analysis import probes
from raamsim.analysis.probes import best_unit
from raamsim.data.corpus import ItemSource
from raamsim.models.allen import people, state_weights
from raamsim.models.allen.family import FamilyTree
from raamsim.models.allen.network import Recurrent
from raamsim.models.allen.taxonomy import Taxonomy
from raamsim.models.common.kind import Measurements


def measure(network: Recurrent, source: ItemSource) -> Measurements:
    latching = state_weights.latching(network)
    numbers: Measurements = {"latching.self": latching.selves[0], "latching.others": latching.others[0]}
    if isinstance(source, Taxonomy):
        table = state_weights.category_weights(network, source)
        numbers["category_weights.own"] = table.with_own_category
        numbers["category_weights.other"] = table.with_other_categories
    if isinstance(source, FamilyTree):
        numbers |= _kinship(network, source)
        for case, reading in synonym_readings(network, source).items():
            numbers[f"synonyms.weights.{case}"] = reading.weights
            numbers[f"synonyms.hidden.{case}"] = reading.hidden
    return numbers


def _kinship(network: Recurrent, tree: FamilyTree) -> Measurements:
    named = people.labelled_people(network, tree)
    numbers = best_unit("gender_unit", network, named, "gender", "female")
    numbers |= best_unit("generation_unit", network, named, "generation", "1")
    contrast = people.generation_contrast(*people.people_correlations(network, tree))
    numbers["people.same_generation"], numbers["people.other_generation"] = contrast
    for suffix, measured in (("", network), (".scrambled", probes.scrambled(network))):
        for template, rank in people.ranking(measured, tree).mean_ranks.items():
            numbers[f"rank.{' '.join(template)}{suffix}"] = rank
    fact = people.central_fact(tree)[0]
    heard = people.hear(network, [fact, fact[::-1]]).astype(np.float32)
    numbers["word_order_right"] = int(network.decode(network.routes[0], heard).structures == [("true",), ("false",)])
    return numbers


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
