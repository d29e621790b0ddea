import numpy as np
import pytest
from helpers import trained

import raamsim
from raamsim.analysis import probes
from raamsim.analysis.geometry import cluster_tree, correlations, distances, nearest_other, spread_plane
from raamsim.analysis.probes import fit_units
from raamsim.analysis.representations import Points
from raamsim.analysis.requests import reply, wrong_outputs
from raamsim.analysis.scores import confluence, scores
from raamsim.models.allen import measurements as allen
from raamsim.models.common.decoding import Codebook
from raamsim.models.registry import measure
from raamsim.runs.results import report

RANDOM = np.random.default_rng(0)


def test_similarities_agree_with_numpy():
    rows = RANDOM.random((1100, 5))
    every = np.linalg.norm(rows[:, None] - rows, axis=2)
    np.testing.assert_allclose(distances(rows, rows), every, atol=1e-6)
    np.testing.assert_allclose(correlations(rows[:9], rows[:9]), np.corrcoef(rows[:9]))
    assert (nearest_other(rows) == (every + 9 * np.eye(1100)).argmin(axis=1)).all()


def test_confluence_counts_nearest_neighbours():
    vectors, pairs = np.array([[0.0], [0.1], [1.0], [5.0]]), frozenset({(0, 1), (1, 0), (2, 3), (3, 2)})
    assert confluence(Points(vectors, list("abab"), np.array([0, 0, 1, 1]), pairs)) == (3, 4)


def test_scores_are_what_the_console_answers():
    run = trained("translation-generalise", "paper", 40)
    dataset = run.network.dataset
    right = sum(
        run.ask(dataset.text("english", r)) == dataset.text("spanish", r) for r in dataset.held_out.nonzero()[0]
    )
    assert 0 < right < 108 and run.scores()["test.translate.english-spanish"] == (right, 108)


def test_weak_words_are_counted_as_they_are_shown():
    codebook = Codebook(["word"], np.ones((1, 2), np.float32))
    assert codebook.is_weak(np.array([[0.2, 0.8], [0.1, 0.79]])).tolist() == [False, True]
    network = trained("translation-generalise", "paper", 40).network
    decoding = network.decode(network.routes[0], network.representations("english", np.arange(60)))
    shown = [sum(word.weak for word in decoding.words(at)) for at in range(60)]
    assert decoding.weak_counts().tolist() == shown and sum(shown)


@pytest.mark.parametrize(
    ("output", "is_near"),
    [
        ("no soy de Pittsburgh", True),
        ("Usted no es de California", True),
        ("soy de Pittsburgh", False),
        ("no son sed", False),
    ],
)
def test_near_misses(output, is_near):
    network = raamsim.load("translation-confluence").network
    [row] = network.dataset.rows_of("spanish", ("no", "soy", "de", "California"))
    assert network.main_task.is_near_miss(row, tuple(output.split())) == is_near


def test_table_one():
    network = trained("translation-generalise", "paper", 40).network
    route, dataset = network.routes[0], network.dataset
    outputs = [dataset.structures["spanish"][row] for row in (dataset.held_out.argmin(), dataset.held_out.argmax())]
    assert [network.task(route).table_mark(output) for output in (*outputs, ("no",))] == ["*", "+", ""]
    right, total = scores(network)["test.translate"]
    assert len(wrong_outputs(network, 1_000)[0]) == wrong_outputs(network, 1)[1] == total - right


def test_the_unit_search_finds_a_planted_unit_and_only_in_its_subset():
    vectors, has = RANDOM.random((400, 6)), np.arange(400) % 4 == 0
    vectors[:200, 3] = np.where(has[:200], 0.9, 0.1)
    part = fit_units(vectors[:200], has[:200])
    assert (part.best, part.accuracy[3], part.threshold[3]) == (3, pytest.approx(1), pytest.approx(0.5))
    assert fit_units(vectors, has).accuracy[3] < 0.85
    assert fit_units(np.zeros((400, 1)), has).accuracy[0] == 0.5


def test_scrambling_keeps_each_layers_weights():
    network = trained("categories").network
    before, after = (n.weights.matrix(network.state_layer) for n in (network, probes.scrambled(network)))
    assert np.array_equal(np.sort(before, axis=None), np.sort(after, axis=None)) and (before != after).any()


def test_the_map_holds_still_when_components_trade_places():
    cloud = RANDOM.normal(size=(300, 6)) * [3, 2.9, 1, 1, 1, 1]
    sketch = cloud[:, :2] + np.random.default_rng(1).normal(size=(300, 2))
    first, second = spread_plane(cloud, sketch), spread_plane(cloud * [0.9, 1.1, 1, 1, 1, 1], sketch)
    assert np.abs(first.axes - second.axes).max() < 0.05
    variances = np.linalg.eigvalsh(np.cov(cloud.T))
    assert first.project(cloud).var(axis=0, ddof=1).sum() == pytest.approx(variances[-2:].sum(), rel=0.01)


