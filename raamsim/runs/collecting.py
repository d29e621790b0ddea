"""One table from a folder of hand-ins, with a row for each saved run."""

import csv
import os
import threading
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from raamsim.analysis.scores import SAMPLE, scores, work_per_row
from raamsim.data.files import naming, open_zip, read_bytes
from raamsim.data.spreadsheets import has_first_headings, names_table, write_table
from raamsim.data.text import counted, excerpt, legible
from raamsim.errors import UserError
from raamsim.interruption import interrupted_by
from raamsim.models.registry import SETTINGS
from raamsim.runs.lessons import plain_text, questions_in, without_figures
from raamsim.runs.outputs import check_table
from raamsim.runs.runfile import Saved, explaining_damage, read_run

Row = dict[str, object]

# The columns come in this order: these, the answers, the report, the scores, the training, and the settings.
_FIRST = "file", "name", "scenario", "problem"
_ANSWER = "answer: "
_REPORT = "question", "figures", "conclusion"
_SCORE_PARTS = " right", " total"
_TRAINING = "epochs trained", "items", "held out", "edits by hand", "notices", "recipe"
_SYSTEM_FILES = "__macosx", "thumbs.db", "desktop.ini"
_MOST_WORK = 20_000_000_000  # Multiplications to score one run in full: about two seconds.
_LONGEST_CELL = 30_000  # A workbook's cell holds little more.


class Collected(NamedTuple):
    """A table of hand-ins. Every row has the same keys. Unreadable files come last, each with its `problem`."""

    rows: list[Row]

    @property
    def problems(self) -> list[str]:
        return [f"{row['file']}: {row['problem']}" for row in self.rows if row["problem"]]

    @property
    def summary(self) -> str:
        unread = len(self.problems)
        text = f"Collected {counted(len(self.rows) - unread, 'run')}."
        return f"{text} {counted(unread, 'file')} couldn't be read." if unread else text

    def write(self, path: Path) -> None:
        write_table(path, [list(self.rows[0]), *([_fitting(cell) for cell in row.values()] for row in self.rows)])


def collect_folder(
    folder: Path, progress: Callable[[int, int], object] | None = None, stop: threading.Event | None = None
) -> Collected:
    """Read and score every run in a folder. `progress` is told how many files are done, and how many there are."""
    paths, stop = _files_in(folder), stop or threading.Event()
    rows = []
    for done, path in enumerate(paths):
        if progress:
            progress(done, len(paths))
        with interrupted_by(stop):
            rows.append({"file": legible(path.relative_to(folder).as_posix())} | _read_row(path))
        if stop.is_set():
            raise UserError("Collecting was cancelled.")
    rows.sort(key=lambda row: "problem" in row)
    headings = sorted(dict.fromkeys([*_FIRST, *(heading for row in rows for heading in row)]), key=_place)
    return Collected([{heading: row.get(heading) for heading in headings} for row in rows])


def check_destination(path: Path) -> None:
    """Refuse a path for the table, unless it is free or holds an earlier table with no added column."""
    if not names_table(path):
        raise UserError(f"{path}: the name should end in .csv or .xlsx.")
    check_table(path, _FIRST)
    # A workbook that a spreadsheet has saved is refused already.
    if path.suffix.lower() == ".csv" and path.exists():
        with naming(path), path.open(encoding="utf-8-sig", errors="replace", newline="") as file, suppress(csv.Error):
            for heading in next(csv.reader(file), []):
                if _place(heading) < 0:
                    raise UserError(f"this table has gained a column, {excerpt(heading)}. Choose another name.")


def _files_in(folder: Path) -> list[Path]:
    """List a folder's files, and any folders in it that can't be entered, so that the table names those too."""
    errors: list[OSError] = []
    paths = []
    with naming(folder):
        if not folder.is_dir():
            raise UserError("this is not a folder. Unpack the hand-ins into one first.")
        for parent, folders, files in os.walk(folder, onerror=errors.append):
            folders[:] = [name for name in folders if not _is_system_file(name)]
            links = [name for name in folders if Path(parent, name).is_symlink()]
            paths += [Path(parent, name) for name in files + links if not _is_system_file(name)]
        paths = [path for path in paths if not _is_collection(path)] + [Path(error.filename) for error in errors]
        if not paths:
            raise UserError("this folder holds no hand-ins.")
    return sorted(paths, key=lambda path: str(path).casefold())


