"""Drawings of the data: a sentence, a tree, and a tree of clusters."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF

from raamsim.analysis.geometry import Join
from raamsim.data.trees import Path, Structure, leaves, nodes
from raamsim.gui.drawing.painter import CENTRE, SMALL, FigurePainter


def draw_sentence(painter: FigurePainter, rect: QRectF, words: Structure, marked: Path | None, colour: str) -> None:
    """The words in boxes, on as many lines as they need."""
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


def draw_clusters(
    painter: FigurePainter, joins: Sequence[Join], point: Callable[[float, float], QPointF], width: float
) -> None:
    """`point` says where a place among the leaves lies, at a height."""
    lines = []
    for height, first, second in joins:
        corners = point(*first), point(first[0], height), point(second[0], height), point(*second)
        lines += [QLineF(start, end) for start, end in pairwise(corners)]
    painter.lines(lines, painter.theme.ink, width * painter.pixel)


def draw_tree(painter: FigurePainter, rect: QRectF, tree: Structure, marked: Path | None, colour: str) -> None:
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
