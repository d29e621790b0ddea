"""Bringing data in, and editing it."""

import pytest
from journeys.habits import ask, has_runs, name_file, open_experiment, show, train

PAIRS = "english,spanish\nthe dog runs,el perro corre\nthe cat sleeps,el gato duerme\nthe dog sleeps,el perro duerme\n"


def create_and_train(person):
    person.click("Create", "button")
    person.find("field", "Console")
    train(person)


def test_a_file_is_imported_through_the_dialog_and_learned(person, tmp_path):
    (tmp_path / "pets.csv").write_text(PAIRS)
    person.click("Import data", "button")
    name_file(person, "Import", tmp_path / "pets.csv")
    person.find("cell", text="el gato duerme")
    create_and_train(person)
    person.sees_window("pets")
    assert "el gato duerme" in ask(person, "the cat sleeps")


def test_typed_data_is_learned(person):
    person.click("New experiment", "button")
    person.click("Data", "field")
    person.type(PAIRS)
    person.find("cell", text="el perro duerme")
    create_and_train(person)
    assert "el perro corre" in ask(person, "the dog runs")


def test_typed_data_outlives_a_stray_escape_and_return(person):
    person.click("New experiment", "button")
    person.click("Data", "field")
    person.type("one,uno")
    person.press("Esc")
    person.sees("will be lost")
    person.press("Return")
    person.find("field", "Data", text="one,uno")
    person.click("Cancel", "button")
    person.click("Discard it")
    person.until(lambda: len(person.titles()) == 1, "only the main window")
    has_runs(person, 0)


def test_a_cell_is_edited_and_the_edit_undone(person):
    open_experiment(person, "A stack")
    show(person, "Data", "Items")
    person.click(kind="cell", text="0 1", value=[3, 0])
    person.type("1 1 1 11")
    person.press("Backspace", "Return")
    person.find("cell", text="1 1 1 1", value=[3, 0])
    person.sees("Edit the corpus: done.")
    person.press("Ctrl+Z")
    person.find("cell", text="0 1", value=[3, 0])


def test_a_word_code_is_edited_and_the_edits_undone(person):
    open_experiment(person, "Translation")
    show(person, "Data", "Word codes")
    bit = person.until(lambda: person.things("cell", name="Word codes", text="0"), "a bit that is off")[0].value
    person.click(kind="cell", value=bit)
    person.find("cell", value=bit, text="1")
    person.sees("Edit codes: done.")
    person.press("Backspace")
    person.find("cell", value=bit, text="0")
    person.press("Ctrl+Z")
    person.find("cell", value=bit, text="1")
    person.press("Ctrl+Z")
    person.find("cell", value=bit, text="0")


@pytest.mark.parametrize(
    ("editor", "cell", "typed", "complaint"),
    [("Items", [0, 0], "((D N) V", "Row 1:"), ("Word codes", [0, 1], "noun", "done")],
)
def test_an_editors_message_is_in_sight(person, editor, cell, typed, complaint):
    open_experiment(person, "Parse trees")
    show(person, "Data", editor)
    person.click(kind="cell", value=cell)
    person.type(f"{typed}\n")
    person.sees(complaint)
    [message] = [label for label in person.things("label") if complaint in label.text]
    assert message.is_in_sight
