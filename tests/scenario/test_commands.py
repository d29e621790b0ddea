"""SCAN: our grammar gives the published set, and our rules give the published splits."""

import hashlib

import numpy as np
import pytest
from helpers import trained
from matrices import case

from raamsim.analysis.scores import SAMPLE, scores
from raamsim.scenario.jsonfile import built_in
from raamsim.tasks.scores import share

# Of Lake and Baroni's lines, sorted.
PUBLISHED = "6be4b39bc8bf3a20be810b6991250d0493e608560609db6765dd679e1ed1c98e"


def test_the_grammar_gives_the_published_commands():
    lines = sorted(f"IN: {command} OUT: {actions}\n" for command, actions in built_in("commands").table().items())
    assert hashlib.sha256("".join(lines).encode()).hexdigest() == PUBLISHED


@pytest.mark.parametrize(("name", "items"), [("commands", 1_673), ("commands-length", 16_990)])
def test_the_splits_have_their_sizes(name, items):
    assert len(built_in(name).build().epoch_rows(0)) == items


def test_jump_is_trained_only_alone_and_as_a_tenth_of_the_items():
    network = built_in("commands-jump").build()
    presented = [network.dataset.structures["source"][row] for row in network.epoch_rows(0)]
    assert network.dataset.held_out.sum() == 7_706 and len(presented) == 14_670
    assert [command for command in presented if "jump" in command] == [("jump",)] * 1_467


def test_a_share_for_rare_words_changes_nothing_where_no_word_is_rare():
    scenario = built_in("translation-gated").with_settings({"test_share": 0})
    plain, boosted = (scenario.with_settings({"rare_share": x}).build().epoch_rows(0) for x in (0, 0.3))
    assert np.array_equal(plain, boosted)


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        case("commands", 0.97, 1, is_selected=True),
        case("commands-length", 0, 0.7, is_selected=False),
        case("commands-jump", 0, 0.05, is_selected=False),
    ],
)
def test_it_generalises_fully_only_on_a_random_split(name, least, most):
    found = scores(trained(name).network, SAMPLE)
    assert share(found["train.translate"]) >= 0.97 and least <= share(found["test.translate"]) <= most


def test_the_gated_network_has_the_raams_split():
    gated, raam = (built_in(f"translation-{name}").build().dataset for name in ("gated", "generalise"))
    assert gated.corpus == raam.corpus and np.array_equal(gated.held_out, raam.held_out)
