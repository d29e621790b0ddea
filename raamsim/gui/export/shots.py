"""Pictures that follow one another, and the two files that are made of them: a GIF and a web page."""

import base64
import hashlib
import io
import zlib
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
_EXACT_COLOURS, _ALL_COLOURS = 24, 2**24


class PackedImage:
    """An image as runs of equal pixels. A drawing has few, so hundreds can be kept, and are quick to work on."""

    def __init__(self, image: QImage) -> None:
        self.shape = image.height(), image.width()
        pixels = np.frombuffer(image.constBits(), np.uint32)
        starts = np.append(0, np.flatnonzero(pixels[1:] != pixels[:-1]) + 1)
        runs = np.array([pixels[starts] & 0xFFFFFF, np.diff(starts, append=len(pixels))], np.uint32)
        self._packed = zlib.compress(runs.data, level=1)

    def runs(self) -> np.ndarray:
        """Return each run's colour, as 0xRRGGBB, and its length, shaped (2, runs)."""
        return np.frombuffer(zlib.decompress(self._packed), np.uint32).reshape(2, -1)


class Shot(NamedTuple):
    """One picture, with its text alternative. Next stops at a shot that has no `milliseconds`, and plays the others."""

    image: PackedImage
    text: str
    label: str  # Such as "Step 3" or "Epoch 200".
    milliseconds: int = 0


class Chapter(NamedTuple):
    """One scene of a web page. It has a list of shots for each prepared item, by the item's text."""

    title: str
    notes: str
    shots: dict[str, list[Shot]]
    is_page: bool = False  # The text of a PDF's page garbles its formulas, so only a screen reader is given it.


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
    colours, lengths = shots[0].image.runs()
    if len(shots) == 1 and len(np.unique(colours)) > _MOST_COLOURS_IN_A_DRAWING:
        photograph = _channels(colours).repeat(lengths, axis=0).reshape(*shots[0].image.shape, 3)
        yield _webp(Image.fromarray(photograph), is_photograph=True), False
        return
    base, whole = None, b""
    for image in _with_one_palette(shots, progress):
        patch = _webp(_patch_of(image, base)) if base else b""
        if patch and len(patch) < len(whole) * _LARGEST_PATCH:
            yield patch, True
        else:
            base, whole = image, _webp(image)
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
    counts = np.zeros(_ALL_COLOURS, np.int64)
    for shot in shots:
        progress.check()
        colours, lengths = shot.image.runs()
        np.add.at(counts, colours, lengths.astype(np.int64))
    used = np.flatnonzero(counts)
    used = used[np.argsort(-counts[used], kind="stable")]
    table = np.zeros(_ALL_COLOURS, np.uint8)
    # Pillow's own way to apply a palette rounds the colours first, which would turn white to grey.
    palette, table[used] = _palette_for(_channels(used))
    for number, shot in enumerate(shots, 1):
        progress.show(f"Writing picture {number} of {len(shots)}…", (number - 1) / len(shots))
        colours, lengths = shot.image.runs()
        result = Image.fromarray(table[colours].repeat(lengths).reshape(shot.image.shape))
        result.putpalette(palette.tobytes())
        yield result


def _palette_for(colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a palette for colours that are listed commonest first, and each one's number in it.

    The commonest are kept exactly. Each further entry is the colour that is furthest from all the entries so far.
    """
    chosen, numbers, errors = [], np.zeros(len(colours), np.uint8), np.full(len(colours), np.inf)
    for number in range(min(_PALETTE_SIZE, len(colours))):
        chosen.append(number if number < _EXACT_COLOURS else int(errors.argmax()))
        distances = np.square(colours.astype(int) - colours[chosen[-1]]).sum(axis=1)
        numbers[distances < errors] = number
        errors = np.minimum(errors, distances)
    return colours[chosen], numbers


def _channels(colours: np.ndarray) -> np.ndarray:
    """Split colours into red, green and blue, shaped (colours, 3)."""
    return np.stack([colours >> 16, colours >> 8, colours], axis=1).astype(np.uint8)


def _webp(image: Image.Image, is_photograph: bool = False) -> bytes:
    content = io.BytesIO()
    # With no loss, the quality is only the effort. More would take three times as long, to save a seventh.
    image.save(content, "WEBP", method=1, lossless=not is_photograph, quality=85 if is_photograph else 0)
    return content.getvalue()
