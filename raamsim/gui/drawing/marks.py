"""Drawings that mean the same in every picture: tiles, arrows, bars, ticks, heat maps and cluster trees."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen, QPolygonF

from raamsim.analysis.geometry import Join
from raamsim.engine.layers import Floats
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, SMALL, FigurePainter, band, cell_at, cut, tinted
from raamsim.gui.drawing.theme import Theme

_BEST_ASPECT = 1.6  # Columns for each row.
_WIDEST_ASPECT = 3
# A pattern that fills no grid, such as one of 5 units, is a single row if it is no longer than this.
_LONGEST_ROW = 7


@cache
def tile_shape(size: int) -> tuple[int, int]:
    """Return a tile's rows and columns: 5 by 8 for 40 units. If `size` fills no grid, the last row is short."""
    grids = [(rows, size // rows) for rows in range(2, math.isqrt(size) + 1) if size % rows == 0]
    grids = [(rows, columns) for rows, columns in grids if columns <= rows * _WIDEST_ASPECT]
    if grids and size > 4:
        return min(grids, key=lambda grid: abs(math.log(grid[1] / grid[0] / _BEST_ASPECT)))
    if size <= _LONGEST_ROW:
        return 1, size
    columns = math.ceil(math.sqrt(size * _BEST_ASPECT))
    return math.ceil(size / columns), columns


def fitted_tile(room: QRectF, size: int) -> QRectF:
    """Return the largest tile with square cells that fits, in the middle of the room."""
    rows, columns = tile_shape(size)
    cell = min(room.width() / columns, room.height() / rows)
    tile = QRectF(0, 0, columns * cell, rows * cell)
    tile.moveCenter(room.center())
    return tile


def draw_tile(
    painter: FigurePainter,
    rect: QRectF,
    pattern: Floats,
    colour: str,
    is_bold: bool = False,
    limit: float | None = None,
    name: str = "",
) -> None:
    """Draw a pattern's cells in `rect`, and a frame just outside it. With a `limit`, the values are signed.

    A tile with a `name` has a tooltip, which gives each unit's value.
    """
    gap = min(max(rect.height() * 0.05, 1.5), 4 * painter.pixel)
    frame = rect.adjusted(-gap, -gap, gap, gap)
    painter.box(frame, painter.theme.canvas, colour, gap * (0.9 if is_bold else 0.6) + 0.5, gap * 1.5)
    draw_cells(painter, rect, pattern, tile_shape(len(pattern))[1], limit)
    if name:
        painter.spot(rect, partial(unit_tip, rect, pattern, f"{name}, unit"))


def draw_cells(painter: FigurePainter, rect: QRectF, pattern: Floats, columns: int, limit: float | None = None) -> None:
    """Draw a pattern in rows of so many cells. The last row may be short."""
    full_rows, extra = divmod(len(pattern), columns)
    height = rect.height() / (full_rows + bool(extra))
    painter.cells(band(rect, 0, full_rows * height), np.reshape(pattern[: full_rows * columns], (-1, columns)), limit)
    if extra:
        last_row = QRectF(rect.left(), rect.bottom() - height, rect.width() * extra / columns, height)
        painter.cells(last_row, pattern[-extra:], limit)


def unit_tip(tile: QRectF, pattern: Floats, name: str, point: QPointF) -> str:
    """Return the number and the value of the unit under a point of a tile, after a name for it."""
    shape = tile_shape(len(pattern))
    row, column = cell_at(tile, shape, point)
    unit = min(row * shape[1] + column, len(pattern) - 1)
    return f"{name} {unit + 1}: {pattern[unit]:.3f}"


TICK, CROSS = "✓", "✗"
_HEAD_LENGTH = 4.2  # In widths of the line.
_HEAD_ANGLE = 26


def verdict(theme: Theme, is_right: bool) -> tuple[str, str]:
    """Return the sign and the colour for right or for wrong."""
    return (TICK, theme.good) if is_right else (CROSS, theme.bad)


def around(centre: QPointF, radius: float) -> QRectF:
    """Return the square round a circle."""
    return QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)


def draw_disc(painter: FigurePainter, centre: QPointF, radius: float, letter: str, colour: str) -> None:
    """Draw one use of a small network, such as E for an encoder. The same letter means the same weights."""
    disc = around(centre, radius)
    painter.box(disc, colour, radius=radius)
    size = radius * (1.4 if len(letter) == 1 else 1.1) / painter.em
    painter.text(disc, letter, CENTRE, painter.theme.canvas, round(size, 2), bold=True)


def draw_flow(painter: FigurePainter, points: Sequence[QPointF], colour: str, width: float) -> None:
    """Draw an arrow through the points, along which a pattern goes."""
    qt, tip = painter.qt, points[-1]
    length, backward = width * _HEAD_LENGTH, QLineF(tip, points[-2]).angle()
    barbs = [tip + QLineF.fromPolar(length, backward + turn).p2() for turn in (-_HEAD_ANGLE, _HEAD_ANGLE)]
    painter.polygon([tip, *barbs], colour)
    qt.setPen(QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin))
    qt.drawPolyline(QPolygonF([*points[:-1], (barbs[0] + barbs[1]) / 2]))


