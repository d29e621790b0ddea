"""The pieces of the unrolled picture, and how they are painted. Lengths are in lines of a word's text.

A layout places the words and patterns of a trace in a `Picture`, and joins them to a disc for each step.
A `PicturePainter` then draws that picture as far as the steps have come.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen, QTransform

from raamsim.gui.drawing.marks import CROSS, along, draw_disc, draw_flow, draw_tile, eased, tile_shape, unit_tip
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, FigurePainter
from raamsim.gui.drawing.theme import look
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Correction, Label, Part, Pattern, Step, Trace

WORD_SIZE, MARK_SIZE, NOTE_SIZE = 1.15, 0.75, 0.62
NOTE_PITCH = 0.68
_SLIDE_NOTE_SIZE = 0.8
DISC_RADIUS = 0.5
GAP = 0.14  # Between the end of a flow and what it joins.
MOST_NUMBERED_CELLS = 4
WIDEST_WORD = 7.0
_TILE_WIDTH, _TILE_HEIGHT = 2.6, 1.65
_ROW_WIDTH = 3.6  # A tile of one row may be wider.
_LARGEST_CELL = 1.05
_PILL_TEXT_SIZE = 0.8
_LINE_WIDTH = 0.085
_WIDEST_TIE, _WEAKEST_TIE = 0.26, 0.08
_MANY_LANES = 16
_FADED = 0.15  # The opacity of the ties of other steps, while some step is lit.
_STOP_LENGTH = 0.45  # Each way from the flow that it bars.
_SMALLEST_CARGO = 0.3  # Its size inside a disc.
_LEAST_SHRINKING, _MOST_SPREAD = 0.6, 0.3


class PlacedPart(NamedTuple):
    """A word or a pattern in its place. It appears with `step`, or from the start if that is None."""

    part: Part
    rect: QRectF
    colour: str
    step: Step | None
    is_whole: bool = False


class Disc(NamedTuple):
    """The mark for one use of a network. It has a letter in it or, stretched into a pill, a word."""

    steps: list[Step]  # Several for a net of several layers.
    rect: QRectF
    text: str
    colour: str

    @property
    def centre(self) -> QPointF:
        return self.rect.center()


class Flow(NamedTuple):
    """The arrow along which a word or a pattern goes into a step, or out of it."""

    step: Step
    cargo: PlacedPart
    points: list[QPointF]
    colour: str
    is_inward: bool


class Tie(NamedTuple):
    """A line from a step to a pattern that it draws on. Its `strength`, from 0 to 1, is shown by its width."""

    step: Step
    line: QLineF
    strength: float
    colour: str


class Annotation(NamedTuple):
    """A line of small text, which appears with its step. With no colour it is muted."""

    text: str
    rect: QRectF
    step: Step | None
    align: Qt.AlignmentFlag = CENTRE
    colour: str = ""
    is_bold: bool = False


class Picture:
    """Where each piece of a trace lies. `aspect` is the width of the view, divided by its height.

    A picture of learning shows the way that a `correction` takes. That one, and a compact one, have no keys.
    """

    def __init__(
        self, painter: FigurePainter, view: QRectF, network: Network, shown: Trace | Correction, is_compact: bool
    ) -> None:
        self.correction = shown if isinstance(shown, Correction) else None
        self.network, self.trace = network, shown.way if isinstance(shown, Correction) else shown
        self.aspect, self._widest = view.width() / view.height(), view.width() / painter.em / _LEAST_FITTED
        self.is_compact = is_compact or self.correction is not None
        self.theme, self._painter = painter.theme, painter
        self.source_colour = self.theme.colour(network.colour(self.trace.source))
        self.target_colour = self.theme.colour(network.colour(self.trace.target))
        self.glosses: dict[str, str] = {}  # What some words stand for.
        # From the back of a room small notes can't be read, so a slide has few, and those are large.
        self.is_on_slide = bool(painter.least_points)
        self.note_size = _SLIDE_NOTE_SIZE if self.is_on_slide else NOTE_SIZE
        self.clear()

    def clear(self) -> None:
        """Remove every piece, to lay the picture out again."""
        self.placed: dict[Part, PlacedPart] = {}
        self.discs: list[Disc] = []
        self.flows: list[Flow] = []
        self.ties: list[Tie] = []
        self.lanes: dict[Step, QRectF] = {}  # The stripe behind a step's pieces. A click on those opens the step.
        self.notes: list[Annotation] = []

    @property
    def bounds(self) -> QRectF:
        """The rectangle round all the pieces."""
        bounds = QRectF()
        for rect in [placed.rect for placed in self.placed.values()] + [note.rect for note in self.notes]:
            bounds |= rect
        for disc in self.discs:
            bounds |= disc.rect.marginsAdded(QMarginsF() + DISC_RADIUS / 2)
        for lane in self.lanes.values():
            bounds |= lane
        return bounds.marginsAdded(QMarginsF() + GAP)

    @property
    def middle(self) -> QPointF:
        """The centre of the whole item's pattern or, if there is none, of the picture."""
        return next((placed.rect for placed in self.placed.values() if placed.is_whole), self.bounds).center()

    def centre_of(self, step: Step) -> QPointF:
        """Return the centre of a step's disc, or else of its lane, or else of the last step's."""
        places = self.lanes | {own: disc.rect for disc in self.discs for own in disc.steps}
        return (places.get(step) or [*places.values()][-1]).center()

    def spare_height(self, width: float, height: float) -> float:
        """Return the height that a picture of this size leaves unused. One that is too wide to fit leaves none."""
        return max(width / self.aspect - height - 1, 0) if width < self._widest else 0

    def text_width(self, text: str, size: float = WORD_SIZE) -> float:
        return self._painter.width(text, 2, True) / 2 / self._painter.em * size

    def word_rect(self, label: Label, widest: float = WIDEST_WORD) -> QRectF:
        """Return the rectangle of a word, round the origin."""
        text = f"{CROSS} {label.text}" if label.is_wrong else label.text
        width = self.text_width(text, MARK_SIZE if label.is_mark else WORD_SIZE)
        return centred(QPointF(), min(width, widest), WORD_SIZE)

    def note_width(self, text: str) -> float:
        return self.text_width(text, self.note_size)

    def notes_on(self, part: Part) -> list[str]:
        return self.trace.notes.get(part, [])

    def about_whole(self, title: str, pattern: Pattern) -> list[str]:
        """Return the lines that name a large tile. They say how many numbers it has, and how a high one looks."""
        size = len(pattern.values)
        if self.is_on_slide:
            return [f"{size} numbers"]
        if size <= MOST_NUMBERED_CELLS:
            return [title, f"in {size} numbers"]
        return [title, f"{size} numbers, {look().opposite} = high"]

    def place(self, part: Part, rect: QRectF, colour: str, step: Step | None, is_whole: bool = False) -> None:
        """Put a word or a pattern in a rectangle. The pattern of the whole item has a bold frame."""
        self.placed[part] = PlacedPart(part, rect, colour, step, is_whole)

    def place_word(self, label: Label, centre: QPointF, colour: str, step: Step, widest: float = WIDEST_WORD) -> QRectF:
        """Put a word round a point, and return its rectangle."""
        self.place(label, self.word_rect(label, widest).translated(centre), colour, step)
        return self.placed[label].rect

    def add_disc(self, step: Step, centre: QPointF, colour: str, text: str = "") -> Disc:
        """Add a disc with the step's letter in it or, given a text, a pill with that."""
        width = max(self.text_width(text, _PILL_TEXT_SIZE) + 1.4 * DISC_RADIUS, 2 * DISC_RADIUS)
        self.discs.append(Disc([step], centred(centre, width, 2 * DISC_RADIUS), text or step.letter, colour))
        return self.discs[-1]

    def join(self, step: Step, disc: Disc, part: Part, corners: Sequence[QPointF] = ()) -> None:
        """Add an arrow between a step's disc and a placed input or output. List any corners from the part's end."""
        cargo, is_inward = self.placed[part], part not in step.outputs
        points = [_edge(cargo.rect, corners[0] if corners else disc.centre), *corners]
        # A pill is met at the nearest point of the line between the centres of its round ends.
        reach = disc.rect.width() / 2 - DISC_RADIUS
        hub = disc.centre + QPointF(min(max(points[-1].x() - disc.centre.x(), -reach), reach), 0)
        spoke = QLineF(hub, points[-1])
        spoke.setLength(DISC_RADIUS + GAP / 2)
        points.append(spoke.p2())
        self.flows.append(Flow(step, cargo, points if is_inward else points[::-1], disc.colour, is_inward))

    def add_ties(
        self, step: Step, start: QPointF, ends: Sequence[QPointF], strengths: Sequence[float], colour: str
    ) -> None:
        """Add a line from one point to each of some others, apart from those that are too weak to see."""
        for end, strength in zip(ends, strengths, strict=True):
            if strength >= _WEAKEST_TIE:
                self.ties.append(Tie(step, QLineF(start, end), strength, colour))

    def add_note(self, text: str, centre: QPointF, widest: float, step: Step | None, colour: str = "") -> None:
        """Add a line of small text. With a colour, it is bold."""
        rect = centred(centre, min(self.note_width(text), widest), NOTE_PITCH)
        self.notes.append(Annotation(text, rect, step, CENTRE, colour, bool(colour)))

    def add_title(self, lines: list[str], top: QPointF, step: Step | None, align: Qt.AlignmentFlag) -> None:
        """Add some lines of small text under a point, centred on it or ending at it. The first line is bold."""
        for at, text in enumerate(lines):
            width = self.note_width(text) if align == CENTRE else max(map(self.note_width, lines))
            left = top.x() - (width / 2 if align == CENTRE else width)
            rect = QRectF(left, top.y() + at * NOTE_PITCH, width, NOTE_PITCH)
            self.notes.append(Annotation(text, rect, step, align, "" if at else self.theme.ink, not at))

    def add_notes_on(self, part: Part, widest: float = WIDEST_WORD, is_above: bool = False) -> None:
        """Write the trace's notes under a placed part, or above it. They say, for example, what it should be."""
        placed, notes = self.placed[part], self.notes_on(part)
        top = placed.rect.top() - 2 * GAP - len(notes) * NOTE_PITCH if is_above else placed.rect.bottom() + GAP
        for line, text in enumerate(notes):
            centre = QPointF(placed.rect.center().x(), top + (line + 0.5) * NOTE_PITCH)
            self.add_note(text, centre, widest, placed.step, "" if line else self.theme.bad)

    def add_keys(self) -> list[QRectF]:
        """Add keys for the encoder's and the decoder's discs. Return their rectangles, to be moved into place."""
        for steps, colour in ((self.trace.encoding, self.source_colour), (self.trace.decoding, self.target_colour)):
            text = f"{steps[-1].letter} = {steps[-1].actor}"
            if len(steps) > 1 and not self.is_on_slide:
                is_endless = self.trace.ran_away and steps[-1].phase == "decode"
                text += ", which doesn't stop" if is_endless else f", used {len(steps)} times"
            rect = QRectF(0, 0, self.note_width(text), 2 * NOTE_PITCH)
            self.notes.append(Annotation(text, rect, None, LEFT, colour, is_bold=True))
        return [note.rect for note in self.notes[-2:]]


