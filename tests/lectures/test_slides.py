"""A lecturer's own PDF: opening it, keeping it, and bringing it in again after an edit."""

import random
import subprocess
import sys

import pytest
from click.testing import CliRunner
from pdfs import EDITED, LOCK, TALK, pdf_bytes

from raamsim.cli import commands
from raamsim.errors import UserError
from raamsim.lectures.lecture import MOST_NOTES, Lecture, Scene, open_lecture, write_lecture
from raamsim.lectures.pdf import Pdf, read_pdf
from raamsim.lectures.revising import match_pages, with_pdf
from raamsim.limits import MAX_PAGES, MAX_SCENES

A, B, C, D = "Stacks\npush and pop", "Trees\nleaves on branches", "Errors\nsum of squares", "Ending\nany questions"
SQUARE, BAR, DOTS = b"50 50 99 99 re f", b"20 90 300 9 re f", b"30 60 5 5 re f 90 60 5 5 re f"


def lecture_of(*pages):
    return with_pdf(Lecture(), Pdf(pdf_bytes(pages)))[0]


def with_followers(lecture):
    """Gives each page notes, and a scene after it, that both name its number."""
    pairs = [(scene.replace(notes=f"n{scene.page}"), Scene(title=f"after {scene.page}")) for scene in lecture.scenes]
    return lecture.with_scenes([scene for pair in pairs for scene in pair])


def outline(lecture):
    return [scene.page or scene.title for scene in lecture.scenes]


def test_each_page_of_beamer_s_is_a_scene_with_only_the_text_that_shows():
    lecture = open_lecture(TALK)
    titles = ["A stack in a vector", *["Push and pop"] * 3, "Page 5", "The error", "Homework", "Questions"]
    assert [scene.title for scene in lecture.scenes] == titles and outline(lecture) == [1, 2, 3, 4, 5, 6, 7, 8]
    assert ["fixed width" in lecture.pdf.text(scene.page) for scene in lecture.scenes[1:3]] == [False, True]


def test_a_page_s_title_is_never_a_figure():
    assert lecture_of("See {{{stack: epoch}}}").scenes[0].quoted_runs == []


def test_the_file_holds_the_pdf_until_no_scene_shows_it(tmp_path):
    lecture, path = with_followers(open_lecture(TALK)), tmp_path / "a.lecture"
    write_lecture(lecture, path)
    assert open_lecture(path).scenes == lecture.scenes and open_lecture(path).pdf.content == TALK.read_bytes()
    write_lecture(lecture.with_scenes([Scene()]), path)
    assert open_lecture(path).pdf is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"one two", "not a PDF"),
        (TALK.read_bytes()[:40_000], "damaged"),
        (pdf_bytes([]), "no pages"),
        (pdf_bytes([A, B]).replace(b"5 0 R]", b"9 0 R]"), "damaged"),
        (pdf_bytes([A], trailer=LOCK), "locked"),
        (pdf_bytes([A] * (MAX_PAGES + 1)), f"{MAX_PAGES} at most"),
    ],
    ids=["empty", "text", "cut short", "no pages", "a page is missing", "locked", "too long"],
)
def test_a_faulty_pdf_is_refused_with_its_name_and_cause(tmp_path, content, message):
    (tmp_path / "bad.pdf").write_bytes(content)
    with pytest.raises(UserError, match=f"bad.pdf: .*{message}"):
        open_lecture(tmp_path / "bad.pdf")


def test_a_faulty_pdf_is_not_called_locked_because_the_last_one_was(tmp_path):
    for content, message in ((pdf_bytes([A], trailer=LOCK), "is locked"), (pdf_bytes([]), "no pages")):
        (tmp_path / "bad.pdf").write_bytes(content)
        with pytest.raises(UserError, match=message):
            read_pdf(tmp_path / "bad.pdf")


