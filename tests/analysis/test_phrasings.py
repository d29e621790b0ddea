"""Everyday phrasings, and what a refusal offers."""

from functools import cache

import pytest
from click.testing import CliRunner

import raamsim
from raamsim.analysis.requests import Analogy, as_asked, is_reworded, reply, status_of
from raamsim.cli.showing import ask
from raamsim.data.asking import Phrasebook, Refusal
from raamsim.errors import UserError
from raamsim.importing.corpora import import_text
from raamsim.importing.options import Options
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import scenario_from
from raamsim.scenario.new import new_scenario

# By the start of the names of an experiment's variants.
PHRASINGS = {
    "stack": {"101": "1 0 1", "push one, then push 0": "1 0"},
    "parse-trees": {
        "The cat sat on the mat.": "((D N) (V (P (D N))))",
        "D A N V": "((D (A N)) V)",
        "A N": "(A N)",
        "((DN)V)": "((D N) V)",
    },
    "passive": {
        "john loves helen": "(john love helen)",
        "john love helen": "(john love helen)",
        "Does Chris hug Diane?": "(chris hug diane)",
        "helen is loved by john": "(helen (is love nil) (by john nil))",
    },
    "categories": {
        "robin is a bird": "robin isa bird",
        "is a robin a bird?": "robin isa bird",
        "does a robin have wings": "robin has wings",
        "Are oaks a kind of fish?": "oak isa fish",
    },
    "kinship": {
        "who is the mother of mA2": "whois motherof mA2",
        "mA2's mother": "whois motherof mA2",
        "who is the father of the wife of mA2": "whois fatherof wifeof mA2",
        "Who’s ma2’s wife’s father?": "whois fatherof wifeof mA2",
        "is fA0 mA2's mother": "fA0 motherof mA2",
        "mA2's mother is fA0": "motherof mA2 fA0",
        "how is mA2 related to the son of fA2": "kinrel mA2 sonof fA2",
    },
    "translation": {
        "yo tengo hambre": "tengo hambre",
        "I have no money": "I do not have money",
        "im old": "I am old",
        "I don't want any money": "I do not want money",
    },
}


@cache
def network(name):
    return raamsim.load(name).network


def refusal(name, text):
    with pytest.raises(Refusal) as caught:
        reply(network(name), text)
    return caught.value


@pytest.mark.parametrize("experiment", PHRASINGS)
def test_everyday_phrasings_work_in_every_variant(experiment):
    names = [name for name in catalogue.names() if name.startswith(experiment)]
    assert names
    for name in names:
        asked = {text: as_asked(network(name), reply(network(name), text)) for text in PHRASINGS[experiment]}
        assert asked == PHRASINGS[experiment]


def test_what_can_be_read_as_it_stands_is_never_rephrased():
    phrasings = {"input": {"{bits...}": "1 1 1"}}
    stack = scenario_from(catalogue.built_in("stack") | {"phrasings": phrasings}).build()
    assert stack.query("0 1").structure == ("0", "1")
    assert stack.query("anything else").structure == ("1", "1", "1")


def test_a_sum_of_trees_stays_an_analogy_though_brackets_round_it_would_make_a_tree():
    trees = import_text("(a + b)\n(b + a)\n((a + b) + a)", Options("trees"))
    assert isinstance(reply(new_scenario("sums", "trees", trees).build(), "(a + b) + (b + a)"), Analogy)


@pytest.mark.parametrize(
    ("name", "text", "word", "offer"),
    [
        ("translation-generalise", "hungy not we", "hungy", "hungry not we"),
        ("translation-generalise", "similar he is yuong", "yuong", "similar he is young"),
        (
            "translation-generalise",
            "he is old - he is old + I am hungy",
            "hungy",
            "he is old - he is old + I am hungry",
        ),
    ],
)
def test_a_refusal_names_the_word_and_offers_the_nearest(name, text, word, offer):
    refused = refusal(name, text)
    assert (refused.problem, refused.offer) == (f'This network does not know the word "{word}".', offer)
    assert f'"{offer}"' in str(refused)
    assert as_asked(network(name), reply(network(name), offer)) == offer


@pytest.mark.parametrize(
    ("name", "text", "stand_in"),
    [
        ("categories", "owl isa bird", "sparrow"),
        ("categories", "is an owl a bird?", "sparrow"),
        ("passive-transform", "john likes helen", "love"),
        ("passive-transform", "Mary loves John", "helen"),
        ("translation-generalise", "estoy cansado", "contento"),
        ("translation-generalise", "she is hungry", "he"),
    ],
)
def test_a_word_that_is_near_none_gets_words_that_can_stand_in_its_place(name, text, stand_in):
    refused = refusal(name, text)
    assert not refused.offer and stand_in in refused.stand_ins
    for other in refused.stand_ins.values():
        assert reply(network(name), other).text is not None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("translation-generalise", "I'm so tired!"),
        ("categories", "a robin is not a bird"),
        ("passive-transform", "john doesn't love helen"),
        ("kinship", "mA2 is not the husband of fA2"),
    ],
)
def test_nothing_is_offered_that_means_something_else(name, text):
    assert not refusal(name, text).offer


def test_wrong_brackets_are_refused_and_not_mended_in_silence():
    assert refusal("parse-trees", "((D N) V").offer == "((D N) V)"
    assert refusal("parse-trees", "(D A N)").offer == "(D (A N))"


def test_only_other_words_count_as_rewording():
    assert not is_reworded("¿Tengo SUENO?", "tengo sueño")
    assert is_reworded("101", "1 0 1") and is_reworded("D N V", "((D N) V)")


def test_the_command_line_says_what_it_asked_and_offers_the_nearest():
    result = CliRunner().invoke(ask, ["categories"], input="is a robin a bird?\nrobin isa bird\nowl isa bird\n")
    first, second, refused = result.stdout.splitlines()
    assert first == second and first in ("true", "false") and refused == ""
    assert result.stderr.count("Asked as: robin isa bird") == 1 and "sparrow" in result.stderr


@pytest.mark.parametrize(
    ("phrasings", "complaint"),
    [
        ({"other": {"a": "1"}}, 'group "input"'),
        ({"input": {"(a+)+$": "1"}}, "should be a word"),
        ({"input": {"a||b": "1"}}, "should be a word"),
        ({"input": {"": "1"}}, "from 1 to"),
        ({"input": {"{a} {a}": "1"}}, "should differ"),
        ({"input": {"{a}": "{b}"}}, "only the slots"),
        ({"input": {"{a}": "{a.__class__}"}}, "only the slots"),
        ({"input": {"{a}": "{a} {a}"}}, "once at most"),
        ("../stack", "be one of"),
    ],
)
def test_faulty_phrasings_are_explained(phrasings, complaint):
    with pytest.raises(UserError, match=f"phrasings.*{complaint}"):
        scenario_from(catalogue.built_in("stack") | {"phrasings": phrasings})


def test_groups_that_lead_round_in_circles_come_to_an_end():
    phrasebook = Phrasebook({"input": {"{input}": "{input}", "{input1} {input2}": "{input2} {input1}", "a|b": "x"}})
    assert phrasebook.meaning("a b " * 10) == " ".join("x" * 20)
    assert phrasebook.meaning("a " * 19 + "c") is None


@pytest.mark.parametrize("name", [name for name in catalogue.names() if name.startswith(("translation", "passive"))])
def test_the_first_example_is_unseen_if_anything_is(name):
    run = raamsim.load(name)
    status = status_of(run.network, run.network.query(run.scenario.examples[0]))
    assert status == ("held out" if run.network.dataset.held_out.any() else "trained on")
