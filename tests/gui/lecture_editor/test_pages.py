"""The pages of a lecturer's PDF in the window, on the stage and in the handout."""

import threading

import pypdfium2
import pytest
from pdfs import EDITED, TALK, pdf_bytes
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from raamsim.errors import UserError
from raamsim.gui.lectures.pages import RENDERER
from raamsim.gui.lectures.recording import is_thumbnail_final, thumbnail, write_handout
from raamsim.gui.lectures.slide import Slide
from raamsim.gui.widgets import dialogs, preferences
from raamsim.gui.widgets.dialogs import Progress
from raamsim.lectures.lecture import Lecture, Scene, open_lecture
from raamsim.lectures.pdf import Pdf
from raamsim.lectures.preparation import Preparation
from raamsim.lectures.revising import with_pdf
from raamsim.runs.outputs import check_output

RED = b"1 0 0 rg 0 0 400 300 re f"


@pytest.fixture(autouse=True)
def _forget_pages():
    yield
    RENDERER.clear()


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *plain))


def slide_of(qtbot, pdf, width, height):
    slide = Slide()
    qtbot.addWidget(slide)
    slide.pdf = pdf
    slide.resize(width, height)
    slide.show_scene(Scene(page=1), None)
    return slide


def colour_at(image, x, y):
    return image.pixelColor(x, y).name()


def test_a_dropped_pdf_is_a_lecture_that_is_never_saved_over_it(window, user, qtbot):
    drop(window, TALK)
    qtbot.waitUntil(lambda: bool(window.tabs.editors))
    editor = window.tabs.page
    assert (editor.document.name, editor.document.path, len(editor.document.lecture.scenes)) == ("talk", None, 8)
    assert preferences.recent_files() == [str(TALK.resolve())]
    assert [name for name, field in editor.words.fields.items() if not field.isHidden()] == ["notes"]


def test_an_edited_pdf_is_brought_in_as_one_step(window, user, qtbot):
    window.tabs.open(str(TALK))
    document = window.tabs.page.document
    document.choose(5)
    document.write("notes", "Slowly")
    before = document.lecture
    drop(window, EDITED)
    qtbot.waitUntil(lambda: document.lecture is not before)
    assert len(window.tabs.editors) == 1 and document.lecture.scenes[2].notes == "Slowly"
    assert window.tabs.page.preview.slide.pdf.content == EDITED.read_bytes()
    document.undo_stack.undo()
    assert document.lecture is before and window.tabs.page.preview.slide.pdf is before.pdf


def test_a_change_that_is_only_in_the_pdf_is_a_change(window, user):
    document = window.tabs.add_lecture(with_pdf(Lecture(), Pdf(pdf_bytes(["One\na"])))[0]).document
    assert "already" in document.bring_in(Pdf(pdf_bytes(["One\na"]))) and not document.is_modified
    document.bring_in(Pdf(pdf_bytes(["One\nb"])))
    assert document.is_modified


def test_the_recovery_copy_keeps_the_pages(window, user):
    window.session.begin()
    window.tabs.open(str(TALK))
    window.tabs.page.document.write("notes", "Welcome")
    window.session.keep(waits=True)
    copy = open_lecture(next(window.session.recovery.folder.glob("*.lecture")))
    assert copy.pdf.content == TALK.read_bytes() and copy.scenes[0].notes == "Welcome"


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_page_keeps_its_shape_and_is_sharp_at_4k(app, qtbot, rotation):
    slide = slide_of(qtbot, Pdf(pdf_bytes([RED + b" 0 0 1 rg 200 0 200 300 re f"], rotation=rotation)), 3840, 2160)
    expected = {479: "#000000", 480: "#ff0000", 1918: "#ff0000", 1921: "#0000ff", 3359: "#0000ff", 3360: "#000000"}

    def is_sharp():
        image = slide.grab().toImage()
        return {x: colour_at(image, x, 1000) for x in expected} == expected

    qtbot.waitUntil(is_sharp)


def test_the_next_page_is_rendered_ahead_and_its_thumbnail_waits_for_nothing(app, qtbot, monkeypatch):
    may_finish, render = threading.Event(), Pdf.picture
    lecture, _ = with_pdf(Lecture(), Pdf(pdf_bytes([RED, RED])))
    preparation, following = Preparation(lecture), lecture.scenes[1]

    def slow_after_the_first(pdf, page, *size):
        return (page == 1 or may_finish.wait(20)) and render(pdf, page, *size)

    monkeypatch.setattr(Pdf, "picture", slow_after_the_first)
    slide = slide_of(qtbot, lecture.pdf, 400, 300)
    assert colour_at(slide.grab().toImage(), 200, 150) == "#ff0000"
    assert not is_thumbnail_final(preparation, following) and thumbnail(preparation, following, 160).isNull()
    may_finish.set()
    qtbot.waitUntil(lambda: is_thumbnail_final(preparation, following))
    assert colour_at(thumbnail(preparation, following, 160), 80, 45) == "#ff0000"


def test_the_handout_has_the_pages_themselves_among_the_other_scenes(window, tmp_path):
    lecture = open_lecture(TALK)
    pages = lecture.scenes
    preparation = Preparation(lecture.with_scenes([pages[7], Scene(title="Between"), pages[4], pages[7]]))
    write_handout(preparation, tmp_path / "handout.pdf", Progress())
    preparation.close()
    handout = Pdf((tmp_path / "handout.pdf").read_bytes())
    assert handout.titles == ["Questions", "Between", "Page 3", "Questions"]
    assert handout.marks[2] == lecture.pdf.marks[4]
    with pypdfium2.PdfDocument(handout.content) as document:
        assert len({round(page.get_width()) for page in document}) == 1
    # A command may write over its last handout, but never over the slides.
    check_output(tmp_path / "handout.pdf", "figure")
    (tmp_path / "slides.pdf").write_bytes(TALK.read_bytes())
    with pytest.raises(UserError, match="not a figure"):
        check_output(tmp_path / "slides.pdf", "figure")
    assert "your own data" in dialogs.what_is_replaced(tmp_path / "slides.pdf")


def test_the_form_sets_revealing_and_the_example(edit):
    editor = edit("Words", Scene(run="stack", views=[{"view": "unrolled"}]))
    editor.words.reveals.click()
    assert editor.document.scene.reveals
    editor.document.choose(1)
    assert editor.words.reveals.isHidden()
    box = editor.picture.example
    box.setCurrentIndex(box.findData("trained-wrong"))
    box.activated.emit(box.currentIndex())
    assert editor.document.scene.example == "trained-wrong"
    editor.document.undo_stack.undo()
    assert box.currentIndex() == 0


@pytest.mark.parametrize(("notes", "count"), [("", 8), ("Mine", 9)])
def test_slides_replace_a_new_lectures_first_scene_unless_it_was_written_in(window, notes, count):
    window.perform("new-lecture")
    editor = window.tabs.page
    editor.document.write("notes", notes)
    editor.bring_in(TALK)
    assert len(editor.document.lecture.scenes) == count
