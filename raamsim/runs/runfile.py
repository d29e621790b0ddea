"""Reading and writing a .raam file, which is a zip of the scenario, the weights, the optimiser and the history."""

import base64
import difflib
import io
import json
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import ConfigDict, Field, JsonValue, field_validator

from raamsim.data.corpus import Corpus
from raamsim.data.files import FileKind, naming, open_zip, read_bytes, require_kind, write_atomically
from raamsim.data.spec import Spec, explain
from raamsim.data.text import excerpt
from raamsim.data.training_data import TrainingData
from raamsim.data.trees import Structure
from raamsim.engine.layers import Layout, Weights
from raamsim.engine.learner import Learner
from raamsim.engine.tape import MEMORY_SIZE
from raamsim.errors import UserError
from raamsim.limits import (
    MAX_BASE_BYTES,
    MAX_BASE_VALUES,
    MAX_BYTES_PER_BYTE,
    MAX_LOG_BYTES,
    MAX_PART_BYTES,
    MAX_PIN_PIXELS,
    MAX_PINS,
    MAX_SWEEPS,
    MAX_UNPACKED_BYTES,
    MAX_VALUES_PER_BYTE,
)
from raamsim.models.common.network import Network
from raamsim.models.registry import SETTINGS
from raamsim.runs.snapshot import Point, Position, SettingValue, Snapshot
from raamsim.runs.sweep_results import SweepResults
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import built_in, parse_json, scenario_from, scenario_text
from raamsim.scenario.migrations import speed_key, upgraded_answers
from raamsim.scenario.schema import FORMAT
from raamsim.tasks.scores import Count

# The signature, and then the length and name of the chunk that holds the width and height.
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_SIZE = struct.Struct(">II")


class Pin(Spec):
    """A picture in a student's report. It may come from anyone's file, so it is a PNG, which can hold no script."""

    model_config = ConfigDict(str_max_length=None)  # A picture is longer than any text.

    title: str
    note: str = ""  # The run's epoch and settings at the time.
    words: str = ""  # The student's own.
    png: str  # In base 64.

    @field_validator("png")
    @classmethod
    def _check_picture(cls, png: str) -> str:
        content = base64.b64decode(png, validate=True)
        if not content.startswith(_PNG_START) or len(content) < len(_PNG_START) + _SIZE.size:
            raise ValueError("should be a PNG picture")
        width, height = _SIZE.unpack_from(content, len(_PNG_START))
        if not 0 < width * height <= MAX_PIN_PIXELS:
            raise ValueError(f"should have from 1 to {MAX_PIN_PIXELS:,} pixels")
        return png

    @property
    def picture(self) -> bytes:
        return base64.b64decode(self.png)

    @property
    def size(self) -> tuple[int, int]:
        """The picture's width and height, in pixels."""
        return _SIZE.unpack_from(self.picture, len(_PNG_START))


class Allowance:
    """A limit on how much may be unpacked from a file of some size. The runs in a lecture share one limit."""

    def __init__(self, file_size: int) -> None:
        self._most_bytes = min(MAX_BASE_BYTES + MAX_BYTES_PER_BYTE * file_size, MAX_UNPACKED_BYTES)
        self._most_values = MAX_BASE_VALUES + MAX_VALUES_PER_BYTE * file_size
        self._bytes = self._values = 0

    def read(self, archive: zipfile.ZipFile, name: str) -> bytes:
        """Return an entry's content, or refuse it if it would pass the allowance."""
        entry = archive.getinfo(name)
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UserError("this file has been packed again, in a way that raamsim doesn't read.")
        if not name.endswith(".raam"):  # What is read out of an inner run counts instead.
            self._bytes += entry.file_size
        if max(self._bytes, entry.file_size) > self._most_bytes:
            raise UserError(f"unpacked, a file of this size may be {self._most_bytes // 2**20} MB at most.")
        with archive.open(entry) as file:
            content = file.read(entry.file_size)  # Without a size, it would unpack all that there is.
        if name.endswith(".json"):
            # A value takes up to a hundred bytes once it is parsed, and each comes after one of these marks.
            self._values += sum(map(content.count, (b",", b"[", b"{")))
            if self._values > self._most_values:
                raise UserError(f"unpacked, a file of this size may hold {self._most_values:,} values at most.")
        return content


