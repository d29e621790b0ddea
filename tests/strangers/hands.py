"""Working any widget at random, knowing only what sort of control it is."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialogButtonBox,
    QDoubleSpinBox,
    QGraphicsView,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from raamsim.gui.drawing.painter import Canvas
from raamsim.gui.panels.grid import Grid

KEYS = "Left", "Right", "Up", "Down", "Space", "Home", "End", "U", "Delete", "Return", "Tab"
CONTROLS = QAbstractButton, QComboBox, QAbstractSlider, QSpinBox, QDoubleSpinBox, QLineEdit, QPlainTextEdit, QTabBar
SURFACES = Canvas, QGraphicsView, QAbstractItemView
PLAIN, LEFT = Qt.KeyboardModifier.NoModifier, Qt.MouseButton.LeftButton
LARGEST_NUMBER = 120  # More hidden units than this would only be slow.


def within_reach(area):
    """A picture or a table is listed several times, as there is more to do in it. OK and Cancel are not listed."""
    widgets = [
        widget
        for widget in area.findChildren(QWidget)
        if isinstance(widget, CONTROLS + SURFACES)
        and widget.isVisible()
        and widget.isEnabled()
        and widget.window() is area.window()
        and not isinstance(widget.parent(), QAbstractSpinBox | QDialogButtonBox)
        and not is_closed_to_the_mouse(widget)
    ]
    return widgets + [widget for widget in widgets if isinstance(widget, SURFACES)] * 3


def is_closed_to_the_mouse(widget):
    return any(each.testAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents) for each in lineage(widget))


def lineage(widget):
    """It, and all that it lies in, up to its window."""
    return [widget] if widget.isWindow() else [widget, *lineage(widget.parentWidget())]


class Hands:
    def __init__(self, chance, text):
        """`text` is called for something to type."""
        self.chance, self.text = chance, text

    def touch(self, widget):
        chance = self.chance
        if widget.focusPolicy() & Qt.FocusPolicy.ClickFocus:
            widget.setFocus()
        if isinstance(widget, QLineEdit | QAbstractSpinBox | Grid) and chance.random() < 0.25:
            self.half_type(widget)
        elif isinstance(widget, QAbstractButton):
            menu = widget.menu() if hasattr(widget, "menu") else None
            self.choose_from(menu) if menu else widget.click()
        elif isinstance(widget, QComboBox):
            self.pick(widget)
        elif isinstance(widget, QTabBar):
            widget.setCurrentIndex(chance.choice(list(filter(widget.isTabVisible, range(widget.count())))))
        elif isinstance(widget, QDoubleSpinBox):
            widget.setValue(chance.choice([widget.minimum(), widget.maximum(), chance.random()]))
        elif isinstance(widget, QSpinBox | QAbstractSlider):
            high = widget.maximum() if isinstance(widget, QAbstractSlider) else min(widget.maximum(), LARGEST_NUMBER)
            widget.setValue(chance.choice([widget.minimum(), high, chance.randint(widget.minimum(), high)]))
        elif isinstance(widget, QLineEdit):
            widget.selectAll()
            widget.insert(self.text())
            QTest.keyClick(widget, Qt.Key.Key_Return)
        elif isinstance(widget, QPlainTextEdit):
            self.rewrite(widget)
        elif isinstance(widget, Grid) and widget.cells.count and chance.random() < 0.5:
            self.paste(widget)
        else:
            self.use_mouse_or_keys(widget)

    def half_type(self, widget):
        """Key by key, and with no Return: whatever comes next has to deal with it."""
        letters = self.text().encode("ascii", "ignore").decode().replace("\n", " ")
        for letter in letters[: self.chance.randint(1, 6)]:
            QTest.keyClicks(widget.focusWidget() or widget, letter)
        if isinstance(widget, QLineEdit):
            QApplication.processEvents()
            self.press_a_key(widget)

    def press_a_key(self, widget):
        if isValid(widget):
            QTest.keyClick(widget, getattr(Qt.Key, f"Key_{self.chance.choice(KEYS)}"))

    def choose_from(self, menu):
        menu.aboutToShow.emit()
        if actions := [action for action in menu.actions() if action.isEnabled() and not action.isSeparator()]:
            action = self.chance.choice(actions)
            self.choose_from(action.menu()) if action.menu() else action.trigger()

    def pick(self, box):
        model = box.model()
        if rows := [row for row in range(box.count()) if model.flags(model.index(row, 0)) & Qt.ItemFlag.ItemIsEnabled]:
            box.setCurrentIndex(self.chance.choice(rows))
            box.activated.emit(box.currentIndex())

    def rewrite(self, box):
        """Mostly a line at a time, so that a grammar or a table often stays one."""
        if box.isReadOnly():
            return
        lines = box.toPlainText().split("\n")
        at = self.chance.randrange(len(lines))
        line = lines[at]
        changes = [[], [line, line], [line, self.text()], [line[:-1]], [f"{line} | 'yak'"], [f"{line} | 'yak' => 'y'"]]
        lines[at : at + 1] = self.chance.choice(changes)
        box.selectAll()
        box.insertPlainText("\n".join(lines) if self.chance.random() < 0.85 else self.text())

    def paste(self, grid):
        grid.go_to(self.chance.randrange(grid.cells.count), self.chance.randrange(len(grid.cells.headings)))
        QApplication.clipboard().setText(self.text())
        if self.chance.random() < 0.3:
            grid.copy()
            grid.go_to(0, 0)
        grid.paste()

    def use_mouse_or_keys(self, widget):
        surface, chance = widget.viewport() if hasattr(widget, "viewport") else widget, self.chance
        start, end = self.point_in(surface), self.point_in(surface)
        roll = chance.random()
        if roll < 0.25:
            self.press_a_key(widget)
        elif roll < 0.35:
            place, turn = QPointF(start), QPoint(0, chance.choice([-600, 120, 600]))
            how = Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(surface, QWheelEvent(place, place, QPoint(), turn, *how))
        elif roll < 0.45:
            hover = QEvent.Type.MouseMove, QPointF(start), QPointF(surface.mapToGlobal(start))
            QApplication.sendEvent(
                surface, QMouseEvent(*hover, Qt.MouseButton.NoButton, Qt.MouseButton.NoButton, PLAIN)
            )
        else:
            for spot in getattr(widget, "spots", []):
                assert not spot.tip or isinstance(spot.tip(QPointF(end)), str)
            QTest.mousePress(surface, LEFT, PLAIN, start)
            if roll < 0.65:
                QTest.mouseMove(surface, end)
            QTest.mouseRelease(surface, LEFT, PLAIN, end if roll < 0.65 else start)

    def point_in(self, surface):
        """Often on something that answers to a click, as most of a picture doesn't."""
        spots = getattr(surface, "spots", [])
        if spots and self.chance.random() < 0.5:
            return self.chance.choice(spots).rect.center().toPoint() + QPoint(1, 1)
        return QPoint(self.chance.randint(1, surface.width() + 1), self.chance.randint(1, surface.height() + 1))
