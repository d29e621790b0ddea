"""What stands above the unrolled picture: the experiment's question, its answer in a score, and a hint."""

from typing import NamedTuple

from PySide6.QtCore import QRectF

from raamsim.gui.drawing.painter import LEFT, RIGHT, SMALL, FigurePainter, band, cut

_TITLE_SIZE, _SCORE_SIZE = 1.35, 1.1
_TITLE_LINE, _LINE = 1.5, 1.15


class Heading(NamedTuple):
    """While stepping, `progress` takes the place of the score."""

    title: str
    hint: str
    score: str
    progress: str

    def height(self, painter: FigurePainter, rect: QRectF) -> float:
        lines = _TITLE_LINE + 0.2
        if not self._is_score_beside(painter, rect):
            lines += _LINE
        if self._hint_size(painter, rect):
            lines += _LINE
        return lines * painter.em

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, line = painter.em, band(rect, 0, painter.em * _TITLE_LINE)
        is_beside = self._is_score_beside(painter, rect)
        room = cut(line, right=self._score_width(painter) if is_beside else 0)
        size = min(max(room.width() * 0.97 / painter.width(self.title, 1, True), SMALL), _TITLE_SIZE)
        size = round(size, 2)
        while size > SMALL and painter.width(self.title, size, True) > room.width():
            size = round(size - 0.02, 2)  # Letters grow in whole pixels, so the estimate may be too wide.
        painter.quote(room, self.title, size=size, bold=True)
        if not is_beside:
            line = band(rect, line.height(), em * _LINE)
        if self.progress:
            painter.text(line, self.progress, RIGHT if is_beside else LEFT, painter.theme.muted)
        else:
            painter.text(line, self.score, RIGHT if is_beside else LEFT, painter.theme.accent, _SCORE_SIZE, True)
        if size := self._hint_size(painter, rect):
            hint = QRectF(rect.left(), line.bottom(), rect.width(), em * _LINE)
            painter.quote(hint, self.hint, colour=painter.theme.muted, size=size)

    def _score_width(self, painter: FigurePainter) -> float:
        return max(painter.width(self.score, _SCORE_SIZE, True), painter.width("step 00 of 00")) + painter.em

    def _is_score_beside(self, painter: FigurePainter, rect: QRectF) -> bool:
        return painter.width(self.title, 1.03, True) + self._score_width(painter) < rect.width()

    def _hint_size(self, painter: FigurePainter, rect: QRectF) -> float:
        """0 if there is no hint, or it must give way."""
        fitting = [size for size in (1, SMALL) if painter.width(self.hint, size) < rect.width()]
        return fitting[0] if self.hint and fitting else 0
