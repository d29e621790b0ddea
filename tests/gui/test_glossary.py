"""A lesson's terms lead to the glossary."""

import re

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent, QTextDocument
from PySide6.QtWidgets import QApplication, QToolTip

from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.teaching.lesson import Prose, mark_terms, terms
from raamsim.scenario import catalogue


def marked(document):
    """Each marked stretch of text, with the first name of its term."""
    found, first_names = [], {tip_text(definition): name for name, definition in reversed(terms().items())}
    block = document.begin()
    while block.isValid():
        fragments = [part.fragment() for part in block]
        found += [(part.text(), first_names[tip]) for part in fragments if (tip := part.charFormat().toolTip())]
        block = block.next()
    return found


def place_of(prose, word):
    cursor = prose.document().find(word)
    cursor.setPosition(cursor.selectionStart() + 2)
    return prose.cursorRect(cursor).center()


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("Epochs, and an epoch.", [("Epochs", "epoch")]),
        ("Hidden units are units.", [("Hidden units", "hidden unit"), ("units", "unit")]),
        ("A held-out item is unseen.", [("held-out", "held out")]),
        ("The **bias** and biases", [("bias", "bias")]),
        ("[Seed](point:seed), `seed`, and 😀 seeds", [("seeds", "seed")]),
        ("A community, a habit, and éunit.", []),
    ],
)
def test_a_term_is_marked_where_it_is_first_used(markdown, expected, qapp):
    document = QTextDocument()
    document.setMarkdown(markdown)
    mark_terms(document)
    assert marked(document) == expected


def test_every_entry_is_read_and_no_two_share_a_name():
    entries = (catalogue.RESOURCES / "glossary.md").read_text(encoding="utf-8").strip().split("\n\n")[1:]
    assert list(dict.fromkeys(terms().values())) == [entry.split(".** ", 1)[1] for entry in entries]
    assert len(terms()) == sum(entry.split(".** ")[0].count(", ") + 1 for entry in entries)


def test_each_word_that_a_lesson_introduces_in_bold_is_in_the_glossary():
    lessons = " ".join(catalogue.built_in(name)["lesson"] for name in catalogue.names())
    bold = {word.removesuffix("s").lower() for word in re.findall(r"\*\*([a-z]+(?: [a-z]+)?|RAAM)\*\*", lessons)}
    assert len(bold) > 5 and bold <= terms().keys()


def test_pointing_or_clicking_gives_the_definition(opened, qtbot):
    lesson = opened("first-network").lesson
    lesson.next.click()
    qtbot.wait(10)
    prose = next(text for text in lesson.findChildren(Prose) if text.isVisible())
    place = place_of(prose, "hidden units")
    QApplication.sendEvent(prose.viewport(), QHelpEvent(QEvent.Type.ToolTip, place, prose.mapToGlobal(place)))
    assert terms()["hidden unit"] in QToolTip.text()
    qtbot.mouseClick(prose.viewport(), Qt.MouseButton.LeftButton, pos=place_of(prose, "square"))
    qtbot.waitUntil(lambda: not QToolTip.isVisible())
    qtbot.mouseClick(prose.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert QToolTip.isVisible() and terms()["hidden unit"] in QToolTip.text()
    QToolTip.hideText()
