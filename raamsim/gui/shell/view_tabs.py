"""The five tabs of an experiment, and the views and editors that stand under them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QSize, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QTabBar, QWidget

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.editors.corpus import CorpusEditor
from raamsim.gui.editors.designer import Designer
from raamsim.gui.editors.grammar import GrammarEditor
from raamsim.gui.editors.words import WordsEditor
from raamsim.gui.export.figures import unseen_view
from raamsim.gui.kinds.registry import SOURCE_EDITORS, views_for
from raamsim.gui.panels.panel import TABS, Page, View
from raamsim.gui.views.compare.view import CompareView
from raamsim.gui.views.network import StepView
from raamsim.gui.views.results import ResultsView
from raamsim.gui.views.unrolled.view import UnrolledView
from raamsim.gui.widgets.controls import Handler, boxed, button, clear, column, label, row, scrolling
from raamsim.scenario.schema import Scenario

_EDITORS: list[type[Page]] = [CorpusEditor, GrammarEditor, WordsEditor, *SOURCE_EDITORS, Designer]
_SUMMARIES = "scores", "curves", "breakdown"  # These views stand above the table of results.
# A tab with more pages than this has buttons for the first few, and thumbnails for all.
_MOST_BUTTONS, _BUTTONS_BESIDE_THUMBNAILS = 4, 2
_THUMBNAIL_COLUMNS, _THUMBNAIL_DRAWN_AT = 4, (640, 400)
_ZOOM_MILLISECONDS, _ZOOM_FACTOR = 450, 7


class ViewTabs(QWidget):
    """Shows one page at a time, under the tab of the question that it answers. A page is made when first wanted."""

    changed = Signal()

    def __init__(self, document: Document, share_button: QWidget) -> None:
        super().__init__()
        self.key = ""  # Of the page that is showing.
        self._document = document
        self._kinds: dict[str, type[Page]] = {}
        self._made: dict[str, Page] = {}
        self._last_keys: dict[str, str] = {}  # For each tab, the page at which it was left.
        self.bar = QTabBar(drawBase=False, expanding=False)
        self.bar.setAccessibleName("Views")
        for title, question in TABS.items():
            self.bar.setTabToolTip(self.bar.addTab(title), tip_text(question))
        self.bar.currentChanged.connect(self._open_tab)
        self._buttons, self._summary_row, self._body = row(), row(), column()
        self.header = boxed(row(self.bar, None, self._buttons, share_button))
        self.header.setObjectName("views")
        self._summaries, self.thumbnails = boxed(self._summary_row), Thumbnails(document, self.open)
        self._body.addWidget(self._summaries, 4)
        self._body.addWidget(self.thumbnails, 5)
        body = boxed(self._body)
        body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self.header, body))
        document.rebuilt.connect(self._offer_pages)
        self._offer_pages()

    @property
    def shown(self) -> Page | None:
        """The page that is showing, or None if the thumbnails are."""
        return self._made[self.key] if self.thumbnails.isHidden() else None

    @property
    def views(self) -> list[View]:
        """The views that have been made so far."""
        return [page for page in self._made.values() if isinstance(page, View)]

    def page(self, key: str) -> Page:
        """Return the page of this key, and make it if need be."""
        if key not in self._made:
            page = self._made[key] = self._kinds[key](self._document)
            page.hide()
            if key in _SUMMARIES:
                self._summary_row.addWidget(page, 1)
            else:
                self._body.addWidget(page, 5)
            if isinstance(page, View):
                page.view_requested.connect(self._open_requested)
        return self._made[key]

    def open(self, key: str) -> Page | None:
        """Show a page and return it. Return None if this experiment has no such page."""
        if key not in self._kinds:
            return None
        self.key = key
        tab = self._kinds[key].tab
        if self._kinds[key].is_listed or key == CompareView.key:
            self._last_keys[tab] = key
        self.bar.blockSignals(True)
        self.bar.setCurrentIndex(list(TABS).index(tab))
        self.bar.blockSignals(False)
        self._show([*_SUMMARIES, key] if key == ResultsView.key else [key])
        return self._made[key]

    def _show(self, keys: list[str]) -> None:
        """Show these pages and hide the others. With no keys, show the thumbnails."""
        pages = [self.page(key) for key in keys]
        for page in self._made.values():
            if page not in pages:
                page.hide()
        self.thumbnails.setVisible(not pages)
        self._summaries.setVisible(any(key in _SUMMARIES for key in keys))
        for page in pages:
            if isinstance(page, View) and page.key in _SUMMARIES:
                page.make_small(len(pages) > 1)
            page.show()
        self._offer_buttons()
        self._body.activate()
        self.changed.emit()

    def _listed(self) -> list[type[Page]]:
        """Return the pages that the present tab offers. An experiment's own picture comes first."""
        tab = self.bar.tabText(self.bar.currentIndex())
        kinds = [kind for kind in self._kinds.values() if kind.tab == tab and kind.is_listed]
        return sorted(kinds, key=lambda kind: not kind.leads)

    def _offer_buttons(self) -> None:
        clear(self._buttons)
        listed = self._listed()
        named = listed if len(listed) <= _MOST_BUTTONS else listed[:_BUTTONS_BESIDE_THUMBNAILS]
        choices: list[tuple[str, str, Handler]] = [(one.title, one.tip, partial(self.open, one.key)) for one in named]
        chosen = self.shown.title if self.shown else ""
        if len(named) < len(listed):
            choices.append(("More pictures", "Choose from all the pictures", partial(self._show_thumbnails, listed)))
        if self.key in _SUMMARIES:
            choices = [("‹ All results", "Go back to the page of results", partial(self.open, ResultsView.key))]
        elif len(choices) == 1 and (self._kinds[self.key].is_listed or self.key == StepView.key):
            return
        for title, tip, choose in choices:
            choice = button(title, tip, choose, "choice")
            choice.setProperty("chosen", title == chosen)
            self._buttons.addWidget(choice)

    def _show_thumbnails(self, kinds: list[type[Page]]) -> None:
        self.thumbnails.offer(kinds)
        self._show([])

    def _open_tab(self) -> None:
        last = self._last_keys.get(self.bar.tabText(self.bar.currentIndex()), "")
        self.open(last if last in self._kinds else self._listed()[0].key)

    def _open_requested(self, key: str) -> None:
        """Open the view that another view asks for. Between the whole item and one step, the picture zooms."""
        before = self._made[self.key]
        picture = before.figure.grab() if isinstance(before, View) else QPixmap()
        after = self.open(key)
        if isinstance(after, View):
            after.figure.setFocus()
            whole = self._made.get(UnrolledView.key)
            if {before.key, key} == {UnrolledView.key, StepView.key} and isinstance(whole, UnrolledView):
                _Zoom(after.figure, picture, whole.step_centre(), _ZOOM_FACTOR if before is whole else 1 / _ZOOM_FACTOR)

    def _offer_pages(self) -> None:
        """Keep the pages that still suit the scenario. Another kind of network may have its own form of a view."""
        self._kinds = pages_for(self._document.scenario)
        stale = [key for key, page in self._made.items() if type(page) is not self._kinds.get(key)]
        for key in stale:
            self._made[key].hide()
            self._made.pop(key).deleteLater()
        if self.key in self._made:
            self._offer_buttons()
        elif not self.open(self.key):
            self._open_tab()