def eased(share: float) -> float:
    """Return how far a pattern has travelled after this share of the time. It starts and stops gently."""
    return share * share * (3 - 2 * share)


def along(points: list[QPointF], share: float) -> QPointF:
    """Return the point that is this share of the way along a line with corners."""
    legs = [QLineF(start, end) for start, end in pairwise(points)]
    to_go = share * sum(leg.length() for leg in legs)
    for leg in legs:
        if to_go < leg.length():
            return leg.pointAt(to_go / leg.length())
        to_go -= leg.length()
    return points[-1]


def draw_bar(painter: FigurePainter, track: QRectF, share: float, colour: str) -> None:
    """Draw a track, with this share of it filled from the left."""
    painter.box(track, painter.theme.window, radius=2)
    if share > 0:
        painter.box(cut(track, right=track.width() * (1 - min(share, 1))), colour, radius=2)


class Bar(NamedTuple):
    """One row of a list of bars. `text` gives its value, and a grey `remark` stands beside the bar."""

    name: str
    share: float
    text: str
    colour: str
    is_bold: bool = True
    remark: str = ""


def draw_bars(painter: FigurePainter, rect: QRectF, bars: Sequence[Bar], most: float = 2) -> None:
    """Draw as many rows as fit, each with its name and its value on a pale bar. The text grows up to size `most`."""
    texts = [f"{bar.name}   {bar.text}   {bar.remark}" for bar in bars]
    tallest = rect.height() / len(bars) / painter.em / 1.3
    painter = painter.scaled(painter.fitting_size(texts, rect.width(), min(tallest, most), least=0.75))
    em = painter.em
    remarks = max(painter.width(f"  {bar.remark}", SMALL) if bar.remark else 0 for bar in bars)
    pitch = min(max(rect.height() / len(bars), em * 1.05), em * 2.2)
    for at, bar in enumerate(bars[: int(rect.height() / pitch + 0.01)]):
        line = band(rect, at * pitch, pitch * 0.85)
        track = cut(line, right=remarks)
        draw_bar(painter, track, bar.share, tinted(bar.colour, 0.4))
        words = cut(track, em * 0.3, 0, em * 0.3)
        painter.quote(cut(words, right=painter.width(f" {bar.text}", bold=True)), bar.name)
        painter.text(words, bar.text, RIGHT, bold=bar.is_bold)
        painter.note(line, bar.remark, RIGHT)


