"""Families as a picture: a row for each generation, squares for men and rounded boxes for women."""

import math
from collections.abc import Collection, Sequence
from statistics import fmean

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPolygonF

from raamsim.gui.drawing.fitting import filling, panels
from raamsim.gui.drawing.frame import Entry
from raamsim.gui.drawing.marks import around, draw_flow
from raamsim.gui.drawing.painter import CENTRE, FigurePainter
from raamsim.gui.drawing.theme import Theme
from raamsim.gui.kinds.allen.taxonomy_picture import draw_untold_ring, exception_colour, untold_colour
from raamsim.models.allen.family import Member

# Lengths, in lines of text.
_WIDEST_NAME = 6
_PADDING, _GAP = 0.55, 0.5
_BOX_HEIGHT = 1.5
_LEAST_PITCH, _MOST_PITCH = 3.4, 7
_TITLE = 1.3
_LARGEST = 2.2
_LABEL_SIZE = 0.85
# How far an arrow's middle may stand from the straight line, in the order of preference.
_BENDS = 0, 0.7, -0.7, 1.9, -1.9, 2.6, -2.6, 4, -4
_CURVE_POINTS, _FEWEST_POINTS = 20, 8
_HALVINGS = 9
_STAR = "★"


class FamilyPicture:
    """Where everyone lies. `painter` is scaled so that the picture fills its rectangle."""

    def __init__(self, painter: FigurePainter, rect: QRectF, members: Sequence[Member]) -> None:
        self.members, self._rect = members, rect
        self._families: dict[str, list[Member]] = {}
        for member in members:
            self._families.setdefault(member.family, []).append(member)
        seats = {family: _seats(people) for family, people in self._families.items()}
        box_width = min(max(painter.width(m.word, 1, True) for m in members) / painter.em, _WIDEST_NAME) + _PADDING
        columns = max(max(places.values()) for places in seats.values()) + 1
        rows = max(member.generation for member in members) + 1
        width, height = columns * (box_width + _GAP) + _GAP, rows * _LEAST_PITCH + _TITLE
        cells = panels(rect, len(seats), width, height)
        self.painter = filling(painter, cells[0], width, height, painter.word_size if painter.is_slide else _LARGEST)
        em = self.painter.em
        step = min((cells[0].width() - _GAP * em) / columns, (box_width + (5 if painter.is_slide else 3)) * em)
        self._pitch = min((cells[0].height() - _TITLE * em) / rows, _MOST_PITCH * em)
        self.boxes: dict[str, QRectF] = {}
        self._panels: dict[str, QRectF] = {}
        for panel, (family, people) in zip(cells, self._families.items(), strict=True):
            self._panels[family] = panel.adjusted(2, 2, -2, -2)
            for member in people:
                x = (seats[family][member.person.name] - (columns - 1) / 2) * step
                y = (member.generation - (rows - 1) / 2) * self._pitch + _TITLE * em / 2
                box = self.boxes[member.word] = QRectF(0, 0, box_width * em, _BOX_HEIGHT * em)
                box.moveCenter(panel.center() + QPointF(x, y))
        self._labels: list[QRectF] = []

    def draw_ties(self) -> None:
        """Each family's panel, and the lines of marriage and descent."""
        painter, theme = self.painter, self.painter.theme
        for family, people in self._families.items():
            panel = self._panels[family]
            painter.box(panel, outline=theme.rule, radius=painter.em * 0.3)
            title = QRectF(panel.left() + painter.em * 0.4, panel.top(), panel.width() / 2, _TITLE * painter.em)
            painter.quote(title, f"family {family}", colour=theme.muted, size=_LABEL_SIZE)
            painter.lines(self._ties(people), theme.muted, max(painter.em * 0.055, 1))

    def draw_person(self, member: Member, fill: str = "", ink: str = "") -> None:
        painter, box = self.painter, self.boxes[member.word]
        painter.box(
            box, fill or painter.theme.canvas, painter.theme.muted, 1.2 * painter.pixel, self._radius(member, box)
        )
        painter.quote(box, member.word, CENTRE, ink, bold=True)

    def draw_notes(self, exceptions: Collection[str], unasked: Collection[str]) -> None:
        """A star on each person who differs, and dashes round each who is never asked about."""
        painter, reach = self.painter, self.painter.em * 0.2
        for word, box in self.boxes.items():
            if word in unasked:
                draw_untold_ring(painter, box.adjusted(-reach, -reach, reach, reach))
            if word in exceptions:
                badge = around(box.topLeft() - QPointF(0, reach), painter.em * 0.52)
                painter.box(badge, exception_colour(painter.theme), radius=badge.width() / 2)
                painter.text(badge, _STAR, CENTRE, painter.theme.canvas, _LABEL_SIZE)

    def draw_ring(self, member: Member, colour: str, thickness: float) -> None:
        """Behind the person, who is drawn next. `thickness` is in lines of text."""
        reach = thickness * self.painter.em
        ring = self.boxes[member.word].adjusted(-reach, -reach, reach, reach)
        self.painter.box(ring, colour, radius=self._radius(member, ring) or reach / 2)

    def draw_arrows(self, arrows: Sequence[tuple[str, str, str, str]]) -> None:
        """Each has the people at its start and its end, a label and a colour. They bend to keep clear of the names."""
        painter, em, labelled = self.painter, self.painter.em, []
        for start, end, text, colour in arrows:
            size = painter.width(text, _LABEL_SIZE, True) + em * 0.5, em * 1.05
            ways = []
            for bend in _BENDS:
                points, middle, outward = self._curve(start, end, bend * em)
                label = QRectF(0, 0, *size)
                label.moveCenter(middle)
                # On the arrow if it is long enough to show, or else beside it.
                ways += [(points, label), (points, label.translated(outward.x() * size[0], outward.y() * size[1]))]
            points, label = min(ways, key=lambda way: self._clutter(*way))
            self._labels.append(label)
            if len(points) > 1:
                draw_flow(painter, points, colour, em * 0.13)
            labelled.append((label, text, colour))
        for label, text, colour in labelled:
            painter.box(label, colour, radius=em * 0.3)
            painter.text(label, text, CENTRE, painter.theme.canvas, _LABEL_SIZE, bold=True)

    def _radius(self, member: Member, box: QRectF) -> float:
        return box.height() / 2 if member.person.gender == "female" else 0

    def _ties(self, people: list[Member]) -> list[QLineF]:
        centres = {member.person.name: self.boxes[member.word].center() for member in people}
        couples = [sorted((m.person.name, m.person.spouse)) for m in people if m.person.spouse]
        lines = [QLineF(centres[one], centres[other]) for one, other in couples]
        broods: dict[tuple[str, ...], list[QPointF]] = {}
        for person in (member.person for member in people if member.person.parents):
            broods.setdefault(tuple(sorted(person.parents)), []).append(centres[person.name])
        for number, (parents, children) in enumerate(broods.items()):
            origins = [centres[parent] for parent in parents]
            if list(parents) in couples:
                origins = [(origins[0] + origins[1]) / 2]
            elif len(origins) == 2:
                # Off centre, or it might run into the line of whoever stands beneath.
                origins = [origin + QPointF(self.painter.em * 0.5, 0) for origin in origins]
            # Neighbouring broods hang at different heights, so that their lines don't run together.
            y = max(origin.y() for origin in origins) + self._pitch * (0.46, 0.54, 0.62)[number % 3]
            ends = origins + children
            lines += [QLineF(end, QPointF(end.x(), y)) for end in ends]
            lines.append(QLineF(min(end.x() for end in ends), y, max(end.x() for end in ends), y))
        return lines

    def _curve(self, start: str, end: str, bend: float) -> tuple[list[QPointF], QPointF, QPointF]:
        """The part of a curve that is outside both people, its middle, and a step outward from there."""
        reach = self.painter.em * 0.2
        first, last = (self.boxes[word].adjusted(-reach, -reach, reach, reach) for word in (start, end))
        normal = QLineF(first.center(), last.center()).normalVector().unitVector()
        across = normal.p2() - normal.p1()
        control = (first.center() + last.center()) / 2 + across * (2 * bend)

        def along(share: float) -> QPointF:
            rest = 1 - share
            return first.center() * rest**2 + control * (2 * share * rest) + last.center() * share**2

        def edge(box: QRectF, inside: float) -> float:
            """How far along the curve crosses the edge of the box, found by halving."""
            outside = 0.5
            for _ in range(_HALVINGS):
                halfway = (inside + outside) / 2
                inside, outside = (halfway, outside) if box.contains(along(halfway)) else (inside, halfway)
            return outside

        points = [along(share) for share in np.linspace(edge(first, 0), edge(last, 1), _CURVE_POINTS).tolist()]
        # The head needs a straight stretch of its own.
        shaft = [point for point in points[:-1] if QLineF(point, points[-1]).length() > reach * 3]
        return shaft + points[-1:], along(0.5), across * math.copysign(0.65, bend)

    def _clutter(self, points: list[QPointF], label: QRectF) -> float:
        """How badly an arrow and its label cover what is there, or the label covers its own arrow."""
        bounds = QPolygonF(points).boundingRect().united(label)
        near = [box for box in (*self.boxes.values(), *self._labels) if box.intersects(bounds)]
        crossed = sum(box.contains(point) for box in near for point in points)
        covered = sum(box.intersects(label) for box in near) + (not self._rect.contains(label))
        room = self.painter.em * 0.2
        halo = label.adjusted(-room, -room, room, room)
        is_hidden = len(points) < _FEWEST_POINTS or any(map(halo.contains, points[-2:]))
        return covered * _CURVE_POINTS + is_hidden * _CURVE_POINTS / 2 + crossed


