"""The picture of a taxonomy, and the view that shows on it what the network was told and what it inherits."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import accumulate, groupby, pairwise

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from raamsim.analysis.requests import answer
from raamsim.data.text import counted, excerpt
from raamsim.gui.drawing.frame import Entry, Frame, judged
from raamsim.gui.drawing.marks import verdict
from raamsim.gui.drawing.painter import CENTRE, LEFT, SMALL, FigurePainter, cut
from raamsim.gui.drawing.theme import theme
from raamsim.gui.kinds.allen.base import AllenView, panels
from raamsim.gui.panels.panel import Table
from raamsim.models.allen.family import Phrase
from raamsim.models.allen.measurements import FALSE, TRUE, Belief, beliefs
from raamsim.models.allen.taxonomy import HAS, IS_A, Statement, Thing, in_plain_words
from raamsim.models.common.network import Query

# Lengths, in lines of text.
_WIDEST_WORD = 6
_INDENT, _GAP, _GUTTER = 0.7, 0.2, 0.6
_PADDING, _MARK = 0.4, 0.8
_CHIP_HEIGHT, _LEAST_PITCH, _MOST_PITCH = 1.1, 1.3, 2
# Sizes of text, against the ordinary size.
_LARGEST, _LEAST_SIZE = 2.2, 0.62
# Places in the theme's series of colours. No layer of the network has the first, nor does right or wrong.
_UNTOLD, _EXCEPTION = 4, 1


class TaxonomyPicture:
    """Lays out each topmost category as an outline, with a line for each thing and a small box (a chip) for each fact.

    `painter` is scaled so that the outline fills its rectangle. If the words would be too small, `things` has only
    those that are nearest to `focus`.
    """

    def __init__(self, painter: FigurePainter, rect: QRectF, things: Sequence[Thing], focus: str) -> None:
        self._width = cache(lambda text: min(painter.width(text, bold=True) / painter.em, _WIDEST_WORD) + _PADDING)
        self.things = list(things)
        nearest, least = _nearest_first(things, focus), painter.em * painter.legible(_LEAST_SIZE) * painter.word_size
        while True:
            branches = [list(branch) for _, branch in groupby(self.things, _topmost)]
            zones = [max(widths) + _GUTTER for widths in zip(*map(self._needs_of, self.things), strict=True)]
            across, lines = sum(zones) + 2 * _GUTTER, max(map(len, branches)) + 1
            rooms = panels(rect, len(branches), across, lines * _LEAST_PITCH)
            self.painter = painter.filling(rooms[0], across, lines * _LEAST_PITCH, _LARGEST)
            if self.painter.em >= least or len(nearest) == 1:
                break
            del nearest[len(nearest) * 4 // 5 :]
            self.things = [thing for thing in things if thing.name in nearest]
        self.left_out = len(things) - len(self.things)
        self.names: dict[str, QRectF] = {}
        self.chips: dict[Statement, QRectF] = {}
        self._headings: list[list[QRectF]] = []
        for branch, room in zip(branches, rooms, strict=True):
            self._place(branch, room, zones, min(room.height() / lines, _MOST_PITCH * self.painter.em))

    def draw_names(self, lit: str) -> None:
        """Draw the headings, and each thing's name with a line to its category. The name `lit` is highlighted."""
        painter, theme, em = self.painter, self.painter.theme, self.painter.em
        for _, kinds, features in self._headings:
            painter.text(kinds, "is a", LEFT, theme.muted)
            painter.text(features, "has", LEFT, theme.muted)
        if self.left_out:
            painter.quote(self._headings[0][0], f"+{self.left_out} more", LEFT, theme.muted, SMALL)
        for thing in self.things:
            box, parent = self.names[thing.name], self.names.get(thing.parent)
            if parent:
                x, y = parent.left() + _INDENT * em / 2, box.center().y()
                painter.lines([QLineF(x, parent.bottom(), x, y), QLineF(x, y, box.left(), y)], theme.muted)
            fill = theme.glow if thing.name == lit else "" if thing.is_object else theme.filled
            painter.box(box, fill, radius=em * 0.3)
            painter.quote(box, thing.name, CENTRE, bold=not thing.is_object or thing.name == lit)

    def draw_fact(self, thing: Thing, belief: Belief) -> None:
        """Draw a fact's chip, with dashes round it if it was never told, and with a tick or a cross."""
        painter, theme, box = self.painter, self.painter.theme, self.chips[belief.statement]
        ink, radius = theme.colour(_EXCEPTION) if belief.is_exception else "", painter.em * 0.3
        fill = theme.window if belief.statement.verb == IS_A else ""
        painter.box(box, fill, ink if belief.is_told else "", 2, radius)
        if not belief.is_told:
            pen = QPen(QColor(theme.colour(_UNTOLD)), painter.em * 0.12, c=Qt.PenCapStyle.FlatCap)
            pen.setDashPattern([2, 1.2])
            painter.qt.setPen(pen)
            painter.qt.setBrush(Qt.BrushStyle.NoBrush)
            painter.qt.drawRoundedRect(box, radius, radius)
        words, stands_out = cut(box, right=_MARK * painter.em), belief.is_exception or not belief.is_told
        painter.quote(words, _label(thing, belief.statement), CENTRE, ink, bold=stands_out)
        # A tick on every fact that it was told would hide the few that it had to infer.
        if stands_out or not belief.is_right:
            sign, colour = verdict(theme, belief.is_right)
            painter.text(cut(box, words.width() - painter.em * 0.15), sign, CENTRE, colour, bold=True)

    def _needs_of(self, thing: Thing) -> tuple[float, float, float]:
        """Return the widths of a thing's name, of what it is, and of what it has."""
        widths = {IS_A: 0.0, HAS: 0.0}
        for fact in thing.statements():
            widths[fact.verb] += self._width(_label(thing, fact)) + _MARK + _GAP
        return len(thing.above) * _INDENT + self._width(thing.name), max(widths[IS_A], self._width("is a")), widths[HAS]

    def _place(self, branch: list[Thing], room: QRectF, zones: list[float], pitch: float) -> None:
        """Place the things of one branch. `zones` has the widths of its names, its "is a" chips and its "has" chips."""
        em, top = self.painter.em, room.top()
        left = room.center().x() - sum(zones) * em / 2
        edges = list(accumulate((width * em for width in zones), initial=left))
        self._headings.append([QRectF(start, top, end - start, pitch) for start, end in pairwise(edges)])
        for line, thing in enumerate(branch, 1):
            y, height = top + (line + 0.5) * pitch - _CHIP_HEIGHT * em / 2, _CHIP_HEIGHT * em
            indent = len(thing.above) * _INDENT * em
            self.names[thing.name] = QRectF(left + indent, y, self._width(thing.name) * em, height)
            next_x = {IS_A: edges[1], HAS: edges[2]}
            for fact in thing.statements():
                width = (self._width(_label(thing, fact)) + _MARK) * em
                self.chips[fact] = QRectF(next_x[fact.verb], y, width, height)
                next_x[fact.verb] += width + _GAP * em


