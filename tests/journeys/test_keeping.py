"""Saving, reopening and exporting."""

import csv

import pytest
from journeys import habits
from journeys.desktop import wait_for

import raamsim


def quit_with(person, keys):
    person.press(keys)
    wait_for(lambda: person.app.process.poll() is not None, lambda: "raamsim didn't quit.")
    assert person.app.process.returncode == 0, person.app.output()


@pytest.mark.rest
def test_a_saved_run_reopens_after_a_quit_as_it_was_left(launch, tmp_path):
    person = launch()
    habits.open_experiment(person, "A stack")
    person.click("Next ›", "button")
    person.sees("Page 2 of ")
    habits.train(person)
    answer = habits.ask(person, "1 1 0").partition("→")[2].split("✓")[0].strip()
    habits.show(person, "Results")
    person.press("Ctrl+[")
    person.press("Ctrl+S")
    habits.name_file(person, "Save", tmp_path / "lecture")
    habits.is_written(person, tmp_path / "lecture.raam")
    quit_with(person, "Ctrl+Q")

    person = launch()
    habits.has_runs(person, 0)
    person.click("Reopen last tabs", "button")
    habits.finishes_training(person)
    person.find("tab", text="Results", is_chosen=True)
    person.find("cell", text="1 1 0", is_chosen=True)
    person.find("choice", text="Watch it learn")
    person.sees("2 of ")
    assert answer in habits.ask(person, "1 1 0").partition("→")[2]


def write_question(person, text):
    person.press("Ctrl+Shift+R")
    person.click("Your question", "field")
    person.type(text)
    person.until(lambda: "Report •" in [tab.text for tab in habits.runs(person)], "a dot on the tab")


def test_the_next_student_finds_nothing_that_was_thrown_away_and_a_crash_loses_nothing(launch, tmp_path):
    def copies():
        return list(tmp_path.rglob("recovery/*.html"))

    person = launch()
    habits.open_experiment(person, "A stack")
    write_question(person, "Why")
    wait_for(copies, lambda: "There is no recovery copy.")
    person.app.process.kill()
    person.app.process.wait()

    person = launch()
    person.click("Recover", "button")
    habits.has_runs(person, 1)
    person.press("Ctrl+Shift+R")
    person.find("field", "Your question", text="Why")
    person.press("Alt+F4")
    person.sees("has unsaved work")
    person.click("Quit without saving", "button")
    wait_for(lambda: person.app.process.poll() == 0, person.app.output)

    person = launch()
    person.sees("Choose an experiment")
    assert not (habits.runs(person) or person.things("button", text="Recover") or copies())


def export(person, path):
    person.click("Share", "button")
    person.click("Export View", "menu")
    habits.name_file(person, "Export", path)
    return habits.is_written(person, path)


@pytest.mark.parametrize(("suffix", "mark"), [("png", b"\x89PNG"), ("svg", b"<svg"), ("pdf", b"%PDF"), ("xlsx", b"PK")])
def test_a_view_is_exported(person, tmp_path, suffix, mark):
    habits.open_experiment(person, "A stack")
    assert mark in export(person, tmp_path / f"unrolled.{suffix}")[:300]


def test_exported_results_are_those_on_the_screen(person, tmp_path):
    habits.open_experiment(person, "A stack")
    habits.show(person, "Results")
    person.find("cell", name="All results")
    shown = [cell.text for cell in person.things("cell", name="All results") if cell.value[1] == 0]
    rows = csv.DictReader(export(person, tmp_path / "results.csv").decode("utf-8-sig").splitlines())
    inputs = [row["Input"] for row in rows]
    assert len(inputs) == 14 and inputs[inputs.index(shown[0]) :][: len(shown)] == shown


def test_a_student_pins_from_two_experiments_writes_and_hands_in_one_file(person, tmp_path):
    for title in ("A stack", "Parse trees"):
        person.click("Experiments", "tab")
        habits.open_experiment(person, title)
        if title == "A stack":
            habits.ask(person, "0 1 1 0 0")
            person.press("F6")
        person.press("Ctrl+Shift+P")
        person.sees("Pinned as figure")
    person.press("Ctrl+Shift+R")
    person.find("field", "Your question", has_focus=True)
    person.type("Is it deep")
    person.click("Delete figure 1", "button")
    person.press("Ctrl+Z")
    person.sees("Figure 2.")
    person.click("Hand In", "button")
    person.sees("Runs to hand in")
    person.click("Your name", "field")
    person.type("A Student\n")
    person.sees("File name")
    (tmp_path / "in").mkdir()
    habits.name_file(person, "Save", tmp_path / "in" / "report")
    report = habits.is_written(person, tmp_path / "in" / "report.html").decode()
    assert "A Student" in report and "0 1 1 0 0" in report and "Figure 2." in report
    [row] = raamsim.collect(tmp_path / "in")
    assert (row["name"], row["question"]) == ("A Student", "Is it deep") and "No answer to" in row["flags"]
