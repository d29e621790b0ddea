"""What Allen measured in his networks: their weights, their beliefs about categories, and their patterns for people."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from raamsim.analysis import probes
from raamsim.analysis.geometry import Array, correlation, correlations
from raamsim.analysis.probes import Labelled, best_unit, labelled_phrases
from raamsim.analysis.requests import status_of
from raamsim.data.corpus import ItemSource
from raamsim.data.trees import Structure
from raamsim.engine.layers import Ints
from raamsim.models.allen.family import QUESTION_WORDS, RELATIONS, Fact, FamilyTree, Member, Phrase, variations
from raamsim.models.allen.network import Recurrent
from raamsim.models.allen.taxonomy import Statement, Taxonomy
from raamsim.models.common.kind import Measurements
from raamsim.models.common.network import Network

LATCHING_WEIGHT = 2.5
TRUE, FALSE = "true", "false"
_STATEMENTS_LISTED = 10
# Each statement's place among the rows that are asked, and its rivals' places by their last word.
_Places = dict[Statement, tuple[int, dict[str, int]]]


def measure(network: Recurrent, source: ItemSource) -> Measurements:
    """Return all of Allen's measurements that suit this source of items, as named numbers."""
    latches = latching(network)
    numbers: Measurements = {"latching.self": latches.selves[0], "latching.others": latches.others[0]}
    if isinstance(source, Taxonomy):
        table = category_weights(network, source)
        numbers["category_weights.own"] = table.with_own_category
        numbers["category_weights.other"] = table.with_other_categories
    if isinstance(source, FamilyTree):
        numbers |= _measure_kinship(network, source)
    return numbers


def _measure_kinship(network: Recurrent, tree: FamilyTree) -> Measurements:
    people = labelled_people(network, tree)
    numbers = best_unit("gender_unit", network, people, "gender", "female")
    numbers |= best_unit("generation_unit", network, people, "generation", "1")
    contrast = generation_contrast(*people_correlations(network, tree))
    numbers["people.same_generation"], numbers["people.other_generation"] = contrast
    for suffix, measured in (("", network), (".scrambled", probes.scrambled(network))):
        for wording, rank in ranking(measured, tree).mean_ranks.items():
            numbers[f"rank.{' '.join(wording)}{suffix}"] = rank
    fact = central_fact(tree)[0]
    heard = hear(network, [fact, fact[::-1]]).astype(np.float32)
    numbers["word_order_right"] = int(network.decode(network.routes[0], heard).structures == [(TRUE,), (FALSE,)])
    for case, reading in synonym_readings(network, tree).items():
        numbers[f"synonyms.weights.{case}"], numbers[f"synonyms.hidden.{case}"] = reading
    return numbers


def hear(network: Network, phrases: list[Phrase]) -> Array:
    """Return each phrase's hidden pattern at the moment of answering, shaped (phrases, hidden units)."""
    return network.encode(network.routes[0].source, phrases)


# The weights from the state to the hidden units. Each word has a state unit of its own.


class Latching(NamedTuple):
    """How many self-connections, and how many other weights, are above LATCHING_WEIGHT, each out of how many."""

    diagonal: Array
    selves: tuple[int, int]
    others: tuple[int, int]


def latching(network: Recurrent) -> Latching:
    """Count the weights that are large enough to hold a unit on."""
    matrix = network.weights.matrix(network.state_layer)
    diagonal, size = matrix.diagonal(), len(matrix)
    selves = int((diagonal > LATCHING_WEIGHT).sum())
    others = int((matrix > LATCHING_WEIGHT).sum()) - selves
    return Latching(diagonal, (selves, size), (others, size * (size - 1)))


def _outgoing_weights(network: Recurrent, words: list[str]) -> Array:
    """Return the weights from each word's state unit, shaped (words, hidden units)."""
    matrix = network.weights.matrix(network.state_layer)
    return matrix[:, [network.words.number[word] for word in words]].T


class CategoryWeights(NamedTuple):
    """Allen's Table 1. `weights` has a row for each word, and a column for each of `units`.

    `groups` has the number of each word's category, and `likeness` has its correlation with every category.
    """

    categories: list[str]
    words: list[str]
    units: list[int]
    weights: Array
    with_own_category: float
    with_other_categories: float
    groups: Ints
    likeness: Array


