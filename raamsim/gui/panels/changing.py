"""Changing a document's scenario from the window: ask before discarding, and report mistakes."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from raamsim.gui.documents.document import Document
from raamsim.gui.panels.panel import Panel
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


def apply_setting_soon(panel: Panel, name: str, value: object) -> None:
    """Change a setting after the present event. A dialog within a spin box's click leaves its arrow repeating."""

    def apply() -> None:
        if not apply_setting(panel, panel.document, name, value):
            panel.rebuild()
            panel.invalidate()

    QTimer.singleShot(0, panel, apply)
