import csv
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from helpers import same_weights, trained

import raamsim
from raamsim.cli import commands
from raamsim.runs.edits import carried_over
from raamsim.runs.run import Run
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import catalogue


def cli(*arguments, stdin=None):
    return CliRunner().invoke(commands, [str(argument) for argument in arguments], stdin, catch_exceptions=False)


def process(*arguments, **environment):
    env = {k: v for k, v in (os.environ | environment).items() if v is not None}
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, encoding="utf-8", env=env)


@pytest.fixture
def saved(tmp_path):
    trained("translation-memorise").save(tmp_path / "mi corrida é.raam")
    return tmp_path / "mi corrida é.raam"


def test_list():
    assert [line.split()[0] for line in cli("list").stdout.splitlines()] == catalogue.names()


def test_train_gives_pythons_weights(tmp_path):
    result = cli("train", "stack", "--seed", 3, "--set", "epochs=40", "--out", tmp_path / "a.raam", "--json")
    report, run = json.loads(result.stdout), raamsim.load("stack", seed=3, epochs=40)
    run.train()
    assert same_weights(run, raamsim.load(tmp_path / "a.raam"))
    assert report["steps"] == 40 * 34 and report["seconds"] > 0
    assert report["scores"] == {name: list(score) for name, score in run.scores().items()}


def test_train_prints_the_paper_beside_this_run():
    output = cli("train", "translation-generalise", "--set", "epochs=30").stdout
    assert "161 / 216" in output and "near_misses.translate" in output and "Unseen items missed" in output


def test_ask(saved):
    assert cli("ask", saved, "I'm sleepy").stdout == "tengo sueño\n"
    assert cli("ask", saved, "I'm sleepy", "--route", "english-english").stdout == "I am sleepy\n"
    result = cli("ask", saved, stdin="tengo sueno\nwhat\n\nwe are old\n")
    assert (
        result.stdout == "I am sleepy\n\n\nsomos viejos\n"
        and 'line 2: This network does not know the word "what"' in result.stderr
    )


