"""The Results view: every item with its output, in a table or in a few large rows."""

import re
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView

from raamsim.analysis.requests import status_of
from raamsim.analysis.scores import outcome
from raamsim.gui.drawing.frame import Frame
from raamsim.gui.drawing.marks import verdict
from raamsim.gui.drawing.painter import RIGHT, FigurePainter, band, cut, tip_text
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.grid import GridModel, Index, PagedTable
from raamsim.gui.panels.panel import State, Table, View, index_in
from raamsim.gui.views.scores import is_sampled
from raamsim.gui.widgets.controls import Choice, Option, boxed, column, describe, label, options_of
from raamsim.models.common.network import Network, Query

HEADINGS = ["Input", "Output", "Mark", "Right answer", "Verdict", "Split"]
_HEADINGS_WITHOUT_VERDICTS = ["Input", "Guess", "Mark", "Word that came", "Sentence's mean probability", "Split"]
INPUT, OUTPUT, MARK, RIGHT_ANSWER, VERDICT, SPLIT = range(len(HEADINGS))
NEAR_MISS_MEANING = "A near miss has one wrong word, or a wrong subject with a verb to match. It counts as wrong."
_SHORTER_STATUS = {"part of a trained item": "trained part", "not trained on yet": "added since"}
_DISPLAY = Qt.ItemDataRole.DisplayRole.value
_TIP = Qt.ItemDataRole.ToolTipRole.value
_ROLES = _DISPLAY, _TIP, Qt.ItemDataRole.ForegroundRole.value
_SORT_KEYS = "input", "output", "mark", "right-answer", "verdict", "split"  # As files name the columns.
_ALL_ITEMS = Option("all-items", "all items")
_TRAINED_ON = Option("trained-on", "trained")
_HELD_OUT = Option("held-out", "unseen")
_ALL_ROUTES = Option("all-routes", "all directions")
_ANY_VERDICT = Option("any-verdict", "right and wrong")
_RIGHT = Option("right", "right")
_WRONG = Option("wrong", "wrong")
_NEAR_MISS = Option("near-miss", "near miss")
_COLUMN_EMS = {VERDICT: 6, SPLIT: 5.8}  # The other columns stretch.


# What an export or a slide shows in place of the table.
_LINE_NAMES = "input", "output", "should be"
_MOST_LARGE_ROWS = 14
_WORD = re.compile(r"[()]|[^\s()]+")


def wrong_spans(said: str, wanted: str) -> list[tuple[int, int]]:
    """Return the start and the end of each run of words that the right answer doesn't have in that place."""
    words = list(_WORD.finditer(said))
    matcher = SequenceMatcher(None, [word[0] for word in words], _WORD.findall(wanted), autojunk=False)
    return [
        (words[first].start(), words[end - 1].end())
        for change, first, end, _, _ in matcher.get_opcodes()
        if change in ("replace", "delete")
    ]


def draw_marked(painter: FigurePainter, line: QRectF, text: str, wanted: str) -> None:
    """Draw an output, with the words that differ from any `wanted` answer on red. One that is cut short is all red."""
    if not wanted or painter.width(text) > line.width():
        painter.quote(line, text, colour=painter.theme.bad if wanted else "")
        return
    em, edges = painter.em, [0, *(edge for span in wrong_spans(text, wanted) for edge in span), len(text)]
    for number, (start, end) in enumerate(pairwise(edges)):
        place, is_wrong = cut(line, painter.width(text[:start])), number % 2 == 1
        if is_wrong:
            width = painter.width(text[start:end])
            box = QRectF(place.left() - em * 0.1, line.center().y() - em * 0.55, width + em * 0.2, em * 1.1)
            painter.box(box, painter.theme.bad, radius=em * 0.15)
        painter.quote(place, text[start:end], colour=painter.theme.canvas if is_wrong else "")


