"""What learning adds to the picture: the error on its way back, and a pattern beside its target."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from raamsim.analysis.unrolling.learning import Correction
from raamsim.analysis.unrolling.turns import Label, Part, Pattern, encoding_turns
from raamsim.data.trees import Structure
from raamsim.engine.layers import Floats
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.marks import draw_flow
from raamsim.gui.drawing.painter import CENTRE, SMALL, FigurePainter, band, cut
from raamsim.gui.drawing.tiles import draw_tile, fitted_tile
from raamsim.gui.views.unrolled.picture import LINE_WIDTH, Artist, Flow, Scene

_MOST_EPOCHS_SHOWN = 6
_STOP_LENGTH = 0.45  # Each way from the flow that it bars.


class Drift(NamedTuple):
    """What the encoder made of the same words, at each of some epochs."""

    name: str
    colour: int
    epochs: list[int]
    patterns: list[Floats]


def error_flows(scene: Scene, correction: Correction) -> list[Flow]:
    """The flows that the error goes back along."""
    reached, flows = correction.reached, []
    made_by = {flow.cargo.part: flow.turn for flow in scene.flows if not flow.is_inward}
    taken_by = {flow.cargo.part: flow.turn for flow in scene.flows if flow.is_inward and flow.turn in reached}
    for flow in scene.flows:
        part = flow.cargo.part
        if flow.turn not in reached:
            continue
        if flow.is_inward:
            is_on_the_way = isinstance(part, Pattern) and made_by.get(part) in reached
        else:
            is_on_the_way = (part in taken_by and isinstance(part, Pattern)) or (
                flow.turn in correction.judged and _has_target(part)
            )
        if is_on_the_way:
            flows.append(flow)
    return flows


def _has_target(part: Part) -> bool:
    return isinstance(part, Label) or part.target is not None


def draw_error(artist: Artist, correction: Correction, flows: list[Flow], progress: float) -> None:
    """Red arrows against the flow, and a bar wherever they go no further. They spread as `progress` goes to 1."""
    reached, theme = correction.reached, artist.theme
    front = progress * (max(reached.values()) + 1)
    for flow in flows:
        if front >= reached[flow.turn] + (0.6 if flow.is_inward else 0.1):
            artist.flow(flow.points[::-1], theme.bad, 1.5)
        else:
            artist.flow(flow.points, theme.rule)
    for flow in artist.scene.flows:
        if progress == 1 and flow.turn in reached and flow.cargo.part in correction.stops:
            leg = QLineF(*flow.points[:2])
            across = QLineF.fromPolar(_STOP_LENGTH, leg.angle() + 90).p2()
            bar = QLineF(leg.pointAt(0.3) - across, leg.pointAt(0.3) + across)
            artist.painter.lines([artist.camera.map(bar)], theme.bad, LINE_WIDTH * artist.unit * 2.4)


def drift_of(document: Document, pattern: Pattern, structure: Structure) -> Drift:
    """From the first weights, through the timeline, to the present ones. The early epochs are the ones that matter."""
    network, now, cycle = document.network, document.snapshot.position.epoch, pattern.cycle
    assert cycle
    weights_at = {0: network.cached("first weights", network.first_weights)}
    for snapshot in document.trainer.timeline:
        if snapshot.position.epoch < now and snapshot.network.dataset is network.dataset:
            weights_at.setdefault(snapshot.position.epoch, snapshot.network.weights)
    weights_at[now] = network.weights
    kept = np.array(list(weights_at))
    wanted = np.geomspace(1, max(now, 1), _MOST_EPOCHS_SHOWN - 1)
    nearest = [int(kept[np.abs(np.log((kept + 0.1) / aim)).argmin()]) for aim in wanted]
    epochs = sorted({0, *nearest, now})
    patterns = []
    for epoch in epochs:
        turns = encoding_turns(network.with_weights(weights_at[epoch]), cycle.column, structure)
        patterns.append(turns[cycle.number].whole.values)
    return Drift(pattern.name, network.colour(cycle.column), epochs, patterns)


def draw_drift(painter: FigurePainter, rect: QRectF, drift: Drift) -> None:
    em, colour = painter.em, painter.theme.colour(drift.colour)
    painter.box(rect, painter.theme.window, radius=6)
    words = cut(rect, em * 0.6, em * 0.25, rect.width() * 0.68)
    painter.text(band(words, 0, em * 1.2), "The target moves", colour=painter.theme.bad, size=1.15, bold=True)
    painter.quote(band(words, em * 1.2, em), f"The target for “{drift.name}”", size=SMALL)
    painter.text(band(words, em * 2.15, em), "is the encoder's own pattern,", size=SMALL)
    painter.text(band(words, em * 3.1, em), "and the encoder learns too.", size=SMALL)
    strip = cut(rect, rect.width() * 0.33, em * 0.45, em * 0.3)
    width = strip.width() / _MOST_EPOCHS_SHOWN
    for at, (epoch, values) in enumerate(zip(drift.epochs, drift.patterns, strict=True)):
        place = QRectF(strip.left() + at * width, strip.top(), width, strip.height())
        tile = fitted_tile(cut(place, em * 0.9, 0, em * 0.9, em * 1.35), len(values))
        draw_tile(painter, tile, values, colour, is_bold=epoch == drift.epochs[-1])
        painter.note(band(place, -em * 1.1, em), f"epoch {epoch:,}", CENTRE)
        if at:
            join = QPointF(place.left(), tile.center().y())
            draw_flow(painter, [join - QPointF(em * 0.45, 0), join + QPointF(em * 0.45, 0)], painter.theme.muted, 1.5)


def draw_comparison(painter: FigurePainter, view: QRectF, beside: QRectF, pattern: Pattern, colour: str) -> None:
    """A card near a decoded pattern: it, the pattern that it should equal, and how far apart they are."""
    em, target = painter.em, pattern.target
    assert target
    card = QRectF(0, 0, min(em * 24, view.width()), em * 8.6)
    card.moveCenter(beside.center())
    is_above = beside.top() - card.height() - em * 0.5 > view.top()
    card.moveTop(beside.top() - card.height() - em * 0.5 if is_above else beside.bottom() + em * 0.5)
    card.moveLeft(min(max(card.left(), view.left()), view.right() - card.width()))
    painter.box(card, painter.theme.canvas, painter.theme.ink, 1.5, 8)
    inner = cut(card, em * 0.5, em * 0.4, em * 0.5, em * 0.3)
    what = f"the encoder's “{target.name}”" if target.cycle else "the empty pattern"
    halves = [("what came out", "", pattern.values, colour), ("what it should equal", what, target.values, "")]
    for at, (title, detail, values, frame) in enumerate(halves):
        half = cut(inner, at * inner.width() / 2, 0, (1 - at) * inner.width() / 2)
        painter.text(band(half, 0, em), title, CENTRE, frame, bold=True)
        painter.quote(band(half, em, em), detail, CENTRE, painter.theme.muted, SMALL)
        tile = fitted_tile(cut(half, em * 0.6, em * 2.3, em * 0.6, em * 1.4), len(values))
        draw_tile(painter, tile, values, frame or painter.theme.ink)
    difference = float(np.abs(pattern.values - target.values).mean())
    painter.note(band(inner, -em, em), f"A unit is {difference:.2f} out, on average.", CENTRE)
