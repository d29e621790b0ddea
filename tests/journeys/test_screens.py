"""Every view fits its space, on its first visit and after the window manager resizes the window."""

from collections import defaultdict

import pytest
from journeys import habits
from matrices import selecting

# Between them, these have every view.
EXPERIMENTS = "Translation", "Categories", "Kinship"


def visit_views(person, visited):
    """Shows each view that is not among those visited, and gives its title."""
    for number, outer in enumerate(person.things("tab", name="Views"), 1):
        if outer.text in visited:
            continue
        if number <= 9:
            # A narrow window scrolls its tabs, which these keys reach all the same.
            person.press(f"Ctrl+{number}")
        else:
            person.click(kind="tab", name="Views", text=outer.text)
        person.find("tab", name="Views", text=outer.text, is_chosen=True)
        inner_tabs = person.things("tab", name=outer.text)
        if not inner_tabs:
            yield outer.text
        for inner in inner_tabs:
            if inner.text not in visited:
                person.click(kind="tab", name=outer.text, text=inner.text)
                person.find("tab", name=outer.text, text=inner.text, is_chosen=True)
                yield inner.text


def judge_views(person, problems):
    """Adds each new view's title, with its problems."""
    for title in visit_views(person, problems):
        problems[title] = person.layout_problems()


def judge_scores(person):
    """The problems of the first view with the right panel beside it."""
    person.press("Ctrl+1")
    person.find("area", value="unrolled")
    if person.find("button", text="Scores").is_chosen:
        return person.layout_problems()
    person.click("Scores", "button")
    person.find("area", value="scores")
    problems = person.layout_problems()
    person.click("Scores", "button")
    person.misses("area", value="scores")
    return problems


# tests/gui/test_layout.py has each of these screens too, without a window manager.
@pytest.mark.long
@pytest.mark.parametrize("screen", selecting([], [(1024, 768), (1280, 720), (1920, 1080)]), ids=str)
def test_every_view_fits(launch, screen):
    width, height = screen
    person = launch(width, height)
    person.find("label", EXPERIMENTS[0])
    at_first, resized = {"Experiments": person.layout_problems()}, {}
    for title in EXPERIMENTS:
        person.press("Ctrl+G")
        habits.open_experiment(person, title)
        person.press("F6")
        habits.reaches_epoch(person, 1)
        judge_views(person, at_first)
        at_first[f"Scores of {title}"] = judge_scores(person)
    # As large as the screen allows, but for the window's frame and a panel.
    person.resize_window(width - 8, height - 60)
    for number in range(len(EXPERIMENTS)):
        person.click_first(lambda number=number: habits.runs(person)[number:], "a run's tab")
        person.until(lambda number=number: habits.runs(person)[number].is_chosen, "that run")
        judge_views(person, resized)
    person.press("Ctrl+G")
    person.find("label", EXPERIMENTS[0])
    resized["Experiments"] = person.layout_problems()

    places = defaultdict(list)
    for when, views in (("at first", at_first), ("resized", resized)):
        for title, problems in views.items():
            for problem in problems:
                places[problem].append(f"{title} {when}")
    assert not places, "\n".join(f"{problem}: {', '.join(where)}" for problem, where in places.items())
