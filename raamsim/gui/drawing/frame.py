"""The words round a picture, and the one layout that places them on the screen, on a slide and in a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF

from raamsim.gui.drawing.marks import verdict
from raamsim.gui.drawing.painter import CENTRE, LEFT, LINE_STYLES, SMALL, FigurePainter, band, cut
from raamsim.gui.drawing.theme import theme

_LONGEST_MESSAGE = 150  # In letters: about two lines of a slide's caption.
# Sizes of text, against the ordinary size.
_LARGEST_HEADLINE, _STATUS_SIZE, _CAPTION_SIZE, _LARGEST_VERDICT = 1.5, 1.15, 1.1, 1.7
# Lengths, in lines of text.
_LEAST_HEIGHT_FOR_NOTES = 18
_MOST_TEXT_HEIGHT = 4
_CAPTION_HEIGHT = 2.6
_WIDEST_ENTRY, _SCALE_WIDTH = 20, 3.2


class Entry(NamedTuple):
    """One mark of a key, with its meaning. A minor entry is left out when room is short.

    `mark` is a character, "line", "dashes", "dots", or "" for plain text.
    """

    mark: str
    colour: str
    text: str
    is_minor: bool = False


class ColourScale(NamedTuple):
    """The key to a heat map. With a `limit` its values are signed, and otherwise they run over `span`."""

    title: str
    limit: float | None = None
    span: tuple[float, float] = (0, 1)
    is_minor: bool = True


class Verdict(NamedTuple):
    """A few bold words that say how an item came out."""

    text: str
    colour: str
    remark: str = ""  # A few more words, which a slide puts under it.


@dataclass(frozen=True)
class Frame:
    """Everything that a view says round the body of its picture."""

    headline: str = ""  # What to conclude.
    note: str = ""  # How to read the picture.
    hint: str = ""  # What to click or press. It is shown on the screen only.
    warning: str = ""  # What would mislead if it went unsaid. It is always shown.
    key: Sequence[Entry | ColourScale] = ()
    caption: str = ""  # What the present step does.
    verdict: Verdict | None = None
    status: str = ""  # A score, or how far the steps have come.
    keeps_headline: bool = False  # The picture means nothing without its headline, so a slide draws it too.
    empty: str = ""  # Why there is no body to draw.

    @property
    def message(self) -> str:
        """Return what a slide says under the picture: the caption, or else the headline and the note if that fits."""
        if self.caption or self.keeps_headline or not self.headline:
            return self.caption or self.note or self.empty
        sentence = shorten(self.headline, _LONGEST_MESSAGE, placeholder=" …")
        sentence += "" if sentence.endswith((".", "?", "…")) else "."
        both = f"{sentence} {self.note}".strip()
        return both if len(both) <= _LONGEST_MESSAGE else sentence


def draw_frame(painter: FigurePainter, rect: QRectF, frame: Frame) -> QRectF:
    """Draw a frame round the edge of `rect`, and return the room that is left for the body.

    A slide has a title and a caption of its own, where it shows the message and the verdict. So less is drawn there.
    """
    em, is_short = painter.em, painter.is_short(rect)
    if painter.least_points:
        room = _draw_heading(painter, rect, Frame(frame.headline)) if frame.keeps_headline else rect
    else:
        room = _draw_heading(painter, rect, frame)
        if frame.caption or frame.verdict:
            room = _draw_caption(painter, room, frame)
    if frame.warning:
        room = cut(room, top=_draw_small_text(painter, room, frame.warning, painter.theme.weak) + em * 0.2)
    if key := [entry for entry in frame.key if not (entry.is_minor and (is_short or painter.least_points))]:
        size = painter.word_size if is_short or painter.is_narrow(rect) else max(painter.word_size, 1 / SMALL)
        room = cut(room, top=draw_key(painter.scaled(size), room, key) + em * 0.2)
    if frame.empty:
        painter.paragraph(room, frame.empty, CENTRE, painter.theme.muted, painter.word_size)
    return room


def draw_key(painter: FigurePainter, rect: QRectF, entries: Sequence[Entry | ColourScale]) -> float:
    """Draw a key from the top left, on as many lines as it needs, and return its height.

    An entry that has no room is left out.
    """
    x, y, em = rect.left(), rect.top(), painter.em
    for entry in entries:
        if isinstance(entry, ColourScale):
            before, text = _ends_of(entry)
            lead = painter.width(before, SMALL) + 2 + em * _SCALE_WIDTH  # The width of the mark before the text.
        else:
            lead, text = em * (1.5 if entry.mark in LINE_STYLES else 0.95 if entry.mark else 0), entry.text
        width = min(lead + painter.width(text, SMALL) + 2, rect.width(), em * _WIDEST_ENTRY)
        if x + width > rect.right() + 1:
            if y + 2 * em > rect.bottom():
                continue
            x, y = rect.left(), y + em
        place = QRectF(x, y, width, em)
        if isinstance(entry, ColourScale):
            _draw_scale(painter, place, entry, lead)
        else:
            _draw_entry(painter, place, entry, lead)
        x += width + em * 0.6
    return y + em - rect.top()


def _draw_heading(painter: FigurePainter, rect: QRectF, frame: Frame) -> QRectF:
    """Draw the headline, the status and the note, and return the room beneath them."""
    if not (frame.headline or frame.status):
        return rect
    em, room = painter.em, band(rect, 0, painter.em * _MOST_TEXT_HEIGHT * 0.75)
    most = min(rect.height() / em / 14 * painter.word_size, _LARGEST_HEADLINE)
    used = painter.draw_fitted(room, frame.headline, most=most, bold=True)
    line, colour = band(rect, used, em * _STATUS_SIZE), painter.theme.accent
    used += painter.draw_fitted(line, frame.status, colour=colour, most=_STATUS_SIZE, least=SMALL, bold=True)
    note = f"{frame.note} {frame.hint}".strip()
    if note and rect.height() > em * _LEAST_HEIGHT_FOR_NOTES:
        used += em * 0.1 + _draw_small_text(painter, cut(rect, top=used + em * 0.1), note, painter.theme.muted)
    return cut(rect, top=used + em * 0.35)


def _draw_small_text(painter: FigurePainter, rect: QRectF, text: str, colour: str) -> float:
    room = band(rect, 0, painter.em * _MOST_TEXT_HEIGHT)
    return painter.draw_fitted(room, text, colour=colour, most=painter.word_size, least=painter.list_size(rect))


def _draw_caption(painter: FigurePainter, rect: QRectF, frame: Frame) -> QRectF:
    """Draw the verdict and the caption along the bottom, and return the room above.

    They take the same height at every step, so that the body holds still, unless a caption needs more.
    """
    height = painter.em * _CAPTION_HEIGHT
    line = band(rect, -height, height)
    if verdict := frame.verdict:
        room = cut(line, right=line.width() * 0.45)
        size = painter.fitting_size(verdict.text, room.width(), _LARGEST_VERDICT, SMALL)
        painter.quote(room, verdict.text, LEFT, verdict.colour, size, bold=True)
        line = cut(line, left=min(painter.width(verdict.text, size, True), room.width()) + painter.em)
    sizes = (size for size in (_CAPTION_SIZE, 1) if painter.paragraph_height(line, frame.caption, size) <= height)
    size = next(sizes, 0.8)
    line.setTop(line.bottom() - max(height, painter.paragraph_height(line, frame.caption, size)))
    painter.paragraph(line, frame.caption, LEFT, size=size)
    return cut(rect, bottom=line.height())


def _ends_of(scale: ColourScale) -> tuple[str, str]:
    low, high = scale.span if scale.limit is None else (-scale.limit, scale.limit)
    return f"{scale.title}  {low:g} ".replace(" -", " −"), f" {high:g}"


def _draw_entry(painter: FigurePainter, place: QRectF, entry: Entry, lead: float) -> None:
    em, (x, y) = painter.em, (place.left(), place.center().y())
    if entry.mark in LINE_STYLES:
        painter.lines([QLineF(x, y, x + em * 1.2, y)], entry.colour, em * 0.13, style=entry.mark)
    elif entry.mark:
        painter.text(QRectF(x, place.top(), em * 2, em), entry.mark, colour=entry.colour)
    painter.quote(cut(place, lead), entry.text, colour="" if entry.mark else entry.colour, size=SMALL)


def _draw_scale(painter: FigurePainter, place: QRectF, scale: ColourScale, lead: float) -> None:
    em, (before, after) = painter.em, _ends_of(scale)
    bar = QRectF(place.left() + lead - em * _SCALE_WIDTH, place.top() + em * 0.2, em * _SCALE_WIDTH, em * 0.6)
    painter.note(place, before)
    shades = np.linspace(-scale.limit, scale.limit, 33) if scale.limit else np.linspace(0, 1, 33)
    painter.cells(bar, shades, scale.limit)
    painter.box(bar, outline=painter.theme.rule)
    painter.note(cut(place, lead), after)


def judged(text: str, is_right: bool | None) -> Verdict:
    """Return a verdict that has a tick or a cross before its text, unless there is no right answer."""
    if is_right is None:
        return Verdict(text, "")
    sign, colour = verdict(theme(), is_right)
    return Verdict(f"{sign} {text}", colour)
