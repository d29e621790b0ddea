"""The picture of a family tree, and the view that shows a question and the network's answer on it."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import product
from statistics import fmean
from textwrap import shorten
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPolygonF

from raamsim.data.text import excerpt
from raamsim.gui.drawing.fitting import filling, panels
from raamsim.gui.drawing.frame import Entry, Frame, Verdict
from raamsim.gui.drawing.marks import around, draw_flow, verdict
from raamsim.gui.drawing.painter import CENTRE, FigurePainter
from raamsim.gui.drawing.theme import Theme, colour_scale, theme
from raamsim.gui.kinds.allen.base import AllenView, draw_untold_ring, exception_colour, untold_colour
from raamsim.gui.panels.panel import Table
from raamsim.models.allen.family import Member, Phrase, spouses, unasked_people
from raamsim.models.allen.kinship import Kinship, plain_word
from raamsim.models.common.network import Query
from raamsim.models.registry import narrator_of

# Lengths, in lines of text.
_WIDEST_NAME = 6
_PADDING, _GAP, _MOST_GAP = 0.55, 0.5, 4
_BOX_HEIGHT = 1.5
_LEAST_PITCH, _MOST_PITCH = 3.4, 7
_TITLE = 1.3
# Sizes of text, against the ordinary size.
_LARGEST, _LABEL_SIZE, _LEAST_NAME_SIZE = 2.2, 0.85, 0.8
# How far an arrow's middle may stand from the straight line, in the order of preference.
_BENDS = 0, 0.7, -0.7, 1.9, -1.9, 2.6, -2.6, 4, -4
_CURVE_POINTS, _FEWEST_POINTS = 20, 8
_HALVINGS = 9
_MOST_ARROWS = 8
_LONGEST_QUESTION, _LONGEST_LABEL = 140, 12
_TINTS = 255
_STAR = "★"
_ORDER = "①②③④⑤⑥⑦⑧⑨"  # A plain "2 father" would read as a count.


class KinArrow(NamedTuple):
    """A labelled arrow from one person to another."""

    start: str
    end: str
    label: str
    colour: str


class FamilyPicture:
    """Lays out families with a row for each generation. Men have square boxes, and women have rounded ones.

    `painter` is scaled so that the picture fills its rectangle, and `boxes` has each person's place.
    """

    def __init__(
        self, painter: FigurePainter, rect: QRectF, members: Sequence[Member], names: Mapping[str, str]
    ) -> None:
        self.members, self._rect, self.names = members, rect, names
        self._families: dict[str, list[Member]] = {}
        for member in members:
            self._families.setdefault(member.family, []).append(member)
        seats = {family: _seats(people) for family, people in self._families.items()}
        box_width = (
            min(max(painter.width(names.get(m.word, m.word), 1, True) for m in members) / painter.em, _WIDEST_NAME)
            + _PADDING
        )
        columns = max(max(places.values()) for places in seats.values()) + 1
        rows = max(member.generation for member in members) + 1
        width, height = columns * (box_width + _GAP) + _GAP, rows * _LEAST_PITCH + _TITLE
        cells = panels(rect, len(seats), width, height)
        self.painter = filling(painter, cells[0], width, height, _LARGEST)
        em = self.painter.em
        step = min((cells[0].width() - _GAP * em) / columns, (box_width + _MOST_GAP) * em)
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
        """Draw each family's panel, and the lines of marriage and descent."""
        painter, theme = self.painter, self.painter.theme
        for family, people in self._families.items():
            panel = self._panels[family]
            painter.box(panel, outline=theme.rule, radius=painter.em * 0.3)
            title = QRectF(
                panel.left() + painter.em * 0.4, panel.top(), panel.width() - painter.em, _TITLE * painter.em
            )
            painter.quote(title, f"family {family}", colour=theme.muted, size=_LABEL_SIZE)
            painter.lines(self._ties(people), theme.muted, max(painter.em * 0.055, 1))

    def draw_person(self, member: Member, fill: str = "", ink: str = "") -> None:
        painter, box = self.painter, self.boxes[member.word]
        painter.box(
            box, fill or painter.theme.canvas, painter.theme.muted, 1.2 * painter.pixel, self._radius(member, box)
        )
        painter.quote(box, self.names.get(member.word, member.word), CENTRE, ink, bold=True)

    def draw_notes(self, exceptions: Collection[str], unasked: Collection[str]) -> None:
        """Draw a star on each person who differs, and dashes round each person who is never asked about."""
        painter, reach = self.painter, self.painter.em * 0.2
        for word, box in self.boxes.items():
            if word in unasked:
                draw_untold_ring(painter, box.adjusted(-reach, -reach, reach, reach))
            if word in exceptions:
                self.draw_badge(box.topLeft(), _STAR, exception_colour(painter.theme))

    def draw_badge(self, corner: QPointF, sign: str, colour: str) -> None:
        """Draw a sign in a coloured disc, at a corner of a person's box."""
        painter = self.painter
        badge = around(corner - QPointF(0, painter.em * 0.25), painter.em * 0.52)
        painter.box(badge, colour, painter.theme.canvas, 1.5, badge.width() / 2)
        painter.text(badge, sign, CENTRE, painter.theme.canvas, _LABEL_SIZE, bold=True)

    def draw_ring(self, member: Member, colour: str, thickness: float) -> None:
        """Draw a ring for a person who is then drawn over it. `thickness` is in lines of text."""
        reach = thickness * self.painter.em
        ring = self.boxes[member.word].adjusted(-reach, -reach, reach, reach)
        self.painter.box(ring, colour, radius=self._radius(member, ring) or reach / 2)

    def draw_arrows(self, arrows: Sequence[KinArrow]) -> None:
        """Draw arrows between people. Each bends as much as it must to keep clear of the names and other labels."""
        painter, em, labelled = self.painter, self.painter.em, []
        for start, end, text, colour in arrows:
            size = painter.width(text, _LABEL_SIZE, True) + em * 0.5, em * 1.05
            ways = []
            for bend in _BENDS:
                points, middle, outward = self._curve(start, end, bend * em)
                label = QRectF(0, 0, *size)
                label.moveCenter(middle)
                # The label goes on the arrow if enough of the arrow still shows, and otherwise beside it.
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
        """Return the lines that join couples, and that join parents to their children."""
        centres = {member.person.name: self.boxes[member.word].center() for member in people}
        couples = [sorted((m.person.name, m.person.spouse)) for m in people if m.person.spouse]
        lines = [QLineF(centres[one], centres[other]) for one, other in couples]
        siblings: dict[tuple[str, ...], list[QPointF]] = {}
        for person in (member.person for member in people if member.person.parents):
            siblings.setdefault(tuple(sorted(person.parents)), []).append(centres[person.name])
        for number, (parents, children) in enumerate(siblings.items()):
            origins = [centres[parent] for parent in parents]
            if list(parents) in couples:
                origins = [(origins[0] + origins[1]) / 2]
            elif len(origins) == 2:
                # The line starts off centre, or it might run into the line of whoever stands beneath.
                origins = [origin + QPointF(self.painter.em * 0.5, 0) for origin in origins]
            # Neighbouring sets of children hang at different heights, so that their lines don't run together.
            y = max(origin.y() for origin in origins) + self._pitch * (0.46, 0.54, 0.62)[number % 3]
            ends = origins + children
            lines += [QLineF(end, QPointF(end.x(), y)) for end in ends]
            lines.append(QLineF(min(end.x() for end in ends), y, max(end.x() for end in ends), y))
        return lines

    def _curve(self, start: str, end: str, bend: float) -> tuple[list[QPointF], QPointF, QPointF]:
        """Return the part of a curve that is outside both people, its middle, and a step outward from there."""
        reach = self.painter.em * 0.2
        first, last = (self.boxes[word].adjusted(-reach, -reach, reach, reach) for word in (start, end))
        normal = QLineF(first.center(), last.center()).normalVector().unitVector()
        across = normal.p2() - normal.p1()
        control = (first.center() + last.center()) / 2 + across * (2 * bend)

        def along(share: float) -> QPointF:
            rest = 1 - share
            return first.center() * rest**2 + control * (2 * share * rest) + last.center() * share**2

        def edge(box: QRectF, inside: float) -> float:
            """Find, by halving, how far along the curve crosses the edge of the box."""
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
        """Measure how badly an arrow and its label cover what is there, or the label covers its own arrow."""
        bounds = QPolygonF(points).boundingRect().united(label)
        near = [box for box in (*self.boxes.values(), *self._labels) if box.intersects(bounds)]
        crossed = sum(box.contains(point) for box in near for point in points)
        covered = sum(box.intersects(label) for box in near) + (not self._rect.contains(label))
        room = self.painter.em * 0.2
        halo = label.adjusted(-room, -room, room, room)
        is_hidden = len(points) < _FEWEST_POINTS or any(map(halo.contains, points[-2:]))
        return covered * _CURVE_POINTS + is_hidden * _CURVE_POINTS / 2 + crossed