@contextmanager
def explaining_damage() -> Iterator[None]:
    """Turn whatever goes wrong in reading a zip file into a message."""
    try:
        yield
    except UserError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, KeyError, OSError) as error:
        raise UserError(f"this file is cut short or damaged ({error}).") from None


# Each is saved as an array for each layer, shaped (outputs, inputs + 2): the matrix, the bias, and who is alive.
_PARTS = "weights", "velocity", "variance"
# The fields of run.json and scenario.json that may be longer than the others. The data has limits of its own.
_LOGS = "history", "edits", "transcript"
_DATA = "corpus", "lexicons", "trained", "sweeps"


class ViewSetup(Spec):
    """How a view is set up: the keys of the choices in its lists, and any other state that it keeps."""

    options: list[str] = Field([])
    state: dict[str, JsonValue] = Field({})


class Bookmark(Spec):
    """What the window was showing, so that a run opens at the same place. Views are named by their keys."""

    item: str = ""
    route: str = ""
    step: Count | None = None
    view: str = ""
    speed: str = ""
    lesson_page: Count = 0
    is_learning: bool = False
    side: str = ""
    second_view: str = ""
    setups: dict[str, ViewSetup] = Field({})


class Report(Spec):
    """What a student has found, in words and pictures."""

    # Typing is never refused. Saving says so if a part is too long.
    model_config = ConfigDict(str_max_length=None)

    student: str = ""
    question: str = ""
    pins: list[Pin] = Field([], max_length=MAX_PINS)
    conclusion: str = ""

    @property
    def has_report(self) -> bool:
        return bool(self.question or self.pins or self.conclusion)


class Notebook(Report):
    """What a student has written and asked in one run, and where they were. An earlier release kept a report here."""

    answers: dict[str, str] = Field({})
    sweeps: list[SweepResults] = Field([], fail_fast=True)
    grammar_draft: str = ""  # Typed, but not applied yet.
    transcript: list[str] = Field([], fail_fast=True)
    bookmark: Bookmark = Bookmark()

    @property
    def work(self) -> tuple[object, ...]:
        """Everything that would be missed if the notebook weren't saved."""
        return self.student, self.answers, self.question, self.pins, self.conclusion, self.sweeps, self.grammar_draft

    @property
    def report(self) -> Report:
        return Report(student=self.student, question=self.question, pins=self.pins, conclusion=self.conclusion)

    @property
    def writings(self) -> set[tuple[str, str]]:
        return writings_in(self.model_dump())


def writings_in(notebook: dict[str, object]) -> set[tuple[str, str]]:
    """Return each answer and each part of the report that isn't blank, with its place. Any dict is accepted."""
    answers, pins = notebook.get("answers"), notebook.get("pins")
    writings = [(part, notebook.get(part, "")) for part in ("question", "conclusion")]
    if isinstance(answers, dict):
        writings += answers.items()
    if isinstance(pins, list):
        writings += [("pin", pin) for pin in pins]
    return {(place, str(text)) for place, text in writings if str(text).strip()}


class Saved(NamedTuple):
    """The contents of a .raam file."""

    snapshot: Snapshot
    notebook: Notebook


class _EarlierData(Spec):
    """Training data that an edit has replaced. A row is a structure for each column, as nested lists, and its role."""

    codes: dict[str, dict[str, str]]
    rows: list[tuple[list[list[JsonValue]], Annotated[int, Field(ge=0, le=2)]]] = Field(fail_fast=True)
    deleted: dict[str, Annotated[frozenset[str], Field(fail_fast=True)]] = Field({})


class _Past(Spec):
    """The data and the settings that the weights were trained with."""

    on_this_data: bool
    earlier_data: list[_EarlierData] = Field(max_length=10_000, fail_fast=True)
    settings: list[SettingValue]


class _Record(Spec):
    """The contents of run.json."""

    format: Literal[1, 2, 3]
    position: Position
    memory: list[float] = Field([], max_length=MEMORY_SIZE)  # What a stream's last item left for the next.
    updates: list[Count]
    history: list[Point] = Field(fail_fast=True)
    edits: list[str] = Field(fail_fast=True)
    notebook: Notebook
    trained: _Past | None = None  # Format 1 has none.


def write_run(snapshot: Snapshot, path: Path, notebook: Notebook | None = None) -> None:
    catalogue.refuse_built_in(path)
    write_atomically(path, run_bytes(snapshot, notebook))


