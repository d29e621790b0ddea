"""Presenting a lecture: the audience's window, its controls, and the lecturer's notes on a second screen."""

from __future__ import annotations

import re
import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSettings, Qt, QTime, QTimer, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QColor,
    QCursor,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
    QScreen,
    QShortcut,
)
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFrame,
    QLabel,
    QPlainTextEdit,
    QSizePolicy,
    QToolTip,
    QWidget,
)

from raamsim.analysis.requests import input_words
from raamsim.errors import UserError
from raamsim.gui.drawing.painter import Canvas
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.lectures.player import Player
from raamsim.gui.lectures.recording import is_thumbnail_final, thumbnail
from raamsim.gui.lectures.slide import LEAST_TEXT, Slide
from raamsim.gui.lectures.words import without_stars
from raamsim.gui.panels.console import Prompt
from raamsim.gui.views.by_hand import ByHandView
from raamsim.gui.widgets.awake import KeepAwake
from raamsim.gui.widgets.controls import Choice, IconButton, Option, Stretched, button, column, describe, label, row
from raamsim.gui.widgets.keys import LECTURE_KEYS, is_mac, native
from raamsim.lectures.preparation import Preparation

_SCREEN_SETTING = "lecture/screen"
_REMOTE_MILLISECONDS = 2500
_LEAST_MOVE = 4  # Pixels. A knock on the desk doesn't bring the controls up.


def audience_screen() -> QScreen:
    """Return the screen that was chosen last, or else one that isn't the laptop's own, if there is any."""
    screens, own = QGuiApplication.screens(), QGuiApplication.primaryScreen()
    chosen = [screen for screen in screens if screen.name() == QSettings().value(_SCREEN_SETTING, "")]
    return [*chosen, *(screen for screen in screens if screen is not own), own][0]


