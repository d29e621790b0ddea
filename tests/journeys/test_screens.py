"""Every view fits its space, on its first visit and after the window manager resizes the window."""

from collections import defaultdict

import pytest
from journeys import habits
from matrices import selecting

from raamsim.gui.panels.panel import TABS
from raamsim.gui.shell.view_tabs import pages_for
from raamsim.scenario.jsonfile import built_in

# Between them, these have every view.
EXPERIMENTS = "Translation", "Categories", "Kinship"
PAGE_TITLES = {
    page.title
    for name in ("translation-generalise", "categories", "kinship")
    for page in pages_for(built_in(name)).values()
    if page.is_listed
}


def visit_views(person, visited):
    """Shows each page that is not among those visited, and gives its title."""
    for tab in TABS:
        habits.show(person, tab)
        yield tab
        names = {name for button in person.things("button") for name in (button.name, button.text)}
        if "More pictures" in names:
            person.click("More pictures", "button")
            names |= {entry.text.split("\t")[0] for entry in person.until(lambda: habits.pictures(person), "a menu")}
            person.press("Esc")
        for title in sorted(names & PAGE_TITLES - set(visited)):
            habits.show(person, tab, title)
            yield title


def judge_views(person, problems):
    """Adds each new view's title, with its problems."""
    for title in visit_views(person, problems):
        problems[title] = person.layout_problems()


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