def test_ask_answers_a_line_at_once_and_keeps_a_flood_of_them_in_step(saved):
    line, pipe = [sys.executable, "-m", "raamsim", "ask", saved], subprocess.PIPE
    with (
        ThreadPoolExecutor() as pool,
        subprocess.Popen(line, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as asking,
    ):
        asking.stdin.write("we are old\n")
        asking.stdin.flush()
        assert pool.submit(asking.stdout.readline).result(timeout=120) == "somos viejos\n"
        answers, remarks = asking.communicate("tengo sueno\nwe are old\n" * 2_000 + "what")
    assert (
        answers == "I am sleepy\nsomos viejos\n" * 2_000 + "\n"
        and 'line 4002: This network does not know the word "what"' in remarks
    )


def test_replicate(tmp_path):
    arguments = "--seeds", 2, "--first-seed", 5, "--set", "epochs=3", "--vary", "mu=0,0.5", "--csv", tmp_path / "a.csv"
    runs = json.loads(cli("replicate", "categories", *arguments, "--json").stdout)["runs"]
    assert [(run["varied"]["mu"], run["seed"], run["split_seed"]) for run in runs] == [
        (0, 5, 5),
        (0, 6, 6),
        (0.5, 5, 5),
        (0.5, 6, 6),
    ]
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [int(row["train.answer"]) for row in rows] == [run["scores"]["train.answer"][0] for run in runs]
    assert "mu = 0.5: 2 runs" in cli("replicate", "categories", *arguments).stdout


def test_import_then_train_then_ask(tmp_path):
    (tmp_path / "q.csv").write_text(
        "Question;Answer\nIs a cod a fish?;Yes\nIs a cod a bird?;No\nIs an owl a bird?;Yes\n"
    )
    result = cli("import", tmp_path / "q.csv", "--kind", "questions", "--out", tmp_path / "q.json")
    assert result.stdout == "" and "Kept 3 items" in result.stderr
    cli("train", tmp_path / "q.json", "--out", tmp_path / "q.raam")
    assert cli("ask", tmp_path / "q.raam", "Is a cod a bird?").stdout == "no\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train stak", 'Did you mean "stack"'),
        ("train stack --set hiden=3", "Its settings are: hidden"),
        ("train stack --set hidden", "KEY=VALUE"),
        ("train stack --set rate=-1", "rate: should be greater than 0"),
        ("train stack --seed -1", "seed: should be greater than or equal to 0"),
        ("train stack --out nowhere/a.raam", "doesn't exist"),
        ("train stack --set epochs=1 --set epochs=2", "epochs is given twice"),
        ("train stack --seed 1 --set seed=2", "seed is given twice"),
        ("train stack --seed 1 --seed 2", "--seed is given twice"),
        ("replicate stack --vary epochs=1,2 --vary epochs=3", "epochs is given twice"),
        ("replicate stack --set epochs=1 --vary epochs=2,3", "both --set and --vary"),
        ("ask stack 2", 'does not know the word "2"'),
        ("ask stack 1 --route up", "routes are: bits-bits"),
        ("replicate stack --vary hidden=a,b", "hidden: should be a valid integer"),
        ("import missing.csv --kind pairs --out a.json", "missing.csv"),
    ],
)
def test_a_mistake_exits_with_2_and_a_message(arguments, message):
    result = cli(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr


def test_the_command_line_needs_no_qt_and_speaks_utf8(saved):
    code = "import sys; sys.modules['PySide6'] = None; from raamsim.cli import main; main()"
    assert process("-c", code, "ask", saved, "I am sleepy", PYTHONIOENCODING="ascii").stdout == "tengo sueño\n"
    result = process("-c", code, QT_QPA_PLATFORM="offscreen")
    assert result.returncode == 2 and "Qt can't be loaded" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")
def test_with_no_display_it_says_how_to_go_on():
    result = process("-m", "raamsim", DISPLAY=None, WAYLAND_DISPLAY=None, QT_QPA_PLATFORM=None)
    assert result.returncode == 2 and "no display" in result.stderr and "raamsim train" in result.stderr


def test_figure(saved, tmp_path):
    result = process("-m", "raamsim", "figure", saved, "map", "--out", tmp_path / "map.pdf")
    assert result.returncode == 0 and (tmp_path / "map.pdf").read_bytes().startswith(b"%PDF")
    result = process("-m", "raamsim", "figure", saved, "ranks", "--out", tmp_path / "a.png")
    assert result.returncode == 2 and "Its views are: unrolled, " in result.stderr


def csv_rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_a_second_vary_sweeps_the_grid(tmp_path):
    arguments = "--seeds", 1, "--vary", "epochs=1,2", "--vary", "rate=none,0.5", "--csv", tmp_path / "a.csv"
    assert "epochs = 2, rate = 0.5: 1 run" in cli("replicate", "stack", *arguments).stdout
    combinations = [(row["epochs"], row["rate"]) for row in csv_rows(tmp_path / "a.csv")]
    assert combinations == [("1", ""), ("1", "0.5"), ("2", ""), ("2", "0.5")]


def test_the_tables_show_the_baseline():
    report = json.loads(cli("train", "categories", "--set", "epochs=1", "--json").stdout)
    right, total = report["baseline"]["train.answer"]
    single = cli("train", "categories", "--set", "epochs=1").stdout.splitlines()
    several = cli("replicate", "categories", "--set", "epochs=1", "--seeds", 1).stdout.splitlines()
    for lines, expected in ((single, f"{right} / {total}"), (several, str(right))):
        column = lines[1].index("Baseline")
        assert next(line for line in lines if "train.answer" in line)[column:].startswith(expected)


def test_an_outdated_run_says_so_and_is_trained_afresh(tmp_path):
    old, path = trained("translation-memorise").snapshot, tmp_path / "a.raam"
    corpus = old.scenario.corpus
    rows = [[corpus.rows[0][0], *corpus.rows[1][1:]], *corpus.rows[1:]]
    scenario = old.scenario.changed(corpus=corpus.replace(rows=rows)).with_settings({"epochs": 30})
    outdated = carried_over(old, Snapshot.untrained(scenario))
    Run(outdated).save(path)
    notice = outdated.outdated_notice
    assert notice and notice in cli("ask", path, "I am sleepy").stderr
    assert notice in process("-m", "raamsim", "figure", path, "curves", "--out", tmp_path / "a.csv").stderr
    result = cli("train", path, "--out", path, "--json")
    assert notice in result.stderr and "afresh" in result.stderr and "100%" in result.stderr
    assert json.loads(result.stdout)["outdated"] == []
    fresh = Run.of(scenario)
    fresh.train()
    assert same_weights(raamsim.load(path), fresh)


# Work that is cut short.

DIVERGING = "stack", "--recipe", "quick", "--set", "decay=1"
# The real command line, which says when it is under way: in `train` after a slice, in `replicate` after a run.
ANNOUNCING = """
import sys
from raamsim.cli import main
from raamsim.runs import sweeps
from raamsim.runs import run

owner, name = (run.Run, "advance_for") if sys.argv[1] == "train" else (sweeps, "report")
original = getattr(owner, name)

def announcing(*arguments):
    result = original(*arguments)
    setattr(owner, name, original)
    print("under way", flush=True)
    return result

setattr(owner, name, announcing)
main()
"""
needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="Windows can't send these signals.")


