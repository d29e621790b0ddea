"""Pinning a picture, just as it is, to a run's report."""

import base64
import math
from collections.abc import Callable

from PySide6.QtCore import QBuffer
from PySide6.QtWidgets import QPushButton, QWidget

from raamsim.data.text import excerpt
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.export import figures
from raamsim.gui.panels.panel import View
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import button
from raamsim.gui.widgets.toast import toast
from raamsim.limits import MAX_PIN_PIXELS, MAX_PINS
from raamsim.runs.pins import Pin
from raamsim.runs.snapshot import Snapshot


def pin(drawable: figures.Drawable, document: Document, note: str = "", window: QWidget | None = None) -> None:
    """Unless a `note` is given, the run's present epoch and settings go under the picture.

    It is confirmed in `window`, or else in the picture's own.
    """
    pins = document.notebook.pins
    if len(pins) >= MAX_PINS:
        raise UserError(f"A report holds up to {MAX_PINS} pictures. Delete one first.")
    if isinstance(drawable, View):
        drawable.complete()
    added = Pin(title=drawable.title, note=note or circumstances(document.snapshot), png=_png(drawable))
    document.write_down(pins=[*pins, added])
    told = f"Pinned as figure {len(pins) + 1} of {excerpt(document.name, 30)}. Write under it in its Report tab."
    toast(window or drawable.figure.window(), told)


def pin_button(drawable: figures.Drawable, document: Document, note: Callable[[], str] = str) -> QPushButton:
    """`note` is asked at each click."""

    def pin_now() -> None:
        with dialogs.reporting(drawable.figure):
            pin(drawable, document, note())

    return button("Pin to Report", "Put this picture in the run's report, to write under", pin_now)


def circumstances(snapshot: Snapshot) -> str:
    """What a reader needs, to make the same picture again."""
    scenario = snapshot.scenario
    settings = [
        f"{str(setting.field.title).lower()} {value}"
        for setting in scenario.applicable_settings()
        if (value := scenario.value(setting.name)) is not None
    ]
    sentences = [
        f"{scenario.name} at epoch {snapshot.position.epoch:,}, {scenario.recipe} recipe: {', '.join(settings)}.",
        snapshot.outdated_notice,
        snapshot.other_settings_notice,
        f"By hand: {'; '.join(snapshot.edits)}." if snapshot.edits else "",
    ]
    return " ".join(filter(None, sentences))


def _png(drawable: figures.Drawable) -> str:
    image = figures.picture(drawable)
    excess = image.width() * image.height() / MAX_PIN_PIXELS
    if excess > 1:
        image = figures.picture(drawable, 1).scaledToWidth(image.width() // math.ceil(excess))
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return base64.b64encode(buffer.data().data()).decode()
