"""Every key on the keys page has its effect: from the console, from a table, and while presenting."""

import re
from pathlib import Path

import pytest
from journeys import habits
from journeys.desktop import wait_for
from journeys.habits import has_runs, reaches_epoch

from raamsim.gui.widgets.keys import LECTURE_KEYS

PAGE = Path(__file__).parents[2] / "docs" / "keys.md"
STACK_TABS = "Unrolled", "Cycle", "Network", "Ask", "Results", "Representations", "Weights"
# Each command's keys, with the check of their effect.
COMMAND_CHECKS = {}
# Each row for a control's own keys, with the check that presses them all.
CONTROL_CHECKS = {}
CONTROL_CASES = []


def command(*keys):
    def register(check):
        COMMAND_CHECKS.update(dict.fromkeys(keys, check))
        return check

    return register


def control(row, is_presented=True):
    """Presenting shows neither the editors nor the lesson."""

    def register(check):
        CONTROL_CHECKS[row] = check
        CONTROL_CASES.append((row, "window"))
        if is_presented:
            CONTROL_CASES.append((row, "presenter"))
        return check

    return register


class Finger:
    """Presses the key under test, having first gone to the place under test."""

    def __init__(self, person, key, place):
        self.person, self.key, self.place = person, key, place

    def go_to_place(self):
        person = self.person
        if self.place == "console":
            person.click("Console", "field")
            person.find("field", "Console", has_focus=True)
        elif self.place == "table":
            habits.show(person, "Results")
            person.click_first(lambda: result_cells(person), "a result")
            person.find("table", "Results", has_focus=True)
        elif not habits.is_presenting(person):
            habits.present(person)

    def press(self):
        self.go_to_place()
        self.person.press(self.key)


def result_cells(person):
    """The current item's comes first, as a click on another would change the item."""
    return sorted(person.things("cell", name="Results"), key=lambda cell: not cell.is_chosen)


def change_seed(person):
    habits.show(person, "Settings")
    person.click_first(lambda: seed_fields(person), "the seed")
    person.press("Up")
    has_seed(person, "2")


def seed_fields(person):
    return [field for field in person.things("field") if field.name.startswith("Seed")]


def has_seed(person, seed):
    """Presenting hides the seed."""
    habits.stop_presenting(person)
    person.until(lambda: [field.text for field in seed_fields(person)] == [seed], f"the seed {seed}")


def has_current_item(person, finger, text):
    if finger.place == "table":
        person.find("cell", text=text, is_chosen=True)
    else:
        person.until(lambda: text in person.painted(), f"the item {text}")


@command("Ctrl+G")
def gallery(person, finger):
    finger.press()
    person.find("tab", text="Gallery", is_chosen=True)
    person.sees("Choose an experiment")


_WINDOWS = {
    "Ctrl+N": "New experiment",
    "Ctrl+O": "Open",
    "Ctrl+I": "Import",
    "Ctrl+E": "Export",
    "Ctrl+Shift+E": "Export report",
    "Ctrl+R": "Replicate or sweep",
    "F1": "Glossary",
}


@command(*_WINDOWS)
def opens_window(person, finger):
    finger.press()
    person.sees_window(_WINDOWS[finger.key])
    person.close_window()


@command("Ctrl+S", "Ctrl+Shift+S")
def save(person, finger):
    path = person.app.home / f"{finger.key} {finger.place}.raam"
    finger.press()
    habits.name_file(person, "Save", path)
    first = habits.is_written(person, path)
    person.press("F6")
    reaches_epoch(person, 1)
    finger.press()
    if finger.key == "Ctrl+S":
        person.until(lambda: path.read_bytes() != first, "the file to be saved again")
    else:
        person.sees_window("Save")
        person.close_window()


@command("Ctrl+D")
def duplicate(person, finger):
    finger.press()
    has_runs(person, 2)


@command("Ctrl+M")
def add_scene(person, finger):
    finger.press()
    person.sees("Added as scene 1")
    habits.stop_presenting(person)
    has_runs(person, 2)


@command("Ctrl+Shift+P")
def pin(person, finger):
    finger.press()
    person.sees("Pinned as figure 1")