class Thumbnails(QWidget):
    """Shows a card for each page: a small picture of it as it is now, and the question that it answers."""

    def __init__(self, document: Document, choose: Callable[[str], object]) -> None:
        super().__init__()
        self._document, self._choose, self._grid = document, choose, QGridLayout()
        self._undrawn: list[tuple[str, QLabel]] = []
        self._timer = QTimer(self, singleShot=True, interval=20)
        self._timer.timeout.connect(self._draw_next)
        self.setLayout(column(scrolling(boxed(column(self._grid, None)))))

    def offer(self, kinds: list[type[Page]]) -> None:
        clear(self._grid)
        self._undrawn = []
        for number, kind in enumerate(kinds):
            picture, card = QLabel(), button("", kind.tip, partial(self._choose, kind.key), "card")
            picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
            card.setAccessibleName(kind.title)
            card.setLayout(column(picture, label(kind.title, "heading"), label(kind.tip, "muted", True), margin=8))
            card.setMinimumSize(QSize(8, 12) * self.fontMetrics().height())
            self._grid.addWidget(card, *divmod(number, _THUMBNAIL_COLUMNS))
            if issubclass(kind, View):
                self._undrawn.append((kind.key, picture))
        self._timer.start()

    def _draw_next(self) -> None:
        """Draw one picture, so that the window can answer between them."""
        if self._undrawn and self.isVisible():
            key, picture = self._undrawn.pop(0)
            if key in pages_for(self._document.scenario):
                view = unseen_view(self._document, key, _THUMBNAIL_DRAWN_AT)
                size, smooth = picture.size() * self.devicePixelRatio(), Qt.TransformationMode.SmoothTransformation
                small = view.figure.grab().scaled(size, Qt.AspectRatioMode.KeepAspectRatio, smooth)
                small.setDevicePixelRatio(self.devicePixelRatio())
                picture.setPixmap(small)
                view.deleteLater()
            self._timer.start()


class _Zoom(QWidget):
    """Lies over a new picture for a moment, while the old picture grows or shrinks about a point and fades."""

    def __init__(self, figure: QWidget, old: QPixmap, centre: QPointF, factor: float) -> None:
        super().__init__(figure)
        self._old, self._centre, self._factor = old, centre, factor
        self._share = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_ZOOM_MILLISECONDS)
        self._share.valueChanged.connect(self.update)
        self._share.finished.connect(self.deleteLater)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(old.deviceIndependentSize().toSize())
        self.show()
        self._share.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        share = self._share.currentValue()
        with QPainter(self) as painter:
            painter.setOpacity(1 - share**2)
            painter.translate(self._centre)
            painter.scale(self._factor**share, self._factor**share)
            painter.drawPixmap(-self._centre, self._old)


def pages_for(scenario: Scenario) -> dict[str, type[Page]]:
    """Return the views and the editors that suit a scenario, by their keys."""
    return {**views_for(scenario), **{editor.key: editor for editor in _EDITORS if editor.suits(scenario)}}
