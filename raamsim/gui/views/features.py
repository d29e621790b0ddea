"""The Features view: is a feature coded by one unit, or can a trained probe read it? Each has its control."""

from statistics import fmean

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QFormLayout

from raamsim.analysis import probes
from raamsim.analysis.probes import Probe, UnitFit
from raamsim.data.text import counted, percent
from raamsim.errors import UserError
from raamsim.gui.drawing.chart import Chart
from raamsim.gui.drawing.frame import Frame
from raamsim.gui.drawing.marks import Bar, draw_bars
from raamsim.gui.drawing.painter import RIGHT, SMALL, FigurePainter, band, cut
from raamsim.gui.panels.panel import Table, View, named_rows
from raamsim.gui.widgets.controls import Choice, Option

_EVERYTHING = Option("all-items", "all items")
_ONE_UNIT, _PROBE = Option("one-unit", "the best single unit"), Option("probe", "a trained probe")
_NO_TAGS = "This data has no tags. Add some under Data."
_MOST_VALUES = 24


class FeaturesView(View):
    key, title = "features", "Features"
    needs = 30, 19
    tip = "Does any one hidden unit code a feature, such as negation or gender? Can a trained probe read it?"

    def build(self) -> None:
        self.feature = Choice("Feature", self.invalidate)
        self.subset = Choice("Among", self.invalidate, tip="Search in a part of the data only")
        self._column = ""
        self.result: Probe | probes.FeatureSearch | str = ""  # What was found, or why there is nothing.
        self.method = Choice("Read by", self.invalidate, [_ONE_UNIT, _PROBE])
        self.tag = Choice("Tag", self.invalidate, tip="The tag that the probe learns to read")
        self._form = QFormLayout()
        for choice in (self.method, self.feature, self.subset, self.tag):
            self._form.addRow(choice.accessibleName(), choice)
        self._form.setRowVisible(self.tag, False)
        self.arrange(self._form, None)

    @property
    def is_probing(self) -> bool:
        return self.method.chosen == _PROBE

    def rebuild(self) -> None:
        self._column = ""

    def refresh(self) -> None:
        document = self.document
        if self._column != document.current.route.source:
            self._list_choices()
        for choice in (self.feature, self.subset, self.tag):
            self._form.setRowVisible(choice, (choice is self.tag) == self.is_probing)
        if not self.tag.count():
            self.result = _NO_TAGS
        else:
            self.result = self._probe() if self.is_probing else self._search()

    def frame(self) -> Frame:
        result = self.result
        if isinstance(result, str):
            return Frame(note=self.tip, empty=result)
        if isinstance(result, Probe):
            return _probe_frame(result)
        best, accuracy = result.trained.best, result.trained.accuracy
        headline = f"Unit {best + 1} detects “{self.feature.currentText()}” best: {percent(accuracy[best])} right"
        if equals := int(np.isclose(accuracy, accuracy[best]).sum()) - 1:
            headline += f", tied with {counted(equals, 'other')}"
        note = (
            f"Each bar shows how well one unit alone classifies {len(result.vectors)} inputs. Guessing gets 50%. "
            "One of many units can do well by luck, so compare the grey bars, where the weights are scrambled."
        )
        return Frame(headline, note)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        result, half = self.result, rect.height() / 2
        if isinstance(result, Probe):
            _draw_probe(painter, rect, result)
        elif not isinstance(result, str):
            _draw_fit(painter, band(rect, 0, half), "This network", result.trained, painter.theme.accent)
            _draw_fit(painter, band(rect, half, half), "Its weights scrambled", result.scrambled, painter.theme.muted)

    def data(self) -> Table:
        result = self.result
        if self.is_probing:
            yield ["fold", "this network", "untrained", "commonest value"]
        else:
            yield ["unit", "accuracy", "threshold", "accuracy when scrambled"]
        if isinstance(result, Probe):
            folds = np.column_stack([result.trained, result.untrained, result.baseline])
            yield from named_rows(range(1, len(folds) + 1), folds)
        elif not isinstance(result, str):
            units = np.column_stack([*result.trained, result.scrambled.accuracy])
            yield from named_rows(range(1, len(units) + 1), units)

    def _probe(self) -> Probe | str:
        if self.document.is_training:
            return "The probe is trained once the network's training stops."
        network, tag, column = self.network, self.tag.currentText(), self._column
        try:
            return network.cached_for_weights(("probe", tag, column), lambda: probes.probe(network, tag, column))
        except UserError as error:
            return str(error)

    def _search(self) -> probes.FeatureSearch | str:
        items = self._items
        if among := self._choices.get(self.subset.currentText()):
            items = items.where(among[0], [among[1]])
        wanted = self._choices.get(self.feature.currentText())
        found = probes.search(self.network, items, *wanted) if wanted else None
        return found or "These items don't differ in this feature."

    def _list_choices(self) -> None:
        network, phrases = self.network, self.document.scenario.corpus.tagged_phrases()
        self._column = self.document.current.route.source
        if phrases:
            self._items = probes.labelled_phrases(network, self._column, phrases)
        else:
            self._items = probes.labelled_items(network, self._column)
        self._choices = {
            f"{tag}: {value}": (tag, value)
            for tag, values in self._items.tags.items()
            for value in list(dict.fromkeys(values.tolist()))[:_MOST_VALUES]
        }
        self.feature.offer(self._choices, "polarity: negative")
        self.subset.offer([_EVERYTHING, *self._choices])
        self.tag.offer(network.dataset.tags)


