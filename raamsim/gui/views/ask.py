"""The current item and the network's answer, in large type."""

from PySide6.QtCore import QPointF, QRectF

from raamsim.analysis.requests import answer, circumstance, written
from raamsim.gui.drawing.frame import Frame
from raamsim.gui.drawing.marks import draw_flow, verdict
from raamsim.gui.drawing.painter import CENTRE, FigurePainter, band, cut
from raamsim.gui.panels.panel import Table, View

_LARGEST = 4.5
# The top and the height of each line, as shares of the whole: the input, the answer, a correction and a note.
_PLACES = (0, 0.28), (0.41, 0.28), (0.69, 0.17), (0.86, 0.14)


class AskView(View):
    key, title = "ask", "Large answer"
    tip = "What does the network answer? This shows it in type that a whole room can read."
    tab, is_listed = "Steps", False
    needs = 36, 18

    def refresh(self) -> None:
        self.answer = answer(self.network, self.document.current)

    def frame(self) -> Frame:
        return Frame(note="You can ask the network anything that is made of the words that it knows.")

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        network, shown, colours = self.network, self.answer, painter.theme
        source, target = self.colour_of(shown.query.route.source), self.colour_of(shown.query.route.target)
        sign, colour = ("", target) if shown.is_right is None else verdict(colours, shown.is_right)
        asked, said = written(network, shown.query), f"{shown.text or '(nothing)'} {sign}".strip()
        correction = f"It should be: {shown.should_be}" if shown.is_right is False else ""
        note = circumstance(shown) if network.learned_from else "The network is not trained yet."
        room = cut(rect, top=rect.height() / 16, bottom=rect.height() / 16)
        large = painter.fitting_size([asked, said], room.width(), min(room.height() / painter.em / 4.2, _LARGEST))
        arrow = band(room, room.height() * 0.28, room.height() * 0.13)
        ends = [QPointF(arrow.center().x(), y) for y in (arrow.top(), arrow.bottom())]
        draw_flow(painter, ends, colours.muted, max(arrow.height() / 9, 1.5))
        lines = (asked, source, large), (said, colour, large), (correction, colours.ink, 2.2), (note, "", 1.3)
        for (text, ink, most), (top, height) in zip(lines, _PLACES, strict=True):
            line = band(room, room.height() * top, room.height() * height)
            size = painter.fitting_size(text, line.width(), min(most, line.height() / painter.em))
            painter.quote(line, text, CENTRE, ink, size, bold=bool(ink))

    def data(self) -> Table:
        shown = self.answer
        is_right = {True: "yes", False: "no", None: ""}[shown.is_right]
        question = written(self.network, shown.query)
        yield "input", "route", "answer", "should be", "is right", "status"
        yield question, shown.query.route.name, shown.text, " or ".join(shown.expected), is_right, shown.status
