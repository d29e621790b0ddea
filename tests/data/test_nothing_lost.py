"""An import keeps the rows and the words of a file, or asks first."""

import json
from pathlib import Path

import pytest

import raamsim
from raamsim.data import files
from raamsim.data.grammar.reading import looks_like_grammar
from raamsim.data.grammar.source import Grammar
from raamsim.errors import UserError
from raamsim.importing.corpora import import_file, import_text
from raamsim.importing.options import Options, TwoReadings
from raamsim.importing.word_codes import read_code_file
from raamsim.scenario.new import likely_data_kind

INPUTS = Path(__file__).parent / "inputs"


def text_of(name):
    return (INPUTS / name).read_text("utf-8")


def rows(text, kind, **options):
    return import_text(text, Options(kind, **options)).corpus.rows


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("inflection.tsv", "pairs"),
        ("label-first.tsv", "questions"),
        ("triples.csv", "questions"),
        ("pairs.jsonl", "pairs"),
        ("two-sentences.conllu", "sentences"),
        ("weights-first.gr", "grammar"),
    ],
)
def test_a_dropped_file_is_known(name, kind):
    assert likely_data_kind(INPUTS / name) == kind


@pytest.mark.parametrize(("header", "order"), [("", (0, 1, 2)), ("", (0, 2, 1)), ("lemma\tform\ttag\n", (0, 1, 2))])
def test_a_column_that_decides_the_output_is_part_of_the_input(header, order):
    lines = ["\t".join(line.split()[at] for at in order) for line in text_of("inflection.tsv").splitlines()]
    read = rows(header + "\n".join(lines), "pairs")
    assert len(read) == 18 and read[:2] == [["blick past", "blicked"], ["blick third", "blicks"]]


def test_a_column_that_decides_nothing_stays_a_tag():
    text = "".join(f"{line}\tweek {at // 9}\n" for at, line in enumerate(text_of("inflection.tsv").splitlines()))
    assert rows(text, "pairs")[0] == ["blick past", "blicked", "week 0"]


def test_the_answer_column_joins_the_other_columns_of_pairs():
    text = "dask\tdasked\tpast\nmib\tmibs\tthird\nwib\twibed\tpast\nzint\tzinted\tpast\n"
    assert rows(text, "pairs")[0] == ["dask", "dasked", "past"]
    assert rows(text, "pairs", answer_column=2)[0] == ["dask past", "dasked"]


def test_a_label_in_the_first_column_is_asked_about():
    text = text_of("label-first.tsv")
    with pytest.raises(TwoReadings, match="column 2 or column 1 could be the answer"):
        rows(text, "questions")
    read = rows(text, "questions", answer_column=1)
    assert len(read) == 8 and read[0] == ["the soup is warm", "good"]
    assert rows(f"label\ttext\n{text}", "questions") == read


def test_a_question_keeps_all_its_answers():
    text = text_of("many-answers.tsv")
    assert rows(text + "eel can\tswim\n", "questions") == [line.split("\t") for line in text.splitlines()]


def test_dropping_most_rows_is_asked_about():
    text = text_of("label-first.tsv")
    with pytest.raises(TwoReadings, match=r"6 of its 8 rows would be set aside.*--keep-repeats or --set-aside"):
        rows(text, "pairs")
    counts = [
        len(rows(text, "pairs", **said)) for said in ({"keeps_repeats": True}, {"sets_aside": True}, {"limit": 2})
    ]
    assert counts == [8, 2, 2]
    with pytest.raises(TwoReadings, match=r"more than 64 letters.*with --set-aside"):
        rows(f"ab\n{'a' * 65}\n{'b' * 65}", "sentences", letters=True)
    with pytest.raises(UserError, match="keep_repeats=True or set_aside=True"):
        raamsim.from_pairs([line.split("\t") for line in text.splitlines()])


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Essen\tfood\nessen\tto eat", "pairs"),
        ("You are here.\tyes\nYou are here?\tno", "questions"),
        ("let us eat, Ida\nlet us eat Ida", "sentences"),
    ],
)
def test_merging_two_rows_is_asked_about(text, kind):
    with pytest.raises(TwoReadings, match=r"lines 1 and 2, .*--exact or --no-exact"):
        rows(text, kind)
    assert len({row[0] for row in rows(text, kind, is_exact=True)}) == 2
    assert len({row[0] for row in rows(text, kind, is_exact=False)}) == 1


