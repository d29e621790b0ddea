"""A lecture's tab: its scenes at the left, the chosen one with its words, and its controls at the right."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, QRect, QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QHideEvent, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QListWidget, QSizePolicy, QWidget

from raamsim.gui.documents.base import Tab
from raamsim.gui.drawing.theme import look, theme
from raamsim.gui.lectures.document import LectureDocument
from raamsim.gui.lectures.forms import PictureForm, WordsForm
from raamsim.gui.lectures.player import Player
from raamsim.gui.lectures.presenting import Presentation, ScreenChoice, on_screens_changed
from raamsim.gui.lectures.slide import SIZE, Slide
from raamsim.gui.lectures.words import plain_title
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Stretched, boxed, button, column, label, row, scrolling
from raamsim.gui.widgets.keys import keys_of
from raamsim.lectures.lecture import TEXTS, Lecture, Scene
from raamsim.lectures.pdf import read_pdf

_LIST_LINES, _SIDE_LINES = 12, 13.5  # The widths of the left and the right column, in lines of text.
_POLL_MILLISECONDS = 250


class SceneList(QListWidget):
    """The list of the scenes' titles. A scene can be dragged to another place."""

    def __init__(self, document: LectureDocument) -> None:
        super().__init__()
        self.document = document
        self.setAccessibleName("Scenes")
        self.setWordWrap(True)
        self.setStyleSheet("QListWidget::item { padding: 0.3em }")
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentRowChanged.connect(document.choose)
        self.model().rowsMoved.connect(self._follow_drag)
        document.changed.connect(self._follow)
        self._follow()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.document.delete()
        else:
            super().keyPressEvent(event)

    def _follow(self) -> None:
        scenes = self.document.lecture.scenes
        with QSignalBlocker(self):
            while self.count() > len(scenes):
                self.takeItem(self.count() - 1)
            self.addItems([""] * (len(scenes) - self.count()))
            for number, scene in enumerate(scenes):
                self.item(number).setText(f"{number + 1}  {plain_title(scene)}")
            self.setCurrentRow(self.document.number)
        self.scrollToItem(self.currentItem())

    def _follow_drag(self, _parent: QModelIndex, start: int, _end: int, _target: QModelIndex, before: int) -> None:
        self.document.choose(start)
        self.document.move(before - 1 if before > start else before)


