"""Drawing scenes off the screen: as thumbnails, a handout, a GIF or a web page. A figure is a lecture of one scene."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication

from raamsim.analysis.requests import next_unseen, next_wrong
from raamsim.analysis.scores import SAMPLE
from raamsim.data.files import write_atomically
from raamsim.engine import cores
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document, row_after
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.export.figures import file_content, image_of, pdf_writer
from raamsim.gui.export.shots import Chapter, PackedImage, Shot, gif_of, page_of
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.lectures.forms import has_steps
from raamsim.gui.lectures.pages import RENDERER
from raamsim.gui.lectures.player import Player
from raamsim.gui.lectures.slide import NO_SUCH_VIEW, SIZE, Slide, captured, document_for, places_in
from raamsim.gui.lectures.words import plain_title, without_stars
from raamsim.gui.panels.panel import View
from raamsim.gui.views.compare.view import CompareView
from raamsim.gui.views.unrolled.view import UnrolledView
from raamsim.gui.widgets.dialogs import Progress
from raamsim.lectures.lecture import END, MOST_TITLE, Lecture, Scene
from raamsim.lectures.preparation import Preparation
from raamsim.runs.snapshot import Snapshot

_SCALE = 1.5  # A slide is recorded at 1920 by 1080 pixels.
_MOVE_MILLISECONDS, _TRAINING_MILLISECONDS = 70, 250
_MOST_MOVING_STEPS = 30  # A longer item jumps from step to step, to keep its GIF small.
_COMPARISON_SHOTS, _OTHER_ITEMS = 16, 2


@contextmanager
def unseen_slide(size: QSize) -> Iterator[Slide]:
    """Yield a slide that stays off the screen when it is shown."""
    slide = Slide()
    slide.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    slide.resize(size)
    try:
        yield slide
    finally:
        slide.hide()
        slide.deleteLater()


@contextmanager
def still(preparation: Preparation, scene: Scene, status: str = "") -> Iterator[Slide]:
    """Yield a scene's slide, laid out but not on the screen. A scene that isn't ready yet shows only its words."""
    lecture = preparation.lecture
    point = lecture.end_of(scene) or lecture.start_of(scene)
    prepared = None if engine_loading().is_running else preparation.ready(point)
    document = document_for(scene, prepared) if prepared else None
    with closing(document) if document else nullcontext(), unseen_slide(SIZE) as slide:
        slide.pdf = lecture.pdf
        slide.fill = partial(preparation.filled_in, scene=scene, own=prepared.snapshot if prepared else None)
        slide.status = "training diverged" if prepared and prepared.problem else status
        slide.notice = NO_SUCH_VIEW if prepared else "Training…"
        if document:
            document.show_step(places_in(scene, document)[-1].step)
        slide.show_scene(scene, document)
        slide.show()
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        yield slide


def thumbnail(preparation: Preparation, scene: Scene, width: int) -> QImage:
    """Return a picture of a scene, so many pixels wide. Draw it again once `is_thumbnail_final`."""
    if scene.page and (pdf := preparation.lecture.pdf):
        image = RENDERER.finished(pdf, scene.page)
    else:
        with still(preparation, scene) as slide:
            image = image_of(slide, 1, slide.export_on)
    return image if image.isNull() else image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)


def is_thumbnail_final(preparation: Preparation, scene: Scene) -> bool:
    """Say whether a scene's thumbnail shows all of it, because its runs are trained or its page is rendered."""
    if scene.page and (pdf := preparation.lecture.pdf):
        return not RENDERER.finished(pdf, scene.page).isNull()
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


