import re
import time

import pytest
from matrices import sparing
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton

from raamsim.data.asking import Refusal
from raamsim.gui.drawing.theme import look
from raamsim.gui.shell.commands import COMMANDS, LECTURE, MENUS, RUN
from raamsim.gui.teaching.lesson import Prose
from raamsim.runs.lessons import lesson_steps
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import built_in

LINK = re.compile(r"\]\((?:<([^>]+)>|([^)]+))\)")


@pytest.mark.parametrize("name", sparing(["commands"], [topic["scenarios"][0] for topic in catalogue.topics()]))
@pytest.mark.rest
def test_a_lessons_links_work_and_no_figure_is_missing(name, opened, window, user, qtbot, settle):
    workspace = opened(name)
    workspace.follow("set", "recipe=quick")
    lesson, document = workspace.lesson, workspace.document
    assert len(lesson.steps) >= 6 and len(lesson.steps[-1].exercises) >= 3
    replies, conversation = [], workspace.console.conversation
    conversation.changed.connect(lambda: conversation.standing and replies.append(conversation.standing.reply))
    for step in lesson.steps:
        qtbot.wait(10)
        links = ["".join(match) for match in LINK.findall(" ".join([step.text, *step.exercises]))]
        shown = "".join(prose.toHtml() for prose in lesson.findChildren(Prose) if not prose.isHidden())
        buttons = [target for _, target in step.parts() if target]
        assert len(re.findall("<a href", shown)) + len(buttons) + len(step.set_up) >= len(links)
        for link in links:
            workspace.follow(*link.split(":", 1))
            qtbot.wait(10)
            if not any(document.trainer.pace[1:]):
                settle(document)
            for sweep in list(window.extra_windows):
                assert sweep.job.is_running
                sweep.close()
                qtbot.wait(10)
            window.tabs.bar.setCurrentIndex(1)
        document.pause()
        workspace.open_side("lesson")
        lesson.invalidate()
        text = " ".join(prose.toPlainText() for prose in lesson.findChildren(Prose) if not prose.isHidden())
        assert not re.search(r"\{\{|none in this run|\]\(", text)
        lesson.next.click()
    assert all("can't be kept" in question for question in user.asked)
    assert not any(isinstance(reply, Refusal) for reply in replies)


def test_a_students_lesson_reads_no_files_and_shows_no_html(window, user, tmp_path):
    (tmp_path / "secret.json").write_text("{}")
    scenario = built_in("stack").changed(lesson=f"## <b>A\n\n<b>bold</b> ![x]({tmp_path}/secret.png) <img src='x'>")
    workspace = window.tabs.add(Saved(Snapshot.untrained(scenario), Notebook()))
    prose = next(prose for prose in workspace.lesson.findChildren(Prose) if prose.isVisible())
    assert "<b>bold</b>" in prose.toPlainText() and "<img" not in prose.toHtml()
    for link in (("open", str(tmp_path / "secret.json")), ("do", "save"), ("file", "///etc/passwd")):
        workspace.follow(*link)
    assert len(user.asked) == 3 and all("does nothing" in text for text in user.asked)


def test_every_command_does_one_thing():
    for tab in (RUN, LECTURE):
        names = [command.name for command in COMMANDS if issubclass(tab, command.tab)]
        assert len(names) == len(set(names))


def test_comparing_two_runs(opened, window):
    opened("stack", "quick")
    opened("stack")
    assert window.perform("compare").form.joined.ticked == ["stack (quick)", "stack (paper)"]


def test_a_cancelled_sweep_run_again_gives_one_set_of_results(opened, window):
    opened("categories-scaling").follow("set", "recipe=quick")
    sweep = window.perform("compare")
    sweep.form.seeds.setValue(2)
    results = []
    for clicks in (1, 3):
        for _ in range(clicks):
            window.perform("train")
        sweep.comparing.wait()
        runs = sweep.results.finished
        results.append([(run["varied"]["objects"], run["seed"], run["presentations"]) for run in runs])
    assert results[0] == results[1] and [r[:2] for r in results[0]] == [(n, s) for n in range(2, 7) for s in (1, 2)]
    assert sweep.measure.currentText() == "Presentations to learn"


