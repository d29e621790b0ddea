"""A lecture is a list of scenes, with the runs and the PDF that they show."""

from __future__ import annotations

import io
import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, JsonValue, StringConstraints, model_validator

from raamsim.data.files import FileKind, naming, open_zip, read_bytes, require_kind, write_atomically
from raamsim.data.spec import Name, Spec, explain, legible_throughout
from raamsim.errors import UserError
from raamsim.lectures.pdf import Pdf, read_pdf
from raamsim.limits import MAX_FILE_BYTES, MAX_SCENES
from raamsim.models.common.settings import MAX_EPOCHS
from raamsim.runs.runfile import Allowance, explaining_damage, read_run, run_bytes
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import built_in, parse_json
from raamsim.tasks.scores import Count

FORMAT = 2
END: Literal["end"] = "end"
TEXTS = "title", "question", "lines", "caption", "notes"
MOST_TITLE, MOST_CAPTION, MOST_LINES, MOST_NOTES = 200, 600, 2_000, 20_000  # Characters.
# {{test.translate}} is a figure of the scene's own run, and {{stack: epoch}} one of another, once trained.
FIGURE = re.compile(r"\{\{\s*(?:([^{}:]+?)\s*:\s*)?([^{}:]+?)\s*\}\}")

Epoch = Annotated[int, Field(ge=0, le=MAX_EPOCHS)] | Literal["end"]
Example = Literal["", "unseen-right", "unseen-wrong", "trained-right", "trained-wrong"]
_Text = Annotated[str, BeforeValidator(legible_throughout)]


class RunPoint(NamedTuple):
    """A run that is trained to an epoch, or to the end. If the stored run has passed that epoch, it stays as it is."""

    run: str
    epoch: int | Literal["end"]
    is_afresh: bool = False  # The stored weights are set aside, and training starts from the untrained network.


class SceneView(Spec):
    """A view in a scene: its key, the keys of the choices in its lists, and any other state that it keeps."""

    view: Name
    options: list[str] = Field([], max_length=20)
    state: dict[str, JsonValue] = Field({})


class Scene(Spec):
    """One slide. It shows one or two views of its `run`, or a `page` of the PDF, or else its title and its `lines`."""

    title: Annotated[_Text, StringConstraints(max_length=MOST_TITLE)] = ""
    # Until the steps and the training are over, this takes the place of the title and the caption.
    question: Annotated[_Text, StringConstraints(max_length=MOST_TITLE)] = ""
    lines: Annotated[_Text, StringConstraints(max_length=MOST_LINES)] = ""
    caption: Annotated[_Text, StringConstraints(max_length=MOST_CAPTION)] = ""
    notes: Annotated[_Text, StringConstraints(max_length=MOST_NOTES)] = ""
    page: Count = Field(0, description="The page of the lecture's PDF, from 1. It fills the slide.")
    run: str = ""
    epoch: Epoch = 0
    train_to: Epoch | None = Field(None, description="Next trains to here, at a speed worth watching.")
    views: list[SceneView] = Field([], max_length=2)
    item: str = ""
    route: str = ""
    is_learning: bool = False
    step: Count | None = Field(None, description="The step on show, or the first if `walks`. None is the whole item.")
    walks: bool = Field(False, description="Next goes through the item's steps.")
    reveals: bool = Field(False, description="Next shows the lines one at a time.")
    example: Example = Field("", description="A rule that chooses the item, from the run as the scene opens.")

    @model_validator(mode="after")
    def _check_views(self) -> Self:
        if bool(self.run) != bool(self.views):
            raise ValueError("a scene has both a run and views, or neither")
        if self.run and self.page:
            raise ValueError("a scene has a run or a page, but not both")
        return self

    @property
    def quoted_runs(self) -> list[str]:
        """The names of the runs that its figures quote."""
        texts = " ".join(getattr(self, name) for name in TEXTS)
        return list(dict.fromkeys(match[1] for match in FIGURE.finditer(texts) if match[1]))

    @property
    def needed_runs(self) -> list[str]:
        """The names of all the runs that it shows or quotes."""
        return [self.run, *self.quoted_runs]

    def quoting(self, new: str, instead_of: str) -> Scene:
        """Return this scene with the figures that quote one run changed to quote another."""

        def renamed(figure: re.Match[str]) -> str:
            return "{{" + f"{new}: {figure[2]}" + "}}" if figure[1] == instead_of else figure[0]

        return self.replace(**{name: FIGURE.sub(renamed, getattr(self, name)) for name in TEXTS})