def test_the_limits_on_a_pdf_s_size_and_on_scenes_are_stated(monkeypatch):
    with pytest.raises(UserError, match=f"{MAX_SCENES} scenes"):
        with_pdf(Lecture((Scene(),) * MAX_SCENES), read_pdf(TALK))
    monkeypatch.setattr("raamsim.lectures.pdf.MAX_PDF_BYTES", 1000)
    with pytest.raises(UserError, match="MB at most"):
        read_pdf(TALK)


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        pytest.param([A, B, C], [D, A, B, C], [2, 3, 4], id="inserted"),
        pytest.param([A, B, C], [A, C], [1, None, 2], id="deleted"),
        pytest.param([A, B, C], [C, A, B], [2, 3, 1], id="moved"),
        pytest.param([A, B, C], [C, D, "Trees\nleaves on many branches", A], [4, 3, 1], id="moved and reworded"),
        pytest.param([A, B, C], [A, "Quite new\nwords", C], [1, 2, 3], id="rewritten in its place"),
        pytest.param([A, B, C], [D, A, C], [2, None, 3], id="one gone, and another come elsewhere"),
        pytest.param([A, f"{A}\nb", f"{A}\nb\nc", D], [B, A, f"{A}\nb", f"{A}\nb\nc", D], [2, 3, 4, 5], id="overlays"),
        pytest.param([A, f"{A}\nb", f"{A}\nb\nc", D], [A, f"{A}\nb\nc", D], [1, None, 2, 3], id="an overlay fewer"),
        pytest.param([D, A, D, B, D, C], [D, B, D, C], [None, None, 1, 2, 3, 4], id="a repeated page"),
        pytest.param([SQUARE, BAR, DOTS], [DOTS, A, SQUARE, BAR], [3, 4, 1], id="no text"),
        pytest.param([A, b"", B, b""], [C, A, b"", B, b""], [2, 3, 4, 5], id="blank"),
        pytest.param(["Case 1", "Case 2", "Case 3"], ["Case 2", "Case 3"], [None, 1, 2], id="numbered titles"),
        pytest.param([A], [B, A], [2], id="one page"),
    ],
)
def test_pages_are_recognised_after_an_edit(old, new, expected, rotation):
    pairs = match_pages(*(Pdf(pdf_bytes(pages, rotation=rotation)).marks for pages in (old, new)))
    assert [pairs.get(page + 1) for page in range(len(old))] == expected


def test_scenes_and_notes_follow_beamer_s_pages():
    lecture, report = with_pdf(with_followers(open_lecture(TALK)), read_pdf(EDITED))
    assert outline(lecture) == [
        1, "after 1", 2, 3, "after 6", "after 7", 4, "after 2", 5, "after 3", 6, "after 4", 7, "after 5", 8, "after 8",
    ]  # fmt: skip
    notes = [scene.notes for scene in lecture.scenes if scene.page]
    assert notes == ["n1", "", "n6\n\nFrom the removed page “Homework”:\nn7", "n2", "n3", "n4", "n5", "n8"]
    assert report.startswith("Pages: 7 kept, 1 added, 1 removed.")


def test_what_the_lecturer_did_with_the_pages_stays():
    lecture = lecture_of(A, B, C)
    first, _, third = lecture.scenes
    lecture = lecture.with_scenes([Scene(title="Hello"), third, first, third])
    assert outline(with_pdf(lecture, Pdf(pdf_bytes([D, A, B, C])))[0]) == ["Hello", 1, 4, 2, 4]


def test_notes_that_fit_nowhere_get_a_scene_of_their_own():
    lecture = lecture_of(A, B)
    lecture = lecture.with_scenes([scene.replace(notes=str(scene.page) * MOST_NOTES) for scene in lecture.scenes])
    revised, _ = with_pdf(lecture, Pdf(pdf_bytes([A])))
    assert outline(revised) == [1, "Trees"] and revised.scenes[1].notes == "2" * MOST_NOTES


def test_no_edit_loses_a_scene_a_note_or_a_page():
    choose, pages = random.Random(1), [A, B, C, D, SQUARE, BAR, b"", f"{A}\nmore"]
    for _ in range(100):
        old, new = (choose.choices(pages, k=choose.randint(1, 7)) for _ in range(2))
        lecture, _ = with_pdf(with_followers(lecture_of(*old)), Pdf(pdf_bytes(new)))
        assert [scene.page for scene in lecture.scenes if scene.page] == list(range(1, len(new) + 1))
        for page in range(1, len(old) + 1):
            assert outline(lecture).count(f"after {page}") == 1
            assert sum(f"n{page}" in scene.notes for scene in lecture.scenes) == 1


def test_the_command_makes_a_lecture_and_then_brings_an_edit_into_it(tmp_path):
    def run(source):
        return CliRunner().invoke(commands, ["lecture", str(source), "--out", str(path)])

    path = tmp_path / "talk.lecture"
    assert "8 added" in run(TALK).output
    write_lecture(with_followers(open_lecture(path)), path)
    assert "7 kept" in run(EDITED).output and len(open_lecture(path).scenes) == 16
    assert "made from a PDF" in run("recursion").output and len(open_lecture(path).scenes) == 16
    path.write_text("my own words")
    assert run(TALK).exit_code == 2 and path.read_text() == "my own words"


def test_the_program_starts_without_pdfium():
    code = "import sys, raamsim.cli, raamsim.gui.shell.application; sys.exit('pypdfium2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
