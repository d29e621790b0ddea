"""A saved or exported file holds only what its user meant to hand on."""

import re

import pytest
from helpers import trained, unpacked
from looking import answer_boxes

import raamsim
from raamsim.lectures.lecture import open_lecture
from raamsim.runs.edits import with_item_learned
from raamsim.runs.hand_in import open_hand_in
from raamsim.runs.results import report
from raamsim.runs.run import Run
from raamsim.runs.runfile import Notebook, Saved, open_any
from raamsim.runs.sweep_results import SweepResults
from raamsim.scenario.corpus_edits import without_rows, written_out


@pytest.mark.parametrize(
    ("opened_with", "written", "is_included"),
    [
        ({"student": "Ana", "answers": {"q": "secret"}}, {}, False),
        ({"answers": {"q": "secret"}}, {}, False),
        ({"student": "Ana", "answers": {"q": "secret"}}, {"conclusion": "So."}, False),
        ({}, {"student": "Ana", "answers": {"q": "secret"}}, False),
        ({"student": "ben ", "answers": {"q": "secret"}}, {}, True),
        ({}, {"answers": {"q": "secret"}}, True),
    ],
)
def test_a_report_ticks_only_the_students_own_runs(opened, window, user, tmp_path, opened_with, written, is_included):
    window.tabs.add(Saved(trained("stack").snapshot, Notebook(**opened_with))).document.write_down(**written)
    opened("first-network").document.write_down(student="Ben", answers={"q": "mine"})
    user.path = tmp_path / "report.html"
    window.perform("report")
    page = user.path.read_text("utf-8")
    assert "mine" in page and ("secret" in page) == is_included
    assert len(open_hand_in(user.path).runs) == 1 + is_included


def test_a_lecture_can_be_saved_without_its_notes(window, user, tmp_path):
    window.tabs.open_built_in_lecture("recursion")
    document = window.tabs.page.document
    document.write("notes", "secret {{portability: epoch}}")
    user.path = own = tmp_path / "mine.lecture"
    window.perform("save")
    user.path = tmp_path / "theirs.lecture"
    window.perform("save-without-notes")
    shared = open_lecture(user.path)
    assert shared.scenes == tuple(scene.replace(notes="") for scene in document.lecture.scenes)
    assert "secret" not in unpacked(user.path.read_bytes()) and "portability" not in shared.runs
    assert document.path == own and not document.is_modified and not user.asked
    user.path = own
    window.perform("save-without-notes")
    assert "notes would be lost" in user.asked[0] and "secret" in open_lecture(own).scenes[0].notes


def test_a_lecture_and_a_scenario_hold_nothing_of_the_student(opened, window, user, tmp_path):
    workspace = opened("stack", "quick")
    workspace.document.write_down(student="secret", answers={"q": "secret"}, conclusion="secret", transcript=["secret"])
    window.perform("add-scene")
    for page, name in ((workspace, "a.json"), (window.tabs.editors[0], "a.lecture"), (workspace, "a.raam")):
        window.tabs.show_page(page)
        user.path = tmp_path / name
        window.perform("save-as")
        assert ("secret" in unpacked(user.path.read_bytes())) == (name == "a.raam")


SECRET = ["Zelda fears the dog", "zelda teme al perro", "ward nine"]
COMMON = ["the dog sees the cat", "el perro ve el gato", "plain"]  # Each of its words is in another row too.
OTHERS = [["the cat sees a dog", "el gato ve un perro", "plain"], ["a dog runs", "un perro corre", "plain"]]


@pytest.fixture
def private(window, user):
    """A trained run whose first rows have been asked about, taught by hand, swept and searched for."""
    rows = [SECRET, COMMON, *OTHERS]
    scenario = raamsim.from_pairs([row[:2] for row in rows]).scenario
    cells = [[*own[:2], row[2]] for own, row in zip(scenario.corpus.rows, rows, strict=True)]
    run = Run.of(scenario.changed(corpus=scenario.corpus.replace(tags=["place"], rows=cells)))
    run.train(epochs=3)
    sweep = SweepResults(
        fingerprint="", variables={}, outcomes=[report(run.snapshot) | {"varied": {}, "status": "finished"}]
    )
    workspace = window.tabs.add(Saved(run.snapshot, Notebook(sweeps=[sweep])))
    for text in (OTHERS[1][0], "Zelda runs.", "The dog sees the cat!", SECRET[1], SECRET[0]):
        workspace.console.ask(text)
    document = workspace.document
    item = document.network.training_item(document.snapshot.stage, 0)
    document.alter("Learn", lambda now: with_item_learned(now, item, document.current_text), is_damage=False)
    return workspace


