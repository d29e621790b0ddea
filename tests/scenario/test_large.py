"""What keeps a large corpus quick must change nothing: interruptions, and cells that are read once."""

import random
import threading

import numpy as np
import pytest
from every_kind import BUILT_IN
from helpers import same_weights

import raamsim
from raamsim.data.trees import leaves
from raamsim.engine.tape import Tape
from raamsim.interruption import interrupted_by
from raamsim.runs.edits import carried_over, fresh_after_edit, why_new_network
from raamsim.scenario import corpus_edits, word_edits


def sentence(dice, letter):
    return " ".join(f"{letter}{int(dice.paretovariate(1)) % 12}" for _ in range(dice.randint(1, 12)))


def tree(dice, depth=3):
    children = (tree(dice, depth - 1) if depth and dice.random() < 0.6 else f"a{dice.randrange(12)}" for _ in "lr")
    return f"({' '.join(children)})"


def new_run(kind):
    """With items of many shapes."""
    dice = random.Random(1)
    if kind == "trees":
        return raamsim.from_trees([tree(dice) for _ in range(300)], test_share=0.2, keep_repeats=True)
    pairs = [(sentence(dice, "a"), sentence(dice, "b")) for _ in range(300)]
    return raamsim.from_pairs(pairs, network=kind, test_share=0.2, keep_repeats=True)


KINDS = ["raam", "gated", "trees"]


@pytest.mark.parametrize("name", BUILT_IN)
def test_an_epochs_rows_are_known_without_recording(name, monkeypatch):
    network = raamsim.load(name).network
    with monkeypatch.context() as patch:
        patch.setattr(Tape, "__init__", None)
        counts = [len(network.epoch_rows(stage)) for stage in range(len(network.recipe.stages))]
    for stage, count in enumerate(counts):
        program = network.training(stage)
        assert count == len(program) and all(tape.ops for tape in program.tapes)


class SetAfter(threading.Event):
    """Is set from the nth time that it is asked."""

    def __init__(self, checks):
        super().__init__()
        self.left = checks

    def is_set(self):
        self.left -= 1
        return self.left < 0


@pytest.mark.parametrize("kind", KINDS)
def test_training_that_is_interrupted_anywhere_ends_the_same(kind):
    straight, broken = new_run(kind), new_run(kind)
    straight.train(2)
    epochs_at_interruptions, checks = set(), 0
    while broken.snapshot.position.epoch < 2:
        checks += 1 + checks // 4
        epochs_at_interruptions.add(broken.snapshot.position.epoch)
        with interrupted_by(SetAfter(checks)):
            broken.advance(10**6, last_epoch=2)
    assert checks > 200 and epochs_at_interruptions == {0, 1}
    assert same_weights(straight, broken) and straight.snapshot.history == broken.snapshot.history


def test_a_released_network_goes_on_as_before():
    kept, released = new_run("gated"), new_run("gated")
    for _ in range(2):
        kept.train(1)
        released.train(1)
        program = released.network.training(0)
        released.network.release()
        assert released.network.training(0) is not program
    assert same_weights(kept, released) and not released.snapshot.needs_retraining


def random_edit(scenario, dice, kind):
    rows, names = scenario.corpus.rows, list(scenario.lexicons)
    row = dice.randrange(len(rows))
    choice = dice.choice(["cell", "copy", "capitals", "hold", "delete", *(["rename", "flip", "drop"] if names else [])])
    if choice in ("cell", "copy", "capitals"):
        other = dice.choice(rows)[0]
        if choice == "capitals":  # As a file written by hand may have it.
            respelled = [*rows[:row], [rows[row][0].upper(), *rows[row][1:]], *rows[row + 1 :]]
            return scenario.changed(corpus=scenario.corpus.replace(rows=respelled))
        words = other.split()
        text = other if choice == "copy" else f"({other} {other})" if kind == "trees" else " ".join(words[::-1])
        return corpus_edits.with_cells(scenario, {(row, 0): text})
    if choice == "hold":
        mask = scenario.held_out_mask()
        mask[row] = not mask[row]
        return corpus_edits.with_held_out(scenario, mask)
    if choice == "delete":
        return corpus_edits.without_rows(scenario, {row})
    name = dice.choice(names)
    words = list(scenario.lexicons[name].codes)
    if choice == "rename":
        return word_edits.with_word_renamed(scenario, name, dice.choice(words), f"w{dice.randrange(10**6)}")
    if choice == "drop":
        return word_edits.without_words(scenario, name, words[-1:]) if len(words) > 10 else scenario
    return word_edits.with_table_cells(scenario, name, {(dice.randrange(len(words)), 2): str(dice.random())})


def plainly_learned(network, route, structure):
    """Whether a route is trained on an input, by going through every training row."""
    structures = network.dataset.structures
    for row in np.flatnonzero(~network.dataset.held_out):
        item = structures[route.source][row]
        if item == structure:
            return True
        if route.is_autoassociation and network.language(route.source).valence:
            if repr(structure) in repr(item):
                return True
        elif route.is_autoassociation and item[: len(structure)] == structure:
            return True
    return False


@pytest.mark.parametrize("kind", KINDS)
def test_each_edit_gives_what_reading_everything_afresh_gives(kind):
    dice, run = random.Random(2), new_run(kind)
    run.train(1)
    snapshot, earlier = run.snapshot, []
    for _ in range(40):
        earlier.append(snapshot)  # As undo keeps them.
        fresh = fresh_after_edit(snapshot, random_edit(snapshot.scenario, dice, kind))
        snapshot = fresh if why_new_network(snapshot, fresh) else carried_over(snapshot, fresh)
        network, corpus = snapshot.network, snapshot.scenario.corpus
        for column, structures in network.dataset.structures.items():
            language = network.language(column)
            assert structures == [language.parse(cell) for cell in corpus.cells(column)]
            if kind == "gated":
                assert language.vocabulary.words == list(dict.fromkeys(" ".join(corpus.cells(column)).split()))
            assert set(language.vocabulary.words) >= {word for item in structures for word in leaves(item)}
        route = dice.choice(network.routes)
        for row in np.flatnonzero(network.dataset.held_out):
            structure = network.dataset.structures[route.source][row]
            assert network.task(route).unseen[row] != plainly_learned(network, route, structure)
