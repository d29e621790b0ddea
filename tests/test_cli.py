import csv
import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from helpers import same_weights, trained

import raamsim
from raamsim.cli import commands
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
    assert result.stdout == "I am sleepy\n\n\nsomos viejos\n" and 'line 2: "what"' in result.stderr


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
        ("ask stack 2", '"2" is not a word'),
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
    assert result.returncode == 2 and "Its views are: network, step" in result.stderr
