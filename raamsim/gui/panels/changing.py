"""Changing a document's scenario from the window: ask before discarding, and report mistakes."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from raamsim.gui.documents.document import Document
from raamsim.gui.widgets import dialogs
from raamsim.scenario.schema import Scenario

Edit = Callable[[Scenario], Scenario]


def try_edit(parent: QWidget, document: Document, title: str, edit: Edit) -> bool:
    """Make an edit, or return False if the user would rather keep the network. A mistake raises UserError."""

    def may_discard(reason: str) -> bool:
        text = f"The trained network can't be kept: {reason}.\n\nUndo will bring it back."
        return dialogs.confirm(parent, text, "Start a new network")

    return document.edit(edit(document.scenario), title, may_discard)


def apply_edit(parent: QWidget, document: Document, title: str, edit: Edit) -> bool:
    """As `try_edit`, but a mistake is shown in a dialog."""
    with dialogs.reporting(parent):
        return try_edit(parent, document, title, edit)
    return False


def apply_setting(parent: QWidget, document: Document, name: str, value: object) -> bool:
    if name == "recipe":
        return apply_edit(parent, document, "Change the recipe", lambda scenario: scenario.changed(recipe=value))

    def change(scenario: Scenario) -> Scenario:
        changed = scenario.with_settings({name: value})
        return changed if name == "hidden" else changed.with_enough_hidden_units()

    return apply_edit(parent, document, f"Change {name}", change)
