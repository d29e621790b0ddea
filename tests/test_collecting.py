import csv
import io
import json
import quopri
import re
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
from raamsim.errors import UserError
from raamsim.runs import collecting
from raamsim.runs.collecting import check_destination, collect_folder
from raamsim.runs.edits import with_noise
from raamsim.runs.hand_in import HandIn
from raamsim.runs.lessons import seed_for
from raamsim.runs.outputs import SIGNATURE
from raamsim.runs.run import Run
from raamsim.runs.runfile import Notebook, Report, Saved, write_run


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
        zoe, ben, zipped, *unread = csv.DictReader(file)
    assert (zoe["file"], zoe["name"], zoe["scenario"], zoe["problem"]) == ("Ana_12_file/run.RAAM", "Zoë", "stack", "")
    assert (zoe["answer: Why?"], zoe["question"], zoe["recipe"], zoe["seed"]) == ("'=1+1", "Does it?", "quick", "1")
    assert zoe["train.autoassociate right"] == zoe["train.autoassociate total"] == "14"
    assert int(ben["train.autoassociate right"]) < 14 and "added noise of 50" in ben["edits by hand"]
    assert zipped["file"] == "more.zip/ben.raam" and list(zoe)[:5] == ["name", "mark", "comment", "flags", "scores"]
    reasons = {"a cut.raam": "cut short", "report.html": "not a saved run"}
    assert [row["file"] for row in unread] == list(reasons)
    for row in unread:
        assert reasons[row["file"]] in row["problem"] and f"{row['file']}: {row['problem']}" in result.stderr
    assert result.exit_code == 0 and "Collected 3 hand-ins. 2 files" in result.stderr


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
    Path("marked.csv").write_bytes(Path("marked.csv").read_bytes().replace(b"\r\n", b",grade\r\n", 1))
    Path("class.csv").write_text("name,mark\n", encoding="utf-8-sig")
    for name in ("marked.csv", "class.csv", "in/Ana_12_file/run.RAAM"):
        before = Path(name).read_bytes()
        assert command(name).exit_code == 2 and Path(name).read_bytes() == before


def test_an_empty_folder_a_file_and_a_cancellation_are_said():
    Path("empty").mkdir()
    for folder, message in (("empty", "no hand-ins"), ("in/report.html", "not a folder"), ("nowhere", "not a folder")):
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


def hand_in(name, answers, seed=1, epochs=1, **changes):
    """Return the page of a student who was set two questions."""
    scenario = raamsim.load("stack", seed=seed).scenario.changed(
        lesson="## Say {questions}\n1. Why?\n2. How?", **changes
    )
    run = Run.of(scenario)
    if epochs:
        run.train(epochs)
    saved = Saved(run.snapshot, Notebook(answers=dict(zip(["Why?", "How?"], answers, strict=False))))
    return HandIn(Report(student=name), (("stack", saved),)).page().encode()


def collected(files):
    Path("class").mkdir()
    for name, content in files.items():
        Path("class", name).write_bytes(content)
    return {row["file"]: row for row in raamsim.collect("class")}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, inner in files.items():
            archive.writestr(name, inner)
    return content.getvalue()


def test_a_hand_in_is_read_however_it_arrives():
    page = hand_in("Zoë", ["Así."])
    platform = {
        "Zoe_1/a.html": page,
        "Zoe_2/mine.zip": zipped({"a.html": page}),
        "__MACOSX/._a": b"",
        "cut": page[:-900],
    }
    files = {"renamed.txt": page, "named.raam": page, "windows.htm": page.replace(b"\n", b"\r\n")}
    files |= {"wide.html": page.decode().encode("utf-16"), "single.mhtml": quopri.encodestring(page)}
    files |= {"all.zip": zipped(platform), "essay.docx": zipped({"word/document.xml": "", "other.xml": ""})}
    rows = collected(files | {"start.html": page[:900]})
    assert [file for file, row in rows.items() if row["problem"]] == ["all.zip/cut", "essay.docx", "start.html"]
    assert [(row["name"], row["answer: Why?"]) for row in rows.values()][:-3] == [("Zoë", "Así.")] * 7
    assert len(raamsim.collect("class/all.zip")) == 3


