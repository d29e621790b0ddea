"""A workspace opens at its document's bookmark, and then moves that along."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from raamsim.errors import UserError
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.documents.trainer import PACES
from raamsim.gui.kinds.registry import VIEWS
from raamsim.gui.panels.panel import View
from raamsim.gui.widgets.controls import options_of, pick_options
from raamsim.runs.runfile import Bookmark, ViewSetup

if TYPE_CHECKING:
    from raamsim.gui.shell.workspace import Workspace


class Bookmarking(QObject):
    """Whatever no longer fits is passed over. A view gets its setup when it is first shown."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._document = document = workspace.document
        bookmark = document.notebook.bookmark
        self._setups_due = dict(bookmark.setups)
        self._open(bookmark)
        engine_loading().done.connect(self._set_up_views)
        workspace.view_changed.connect(self._set_up_views)
        workspace.view_changed.connect(self._move)
        workspace.lesson.turned.connect(self._move)
        workspace.transport.speed.valueChanged.connect(self._move)
        document.selection_changed.connect(self._move)

    def note_views(self) -> None:
        """No signal says that a view's state has changed, so this is done before each use of the bookmark."""
        workspace = self._workspace
        setups = dict(self._document.notebook.bookmark.setups)
        for view in (*workspace.tabs.findChildren(View), workspace.curves, workspace.scores):
            if view.is_ready and view.key not in self._setups_due:
                setups[view.key] = ViewSetup(options=options_of(view), state=view.state())
        second = workspace.second_choice.currentText()
        self._move()
        self._change(
            setups={key: setup for key, setup in setups.items() if self._is_worth_keeping(setup)},
            side=workspace.side.currentWidget().objectName(),
            second_view=next((key for key, view in VIEWS.items() if view.title == second), ""),
        )

    def _is_worth_keeping(self, setup: ViewSetup) -> bool:
        """A list's choice, or the text in a search box, may be a word that has been deleted since."""
        texts = [value for value in (*setup.options, *setup.state.values()) if isinstance(value, str)]
        return bool(setup.options or setup.state) and not self._document.deletions.occur_in(texts)

    def _open(self, bookmark: Bookmark) -> None:
        document, workspace = self._document, self._workspace
        with suppress(UserError):
            document.point_at(document.network.query(bookmark.item, bookmark.route))
            document.show_step(bookmark.step, bookmark.is_learning)
        document.trainer.set_pace(next((pace for pace in PACES if pace.key == bookmark.speed), PACES[-1]))
        workspace.tabs.open(bookmark.view)
        workspace.side.open(bookmark.side)
        workspace.lesson.number = bookmark.lesson_page
        if bookmark.second_view in VIEWS:
            workspace.second_choice.setCurrentText(VIEWS[bookmark.second_view].title)
        self._set_up_views()

    def _set_up_views(self) -> None:
        workspace = self._workspace
        if self._setups_due and not engine_loading().is_running:
            for view in (workspace.view, workspace.curves, workspace.scores):
                if view and view.key in self._setups_due:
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

    def _move(self) -> None:
        document, workspace = self._document, self._workspace
        self._change(
            item=document.current_text,
            route=document.current.route.name,
            step=document.step,
            is_learning=document.is_showing_learning,
            view=getattr(workspace.tabs.shown(), "key", ""),
            speed=document.trainer.pace.key,
            lesson_page=workspace.lesson.number,
        )

    def _change(self, **changes: object) -> None:
        notebook = self._document.notebook
        self._document.notebook = notebook.replace(bookmark=notebook.bookmark.replace(**changes))
