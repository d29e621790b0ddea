"""The five tabs of an experiment, and the views and editors that stand under them."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QSizePolicy, QTabBar, QWidget

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.editors.corpus import CorpusEditor
from raamsim.gui.editors.designer import Designer
from raamsim.gui.editors.grammar import GrammarEditor
from raamsim.gui.editors.words import WordsEditor
from raamsim.gui.kinds.registry import SOURCE_EDITORS, views_for
from raamsim.gui.panels.grid import menu_button
from raamsim.gui.panels.panel import TABS, Page, View
from raamsim.gui.views.compare.view import CompareView
from raamsim.gui.views.network import StepView
from raamsim.gui.views.results import ResultsView
from raamsim.gui.widgets.controls import boxed, button, clear, column, row
from raamsim.scenario.schema import Scenario

_EDITORS: list[type[Page]] = [CorpusEditor, GrammarEditor, WordsEditor, *SOURCE_EDITORS, Designer]
_SUMMARIES = "scores", "curves", "breakdown"  # These views stand above the table of results.
# A tab with more pages than this has buttons for the first few, and a menu of all.
_MOST_BUTTONS, _BUTTONS_BESIDE_MENU = 4, 2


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
        self.header = boxed(row(self.bar, None, self._buttons, share_button), "views")
        self._summaries = boxed(self._summary_row)
        self._body.addWidget(self._summaries, 4)
        body = boxed(self._body)
        body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self.header, body))
        document.rebuilt.connect(self._offer_pages)
        self._offer_pages()

    @property
    def shown(self) -> Page:
        return self._made[self.key]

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
        with QSignalBlocker(self.bar):
            self.bar.setCurrentIndex(list(TABS).index(tab))
        keys = [*_SUMMARIES, key] if key == ResultsView.key else [key]
        pages = [self.page(shown) for shown in keys]
        for page in self._made.values():
            if page not in pages:
                page.hide()
        self._summaries.setVisible(keys[0] in _SUMMARIES)
        for page in pages:
            if isinstance(page, View) and page.key in _SUMMARIES:
                page.make_small(len(pages) > 1)
            page.show()
        self._offer_buttons()
        self._body.activate()
        self.changed.emit()
        return self._made[key]

    def _listed(self) -> list[type[Page]]:
        """Return the pages that the present tab offers. An experiment's own picture comes first."""
        tab = self.bar.tabText(self.bar.currentIndex())
        kinds = [kind for kind in self._kinds.values() if kind.tab == tab and kind.is_listed]
        return sorted(kinds, key=lambda kind: not kind.leads)

    def _offer_buttons(self) -> None:
        clear(self._buttons)
        listed = self._listed()
        named = listed if len(listed) <= _MOST_BUTTONS else listed[:_BUTTONS_BESIDE_MENU]
        if self.key in _SUMMARIES:
            back = partial(self.open, ResultsView.key)
            self._buttons.addWidget(button("‹ All results", "Go back to the page of results", back, "choice"))
        elif len(listed) > 1 or not (self.shown.is_listed or self.key == StepView.key):
            for kind in named:
                choice = button(kind.title, kind.tip, partial(self.open, kind.key), "choice")
                choice.setProperty("chosen", kind.key == self.key)
                self._buttons.addWidget(choice)
        if len(named) < len(listed):
            entries = {f"{kind.title}\t{kind.tip}": partial(self.open, kind.key) for kind in listed}
            more = menu_button("More pictures", "Choose from all the pictures", entries)
            more.setProperty("choice", True)
            self._buttons.addWidget(more)

    def _open_tab(self) -> None:
        last = self._last_keys.get(self.bar.tabText(self.bar.currentIndex()), "")
        self.open(last if last in self._kinds else self._listed()[0].key)

    def _open_requested(self, key: str) -> None:
        """Open the view that another view asks for, and give it the keys."""
        if isinstance(view := self.open(key), View):
            view.figure.setFocus()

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


def pages_for(scenario: Scenario) -> dict[str, type[Page]]:
    """Return the views and the editors that suit a scenario, by their keys."""
    return {**views_for(scenario), **{editor.key: editor for editor in _EDITORS if editor.suits(scenario)}}
