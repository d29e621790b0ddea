import raamsim
from raamsim.runs.runfile import Notebook, Saved


def test_a_grammar_that_is_typed_but_not_applied_is_kept(window, user, tmp_path):
    workspace = window.tabs.add(Saved(raamsim.from_grammar("S -> 'a' 'b' | 'b' 'a'").snapshot, Notebook()))
    editor = workspace.show_view("grammar")
    assert not workspace.document.is_modified
    editor.text.setPlainText("S -> 'half done' |")
    assert workspace.document.is_modified
    workspace.document.save(tmp_path / "a.raam")
    window.tabs.close_page(workspace)
    window.tabs.open(str(tmp_path / "a.raam"))
    reopened = window.tabs.workspace
    editor = reopened.show_view("grammar")
    assert editor.text.toPlainText() == "S -> 'half done' |" and not reopened.document.is_modified
    editor.revert_button.click()
    assert reopened.document.notebook.grammar_draft == ""
