import numpy as np
import pytest
from helpers import same_weights, trained
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

LEFT = Qt.MouseButton.LeftButton


def centre(grid, row, column):
    return grid.visualRect(grid.cells.index(row, column)).center()


def test_painting_flags_a_clash_keeps_the_network_and_is_undone(opened, qtbot):
    workspace = opened("translation-generalise", "quick")
    editor, document = workspace.show_view("words"), workspace.document
    grid = editor.grid
    qtbot.wait(1)
    qtbot.mousePress(grid.viewport(), LEFT, pos=centre(grid, 0, 3))
    qtbot.mouseMove(grid.viewport(), centre(grid, 0, 4))
    qtbot.mouseRelease(grid.viewport(), LEFT, pos=centre(grid, 0, 4))
    qtbot.waitUntil(lambda: document.scenario.lexicons["english"].codes["do"].startswith("111000000 "))
    assert "network is kept" in editor.message.text() and same_weights(document, trained("translation-generalise"))
    document.undo_stack.undo()
    assert "done" not in editor.message.text()
    editor.set_cells({(1, 11): "1", (1, 12): "0", (1, 13): "1"})
    assert '"does" has the same code as "do"' in editor.verdict.text()
    editor.set_cells({(1, at): "1" for at in range(2, 24)})
    assert "the stop marker" in editor.verdict.text()


def test_renaming_a_word_of_the_current_item_keeps_it_current(opened):
    workspace = opened("translation-generalise", "quick")
    document, editor = workspace.document, workspace.show_view("words")
    document.point_at_row("english", 100)
    first, *rest = document.current.structure
    editor.set_cells({(editor.grid.cells.words.index(first), 0): "renamed"})
    assert (document.current_row, document.current.structure) == (100, ("renamed", *rest))
    document.undo_stack.undo()
    assert document.current.structure == (first, *rest)


def test_copy_and_paste_with_a_spreadsheet(opened, qtbot):
    workspace = opened("stack")
    grid = workspace.show_view("words").grid
    grid.selectAll()
    grid.copy()
    assert QApplication.clipboard().text().splitlines() == ["0\t\t0", "1\t\t1"]
    QApplication.clipboard().setText("half\tmiddle\t0,5\r\n")
    grid.paste()
    qtbot.waitUntil(lambda: workspace.document.scenario.lexicons["bits"].codes.get("half") == [0.5])


def test_a_new_word_is_offered_a_code_and_a_bracket_error_is_shown_in_place(opened, user):
    workspace = opened("parse-trees")
    editor = workspace.show_view("corpus")
    editor.set_cells({(7, 0): "(D (Adv N)))"})
    assert "closes nothing" in editor.message.text() and editor.correction.selectionStart() == 11
    editor.correction.backspace()
    editor.correction.returnPressed.emit()
    assert "Adv" in user.asked[0] and workspace.document.scenario.corpus.rows[7][0] == "(D (Adv N))"
    assert editor.model.count == 9


def test_holding_out_a_trained_item_needs_a_new_network(opened, user):
    workspace = opened("stack", "quick")
    # A shorter sentence would still be learned, as the start of a longer one.
    last = len(workspace.document.network.dataset) - 1
    workspace.show_view("corpus").hold_out([last], True)
    assert "would count as unseen" in user.asked[0]
    assert workspace.document.network.dataset.held_out.nonzero()[0].tolist() == [last]


def test_deleting_a_word_in_mid_training(opened, qtbot):
    workspace = opened("translation-memorise")
    document, editor = workspace.document, workspace.show_view("words")
    document.train()
    qtbot.waitUntil(lambda: document.snapshot.is_trained)
    editor.grid.go_to(editor.grid.cells.words.index("hungry"), 0)
    editor.delete_words()
    assert len(document.network.dataset) == 204 and "hungry" not in document.current_text
    assert document.snapshot.needs_retraining and not document.is_training


def test_the_taxonomy_is_editable(opened):
    workspace = opened("categories")
    workspace.show_view("world").set_cells({(0, 2): "sparrow, robin, kiwi, emu"})
    workspace.console.ask("Emu isa bird?")
    assert workspace.console.conversation.standing.reply.expected == ["true"]


def test_a_new_experiment_from_pasted_data(window, user, qtbot, settle):
    window.perform("new")
    [dialog] = window.extra_windows
    dialog.text.setPlainText("one line only")
    qtbot.waitUntil(lambda: "2 columns" in dialog.notices.text())
    dialog.text.setPlainText("English;Spanish\nThe dog runs.;El perro corre.\nThe cat sleeps.;El gato duerme.")
    qtbot.waitUntil(dialog.create_button.isEnabled)
    assert dialog.preview.rows[0] == ["the dog runs", "el perro corre"]
    dialog.create_button.click()
    document = window.tabs.workspace.document
    assert document.is_modified
    document.train()
    settle(document)
    assert document.trainer.run.ask("El gato duerme") == "the cat sleeps"


def test_a_dropped_file_is_previewed(window, qtbot, tmp_path):
    (tmp_path / "árboles.txt").write_text("(a (b c))\n((a b) c)\n")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(tmp_path / "árboles.txt"))])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, Qt.KeyboardModifier.NoModifier))
    qtbot.waitUntil(
        lambda: any(dialog.preview.rows == [["(a (b c))"], ["((a b) c)"]] for dialog in window.extra_windows)
    )


def test_editing_an_untrained_run_never_asks_about_a_trained_network(opened, user):
    workspace = opened("translation-memorise")
    editor = workspace.show_view("corpus")
    editor.set_cells({(5, 0): "we are old"})
    editor.hold_out([7], True)
    assert not user.asked and not workspace.document.snapshot.edits
    assert workspace.document.network.dataset.held_out.sum() == 1


def test_typing_goes_on_in_the_next_cell_of_a_new_item(opened, qtbot):
    workspace = opened("translation-memorise")
    editor = workspace.show_view("corpus")
    editor.grid.setFocus()
    editor.grid.go_to(216, 0)
    for text, key in (("we are here", Qt.Key.Key_Tab), ("somos viejos", Qt.Key.Key_Return)):
        for letter in text:
            qtbot.keyClick(workspace.focusWidget(), letter)
        qtbot.keyClick(workspace.focusWidget(), key)
        qtbot.wait(30)
    qtbot.waitUntil(lambda: workspace.document.scenario.corpus.rows[216][:2] == ["we are here", "somos viejos"])


@pytest.mark.parametrize("name", ["translation-gated", "categories", "elman-words", "first-network"])
def test_a_network_without_codes_shows_the_vectors_that_it_learns(opened, settle, qtbot, name):
    workspace = opened(name)
    document, editor = workspace.document, workspace.show_view("words")
    grid, untrained, scenario = editor.grid, editor.grid.cells.matrix, document.scenario
    assert "given no codes" in editor.message.text()
    document.train(1)
    settle(document)
    qtbot.waitUntil(lambda: not np.array_equal(grid.cells.matrix, untrained))
    for column in editor.lexicon.offered:
        editor.lexicon.pick(column)
        qtbot.mouseClick(grid.viewport(), LEFT, pos=centre(grid, 1, 2))
        qtbot.keyClick(grid, Qt.Key.Key_Space)
        qtbot.wait(1)
        assert np.array_equal(grid.cells.matrix, document.network.word_vectors(column))
        assert len(grid.cells.matrix) == grid.cells.count
        assert editor.verdict.text().startswith(f'Nearest to "{grid.cells.words[1]}"')
    assert document.scenario is scenario
