"""How a kinship network represents people and statements about them (Allen 1991)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from raamsim.analysis.similarity import Array, correlations
from raamsim.data.family import RELATIONS, Fact, FamilyTree, Member, Phrase, variations
from raamsim.models.common.network import Network


class Ranking(NamedTuple):
    """The true statements, by their correlation with a target (Tables 3 and 4).

    `mean_ranks` is that of each template's variations. 1 is the most like the target.
    """

    target: Phrase
    ranked: list[tuple[Phrase, float, bool]]
    mean_ranks: dict[Phrase, float]


def described_people(network: Network, tree: FamilyTree) -> list[tuple[Member, Phrase]]:
    """Each person's name, and each description of them."""

    def describe() -> list[tuple[Member, Phrase]]:
        phrases = tree.descriptions()
        return [(m, phrase) for m in tree.members() for phrase in [(m.word,), *phrases[m.word]]]

    return network.cached("people", describe)


def hear(network: Network, phrases: list[Phrase]) -> Array:
    """The hidden vector at the moment of answering."""
    return network.encode(network.routes[0].source, phrases)


def mean_vectors(network: Network, tree: FamilyTree, by: str) -> dict[str, Array]:
    """Figure 4: means over the descriptions of each "gender", "generation" or "person"."""
    people = described_people(network, tree)
    labels = np.array([_label(member, by) for member, _ in people])
    vectors = hear(network, [phrase for _, phrase in people])
    names = dict.fromkeys(labels.tolist())
    return {name: vectors[labels == name].mean(axis=0) for name in (names if by == "person" else sorted(names))}


def operator_vectors(network: Network) -> dict[str, Array]:
    """The lower half of Figure 4: each relation, heard alone."""
    known = network.language(network.routes[0].source).vocabulary.number
    words = [word for word in RELATIONS if word in known]
    return dict(zip(words, hear(network, [(word,) for word in words]), strict=True))


def people_correlations(network: Network, tree: FamilyTree) -> tuple[list[Member], Array]:
    """Between people's mean vectors, in order of generation."""
    members = sorted(tree.members(), key=lambda m: (m.generation, m.family, m.person.gender))
    means = mean_vectors(network, tree, "person")
    vectors = np.array([means[member.word] for member in members])
    return members, correlations(vectors, vectors)


def generation_contrast(members: list[Member], matrix: Array) -> tuple[float, float]:
    """The mean correlation within a generation, and between generations."""
    generations = np.array([member.generation for member in members])
    is_same = generations[:, None] == generations
    within, between = matrix[is_same & ~np.eye(len(members), dtype=bool)], matrix[~is_same]
    return float(within.sum() / max(within.size, 1)), float(between.sum() / max(between.size, 1))


def central_fact(tree: FamilyTree) -> tuple[Fact, Fact]:
    """The best-connected couple, as mA2 and fA2 are in the paper: a fact, and its converse."""
    facts, phrases = tree.facts(), tree.descriptions()
    fact = max(facts, key=lambda f: (f.relation == "husbandof", len(phrases[f.subject] + phrases[f.other])))
    return fact, next(f for f in facts if (f.subject, f.other) == (fact.other, fact.subject))


def ranking(network: Network, tree: FamilyTree) -> Ranking:
    route, dataset = network.routes[0], network.dataset

    def prepare() -> tuple[np.ndarray, list[Phrase], dict[Phrase, list[int]]]:
        answers, questions = dataset.structures[route.target], dataset.structures[route.source]
        rows = np.flatnonzero([answer == ("true",) for answer in answers])
        statements = [tuple(map(str, questions[row])) for row in rows]
        place, phrases = {words: at for at, words in enumerate(statements)}, tree.descriptions()
        templates = [w for f in central_fact(tree) for w in (tuple(f), (f.relation, f.other, f.subject))]
        own = {t: [place[v] for v in (t, *variations(t, phrases)) if v in place] for t in templates}
        return rows, statements, own

    rows, statements, own = network.cached("ranking", prepare)
    target = next(iter(own))
    vectors = network.representations(route.source, rows)
    alike = correlations(vectors[own[target][:1]], vectors)[0]
    order = np.argsort(-alike, kind="stable")
    order = order[order != own[target][0]]
    ranks = np.zeros(len(rows))
    ranks[order] = np.arange(1, len(order) + 1)
    same_meaning = {at for places in own.values() for at in places}
    ranked = [(statements[at], float(alike[at]), at in same_meaning) for at in order[:10].tolist()]
    others = {t: [at for at in places if ranks[at]] for t, places in own.items()}
    return Ranking(target, ranked, {t: float(ranks[at].mean()) for t, at in others.items() if at})


def _label(member: Member, by: str) -> str:
    if by == "person":
        return member.word
    kind = member.person.gender if by == "gender" else f"generation {member.generation + 1}"
    return f"{kind} {member.family}"
