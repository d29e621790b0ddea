"""From the gallery to an answer."""

import pytest
from journeys.habits import ask, finishes_training, is_answered, open_experiment, show, train


@pytest.mark.long
def test_from_the_gallery_to_a_translation(person):
    open_experiment(person, "Translation")
    person.click("Train", "button")
    finishes_training(person)
    person.type("I am not hungry.\n")
    assert "no tengo hambre" in is_answered(person, "I am not hungry")
    assert "es estudiante" in ask(person, "he is a student")


def test_enter_asks_what_was_typed_though_a_longer_word_is_known(person):
    open_experiment(person, "Translation")
    person.type("he is a student")
    person.press("Return")
    is_answered(person, "he is a student")
    person.find("field", "Console", text="")


def test_tab_or_a_clicked_word_completes(person):
    open_experiment(person, "Translation")
    person.type("he is hun")
    person.press("Tab")
    person.find("field", "Console", text="he is hungry ")
    person.press("Return")
    is_answered(person, "he is hungry")
    person.click("Words", "button")
    person.type("we are stud")
    person.click("students", "link")
    person.find("field", "Console", text="we are students ")


def test_an_unknown_word_is_named_and_the_line_is_kept(person):
    open_experiment(person, "A stack")
    person.type("1 zebra\n")
    person.sees('does not know the word "zebra"')
    person.find("field", "Console", text="1 zebra")


def test_dragging_the_cube_turns_it(person):
    open_experiment(person, "A stack")
    train(person)
    show(person, "Patterns", "Map")
    person.find("choice", text="cube")
    before = person.find("slider", "Turn the cube").value
    person.drag_right(
        person.find("area", value="map").at,
        lambda: person.find("slider", "Turn the cube").value > before + 10,
        "the cube to turn",
    )
