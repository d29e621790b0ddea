"""What the window shows is true of the network as it is now."""

import re

import numpy as np
from helpers import same_weights, trained
from looking import said_in
from PySide6.QtWidgets import QApplication

from raamsim.gui.export import figures
from raamsim.gui.panels.panel import apply_edit
from raamsim.models.common.decoding import OneUnitEach
from raamsim.models.registry import narrator_of
from raamsim.runs.edits import with_noise
from raamsim.runs.run import Run
from raamsim.runs.sweeps import differences_between
from raamsim.scenario import corpus_edits, word_edits


def other_codes(workspace):
    [name] = workspace.document.scenario.lexicons
    edit = lambda scenario: word_edits.with_generated_codes(scenario, name, "binary")  # noqa: E731
    assert apply_edit(workspace, workspace.document, "Generate", edit)


def trained_afresh(document):
    run = Run.of(document.scenario)
    run.train()
    return run


def test_a_copy_with_other_codes_says_so_and_is_compared_afresh(opened, window):
    original = opened("parse-trees", "quick").document
    window.perform("duplicate")
    workspace = window.tabs.workspace
    other_codes(workspace)
    transport, copy = workspace.transport, workspace.document
    assert transport.notice.isVisible() and "other word codes" in transport.notice.text()
    assert transport.train_button.text() == "Retrain" and "finished" not in transport.progress.text()
    comparison = window.perform("compare")
    comparison.train_if_needed()
    kept, retrained = (comparison.comparing.sweep.trained[at] for at in (0, 1))
    assert comparison.frame().note.count("was trained afresh") == 1
    assert same_weights(retrained, trained_afresh(copy)) and same_weights(kept, original)


def test_a_run_is_first_compared_with_its_like(opened, window):
    for name in ("stack", "parse-trees", "stack", "categories"):
        opened(name)
    window.tabs.bar.setCurrentIndex(1)
    first, _, second, _ = window.tabs.runs_by_title()
    assert window.perform("compare").form.joined.ticked == [first, second]


def test_a_copy_with_another_rate_is_compared_afresh(opened, window):
    opened("stack", "quick")
    window.perform("duplicate")
    copy = window.tabs.workspace.document
    window.tabs.workspace.follow("set", "rate=0.001")
    comparison = window.perform("compare")
    comparison.train_if_needed()
    assert "differ in learning rate (as scheduled and 0.001)" in comparison.frame().note
    assert same_weights(comparison.comparing.sweep.trained[1], trained_afresh(copy))


def test_undo_takes_the_notice_back_and_the_timeline_keeps_it(opened, window, settle):
    workspace = opened("parse-trees")
    document = workspace.document
    document.train(300)
    settle(document)
    other_codes(workspace)
    document.rewind(3)
    assert document.snapshot.position.epoch < 300 and document.snapshot.outdated == ["word codes"]
    window.perform("undo")
    assert not document.snapshot.outdated and not document.snapshot.edits and not workspace.transport.notice.isVisible()


def test_an_edit_of_the_codes_pauses_training(opened, qtbot):
    workspace = opened("parse-trees")
    workspace.follow("speed", "50-epochs")
    workspace.document.train()
    qtbot.waitUntil(lambda: workspace.document.snapshot.is_trained)
    other_codes(workspace)
    assert not workspace.document.is_training and workspace.transport.notice.isVisible()


def test_the_timeline_cannot_lead_back_to_weights_that_saw_a_held_out_item(opened, user, settle):
    workspace = opened("parse-trees")
    document = workspace.document
    document.train(20)
    settle(document)
    document.rewind(0)
    apply_edit(workspace, document, "Split", lambda scenario: corpus_edits.with_held_out(scenario, np.arange(7) == 0))
    assert "would count as unseen" in user.asked[-1]
    assert not any(snapshot.is_trained for snapshot in document.trainer.timeline)


