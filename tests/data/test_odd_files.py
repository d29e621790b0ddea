"""Workbooks, word vectors, files of the wrong kind, and characters that can't be shown."""

import datetime
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import raamsim
from raamsim.errors import UserError
from raamsim.importing.corpora import import_file, import_text
from raamsim.importing.options import Options
from raamsim.importing.word_codes import read_code_file
from raamsim.scenario.jsonfile import scenario_text
from raamsim.scenario.new import imported, new_scenario

INPUTS = Path(__file__).parent / "inputs"


def workbook(path, rows, merged=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if merged:
        book.active.merge_cells(merged)
    book.save(path)
    return path


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    rows = [
        ("when is it", datetime.date(2024, 1, 2)),
        ("who is it", "#N/A"),
        ("is it_x000D_\nso", "yes"),
        ("is it true", None),
        ("0.1 + 0.2", 0.1 + 0.2),
    ]
    data = import_file(workbook(tmp_path / "a.xlsx", rows, merged="B3:B4"), Options("questions"))
    assert data.corpus.rows == [
        ["when is it", "2024-01-02"],
        ["is it so", "yes"],
        ["is it true", "yes"],
        ["0.1 + 0.2", "0.3"],
    ]
    assert "Line 1 holds a date" in data.notices[0] and "#N/A (line 2)" in data.notices[1]


def test_a_formula_with_no_stored_value_is_named(tmp_path):
    with pytest.raises(UserError, match="cell B2 holds a formula with no stored value"):
        import_file(workbook(tmp_path / "a.xlsx", [("1 + 1", 2), ("1 + 2", "=1+2")]), Options("questions"))


def test_word_vectors_are_scaled(tmp_path):
    (tmp_path / "a.txt").write_text("the dog\nthe cat\n")
    scenario, notices = imported(tmp_path / "a.txt", Options("sentences"), code_files=[INPUTS / "word-vectors.tsv"])
    lexicon = scenario.lexicons["sentence"]
    vectors = np.array([[-0.4, 0.2, 0.9], [0.3, -1.2, 0.1], [0.2, -1.1, -0.3]])
    assert np.allclose(lexicon.matrix(), (vectors + 1.2) / 2.1, atol=1e-5) and not lexicon.classes
    assert "The codes ran from -1.2 to 0.9, and are scaled into 0 to 1." in notices


@pytest.mark.parametrize("counts", ["", "5 2\n"], ids=["GloVe", "word2vec"])
def test_a_file_of_vectors_gives_only_the_corpus_s_words(counts, tmp_path):
    (tmp_path / "v.txt").write_text(counts + 'The 0.5 0.5 \n, 9.0 9.0\n" 8.0 1e-2\nthe -1.0 0.0\nDog 1.0 0.5\n')
    lexicon, notices = read_code_file(tmp_path / "v.txt", ["the", "dog", "yak"])
    assert list(lexicon.codes) == ["the", "dog", "yak"]
    assert lexicon.matrix()[:2].tolist() == [[0, 0.5], [1, 0.75]] and "no vector for 1 word" in notices[-1]


@pytest.fixture
def folder(tmp_path):
    for name in ("rich-text.rtf", "triples.csv"):
        shutil.copy(INPUTS / name, tmp_path)
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", "<document/>")
    workbook(tmp_path / "a.xlsx", [("a", "b")])
    run = raamsim.load("stack")
    run.save(tmp_path / "a.raam")
    (tmp_path / "a.json").write_text(scenario_text(run.scenario), "utf-8")
    return tmp_path


@pytest.mark.parametrize("kind", ["pairs", "sentences", "trees", "questions"])
def test_import_names_a_wrong_kind_of_file(kind, folder):
    names = {"rich-text.rtf": "rich text", "a.docx": "a Word document", "a.raam": "a saved run", "a.json": "a scenario"}
    for name, what in names.items():
        with pytest.raises(UserError, match=f"{name}: this is {what}"):
            imported(folder / name, Options(kind))


def test_open_names_a_wrong_kind_of_file(folder):
    names = {"triples.csv": "a table", "a.xlsx": "an Excel workbook", "a.docx": "a Word", "rich-text.rtf": "rich text"}
    for name, what in names.items():
        with pytest.raises(UserError, match=f"{name}: this is {what}.*import"):
            raamsim.load(folder / name)


@pytest.mark.parametrize(
    ("character", "shown"), [("\x01", "␁"), ("\ud800", "\ufffd"), ("\uffff", "\ufffd")], ids=range(3)
)
@pytest.mark.parametrize("kind", ["pairs", "questions"])
def test_a_character_that_cannot_be_shown_gets_a_stand_in(character, shown, kind, tmp_path):
    scenario = new_scenario(character, kind, import_text(f"a{character}b c\tx\nc c\ty\n", Options(kind)))
    assert (scenario.name, scenario.corpus.rows[0][0]) == (shown, f"a{shown}b c")
    content = json.loads(scenario_text(scenario).replace(shown, json.dumps(character)[1:-1]))
    (tmp_path / "a.json").write_text(json.dumps(content))
    run = raamsim.load(tmp_path / "a.json")
    assert run.scenario == scenario
    assert run.network.query(f"a{character}b").structure == (f"a{shown}b",)
    run.save(tmp_path / "a.raam")
    with pytest.raises(UserError, match=f'does not know the word "z{shown}"'):
        run.ask(f"z{character}")
