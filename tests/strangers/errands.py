"""What a stranger sets out to do. An errand finds its way to one part of the window, and plays about there.

Each is a generator, and each `yield` ends one action.
"""

import re
from pathlib import Path
from urllib.parse import unquote

from gui.tabs.deeds import crash
from helpers import runs_in
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu
from strangers.playing import open_run, perform_any, play, play_in_views, some_run
from strangers.stranger import is_open

from raamsim.analysis.probes import Probe
from raamsim.data.grammar.source import Grammar
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.widgets.controls import pick_options
from raamsim.gui.widgets.keys import LECTURE_KEYS

ERRANDS = []
EDITORS = "corpus", "grammar", "words", "world", "design", "settings", "lesson"
SMALL = "first-network", "stack", "parse-trees", "categories"
SLIDES = Path(__file__).parents[1] / "lectures/slides/talk.pdf"
SHARING = "export-gif", "export-page"
MOST_TABS, MOST_WINDOWS = 8, 2


def errand(function):
    ERRANDS.append(function)
    return function


def actions(stranger):
    """Without end. Each round has every errand once, in a new order."""
    while True:
        for chosen in stranger.chance.sample(ERRANDS, len(ERRANDS)):
            yield from tidy_up(stranger)
            yield from chosen(stranger)
        stranger.reached["round"] += 1


def tidy_up(stranger):
    tabs = stranger.tabs
    while len(tabs.pages) > MOST_TABS:
        tabs.remove(stranger.chance.choice(tabs.pages))
        yield
    for window in list(stranger.window.extra_windows)[:-MOST_WINDOWS]:
        if is_open(window):
            window.close()
            yield
    for document in runs_in(tabs):
        document.comparing.stop()  # Or a hundred runs might train behind all that follows.
    for document in [document for document in runs_in(tabs) if document.is_training][:-1]:
        document.pause()
    for editor in tabs.editors:
        editor.stop_giving()


@errand
def wander(stranger):
    chance, window = stranger.chance, stranger.window
    some_run(stranger)
    for _ in range(70):
        roll, workspace = chance.random(), stranger.tabs.workspace
        if roll < 0.15:
            perform_any(stranger, but=["quit"])
        elif roll < 0.17:
            window.resize(chance.randint(500, 1500), chance.randint(350, 900))
        elif roll < 0.19:
            stranger.hands.choose_from(chance.choice(submenus(window)))
        elif roll < 0.35 and workspace:
            workspace.show_view(chance.choice([*views_for(workspace.document.scenario), *EDITORS]))
        elif roll < 0.4 and workspace and not workspace.document.is_training:
            workspace.document.train()
        else:
            areas = [window, *filter(is_open, window.extra_windows)]
            stranger.touch_something_in(chance.choice([*areas, workspace.tabs, workspace.tabs] if workspace else areas))
        yield
        for editor in stranger.tabs.editors:
            editor.stop_giving()
    if chance.random() < 0.7:
        window.resize(1280, 720)


def submenus(window):
    return [menu for menu in window.menuBar().findChildren(QMenu) if isinstance(menu.parent(), QMenu)]


@errand
def step_through(stranger):
    yield from play_in_views(stranger, open_run(stranger), "unrolled", "step", "ask")


@errand
def follow_a_lesson(stranger):
    workspace = open_run(stranger)
    lesson = workspace.lesson
    stranger.window.perform("lesson-next")  # This unfolds its panel.
    for _ in range(12):
        yield
        if not is_open(workspace):
            return
        lesson.go_to(stranger.chance.randrange(len(lesson.steps)))
        if links := re.findall(r"\]\(<?(\w+):([^)>]*)", lesson.steps[lesson.number].text):
            verb, rest = stranger.chance.choice(links)
            lesson.followed.emit(verb, unquote(rest))
            stranger.reached["lesson's link"] += 1
        yield
        if is_open(lesson):
            stranger.touch_something_in(lesson)
    for window in list(stranger.window.extra_windows):
        window.close()  # A link may have begun a long sweep.


@errand
def look_round(stranger):
    workspace = some_run(stranger)
    keys = stranger.chance.sample(list(views_for(workspace.document.scenario)), 5)
    yield from play_in_views(stranger, workspace, *keys, count=5)


@errand
def edit_the_data(stranger):
    yield from play_in_views(stranger, some_run(stranger), "corpus", "words", "settings")


