"""A lecture's scenes as a list of thumbnails."""

from collections.abc import Hashable

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSignalBlocker, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication, QFrame, QListWidget, QStyledItemDelegate, QStyleOptionViewItem

from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.drawing.theme import look, theme
from raamsim.gui.lectures.document import LectureDocument
from raamsim.gui.lectures.handout import thumbnail
from raamsim.gui.lectures.slide import SIZE
from raamsim.lectures.lecture import FIGURE, Scene

# Sizes, in lines of text.
_PICTURE_LINES, _NUMBER_LINES, _MARGIN_LINES = 10, 1.7, 0.35
# Between two thumbnails; after a change, so that none is drawn between two letters; and while scenes are trained for.
_NEXT_MILLISECONDS, _SETTLE_MILLISECONDS, _POLL_MILLISECONDS = 60, 500, 250


class SceneList(QListWidget):
    """The list of scenes. It draws one thumbnail at a time, and only those that are in sight or nearly so."""

    delete_requested = Signal()

    def __init__(self, document: LectureDocument) -> None:
        super().__init__()
        self.document = document
        self._pictures: dict[Hashable, QImage] = {}
        self._last_chosen = QImage()  # Stands in while the chosen scene's words are being changed.
        self._last_place = 0, 0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._draw_one)
        self._is_awake = False
        self.setAccessibleName("Scenes")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)
        self.setItemDelegate(_Thumbnail(self))
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentRowChanged.connect(document.choose)
        self.model().rowsMoved.connect(self._follow_drag)
        self.verticalScrollBar().valueChanged.connect(self._draw_soon)
        self.verticalScrollBar().rangeChanged.connect(self._draw_soon)
        document.changed.connect(self._follow)
        look().changed.connect(self._restyle)
        self._follow()

    @property
    def line(self) -> int:
        return self.fontMetrics().height()

    def set_awake(self, is_awake: bool) -> None:
        """Start or stop drawing thumbnails."""
        self._is_awake = is_awake
        if is_awake:
            self._restyle()
            self.scrollToItem(self.currentItem())

    def picture(self, number: int) -> QImage:
        """Return the best thumbnail that a scene has for now, which may be a null image."""
        scene = self.document.lecture.scenes[number]
        picture = self._pictures.get(self._key(scene, True)) or self._pictures.get(self._key(scene, False))
        place = self.document.number, self.count()
        if number != self.document.number:
            return picture or QImage()
        if picture or place != self._last_place:
            self._last_chosen, self._last_place = picture or QImage(), place
        return self._last_chosen

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_requested.emit()
        else:
            super().keyPressEvent(event)

    def _key(self, scene: Scene, is_ready: bool) -> Hashable:
        lecture = self.document.lecture
        runs = tuple(id(lecture.runs.get(run)) for run in scene.needed_runs)
        return scene.model_dump_json(exclude={"notes"}), runs, is_ready, look().name, self.line

    def _follow(self) -> None:
        scenes = self.document.lecture.scenes
        with QSignalBlocker(self):
            while self.count() > len(scenes):
                self.takeItem(self.count() - 1)
            self.addItems([""] * (len(scenes) - self.count()))
            for number, scene in enumerate(scenes):
                title = FIGURE.sub("…", scene.title) or "Untitled"
                self.item(number).setText(title)
                self.item(number).setToolTip(tip_text(title))
            self.setCurrentRow(self.document.number)
        self.viewport().update()
        self._timer.start(_SETTLE_MILLISECONDS)

    def _follow_drag(self, _parent: QModelIndex, start: int, _end: int, _target: QModelIndex, before: int) -> None:
        self.document.choose(start)
        self.document.move(before - 1 if before > start else before)

    def _restyle(self) -> None:
        width = _size(self.line).width() + self.verticalScrollBar().sizeHint().width()
        self.setFixedWidth(width)
        self.doItemsLayout()
        self._draw_soon()

    def _draw_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start(_NEXT_MILLISECONDS)

    def _wanted(self) -> list[Scene]:
        """Return the scenes that need thumbnails, with those in sight first."""
        sight, scenes = self.viewport().rect(), self.document.lecture.scenes
        near = sight.adjusted(0, -sight.height(), 0, sight.height())
        rects = {number: self.visualItemRect(self.item(number)) for number in range(self.count())}
        numbers = [number for number, rect in rects.items() if rect.intersects(near)]
        return [scenes[number] for number in sorted(numbers, key=lambda number: not rects[number].intersects(sight))]

    def _draw_one(self) -> None:
        if not self._is_awake:
            return
        # A thumbnail's slide counts as a new window, which closes any open menu. Nor should a drag stutter.
        if QApplication.activePopupWidget() or self.state() == QListWidget.State.DraggingState:
            self._timer.start(_POLL_MILLISECONDS)
            return
        document, wanted = self.document, self._wanted()
        for scene in wanted:
            key = self._key(scene, document.is_ready(scene))
            if key not in self._pictures:
                width = round(self.line * _PICTURE_LINES * self.devicePixelRatioF())
                self._pictures[key] = thumbnail(document.preparation, scene, width)
                self.viewport().update()
                self._timer.start(_NEXT_MILLISECONDS)
                return
        if not all(self._key(scene, True) in self._pictures for scene in wanted):
            self._timer.start(_POLL_MILLISECONDS)
            return
        in_use = {self._key(scene, is_ready) for scene in document.lecture.scenes for is_ready in (True, False)}
        self._pictures = {key: picture for key, picture in self._pictures.items() if key in in_use}


def _picture_rect(cell: QRectF, line: int) -> QRectF:
    width = line * _PICTURE_LINES
    left, top = cell.left() + round(line * _NUMBER_LINES), cell.top() + round(line * _MARGIN_LINES)
    return QRectF(left, top, width, round(width * SIZE.height() / SIZE.width()))


def _size(line: int) -> QSize:
    picture, margin = _picture_rect(QRectF(), line), line * _MARGIN_LINES
    return QSize(round(picture.right() + margin), round(picture.bottom() + line + margin))


class _Thumbnail(QStyledItemDelegate):
    """Draws one scene in the list, with its number beside the picture and its title under it."""

    def __init__(self, scenes: SceneList) -> None:
        super().__init__(scenes)
        self._scenes = scenes

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return _size(self._scenes.line)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        scenes, colours, line = self._scenes, theme(), self._scenes.line
        cell, is_chosen = QRectF(option.rect), index.row() == scenes.document.number
        place = _picture_rect(cell, line)
        painter.save()
        if is_chosen and scenes.hasFocus():
            painter.fillRect(cell, QColor(colours.filled))
        painter.fillRect(place, QColor(colours.canvas))
        painter.drawImage(place, scenes.picture(index.row()))
        painter.setPen(QPen(QColor(colours.accent if is_chosen else colours.rule), 3 if is_chosen else 1))
        painter.drawRect(place)
        painter.setPen(QColor(colours.ink if is_chosen else colours.muted))
        number = QRectF(cell.left(), place.top(), place.left() - cell.left() - line * _MARGIN_LINES, line)
        painter.drawText(number, Qt.AlignmentFlag.AlignRight | Qt.TextFlag.TextDontClip, str(index.row() + 1))
        title = scenes.fontMetrics().elidedText(index.data(), Qt.TextElideMode.ElideRight, round(place.width()))
        painter.drawText(QRectF(place.left(), place.bottom() + 2, place.width(), line), title)
        painter.restore()
