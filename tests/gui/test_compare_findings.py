"""What Compare says and plots, given results that are written by hand."""

import pytest

from raamsim.gui.views.compare.findings import cautions, contenders_of, headline, headline_for_each_network, method_note
from raamsim.gui.views.compare.plots import plot_of, usual_axis
from raamsim.runs.sweep_results import SweepResults, Variable

pytestmark = pytest.mark.usefixtures("app")
SCORE = "test.answer"


def outcome(varied, seed, trained, unseen):
    return {
        "scenario": "trees", "recipe": "quick", "seed": seed, "split_seed": 1, "status": "finished",
        "varied": varied, "network": varied.get("network", ""),
        "scores": {"train.answer": trained, SCORE: unseen}, "baseline": {SCORE: (1, 10)},
        "breakdown": {"depth": {SCORE: {"10": unseen}, "train.answer": {"2": trained}}},
        "breakdown_baseline": {"depth": {SCORE: {"10": (1, 10)}}},
    }  # fmt: skip


def race(trained=10, total=10, **unseen):
    """Each network has a count of right answers for each seed. The last run has `trained` right, and `total` unseen."""
    runs = [(name, seed, right) for name, rights in unseen.items() for seed, right in enumerate(rights, 1)]
    outcomes = [outcome({"network": name}, seed, (10, 10), (right, 10)) for name, seed, right in runs]
    outcomes[-1]["scores"] = {"train.answer": (trained, 10), SCORE: (runs[-1][2], total)}
    variable = Variable(title="Network", values={name: name for name in unseen})
    return SweepResults(fingerprint="", variables={"network": variable}, outcomes=outcomes)


@pytest.mark.parametrize(
    ("unseen", "said"),
    [
        ({"a": [9], "b": [8]}, "Best on unseen items: a, with 90% right"),
        ({"a": [5, 6], "b": [7, 9]}, "Best on unseen items: b, with 80% right on average"),
        ({"a": [5, 7], "b": [7, 9], "c": [2, 2]}, "No clear winner on unseen items: the ranges of a and b overlap"),
        ({"a": [10], "b": [10], "c": [3]}, "A tie on unseen items, at 100%: a and b"),
        ({"a": [1], "b": [0]}, "None beats the baseline on unseen items"),
        ({"a": [3, 4]}, "35% of the unseen items are right on average"),
    ],
)
def test_the_headline_claims_only_what_the_seeds_show(unseen, said):
    assert headline(contenders_of(race(**unseen)), SCORE) == said


def test_it_says_what_would_make_the_comparison_mislead():
    assert cautions(race(a=[9], b=[8], trained=9), SCORE) == []
    [failure] = cautions(race(a=[9, 9], b=[8, 8], trained=8), SCORE)
    assert "(under 90% right): b, in 1 of 2 runs." in failure
    [advantage] = cautions(race(tree=[9], gated=[8]), SCORE)
    assert "is given each tree's structure" in advantage and cautions(race(tree=[9, 8]), SCORE) == []
    unequal = race(a=[9], b=[8], total=9)
    assert "same number" in cautions(unequal, SCORE)[0] and "same items" not in method_note(unequal, SCORE)
    assert "same items" in method_note(race(a=[9], b=[8]), SCORE)


def test_a_network_keeps_its_colour_whatever_it_is_compared_with():
    one, other = contenders_of(race(tree=[1], gated=[1])), contenders_of(race(gated=[1], transformer=[1]))
    assert one[1].colour == other[0].colour != one[0].colour


def test_trained_and_unseen_depths_share_an_axis():
    runs = [(20, 1, (4, 4), (2, 10)), (20, 2, (2, 4), (3, 5)), (5, 1, (0, 4), (0, 10))]
    outcomes = [outcome({"hidden": hidden}, *rest) for hidden, *rest in runs]
    sweep = SweepResults(fingerprint="", variables={"hidden": Variable(title="Size")}, outcomes=outcomes)
    plot = plot_of(sweep, usual_axis(sweep, "", SCORE), SCORE, "Unseen")
    assert list(plot.table())[1:3] == [
        ["Training", "size: 20", "2", 2, 75, 50, 100, None],
        ["Unseen", "size: 20", "10", 2, 40, 20, 60, 10],
    ]
    assert (plot.positions, plot.taught) == ([2, 10], [0])
    by_size = plot_of(sweep, "against-hidden", SCORE, "Unseen")
    assert [(by_size.places[mark.place], mark.mean) for mark in by_size.marks] == [("5", 0), ("20", 40)]


def test_a_second_thing_that_is_varied_is_judged_for_each_network_by_itself():
    rights = {("a", 8): [2, 3], ("a", 16): [4, 5], ("b", 8): [8, 9], ("b", 16): [7, 8]}
    outcomes = [
        outcome({"network": name, "hidden": size}, seed, (10, 10), (right, 10))
        for (name, size), seeds in rights.items()
        for seed, right in enumerate(seeds)
    ]
    variables = {"network": Variable(title="Network", values={"a": "a", "b": "b"}), "hidden": Variable(title="Units")}
    said = headline_for_each_network(SweepResults(fingerprint="", variables=variables, outcomes=outcomes), SCORE)
    assert said == "On unseen items: “units: 16” is best for a; no clear difference for b"


def test_an_axis_has_only_the_places_of_the_score_that_is_plotted():
    sweep = race(a=[5])
    sweep.outcomes[0]["breakdown"]["depth"]["train.autoassociate"] = {"2": (1, 1), "7": (1, 1), "10": (1, 1)}
    plot = plot_of(sweep, "by-depth", SCORE, "Unseen")
    assert (plot.places, plot.taught) == (["2", "10"], [0])
    assert usual_axis(sweep, "", SCORE) == "by-depth"
