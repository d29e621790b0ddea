"""What the unrolled picture is made of, and where each piece lies. Lengths are in lines of a word's text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen, QTransform

from raamsim.analysis.unrolling.turns import Label, Part, Pattern, Turn, Unrolling
from raamsim.gui.drawing.captions import draw_bar
from raamsim.gui.drawing.marks import CROSS, along, around, draw_disc, draw_flow, eased
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, FigurePainter, cut
from raamsim.gui.drawing.tiles import draw_tile, tile_shape, unit_at

WORD_SIZE, MARK_SIZE, NOTE_SIZE = 1.15, 0.75, 0.62
NOTE_PITCH = 0.68
DISC_RADIUS = 0.5
KEY_ICON_WIDTH = 1.9
GAP = 0.14  # Between the end of a flow and what it joins.
GIVEN = -1  # The step of what is there before any turn.
_TILE_WIDTH, _TILE_HEIGHT = 2.6, 1.65
_ROW_WIDTH = 3.6  # A tile of one row may be wider.
_LARGEST_CELL = 1.05
MOST_NUMBERED_CELLS = 4
# By the letter, and by whether the items are trees.
_REUSE = {
    ("E", False): "adds a word to its own last output",
    ("D", False): "takes a word off its own last output",
    ("E", True): "folds up words, or its own outputs",
    ("D", True): "unfolds a pattern, then its own outputs",
}
_SINGLE_USE = {"E": "packs what goes in", "D": "reads the pattern out"}


class Setting(NamedTuple):
    """What a layout must know besides the unrolling. `width_of` measures bold text of size 1."""

    width_of: Callable[[str], float]
    source_colour: str
    target_colour: str
    ink: str
    wrong_colour: str
    strong_shade: str  # How an active unit looks in this theme, if there is room to say.
    source_noun: str
    target_noun: str
    title_of: Callable[[Turn], str]
    is_learning: bool
    is_compact: bool  # It has no keys.
    is_forward: bool  # The decoder gives the first word first, and is fed its last one.
    glosses: dict[str, str]
    aspect: float  # The width of the view, for its height.
    # The words that should come out. Making room for these keeps the picture still while nonsense comes and goes.
    expected_words: list[str]
    note_size: float = NOTE_SIZE


class Placed(NamedTuple):
    """A word or a pattern. `step` is that of the turn which makes it or, for an input word, takes it in."""

    part: Part
    rect: QRectF
    colour: str
    step: int
    is_whole: bool = False


class Disc(NamedTuple):
    turns: list[Turn]  # Several for a net of several layers.
    centre: QPointF
    letter: str
    colour: str


class Flow(NamedTuple):
    """The way of a word or a pattern into a turn, or out of it."""

    turn: Turn
    cargo: Placed
    points: list[QPointF]
    colour: str
    is_inward: bool


class Note(NamedTuple):
    """Small text, which appears with its step. With no colour it is muted."""

    text: str
    rect: QRectF
    step: int
    align: Qt.AlignmentFlag = CENTRE
    colour: str = ""
    is_bold: bool = False


class Key(NamedTuple):
    """Says that all the discs of a letter are one network."""

    letter: str
    title: str
    remark: str
    is_reused: bool
    rect: QRectF
    colour: str


class Answers(NamedTuple):
    """The strongest answers of a network that answers in one word."""

    label: Label
    rect: QRectF
    step: int


@dataclass
class Scene:
    setting: Setting
    placed: dict[Part, Placed] = field(default_factory=dict)
    discs: list[Disc] = field(default_factory=list)
    flows: list[Flow] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)
    answers: list[Answers] = field(default_factory=list)

    @property
    def bounds(self) -> QRectF:
        bounds = QRectF()
        pieces: list[Placed | Note | Key | Answers] = [*self.placed.values(), *self.notes, *self.keys, *self.answers]
        for piece in pieces:
            bounds |= piece.rect
        for disc in self.discs:
            bounds |= centred(disc.centre, 3 * DISC_RADIUS, 3 * DISC_RADIUS)
        return bounds.adjusted(-GAP, -GAP, GAP, GAP)

    def centre_at(self, step: int) -> QPointF:
        """Of the turn that has this step, or else of the last one."""
        for disc in self.discs:
            if any(turn.step == step for turn in disc.turns):
                return disc.centre
        return self.discs[-1].centre

    def label_width(self, label: Label) -> float:
        text = f"✗ {label.text}" if label.is_wrong else label.text
        return self.setting.width_of(text) * (MARK_SIZE if label.is_mark else WORD_SIZE)

    def note_width(self, text: str) -> float:
        return self.setting.width_of(text) * self.setting.note_size

    def size_note(self, pattern: Pattern) -> str:
        size = len(pattern.values)
        return (
            f"in {size} numbers"
            if size <= MOST_NUMBERED_CELLS or not self.setting.strong_shade
            else f"{size} numbers, {self.setting.strong_shade} = high"
        )

    def place(self, part: Part, rect: QRectF, colour: str, step: int, is_whole: bool = False) -> Placed:
        self.placed[part] = Placed(part, rect, colour, step, is_whole)
        return self.placed[part]

    def add_note(self, text: str, centre: QPointF, most: float, step: int, colour: str = "") -> None:
        rect = centred(centre, min(self.note_width(text), most), NOTE_PITCH)
        self.notes.append(Note(text, rect, step, CENTRE, colour, bool(colour)))

    def add_notes_under(self, placed: Placed, most: float) -> None:
        for line, text in enumerate(placed.part.notes):
            centre = QPointF(placed.rect.center().x(), placed.rect.bottom() + GAP + (line + 0.5) * NOTE_PITCH)
            self.add_note(text, centre, most, placed.step, "" if line else self.setting.wrong_colour)

    def make_key(self, letter: str, turns: list[Turn], colour: str) -> Key:
        """At the origin: the layout moves it into place."""
        is_reused, name = len(turns) > 1, self.setting.title_of(turns[-1])
        title = f"One {name}, used {len(turns)} times" if is_reused else f"The {name}"
        noun = self.setting.source_noun if letter == "E" else self.setting.target_noun
        remark = _REUSE[letter, noun == "tree"] if is_reused else _SINGLE_USE[letter]
        if is_reused and letter == "D" and self.setting.is_forward:
            remark = "is fed its last word, and gives the next"
        width = KEY_ICON_WIDTH + max(self.note_width(title), self.note_width(remark) * 0.9)
        return Key(letter, title, remark, is_reused, QRectF(0, 0, width, 2 * NOTE_PITCH), colour)

    def join(self, turn: Turn, disc: Disc, part: Part, is_inward: bool, corners: Sequence[QPointF] = ()) -> None:
        """A flow between a disc and a part that has been placed. The corners are listed from the part's end."""
        cargo = self.placed[part]
        points = [_edge(cargo.rect, corners[0] if corners else disc.centre), *corners]
        spoke = QLineF(disc.centre, points[-1])
        spoke.setLength(DISC_RADIUS + GAP / 2)
        points.append(spoke.p2())
        self.flows.append(Flow(turn, cargo, points if is_inward else points[::-1], disc.colour, is_inward))

    def add_net(self, unrolling: Unrolling, centre: QPointF) -> None:
        """One disc, however many layers the net has. Its input and its result have been placed."""
        disc = Disc(unrolling.net, centre, "T", self.setting.ink)
        self.discs.append(disc)
        self.join(unrolling.net[0], disc, unrolling.start, True)
        self.join(unrolling.net[-1], disc, unrolling.net[-1].parts[0], False)