class Script(Spec):
    """The contents of lecture.json. `runs` names the runs that are stored beside it, in their order."""

    format: Literal[1, 2]
    scenes: list[Scene] = Field(max_length=MAX_SCENES)
    runs: list[Name] = Field([], max_length=MAX_SCENES)


@dataclass(frozen=True, eq=False)
class Lecture:
    """Scenes and their runs. It never changes. A run that it doesn't hold is the built-in scenario of that name."""

    scenes: tuple[Scene, ...] = ()
    runs: Mapping[str, Snapshot] = field(default_factory=dict)
    pdf: Pdf | None = None

    def __post_init__(self) -> None:
        if len(self.scenes) > MAX_SCENES:
            raise UserError(f"A lecture may have {MAX_SCENES} scenes at most.")
        for number, scene in enumerate(self.scenes, 1):
            if scene.run and not self.knows(scene.run):
                raise UserError(f'scene {number}: there is no run "{scene.run[:60]}".')
            if scene.page > (self.pdf.page_count if self.pdf else 0):
                raise UserError(f"scene {number}: there is no page {scene.page}.")

    def knows(self, run: str) -> bool:
        return run in self.runs or run in catalogue.names()

    def starts_untrained(self, scene: Scene) -> bool:
        """Say whether a scene that trains to the end must start again, as its run is finished or outdated."""
        held = self.runs.get(scene.run)
        is_spent = scene.epoch == END or bool(held and (held.is_finished or held.needs_retraining))
        return scene.train_to == END and is_spent

    def start_of(self, scene: Scene) -> RunPoint | None:
        """Return the point that a scene opens at, or None for a scene of words."""
        if self.starts_untrained(scene):
            return self.point(scene.run, 0, is_afresh=True)
        return self.point(scene.run, scene.epoch) if scene.run else None

    def end_of(self, scene: Scene) -> RunPoint | None:
        """Return the point that Next trains a scene to, or None if it doesn't train."""
        if not scene.run or scene.train_to is None:
            return None
        return self.point(scene.run, scene.train_to, self.starts_untrained(scene))

    def point(self, run: str, epoch: Epoch, is_afresh: bool = False) -> RunPoint:
        """Return a point of a run. As with the Train button, outdated weights start afresh on the way to the end."""
        held = self.runs.get(run)
        if not (held and held.is_trained):
            return RunPoint(run, epoch)
        return RunPoint(run, epoch, is_afresh or (epoch == END and held.needs_retraining))

    def points_of(self, scene: Scene) -> list[RunPoint]:
        """Return every point that must be ready for a scene, the most urgent first."""
        quoted = [self.point(run, END) for run in scene.quoted_runs if self.knows(run)]
        return [point for point in (self.start_of(scene), *quoted, self.end_of(scene)) if point]

    def with_run(self, snapshot: Snapshot) -> tuple[Lecture, str]:
        """Return a lecture that holds this run, and the run's name in it. No run is added twice."""
        for name, held in self.runs.items():
            if held.learner is snapshot.learner and held.scenario is snapshot.scenario:
                return self, name
        stem, number = re.sub(r"[{}:]", "", snapshot.scenario.name)[:80].strip(), 1
        while self.knows(f"{stem}-{number}"):
            number += 1
        return replace(self, runs={**self.runs, f"{stem}-{number}": snapshot}), f"{stem}-{number}"

    def with_scenes(self, scenes: list[Scene]) -> Lecture:
        """Return a lecture of these scenes, without any run or PDF that they don't need."""
        needed = {run for scene in scenes for run in scene.needed_runs}
        runs = {name: run for name, run in self.runs.items() if name in needed}
        return Lecture(tuple(scenes), runs, self.pdf if any(scene.page for scene in scenes) else None)