def category_weights(network: Recurrent, taxonomy: Taxonomy) -> CategoryWeights:
    """Compare each object's weights with each category's, over the hidden units that no word drives."""
    members: dict[str, list[str]] = {}
    for thing in taxonomy.things(network.settings):
        if thing.is_object:
            members.setdefault(thing.category, []).append(thing.name)
    words = [word for category, objects in members.items() for word in (category, *objects)]
    groups = np.repeat(np.arange(len(members)), [1 + len(objects) for objects in members.values()])
    # A correlation needs two units. With fewer free ones, all the units are used.
    driven = len(network.words.words)
    first_free = driven if network.hidden.size - driven >= 2 else 0
    weights = _outgoing_weights(network, words)[:, first_free:]
    is_category = np.array([word in members for word in words])
    likeness = correlations(weights, weights[is_category])
    is_own = groups[~is_category, None] == np.arange(len(members))
    own = float(likeness[~is_category][is_own].mean())
    other = float(likeness[~is_category][~is_own].mean()) if len(members) > 1 else 0.0
    units = list(range(first_free, network.hidden.size))
    return CategoryWeights(list(members), words, units, weights, own, other, groups, likeness)


class Synonymy(NamedTuple):
    """The correlation between two words' outgoing weights, and between their hidden patterns when heard alone."""

    weights: float
    hidden: float


def synonym_readings(network: Recurrent, tree: FamilyTree) -> dict[str, Synonymy]:
    """Measure the first pair of synonyms. The controls are the untrained network, and pairs of question words."""
    known = network.words.number
    pairs = [pair for pair in tree.synonyms.items() if pair[0] in known]
    if not pairs:
        return {}
    question_words = [word for word in QUESTION_WORDS if word in known]
    others = [_synonymy(network, *pair) for pair in combinations(question_words, 2)]
    return {
        "trained": _synonymy(network, *pairs[0]),
        "untrained": _synonymy(network.with_weights(network.first_weights()), *pairs[0]),
        "other_words": Synonymy(*np.mean(others, axis=0).tolist()),
    }


def _synonymy(network: Recurrent, first: str, second: str) -> Synonymy:
    weights, hidden = _outgoing_weights(network, [first, second]), hear(network, [(first,), (second,)])
    return Synonymy(correlation(*weights), correlation(*hidden))


# Inheritance in a taxonomy.


class Belief(NamedTuple):
    """What the network says about one statement of a taxonomy. `strength` is the activation of "true".

    A rival is a false statement with the same subject and verb, such as "robin has gills".
    An exception is a statement that the network should reject, such as "penguin has flight".
    """

    statement: Statement
    is_told: bool
    strength: float
    is_accepted: bool
    rivals_accepted: list[str]
    is_exception: bool
    is_right: bool


