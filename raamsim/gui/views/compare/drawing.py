"""The drawing of a comparison: its plot, its curves, and a card of figures for each contender."""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from raamsim.data.text import counted, percent
from raamsim.gui.drawing.chart import Chart, spread_apart
from raamsim.gui.drawing.marks import around
from raamsim.gui.drawing.painter import CENTRE, LEFT, SMALL, FigurePainter, band, cut, points_at, round_limit, tinted
from raamsim.gui.views.compare.findings import Contender, items_of, on_split, spread_text
from raamsim.gui.views.compare.plots import Mark, Plot
from raamsim.runs.results import Report, number_text

Opener = Callable[[Report], object]
_Label = tuple[float, str, str]  # Its height in the picture, its text and its colour.
_MOST_WITH_SEEDS = 16  # With more marks than this, a dot for each seed would be clutter.
_MOST_CURVES = 40


def draw_plot(painter: FigurePainter, rect: QRectF, plot: Plot, open_run: Opener = lambda _: None) -> None:
    """Draw lines that are named at their ends, or bars, with the range over seeds and the baseline."""
    em, marks = painter.em, plot.marks
    values = np.array([0, *(value for mark in marks for value in mark.values)])
    top = 100 if plot.is_share else round_limit(values) or 1
    names = [*(plot.series if plot.positions else []), "baseline" * any(mark.baselines for mark in marks)]
    lines = 1 if plot.positions or all(map(str.isdecimal, plot.places)) else 2
    room = cut(rect, bottom=em * (lines + 0.3 + bool(plot.across)))
    chart = _chart(painter, room, plot.title, [*names, "paper" * bool(plot.paper)], top, -top * (values.min() < 0))
    slots, area = chart.slots(len(plot.places)), chart.rect
    if plot.positions:
        ends = plot.positions[0], plot.positions[-1]
        xs = np.interp(plot.positions, ends, [area.left() + em, area.right() - em / 2])
        slots = [QRectF(x - em / 2, area.top(), em, area.height()) for x in xs.tolist()]
        _draw_taught(painter, slots, plot.taught)
    chart.draw_levels(np.linspace(chart.bottom, top, 5).tolist(), "%" if plot.is_share else "")
    if lines == 1:
        chart.draw_numbers([slot.center().x() for slot in slots], plot.places)
    else:
        for slot, place in zip(slots, plot.places, strict=True):
            painter.draw_fitted(cut(band(slot, slot.height() + em * 0.2, em * lines), 1, 0, 1), place, CENTRE)
    painter.note(band(area, area.height() + em * (lines + 0.3), em), plot.across, CENTRE)
    labels = _draw_references(chart, slots, plot)
    for at, (name, series) in enumerate(plot.series.items()):
        spread, offset = 0.0, at - (len(plot.series) - 1) / 2
        xs = np.array([slots[mark.place].center().x() for mark in series], float)
        if plot.positions:
            xs += offset * em * 0.2  # Lines that coincide are moved apart a little, so that none is hidden.
            if series:
                _draw_line(chart, xs, series)
                # Of lines that end level, the one that is higher on the whole is named above.
                height = series[-1].mean + fmean(mark.mean for mark in series) / 1000 - top / 1000
                labels.append((float(chart.y(height)), name, series[-1].colour))
        else:
            width = min(slots[0].width() * 0.8 / len(plot.series), em * 5)
            spread = width * 0.8
            xs += offset * width
            for x, mark in zip(xs.tolist(), series, strict=True):
                _draw_bar(chart, QRectF(x - width * 0.45, area.top(), width * 0.9, area.height()), mark, open_run)
        for x, mark in zip(xs.tolist(), series, strict=True):
            title = ", ".join(filter(None, [name, f"{plot.across} {plot.places[mark.place]}".strip()]))
            _draw_seeds(chart, x, spread, mark, title, len(marks) <= _MOST_WITH_SEEDS, open_run)
    _draw_labels(painter, area, labels, rect.right())


