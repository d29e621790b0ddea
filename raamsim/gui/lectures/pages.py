"""Drawing a page of a lecturer's PDF. Pages are rendered ahead on another thread, so that a click never waits."""

import threading
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from raamsim.errors import UserError
from raamsim.lectures.pdf import Pdf

_SMALL = 400, 225  # Every page is kept at this size, for thumbnails and to show until the sharp one is ready.
_NEIGHBOURS = 0, 1, 2, -1  # The pages that are kept sharp, counted from the one on show.
_PATIENCE_SECONDS = 0.04
_POLL_MILLISECONDS = 10


class _Request(NamedTuple):
    pdf: Pdf
    page: int
    width: int
    height: int

    def render(self) -> QImage:
        """Return the page's picture. It is empty if the page is damaged."""
        try:
            pixels = self.pdf.picture(self.page, self.width, self.height)
        except UserError:
            return QImage()
        return QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGB32).copy()


class _Renderer:
    """Renders the pages that are wanted, in their order, and forgets all others."""

    def __init__(self) -> None:
        self.pictures: dict[_Request, QImage] = {}
        self.waiting: list[_Request] = []
        self._changed = threading.Condition()
        self._is_working = False

    def want(self, requests: list[_Request], seconds: float) -> None:
        """Start on these pages, and wait for the first for so many seconds at most."""
        with self._changed:
            self.pictures = {request: self.pictures[request] for request in requests if request in self.pictures}
            self.waiting = [request for request in requests if request not in self.pictures]
            if self.waiting and not self._is_working:
                self._is_working = True
                threading.Thread(target=self._work, name="raamsim-pages").start()
            self._changed.wait_for(lambda: requests[0] in self.pictures, seconds)

    def _work(self) -> None:
        while threading.main_thread().is_alive():
            with self._changed:
                if not self.waiting:
                    self._is_working = False
                    return
                request = self.waiting[0]
            picture = request.render()
            with self._changed:
                self.pictures[request] = picture
                self.waiting = [other for other in self.waiting if other != request]
                self._changed.notify_all()


_RENDERER = _Renderer()


def draw_page(qt: QPainter, slide: QWidget, pdf: Pdf, page: int) -> None:
    """Draw a page in the middle of a slide, with one pixel for each of the device's."""
    scale = qt.deviceTransform().m11()
    size = slide.size() * scale
    request = _Request(pdf, page, max(size.width(), 1), max(size.height(), 1))
    picture = _picture_for_screen(slide, request) if isinstance(qt.device(), QWidget) else request.render()
    qt.fillRect(slide.rect(), Qt.GlobalColor.black)
    if max(picture.width() - size.width(), picture.height() - size.height()) < -1:
        picture = picture.scaled(size, Qt.AspectRatioMode.KeepAspectRatio)
    spare: QSize = size - picture.size()
    corner = QPointF(spare.width() // 2, spare.height() // 2)
    qt.drawImage(QRectF(corner / scale, picture.size().toSizeF() / scale), picture)


def _picture_for_screen(slide: QWidget, request: _Request) -> QImage:
    """Return a page's picture. If that is slow to render, return the small one, and repaint the slide later."""
    pages = range(1, request.pdf.page_count + 1)
    sharp = [request._replace(page=request.page + by) for by in _NEIGHBOURS if request.page + by in pages]
    _RENDERER.want(sharp + [_Request(request.pdf, page, *_SMALL) for page in pages], _PATIENCE_SECONDS)
    if request in _RENDERER.pictures:
        return _RENDERER.pictures[request]
    _repaint_when_ready(slide, request)
    return _RENDERER.pictures.get(_Request(request.pdf, request.page, *_SMALL), QImage())


def _repaint_when_ready(slide: QWidget, request: _Request) -> None:
    later = partial(_repaint_when_ready, slide, request) if request in _RENDERER.waiting else slide.update
    QTimer.singleShot(_POLL_MILLISECONDS, slide, later)
