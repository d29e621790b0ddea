"""Drawings that mean the same in every picture: tiles, arrows, bars, ticks and crosses, sentences and trees."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen, QPolygonF

from raamsim.analysis.geometry import Join
from raamsim.data.trees import Path, Structure, leaves, nodes
from raamsim.engine.layers import Floats
from raamsim.gui.drawing.painter import CENTRE, RIGHT, SMALL, FigurePainter, band, cell_at, cut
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
) -> None:
    """Draw a pattern's cells in `rect`, and a frame just outside it. With a `limit`, the values are signed."""
    gap = min(max(rect.height() * 0.05, 1.5), 4 * painter.pixel)
    frame = rect.adjusted(-gap, -gap, gap, gap)
    painter.box(frame, painter.theme.canvas, colour, gap * (0.9 if is_bold else 0.6) + 0.5, gap * 1.5)
    draw_cells(painter, rect, pattern, tile_shape(len(pattern))[1], limit)


def draw_cells(painter: FigurePainter, rect: QRectF, pattern: Floats, columns: int, limit: float | None = None) -> None:
    """Draw a pattern in rows of so many cells. The last row may be short."""
    full_rows, extra = divmod(len(pattern), columns)
    height = rect.height() / (full_rows + bool(extra))
    painter.cells(band(rect, 0, full_rows * height), np.reshape(pattern[: full_rows * columns], (-1, columns)), limit)
    if extra:
        last_row = QRectF(rect.left(), rect.bottom() - height, rect.width() * extra / columns, height)
        painter.cells(last_row, pattern[-extra:], limit)


def unit_at(rect: QRectF, size: int, point: QPointF) -> int:
    """Return the number of the unit under a point of a tile."""
    shape = tile_shape(size)
    row, column = cell_at(rect, shape, point)
    return min(row * shape[1] + column, size - 1)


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
    qt.setPen(Qt.PenStyle.NoPen)
    qt.setBrush(QColor(colour))
    qt.drawPolygon(QPolygonF([tip, *barbs]))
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


def draw_sentence(painter: FigurePainter, rect: QRectF, words: Structure, marked: Path | None, colour: str) -> None:
    """Draw the words in boxes, on as many lines as they need, and light up the marked one."""
    for size in (1.15, 1, SMALL, 0.7, 0.55):
        height, x, y, boxes = painter.em * painter.legible(size) * 1.35, 0.0, 0.0, []
        for word in words:
            width = min(painter.width(str(word), size, True) + painter.em * 0.6, rect.width())
            if x + width > rect.width():
                x, y = 0, y + height + 3 * painter.pixel
            boxes.append(QRectF(rect.left() + x, rect.top() + y, width, height))
            x += width + 4 * painter.pixel
        if y + height <= rect.height():
            break
    for at, (word, box) in enumerate(zip(words, boxes, strict=True)):
        if box.bottom() <= rect.bottom() + 1:
            is_marked = marked == (at,)
            painter.box(
                box,
                painter.theme.glow if is_marked else "",
                colour if is_marked else painter.theme.rule,
                1.4,
                4 * painter.pixel,
            )
            painter.quote(box, str(word), CENTRE, "", size, is_marked)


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


def draw_tree(painter: FigurePainter, rect: QRectF, tree: Structure, marked: Path | None, colour: str) -> None:
    """Draw a tree with its root at the top, and light up the marked node."""
    words, inner = leaves(tree), dict(nodes(tree))
    widths = [painter.width(word, 1, True) + painter.em * 0.5 for word in words]
    size, pixel = painter.legible(min(1.1, rect.width() / sum(widths))), painter.pixel
    stretch = min(rect.width() / sum(widths), 2.2)
    depth = max(map(len, inner)) + 1
    pitch = min((rect.height() - painter.em * 1.5) / depth, painter.em * 2)
    left = rect.center().x() - sum(widths) * stretch / 2
    points: dict[Path, QPointF] = {}
    tips: list[Path] = []
    for path, node in inner.items():
        tips += [(*path, number) for number, child in enumerate(node) if isinstance(child, str)]
    tips.sort()
    for path, word_width in zip(tips, widths, strict=True):
        width = word_width * stretch
        points[path] = QPointF(left + width / 2, rect.top() + 5 * pixel + len(path) * pitch)
        left += width
    for path, node in inner.items():
        children = [points[(*path, n)] for n in range(len(node))]
        points[path] = QPointF((children[0].x() + children[-1].x()) / 2, rect.top() + 5 * pixel + len(path) * pitch)
        is_within = marked is not None and path[: len(marked)] == marked
        edges = [QLineF(points[path], child) for child in children]
        painter.lines(
            edges,
            colour if is_within or marked is None else painter.theme.muted,
            (3 if path == marked else 1.4) * pixel,
        )
    for path in inner:
        radius = (6 if path == marked else 3) * pixel
        dot = QRectF(points[path].x() - radius, points[path].y() - radius, 2 * radius, 2 * radius)
        painter.box(dot, colour if path == marked else painter.theme.muted, radius=radius)
    for path, word, width in zip(tips, words, widths, strict=True):
        room = width * min(size, stretch)
        box = QRectF(points[path].x() - room / 2, points[path].y(), room, painter.em * size)
        if path[:-1] == marked:
            painter.box(box, painter.theme.glow, radius=3)
        painter.quote(box, word, CENTRE, "", round(size, 2), path[:-1] == marked)