def handed_on(window, user, folder):
    """Return all the text of the showing run's files: saved, as a scenario, as a report, and in a lecture."""
    workspace, texts = window.tabs.workspace, {}
    workspace.show_view("unrolled")
    window.perform("add-scene")
    deeds = [(workspace, "save-as", "a.raam"), (workspace, "save-as", "a.json"), (workspace, "report", "a.html")]
    for page, command, name in [*deeds, (window.tabs.editors[0], "save-as", "a.lecture")]:
        window.tabs.show_page(page)
        user.path = folder / name
        window.perform(command)
        # Words that are listed one by one count as a sentence.
        texts[name] = " ".join(re.findall(r"\w+", unpacked(user.path.read_bytes()).lower()))
    return texts


def delete(document, rows):
    assert document.edit(without_rows(document.scenario, rows), "Delete items", lambda _: False)


def test_a_deleted_row_is_in_no_file(private, window, user, tmp_path):
    delete(private.document, {0, 1})
    assert private.document.snapshot.is_trained and "fears" not in private.console.prompt.placeholderText()
    for name, text in handed_on(window, user, tmp_path).items():
        left = [part for part in ("zelda", "fears", "teme", "ward nine", *COMMON[:2]) if part in text]
        assert not left and "a dog runs" in text, name
    transcript = open_any(tmp_path / "a.raam").notebook.transcript
    assert "a dog runs" in transcript[0] and all("deleted" in line for line in transcript[1:])


def test_a_row_that_is_typed_over_is_in_no_file(private, window, user, tmp_path):
    private.show_view("corpus").set_cells({(0, 0): "a cat runs", (0, 1): "un gato corre", (0, 2): "plain"})
    assert private.document.current_text == "a cat runs"
    assert not [name for name, text in handed_on(window, user, tmp_path).items() if "zelda" in text]


def test_undo_brings_back_the_words_the_examples_and_the_transcript(private):
    document = private.document
    scenario, transcript = document.scenario, document.notebook.transcript
    delete(document, {0, 1})
    document.undo_stack.undo()
    assert (document.scenario, document.notebook.transcript) == (scenario, transcript)


def test_a_grammars_draft_goes_with_the_grammar(opened, window, user, tmp_path):
    document = window.tabs.add(Saved(raamsim.from_grammar("S -> 'a' 'b' | 'b' 'a'").snapshot, Notebook())).document
    document.write_down(grammar_draft="S -> 'secret'")
    document.edit(written_out(document.scenario), "Write out", lambda _: True)
    user.path = tmp_path / "a.raam"
    window.perform("save")
    assert "secret" not in unpacked(user.path.read_bytes())


def test_a_saved_transcript_and_an_answer_to_a_deleted_question_are_in_sight(window, user):
    notebook = Notebook(answers={"Why?": "secret"}, transcript=["Epoch 0: <b>1</b> → 1 (new)"])
    workspace = window.tabs.add(Saved(trained("stack").snapshot, notebook))
    workspace.console.words_button.click()
    assert "Epoch 0: <b>1</b>" in workspace.console.words.toPlainText()
    workspace.lesson.go_to(len(workspace.lesson.steps) - 1)
    assert answer_boxes(workspace.lesson)[-1].toPlainText() == "secret"
    answer_boxes(workspace.lesson)[-1].clear()
    assert workspace.document.notebook.answers == {}


def test_a_students_first_save_leaves_the_classs_file_alone(window, user, tmp_path):
    given, user.path = tmp_path / "week3.raam", tmp_path / "mine.raam"
    raamsim.load("stack").save(given)
    before = given.read_bytes()
    window.tabs.open(str(given))
    document = window.tabs.workspace.document
    for answer in ("first", "second"):
        document.write_down(answers={"q": answer})
        window.perform("save")
        user.path = None  # The second save needs no name.
    assert given.read_bytes() == before
    assert open_any(tmp_path / "mine.raam").notebook.answers == {"q": "second"}
