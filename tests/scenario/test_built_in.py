"""What the built-in scenarios and the README say of themselves is true."""

import json
import re
from pathlib import Path

import pytest
from helpers import trained

from raamsim.analysis.requests import answer
from raamsim.models.registry import measure
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import built_in, scenario_from

README = Path(__file__).parents[2] / "README.md"
RAAMS = [name for name in catalogue.names() if catalogue.built_in(name)["network"]["kind"] == "raam"]


@pytest.mark.parametrize("recipe", ["paper", "quick"])
def test_the_first_sentence_to_try_is_unseen_and_translated_rightly(recipe):
    sentence = re.search(r"press \*\*Train\*\*, and type `(.+?)`", README.read_text(encoding="utf-8"))[1]
    run = trained("translation-generalise", recipe)
    assert run.scenario.examples[0] == sentence and f"<ask:{sentence}>" in run.scenario.lesson
    reply = answer(run.network, run.network.query(sentence))
    assert (reply.status, reply.is_right) == ("held out", True)


def test_experiment_two_leaves_few_words_weak():
    run = trained("translation-generalise", "paper")
    assert measure(run.network, run.scenario.corpus)["weak_words.translate"] <= 20


@pytest.mark.parametrize("experiment", ["memorise", "generalise", "confluence", "transform", "shuffled"])
def test_chrismans_experiments_and_their_control_learn_from_all_of_a_words_error(experiment):
    assert built_in(f"translation-{experiment}").value("tau") == 0


@pytest.mark.parametrize("name", RAAMS)
def test_a_scenario_says_which_errors_it_drops(name):
    scenario = built_in(name)
    notes = " ".join(scenario.ours)
    assert ("Error within 0.2 on word units" in notes) == (scenario.value("tau") == 0.2)
    assert ("0.05" in notes) == (scenario.value("nu") == 0.05)


def test_a_format_1_scenario_that_gives_no_tau_keeps_its_dead_zone():
    content = json.loads((Path(__file__).parent / "formats/scenario-1.json").read_text(encoding="utf-8"))
    del content["recipes"]["paper"]["tau"], content["recipes"]["paper"]["nu"]
    recipe = scenario_from(content).recipes["paper"]
    assert (recipe.tau, recipe.nu) == (0.2, 0.05)
