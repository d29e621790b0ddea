"""The views for experiments by hand: changing a weight, moving a hidden unit, and damaging the network."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit

from raamsim.analysis.representations import representation
from raamsim.analysis.scores import SAMPLE, scores
from raamsim.data.text import counted, excerpt, percent
from raamsim.errors import UserError
from raamsim.gui.drawing.frame import ColourScale, Entry, Frame
from raamsim.gui.drawing.marks import Bar, draw_bars, draw_matrix
from raamsim.gui.drawing.painter import CENTRE, FigurePainter, band, cell_at, cut, usual_limit
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import State, Table, View, index_in, named_rows, number_in
from raamsim.gui.views.scores import is_sampled
from raamsim.gui.widgets.controls import Choice, boxed, button, describe, row, set_quietly, slider, spin
from raamsim.models.common.groups import Group, Link
from raamsim.models.common.network import Query
from raamsim.runs.edits import healed, lesioned_units, with_lesions, with_noise, with_weight
from raamsim.tasks.scores import score_title, share


class WeightsView(View):
    """Draws a layer's weights, and lets the user zoom in on them and change one."""

    key, title = "weights", "Weights"
    tab = "Network"
    tip = "Where does it keep what it learns? See one layer's weights, and change them."

    def build(self) -> None:
        self.layer = Choice("Layer", lambda: self._choose((0, 0)))
        self.zoom = slider("Zoom", 100, self.canvas.update)
        self.value = QDoubleSpinBox(minimum=-1000, maximum=1000, decimals=3, singleStep=0.5)
        describe(self.value, "Weight", "The chosen weight")
        self.set_button = button("Set", "Give the chosen weight this value", self._set_weight)
        self.source = spin("From unit", 1, 1, 1, self.invalidate)  # The last is the bias.
        self.target = spin("To unit", 1, 1, 1, self.invalidate)
        setting = row("From", self.source, "to", self.target, self.value, self.set_button, None, margin=4)
        self.arrange(self.layer, "Zoom", self.zoom, below=boxed(setting))
        self.kept = {"zoom": self.zoom, "row": self.target, "column": self.source}

    @property
    def chosen(self) -> tuple[int, int]:
        """The row and the column of the chosen weight."""
        return self.target.value() - 1, self.source.value() - 1

    @property
    def link(self) -> Link:
        return self.network.links[self.layer.currentIndex()]

    def rebuild(self) -> None:
        self.layer.offer(link.layer.name for link in self.network.links)

    def refresh(self) -> None:
        weights, layer = self.network.weights, self.link.layer
        # Shaped (outputs, inputs + 1).
        self._table = np.column_stack([weights.matrix(layer), weights.bias(layer)])
        set_quietly(self.target, self.target.value(), layer.outputs)
        set_quietly(self.source, self.source.value(), layer.inputs + 1)
        if not self.value.hasFocus():
            self.value.setValue(float(self._table[self.chosen]))

    def frame(self) -> Frame:
        headline = f"Learning changes weights. The layer “{self.link.layer.name}” has {self._table.size:,} weights"
        note = (
            "Each cell is a weight from its column's unit to its row's unit. "
            "Green turns a unit on, and purple turns it off."
        )
        key = ColourScale("weight", usual_limit(self._table)), Entry("□", theme().ink, self._name(*self.chosen))
        return Frame(headline, note, "Click a cell to choose it.", key=key)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, shape = painter.em, np.array(self._table.shape)
        # At full zoom, there are so few cells that each has room for its number.
        fewest = np.clip([rect.height() / em / 2, rect.width() / em / 6], 1, shape)
        counts = (shape * (fewest / shape) ** (self.zoom.value() / 100)).round().astype(int)
        top, left = np.clip(self.chosen - counts // 2, 0, shape - counts).tolist()
        shown = self._table[top : top + counts[0], left : left + counts[1]]
        rows = [self.link.target.unit_name(top + at) for at in range(counts[0])]
        columns = [self._source_name(left + at) for at in range(counts[1])]
        grid = draw_matrix(painter, rect, shown, usual_limit(self._table), rows, columns)
        width, height = grid.width() / len(columns), grid.height() / len(rows)
        chosen = QRectF((self.chosen[1] - left) * width, (self.chosen[0] - top) * height, width, height)
        painter.box(chosen.translated(grid.topLeft()), outline=painter.theme.ink, width=2 * painter.pixel)

        def under(point: QPointF) -> tuple[int, int]:
            row, column = cell_at(grid, shown.shape, point)
            return top + row, left + column

        painter.spot(grid, lambda point: self._name(*under(point)), lambda point: self._choose(under(point)))

    def data(self) -> Table:
        rows, columns = self._table.shape
        yield ["to \\ from", *map(self._source_name, range(columns))]
        yield from named_rows(map(self.link.target.unit_name, range(rows)), self._table)

    def _source_name(self, column: int) -> str:
        return "bias" if column == self.link.source.size else self.link.source.unit_name(column)

    def _name(self, row: int, column: int) -> str:
        return f"{self._source_name(column)} → {self.link.target.unit_name(row)} is {self._table[row, column]:.3f}"

    def _choose(self, cell: tuple[int, int]) -> None:
        set_quietly(self.target, cell[0] + 1)
        set_quietly(self.source, cell[1] + 1)
        self.invalidate()

    def _set_weight(self) -> None:
        layer, (unit, source), value = self.link.layer, self.chosen, self.value.value()
        self.document.alter("Set a weight", lambda snapshot: with_weight(snapshot, layer, unit, source, value))


_LONGEST_ITEM = 60
_LEAST_READING_SIZE = 0.7
_HEAL_TIP = "Switch every unit on again. This also undoes noise and changed weights, unless you have trained since then"


class ByHandView(View):
    """Decodes a pattern that the user changes unit by unit, and shows what lesions and noise do to the scores."""

    key, title = "by-hand", "Damage"
    tab = "Network"
    needs = 32, 16
    tip = "What happens if you change a unit, or damage the network?"

    def build(self) -> None:
        self.unit = 0
        self._held: dict[int, float] = {}
        self._held_for: object = None
        self._chart = QRectF()
        self._is_dragging = False
        self.other = QLineEdit(placeholderText="another item")
        describe(self.other, "Mix with", "The item at the other end of the slider")
        self.other.textEdited.connect(self.invalidate)
        self.blend = slider("Slide between the two", 100, self.invalidate)
        release = button("Release", "Go back to the item's own pattern", self._release)
        self.noise = QDoubleSpinBox(minimum=0.01, maximum=10, value=0.2, singleStep=0.1)
        describe(self.noise, "Size of the noise", "The standard deviation of the noise")
        self.lesion_button = button("Lesion unit", "Switch the chosen unit off, or on again", self.toggle_lesion)
        self.noise_button = button("Add noise", "Add noise to every weight", self._add_noise)
        self.heal_button = button("Heal", _HEAL_TIP, self._heal)
        damage = row("Damage:", self.lesion_button, self.noise_button, self.noise, self.heal_button, None, margin=4)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._mixing = boxed(row("Mix with", self.other, self.blend, release))
        self.arrange(self._mixing, below=boxed(damage))
        self.kept = {"other": self.other, "slide": self.blend, "noise": self.noise}

    def state(self) -> State:
        held: State = {str(unit + 1): value for unit, value in self._held.items()}
        return {**super().state(), "unit": self.unit + 1, "held": held}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.unit = index_in(state.get("unit"), self.space.size) or 0
        if isinstance(held := state.get("held"), dict):
            values = {unit: number_in(held.get(str(unit + 1)), 0, 1) for unit in range(self.space.size)}
            self._held = {unit: value for unit, value in values.items() if value is not None}
        self.invalidate()

    @property
    def space(self) -> Group:
        return self.network.space(self.document.current.route.source)

    def refresh(self) -> None:
        document, network = self.document, self.network
        column = document.current.route.source
        self._mixing.setVisible(network.can_decode)
        if self._held_for != (document.current, self.space) or not network.can_decode:
            self._held_for = document.current, self.space
            self._held = {}
            set_quietly(self.blend, 0)
            texts = (network.dataset.text(column, at) for at in np.flatnonzero(network.dataset.filled[column]).tolist())
            self.other.setText(next((text for text in texts if text != document.current_text), ""))
        self.unit = min(self.unit, self.space.size - 1)
        self._natural = representation(network, document.current)
        self._vector, self._problem = self._natural.copy(), ""
        try:
            other = representation(network, network.query(self.other.text(), document.current.route.name))
            self._vector += (other - self._natural) * self.blend.value() / 100
        except UserError as error:
            self._problem = str(error)
        self._vector[list(self._held)] = list(self._held.values())
        self._dead = lesioned_units(network, self.space)
        self._vector[self._dead] = network.as_shown(np.zeros(1, np.float32))
        self._readings = []
        for route in network.routes:
            if route.source == column:
                query = Query(route, document.current.structure)
                decoded = network.decode(route, self._vector[None]) if network.can_decode else network.follow(query)
                text = network.language(route.target).show(decoded.structures[0])
                self._readings.append((route, text, int(decoded.weak_counts()[0])))
        whole, history = document.undamaged, document.snapshot.history
        self._scores = history[-1].scores if document.is_training and history else scores(network, SAMPLE)
        self._before = scores(whole.network, SAMPLE) if whole else {}
        self.heal_button.setEnabled(bool(whole or self._dead))
        self.lesion_button.setText(f"{'Revive' if self.unit in self._dead else 'Lesion'} unit {self.unit + 1}")

    def frame(self) -> Frame:
        item = excerpt(self.document.current_text, _LONGEST_ITEM)
        if not self.network.can_decode:
            note = "Each bar is one hidden unit, after the whole input. A lesion switches it off at every word."
            title = f"Damage the network. Does its answer to {item} survive?"
            return Frame(title, note, "Click a bar to choose its unit.", keeps_headline=True)
        title = f"Change the pattern for {item}. Does the answer survive?"
        if self.blend.value() and not self._problem:
            title = f"This pattern is {self.blend.value()}% of the way to {excerpt(self.other.text(), _LONGEST_ITEM)}"
        note = "Each bar is one hidden unit. Its black line is the value that the network gave it."
        return Frame(title, note, "Drag a bar to change the pattern.", self._problem, keeps_headline=True)

    def draw(self, painter: FigurePainter, room: QRectF) -> None:
        em, theme, count = painter.em, painter.theme, len(self._vector)
        names = [name for name in self._scores if name.count(".") == 1]
        is_narrow = painter.is_narrow(room)
        large = painter.for_words()
        lower = max(len(self._readings) * 2.3, len(names) * 1.15 + 1.2) * large.em
        chart = self._chart = cut(room, em, 0, 0, min(lower, room.height() * 0.6) + em * 1.5)
        painter.box(chart, theme.window)
        painter.note(QRectF(room.left(), chart.top(), em, em), "1")
        painter.note(QRectF(room.left(), chart.bottom() - em, em, em), "0")
        pitch, tick = chart.width() / count, 2 * painter.pixel
        for unit, (value, natural) in enumerate(zip(self._vector.tolist(), self._natural.tolist(), strict=True)):
            lane = QRectF(chart.left() + (unit + 0.1) * pitch, chart.top(), pitch * 0.8, chart.height())
            if unit in self._dead:
                painter.box(lane, theme.glow)
                painter.text(lane.adjusted(-em, 0, em, 0), "×", CENTRE, theme.bad, bold=True)
                continue
            colour = theme.colour(1) if unit in self._held else theme.accent
            painter.box(cut(lane, top=lane.height() * (1 - value)), colour)
            painter.box(band(lane, (lane.height() - tick) * (1 - natural), tick), theme.ink)
        x = chart.left() + self.unit * pitch
        painter.box(QRectF(x, chart.top(), pitch, chart.height()), outline=theme.ink)
        tag = QRectF(min(max(x + pitch / 2 - em * 4, chart.left()), chart.right() - em * 8), chart.bottom(), em * 8, em)
        painter.note(tag, f"unit {self.unit + 1}: {self._vector[self.unit]:.2f}", CENTRE)
        painter.spot(chart, None, self._grab)
        below = cut(room, top=chart.height() + em * 1.5)
        self._draw_readings(large, below if is_narrow else cut(below, right=below.width() * 0.48))
        if not is_narrow:
            self._draw_scores(large, cut(below, left=below.width() * 0.54), names)

    def data(self) -> Table:
        yield ["unit", "own value", "value now"]
        yield from zip(range(1, len(self._natural) + 1), self._natural.tolist(), self._vector.tolist(), strict=True)
        yield from ([route.name, text] for route, text, _ in self._readings)

    def hold(self, unit: int, value: float) -> None:
        """Keep a unit at a value, whatever the item gives it."""
        self.unit = unit
        self._held[unit] = min(max(value, 0), 1)
        self.invalidate()

    def toggle_lesion(self) -> None:
        space = self.space
        units = list(set(lesioned_units(self.network, space)) ^ {self.unit})
        self.document.alter("Lesion", lambda snapshot: with_lesions(snapshot, space, units))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._is_dragging &= bool(event.buttons())
        if self._is_dragging:
            y = self.canvas.mapFrom(self, event.position()).y()
            self.hold(self.unit, (self._chart.bottom() - y) / self._chart.height())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if self.is_ready and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.unit = (self.unit + (1 if key == Qt.Key.Key_Right else -1)) % self.space.size
            self.invalidate()
        elif self.is_ready and key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.hold(self.unit, float(self._vector[self.unit]) + (0.1 if key == Qt.Key.Key_Up else -0.1))
        else:
            super().keyPressEvent(event)

    def _draw_readings(self, painter: FigurePainter, rect: QRectF) -> None:
        em = painter.em
        for at, (route, text, weak) in enumerate(self._readings[: max(1, int(rect.height() / (em * 2.2)))]):
            remark = f", {counted(weak, 'weak word')}" if weak else ""
            painter.note(band(rect, at * em * 2.3, em), f"Decoded by {route.name}{remark}")
            colour = self.colour_of(route.target)
            size = painter.fitting_size(text, rect.width(), 1.2, _LEAST_READING_SIZE)
            line = band(rect, at * em * 2.3 + em, em * 1.1)
            painter.quote(line, text or "(nothing)", colour=colour, size=size, bold=True)

    def _draw_scores(self, painter: FigurePainter, rect: QRectF, names: list[str]) -> None:
        em = painter.em
        heading = "In a sample" if is_sampled(self.network, SAMPLE) else "Scores"
        painter.note(band(rect, 0, em), f"{heading}, before the damage → now" if self._before else heading)
        bars = []
        for name in names:
            now = share(self._scores[name])
            before = share(self._before[name]) if name in self._before else None
            text = percent(now) if before is None else f"{percent(before)} → {percent(now)}"
            colour = painter.theme.bad if before and now < before else painter.theme.muted
            bars.append(Bar(score_title(name), now, text, colour))
        draw_bars(painter, cut(rect, top=em), bars, most=1)

    def _grab(self, point: QPointF) -> None:
        _, self.unit = cell_at(self._chart, (1, self.space.size), point)
        self._is_dragging = True
        self.invalidate()

    def _release(self) -> None:
        self._held = {}
        set_quietly(self.blend, 0)
        self.invalidate()

    def _add_noise(self) -> None:
        self.document.alter("Add noise", lambda snapshot: with_noise(snapshot, self.noise.value()))

    def _heal(self) -> None:
        whole = self.document.undamaged
        self.document.alter("Heal", lambda snapshot: healed(snapshot, whole or snapshot), is_damage=False)