def run_bytes(snapshot: Snapshot, notebook: Notebook | None = None) -> bytes:
    notebook, corpus, network = notebook or Notebook(), snapshot.scenario.corpus, snapshot.network
    if isinstance(corpus, Corpus):  # An edit of the table may have outdated a grammar's draft, and some tag values.
        sweeps = [sweep.without_deleted_tags(corpus) for sweep in notebook.sweeps]
        notebook = notebook.replace(grammar_draft="", sweeps=sweeps)
    record = {
        "format": FORMAT,
        "position": snapshot.position._asdict(),
        "updates": snapshot.learner.updates.tolist(),
        "memory": snapshot.learner.memory[: snapshot.scenario.settings.hidden].tolist(),
        "history": [point._asdict() for point in snapshot.history],
        "edits": snapshot.edits,
        "notebook": notebook.model_dump(),
        "trained": {
            "on_this_data": len(snapshot.earlier_data) < len(network.learned_from),
            "earlier_data": [_redacted(data, network) for data in snapshot.earlier_data],
            "settings": sorted(snapshot.settings_used, key=repr),
        },
    }
    check_sizes(record)
    check_sizes(snapshot.scenario.model_dump(mode="json", exclude=set(_DATA)))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("run.json", json.dumps(record))
        archive.writestr("scenario.json", scenario_text(snapshot.scenario))
        for part in _PARTS:
            weights: Weights = getattr(snapshot.learner, part)
            for layer in weights.layout.layers:
                columns = weights.matrix(layer), weights.bias(layer), weights.alive(layer)
                array = io.BytesIO()
                np.save(array, np.ascontiguousarray(np.column_stack(columns), "<f4"))
                archive.writestr(f"{part}/{layer.index}.npy", array.getvalue(), zipfile.ZIP_STORED)
    return content.getvalue()


def read_run(content: bytes, allowance: Allowance | None = None) -> Saved:
    """Read a .raam file's content. For a run inside a lecture, `allowance` is that of the lecture's file."""
    allowance = allowance or Allowance(len(content))
    with explaining_damage(), open_zip(content) as archive:

        def entry(name: str) -> bytes:
            if name not in archive.namelist():
                raise UserError(f"this is not a saved run: it holds no {name}.")
            return allowance.read(archive, name)

        record_content, scenario_content = parse_json(entry("run.json")), parse_json(entry("scenario.json"))
        check_sizes(record_content)
        check_sizes(scenario_content)
        with explain():
            record = _Record.model_validate(record_content)
        blank = Snapshot.untrained(scenario_from(scenario_content))
        network, position = blank.network, record.position
        weights, velocity, variance = (_read_weights(entry, part, network.layout) for part in _PARTS)
        if record.format < 3 and position.cursor and position.stage < len(network.recipe.stages):
            # Before format 3, an epoch of a stream of words had another number of items.
            position = position._replace(cursor=position.cursor % max(len(network.epoch_rows(position.stage)), 1))
        stages = [position.stage, *(point.stage for point in record.history)]
        has_same_parts = len(record.updates) == len(network.layout.layers) and max(stages) < len(network.recipe.stages)
        if not has_same_parts or (position.cursor and position.cursor >= len(network.epoch_rows(position.stage))):
            raise UserError("run.json: the state of training doesn't fit the scenario.")
        learner = Learner(weights, velocity, variance, np.array(record.updates, np.int64))
        learner.memory[: len(record.memory)] = np.clip(record.memory, -1, 1)
        history, edits = tuple(record.history), tuple(record.edits)
        snapshot = Snapshot(blank.scenario, network.with_weights(weights), learner, position, history, edits)
        if record.trained:
            snapshot = _with_past(snapshot, record.trained)
        elif position.presentations:
            snapshot = snapshot.having_learned(learner)
        notebook = record.notebook
        answers = upgraded_answers(notebook.answers, scenario_content)
        bookmark = notebook.bookmark.replace(speed=speed_key(notebook.bookmark.speed))
        return Saved(snapshot, notebook.replace(answers=answers, bookmark=bookmark))


