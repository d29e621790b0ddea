"""Where a feature is coded: the best single unit, or a trained probe. Each stands beside its control."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtWidgets import QFormLayout

from raamsim.analysis import probes
from raamsim.analysis.probes import Probe, UnitFit
from raamsim.data.text import counted, percent
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.probing import Probing
from raamsim.gui.drawing.frame import draw_headline
from raamsim.gui.drawing.painter import CENTRE, RIGHT, SMALL, FigurePainter, band, cell_at, cut
from raamsim.gui.drawing.probe import draw_probe
from raamsim.gui.panels.panel import DrawnView, Table, named_rows
from raamsim.gui.widgets.controls import Choice, Option

_EVERYTHING = Option("all-items", "all items")
_ONE_UNIT, _PROBE = Option("one-unit", "the best single unit"), Option("probe", "a trained probe")
_NO_TAGS = "This corpus has no tags. Add some under Data."
_MOST_VALUES = 24


class FeaturesView(DrawnView):
    key, title = "features", "Features"
    needs = 30, 19
    tip = "Does any one hidden unit code a feature, such as negation or gender? Can a trained classifier read it?"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.feature = Choice("Feature", self.invalidate)
        self.subset = Choice("Among", self.invalidate, tip="Search in a part of the corpus only")
        self._column = ""
        self._search: probes.FeatureSearch | None = None
        self.method = Choice("Read by", self.invalidate, [_ONE_UNIT, _PROBE])
        self.tag = Choice("Tag", self.invalidate, tip="The tag that the probe learns to read")
        self.probing = Probing(self)
        self.probing.done.connect(self.invalidate)
        self._form = QFormLayout()
        for choice in (self.method, self.feature, self.subset, self.tag):
            self._form.addRow(choice.accessibleName(), choice)
        self._form.setRowVisible(self.tag, False)
        self.arrange(self.canvas, self._form, None)

    @property
    def is_probing(self) -> bool:
        return self.method.chosen == _PROBE

    def complete(self) -> None:
        super().complete()
        # A probe of older weights may have to end first.
        for _ in range(2):
            self.probing.wait()
            self.catch_up()

    def rebuild(self) -> None:
        self._column = ""

    def refresh(self) -> None:
        document = self.document
        if self._column != document.current.route.source:
            self._list_choices()
        for choice in (self.feature, self.subset, self.tag):
            self._form.setRowVisible(choice, (choice is self.tag) == self.is_probing)
        if self.is_probing:
            if self.tag.count():
                self.probing.want(document.network, self.tag.currentText(), self._column, document.is_training)
            return
        items = self._items
        if among := self._choices.get(self.subset.currentText()):
            items = items.where(among[0], [among[1]])
        wanted = self._choices.get(self.feature.currentText())
        self._search = probes.search(document.network, items, *wanted) if wanted else None

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        result = self._result()
        if isinstance(result, str):
            painter.messages.append(self.tip)
            painter.paragraph(rect, result, CENTRE, painter.theme.muted)
        elif isinstance(result, Probe):
            draw_probe(painter, rect, result)
        else:
            self._draw_search(painter, rect, result)

    def data(self) -> Table:
        result = self._result()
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

    def _result(self) -> Probe | probes.FeatureSearch | str:
        """A text says why there is none."""
        if not self.tag.count():
            return _NO_TAGS
        if self.is_probing:
            return self.probing.result or "Training the probe…"
        return self._search or "These items don't differ in this feature."

    def _draw_search(self, painter: FigurePainter, rect: QRectF, search: probes.FeatureSearch) -> None:
        best = search.trained.best
        title = (
            f"Unit {best + 1} is best at {self.feature.currentText()}: {percent(search.trained.accuracy[best])} right"
        )
        if equals := int(np.isclose(search.trained.accuracy, search.trained.accuracy[best]).sum()) - 1:
            title += f", tied with {counted(equals, 'other')}"
        hint = (
            f"Each bar is how often one unit alone tells the feature, in {len(search.vectors)} inputs. "
            "Those with it and those without count equally. "
            "Chance is 50%, but the best of many units beats that by luck: so compare."
        )
        room = draw_headline(painter, rect, title, hint)
        third = room.height() / 3
        self._draw_fit(painter, band(room, 0, third), "This network", search.trained, painter.theme.accent)
        self._draw_fit(
            painter, band(room, third, third), "Its weights scrambled", search.scrambled, painter.theme.muted
        )
        self._draw_values(painter, band(room, 2 * third, third), search)

    def _list_choices(self) -> None:
        network, phrases = self.document.network, self.document.scenario.corpus.tagged_phrases()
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

    def _draw_fit(self, painter: FigurePainter, rect: QRectF, name: str, fit: UnitFit, colour: str) -> None:
        em, count = painter.em, len(fit.accuracy)
        title = f"{name}: best is unit {fit.best + 1}, {percent(fit.accuracy[fit.best])}"
        painter.text(band(rect, 0, em), title, colour=colour, size=_title_size(painter, rect), bold=True)
        chart = cut(rect, painter.width("100% ", SMALL) + 2, em * (1.6 if painter.is_slide else 1.3), 0, em * 1.1)
        for y, text in ((chart.top(), "100%"), (chart.bottom(), "50%")):
            painter.lines([QLineF(chart.left(), y, chart.right(), y)], painter.theme.rule)
            painter.note(QRectF(rect.left(), y - em / 2, chart.left() - rect.left() - 3, em), text, RIGHT)
        pitch = chart.width() / count
        xs = chart.left() + (np.arange(count) + 0.5) * pitch
        tops = chart.bottom() - (fit.accuracy - 0.5) * 2 * chart.height()
        for unit, (x, top) in enumerate(zip(xs.tolist(), tops.tolist(), strict=True)):
            bar = QRectF(x - pitch * 0.4, top, pitch * 0.8, chart.bottom() - top)
            painter.box(bar, painter.theme.colour(1) if unit == fit.best else colour)
        scale = QRectF(chart.left(), chart.bottom(), chart.width(), em)
        painter.note(scale, "unit 1")
        painter.note(scale, f"unit {count}", RIGHT)

        def tip(point: QPointF) -> str:
            _, unit = cell_at(chart, (1, count), point)
            return f"unit {unit + 1}: {percent(fit.accuracy[unit])}"

        painter.spot(chart, tip)

    def _draw_values(self, painter: FigurePainter, rect: QRectF, search: probes.FeatureSearch) -> None:
        em, best = painter.em, search.trained.best
        painter.text(
            band(rect, 0, em),
            f"Unit {best + 1}'s activation for each input",
            size=_title_size(painter, rect),
            bold=True,
        )
        names = self._choices[self.feature.currentText()][1], "the others"
        names_width = min(max(painter.width(name, SMALL) for name in names) + em, rect.width() / 3)
        chart = cut(rect, names_width, em * 1.2, em * 0.5, em)
        for at, (name, members) in enumerate(zip(names, (search.has_feature, ~search.has_feature), strict=True)):
            lane = cut(band(chart, at * chart.height() / 2, chart.height() / 2), top=2, bottom=2)
            xs = np.unique((lane.left() + search.vectors[members, best] * lane.width()).round()).tolist()
            painter.box(lane, painter.theme.window)
            painter.lines([QLineF(x, lane.top(), x, lane.bottom()) for x in xs], painter.theme.colour(1 - at), 0)
            margin = QRectF(rect.left(), lane.top(), chart.left() - rect.left() - 5, lane.height())
            painter.quote(margin, name, RIGHT, painter.theme.muted, SMALL)
        x = chart.left() + float(search.trained.threshold[best]) * chart.width()
        painter.lines(
            [QLineF(QPointF(x, chart.top() - 2), QPointF(x, chart.bottom() + 2))], painter.theme.ink, 2 * painter.pixel
        )
        scale = QRectF(chart.left(), chart.bottom(), chart.width(), em)
        painter.note(scale, "0")
        painter.note(scale, "1", RIGHT)
        painter.note(scale, f"the best dividing line (threshold): {search.trained.threshold[best]:.2f}", CENTRE)


def _title_size(painter: FigurePainter, rect: QRectF) -> float:
    return painter.word_size if painter.is_slide and not painter.is_half_slide(rect) else SMALL
