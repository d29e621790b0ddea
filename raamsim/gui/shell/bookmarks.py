"""A run's bookmark: where the user was, and how each view was set up."""

from contextlib import suppress

from PySide6.QtCore import QObject

from raamsim.errors import UserError
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.documents.trainer import PACES
from raamsim.gui.panels.panel import View
from raamsim.gui.shell.links import set_up_page
from raamsim.gui.shell.workspace import Workspace
from raamsim.gui.widgets.controls import options_of, pick_options
from raamsim.runs.runfile import ViewSetup


class BookmarkKeeper(QObject):
    """Opens a workspace at its run's bookmark, and renews that before each save. What no longer fits is ignored."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._document = workspace, workspace.document
        self._setups_due = dict(self._document.notebook.bookmark.setups)  # A view gets its own when first shown.
        self._open()
        engine_loading().done.connect(self._set_up_views)
        workspace.changed.connect(self._set_up_views)
        self._document.about_to_save.connect(self._renew)

    def _open(self) -> None:
        document, workspace, bookmark = self._document, self._workspace, self._document.notebook.bookmark
        with suppress(UserError):
            document.point_at(document.network.query(bookmark.item, bookmark.route))
            document.show_step(bookmark.step, bookmark.is_learning)
        document.trainer.set_pace(next((pace for pace in PACES if pace.key == bookmark.speed), PACES[-1]))
        workspace.tabs.open(bookmark.view)
        workspace.open_side(bookmark.side)
        workspace.lesson.number = bookmark.lesson_page
        if not bookmark.view:
            set_up_page(workspace)
        self._set_up_views()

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
