"""Draws a gated network with attention: two rows of states with lines between them, and the inside of a step."""

from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from raamsim.gui.drawing.painter import FigurePainter
from raamsim.gui.kinds.gated.gates import draw_cell, side_by_side
from raamsim.gui.views.attending import Attending, draw_attending
from raamsim.gui.views.stepping import StepDrawings
from raamsim.gui.views.unrolled.picture import GAP, WIDEST_WORD, WORD_SIZE, Picture, tile_rect
from raamsim.gui.widgets.controls import Option
from raamsim.models.attention.network import AttentionNetwork
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Pattern, Step

# Lengths, in lines of a word's text. Those of a column are from the middle of its tile.
_WORD_DISTANCE, _ROWS_APART, _TILE_SCALE = 1.35, 3.4, 0.6
_LEAST_PITCH, _MOST_PITCH = 1.45, 5.5


def lay_out_attention(picture: Picture) -> None:
    """Put the encoder's states in a row, the decoder's beneath them, and a line wherever one looks at another."""
    trace, correction = picture.trace, picture.correction
    height = _ROWS_APART + 2 * _WORD_DISTANCE + WORD_SIZE
    count = max(len(trace.encoding), len(trace.decoding)) + 1
    words = (step.label.text for step in trace.steps if step.label and not step.label.is_mark)
    widest = min(max(map(picture.text_width, words)), WIDEST_WORD)
    roomy = min(height * picture.aspect * 0.9 / count, _MOST_PITCH)
    pitch = max(roomy, widest + 0.6, _LEAST_PITCH)
    # A long item leaves height to spare, and its lines are easier to follow when they are steeper.
    apart = _ROWS_APART + min(picture.spare_height(count * pitch + 1, height + 1), _ROWS_APART)
    for steps, y in ((trace.encoding, 0), (trace.decoding, apart)):
        _place_row(picture, steps, y, pitch)

    kept = [picture.placed[step.whole].rect for step in trace.encoding]
    ends = [QPointF(tile.center().x(), tile.bottom() + 2 * GAP) for tile in kept]
    for step in trace.decoding:
        tile, colour = picture.placed[_state_after(step)].rect, picture.target_colour
        if correction:
            colour = picture.theme.bad if step in correction.judged else picture.theme.rule
        start = QPointF(tile.center().x(), tile.top() - 2 * GAP)
        picture.add_ties(step, start, ends, step.inner["attention"][: len(ends)].tolist(), colour)


def _place_row(picture: Picture, steps: list[Step], y: float, pitch: float) -> None:
    """Give each step a column, with its state nearest to the other row, and its word beyond that."""
    colour, outward = (picture.source_colour, -1) if steps[0].phase == "encode" else (picture.target_colour, 1)
    for number, step in enumerate(steps):
        assert step.label
        state, x = _state_after(step), number * pitch
        tile = tile_rect(state, QPointF(x, y), _TILE_SCALE)
        picture.place(state, tile, colour, step)
        word = picture.place_word(step.label, QPointF(x, y + outward * _WORD_DISTANCE), colour, step, pitch * 1.15)
        picture.add_notes_on(step.label)
        picture.lanes[step] = (tile | word).adjusted(-GAP, -2 * GAP, GAP, 2 * GAP)


def _state_after(step: Step) -> Pattern:
    return next(part for part in step.outputs if isinstance(part, Pattern))


def look_of(network: Network, step: Step) -> Attending:
    """Return a decoder's look back. The encoder's states are both its keys and its values."""
    encoding = [earlier for earlier in step.history if earlier.phase == "encode"]
    states = network.as_computed(np.array([earlier.whole.values for earlier in encoding]))
    assert step.label
    return Attending(
        f"Where the decoder looks, before it gives {step.label.phrase}",
        network.colour(step.column),
        [earlier.label.text for earlier in encoding if earlier.label],
        step.inner["query"],
        states,
        states,
        cast(AttentionNetwork, network).scale,
        step.inner["attention"][: len(encoding)],
        step.inner["blend"],
        network.span,
    )


def draw_attention_inside(painter: FigurePainter, rect: QRectF, network: Network, steps: list[Step], part: str) -> None:
    """Draw a decoder's look back, unless its gates are asked for. An encoder has only gates."""
    for step, room in side_by_side(painter, rect, steps):
        if step.phase == "encode" or part == "gates":
            draw_cell(painter, room, network, step)
        else:
            draw_attending(painter, room, look_of(network, step))


ATTENTION_DRAWINGS = StepDrawings(
    lay_out_attention,
    draw_attention_inside,
    lambda _: [Option("attention", "Attention"), Option("gates", "Gates")],
    "The encoder keeps every state (top), and the decoder looks back at them. A thicker line means more attention.",
)
