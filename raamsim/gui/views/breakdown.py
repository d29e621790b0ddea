"""The scores by length, by depth or by a tag."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from raamsim.analysis.scores import (
    DEPTH,
    LENGTH,
    Score,
    aspect_values,
    aspects,
    breakdown,
    breakdown_baseline,
    describe,
    share,
    tag_aspects,
)
from raamsim.data.text import excerpt, percent
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.fitting import filling, in_two_lines
from raamsim.gui.drawing.frame import Entry, draw_headline, draw_key
from raamsim.gui.drawing.painter import CENTRE, RIGHT, SMALL, FigurePainter, band, cut
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import DrawnView, Table
from raamsim.gui.views.scores import is_sampled
from raamsim.gui.widgets.controls import Choice, Option

_UNSEEN_COLOUR = 3  # As in the curves.
_MOST_TAG_VALUES = 16
_LONGEST_VALUE = 28
_AXES = {LENGTH: "length of the input", DEPTH: "depth of the input"}


class BreakdownView(DrawnView):
    key, title = "breakdown", "Breakdown"
    tip = "How many items come out exactly right, by their length, their depth or a tag."
    period = 0.2
    scores_all = True
    needs = 24, 14

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.aspect = Choice("Group by", self.invalidate, tip="Group the items by their length, their depth or a tag")
        self.score = Choice("Score", self.invalidate, tip="Which score to break down")
        self.series: list[BarSeries] = []
        self.groups: list[str] = []
        self._is_sample = False
        self.arrange(self.canvas, "By", self.aspect, self.score, None)

    def rebuild(self) -> None:
        network = self.document.network
        self.aspect.offer(aspects(network), self._telling_aspect())
        tasks: dict[str, list[str]] = {}
        for route in network.routes:
            tasks.setdefault(network.task(route).score_name, []).append(route.name)
        options = []
        for task, routes in tasks.items():
            options.append(Option(task, describe(f"train.{task}", network).removesuffix(", trained").lower()))
            if len(routes) > 1:
                options += [Option(f"{task}.{route}", f"   {route}") for route in routes]
        self.score.offer(options)
        self.score.setVisible(len(options) > 1)

    def refresh(self) -> None:
        network, most, aspect = self.document.network, self.document.sample_size(), self.aspect.chosen.key
        ours, trivial = breakdown(network, most)[aspect], breakdown_baseline(network, most)[aspect]
        self._is_sample = is_sampled(network, most)
        self._if_empty = "Scoring…" if most == 0 else "No item counts towards this score"
        trained, unseen = (f"{split}.{self.score.chosen.key}" for split in ("train", "test"))
        bold = theme().colour(_UNSEEN_COLOUR)
        splits = (trained, "trained", theme().muted if unseen in ours else bold), (unseen, "unseen", bold)
        self.series = [
            BarSeries(title, colour, ours[name], trivial.get(name, {}), colour != bold)
            for name, title, colour in splits
            if name in ours
        ]
        values = aspect_values(network, aspect)
        self.groups = [value for value in values if any(value in one.scores for one in self.series)]

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        if not self.series:
            draw_headline(painter, rect, self._if_empty)
            return
        aspect, groups = self.aspect.chosen.key, self._groups_shown()
        rect = draw_headline(painter, rect, self.headline(), self._note())
        axis = _AXES.get(aspect, aspect)
        if len(groups) < len(self.groups):
            axis += f": the {len(groups)} commonest of {len(self.groups):,} values"
        if not painter.is_slide:
            painter = filling(painter, rect, 40, 16, most=1.4)
        draw_score_bars(painter, rect, groups, self.series, axis, self.document.network.main_task.baseline_title)

    def headline(self) -> str:
        """The best and the worst group, of the unseen items if there are any."""
        main, aspect = self.series[-1], self.aspect.chosen.key
        items, groups = f"{main.name.capitalize()} items", list(main.scores)
        best = max(groups, key=lambda group: (share(main.scores[group]), main.scores[group][1]))
        worst = min(groups, key=lambda group: (share(main.scores[group]), -main.scores[group][1]))
        right = {group: percent(share(score)) for group, score in main.scores.items()}
        success = "right" if self.document.network.main_task.has_verdicts else "beat word frequencies"
        if len(groups) == 1:
            return f"{items}: {right[best]} {success}, all {self._where(best)}"
        if right[best] == right[worst]:
            return f"{items}: {right[best]} {success}, whatever the {aspect}"
        one, other = sorted((best, worst), key=groups.index)
        return f"{items}: {right[one]} {success} {self._where(one)}, {right[other]} {self._where(other)}"

    def data(self) -> Table:
        yield [self.aspect.chosen.key, "split", "right", "total", "right by the baseline"]
        for group in self.groups:
            for one in self.series:
                if group in one.scores:
                    baseline = one.baselines[group][0] if group in one.baselines else None
                    yield [group, one.name, *one.scores[group], baseline]

    def _telling_aspect(self) -> str:
        """What the items are held out by; or else the first thing in which they differ."""
        network = self.document.network
        aspect_of = {tag: aspect for aspect, tag in tag_aspects(network).items()}
        for condition in self.document.scenario.held_out.conditions:
            if not condition.word:
                return aspect_of[condition.tag] if condition.tag else LENGTH if condition.length else DEPTH
        in_turn = DEPTH, LENGTH, *aspect_of.values()
        return next((aspect for aspect in in_turn if len(aspect_values(network, aspect)) > 1), LENGTH)

    def _groups_shown(self) -> list[str]:
        if self.aspect.chosen.key in _AXES:
            return self.groups

        def size(group: str) -> int:
            return sum(one.scores[group][1] for one in self.series if group in one.scores)

        commonest = set(sorted(self.groups, key=size, reverse=True)[:_MOST_TAG_VALUES])
        return [group for group in self.groups if group in commonest]

    def _where(self, group: str) -> str:
        aspect = self.aspect.chosen.key
        return f"at {aspect} {group}" if aspect in _AXES else f"with {aspect} {excerpt(group, _LONGEST_VALUE)}"

    def _note(self) -> str:
        wholes = [(one.name, _whole(one)) for one in self.series]
        counts = " and ".join(f"{right:,} of {total:,} {name}" for name, (right, total) in wholes)
        success = self.document.network.main_task.success
        note = f"In {'a sample' if self._is_sample else 'all'}, {counts} are {success}."
        return f"{note} The network needs retraining." if self.document.snapshot.needs_retraining else note


def _whole(series: "BarSeries") -> Score:
    scores = series.scores.values()
    return sum(right for right, _ in scores), sum(total for _, total in scores)


_WIDEST_BAR = 4.5  # In lines of text.
_BARS_SHARE = 0.8  # Of a group's width.


class BarSeries(NamedTuple):
    """`scores` and `baselines` go by the group's name, and may lack any group."""

    name: str
    colour: str
    scores: dict[str, Score]
    baselines: dict[str, Score]
    is_faint: bool = False