@errand
def design(stranger):
    workspace = open_run(stranger, "stack", "parse-trees", "passive-transform", "many-to-one", "translation-gated")
    designer = workspace.show_view("design")
    yield
    stranger.hands.touch(designer.designs)
    yield
    yield from play(stranger, designer, 15)
    yield from play_in_views(stranger, workspace, "design", "unrolled", count=4)


@errand
def hold_out(stranger):
    """Its dialog is worked like any other."""
    corpus = open_run(stranger, *SMALL, "passive-transform", "translation-generalise").show_view("corpus")
    for _ in range(2):
        yield
        corpus._choose_split()
    yield


@errand
def change_a_world(stranger):
    workspace = open_run(stranger, "categories", "categories-abstraction", "kinship", "kinship-synonyms")
    yield from play_in_views(stranger, workspace, "world", "inheritance", "family")
    yield from play_in_views(
        stranger, workspace, "category-weights", "ranks", "people", "synonyms", "latching", count=1
    )


@errand
def probe(stranger):
    view = open_run(stranger, "passive-confluent", "translation-generalise", "stack").show_view("features")
    pick_options(view, ["probe"])
    view.document.pause()
    stranger.reached["probe"] += isinstance(view.result, Probe)
    yield
    yield from play(stranger, view)


@errand
def predict_words(stranger):
    workspace = open_run(stranger, "elman-words")
    workspace.document.train()
    yield from play_in_views(stranger, workspace, "next-word", "new-word", "word-tree", "unrolled", count=5)


@errand
def use_gates(stranger):
    workspace = open_run(stranger, "translation-gated", "translation-gated", "commands")
    workspace.document.train()
    yield from play_in_views(stranger, workspace, "beside", "step", "unrolled", "network", count=5)


@errand
def write_a_grammar(stranger):
    stranger.window.perform("new")
    dialog = list(stranger.window.extra_windows)[-1]
    dialog.write_grammar(Grammar(grammar=(stranger.folder / "rules.cfg").read_text(encoding="utf-8")))
    stranger.wait(20, dialog.create_button.isEnabled)
    yield
    dialog.create_button.click()
    workspace = stranger.tabs.workspace
    workspace.document.train()
    editor = workspace.show_view("grammar")
    for _ in range(3):
        yield
        yield from play(stranger, editor, 4)
        if is_open(editor):
            stranger.hands.touch(editor.text)
            stranger.wait(0.5, editor.apply_button.isEnabled)
            editor.apply_button.click()
    yield


@errand
def import_data(stranger):
    stranger.window.start_experiment(stranger.file_to_open())
    dialog = list(stranger.window.extra_windows)[-1]
    yield
    yield from play(stranger, dialog)
    stranger.wait(1, lambda: not is_open(dialog) or dialog.create_button.isEnabled())
    if is_open(dialog):
        dialog.create_button.click()
    yield
    if workspace := stranger.tabs.workspace:
        yield from play_in_views(stranger, workspace, "unrolled", "design", count=5)


@errand
def sweep(stranger):
    workspace = open_run(stranger, *SMALL)
    view = workspace.compare()
    view.form.seeds.setValue(2)
    workspace.follow("compare", stranger.chance.choice(["hidden=4,6", "epochs=5,20"]))
    stranger.wait(60, lambda: not view.comparing.is_running)
    yield
    view.canvas.repaint()
    for spot in [spot for spot in view.canvas.spots if spot.click][-1:]:
        QTest.mouseClick(view.canvas, Qt.MouseButton.LeftButton, pos=spot.rect.center().toPoint())
        stranger.wait(0.3)
        stranger.reached["run of a sweep"] += stranger.tabs.workspace is not workspace
        yield
    stranger.tabs.show_page(workspace)
    yield from play(stranger, view, 20)


@errand
def large_network(stranger):
    """It trains on several threads."""
    workspace = open_run(stranger, "translation-generalise", "three-languages")
    document = workspace.document
    document.edit(document.scenario.changed(recipe="quick").with_settings({"hidden": 160}), "Widen", lambda _: True)
    document.train()
    workspace.show_view("map")
    stranger.wait(10, lambda: document.snapshot.is_trained)
    stranger.reached["large network"] += document.snapshot.is_trained
    yield from play_in_views(stranger, workspace, "map", "confluence", "neighbours", count=5)


