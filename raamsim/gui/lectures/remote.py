"""The controls of a lecture that is being given. The stage and the lecturer's own screen each have them."""

from collections.abc import Callable
from typing import Protocol

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QScreen, QShortcut
from PySide6.QtWidgets import QAbstractButton, QFrame, QSizePolicy, QWidget

from raamsim.gui.kinds.registry import views_for
from raamsim.gui.lectures.player import Player
from raamsim.gui.views.by_hand import ByHandView
from raamsim.gui.widgets.controls import Choice, IconButton, Option, button, column, describe, label, row
from raamsim.gui.widgets.keys import LECTURE_KEYS
from raamsim.gui.widgets.prompt import Prompt

_LONGEST_TITLE = 40


class Giving(Protocol):
    """What the controls act on."""

    player: Player

    def next(self) -> None: ...
    def back(self) -> None: ...
    def resume(self) -> None: ...
    def escape(self) -> None: ...
    def toggle_blank(self) -> None: ...
    def stop(self) -> None: ...
    def use_screen(self, screen: QScreen) -> None: ...
    def screen(self) -> QScreen: ...


def screen_options() -> list[Option]:
    """Each screen's key is its name."""
    return [
        Option(screen.name(), f"Screen {number}: {screen.size().width()}×{screen.size().height()}")
        for number, screen in enumerate(QGuiApplication.screens(), 1)
    ]


def screen_named(name: str) -> QScreen | None:
    return next((screen for screen in QGuiApplication.screens() if screen.name() == name), None)


class Remote(QFrame):
    """It also gives its window the clicker's keys."""

    asked = Signal()

    def __init__(self, giving: Giving, window: QWidget) -> None:
        super().__init__(window)
        self._giving, self._player = giving, giving.player
        self._offer = self._refused = ""
        self.setObjectName("remote")
        self.prompt = Prompt()
        describe(self.prompt, "Ask the network", "Take a sentence from the room (Return)")
        self.prompt.setPlaceholderText("Return, then type a sentence from the room")
        self.prompt.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.prompt.returnPressed.connect(self._ask)
        self.prompt.installEventFilter(self)
        self.refusal = label(tone="notice", wrap=True)
        self.refusal.hide()
        self.scenes = Choice("Scene", lambda: self._player.go_to(self.scenes.currentIndex()))
        titles = (scene.title[:_LONGEST_TITLE] for scene in self._player.lecture.scenes)
        self.scenes.offer(f"{number}  {title}" for number, title in enumerate(titles, 1))
        self.scenes.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.views = Choice("View", lambda: self._player.show_view(self.views.chosen.key), tip="Show another view")
        self.screens = Choice("Screen", self._choose_screen, tip="The screen that the audience sees")
        self.train_button = button("Train", "Train on from here, or pause (T)", self._player.toggle_training)
        self.return_button = button("To script", "Back to the script (Esc)", self._player.return_to_script, "primary")
        self.lesion_button = button("Lesion", "Knock out a unit (L)", self._lesion)
        back = IconButton("back", "Back (Page Up)", giving.back)
        forward = IconButton("forward", "Next (Page Down)", giving.next)
        stop = IconButton("close", "Stop the lecture (Esc)", giving.stop)
        line = row(back, forward, self.scenes, self.prompt, self.views, self.train_button, self.lesion_button)
        for control in (self.return_button, self.screens, stop):
            line.addWidget(control)
        line.setStretchFactor(self.scenes, 2)
        line.setStretchFactor(self.prompt, 3)
        self.setLayout(column(line, self.refusal, margin=6))
        for clicked in (*self.findChildren(QAbstractButton), *self.findChildren(Choice)):
            clicked.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._add_keys(window)
        self._shown_for: object = None
        self._player.changed.connect(self._follow)

    @property
    def is_in_use(self) -> bool:
        lists = self.scenes, self.views, self.screens
        return self.prompt.hasFocus() or self.underMouse() or any(box.view().isVisible() for box in lists)

    def start_asking(self) -> None:
        if self._player.document:
            self.show()
            self.prompt.setFocus()

    def take_stray(self, event: QKeyEvent) -> None:
        """A letter that is no command starts a sentence, so that the spaces after it don't move the lecture on."""
        if event.text().isalnum() and self._player.document:
            self.start_asking()
            self.prompt.insert(event.text())
        else:
            event.ignore()

    def show_screens(self) -> None:
        self.screens.offer(screen_options())
        self.screens.setCurrentIndex(self.screens.findData(self._giving.screen().name()))
        self.screens.setVisible(self.screens.count() > 1)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """While one types, Esc only ends the typing."""
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if event.type() == QEvent.Type.ShortcutOverride:
                event.accept()
                return True
            if event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
                self._stop_asking()
                return True
        return False

    def _add_keys(self, window: QWidget) -> None:
        """Shortcuts, so that they work wherever a click has left the focus."""
        giving, player = self._giving, self._player
        deeds: dict[str, Callable[[], object]] = {
            "next": giving.next,
            "back": giving.back,
            "first": lambda: player.go_to(0),
            "last": lambda: player.go_to(len(player.lecture.scenes) - 1),
            "blank": giving.toggle_blank,
            "ask": self.start_asking,
            "lesion": self._lesion,
            "train": player.toggle_training,
            "resume": giving.resume,
            "escape": giving.escape,
        }
        for name, (keys, _) in LECTURE_KEYS.items():
            for key in keys:
                QShortcut(QKeySequence(key), window, deeds[name])

    def _follow(self) -> None:
        player, document = self._player, self._player.document
        if (player.number, document) != self._shown_for:
            self._shown_for = player.number, document
            self._stop_asking()
            self.scenes.setCurrentIndex(player.number)
            kinds = views_for(document.scenario).values() if document else []
            self.views.offer(Option(kind.key, kind.title) for kind in kinds)
            self.prompt.words = document.network.input_words() if document else []
            for control in (self.prompt, self.views, self.train_button, self.lesion_button):
                control.setEnabled(document is not None)
        if player.slide.views and not self.views.view().isVisible():
            self.views.setCurrentIndex(self.views.findData(player.slide.views[0].key))
        self.train_button.setText("Pause" if document and document.is_training else "Train")
        self.return_button.setVisible(player.is_off_script)

    def _ask(self) -> None:
        """A second Return takes a refusal's offer."""
        text = self.prompt.text().strip()
        if not text:
            self._stop_asking()
            return
        self.prompt.remember(text)
        problem, self._offer = self._player.ask(self._offer if self._offer and text == self._refused else text)
        self._refused = text
        if problem:
            self.refusal.setText(f'{problem} Return asks "{self._offer}".' if self._offer else problem)
            self.refusal.show()
            self.prompt.selectAll()  # So that another try replaces it.
        else:
            self._stop_asking()
            self.asked.emit()

    def _lesion(self) -> None:
        if self._player.document:
            self._player.show_view(ByHandView.key)

    def _stop_asking(self) -> None:
        self._offer = ""
        self.prompt.clear()
        self.prompt.clearFocus()
        self.refusal.hide()

    def _choose_screen(self) -> None:
        if screen := screen_named(self.screens.chosen.key):
            self._giving.use_screen(screen)
