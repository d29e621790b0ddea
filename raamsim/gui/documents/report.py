"""The open report, with its undo history and the runs that are handed in with it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from raamsim.gui.documents.base import BaseDocument, UndoStep
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.theme import web_font
from raamsim.limits import MAX_PINS
from raamsim.runs.hand_in import HandIn
from raamsim.runs.lessons import folded
from raamsim.runs.runfile import Report, Saved


class ReportDocument(BaseDocument):
    """Holds one report for all the open runs. Its file is the hand-in, so it holds those runs too."""

    noun = "report"
    file_kinds = {".html": "Report, with its runs"}  # noqa: RUF012

    def __init__(
        self, report: Report, open_runs: Callable[[], dict[str, Document]], path: Path | None, is_new: bool
    ) -> None:
        super().__init__(path)
        self.report = report
        self.choices: dict[Document, bool] = {}  # Whether to hand a run in, if the student has said.
        self.in_file: dict[Document, tuple[str, Saved]] = {}  # A run stays in the file after its tab is closed.
        self._open_runs = open_runs
        self._saved = None if is_new else report

    @property
    def name(self) -> str:
        return super().name or f"{self.report.student.strip()} Report".strip()

    @property
    def unsaved(self) -> HandIn | None:
        # Each run has a recovery copy of its own.
        return None if self.report == self._saved else HandIn(self.report)

    def change(self, title: str, is_typing: bool = False, **parts: object) -> None:
        """Change some parts of the report. All that is typed in one box without a break is one step of undo."""
        if (report := self.report.replace(**parts)) != self.report:
            do, undo = partial(self._show, report), partial(self._show, self.report)
            self.undo_stack.push(UndoStep(title, do, undo, is_typing and title == self.undo_stack.undoText()))

    def take_in(self, other: Report) -> bool:
        """Add what another report by the same student has besides. Return False if it can't be added."""
        own = self.report
        pins = own.pins + [pin for pin in other.pins if pin not in own.pins]
        if folded(own.student) != folded(other.student) or len(pins) > MAX_PINS:
            return False
        question, conclusion = _joined(own.question, other.question), _joined(own.conclusion, other.conclusion)
        self.change("Add a saved report", question=question, pins=pins, conclusion=conclusion)
        return True

    def runs(self) -> dict[Document, tuple[str, Saved]]:
        """Return each run that could be handed in, with its title."""
        runs = self._open_runs().items()
        return self.in_file | {run: (title, Saved(run.snapshot, run.notebook)) for title, run in runs}

    def includes(self, run: Document, student: str) -> bool:
        """Say whether a run is handed in. An open file may be anybody's, so writing in it must be this student's."""
        if run in self.choices or run in self.in_file:
            return self.choices.get(run, True)
        notebook, first, student = run.notebook, run.first_notebook, folded(student)
        if first.student or (student and notebook.student):
            return folded(notebook.student) == student
        return bool(notebook.writings - first.writings) or (run.snapshot.is_trained and not notebook.writings)

    def save(self, path: Path) -> None:
        for run in self._open_runs().values():
            run.about_to_save.emit()
        runs = {run: entry for run, entry in self.runs().items() if self.includes(run, self.report.student)}
        HandIn(self.report, tuple(runs.values())).write(path, web_font())
        self.path, self._saved, self.in_file = path, self.report, runs
        self.status_changed.emit()

    def _show(self, report: Report) -> None:
        self.report = report
        self.status_changed.emit()


def _joined(own: str, other: str) -> str:
    return own if other in own else f"{own}\n\n{other}".strip()