def centred(centre: QPointF, width: float, height: float) -> QRectF:
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)


def tile_rect(pattern: Pattern, centre: QPointF | None = None, scale: float = 1) -> QRectF:
    rows, columns = tile_shape(len(pattern.values))
    cell = scale * min((_TILE_WIDTH if rows > 1 else _ROW_WIDTH) / columns, _TILE_HEIGHT / rows, _LARGEST_CELL)
    return centred(centre or QPointF(), columns * cell, rows * cell)


def letter_of(turn: Turn, decoding: list[Turn]) -> str:
    """A new decoder, which makes only the first pop, has a letter of its own."""
    return "D" if turn.layer == decoding[-1].layer else "N"


def _edge(rect: QRectF, toward: QPointF) -> QPointF:
    """Just outside the middle of the side that faces a point."""
    if toward.y() < rect.top():
        return QPointF(rect.center().x(), rect.top() - GAP)
    if toward.y() > rect.bottom():
        return QPointF(rect.center().x(), rect.bottom() + GAP)
    return QPointF(rect.left() - GAP if toward.x() < rect.left() else rect.right() + GAP, rect.center().y())


LINE_WIDTH = 0.085
_SMALLEST_CARGO = 0.3  # Its size inside a disc.
_LEAST_SHRINKING, _MOST_SPREAD = 0.6, 0.3


