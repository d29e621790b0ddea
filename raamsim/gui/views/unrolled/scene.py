"""What the unrolled picture is made of, and where each piece lies. Lengths are in lines of a word's text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt

from raamsim.analysis.unrolling.turns import Label, Part, Pattern, Turn, Unrolling
from raamsim.gui.drawing.painter import CENTRE
from raamsim.gui.drawing.tiles import tile_shape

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
