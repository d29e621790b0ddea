"""The designer's details: a list of ports, routes, stages or recipes, and the form of the chosen one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QMenu, QTabBar, QWidget

from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.editors.design_fields import Fields, offer_unless
from raamsim.gui.widgets.controls import (
    boxed,
    button,
    column,
    describe,
    finish_typing,
    label,
    no_mnemonic,
    row,
    scrolling,
)
from raamsim.models.common.forms import Act, Section

_LINES_LISTED = 3.6
_NOTHING_TO_ADD = "The network reads too few columns for that."


class Details(QWidget):
    """`perform` is given an edit's title and the edit; `obstacle` says why one can't be offered."""

    def __init__(self, perform: Callable[[str, Act], None], obstacle: Callable[[Act], str]) -> None:
        super().__init__()
        self._perform, self._obstacle = perform, obstacle
        self._sections: list[Section] = []
        # The part to choose once the edit under way is made.
        self._next_row: int | None = None
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Part of the design")
        self.tabs.currentChanged.connect(self._turn_to_section)
        self._about = label(tone="muted", wrap=True)
        self.parts = QListWidget()
        self.parts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.parts.currentRowChanged.connect(lambda _: self._show_part())
        self.add = button("Add", "Add one", lambda: None)
        self.additions = QMenu(self.add, toolTipsVisible=True)
        self.add.setMenu(self.additions)
        self.remove = button("Remove", "Remove the chosen one", self._remove)
        self.up = button("↑", "Move it up", partial(self._move, -1))
        self.down = button("↓", "Move it down", partial(self._move, 1))
        self.up.setAccessibleName("Move up")
        self.down.setAccessibleName("Move down")
        self.fields = Fields(perform, obstacle)
        form = boxed(column(self.fields, None))
        area = scrolling(form)
        form.setAutoFillBackground(False)
        area.viewport().setAutoFillBackground(False)
        buttons = row(self.add, self.remove, None, self.up, self.down)
        self.setLayout(column(self.tabs, self._about, self.parts, buttons, area))

    @property
    def section(self) -> Section:
        return self._sections[self.tabs.currentIndex()]

    def present(self, sections: list[Section]) -> None:
        self._sections = sections
        with QSignalBlocker(self.tabs):
            for section in sections[self.tabs.count() :]:
                self.tabs.addTab(section.title)
        line = self.fontMetrics().height()
        self.parts.setFixedHeight(round(line * 1.3 * _LINES_LISTED))
        for arrow in (self.up, self.down):
            arrow.setFixedWidth(round(line * 2.4))
        chosen, self._next_row = self._next_row, None
        self._show_section(self.parts.currentRow() if chosen is None else chosen)

    def _turn_to_section(self) -> None:
        finish_typing()
        self._show_section(0)

    def _show_section(self, chosen: int) -> None:
        section = self.section
        self._about.setText(section.about)
        describe(self.parts, section.title, section.about)
        with QSignalBlocker(self.parts):
            self.parts.clear()
            self.parts.addItems([part.summary for part in section.parts])
            self.parts.setCurrentRow(min(max(chosen, 0), len(section.parts) - 1))
        self.additions.clear()
        obstacles = [self._obstacle(offer.act) for offer in section.additions]
        for offer, obstacle in zip(section.additions, obstacles, strict=True):
            action = self.additions.addAction(no_mnemonic(offer.label), partial(self._add, offer.act))
            action.setEnabled(not obstacle)
            action.setToolTip(tip_text(obstacle or offer.tip or offer.label))
        offer_unless(self.add, "" if "" in obstacles else next(iter(obstacles), _NOTHING_TO_ADD), "Add one")
        self._show_part()

    def _show_part(self) -> None:
        at = self.parts.currentRow()
        part = self.section.parts[at] if at >= 0 else None
        self.fields.present(part.controls() if part else [])
        offer_unless(self.remove, self._obstacle(part.remove) if part else "There is none.", "Remove the chosen one")
        for arrow, to, way in ((self.up, at - 1, "up"), (self.down, at + 1, "down")):
            obstacle = f"It can't go further {way}."
            if part and part.move and 0 <= to < self.parts.count():
                obstacle = self._obstacle(partial(part.move, to))
            offer_unless(arrow, obstacle, f"Move it {way}")
            arrow.setVisible(bool(part and part.move))

    def _add(self, act: Act) -> None:
        self._next_row = self.parts.count()
        self._perform(f"Add to the {self.section.title.lower()}", act)

    def _remove(self) -> None:
        part = self.section.parts[self.parts.currentRow()]
        self._perform(f"Remove from the {self.section.title.lower()}", part.remove)

    def _move(self, by: int) -> None:
        at = self.parts.currentRow()
        if move := self.section.parts[at].move:
            self._next_row = at + by
            self._perform(f"Reorder the {self.section.title.lower()}", partial(move, at + by))