def draw_score_bars(
    painter: FigurePainter, rect: QRectF, groups: Sequence[str], series: Sequence[BarSeries], axis: str, baseline: str
) -> None:
    """`axis` says what the groups are, and `baseline` what the dotted marks are."""
    em, colours = painter.em, painter.theme
    key = [Entry("■", _fill(one), one.name) for one in series]
    if any(one.baselines for one in series):
        key.append(Entry("dots", colours.ink, baseline))
    rect = cut(rect, top=draw_key(painter, rect, key))
    left = painter.width("100%", SMALL) + em * 0.5
    pitch = (rect.width() - left) / len(groups)
    name_lines = _name_lines(painter, groups, pitch)
    inside = cut(rect, left, em * 1.4, 0, em * (name_lines + 1.4))
    for level in (0, 50, 100):
        y = inside.bottom() - inside.height() * level / 100
        painter.lines([QLineF(inside.left(), y, inside.right(), y)], colours.rule)
        painter.note(QRectF(rect.left(), y - em / 2, left - em * 0.3, em), f"{level}%", RIGHT)
    painter.quote(band(cut(rect, left), -em, em), axis, CENTRE, colours.muted)

    most_bars = max(sum(group in one.scores for one in series) for group in groups)
    width = min(pitch * _BARS_SHARE / most_bars, em * _WIDEST_BAR)
    counts = [_count(score) for one in series for score in one.scores.values()]
    room = width if most_bars > 1 else pitch
    count_size = next((size for size in (1, SMALL, 0.7) if max(painter.width(c, size) for c in counts) < room), 0)
    is_numbered = all(map(str.isdecimal, groups))
    step = math.ceil((max(map(painter.width, groups)) + em * 0.4) / pitch) if is_numbered else 1
    for at, group in enumerate(groups):
        middle = inside.left() + pitch * (at + 0.5)
        present = [one for one in series if group in one.scores]
        for place, one in enumerate(present):
            slot = QRectF(middle + width * (place - len(present) / 2), inside.top(), width, inside.height())
            _draw_bar(painter, slot, one, group, count_size)
        if at % step == 0:
            under = QRectF(middle - pitch * step / 2, inside.bottom() + em * 0.2, pitch * step, em * name_lines)
            _draw_name(painter, under, group)


def _draw_bar(painter: FigurePainter, slot: QRectF, series: BarSeries, group: str, count_size: float) -> None:
    score, em, gap = series.scores[group], painter.em, slot.width() * 0.04
    track = cut(slot, gap, 0, gap)
    # The tinted track tells a group with nothing right from one with no items.
    painter.box(track, "#1c" + series.colour[1:])
    height = max(track.height() * share(score), 2 * painter.pixel)
    painter.box(band(track, -height, height), _fill(series))
    if group in series.baselines:
        y = track.bottom() - track.height() * share(series.baselines[group])
        line = QLineF(track.left(), y, track.right(), y)
        painter.lines([line], painter.theme.canvas, em * 0.22)
        painter.qt.setPen(QPen(QColor(painter.theme.ink), em * 0.13, Qt.PenStyle.DotLine))
        painter.qt.drawLine(line)
    if count_size:
        width = painter.width(_count(score), count_size) + 2
        above = QRectF(slot.center().x() - width / 2, slot.top() - em * 1.1, width, em)
        painter.text(above, _count(score), CENTRE, series.colour, count_size)
    tip = f"{_shown(group)}, {series.name}: {score[0]:,} of {score[1]:,} right ({percent(share(score))})"
    painter.spot(slot, lambda _: tip)


def _fill(series: BarSeries) -> str:
    return "#70" + series.colour[1:] if series.is_faint else series.colour


def _name_lines(painter: FigurePainter, groups: Sequence[str], pitch: float) -> int:
    return 2 if any(" " in group and painter.width(group) > pitch * 0.95 for group in groups) else 1


def _draw_name(painter: FigurePainter, rect: QRectF, group: str) -> None:
    """On two lines, if it needs them and has them."""
    lines = [_shown(group)]
    if rect.height() > painter.em * 1.5 and painter.width(group) > rect.width() * 0.95:
        lines = in_two_lines(group)
    for at, line in enumerate(lines):
        painter.quote(band(rect, at * painter.em, painter.em), line, CENTRE)


def _shown(group: str) -> str:
    return group or "(none)"


def _count(score: Score) -> str:
    return f"{score[0]}/{score[1]}"
