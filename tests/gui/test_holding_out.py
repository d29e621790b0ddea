"""The rule builder, searching the corpus, test files, and the breakdown view."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from raamsim.gui.editors.hold_out import HoldOutForm
from raamsim.gui.editors.importer import ImportDialog


def form_for(document, qtbot, scenario=None):
    form = HoldOutForm(scenario or document.scenario, document.network)
    qtbot.addWidget(form)
    return form


def test_building_a_rule(opened, qtbot):
    document = opened("translation-generalise").document
    form = form_for(document, qtbot)
    assert form.applied_to(document.scenario).settings == document.scenario.settings
    line = form.lines[0]
    line.text.setEditText("angry")
    assert form.share.value() == 0 and "Only the held-out items have these words: angry" in form.warning.text()
    form.add_line()
    form.lines[1].joint.pick("but not with")
    form.lines[1].text.setEditText("not")
    english = document.network.dataset.corpus.cells("english")
    wanted = [text for text in english if "angry" in text.split() and "not" not in text.split()]
    assert [row[0] for row in form.preview.rows] == wanted != [] and not form.warning.text()
    assert form.applied_to(document.scenario).build().dataset.held_out.sum() == len(wanted)
    form.share.setValue(10)
    assert "will mix" in form.warning.text()
    form.add_line()
    form.lines[2].joint.pick("or items with")
    form.lines[2].test.pick_key("depth")
    assert not form.is_usable and "nothing to train on" in form.warning.text()


def test_the_builder_gives_back_the_rules_that_it_was_given(opened, qtbot):
    document = opened("translation-generalise").document
    tag = document.network.dataset.corpus.tags[0]
    when = [{"word": "es", "position": position, "column": "spanish"} for position in (1, -1, 3, -2, "not first")]
    unless = [{"length": 3, "compare": "<=", "column": "english"}, {"tag": tag, "value": "x"}]
    scenario = document.scenario.changed(held_out={"rules": [{"when": when, "unless": unless}, {"when": unless}]})
    form = form_for(document, qtbot, scenario)
    assert form.applied_to(document.scenario).held_out.rules == scenario.held_out.rules
    form.lines[-2].removed.emit()
    first, second = form.applied_to(document.scenario).held_out.rules
    assert first == scenario.held_out.rules[0] and second.when == first.unless[1:]


def test_edits_of_the_rows_that_a_search_found_hit_those_items(opened, qtbot):
    workspace = opened("translation-memorise")
    editor, document = workspace.show_view("corpus"), workspace.document
    before = document.scenario.corpus.rows
    found = [at for at, row in enumerate(before) if "hungry" in row[0]]
    editor.search.setText("HUNGRY")
    assert editor.model.shown == found
    editor.grid.go_to(1, 0)
    editor.model.setData(editor.model.index(1, len(before[0])), Qt.CheckState.Checked, Qt.ItemDataRole.CheckStateRole)
    qtbot.waitUntil(lambda: document.network.dataset.held_out.nonzero()[0].tolist() == [found[1]])
    QApplication.clipboard().setText("not not\nnot is")
    editor.grid.paste()
    qtbot.waitUntil(lambda: document.scenario.corpus.rows != before)
    assert [at for at, row in enumerate(document.scenario.corpus.rows) if row != before[at]] == found[1:3]
    assert editor.model.shown == found
    editor.grid.selectAll()
    editor.delete_rows()
    assert document.scenario.corpus.rows == [row for at, row in enumerate(before) if at not in found]
    document.undo_stack.undo()
    assert editor.model.shown == found  # The pasted ones still have it as a tag.


def test_importing_two_halves_one_way_with_a_test_file(window, qtbot, tmp_path):
    files = {"a.en": "a dog runs\na cat sleeps", "a.la": "canis currit\nfelis dormit", "t": "a cat runs\tfelis currit"}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    dialog = ImportDialog(tmp_path / "a.en")
    qtbot.addWidget(dialog)
    dialog.partner.use(tmp_path / "a.la")
    dialog.test_file.use(tmp_path / "t")
    dialog.choices.ticks["--one-way"].trigger()
    qtbot.waitUntil(dialog.create_button.isEnabled)
    with qtbot.waitSignal(dialog.created) as created:
        dialog.create_button.click()
    scenario = created.args[0].snapshot.scenario
    assert scenario.held_out.rows == [2] and [route.name for route in scenario.network.routes] == ["en-la"]


def test_the_breakdown_states_its_result(opened):
    view = opened("translation-generalise", "quick").show_view("breakdown")
    view.complete()
    view.aspect.pick("length")
    unseen = {length: right / total for length, split, right, total, _ in list(view.data())[1:] if split == "unseen"}
    assert (
        f"{min(unseen.values()):.0%}" in view.frame().headline
        and f"length {min(unseen, key=unseen.get)}" in view.frame().headline
    )