def _draw_fit(painter: FigurePainter, rect: QRectF, name: str, fit: UnitFit, colour: str) -> None:
    """Draw a bar for each unit, which shows how well that unit alone tells the feature."""
    em, count, size = painter.em, len(fit.accuracy), painter.list_size(rect)
    title = f"{name}: best is unit {fit.best + 1}, {percent(fit.accuracy[fit.best])}"
    painter.text(band(rect, 0, em), title, colour=colour, size=size, bold=True)
    chart = Chart(painter, cut(rect, painter.width("100% ", SMALL) + 2, em * (size + 0.5), 0, em * 1.1), 100, 50)
    chart.draw_levels([50, 100], "%")
    colours = [painter.theme.colour(1) if unit == fit.best else colour for unit in range(count)]
    chart.draw_bars((100 * fit.accuracy).tolist(), colours, gap=0.2)
    scale = band(chart.rect, chart.rect.height(), em)
    painter.note(scale, "unit 1")
    painter.note(scale, f"unit {count}", RIGHT)
    painter.cell_tips(chart.rect, (1, count), lambda _, unit: f"unit {unit + 1}: {percent(fit.accuracy[unit])}")


def _probe_frame(probe: Probe) -> Frame:
    note = f"A linear classifier picks one of {len(probe.values)} values from the pattern of "
    note += f"each of {probe.items:,} items. It is scored only on items that it did not learn from, "
    note += f"in {len(probe.trained)} test sets (folds). The grey numbers are the worst set's and the best set's."
    if probe.left_out:
        note += f" Left out as too rare: {counted(len(probe.left_out), 'value')}."
    return Frame(probe.headline, note)


def _draw_probe(painter: FigurePainter, rect: QRectF, probe: Probe) -> None:
    """Draw a bar for the network and for each of its two controls."""
    bars = []
    for name, shares, colour in (
        ("This network", probe.trained, painter.theme.accent),
        ("The same network, untrained", probe.untrained, painter.theme.muted),
        ("Guessing the commonest value", probe.baseline, painter.theme.muted),
    ):
        spread = f"{percent(min(shares))} to {percent(max(shares))}"
        bars.append(Bar(name, fmean(shares), percent(fmean(shares)), colour, remark=spread))
    draw_bars(painter, rect, bars)
