"""One scene as the audience sees it, on the screen or in a handout: a title, live views or lines, and a caption."""

from collections.abc import Callable
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent, QRegion, QResizeEvent

from raamsim.analysis.scores import outcome
from raamsim.data.trees import leaves
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import Verdict
from raamsim.gui.drawing.painter import CENTRE, RIGHT, Canvas, FigurePainter, band, cut
from raamsim.gui.drawing.theme import points_for, theme, typeface
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.lectures.pages import draw_page
from raamsim.gui.lectures.words import draw_lines, draw_text, lines_in, without_stars
from raamsim.gui.panels.panel import View
from raamsim.gui.views.compare.view import CompareView
from raamsim.gui.views.network import StepView
from raamsim.gui.views.stepping import SteppingView
from raamsim.gui.widgets.controls import options_of, pick_options
from raamsim.lectures.lecture import MOST_TITLE, Example, Lecture, Scene, SceneView
from raamsim.lectures.pdf import Pdf
from raamsim.lectures.preparation import Prepared
from raamsim.models.common.network import Network, Query
from raamsim.models.common.specs import Route
from raamsim.runs.runfile import Notebook, Saved


class ScenePlace(NamedTuple):
    """A place within a scene. Each press of Next moves on by one."""

    step: int | None  # In a scene of words, the number of lines on show. None is the whole.
    is_trained: bool = False  # The scene's training has been done.


def document_for(scene: Scene, prepared: Prepared) -> Document:
    """Return a new document for a scene, which can be changed freely. An unreadable item is ignored."""
    document = Document(Saved(prepared.snapshot, Notebook()))
    document.trainer.timeline = list(prepared.timeline)
    with suppress(UserError):
        document.point_at(document.network.query(scene.item, scene.route or None))
    if scene.example and (example := _example(document.network, document.current.route, scene.example)):
        document.point_at(example)
    document.show_step(scene.step, scene.is_learning)
    return document


def _example(network: Network, route: Route, rule: Example) -> Query | None:
    """Return the first item in the data that fits a rule, such as "unseen-right", if any does.

    An item that repeats a word is hard to follow, so it is chosen only if all do.
    """
    marked, unseen = outcome(network, route), network.task(route).unseen
    fits = (unseen[marked.rows] == rule.startswith("unseen")) & (marked.right == rule.endswith("right"))
    items = list(compress(marked.inputs, fits))
    clear = (item for item in items if len(set(leaves(item))) == len(leaves(item)))
    return Query(route, next(clear, items[0])) if items else None


def places_in(scene: Scene, document: Document | None) -> list[ScenePlace]:
    """List a scene's places: its lines or steps, the whole item if the view can show that, and then its training."""
    steps: list[int | None] = [scene.step]
    if scene.reveals and not (scene.run or scene.page):
        steps = [*range(1, len(lines_in(scene.lines))), None]
    elif document and scene.walks:
        count = len(document.current_trace.steps)
        steps = list(range(min(scene.step or 0, count - 1), count))
        if not (scene.is_learning or scene.views[0].view == StepView.key):
            steps.append(None)
    places = [ScenePlace(step) for step in steps]
    trains = document and (scene.train_to is not None or compares(scene))
    return [*places, ScenePlace(steps[-1], is_trained=True)] if trains else places


def compares(scene: Scene) -> bool:
    """Say whether a scene shows a comparison. Next always trains that."""
    return any(shown.view == CompareView.key for shown in scene.views)


def captured(lecture: Lecture, views: list[View], words: Scene | None = None) -> tuple[Lecture, Scene]:
    """Return the lecture with these views' run in it, and a scene of them as they are now, with the text of `words`."""
    document = views[0].document
    lecture, run = lecture.with_run(document.snapshot)
    words = words or Scene(title=document.title[:MOST_TITLE])
    scene = words.replace(
        run=run,
        epoch=0,
        lines="",
        page=0,
        example="",
        views=list(map(_captured_view, views)),
        item=document.current_text,
        route=document.current.route.name,
        is_learning=document.is_showing_learning,
        step=document.step,
    )
    return lecture, scene


def set_up(view: View, shown: SceneView, has_results: bool = True) -> None:
    """Put a view into the state that a scene holds. Without `has_results`, a comparison is left ready to train."""
    view.catch_up()
    pick_options(view, shown.options)
    view.restore(shown.state if has_results else shown.state | {"results": None})