def beliefs(network: Recurrent, taxonomy: Taxonomy) -> list[Belief]:
    """Ask the network about every fact and exception, and mark it so that a constant answer gets none right.

    A fact is right only if its rivals are rejected: all of them in a flat taxonomy, and otherwise half, because several
    facts share them. An exception is right only if some real feature of the same thing is accepted.
    """
    is_flat = taxonomy.is_flat
    rows, places, exceptions = network.cached("beliefs", lambda: _questioning(network, taxonomy))
    outputs = network.through([network.read_out], network.representations(network.question, rows))
    true = network.output.unit_names.index(TRUE)
    strengths, accepted = outputs[:, true].tolist(), (network.codebook.nearest(outputs) == true).tolist()
    found = []
    for statement, (place, rivals) in places.items():
        is_told = status_of(network, network.query_of(network.routes[0], rows[place])) == "trained on"
        wrongly = [word for word, at in rivals.items() if accepted[at]]
        is_exception = statement in exceptions
        if is_exception:
            real = [at for other, (at, _) in places.items() if other[:2] == statement[:2] and other not in exceptions]
            is_right = not accepted[place] and (not real or any(accepted[at] for at in real))
        else:
            is_right = accepted[place] and len(wrongly) <= (0 if is_flat else len(rivals) // 2)
        found.append(Belief(statement, is_told, strengths[place], accepted[place], wrongly, is_exception, is_right))
    return found


def _questioning(network: Recurrent, taxonomy: Taxonomy) -> tuple[Ints, _Places, set[Statement]]:
    """Return the corpus's rows to ask about the taxonomy's things, their places, and the exceptions."""
    thing_of = {statement: thing for thing in taxonomy.things(network.settings) for statement in thing.statements()}
    endings: dict[Structure, dict[str, int]] = {statement[:2]: {} for statement in thing_of}
    rows: list[int] = []
    for row, words in enumerate(network.dataset.structures[network.question]):
        if words[:2] in endings:
            endings[words[:2]][str(words[2])] = len(rows)
            rows.append(row)
    places = {}
    for statement in thing_of:
        alike = endings[statement[:2]]
        rivals = {word: at for word, at in alike.items() if statement._replace(complement=word) not in thing_of}
        places[statement] = alike[statement.complement], rivals
    exceptions = {statement for statement, thing in thing_of.items() if thing.is_exception(statement)}
    return np.array(rows), places, exceptions


# People, and statements about them, in a family tree.


def labelled_people(network: Network, tree: FamilyTree) -> Labelled:
    """Return each name and description of a person, tagged with their gender, generation and family."""
    column = network.routes[0].source
    return network.cached("labelled people", lambda: labelled_phrases(network, column, tree.tagged_phrases()))


def mean_vectors(network: Network, tree: FamilyTree, by: str) -> dict[str, Array]:
    """Average the patterns of the names and descriptions for each "gender", "generation" or "person" (Figure 4)."""

    def label(member: Member) -> str:
        group = member.person.gender if by == "gender" else f"generation {member.generation + 1}"
        return member.word if by == "person" else f"{group} {member.family}"

    people = network.cached("people", tree.people_phrases)
    labels = np.array([label(member) for member, _ in people])
    vectors = hear(network, [phrase for _, phrase in people])
    return {name: vectors[labels == name].mean(axis=0) for name in sorted(set(labels.tolist()))}


def relation_vectors(network: Recurrent) -> dict[str, Array]:
    """Return the pattern of each relation when it is heard alone (the lower half of Figure 4)."""
    words = [word for word in RELATIONS if word in network.words.number]
    return dict(zip(words, hear(network, [(word,) for word in words]), strict=True))


def people_correlations(network: Network, tree: FamilyTree) -> tuple[list[Member], Array]:
    """Return the people in order of generation, and the correlations between their mean patterns."""
    members = sorted(tree.members(), key=lambda member: (member.generation, member.family, member.person.gender))
    means = mean_vectors(network, tree, "person")
    vectors = np.array([means[member.word] for member in members])
    return members, correlations(vectors, vectors)


def generation_contrast(members: list[Member], matrix: Array) -> tuple[float, float]:
    """Return the mean correlation within a generation, and the mean correlation between generations."""
    generations = np.array([member.generation for member in members])
    is_same = generations[:, None] == generations
    within = matrix[is_same & ~np.eye(len(members), dtype=bool)]
    between = matrix[~is_same]
    return float(within.sum() / max(within.size, 1)), float(between.sum() / max(between.size, 1))


def central_fact(tree: FamilyTree) -> tuple[Fact, Fact]:
    """Return a fact about the couple with the most relatives (mA2 and fA2 in the paper), and its converse."""
    facts, phrases = tree.facts(), tree.descriptions()
    fact = max(facts, key=lambda one: (one.relation == "husbandof", len(phrases[one.subject] + phrases[one.other])))
    return fact, next(other for other in facts if (other.subject, other.other) == (fact.other, fact.subject))


class Ranking(NamedTuple):
    """The true statements in order of their correlation with a target. Rank 1 is the most like the target.

    Each of `ranked` has a statement, its correlation, and whether it means the same as the target.
    `mean_ranks` has, for each wording of the target, the mean rank of that wording's variations.
    """

    target: Phrase
    ranked: list[tuple[Phrase, float, bool]]
    mean_ranks: dict[Phrase, float]
    statement_count: int


def ranking(network: Network, tree: FamilyTree) -> Ranking:
    """Rank the true statements by how like the central fact their patterns are (Tables 3 and 4)."""
    rows, statements, places_of = network.cached("ranking", lambda: _true_statements(network, tree))
    target = next(iter(places_of))
    target_place = places_of[target][0]
    vectors = network.representations(network.routes[0].source, rows)
    alike = correlations(vectors[[target_place]], vectors)[0]
    order = np.argsort(-alike, kind="stable")
    order = order[order != target_place]
    ranks = np.zeros(len(rows))
    ranks[order] = np.arange(1, len(order) + 1)
    mean_ranks = {}
    for wording, places in places_of.items():
        if others := [place for place in places if place != target_place]:
            mean_ranks[wording] = float(ranks[others].mean())
    same_meaning = {place for places in places_of.values() for place in places}
    nearest = order[:_STATEMENTS_LISTED].tolist()
    ranked = [(statements[at], float(alike[at]), at in same_meaning) for at in nearest]
    return Ranking(target, ranked, mean_ranks, len(rows))


def _true_statements(network: Network, tree: FamilyTree) -> tuple[Ints, list[Phrase], dict[Phrase, list[int]]]:
    """Return the true statements' rows, their words, and the places among them of each wording of the central fact."""
    route, structures = network.routes[0], network.dataset.structures
    rows = np.flatnonzero([answer == (TRUE,) for answer in structures[route.target]])
    statements = [tuple(map(str, structures[route.source][row])) for row in rows]
    place_of = {words: place for place, words in enumerate(statements)}
    phrases = tree.descriptions()
    places_of = {}
    for fact in central_fact(tree):
        for wording in (fact.statement(relation_first=False), fact.statement(relation_first=True)):
            varied = [wording, *variations(wording, phrases)]
            places_of[wording] = [place_of[words] for words in varied if words in place_of]
    return rows, statements, places_of
