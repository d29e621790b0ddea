"""Tabs whose pages are made when they are first shown."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.widgets.controls import clear, column


class Page(QWidget):
    """Makes its content when that is first wanted."""

    def __init__(self, make: Callable[[], QWidget]) -> None:
        super().__init__()
        self._make = make
        self._content: QWidget | None = None
        self._layout = column()
        self.setLayout(self._layout)

    @property
    def content(self) -> QWidget:
        if self._content is None:
            self._content = self._make()
            self._layout.addWidget(self._content)
        return self._content

    def remake_unless(self, kind: type[QWidget]) -> None:
        """Throw the content away, to be made again, unless it is of exactly this class."""
        if self._content is not None and type(self._content) is not kind:
            clear(self._layout)
            self._content = None
            if self.isVisible():
                self.content.show()

    def showEvent(self, event: QShowEvent) -> None:
        self.content.show()
        self._layout.activate()


class Tabs(QTabWidget):
    """Pages are found by key, through any tabs within tabs."""

    def __init__(self, name: str, is_inner: bool = False) -> None:
        super().__init__()
        self.tabBar().setAccessibleName(name)
        self.tabBar().setDrawBase(False)
        self.setDocumentMode(is_inner)
        self.setUsesScrollButtons(True)
        self.setMinimumSize(120, 120)

    def add(self, key: str, title: str, tip: str, page: QWidget) -> None:
        page.setObjectName(key)
        self.setTabToolTip(self.addTab(page, title), tip_text(tip))

    def visible_indexes(self) -> list[int]:
        return [index for index in range(self.count()) if self.isTabVisible(index)]

    def show_only(self, is_wanted: Callable[[str], bool]) -> bool:
        """Returns whether any tab is left."""
        for index in range(self.count()):
            page = self.widget(index)
            assert page
            is_shown = page.show_only(is_wanted) if isinstance(page, Tabs) else is_wanted(page.objectName())
            if is_shown != self.isTabVisible(index):
                self.setTabVisible(index, is_shown)
        visible = self.visible_indexes()
        if visible and self.currentIndex() not in visible:
            self.setCurrentIndex(visible[0])
        return bool(visible)

    def open(self, key: str) -> QWidget | None:
        """Show a page, and return what it holds. None if there is no such page."""
        for index in self.visible_indexes():
            page = self.widget(index)
            assert page
            content = None
            if isinstance(page, Tabs):
                content = page.open(key)
            elif page.objectName() == key:
                content = _content(page)
            if content:
                self.setCurrentIndex(index)
                return content
        return None

    def shown(self) -> QWidget:
        page = self.currentWidget()
        return page.shown() if isinstance(page, Tabs) else _content(page)


def _content(page: QWidget) -> QWidget:
    return page.content if isinstance(page, Page) else page
