"""Making Qt's SVG look the same in every program."""

import re
from xml.etree import ElementTree

from PySide6.QtCore import QPointF
from PySide6.QtGui import QTransform

_NUMBER = r"-?[\d.]+(?:e[-+]?\d+)?"
_FALLBACK_FONTS = "Helvetica, Arial, sans-serif"

ElementTree.register_namespace("", "http://www.w3.org/2000/svg")
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")


def with_plain_strokes(source: bytes) -> bytes:
    """Plots' lines are moved into the page's coordinates, and text is given fallback fonts.

    Qt writes the lines in the data's, as "non-scaling strokes". Many programs ignore that, and
    draw each line as wide as a unit of the data.
    """
    root = ElementTree.fromstring(source)
    for group in root.iterfind(".//{*}g[@transform]"):
        to_page = QTransform(*map(float, re.findall(_NUMBER, group.attrib["transform"])))
        for line in group.iterfind("*[@vector-effect='non-scaling-stroke']"):
            for name in {"d", "points"} & line.attrib.keys():
                line.set(name, _mapped(line.attrib[name], to_page))
                back = to_page.inverted()[0]
                line.set("transform", f"matrix{back.m11(), back.m12(), back.m21(), back.m22(), back.dx(), back.dy()}")
                del line.attrib["vector-effect"]
    _add_fallback_fonts(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _add_fallback_fonts(root: ElementTree.Element) -> None:
    """Qt names only this machine's font. A reader who lacks it would get a serif of other widths."""
    for element in root.iterfind(".//*[@font-family]"):
        family = element.attrib["font-family"].strip("'\"")
        element.set("font-family", f"'{family}', {_FALLBACK_FONTS}")


def _mapped(points: str, transform: QTransform) -> str:
    def move(pair: re.Match[str]) -> str:
        point = transform.map(QPointF(float(pair[1]), float(pair[2])))
        return f"{point.x():.2f},{point.y():.2f}"

    return re.sub(f"({_NUMBER}),({_NUMBER})", move, points)
