"""The picture of a family tree, and the view that shows a question and the network's answer on it."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from statistics import fmean
from textwrap import shorten
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainterPath

from raamsim.analysis.requests import answer
from raamsim.data.text import excerpt
from raamsim.gui.drawing.frame import Entry, Frame, judged
from raamsim.gui.drawing.marks import around, draw_flow, verdict
from raamsim.gui.drawing.painter import CENTRE, FigurePainter, band, cut
from raamsim.gui.drawing.theme import Theme, colour_scale, theme
from raamsim.gui.kinds.allen.base import AllenView, panels
from raamsim.gui.panels.panel import Table
from raamsim.models.allen.family import Member, spouses
from raamsim.models.allen.kinship import Kinship, plain_word

# Lengths, in lines of text.
_WIDEST_NAME = 6
_PADDING, _GAP, _MOST_GAP = 0.55, 0.5, 4
_BOX_HEIGHT = 1.5
_LEAST_PITCH, _MOST_PITCH = 3.4, 7
_TITLE = 1.3
# Sizes of text, against the ordinary size.
_LARGEST, _LABEL_SIZE, _LEAST_NAME_SIZE = 2.2, 0.85, 0.8
_CURVE_POINTS = 240
_MOST_ARROWS = 8
_LONGEST_QUESTION, _LONGEST_LABEL = 140, 12
_TINTS = 255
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
        self.members, self.names = members, names
        self._families: dict[str, list[Member]] = {}
        for member in members:
            self._families.setdefault(member.family, []).append(member)
        seats = {family: _seats(people) for family, people in self._families.items()}
        widest = max(painter.width(names.get(member.word, member.word), bold=True) for member in members)
        box_width = min(widest / painter.em, _WIDEST_NAME) + _PADDING
        columns = 2 * max(max(places.values()) for places in seats.values()) + 1
        rows = max(member.generation for member in members) + 1
        width, height = columns * (box_width + _GAP) + _GAP, rows * _LEAST_PITCH + _TITLE
        cells = panels(rect, len(seats), width, height)
        self.painter = painter.filling(cells[0], width, height, _LARGEST)
        em = self.painter.em
        step = min((cells[0].width() - _GAP * em) / columns, (box_width + _MOST_GAP) * em)
        self._pitch = min((cells[0].height() - _TITLE * em) / rows, _MOST_PITCH * em)
        self.boxes: dict[str, QRectF] = {}
        self._panels: dict[str, QRectF] = {}
        for panel, (family, people) in zip(cells, self._families.items(), strict=True):
            self._panels[family] = panel.adjusted(2, 2, -2, -2)
            for member in people:
                x = seats[family][member.person.name] * step
                y = (member.generation - (rows - 1) / 2) * self._pitch + _TITLE * em / 2
                box = self.boxes[member.word] = QRectF(0, 0, box_width * em, _BOX_HEIGHT * em)
                box.moveCenter(panel.center() + QPointF(x, y))

    def draw_ties(self) -> None:
        """Draw each family's panel, and the lines of marriage and descent."""
        painter, theme = self.painter, self.painter.theme
        for family, people in self._families.items():
            panel = self._panels[family]
            painter.box(panel, outline=theme.rule, radius=painter.em * 0.3)
            title = cut(band(panel, 0, _TITLE * painter.em), painter.em * 0.4)
            painter.quote(title, f"family {family}", colour=theme.muted, size=_LABEL_SIZE)
            painter.lines(self._ties(people), theme.muted, max(painter.em * 0.055, 1))

    def draw_person(self, member: Member, fill: str, ink: str) -> None:
        painter, box = self.painter, self.boxes[member.word]
        radius = box.height() / 2 if member.person.gender == "female" else 0
        painter.box(box, fill, painter.theme.muted, 1.2 * painter.pixel, radius)
        painter.quote(box, self.names.get(member.word, member.word), CENTRE, ink, bold=True)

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
        self.painter.box(ring, colour, radius=(ring.height() if member.person.gender == "female" else reach) / 2)

    def draw_arrows(self, arrows: Sequence[KinArrow]) -> None:
        """Draw arrows between people. One within a generation arches over the names, and has its label on top."""
        painter, em = self.painter, self.painter.em
        labels: list[tuple[QRectF, str, str]] = []
        for start, end, text, colour in arrows:
            first, last = (self.boxes[word].adjusted(-em / 5, -em / 5, em / 5, em / 5) for word in (start, end))
            middle = (first.center() + last.center()) / 2
            label = QRectF(0, 0, painter.width(text, _LABEL_SIZE, True) + em * 0.5, em * 1.05)
            if first.top() == last.top():
                bend, beside = QPointF(0, -min(em * 1.7, self._pitch - em * 2.1)), QPointF(0, -em * 0.7)
            else:
                side = 1 if last.left() > first.left() else -1
                bend, beside = QPointF(side * em * 0.5, 0), QPointF(side * label.width() * 0.6, 0)
            label.moveCenter(middle + bend + beside)
            if any(label.intersects(other) for other, _, _ in labels):
                bend = -bend
                label.moveCenter(middle + bend - beside)
            _draw_curve(painter, first, middle + bend * 2, last, colour)
            labels.append((label, text, colour))
        for label, text, colour in labels:
            painter.box(label, colour, radius=em * 0.3)
            painter.text(label, text, CENTRE, painter.theme.canvas, _LABEL_SIZE, bold=True)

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


