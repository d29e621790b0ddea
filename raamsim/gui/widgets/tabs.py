"""Tabs whose pages are made when they are first shown."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from raamsim.gui.widgets.controls import column, tip_text


class Page(QWidget):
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

    def show_only(self, is_wanted: Callable[[str], bool]) -> bool:
        """Returns whether any tab is left."""
        for at in range(self.count()):
            page = self.widget(at)
            assert page
            is_shown = page.show_only(is_wanted) if isinstance(page, Tabs) else is_wanted(page.objectName())
            if is_shown != self.isTabVisible(at):
                self.setTabVisible(at, is_shown)
        shown = [at for at in range(self.count()) if self.isTabVisible(at)]
        if shown and self.currentIndex() not in shown:
            self.setCurrentIndex(shown[0])
        return bool(shown)

    def open(self, key: str) -> QWidget | None:
        for at in filter(self.isTabVisible, range(self.count())):
            page = self.widget(at)
            assert page
            found = page.open(key) if isinstance(page, Tabs) else _content(page) if page.objectName() == key else None
            if found:
                self.setCurrentIndex(at)
                return found
        return None

    def shown(self) -> QWidget:
        page = self.currentWidget()
        return page.shown() if isinstance(page, Tabs) else _content(page)


def _content(page: QWidget) -> QWidget:
    return page.content if isinstance(page, Page) else page
