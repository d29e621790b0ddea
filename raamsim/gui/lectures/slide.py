"""One scene as the audience sees it: a title, live views or a few lines, and a caption."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QRegion, QResizeEvent

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.captions import shrunk
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, Canvas, FigurePainter, band, cut
from raamsim.gui.drawing.theme import theme
from raamsim.gui.drawing.typeface import points_for, typeface
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.lectures.lines import draw_lines
from raamsim.gui.lectures.scenes import set_up
from raamsim.gui.panels.panel import View
from raamsim.lectures.schema import Scene, Shown
from raamsim.runs.snapshot import Snapshot

# Every length is for a screen of this size, and grows or shrinks with the screen. Text sizes are in pixels.
SIZE = QSize(1280, 720)
LEAST_TEXT, _VIEW_TEXT, _CAPTION_TEXT, _TITLE_TEXT = 20.1, 23, 28.1, 36
_TITLE_HEIGHT, _CAPTION_LINE, _CAPTION_PADDING, _MARGIN = 58, 34, 10, 24
_MOST_CAPTION_LINES = 8
NO_SUCH_VIEW = "This network has no such view."


class Slide(Canvas):
    """`fill` puts the live figures into a text. `status` stands beside the title."""

    def __init__(self) -> None:
        super().__init__("Slide", self._draw_words, is_clear=True)
        self.scene = Scene()
        self.views: list[View] = []
        self.fill: Callable[[str], str] = str
        self.status = self.notice = ""
        self.prefers_message = False  # The view's own caption takes the place of the scene's.
        self._runs: Mapping[str, Snapshot] = {}
        self._shows_controls = False
        self._is_exporting = False

    @property
    def unit(self) -> float:
        return min(self.width() / SIZE.width(), self.height() / SIZE.height())

    @property
    def title_height(self) -> int:
        return round(_TITLE_HEIGHT * self.unit)

    @property
    def caption(self) -> str:
        own = self.fill(self.scene.caption)
        message = self.views[0].message if self.views else ""
        return message if message and (self.prefers_message or not own) else own

    def show_scene(self, scene: Scene, document: Document | None, runs: Mapping[str, Snapshot] | None = None) -> None:
        """`runs` are the lecture's, for a view that shows a second run."""
        self.scene, self._runs, self._shows_controls = scene, runs or {}, False
        self.show_views(scene.views if document else [], document)

    def reword(self, scene: Scene) -> None:
        """The views stay, though a longer caption takes its room from them."""
        self.scene = scene
        self._place_views()
        self.update()

    def show_views(self, wanted: list[Shown], document: Document | None) -> None:
        for view in self.views:
            view.setParent(None)
            view.deleteLater()
        self.views = []
        for shown in wanted:
            if document and shown.view in views_for(document.scenario):
                self.views.append(self._make_view(shown, document))
        self._place_views()
        for view in self.views:
            view.show()
        self.update()

    def show_controls(self, are_shown: bool) -> None:
        """Those of the views themselves."""
        self._shows_controls = are_shown
        for view in self.views:
            view.show_controls(are_shown)

    def update_words(self) -> None:
        """The views repaint themselves."""
        self.update(QRegion(self.rect()) - QRegion(self._picture_rect().toRect()) if self.views else self.rect())

    def export_on(self, qt: QPainter) -> None:
        """All of it, on any device. The views go first, as the caption may be theirs."""
        qt.fillRect(self.rect(), QColor(theme().canvas))
        for view in self.views:
            view.complete()
            qt.save()
            qt.translate(view.figure.mapTo(self, view.figure.rect().topLeft()))
            view.draw_on(qt)
            qt.restore()
        self._is_exporting = True
        self.draw_on(qt)
        self._is_exporting = False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_views()

    def _make_view(self, shown: Shown, document: Document) -> View:
        view = views_for(document.scenario)[shown.view](document)
        view.setParent(self)
        view.show_controls(self._shows_controls)
        set_up(view, shown, self._runs)
        for canvas in view.findChildren(Canvas):
            canvas.message_changed.connect(self.update_words)
        return view

    def _font(self, pixels: float) -> QFont:
        return typeface(points_for(max(pixels * self.unit, 1)))

    def _caption_rect(self) -> QRectF:
        """Two lines high, unless the scene's own caption needs more."""
        margin, line = _MARGIN * self.unit, _CAPTION_LINE * self.unit
        room = cut(QRectF(self.rect()), margin, 0, margin)
        metrics = QFontMetricsF(self._font(_CAPTION_TEXT), self)
        needed = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap.value, self.fill(self.scene.caption)).height()
        lines = min(max(round(needed / metrics.lineSpacing()), 2), _MOST_CAPTION_LINES)
        height = lines * line + _CAPTION_PADDING * self.unit
        return band(room, -height, height)

    def _picture_rect(self) -> QRectF:
        return cut(QRectF(self.rect()), top=_TITLE_HEIGHT * self.unit, bottom=self._caption_rect().height())

    def _place_views(self) -> None:
        room = self._picture_rect().toRect()
        for at, view in enumerate(self.views):
            width = room.width() // len(self.views)
            view.fit_slide(self._font(_VIEW_TEXT), self._font(LEAST_TEXT).pointSizeF())
            view.setGeometry(QRect(room.left() + at * width, room.top(), width, room.height()))

    def _draw_words(self, outer: FigurePainter, rect: QRectF) -> None:
        painter = FigurePainter(outer.qt, self._font(_CAPTION_TEXT), self._font(LEAST_TEXT).pointSizeF())
        painter.quotes, margin = outer.quotes, _MARGIN * self.unit
        if not self._is_exporting:
            painter.box(rect, painter.theme.canvas)
        heading = cut(band(rect, 0, _TITLE_HEIGHT * self.unit), margin, 6 * self.unit, margin)
        small = LEAST_TEXT / _CAPTION_TEXT
        painter.text(heading, self.status, RIGHT, painter.theme.muted, small)
        body = cut(self._picture_rect(), margin * 3, 0, margin * 3)
        if self.scene.run:
            room = cut(heading, right=painter.width(self.status, small) + margin)
            title, size = self.fill(self.scene.title), _TITLE_TEXT / _CAPTION_TEXT
            with shrunk(painter, room, lambda line: painter.width(title, size, True) < line.width()) as line:
                painter.text(line, title, size=size, bold=True)
            if not self.views:
                painter.paragraph(body, self.notice, CENTRE, painter.theme.muted)
        else:
            draw_lines(painter, body, self.fill(self.scene.title), self.fill(self.scene.lines))
        caption, room = self.caption, self._caption_rect()
        size = small if painter.paragraph_height(room, caption) > room.height() else 1
        with shrunk(painter, room, lambda box: painter.paragraph_height(box, caption, size) <= box.height()) as box:
            painter.paragraph(box, caption, LEFT, size=size)