@errand
def compare(stranger):
    some_run(stranger)
    stranger.window.perform("duplicate")
    view = stranger.window.perform("compare")
    view.train()
    stranger.wait(5, lambda: not view.comparing.is_running)
    yield
    yield from play(stranger, view)


@errand
def report_and_collect(stranger):
    workspace, window = open_run(stranger, *SMALL), stranger.window
    window.perform("edit-lesson")
    yield
    workspace.lesson.seed_button.click()
    yield
    for command in ("pin", "pin", "write-report"):
        window.perform(command)
        yield
    yield from play(stranger, stranger.tabs.report())
    for command in ("undo", "redo", "report", "save", "collect", "close"):
        window.perform(command)
        yield


@errand
def make_a_lecture(stranger):
    window, tabs = stranger.window, stranger.tabs
    window.perform("new-lecture")
    editor = tabs.page if tabs.page in tabs.editors else None
    for _ in range(2):
        workspace = some_run(stranger)
        views = views_for(workspace.document.scenario)
        workspace.show_view(stranger.chance.choice(list(views)))
        stage = window.perform("present") if stranger.chance.random() < 0.5 else None
        if stage:
            stranger.wait(2, lambda stage=stage: stage.player.document is not None)
            stage.next()
            stage.stop()
        yield
        window.perform("add-scene")
        yield
    tabs.show_page(editor)
    yield from edit_and_give(stranger, editor)


@errand
def adapt_the_lecture(stranger):
    stranger.tabs.open_built_in_lecture(stranger.chance.choice(["recursion", "systematicity"]))
    editor = stranger.tabs.page
    editor.document.choose(stranger.chance.randrange(len(editor.document.lecture.scenes)))
    yield from edit_and_give(stranger, editor)
    stranger.tabs.remove(editor)  # It would go on training ahead for a minute.


@errand
def bring_slides(stranger):
    """A PDF becomes a lecture, which is edited, given and shared."""
    stranger.tabs.open(str(SLIDES))
    editor = stranger.tabs.page
    stranger.reached["PDF"] += bool(editor.document.lecture.pdf)
    for command in ("add-words", "bring-slides"):
        stranger.window.perform(command)
        yield
    yield from edit_and_give(stranger, editor)
    stranger.tabs.show_page(editor)
    yield from share(stranger)


@errand
def share_a_figure(stranger):
    workspace = open_run(stranger, *SMALL)
    workspace.show_view(stranger.chance.choice(list(views_for(workspace.document.scenario))))
    yield from share(stranger)


def share(stranger):
    for command in SHARING:
        stranger.window.perform(command)
        stranger.reached["shared"] += any(stranger.folder.glob("*.html"))
        yield


def edit_and_give(stranger, editor):
    yield
    yield from play(stranger, editor, 20)
    stranger.tabs.show_page(editor)
    stranger.window.perform("give-from-here")
    stage = editor.stage
    if stage and stranger.chance.random() < 0.5:
        stage.notes.show()  # As it would be with a second screen.
    keys = [key for deed in LECTURE_KEYS if deed != "escape" for key in LECTURE_KEYS[deed][0]] + ["PgDown"] * 8
    keys += ["2", "Return"]
    for number in range(25):
        yield
        if not (stage and is_open(stage)):
            return
        stage.activateWindow()
        stranger.wait(0.5, lambda: stage.player.document or not stage.player.scene.run)
        if number % 3:
            place = stage.player.number, stage.player.place
            QTest.keySequence(stage, QKeySequence(stranger.chance.choice(keys)))
            stranger.reached["clicker"] += place != (stage.player.number, stage.player.place)
        else:
            stage.remote.show()
            stranger.touch_something_in(stage)
    editor.stop_giving()
    yield


@errand
def quit_and_come_back(stranger):
    some_run(stranger)
    window = stranger.window
    while not window.close():  # Its question may be answered with Cancel.
        yield
    window.deleteLater()
    stranger.launch()
    yield
    yield from play(stranger, stranger.window)


@errand
def crash_and_recover(stranger):
    some_run(stranger).document.write_down(conclusion=stranger.text() + "!")
    crash(stranger.window)
    stranger.launch()
    yield
    session = stranger.window.session
    for left in session.left_behind:
        session.recover(left)
    stranger.reached["recovered tab"] += len(stranger.tabs.pages)
    yield
    yield from play(stranger, stranger.window)
