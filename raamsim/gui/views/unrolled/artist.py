"""Paints a scene as it is at some moment. A turn's inputs travel into its disc, and then its outputs travel out."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen, QTransform

from raamsim.analysis.unrolling.turns import Label, Pattern, Turn
from raamsim.gui.drawing.captions import draw_bar
from raamsim.gui.drawing.marks import CROSS, along, around, draw_disc, draw_flow, eased
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, FigurePainter, cut
from raamsim.gui.drawing.tiles import draw_tile, unit_at
from raamsim.gui.views.unrolled.scene import (
    DISC_RADIUS,
    KEY_ICON_WIDTH,
    MARK_SIZE,
    MOST_NUMBERED_CELLS,
    NOTE_PITCH,
    NOTE_SIZE,
    WORD_SIZE,
    Answers,
    Disc,
    Flow,
    Key,
    Placed,
    Scene,
    centred,
)

LINE_WIDTH = 0.085
_SMALLEST_CARGO = 0.3  # Its size inside a disc.
_LEAST_SHRINKING, _MOST_SPREAD = 0.6, 0.3


class Artist:
    """At `position` 2.5, steps 0 and 1 are done and step 2 is half done. Nothing outside `view` is painted."""

    def __init__(self, painter: FigurePainter, scene: Scene, camera: QTransform, view: QRectF, position: float) -> None:
        self.painter, self.scene, self.camera, self.view, self.position = painter, scene, camera, view, position
        self.theme = painter.theme
        self.unit = camera.m11()  # Pixels for each length of the scene.

    def draw(self, lit: list[Turn], on_click: Callable[[Turn], object] | None, hidden: list[Flow]) -> None:
        """The discs of the `lit` turns glow. The `hidden` flows are left for the caller to draw."""
        for disc in self.scene.discs:
            if any(turn in lit for turn in disc.turns):
                radius = DISC_RADIUS * self.unit * 1.6
                self.painter.box(around(self.camera.map(disc.centre), radius), self.theme.glow, radius=radius)
        for flow in self.scene.flows:
            if flow not in hidden:
                self.flow(flow.points, flow.colour if self._done(flow.turn.step) > 0 else self.theme.rule)
        for placed in self.scene.placed.values():
            self._placed(placed)
        for note in self.scene.notes:
            if self._done(note.step) == 1:
                colour = note.colour or self.theme.muted
                self.text(self.camera.mapRect(note.rect), note.text, NOTE_SIZE, colour, note.is_bold, note.align)
        for key in self.scene.keys:
            self._key(key)
        for answers in self.scene.answers:
            self._answers(answers)
        for flow in self.scene.flows:
            if 0 < self._done(flow.turn.step) < 1:
                self._cargo(flow)
        for disc in self.scene.discs:
            self._disc(disc, on_click)

    def flow(self, points: list[QPointF], colour: str, weight: float = 1) -> None:
        mapped = [self.camera.map(point) for point in points]
        if any(self.view.adjusted(-4 * self.unit, 0, 4 * self.unit, 0).contains(point) for point in mapped):
            draw_flow(self.painter, mapped, colour, max(LINE_WIDTH * self.unit * weight, 1.4))

    def text(
        self, rect: QRectF, text: str, size: float, colour: str, is_bold: bool, align: Qt.AlignmentFlag = CENTRE
    ) -> None:
        """Only if all of it is in view. Text that is too wide first shrinks, and is then shortened."""
        if not self.view.adjusted(-1, -1, 1, 1).contains(rect):
            return
        size *= self.unit / self.painter.em
        needed = self.painter.width(text, round(size, 2), is_bold)
        if needed > rect.width() + 2:
            size *= max(0.96 * rect.width() / needed, _LEAST_SHRINKING)
        # On a slide it may not be able to shrink, so it spreads a little instead.
        excess = self.painter.width(text, round(size, 2), is_bold) - rect.width()
        spread = min(max(excess, 0), rect.width() * _MOST_SPREAD * self.painter.is_slide) + 2
        left = {LEFT: 0, RIGHT: spread}.get(align, spread / 2)
        self.painter.quote(rect.adjusted(-left, 0, spread - left, 0), text, align, colour, round(size, 2), is_bold)

    def _done(self, step: int) -> float:
        return min(max(self.position - step, 0), 1)

    def _placed(self, placed: Placed) -> None:
        rect, part = self.camera.mapRect(placed.rect), placed.part
        if not self.view.intersects(rect):
            return
        is_input = isinstance(part, Label) and not part.reading
        if self._done(placed.step) == 1 or (is_input and self._done(placed.step) > 0):
            self._part(placed, rect)
            self.painter.spot(rect, lambda point: _tip(placed, rect, point))
        elif isinstance(part, Pattern):
            self.painter.qt.setPen(QPen(QColor(self.theme.rule), 1.6, Qt.PenStyle.DashLine))
            self.painter.qt.setBrush(Qt.BrushStyle.NoBrush)
            self.painter.qt.drawRoundedRect(rect, 4, 4)
        elif is_input:
            self.text(rect, part.text, MARK_SIZE if part.is_mark else WORD_SIZE, self.theme.muted, False)
        else:
            self.text(centred(rect.center(), self.unit, rect.height()), "?", WORD_SIZE, self.theme.rule, True)

    def _part(self, placed: Placed, rect: QRectF, scale: float = 1) -> None:
        part = placed.part
        colour = self.theme.bad if part.is_wrong else placed.colour
        if isinstance(part, Pattern):
            draw_tile(self.painter, rect, part.values, colour, placed.is_whole or part.is_wrong)
            if len(part.values) <= MOST_NUMBERED_CELLS and scale == 1:
                self._numbers(rect, part)
        elif self.painter.is_slide and scale < _LEAST_SHRINKING:
            return  # A travelling word can't get as small as it should.
        elif part.is_wrong:
            self.text(rect, f"{CROSS} {part.text}", (MARK_SIZE if part.is_mark else WORD_SIZE) * scale, colour, True)
        elif part.is_mark:
            self.text(rect, part.text, MARK_SIZE * scale, self.theme.muted, True)
        else:
            self.text(rect, part.text, WORD_SIZE * scale, colour, True)

    def _numbers(self, rect: QRectF, pattern: Pattern) -> None:
        """A pattern of very few units is a single row, with room for their values."""
        width = rect.width() / len(pattern.values)
        for unit, value in enumerate(pattern.values.tolist()):
            cell = QRectF(rect.left() + unit * width, rect.top(), width, rect.height())
            self.text(cell, f"{value:.1f}", NOTE_SIZE * width / self.unit * 0.95, self.theme.ink_on(value), False)

    def _cargo(self, flow: Flow) -> None:
        """A copy on its way: in during the first half of the step, or out during the second."""
        done = self._done(flow.turn.step)
        share = 2 * done if flow.is_inward else 2 * done - 1
        if not 0 < share < 1:
            return
        out = eased(1 - share if flow.is_inward else share)  # How far it is from the disc.
        points = flow.points[::-1] if flow.is_inward else flow.points
        way = [self.scene.centre_at(flow.turn.step), *points[1:-1], flow.cargo.rect.center()]
        scale = round(_SMALLEST_CARGO + (1 - _SMALLEST_CARGO) * out, 2)
        size = flow.cargo.rect.size() * scale
        self._part(flow.cargo, self.camera.mapRect(centred(along(way, out), size.width(), size.height())), scale)

    def _disc(self, disc: Disc, on_click: Callable[[Turn], object] | None) -> None:
        centre, radius, turn = self.camera.map(disc.centre), DISC_RADIUS * self.unit, disc.turns[0]
        if self.view.contains(around(centre, radius)):
            colour = disc.colour if self._done(turn.step) > 0 else self.theme.rule
            draw_disc(self.painter, centre, radius, disc.letter, colour)
            tip = f"The {self.scene.setting.title_of(turn)}. Click to open this cycle, with its units and sums."
            if on_click:
                self.painter.spot(around(centre, radius * 1.2), lambda _: tip, lambda _: on_click(turn))

    def _key(self, key: Key) -> None:
        """The disc rolled up: with a loop from its output back to its input."""
        rect = self.camera.mapRect(key.rect)
        if not self.view.contains(rect):
            return
        centre = QPointF(key.rect.left() + KEY_ICON_WIDTH * 0.43, key.rect.center().y() + 0.17)
        if key.is_reused:
            loop = [(0.3, 0), (0.72, 0), (0.72, -0.68), (-0.8, -0.68), (-0.8, 0), (-0.37, 0)]
            self.flow([centre + QPointF(x, y) for x, y in loop], key.colour, 0.75)
        draw_disc(self.painter, self.camera.map(centre), 0.38 * self.unit, key.letter, key.colour)
        words = cut(rect, left=KEY_ICON_WIDTH * self.unit)
        self.text(cut(words, bottom=words.height() / 2), key.title, NOTE_SIZE, key.colour, True, LEFT)
        self.text(cut(words, top=words.height() / 2), key.remark, NOTE_SIZE, key.colour, False, LEFT)

    def _answers(self, answers: Answers) -> None:
        rect, reading = self.camera.mapRect(answers.rect), answers.label.reading
        if self._done(answers.step) < 1 or not reading or not self.view.contains(rect):
            return
        pitch, colour = NOTE_PITCH * 1.15 * self.unit, self.scene.placed[answers.label].colour
        line = QRectF(rect.left(), rect.top(), rect.width(), pitch)
        self.text(line, "strength of each answer", NOTE_SIZE, self.theme.muted, False, LEFT)
        for rank, (word, strength) in enumerate(reading.candidates[: round(rect.height() / pitch) - 1]):
            line.translate(0, pitch)
            track = cut(line, rect.width() * 0.33, pitch * 0.22, rect.width() * 0.21, pitch * 0.22)
            self.text(cut(line, right=rect.width() * 0.7), word, NOTE_SIZE, self.theme.ink, not rank, LEFT)
            draw_bar(self.painter, track, strength, self.theme.muted if rank else colour)
            self.text(cut(line, left=rect.width() * 0.8), f"{strength:.2f}", NOTE_SIZE, self.theme.muted, False, RIGHT)


def _tip(placed: Placed, rect: QRectF, point: QPointF) -> str:
    part = placed.part
    if isinstance(part, Label):
        rivals = ", ".join(word for word, _ in part.reading.candidates[1:3]) if part.reading else ""
        return f"Next likeliest: {rivals}" if rivals else ""
    if part.target:
        return ""  # The view sets it beside its target instead.
    unit = unit_at(rect, len(part.values), point)
    return f"{part.name}\nunit {unit + 1}: {part.values[unit]:.3f}".strip()
