"""Runs raamsim, and tells a journey what is on the screen and where. It only reads, and knows only Qt's classes."""

import hashlib
import json
import signal
import socket
import sys
import traceback

from PySide6 import QtWidgets as widgets
from PySide6.QtCore import QPoint, QSocketNotifier, Qt
from PySide6.QtGui import QTextCursor, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QWidget


def front_window():
    return QApplication.activeModalWidget() or QApplication.activeWindow()


def visible_in(window):
    inside = [widget for widget in window.findChildren(QWidget) if widget.isVisible() and widget.window() is window]
    return [window, *inside]


def on_screen(widget, point):
    return widget.mapToGlobal(point).toTuple()


def thing(widget, kind, text, rect=None, surface=None, **more):
    """`rect` is its place on `surface`, which is the widget itself unless that scrolls."""
    surface = surface or widget
    centre = (rect or surface.rect()).center()
    is_in_sight = surface.visibleRegion().contains(centre)
    return {
        "kind": kind,
        "text": text.replace("\u200b", "").replace("\xa0", " "),
        "name": widget.accessibleName(),
        "at": on_screen(surface, centre),
        "is_enabled": widget.isEnabled(),
        "has_focus": widget.hasFocus(),
        "is_in_sight": is_in_sight,
        "wheel": None if is_in_sight else way_to_scroll(surface, centre),
        **more,
    }


def way_to_scroll(widget, point):
    """If the point is scrolled out of sight: where to turn the wheel, and which button that is."""
    area = widget.parentWidget()
    while area and not isinstance(area, widgets.QScrollArea):
        area = area.parentWidget()
    if not area or not area.verticalScrollBar().isVisible():
        return None
    height, bar = widget.mapTo(area.viewport(), point).y(), area.verticalScrollBar()
    if 0 <= height < area.viewport().height():
        return None
    return *on_screen(bar, bar.rect().center()), 4 if height < 0 else 5


def without_mnemonic(text):
    return "&".join(part.replace("&", "") for part in text.split("&&"))


def links(browser):
    block = browser.document().begin()
    while block.isValid():
        for run in block.textFormats():
            if address := run.format.anchorHref():
                cursor = QTextCursor(block)
                cursor.setPosition(block.position() + run.start)
                rect = browser.cursorRect(cursor).translated(3, 0)
                cursor.setPosition(block.position() + run.start + run.length, QTextCursor.MoveMode.KeepAnchor)
                is_chosen = browser.hasFocus() and browser.textCursor().selectedText() == cursor.selectedText()
                yield thing(
                    browser, "link", cursor.selectedText(), rect, browser.viewport(), value=address, is_chosen=is_chosen
                )
        block = block.next()


def cells(view):
    model, viewport = view.model(), view.viewport()
    columns = range(model.columnCount(view.rootIndex())) if isinstance(view, widgets.QTableView) else [0]
    first = max(view.indexAt(QPoint(4, 4)).row(), 0)
    for row in range(first, min(first + 60, model.rowCount(view.rootIndex()))):
        for column in columns:
            index = model.index(row, column, view.rootIndex())
            rect = view.visualRect(index).intersected(viewport.rect())
            if not rect.isEmpty():
                text, is_chosen = str(index.data() or ""), index == view.currentIndex()
                yield thing(view, "cell", text, rect, viewport, value=(row, column), is_chosen=is_chosen)


