"""The picture of a taxonomy, and the view that shows on it what the network was told and what it inherits."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, groupby, pairwise

from PySide6.QtCore import QLineF, QRectF

from raamsim.analysis.answers import Answer, answer
from raamsim.data.text import counted, excerpt
from raamsim.gui.drawing.fitting import filling, panels
from raamsim.gui.drawing.frame import Entry, Frame
from raamsim.gui.drawing.marks import verdict
from raamsim.gui.drawing.painter import CENTRE, LEFT, SMALL, FigurePainter, band, cut
from raamsim.gui.drawing.theme import theme
from raamsim.gui.kinds.allen.base import AllenView, draw_untold_ring, exception_colour, untold_colour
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
_MOST_CARDS = 5


class TaxonomyPicture:
    """Lays out each topmost category as an outline, with a line for each thing and a small box (a chip) for each fact.

    `painter` is scaled so that the outline fills its rectangle. If the words would be too small, `things` has only
    those that are nearest to `focus`. `with_marks` leaves room in each chip for a tick or a cross.
    """

    def __init__(
        self, painter: FigurePainter, rect: QRectF, things: Sequence[Thing], focus: str, with_marks: bool = False
    ) -> None:
        self._mark = _MARK if with_marks else 0
        self._width = cache(lambda text: min(painter.width(text, bold=True) / painter.em, _WIDEST_WORD) + _PADDING)
        self.things = list(things)
        nearest, least = _nearest_first(things, focus), painter.em * painter.legible(_LEAST_SIZE) * painter.word_size
        while True:
            branches = [list(branch) for _, branch in groupby(self.things, _topmost)]
            zones = [max(widths) + _GUTTER for widths in zip(*map(self._needs_of, self.things), strict=True)]
            across, lines = sum(zones) + 2 * _GUTTER, max(map(len, branches)) + 1
            rooms = panels(rect, len(branches), across, lines * _LEAST_PITCH)
            self.painter = filling(painter, rooms[0], across, lines * _LEAST_PITCH, _LARGEST)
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

    def draw_names(self, lit: str = "") -> None:
        """Draw the headings, and each thing's name with a line to its category. One name may be highlighted."""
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

    def draw_fact(self, thing: Thing, fact: Statement, is_told: bool, is_right: bool | None = None) -> None:
        """Draw a fact's chip, with a tick or a cross if `is_right` is given."""
        painter, theme, box = self.painter, self.painter.theme, self.chips[fact]
        is_exception = thing.is_exception(fact)
        outline = exception_colour(theme) if is_exception else ""
        fill = theme.window if fact.verb == IS_A else ""
        painter.box(box, fill, outline if is_told else "", 2 if is_exception else 1.2, painter.em * 0.3)
        if not is_told:
            draw_untold_ring(painter, box)
        words, ink = cut(box, right=self._mark * painter.em), exception_colour(theme) if is_exception else ""
        painter.quote(words, _label(thing, fact), CENTRE, ink, bold=is_exception or not is_told)
        # A tick on every fact that it was told would hide the few that it had to infer.
        if is_right is not None and not (is_right and is_told and not is_exception):
            sign, colour = verdict(theme, is_right)
            mark = cut(box, words.width() - painter.em * 0.15)
            painter.text(mark, sign, CENTRE, colour, bold=True)

    def _needs_of(self, thing: Thing) -> tuple[float, float, float]:
        """Return the widths of a thing's name, of what it is, and of what it has."""
        widths = {IS_A: 0.0, HAS: 0.0}
        for fact in thing.statements():
            widths[fact.verb] += self._width(_label(thing, fact)) + self._mark + _GAP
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
                width = (self._width(_label(thing, fact)) + self._mark) * em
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
    """Marks each fact of a taxonomy as right or wrong. Cards beneath show the current statement and its rivals."""

    key, title, trait = "inheritance", "Inheritance", "taxonomy"
    tab, leads = "Results", True
    tip = "Does it know the facts that it was never told?"

    def rebuild(self) -> None:
        self._things = self.taxonomy.things(self.network.settings)

    def refresh(self) -> None:
        self.beliefs = beliefs(self.network, self.taxonomy)
        self._words = tuple(map(str, self.document.current.structure))
        self.answers = [answer(self.network, self._query(words)) for words in self._alternatives()]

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
        return Frame(headline, " ".join([note, *self._remarks()]), key=self._key())

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        cards = min(max(rect.height() * 0.2, painter.em * 2.4), painter.em * 4.5)
        self._draw_cards(painter, band(rect, -cards, cards))
        room = cut(rect, bottom=cards + painter.em * 0.3)
        tops = [_topmost(thing) for thing in self._things if thing.name == self._words[0] and self.is_on_slide]
        things = [thing for thing in self._things if not tops or _topmost(thing) in tops]  # A slide has one branch.
        picture = TaxonomyPicture(painter, room, things, self._words[0], with_marks=True)
        picture.draw_names(self._words[0])
        belief_in = {belief.statement: belief for belief in self.beliefs}
        for thing in picture.things:
            for fact in thing.statements():
                belief = belief_in[fact]
                picture.draw_fact(thing, fact, belief.is_told, belief.is_right)
                self._offer(painter, picture.chips[fact], _describe(belief), fact)
            question = self._statement_about(thing)
            self._offer(painter, picture.names[thing.name], f'Click to ask "{" ".join(question)}".', question)

    def data(self) -> Table:
        yield ["fact", "told", "strength of true", "says", "rivals accepted", "right", "exception"]
        for statement, is_told, strength, is_accepted, rivals, is_exception, is_right in self.beliefs:
            says = TRUE if is_accepted else FALSE
            yield [" ".join(statement), is_told, strength, says, " ".join(rivals), is_right, is_exception]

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
            key.append(Entry("dashes", untold_colour(colours), "never told"))
        if any(belief.is_exception for belief in self.beliefs):
            key.append(Entry("□", exception_colour(colours), "an exception"))
        if self.is_on_slide:  # The audience knows a tick and a cross.
            return key
        is_spoiled = any(one.is_accepted and not (one.is_right or one.is_exception) for one in self.beliefs)
        wrong = "wrong, or also accepts a false one" if is_spoiled else "wrong"
        return [*key, Entry(*verdict(colours, True), "right"), Entry(*verdict(colours, False), wrong)]

    def _alternatives(self) -> list[Phrase]:
        """List the current statement and its rivals. If there are many, those that are true or accepted are kept."""
        words = self._words
        same_verb = [belief for belief in self.beliefs if (belief.statement.verb,) == words[1:2]]
        endings = list(dict.fromkeys(belief.statement.complement for belief in same_verb))
        if len(words) != len(Statement._fields) or words[2] not in endings:
            return [words]
        preferred = [words[2]]
        for belief in same_verb:
            if belief.statement.subject == words[0]:
                preferred += [belief.statement.complement, *belief.rivals_accepted]
        kept = list(dict.fromkeys(preferred + endings))[:_MOST_CARDS]
        return [(*words[:2], ending) for ending in endings if ending in kept]

    def _statement_about(self, thing: Thing) -> Statement:
        """Choose what a click on a thing's name asks: if possible, about a feature that it has."""
        own = sorted(thing.statements(), key=lambda statement: statement.verb != HAS)
        return own[0] if own else Statement(thing.name, HAS, self.taxonomy.features()[0])

    def _draw_cards(self, painter: FigurePainter, rect: QRectF) -> None:
        """Draw a card for each alternative, with the network's answer. A slide or a narrow picture has only one."""
        current = self.document.current
        has_rivals = not (painter.is_narrow(rect) or self.is_on_slide)
        answers = [said for said in self.answers if has_rivals or said.query.structure == self._words]
        statements = [tuple(map(str, said.query.structure)) for said in answers]
        questions = [f"{in_plain_words(statement)}?" for statement in statements]
        width, reply_width = rect.width() / len(answers), painter.width("✗ says false, wrongly", 1, True)
        # A very long question is shortened, so that the other text need not shrink.
        across = min(max(reply_width, *(painter.width(text, 1, True) for text in questions)), reply_width * 1.4)
        painter = filling(painter, QRectF(0, 0, width, rect.height()), across / painter.em + 1, 2.5)
        for at, said in enumerate(answers):
            card = cut(QRectF(rect.left() + at * width, rect.top(), width, rect.height()), 3, 0, 3)
            _draw_card(painter, card, questions[at], said, said.query == current)
            tip = f"Strength {said.words[0].candidates[0][1]:.2f}. This statement is {said.status}."
            self._offer(painter, card, tip, statements[at])

    def _offer(self, painter: FigurePainter, box: QRectF, tip: str, words: Phrase) -> None:
        """Make a click in the box ask the network these words."""
        painter.spot(box, lambda _: tip, lambda _: self.document.point_at(self._query(words)))

    def _query(self, words: Phrase) -> Query:
        return Query(self.network.routes[0], tuple(words))


def _draw_card(painter: FigurePainter, card: QRectF, question: str, said: Answer, is_current: bool) -> None:
    theme, em = painter.theme, painter.em
    painter.box(card, theme.glow if is_current else theme.window, radius=em * 0.3)
    line = band(card, card.height() / 2 - em * 1.05, em)
    painter.quote(line, question, CENTRE, bold=is_current)
    reply, colour = f"says {said.text}", ""
    if said.is_right is not None:
        sign, colour = verdict(theme, said.is_right)
        reply = f"{sign} {reply} ({'right' if said.is_right else 'wrong'})"
    is_quiet = said.is_right and said.text == FALSE and not is_current  # Rejecting a rival is easy.
    painter.text(line.translated(0, em * 1.1), reply, CENTRE, theme.muted if is_quiet else colour, bold=not is_quiet)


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