SUFFIX = ".lecture"
_SCRIPT, _SLIDES = "lecture.json", "slides.pdf"


def is_pdf(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".pdf"


def page_scene(pdf: Pdf, page: int, notes: str = "") -> Scene:
    """Return a scene that shows a page. Its title is only for lists, and is never read as a {{figure}}."""
    return Scene(page=page, title=re.sub(r"\{(?=\{)", "{ ", pdf.titles[page - 1])[:MOST_TITLE], notes=notes)


def first_snapshot(lecture: Lecture, run: str) -> Snapshot:
    """Return a run as the lecture holds it, or else the built-in scenario of that name, untrained."""
    return lecture.runs.get(run) or Snapshot.untrained(built_in(run))


def write_lecture(lecture: Lecture, path: Path) -> None:
    """Write a .lecture file. It includes the built-in scenarios in use, so that a later version shows the same."""
    names = list(dict.fromkeys(point.run for scene in lecture.scenes for point in lecture.points_of(scene)))
    scenes = [scene.model_dump(exclude_defaults=True) for scene in lecture.scenes]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        script = json.dumps({"format": FORMAT, "runs": names, "scenes": scenes}, indent=1, ensure_ascii=False)
        archive.writestr(_SCRIPT, script, zipfile.ZIP_DEFLATED)
        for number, name in enumerate(names):
            archive.writestr(f"runs/{number}.raam", run_bytes(first_snapshot(lecture, name)))
        if lecture.pdf:
            archive.writestr(_SLIDES, lecture.pdf.content)
    if content.tell() > MAX_FILE_BYTES:
        raise UserError(f"A lecture's runs and PDF may take {MAX_FILE_BYTES // 2**20} MB at most. Delete some scenes.")
    write_atomically(path, content.getvalue())


def open_lecture(source: str | Path) -> Lecture:
    """Open a built-in lecture by its name, a .lecture file, or a PDF with a scene for each page."""
    if source in catalogue.lecture_names():
        return Lecture(tuple(_script(catalogue.lecture_path(str(source)).read_bytes()).scenes))
    path = Path(source)
    if is_pdf(path):
        pdf = read_pdf(path)
        return Lecture(tuple(page_scene(pdf, page + 1) for page in range(pdf.page_count)), pdf=pdf)
    with naming(path):
        if not path.exists():
            names = ", ".join(catalogue.lecture_names())
            raise UserError(f"there is no such file. The built-in lectures are: {names}.")
        content = read_bytes(path)
        require_kind(content, FileKind.LECTURE)
        with explaining_damage(), open_zip(content) as archive:
            allowance, entries = Allowance(len(content)), archive.namelist()
            if _SCRIPT not in entries:
                raise UserError(f"this is not a lecture: it holds no {_SCRIPT}.")
            script = _script(allowance.read(archive, _SCRIPT))
            runs = {}
            for number, name in enumerate(script.runs):
                if (entry := f"runs/{number}.raam") not in entries:
                    raise UserError(f'this file is damaged: the run "{name}" is missing.')
                runs[name] = read_run(allowance.read(archive, entry), allowance).snapshot
            slides = Pdf(allowance.read(archive, _SLIDES)) if _SLIDES in entries else None
            return Lecture(tuple(script.scenes), runs, slides)


def _script(text: bytes) -> Script:
    with explain():
        return Script.model_validate(parse_json(text, newest=FORMAT))
