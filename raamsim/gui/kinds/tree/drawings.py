"""Draws a tree network: the whole tree with the read-out's answer at every node, and the inside of one node."""

from typing import cast

from PySide6.QtCore import QPointF, QRectF

from raamsim.data.trees import subtrees
from raamsim.engine.layers import Floats
from raamsim.gui.drawing.marks import draw_flow, draw_tile, fitted_tile
from raamsim.gui.drawing.painter import CENTRE, FigurePainter, band, cut
from raamsim.gui.views.unrolled.picture import DISC_RADIUS, NOTE_PITCH, WIDEST_WORD, Picture, tile_rect
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Label, Part, Pattern, Step
from raamsim.models.tree.network import TreeNetwork

# Lengths, in lines of a word's text.
_TILE_SCALE, _STEM, _DROP = 0.75, 0.55, 0.6
_MARGIN, _MOST_MARGIN = 0.6, 3.0


def lay_out_tree(picture: Picture) -> None:
    """Lay out the tree, spread as wide as the view allows."""
    _Tree(picture, _MARGIN)
    words = sum(isinstance(part, Label) for step in picture.trace.encoding for part in step.inputs)
    spare = picture.bounds.height() * picture.aspect * 0.8 - picture.bounds.width()
    if spare > 0:
        picture.clear()
        _Tree(picture, min(_MARGIN + spare / words, _MOST_MARGIN))


class _Tree:
    """Places each node as a tile above a pill with its operator. The words stand in one line along the bottom."""

    def __init__(self, picture: Picture, margin: float) -> None:
        self.picture, self.margin, self.right = picture, margin, 0.0
        self.operators = picture.network.cached("operators", lambda: _operators(picture.network))
        self.root = picture.trace.encoding[-1]
        self._place_node(self.root)

    def _place_node(self, step: Step) -> QRectF:
        """Place a node and all that is beneath it, and return the rectangle of its tile."""
        picture, colour = self.picture, self.picture.source_colour
        operator = next((part for part in step.inputs if isinstance(part, Label) and part.word in self.operators), None)
        children = [part for part in step.inputs if part is not operator]
        rects = [self._place_child(child, step) for child in children]
        x, y = (rects[0].center().x() + rects[-1].center().x()) / 2, min(rect.top() for rect in rects) - _DROP
        disc = picture.add_disc(step, QPointF(x, y - DISC_RADIUS), colour, operator.text if operator else "")
        tile = tile_rect(step.whole, disc.centre, _TILE_SCALE)
        tile.moveBottom(disc.rect.top() - _STEM)
        picture.place(step.whole, tile, picture.theme.ink, step, is_whole=step is self.root)
        for part in (*children, step.whole):
            picture.join(step, disc, part)
        self._place_answer(step, tile)
        return tile

    def _place_child(self, part: Part, step: Step) -> QRectF:
        if isinstance(part, Pattern):
            assert part.maker
            return self._place_node(part.maker)
        rect = self.picture.word_rect(part)
        rect.moveTo(self.right, 0)
        self.picture.place(part, rect, self.picture.source_colour, step)
        self.right += rect.width() + self.margin
        return rect

    def _place_answer(self, step: Step, tile: QRectF) -> None:
        """Write beside a tile what the read-out makes of it. At the top, the read-out has a disc of its own."""
        picture, colour, y = self.picture, self.picture.target_colour, tile.center().y()
        reading = picture.trace.decoding[-1] if picture.trace.decoding else None
        if reading and reading.label and reading.whole is step.whole:
            disc = picture.add_disc(reading, QPointF(tile.right() + 3.2, y), colour, "read-out")
            x = disc.rect.right() + 0.9 + picture.word_rect(reading.label).width() / 2
            picture.place_word(reading.label, QPointF(x, y), colour, reading)
            picture.join(reading, disc, step.whole)
            picture.join(reading, disc, reading.label)
            picture.add_notes_on(reading.label)
        elif step.guess:
            width = min(picture.note_width(step.guess.text), WIDEST_WORD)
            colour = picture.theme.bad if step.guess.is_wrong else colour
            picture.add_note(step.guess.text, QPointF(tile.right() + 0.3 + width / 2, y), width, step, colour)
            self.right = max(self.right, tile.right() + width + NOTE_PITCH)


def _operators(network: Network) -> set[str]:
    """Return the words that never end a pair of brackets, if every pair of two or more parts has one of them."""
    brackets = subtrees(network.dataset.structures[network.routes[0].source])
    last = {node[-1] for node in brackets if node}
    words = {child for node in brackets for child in node if isinstance(child, str) and child not in last}
    return words if all(words.intersection(node) for node in brackets if len(node) > 1) else set()


def draw_node_inside(painter: FigurePainter, rect: QRectF, network: Network, steps: list[Step], chosen: str) -> None:
    """Draw one node from the bottom up: its children, the middle layer, its own pattern, and the answer."""
    network = cast(TreeNetwork, network)
    step = steps[0] if steps[0].phase == "encode" else steps[0].whole.maker
    assert step
    painter = painter.filling(rect, 30, 18, most=1.4)
    em, colour = painter.em, painter.theme.colour(network.colour(network.question))
    top, middle, bottom = (band(rect, row * rect.height() / 3, rect.height() / 3) for row in range(3))
    hidden = _draw_named(painter, middle, "the encoder's middle layer", step.inner["middle"] * 0.5 + 0.5, colour)
    result = _draw_named(painter, top, "the node's pattern", step.whole.values, painter.theme.ink)
    _draw_arrow(painter, hidden, result, colour)
    width = rect.width() / len(step.inputs)
    for at, part in enumerate(step.inputs):
        room = cut(bottom, at * width, em, rect.width() - (at + 1) * width)
        values = step.units[network.children][network.children.stretch(at)]
        tile = fitted_tile(cut(room, em * 0.6, em * 0.3, em * 0.6, em * 1.6), len(values))
        draw_tile(painter, tile, values, colour)
        painter.quote(QRectF(room.left(), tile.bottom() + em * 0.3, width, em), part.text, CENTRE, colour, bold=True)
        _draw_arrow(painter, tile, hidden, colour)
    if answer := step.guess or (steps[-1].phase == "decode" and steps[-1].label):
        place = cut(band(top, 0, top.height() - em), result.right() - rect.left() + em * 0.6)
        painter.quote(place, f"→ {answer.text}", colour=painter.theme.colour(network.colour(network.answer)), bold=True)


def _draw_named(painter: FigurePainter, row: QRectF, name: str, values: Floats, colour: str) -> QRectF:
    """Draw a tile in the middle of a row, with its name to the left, and return the tile's rectangle."""
    em = painter.em
    tile = fitted_tile(cut(row, row.width() / 3, em * 0.3, row.width() / 3, em * 1.3), len(values))
    draw_tile(painter, tile, values, colour)
    painter.paragraph(QRectF(row.left(), tile.top(), tile.left() - row.left() - em * 0.6, tile.height()), name, CENTRE)
    return tile


def _draw_arrow(painter: FigurePainter, lower: QRectF, upper: QRectF, colour: str) -> None:
    gap, x = painter.em * 0.3, min(max(lower.center().x(), upper.left()), upper.right())
    ends = [QPointF(lower.center().x(), lower.top() - gap), QPointF(x, upper.bottom() + gap)]
    draw_flow(painter, ends, colour, gap / 3)