def check_sizes(fields: dict[str, Any]) -> None:
    """Refuse a part of a run that is too long for the window to show. Saving checks too, so what is saved opens."""
    for name, value in fields.items():
        if name == "pins" and isinstance(value, list):
            value = [pin | {"png": ""} if isinstance(pin, dict) else pin for pin in value]
        most = MAX_LOG_BYTES if name in _LOGS else MAX_PART_BYTES
        if name == "notebook" and isinstance(value, dict):
            check_sizes({key: part for key, part in value.items() if key != "notebook"})
        elif name == "sweeps" and isinstance(value, list) and len(value) > MAX_SWEEPS:
            raise UserError(f"a run may keep {MAX_SWEEPS:,} sweeps at most.")
        elif name not in _DATA and len(json.dumps(value, ensure_ascii=False)) > most:
            raise UserError(f"a run's {excerpt(name)} may be {most // 2**20} MB at most.")


def _read_weights(entry: Callable[[str], bytes], part: str, layout: Layout) -> Weights:
    """Read an array for each layer. Its header is checked before any memory is taken for it."""
    weights = Weights(layout)
    for layer in layout.layers:
        name, wanted = f"{part}/{layer.index}.npy", (layer.outputs, layer.inputs + 2)
        file = io.BytesIO(entry(name))
        np.lib.format.read_magic(file)
        shape, is_fortran, kind = np.lib.format.read_array_header_1_0(file)
        if shape != wanted or is_fortran or kind != "<f4":
            raise UserError(f'{name}: "{layer.name}" needs {wanted} float32 values, not {shape} {kind}.')
        array = np.frombuffer(file.read(), "<f4").reshape(wanted)
        if not np.isfinite(array).all():
            raise UserError(f"{name}: some values are not finite.")
        weights.set_matrix(layer, array[:, :-2])
        weights.set_bias(layer, array[:, -2])
        weights.set_alive(layer, (array[:, -1] != 0).astype(np.float32))
    return weights


def _redacted(data: TrainingData, network: Network) -> dict[str, object]:
    """Return earlier training data as a file holds it, without the text of what has been deleted since."""

    def redact() -> dict[str, object]:
        present = set(zip(*network.dataset.structures.values(), strict=True))
        rest = data.redacted(present, network.training_data.codes)
        deleted = {kind: sorted(fingerprints) for kind, fingerprints in rest.deleted.items()}
        return {"codes": rest.codes, "rows": sorted(rest.rows, key=repr), "deleted": deleted}

    return network.cached(("redacted", data), redact)  # A recovery copy asks every ten seconds.


def _with_past(snapshot: Snapshot, past: _Past) -> Snapshot:
    network = snapshot.network
    learned_from = []
    columns = list(network.dataset.structures)
    for data in past.earlier_data:
        if list(data.codes) != columns or any(len(cells) != len(columns) for cells, _ in data.rows):
            raise UserError("run.json: the earlier training data doesn't fit the scenario.")
        rows = ((tuple(map(_structure, cells)), role) for cells, role in data.rows)
        learned_from.append(replace(TrainingData.of(data.codes, rows), deleted=data.deleted))
    if past.on_this_data:
        learned_from.append(network.training_data)
    network.learned_from = tuple(learned_from)
    used = frozenset((name, value) for name, value in past.settings if name in SETTINGS)
    return replace(snapshot, settings_used=used)


def _structure(children: list[JsonValue]) -> Structure:
    return tuple(_structure(child) if isinstance(child, list) else str(child) for child in children)


def open_any(source: str | PathLike[str]) -> Saved:
    """Open a built-in scenario, a scenario file or a saved run. A scenario gives an untrained run."""
    if source in catalogue.names():
        return Saved(Snapshot.untrained(built_in(str(source))), Notebook())
    path = Path(source)
    with naming(path):
        if not path.exists():
            close = difflib.get_close_matches(str(source), catalogue.names(), n=1)
            hint = f'Did you mean "{close[0]}"?' if close else "`raamsim list` shows those."
            raise UserError(f"there is no such file, and no such built-in scenario. {hint}")
        content = read_bytes(path)
        is_archive = content.startswith(b"PK")
        suffix = path.suffix.lower()
        if suffix == ".raam" and not is_archive and not content.lstrip().startswith(b"{"):
            raise UserError("this is not a saved run, or it is cut short.")
        # For a .json file that is not one, the JSON reader can point to the line.
        if is_archive or suffix != ".json":
            require_kind(content, FileKind.RUN, FileKind.SCENARIO)
        if is_archive:
            return read_run(content)
        return Saved(Snapshot.untrained(scenario_from(parse_json(content))), Notebook())