def test_the_report(opened, window, user, tmp_path):
    workspace = opened("stack", "quick")
    question = workspace.lesson.steps[-1].exercises[0]
    workspace.document.write_down(student="Zoë <script>", answers={question: "The last & <b>only</b>"})
    workspace.console.ask("1 1")
    workspace.show_view("by-hand").lesion_button.click()
    workspace.show_view("map")
    window.perform("pin")
    user.path = tmp_path / "report.html"
    window.perform("report")
    page = user.path.read_text("utf-8")
    for part in (
        "Zoë &lt;script&gt;",
        "The last &amp; &lt;b&gt;only",
        "1 1 → 1 1",
        "lesioned units",
        "Split seed",
        "of 14",
    ):
        assert part in page
    assert page.count("data:image/png") == 1 and "<script" not in page


def test_the_layout_and_the_theme_are_remembered_and_reset(opened, window):
    workspace = opened("stack")
    for name in ("dark", "side", "zoom-in"):
        window.perform(name)
    assert workspace.side.isHidden() and opened("categories").side.isHidden()
    later = type(window)(MENUS)
    assert (look().name, round(look().zoom, 1)) == ("dark", 1.1)
    later.deleteLater()
    window.perform("reset-layout")
    QApplication.processEvents()
    assert (look().name, look().zoom, workspace.side.isHidden()) == ("light", 1, False)


def test_a_links_choices_go_to_their_own_lists(opened):
    workspace = opened("translation-generalise")
    for among in ("all-items", "verb: querer", "all-items"):
        workspace.follow("show", f"features=polarity: negative,{among}")
        view = workspace.view
        assert (view.feature.currentText(), view.subset.chosen.key) == ("polarity: negative", among)


def test_pointing_at_a_setting_focuses_it_in_full_sight(opened, qtbot):
    workspace = opened("passive-transform")
    workspace.follow("point", "autoassociate_all")
    editor = workspace.open_side("settings").editors["autoassociate_all"]
    qtbot.wait(20)
    assert workspace.focusWidget() is editor and editor.visibleRegion().boundingRect() == editor.rect()
    assert workspace._spotlight.geometry().contains(editor.mapTo(workspace, editor.rect().center()))


def test_a_pages_button_is_reached_by_the_keyboard(opened, window, qtbot):
    workspace, followed = opened("logic"), []
    window.perform("lesson-next")
    workspace.lesson.followed.connect(lambda *link: followed.append(link))
    for _ in range(10):
        if isinstance(workspace.focusWidget(), QPushButton):
            break
        qtbot.keyClick(workspace.focusWidget(), Qt.Key.Key_Tab)
    qtbot.keyClick(workspace.focusWidget(), Qt.Key.Key_Return)
    assert followed == [("do", "disagree")]


def test_a_link_in_angle_brackets_does_not_swallow_the_one_before_it():
    lesson = "## Page\n\n[](do:finish)[](<ask:(a (b c))>)[](show:unrolled)Look."
    [page] = lesson_steps(built_in("stack").changed(lesson=lesson))
    assert (page.text, page.set_up) == ("Look.", [("do", "finish"), ("ask", "(a (b c))"), ("show", "unrolled")])


def test_a_page_that_resumes_the_training_shows_no_figure_of_the_paused_network(opened, window):
    workspace = opened("translation-generalise")
    lesson = "## One\n\nText.\n\n## Two\n\n[](do:finish)Wrong: {{errors.translate}}."
    workspace.document.edit(workspace.document.scenario.changed(lesson=lesson), "Edit the lesson", bool)
    workspace.lesson.next.click()
    assert workspace.document.is_training
    assert [prose.toPlainText() for prose in workspace.lesson.findChildren(Prose) if prose.isVisible()] == ["Wrong: …."]


def test_a_page_turned_just_as_the_training_ends_does_not_train_on(opened, settle):
    document = opened("stack").document
    document.train()
    while document.trainer.is_running:  # No events are handled, so the document does not yet know of the end.
        time.sleep(0.01)
    last_epoch = document.trainer.run.snapshot.position.epoch
    document.finish()
    assert document.epochs_to_go is not None
    settle(document)
    assert document.snapshot.position.epoch == last_epoch