def centred(centre: QPointF, width: float, height: float) -> QRectF:
    """Return a rectangle of this size round a point."""
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)


def tile_rect(pattern: Pattern, centre: QPointF | None = None, scale: float = 1) -> QRectF:
    """Return the rectangle of a pattern's tile, round a point or round the origin."""
    rows, columns = tile_shape(len(pattern.values))
    cell = scale * min((_TILE_WIDTH if rows > 1 else _ROW_WIDTH) / columns, _TILE_HEIGHT / rows, _LARGEST_CELL)
    return centred(centre or QPointF(), columns * cell, rows * cell)


def _edge(rect: QRectF, toward: QPointF) -> QPointF:
    """Return the point just outside the middle of the side that faces a point."""
    if toward.y() < rect.top():
        return QPointF(rect.center().x(), rect.top() - GAP)
    if toward.y() > rect.bottom():
        return QPointF(rect.center().x(), rect.bottom() + GAP)
    return QPointF(rect.left() - GAP if toward.x() < rect.left() else rect.right() + GAP, rect.center().y())


class PicturePainter:
    """Paints a picture through a camera, and nothing outside `view`.

    `progress` says how far a step has come, from 0 to 1. A step that it leaves out is finished.
    """

    def __init__(
        self, painter: FigurePainter, picture: Picture, camera: QTransform, view: QRectF, progress: Mapping[Step, float]
    ) -> None:
        self.painter, self.picture, self.camera, self.view, self.progress = painter, picture, camera, view, progress
        self.theme = painter.theme
        self.unit = camera.m11()  # Pixels for each length of the picture.

    def draw(self, lit: Collection[Step] = (), on_click: Callable[[Step], object] | None = None) -> None:
        """Paint every piece, but for the arrows that `draw_error` paints. The discs of the `lit` steps glow."""
        picture, error_flows = self.picture, self._error_flows()
        for step, lane in picture.lanes.items():
            fill = self.theme.glow if step in lit else "" if picture.discs else self.theme.window
            self.painter.box(self.camera.mapRect(lane), fill, radius=GAP * 2 * self.unit)
        for tie in sorted(picture.ties, key=lambda tie: (tie.step in lit, tie.colour != self.theme.rule)):
            self._tie(tie, is_faded=bool(lit) and tie.step not in lit)
        for disc in picture.discs:
            if any(step in lit for step in disc.steps):
                glow = self.camera.mapRect(disc.rect.marginsAdded(QMarginsF() + DISC_RADIUS * 0.6))
                self.painter.box(glow, self.theme.glow, radius=glow.height() / 2)
        for flow in picture.flows:
            if flow not in error_flows:
                self.flow(flow.points, flow.colour if self.done(flow.step) > 0 else self.theme.rule)
        for placed in picture.placed.values():
            self._placed(placed, on_click)
        for note in picture.notes:
            if self.done(note.step) == 1:
                rect, colour = self.camera.mapRect(note.rect), note.colour or self.theme.muted
                self.text(rect, note.text, picture.note_size, colour, note.is_bold, note.align)
        for flow in picture.flows:
            if 0 < self.done(flow.step) < 1:
                self._cargo(flow)
        for disc in picture.discs:
            self._disc(disc, on_click)

    def draw_error(self, correction: Correction, share: float) -> None:
        """Paint red arrows against the flow, and a bar wherever they stop. They spread as `share` goes to 1."""
        reached, theme = correction.reached, self.theme
        front = share * (max(reached.values()) + 1)
        for flow in self._error_flows():
            if front >= reached[flow.step] + (0.6 if flow.is_inward else 0.1):
                self.flow(flow.points[::-1], theme.bad, 1.5)
            else:
                self.flow(flow.points, theme.rule)
        for flow in self.picture.flows:
            if share == 1 and flow.step in reached and flow.cargo.part in correction.stops:
                leg = QLineF(*flow.points[:2])
                across = QLineF.fromPolar(_STOP_LENGTH, leg.angle() + 90).p2()
                bar = QLineF(leg.pointAt(0.3) - across, leg.pointAt(0.3) + across)
                self.painter.lines([self.camera.map(bar)], theme.bad, _LINE_WIDTH * self.unit * 2.4)

    def done(self, step: Step | None) -> float:
        """Return how far a step has come, from 0 to 1."""
        return self.progress.get(step, 1) if step else 1

    def flow(self, points: list[QPointF], colour: str, weight: float = 1) -> None:
        mapped = [self.camera.map(point) for point in points]
        if any(self.view.adjusted(-4 * self.unit, 0, 4 * self.unit, 0).contains(point) for point in mapped):
            draw_flow(self.painter, mapped, colour, max(_LINE_WIDTH * self.unit * weight, 1.4))

    def text(
        self, rect: QRectF, text: str, size: float, colour: str, is_bold: bool, align: Qt.AlignmentFlag = CENTRE
    ) -> None:
        """Write a text if all of it is in view. Text that is too wide first shrinks, and is then shortened."""
        if not self.view.adjusted(-1, -1, 1, 1).contains(rect):
            return
        size *= self.unit / self.painter.em
        needed = self.painter.width(text, round(size, 2), is_bold)
        if needed > rect.width() + 2:
            size *= max(0.96 * rect.width() / needed, _LEAST_SHRINKING)
        # Text that may not be so small spreads a little instead.
        excess = self.painter.width(text, round(size, 2), is_bold) - rect.width()
        spread = min(max(excess, 0), rect.width() * _MOST_SPREAD * (self.painter.legible(size) > size)) + 2
        left = {LEFT: 0, RIGHT: spread}.get(align, spread / 2)
        self.painter.quote(rect.adjusted(-left, 0, spread - left, 0), text, align, colour, round(size, 2), is_bold)

    def _error_flows(self) -> list[Flow]:
        """Return the arrows that the error goes back along."""
        if not (correction := self.picture.correction):
            return []
        reached = correction.reached
        taken_in = {part for step in reached for part in step.inputs}

        def carries_error(flow: Flow) -> bool:
            part = flow.cargo.part
            if isinstance(part, Pattern) and part.maker in reached and (flow.is_inward or part in taken_in):
                return True
            return not flow.is_inward and flow.step in correction.judged and part.target is not None

        return [flow for flow in self.picture.flows if flow.step in reached and carries_error(flow)]

    def _tie(self, tie: Tie, is_faded: bool) -> None:
        """Paint a tie, which grows toward its pattern while its step is taken."""
        line = self.camera.map(QLineF(tie.line.p1(), tie.line.pointAt(eased(self.done(tie.step)))))
        opacity = min(1.4 * tie.strength, 1) * (_FADED if is_faded else 1)
        # Among many columns the lines are thinner, so that they don't run together.
        widest = _WIDEST_TIE * self.unit * (0.45 if len(self.picture.lanes) > _MANY_LANES else 1)
        if self.done(tie.step):
            self.painter.lines([line], tie.colour, widest * tie.strength + 0.5, opacity)

    def _placed(self, placed: PlacedPart, on_click: Callable[[Step], object] | None) -> None:
        rect, part, step = self.camera.mapRect(placed.rect), placed.part, placed.step
        if not self.view.intersects(rect):
            return
        is_input = isinstance(part, Label) and not part.reading
        if self.done(step) == 1 or (is_input and self.done(step) > 0):
            self._part(placed, rect)
            click = (lambda _: on_click(step)) if on_click and step and step in self.picture.lanes else None
            self.painter.spot(rect, lambda point: _tip(self.picture.network, part, rect, point), click)
        elif isinstance(part, Pattern):
            self.painter.qt.setPen(QPen(QColor(self.theme.rule), 1.6, Qt.PenStyle.DashLine))
            self.painter.qt.setBrush(Qt.BrushStyle.NoBrush)
            self.painter.qt.drawRoundedRect(rect, 4, 4)
        elif is_input and (part.is_mark or not step or step.phase == "encode"):  # A decoder's input isn't known yet.
            self.text(rect, part.text, MARK_SIZE if part.is_mark else WORD_SIZE, self.theme.muted, False)
        else:
            self.text(centred(rect.center(), self.unit, rect.height()), "?", WORD_SIZE, self.theme.rule, True)

    def _part(self, placed: PlacedPart, rect: QRectF, scale: float = 1) -> None:
        part = placed.part
        colour = self.theme.bad if part.is_wrong else placed.colour
        if isinstance(part, Pattern):
            draw_tile(self.painter, rect, part.values, colour, placed.is_whole or part.is_wrong)
            has_numbers = len(part.values) <= MOST_NUMBERED_CELLS and (placed.is_whole or not self.picture.is_on_slide)
            if has_numbers and scale == 1:
                self._numbers(rect, part)
        elif scale < _LEAST_SHRINKING and self.painter.legible(0) > scale * self.unit / self.painter.em:
            return  # A travelling word can't get as small as it should.
        elif part.is_wrong:
            self.text(rect, f"{CROSS} {part.text}", (MARK_SIZE if part.is_mark else WORD_SIZE) * scale, colour, True)
        elif part.is_mark:
            self.text(rect, part.text, MARK_SIZE * scale, self.theme.muted, True)
        else:
            self.text(rect, part.text, WORD_SIZE * scale, colour, True)

    def _numbers(self, rect: QRectF, pattern: Pattern) -> None:
        """Write the value of each unit in its cell, for a pattern of very few units."""
        width = rect.width() / len(pattern.values)
        for unit, value in enumerate(pattern.values.tolist()):
            cell = QRectF(rect.left() + unit * width, rect.top(), width, rect.height())
            self.text(cell, f"{value:.1f}", NOTE_SIZE * width / self.unit * 0.95, self.theme.ink_on(value), False)

    def _cargo(self, flow: Flow) -> None:
        """Paint a copy on its way: in during the first half of the step, or out during the second."""
        done = self.done(flow.step)
        share = 2 * done if flow.is_inward else 2 * done - 1
        if not 0 < share < 1:
            return
        out = eased(1 - share if flow.is_inward else share)  # How far it is from the disc.
        points = flow.points[::-1] if flow.is_inward else flow.points
        way = [self.picture.centre_of(flow.step), *points[1:-1], flow.cargo.rect.center()]
        scale = round(_SMALLEST_CARGO + (1 - _SMALLEST_CARGO) * out, 2)
        size = flow.cargo.rect.size() * scale
        self._part(flow.cargo, self.camera.mapRect(centred(along(way, out), size.width(), size.height())), scale)

    def _disc(self, disc: Disc, on_click: Callable[[Step], object] | None) -> None:
        rect, step = self.camera.mapRect(disc.rect), disc.steps[0]
        if not self.view.contains(rect):
            return
        colour, radius = disc.colour if self.done(step) > 0 else self.theme.rule, rect.height() / 2
        if disc.text == step.letter:
            draw_disc(self.painter, rect.center(), radius, disc.text, colour)
        else:
            self.painter.box(rect, colour, radius=radius)
            self.text(rect, disc.text, _PILL_TEXT_SIZE, self.theme.canvas, True)
        if on_click:
            tip = f"The {step.actor}. Click to open this step, with its units and sums."
            self.painter.link(rect.marginsAdded(QMarginsF() + radius * 0.2), tip, lambda: on_click(step))


