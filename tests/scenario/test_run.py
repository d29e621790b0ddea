import numpy as np
import pytest
from every_kind import BUILT_IN, SLOW_VARIANTS
from helpers import same_weights, trained
from matrices import sparing

import raamsim
from raamsim.analysis.requests import answer
from raamsim.errors import Diverged, UserError
from raamsim.runs.edits import carried_over, healed, why_new_network, with_noise, with_weight
from raamsim.runs.snapshot import Snapshot, stage_lengths

MEASURED_ONLY = "translation-predictive", "translation-shuffled"


def test_the_paper_recipe_translates():
    run = trained("translation-generalise", "paper")
    assert run.ask("We are not hungry.") == "no tenemos hambre"
    assert run.ask("¡NO TENEMOS HAMBRE!") == "we are not hungry"
    assert run.scores()["train.translate"][0] >= 212
    assert run.decode(run.encode("we are not hungry"), "english") == "we are not hungry"


@pytest.mark.parametrize("name", sparing(SLOW_VARIANTS, [name for name in BUILT_IN if name not in MEASURED_ONLY]))
def test_the_quick_recipe_learns_every_scenario(name):
    found = {k: v for k, v in trained(name).scores().items() if k.startswith("train.") and "one-layer" not in k}
    assert found
    assert {k: v for k, v in found.items() if v[0] < 0.98 * v[1]} == {}


@pytest.mark.parametrize(
    ("name", "recipe", "settings"),
    [
        ("translation-generalise", "paper", {"epochs": 4}),
        ("translation-transform", "quick", {"epochs": 9}),
        ("categories", "paper", {"epochs": 5, "jitter": 0.01}),
        ("kinship-synonyms", "quick", {"epochs": 3}),
        ("categories-scaling", "quick", {}),
    ],
)
def test_slices_and_saving_change_nothing(name, recipe, settings, tmp_path):
    whole, sliced = (raamsim.load(name, recipe, **settings) for _ in range(2))
    whole.train()
    random = np.random.default_rng(0)
    for turn in range(10_000):
        if sliced.snapshot.is_finished:
            break
        sliced.advance(int(random.integers(1, 150)))
        if turn in (0, 2, 5):
            sliced.save(tmp_path / "half.raam")
            sliced = raamsim.load(tmp_path / "half.raam")
    assert same_weights(whole, sliced)
    assert whole.snapshot.position.steps == sliced.snapshot.position.steps
    assert [p.scores for p in whole.snapshot.history] == [p.scores for p in sliced.snapshot.history]


def test_the_two_seeds_are_apart():
    first, reseeded, resplit = (
        raamsim.load("translation-generalise", **s) for s in ({}, {"seed": 2}, {"split_seed": 2})
    )
    held = first.network.dataset.held_out
    assert held.sum() == 108
    assert (held == reseeded.network.dataset.held_out).all() and not same_weights(first, reseeded)
    assert (held != resplit.network.dataset.held_out).any() and same_weights(first, resplit)
    for other in ("translation-confluence", "translation-transform"):
        assert (held == raamsim.load(other).network.dataset.held_out).all()


def test_the_schedule_is_the_papers():
    _, rates, momenta = raamsim.load("translation-memorise").snapshot.schedule(5200)
    assert [(rates[e], momenta[e]) for e in (99, 100, 4499, 4500)] == [(0.1, 0.3), (0.1, 0.9), (0.1, 0.9), (0.01, 0.97)]
    assert stage_lengths(raamsim.load("passive-transform", epochs=90).network.recipe) == [60, 30]


def test_training_past_the_end_still_learns():
    run = raamsim.load("translation-generalise", "quick", epochs=10)
    run.train()
    before = run.scores()["train.translate"][0]
    run.train(150)
    assert run.snapshot.position.epoch == 160
    assert run.scores()["train.translate"][0] > before + 50


def test_a_transformation_stage_leaves_the_raam_alone():
    run = raamsim.load("passive-transform", epochs=9)
    run.train(6)
    before = run.encode("(john love helen)")
    run.train()
    assert run.snapshot.position.stage == 1
    assert np.array_equal(before, run.encode("(john love helen)"))


def test_huge_weights_stop_training_and_the_last_good_ones_stay():
    run = raamsim.load("stack", "quick", rate=100, decay=1)
    with pytest.raises(Diverged, match="Lower the rate"):
        run.train()
    assert np.abs(run.network.weights.flat).max() <= 1e6


def test_an_untrained_decoding_runs_away_and_says_so():
    network = raamsim.load("parse-trees").network
    found = answer(network, network.query("(D N)"))
    assert found.decoding.ran_away[0] and "…" in found.text and found.status == "part of a trained item"


@pytest.mark.parametrize(
    ("name", "text", "output"),
    [
        ("many-to-one", "She's here", "está aquí"),
        ("many-to-one", "he is here", "está aquí"),
        ("many-to-one", "she is a professor", "es profesora"),
        ("parse-trees", "((d n) v)", "((D N) V)"),
        ("passive-transform", "(john love helen)", "(helen (is love nil) (by john nil))"),
        ("kinship", "whois motherof fatherof fA3", "fA0"),
        ("stack", "1 0 1", "1 0 1"),
    ],
)
def test_answers(name, text, output):
    assert trained(name).ask(text) == output


@pytest.mark.rest
def test_french_elides():
    run = trained("three-languages")
    french = set(run.scenario.corpus.cells("french"))
    assert {"je n'ai pas faim", "j'ai de l'argent", "ils ne l'ont pas", "vous n'êtes pas de Californie"} <= french
    assert run.ask("Je n’ai pas faim.", "french-french") == "je n'ai pas faim"


@pytest.mark.parametrize(
    ("settings", "keeps"),
    [
        ({"rate": 0.5}, True),
        ({"tau": 0}, True),
        ({"hidden": 9}, False),
        ({"seed": 2}, False),
        ({"split_seed": 2}, False),
    ],
)
def test_which_changes_keep_the_network(settings, keeps):
    old = trained("translation-generalise", "paper", 3).snapshot
    new = Snapshot.untrained(old.scenario.with_settings(settings))
    assert (why_new_network(old, new) == "") == keeps
    if keeps:
        assert carried_over(old, new).network.weights is old.network.weights


def test_damage_is_logged_and_heals():
    run = trained("stack")
    whole = run.snapshot
    run.snapshot = with_weight(with_noise(whole, 5), whole.network.layout.layers[0], 0, 4, 9.0)
    assert run.network.weights.bias(run.network.layout.layers[0])[0] == 9
    assert run.scores()["train.autoassociate"][0] < 14
    run.snapshot = healed(run.snapshot, whole)
    assert run.scores()["train.autoassociate"] == (14, 14)
    assert len(run.snapshot.edits) == 3


def test_mistakes_in_python_are_named():
    run = raamsim.load("translation-generalise")
    with pytest.raises(UserError, match="40 finite numbers"):
        run.decode([0.5], "english")
    with pytest.raises(UserError, match="english, spanish|spanish, english"):  # noqa: RUF043
        run.decode(np.zeros(40), "french")
    with pytest.raises(UserError, match='the word "hungy".*hungry'):  # noqa: RUF043
        run.ask("we are hungy")
    with pytest.raises(UserError, match="25 hidden units or more"):
        raamsim.load("categories", hidden=24)
