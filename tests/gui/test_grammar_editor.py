"""Writing a grammar in New Experiment, and changing it under Data."""

import pytest

import raamsim
from raamsim.data.grammar.source import EXAMPLES
from raamsim.gui.editors.importer import ImportDialog
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot

RULES = "S -> 'the' N 'runs'\nN -> 'dog' | 'cat'"


def created(dialog, qtbot):
    qtbot.waitUntil(dialog.create_button.isEnabled)
    with qtbot.waitSignal(dialog.created) as signal:
        dialog.create_button.click()
    return signal.args[0]


def test_an_example_becomes_an_experiment_with_the_chosen_network(app, user, qtbot):
    dialog = ImportDialog()
    qtbot.addWidget(dialog)
    dialog.grammar_button.click()
    dialog.architecture.pick("Pairs: separate RAAMs and transformation nets")
    dialog.grammar.example.pick("De Morgan's laws")
    scenario = created(dialog, qtbot).snapshot.scenario
    assert scenario.corpus == EXAMPLES["De Morgan's laws"]
    assert {route.via for route in scenario.network.routes} == {"net"}


def test_a_pasted_grammar_is_known_and_guarded(app, user, qtbot):
    dialog = ImportDialog()
    qtbot.addWidget(dialog)
    dialog.text.setPlainText(RULES)
    qtbot.waitUntil(lambda: not dialog.grammar.isHidden())
    assert dialog.typed == RULES
    assert created(dialog, qtbot).snapshot.scenario.table().items() == [("the dog runs",), ("the cat runs",)]


def test_a_fault_is_marked_in_a_new_experiments_grammar(app, user, qtbot):
    dialog = ImportDialog()
    qtbot.addWidget(dialog)
    dialog.text.setPlainText(f"{RULES} | 'fox")
    qtbot.waitUntil(lambda: dialog.notices.text().startswith("Line 2:"))
    assert dialog.text.extraSelections()[-1].cursor.selectedText() == "'fox" and not dialog.create_button.isEnabled()
    dialog.text.setPlainText(RULES)
    assert not dialog.text.extraSelections()


def test_a_grammar_is_edited_with_its_faults_marked_and_with_undo(window, user, qtbot, tmp_path):
    path = tmp_path / "rules.cfg"
    path.write_text(RULES, encoding="utf-8")
    dialog = ImportDialog(path)
    qtbot.addWidget(dialog)
    window.tabs.add(created(dialog, qtbot), is_new=True)
    editor = window.tabs.currentWidget().show_view("grammar")
    document, text = editor.document, editor.text
    qtbot.waitUntil(lambda: editor.is_usable)
    assert not editor.apply_button.isEnabled()

    text.setPlainText(f"{RULES} | 'fox")
    qtbot.waitUntil(lambda: bool(text.extraSelections()))
    assert text.extraSelections()[-1].cursor.selectedText() == "'fox"
    assert editor.account.text().startswith("Line 2:") and not editor.apply_button.isEnabled()

    text.setPlainText(f"{RULES} | 'fox'")
    qtbot.waitUntil(editor.apply_button.isEnabled)
    editor.apply_button.click()
    assert len(document.network.dataset) == 3 and "fox" in document.scenario.lexicons["sentence"].codes
    document.undo_stack.undo()
    qtbot.waitUntil(lambda: text.toPlainText() == RULES)
    assert len(document.network.dataset) == 2


@pytest.mark.filterwarnings("ignore:3 sentences")
def test_a_grammar_of_format_2_can_be_applied_again_to_count_its_depth_anew(window, user, qtbot):
    rules = "S -> NP 'ran'\nNP -> 'cats' | 'cats' 'that' S"
    run = raamsim.from_grammar(rules, depth=3)
    old = run.scenario.changed(corpus=run.scenario.corpus.replace(has_old_depths=True))
    editor = window.tabs.add(Saved(Snapshot.untrained(old), Notebook())).show_view("grammar")
    qtbot.waitUntil(editor.apply_button.isEnabled)
    assert not editor.document.unsaved
    editor.apply_button.click()
    assert not editor.document.scenario.corpus.has_old_depths