def _is_system_file(name: str) -> bool:
    return name.startswith((".", "~$")) or name.casefold() in _SYSTEM_FILES


def _is_collection(path: Path) -> bool:
    with suppress(OSError, UserError):
        return names_table(path) and path.is_file() and has_first_headings(read_bytes(path), _FIRST)
    return False


def _read_row(path: Path) -> Row:
    try:
        return _row(_read(path))
    except OSError as error:
        return {"problem": f"{error.strerror or error}."}
    except UserError as error:
        return {"problem": legible(" ".join(str(error).split()))}
    except Exception as error:  # One odd file must not cost a marker all the others.
        return {"problem": legible(f"raamsim failed on this file ({error!r}).")}


def _read(path: Path) -> Saved:
    """Read a saved run. It is recognised by its content, because learning platforms rename files."""
    if path.is_dir():
        raise UserError("this is a link to a folder, or a folder that can't be entered.")
    if not path.is_file():
        raise UserError("this is not an ordinary file.")
    suffix = path.suffix.lower()
    if suffix != ".raam" and not zipfile.is_zipfile(path):
        kinds = {".html": "a web page, ", ".json": "a scenario at most, "}
        raise UserError(f"this is {kinds.get(suffix, '')}not a saved run.")
    content = read_bytes(path)
    if suffix == ".zip":
        with explaining_damage(), open_zip(content) as archive:
            if "run.json" not in archive.namelist():
                raise UserError("this is an archive, not a saved run. Unpack it, and collect again.")
    return read_run(content)


def _row(saved: Saved) -> Row:
    snapshot, notebook = saved
    scenario, dataset = snapshot.scenario, snapshot.network.dataset
    row: Row = {"name": notebook.student, "scenario": scenario.name}
    for question in questions_in(scenario, notebook.answers):
        heading = _ANSWER + plain_text(without_figures(question))
        # Two questions may differ only in their figures.
        row[heading] = "\n".join(filter(None, [str(row.get(heading, "")), notebook.answers.get(question)]))
    figures = [f"{number}. {pin.title}: {pin.words}" for number, pin in enumerate(notebook.pins, 1)]
    row |= zip(_REPORT, [notebook.question, "\n".join(figures), notebook.conclusion], strict=True)
    is_large = len(dataset) > 2 * SAMPLE and len(dataset) * work_per_row(snapshot.network) > _MOST_WORK
    for name, score in scores(snapshot.network, SAMPLE if is_large else None).items():
        row |= zip([name + part for part in _SCORE_PARTS], score, strict=True)
    sampled = "The scores are of a fixed sample. Open the run to score every item." if is_large else ""
    remarks = [snapshot.outdated_notice, snapshot.other_settings_notice, *snapshot.split_notices, sampled]
    notices = " ".join(filter(None, remarks))
    counts = snapshot.position.epoch, len(dataset), int(dataset.held_out.sum())
    row |= zip(_TRAINING, [*counts, "\n".join(snapshot.edits), notices, scenario.recipe], strict=True)
    return row | {setting.name: scenario.value(setting.name) for setting in scenario.applicable_settings()}


def _place(heading: str) -> int:
    """Return the number of a column's group, or -1 if no table of hand-ins has such a column."""
    is_score = heading.startswith(("train.", "test.", "confluence ")) and heading.endswith(_SCORE_PARTS)
    is_in_group = [
        heading in _FIRST,
        heading.startswith(_ANSWER),
        heading in _REPORT,
        is_score and heading.count(".") < 2,  # The sums, before each route's own.
        is_score,
        heading in _TRAINING,
        heading in SETTINGS,
    ]
    return is_in_group.index(True) if any(is_in_group) else -1


def _fitting(cell: object) -> object:
    if isinstance(cell, str) and len(cell) > _LONGEST_CELL:
        return f"{cell[:_LONGEST_CELL]}… (cut short: see the run)"
    return cell
