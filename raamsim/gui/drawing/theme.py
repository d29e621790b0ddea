"""The typeface, colours, text size and icons. The same colour means the same thing in every view."""

import json
import math
import re
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from string import Template

import fontpkg_inter
import numpy as np
from fontTools.ttLib import TTFont
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetricsF, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from raamsim.scenario.catalogue import RESOURCES

# It has a name of its own, or else Qt would prefer any other version of Inter that is installed.
FAMILY = "RaamsimInter"
LINE_HEIGHT = 1.21  # Against the size of the font.
_POINTS_PER_INCH = 72
_UPRIGHT, _ITALIC = "Inter[opsz,wght].ttf", "Inter-Italic[opsz,wght].ttf"
_NAME_RECORDS = 1, 3, 4, 6, 25  # Those that hold the family's name, by their numbers in OpenType.


def typeface(points: float) -> QFont:
    """Return the font at this size. Qt takes any letter that it lacks from the system's fonts."""
    _load()
    font = QFont(FAMILY)
    font.setPointSizeF(points)
    # Hinting changes the letters' widths, and each system does it differently.
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # Smoothing that suits one screen would leave coloured edges on a projector or in a file.
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    font.setFeature(QFont.Tag("calt"), 0)  # Or the "->" of a grammar would be drawn as an arrow.
    return font


def points_for(pixels: float) -> float:
    """Return the size in points of a font of so many pixels. A point is larger on some systems than on others."""
    return pixels * _POINTS_PER_INCH / round(QApplication.primaryScreen().logicalDotsPerInchY())


@cache
def web_font() -> bytes:
    """Return the upright font, in all its weights, as a WOFF file for a web page."""
    return _adapted(_UPRIGHT, "woff")


@cache
def _load() -> None:
    for name in (_UPRIGHT, _ITALIC):
        QFontDatabase.addApplicationFontFromData(_adapted(name))


def _adapted(name: str, flavor: str | None = None) -> bytes:
    """Return one of Inter's files, with our name, digits of equal width, and one design for all sizes."""
    font = TTFont(fontpkg_inter.ROOT / "files" / name, recalcBBoxes=False, recalcTimestamp=False)
    for record in font["name"].names:
        if record.nameID in _NAME_RECORDS:
            record.string = str(record).replace("Inter", FAMILY)
    # A changing number then stays still. The feature "tnum" would also widen hyphens, and garble a PDF's text.
    digits = {ord(digit): f"{font.getBestCmap()[ord(digit)]}.tf" for digit in "0123456789"}
    for table in font["cmap"].tables:
        table.cmap.update(digits)
    # Browsers and macOS would otherwise choose a narrower design for large text.
    optical_size = next(axis for axis in font["fvar"].axes if axis.axisTag == "opsz")
    optical_size.maxValue = optical_size.defaultValue
    font.flavor, content = flavor, BytesIO()
    font.save(content)
    font.close()
    return content.getvalue()


ZOOMS = 0.8, 2.0
_SMALLEST_POINTS = 10.0
_FILE_TEXT_PIXELS = 13
# The room that the window needs, in lines of text.
_ROOM_ACROSS, _ROOM_DOWN = 68, 43
_OPAQUE = 0xFF000000


@dataclass(frozen=True)
class Theme:
    """The colours of one theme. `activation` runs from 0 to 1, and `weight` from negative to positive."""

    window: str
    canvas: str
    button: str
    ink: str
    muted: str
    rule: str
    accent: str
    on_accent: str
    glow: str
    filled: str
    good: str
    bad: str
    weak: str
    series: list[str]
    activation: list[str]
    weight: list[str]

    def ink_on(self, activation: float) -> str:
        """Return the colour for text on a unit that has this activation."""
        return self.canvas if activation > 0.55 else self.ink

    def colour(self, number: int | None) -> str:
        """Return the colour of the series with this number, or the ink's for None."""
        return self.ink if number is None else self.series[number % len(self.series)]


