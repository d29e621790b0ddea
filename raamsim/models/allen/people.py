"""How a kinship network represents people and statements about them (Allen 1991)."""

from typing import NamedTuple

import numpy as np

from raamsim.analysis.geometry import Array, correlations
from raamsim.analysis.probes import Labelled, labelled_phrases
from raamsim.engine.layers import Ints
from raamsim.models.allen.family import RELATIONS, Fact, FamilyTree, Member, Phrase, variations
from raamsim.models.common.network import Network

_STATEMENTS_LISTED = 10


class Ranking(NamedTuple):
    """The true statements, by their correlation with a target (Tables 3 and 4).

    `ranked` has a statement, its correlation, and whether it means what the target does.
    `mean_ranks` is that of each template's variations. 1 is the most like the target.
    """

    target: Phrase
    ranked: list[tuple[Phrase, float, bool]]
    mean_ranks: dict[Phrase, float]


def described_people(network: Network, tree: FamilyTree) -> list[tuple[Member, Phrase]]:
    """Each person's name, and each description of them."""

    def describe() -> list[tuple[Member, Phrase]]:
        phrases = tree.descriptions()
        people = []
        for member in tree.members():
            people += [(member, phrase) for phrase in [(member.word,), *phrases[member.word]]]
        return people

    return network.cached("people", describe)


def labelled_people(network: Network, tree: FamilyTree) -> Labelled:
    """Each name and description of a person, heard on its own."""
    return labelled_phrases(network, network.routes[0].source, tree.tagged_phrases())


def hear(network: Network, phrases: list[Phrase]) -> Array:
    """The hidden vector at the moment of answering, shaped (phrases, hidden units)."""
    return network.encode(network.routes[0].source, phrases)


def mean_vectors(network: Network, tree: FamilyTree, by: str) -> dict[str, Array]:
    """Figure 4: means over the descriptions of each "gender", "generation" or "person"."""
    people = described_people(network, tree)
    labels = np.array([_label(member, by) for member, _ in people])
    vectors = hear(network, [phrase for _, phrase in people])
    names = list(dict.fromkeys(labels.tolist()))
    if by != "person":
        names.sort()
    return {name: vectors[labels == name].mean(axis=0) for name in names}


def operator_vectors(network: Network) -> dict[str, Array]:
    """The lower half of Figure 4: each relation, heard alone."""
    known = network.language(network.routes[0].source).vocabulary.number
    words = [word for word in RELATIONS if word in known]
    return dict(zip(words, hear(network, [(word,) for word in words]), strict=True))


def people_correlations(network: Network, tree: FamilyTree) -> tuple[list[Member], Array]:
    """Between people's mean vectors, in order of generation: shaped (people, people)."""
    members = sorted(tree.members(), key=lambda m: (m.generation, m.family, m.person.gender))
    means = mean_vectors(network, tree, "person")
    vectors = np.array([means[member.word] for member in members])
    return members, correlations(vectors, vectors)


def generation_contrast(members: list[Member], matrix: Array) -> tuple[float, float]:
    """The mean correlation within a generation, and between generations."""
    generations = np.array([member.generation for member in members])
    is_same = generations[:, None] == generations
    within = matrix[is_same & ~np.eye(len(members), dtype=bool)]
    between = matrix[~is_same]
    return float(within.sum() / max(within.size, 1)), float(between.sum() / max(between.size, 1))


def central_fact(tree: FamilyTree) -> tuple[Fact, Fact]:
    """The best-connected couple, as mA2 and fA2 are in the paper: a fact, and its converse."""
    facts, phrases = tree.facts(), tree.descriptions()
    fact = max(facts, key=lambda f: (f.relation == "husbandof", len(phrases[f.subject] + phrases[f.other])))
    return fact, next(f for f in facts if (f.subject, f.other) == (fact.other, fact.subject))


def ranking(network: Network, tree: FamilyTree) -> Ranking:
    rows, statements, places_of = network.cached("ranking", lambda: _true_statements(network, tree))
    target = next(iter(places_of))
    target_place = places_of[target][0]
    vectors = network.representations(network.routes[0].source, rows)
    alike = correlations(vectors[[target_place]], vectors)[0]
    order = np.argsort(-alike, kind="stable")
    order = order[order != target_place]
    ranks = np.zeros(len(rows))
    ranks[order] = np.arange(1, len(order) + 1)
    same_meaning: set[int] = set()
    mean_ranks = {}
    for template, places in places_of.items():
        same_meaning.update(places)
        others = [place for place in places if place != target_place]
        if others:
            mean_ranks[template] = float(ranks[others].mean())
    nearest = order[:_STATEMENTS_LISTED].tolist()
    ranked = [(statements[place], float(alike[place]), place in same_meaning) for place in nearest]
    return Ranking(target, ranked, mean_ranks)


def _true_statements(network: Network, tree: FamilyTree) -> tuple[Ints, list[Phrase], dict[Phrase, list[int]]]:
    """Their rows, their words, and where among them the variations of each central template are."""
    route, structures = network.routes[0], network.dataset.structures
    rows = np.flatnonzero([answer == ("true",) for answer in structures[route.target]])
    statements = [tuple(map(str, structures[route.source][row])) for row in rows]
    place_of = {words: place for place, words in enumerate(statements)}
    phrases = tree.descriptions()
    places_of = {}
    for fact in central_fact(tree):
        for template in (tuple(fact), (fact.relation, fact.other, fact.subject)):
            wordings = [template, *variations(template, phrases)]
            places_of[template] = [place_of[words] for words in wordings if words in place_of]
    return rows, statements, places_of


def _label(member: Member, by: str) -> str:
    if by == "person":
        return member.word
    kind = member.person.gender if by == "gender" else f"generation {member.generation + 1}"
    return f"{kind} {member.family}"
