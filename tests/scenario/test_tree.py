"""The tree network: logic deeper than its training, answers at every node, and imported questions."""

import random

import numpy as np
import pytest
from click.testing import CliRunner
from helpers import trained

import raamsim
from raamsim.analysis.scores import breakdown
from raamsim.cli import commands
from raamsim.errors import UserError
from raamsim.models.registry import narrator_of

OPERATORS = {"and": min, "or": max, "xor": lambda a, b: a != b, "implies": lambda a, b: a <= b}


def value(tree):
    return tree == "true" if isinstance(tree, str) else bool(OPERATORS[tree[0]](*map(value, tree[1:])))


def test_trained_to_depth_3_it_is_right_at_depth_8():
    network = trained("logic").snapshot.network
    by_depth = breakdown(network, None)["depth"]
    assert list(by_depth["train.answer"]) == ["1", "2", "3"]
    right, total = by_depth["test.answer"]["8"]
    assert total > 500 and right >= 0.99 * total
    questions, answers = network.dataset.structures.values()
    assert all((str(value(question)).lower(),) == answer for question, answer in zip(questions, answers, strict=True))


def test_the_read_out_gives_the_value_of_every_part():
    network = trained("logic").snapshot.network
    query = network.query("(xor (or (and true false) (and (xor false true) true)) false)")
    guesses = [step.guess.word for step in narrator_of(network).answering(query).encoding]
    assert guesses == ["false", "true", "true", "true", "true"]


def test_folding_level_by_level_gives_what_each_trees_tape_gives():
    network = trained("logic").snapshot.network
    trees = network.dataset.structures["question"][::250]
    by_tape = [narrator_of(network).encoding("question", tree)[-1].whole.values for tree in trees]
    assert np.array_equal(network.encode("question", trees), by_tape)


def test_a_node_with_too_many_children_is_refused():
    with pytest.raises(UserError, match="3 parts"):
        trained("logic").snapshot.network.query("(and true true true)")


def labelled(draw, depth):
    """Return a tree whose every node opens with its answer: the last digit of its words' sum, modulo 3."""
    if not depth or draw.random() < 0.3:
        digit = draw.randrange(3)
        return f"({digit} {'abc'[digit]})", digit
    (left, one), (right, other) = labelled(draw, depth - 1), labelled(draw, depth - 1)
    return f"({(one + other) % 3} {left} {right})", (one + other) % 3


def test_it_learns_the_answer_at_every_node_where_the_file_gives_them(tmp_path):
    draw, path, made = random.Random(0), tmp_path / "sums.txt", tmp_path / "sums.json"
    path.write_text("\n".join(dict.fromkeys(labelled(draw, 4)[0] for _ in range(400))), encoding="utf-8")
    options = ["--kind", "questions", "--network", "tree", "--test-share", "0.2", "--out", str(made)]
    assert CliRunner().invoke(commands, ["import", str(path), *options]).exit_code == 0
    run = raamsim.load(made)
    run.train()
    network = run.snapshot.network
    right, total = run.scores()["test.answer"]
    assert right >= 0.95 * total
    row = max(network.epoch_rows(0), key=lambda row: len(network.dataset.node_answers(row)))
    answers, item = network.dataset.node_answers(row), network.training_item(run.snapshot.stage, row)
    way = narrator_of(network).learning(row, item, run.snapshot.preview(item)).steps[-1].correction.way
    assert len(way.encoding) > 5 and all(step.guess.target.word == answers[step.path] for step in way.encoding)
