"""A lecture's scenes as a list of thumbnails."""

from collections.abc import Hashable

from PySide6.QtCore import QModelIndex, QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QPixmap
from PySide6.QtWidgets import QApplication, QFrame, QListWidget, QStyleOptionViewItem

from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.drawing.theme import look
from raamsim.gui.lectures.document import LectureDocument
from raamsim.gui.lectures.handout import thumbnail
from raamsim.gui.lectures.slide import SIZE
from raamsim.lectures.lecture import FIGURE, Scene

_PICTURE_LINES = 10  # A thumbnail's width, in lines of text.
# Between two thumbnails; after a change, so that none is drawn between two letters; and while scenes are trained for.
_NEXT_MILLISECONDS, _SETTLE_MILLISECONDS, _POLL_MILLISECONDS = 60, 500, 250


class SceneList(QListWidget):
    """The list of scenes. It draws one thumbnail at a time, starting at the chosen scene."""

    delete_requested = Signal()

    def __init__(self, document: LectureDocument) -> None:
        super().__init__()
        self.document = document
        self._drawn: dict[Hashable, QIcon] = {}
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._draw_one)
        self._is_awake = False
        self.setAccessibleName("Scenes")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentRowChanged.connect(document.choose)
        self.model().rowsMoved.connect(self._follow_drag)
        document.changed.connect(self._follow)
        look().changed.connect(self._restyle)
        self._follow()

    def set_awake(self, is_awake: bool) -> None:
        """Start or stop drawing thumbnails."""
        self._is_awake = is_awake
        if is_awake:
            self._restyle()
            self.scrollToItem(self.currentItem())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_requested.emit()
        else:
            super().keyPressEvent(event)

    def _key(self, scene: Scene, is_ready: bool) -> Hashable:
        lecture = self.document.lecture
        runs = tuple(id(lecture.runs.get(run)) for run in scene.needed_runs)
        return scene.model_dump_json(exclude={"notes"}), runs, is_ready, look().name, self.iconSize().width()

    def _follow(self) -> None:
        scenes = self.document.lecture.scenes
        with QSignalBlocker(self):
            while self.count() > len(scenes):
                self.takeItem(self.count() - 1)
            self.addItems([""] * (len(scenes) - self.count()))
            for number, scene in enumerate(scenes):
                title = FIGURE.sub("…", scene.title) or "Untitled"
                self.item(number).setText(f"{number + 1}  {title}")
                self.item(number).setToolTip(tip_text(title))
            self.setCurrentRow(self.document.number)
        self.viewport().update()
        self._timer.start(_SETTLE_MILLISECONDS)

    def _follow_drag(self, _parent: QModelIndex, start: int, _end: int, _target: QModelIndex, before: int) -> None:
        self.document.choose(start)
        self.document.move(before - 1 if before > start else before)

    def initViewItemOption(self, option: QStyleOptionViewItem) -> None:
        super().initViewItemOption(option)
        option.decorationPosition = QStyleOptionViewItem.Position.Top

    def _restyle(self) -> None:
        line = self.fontMetrics().height()
        self.setIconSize(SIZE.scaled(line * _PICTURE_LINES, SIZE.height(), Qt.AspectRatioMode.KeepAspectRatio))
        self.setGridSize(self.iconSize() + QSize(line, line * 2))
        self.setFixedWidth(self.gridSize().width() + self.verticalScrollBar().sizeHint().width())
        self._timer.start(_NEXT_MILLISECONDS)

    def _draw_one(self) -> None:
        if not self._is_awake:
            return
        # A thumbnail's slide counts as a new window, which closes any open menu. Nor should a drag stutter.
        if QApplication.activePopupWidget() or self.state() == QListWidget.State.DraggingState:
            self._timer.start(_POLL_MILLISECONDS)
            return
        document, scenes = self.document, self.document.lecture.scenes
        keys = [self._key(scene, document.is_ready(scene)) for scene in scenes]
        self._drawn = {key: icon for key, icon in self._drawn.items() if key in keys}
        for number in sorted(range(len(scenes)), key=lambda number: abs(number - document.number)):
            is_new = keys[number] not in self._drawn
            if is_new:
                width = round(self.iconSize().width() * self.devicePixelRatioF())
                self._drawn[keys[number]] = QIcon(QPixmap(thumbnail(document.preparation, scenes[number], width)))
            self.item(number).setIcon(self._drawn[keys[number]])
            if is_new:
                self._timer.start(_NEXT_MILLISECONDS)
                return
        if not all(map(document.is_ready, scenes)):
            self._timer.start(_POLL_MILLISECONDS)