class Artist:
    """At `position` 2.5, steps 0 and 1 are done and step 2 is half done. Nothing outside `view` is painted."""

    def __init__(self, painter: FigurePainter, scene: Scene, camera: QTransform, view: QRectF, position: float) -> None:
        self.painter, self.scene, self.camera, self.view, self.position = painter, scene, camera, view, position
        self.theme = painter.theme
        self.unit = camera.m11()  # Pixels for each length of the scene.

    def draw(self, lit: list[Turn], on_click: Callable[[Turn], object] | None, hidden: list[Flow]) -> None:
        """The discs of the `lit` turns glow. The `hidden` flows are left for the caller to draw."""
        for disc in self.scene.discs:
            if any(turn in lit for turn in disc.turns):
                radius = DISC_RADIUS * self.unit * 1.6
                self.painter.box(around(self.camera.map(disc.centre), radius), self.theme.glow, radius=radius)
        for flow in self.scene.flows:
            if flow not in hidden:
                self.flow(flow.points, flow.colour if self._done(flow.turn.step) > 0 else self.theme.rule)
        for placed in self.scene.placed.values():
            self._placed(placed)
        for note in self.scene.notes:
            if self._done(note.step) == 1:
                colour = note.colour or self.theme.muted
                self.text(self.camera.mapRect(note.rect), note.text, NOTE_SIZE, colour, note.is_bold, note.align)
        for key in self.scene.keys:
            self._key(key)
        for answers in self.scene.answers:
            self._answers(answers)
        for flow in self.scene.flows:
            if 0 < self._done(flow.turn.step) < 1:
                self._cargo(flow)
        for disc in self.scene.discs:
            self._disc(disc, on_click)

    def flow(self, points: list[QPointF], colour: str, weight: float = 1) -> None:
        mapped = [self.camera.map(point) for point in points]
        if any(self.view.adjusted(-4 * self.unit, 0, 4 * self.unit, 0).contains(point) for point in mapped):
            draw_flow(self.painter, mapped, colour, max(LINE_WIDTH * self.unit * weight, 1.4))

    def text(
        self, rect: QRectF, text: str, size: float, colour: str, is_bold: bool, align: Qt.AlignmentFlag = CENTRE
    ) -> None:
        """Only if all of it is in view. Text that is too wide first shrinks, and is then shortened."""
        if not self.view.adjusted(-1, -1, 1, 1).contains(rect):
            return
        size *= self.unit / self.painter.em
        needed = self.painter.width(text, round(size, 2), is_bold)
        if needed > rect.width() + 2:
            size *= max(0.96 * rect.width() / needed, _LEAST_SHRINKING)
        # On a slide it may not be able to shrink, so it spreads a little instead.
        excess = self.painter.width(text, round(size, 2), is_bold) - rect.width()
        spread = min(max(excess, 0), rect.width() * _MOST_SPREAD * self.painter.is_slide) + 2
        left = {LEFT: 0, RIGHT: spread}.get(align, spread / 2)
        self.painter.quote(rect.adjusted(-left, 0, spread - left, 0), text, align, colour, round(size, 2), is_bold)

    def _done(self, step: int) -> float:
        return min(max(self.position - step, 0), 1)

    def _placed(self, placed: Placed) -> None:
        rect, part = self.camera.mapRect(placed.rect), placed.part
        if not self.view.intersects(rect):
            return
        is_input = isinstance(part, Label) and not part.reading
        if self._done(placed.step) == 1 or (is_input and self._done(placed.step) > 0):
            self._part(placed, rect)
            self.painter.spot(rect, lambda point: _tip(placed, rect, point))
        elif isinstance(part, Pattern):
            self.painter.qt.setPen(QPen(QColor(self.theme.rule), 1.6, Qt.PenStyle.DashLine))
            self.painter.qt.setBrush(Qt.BrushStyle.NoBrush)
            self.painter.qt.drawRoundedRect(rect, 4, 4)
        elif is_input:
            self.text(rect, part.text, MARK_SIZE if part.is_mark else WORD_SIZE, self.theme.muted, False)
        else:
            self.text(centred(rect.center(), self.unit, rect.height()), "?", WORD_SIZE, self.theme.rule, True)

    def _part(self, placed: Placed, rect: QRectF, scale: float = 1) -> None:
        part = placed.part
        colour = self.theme.bad if part.is_wrong else placed.colour
        if isinstance(part, Pattern):
            draw_tile(self.painter, rect, part.values, colour, placed.is_whole or part.is_wrong)
            if len(part.values) <= MOST_NUMBERED_CELLS and scale == 1:
                self._numbers(rect, part)
        elif self.painter.is_slide and scale < _LEAST_SHRINKING:
            return  # A travelling word can't get as small as it should.
        elif part.is_wrong:
            self.text(rect, f"{CROSS} {part.text}", (MARK_SIZE if part.is_mark else WORD_SIZE) * scale, colour, True)
        elif part.is_mark:
            self.text(rect, part.text, MARK_SIZE * scale, self.theme.muted, True)
        else:
            self.text(rect, part.text, WORD_SIZE * scale, colour, True)

    def _numbers(self, rect: QRectF, pattern: Pattern) -> None:
        """A pattern of very few units is a single row, with room for their values."""
        width = rect.width() / len(pattern.values)
        for unit, value in enumerate(pattern.values.tolist()):
            cell = QRectF(rect.left() + unit * width, rect.top(), width, rect.height())
            self.text(cell, f"{value:.1f}", NOTE_SIZE * width / self.unit * 0.95, self.theme.ink_on(value), False)

    def _cargo(self, flow: Flow) -> None:
        """A copy on its way: in during the first half of the step, or out during the second."""
        done = self._done(flow.turn.step)
        share = 2 * done if flow.is_inward else 2 * done - 1
        if not 0 < share < 1:
            return
        out = eased(1 - share if flow.is_inward else share)  # How far it is from the disc.
        points = flow.points[::-1] if flow.is_inward else flow.points
        way = [self.scene.centre_at(flow.turn.step), *points[1:-1], flow.cargo.rect.center()]
        scale = round(_SMALLEST_CARGO + (1 - _SMALLEST_CARGO) * out, 2)
        size = flow.cargo.rect.size() * scale
        self._part(flow.cargo, self.camera.mapRect(centred(along(way, out), size.width(), size.height())), scale)

    def _disc(self, disc: Disc, on_click: Callable[[Turn], object] | None) -> None:
        centre, radius, turn = self.camera.map(disc.centre), DISC_RADIUS * self.unit, disc.turns[0]
        if self.view.contains(around(centre, radius)):
            colour = disc.colour if self._done(turn.step) > 0 else self.theme.rule
            draw_disc(self.painter, centre, radius, disc.letter, colour)
            tip = f"The {self.scene.setting.title_of(turn)}. Click to open this cycle, with its units and sums."
            if on_click:
                self.painter.spot(around(centre, radius * 1.2), lambda _: tip, lambda _: on_click(turn))

    def _key(self, key: Key) -> None:
        """The disc rolled up: with a loop from its output back to its input."""
        rect = self.camera.mapRect(key.rect)
        if not self.view.contains(rect):
            return
        centre = QPointF(key.rect.left() + KEY_ICON_WIDTH * 0.43, key.rect.center().y() + 0.17)
        if key.is_reused:
            loop = [(0.3, 0), (0.72, 0), (0.72, -0.68), (-0.8, -0.68), (-0.8, 0), (-0.37, 0)]
            self.flow([centre + QPointF(x, y) for x, y in loop], key.colour, 0.75)
        draw_disc(self.painter, self.camera.map(centre), 0.38 * self.unit, key.letter, key.colour)
        words = cut(rect, left=KEY_ICON_WIDTH * self.unit)
        self.text(cut(words, bottom=words.height() / 2), key.title, NOTE_SIZE, key.colour, True, LEFT)
        self.text(cut(words, top=words.height() / 2), key.remark, NOTE_SIZE, key.colour, False, LEFT)

    def _answers(self, answers: Answers) -> None:
        rect, reading = self.camera.mapRect(answers.rect), answers.label.reading
        if self._done(answers.step) < 1 or not reading or not self.view.contains(rect):
            return
        pitch, colour = NOTE_PITCH * 1.15 * self.unit, self.scene.placed[answers.label].colour
        line = QRectF(rect.left(), rect.top(), rect.width(), pitch)
        self.text(line, "strength of each answer", NOTE_SIZE, self.theme.muted, False, LEFT)
        for rank, (word, strength) in enumerate(reading.candidates[: round(rect.height() / pitch) - 1]):
            line.translate(0, pitch)
            track = cut(line, rect.width() * 0.33, pitch * 0.22, rect.width() * 0.21, pitch * 0.22)
            self.text(cut(line, right=rect.width() * 0.7), word, NOTE_SIZE, self.theme.ink, not rank, LEFT)
            draw_bar(self.painter, track, strength, self.theme.muted if rank else colour)
            self.text(cut(line, left=rect.width() * 0.8), f"{strength:.2f}", NOTE_SIZE, self.theme.muted, False, RIGHT)


