"""A grammar's way through import, and its edits in a scenario."""

import pytest

from raamsim.data.grammar.source import EXAMPLES
from raamsim.data.hold_out import Condition, HeldOut, Rule
from raamsim.errors import UserError
from raamsim.importing.options import Options
from raamsim.scenario.new import imported, likely_data_kind, with_grammar
from raamsim.scenario.schema import Scenario
from raamsim.scenario.word_edits import with_generated_codes

PAIRED, TREES, DE_MORGAN, *_ = EXAMPLES.values()
WITH_FOX = PAIRED.replace(grammar=PAIRED.grammar + "Noun -> 'fox' => 'kitsune'\n")


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "rules.txt"
    path.write_text(PAIRED.grammar, encoding="utf-8-sig", newline="\r\n")
    return path


def test_a_grammar_is_kept_and_its_classes_make_the_codes(file):
    scenario, _ = imported(file, Options("grammar"))
    assert scenario.corpus.grammar == PAIRED.grammar
    assert Scenario.model_validate_json(scenario.model_dump_json()).table() == PAIRED.table()
    dog, cat, saw = (scenario.lexicons["source"].codes[word].split() for word in ("dog", "cat", "saw"))
    assert dog[0] == cat[0] != saw[0]


@pytest.mark.parametrize("kind", ["sentences", "pairs", "trees", "questions"])
def test_a_grammar_is_never_read_as_items(file, kind):
    assert likely_data_kind(file) == "grammar"
    with pytest.raises(UserError, match="this is a grammar"):
        imported(file, Options(kind))


def test_an_edit_keeps_what_was_chosen_and_the_rules_follow(file):
    scenario, _ = imported(file, Options("grammar"), network="transform")
    rule = Rule(when=[Condition(tag="Noun in Object", value="cat")])
    scenario = with_generated_codes(scenario, "source", "binary").with_settings({"hidden": 21})
    edited, notices = with_grammar(scenario.changed(held_out=HeldOut(rules=[rule])), WITH_FOX)
    assert (edited.network, edited.settings.hidden, notices) == (scenario.network, 21, [])
    assert edited.lexicons["source"].codes["dog"].startswith(scenario.lexicons["source"].codes["dog"])
    assert edited.lexicons["source"].classes["fox"] == edited.lexicons["target"].classes["kitsune"] == "Noun"
    assert edited.build().dataset.held_out.sum() == 7 * 6


@pytest.mark.parametrize(("grammar", "columns"), [(TREES, ["tree"]), (DE_MORGAN, ["source", "target"])])
def test_items_of_another_shape_get_a_network_that_fits(file, grammar, columns):
    scenario, _ = imported(file, Options("grammar"))
    edited, notices = with_grammar(scenario.changed(held_out=HeldOut(tags=[{"Tense": "Past"}])), grammar)
    assert edited.network.columns == columns
    assert len(edited.build().dataset) == len(grammar.table().rows)
    assert "Dropped 1 hold-out rule" in notices[0]


def test_codes_can_be_made_by_class_again(file):
    scenario, _ = imported(file, Options("grammar"))
    recoded = with_generated_codes(with_generated_codes(scenario, "source", "one-hot"), "source", "by class")
    assert recoded.lexicons["source"] == scenario.lexicons["source"]