@dataclass
class Result:
    """One row of the table. What is slow is worked out only if it is looked at."""

    network: Network
    row: int
    query: Query
    output: Any
    is_right: bool | None
    probability: float | None

    @cached_property
    def verdict(self) -> str:
        if self.is_right is None:
            return f"{self.probability:.1%}"
        if self.is_right:
            return "right"
        return "near miss" if self.network.task(self.query.route).is_near_miss(self.row, self.output) else "wrong"

    def cell(self, at: int) -> str:
        """Return a column's plain text, as it is sorted and exported."""
        network, route, given = self.network, self.query.route, self.query.structure
        task = network.task(route)
        if at == RIGHT_ANSWER:
            answers = task.right_answers(given) or [network.dataset.structures[route.target][self.row]]
            return " or ".join(map(network.language(route.target).show, answers))
        if at == INPUT:
            # Where a sentence is marked word by word, the words after the marked guess are in brackets.
            show, rest = network.language(route.source).show, network.dataset.structures[task.item_column][self.row]
            return f"{show(given)} [{show(rest[len(given) :])}]" if rest != given else show(given)
        if at == OUTPUT:
            return network.language(route.target).show(self.output)
        if at == MARK:
            return "" if self.is_right else network.task(route).table_mark(self.output)
        if at == VERDICT:
            return self.verdict
        status = "held out" if task.unseen[self.row] else status_of(network, self.query)
        return _SHORTER_STATUS.get(status, status)

    def colour(self, at: int) -> str:
        """Return the verdict's colour for the verdict and for a wrong output, and "" for any other column."""
        is_coloured = at == VERDICT or (at == OUTPUT and not self.is_right)
        return verdict(theme(), self.is_right)[1] if is_coloured and self.is_right is not None else ""

    def shown(self, at: int) -> str:
        """Return a column's text as the table shows it."""
        if at == VERDICT and self.is_right is not None:
            return f"{verdict(theme(), self.is_right)[0]} {self.verdict}"
        return self.cell(at).replace("held out", "unseen") if at == SPLIT else self.cell(at) or "(nothing)"


def _draw_result(painter: FigurePainter, stripe: QRectF, result: Result) -> None:
    """Draw the input, the output under it, and under that the right answer if the output is wrong."""
    em, theme = painter.em, painter.theme
    lines = [cut(band(stripe, em * (0.2 + at * 1.1), em * 1.1), em * 0.3) for at in range(len(_LINE_NAMES))]
    given, said, wanted = (cut(line, painter.width(_LINE_NAMES[-1]) + em * 0.6) for line in lines)
    for line, name in zip(lines, _LINE_NAMES[: 3 if result.is_right is False else 2], strict=False):
        painter.note(line, name)
    painter.quote(given, result.cell(INPUT), colour=theme.colour(result.network.colour(result.query.route.source)))
    output, right_answer = result.shown(OUTPUT), result.cell(RIGHT_ANSWER) if result.is_right is False else ""
    if result.is_right is not None:
        sign, colour = verdict(theme, result.is_right)
        painter.text(said.translated(-em * 1.1, 0), sign, colour=colour, bold=True)
    draw_marked(painter, said, output, right_answer)
    painter.quote(wanted, right_answer)


class ResultsModel(GridModel):
    """Gives Qt's table the results, cell by cell."""

    def __init__(self) -> None:
        super().__init__()
        self.results: list[Result] = []
        self.headings, self.is_editable = HEADINGS, False

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in _ROLES or index.row() >= len(self.results):
            return None
        result, at = self.results[index.row()], index.column()
        if role == _DISPLAY:
            return result.shown(at)
        if role == _TIP:
            return tip_text(result.shown(at))
        return QColor(colour) if (colour := result.colour(at)) else None


