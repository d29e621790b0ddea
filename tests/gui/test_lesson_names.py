"""Lessons name options and speeds by keys. Those that name them by format 1's labels still work."""

import json
import re
import zipfile
from pathlib import Path

import pytest
from looking import answer_boxes

from raamsim.gui.documents.trainer import PACES
from raamsim.gui.teaching.lesson import LessonDialog
from raamsim.gui.widgets.controls import Choice
from raamsim.runs.lessons import lesson_steps
from raamsim.runs.runfile import read_run, write_run
from raamsim.scenario import catalogue
from raamsim.scenario.migrations import upgraded, upgraded_answers, with_stable_names

RELEASED = Path(__file__).parents[1] / "scenario/formats/1"
SPEEDS = ["a word at a time", "3 items a second", "1 epoch a second"]
SPEEDS += ["10 epochs a second", "50 epochs a second", "400 epochs a second", "flat out"]
# For each scenario: a view, one of its lists, and format 1's labels by their places in it. -1 is the last.
LABELS = {
    "stack": [("map", "Axes", {0: "cube", 1: "principal components", 2: "two units"})],
    "kinship": [("people", "Show", {0: "by gender", 1: "by generation", 2: "correlations between people"})],
    "translation-generalise": [
        ("network", "Show", {2: "heat maps", 1: "strongest lines"}),
        ("step", "Route", {-1: "Learning"}),
        ("map", "Colour by", {-1: "split", 0: "port"}),
        ("clusters", "Tag", {-1: "none"}),
        ("similarity", "Group by", {-1: "corpus order"}),
        ("features", "Among", {0: "all items"}),
        ("results", "Split", {2: "held out", 1: "trained on", 0: "all items"}),
        ("results", "Route", {-1: "all routes"}),
        ("results", "Verdict", {3: "near miss", 2: "wrong", 1: "right", 0: "any verdict"}),
    ],
}


def format_1_run(snapshot, path, questions):
    """The bytes of a run whose nth question has the answer "answer n"."""
    write_run(snapshot, path)
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    lesson = "## Exercises\n\n" + "".join(f"{number}. {text}\n" for number, text in enumerate(questions, 1))
    answers = {question: f"answer {at}" for at, question in enumerate(questions)}
    notebook = {"answers": answers, "bookmark": {"speed": "10 epochs a second"}}
    record = json.loads(entries["run.json"]) | {"format": 1, "notebook": notebook}
    del record["trained"]
    entries["run.json"] = json.dumps(record)
    entries["scenario.json"] = json.dumps(json.loads(entries["scenario.json"]) | {"format": 1, "lesson": lesson})
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path.read_bytes()


@pytest.mark.parametrize("name", LABELS)
def test_a_format_1_run_keeps_its_links_its_answers_and_its_speed(name, opened, window, user, tmp_path):
    options = [(view, box, at, label) for view, box, labels in LABELS[name] for at, label in labels.items()]
    links = [f"speed:{label}" for label in SPEEDS] + [f"show:{view}={label}" for view, _, _, label in options]
    questions = [f"Why [this](<{link}>)?" for link in links]
    saved = read_run(format_1_run(opened(name).document.snapshot, tmp_path / "old.raam", questions))
    workspace = window.tabs.add(saved)
    assert workspace.document.trainer.pace.epochs_per_second == 10
    assert [box.toPlainText() for box in answer_boxes(workspace.lesson)] == [f"answer {at}" for at in range(len(links))]

    exercises = lesson_steps(saved.snapshot.scenario)[0].exercises
    targets = [text.removeprefix("Why [this](<").removesuffix(">)?").split(":") for text in exercises]
    for pace, target in zip([pace for pace in PACES if pace.key != "watch"], targets[: len(SPEEDS)], strict=True):
        workspace.follow(*target)
        assert workspace.document.trainer.pace == pace
    for (_, box_name, at, _), target in zip(options, targets[len(SPEEDS) :], strict=True):
        workspace.follow(*target)
        [box] = [box for box in workspace.view.findChildren(Choice) if box.accessibleName() == box_name]
        assert box.currentIndex() == at % box.count(), target
    assert not user.asked


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[a](show:step=Learning)", "[a](show:step=learning-step)"),
        ('[a](speed:flat%20out "tip")', '[a](speed:flat-out "tip")'),
        ("[a]: <show:results=held out,wrong>", "[a]: <show:results=held-out,wrong>"),
        ("[a](<show:results=a\\>b,held\n   out>)", "[a](<show:results=a\\>b,held-out>)"),
        ("[a](<ask:held out>) at speed:flat out", "[a](<ask:held out>) at speed:flat out"),
        ("[a](<show:map=held out>)", "[a](<show:map=held out>)"),
        ("1. <show:results=held out,\n2. a > b", "1. <show:results=held out,\n2. a > b"),
    ],
)
def test_only_the_labels_in_links_are_renamed(old, new):
    assert with_stable_names(old, []) == new
    assert with_stable_names(new, []) == new


def test_a_tag_that_reads_like_a_label_keeps_its_name():
    lesson = "<show:map=two units> <show:results=held out>"
    content = {"format": 1, "lesson": lesson, "corpus": {"tags": ["two units", "held out"]}}
    assert upgraded(content)["lesson"] == "<show:map=two units> <show:results=held-out>"


def test_questions_that_become_the_same_keep_both_answers():
    answers = {"<speed:flat out>": "one", "<speed:flat%20out>": "two"}
    assert upgraded_answers(answers, {}) == {"<speed:flat-out>": "one\n\ntwo"}


def test_the_editor_takes_a_lesson_written_with_labels(opened):
    workspace = opened("stack")
    dialog = LessonDialog(workspace, workspace.document)
    dialog.text.setPlainText("[Go](<speed:10 epochs a second>)")
    dialog.accept()
    assert workspace.document.scenario.lesson == "[Go](<speed:10-epochs>)"


def test_a_link_still_works_when_a_label_is_reworded(opened):
    workspace = opened("stack")
    box = workspace.show_view("results").split
    box.setItemText(2, "never seen")
    workspace.follow("show", "results=held-out")
    assert box.currentText() == "never seen"


@pytest.mark.parametrize("name", ["stack-paper", "categories-paper", "translation-generalise-paper"])
def test_a_released_run_keeps_the_lesson_that_it_was_answered_under(name, window, user):
    saved = read_run((RELEASED / f"{name}.raam").read_bytes())
    scenario = saved.snapshot.scenario
    assert scenario.lesson != catalogue.built_in(scenario.name)["lesson"]
    answers = {question: f"answer {at}" for at, question in enumerate(lesson_steps(scenario)[-1].exercises)}
    workspace = window.tabs.add(saved._replace(notebook=saved.notebook.replace(answers=answers)))
    workspace.lesson.go_to(len(workspace.lesson.steps))
    assert answers and [box.toPlainText() for box in answer_boxes(workspace.lesson)] == list(answers.values())
    for verb, rest in re.findall(r"\]\(<?(show|speed|point):([^>)]+)", scenario.lesson):
        workspace.follow(verb, rest)
    assert not user.asked