def notes_key(colours: Theme, exceptions: Collection[str], unasked: Collection[str]) -> list[Entry]:
    """Return the key to the marks that `draw_notes` draws for these people."""
    entries = [Entry(_STAR, exception_colour(colours), "differs in this family")] if exceptions else []
    if unasked:
        entries.append(Entry("dashes", untold_colour(colours), "never asked about in training"))
    return entries


def _seats(people: list[Member]) -> dict[str, float]:
    """Return how far across each person stands. The places start from 0, and are at least 1 apart.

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
    """List the couples and the single people, in the tree's order."""
    spouse = spouses([member.person for member in people])
    households: list[list[str]] = []
    for name in (member.person.name for member in people):
        if not any(name in household for household in households):
            households.append([name, spouse[name]] if name in spouse else [name])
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


class FamilyView(AllenView):
    """Shows the current question's path through the family tree, and how strongly the network answers each person."""

    key, title, trait = "family", "Family", "family"
    tab, leads = "Steps", True
    tip = "Does its answer match the family tree? Click a person to ask about them."
    follows_steps = True

    def rebuild(self) -> None:
        self._kinship = Kinship(self.family)
        self._words: Phrase = ()
        self._exceptions, self._unasked = self.family.exceptions(), unasked_people(self.network.dataset)

    def refresh(self) -> None:
        network, query = self.network, self.document.current
        words = tuple(map(str, query.structure))
        if words != self._words:
            self._words, self.meaning = words, self._kinship.read(words)
            self._about = {person: self._kinship.about(words, person) for person in self._kinship.members}
        steps = narrator_of(network).encoding(query.route.source, query.structure)
        at = self.document.step
        cycle = len(steps) - 1 if at is None or self.document.is_showing_learning else min(at, len(steps) - 1)
        self._heard = min(cycle + 1, len(self._words))
        self._is_answered = cycle == len(steps) - 1
        outputs = network.through([network.read_out], steps[cycle].units[network.hidden][None])
        self.strengths = dict(zip(network.output.unit_names, outputs[0].tolist(), strict=True))
        self.said = network.output.unit_names[network.codebook.nearest(outputs)[0]]

    @property
    def is_right(self) -> bool | None:
        """Whether the answer is right. It is None until the whole question is heard, or if the tree has no answer."""
        if self._is_answered and self.meaning and self.meaning.answers:
            return self.said in self.meaning.answers
        return None

    def frame(self) -> Frame:
        question = self.meaning.wording if self.meaning else f"“{' '.join(self._words)}”"
        said = self.with_names(plain_word(self.said))
        result = Verdict(f"The network says {said}" if self._is_answered else f"So far, its best guess is {said}", "")
        if self.is_right is not None:
            sign, colour = verdict(theme(), self.is_right)
            result = Verdict(f"{sign} {result.text}", colour)
        headline = shorten(self.with_names(question), _LONGEST_QUESTION, placeholder=" …")
        key = [] if self.is_on_slide else self._key()
        return Frame(headline, key=key, caption=self._caption(), verdict=result, keeps_headline=True)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        picture = self._picture(painter, rect)
        picture.draw_ties()
        for member in picture.members:
            self._draw_person(picture, member)
        picture.draw_notes(self._exceptions, self._unasked)
        picture.draw_arrows(self._arrows(painter.theme)[:_MOST_ARROWS])
        # Only the network's own answer gets a sign, so that the right answer isn't taken for a success.
        if self.said in picture.boxes and self.is_right is not None:
            picture.draw_badge(picture.boxes[self.said].topRight(), *verdict(painter.theme, self.is_right))

    def data(self) -> Table:
        right = self.meaning.answers if self.meaning else []
        yield ["answer", "activation", "right"]
        yield from ([word, strength, word in right] for word, strength in self.strengths.items())

    def _caption(self) -> str:
        """Say what the network has heard and, once it has answered, what the tree says."""
        meaning, heard = self.meaning, excerpt(" ".join(self._words[: self._heard]))
        if not self._is_answered:
            return f"It has heard {self._heard} of {len(self._words)} words: {heard}."
        if meaning is None:
            return "It is not trained on questions of this kind."
        sentences = [] if meaning.answers else ["The tree has no answer."]
        if self.is_right is False:
            sentences.append(f"The right answer is {' or '.join(map(plain_word, meaning.answers))}.")
            if self.family.own_people and (alike := self._kinship.family_alike(self._words, self.said)):
                sentences.append(f"It answers as for family {alike}.")
        sentences += [f"{person.dead_end}." for person in meaning.descriptions if person.dead_end]
        if self.is_right is False:
            sentences.append("It does not learn every question: see Results.")
        return self.with_names(" ".join(sentences)) + f" In its own words, the question is {heard}."

    def _key(self) -> list[Entry]:
        colours, members = theme(), self._kinship.members.values()
        key = [Entry("□", colours.ink, "man"), Entry("○", colours.ink, "woman")]
        key += notes_key(colours, self._exceptions, self._unasked)
        key += [Entry("■", colours.glow, "asked about"), Entry("■", colours.activation[-1], "darker: a higher output")]
        if any(self._mark(member.word) and member.word != self.said for member in members):
            key.append(Entry("□", colours.good, "right answer"))
        return key

    def _picture(self, painter: FigurePainter, rect: QRectF) -> FamilyPicture:
        """Lay out all the families or, if their names would be too small, only those that the question touches."""
        members = self._kinship.members
        picture = FamilyPicture(painter, rect, list(members.values()), self.names)
        named = [description.name for description in self.meaning.descriptions] if self.meaning else self._words
        touched = {members[word].family for word in (*named, self.said) if word in members}
        if touched and picture.painter.em < painter.em * painter.legible(_LEAST_NAME_SIZE) * painter.word_size:
            return FamilyPicture(
                painter, rect, [member for member in members.values() if member.family in touched], self.names
            )
        return picture

    def _named(self) -> list[str]:
        """List the people whose names the network has heard so far."""
        if self.meaning is None:
            return list(self._words[: self._heard])
        return [person.name for person in self.meaning.descriptions if person.place < self._heard]

    def _arrows(self, colours: Theme) -> list[KinArrow]:
        """List an arrow for each relation of the question, in the order followed, and then for the tie asked about."""
        if self.meaning is None:
            return []
        arrows, colour = [], colours.colour(self.network.colour(self.network.question))
        descriptions = self.meaning.descriptions
        for description in (description for description in descriptions if description.place < self._heard):
            for hop in description.hops:
                number = f"{_ORDER[hop.number - 1]} " if 1 < len(description.relations) <= len(_ORDER) else ""
                arrows.append(KinArrow(hop.start, hop.end, number + plain_word(hop.relation), colour))
        if self._heard == len(self._words) and self.meaning.asks_for_a_tie:
            label = f"{plain_word(self.meaning.form)}?" if self.meaning.is_statement else "?"
            if self.is_right is not None and not self.meaning.is_statement:
                sign, colour = verdict(colours, self.is_right)
                label = f"{sign} {shorten(plain_word(self.said), _LONGEST_LABEL, placeholder='…')}"
            pairs = product(descriptions[1].people, descriptions[0].people)
            arrows += [KinArrow(start, end, label, colour) for start, end in pairs if start != end]
        return arrows

    def _draw_person(self, picture: FamilyPicture, member: Member) -> None:
        colours, word = picture.painter.theme, member.word
        if word in self._named():
            picture.draw_ring(member, colours.glow, 0.32)
        if (mark := self._mark(word)) is not None:
            picture.draw_ring(member, verdict(colours, mark)[1], 0.17)
        strength = self.strengths.get(word, 0)
        tint = colour_scale(colours.canvas, *colours.activation[1:])[round(strength * _TINTS)]
        fill = colours.glow if word in self._named() and strength < 0.1 else QColor(int(tint)).name()
        picture.draw_person(member, fill, colours.ink_on(strength))
        question, tip = self._about[word], f"{self.with_names(word)} ({word}): the output is {strength:.2f}"
        if question:
            tip += f'\nClick to ask "{" ".join(question)}".'
        picture.painter.spot(picture.boxes[word], lambda _: tip, partial(self._ask, question) if question else None)

    def _mark(self, word: str) -> bool | None:
        """Return True for a person to mark as the right answer, False for the network's wrong one, and else None."""
        if self.is_right is None or self.meaning is None:
            return None
        if word == self.said:
            return self.is_right
        return True if not self.is_right and word in self.meaning.answers else None

    def _ask(self, question: Phrase, _: QPointF) -> None:
        self.document.point_at(Query(self.document.current.route, question))
