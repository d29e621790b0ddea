"""Each variant has a page: the question, what to press, what to expect, and what to compare it with."""

import re

import pytest
from every_kind import LARGE
from matrices import sparing
from PySide6.QtWidgets import QApplication

from raamsim.analysis.requests import Answer
from raamsim.runs.lessons import with_figures
from raamsim.scenario import catalogue

VARIANTS = [name for topic in catalogue.topics() for name in topic["scenarios"][1:]]
LINK = re.compile(r"\]\((?:<([^>]+)>|([^)]+))\)")


@pytest.mark.parametrize("name", sparing(LARGE, VARIANTS))
def test_a_variants_page_is_whole_and_its_links_work(name, opened, user):
    workspace = opened(name)
    [page] = workspace.lesson.steps
    assert re.match(r".*\*\*.+\?\*\*.*do:finish.*open:", page.text, re.DOTALL)
    assert "none in this run" not in with_figures(page.text, workspace.document.snapshot)
    for link in LINK.findall(page.text):
        verb, rest = "".join(link).split(":", 1)
        if verb == "open":
            assert rest in catalogue.names() and rest != name
        elif verb not in ("do", "sweep", "compare"):
            workspace.follow(verb, rest)
            QApplication.processEvents()
        if verb == "ask":
            _, reply, *_ = workspace.console.conversation.standing
            assert isinstance(reply, Answer)
    assert not user.asked