@command("Ctrl+Shift+R")
def write_report(person, finger):
    finger.press()
    person.find("tab", text="Report", is_chosen=True)


@command("Ctrl+W")
def close(person, finger):
    finger.press()
    person.sees("Choose an experiment")
    has_runs(person, 0)


@command("Ctrl+Q")
def quit_(person, finger):
    """It asks nothing, though there is unsaved work: that is kept for the next launch."""
    person.press("F6")
    reaches_epoch(person, 1)
    finger.press()
    wait_for(lambda: person.app.process.poll() is not None, lambda: "raamsim didn't quit.")
    assert person.app.process.returncode == 0, person.app.output()


@command("Ctrl+Z")
def undo(person, finger):
    change_seed(person)
    finger.press()
    has_seed(person, "1")


@command("Ctrl+Shift+Z", "Ctrl+Y")
def redo(person, finger):
    change_seed(person)
    person.click("Edit", "menu")
    person.click("Undo: Change seed", "menu")
    has_seed(person, "1")
    finger.press()
    has_seed(person, "2")


@command("Ctrl+Shift+C")
def copy_picture(person, finger):
    person.type("0")
    person.press("Ctrl+A", "Ctrl+X")
    person.until(lambda: person.clipboard() == {"text": "0", "picture": ""}, "text on the clipboard")
    finger.press()
    person.until(lambda: person.clipboard()["picture"], "a picture on the clipboard")


@command("Ctrl+,")
def settings(person, finger):
    finger.press()
    person.sees("Network and data")


@command("F5", "Ctrl+T")
def train_or_pause(person, finger):
    person.press(*["Ctrl+["] * 5)
    person.sees("1 epoch a second")
    finger.press()
    person.find("button", text="Pause")
    person.press(finger.key)
    person.find("button", text="Train")


@command("F6")
def one_epoch(person, finger):
    finger.press()
    reaches_epoch(person, 1)


@command("F7")
def some_epochs(person, finger):
    finger.press()
    person.sees_window("Train")
    person.type("7\n")
    reaches_epoch(person, 7)


@command("F8")
def reset(person, finger):
    person.press("F6")
    reaches_epoch(person, 1)
    finger.press()
    reaches_epoch(person, 0)


@command("Ctrl+[", "Ctrl+]")
def speed(person, finger):
    person.press("Ctrl+[", "Ctrl+[")
    person.sees("400 epochs a second")
    finger.press()
    person.find("label", text="50 epochs a second" if finger.key == "Ctrl+[" else "watch it learn")


@command("Ctrl+K")
def compare(person, finger):
    finger.press()
    person.click("Duplicate this run")
    person.sees_window("Compare runs")


@command("Ctrl+L")
def console(person, finger):
    finger.go_to_place()
    if finger.place == "presenter":
        person.press("Shift+Tab")
        person.find("field", "Console", has_focus=False)
    person.press(finger.key)
    person.find("field", "Console", has_focus=True)


@command("Ctrl+Down", "Ctrl+Up")
def other_item(person, finger):
    habits.show(person, "Ask")
    habits.ask(person, "0 1")
    finger.press()
    has_current_item(person, finger, "1 0" if finger.key == "Ctrl+Down" else "0 0")


@command("PgDown", "PgUp")
def step(person, finger):
    if finger.place == "table":
        habits.ask(person, "1 0")
        finger.press()
        # The table's 14 rows make one page.
        person.find("cell", name="Results", text="1 1 1" if finger.key == "PgDown" else "0", is_chosen=True)
        return
    for at in (0, 1):
        person.click("Step forward", "button")
        person.find("slider", "Step", value=at)
    finger.press()
    person.find("slider", "Step", value=2 if finger.key == "PgDown" else 0)


@command("Alt+Right", "Alt+Left")
def lesson_page(person, finger):
    person.click("Next", "button")
    person.sees("\n2 of ")
    finger.press()
    person.sees("\n3 of " if finger.key == "Alt+Right" else "\n1 of ")


@command("Ctrl+J")
def next_run(person, finger):
    person.press("Ctrl+G")
    habits.open_experiment(person, "Parse trees")
    second = person.window()["title"]
    person.click_first(lambda: habits.runs(person), "the first run")
    person.sees_window("A stack")
    finger.press()
    person.sees_window(second)


