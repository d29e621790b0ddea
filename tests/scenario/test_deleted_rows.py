"""A saved run holds no text of a deleted row, and yet knows what its weights have met."""

import pytest
from helpers import unpacked

import raamsim
from raamsim.analysis.requests import answer, status_of
from raamsim.runs.edits import carried_over, fresh_after_edit, why_new_network
from raamsim.runs.runfile import read_run, run_bytes
from raamsim.scenario import corpus_edits, word_edits

SENTENCES = ["a dog sees the cat", "the cat sees a dog", "the dog runs", "a cat runs"]
TREES = ["((a dog) (sees cats))", "((the cats) (sees dog))", "((the dog) runs)", "((a cats) runs)"]
# Each has the way to make the run, the row that is deleted, and a part of that row alone.
CASES = {
    "sentences": (lambda: raamsim.from_sentences(SENTENCES), SENTENCES[0], "a dog sees"),
    "trees": (lambda: raamsim.from_trees(TREES), TREES[0], "(sees cats)"),
    "pairs": (lambda: raamsim.from_pairs([(text, "x y") for text in SENTENCES]), SENTENCES[0], "a dog"),
}


def edited(snapshot, scenario):
    fresh = fresh_after_edit(snapshot, scenario)
    assert why_new_network(snapshot, fresh) == ""
    return carried_over(snapshot, fresh)


def without_first_row(run):
    run.train(epochs=2)
    return edited(run.snapshot, corpus_edits.without_rows(run.scenario, {0}))


def reopened(snapshot):
    return read_run(run_bytes(snapshot)).snapshot


def with_row(scenario, cells):
    return corpus_edits.with_cells(scenario, {(len(scenario.corpus.rows), at): cell for at, cell in enumerate(cells)})


def status(snapshot, text):
    return status_of(snapshot.network, snapshot.network.query(text))


@pytest.mark.parametrize("case", CASES)
def test_the_console_still_says_what_was_trained_on(case):
    make, whole, part = CASES[case]
    before = without_first_row(make())
    after = reopened(reopened(before))
    assert status(after, whole) == "trained on" and after.outdated == ["data"]
    for text in (part, "(dog the)" if case == "trees" else "dog the"):
        assert status(after, text) == status(before, text)


def test_a_deleted_row_cant_come_back_as_unseen_but_can_come_back():
    after = reopened(without_first_row(raamsim.from_sentences(SENTENCES)))
    assert '"a", "dog", "sees"' not in unpacked(run_bytes(after))
    for text in (SENTENCES[0], "a dog sees"):
        again = with_row(after.scenario, [text])
        held_out = again.changed(held_out=again.held_out.replace(rows=[3]))
        assert "would count as unseen" in why_new_network(after, fresh_after_edit(after, held_out))
    assert edited(after, with_row(after.scenario, SENTENCES[:1])).outdated == []
    assert edited(after, with_row(after.scenario, ["a dog runs"])).outdated == ["data"]


def test_fingerprints_follow_a_renamed_word_and_one_that_is_typed_in_again():
    after = reopened(without_first_row(raamsim.from_sentences(["zelda sees the dog", *SENTENCES])))
    assert "zelda" not in unpacked(run_bytes(after))
    [lexicon] = after.scenario.lexicons
    after = reopened(edited(after, word_edits.with_word_renamed(after.scenario, lexicon, "dog", "hound")))
    after = edited(after, word_edits.with_words(after.scenario, lexicon, ["zelda", "yves"]))
    assert [status(after, f"{name} sees the hound") for name in ("zelda", "yves")] == ["trained on", "new"]
    assert answer(after.network, after.network.query("zelda sees yves")).untaught_words == ["yves"]


def test_a_word_that_no_row_ever_used_stays():
    run = raamsim.from_sentences(SENTENCES)
    [lexicon] = run.scenario.lexicons
    spare = edited(run.snapshot, word_edits.with_words(run.scenario, lexicon, ["zog"]))
    codes = edited(spare, corpus_edits.without_rows(spare.scenario, {2, 3})).scenario.lexicons[lexicon].codes
    assert "zog" in codes and "runs" not in codes


def test_earlier_data_of_a_network_that_only_maps_is_saved_and_read():
    run = raamsim.from_pairs([(text, "x y") for text in SENTENCES], network="gated")
    run.train(epochs=1)
    after = reopened(edited(run.snapshot, with_row(run.scenario, ["a dog runs", "x y"])))
    assert (status(after, SENTENCES[0]), status(after, "a dog runs")) == ("trained on", "not trained on yet")