def signalled(names, *arguments, ignoring=""):
    def set_signals():
        for name in names:
            signal.signal(signal.Signals[name], signal.SIG_IGN if name == ignoring else signal.SIG_DFL)

    command = [sys.executable, "-c", ANNOUNCING, *map(str, arguments)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, encoding="utf-8", preexec_fn=set_signals) as child:
        try:
            assert child.stdout.readline() == "under way\n"
            for name in names:
                child.send_signal(signal.Signals[name])
            output, notices = child.communicate(timeout=120)
        finally:
            child.kill()
    return child.returncode, output, notices


@needs_signals
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_keeps_the_old_file_and_the_training(saved, name):
    old, kept = saved.read_bytes(), saved.with_stem(f"{saved.stem}-kept-1")
    code, _, notices = signalled([name], "train", "stack", "--set", "epochs=999999", "--out", saved)
    assert code == 128 + signal.Signals[name] and str(kept) in notices
    assert saved.read_bytes() == old and raamsim.load(kept).snapshot.position.presentations > 0


@needs_signals
def test_a_hangup_that_nohup_ignores_stops_nothing(tmp_path):
    arguments = "train", "stack", "--set", "epochs=999999", "--out", tmp_path / "a.raam"
    code, _, _ = signalled(["SIGHUP", "SIGTERM"], *arguments, ignoring="SIGHUP")
    assert code == 128 + signal.SIGTERM and raamsim.load(tmp_path / "a.raam").snapshot.is_trained


def test_divergence_keeps_the_old_file_and_the_training(saved):
    old = saved.read_bytes()
    for number in (1, 2):
        result = cli("train", *DIVERGING, "--set", "rate=100", "--out", saved)
        kept = saved.with_stem(f"{saved.stem}-kept-{number}")
        assert result.exit_code == 2 and str(kept) in result.stderr and "Lower the rate" in result.stderr
        assert saved.read_bytes() == old and raamsim.load(kept).snapshot.is_trained


def test_a_file_that_is_locked_during_training_costs_no_training(saved, monkeypatch):
    train = Run.train

    def train_and_lock(run, **options):
        train(run, **options)
        saved.chmod(0o444)

    monkeypatch.setattr(Run, "train", train_and_lock)
    result = cli("train", "stack", "--set", "epochs=2", "--out", saved)
    assert result.exit_code == 2 and "read-only" in result.stderr
    assert raamsim.load(saved.with_stem(f"{saved.stem}-kept-1")).snapshot.is_finished


def test_a_diverging_run_costs_no_other_run(tmp_path):
    table = tmp_path / "a.csv"
    arguments = "replicate", *DIVERGING, "--seeds", 1, "--csv", table
    result = cli(*arguments, "--vary", "rate=100,0.01")
    assert result.exit_code == 2 and "1 run diverged at rate = 100.0" in result.stderr
    assert "rate = 0.01: 1 run" in result.stdout
    assert [(row["status"], bool(row["seconds"])) for row in csv_rows(table)] == [
        ("diverged", False),
        ("finished", True),
    ]
    printed = json.loads(cli(*arguments, "--vary", "rate=100,0.01", "--json").stdout)
    assert [run["varied"] for run in printed["runs"] + printed["summary"]] == [{"rate": 0.01}] * 2
    assert [(run["varied"], run["status"]) for run in printed["unfinished"]] == [({"rate": 100}, "diverged")]
    earlier = table.read_bytes()
    assert cli(*arguments, "--vary", "rate=100").exit_code == 2 and table.read_bytes() == earlier


@needs_signals
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_keeps_a_sweeps_finished_runs_and_the_old_table(tmp_path, name):
    arguments = "replicate", "stack", "--seeds", 1, "--csv", tmp_path / "a.csv", "--json"
    cli(*arguments, "--set", "epochs=1")
    old = (tmp_path / "a.csv").read_bytes()
    code, output, notices = signalled([name], *arguments, "--vary", "epochs=2,999999")
    assert code == 128 + signal.Signals[name] and "Cancelled 1 of 2 runs" in notices
    assert [run["epochs"] for run in json.loads(output)["runs"]] == [2]
    assert [row["status"] for row in csv_rows(tmp_path / "a-kept-1.csv")] == ["finished", "cancelled"]
    assert (tmp_path / "a.csv").read_bytes() == old


@pytest.mark.parametrize("command", [["train", "stack"], ["replicate", "stack", "--seeds", 1]])
@pytest.mark.parametrize("notice", ["", "It rounds differently."])
def test_a_processor_that_rounds_differently_is_named(command, notice, monkeypatch):
    monkeypatch.setattr("raamsim.cli.training.OTHER_ROUNDING", notice)
    assert ("rounds differently" in cli(*command, "--set", "epochs=1").stderr) == bool(notice)