def notes_key(theme: Theme, exceptions: Collection[str], unasked: Collection[str]) -> list[Entry]:
    """For those of `draw_notes`'s marks that are in use."""
    entries = [Entry(_STAR, exception_colour(theme), "differs in this family")] if exceptions else []
    if unasked:
        entries.append(Entry("dashes", untold_colour(theme), "never asked about in training"))
    return entries


def _seats(people: list[Member]) -> dict[str, float]:
    """Each name's place across, from 0 and at least 1 apart.

    The fullest generation is evenly spaced. The others stand as near as they can to their parents or children.
    """
    parents = {member.person.name: member.person.parents for member in people}
    children = {name: [child for child in parents if name in parents[child]] for name in parents}
    rows: list[list[list[str]]] = []
    seats: dict[str, float] = {}
    for generation in sorted({member.generation for member in people}):
        rows.append(_households([member for member in people if member.generation == generation]))
        _seat_row(rows[-1], parents, seats)
    fullest = max(range(len(rows)), key=lambda at: sum(map(len, rows[at])))
    names = [name for household in rows[fullest] for name in household]
    seats = {name: float(at) for at, name in enumerate(names)}
    for row in reversed(rows[:fullest]):
        _seat_row(row, children, seats, len(names))
    for row in rows[fullest + 1 :]:
        _seat_row(row, parents, seats, len(names))
    return seats