class Presentation(QWidget):
    """The audience's window. The main window's keys don't reach it. `stopped` gives the last scene's number."""

    stopped = Signal(int)

    def __init__(self, preparation: Preparation) -> None:
        if not preparation.lecture.scenes:
            raise UserError("This lecture has no scenes yet.")
        super().__init__()
        self.setWindowTitle("Lecture – raamsim")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.slide = Slide()
        self.slide.setParent(self)
        self.player = Player(preparation, self.slide)
        self.spotlight = SlideSpotlight(self)
        self._blank = QWidget(self, autoFillBackground=True, styleSheet="background: black", accessibleName="Blank")
        self._blank.hide()
        self.remote = ControlBar(self, window=self)
        self.remote.hide()
        self.notes = NotesWindow(self)
        self._is_stopped = False
        self._awake = KeepAwake()
        self._pointer = QCursor.pos()
        self._hider = QTimer(self, interval=_REMOTE_MILLISECONDS)
        self._hider.timeout.connect(self._hide_remote)
        self.remote.installEventFilter(self)
        on_screens_changed(self.fill_screens)

    @property
    def is_blank(self) -> bool:
        return not self._blank.isHidden()

    def start(self, number: int = 0, place: int = 0) -> None:
        self.fill_screens()
        self.windowHandle().installEventFilter(self)
        self.player.go_to(number, place)

    # A blank screen comes back as it was, whichever of these keys is pressed.

    def next(self) -> None:
        if not self.unblank():
            self.player.next()

    def back(self) -> None:
        if not self.unblank():
            self.player.back()

    def resume(self) -> None:
        if not self.unblank() and self.player.is_off_script:
            self.player.return_to_script()

    def escape(self) -> None:
        if self.spotlight.is_on and not self.is_blank:
            self.spotlight.hide()
        elif self.is_blank or self.player.is_off_script:
            self.resume()
        else:
            self.stop()

    def toggle_blank(self) -> None:
        self._blank.setVisible(not self.is_blank)
        self._blank.raise_()

    def stop(self) -> None:
        if not self._is_stopped:
            self.close()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.remote.take_letter(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._is_stopped = True
        self._awake.release()
        self.player.close()
        self.notes.close()
        self.notes.deleteLater()
        self.stopped.emit(self.player.number)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.slide.setGeometry(self.rect())
        self._blank.setGeometry(self.rect())
        self.spotlight.setGeometry(self.rect())
        pixels = round(LEAST_TEXT * self.slide.unit)
        self.setStyleSheet(f"#remote, #remote * {{ font-size: {pixels}px; icon-size: {pixels}px }}")
        self._place_remote()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.remote and event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show):
            self._place_remote()
        elif event.type() == QEvent.Type.MouseMove and self.spotlight.is_on:
            self.spotlight.point_at(self.mapFromGlobal(QCursor.pos()))
            return not QApplication.mouseButtons()  # A view that saw the mouse pass would show a tooltip.
        elif event.type() == QEvent.Type.MouseMove and (QCursor.pos() - self._pointer).manhattanLength() > _LEAST_MOVE:
            self._pointer = QCursor.pos()
            for widget in (self, *self.findChildren(Canvas)):
                widget.unsetCursor()
            self.remote.show()
            self._hider.start()
        return False

    def fill_screens(self) -> None:
        """Put the slide on the audience's screen, and the notes on another screen if there is one."""
        if self._is_stopped:
            return
        screen = audience_screen()
        others = [other for other in QGuiApplication.screens() if other is not screen]
        own = QGuiApplication.primaryScreen()
        if others:
            _fill(self.notes, own if own in others else others[0])
        else:
            self.notes.hide()
        _fill(self, screen)
        self.activateWindow()
        for remote in (self.remote, self.notes.remote):
            remote.screens.list_screens()

    def _place_remote(self) -> None:
        title = round(self.slide.title_rect().bottom())
        height = max(self.remote.sizeHint().height(), self.remote.heightForWidth(self.width()), title)
        self.remote.setGeometry(0, 0, self.width(), height)  # Over the title, which the room has read by now.
        self.remote.raise_()
        self._hider.start()

    def _hide_remote(self) -> None:
        remote = self.remote
        is_choosing = remote.views.view().isVisible() or remote.screens.view().isVisible()
        if not (is_choosing or remote.prompt.hasFocus() or remote.underMouse()):
            remote.hide()
            for widget in (self, *self.findChildren(Canvas)):
                widget.setCursor(Qt.CursorShape.BlankCursor)

    def unblank(self) -> bool:
        """Take away whatever covers the slide, and say whether it was blank."""
        QToolTip.hideText()
        was_blank = self.is_blank
        self._blank.hide()
        return was_blank


def _fill(window: QWidget, screen: QScreen) -> None:
    """Show a window over the whole of a screen, whichever screen it was on."""
    if is_mac():
        # There a full-screen window can't be moved. An ordinary one stays clear of the menu bar and the Dock.
        window.setWindowFlag(Qt.WindowType.FramelessWindowHint)
        window.setGeometry(screen.availableGeometry())
        window.show()
        window.raise_()
    else:
        # Only a full-screen window covers the panels. A window manager keeps it on its screen, unless it is hidden.
        window.hide()
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.setScreen(screen)
        window.setGeometry(screen.geometry())
        window.showFullScreen()


class ScreenChoice(Choice):
    """A list of the screens, which chooses the audience's. It is hidden while there is only one."""

    def __init__(self, name: str) -> None:
        super().__init__(name, self._remember, tip="The screen that the audience sees")

    def list_screens(self) -> None:
        self.offer(
            Option(screen.name(), f"Screen {number}: {screen.size().width()}×{screen.size().height()}")
            for number, screen in enumerate(QGuiApplication.screens(), 1)
        )
        self.setCurrentIndex(self.findData(audience_screen().name()))
        self.setVisible(self.count() > 1)

    def _remember(self) -> None:
        QSettings().setValue(_SCREEN_SETTING, self.chosen.key)


