"""Every key on the keys page has its effect: from the console, and from a table."""

import re
from pathlib import Path

import pytest
from journeys import habits
from journeys.command_keys import COMMAND_CHECKS, change_seed, has_seed
from journeys.control_keys import CONTROL_CHECKS
from journeys.finger import Finger
from journeys.habits import has_runs
from matrices import crossed

from raamsim.gui.widgets.keys import LECTURE_KEYS

PAGE = Path(__file__).parents[2] / "docs" / "keys.md"


def listed_keys(heading):
    """Those in one section of the page."""
    [section] = [part for part in re.split(r"(?m)^#+ ", PAGE.read_text(encoding="utf-8")) if part.startswith(heading)]
    rows = [line.split("|")[1].strip() for line in section.splitlines() if line[:1] == "|"]
    return [keys for row in rows[2:] for keys in row.split(" or ")]


def test_every_listed_key_has_a_check():
    """A lecture's tab has journeys of its own, and so have the LECTURE_KEYS."""
    assert sorted(listed_keys("Keys")) == sorted([*COMMAND_CHECKS, *CONTROL_CHECKS])
    while_giving = [key for keys, _ in LECTURE_KEYS.values() for key in keys]
    assert listed_keys("While a lecture is given") == [*while_giving, "A number, then Return"]


@pytest.mark.parametrize(("key", "place"), crossed(COMMAND_CHECKS, ["console", "table"]))
def test_a_commands_key(person, key, place):
    habits.open_experiment(person, "A stack")
    COMMAND_CHECKS[key](person, Finger(person, key, place))


@pytest.mark.parametrize("keys", CONTROL_CHECKS)
def test_a_controls_keys(person, keys):
    habits.open_experiment(person, "A stack")
    CONTROL_CHECKS[keys](person)


def test_undo_in_the_console_takes_back_typing_first(person):
    habits.open_experiment(person, "A stack")
    change_seed(person)
    person.click("Console", "field")
    person.type("101")
    person.press("Ctrl+Z")
    person.find("field", "Console", text="")
    has_seed(person, "2")
    person.press("Ctrl+Z")
    has_seed(person, "1")


def test_close_in_the_glossary_spares_the_run(person):
    habits.open_experiment(person, "A stack")
    person.press("F1")
    person.sees_window("Glossary")
    person.press("Ctrl+W")
    person.sees_window("A stack")
    has_runs(person, 1)
