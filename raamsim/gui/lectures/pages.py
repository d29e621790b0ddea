"""Drawing a page of a lecturer's PDF. Pages are rendered ahead on another thread, so that a click never waits."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from raamsim.errors import UserError
from raamsim.lectures.pdf import Pdf

_SMALL = 400, 225  # Every page is kept at this size, for thumbnails and to show until the sharp one is ready.
_NEIGHBOURS = 0, 1, 2, -1  # The pages that are kept sharp, counted from the one on show.
_PATIENCE_SECONDS = 0.05
_POLL_MILLISECONDS = 10
_THREAD_NAME = "raamsim-pages"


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
        self.pictures: dict[_Request, Future[QImage]] = {}
        self._worker = ThreadPoolExecutor(1, _THREAD_NAME)

    def want(self, requests: list[_Request]) -> None:
        begun = {request: picture for request, picture in self.pictures.items() if not picture.cancel()}
        self.pictures = {one: begun.get(one) or self._worker.submit(one.render) for one in dict.fromkeys(requests)}

    def finished(self, pdf: Pdf, page: int) -> list[QImage]:
        """Return the pictures of a page that are ready, at any size."""
        wanted = (picture for request, picture in self.pictures.items() if request[:2] == (pdf, page))
        return [picture.result() for picture in wanted if picture.done()]

    def clear(self) -> None:
        """Stop rendering, and forget every picture. Any that is still needed is rendered again."""
        self._worker.shutdown(cancel_futures=True)
        self.pictures, self._worker = {}, ThreadPoolExecutor(1, _THREAD_NAME)


RENDERER = _Renderer()


def draw_page(qt: QPainter, slide: QWidget, pdf: Pdf, page: int) -> None:
    """Draw a page in the middle of a slide, with one pixel for each of the device's."""
    scale = qt.deviceTransform().m11()
    size = (slide.size() * scale).expandedTo(QSize(1, 1))
    request = _Request(pdf, page, size.width(), size.height())
    picture = _picture_for_screen(slide, request) if isinstance(qt.device(), QWidget) else request.render()
    _draw_centred(qt, picture, size, scale)


def page_thumbnail(pdf: Pdf, page: int, size: QSize) -> QImage:
    """Return a picture of a page, without waiting. It is black until `is_rendered`."""
    image, kept = QImage(size, QImage.Format.Format_RGB32), _largest_kept(pdf, page)
    if not kept.isNull():
        kept = kept.scaled(size, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
    with QPainter(image) as qt:
        _draw_centred(qt, kept, size, 1)
    return image


def is_rendered(pdf: Pdf, page: int) -> bool:
    """Say whether a page has been rendered at any size. If it hasn't, it soon will be."""
    small = _Request(pdf, page, *_SMALL)
    if small not in RENDERER.pictures:
        RENDERER.want([*RENDERER.pictures, small])
    return bool(RENDERER.finished(pdf, page))


def _largest_kept(pdf: Pdf, page: int) -> QImage:
    return max(RENDERER.finished(pdf, page), key=QImage.width, default=QImage())


def _draw_centred(qt: QPainter, picture: QImage, size: QSize, scale: float) -> None:
    """Fill a size, in the device's pixels, with a picture between black bars."""
    fitted = picture.size().scaled(size, Qt.AspectRatioMode.KeepAspectRatio)
    if max(size.width() - fitted.width(), size.height() - fitted.height()) <= 2:  # Such thin bars would look wrong.
        fitted = size
    elif fitted.width() - picture.width() <= 2:  # It was rendered for this size, and stretching would blur it.
        fitted = picture.size()
    corner = QPointF((size.width() - fitted.width()) // 2, (size.height() - fitted.height()) // 2)
    qt.fillRect(QRectF(QPointF(), size.toSizeF() / scale), Qt.GlobalColor.black)
    qt.drawImage(QRectF(corner / scale, fitted.toSizeF() / scale), picture)


def _picture_for_screen(slide: QWidget, request: _Request) -> QImage:
    """Return a page's picture. If that is slow to render, return the small one, and repaint the slide later."""
    pages = sorted(range(1, request.pdf.page_count + 1), key=lambda page: abs(page - request.page))
    sharp = [request._replace(page=request.page + by) for by in _NEIGHBOURS if request.page + by in pages]
    RENDERER.want(sharp + [_Request(request.pdf, page, *_SMALL) for page in pages])
    with suppress(TimeoutError):
        return RENDERER.pictures[request].result(_PATIENCE_SECONDS)
    _repaint_when_ready(slide, RENDERER.pictures[request])
    return _largest_kept(request.pdf, request.page)


def _repaint_when_ready(slide: QWidget, picture: Future[QImage]) -> None:
    later = slide.update if picture.done() else partial(_repaint_when_ready, slide, picture)
    QTimer.singleShot(_POLL_MILLISECONDS, slide, later)