class Look(QObject):
    """The application's theme and zoom. `fit` shrinks it all for a screen that would be too small."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name, self.zoom = "light", 1.0
        font, screen = typeface(max(QApplication.font().pointSizeF(), _SMALLEST_POINTS)), QApplication.primaryScreen()
        room = screen.availableSize().toSizeF() / QFontMetricsF(font).height()
        share = min(1, room.width() / _ROOM_ACROSS, room.height() / _ROOM_DOWN)
        # It only ever takes back the desktop's scaling, so the text stays legible.
        self.fit = max(share, 1 / screen.devicePixelRatio())
        self._points = font.pointSizeF() * self.fit
        self._in_use: tuple[str, QFont, float] | None = None
        QApplication.setStyle("Fusion")
        QApplication.setFont(typeface(self._points))

    @property
    def opposite(self) -> str:
        """Return the other theme's name, which is also the shade of an active unit in this one."""
        return "light" if self.name == "dark" else "dark"

    def choose(self, name: str | None = None, zoom: float | None = None) -> None:
        """Change the theme, the zoom or both, in the whole application."""
        self.name = name or self.name
        self.zoom = min(max(zoom or self.zoom, ZOOMS[0]), ZOOMS[1])
        font = typeface(self._points * self.zoom)
        if self._in_use != (self.name, font, self.fit):  # A new style sheet makes Qt lay out every widget again.
            self._in_use = self.name, font, self.fit
            self._apply(font)
        self.changed.emit()

    def _apply(self, font: QFont) -> None:
        QApplication.setFont(font)
        QApplication.setPalette(_palette(_theme(self.name)))
        source = (RESOURCES / "style.qss").read_text(encoding="utf-8")
        sheet = Template(re.sub(r"(\d+)px", lambda size: f"{self.pixels(int(size[1]))}px", source))
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        points = font.pointSizeF()
        app.setStyleSheet("")  # Qt takes four times as long to replace a sheet as to set a first one.
        app.setStyleSheet(sheet.substitute(vars(_theme(self.name)), body=points * 1.1, title=points * 1.4))
        # On Windows and macOS, a new sheet gives tables, menus and messages the system's own sizes again.
        QApplication.setFont(font)
        # Those that exist already are told only if they are named. PySide's stubs wrongly ask for bytes.
        for kind in ("QAbstractItemView", "QMenu", "QMenuBar", "QMessageBox", "QStatusBar"):
            QApplication.setFont(font, kind)  # type: ignore[arg-type]

    def ignore_desktop(self) -> None:
        """Use one size of text whatever the desktop and its screen, for drawing with no window."""
        self.fit, self._points = 1, points_for(_FILE_TEXT_PIXELS)
        self.choose(zoom=1)

    def pixels(self, count: int) -> int:
        """Return a length in pixels, shrunk if the screen is small."""
        return math.ceil(count * self.fit)


@cache
def look() -> Look:
    return Look()


def theme() -> Theme:
    return _theme(look().name)


@cache
def colour_scale(low: str, middle: str, high: str) -> NDArray[np.uint32]:
    """Return 256 colours that run through these three, as the pixels of an image."""
    stops = np.array([QColor(name).getRgb()[:3] for name in (low, middle, high)])  # type: ignore[index]
    red, green, blue = (np.interp(np.arange(256), (0, 128, 255), levels).astype(np.uint32) for levels in stops.T)
    return (_OPAQUE | red << 16 | green << 8 | blue).astype(np.uint32)


def drawing(path: str, ink: str) -> QSvgRenderer:
    """Load an SVG file of the resources, in this colour."""
    source = (RESOURCES / f"{path}.svg").read_text(encoding="utf-8").replace("currentColor", ink)
    renderer = QSvgRenderer(source.encode())
    renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
    return renderer


def icon(name: str, ink: str | None = None) -> QIcon:
    return _icon(name, ink or theme().ink)


@cache
def _icon(name: str, ink: str) -> QIcon:
    pixmap = QPixmap(96, 96)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        drawing(f"icons/{name}", ink).render(painter)
    return QIcon(pixmap)


@cache
def _theme(name: str) -> Theme:
    return Theme(**json.loads((RESOURCES / "themes.json").read_text(encoding="utf-8"))[name])


def _palette(colours: Theme) -> QPalette:
    Role = QPalette.ColorRole
    palette = QPalette(QColor(colours.button), QColor(colours.window))
    for colour, roles in (
        (colours.ink, [Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText]),
        (colours.canvas, [Role.Base, Role.ToolTipBase]),
        (colours.window, [Role.AlternateBase]),
        (colours.accent, [Role.Highlight, Role.Link, Role.LinkVisited, Role.Accent]),
        (colours.on_accent, [Role.HighlightedText]),
        (colours.muted, [Role.PlaceholderText]),
    ):
        for role in roles:
            palette.setColor(role, QColor(colour))
    faint = QColor(colours.muted)
    faint.setAlphaF(0.6)
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, faint)
    return palette
