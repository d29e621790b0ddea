"""A probe's result: a bar for the network and for each of its two controls, and a dot for each fold."""

from statistics import fmean

from PySide6.QtCore import QPointF, QRectF

from raamsim.analysis.probes import Probe
from raamsim.data.text import counted, percent
from raamsim.gui.drawing.fitting import filling
from raamsim.gui.drawing.frame import Entry, draw_headline, draw_key
from raamsim.gui.drawing.marks import around, draw_bar
from raamsim.gui.drawing.painter import RIGHT, FigurePainter, band, cut


def draw_probe(painter: FigurePainter, rect: QRectF, probe: Probe) -> None:
    theme = painter.theme
    note = f"A linear classifier picks one of {len(probe.values)} values from the representation of "
    note += f"each of {probe.items:,} items. It is scored only on items that it did not learn from."
    if probe.left_out:
        note += f" Left out as too rare: {counted(len(probe.left_out), 'value')}."
    room = draw_headline(painter, rect, probe.headline, note)
    key = [Entry("●", theme.ink, f"each of {len(probe.trained)} test sets (folds)")]
    draw_key(painter, band(room, -painter.em, painter.em), key)
    room = cut(room, bottom=painter.em * 1.3)
    bars = [
        ("This network", probe.trained, theme.accent),
        ("The same network, untrained", probe.untrained, theme.muted),
        ("Guessing the commonest value", probe.baseline, theme.muted),
    ]
    painter = filling(painter, room, 18, 9.5, 1.5)
    em, pitch = painter.em, room.height() / len(bars)
    for at, (name, shares, colour) in enumerate(bars):
        lane = band(room, at * pitch + (pitch - em * 3) / 2, em * 3)
        painter.text(band(lane, 0, em), name, bold=at == 0)
        track = cut(band(lane, em * 1.15, em * 1.5), right=em * 3.6)
        draw_bar(painter, track, fmean(shares), colour)
        painter.text(band(lane, em * 1.15, em * 1.5), percent(fmean(shares)), RIGHT, size=1.2, bold=True)
        for fold, share in enumerate(shares, 1):
            # At different heights, so that equal folds don't hide each other.
            down = fold / (len(shares) + 1)
            centre = QPointF(track.left() + share * track.width(), track.top() + down * track.height())
            painter.box(around(centre, em * 0.15), theme.ink, theme.canvas, 1, em * 0.15)
        tip = "The folds: " + ", ".join(percent(share) for share in shares)
        painter.spot(track, lambda _, tip=tip: tip)  # type: ignore[misc]
