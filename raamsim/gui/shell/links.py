"""Doing what a lesson's links say, through the controls that a user would."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QWidget

from raamsim.errors import UserError
from raamsim.gui.documents.trainer import PACES
from raamsim.gui.panels.changing import apply_setting
from raamsim.gui.panels.settings_form import SettingsForm
from raamsim.gui.shell.workspace import Workspace
from raamsim.gui.views.stepping import LEARNING, SteppingView
from raamsim.gui.widgets.controls import pick_options
from raamsim.models.registry import SETTINGS


def follow_link(workspace: Workspace, verb: str, rest: str) -> bool:
    """Follow the link `verb:rest` inside one run's tab. Return False if it is no such link."""
    name, _, value = rest.partition("=")
    speeds = [pace.key for pace in PACES]
    actions = _actions(workspace)
    if verb == "ask":
        workspace.console.ask(rest)
    elif verb == "show":
        _show(workspace, name, value)
    elif verb == "set":
        apply_setting(workspace, workspace.document, name, value)
    elif verb == "speed" and rest in speeds:
        workspace.transport.speed.pick_key(rest)
        workspace.light_up(workspace.transport.speed)
    elif verb == "point":
        workspace.light_up(_control(workspace, rest))
    elif verb == "do" and rest in actions:
        actions[rest]()
    else:
        return False
    return True


def set_up_page(workspace: Workspace) -> None:
    """Set up the picture that the lesson's page talks about, by its links that have no text."""
    document = workspace.document
    for verb, rest in workspace.lesson.set_up_links():
        with suppress(UserError):  # The user may have changed the data or the network since.
            if verb == "ask":
                document.point_at(document.network.query(rest))
            elif verb == "show" or (verb, rest) == ("do", "finish"):
                follow_link(workspace, verb, rest)


def _actions(workspace: Workspace) -> dict[str, Callable[[], object]]:
    """Return what each `do:` link does."""
    document = workspace.document
    transport = workspace.transport

    def train() -> None:
        if not document.is_training:
            transport.train_button.click()

    def finish() -> None:
        transport.speed.pick_key(PACES[-1].key)
        document.finish()

    def step(by: int) -> None:
        workspace.move_step(by)
        if workspace.view:
            workspace.view.figure.setFocus()  # So that the arrow keys go on from there.

    return {
        "train": train,
        "finish": finish,
        "pause": document.pause,
        "epoch": partial(document.train, 1),
        "reset": document.reset,
        "forward": partial(step, 1),
        "back": partial(step, -1),
    }


def _show(workspace: Workspace, key: str, options: str) -> None:
    """Show a view, and choose in its lists. `options` are keys, separated by commas."""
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
    """Return the control or the setting that a `point:` link names."""
    transport = workspace.transport
    controls = {
        "train": transport.train_button,
        "speed": transport.speed,
        "console": workspace.console.prompt,
        "timeline": transport.timeline,
        "curves": transport.timeline,
        "scores": transport.score,
    }
    if name in controls:
        return controls[name]
    form = workspace.open_side("settings") if name in (*SETTINGS, "recipe") else None
    if isinstance(form, SettingsForm):
        return form.reveal(name)
    raise UserError(f'There is no control "{name}" to point at.')