def _tip(network: Network, part: Part, rect: QRectF, point: QPointF) -> str:
    """Return the tooltip for a point of a word or a tile."""
    if isinstance(part, Label):
        rivals = ", ".join(word for word, _ in part.reading.candidates[1:3]) if part.reading else ""
        return f"Next likeliest: {rivals}" if rivals else ""
    lines = [part.text, unit_tip(rect, part.values, "unit", point)]
    if target := part.target:
        what = f"the encoder's “{target.text}”" if target.is_encoded else "the empty pattern"
        difference = abs(part.values - target.values).mean()
        lines.append(f"It should equal {what}. On average, a unit differs by {difference:.2f}.")
    elif part.maker and part.is_encoded:
        column = part.maker.column
        for route in (route for route in network.routes if route.is_autoassociation and route.source == column):
            text = network.language(column).show(network.decode(route, part.values[None]).structures[0])
            lines.append(f"This pattern decodes to: {text or '(nothing)'}")
    return "\n".join(lines).strip()


# Pixels for each length of the picture, in lines of ordinary text.
_LEAST_FITTED, _LARGEST = 1.1, 3.6
_LEAST_FOLLOWING, _MOST_FOLLOWING = 1.4, 2.0


def camera_for(bounds: QRectF, view: QRectF, em: float, focus: QPointF) -> QTransform:
    """Return a camera that shows all of the picture, if its words can then be read, or else the part round `focus`."""
    across, down = view.width() / bounds.width(), view.height() / bounds.height()
    scale = min(across, down, em * _LARGEST)
    if not fits(bounds, view, em):
        # A long sentence still fits from top to bottom, and a deep, narrow tree from side to side.
        least = em * (_LEAST_FITTED if down >= em * _LEAST_FITTED else _LEAST_FOLLOWING)
        scale = min(max(across, down, least), em * _MOST_FOLLOWING)
    x = _middle(bounds.left(), bounds.right(), view.width() / scale, focus.x())
    y = _middle(bounds.top(), bounds.bottom(), view.height() / scale, focus.y())
    return QTransform(scale, 0, 0, scale, view.center().x() - x * scale, view.center().y() - y * scale)


def fits(bounds: QRectF, view: QRectF, em: float) -> bool:
    """Say whether the words can be read when all of the picture is in view."""
    return min(view.width() / bounds.width(), view.height() / bounds.height()) >= em * _LEAST_FITTED


@contextmanager
def fitted(painter: FigurePainter, view: QRectF, bounds: QRectF, em: float, may_crop: bool) -> Iterator[QRectF]:
    """Give the room in which to draw a picture. What would lie outside `view` is cropped, or else all is shrunk."""
    with painter.shrunk(view, lambda room: may_crop or fits(bounds, room, em)) as room:
        if may_crop:
            painter.qt.setClipRect(room)
        yield room


def _middle(low: float, high: float, span: float, wanted: float) -> float:
    """Return the place nearest to the wanted one that leaves no empty room at either end."""
    if high - low <= span:
        return (low + high) / 2
    return min(max(wanted, low + span / 2), high - span / 2)
