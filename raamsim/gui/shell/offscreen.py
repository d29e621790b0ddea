"""Exporting with no window, for the command line and for Python."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import QSize

from raamsim.data.spreadsheets import names_table
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.drawing.theme import look
from raamsim.gui.export.figures import export, unseen_view
from raamsim.gui.lectures.recording import record_lecture, record_view, write_handout
from raamsim.gui.views.compare.view import CompareView
from raamsim.gui.widgets.controls import Choice, pick_options
from raamsim.gui.widgets.dialogs import Progress
from raamsim.lectures.lecture import Lecture
from raamsim.lectures.preparation import Preparation
from raamsim.runs.figure import RECORDINGS, FigureRequest
from raamsim.runs.outputs import check_table
from raamsim.runs.runfile import Saved


def draw_figure(saved: Saved, request: FigureRequest, paths: Sequence[Path]) -> None:
    """Write a view to each of these files."""
    document, progress = Document(saved), Progress()
    look().choose("dark" if request.is_dark else "light")
    try:
        if request.item:
            document.point_at(document.network.query(request.item))
        view = unseen_view(document, request.view, request.size)
        if isinstance(view, CompareView):
            view.choose(list(request.options))
            view.train_if_needed(progress.wait_while)
        if unknown := pick_options(view, request.options):
            offered = ", ".join(key for box in view.findChildren(Choice) for key in box.offered) or "none"
            raise UserError(f'This view has no option "{unknown[0]}". Its options are: {offered}.')
        for path in paths:
            if names_table(path):
                # Later headings name units and items, which differ from run to run.
                check_table(path, list(next(iter(view.data())))[:2])
            if path.suffix.lower() in RECORDINGS:
                record_view(view, path, progress, request.shows_training, request.other_items, QSize(*request.size))
            else:
                export(view, path)
    finally:
        document.comparing.close()
        engine_loading().join()


def draw_lecture(lecture: Lecture, path: Path, has_notes: bool) -> None:
    """Write a lecture as a handout or a web page, as the file's name asks."""
    look().choose("light")
    with closing(Preparation(lecture)) as preparation:
        if path.suffix.lower() == ".pdf":
            write_handout(preparation, path, Progress())
        else:
            record_lecture(preparation, lecture, path, Progress(), has_notes)
