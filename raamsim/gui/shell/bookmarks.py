"""Putting a run's tab at a place: by a lesson's links, or by the bookmark that was saved with the run."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from raamsim.data.spec import explain
from raamsim.errors import UserError
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.documents.trainer import PACES
from raamsim.gui.panels.panel import View, apply_setting
from raamsim.gui.panels.settings_form import SettingsForm
from raamsim.gui.shell.workspace import Workspace
from raamsim.gui.views.compare.view import CompareView
from raamsim.gui.views.network import DiagramView
from raamsim.gui.views.stepping import LEARNING, SteppingView
from raamsim.gui.views.unrolled.view import UnrolledView
from raamsim.gui.widgets.controls import options_of, pick_options
from raamsim.models.registry import SETTINGS
from raamsim.runs.runfile import ViewSetup
from raamsim.runs.variants import variables

_SWEEP_SEEDS = 10


def follow_link(workspace: Workspace, verb: str, rest: str) -> bool:
    """Follow the link `verb:rest` inside one run's tab. Return False if it is no such link."""
    name, _, value = rest.partition("=")
    speeds = [pace.key for pace in PACES]
    actions = _actions(workspace)
    if verb == "ask":
        workspace.console.ask(rest)
    elif verb == "show":
        _show(workspace, name, value)
    elif verb in ("compare", "sweep"):
        _compare(workspace, rest, _SWEEP_SEEDS if verb == "sweep" else 0)
    elif verb == "set":
        apply_setting(workspace, workspace.document, name, value)
    elif verb == "speed" and rest in speeds:
        workspace.transport.speed.pick_key(rest)
        workspace.light_up(workspace.transport.speed)
    elif verb == "point":
        workspace.light_up(_control(workspace, rest))
    elif verb == "do" and rest in actions:
        if rest in ("unseen", "wrong") and isinstance(workspace.view, CompareView):
            workspace.show_view(UnrolledView.key)  # Compare hides the console, where the answer comes.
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
    if isinstance(workspace.view, DiagramView):
        workspace.view.select(None)  # A chosen unit hides the other units' weights.


def _actions(workspace: Workspace) -> dict[str, Callable[[], object]]:
    """Return what each `do:` link does."""
    document, speed = workspace.document, workspace.transport.speed

    def train() -> None:
        if not document.is_training:
            document.train()

    def finish(pace: str) -> None:
        speed.pick_key(pace)
        document.finish()

    def step(by: int) -> None:
        workspace.move_step(by)
        if workspace.view:
            workspace.view.figure.setFocus()  # So that the arrow keys go on from there.

    return {
        "train": train,
        "finish": partial(finish, "flat-out"),
        "watch": partial(finish, "watch"),
        "pause": document.pause,
        "epoch": partial(document.train, 1),
        "reset": document.reset,
        "forward": partial(step, 1),
        "back": partial(step, -1),
        "unseen": workspace.console.ask_unseen,
        "wrong": workspace.console.ask_wrong,
        "disagree": lambda: workspace.compare().find_disagreement(),
    }


def _compare(workspace: Workspace, wanted: str, seeds: int) -> None:
    """Train a comparison, such as "hidden=8,16;codes=own,random". With no words or seeds, it is the present one."""
    view, parts = workspace.compare(), [part.partition("=") for part in wanted.split(";") if part]
    vary = {name: values.replace(",", " ").split() for name, _, values in parts}
    for name in vary.keys() - variables(workspace.document.scenario).keys():
        raise UserError(f'This experiment has no "{name}" to vary.')
    if vary or seeds:
        view.form.leave_out_open_runs()
        with explain():
            view.form.fill_in(view.form.plan.replace(vary=vary, seeds=seeds or view.form.plan.seeds))
    view.train()


def _show(workspace: Workspace, key: str, options: str) -> None:
    """Show a view, and choose in its lists. `options` are keys, separated by commas."""
    view = workspace.show_view(key)
    if view is None:
        raise UserError(f'This network has no view "{key}".')
    keys = [option for option in options.split(",") if option]
    if isinstance(view, CompareView):  # Its lists are filled only by training.
        view.choose(keys)
        return
    unknown = pick_options(view, keys)
    if unknown:
        raise UserError(f'The view "{key}" has no choice "{unknown[0]}".')
    document, is_learning = workspace.document, options == LEARNING.key
    if isinstance(view, SteppingView) and (is_learning or document.is_showing_learning):
        document.show_step(None, is_learning)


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


class BookmarkKeeper(QObject):
    """Opens a workspace at its run's bookmark, and renews that before each save. What no longer fits is ignored."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._document = workspace, workspace.document
        self._setups_due = dict(self._document.notebook.bookmark.setups)  # A view gets its own when first shown.
        document, bookmark = workspace.document, workspace.document.notebook.bookmark
        with suppress(UserError):
            document.point_at(document.network.query(bookmark.item, bookmark.route))
            document.show_step(bookmark.step, bookmark.is_learning)
        document.trainer.set_pace(next((pace for pace in PACES if pace.key == bookmark.speed), PACES[-1]))
        workspace.tabs.open(bookmark.view or (CompareView.key if document.scenario.compare else ""))
        workspace.open_side(bookmark.side)
        workspace.lesson.number = bookmark.lesson_page
        if not bookmark.view:
            set_up_page(workspace)
        self._set_up_views()
        engine_loading().done.connect(self._set_up_views)
        workspace.changed.connect(self._set_up_views)
        self._document.about_to_save.connect(self._renew)

    def _renew(self) -> None:
        document, workspace, notebook = self._document, self._workspace, self._document.notebook
        setups = dict(notebook.bookmark.setups)
        for view in workspace.tabs.views:
            if view.is_ready and view.key not in self._setups_due:
                setups[view.key] = ViewSetup(options=options_of(view), state=view.state())
        bookmark = notebook.bookmark.replace(
            item=document.current_text,
            route=document.current.route.name,
            step=document.step,
            is_learning=document.is_showing_learning,
            speed=document.trainer.pace.key,
            view=workspace.tabs.key,
            side=workspace.side_key,
            lesson_page=workspace.lesson.number,
            setups={key: setup for key, setup in setups.items() if self._is_worth_keeping(setup)},
        )
        document.notebook = notebook.replace(bookmark=bookmark)

    def _is_worth_keeping(self, setup: ViewSetup) -> bool:
        """Say whether a setup holds anything, and quotes no word that has been deleted from the data."""
        texts = [value for value in (*setup.options, *setup.state.values()) if isinstance(value, str)]
        return bool(setup.options or setup.state) and not self._document.deletions.occur_in(texts)

    def _set_up_views(self) -> None:
        if self._setups_due and not engine_loading().is_running:
            for view in self._workspace.tabs.views:
                if not view.isHidden() and view.key in self._setups_due:
                    self._set_up(view, self._setups_due.pop(view.key))

    def _set_up(self, view: View, setup: ViewSetup) -> None:
        document = self._document
        item, step, is_learning = document.current, document.step, document.is_showing_learning
        view.catch_up()
        if options_of(view) != setup.options:
            pick_options(view, setup.options)
        # A list of routes moves the current item, which may have gone on since this view was last shown.
        if (item, step, is_learning) != (document.current, document.step, document.is_showing_learning):
            document.point_at(item)
            document.show_step(step, is_learning)
        view.restore(setup.state)
