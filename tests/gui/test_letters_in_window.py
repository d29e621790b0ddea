"""Every view, its exported data and the console write letters without spaces between them."""

import re

import pytest
from looking import drawn_texts, said_in
from matrices import selecting
from PySide6.QtWidgets import QApplication

import raamsim
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.widgets.controls import Choice
from raamsim.runs.runfile import Notebook, Saved

PAIRS = [(f"{verb} up", f"{verb}ed up") for verb in ("blick", "dask", "frump", "glorp", "krell", "plonk")]
SPACED = re.compile(r"(?<![\w'])[b-z␣] [b-z␣](?![\w'])|\w␣\w")


def run_of(network):
    if network == "allen":
        return raamsim.from_questions([(a, "yes" if "l" in a else "no") for a, _ in PAIRS], letters=True)
    if network == "elman":
        return raamsim.from_sentences([a for a, _ in PAIRS], letters=True, network=network)
    return raamsim.from_pairs(PAIRS, letters=True, network=network)


@pytest.mark.parametrize("network", selecting(["allen", "elman"], ["raam", "gated", "allen", "elman"]))
def test_no_view_spells_with_spaces(network, window, user, one_core):
    run = run_of(network)
    run.train()
    workspace = window.tabs.add(Saved(run.snapshot, Notebook()))
    workspace.console.ask("blick up")
    texts = [said_in(workspace.console)]
    assert "blick up" in texts[0] and ("blicked up" in texts[0]) == (network in ("raam", "gated"))
    for key in views_for(run.scenario):
        view = workspace.show_view(key)
        for box in [None, *view.findChildren(Choice)]:
            if box:
                box.pick(box.itemText(box.count() - 1))
            QApplication.processEvents()
            texts += [drawn.text for drawn in drawn_texts(view)]
            texts += {cell for row in view.data() for cell in row if isinstance(cell, str)}
    assert {text for text in texts if SPACED.search(text)} == set() and not user.asked
