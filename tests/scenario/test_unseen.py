"""An item is unseen if these weights never learned from it, and weights say what they learned from."""

import numpy as np
import pytest
from helpers import same_weights, trained

import raamsim
from raamsim.analysis.requests import answer, circumstance
from raamsim.data.hold_out import HeldOut
from raamsim.gui.kinds.allen.editor import TaxonomyTable
from raamsim.runs.edits import carried_over, fresh_after_edit, why_new_network
from raamsim.runs.results import report
from raamsim.runs.run import Run
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import corpus_edits, word_edits
from raamsim.scenario.jsonfile import built_in


@pytest.fixture
def snapshot():
    return trained("translation-generalise").snapshot


def edited(snapshot, scenario):
    fresh = fresh_after_edit(snapshot, scenario)
    assert why_new_network(snapshot, fresh) == ""
    return carried_over(snapshot, fresh)


def status(snapshot, text, route=None):
    return answer(snapshot.network, snapshot.network.query(text, route)).status


def first_row(snapshot, is_held_out):
    return int(np.flatnonzero(snapshot.network.dataset.held_out == is_held_out)[0])


def held_out_items(scenario):
    dataset = scenario.build().dataset
    return {dataset.corpus.rows[row][0] for row in np.flatnonzero(dataset.held_out)}


def sorted_cells(scenario):
    return {(row, at): text for row, cells in enumerate(sorted(scenario.corpus.rows)) for at, text in enumerate(cells)}


def test_a_corpus_that_is_sorted_and_pasted_back_keeps_its_split(snapshot):
    now = edited(snapshot, corpus_edits.with_cells(snapshot.scenario, sorted_cells(snapshot.scenario)))
    assert now.scenario.corpus != snapshot.scenario.corpus
    assert held_out_items(now.scenario) == held_out_items(snapshot.scenario)
    assert Run(now).scores() == Run(snapshot).scores()
    assert not now.needs_retraining and now.scenario.comparable_paper_scores


def test_trained_items_moved_into_held_out_rows_need_a_new_network(snapshot):
    corpus = snapshot.scenario.corpus
    resorted = Snapshot.untrained(snapshot.scenario.changed(corpus=corpus.replace(rows=sorted(corpus.rows))))
    assert "would count as unseen" in why_new_network(snapshot, resorted)


def test_a_held_out_copy_of_a_training_row_counts_as_trained(snapshot):
    scenario, corpus = snapshot.scenario, snapshot.scenario.corpus
    same_english = [corpus.rows[first_row(snapshot, False)][0], "queremos California", *corpus.rows[0][2:]]
    rows = [*corpus.rows, corpus.rows[first_row(snapshot, False)], same_english]
    scenario = corpus_edits.with_split(scenario.changed(corpus=corpus.replace(rows=rows)), 0)
    held = [*np.flatnonzero(snapshot.network.dataset.held_out).tolist(), 216, 217]
    scores = Run(edited(snapshot, scenario.changed(held_out=HeldOut(rows=held)))).scores()
    assert scores["test.translate.english-spanish"][1] == scores["test.autoassociate.english-english"][1] == 108
    assert scores["test.translate.spanish-english"][1] == 109


def test_a_copy_of_a_held_out_row_is_held_out_too(snapshot):
    cells = {(216, at): text for at, text in enumerate(snapshot.scenario.corpus.rows[first_row(snapshot, True)])}
    assert corpus_edits.with_cells(snapshot.scenario, cells).held_out_mask()[216]


def test_a_deleted_training_row_is_remembered_in_the_file_too(snapshot, tmp_path):
    row = first_row(snapshot, False)
    cells = snapshot.scenario.corpus.rows[row]
    Run(edited(snapshot, corpus_edits.without_rows(snapshot.scenario, {row}))).save(tmp_path / "a.raam")
    now = raamsim.load(tmp_path / "a.raam").snapshot
    assert status(now, cells[0]) == "trained on" and now.outdated == ["data"]
    again = corpus_edits.with_cells(now.scenario, {(215, at): text for at, text in enumerate(cells)})
    mask = again.held_out_mask()
    mask[215] = True
    assert "would count as unseen" in why_new_network(now, Snapshot.untrained(corpus_edits.with_held_out(again, mask)))


def test_a_row_added_since_training_is_not_called_trained(snapshot):
    scenario = corpus_edits.with_cells(snapshot.scenario, {(216, 0): "we want California", (216, 1): "queremos"})
    now = edited(snapshot, scenario)
    assert status(now, "we want California") == "not trained on yet"
    assert not now.scenario.comparable_paper_scores


