"""Playing scenes off the screen, to record them as a GIF or a web page. A figure is a lecture of one scene."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter

from raamsim.analysis.requests import next_unseen, next_wrong
from raamsim.analysis.scores import SAMPLE
from raamsim.data.files import write_atomically
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document, row_after
from raamsim.gui.export.figures import blank_image
from raamsim.gui.export.progress import Progress
from raamsim.gui.export.shots import Chapter, Shot, gif_of, page_of, webp_of
from raamsim.gui.lectures.forms import has_steps
from raamsim.gui.lectures.player import Player
from raamsim.gui.lectures.slide import SIZE, Slide, captured
from raamsim.gui.lectures.stills import train_all
from raamsim.gui.lectures.words import without_stars
from raamsim.gui.panels.panel import View
from raamsim.gui.views.compare.view import CompareView
from raamsim.gui.views.unrolled.view import UnrolledView
from raamsim.lectures.lecture import END, MOST_TITLE, Lecture, Scene
from raamsim.lectures.preparation import Preparation
from raamsim.runs.snapshot import Snapshot

_SCALE = 1.5  # A slide is recorded at 1920 by 1080 pixels.
_MOVE_MILLISECONDS, _TRAINING_MILLISECONDS = 70, 250
_MOST_MOVING_STEPS = 30  # A longer item jumps from step to step, to keep its GIF small.
_COMPARISON_SHOTS, _OTHER_ITEMS = 16, 2


class Recorder:
    """Plays one scene at a time, as a lecturer would. If it `shows_moves`, it also records the way between steps."""

    def __init__(self, preparation: Preparation, progress: Progress, size: QSize, shows_moves: bool) -> None:
        self._lecture, self._progress, self._shows_moves = preparation.lecture, progress, shows_moves
        self.scenes_done = 0
        self.slide = Slide()
        self.slide.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.slide.resize(size)
        self.slide.show()
        self.player = Player(preparation, self.slide)

    def close(self) -> None:
        self.player.close()
        self.slide.hide()
        self.slide.deleteLater()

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
        image = blank_image(slide, _SCALE)
        with QPainter(image) as painter:
            slide.export_on(painter)
        within_scene = (player.place - to_go) / max(len(player.places) - 1, 1)
        done, count = self.scenes_done, len(self._lecture.scenes)
        text = f"Drawing scene {done + 1} of {count}…" if count > 1 else "Drawing…"
        self._progress.show(text, (done + within_scene) / count)
        return Shot(webp_of(image), slide.description, label, milliseconds)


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
    with closing(Recorder(preparation, progress, size, shows_moves=is_gif)) as recorder:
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
