"""A lecturer prepares a lecture, and every key that the keys page lists for its tab has its effect."""

from journeys import habits
from journeys.test_keys import listed_keys

EDITOR_CHECKS = {}


def keys(*listed):
    def register(check):
        EDITOR_CHECKS.update(dict.fromkeys(listed, check))
        return check

    return register


def has_scenes(person, *titles, chosen=None):
    def is_so():
        cells = person.things("cell", name="Scenes")
        is_chosen = chosen is None or [cell.is_chosen for cell in cells] == [at == chosen for at in range(len(titles))]
        return [cell.text.partition("  ")[2] for cell in cells] == list(titles) and is_chosen

    person.until(is_so, f"the scenes {titles}, with {chosen} chosen")


def start_lecture(person, first, *others):
    person.click("New lecture", "button")
    person.find("field", "Title", has_focus=True)
    person.type(first)
    for title in others:
        person.press("Ctrl+M")
        person.find("field", "Title", text="", has_focus=True)
        person.type(title)
    has_scenes(person, first, *others, chosen=len(others))


def is_giving(person, status):
    habits.starts_presenting(person)
    person.sees_window("Lecture – ")
    person.sees_painted(status)


def stop_giving(person):
    person.press("Esc")
    habits.stops_presenting(person)


@keys("Ctrl+M", "Ctrl+D", "Ctrl+Up", "Ctrl+Down", "Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+Y", "Up, Down, Delete")
def test_scenes_are_arranged_with_keys(person):
    start_lecture(person, "a", "b")
    for key, titles, chosen in (
        ("Ctrl+Up", "ba", 0), ("Ctrl+D", "bba", 1), ("Ctrl+Down", "bab", 2), ("Ctrl+Z", "bba", 1), ("Ctrl+Z", "ba", 0),
        ("Ctrl+Shift+Z", "bba", 1), ("Ctrl+Y", "bab", 2),
    ):  # fmt: skip
        person.press(key)
        has_scenes(person, *titles, chosen=chosen)
    person.click("a", "cell")
    for key, titles, chosen in (("Down", "bab", 2), ("Up", "bab", 1), ("Delete", "bb", 1)):
        person.press(key)
        has_scenes(person, *titles, chosen=chosen)


def test_a_scene_is_dragged_to_another_place(person):
    start_lecture(person, "a", "b", "c")
    (x, start), (_, end) = (person.find("cell", title).at for title in "ca")
    xdotool = person.app.desktop.xdotool
    xdotool("mousemove", x, start, "mousedown", 1)
    for y in range(start, end - 12, -2):
        xdotool("mousemove", x, y)
        person.glance()
    xdotool("mouseup", 1)
    has_scenes(person, *"cab", chosen=0)
    person.press("Ctrl+Z")
    has_scenes(person, *"abc", chosen=2)


@keys("PgDown", "PgUp", "F5", "Shift+F5")
def test_a_clicker_starts_and_stops_the_lecture(person):
    start_lecture(person, "a", "b", "c")
    for key, chosen in (("PgUp", 1), ("PgUp", 0), ("PgDown", 1)):
        person.press(key)
        has_scenes(person, *"abc", chosen=chosen)
    person.press("Shift+F5")
    is_giving(person, "2 / 3")
    person.press("PgDown")
    is_giving(person, "3 / 3")
    stop_giving(person)
    has_scenes(person, *"abc", chosen=2)
    person.press("F5")
    is_giving(person, "1 / 3")
    stop_giving(person)


@keys("Ctrl+S", "Ctrl+Shift+S", "Ctrl+E", "Ctrl+W")
def test_a_lecture_is_made_from_a_run_saved_reopened_and_given(person):
    path, copy, handout = (person.app.home / name for name in ("mine.lecture", "copy.lecture", "mine.pdf"))
    habits.open_experiment(person, "A stack")
    person.press("Ctrl+M")
    person.sees("Added as scene 1")
    habits.close_run(person)
    person.choose("Next trains to", "the end")
    person.click("Caption", "field")
    person.type("Epoch {{epoch}}.")
    person.sees_painted("Epoch 0.")
    assert person.layout_problems() == []
    for key, dialog, file in (
        ("Ctrl+S", "Save", path),
        ("Ctrl+Shift+S", "Save", copy),
        ("Ctrl+E", "Export handout", handout),
    ):
        person.press(key)
        habits.name_file(person, dialog, file)
        habits.is_written(person, file)
    person.sees("Written: ")
    person.press("Ctrl+W")
    person.click("mine.lecture", "button")
    person.click("Give the lecture", "button")
    is_giving(person, "Epoch 0.")
    person.press("PgDown")
    person.until(lambda: "Epoch 0." not in person.painted(), "the run to train")
    stop_giving(person)


def test_every_listed_key_has_a_check():
    assert sorted(listed_keys("In a lecture's tab")) == sorted(EDITOR_CHECKS)
