"""A scene shows what the lecturer put in it, and shows the same live and in the handout."""

import pytest
from gui.lecture_editor.scenes import STACK, previewed
from helpers import same_weights, trained
from looking import drawn_texts
from PySide6.QtCore import QRectF

import raamsim
from raamsim.errors import UserError
from raamsim.gui.documents.trainer import PACES
from raamsim.gui.lectures.recording import still, write_handout
from raamsim.gui.widgets.dialogs import Progress
from raamsim.lectures.lecture import END, Lecture, Scene, SceneView
from raamsim.lectures.preparation import Preparation
from raamsim.runs.edits import carried_over
from raamsim.runs.run import Run
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.word_edits import with_generated_codes


def prepared(*scenes, **runs):
    preparation = Preparation(Lecture(scenes, runs))
    preparation.work_from(0)
    preparation.wait()
    return preparation


def texts_on(scene, *, runs=None):
    with still(prepared(scene, **runs or {}), scene) as slide:
        return drawn_texts(slide)


def added_scene(window, qtbot):
    window.perform("add-scene")
    [editor] = window.tabs.editors
    window.tabs.show_page(editor)
    previewed(editor, qtbot)
    return editor


@pytest.mark.parametrize("epochs", [20, None], ids=["half trained", "finished"])
def test_an_outdated_run_ends_at_the_same_weights_live_and_in_the_handout(window, user, qtbot, settle, epochs):
    old = trained("parse-trees", "quick", epochs).snapshot
    [name] = old.scenario.lexicons
    outdated = carried_over(old, Snapshot.untrained(with_generated_codes(old.scenario, name, "binary")))
    afresh = Run.of(outdated.scenario)
    afresh.train()
    scene = Scene(run="mine", views=[SceneView(view="unrolled")], train_to=END)
    editor = window.tabs.add_lecture(Lecture((scene,), {"mine": outdated}))
    qtbot.waitUntil(lambda: editor.document.preparation.is_ready(scene), timeout=60_000)
    with still(editor.document.preparation, scene) as slide:
        assert same_weights(slide.views[0].document, afresh)
    live = previewed(editor, qtbot)
    editor.preview.player.next()
    live.trainer.set_pace(PACES[-1])
    settle(live)
    assert same_weights(live, afresh)


@pytest.mark.parametrize("is_built_in", [False, True])
def test_clearing_next_trains_to_brings_the_trained_network_back(opened, edit, window, qtbot, is_built_in):
    opened("stack", "paper")
    editor = edit(STACK.replace(epoch=END)) if is_built_in else added_scene(window, qtbot)
    before = editor.document.scene
    editor.picture.training.pick_key(END)
    assert not previewed(editor, qtbot).snapshot.is_trained and not editor.picture.warning.isVisible()
    editor.picture.training.pick_key("nothing")
    assert same_weights(previewed(editor, qtbot), trained("stack", "paper"))
    assert editor.document.scene == before


def test_update_takes_the_quoted_figures_along(edit, opened, window):
    words = Scene(lines="{{stack: seed}} and {{ first-network : seed }}")
    editor = edit(STACK.replace(caption="{{stack: seed}}"), STACK, words)
    opened("stack").follow("set", "seed=107")
    window.tabs.show_page(editor)

    def after_updating(number):
        editor.document.choose(number)
        window.perform("update-scene")
        preparation, (first, _, last) = editor.document.preparation, editor.document.lecture.scenes
        preparation.wait()
        return preparation.filled_in(first.caption, first), preparation.filled_in(last.lines, last)

    assert after_updating(0) == ("107", "1 and 1")  # The second scene still shows the old run.
    assert after_updating(1) == ("107", "107 and 1")
    opened("parse-trees")
    window.tabs.show_page(editor)
    after_updating(0)
    assert after_updating(1) == ("107", "107 and 1")  # The words are about the stack, and not about trees.


@pytest.mark.parametrize("count", [3, 13, 40, 300])
def test_a_scene_of_words_shows_every_line(app, count):
    lines = [f"L{number}" for number in range(count)]
    texts = texts_on(Scene(title="Many", lines="\n".join(lines), caption="\n".join(lines[:30])))
    assert set(lines) <= {text.shown for text in texts}
    assert all(QRectF(0, 0, 1280, 720).contains(text.rect) and not text.is_cut for text in texts)


def test_a_wide_table_a_long_word_and_a_long_title_are_whole(app):
    row = " | ".join(f"heading {number}" for number in range(14))
    for scene in (Scene(lines=f"{row}\n{row}"), Scene(lines="long" * 60), STACK.replace(title="A long title. " * 14)):
        assert not [text.text for text in texts_on(scene) if text.is_elided or text.is_cut]


@pytest.mark.parametrize(
    "lines",
    [
        "P(word | context)\nP(next | f(words), state)",
        "{x | x is a noun}\n[a | b]",
        "N -> dog | cat\nV → sees | likes",
        "Either | or",
    ],
)
def test_a_bar_in_a_formula_makes_no_table(app, lines):
    assert set(lines.splitlines()) <= {text.shown for text in texts_on(Scene(lines=lines))}


def test_a_table_may_hold_a_formula_or_an_arrow(app):
    shown = {text.shown for text in texts_on(Scene(lines="Task | P(right | seen)\nEnglish → Spanish | high"))}
    assert {"Task", "P(right | seen)", "English → Spanish", "high"} <= shown


@pytest.mark.parametrize(
    ("figure", "shown"),
    [
        ("{{stack: trian.answer}}", "(no figure “trian.answer” in this run)"),
        ("{{test.translate}}", "(name a run for “test.translate”)"),
        ("{{stakc: epoch}}", "(no run “stakc”)"),
        ("{{stack: rate}}", "as scheduled"),
    ],
)
def test_a_mistyped_figure_is_named(app, figure, shown):
    assert shown in [text.shown for text in texts_on(Scene(lines=figure))]


def diverging():
    return raamsim.load("translation-gated", rate=100, decay=1).snapshot


@pytest.mark.parametrize(
    ("scene", "problem"),
    [
        (STACK.replace(views=[SceneView(view="family")]), 'no view "family"'),
        (STACK.replace(views=[SceneView(view="map"), SceneView(view="mpa")]), 'no view "mpa"'),
        (STACK.replace(run="wild", epoch=END), "grew too large"),
        (STACK.replace(run="wild", epoch=0, train_to=END), "grew too large"),
        (Scene(lines="{{wild: train.translate}}"), "grew too large"),
    ],
)
def test_a_handout_with_a_scene_that_cannot_be_shown_is_refused(app, tmp_path, scene, problem):
    with pytest.raises(UserError, match=f"Scene 2.*{problem}"):
        write_handout(prepared(STACK, scene, wild=diverging()), tmp_path / "a.pdf", Progress())
    assert not list(tmp_path.iterdir())


def test_a_diverged_run_gives_no_score(window, user, qtbot):
    scene = Scene(run="wild", views=[SceneView(view="scores")], train_to=END, caption="{{wild: train.translate}}")
    editor = window.tabs.add_lecture(Lecture((scene,), {"wild": diverging()}))
    qtbot.waitUntil(lambda: editor.document.preparation.is_ready(scene), timeout=60_000)
    editor.preview.player.go_to(0, place=1)
    slide = editor.preview.slide
    assert slide.caption == "(training diverged)" and "training diverged" in slide.status
