"""A lecturer's own slides, as a PDF: the text and the picture of each page. Pages are numbered from 1."""

import ctypes
import io
import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raamsim.data.files import naming, read_bytes
from raamsim.data.text import legible
from raamsim.errors import UserError
from raamsim.limits import MAX_PAGES, MAX_PDF_BYTES

_LOCK = threading.RLock()  # PDFium may be used by only one thread at a time, even for different files.
_FOOTER = 0.1  # Of a page's height.
_MOST_SHAPES = 500


class PageMarks(NamedTuple):
    """What a page can be recognised by: its words and photographs, and the outlines of its shapes."""

    content: set[object]
    shapes: set[object]


class Pdf:
    """A PDF that is known to open. It never changes, and any thread may use it."""

    def __init__(self, content: bytes) -> None:
        if len(content) > MAX_PDF_BYTES:
            raise UserError(f"a PDF may be {MAX_PDF_BYTES // 2**20} MB at most. Export it with smaller pictures.")
        if b"%PDF-" not in content[:1024]:
            raise UserError("this is not a PDF." if content else "this file is empty.")
        self.content = content
        with _opened(content) as document:
            self.page_count: int = len(document)
        if self.page_count > MAX_PAGES:
            raise UserError(f"this PDF has {self.page_count:,} pages, and a lecture may have {MAX_PAGES} at most.")

    def text(self, page: int) -> str:
        """Return the text that can be seen on a page."""
        with _opened(self.content) as document:
            return _visible_text(document[page - 1].get_textpage())

    @cached_property
    def titles(self) -> list[str]:
        """Each page's largest line of words, or else its number."""
        return [_largest_line(page) or f"Page {number}" for number, page in enumerate(self._pages(), 1)]

    @cached_property
    def marks(self) -> list[PageMarks]:
        """What each page can be recognised by."""
        return [_marks_of(page) for page in self._pages()]

    def picture(self, page: int, width: int, height: int) -> NDArray[np.uint8]:
        """Return a page as large as fits in this size. Each pixel has four bytes: blue, green, red and a spare."""
        with _opened(self.content) as document:
            shown = document[page - 1]
            # A little less, because PDFium rounds the size up.
            scale = min(width / shown.get_width(), height / shown.get_height()) * (1 - 1e-9)
            with closing(shown.render(scale, prefer_bgrx=True)) as bitmap:
                pixels: NDArray[np.uint8] = bitmap.to_numpy()
                return pixels

    def merged_into(self, handout: bytes, pages: list[int]) -> bytes:
        """Return a handout with some of its pages replaced by ours. `pages` has a number for each, or 0 to keep it."""
        import pypdfium2

        with _opened(self.content) as own, _opened(handout) as merged:
            for kept in (merged[at] for at, page in enumerate(pages) if not page):
                scale = own[0].get_width() / kept.get_width()
                pypdfium2.raw.FPDFPage_TransFormWithClip(kept, pypdfium2.raw.FS_MATRIX(scale, 0, 0, scale, 0, 0), None)
                kept.set_mediabox(0, 0, kept.get_width() * scale, kept.get_height() * scale)
            # They are copied all at once, so that the fonts and pictures that they share are copied only once.
            merged.import_pages(own, [page - 1 for page in pages if page])
            copies = iter(range(len(pages), len(merged)))
            order = [next(copies) if page else at for at, page in enumerate(pages)]
            pypdfium2.raw.FPDF_MovePages(merged, (ctypes.c_int * len(order))(*order), len(order), 0)
            while len(merged) > len(pages):
                merged.del_page(len(pages))
            content = io.BytesIO()
            merged.save(content)
            return content.getvalue()

    def _pages(self) -> Iterator[Any]:
        with _opened(self.content) as document:
            for page in document:
                with closing(page):
                    yield page


def read_pdf(path: Path) -> Pdf:
    """Read a PDF file, and check that each of its pages can be loaded."""
    with naming(path):
        pdf = Pdf(read_bytes(path))
        assert pdf.titles
        return pdf


@contextmanager
def _opened(content: bytes) -> Iterator[Any]:
    """Open a PDF for one use, which is quick. If it stayed open, it might be freed on a thread without the lock."""
    import pypdfium2  # Here, so that the program starts without it.

    with _LOCK:
        try:
            with closing(pypdfium2.PdfDocument(content)) as document:
                yield document
        except pypdfium2.PdfiumError:
            if b"/Encrypt" in content:  # PDFium's own error code can be left over from an earlier file.
                raise UserError("this PDF is locked. Export it again without a password.") from None
            raise UserError("this PDF is damaged, or has no pages. Export it again.") from None


def _visible_text(text_page: Any, *box: float) -> str:
    # Beamer hides what comes after a pause by moving it off the page, so only the text within the page counts.
    text = text_page.get_text_bounded(*box).replace("\x02", "")  # PDFium's mark for a hyphen at the end of a line.
    return legible("\n".join(text.splitlines())).strip()


def _body_text(page: Any) -> str:
    """Return a page's text without its footer, whose page number changes when a page is added before it."""
    box, foot = list(page.get_bbox()), (1 + page.get_rotation() // 90) % 4
    box[foot] += (box[(foot + 2) % 4] - box[foot]) * _FOOTER
    return _visible_text(page.get_textpage(), *box)


def _largest_line(page: Any) -> str:
    text_page, sizes, start = page.get_textpage(), {}, 0
    body = _body_text(page)
    for line in text_page.get_text_range().split("\r\n"):
        letters = re.search(r"[^\W\d_]{2}", line)
        if letters and line.strip() in body and start + letters.start() < text_page.count_chars():
            left, bottom, right, top = text_page.get_charbox(start + letters.start(), loose=True)
            sizes[line.strip()] = round(max(right - left, top - bottom))  # The line may run up a rotated page.
        start += len(line) + 2
    return max(sizes, key=sizes.__getitem__, default="")


def _marks_of(page: Any) -> PageMarks:
    import pypdfium2

    words = _body_text(page).lower().split()
    marks = PageMarks({*words, *pairwise(words)}, set())
    kinds = pypdfium2.raw.FPDF_PAGEOBJ_PATH, pypdfium2.raw.FPDF_PAGEOBJ_IMAGE
    for shape in islice(page.get_objects(kinds), _MOST_SHAPES):
        marks.shapes.add(tuple(round(edge, 0) for edge in shape.get_bounds()))
        if isinstance(shape, pypdfium2.PdfImage):
            marks.content.add(zlib.crc32(shape.get_data()))
    return marks
