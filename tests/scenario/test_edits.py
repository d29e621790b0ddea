import numpy as np
import pytest
from helpers import trained

from raamsim.data import codes
from raamsim.data.hold_out import HeldOut
from raamsim.errors import UserError
from raamsim.gui.kinds.allen.editor import FamilyTable, TaxonomyTable
from raamsim.runs.edits import carried_over, why_new_network
from raamsim.runs.run import Run
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import corpus_edits, word_edits
from raamsim.scenario.jsonfile import built_in


@pytest.fixture
def translation():
    return built_in("translation-generalise")


def held_out_texts(scenario):
    dataset = scenario.build().dataset
    return {dataset.text("english", row) for row in np.flatnonzero(dataset.held_out)}


def test_a_rename_reaches_the_corpus_and_keeps_the_network():
    old = trained("translation-generalise").snapshot
    new = Snapshot.untrained(word_edits.with_word_renamed(old.scenario, "english", "not", "never"))
    assert new.scenario.lexicons["english"].aliases["don't"] == "do never"
    assert why_new_network(old, new) == ""
    run = Run(carried_over(old, new))
    assert run.scores() == Run(old).scores() and run.ask("we are never hungry") == "no tenemos hambre"


def test_a_new_word_can_be_tried_on_the_trained_network():
    old = trained("translation-generalise").snapshot
    scenario = word_edits.with_words(old.scenario, "english", ["starving"])
    lexicon = scenario.lexicons["english"]
    assert not codes.clashes(list(lexicon.codes), lexicon.matrix(), True)
    like_hungry = lexicon.matrix()[list(lexicon.codes).index("hungry")] * 0.95
    new = Snapshot.untrained(word_edits.with_codes(scenario, "english", {"starving": like_hungry}))
    assert Run(carried_over(old, new)).ask("we are not starving") == "no tenemos hambre"


def test_full_codes_widen_for_a_new_word():
    lexicon = word_edits.with_words(built_in("stack"), "bits", ["2", "3"]).lexicons["bits"]
    assert len({tuple(code) for code in lexicon.matrix()}) == 4


def test_deleting_a_word_takes_its_rows_and_leaves_the_split(translation):
    changed = word_edits.without_words(translation, "english", {"Lonnie"})
    assert len(changed.corpus.rows) == 180
    assert held_out_texts(changed) == {text for text in held_out_texts(translation) if "Lonnie" not in text}


def test_adding_a_row_leaves_the_split(translation):
    changed = corpus_edits.with_cells(translation, {(216, 0): "we want California", (216, 1): "queremos California"})
    assert held_out_texts(changed) == held_out_texts(translation)
    assert corpus_edits.new_words(translation, {(0, 0): "We LOVE it, Love!"}) == {"english": ["LOVE"]}


def test_bits_and_fields(translation):
    wider = word_edits.with_bit(word_edits.with_bit(translation, "english", 0), "english", 0)
    assert wider.lexicons["english"].codes["do"] == "10000000000 101 1000000000"
    assert word_edits.without_bits(wider, "english", [1, 2]).lexicons == translation.lexicons


@pytest.mark.parametrize("method", [*codes.GENERATORS, "by class"])
@pytest.mark.parametrize(("name", "lexicon"), [("translation-generalise", "spanish"), ("passive-transform", "words")])
def test_generated_codes_never_clash(method, name, lexicon):
    scenario = word_edits.with_generated_codes(built_in(name), lexicon, method)
    made = scenario.lexicons[lexicon]
    assert not codes.clashes(list(made.codes), made.matrix(), True)
    assert len(scenario.build().dataset) > 100


def test_classes_follow_from_use():
    classes = (
        word_edits.with_generated_codes(built_in("passive-transform"), "words", "by class").lexicons["words"].classes
    )
    assert classes["john"] == classes["diane"] != classes["love"] == classes["hug"]


def test_a_sorted_table_pastes_back_onto_its_words():
    cells = {(0, 0): "1", (0, 1): "", (0, 2): "0,75", (1, 0): "0", (1, 1): "", (1, 2): "0"}
    scenario = word_edits.with_table_cells(built_in("stack"), "bits", cells)
    assert scenario.lexicons["bits"].codes == {"0": "0", "1": [0.75]}
    with pytest.raises(UserError, match="from 0 to 1"):
        word_edits.with_table_cells(scenario, "bits", {(0, 2): "7"})


def test_holding_out_by_tags_together(translation):
    held_out = HeldOut(tags=[{"subject": "Lonnie", "polarity": "negative"}])
    texts = held_out_texts(corpus_edits.with_split(translation, held_out=held_out))
    assert len(texts) == 18 and all("Lonnie" in text and "not" in text for text in texts)


def test_a_renamed_person_is_renamed_for_their_relatives():
    questions = FamilyTable(built_in("kinship")).with_cells({(0, 0): "Adam"}).table().rows
    assert ["whois fatherof mA2", "AdamA", "whois", "base"] in questions
    with pytest.raises(UserError, match="own ancestor"):
        FamilyTable(built_in("kinship")).with_cells({(0, 3): "m#3"})


def test_a_larger_taxonomy_gets_room():
    scenario = TaxonomyTable(built_in("categories").with_settings({"hidden": 25})).with_new_row()
    assert scenario.settings.hidden == 26 and ["new1 isa bird", "true"] in [r[:2] for r in scenario.table().rows]


def test_an_edit_may_empty_the_stage_in_mid_epoch():
    run = Run.of(built_in("passive-transform").with_settings({"epochs": 6}))
    run.train(4)
    run.advance(3)
    assert (run.snapshot.position.stage, run.snapshot.position.cursor) == (1, 3)
    unpaired = corpus_edits.with_cells(run.scenario, {(row, 1): "" for row in range(125)})
    edited = Run(carried_over(run.snapshot, Snapshot.untrained(unpaired)))
    with pytest.raises(UserError, match="nothing to train on"):
        edited.train()


def test_renaming_leaves_the_other_rows_as_they_were_typed():
    scenario = built_in("translation-generalise")
    row = next(at for at, cells in enumerate(scenario.table().rows) if "happy" not in cells[0])
    typed = scenario.table().rows[row][0].upper() + "."
    scenario = corpus_edits.with_cells(corpus_edits.written_out(scenario), {(row, 0): typed})
    renamed = word_edits.with_word_renamed(scenario, "english", "happy", "glad").corpus
    assert renamed.rows[row][0] == typed and any("glad" in cells[0] for cells in renamed.rows)
