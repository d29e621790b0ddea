"""Doing what a lesson's links say, through the controls that a user would."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from raamsim.errors import UserError
from raamsim.gui.documents.trainer import PACES
from raamsim.gui.panels.changing import apply_setting
from raamsim.gui.panels.settings_form import SettingsForm
from raamsim.gui.views.stepping import LEARNING, SteppingView
from raamsim.gui.widgets.controls import pick_options
from raamsim.models.registry import SETTINGS

if TYPE_CHECKING:
    from raamsim.gui.shell.workspace import Workspace


def follow_link(workspace: Workspace, verb: str, rest: str) -> None:
    """A link is written `verb:rest`. One that reaches beyond the workspace is passed on to the window."""
    name, _, value = rest.partition("=")
    speeds = [pace.key for pace in PACES]
    deeds = _deeds(workspace)
    if verb == "ask":
        workspace.console.ask(rest)
    elif verb == "show":
        _show(workspace, name, value)
    elif verb == "set":
        apply_setting(workspace, workspace.document, name, value)
    elif verb == "speed" and rest in speeds:
        workspace.transport.speed.setValue(speeds.index(rest))
        workspace.light_up(workspace.transport.speed)
    elif verb == "point":
        workspace.light_up(_control(workspace, rest))
    elif verb == "do" and rest in deeds:
        deeds[rest]()
    else:
        workspace.requested.emit(verb, rest)


def _deeds(workspace: Workspace) -> dict[str, Callable[[], object]]:
    document = workspace.document
    transport = workspace.transport

    def train() -> None:
        if not document.is_training:
            transport.train_button.click()

    def finish() -> None:
        transport.speed.setValue(len(PACES) - 1)
        document.finish()

    def step(by: int) -> None:
        workspace.move_step(by)
        if workspace.view:
            workspace.view.figure.setFocus()  # So that the arrow keys go on from there.

    return {
        "train": train,
        "finish": finish,
        "pause": document.pause,
        "epoch": transport.epoch_button.click,
        "reset": transport.reset_button.click,
        "forward": partial(step, 1),
        "back": partial(step, -1),
    }


def _show(workspace: Workspace, key: str, options: str) -> None:
    """`options` are keys, parted by commas."""
    view = workspace.show_view(key)
    if view is None:
        raise UserError(f'This network has no view "{key}".')
    keys = [option for option in options.split(",") if option]
    unknown = pick_options(view, keys)
    if unknown:
        raise UserError(f'The view "{key}" has no choice "{unknown[0]}".')
    if isinstance(view, SteppingView) and workspace.view:
        workspace.document.show_step(None, options == LEARNING.key)
        workspace.view.figure.setFocus()


def _control(workspace: Workspace, name: str) -> QWidget:
    transport = workspace.transport
    controls = {
        "train": transport.train_button,
        "speed": transport.speed,
        "recipe": transport.recipe,
        "console": workspace.console.prompt,
        "timeline": transport.progress if transport.timeline.isHidden() else transport.timeline,
        "curves": workspace.curves,
        "scores": workspace.scores,
    }
    if name in controls:
        return controls[name]
    form = workspace.side.open("settings") if name in SETTINGS else None
    if isinstance(form, SettingsForm):
        return form.reveal(name)
    raise UserError(f'There is no control "{name}" to point at.')
