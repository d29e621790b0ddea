"""Scenes as still pictures: thumbnails, and the pages of a handout."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication

from raamsim.data.files import write_atomically
from raamsim.engine import cores
from raamsim.errors import UserError
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.export.figures import blank_image, file_content, pdf_writer
from raamsim.gui.export.progress import Progress
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.lectures.pages import is_rendered, page_thumbnail
from raamsim.gui.lectures.slide import NO_SUCH_VIEW, SIZE, Slide, document_for, places_in
from raamsim.gui.lectures.words import plain_title
from raamsim.lectures.lecture import Scene
from raamsim.lectures.preparation import Preparation


@contextmanager
def still(preparation: Preparation, scene: Scene, status: str = "") -> Iterator[Slide]:
    """Yield a scene's slide, laid out but not on the screen. A scene that isn't ready yet shows only its words."""
    lecture = preparation.lecture
    point = lecture.end_of(scene) or lecture.start_of(scene)
    prepared = None if engine_loading().is_running else preparation.ready(point)
    document = document_for(scene, prepared) if prepared else None
    slide = Slide()
    try:
        slide.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        slide.resize(SIZE)
        slide.pdf = lecture.pdf
        slide.fill = partial(preparation.filled_in, scene=scene, own=prepared.snapshot if prepared else None)
        slide.status, slide.notice = status, NO_SUCH_VIEW if prepared else "Training…"
        if prepared and prepared.problem:
            slide.status = "training diverged"
        if document:
            document.show_step(places_in(scene, document)[-1].step)
        slide.show_scene(scene, document)
        slide.show()
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        yield slide
    finally:
        slide.hide()
        slide.deleteLater()
        if document:
            document.close()


def thumbnail(preparation: Preparation, scene: Scene, width: int) -> QImage:
    """Return a picture of a scene, so many pixels wide. Draw it again once `is_thumbnail_final`."""
    if scene.page and (pdf := preparation.lecture.pdf):
        return page_thumbnail(pdf, scene.page, SIZE * (width / SIZE.width()))
    with still(preparation, scene) as slide:
        image = blank_image(slide, 1)
        with QPainter(image) as painter:
            slide.export_on(painter)
    return image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)


def is_thumbnail_final(preparation: Preparation, scene: Scene) -> bool:
    """Say whether a scene's thumbnail shows all of it, because its runs are trained or its page is rendered."""
    if scene.page and (pdf := preparation.lecture.pdf):
        return is_rendered(pdf, scene.page)
    return not engine_loading().is_running and preparation.is_ready(scene)


def train_all(preparation: Preparation, progress: Progress) -> None:
    """Wait until every scene is trained for. Refuse a lecture that cannot be shown as it was meant."""
    scenes = preparation.lecture.scenes
    if not scenes:
        raise UserError("This lecture has no scenes yet.")
    points = {point for scene in scenes for point in preparation.lecture.points_of(scene)}

    def share_done() -> float:
        return sum(map(preparation.share_trained, points)) / max(len(points), 1)

    progress.show("Training the runs that this needs…")
    preparation.work_from(0, threads=cores.count())
    progress.wait_while(lambda: engine_loading().is_running or preparation.is_working, share_done)
    for number, scene in enumerate(scenes, 1):
        if problem := _why_unprintable(preparation, scene):
            raise UserError(f"Scene {number} can't be drawn, so nothing was written. {problem}")


def write_handout(preparation: Preparation, path: Path, progress: Progress) -> None:
    """Write a PDF with a page for each scene, without the notes."""
    train_all(preparation, progress)
    scenes = preparation.lecture.scenes

    def draw_pages(buffer: QBuffer) -> None:
        writer = pdf_writer(buffer, SIZE, QApplication.primaryScreen().logicalDotsPerInchY())
        writer.setTitle(plain_title(scenes[0]))
        with QPainter(writer) as painter:
            for number, scene in enumerate(scenes, 1):
                progress.show(f"Drawing scene {number} of {len(scenes)}…", (number - 1) / len(scenes))
                if number > 1:
                    writer.newPage()
                if scene.page:
                    continue  # The PDF's own page takes this one's place, so that it stays vectors.
                with still(preparation, scene, f"{number} / {len(scenes)}") as slide:
                    if slide.comparison:
                        slide.comparison.train_if_needed(progress.wait_while)
                    slide.export_on(painter)

    handout, pdf = file_content(draw_pages), preparation.lecture.pdf
    write_atomically(path, pdf.merged_into(handout, [scene.page for scene in scenes]) if pdf else handout)


def _why_unprintable(preparation: Preparation, scene: Scene) -> str:
    """Return why a scene can't be shown as it was meant, or "" if it can. Its training must be over."""
    for point in preparation.lecture.points_of(scene):
        prepared = preparation.ready(point)
        if prepared is None or prepared.problem:
            return f'The run "{point.run}" could not be trained. {prepared.problem if prepared else ""}'.strip()
        views = views_for(prepared.snapshot.scenario)
        missing = [shown.view for shown in scene.views if shown.view not in views]
        if point.run == scene.run and missing:
            return f'Its network has no view "{missing[0]}". Its views are: {", ".join(views)}.'
    return ""
