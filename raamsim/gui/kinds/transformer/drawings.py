"""Draws a transformer: a column of tiles for each word, with lines for what looks at what, and a column's inside."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from raamsim.engine.layers import Floats
from raamsim.gui.drawing.marks import draw_flow, draw_tile, fitted_tile
from raamsim.gui.drawing.painter import CENTRE, RIGHT, SMALL, FigurePainter, band, cut
from raamsim.gui.views.attending import Attending, draw_attending
from raamsim.gui.views.stepping import StepDrawings
from raamsim.gui.views.unrolled.picture import GAP, NOTE_PITCH, Annotation, Picture, tile_rect
from raamsim.gui.widgets.controls import Option
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Label, Pattern, Step
from raamsim.models.transformer.network import attention_of, body_of, strongest_look, word_of

# Lengths, in lines of a word's text.
_TILE_SCALE, _COMPACT_TILE_SCALE, _LEAST_TILE_SCALE = 0.85, 0.5, 0.27
_RISE, _COMPACT_RISE = 7.5, 4.4  # From the lowest tiles to the highest.
_LEAST_LAYER_RISE = 1.8
_MARGIN, _MOST_MARGIN = 0.25, 2.0
_LOOKS_BACK = "Attention looks at this column and all earlier ones."


def patterns_of(network: Network, step: Step) -> list[Pattern]:
    """Return what each layer of a column is given, normalised as it reads it, and then any output of the last."""
    blocks = body_of(network).blocks
    given = [step.sums[network.link(block.match).target].source for block in blocks]
    patterns = [Pattern(network.as_shown(values), word_of(step).text) for values in given]
    top = next(part for part in step.outputs if isinstance(part, Pattern))
    return [*patterns, top] if f"pattern {len(blocks)}" in step.inner else patterns


def _word_given(step: Step) -> Label | None:
    return step.label if step.phase == "decode" else step.guess


def lay_out_transformer(picture: Picture) -> None:
    """Stand the columns side by side. They are laid out tightly first, to find how much room there is to spare."""
    columns = [step for step in picture.trace.steps if step.inner]
    is_low = picture.is_compact and not picture.correction
    rise = _COMPACT_RISE if is_low else _RISE
    _WordColumns(picture, columns, _LEAST_TILE_SCALE, _MARGIN, rise)
    tight = picture.bounds
    share = tight.height() * picture.aspect / len(columns)  # Of the view's width, for each column.
    scale = min(share * 0.55 / tile_rect(columns[0].whole).width(), _COMPACT_TILE_SCALE if is_low else _TILE_SCALE)
    margin = _MARGIN + min(max(share - tight.width() / len(columns), 0) / 2, _MARGIN if is_low else _MOST_MARGIN)
    rise += min(picture.spare_height(tight.width(), tight.height()), rise)
    picture.clear()
    _WordColumns(picture, columns, max(scale, _LEAST_TILE_SCALE), margin, rise)


class _WordColumns:
    """Places each column's word at its foot, its patterns above that, and any word that it gives at the top."""

    def __init__(self, picture: Picture, columns: list[Step], scale: float, margin: float, rise: float) -> None:
        self.picture, self.scale, self.layers = picture, scale, len(body_of(picture.network).blocks)
        self.rise = max(rise / self.layers, _LEAST_LAYER_RISE)
        self.tiles: list[list[QRectF]] = []
        self.givers = {step.whole.maker: step for step in picture.trace.decoding if not step.inner}
        left = 0.0
        for step in columns:
            left += self._place_column(step, left) + margin
            self._add_looks(step)
        for level in range(self.layers + 1) if not picture.is_compact else ():
            name = f"layer {level}" if level else "code"
            rect = QRectF(-0.4, -level * self.rise - NOTE_PITCH / 2, 0, NOTE_PITCH)
            picture.notes.append(Annotation(name, rect.adjusted(-picture.note_width(name), 0, 0, 0), None, RIGHT))

    def _place_column(self, step: Step, left: float) -> float:
        """Place a column, and return its width."""
        picture, foot = self.picture, word_of(step)
        giver = self.givers.get(step, step)  # A lone answer is read in a step of its own.
        head = _word_given(giver)
        colour = picture.source_colour if step.phase == "encode" else picture.target_colour
        patterns = patterns_of(picture.network, step)
        size = tile_rect(patterns[0], scale=self.scale)
        width = max(size.width(), *(picture.word_rect(label).width() for label in (foot, head) if label))
        x, reach = left + width / 2, size.height() / 2 + 0.9
        tiles = [size.translated(x, -level * self.rise) for level in range(len(patterns))]
        for pattern, tile in zip(patterns, tiles, strict=True):
            picture.place(pattern, tile, colour, step)
        picture.place_word(foot, QPointF(x, reach), colour, step)
        picture.lanes[step] = (tiles[0] | tiles[-1]).adjusted(-GAP / 2, -GAP, GAP / 2, GAP)
        if head:
            rect = picture.place_word(head, QPointF(x, -self.layers * self.rise - reach), picture.target_colour, giver)
            picture.add_notes_on(head, is_above=True)
            picture.lanes.setdefault(giver, rect.adjusted(-GAP, -GAP, GAP, GAP))
        self.tiles.append(tiles)
        return width

    def _add_looks(self, step: Step) -> None:
        """Join each tile of the latest column to those a level below, by the most attention that any head gives."""
        picture, correction = self.picture, self.picture.correction
        for level, tile in enumerate(self.tiles[-1][1:], 1):
            # Only the columns that give a word have coloured lines, so that those stand out.
            colour = picture.target_colour if len(self.tiles[-1]) > self.layers else picture.theme.rule
            if correction:
                # Later columns use no column's last layer, so only a column's own error goes through that.
                is_judged = self.givers.get(step, step) in correction.judged
                has_error = is_judged if level == self.layers else step in correction.reached
                colour = picture.theme.bad if has_error else picture.theme.rule
            ends = [QPointF(tiles[level - 1].center().x(), tiles[level - 1].top() - GAP) for tiles in self.tiles]
            strengths = attention_of(picture.network, step, level).max(axis=0).tolist()
            picture.add_ties(step, QPointF(tile.center().x(), tile.bottom() + GAP), ends, strengths, colour)