def on_screens_changed(slot: Callable[[], object]) -> None:
    """Call a widget's method soon after a projector is plugged in or pulled out."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.screenAdded.connect(slot, Qt.ConnectionType.QueuedConnection)
    app.screenRemoved.connect(slot, Qt.ConnectionType.QueuedConnection)


class ControlBar(QFrame):
    """The bar of controls for a presentation. It also gives its window the clicker's keys."""

    def __init__(self, presentation: Presentation, window: QWidget) -> None:
        super().__init__(window)
        self._presentation, self._player = presentation, presentation.player
        self._offer = self._refused = ""
        self._is_opened_by_digit = False
        self.setObjectName("remote")
        self.prompt = Prompt()
        describe(self.prompt, "Ask the network", "Take a sentence from the audience (Return)")
        self.prompt.setPlaceholderText("Type a sentence, or a scene's number")
        self.prompt.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.prompt.returnPressed.connect(self._ask)
        self.prompt.installEventFilter(self)
        self.refusal = label(tone="notice", wrap=True)
        self.refusal.hide()
        self.views = Choice("View", lambda: self._player.show_view(self.views.chosen.key), tip="Show another view")
        self.screens = ScreenChoice("Screen")
        self.screens.activated.connect(presentation.fill_screens)
        self.train_button = button("Train", "Train on from here, or pause (T)", self._player.toggle_training)
        self.return_button = button("To script", "Back to the script (Esc)", self._player.return_to_script, "primary")
        self.lesion_button = button("Lesion", "Knock out a unit (L)", self._lesion)
        tip = f"Light only what is round the mouse ({native('Ctrl+L')})"
        spotlight = button("Spotlight", tip, presentation.spotlight.toggle)
        back = IconButton("back", "Back (Page Up)", presentation.back)
        forward = IconButton("forward", "Next (Page Down)", presentation.next)
        stop = IconButton("close", "Stop the lecture (Esc)", presentation.stop)
        asking = back, forward, Stretched(self.prompt), self.views
        line = row(*asking, self.train_button, self.lesion_button, spotlight, self.return_button, self.screens, stop)
        self.setLayout(column(line, self.refusal, margin=6))
        for clicked in (*self.findChildren(QAbstractButton), *self.findChildren(Choice)):
            clicked.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._add_keys(window)
        self._shown_for: object = None
        self._player.changed.connect(self._follow)

    def start_asking(self) -> None:
        if self._player.document:
            self.show()
            self.prompt.setFocus()

    def take_letter(self, event: QKeyEvent) -> None:
        """Start a scene's number or a sentence with a key that is no command, so that spaces don't move on."""
        if event.text().isdecimal() or (event.text().isalnum() and self._player.document):
            self._is_opened_by_digit = event.text().isdecimal()
            self.show()
            self.prompt.setEnabled(True)
            self.prompt.setFocus()
            self.prompt.insert(event.text())
        else:
            event.ignore()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Keep Esc and Return for the text box while the lecturer types. There, Esc only ends the typing."""
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if event.type() == QEvent.Type.ShortcutOverride:
                event.accept()
                return True
            if event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
                self._stop_asking()
                return True
        return False

    def _add_keys(self, window: QWidget) -> None:
        """Add the keys as shortcuts, so that they work wherever a click has left the focus."""
        presentation, player = self._presentation, self._player
        actions: dict[str, Callable[[], object]] = {
            "next": presentation.next,
            "back": presentation.back,
            "first": lambda: player.go_to(0),
            "last": lambda: player.go_to(len(player.lecture.scenes) - 1),
            "blank": presentation.toggle_blank,
            "ask": self.start_asking,
            "lesion": self._lesion,
            "train": player.toggle_training,
            "spotlight": presentation.spotlight.toggle,
            "resume": presentation.resume,
            "escape": presentation.escape,
        }
        for name, (keys, _) in LECTURE_KEYS.items():
            for key in keys:
                QShortcut(QKeySequence(key), window, actions[name])

    def _follow(self) -> None:
        player, document = self._player, self._player.document
        if (player.number, document) != self._shown_for:
            self._shown_for = player.number, document
            self._stop_asking()
            self._presentation.spotlight.hide()
            kinds = views_for(document.scenario).values() if document else []
            self.views.offer(Option(kind.key, kind.title) for kind in kinds)
            self.prompt.words = input_words(document.network) if document else []
            for control in (self.views, self.train_button, self.lesion_button):
                control.setEnabled(document is not None)
        if player.slide.views and not self.views.view().isVisible():
            self.views.setCurrentIndex(self.views.findData(player.slide.views[0].key))
        self.train_button.setText("Pause" if document and document.is_training else "Train")
        self.return_button.setVisible(player.is_off_script)

    def _ask(self) -> None:
        """Go to the typed scene, or ask the typed text. If that is refused, a second Return asks what was offered."""
        text, last = self.prompt.text().strip(), len(self._player.lecture.scenes)
        if not text:
            self._stop_asking()
            return
        # After Return, or with a space, digits are a sentence.
        if not (self._is_opened_by_digit and re.fullmatch(r"\d{1,9}", self.prompt.text())):
            self._is_opened_by_digit = False
            self.prompt.remember(text)
            problem, self._offer = self._player.ask(self._offer if self._offer and text == self._refused else text)
            self._refused = text
        elif 1 <= int(text) <= last:
            problem = ""
            self._player.go_to(int(text) - 1)
        else:
            problem, self._offer = f"There is no scene {text}. The last is {last}.", ""
        if problem:
            self.refusal.setText(f"{problem} Press Return to ask that." if self._offer else problem)
            self.refusal.show()
            self.prompt.selectAll()  # So that another try replaces it.
        else:
            self._stop_asking()
            self._presentation.remote.hide()
            self._presentation.unblank()

    def _lesion(self) -> None:
        if self._player.document:
            self._player.show_view(ByHandView.key)

    def _stop_asking(self) -> None:
        self._offer, self._is_opened_by_digit = "", False
        self.prompt.clear()
        self.prompt.clearFocus()
        self.prompt.setEnabled(self._player.document is not None)
        self.refusal.hide()


_TICK_MILLISECONDS = 250
_LINES_DOWN = 30  # Of the notes' text, in the screen's height.


class NotesWindow(QWidget):
    """The lecturer's window. Its picture is drawn on the clock's tick, so that the slide never waits for it."""

    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self._presentation, self._player = presentation, presentation.player
        self.started = time.monotonic()
        self._next_for: object = None
        self.setWindowTitle("Lecture notes – raamsim")
        self.clock, self.heading = label(tone="title"), label(tone="title", wrap=True)
        self.progress = label(tone="heading", wrap=True)
        self.text = QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName("Notes")
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.following = QLabel(alignment=Qt.AlignmentFlag.AlignTop)
        self.following.setAccessibleName("Next scene")
        self.following.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.next_title = label(tone="heading", wrap=True)
        self.remote = ControlBar(presentation, self)
        pictures = column(self.next_title, Stretched(self.following))
        words = column(self.clock, self.heading, self.progress, self.text)
        panes = row(Stretched(words, 5), Stretched(pictures, 4), margin=12)
        self.setLayout(column(panes, self.remote))
        self._player.changed.connect(self._follow)
        timer = QTimer(self, interval=_TICK_MILLISECONDS)
        timer.timeout.connect(self._tick)
        timer.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        font = self.font()
        font.setPixelSize(max(self.height() // _LINES_DOWN, 12))
        self.text.setFont(font)
        self.clock.setStyleSheet(f"font-size: {round(font.pixelSize() * 1.5)}px")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.remote.take_letter(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._presentation.stop()

    def _follow(self) -> None:
        player, scenes = self._player, self._player.lecture.scenes
        title = without_stars(player.filled_in(player.scene.title))
        self.heading.setText(f"{player.number + 1} of {len(scenes)}: {title}")
        is_training = bool(player.document and player.document.is_training)
        self.progress.setText(self._what_next_does(is_training))
        notes = player.filled_in(player.scene.notes)
        if notes != self.text.toPlainText():
            place = self.text.verticalScrollBar().value() if is_training else 0
            self.text.setPlainText(notes)
            self.text.verticalScrollBar().setValue(place)

    def _what_next_does(self, is_training: bool) -> str:
        player = self._player
        places_left = len(player.places) - player.place - 1
        if player.is_off_script:
            return "You have left the scene as it was planned. Esc returns to it."
        if is_training:
            return "Training. Next skips to its end."
        if not places_left:
            return "Next goes on to the next scene." if player.number + 1 < len(player.lecture.scenes) else "The end."
        if player.places[player.place + 1].is_trained:
            return "Next starts the training."
        return f"Next {'takes a step' if player.scene.run else 'shows a line'}: {places_left} to go."

    def _tick(self) -> None:
        if not self.isVisible():
            return
        player, scenes = self._player, self._player.lecture.scenes
        minutes, seconds = divmod(int(time.monotonic() - self.started), 60)
        self.clock.setText(f"{QTime.currentTime().toString('HH:mm')}    {minutes}:{seconds:02} elapsed")
        following = scenes[player.number + 1] if player.number + 1 < len(scenes) else None
        width = self.following.width()
        wanted = player.number, width, following and is_thumbnail_final(player.preparation, following)
        # Laying out another slide would close a list that is open.
        if wanted != self._next_for and not QApplication.activePopupWidget():
            self._next_for = wanted
            self.next_title.setText("The end")
            self.following.clear()
            if following:
                title = player.preparation.filled_in(following.title, following)
                self.next_title.setText(f"Next: {without_stars(title)}")
                picture = thumbnail(player.preparation, following, round(width * self.devicePixelRatio()))
                picture.setDevicePixelRatio(self.devicePixelRatio())
                self.following.setPixmap(QPixmap(picture))


_RADIUS, _RIM = 0.14, 0.004  # Of the slide's height.
_SHADE = QColor(0, 0, 0, 130)


class SlideSpotlight(QWidget):
    """Darkens its window, except for a circle. Clicks pass through it."""

    def __init__(self, window: Presentation) -> None:
        super().__init__(window)
        self._window = window
        self.centre = QPoint()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    @property
    def is_on(self) -> bool:
        return not self.isHidden()

    def toggle(self) -> None:
        """Turn it on or off. It starts at the mouse or, if that is on another screen, in the middle."""
        mouse = self.mapFromGlobal(QCursor.pos())
        self.centre = mouse if self.rect().contains(mouse) else self.rect().center()
        self.setVisible(not self.is_on)
        if self.is_on:
            self._window.remote.hide()
            QToolTip.hideText()

    def point_at(self, centre: QPoint) -> None:
        self.update(self._circle(_RADIUS + _RIM))
        self.centre = centre
        self.update(self._circle(_RADIUS + _RIM))

    def paintEvent(self, event: QPaintEvent) -> None:
        shade = QPainterPath()
        shade.addRect(self.rect())
        shade.addEllipse(self._circle(_RADIUS))
        with QPainter(self) as qt:
            qt.setRenderHint(QPainter.RenderHint.Antialiasing)
            qt.fillPath(shade, _SHADE)
            qt.setPen(QPen(Qt.GlobalColor.white, _RIM * self.height()))  # So that it shows on a dark slide too.
            qt.drawEllipse(self._circle(_RADIUS))

    def _circle(self, share: float) -> QRect:
        radius = round(share * self.height())
        return QRect(self.centre, self.centre).adjusted(-radius, -radius, radius, radius)
