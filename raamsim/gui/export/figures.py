"""A view as a picture, as a file, or on the clipboard."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Protocol

from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QRect, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from raamsim.data.exporting import names_table, write_table
from raamsim.data.files import write_atomically
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.drawing.theme import look
from raamsim.gui.export.svg import portable_svg
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.panels.panel import View
from raamsim.gui.widgets.controls import Choice, pick_options
from raamsim.runs.figure import FigureRequest
from raamsim.runs.outputs import check_table
from raamsim.runs.runfile import Saved

FORMATS = {
    ".png": "PNG picture",
    ".svg": "SVG drawing",
    ".pdf": "PDF drawing",
    ".csv": "The data, as CSV",
    ".xlsx": "The data, as an Excel workbook",
}
_METRES_PER_INCH = 0.0254


class Drawable(Protocol):
    """A view, or anything else that can be exported as a picture."""

    title: ClassVar[str]

    @property
    def figure(self) -> QWidget: ...

    def draw_on(self, painter: QPainter) -> None: ...


def blank_image(figure: QWidget, scale: int) -> QImage:
    """On it, text is as large against the picture as it is in the widget."""
    image = QImage(figure.size() * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    dots_per_metre = round(figure.logicalDpiX() / _METRES_PER_INCH)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    return image


def pdf_writer(buffer: QBuffer, size: QSize, dpi: float) -> QPdfWriter:
    """Its pages are of this size, in pixels."""
    writer = QPdfWriter(buffer)
    page = QPageSize(QSizeF(size) / round(dpi), QPageSize.Unit.Inch, matchPolicy=QPageSize.SizeMatchPolicy.ExactMatch)
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF())
    writer.setResolution(round(dpi))
    return writer


def picture(view: Drawable, scale: int = 2) -> QImage:
    image = blank_image(view.figure, scale)
    with QPainter(image) as painter:
        view.draw_on(painter)
    return image


def encoded(view: Drawable, suffix: str) -> bytes:
    """The content of a .png, .svg or .pdf file."""
    buffer = QBuffer()
    size = view.figure.size()
    dpi = view.figure.logicalDpiX()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".png":
        picture(view).save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())
    device: QSvgGenerator | QPdfWriter
    if suffix == ".svg":
        device = QSvgGenerator()
        device.setOutputDevice(buffer)
        device.setSize(size)
        device.setViewBox(QRect(0, 0, size.width(), size.height()))
        device.setResolution(dpi)
    else:
        device = pdf_writer(buffer, size, dpi)
    device.setTitle(view.title)
    with QPainter(device) as painter:
        view.draw_on(painter)
    content = bytes(buffer.data().data())
    return portable_svg(content) if suffix == ".svg" else content


def export(view: View, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise UserError(f"{path}: the name should end in one of {', '.join(FORMATS)}.")
    view.complete()
    if names_table(path):
        write_table(path, view.data())
    else:
        write_atomically(path, encoded(view, suffix))


def unseen_view(document: Document, key: str, size: tuple[int, int]) -> View:
    """Laid out and up to date, but not on the screen. The caller deletes it."""
    views = views_for(document.scenario)
    if key not in views:
        raise UserError(f'This network has no view "{key}". Its views are: {", ".join(views)}.')
    view = views[key](document)
    view.complete()
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.resize(*size)
    view.show()
    # Plots place their axes only as they are painted.
    for _ in range(2):
        view.grab()
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        view.resize(size[0], view.height() + size[1] - view.figure.height())
        view.invalidate()
    return view


def draw_figure(saved: Saved, request: FigureRequest, paths: Sequence[Path]) -> None:
    """Export a view with no window, for the command line and for Python."""
    document = Document(saved)
    look().choose("dark" if request.is_dark else "light")
    try:
        if request.item:
            document.point_at(document.network.query(request.item))
        view = unseen_view(document, request.view, request.size)
        if unknown := pick_options(view, request.options):
            offered = ", ".join(key for box in view.findChildren(Choice) for key in box.offered) or "none"
            raise UserError(f'This view has no option "{unknown[0]}". Its options are: {offered}.')
        for path in paths:
            if names_table(path):
                # Later headings name units and items, which differ from run to run.
                check_table(path, list(next(iter(view.data())))[:2])
            export(view, path)
    finally:
        engine_loading().join()