def look_of(network: Network, step: Step, layer: int, head: int) -> Attending:
    """Return one head's look back from a column. Layers and heads count from 1."""
    body, columns = body_of(network), [*step.history, step]
    gives = f", which gives {step.label.phrase}" if step.phase == "decode" and step.label else ""

    def own(name: str, column: Step = step) -> Floats:
        return np.asarray(column.inner[f"{name} {layer}"].reshape(body.heads, -1)[head - 1])

    return Attending(
        f"Layer {layer}, head {head}, in the column of {word_of(step).phrase}{gives}",
        network.colour(step.column),
        [word_of(column).text for column in columns],
        own("query"),
        np.array([own("key", column) for column in columns]),
        np.array([own("value", column) for column in columns]),
        body.scale,
        attention_of(network, step, layer)[head - 1],
        own("blend"),
    )


def parts_of(network: Network) -> list[Option]:
    body = body_of(network)
    heads = [(layer + 1, head + 1) for layer in range(len(body.blocks)) for head in range(body.heads)]
    chosen = [Option(f"layer-{layer}-head-{head}", f"Layer {layer}, head {head}") for layer, head in heads]
    return [Option("strongest-head", "Strongest head"), *chosen, Option("column", "Whole column")]


def draw_column_inside(painter: FigurePainter, rect: QRectF, network: Network, steps: list[Step], part: str) -> None:
    """Draw one head's look back. If none is chosen, or it doesn't look from this column, draw the whole column."""
    step = steps[-1] if steps[-1].inner else steps[-1].history[-1]  # A lone answer is read from the last column.
    layer, head = 0, 0
    if part.startswith("layer"):
        layer, head = map(int, part.split("-")[1::2])
    elif part == "strongest-head" and "attention 1" in step.inner:
        layer, head, _ = strongest_look(network, step)
    if f"attention {layer}" in step.inner:
        draw_attending(painter, rect, look_of(network, step, layer, head))
    else:
        _draw_column(painter, rect, network, step, steps[-1])


def _draw_column(painter: FigurePainter, rect: QRectF, network: Network, step: Step, giver: Step) -> None:
    """Draw a column from its foot upward, and say beside each arrow what happens there."""
    body, patterns, given = body_of(network), patterns_of(network, step), _word_given(giver)
    colour = painter.theme.colour(network.colour(step.column))
    painter = painter.filling(rect, 34, 4 * len(patterns) + 6, most=1.4)
    em, x, pitch = painter.em, rect.center().x() - painter.em * 12, (rect.height() - painter.em) / (len(patterns) + 1)
    rooms = [QRectF(x - em * 4, rect.bottom() - em - at * pitch, em * 8, em) for at in range(len(patterns) + 2)]
    painter.quote(rooms[0], word_of(step).text, CENTRE, colour, bold=True)
    deeds = [("the word's code, plus its place's code", "Every word has a column like this, with the same layers.")]
    for at, pattern in enumerate(patterns, 1):
        rooms[at] = fitted_tile(rooms[at].adjusted(0, -pitch * 0.17, 0, pitch * 0.17), len(pattern.values))
        draw_tile(painter, rooms[at], pattern.values, colour)
        deeds.append((f"layer {at}: attention, then feed-forward", _LOOKS_BACK))
    deeds[-1] = ("read-out", "") if given else ("", "")
    if len(patterns) <= len(body.blocks):
        deeds[-1] = f"layer {len(patterns)}: only a key and a value", "Later columns look at those."
    painter.quote(rooms[-1], given.text if given else "", CENTRE, bold=True)
    for (lower, upper), (deed, remark) in zip(pairwise(rooms), deeds, strict=True):
        if deed:
            draw_flow(painter, [QPointF(x, lower.top() - 5), QPointF(x, upper.bottom() + 5)], colour, em * 0.11)
        line = cut(band(rect, (lower.top() + upper.bottom() - em) / 2 - rect.top(), em), x + em * 4 - rect.left())
        painter.text(line.translated(0, -em / 2 if remark else 0), deed, bold=True)
        painter.text(line.translated(0, em / 2), remark, colour=painter.theme.muted, size=SMALL)


TRANSFORMER_DRAWINGS = StepDrawings(
    lay_out_transformer,
    draw_column_inside,
    parts_of,
    "Each word has a column, and each layer looks back at the layer below. A thicker line means more attention.",
    is_chain=False,
)