def _tip(placed: Placed, rect: QRectF, point: QPointF) -> str:
    part = placed.part
    if isinstance(part, Label):
        rivals = ", ".join(word for word, _ in part.reading.candidates[1:3]) if part.reading else ""
        return f"Next likeliest: {rivals}" if rivals else ""
    if part.target:
        return ""  # The view sets it beside its target instead.
    unit = unit_at(rect, len(part.values), point)
    return f"{part.name}\nunit {unit + 1}: {part.values[unit]:.3f}".strip()


# Pixels for each length of the scene, in lines of ordinary text.
_LEAST_FITTED, _LARGEST = 1.1, 3.6
_LEAST_FOLLOWING, _MOST_FOLLOWING = 1.4, 2.0


def camera_for(bounds: QRectF, view: QRectF, em: float, focus: QPointF) -> QTransform:
    """All of the scene, if its words can then be read. If not, the part round the focus."""
    across, down = view.width() / bounds.width(), view.height() / bounds.height()
    scale = min(across, down, em * _LARGEST)
    if not fits(bounds, view, em):
        # A long sentence still fits from top to bottom, and a deep, narrow tree from side to side.
        scale = min(max(across, down, em * _LEAST_FOLLOWING), em * _MOST_FOLLOWING)
    x = _middle(bounds.left(), bounds.right(), view.width() / scale, focus.x())
    y = _middle(bounds.top(), bounds.bottom(), view.height() / scale, focus.y())
    return QTransform(scale, 0, 0, scale, view.center().x() - x * scale, view.center().y() - y * scale)


def fits(bounds: QRectF, view: QRectF, em: float) -> bool:
    return min(view.width() / bounds.width(), view.height() / bounds.height()) >= em * _LEAST_FITTED


def draw_locator(painter: FigurePainter, rect: QRectF, scene: Scene, seen: QRectF) -> None:
    """All of the scene in miniature, with a frame round the part that is `seen`."""
    bounds = scene.bounds
    across, down = rect.width() / bounds.width(), rect.height() / bounds.height()
    shrink = QTransform(across, 0, 0, down, rect.left() - bounds.left() * across, rect.top() - bounds.top() * down)
    painter.box(rect, painter.theme.window, radius=3)
    painter.box(shrink.mapRect(seen & bounds), painter.theme.canvas, painter.theme.ink, radius=3)
    for disc in scene.discs:
        painter.box(around(shrink.map(disc.centre), 1.3), disc.colour)
    painter.spot(rect, lambda _: "The picture follows the step. Drag it, or scroll, to look round.")


def _middle(low: float, high: float, span: float, wanted: float) -> float:
    """As near to the wanted place as leaves no empty room at either end."""
    if high - low <= span:
        return (low + high) / 2
    return min(max(wanted, low + span / 2), high - span / 2)