def test_a_list_of_translations_is_not_asked_about():
    assert len(rows("Go.\tVe.\nGo.\tVete.\nGo!\tVaya.\nHi.\tHola.\nRun.\tCorre.", "pairs")) == 3


def test_a_row_that_is_repeated_on_purpose_is_kept():
    others = "".join(f"IN: walk {times} OUT: {'W ' * times}\n" for times in range(1, 10))
    jump = "IN: jump OUT: J\n"
    assert rows(jump * 6 + others, "pairs").count(["jump", "J"]) == 6
    assert rows(jump * 6 + others, "pairs", sets_aside=True).count(["jump", "J"]) == 1
    assert rows(jump * 2 + others, "pairs").count(["jump", "J"]) == 1


@pytest.mark.parametrize("heading", ["*TEST*", "# test set", "Queries:", "[dev]"])
def test_test_items_under_a_heading_are_not_trained_on(heading):
    with pytest.raises(UserError, match=r"line 8, .* seems to start the test items"):
        rows(text_of("sections.txt").replace("*TEST*", heading), "pairs")
    assert ["test"] in rows("exam\ntest\nquiz", "sentences")


def test_only_quotation_marks_go():
    text = "she said 'go home' twice\nthe girls' kites\nida 's and the boys' kites\n`` go '' she said"
    expected = ["she said go home twice", "the girls' kites", "ida 's and the boys' kites", "go she said"]
    assert rows(text, "sentences") == [[sentence] for sentence in expected]
    assert raamsim.from_sentences(["the girls kites"]).network.query("the girls' kites").structure[1] == "girls"


def test_json_in_its_usual_forms():
    records = [
        {"id": 7, "translation": {"en": ["a", "dog"], "la": "canis"}},
        {"id": 9, "translation": {"la": "felis", "en": "a cat"}},
    ]
    for text in ("\n\n".join(map(json.dumps, records)), json.dumps(records, indent=2)):
        corpus = import_text(text, Options("pairs")).corpus
        assert (corpus.columns, corpus.rows) == (["en", "la"], [["a dog", "canis"], ["a cat", "felis"]])
    assert rows('{"a": "b", "c": null},\n{"a": "e", "c": "f"},\n{"a": "g", "c": "h"}', "pairs") == [
        ["e", "f"],
        ["g", "h"],
    ]
    with pytest.raises(UserError, match="line 2 should start a whole JSON object"):
        rows('{"a": "b", "c": "d"}\n{"a": "e", ', "pairs")


def test_conll_u_gives_each_word_once():
    contraction = "1-2\tIda's\t_\t_\t_\t_\t_\t_\t_\t_\n1\tIda\t_\t_\t_\t_\t2\t_\t_\t_\n2\t's\t_\t_\t_\t_\t0\t_\t_\t_"
    assert rows(f"{text_of('two-sentences.conllu')}\n{contraction}", "sentences")[2:] == [["ida 's"]]


def test_a_grammar_with_its_weights_first():
    data = import_file(INPUTS / "weights-first.gr", Options("grammar"))
    assert data.corpus.cells("sentence") == ["ida waits", "ida sings", "otto waits", "otto sings"]
    assert "Who -> 'ida' [3]\nWho -> 'otto' [1]" in data.grammar.grammar
    assert not looks_like_grammar("1 The dog sees Ida\n2 Ida waits\n3 A cat sleeps\n")


def test_an_escaped_quote():
    text = text_of("escaped-quote.cfg") + r"Owner -> 'girls\'' | '\'"
    assert [row[0].split()[0] for row in rows(text, "grammar")] == ["ida's", "otto's", "girls'", "\\"]
    # A saved scenario has codes for the words that its grammar made then.
    assert Grammar(grammar=text_of("escaped-quote.cfg")).product().corpus.rows[0][0] == r"ida\'s kite flies"


def test_word_vectors_may_be_past_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 20)
    (tmp_path / "v.txt").write_bytes(b"the 0.5 0.5\r\ncaf\xc3 0.1 0.1\r\ndog 1.0 0.0\r\n")
    assert read_code_file(tmp_path / "v.txt", ["dog"])[0].matrix().tolist() == [[1, 0]]
