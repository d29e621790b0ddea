"""The built-in lecture, given from start to end with only a clicker's keys, and left for an aside."""

import json
import re
import time

import pytest
from journeys import habits
from matrices import case

from raamsim.scenario import catalogue

SCENES = json.loads(catalogue.lecture_path("recursion").read_text(encoding="utf-8"))["scenes"]
LECTURE = "lecture", "recursion"


def scene_number(person):
    numbers = [re.search(rf"(\d+) / {len(SCENES)}$", text) for text in person.painted()]
    return next((int(match[1]) for match in numbers if match), None)


def sees_scene(person, number):
    """With its network trained, and its figures filled in."""

    def is_there():
        texts = person.painted()
        is_waiting = any(" … " in f" {text} " for text in texts)
        is_whole = "run" not in SCENES[number - 1] or person.things(
            "area", value=SCENES[number - 1]["views"][0]["view"]
        )
        return scene_number(person) == number and is_whole and (not is_waiting or "run" in SCENES[number - 1])

    person.until(is_there, f"scene {number}")


def clicks_on(person, key, to):
    """Returns the number of presses."""

    def number_on_stage():
        # Just after a launch, the window manager may still be passing the keyboard between the slides and the notes.
        if person.window()["title"].startswith("Lecture notes"):
            person.app.desktop.xdotool("search", "--onlyvisible", "--name", "^Lecture [^n]", "windowactivate")
        return scene_number(person)

    seen = []
    while len(seen) < 40 and to not in seen:
        person.press(key)
        person.app.ask("caught_up")
        if person.until(number_on_stage, "a scene's number") != to:
            time.sleep(0.2)  # On a busy machine the key may still be on its way, and another would go too far.
            person.app.ask("caught_up")
        seen.append(person.until(number_on_stage, "a scene's number"))
    assert to in seen, f"{key} never reached scene {to}: {seen}"
    return len(seen)


@pytest.mark.long
@pytest.mark.parametrize(
    ("projector", "keys", "last"),
    [
        case(None, ("PgDown", "PgUp"), len(SCENES), is_selected=False),
        case((1024, 768), ("Right", "Left"), len(SCENES), is_selected=False),
        case((1024, 768), ("PgDown", "PgUp"), 12, is_selected=True),  # The later scenes wait for long training.
    ],
)
def test_the_lecture_with_a_clicker(launch, projector, keys, last):
    person, (forward, back) = launch(1280, 720, projector, LECTURE), keys
    sees_scene(person, 1)
    person.until(lambda: person.window()["size"] == list(projector or (1280, 720)), "the audience's whole screen")
    assert len(person.titles()) == (2 if projector else 1)
    problems = {}
    for number, scene in enumerate(SCENES[:last], 1):
        sees_scene(person, number)
        assert not person.things("field"), "The controls stay away until the mouse moves."
        problems[number] = person.layout_problems()
        if number < last:
            presses = clicks_on(person, forward, number + 1)
            assert (presses > 1) == any(map(scene.get, ["walks", "train_to", "reveals"]))
    assert {number: faults for number, faults in problems.items() if faults} == {}
    clicks_on(person, back, last - 1)
    for key in (".", "B"):
        person.press(key)
        person.find("area", name="Blank")
        person.press(key)
        person.misses("area", name="Blank")
    person.press("F5")
    sees_scene(person, last - 1)
    person.press("Esc")
    person.find("button", "Give the lecture")
    person.press("F5")
    person.sees_window("Lecture –")
    sees_scene(person, last - 1)
    person.press("Esc")
    person.find("button", "Give the lecture")
    person.press("Ctrl+Q")
    assert person.app.process.wait(60) == 0 and "Traceback" not in person.app.output()


@pytest.mark.rest
def test_a_sentence_from_the_room_and_the_notes_on_the_laptop(launch):
    person = launch(1280, 720, (1024, 768), LECTURE)
    number = next(at for at, scene in enumerate(SCENES, 1) if scene.get("run") == "stack" and scene.get("walks"))
    for following in range(1, number + 1):
        if following > 1:
            clicks_on(person, "Down", following)
        sees_scene(person, following)
    before = person.until(lambda: "?" in person.painted() and person.painted(), "the first step")
    person.press("Return")
    person.find("field", has_focus=True)
    person.type("0 0 1\n")
    person.sees_painted("Esc goes back")
    person.sees_painted("The decoder rebuilt the whole input")
    person.press("T")
    person.sees_painted("epoch")
    person.press("L")
    person.find("button", "Lesion unit")
    person.press("Esc")
    person.until(lambda: person.painted() == before, "the scene as it was")

    person.click_at((200, 300))
    person.sees_window("Lecture notes")
    person.sees(SCENES[number - 1]["notes"][:20])
    person.sees(f"Next: {SCENES[number]['title']}")
    person.sees("elapsed")
    person.press("End")
    person.sees(f"{len(SCENES)} of {len(SCENES)}")
    person.press("Home")
    person.sees(f"1 of {len(SCENES)}")
    person.click("Screen", "choice")
    person.find("cell", text="Screen 1: 1280×720")
    person.press("Up", "Return")
    person.until(lambda: person.window()["title"].startswith("Lecture –"), "the slides in front")
    person.until(lambda: person.window()["size"] == [1280, 720], "the slides on the laptop")


def test_the_letter_keys_on_russian_and_greek_layouts(launch):
    b, full_stop, f, control, g, n = "56", "60", "41", "37", "42", "57"  # The numbers that X gives these keys.
    person = launch(1280, 720, None, LECTURE)
    sees_scene(person, 1)
    for layout in ("gr", "ru"):
        person.app.desktop.use_layout(layout)
        for key in (b, full_stop):
            person.press(key)
            person.find("area", name="Blank")
            person.press(key)
            person.misses("area", name="Blank")
    person.press("Esc")
    person.find("button", "Give the lecture")
    person.press(f"{control}+{g}")
    habits.open_experiment(person, "A stack")
    person.press(f, b, full_stop, n)
    person.find("field", text="аиют")