def _label(thing: Thing, fact: Statement) -> str:
    return f"no {fact.complement}" if thing.is_exception(fact) else fact.complement


def _nearest_first(things: Sequence[Thing], focus: str) -> list[str]:
    """List the focus, its categories, and then the other things by how many of those categories they share."""
    own = next((thing for thing in things if thing.name == focus), things[0])
    lineage = [own.name, *own.above]
    others = [thing for thing in things if thing.name not in lineage]
    others.sort(key=lambda thing: -len(set(thing.above) & set(lineage)))
    return lineage + [thing.name for thing in others]


def _topmost(thing: Thing) -> str:
    return [thing.name, *thing.above][-1]


class InheritanceView(AllenView):
    """Marks each fact of a taxonomy as right or wrong. Beneath stands the answer to the current statement."""

    key, title, trait = "inheritance", "Inheritance", "taxonomy"
    tab, leads = "Results", True
    tip = "Does it know the facts that it was never told?"

    def rebuild(self) -> None:
        self._things = self.taxonomy.things(self.network.settings)

    def refresh(self) -> None:
        self.beliefs = beliefs(self.network, self.taxonomy)
        self._words = tuple(map(str, self.document.current.structure))
        self.said = answer(self.network, self.document.current)

    def frame(self) -> Frame:
        told = [belief for belief in self.beliefs if belief.is_told]
        untold = [belief for belief in self.beliefs if not belief.is_told]
        told_right, untold_right = (sum(belief.is_right for belief in group) for group in (told, untold))
        network, was = ("the network", "was") if self.network.learned_from else ("the untrained network", "will be")
        note = f"Of the {counted(len(told), 'fact')} that it {was} told, it gets {told_right} right."
        if not untold:
            headline = f"Of {len(told)} facts to learn, {network} gets {told_right} right"
            note = "It is trained on every fact, so there is nothing to inherit."
        elif len(untold) == 1:
            result = "right" if untold_right else "wrong"
            headline = f"Never told {excerpt(_wording(untold[0]))}, {network} gets it {result}"
        else:
            facts = f"{len(untold)} facts like {excerpt(_wording(untold[0]))}"
            headline = f"Never told {facts}, {network} gets {untold_right} right"
        note = " ".join([note, *self._remarks()])
        if self.is_on_slide:
            return Frame(headline, note, key=self._key())
        said = judged(f"It says {self.said.text}", self.said.is_right)
        return Frame(headline, note, key=self._key(), caption=self._caption(), verdict=said)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        tops = [_topmost(thing) for thing in self._things if thing.name == self._words[0] and self.is_on_slide]
        things = [thing for thing in self._things if not tops or _topmost(thing) in tops]  # A slide has one branch.
        picture = TaxonomyPicture(painter, rect, things, self._words[0])
        picture.draw_names(self._words[0])
        belief_in = {belief.statement: belief for belief in self.beliefs}
        for thing in picture.things:
            for fact in thing.statements():
                picture.draw_fact(thing, belief_in[fact])
                ask = partial(self.document.point_at, Query(self.network.routes[0], tuple(fact)))
                painter.link(picture.chips[fact], _describe(belief_in[fact]), ask)

    def data(self) -> Table:
        yield ["fact", "told", "strength of true", "says", "rivals accepted", "right", "exception"]
        for statement, is_told, strength, is_accepted, rivals, is_exception, is_right in self.beliefs:
            says = TRUE if is_accepted else FALSE
            yield [" ".join(statement), is_told, strength, says, " ".join(rivals), is_right, is_exception]

    def _caption(self) -> str:
        """Give the current statement, and any false rival of it that the network accepts."""
        asked = f"It is asked {_quoted(self._words)}."
        for belief in self.beliefs:
            if belief.statement == self._words and belief.rivals_accepted:
                return f"{asked} It wrongly accepts {_quoted((*self._words[:2], belief.rivals_accepted[0]))}."
        return asked

    def _remarks(self) -> list[str]:
        """Return sentences about the exceptions, and about the false statements that the picture has no place for."""
        if not any(belief.is_accepted or belief.rivals_accepted for belief in self.beliefs):
            return ["It says “false” to them all."]
        remarks = []
        exceptions = [belief for belief in self.beliefs if belief.is_exception]
        spoiled = [one for one in self.beliefs if one.is_accepted and not (one.is_told or one.is_right)]
        if missed := [belief.statement for belief in exceptions if belief.is_accepted]:
            remarks.append(f"It misses an exception, and says {_quoted(missed[0])}.")
        elif empty := [belief.statement for belief in exceptions if not belief.is_right]:
            remarks.append(f"It rejects {_quoted(empty[0])}, but all of its real features too.")
        elif exceptions:
            remarks.append(f"It gets the exception {excerpt(_wording(exceptions[0]))} right.")
        elif spoiled:
            fact, rival = spoiled[0].statement, spoiled[0].rivals_accepted[0]
            return [f"It accepts {_quoted(fact)}, but {_quoted((*fact[:2], rival))} too, so that counts as wrong."]
        false = list(dict.fromkeys((*one.statement[:2], word) for one in self.beliefs for word in one.rivals_accepted))
        if false:
            remarks.append(f"It also accepts {counted(len(false), 'false statement')}, such as {_quoted(false[0])}.")
        return remarks

    def _key(self) -> list[Entry]:
        colours, key = theme(), []
        if not all(belief.is_told for belief in self.beliefs):
            key.append(Entry("dashes", colours.colour(_UNTOLD), "never told"))
        if any(belief.is_exception for belief in self.beliefs):
            key.append(Entry("□", colours.colour(_EXCEPTION), "an exception"))
        if self.is_on_slide:  # The audience knows a tick and a cross.
            return key
        is_spoiled = any(one.is_accepted and not (one.is_right or one.is_exception) for one in self.beliefs)
        wrong = "wrong, or also accepts a false one" if is_spoiled else "wrong"
        return [*key, Entry(*verdict(colours, True), "right"), Entry(*verdict(colours, False), wrong)]


def _quoted(statement: Phrase) -> str:
    return excerpt(in_plain_words(statement))


def _wording(belief: Belief) -> str:
    """Return what is true about a belief's statement, in plain words."""
    subject, _, complement = belief.statement
    return f"{subject} has no {complement}" if belief.is_exception else in_plain_words(belief.statement)


def _describe(belief: Belief) -> str:
    """Return the tooltip of a fact."""
    lines = [
        f"{_wording(belief)}: {'told' if belief.is_told else 'never told'}",
        f'It says {TRUE if belief.is_accepted else FALSE}. "{TRUE}" is at {belief.strength:.2f}.',
    ]
    if belief.rivals_accepted:
        lines.append(f"It wrongly accepts: {', '.join(belief.rivals_accepted)}.")
    return "\n".join(lines)
