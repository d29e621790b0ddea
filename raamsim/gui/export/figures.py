"""Drawing a view into an image or a PNG, SVG or PDF file, and writing its data as a table."""

from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QRect, QSize, QSizeF, Qt
from PySide6.QtGui import QFont, QImage, QPageSize, QPainter, QPainterPath, QPdfWriter, QRawFont
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from raamsim.data.files import write_atomically
from raamsim.data.spreadsheets import names_table, write_table
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.theme import points_for, typeface
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.panels.panel import View
from raamsim.runs.figure import RECORDINGS

FORMATS = {
    ".png": "PNG picture",
    ".svg": "SVG drawing",
    ".pdf": "PDF drawing",
    ".csv": "The data, as CSV",
    ".xlsx": "The data, as an Excel workbook",
}
_METRES_PER_INCH = 0.0254


def image_of(figure: QWidget, scale: float, draw: Callable[[QPainter], None]) -> QImage:
    """Draw a widget's picture into an image, on which text has the same size against the picture as in the widget."""
    image = QImage(figure.size() * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    dots_per_metre = round(figure.logicalDpiX() / _METRES_PER_INCH)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    with QPainter(image) as painter:
        draw(painter)
    return image


def pdf_writer(buffer: QBuffer, size: QSize, dpi: float) -> QPdfWriter:
    """Return a PDF writer whose pages have this size, in pixels."""
    writer = QPdfWriter(buffer)
    page = QPageSize(QSizeF(size) / round(dpi), QPageSize.Unit.Inch, matchPolicy=QPageSize.SizeMatchPolicy.ExactMatch)
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF())
    writer.setResolution(round(dpi))
    return writer


def _svg_writer(buffer: QBuffer, size: QSize, dpi: float) -> QSvgGenerator:
    writer = QSvgGenerator()
    writer.setOutputDevice(buffer)
    writer.setSize(size)
    writer.setViewBox(QRect(0, 0, size.width(), size.height()))
    writer.setResolution(round(dpi))
    return writer


def picture(view: View, scale: int = 2) -> QImage:
    return image_of(view.figure, scale, view.draw_on)


def file_content(write: Callable[[QBuffer], object]) -> bytes:
    """Return the bytes that a function writes to a file, which is kept in memory."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    write(buffer)
    return bytes(buffer.data().data())


def png_of(image: QImage) -> bytes:
    return file_content(lambda buffer: image.save(buffer, "PNG"))  # type: ignore[call-overload]


def encoded(view: View, suffix: str) -> bytes:
    """Return a view's picture as the content of a .png, .svg or .pdf file."""
    if suffix == ".png":
        return png_of(picture(view))

    def draw(buffer: QBuffer) -> None:
        writer = _svg_writer if suffix == ".svg" else pdf_writer
        device = writer(buffer, view.figure.size(), view.figure.logicalDpiX())
        device.setTitle(view.title)
        with QPainter(device) as painter:
            view.draw_on(painter)

    return portable_svg(file_content(draw)) if suffix == ".svg" else file_content(draw)


def export(view: View, path: Path) -> None:
    """Write a view's picture or its data, as the file's name asks."""
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise UserError(f"{path}: the name should end in one of {', '.join([*FORMATS, *RECORDINGS])}.")
    view.complete()
    if names_table(path):
        write_table(path, view.data())
    else:
        write_atomically(path, encoded(view, suffix))


def unseen_view(document: Document, key: str, size: tuple[int, int]) -> View:
    """Return a view that is laid out and up to date, but not on the screen. The caller must delete it."""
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


_SVG = "http://www.w3.org/2000/svg"
# Qt lists a curve as its start and then two more points, which need no letter of their own.
_PATH_LETTERS = {
    QPainterPath.ElementType.MoveToElement: "M",
    QPainterPath.ElementType.LineToElement: "L",
    QPainterPath.ElementType.CurveToElement: "C",
    QPainterPath.ElementType.CurveToDataElement: " ",
}

ElementTree.register_namespace("", _SVG)
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")


def portable_svg(source: bytes) -> bytes:
    """Return the drawing in a form that doesn't need our typeface."""
    root = ElementTree.fromstring(source)
    for group in root.findall(".//{*}text/.."):
        for text in group.findall("{*}text"):
            _outline(text, group)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _outline(text: ElementTree.Element, group: ElementTree.Element) -> None:
    """Draw a text as shapes, since few programs read a font from an SVG file. It stays, unseen, for searching.

    Text in a script that our typeface lacks is left for the reader's fonts.
    """
    words, font = text.text or "", typeface(points_for(float(text.attrib["font-size"])))
    font.setWeight(QFont.Weight(int(text.attrib["font-weight"])))
    font.setItalic(text.get("font-style") == "italic")
    text.set("font-family", "Inter, Helvetica, Arial, sans-serif")
    if not all(QRawFont.fromFont(font).glyphIndexesForString(words)):
        return
    shapes = QPainterPath()
    shapes.addText(float(text.attrib["x"]), float(text.attrib["y"]), font, words)
    points = (shapes.elementAt(at) for at in range(shapes.elementCount()))
    steps = "".join(f"{_PATH_LETTERS[point.type]}{point.x:.2f},{point.y:.2f}" for point in points)
    ink = {name: text.attrib[name] for name in ("fill", "fill-opacity", "stroke")}
    path = ElementTree.Element(f"{{{_SVG}}}path", {**ink, "fill-rule": "nonzero", "d": steps})
    group.insert(list(group).index(text), path)
    text.set("fill-opacity", "0")
