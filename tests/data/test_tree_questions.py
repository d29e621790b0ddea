"""Questions that are trees of any shape, with an answer for the whole tree or for every node."""

from collections import Counter

import numpy as np
import pytest

from raamsim.data.corpus import Dataset, tree_question_languages
from raamsim.data.grammar.source import EXAMPLES, Grammar
from raamsim.data.language import Language
from raamsim.data.lexicon import Vocabulary
from raamsim.data.trees import depth, parse_tree
from raamsim.errors import UserError
from raamsim.importing.corpora import import_file, import_grammar, import_text, with_test_items
from raamsim.importing.options import Options
from raamsim.scenario.new import new_scenario

AS_TREES = Options("questions", tree_questions=True)
LOGIC = "(and true (not false))\ttrue\n(or false false false)\tfalse\ntrue\ttrue\n"
TREEBANK = "(3 (2 It) (4 (2 is) (4 good)))\n(1 (2 it) (1 (1 (2 is) (0 bad)) (2 ,)))\n"


def dataset_of(data):
    languages = tree_question_languages(data.corpus, data.notation)
    return Dataset(data.corpus, languages, np.zeros(len(data.corpus.rows), bool))


def test_a_node_may_have_any_number_of_children_and_a_question_may_be_one_word():
    dataset = dataset_of(import_text(LOGIC, AS_TREES))
    trees = [("and", "true", ("not", "false")), ("or", "false", "false", "false"), ("true",)]
    assert dataset.structures["question"] == trees
    assert [dataset.text("question", row) for row in range(3)] == [line.split("\t")[0] for line in LOGIC.splitlines()]
    assert dataset.node_answers(1) == {(): "false"}


def test_a_treebank_gives_an_answer_for_every_node(tmp_path):
    (tmp_path / "train.txt").write_text(TREEBANK)
    dataset = dataset_of(import_file(tmp_path / "train.txt", AS_TREES))
    assert dataset.structures["question"] == [("it", ("is", "good")), ("it", (("is", "bad"), ","))]
    assert dataset.node_answers(0) == {(): "3", (0,): "2", (1,): "4", (1, 0): "2", (1, 1): "4"}
    assert set(dataset.languages["answer"].vocabulary.words) == set("01234")


def test_the_answers_within_a_tree_go_when_its_question_is_edited():
    data = import_text(TREEBANK, AS_TREES)
    edited = data._replace(corpus=data.corpus.with_cells(0, {0: "(it is)"}))
    assert dataset_of(edited).node_answers(0) == {(): "3"}


@pytest.mark.parametrize(("train", "test"), [(TREEBANK, "(it (is bad))\t0\n(is it)\t2\n"), (LOGIC, TREEBANK)])
def test_a_test_file_may_give_node_answers_or_not(tmp_path, train, test):
    (tmp_path / "test.txt").write_text(test)
    dataset = dataset_of(with_test_items(import_text(train, AS_TREES), [tmp_path / "test.txt"], AS_TREES))
    assert list(dataset.node_answers(len(dataset) - 1)) == [()]


@pytest.mark.parametrize("options", [AS_TREES, Options("questions")])
def test_a_network_for_sequences_reads_brackets_and_words(options):
    data = import_text(TREEBANK, options)
    words = data.notation.split(data.corpus.rows[1][0])
    assert words == "( it ( ( is bad ) , ) )".split()  # noqa: SIM905
    assert Language(Vocabulary(set(words)), notation=data.notation).parse("(it (is bad))") == (
        *("(", "it", "(", "is", "bad", ")", ")"),
    )


def test_faults_are_named():
    with pytest.raises(UserError, match="should be trees in brackets"):
        import_text("is it red\tyes\nis it blue\tno\n", AS_TREES)
    with pytest.raises(UserError, match=r"line 4.*never closed"):
        import_text(LOGIC + "(not (not true)\ttrue\n", AS_TREES)
    with pytest.raises(UserError, match="should end in its answer"):
        Grammar(grammar="S -> ('a' 'b')", makes="questions").product()


def value(tree):
    if isinstance(tree, str):
        return tree == "true"
    return {"and": all, "or": any, "not": lambda values: not any(values)}[tree[0]](map(value, tree[1:]))


def test_the_logic_grammar_gives_right_and_balanced_answers_at_every_depth():
    rows = EXAMPLES["Logic: true or false?"].replace(depth=8, most=400).product().corpus.rows
    assert all(value(parse_tree(row[0])) == (row[1] == "true") for row in rows)
    counts = Counter((depth(parse_tree(row[0])), row[1]) for row in rows)
    assert all(
        counts[level, "true"] > 20 and abs(counts[level, "true"] - counts[level, "false"]) < 2 for level in (3, 8)
    )


def test_a_grammar_of_questions_suits_a_network_for_sequences():
    network = new_scenario("logic", "grammar", import_grammar(EXAMPLES["Logic: true or false?"])).build()
    assert set(network.dataset.languages["question"].vocabulary.words) >= {"(", ")", "and", "true"}
    assert network.dataset.structures["question"][0][0] == "("
    assert set(network.dataset.depths("question")) == {1, 2, 3}