def test_the_cluster_tree_joins_the_nearest_first():
    order, joins = cluster_tree(np.array([[0.0], [10], [1], [12]]))
    assert order == [0, 2, 1, 3] and [join.height for join in joins] == [1, 2, 10.5]


def test_latching_and_category_weights_on_planted_weights():
    run = raamsim.load("categories")
    network, matrix = run.network, np.zeros((40, 40))
    for category in run.scenario.corpus.categories:
        matrix[25:, [network.words.number[w] for w in (category.name, *category.objects)]] = RANDOM.uniform(
            -1, 1, (15, 1)
        )
    matrix[0, 0] = matrix[1, 1] = matrix[0, 1] = 3
    weights = network.weights.copy()
    weights.set_matrix(network.state_layer, matrix)
    planted = network.with_weights(weights)
    assert allen.latching(planted)[1:] == ((2, 40), (1, 1560))
    table = allen.category_weights(planted, run.scenario.corpus)
    assert table.with_own_category == pytest.approx(1) and abs(table.with_other_categories) < 0.4


def test_the_rank_of_paraphrases_is_worked_out_as_in_table_four():
    run = trained("kinship")
    ranking = allen.ranking(run.network, run.scenario.corpus)
    assert [" ".join(t) for t in ranking.mean_ranks] == [
        "mA2 husbandof fA2",
        "husbandof fA2 mA2",
        "fA2 wifeof mA2",
        "wifeof mA2 fA2",
    ]
    target = run.encode("mA2 husbandof fA2")
    true = [q for q, answer, *_ in run.scenario.table().rows if answer == "true" and q != "mA2 husbandof fA2"]
    true.sort(key=lambda question: -np.corrcoef(target, run.encode(question))[0, 1])
    names = {w: [w, *map(" ".join, run.scenario.corpus.descriptions()[w])] for w in ("mA2", "fA2")}
    forms = {f"{f} wifeof mA2" for f in names["fA2"]} | {f"fA2 wifeof {m}" for m in names["mA2"]}
    assert ranking.mean_ranks["fA2", "wifeof", "mA2"] == pytest.approx(
        np.mean([true.index(q) + 1 for q in forms]), abs=0.5
    )


def test_figure_four_and_the_people():
    run = trained("kinship")
    tree = run.scenario.corpus
    assert list(allen.mean_vectors(run.network, tree, "gender")) == ["female A", "female B", "male A", "male B"]
    assert len(allen.mean_vectors(run.network, tree, "generation")) == 6
    heard = [run.encode(" ".join(words)) for words in [("mA3",), *tree.descriptions()["mA3"]]]
    np.testing.assert_allclose(
        allen.mean_vectors(run.network, tree, "person")["mA3"], np.mean(heard, axis=0), atol=1e-6
    )
    members = tree.members()
    planted = np.array([[0.9 if a.generation == b.generation else 0.2 for a in members] for b in members])
    assert allen.generation_contrast(members, planted) == pytest.approx((0.9, 0.2))
    assert sum(own["train"][1] for own in report(run.snapshot)["by_type"].values()) == run.scores()["train.answer"][1]


def test_synonyms_converge_and_their_controls_dont():
    run = trained("kinship-synonyms", "paper")
    found = measure(run.network, run.scenario.corpus)
    assert found["synonyms.weights.trained"] > 0.8
    assert max(found["synonyms.weights.untrained"], found["synonyms.weights.other_words"]) < 0.4


def test_retrieval_and_analogy():
    network = trained("translation-memorise").network
    assert reply(network, "similar I'm hungry").neighbours[0].text == "tengo hambre"
    assert reply(network, "we are old - he is old + he is old").readings == {
        "english-english": "we are old",
        "english-spanish": "somos viejos",
    }


def test_confluence_counts_a_sample_of_a_large_corpus_against_all_of_it():
    """Each of the first half's points has a twin close by, and those of the second half are anywhere."""
    random = np.random.default_rng(1)
    firsts = random.random((3_000, 20), np.float32)
    twins = np.vstack([firsts[:1_500] + 0.001, random.random((1_500, 20), np.float32)])
    partners = frozenset(pair for row in range(3_000) for pair in ((row, row + 3_000), (row + 3_000, row)))
    right, total = confluence(Points(np.vstack([firsts, twins]), [], np.arange(6_000), partners))
    assert total == 2_000 and 930 < right < 1_070
