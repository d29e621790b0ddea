"""All text is in the typeface that comes with the program, and so looks the same on every computer."""

import base64
import json
import os
import re
import subprocess
import sys
import xml.etree.ElementTree as ET
from io import BytesIO
from pathlib import Path

import fontpkg_inter
import numpy as np
import pytest
from fontTools.ttLib import TTFont
from PySide6.QtGui import QFontInfo, QFontMetricsF, QImage, QPainter, QRawFont
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from raamsim.gui.drawing.theme import FAMILY, LINE_HEIGHT, points_for, typeface
from raamsim.gui.export import figures
from raamsim.gui.export.figures import portable_svg
from raamsim.gui.teaching.lesson import Prose

ROOT = Path(__file__).parents[2]
# These hold the signs that a user's files may use, and the kernel's formulas.
NEVER_DRAWN = ROOT / "raamsim/data", ROOT / "raamsim/engine"
STYLES = [(False, False), (True, False), (False, True), (True, True)]
DRAW = """
import hashlib, sys
from PySide6.QtWidgets import QApplication

app = QApplication([])
font = app.font()
font.setPointSize(int(sys.argv[1]))
app.setFont(font)

from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.export.figures import picture, unseen_view
from raamsim.gui.lectures.slide import SIZE, Slide
from raamsim.gui.shell.launch import start, start_offscreen
from raamsim.lectures.lecture import Scene, SceneView
from raamsim.runs.runfile import open_any

start()
engine_loading().wait()
document, slide = Document(open_any("stack")), Slide()
slide.resize(SIZE)
scene = Scene(title="Año ✓", caption="βγ → Жук", run="stack", views=[SceneView(view="unrolled"), SceneView(view="map")])
slide.show_scene(scene, document)
slide.show()
for view in slide.views:
    view.complete()
images = [slide.grab().toImage()]
start_offscreen()
images.append(picture(unseen_view(document, "step", (900, 500))))
print(*(hashlib.sha256(image.constBits()).hexdigest() for image in images))
engine_loading().join()
"""


def styled(bold, italic):
    font = typeface(points_for(100))
    font.setBold(bold)
    font.setItalic(italic)
    return font


def drawn_on_a_desktop(folder, fonts, points, dpi):
    """Start a program that draws a slide and a figure, and prints their hashes."""
    folder.mkdir()
    (folder / "fonts.conf").write_text(f"<fontconfig><cachedir>{folder}</cachedir>{fonts}</fontconfig>", "utf-8")
    screen = {"width": 1440, "height": 900, "logicalDpi": dpi, "logicalBaseDpi": dpi}
    (folder / "screen.json").write_text(json.dumps({"screens": [screen]}), "utf-8")
    desktop = {"FONTCONFIG_FILE": str(folder / "fonts.conf"), "QT_QPA_PLATFORM": "offscreen:configfile=screen.json"}
    command = [sys.executable, "-c", DRAW, str(points)]
    return subprocess.Popen(command, cwd=folder, env=os.environ | desktop, stdout=subprocess.PIPE, text=True)


def test_a_slide_and_a_figure_are_the_same_on_two_unlike_desktops(tmp_path):
    """One has no fonts. The other has its own Inter, other hinting, larger text, and a Mac's points."""
    fonts = f"""<dir>{fontpkg_inter.ROOT}</dir><match target="font">
        <edit name="hintstyle"><const>hintslight</const></edit><edit name="rgba"><const>rgb</const></edit></match>"""
    programs = drawn_on_a_desktop(tmp_path / "a", "", 9, 96), drawn_on_a_desktop(tmp_path / "b", fonts, 17, 72)
    one, other = (program.communicate()[0].split() for program in programs)
    assert len(one) == 2 and one == other


def test_the_typeface_has_every_sign_that_the_program_shows(app):
    patterns = ["raamsim/**/*.py", "scenarios/**/*.json"]
    patterns += [f"resources/**/*.{suffix}" for suffix in ("md", "json", "svg", "html")]
    paths = [path for pattern in patterns for path in ROOT.glob(pattern) if set(path.parents).isdisjoint(NEVER_DRAWN)]
    signs = {sign for path in paths for sign in path.read_text("utf-8") if sign.isprintable()}
    assert signs > set("✓✗→−")
    for style in STYLES:
        face = QRawFont.fromFont(styled(*style))
        assert {sign for sign in signs if not face.supportsCharacter(ord(sign))} == set()


def test_bold_and_italic_are_real_and_digits_have_one_width(app):
    fonts = [styled(*style) for style in STYLES]
    assert [QFontInfo(font).styleName() for font in fonts] == ["Regular", "Bold", "Italic", "Bold Italic"]
    for metrics in map(QFontMetricsF, fonts):
        assert len({metrics.horizontalAdvance(f"{number:02}") for number in range(100)}) == 1
        assert metrics.height() == pytest.approx(100 * LINE_HEIGHT, abs=0.1)


def test_every_widget_has_the_typeface(window, opened):
    opened("stack")
    assert {QFontInfo(widget.font()).family() for widget in window.findChildren(QWidget)} == {FAMILY}


def test_code_in_a_lesson_has_the_typeface(app):
    prose = Prose("Lesson")
    prose.show_markdown("# Title\n\nType `S -> a` here.\n\n```\nS -> b\n```\n\n    indented")
    blocks = map(prose.document().findBlockByNumber, range(prose.document().blockCount()))
    fonts = [span.format.font().resolve(prose.font()) for block in blocks for span in block.textFormats()]
    assert len(fonts) == 6 and {font.family() for font in fonts} == {FAMILY}


def test_an_svg_shows_its_words_with_no_font(opened):
    view = figures.unseen_view(opened("stack").document, "scores", (600, 300))
    wanted, root = figures.picture(view, 2), ET.fromstring(figures.encoded(view, ".svg"))
    view.deleteLater()
    for group in root.findall(".//{*}text/.."):
        for text in group.findall("{*}text"):
            group.remove(text)
    drawn = QImage(wanted.size(), wanted.format())
    with QPainter(drawn) as painter:
        QSvgRenderer(ET.tostring(root)).render(painter)
    one, other = (np.frombuffer(image.constBits(), np.uint8)[1::4] < 128 for image in (wanted, drawn))
    assert (one & other).sum() > 0.7 * (one | other).sum()


def test_an_svg_leaves_other_scripts_to_the_readers_fonts(app):
    style = 'x="0" y="9" font-size="13" font-weight="400" fill="#000" fill-opacity="1" stroke="none"'
    source = f'<svg xmlns="http://www.w3.org/2000/svg"><g><text {style}>cat</text><text {style}>猫</text></g></svg>'
    texts = ET.fromstring(portable_svg(source.encode())).iterfind(".//{*}text")
    assert {text.text: text.get("fill-opacity") for text in texts} == {"cat": "0", "猫": "1"}


def test_a_report_carries_the_typeface(window, tmp_path):
    window.tabs.report().document.save(tmp_path / "a.html")
    html = (tmp_path / "a.html").read_text("utf-8")
    font = TTFont(BytesIO(base64.b64decode(re.search(r"font/woff;base64,([^)]+)", html)[1])))
    assert font["name"].getDebugName(1) == FAMILY and "font-src data:" in html
