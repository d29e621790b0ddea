"""What an output may replace, through the commands that write."""

import errno
import os
import shutil
import time
from pathlib import Path

import pytest
from test_cli import cli, process

import raamsim
from raamsim.data.files import write_atomically
from raamsim.errors import UserError
from raamsim.runs import sweeps
from raamsim.runs.outputs import check_output
from raamsim.runs.run import Run
from raamsim.runs.runfile import Notebook, write_run
from raamsim.scenario.jsonfile import write_scenario

NOTEBOOK = Notebook(student="Zoë", answers={"Why?": "Because"}, transcript=["1 1"])


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """A user's folder."""
    monkeypatch.chdir(tmp_path)
    run = raamsim.load("stack", epochs=3)
    run.train(1)
    write_scenario(run.scenario, Path("mine.json"))
    write_run(run.snapshot, Path("student.raam"), NOTEBOOK)
    write_run(run.snapshot, Path("classmate.raam"), Notebook(answers={"Why?": "Why not"}))
    for name in ("plain.raam", "locked.raam", "run.png"):
        write_run(run.snapshot, Path(name))
    Path("locked.raam").chmod(0o444)
    shutil.copy("mine.json", "scenario.raam")
    os.link("mine.json", "linked.csv")
    Path("cut.raam").write_bytes(Path("student.raam").read_bytes()[:300])
    Path("pairs.csv").write_text("good day,buenos días\r\ngood night,buenas noches\r\n", "utf-8-sig")
    Path("notes").write_text("My notes")
    Path("other.json").write_text('{"format": 1}')
    Path("paper.pdf").write_bytes(b"%PDF-1.5\n/Producer (pdfTeX)")
    Path("sub").mkdir()


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train mine.json --out mine.json", "this command reads"),
        ("train scenario.raam --out sub/../scenario.raam", "this command reads"),
        ("replicate mine.json --csv mine.json", "this command reads"),
        ("replicate mine.json --csv linked.csv", "this command reads"),
        ("figure run.png map --out run.png", "this command reads"),
        ("import pairs.csv --kind pairs --out pairs.csv", "this command reads"),
        ("train stack --out new.JSON", "a name for a scenario"),
        ("import pairs.csv --kind pairs --out student.raam", "a name for a run"),
        ("import pairs.csv --kind pairs --out other.json", "not a scenario"),
        ("train stack --out notes", "not a run"),
        ("train stack --out scenario.raam", "not a run"),
        ("train stack --out cut.raam", "not a run"),
        ("replicate stack --csv notes", "not a table"),
        ("replicate stack --csv pairs.csv", "other columns"),
        ("figure stack map --out run.png", "not a figure"),
        ("figure stack map --out paper.pdf", "not a figure"),
        ("train stack --out locked.raam", "read-only"),
        ("train locked.raam --out locked.raam", "read-only"),
        ("train stack --out student.raam", "student's answers"),
        ("train classmate.raam --out student.raam", "student's answers"),
        ("train stack --out notes/a.raam", "notes"),
    ],
)
def test_it_is_refused_before_any_training(arguments, message, monkeypatch):
    monkeypatch.delattr(Run, "train")
    monkeypatch.delattr(sweeps.Sweep, "train")
    before, result = contents(), cli(*arguments.split())
    assert result.exit_code == 2 and message in result.stderr and contents() == before


@pytest.mark.parametrize(
    "arguments",
    [
        "train mine.json --out run.raam",
        "train mine.json --out no-suffix",
        "train student.raam --out copy.raam",
        "replicate mine.json --seeds 1 --csv results.csv",
        "import pairs.csv --kind pairs --out pairs.json",
    ],
)
def test_a_command_can_be_run_again(arguments):
    expected = {*contents(), arguments.split()[-1]}
    assert [cli(*arguments.split()).exit_code for _ in range(2)] == [0, 0]
    assert set(contents()) == expected


def test_a_figure_can_be_drawn_again_but_not_over_a_users_data():
    code = """
from raamsim.cli import commands
for name in 2 * ["a.png", "a.svg", "a.pdf", "a.csv"] + ["pairs.csv"]:
    print(commands(["figure", "plain.raam", "curves", "--out", name], standalone_mode=False))
"""
    before, result = contents(), process("-c", code)
    assert result.stdout.split() == ["None"] * 8 + ["2"] and "other columns" in result.stderr
    assert contents()["pairs.csv"] == before["pairs.csv"]


def test_a_run_continued_in_place_keeps_its_notebook():
    assert cli("train", "student.raam", "--out", "sub/../student.raam").exit_code == 0
    run = raamsim.load("student.raam")
    assert run.snapshot.is_finished and run.notebook == NOTEBOOK
    run.train(1)
    for name in ("student.raam", "copy.raam", "student.raam"):
        run.save(name)
        assert raamsim.load(name).notebook == NOTEBOOK and raamsim.load(name).snapshot.position.epoch == 4
    with pytest.raises(UserError, match="student's answers"):
        run.save("classmate.raam")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such pipes, and restricts symbolic links.")
def test_links_are_followed_and_a_pipe_is_not_replaced():
    Path("link.raam").symlink_to("student.raam")
    with pytest.raises(UserError, match="student's answers"):
        check_output(Path("link.raam"), "run")
    assert cli("train", "student.raam", "--out", "link.raam").exit_code == 0
    assert Path("link.raam").is_symlink() and raamsim.load("student.raam").snapshot.is_finished
    os.mkfifo("pipe.csv")
    with pytest.raises(UserError, match="not an ordinary file"):
        check_output(Path("pipe.csv"), "table")


def test_no_writer_replaces_a_read_only_or_an_open_file(monkeypatch):
    def as_on_windows(*_):
        raise PermissionError(13, "Access is denied")

    before = contents()
    with pytest.raises(UserError, match="read-only"):
        write_atomically(Path("locked.raam"), b"new")
    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(time, "sleep", lambda _seconds: None)
    with pytest.raises(UserError, match="open in another program"):
        write_atomically(Path("pairs.csv"), b"new")
    assert contents() == before


@pytest.mark.parametrize("step", ["open", "replace"])
def test_a_save_waits_for_a_brief_lock(monkeypatch, step):
    target, waits, unlocked = Path("pairs.csv"), [], getattr(Path, step)

    def locked_for_half_a_second(*arguments, **options):
        if sum(waits) < 0.5 and target.name in str(arguments):
            raise PermissionError(errno.EACCES, "Access is denied")
        return unlocked(*arguments, **options)

    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr(Path, step, locked_for_half_a_second)
    write_atomically(target, b"new")
    assert target.read_bytes() == b"new"


@pytest.mark.skipif(os.name != "nt", reason="Only on Windows does an open file keep its place.")
def test_a_save_waits_for_a_reader_to_close_the_file(monkeypatch):
    with Path("pairs.csv").open("rb") as reader:
        monkeypatch.setattr(time, "sleep", lambda _seconds: reader.close())
        write_atomically(Path("pairs.csv"), b"new")
        assert reader.closed and Path("pairs.csv").read_bytes() == b"new"


@pytest.mark.parametrize("refusal", [errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS])
def test_a_file_is_replaced_on_a_drive_that_refuses_chmod(monkeypatch, refusal):
    def refuse(*_, **__):
        raise OSError(refusal, os.strerror(refusal))

    monkeypatch.setattr(os, "chmod", refuse)
    write_atomically(Path("pairs.csv"), b"new")
    assert Path("pairs.csv").read_bytes() == b"new"