class ResultsView(View):
    key, title = "results", "All results"
    tab = "Results"
    tip = "Every item with its output. Click a heading to sort, or a row to make it the current item."
    period = 0.5
    scores_all = True

    def build(self) -> None:
        self.split = Choice("Split", self.invalidate, [_ALL_ITEMS, _TRAINED_ON, _HELD_OUT])
        self.route = Choice("Route", self.invalidate)
        verdicts = [_ANY_VERDICT, _RIGHT, _WRONG, _NEAR_MISS]
        self.verdict = Choice("Verdict", self.invalidate, verdicts, NEAR_MISS_MEANING)
        self._frame = Frame()
        self._count = label(tone="muted")
        self._count.setMinimumWidth(1)
        self.model = ResultsModel()
        self.table = PagedTable(self.model)
        describe(self.table, self.title, self.tip)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.setShowGrid(False)
        self.table.setAlternatingRowColors(True)
        self.table.verticalHeader().hide()
        header = self._header = self.table.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self.invalidate)
        self.table.selectionModel().selectionChanged.connect(self._choose)
        self._is_refreshing = False
        self._listed_for: object = None
        self.arrange(self.split, self.route, self.verdict, self._count, None)
        self._note = label(tone="muted", wrap=True)
        self._listing = boxed(column(self._note, self.table))
        self.canvas.setLayout(column(self._listing, margin=6))
        self.canvas.setFocusProxy(self.table)
        self._first: int | None = None  # The top row, while there is no table to be scrolled.

    def fit_slide(self, font: QFont, least_points: float) -> None:
        """Put the table away, because six columns of large type don't fit. A few large rows are drawn instead."""
        self._listing.hide()
        super().fit_slide(font, least_points)

    def state(self) -> State:
        sort_by, is_descending = self._sorting
        key = "" if sort_by is None else _SORT_KEYS[sort_by]
        return {"first-row": self._top_row() + 1, "sort-by": key, "descending": is_descending}

    def restore(self, state: State) -> None:
        sort_by = next((at for at, key in enumerate(_SORT_KEYS) if key == state.get("sort-by")), -1)
        order = Qt.SortOrder.DescendingOrder if state.get("descending") is True else Qt.SortOrder.AscendingOrder
        self._header.setSortIndicator(sort_by, order)
        self.catch_up()
        self._first = index_in(state.get("first-row"), len(self.model.results))
        self._scroll_to_first()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._scroll_to_first()

    def rebuild(self) -> None:
        routes = [route.name for route in self.network.routes]
        self.route.offer([*routes, _ALL_ROUTES] if len(routes) > 1 else routes)
        self.route.setVisible(len(routes) > 1)
        self.verdict.setVisible(self.network.main_task.has_verdicts)
        self.table.setColumnHidden(MARK, True)  # Only exported data has it.
        self._header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for at, width in _COLUMN_EMS.items():
            self._header.setSectionResizeMode(at, QHeaderView.ResizeMode.Fixed)
            self.table.setColumnWidth(at, round(self.table.fontMetrics().height() * width))
        self.table.verticalHeader().setDefaultSectionSize(round(self.table.fontMetrics().height() * 1.4))

    def refresh(self) -> None:
        document = self.document
        wanted = self.network, document.is_training, document.sample_size(), options_of(self), self._sorting
        self._is_refreshing = True
        if wanted != self._listed_for:
            self._listed_for = wanted
            self._list()
        row, route = document.current_row, document.current.route
        at = next((at for at, r in enumerate(self.model.results) if r.row == row and r.query.route is route), None)
        chosen = self.model.results[self.table.currentIndex().row() :][:1]
        if at is None and not (chosen and chosen[0].query == document.current):
            self.table.clearSelection()
        elif at is not None and (at != self.table.currentIndex().row() or not self.table.selectedIndexes()):
            self.table.setAutoScroll(not document.is_training)
            self.table.selectRow(at)
        self._is_refreshing = False
        self.table.viewport().update()

    def frame(self) -> Frame:
        if self.is_on_slide:
            return Frame(self._frame.headline, empty="" if self.model.results else "There are none.")
        return self._frame if self.is_exporting else Frame()  # The scores above the table say what the headline would.

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        """Draw the rows in sight, unless the table is there to show them."""
        results, first = self.model.results, self._top_row()
        if not (results and (self.is_on_slide or self.is_exporting)):
            return
        rows = results[first : first + _MOST_LARGE_ROWS]
        texts = [f"{_LINE_NAMES[-1]}    {row.shown(at)}" for row in rows for at in (INPUT, OUTPUT, RIGHT_ANSWER)]
        large = painter.scaled(painter.fitting_size(texts, rect.width(), 1.1 * painter.word_size, 0.5, bold=False))
        room, shown = rect if self.is_on_slide else cut(rect, bottom=painter.em), 0
        for result in rows:
            stripe = band(room, 0, large.em * (3.7 if result.is_right is False else 2.6))
            if shown and stripe.height() > room.height():
                break
            large.box(stripe, "" if shown % 2 else painter.theme.window, radius=large.em * 0.2)
            _draw_result(large, stripe, result)
            large.link(stripe, "", partial(self._point_at, result))
            room, shown = cut(room, top=stripe.height()), shown + 1
        if shown < len(results) and not self.is_on_slide:
            note = f"Rows {first + 1:,} to {first + shown:,} of {len(results):,}"
            painter.note(band(rect, -painter.em, painter.em), note, RIGHT)

    def data(self) -> Table:
        rows = ([result.query.route.name, *map(result.cell, range(len(HEADINGS)))] for result in self.model.results)
        return [["Route", *self.model.headings], *rows]

    @property
    def _sorting(self) -> tuple[int | None, bool]:
        """The column that the table is sorted by, if any, and whether it is in descending order."""
        at, order = self._header.sortIndicatorSection(), self._header.sortIndicatorOrder()
        return at if 0 <= at < len(HEADINGS) else None, order == Qt.SortOrder.DescendingOrder

    def _point_at(self, result: Result) -> None:
        route = result.query.route
        if result.query == result.network.query_of(route, result.row):
            self.document.point_at_row(route.source, result.row, route)
        else:
            self.document.point_at(result.query)

    def _top_row(self) -> int:
        first = self.table.rowAt(0) if self._first is None else self._first
        return max(min(first, len(self.model.results) - 1), 0)

    def _scroll_to_first(self) -> None:
        self.canvas.update()
        if self._first is not None and self.table.isVisible():
            self.table.scrollTo(self.model.index(self._first, INPUT), QAbstractItemView.ScrollHint.PositionAtTop)
            self._first = None
        elif self.table.selectedIndexes() and not self.document.is_training:
            self.table.scrollTo(self.table.currentIndex())

    def _list(self) -> None:
        """List the results that the choices pick, in order, and count them for the headline."""
        network, most = self.network, self.document.sample_size()
        results: list[Result] = []
        total = 0
        tally = {_TRAINED_ON: Counter[bool](), _HELD_OUT: Counter[bool]()}
        routes = network.routes if self.route.chosen == _ALL_ROUTES else [network.routes[self.route.currentIndex()]]
        for route in routes:
            marked, task = outcome(network, route, most), network.task(route)
            rows, right = marked.rows, marked.right
            is_kept, is_unseen = np.ones(len(rows), bool), task.unseen[rows]
            if self.split.chosen != _ALL_ITEMS:
                is_kept &= is_unseen == (self.split.chosen == _HELD_OUT)
            tally[_TRAINED_ON].update(right[is_kept & ~is_unseen].tolist())
            tally[_HELD_OUT].update(right[is_kept & is_unseen].tolist())
            if self.verdict.chosen != _ANY_VERDICT and task.has_verdicts:
                is_kept &= right == (self.verdict.chosen == _RIGHT)
            for at in np.flatnonzero(is_kept).tolist():
                query, is_right = Query(route, marked.inputs[at]), bool(right[at]) if task.has_verdicts else None
                probability = None if marked.probabilities is None else float(marked.probabilities[at])
                results.append(Result(network, int(rows[at]), query, marked.outputs[at], is_right, probability))
            total += int(network.task(route).usable.sum())
        task = network.main_task
        if self.verdict.chosen == _NEAR_MISS and task.has_verdicts:
            results = [result for result in results if result.verdict == "near miss"]
        sort_by, is_descending = self._sorting
        if sort_by is not None:
            results.sort(key=lambda result: result.cell(sort_by).casefold(), reverse=is_descending)
        self.model.results = results
        self.model.reshape(len(results), HEADINGS if task.has_verdicts else _HEADINGS_WITHOUT_VERDICTS)
        is_sample = is_sampled(network, most)
        self._count.setText(f"{len(results):,} in a sample" if is_sample else f"{len(results):,} of {total:,}")
        self._count.setVisible(len(results) < total)  # "216 of 216" would be taken for a score.
        parts = [f"{n[True]:,} of {n.total():,} {split.label}" for split, n in tally.items() if n.total()]
        headline = f"Right: {', and '.join(parts)}" if parts else "Scoring…" if most == 0 else "No such items"
        if results and not task.has_verdicts:
            unseen = [result.row for result in results if task.unseen[result.row]]
            remark = task.remark(network, np.array(unseen or [result.row for result in results]))
            headline = f"In {'unseen' if unseen else 'trained'} sentences, {remark}"
        self._frame = Frame(f"{headline} (in a sample)" if is_sample and parts else headline, task.key)
        self._note.setText(task.key)
        self._note.setVisible(bool(task.key))

    def _choose(self) -> None:
        chosen = self.table.selectionModel().selectedRows()
        if chosen and not self._is_refreshing:
            self._point_at(self.model.results[chosen[0].row()])