def _draw_curve(painter: FigurePainter, first: QRectF, control: QPointF, last: QRectF, colour: str) -> None:
    """Draw an arrow from the edge of one box to the edge of another, bent toward the control point."""
    curve = QPainterPath(first.center())
    curve.quadTo(control, last.center())
    points = [curve.pointAtPercent(at / _CURVE_POINTS) for at in range(_CURVE_POINTS)]
    points = [point for point in points if not (first.contains(point) or last.contains(point))]
    # The head needs a straight stretch of its own.
    if shaft := [point for point in points if QLineF(point, points[-1]).length() > painter.em * 0.6]:
        draw_flow(painter, [*shaft, points[-1]], colour, painter.em * 0.13)


def _seats(people: list[Member]) -> dict[str, float]:
    """Return how far each person stands from the middle. A generation is evenly spaced, in the order of its parents."""
    parents = {member.person.name: member.person.parents for member in people}
    seats: dict[str, float] = {}

    def pull(*names: str) -> float:
        return fmean([seats[parent] for name in names for parent in parents[name]] or [0])

    for generation in sorted({member.generation for member in people}):
        households = _households([member for member in people if member.generation == generation])
        households.sort(key=lambda household: pull(*household))
        for household in households:
            if all(parents[name] for name in household):
                household.sort(key=pull)
        names = [name for household in households for name in household]
        seats |= {name: at - (len(names) - 1) / 2 for at, name in enumerate(names)}
    return seats


def _households(people: list[Member]) -> list[list[str]]:
    """List the couples and the single people, in the tree's order."""
    spouse = spouses([member.person for member in people])
    households: list[list[str]] = []
    for name in (member.person.name for member in people):
        if not any(name in household for household in households):
            households.append([name, spouse[name]] if name in spouse else [name])
    return households