@command("Ctrl+Shift+W")
def own_window(person, finger):
    finger.press()
    person.sees_window("Results – " if finger.place == "table" else "Unrolled – ")


@command("F11", "Ctrl+P")
def present(person, finger):
    finger.press()
    if finger.place == "presenter":
        habits.stops_presenting(person)
    else:
        habits.starts_presenting(person)


@command("F9", "F10")
def fold_panel(person, finger):
    """On this screen the left panel starts open, and the right one folded."""
    if finger.key == "F9":
        panel, as_it_was, toggled = ("tab", "Lesson"), person.find, person.misses
    else:
        panel, as_it_was, toggled = ("area", "Scores"), person.misses, person.find
    as_it_was(*panel)
    finger.press()
    habits.stops_presenting(person)
    toggled(*panel)
    person.press(finger.key)
    as_it_was(*panel)


@command("Ctrl+Shift+D")
def dark(person, finger):
    finger.press()
    person.until(lambda: person.window()["is_dark"], "the dark theme")
    person.press(finger.key)
    person.until(lambda: not person.window()["is_dark"], "the light theme")


@command("Ctrl++", "Ctrl+=", "Ctrl+-")
def zoom(person, finger):
    usual = person.window()["text_size"]
    finger.go_to_place()
    before, sign = person.window()["text_size"], -1 if finger.key == "Ctrl+-" else 1
    person.press(finger.key)
    person.until(lambda: (person.window()["text_size"] - before) * sign > 0, "another size of text")
    person.press("Ctrl+0")
    person.until(lambda: person.window()["text_size"] == usual, "the usual size of text")


@command("Ctrl+0")
def reset_layout(person, finger):
    usual = person.window()
    person.press("Ctrl+Shift+D", "Ctrl+-", "F9")
    person.misses("tab", "Lesson")
    finger.press()
    person.until(lambda: person.window() == usual, "the window as it came")
    person.find("tab", "Lesson")


@command("Ctrl+1 to Ctrl+9")
def tabs(person, finger):
    habits.close_run(person)
    habits.open_experiment(person, "Categories")
    titles = [tab.text for tab in person.things("tab", name="Views")]
    # Backwards, as the first tab is showing already.
    for number in range(9, 0, -1):
        finger.go_to_place()
        person.press(f"Ctrl+{number}")
        shows_tab(person, titles[number - 1])


def shows_tab(person, title):
    """Judged by its page, as presenting hides the tabs."""
    person.until(lambda: any(title in (area.name, area.value) for area in person.things("area")), f"the page {title}")


def focus_view(person, tab, view=None):
    person.press(f"Ctrl+{STACK_TABS.index(tab) + 1}")
    person.find("area", view or tab, has_focus=True)


@control("Left, Right, Home, End, Space")
def stepper(person):
    def moves_to_the_end():
        for key, step in (("Home", 0), ("Right", 1), ("Right", 2), ("Left", 1), ("Home", 0)):
            person.press(key)
            person.find("slider", "Step", value=step)
        person.press("End")
        person.until(lambda: person.find("slider", "Step").value > 2, "a late step")
        return person.find("slider", "Step").value

    focus_view(person, "Cycle")
    count = moves_to_the_end() + 1
    person.sees_painted(f"{count} / {count}")
    person.press("Space")
    person.until(lambda: person.find("slider", "Step").value < count - 1, "the steps to play from the start")
    focus_view(person, "Unrolled")
    assert moves_to_the_end() == count, "The whole picture comes after the last step."
    person.press("Space")
    person.find("slider", "Step", value=0)
    person.until(lambda: 0 < person.find("slider", "Step").value < count, "the steps to play")


@control("Return")
def open_cycle(person):
    focus_view(person, "Unrolled")
    person.press("Right", "Right")
    person.sees_painted("step 2 of ")
    person.press("Return")
    person.find("area", "Cycle", has_focus=True)
    person.sees_painted("2 / ")