def _households(people: list[Member]) -> list[list[str]]:
    """Couples and single people, in the tree's order."""
    spouses = {member.person.name: member.person.spouse for member in people if member.person.spouse}
    spouses |= {spouse: name for name, spouse in spouses.items()}
    households: list[list[str]] = []
    for name in (member.person.name for member in people):
        if not any(name in household for household in households):
            households.append([name, spouses[name]] if name in spouses else [name])
    return households


def _seat_row(
    row: list[list[str]], relatives: dict[str, list[str]], seats: dict[str, float], width: float = math.inf
) -> None:
    """Sort the households by where their seated relatives are, and seat them as near to those as there is room."""

    def pull(names: list[str]) -> float | None:
        places = [seats[relative] for name in names for relative in relatives[name] if relative in seats]
        return fmean(places) if places else None

    for household in row:
        first, last = pull(household[:1]), pull(household[-1:])
        if first is not None and last is not None and first > last:
            household.reverse()
    row.sort(key=lambda household: (pull(household) is None, pull(household) or 0))
    # Brothers and sisters are pulled to one place, and spread out evenly round it.
    wishes = [(name, pull(household)) for household in row for name in household]
    left = -1.0
    for at, (name, wish) in enumerate(wishes):
        sharing = sum(other == wish for _, other in wishes)
        start = 0 if wish is None else wish - (sharing - 1) / 2
        left = seats[name] = min(max(start, left + 1), width - (len(wishes) - at))
