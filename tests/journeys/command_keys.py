"""For each command's keys, a check of their effect."""

from journeys import habits
from journeys.desktop import wait_for
from journeys.habits import has_runs, reaches_epoch

COMMAND_CHECKS = {}


def command(*keys):
    def register(check):
        COMMAND_CHECKS.update(dict.fromkeys(keys, check))
        return check

    return register


def change_seed(person):
    person.click("Settings", "button")
    person.click_first(lambda: seed_fields(person), "the seed")
    person.press("Up")
    has_seed(person, "2")


def seed_fields(person):
    return [field for field in person.things("field") if field.name.startswith("Seed")]


def has_seed(person, seed):
    person.until(lambda: [field.text for field in seed_fields(person)] == [seed], f"the seed {seed}")


def has_current_item(person, finger, text):
    if finger.place == "table":
        person.find("cell", text=text, is_chosen=True)
    else:
        person.press("Ctrl+2")
        person.sees_painted(f"given “{text}”")


@command("Ctrl+G")
def gallery(person, finger):
    finger.press()
    person.find("tab", text="Experiments", is_chosen=True)
    person.sees("Choose an experiment")


_WINDOWS = {
    "Ctrl+N": "New experiment",
    "Ctrl+O": "Open",
    "Ctrl+I": "Import",
    "Ctrl+E": "Export",
    "Ctrl+Shift+E": "Hand in",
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
    has_runs(person, 2)


@command("Ctrl+Shift+P")
def pin(person, finger):
    finger.press()
    person.find("tab", "Report")  # The message alone may be left over from the last journey.
    person.sees("Pinned as figure 1")


@command("Ctrl+Shift+R")
def write_report(person, finger):
    finger.press()
    person.find("field", "Your question", has_focus=True)


@command("Ctrl+W")
def close(person, finger):
    finger.press()
    person.sees("Choose an experiment")
    has_runs(person, 0)


@command("Ctrl+Q")
def quit_(person, finger):
    """It asks nothing about a moment's training."""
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
    person.find("choice", text="50 epochs a second" if finger.key == "Ctrl+[" else "Watch it learn")


@command("Ctrl+K", "Ctrl+R")
def compare(person, finger):
    finger.press()
    person.sees("Seeds")
    person.click("Steps")


@command("Ctrl+L")
def console(person, finger):
    finger.go_to_place()
    person.press(finger.key)
    person.find("field", "Console", has_focus=True)


@command("Ctrl+Down", "Ctrl+Up")
def other_item(person, finger):
    habits.ask(person, "0 1")
    finger.press()
    has_current_item(person, finger, "1 0" if finger.key == "Ctrl+Down" else "0 0")


@command("PgDown", "PgUp")
def step(person, finger):
    if finger.place == "table":
        habits.ask(person, "1 0")
        finger.press()
        # The table's 14 rows make one page.
        person.find("cell", name="All results", text="1 1 1" if finger.key == "PgDown" else "0", is_chosen=True)
        return
    for at in (0, 1):
        person.click("Step forward", "button")
        person.find("stepper", value=at)
    finger.press()
    person.find("stepper", value=2 if finger.key == "PgDown" else 0)


@command("Alt+Right", "Alt+Left")
def lesson_page(person, finger):
    person.click("Next ›", "button")
    person.sees("Page 2 of ")
    finger.press()
    person.sees("Page 3 of " if finger.key == "Alt+Right" else "Page 1 of ")


@command("Ctrl+J")
def next_run(person, finger):
    person.press("Ctrl+G")
    habits.open_experiment(person, "Parse trees")
    second = person.window()["title"]
    person.click_first(lambda: habits.runs(person), "the first run")
    person.sees_window("A stack")
    finger.press()
    person.sees_window(second)


@command("F11", "Ctrl+P")
def present(person, finger):
    finger.press()
    habits.starts_presenting(person)
    person.press("Esc")
    habits.stops_presenting(person)


@command("F9")
def fold_panel(person, finger):
    finger.press()
    person.misses("page", "Lesson")
    person.press(finger.key)
    person.find("page", "Lesson")


@command("F10")
def scores(person, finger):
    finger.press()
    person.find("area", value="scores")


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
    person.misses("page", "Lesson")
    finger.press()
    person.until(lambda: person.window() == usual, "the window as it came")
    person.find("page", "Lesson")


@command("Ctrl+1 to Ctrl+5")
def tabs(person, finger):
    titles = [tab.text for tab in person.things("tab", name="Views")]
    # Backwards, as the first tab is showing already.
    for number in range(5, 0, -1):
        finger.go_to_place()
        person.press(f"Ctrl+{number}")
        person.find("tab", text=titles[number - 1], is_chosen=True)
