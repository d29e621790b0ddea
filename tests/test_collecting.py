import csv
import json
import threading
import zipfile
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from helpers import trained

import raamsim
from raamsim.analysis.scores import scores
from raamsim.cli import commands
from raamsim.runs import collecting
from raamsim.runs.changes import with_noise
from raamsim.runs.collecting import collect_folder
from raamsim.runs.runfile import Notebook, write_run


@pytest.fixture(autouse=True)
def hand_ins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("in/Ana_12_file", "in/__MACOSX/Ana_12_file"):
        Path(folder).mkdir(parents=True)
    snapshot = trained("stack").snapshot
    notebook = Notebook(student="Zoë", answers={"**Why**?": "=1+1"}, question="Does it?", conclusion="a" * 40_000)
    write_run(snapshot, Path("in/Ana_12_file/run.RAAM"), notebook)
    # Its curves still say that all are right.
    write_run(with_noise(snapshot, 50), Path("in/ben.raam.zip"), Notebook(student="Ben"))
    Path("in/a cut.raam").write_bytes(Path("in/ben.raam.zip").read_bytes()[:500])
    Path("in/report.html").write_text("<p>")
    with zipfile.ZipFile("in/more.zip", "w") as archive:
        archive.write("in/ben.raam.zip", "ben.raam")
    for litter in ("__MACOSX/Ana_12_file/._run.raam", ".DS_Store", "._ben.raam"):
        Path("in", litter).write_bytes(b"\0")


def command(table):
    return CliRunner().invoke(commands, ["collect", "in", "--csv", table])


def test_each_hand_in_has_a_row_and_each_unreadable_file_a_reason():
    result = command("all.csv")
    with Path("all.csv").open(encoding="utf-8-sig", newline="") as file:
        zoe, ben, *unread = csv.DictReader(file)
    assert (zoe["file"], zoe["name"], zoe["scenario"], zoe["problem"]) == ("Ana_12_file/run.RAAM", "Zoë", "stack", "")
    assert (zoe["answer: Why?"], zoe["question"], zoe["recipe"], zoe["seed"]) == ("'=1+1", "Does it?", "quick", "1")
    assert zoe["train.autoassociate right"] == zoe["train.autoassociate total"] == "14"
    assert int(ben["train.autoassociate right"]) < 14 and "added noise of 50" in ben["edits by hand"]
    reasons = {"a cut.raam": "cut short", "more.zip": "Unpack it", "report.html": "not a saved run"}
    assert [row["file"] for row in unread] == list(reasons)
    for row in unread:
        assert reasons[row["file"]] in row["problem"] and f"{row['file']}: {row['problem']}" in result.stderr
    assert result.exit_code == 0 and "Collected 2 runs. 3 files" in result.stderr


@pytest.mark.parametrize("table", ["in/all.csv", "in/all.xlsx"])
def test_it_can_be_done_again_and_ignores_its_own_table(table):
    rows = raamsim.collect("in")
    assert command(table).exit_code == command(table).exit_code == 0
    assert json.dumps(raamsim.collect("in")) == json.dumps(rows)


def test_a_workbook_has_numbers_and_no_formula():
    command("all.xlsx")
    headings, first, *_ = openpyxl.load_workbook("all.xlsx").active.iter_rows()
    cells = {heading.value: cell for heading, cell in zip(headings, first, strict=True)}
    assert (cells["answer: Why?"].data_type, cells["train.autoassociate right"].value) == ("s", 14)
    assert cells["conclusion"].value.endswith("see the run)")


def test_it_never_replaces_marks_or_a_hand_in():
    command("marked.csv")
    Path("marked.csv").write_bytes(Path("marked.csv").read_bytes().replace(b"\r\n", b",mark\r\n", 1))
    Path("class.csv").write_text("name,mark\n", encoding="utf-8-sig")
    for name in ("marked.csv", "class.csv", "in/Ana_12_file/run.RAAM"):
        before = Path(name).read_bytes()
        assert command(name).exit_code == 2 and Path(name).read_bytes() == before


def test_an_empty_folder_a_file_and_a_cancellation_are_said():
    Path("empty").mkdir()
    for folder, message in (("empty", "no hand-ins"), ("in/more.zip", "not a folder"), ("nowhere", "not a folder")):
        with pytest.raises(raamsim.UserError, match=message):
            raamsim.collect(folder)
    stop = threading.Event()
    with pytest.raises(raamsim.UserError, match="cancelled"):
        collect_folder(Path("in"), lambda *_: stop.set(), stop)


def test_a_run_with_a_report_is_not_replaced_by_another():
    write_run(trained("stack").snapshot, Path("mine.raam"), Notebook(conclusion="It does."))
    raamsim.load("mine.raam").save("mine.raam")
    with pytest.raises(raamsim.UserError, match="student's answers"):
        trained("stack").save("mine.raam")


@pytest.fixture(scope="module")
def large_hand_in(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    pairs = [(f"a{n % 50} b{n // 50} c c c c c c", f"x{n // 50} y{n % 50} z z z z z z") for n in range(2_500)]
    raamsim.from_pairs(pairs, hidden=400).save(folder / "large.raam")
    return folder


def test_a_large_hand_in_is_scored_on_a_sample_and_says_so(large_hand_in):
    [row] = raamsim.collect(large_hand_in)
    assert (row["items"], row["train.translate total"]) == (2_500, 1_000) and "fixed sample" in row["notices"]


def test_cancel_does_not_wait_for_the_run_that_is_being_scored(large_hand_in, monkeypatch):
    stop, scored = threading.Event(), []

    def cancelled_while_scoring(network, most):
        stop.set()
        scored.append(scores(network, most))

    monkeypatch.setattr(collecting, "scores", cancelled_while_scoring)
    with pytest.raises(raamsim.UserError, match="cancelled"):
        collecting.collect_folder(large_hand_in, stop=stop)
    assert not scored