def _captured_view(view: View) -> SceneView:
    if isinstance(view, CompareView):
        return SceneView(view=view.key, state=view.state_with_results())
    # A stepper's list is the route, which the scene holds itself.
    options = [] if isinstance(view, SteppingView) else options_of(view)
    return SceneView(view=view.key, options=options, state=view.state())


# Every length is for a screen of this size, and grows or shrinks with the screen. Text sizes are in pixels.
SIZE = QSize(1280, 720)
LEAST_TEXT, _VIEW_TEXT, _CAPTION_TEXT, _TITLE_TEXT, _STATEMENT_TEXT = 20.1, 23, 32, 44, 80
_TITLE_HEIGHT, _GAP = 56, 6
_MARGIN = 0.05  # The share of the slide that is kept clear on each side, because many projectors cut that off.
_MOST_CAPTION_LINES = 8
NO_SUCH_VIEW = "This network has no such view."


class Slide(Canvas):
    """Draws a scene. `fill` puts the live figures into a text, and `status` is shown beside the title."""

    def __init__(self) -> None:
        super().__init__("Slide", self._draw_words, is_clear=True)
        self.scene = Scene()
        self.pdf: Pdf | None = None  # The lecture's, for a scene that shows a page of it.
        self.views: list[View] = []
        self.fill: Callable[[str], str] = str
        self.status = self.notice = ""
        self.lines_shown: int | None = None  # Of a scene of words. None shows them all.
        self.is_at_end = True  # Next has nothing more to show in this scene.
        self.prefers_message = False  # The view's own caption takes the place of the scene's.
        self._has_results = True

    @property
    def comparison(self) -> CompareView | None:
        return next((view for view in self.views if isinstance(view, CompareView)), None)

    @property
    def unit(self) -> float:
        return min(self.width() / SIZE.width(), self.height() / SIZE.height())

    @property
    def is_asking(self) -> bool:
        """Whether the scene's question stands, because its picture doesn't show the answer yet."""
        is_comparing = self.comparison and (self.comparison.comparing.is_running or not self.comparison.results)
        return bool(self.scene.question and (is_comparing or not self.is_at_end))

    @property
    def title(self) -> str:
        return self.fill(self.scene.question if self.is_asking else self.scene.title)

    @property
    def caption(self) -> str:
        own = "" if self.is_asking else self.fill(self.scene.caption)
        message = self.views[0].message if self.views else ""
        return message if message and (self.prefers_message or not own) else own

    @property
    def verdict(self) -> Verdict | None:
        return next((view.last_verdict for view in self.views if view.last_verdict), None)

    @property
    def description(self) -> str:
        """The words that are now on the slide, and what its picture shows, for a reader who can't see it."""
        if self.pdf and self.scene.page:
            return self.pdf.text(self.scene.page)
        own = [self.title, *lines_in(self.fill(self.scene.lines))[: self.lines_shown], self.caption]
        messages = [view.message for view in self.views if view.message != self.caption]
        texts = [*map(without_stars, own), *messages, self.verdict and self.verdict.text]
        return "\n".join(filter(None, texts))

    def show_scene(self, scene: Scene, document: Document | None, has_results: bool = True) -> None:
        """Show a scene with new views of a document. Without `has_results`, a comparison is left ready to train."""
        self.scene, self._has_results = scene, has_results
        self.show_views(scene.views if document else [], document)

    def reword(self, scene: Scene) -> None:
        """Show a scene's changed words, and keep its views. A longer caption takes its room from them."""
        self.scene = scene
        self._place_views()
        self.update()

    def show_views(self, wanted: list[SceneView], document: Document | None, has_controls: bool = False) -> None:
        for view in self.views:
            view.setParent(None)
            view.deleteLater()
        self.views = []
        for shown in wanted:
            if document and (kind := views_for(document.scenario).get(shown.view)):
                view = kind(document)
                view.setParent(self)
                view.show_controls(has_controls)
                set_up(view, shown, self._has_results)
                view.message_changed.connect(self.update_words)
                self.views.append(view)
        self._place_views()
        for view in self.views:
            view.show()
        self.update()

    def update_words(self) -> None:
        """Repaint the title and the caption. The views repaint themselves."""
        region = QRegion(self.rect())
        for view in self.views:
            region -= QRegion(view.geometry())
        self.update(region)

    def export_on(self, qt: QPainter) -> None:
        """Draw the whole slide on any device. The views go first, because the caption may come from them."""
        qt.fillRect(self.rect(), QColor(theme().canvas))
        for view in self.views:
            view.complete()
            qt.save()
            qt.translate(view.figure.mapTo(self, view.figure.rect().topLeft()))
            view.draw_on(qt)
            qt.restore()
        self.draw_on(qt)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qt:
            qt.fillRect(self.rect(), QColor(theme().canvas))
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_views()

    def _font(self, pixels: float) -> QFont:
        return typeface(points_for(max(pixels * self.unit, 1)))

    def _safe_rect(self) -> QRectF:
        across, down = self.width() * _MARGIN, self.height() * _MARGIN
        return cut(QRectF(self.rect()), across, down, across, down)

    def title_rect(self) -> QRectF:
        return band(self._safe_rect(), 0, _TITLE_HEIGHT * self.unit)

    def _caption_rect(self) -> QRectF:
        """Return the caption's room. Under a view it has at least two lines, for what the view says at each step."""
        room, metrics = self._safe_rect(), QFontMetricsF(self._font(_CAPTION_TEXT), self)
        caption = without_stars(self.fill(self.scene.caption))
        needed = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap.value, caption).height() if caption else 0
        lines = min(max(round(needed / metrics.lineSpacing()), 2 * bool(self.scene.run)), _MOST_CAPTION_LINES)
        height = lines * metrics.lineSpacing() + _GAP * self.unit
        return band(room, -height, height)

    def _picture_rect(self) -> QRectF:
        return cut(self._safe_rect(), top=self.title_rect().height(), bottom=self._caption_rect().height())

    def _place_views(self) -> None:
        # A view keeps half a line clear at its own sides. That lies in the margin, so that it lines up with the title.
        font = self._font(_VIEW_TEXT)
        clear = QFontMetricsF(font, self).height() / 2
        room = self._picture_rect().adjusted(-clear, 0, clear, 0).toRect()
        for at, view in enumerate(self.views):
            width = room.width() // len(self.views)
            view.fit_slide(font, self._font(LEAST_TEXT).pointSizeF())
            view.setGeometry(QRect(room.left() + at * width, room.top(), width, room.height()))

    def _draw_words(self, outer: FigurePainter, rect: QRectF) -> None:
        if self.pdf and self.scene.page:
            draw_page(outer.qt, self, self.pdf, self.scene.page)
            return
        painter = FigurePainter(outer.qt, self._font(_CAPTION_TEXT), self._font(LEAST_TEXT).pointSizeF())
        heading, body, small = self.title_rect(), self._picture_rect(), LEAST_TEXT / _CAPTION_TEXT
        painter.text(heading, self.status, RIGHT, painter.theme.muted, small)
        title, lines = self.title, self.fill(self.scene.lines)
        if self.scene.run or lines_in(lines):
            heading = cut(heading, right=painter.width(self.status, small) + painter.em / 2)
            draw_text(painter, heading, title, _TITLE_TEXT / _CAPTION_TEXT, bold=True)
        else:
            draw_text(painter, body, title, _STATEMENT_TEXT / _CAPTION_TEXT, bold=True)
        if self.scene.run and not self.views:
            painter.paragraph(body, self.notice, CENTRE, painter.theme.muted)
        elif lines_in(lines) and not self.scene.run:
            draw_lines(painter, body, lines, self.lines_shown)
        draw_text(painter, self._draw_verdict(painter, self._caption_rect()), self.caption)

    def _draw_verdict(self, painter: FigurePainter, room: QRectF) -> QRectF:
        """Draw any verdict at the right of the caption's room, with its remark under it. Return the rest."""
        if not self.verdict:
            return room
        text, colour, remark = self.verdict
        size, small = _TITLE_TEXT / _CAPTION_TEXT if remark else 1, _VIEW_TEXT / _CAPTION_TEXT
        width = min(max(painter.width(text, size, True), painter.width(remark, small)) + 2, room.width() / 2)
        place, under = cut(room, left=room.width() - width), painter.em * small * bool(remark)
        painter.quote(cut(place, bottom=under), text, RIGHT, colour, size, bold=True)
        painter.text(band(place, -under, under), remark, RIGHT, size=small)
        return cut(room, right=width + painter.em)
