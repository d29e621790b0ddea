"""The scores by length, by depth or by a tag."""

from PySide6.QtCore import QRectF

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
from raamsim.gui.drawing.captions import draw_headline, filling
from raamsim.gui.drawing.painter import FigurePainter
from raamsim.gui.drawing.score_bars import Series, draw_score_bars
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import DrawnView, Table
from raamsim.gui.views.headline import is_sampled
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
        self.series: list[Series] = []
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
            Series(title, colour, ours[name], trivial.get(name, {}), colour != bold)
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


def _whole(series: Series) -> Score:
    scores = series.scores.values()
    return sum(right for right, _ in scores), sum(total for _, total in scores)
