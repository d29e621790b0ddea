"""Draws one look back, with its real numbers: the query, the keys, the softmax and the blend."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from raamsim.engine.layers import Floats
from raamsim.gui.drawing.marks import draw_bar, draw_flow, draw_tile, fitted_tile, unit_tip
from raamsim.gui.drawing.painter import CENTRE, RIGHT, SMALL, FigurePainter, band, cut, round_limit

_LINES_ACROSS, _LINES_DOWN = 28, 18.2
_SIDE_LINES, _LEAST_PITCH, _MOST_PITCH = 5.5, 2.8, 5.5


class Attending(NamedTuple):
    """One use of attention. `keys`, `values` and `weights` have a row for each of the `words`.

    With a `limit`, the keys and values are representations, whose tiles run from minus that to plus that.
    """

    title: str
    colour: int
    words: list[str]
    query: Floats
    keys: Floats
    values: Floats
    scale: float
    weights: Floats
    blend: Floats
    limit: float = 0

    @property
    def scores(self) -> Floats:
        """What the softmax is given."""
        return np.asarray(self.keys @ self.query * self.scale)


def draw_attending(painter: FigurePainter, rect: QRectF, look: Attending) -> None:
    """Draw a column for each word, or for those with most attention, between the query and the blend."""
    painter = painter.filling(rect, _LINES_ACROSS, _LINES_DOWN, most=1.4)
    em, side, colour = painter.em, painter.em * _SIDE_LINES, painter.theme.colour(look.colour)
    widest = max(painter.width(word, SMALL, bold=True) for word in look.words) + em * 0.7
    least_pitch = min(max(widest, em * _LEAST_PITCH), em * _MOST_PITCH)
    count = min(int((rect.width() - 2 * side) / least_pitch), len(look.words))
    shown = np.sort(np.argsort(-look.weights, kind="stable")[:count]).tolist()
    pitch = min((rect.width() - 2 * side) / max(count, 1), em * _MOST_PITCH)
    across, down = (rect.width() - 2 * side - count * pitch) / 2, max(rect.height() - em * _LINES_DOWN, 0) / 2
    painter.quote(band(rect, down, em * 1.2), look.title, CENTRE, colour, bold=True)
    table = cut(rect, across, down + em * 1.8, across)
    words, keys, scores, shares, values, foot = (
        band(table, top * em, height * em)
        for top, height in ((0, 1.4), (1.6, 3), (5, 2), (7.2, 2), (9.7, 3), (14.2, 1))
    )

    for number, at in enumerate(shown):
        left, weight = side + number * pitch, float(look.weights[at])
        margins = left + em * 0.25, 0, table.width() - left - pitch + em * 0.25
        is_most = bool(at == look.weights.argmax())
        if is_most:
            painter.box(cut(words | values, *margins).adjusted(-4, 0, 4, em * 0.3), painter.theme.glow, radius=6)
        size = painter.fitting_size(look.words[at], pitch - em * 0.5, 1.2, SMALL)
        painter.quote(cut(words, *margins), look.words[at], CENTRE, size=size, bold=True)
        _draw_vector(painter, cut(keys, *margins), look.keys[at], look.limit, look.keys)
        painter.text(cut(scores, *margins), f"{look.scores[at]:.1f}".replace("-", "−"), CENTRE)
        painter.text(band(cut(shares, *margins), 0, em * 1.2), f"{weight:.0%}", CENTRE, bold=is_most)
        draw_bar(painter, band(cut(shares, *margins), em * 1.3, em * 0.5), weight, colour)
        _draw_vector(painter, cut(values, *margins), look.values[at], look.limit, look.values)
    foot = QRectF(rect.left(), foot.top(), rect.width(), foot.height())
    painter.note(foot, f"A score is the match: {look.scale:.3g} × query · key.", CENTRE)
    if others := len(look.words) - count:
        rest = max(1 - look.weights[shown].sum(), 0)
        painter.note(foot.translated(0, em * 1.1), f"Not shown: {others} more, with {rest:.0%} in all.", CENTRE)

    for row, name in ((keys, "keys"), (scores, "scores"), (shares, "softmax")):
        painter.text(cut(row, left=table.width() - side + em * 0.4), name, bold=True)
    painter.text(cut(values, right=table.width() - side + em * 0.4), "values", RIGHT, bold=True)
    query = _draw_vector(painter, cut(keys, em / 2, 0, table.width() - side + em * 2), look.query, 0, look.query)
    right_side = cut(values, table.width() - side + em * 2, 0, em / 2)
    blend = _draw_vector(painter, right_side, look.blend, look.limit, look.values)
    for tile, name, x in ((query, "query", query.right() + em * 0.4), (blend, "blend", blend.left() - em * 1.7)):
        label = QRectF(tile.left() - em, tile.bottom() + em * 0.2, tile.width() + em * 2, em)
        painter.text(label, name, CENTRE, colour, bold=True)
        draw_flow(painter, [QPointF(x + by, tile.center().y()) for by in (0, em * 1.3)], colour, em * 0.11)


def _draw_vector(painter: FigurePainter, room: QRectF, vector: Floats, limit: float, fellows: Floats) -> QRectF:
    """Draw a representation's tile or, with no `limit`, a signed tile on the same scale as its `fellows`."""
    tile, ink = fitted_tile(cut(room, 3, 3, 3, 3), len(vector)), painter.theme.muted
    shown = vector / (2 * limit) + 0.5 if limit else vector
    draw_tile(painter, tile, shown, ink, limit=None if limit else round_limit(fellows))
    painter.spot(tile, partial(unit_tip, tile, vector, "unit"))
    return tile
