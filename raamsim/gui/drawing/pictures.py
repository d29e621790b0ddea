"""Drawings of the data: a sentence, a tree, a family and a taxonomy."""

from collections.abc import Collection

from PySide6.QtCore import QLineF, QPointF, QRectF

from raamsim.data.family import FamilyTree, Member
from raamsim.data.taxonomy import Taxonomy
from raamsim.data.trees import Path, Structure, leaves, nodes
from raamsim.gui.drawing.painter import CENTRE, SMALL, FigurePainter


def draw_sentence(painter: FigurePainter, rect: QRectF, words: Structure, marked: Path | None, colour: str) -> None:
    """The words in boxes, on as many lines as they need."""
    for size in (1.15, 1, SMALL, 0.7, 0.55):
        height, x, y, boxes = painter.em * size * 1.35, 0.0, 0.0, []
        for word in words:
            width = min(painter.width(str(word), size, True) + painter.em * 0.6, rect.width())
            if x + width > rect.width():
                x, y = 0, y + height + 3
            boxes.append(QRectF(rect.left() + x, rect.top() + y, width, height))
            x += width + 4
        if y + height <= rect.height():
            break
    for at, (word, box) in enumerate(zip(words, boxes, strict=True)):
        if box.bottom() <= rect.bottom() + 1:
            is_marked = marked == (at,)
            painter.box(
                box, painter.theme.glow if is_marked else "", colour if is_marked else painter.theme.rule, 1.4, 4
            )
            painter.quote(box, str(word), CENTRE, "", size, is_marked)


def draw_tree(painter: FigurePainter, rect: QRectF, tree: Structure, marked: Path | None, colour: str) -> None:
    words, inner = leaves(tree), dict(nodes(tree))
    widths = [painter.width(word, 1, True) + painter.em * 0.5 for word in words]
    size = min(1.1, rect.width() / sum(widths))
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
        points[path] = QPointF(left + width / 2, rect.top() + 5 + len(path) * pitch)
        left += width
    for path, node in inner.items():
        children = [points[(*path, n)] for n in range(len(node))]
        points[path] = QPointF((children[0].x() + children[-1].x()) / 2, rect.top() + 5 + len(path) * pitch)
        is_within = marked is not None and path[: len(marked)] == marked
        edges = [QLineF(points[path], child) for child in children]
        painter.lines(
            edges, colour if is_within or marked is None else painter.theme.muted, 3 if path == marked else 1.4
        )
    for path in inner:
        radius = 6 if path == marked else 3
        dot = QRectF(points[path].x() - radius, points[path].y() - radius, 2 * radius, 2 * radius)
        painter.box(dot, colour if path == marked else painter.theme.muted, radius=radius)
    for path, word, width in zip(tips, words, widths, strict=True):
        box = QRectF(points[path].x() - width * size / 2, points[path].y(), width * size, painter.em * size)
        if path[:-1] == marked:
            painter.box(box, painter.theme.glow, radius=3)
        painter.text(box, word, CENTRE, "", round(size, 2), path[:-1] == marked)


def draw_world(
    painter: FigurePainter,
    rect: QRectF,
    world: FamilyTree | Taxonomy,
    named: Collection[str] = (),
    answers: Collection[str] = (),
    objects: int = 10,
) -> None:
    """Words of the question are highlighted, and answers ringed."""

    def name(centre: QPointF, word: str, room: float, is_round: bool = True, size: float = SMALL) -> None:
        size = round(min(size, (room - 6) / painter.width(word, 1, True)), 2) if room > 12 else 0.3
        width, height = painter.width(word, size, True) + 6, painter.em * size + 2
        box, theme = QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height), painter.theme
        outline, thickness = (theme.colour(1), 2.6) if word in answers else (theme.muted, 1)
        radius = height / 2 if is_round else 0
        painter.box(box, theme.glow if word in named else theme.canvas, outline, thickness, radius)
        painter.text(box, word, CENTRE, "", size, word in named or word in answers)

    if isinstance(world, Taxonomy):
        width = rect.width() / len(world.categories)
        pitch = min(rect.height() / (2 + max(len(c.objects[:objects]) for c in world.categories)), painter.em * 2)
        for at, category in enumerate(world.categories):
            words = [category.feature, category.name, *category.objects[:objects]]
            points = [
                QPointF(rect.left() + (at + 0.5) * width, rect.top() + (n + 0.5) * pitch) for n in range(len(words))
            ]
            aside = QPointF(min(width * 0.47, painter.em * 2.8), 0)
            branches = [QLineF(point - aside, point) for point in points[1:]]
            trunk = QLineF(points[1] - aside, points[-1] - aside)
            painter.lines([QLineF(*points[:2]), trunk, *branches], painter.theme.muted)
            for number, (point, word) in enumerate(zip(points, words, strict=True)):
                name(
                    point, word, width * 0.9, number != 1, min(1.0 if number == 1 else SMALL, (pitch - 4) / painter.em)
                )
        return
    width = rect.width() / len(world.families)
    for at, family in enumerate(world.families):
        members = [member for member in world.members() if member.family == family]
        family_rect = QRectF(rect.left() + at * width + 4, rect.top(), width - 8, rect.height())
        places, room = _family_places(members, family_rect, painter.em)
        painter.lines(_family_lines(world, places), painter.theme.muted, 1.2)
        for member in members:
            name(places[member.person.name], member.word, room, member.person.gender == "female", 1)


def _family_places(members: list[Member], rect: QRectF, em: float) -> tuple[dict[str, QPointF], float]:
    """A row for each generation, in the tree's order but with spouses side by side."""
    rows: dict[int, list[str]] = {}
    for member in members:
        person, names = member.person, rows.setdefault(member.generation, [])
        married = [m.person.name for m in members if m.person.spouse == person.name]
        names += [n for n in [person.name, person.spouse, *married] if n and n not in names]
    pitch = min(rect.height() / len(rows), em * 5)
    places = {
        name: QPointF(rect.left() + (at + 0.5) * rect.width() / len(names), rect.top() + (tier + 0.5) * pitch)
        for tier, names in rows.items()
        for at, name in enumerate(names)
    }
    return places, rect.width() / max(map(len, rows.values())) - 6


def _family_lines(tree: FamilyTree, places: dict[str, QPointF]) -> list[QLineF]:
    lines = [QLineF(places[one], places[other]) for one, other in tree.couples()]
    for person in (person for person in tree.people if person.parents):
        origin, child = (places[person.parents[0]] + places[person.parents[-1]]) / 2, places[person.name]
        y = (origin.y() + child.y()) / 2
        corners = [origin, QPointF(origin.x(), y), QPointF(child.x(), y), child]
        lines += [QLineF(corners[n], corners[n + 1]) for n in range(3)]
    return lines