class Recorder:
    """Plays one scene at a time, as a lecturer would. If it `shows_moves`, it also records the way between steps."""

    def __init__(self, preparation: Preparation, progress: Progress, slide: Slide, shows_moves: bool) -> None:
        self._lecture, self._progress, self._shows_moves = preparation.lecture, progress, shows_moves
        self.scenes_done = 0
        self.slide = slide
        self.player = Player(preparation, slide)

    def shots(self, scene: Scene) -> Iterator[Shot]:
        """Yield a shot for each of a scene's places, and those that lead up to it."""
        player = self.player
        player.lecture = replace(self._lecture, scenes=(scene,))
        player.go_to(0)
        for number, place in enumerate(player.places):
            if place.is_trained:
                yield from self._training(number)
            elif number:
                player.next()
                yield from self._move()
            yield self._shot()

    def chapter(self, scene: Scene, items: Sequence[str] | None, has_notes: bool) -> Chapter:
        """Record a scene, and again for each of some other items. If they are None, a few are chosen."""
        shots, document = list(self.shots(scene)), self.player.document
        title = without_stars(self.player.filled_in(scene.title))
        notes = self.player.filled_in(scene.notes) if has_notes else ""
        by_item = {document.current_text if document else "": shots}
        if document and items is None and scene.walks and not scene.is_learning and scene.train_to is None:
            items = other_items(document)
        for item in items or []:
            if item not in by_item:
                # The scene's own words may be true only of its own item.
                words = {"title": f"Another example: {item}"[:MOST_TITLE], "caption": "", "question": ""}
                by_item[item] = list(self.shots(scene.replace(item=item, route="", example="", step=None, **words)))
        return Chapter(title, notes, by_item, bool(scene.page))

    def _move(self) -> Iterator[Shot]:
        moves = [view.animation for view in self.slide.views if isinstance(view, UnrolledView)]
        moves = [move for move in moves if move.state() == move.State.Running]
        if moves and self._shows_moves and len(self.player.places) <= _MOST_MOVING_STEPS:
            for time in range(_MOVE_MILLISECONDS, moves[0].duration(), _MOVE_MILLISECONDS):
                for move in moves:
                    move.setPaused(True)
                    move.setCurrentTime(time)
                yield self._shot(_MOVE_MILLISECONDS)
        for move in moves:
            move.stop()

    def _training(self, place: int) -> Iterator[Shot]:
        """Yield the shots on the way to a place at which the scene is trained, and leave the player there."""
        player = self.player
        start = player.document.snapshot.position.epoch if player.document else 0
        player.go_to(0, place)
        if comparison := self.slide.comparison:
            comparison.train_if_needed(self._progress.wait_while)
            for number in range(1, _COMPARISON_SHOTS + 1):
                share = number / _COMPARISON_SHOTS
                comparison.replay(share)
                yield self._shot(_TRAINING_MILLISECONDS, f"{share:.0%} of the training", 1 - share)
            comparison.replay(None)
        elif document := player.document:
            *earlier, end = document.trainer.timeline
            on_the_way = [snapshot for snapshot in earlier if start < snapshot.position.epoch < end.position.epoch]
            for number, snapshot in enumerate(on_the_way):
                document.take_on(snapshot)
                yield self._shot(_TRAINING_MILLISECONDS, to_go=1 - number / len(on_the_way))
            document.take_on(end)

    def _shot(self, milliseconds: int = 0, label: str = "", to_go: float = 0) -> Shot:
        """Take a picture of the slide. `to_go` is the share of the way to the player's place that is still to come."""
        slide, document, player = self.slide, self.player.document, self.player
        slide.status, place = "", f"{player.place + 1} of {len(player.places)}"  # The player's status counts scenes.
        if document and player.scene.walks:
            place = "All steps" if document.step is None else f"Step {document.step + 1}"
        if document and player.scene.train_to is not None:
            slide.status = f"epoch {document.snapshot.position.epoch:,}"
        label = label or slide.status.capitalize() or place
        image = image_of(slide, _SCALE, slide.export_on)
        within_scene = (player.place - to_go) / max(len(player.places) - 1, 1)
        done, count = self.scenes_done, len(self._lecture.scenes)
        text = f"Drawing scene {done + 1} of {count}…" if count > 1 else "Drawing…"
        self._progress.show(text, (done + within_scene) / count)
        return Shot(PackedImage(image), slide.description, label, milliseconds)


def other_items(document: Document) -> list[str]:
    """Choose a few more items to prepare: an unseen one, one that the network gets wrong, and the next in the data."""
    network, current = document.network, document.current
    row = row_after(document.snapshot, current.route.source, document.current_row, 1)
    queries = [next_unseen(network, current), next_wrong(network, current, SAMPLE)]
    queries += [] if row is None else [network.query_of(current.route, row)]
    texts = (network.language(query.route.source).show(query.structure) for query in queries if query)
    return [text for text in dict.fromkeys(texts) if text != document.current_text][:_OTHER_ITEMS]


def record_lecture(
    preparation: Preparation,
    lecture: Lecture,
    path: Path,
    progress: Progress,
    has_notes: bool = False,
    items: Sequence[str] | None = None,
    size: QSize = SIZE,
) -> None:
    """Write a lecture as a GIF or a web page, as the file's name asks. `items` is as for `Recorder.chapter`."""
    preparation.lecture = lecture
    train_all(preparation, progress)
    is_gif = path.suffix.lower() == ".gif"
    chapters = []
    with unseen_slide(size) as slide:
        recorder = Recorder(preparation, progress, slide, shows_moves=is_gif)
        slide.show()
        with closing(recorder.player):
            for scene in lecture.scenes:
                chapters.append(recorder.chapter(scene, [] if is_gif else items, has_notes))
                recorder.scenes_done += 1
    if is_gif:
        shots = [shot for chapter in chapters for shots in chapter.shots.values() for shot in shots]
        write_atomically(path, gif_of(shots, progress))
    else:
        write_atomically(path, page_of(chapters, progress))


def record_view(
    view: View, path: Path, progress: Progress, shows_training: bool, items: Sequence[str] | None, size: QSize = SIZE
) -> None:
    """Write a GIF or a web page of a view's steps, or of its training if that is asked for or it has no steps."""
    document, snapshot = view.document, view.document.snapshot
    for item in items or []:
        document.network.query(item)  # It refuses an item that the network cannot read.
    view.complete()
    lecture, scene = captured(Lecture(), [view])
    if has_steps(scene.views) and not shows_training:
        scene = scene.replace(walks=True, step=None)
    elif not isinstance(view, CompareView):
        if snapshot.edits or snapshot.needs_retraining:
            raise UserError("This run was changed after it began to train, so its training cannot be repeated.")
        lecture = replace(lecture, runs={scene.run: Snapshot.untrained(snapshot.scenario)})
        scene = scene.replace(train_to=snapshot.position.epoch or END)
    with closing(Preparation(lecture)) as preparation:
        record_lecture(preparation, replace(lecture, scenes=(scene,)), path, progress, items=items, size=size)