def test_flags_state_what_is_missing_and_what_is_the_same():
    long = "The last bit comes out first."
    rows = collected(
        {
            "ana": hand_in("Ana", [long, "Yes"], seed_for("Ana"), seed_from_name=True),
            "ben": hand_in("Ben", [long.upper(), "No"], 2),
            "cy": hand_in("Cy", ["Mine", "Yes"], 2, seed_from_name=True),
            "dee": hand_in("Dee", ["Other", "Yes"], 3),
            "none": hand_in(" ", ["A", " "], epochs=0),
        }
    )
    assert {file: row["flags"].splitlines() for file, row in rows.items()} == {
        "ana": ["The same as Ben: answer 1 in “stack”."],
        "ben": ["The same as Ana: answer 1 in “stack”.", "The same as Cy: weights in “stack” (seed 2)."],
        "cy": [
            f"“stack” has seed 2, and the name gives seed {seed_for('Cy')}.",
            "The same as Ben: weights in “stack” (seed 2).",
        ],
        "dee": [],
        "none": [
            "No name is given.",
            "No answer to 1 of 2 questions in “stack”.",
            "The network of “stack” is untrained.",
        ],
    }


def test_a_name_gives_the_same_seed_however_it_is_typed():
    assert seed_for(" Ana  Ruiz") == seed_for("ana ruiz") == 891488333
    assert seed_for("JOSÉ") == seed_for("Jose\u0301") != seed_for("Ana Ruiz")


def test_the_page_has_each_answer_twice_as_text_and_replaces_no_hand_in():
    page = hand_in("<i>Ana", ["<script>a()</script>"]).replace(b"<body>", b"<body><iframe>")
    Path("in/ana.html").write_bytes(page)
    rows = raamsim.collect("in")
    for name, code in (("in/all.html", 0), ("in/all.html", 0), ("in/ana.html", 2)):
        assert CliRunner().invoke(commands, ["collect", "in", "--html", name]).exit_code == code
    html = Path("in/all.html").read_text("utf-8")
    assert html.count("&lt;script&gt;a()") == 2 and not re.search('<(script|iframe|i>)|(src|href)="(?!#|data:)', html)
    assert raamsim.collect("in") == rows and Path("in/ana.html").read_bytes() == page


@pytest.mark.parametrize("delimiter", [",", ";"])
@pytest.mark.parametrize("column", [1, 2])
def test_collecting_again_never_replaces_a_mark_or_a_comment(column, delimiter):
    command("marks.xlsx")
    book = openpyxl.load_workbook("marks.xlsx")
    book.active.cell(3, column + 1, 0)
    book.save("marks.xlsx")
    with Path("marks.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(book.active.values)
    for name in ("marks.csv", "marks.xlsx"):
        before = Path(name).read_bytes()
        assert command(name).exit_code == 2 and Path(name).read_bytes() == before


def test_a_table_of_the_earlier_release_is_passed_over_and_replaced():
    Path("in/old.csv").write_text("file,name,scenario,problem\na,b,stack,\n", encoding="utf-8-sig")
    assert command("in/old.csv").exit_code == 0 and "old.csv" not in Path("in/old.csv").read_text("utf-8")


def test_the_page_never_replaces_an_exported_web_page(tmp_path):
    path = tmp_path / "week3.html"
    path.write_text(f'<meta name="generator" content="{SIGNATURE}"><title>Week 3</title>')
    with pytest.raises(UserError, match="another name"):
        check_destination(path, (".html",))


def test_a_score_is_named_in_its_tasks_own_words(tmp_path):
    run = raamsim.load("elman-words", hidden=8)
    run.train(1)
    HandIn(Report(), (("words", Saved(run.snapshot, Notebook())),)).write(tmp_path / "a.html")
    assert "Predicted, trained" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert collect_folder(tmp_path).rows[0]["scores"].startswith("Predicted, trained")
