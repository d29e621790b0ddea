"""Pictures that follow one another, and the two files that are made of them: a GIF and a web page."""

import base64
import hashlib
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter
from PySide6.QtGui import QImage

from raamsim.gui.drawing.theme import look, theme
from raamsim.gui.widgets.dialogs import Progress
from raamsim.runs.hand_in import TEMPLATES
from raamsim.runs.outputs import SIGNATURE

_STOP_MILLISECONDS, _LAST_MILLISECONDS = 1200, 4000
_MOST_COLOURS_IN_A_DRAWING = 30_000
_BORDER_PIXELS = 8
_LARGEST_PATCH = 0.7  # As a share of the size of a whole image.
_PALETTE_SIZE = 255  # A GIF has 256 colours, and one marks the pixels that stay as they were.
_EXACT_COLOURS = 24


class Shot(NamedTuple):
    """One picture, with its text alternative. Next stops at a shot that has no `milliseconds`, and plays the others."""

    webp: bytes
    text: str
    label: str  # Such as "Step 3" or "Epoch 200".
    milliseconds: int = 0


class Chapter(NamedTuple):
    """One scene of a web page. It has a list of shots for each prepared item, by the item's text."""

    title: str
    notes: str
    shots: dict[str, list[Shot]]
    is_page: bool = False  # The text of a PDF's page garbles its formulas, so only a screen reader is given it.


def webp_of(image: QImage) -> bytes:
    """Compress an image quickly and with no loss, so that hundreds can be kept."""
    size = image.width(), image.height()
    return _webp(Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX"), lossless=True, method=0)


def gif_of(shots: Sequence[Shot], progress: Progress) -> bytes:
    """Return a GIF that loops, and holds on its last shot."""
    content, frames = io.BytesIO(), _with_one_palette(shots, progress)
    durations = [shot.milliseconds or _STOP_MILLISECONDS for shot in shots[:-1]] + [_LAST_MILLISECONDS]
    first = next(frames)
    options = {"duration": durations, "loop": 0, "comment": SIGNATURE, "palette": bytes(first.getpalette() or [])}
    first.save(content, "GIF", save_all=True, append_images=frames, **options)
    return content.getvalue()


def page_of(chapters: Sequence[Chapter], progress: Progress) -> bytes:
    """Return a web page that holds these chapters, and may load nothing else."""

    def hashed(text: str) -> str:
        return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()

    def layers(shots: Sequence[Shot]) -> Iterator[tuple[Shot, str, bool]]:
        for shot, (webp, is_patch) in zip(shots, _layers(shots, progress), strict=True):
            yield shot, base64.b64encode(webp).decode(), is_patch

    page, helpers = TEMPLATES.get_template("page.html"), {"hashed": hashed, "layers": layers, "signature": SIGNATURE}
    return page.render(chapters=chapters, theme=theme(), scheme=look().name, **helpers).encode()


def _layers(shots: Sequence[Shot], progress: Progress) -> Iterator[tuple[bytes, bool]]:
    """Yield each shot's image for a page, and whether it is a patch: only what differs from the last whole image."""
    if len(shots) == 1 and not (photograph := _opened(shots[0])).getcolors(_MOST_COLOURS_IN_A_DRAWING):
        yield _webp(photograph, quality=85), False
        return
    base, whole = None, b""
    for image in _with_one_palette(shots, progress):
        patch = _webp(_patch_of(image, base), lossless=True) if base else b""
        if patch and len(patch) < len(whole) * _LARGEST_PATCH:
            yield patch, True
        else:
            base, whole = image, _webp(image, lossless=True)
            yield whole, False


def _patch_of(image: Image.Image, base: Image.Image) -> Image.Image:
    """Return an image that is clear, except in and round the places where it differs from the base.

    A browser shrinks each of the two by itself. Without a border, the base's words would show through at the edges.
    """
    changes = Image.fromarray((np.asarray(image) != np.asarray(base)) * np.uint8(255)).reduce(_BORDER_PIXELS)
    blocks = changes.point(lambda share: 255 * bool(share)).filter(ImageFilter.MaxFilter(3))
    patch = Image.new("RGBA", image.size)
    patch.paste(image, mask=blocks.resize(image.size, Image.Resampling.NEAREST))
    return patch


def _with_one_palette(shots: Sequence[Shot], progress: Progress) -> Iterator[Image.Image]:
    """Yield the shots' images with the same few colours, so that what holds still doesn't flicker."""
    counts: Counter[object] = Counter()
    for image in map(_opened, shots):
        progress.check()
        counts.update({colour: count for count, colour in image.getcolors(image.width * image.height) or []})
    palette, table = _palette_for(np.array([colour for colour, _ in counts.most_common()], np.uint8))
    for number, image in enumerate(map(_opened, shots), 1):
        progress.show(f"Writing picture {number} of {len(shots)}…", (number - 1) / len(shots))
        # Pillow's own way to apply a palette rounds the colours first, which would turn white to grey.
        result = Image.fromarray(table[tuple(np.asarray(band) for band in image.split())])
        result.putpalette(palette.tobytes())
        yield result


def _palette_for(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a palette for colours that are listed commonest first, and a table of each one's number in it.

    The commonest are kept exactly. Each further entry is the colour that is furthest from all the entries so far.
    """
    chosen, numbers, errors = [], np.zeros(len(colours), np.uint8), np.full(len(colours), np.inf)
    for number in range(min(_PALETTE_SIZE, len(colours))):
        chosen.append(number if number < _EXACT_COLOURS else int(errors.argmax()))
        distances = np.square(colours.astype(int) - colours[chosen[-1]]).sum(axis=1)
        numbers[distances < errors] = number
        errors = np.minimum(errors, distances)
    table = np.zeros((256, 256, 256), np.uint8)
    table[tuple(colours.T)] = numbers
    return colours[chosen], table


def _opened(shot: Shot) -> Image.Image:
    return Image.open(io.BytesIO(shot.webp)).convert("RGB")


def _webp(image: Image.Image, method: int = 2, **options: int) -> bytes:
    content = io.BytesIO()
    image.save(content, "WEBP", method=method, **options)
    return content.getvalue()
