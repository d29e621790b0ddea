"""Pairs that a RAAM is unlikely to learn: the importer says so, and offers the gated network."""

import numpy as np
import pytest

from raamsim.importing.options import Options
from raamsim.scenario.jsonfile import built_in
from raamsim.scenario.new import imported


@pytest.fixture
def commands_file(tmp_path):
    def write(count, most_actions=48):
        items = [item for item in built_in("commands").table().items()[::5] if len(item[1].split()) <= most_actions]
        path = tmp_path / "commands.tsv"
        path.write_text("\n".join(map("\t".join, items[:: len(items) // count][:count])))
        return path

    return write


@pytest.mark.parametrize(
    ("count", "most_actions", "choices", "is_advised"),
    [
        (2_000, 48, {}, True),
        (2_000, 48, {"network": "gated"}, False),
        (1_000, 48, {"test_share": 0.95}, False),
        (80, 48, {}, False),
        (2_000, 12, {}, False),
    ],
)
def test_the_notice_is_for_long_pairs_unless_they_are_few(count, most_actions, choices, is_advised, commands_file):
    _, notices = imported(commands_file(count, most_actions), Options("pairs"), **choices)
    assert ("--network gated" in notices[-1]) == is_advised


@pytest.mark.parametrize(("count", "is_advised"), [(500, False), (1_500, True)])
def test_the_notice_is_for_many_short_pairs_of_many_words(count, is_advised, tmp_path):
    drawn = np.random.default_rng(0).integers(500, size=(count, 2, 8))
    lines = ["\t".join(" ".join(f"w{number}" for number in side) for side in pair) for pair in drawn]
    (tmp_path / "many.tsv").write_text("\n".join(lines))
    _, notices = imported(tmp_path / "many.tsv", Options("pairs"))
    assert ("--network gated" in notices[-1]) == is_advised


def test_one_click_takes_the_gated_network(commands_file, window, user):
    window.start_experiment(commands_file(2_000))
    [dialog] = window.extra_windows
    dialog.read()
    dialog.job.wait()
    assert dialog.advice.isVisible() and "may not learn 2,000 pairs" in dialog.advice.text()
    assert dialog.create_button.isEnabled()
    dialog.advice_button.click()
    dialog.read()
    dialog.job.wait()
    assert not dialog.advice.isVisible()
    dialog.create_button.click()
    assert window.tabs.workspace.document.scenario.network.kind == "gated"


def test_a_gated_networks_epochs_follow_the_items_that_are_trained_on(commands_file):
    def epochs(count, share):
        scenario, _ = imported(commands_file(count), Options("pairs"), share, network="gated")
        return scenario.chosen_recipe.stages[0].epochs

    assert epochs(2_000, 0.5) == epochs(1_000, 0) > epochs(2_000, 0)
