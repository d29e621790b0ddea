"""Every lesson of the gallery, from its first page to its last, following each link."""

import re

import pytest
from journeys import habits
from matrices import selecting

import raamsim
from raamsim.models.registry import SETTINGS
from raamsim.runs.lessons import lesson_steps
from raamsim.scenario.catalogue import topics

TITLES = [topic["title"] for topic in topics()]
LABELS = {
    "watch": "Watch it learn",
    "bands": "layers only",
    "designs": "the two designs",
    "two-units": "two units",
    "learning-step": "Learning",
    "held-out": "unseen",
    "all-routes": "all directions",
    "all-items": "all items",
    "gender": "by gender",
}


def page_count(person):
    match = person.until(lambda: re.search(r"^Page 1 of (\d+)$", person.text(), re.MULTILINE), "the first page")
    return int(match[1])


def links(person):
    return [link for link in person.things("link", name="Lesson") if not link.value.startswith("term:")]


def waits_for_figures(person):
    """Until then the text above a link can grow or shrink, and move the link from under the pointer."""
    person.misses("button", text="Pause")
    person.until(lambda: not any("…" in page.text for page in person.things("page", "Lesson")), "the page's figures")


def shows_view(person, rest):
    key, _, choices = rest.partition("=")
    person.find("area", value=key)
    for choice in filter(None, choices.split(",")):
        person.find("choice", text=LABELS.get(choice, choice))


def does(person, deed):
    if deed == "reset":
        habits.reaches_epoch(person, 0)
    elif deed == "finish":
        habits.finishes_training(person)
    elif deed in ("train", "watch"):
        person.until(lambda: person.things("button", text="Pause") or habits.epoch(person), "training")
    elif deed == "disagree":
        person.until(lambda: any(field.text for field in person.things("field", "Ask them all")), "a disputed input")
    elif deed in ("unseen", "wrong"):
        person.until(lambda: habits.answer(person), "an answer")
    else:
        person.find("stepper")


def opens_run(person, _name):
    habits.has_runs(person, 2)
    person.until(lambda: habits.runs(person)[1].is_chosen, "the new run in front")
    habits.close_run(person)


def starts_sweep(person, _rest):
    person.click("Stop", "button")
    person.click("Steps")


def compares(person, rest):
    if rest:
        starts_sweep(person, rest)
    else:  # The later pages of a challenge talk about its results.
        person.find("button", "Stop")
        person.misses("button", "Stop")


def changes_setting(person, rest):
    person.until(lambda: person.window()["is_modal"] or habits.epoch(person) == 0, "a new network, or a question")
    if person.window()["is_modal"]:
        person.click("Start a new network")
    habits.reaches_epoch(person, 0)
    person.click("Edit", "menu")
    name = rest.partition("=")[0]
    person.sees(f"Undo: Change {'the recipe' if name == 'recipe' else name}")
    person.press("Esc", "Esc")
    person.until(lambda: not person.glance()["has_popup"], "the menu to close")


def points(person, name):
    person.find("area", value="spotlight")
    if name in (*SETTINGS, "recipe"):
        person.click("‹ Lesson", "button")
        person.misses("button", "‹ Lesson")


EFFECTS = {
    "ask": lambda person, _text: person.until(lambda: "→" in habits.answer(person), "an answer"),
    "show": shows_view,
    "speed": lambda person, pace: person.find("choice", text=LABELS[pace]),
    "open": opens_run,
    "sweep": starts_sweep,
    "compare": compares,
    "set": changes_setting,
    "point": points,
}


def follow(person, number):
    verb, _, rest = links(person)[number].value.partition(":")
    person.click_first(lambda: links(person)[number : number + 1], f"the link {verb}:{rest}")
    if verb == "do":
        does(person, rest)
    else:
        EFFECTS[verb](person, rest)
    assert not person.window()["is_modal"], person.text()


def test_the_gallery_offers_just_these_lessons(person):
    person.find("label", TITLES[0])
    assert re.findall(r"^\d+  (.+)$", person.text(), re.MULTILINE) == TITLES[1:]
    person.sees("Start here")


# tests/gui/test_classroom.py follows the links of every lesson too, without a mouse.
@pytest.mark.parametrize("title", selecting(["A stack", "Categories"], TITLES))
def test_a_lesson_from_start_to_end(person, title):
    habits.open_experiment(person, title)
    pages = lesson_steps(raamsim.load(topics()[TITLES.index(title)]["scenarios"][0]).scenario)
    last = page_count(person)
    followed = 0
    for number in range(1, last + 1):
        if number > 1:
            person.click("Next ›", "button")
        person.find("label", text=f"Page {number} of {last}")
        if ("do", "finish") in pages[number - 1].set_up:
            waits_for_figures(person)
        for link in range(len(links(person))):
            follow(person, link)
            followed += 1
        for text, target in pages[number - 1].parts():
            if target:
                verb, _, rest = target.partition(":")
                person.click(kind="button", text=text, name=text)
                does(person, rest) if verb == "do" else EFFECTS[verb](person, rest)
                followed += 1
        assert "{{" not in person.text()
    assert followed > 0
    person.misses("button", "Next ›")

    person.click("Answer 1", "field")
    person.type("Because <b>it</b> is so.")
    person.click("‹ Back", "button")
    person.find("label", text=f"Page {last - 1} of {last}")
    person.click("Next ›", "button")
    person.find("field", "Answer 1", text="Because <b>it</b> is so.")
