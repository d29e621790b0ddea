"""The steps that errands are made of. Those that are generators yield after each action."""

from helpers import runs_in
from strangers.stranger import is_open

from raamsim.gui.shell.commands import COMMANDS
from raamsim.scenario import catalogue

# The commands that would end an errand early. They come up as one wanders.
LEAVING = "quit", "close", "gallery", "next-run", "new-lecture"


def open_run(stranger, *names):
    """Mostly training, as that is when the most can go wrong."""
    stranger.tabs.open(stranger.chance.choice(names or catalogue.names()))
    if stranger.chance.random() < 0.8:
        stranger.tabs.workspace.document.train()
    return stranger.tabs.workspace


def some_run(stranger):
    """One that has been played with, if there is any."""
    tabs = stranger.tabs
    pages = [page for page in tabs.pages if page.document in runs_in(tabs)]
    if not pages or stranger.chance.random() < 0.3:
        return open_run(stranger)
    tabs.show_page(stranger.chance.choice(pages))
    return tabs.workspace


def perform_any(stranger, but=LEAVING):
    window, tabs = stranger.window, stranger.tabs
    possible = [command.name for command in COMMANDS if command.is_possible(tabs.page)]
    window.perform(stranger.chance.choice([name for name in possible if name not in but] + ["undo", "redo"] * 3))


def play(stranger, area, count=10):
    """For as long as it stays in sight. Its first action is always in it."""
    for number in range(count):
        if not is_open(area):
            return
        roll, workspace = stranger.chance.random() if number else 1, stranger.tabs.workspace
        if roll < 0.1:
            perform_any(stranger)
        elif roll < 0.2 and workspace:
            stranger.touch_something_in(stranger.chance.choice([workspace.transport, workspace.console]))
        elif roll < 0.25:
            stranger.wait(0.3)  # Typing is read only after a pause.
        else:
            stranger.touch_something_in(area)
        yield


def play_in_views(stranger, workspace, *keys, count=10):
    for key in keys:
        view = workspace.show_view(key) if is_open(workspace) else None
        yield
        if view:
            yield from play(stranger, view, count)
