"""Drawing a page of a lecturer's PDF. Pages are rendered ahead on another thread, so that a click never waits."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from raamsim.errors import UserError
from raamsim.lectures.pdf import Pdf

_NEIGHBOURS = 0, 1, 2, -1  # The pages that are kept ready, counted from the one on show.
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
        self.pictures = {one: begun.get(one) or self._worker.submit(one.render) for one in requests}

    def finished(self, pdf: Pdf, page: int) -> QImage:
        """Return a page's picture at whatever size is ready. If none is, it is empty."""
        wanted = (picture for request, picture in self.pictures.items() if request[:2] == (pdf, page))
        return next((picture.result() for picture in wanted if picture.done()), QImage())

    def clear(self) -> None:
        """Stop rendering, and forget every picture. Any that is still needed is rendered again."""
        self._worker.shutdown(cancel_futures=True)
        self.pictures, self._worker = {}, ThreadPoolExecutor(1, _THREAD_NAME)


RENDERER = _Renderer()


def draw_page(qt: QPainter, slide: QWidget, pdf: Pdf, page: int) -> None:
    """Draw a page between black bars, with one pixel for each of the device's."""
    scale = qt.deviceTransform().m11()
    size = (slide.size() * scale).expandedTo(QSize(1, 1))
    request = _Request(pdf, page, size.width(), size.height())
    picture = _picture_for_screen(request) if isinstance(qt.device(), QWidget) else request.render()
    fitted = picture.size().scaled(size, Qt.AspectRatioMode.KeepAspectRatio)
    if max(size.width() - fitted.width(), size.height() - fitted.height()) <= 2:  # Such thin bars would look wrong.
        fitted = size
    elif fitted.width() - picture.width() <= 2:  # It was rendered for this size, and stretching would blur it.
        fitted = picture.size()
    corner = QPointF((size.width() - fitted.width()) // 2, (size.height() - fitted.height()) // 2)
    qt.fillRect(QRectF(QPointF(), size.toSizeF() / scale), Qt.GlobalColor.black)
    qt.drawImage(QRectF(corner / scale, fitted.toSizeF() / scale), picture)


def _picture_for_screen(request: _Request) -> QImage:
    """Return a page's picture, and start to render its neighbours."""
    pages = [request.page + by for by in _NEIGHBOURS]
    RENDERER.want([request._replace(page=page) for page in pages if 1 <= page <= request.pdf.page_count])
    return RENDERER.pictures[request].result()