def draw_matrix(
    painter: FigurePainter, rect: QRectF, values: np.ndarray, limit: float, rows: Sequence[str], columns: Sequence[str]
) -> QRectF:
    """Draw signed values as a heat map, with as many names and numbers as fit. Return the rectangle of its cells."""
    em, muted = painter.em, painter.theme.muted
    margin = min(max(painter.width(name, SMALL) for name in rows) + em * 0.5, rect.width() * 0.6)
    grid = cut(rect, margin, em * 1.1)
    width, height = grid.width() / len(columns), grid.height() / len(rows)
    painter.cells(grid, values, limit)
    for row in range(0, len(rows), math.ceil(em * 0.9 / height)):
        line = QRectF(rect.left(), grid.top() + (row + 0.5) * height - em / 2, margin - em * 0.3, em)
        painter.quote(line, rows[row], RIGHT, muted, SMALL)
    every = math.ceil(min(max(painter.width(name, SMALL) for name in columns) + 4, em * 4) / width)
    for column in range(0, len(columns) - every + 1, every):
        line = QRectF(grid.left() + column * width, rect.top(), width * every - 3, em)
        painter.quote(line, columns[column], CENTRE if every == 1 else LEFT, muted, SMALL)
    if height > em and width > painter.width(f"-{np.abs(values).max():.2f} "):
        for (row, column), value in np.ndenumerate(values):
            cell = QRectF(grid.left() + column * width, grid.top() + row * height, width, height)
            painter.text(cell, f"{value:.2f}", CENTRE, painter.theme.ink_on(abs(value) / limit - 0.15))
    return grid


class Leaf(NamedTuple):
    """One line of a cluster tree: a text, a grey note before it, and what the mouse does there."""

    text: str
    note: str
    colour: str
    is_lit: bool = False
    click: Callable[[QPointF], object] | None = None


def draw_clusters(painter: FigurePainter, rect: QRectF, rows: Sequence[Leaf], joins: Sequence[Join]) -> None:
    """Draw a cluster tree, with its leaves at the left. If it is too tall, its two branches stand side by side."""
    size, parts = painter.legible(SMALL), [range(len(rows))]
    if joins and len(rows) * painter.em * size * 0.9 > rect.height():
        by_top = {((first[0] + second[0]) / 2, height): max(first, second) for height, first, second in joins}
        last = min(joins[-1][1:])
        while last in by_top:  # Follow the upper branch down to its last leaf.
            last = by_top[last]
        parts = [range(int(last[0]) + 1), range(int(last[0]) + 1, len(rows))]
        joins = joins[:-1]
    pitch = min(rect.height() / max(map(len, parts)), painter.em * 1.8)
    size, width = max(min(pitch / painter.em, painter.word_size * 1.1), SMALL), rect.width() / len(parts)
    notes = max(painter.width(row.note, SMALL) for row in rows) + painter.em / 2
    if notes > width * 0.45:  # The items matter more than their notes.
        notes, rows = 0, [row._replace(note="") for row in rows]
    names = notes + min(max(painter.width(row.text, size) for row in rows) + painter.em / 2, width * 0.5)
    scale = (width - names - painter.em) / (max((join.height for join in joins), default=0) or 1)
    for number, part in enumerate(parts):
        left, top = rect.left() + number * width, rect.top() - part.start * pitch
        for at in part[:: math.ceil(painter.em * painter.legible(size) * 0.8 / pitch)]:
            row, line = rows[at], QRectF(left, top + at * pitch, names - painter.em / 4, pitch)
            painter.box(line, painter.theme.glow if row.is_lit else "", radius=3)
            painter.quote(cut(line, right=line.width() - notes), row.note, colour=painter.theme.muted, size=SMALL)
            painter.quote(cut(line, notes), row.text, RIGHT, row.colour, size)
            painter.spot(line, None, row.click)
        for height, first, second in (join for join in joins if int(join[1][0]) in part):
            corners = first, (first[0], height), (second[0], height), second
            points = [QPointF(left + names + far * scale, top + (place + 0.5) * pitch) for place, far in corners]
            painter.lines([QLineF(*ends) for ends in pairwise(points)], painter.theme.ink, 1.4 * painter.pixel)