def test_prefixes_and_subtrees_were_learned_too(snapshot):
    words = snapshot.scenario.corpus.rows[first_row(snapshot, False)][0].split()
    prefix, ending = " ".join(words[:-1]), " ".join(words[1:])
    assert status(snapshot, prefix, "english-english") == "part of a trained item"
    assert status(snapshot, ending, "english-english") == "new"
    assert answer(snapshot.network, snapshot.network.query(prefix)).is_reproduced
    trees = trained("parse-trees").snapshot
    assert [status(trees, text) for text in ("(D N)", "(N D)")] == ["part of a trained item", "new"]


def test_a_held_out_prefix_is_not_scored_as_unseen():
    stack = built_in("stack")
    rows = [stack.corpus.items().index((text,)) for text in ("1 0", "0 1 1")]
    assert Run.of(stack.changed(held_out=HeldOut(rows=rows))).scores()["test.autoassociate"][1] == 1


def test_the_baseline_always_gives_the_commonest_training_answer():
    baseline = report(raamsim.load("categories").snapshot)["baseline"]
    assert (baseline["test.answer"], baseline["train.answer"]) == ((3, 4), (201, 268))


def test_weights_trained_on_other_codes_say_so_and_are_retrained(tmp_path):
    snapshot = trained("parse-trees").snapshot
    [name] = snapshot.scenario.lexicons
    scenario = word_edits.with_generated_codes(snapshot.scenario, name, "binary")
    Run(edited(snapshot, scenario)).save(tmp_path / "a.raam")
    run = raamsim.load(tmp_path / "a.raam")
    assert report(run.snapshot)["outdated"] == ["word codes"] and "other word codes" in run.snapshot.outdated_notice
    assert not edited(run.snapshot, snapshot.scenario).needs_retraining
    run.train(1)
    assert run.snapshot.needs_retraining and edited(run.snapshot, snapshot.scenario).needs_retraining
    run.train()
    fresh = Run.of(scenario)
    fresh.train()
    assert same_weights(run, fresh) and not run.snapshot.needs_retraining


def test_a_new_word_a_new_name_or_a_held_out_row_outdates_nothing(snapshot):
    for scenario in (
        word_edits.with_words(snapshot.scenario, "english", ["starving"]),
        word_edits.with_word_renamed(snapshot.scenario, "english", "not", "never"),
        corpus_edits.without_rows(snapshot.scenario, {first_row(snapshot, True)}),
    ):
        assert not edited(snapshot, scenario).needs_retraining


def test_other_settings_are_named_but_training_goes_on(snapshot, tmp_path):
    Run(edited(snapshot, snapshot.scenario.with_settings({"rate": 0.5, "epochs": 900}))).save(tmp_path / "a.raam")
    now = raamsim.load(tmp_path / "a.raam").snapshot
    assert now.other_settings == ["rate"] and not now.needs_retraining
    assert edited(now, snapshot.scenario).other_settings == []


def test_a_name_changed_in_the_tree_reaches_the_examples_and_the_split():
    snapshot = trained("categories").snapshot
    objects = TaxonomyTable(snapshot.scenario).rows()[0][2]
    now = edited(snapshot, TaxonomyTable(snapshot.scenario).with_cells({(0, 2): objects.replace("robin", "wren")}))
    assert now.scenario.examples[0] == "wren has wings" and status(now, "wren has wings") == "held out"
    assert Run(now).scores() == Run(snapshot).scores() and now.scenario.comparable_paper_scores


def test_a_deleted_category_takes_its_examples_and_the_papers_figures():
    snapshot = raamsim.load("categories").snapshot
    scenario = fresh_after_edit(snapshot, TaxonomyTable(snapshot.scenario).without_rows({0})).scenario
    assert scenario.examples == ["trout isa fish"] and not scenario.comparable_paper_scores
    assert scenario.held_out == HeldOut()


def test_items_held_out_by_hand_stay_so_when_the_corpus_is_generated_anew():
    scenario = corpus_edits.with_split(built_in("categories"), held_out=HeldOut(rows=[12, 48]))
    before = held_out_items(scenario)
    assert held_out_items(TaxonomyTable(scenario).with_new_row()) == before
    assert held_out_items(scenario.with_settings({"objects": 2})) == before


@pytest.mark.parametrize(("text", "words"), [("penguin isa bird", ["penguin"]), ("robin has wings", [])])
def test_an_answer_names_the_words_that_were_never_trained_on(text, words):
    network = raamsim.load("categories").network
    given = answer(network, network.query(text))
    assert given.untaught_words == words
    assert ("“penguin”" in circumstance(given)) == bool(words)