def test_undo_asks_before_it_takes_training_back(opened, window, user, settle):
    document = opened("stack", "quick").document
    document.alter("Add noise", lambda snapshot: with_noise(snapshot, 0.1))
    document.train(5)
    settle(document)
    after, user.replies = document.snapshot, ["Cancel"]
    window.perform("undo")
    assert "that training goes too" in user.asked[-1] and document.snapshot is after
    window.perform("undo")
    assert same_weights(document, trained("stack"))
    window.perform("redo")
    assert same_weights(document, after) and len(user.asked) == 2


def test_the_consoles_answer_follows_the_weights(opened, window):
    console = opened("stack", "quick").console
    console.ask("1 0")
    assert "✓ right" in said_in(console)
    window.perform("reset")
    assert "✓" not in said_in(console)


def test_the_scores_show_what_always_saying_false_gets(opened):
    lines = opened("categories").show_view("scores").lines
    assert lines[1][:2] == ('always "false"', (3, 4))


def test_an_exported_table_says_which_rows_it_shows(opened):
    view = figures.unseen_view(opened("translation-memorise").document, "results", (1000, 400))
    svg = figures.encoded(view, ".svg").decode()
    view.deleteLater()
    first, last = map(int, re.search(r"Rows (\d+) to (\d+) of 216", svg).groups())
    assert last - first + 1 == svg.count("✗") < 216


def test_a_tree_steps_caption_and_its_bars_give_one_distance():
    network = trained("parse-trees", "paper").network
    with_words = [step for step in narrator_of(network).answering(network.query("(V (D N))")).steps if step.words]
    assert with_words
    for step in with_words:
        captioned = [float(number) for number in re.findall(r"” \(([\d.]+)\)", step.text)]
        assert captioned == [round(word.candidates[0][1], 2) for word in step.words]


def test_an_answer_is_weak_only_if_its_own_bar_is_short():
    answers = OneUnitEach(["yes", "no"])
    assert [word.weak for word in answers.read(np.array([[0.95, 0.3], [0.6, 0.1]]), [0, 0])] == [False, True]


def test_a_sweep_runs_the_experiment_as_it_is_now(opened, window):
    workspace = opened("stack", "quick")
    sweep = window.perform("compare")
    sweep.form.seeds.setValue(1)
    for epochs in (3, 5):
        workspace.follow("set", f"epochs={epochs}")
        assert ("out of date" in sweep.frame().warning) == (epochs == 5)
        sweep.train()
        sweep.comparing.wait()
        assert sweep.results.finished[0]["epochs"] == epochs


def test_the_recovery_copy_has_both_the_answers_and_the_training_set_aside(opened, settle, slow_machine):
    document = opened("stack").document
    document.train(7)
    settle(document)
    document.write_down(answers={"Why?": "Because."})
    document.reset()
    assert document.unsaved.snapshot.position.epoch == 7 and document.unsaved.notebook.answers


def test_a_held_out_prefix_is_marked_in_the_corpus_and_the_console(opened):
    workspace = opened("stack", "quick")
    editor, items = workspace.show_view("corpus"), workspace.document.scenario.corpus.items()
    rows = [items.index((text,)) for text in ("1 0", "0 1 1")]
    editor.hold_out(rows[:1], True)
    workspace.console.ask("1 0")
    editor.hold_out(rows[1:], True)
    last = len(editor.model.headings) - 1
    assert [editor.model.index(row, last).data() for row in rows] == ["learned anyway", ""]
    workspace.console.ask("1 0")
    assert workspace.console.conversation.standing.reply.status == "part of a trained item"


def test_the_whole_corpus_copied_sorted_and_pasted_back_changes_nothing(opened, window, qtbot):
    original = opened("translation-generalise", "quick").document
    window.perform("duplicate")
    copy, grid = window.tabs.workspace.document, window.tabs.workspace.show_view("corpus").grid
    grid.selectAll()
    grid.copy()
    lines = QApplication.clipboard().text().splitlines()
    assert len(lines) == 216
    QApplication.clipboard().setText("\n".join(["\t\t", *sorted(lines)]))
    grid.paste()
    qtbot.waitUntil(lambda: copy.scenario.corpus != original.scenario.corpus)
    assert len(copy.network.dataset) == 216 and not copy.snapshot.needs_retraining
    assert differences_between(original.snapshot, copy.snapshot) == []