class LectureEditor(Tab):
    """A lecture's tab. It does no work while it is hidden, or while its lecture is being given."""

    document: LectureDocument

    giving_changed = Signal()

    def __init__(self, document: LectureDocument) -> None:
        super().__init__()
        self.document = document
        self.stage: Presentation | None = None
        self._stopped_at = 0
        self._ready_count = -1
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._follow_training)
        self.scenes = SceneList(document)
        self.preview = ScenePreview(document)
        self.words = WordsForm(document)
        self.picture = PictureForm(document)
        self.screens = ScreenChoice("Audience's screen")
        self.progress = label(tone="muted", wrap=True)
        self.share_button = button("Share", "Export a handout, a web page, a GIF or a copy without notes", list)
        self._side = scrolling(self._make_side())
        self._side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        hint = label(f"{keys_of('forward')} and {keys_of('back')} try the clicker here.", "muted")
        middle = column(Stretched(self.preview), hint, self.words)
        words = self._button("add-words", "Add a scene of words", "A title and a few lines")
        slides = self._button("bring-slides", "Bring in slides…", "A PDF of your own slides, or a newer version of it")
        columns = row(column(self.scenes, words, slides), Stretched(middle), self._side, spacing=12)
        self._body = boxed(columns)
        self._notice = label("This lecture is being given. Press Esc there to stop.", "muted")
        self.setLayout(column(self._body, self._notice, margin=8))
        self._notice.hide()
        self.setFocusProxy(self.scenes)
        self.preview.player.changed.connect(self.picture.follow)
        document.changed.connect(self._follow)
        document.changed.connect(self.changed)
        self.giving_changed.connect(self.changed)
        document.paused.connect(self.stop_giving)
        document.closing.connect(self.hide)
        look().changed.connect(self._fit_columns, Qt.ConnectionType.QueuedConnection)  # Once the new font has come.
        on_screens_changed(self.screens.list_screens)

    @property
    def is_locked(self) -> bool:
        return self.stage is not None

    def give(self, number: int) -> None:
        """Give the lecture from the scene of this number. Until it stops, nothing here can be changed."""
        self.stop_giving()
        self.document.prepare()
        self.stage = Presentation(self.document.preparation)
        self.stage.stopped.connect(self._return_from_stage)
        self._body.hide()
        self._notice.show()
        self.giving_changed.emit()
        self.stage.start(number)

    @property
    def resuming_at(self) -> int:
        """The scene that F5 starts from: where the lecture stopped, if that is still chosen and isn't the last."""
        number = self.document.number
        return number if number == self._stopped_at and number < len(self.document.lecture.scenes) - 1 else 0

    def stop_giving(self) -> None:
        if self.stage:
            self.stage.stop()

    def bring_in(self, path: Path | None = None) -> None:
        """Bring in a PDF of slides, or a newer version of it. Without a path, ask for one."""
        if path := path or dialogs.file_to_open(self, "Bring in slides", "Slides (*.pdf)"):
            with dialogs.reporting(self):
                dialogs.toast(self.window(), self.document.bring_in(read_pdf(path)))

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_columns()

    def _button(self, command: str, text: str, tip: str, style: str = "") -> QAbstractButton:
        keys = keys_of(command)
        return button(text, f"{tip} ({keys})" if keys else tip, partial(self.commanded.emit, command), style)

    def _make_side(self) -> QWidget:
        give = self._button("give", "Give the lecture", "Full screen, from the first scene", "primary")
        give.setProperty("large", True)
        from_here = self._button("give-from-here", "From this scene", "Give the lecture from the chosen scene")
        opener = self._button("open-scene", "Open this scene as a run", "In a new tab, to change what it shows")
        update = self._button("update-scene", "Update", "Take what the last run's tab shows, and keep the words")
        self._run_controls = boxed(column(self.picture, " ", opener, update))
        keys = keys_of("add-scene")
        advice = (
            "To add a live scene, set up a picture in an experiment's tab. "
            f"Then choose Share, and Add to a Lecture ({keys})."
        )
        self._advice = label(advice, "muted", wrap=True)
        self._giving = boxed(column(give, self.screens, from_here))
        side = column(self._giving, " ", self._run_controls, self._advice, None, self.progress, self.share_button)
        return boxed(side)

    def _fit_columns(self) -> None:
        self.scenes.setFixedWidth(self.fontMetrics().height() * _LIST_LINES)
        content, bar = self._side.widget(), self._side.verticalScrollBar()
        assert content
        least = max(self.picture.walks.sizeHint().width(), content.minimumSizeHint().width()) + bar.sizeHint().width()
        self._side.setFixedWidth(max(round(self.fontMetrics().height() * _SIDE_LINES), least))

    def _follow(self) -> None:
        if not self._body.isVisible():
            return
        self.screens.list_screens()
        scene = self.document.scene
        self._giving.setEnabled(scene is not None)
        self._run_controls.setVisible(bool(scene and scene.run))
        self._advice.setVisible(not (scene and scene.run))
        self.picture.follow()
        self._timer.start()
        self._follow_training()
        self._fit_columns()

    def _follow_training(self) -> None:
        scenes = self.document.lecture.scenes
        count = sum(map(self.document.preparation.is_ready, scenes))
        self.progress.setText(f"Training ahead: {count} of {len(scenes)} scenes are ready. You can start now.")
        if count != self._ready_count:
            self._ready_count = count
            self.preview.slide.update_words()
        self.progress.setVisible(count < len(scenes))
        if count == len(scenes) or not self._body.isVisible():
            self._timer.stop()

    def _return_from_stage(self, number: int) -> None:
        self._stopped_at = number
        self.stage = None
        self.document.choose(number)
        self._notice.hide()
        self._body.show()
        self._follow()
        self.giving_changed.emit()
        if self.isVisible():
            self.activateWindow()
            self.scenes.setFocus()


_LEAST_SIZE = QSize(160, 90)


class ScenePreview(QWidget):
    """Shows the chosen scene. It takes no clicks, because what they changed in a view would not be kept."""

    def __init__(self, document: LectureDocument) -> None:
        super().__init__()
        self.document = document
        self.slide = Slide()
        self.slide.setParent(self)
        self.slide.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.player = Player(document.preparation, self.slide)
        self._shown: object = None
        self.setMinimumSize(_LEAST_SIZE)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.player.changed.connect(self._follow_player)
        document.changed.connect(self._follow)
        look().changed.connect(self.update)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        """Let go of the scene's run, and start no more training."""
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setMaximumHeight(max(self.width() * SIZE.height() // SIZE.width(), _LEAST_SIZE.height()))
        room = self.rect().adjusted(1, 1, -1, -1)
        size = SIZE.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        self.slide.setGeometry(QRect((self.width() - size.width()) // 2, room.top(), size.width(), size.height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.slide.geometry().adjusted(-1, -1, 1, 1), QColor(theme().rule))

    def _follow(self) -> None:
        document, player = self.document, self.player
        scene = document.scene
        if not (self.isVisible() and scene):
            player.close()
            self._shown = None
            self.slide.status = ""
            self.slide.show_scene(Scene(title="No scenes yet"), None)
            return
        player.lecture = document.lecture
        if _picture_of(document.lecture, document.number) != self._shown:
            player.go_to(document.number)
        else:
            document.prepare()
            self.slide.reword(scene)

    def _follow_player(self) -> None:
        self._shown = _picture_of(self.player.lecture, self.player.number)
        for widget in self.slide.findChildren(QWidget):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.document.choose(self.player.number)


def _picture_of(lecture: Lecture, number: int) -> object:
    """Return a value that changes whenever a scene's picture must be made again."""
    scene = lecture.scenes[number]
    shown = scene.model_dump(exclude=set(TEXTS) - ({"lines"} if scene.reveals else set()))
    return number, len(lecture.scenes), shown, id(lecture.runs.get(scene.run)), lecture.pdf