class FamilyView(AllenView):
    """Shows the current question's path through the family tree, and how strongly the network answers each person."""

    key, title, trait = "family", "Family", "family"
    tab, leads = "Steps", True
    tip = "Does its answer match the family tree?"

    def rebuild(self) -> None:
        self._kinship = Kinship(self.family)

    def refresh(self) -> None:
        said = answer(self.network, self.document.current)
        self._words = tuple(map(str, said.query.structure))
        self.said, self.meaning = str(said.structure[0]), self._kinship.read(self._words)
        outputs = said.decoding.levels[0].outputs[0].tolist()
        self.strengths = dict(zip(self.network.output.unit_names, outputs, strict=True))
        self._right = self.meaning.answers if self.meaning else []
        self.is_right = self.said in self._right if self._right else None

    def frame(self) -> Frame:
        question = self.meaning.wording if self.meaning else f"“{' '.join(self._words)}”"
        result = judged(f"The network says {self.with_names(plain_word(self.said))}", self.is_right)
        headline = shorten(self.with_names(question), _LONGEST_QUESTION, placeholder=" …")
        key = [] if self.is_on_slide else self._key()
        return Frame(headline, key=key, caption=self._caption(), verdict=result, keeps_headline=True)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        picture = self._picture(painter, rect)
        picture.draw_ties()
        for member in picture.members:
            self._draw_person(picture, member)
        picture.draw_arrows(self._arrows(painter.theme)[:_MOST_ARROWS])
        # Only the network's own answer gets a sign, so that the right answer isn't taken for a success.
        if self.said in picture.boxes and self.is_right is not None:
            picture.draw_badge(picture.boxes[self.said].topRight(), *verdict(painter.theme, self.is_right))

    def data(self) -> Table:
        yield ["answer", "activation", "right"]
        yield from ([word, strength, word in self._right] for word, strength in self.strengths.items())

    def _caption(self) -> str:
        """Say what the tree says."""
        if self.meaning is None:
            return "It is not trained on questions of this kind."
        sentences = [] if self._right else ["The tree has no answer."]
        if self.is_right is False:
            sentences.append(f"The right answer is {' or '.join(map(plain_word, self._right))}.")
        sentences += [f"{person.dead_end}." for person in self.meaning.descriptions if person.dead_end]
        if self.is_right is False:
            sentences.append("It does not learn every question: see Results.")
        heard = excerpt(" ".join(self._words))
        return self.with_names(" ".join(sentences)) + f" In its own words, the question is {heard}."

    def _key(self) -> list[Entry]:
        colours, members = theme(), self._kinship.members.values()
        key = [Entry("□", colours.ink, "man"), Entry("○", colours.ink, "woman")]
        key += [Entry("■", colours.glow, "asked about"), Entry("■", colours.activation[-1], "darker: a higher output")]
        if any(self._mark(member.word) and member.word != self.said for member in members):
            key.append(Entry("□", colours.good, "right answer"))
        return key

    def _picture(self, painter: FigurePainter, rect: QRectF) -> FamilyPicture:
        """Lay out all the families or, if their names would be too small, only those that the question touches."""
        members, names = self._kinship.members, self.document.scenario.word_readings
        picture = FamilyPicture(painter, rect, list(members.values()), names)
        touched = {members[word].family for word in (*self._words, self.said) if word in members}
        if touched and picture.painter.em < painter.em * painter.legible(_LEAST_NAME_SIZE) * painter.word_size:
            shown = [member for member in members.values() if member.family in touched]
            return FamilyPicture(painter, rect, shown, names)
        return picture

    def _arrows(self, colours: Theme) -> list[KinArrow]:
        """List an arrow for each relation of the question, in the order followed, and then for the tie asked about."""
        if self.meaning is None:
            return []
        arrows, colour = [], colours.colour(self.network.colour(self.network.question))
        descriptions = self.meaning.descriptions
        for description in descriptions:
            for hop in description.hops:
                number = f"{_ORDER[hop.number - 1]} " if 1 < len(description.relations) <= len(_ORDER) else ""
                arrows.append(KinArrow(hop.start, hop.end, number + plain_word(hop.relation), colour))
        if self.meaning.asks_for_a_tie:
            label = f"{plain_word(self.meaning.form)}?" if self.meaning.is_statement else "?"
            if self.is_right is not None and not self.meaning.is_statement:
                said = judged(shorten(plain_word(self.said), _LONGEST_LABEL, placeholder="…"), self.is_right)
                label, colour = said.text, said.colour
            pairs = product(descriptions[1].people, descriptions[0].people)
            arrows += [KinArrow(start, end, label, colour) for start, end in pairs if start != end]
        return arrows

    def _draw_person(self, picture: FamilyPicture, member: Member) -> None:
        colours, word = picture.painter.theme, member.word
        if word in self._words:
            picture.draw_ring(member, colours.glow, 0.32)
        if (mark := self._mark(word)) is not None:
            picture.draw_ring(member, verdict(colours, mark)[1], 0.17)
        strength = self.strengths.get(word, 0)
        tint = colour_scale(colours.canvas, *colours.activation[1:])[round(strength * _TINTS)]
        fill = colours.glow if word in self._words and strength < 0.1 else QColor(int(tint)).name()
        picture.draw_person(member, fill, colours.ink_on(strength))
        tip = f"{self.with_names(word)} ({word}): the output is {strength:.2f}"
        picture.painter.link(picture.boxes[word], f"{tip}\nClick to ask about them.", partial(self._ask_about, word))

    def _ask_about(self, person: str) -> None:
        """Ask the same question, with this person in the place of the last one that it names."""
        words = list(self._words)
        if named := [at for at, word in enumerate(words) if word in self._kinship.members]:
            words[named[-1]] = person
            self.document.point_at(self.document.current._replace(structure=tuple(words)))

    def _mark(self, word: str) -> bool | None:
        """Return True for a person to mark as the right answer, False for the network's wrong one, and else None."""
        if word == self.said:
            return self.is_right
        return True if not self.is_right and word in self._right else None
