"""Tables for spreadsheets: text stays text, and a user's workbook is never replaced."""

import csv
import io
import re

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook
from openpyxl.utils.escape import unescape
from test_cli import cli, process

from raamsim.data.files import from_spreadsheet, spreadsheet_cell, spreadsheet_text
from raamsim.data.spreadsheets import write_table
from raamsim.errors import UserError
from raamsim.gui.widgets.dialogs import what_is_replaced
from raamsim.runs.outputs import check_table
from raamsim.runs.sweep_results import RUN_COLUMNS

AWKWARD_TEXT = st.text("a=+-@;,\t\r\n '\"", max_size=8)


@given(AWKWARD_TEXT, st.sampled_from(",;\t"))
@example("a;=1+1", ";")
@example('a;"=1+1"', ";")
@example("a\t=1+1", "\t")
@example("a\n=1+1", ";")
def test_no_way_of_splitting_a_csv_file_gives_a_formula(text, delimiter):
    written = spreadsheet_text([["first", text], [text, "last"]])
    for row in csv.reader(io.StringIO(written, newline=""), delimiter=delimiter):
        assert not [cell for cell in row if re.match(r"\s*[=+\-@]", cell)]


@given(AWKWARD_TEXT)
@example("'=1")
@example("'-1")
@example("a;'=1;=2")
def test_the_guard_is_undone_exactly(text):
    assert from_spreadsheet(spreadsheet_cell(text)) == text


def test_a_workbook_keeps_numbers_as_numbers_and_text_as_text(tmp_path):
    texts = ["=1+1", "a;=1+1", "#N/A", "007", " é\n", "a\x01\r", "_x0041_"]
    write_table(tmp_path / "a.XLSX", [texts, [1, 0.25, np.float32(0.5), np.int64(-3), None, float("nan")]])
    text_row, number_row = load_workbook(tmp_path / "a.XLSX").active.rows
    assert [(unescape(cell.value), cell.data_type) for cell in text_row] == [(text, "s") for text in texts]
    assert [cell.value for cell in number_row] == [1, 0.25, 0.5, -3, None, "nan", None]


@pytest.mark.parametrize("row", [["a" * 40_000], [0] * 20_000], ids=["long", "wide"])
def test_what_a_workbook_cant_hold_is_refused(tmp_path, row):
    with pytest.raises(UserError, match=r"at most\. Use \.csv"):
        write_table(tmp_path / "a.xlsx", [row])
    assert not list(tmp_path.iterdir())


def test_a_workbook_keeps_its_headings_and_first_column_in_sight(tmp_path):
    write_table(tmp_path / "a.xlsx", [["name", "mark"], ["Ana", 7]])
    assert load_workbook(tmp_path / "a.xlsx").active.freeze_panes == "B2"


def test_replicate_replaces_its_own_workbook(tmp_path):
    path = tmp_path / "runs.xlsx"
    write_table(path, [RUN_COLUMNS])
    assert cli("replicate", "stack", "--seeds", 1, "--set", "epochs=2", "--csv", path).exit_code == 0
    headings, values = load_workbook(path).active.values
    assert values[headings.index("seed")] == 1


def test_figure_writes_a_workbook_and_writes_it_again(tmp_path):
    for _ in range(2):
        result = process("-m", "raamsim", "figure", "stack", "weights", "--out", tmp_path / "w.xlsx")
        assert result.returncode == 0, result.stderr
    assert isinstance(list(load_workbook(tmp_path / "w.xlsx").active.values)[1][-1], float)


@pytest.mark.parametrize("is_edited_export", [False, True])
def test_a_users_workbook_is_kept_even_with_our_headings(tmp_path, is_edited_export):
    path = tmp_path / "mine.xlsx"
    write_table(path, [RUN_COLUMNS])
    book = load_workbook(path) if is_edited_export else Workbook()
    book.active.append(RUN_COLUMNS)
    book.save(path)
    with pytest.raises(UserError, match="not a table that raamsim wrote"):
        check_table(path, RUN_COLUMNS)
    assert "your own data" in what_is_replaced(path)


def test_an_export_with_other_columns_is_kept(tmp_path):
    write_table(tmp_path / "a.xlsx", [["from", "to"]])
    with pytest.raises(UserError, match="other columns"):
        check_table(tmp_path / "a.xlsx", RUN_COLUMNS)
