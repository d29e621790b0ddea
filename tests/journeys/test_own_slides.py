"""A lecturer opens their Beamer slides, adds a live scene, edits the slides, and gives the lecture with a clicker."""

import shutil

from journeys import habits
from journeys.test_lecture_editing import stop_giving
from pdfs import EDITED, TALK

from raamsim.lectures.lecture import open_lecture

PUSH = ["Push and pop"] * 3


def is_at(person, scene):
    """Reads the notes' heading, as a page has no number of ours."""
    person.app.desktop.xdotool("search", "--onlyvisible", "--name", "^Lecture notes", "windowactivate")
    person.sees(scene)


def test_a_lecture_is_made_from_beamer_s_slides_and_given_with_a_clicker(launch, tmp_path):
    person = launch(projector=(1024, 768))
    person.press("Ctrl+O")
    habits.name_file(person, "Open", shutil.copy(TALK, tmp_path))
    person.find("cell", "A stack in a vector", is_chosen=True)
    person.click("Notes", "field")
    person.type("Welcome them")
    person.click("A stack in a vector", "cell")
    person.press("Down", "Down", "Down")

    person.click("Experiments", "tab")
    habits.open_experiment(person, "A stack")
    person.press("Ctrl+M")
    person.click("talk", "tab")
    person.click("Title", "field")
    person.press("Ctrl+A")
    person.type("Live")
    person.click("Bring in slides…", "button")
    habits.name_file(person, "Bring in slides", shutil.copy(EDITED, tmp_path))
    titles = "A stack in a vector", "Last week", "The error", *PUSH, "Live", "Page 7", "Questions"
    person.sees("Pages: 7 kept, 1 added, 1 removed.")
    person.press("Ctrl+S")
    habits.name_file(person, "Save", tmp_path / "talk.lecture")
    habits.is_written(person, tmp_path / "talk.lecture")
    assert [scene.page for scene in open_lecture(tmp_path / "talk.lecture").scenes] == [1, 2, 3, 4, 5, 6, 0, 7, 8]

    person.press("F5")
    person.sees_window("Lecture")
    is_at(person, "Welcome them")
    for number, title in enumerate(titles[1:], 2):
        person.press("PgDown")
        is_at(person, f"{number} of 9: {title}")
    person.press("PgUp")
    is_at(person, "8 of 9")

    # A number goes to its scene. Digits with spaces between them are a sentence.
    person.type("7")
    person.find("field", "Ask the network", text="7")
    person.press("Return")
    is_at(person, "7 of 9: Live")
    person.find("field", "Ask the network", is_enabled=True)
    person.type("1 1 0")
    person.press("Return")
    person.sees("You have left the scene")
    person.press("Ctrl+L", "Esc")  # This Esc only turns the spotlight off.
    person.sees("You have left the scene")
    person.press("Esc")
    person.sees("Next goes on to the next scene.")
    stop_giving(person)