def draw_curves(
    painter: FigurePainter, rect: QRectF, contenders: Sequence[Contender], score: str, reached: float = 1
) -> None:
    """Draw each run's curves for a score's training items and its unseen ones, up to a share of the training."""
    em, seeds = painter.em, max(_MOST_CURVES // max(len(contenders), 1), 1)
    scores = [on_split("train", score), score] if score.startswith("test.") else [score]
    names = [one.name for one in contenders if len(contenders) > 1]
    spare = _label_room(painter, rect, names)
    width = (rect.width() - spare) / len(scores)
    for at, name in enumerate(scores):
        room = QRectF(rect.left() + at * width, rect.top(), width, rect.height() - em * 1.4)
        chart, labels = _chart(painter, room, f"{items_of(name).capitalize()} right", [], 100), []
        chart.draw_levels([0, 25, 50, 75, 100], "%")
        area = chart.rect
        painter.note(band(area, area.height() + em * 0.3, em), "start of training  →  end", CENTRE)
        for one in contenders:
            ends = []
            for run in one.runs[:seeds]:
                if curve := [(done, shares[name]) for done, shares in list(run.get("curve", ())) if name in shares]:
                    dones, rights = np.array(curve).T
                    shown = np.append(dones[dones < reached], min(reached, dones[-1]))
                    xs, ys = area.left() + shown * area.width(), chart.y(100 * np.interp(shown, dones, rights))
                    painter.polyline(points_at(xs, ys), one.colour, em * (0.18 if len(one.runs) == 1 else 0.1))
                    _draw_dot(painter, QPointF(xs[-1], ys[-1]), one.colour, 0.25)
                    ends.append(float(ys[-1]))
            labels += [(fmean(ends), one.name, one.colour)] if ends else []
        if names and name == score:
            _draw_labels(painter, area, labels, rect.right())


def draw_cards(
    painter: FigurePainter, rect: QRectF, contenders: Sequence[Contender], score: str, open_run: Opener
) -> QRectF:
    """Draw each contender's figures down the right side, as many as there is room for. Return the rest of the room."""
    em = painter.em
    pitch, cards = em * painter.legible(SMALL), [_card(one, score) for one in contenders]
    lines = min(int((rect.height() / len(cards) - em * 1.4) / pitch), 3)
    if lines < 1 or rect.width() < em * 36:
        return rect
    texts = [painter.width(text, SMALL) for card in cards for text, _ in card[:lines]]
    width = min(max(*texts, *(painter.width(one.name, bold=True) for one in contenders)) + 2, rect.width() / 3)
    height = min(rect.height() / len(cards), em * 2.2 + lines * pitch)
    for at, (one, card) in enumerate(zip(contenders, cards, strict=True)):
        place = QRectF(rect.right() - width, rect.top() + at * height, width, height)
        painter.quote(band(place, 0, em * 1.1), one.name, LEFT, one.colour, bold=True)
        for line, (text, is_weak) in enumerate(card[:lines]):
            colour = painter.theme.weak if is_weak else painter.theme.muted
            painter.quote(band(place, em * 1.1 + line * pitch, pitch), text, LEFT, colour, SMALL)
        if one.finished:
            offer_to_open(painter, place, one.finished[0], open_run)
    return cut(rect, right=width + em * 1.5)


def offer_to_open(painter: FigurePainter, rect: QRectF, run: Report, open_run: Opener, about: str = "") -> None:
    painter.link(rect, f"{about}Click to open the run of seed {run['seed']}.", lambda: open_run(run))


def _card(contender: Contender, score: str) -> list[tuple[str, bool]]:
    """Return a card's lines, each with whether it is a warning."""
    runs, lines = contender.finished, []
    if not runs:
        return [("no result", False)]
    for split, title in (("test", "unseen"), ("train", "training")):
        name = on_split(split, score)
        if shares := contender.shares(name):
            totals = {run["scores"][name][1] for run in runs if name in run["scores"]}
            count = f" of {totals.pop():,}" if len(totals) == 1 else ""
            lines.append((f"{title}: {spread_text(shares)}{count}", split == "train" and contender.failures(name) > 0))
    weights = f"{counted(runs[0]['weights'], 'weight')}, " if runs[0].get("weights") else ""
    return [*lines, (f"{weights}trained in {fmean(run['seconds'] for run in runs):.1f} s", False)]


def _chart(painter: FigurePainter, rect: QRectF, title: str, names: list[str], top: float, bottom: float = 0) -> Chart:
    """Write a chart's title, and return the chart, which leaves room for its numbers and for the lines' names."""
    em = painter.em
    painter.quote(band(rect, 0, em * 1.2), title, bold=True)
    left = painter.width(f"{top:g}%", SMALL) + em * 0.8
    right = _label_room(painter, rect, names) + em * 0.4
    return Chart(painter, cut(rect, left, em * (1.9 if title else 0.6), right), top, bottom)


def _label_room(painter: FigurePainter, rect: QRectF, names: list[str]) -> float:
    widths = [painter.width(name, bold=True) + painter.em * 0.6 for name in names if name]
    return min(max(widths, default=0), rect.width() * 0.35)


def _draw_taught(painter: FigurePainter, slots: list[QRectF], taught: list[int]) -> None:
    """Shade each stretch of places that has training items."""
    firsts, lasts = ([at for at in taught if at + side not in taught] for side in (-1, 1))
    for first, last in zip(firsts, lasts, strict=True):
        shaded = slots[first].united(slots[last])
        painter.box(shaded, tinted(painter.theme.muted, 0.11))
        if first == firsts[0]:
            line = band(shaded, -painter.em * 2.2, painter.em)
            line.setWidth(max(line.width(), painter.width("taught", SMALL) + 2))
            painter.note(line, "taught", CENTRE)


def _draw_references(chart: Chart, slots: list[QRectF], plot: Plot) -> list[_Label]:
    """Draw the baseline in dots and the paper's score in dashes, and return their labels."""
    painter, labels, points = chart.painter, [], []
    for at, slot in enumerate(slots):
        if baselines := [value for mark in plot.marks if mark.place == at for value in mark.baselines]:
            points.append(QPointF(slot.center().x(), float(chart.y(fmean(baselines)))))
    is_zero = all(point.y() >= chart.rect.bottom() - 1 for point in points)
    if points and not (is_zero and painter.least_points):  # On a slide, it would be one more word to explain.
        if plot.positions:  # A bar has its own baseline across it.
            painter.lines(list(map(QLineF, points, points[1:])), painter.theme.muted, painter.em * 0.12, style="dots")
        labels.append((points[-1].y() + 1, "baseline", ""))
    if plot.paper is not None:
        y = float(chart.y(plot.paper))
        painter.lines([QLineF(chart.rect.left(), y, chart.rect.right(), y)], painter.theme.muted, 1.5, style="dashes")
        labels.append((y, "paper", ""))
    return labels


def _draw_line(chart: Chart, xs: np.ndarray, marks: list[Mark]) -> None:
    """Draw the means as a line, over a pale band from the lowest seed to the highest."""
    painter, colour = chart.painter, marks[0].colour
    edges = chart.y([*(min(mark.values) for mark in marks), *(max(mark.values) for mark in reversed(marks))])
    painter.polygon(points_at(np.concatenate([xs, xs[::-1]]), edges), tinted(colour, 0.16))
    ys = chart.y([mark.mean for mark in marks])
    painter.polyline(points_at(xs, ys), colour, painter.em * 0.18)
    for x, y, mark in zip(xs.tolist(), ys.tolist(), marks, strict=True):
        _draw_dot(painter, QPointF(x, y), colour, 0.3 if len(marks) < 13 else 0.2, mark.stands_in)


def _draw_bar(chart: Chart, slot: QRectF, mark: Mark, open_run: Opener) -> None:
    painter, x = chart.painter, slot.center().x()
    top, bottom = sorted(chart.y([mark.mean, 0]).tolist())
    bar = QRectF(slot.left(), min(top, bottom - 2), slot.width(), max(bottom - top, 2))
    painter.box(bar, "" if mark.stands_in else mark.colour, mark.colour, 1.5)
    low, high = chart.y([min(mark.values), max(mark.values)]).tolist()
    painter.lines([QLineF(x, low, x, high)] if low != high else [], painter.theme.ink, 1, 0.4)
    if any(mark.baselines):
        y = float(chart.y(fmean(mark.baselines)))
        across = [QLineF(slot.left(), y, slot.right(), y)]
        painter.lines(across, painter.theme.canvas, painter.em * 0.22)
        painter.lines(across, painter.theme.ink, painter.em * 0.13, style="dots")
    if mark.runs:
        offer_to_open(painter, bar, mark.runs[0], open_run)
    else:
        painter.link(slot, f"{mark.fraction} right ({percent(mark.mean / 100)})")
    text = mark.fraction or (percent(mark.mean / 100) if chart.top == 100 else number_text(mark.mean))
    size = painter.fitting_size(text, slot.width(), most=1, least=0)
    if size >= painter.legible(0.7):
        # The number goes at the foot of a tall bar. Above the range of the seeds, it would seem to be the best seed's.
        is_inside = bar.height() > painter.em * 2 and not mark.stands_in
        line = QRectF(slot.left(), (bottom if is_inside else bar.top()) - painter.em * 1.4, slot.width(), painter.em)
        painter.box(line, mark.colour if is_inside else painter.theme.canvas)
        painter.text(line, text, CENTRE, painter.theme.canvas if is_inside else mark.colour, size, bold=True)


def _draw_seeds(
    chart: Chart, x: float, spread: float, mark: Mark, title: str, has_dots: bool, open_run: Opener
) -> None:
    """Make each seed's value answer the mouse. If there are several, draw dots, side by side within `spread`."""
    painter, count = chart.painter, len(mark.runs)
    radius = min(max(spread / max(count, 1) / 2.2, painter.em * 0.14), painter.em * 0.35)
    for at, (run, value) in enumerate(zip(mark.runs, mark.values, strict=False)):
        centre = QPointF(x + spread * ((at + 0.5) / count - 0.5), float(chart.y(value)))
        if has_dots and count > 1:
            fill = painter.theme.ink if spread else mark.colour
            painter.box(around(centre, radius), fill, painter.theme.canvas, 0.7, radius)
        offer_to_open(painter, around(centre, painter.em * 0.4), run, open_run, f"{title}: {number_text(value)}. ")


def _draw_labels(painter: FigurePainter, area: QRectF, labels: list[_Label], right: float) -> None:
    """Write names to the right of a chart, each as near to its height as the others allow."""
    pitch, labels, left = painter.em * painter.legible(1), sorted(labels), area.right() + painter.em * 0.6
    for (_, text, colour), y in zip(labels, spread_apart([y for y, _, _ in labels], pitch, area.bottom()), strict=True):
        box = QRectF(left, y - pitch / 2, right - left, pitch)
        painter.quote(box, text, LEFT, colour or painter.theme.muted, bold=bool(colour))


def _draw_dot(painter: FigurePainter, centre: QPointF, colour: str, size: float, is_hollow: bool = False) -> None:
    radius = painter.em * size
    painter.box(around(centre, radius), painter.theme.canvas if is_hollow else colour, colour, 1.5, radius)