@control("U, Shift+U, Esc")
def diagram(person):
    focus_view(person, "Network")
    was_presenting = habits.is_presenting(person)
    plain = person.painted()

    def after(key, condition):
        person.press(key)
        person.until(lambda: condition(person.painted()), f"{key} to change the chosen unit")
        return person.painted()

    first = after("U", lambda texts: texts != plain)
    after("U", lambda texts: texts not in (plain, first))
    after("Shift+U", lambda texts: texts == first)
    after("Esc", lambda texts: texts == plain)
    assert habits.is_presenting(person) == was_presenting


@control("Arrows")
def arrows(person):
    def there_and_back(there, back):
        before = person.painted()
        person.press(there)
        person.until(lambda: person.painted() != before, f"{there} to change the picture")
        moved = person.painted()
        person.press(back)
        person.until(lambda: person.painted() != moved, f"{back} to change the picture")

    focus_view(person, "Weights")
    there_and_back("Right", "Left")
    there_and_back("Down", "Up")
    habits.show(person, "By hand")
    focus_view(person, "Weights", "By hand")
    for key, unit in (("Right", 2), ("Left", 1)):
        person.press(key)
        person.sees(f"Lesion unit {unit}")
    there_and_back("Up", "Down")


@control("Tab, Up, Down, Return")
def console_keys(person):
    habits.ask(person, "0 1")
    habits.ask(person, "1 1")
    for key, line in (("Up", "1 1"), ("Up", "0 1"), ("Down", "1 1"), ("Tab", "1 1 ")):
        person.press(key)
        person.find("field", "Console", text=line)
    person.type("2\n")
    habits.is_answered(person, "1 1 2")
    offer = habits.offer(person).text
    person.press("Return")
    habits.is_answered(person, offer)
    person.find("field", "Console", text="")


@control("Space, Delete, Backspace, Ctrl+C, Ctrl+V", is_presented=False)
def editor(person):
    habits.show(person, "Data", "Word codes")
    person.click(kind="cell", value=[1, 1])
    person.press("Right", "Ctrl+C")
    person.until(lambda: person.clipboard()["text"].strip() == "1", "the bit on the clipboard")
    for key, bit in (("Space", "0"), ("Space", "1"), ("Delete", "0"), ("Ctrl+V", "1"), ("Backspace", "0")):
        person.press(key)
        person.find("cell", value=[1, 2], text=bit)


@control("Tab, Return", is_presented=False)
def lesson_link(person):
    person.press("Alt+Right", "Alt+Left")
    person.find("page", "Lesson", has_focus=True)
    for link in person.things("link", name="Lesson"):
        person.press("Tab")
        person.find("link", text=link.text, is_chosen=True)
        if link.value.startswith("ask:"):
            break
    person.press("Return")
    habits.is_answered(person, link.value.removeprefix("ask:"))


@control("Esc")
def escape(person):
    for place in ("console", "table"):
        Finger(person, "Esc", "presenter").go_to_place()
        Finger(person, "Esc", place).press()
        habits.stops_presenting(person)


def listed_keys(heading):
    """Those in one section of the page."""
    [section] = [part for part in re.split(r"(?m)^#+ ", PAGE.read_text(encoding="utf-8")) if part.startswith(heading)]
    rows = [line.split("|")[1].strip() for line in section.splitlines() if line[:1] == "|"]
    return [keys for row in rows[2:] for keys in row.split(" or ")]


def test_every_listed_key_has_a_check():
    """A lecture's tab has journeys of its own, and so have the LECTURE_KEYS."""
    assert sorted(listed_keys("Keys")) == sorted([*COMMAND_CHECKS, *CONTROL_CHECKS])
    assert listed_keys("While a lecture is given") == [key for keys, _ in LECTURE_KEYS.values() for key in keys]


@pytest.mark.parametrize("place", ["console", "table", "presenter"])
@pytest.mark.parametrize("key", COMMAND_CHECKS)
def test_a_commands_key(person, key, place):
    habits.open_experiment(person, "A stack")
    COMMAND_CHECKS[key](person, Finger(person, key, place))


@pytest.mark.parametrize(("keys", "place"), CONTROL_CASES)
def test_a_controls_keys(person, keys, place):
    habits.open_experiment(person, "A stack")
    if place == "presenter":
        habits.present(person)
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