def things_of(widget):
    if isinstance(widget, widgets.QLabel):
        text = without_mnemonic(widget.text()) if widget.buddy() else widget.text()
        is_rich = widget.textFormat() == Qt.TextFormat.RichText
        yield thing(widget, "label", QTextDocumentFragment.fromHtml(text).toPlainText() if is_rich else text)
    elif type(widget).__name__ == "Stepper":
        yield thing(widget, "stepper", "", value=widget.at)
    elif isinstance(widget, widgets.QAbstractButton):
        is_chosen = widget.isChecked() or bool(widget.property("chosen"))
        yield thing(widget, "button", without_mnemonic(widget.text()), is_chosen=is_chosen)
    elif isinstance(widget, widgets.QTabBar):
        for at in filter(widget.isTabVisible, range(widget.count())):
            text, rect = without_mnemonic(widget.tabText(at)), widget.tabRect(at)
            yield thing(widget, "tab", text, rect, is_chosen=at == widget.currentIndex())
    elif isinstance(widget, widgets.QMenuBar | widgets.QMenu):
        for action in widget.actions():
            if action.isVisible() and action.text():
                text, rect = without_mnemonic(action.text()), widget.actionGeometry(action)
                yield thing(widget, "menu", text, rect, is_enabled=action.isEnabled())
    elif isinstance(widget, widgets.QComboBox):
        yield thing(widget, "choice", widget.currentText())
    elif isinstance(widget, widgets.QLineEdit | widgets.QAbstractSpinBox):
        yield thing(widget, "field", widget.text())
    elif isinstance(widget, widgets.QSlider):
        yield thing(widget, "slider", "", value=widget.value())
    elif isinstance(widget, widgets.QTextEdit | widgets.QPlainTextEdit):
        yield thing(widget, "page" if widget.isReadOnly() else "field", widget.toPlainText())
        yield from links(widget)
    elif isinstance(widget, widgets.QTableView | widgets.QListView):
        yield thing(widget, "table", "")
        yield from cells(widget)
    elif (
        hasattr(widget, "tab")
        or widget.accessibleName()
        or (widget.objectName() and not widget.objectName().startswith("qt_"))
    ):
        # A view's key is what a lesson's link calls it.
        key = getattr(widget, "key", widget.objectName())
        yield thing(widget, "area", "", value=str(key))


def look():
    things = []
    for window in filter(None, (QApplication.activePopupWidget(), front_window())):
        for widget in visible_in(window):
            things += things_of(widget)
    return glance() | {"things": things}


def glance():
    """The windows, without what is in them."""
    front, popup = front_window(), QApplication.activePopupWidget()
    windows = [window for window in QApplication.topLevelWidgets() if window.isVisible()]
    return {
        "titles": [w.windowTitle() for w in windows if w.windowType() in (Qt.WindowType.Window, Qt.WindowType.Dialog)],
        "faults": [w.detailedText() for w in windows if isinstance(w, widgets.QMessageBox) and w.detailedText()],
        "front": describe_window(front) if front and front.isActiveWindow() and front.isVisible() else None,
        "has_popup": popup is not None,
        "tooltip": widgets.QToolTip.text(),
    }


def describe_window(window):
    return {
        "title": window.windowTitle(),
        "id": window.winId(),
        "size": window.size().toTuple(),
        "is_full_screen": window.isFullScreen(),
        "is_maximised": window.isMaximized(),
        "is_modal": window.isModal(),
        "is_dark": window.palette().window().color().lightness() < 128,
        "text_size": window.font().pointSizeF(),
    }


def caught_up():
    """Once all that the X server has been sent so far has been handled."""
    QApplication.sync()
    return True


def clipboard():
    board = QApplication.clipboard()
    image = board.image()
    digest = "" if image.isNull() else hashlib.sha256(image.constBits()).hexdigest()
    return {"text": board.text(), "picture": digest}


def painted():
    from looking import drawn_texts

    texts = drawn_texts(front_window()) if front_window() else []
    return [(drawn.text, on_screen(drawn.surface, drawn.rect.center().toPoint())) for drawn in texts]


def problems():
    from looking import layout_problems

    return [str(problem) for problem in layout_problems(front_window())]


def answer(line):
    questions = {question.__name__: question for question in (look, glance, caught_up, clipboard, painted, problems)}
    name = line.recv(100).decode()
    if not name:
        # The tests were killed, and nobody else will end this process.
        signal.raise_signal(signal.SIGKILL)
    try:
        reply = json.dumps({"value": questions[name]()})
    except Exception:
        reply = json.dumps({"error": traceback.format_exc()})
    line.sendall(f"{reply}\n".encode())


def main():
    from raamsim import cli

    line = socket.socket(fileno=int(sys.argv.pop()))
    app = QApplication(["raamsim"])
    notifier = QSocketNotifier(line.fileno(), QSocketNotifier.Type.Read, app)
    notifier.activated.connect(lambda: answer(line))
    cli.main()


if __name__ == "__main__":
    main()
