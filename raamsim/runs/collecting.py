"""Collecting a folder of hand-ins for a marker, as a table with a row for each, or as one page."""

import csv
import hashlib
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from raamsim.analysis.scores import SAMPLE, scores, work_per_row
from raamsim.data.files import ZIP_START, kind_of, naming, open_zip, read_bytes, write_atomically
from raamsim.data.spreadsheets import has_first_headings, names_table, write_table
from raamsim.data.text import counted, legible, listed, percent
from raamsim.errors import UserError
from raamsim.interruption import interrupted_by
from raamsim.models.registry import SETTINGS
from raamsim.runs.hand_in import TEMPLATES, HandIn, read_hand_in
from raamsim.runs.lessons import folded, plain_text, without_figures
from raamsim.runs.outputs import SIGNATURE, check_output, check_table
from raamsim.runs.runfile import Allowance, Report, explaining_damage, read_run
from raamsim.runs.snapshot import Snapshot
from raamsim.runs.sweep_results import as_table
from raamsim.tasks.scores import score_title, share

Row = dict[str, object]

# The columns come in this order: these, the answers, the report, the scores, the training, and the settings.
_FIRST = "name", "mark", "comment", "flags", "scores", "file", "scenario", "problem"
_FORMER_FIRST = "file", "name", "scenario", "problem"  # In an earlier release.
_ANSWER = "answer: "
_REPORT = "question", "figures", "conclusion"
_SCORE_PARTS = " right", " total"
_TRAINING = "epochs trained", "items", "held out", "edits by hand", "notices", "recipe"
_LONGEST_CELL = 30_000  # A workbook's cell holds little more.
_SYSTEM_FILES = "__macosx", "thumbs.db", "desktop.ini"
_MOST_WORK = 20_000_000_000  # Multiplications to score one run in full: about two seconds.
_DEEPEST_ZIP = 2  # A student's own zip, inside the learning platform's.
_FEWEST_SAME_WORDS = 5  # Shorter answers are often the same by chance.
_MOST_NAMED = 3
_ALL_ANSWERS = "every answer"


@dataclass
class HandInRow:
    """One file that was handed in. `traits` has a phrase for each thing that another file may have too."""

    row: Row
    report: Report = field(default_factory=Report)
    flags: list[str] = field(default_factory=list)
    traits: dict[object, str] = field(default_factory=dict)


class Collected(NamedTuple):
    """The hand-ins of a folder. Unreadable files come last, each with its `problem`."""

    entries: list[HandInRow]

    @property
    def rows(self) -> list[Row]:
        """The table. Every row has the same keys."""
        found = [heading for entry in self.entries for heading in entry.row]
        headings = sorted(dict.fromkeys([*_FIRST, *found]), key=_place)
        return [{heading: entry.row.get(heading) for heading in headings} for entry in self.entries]

    @property
    def problems(self) -> list[str]:
        return [f"{row['file']}: {row['problem']}" for row in self.rows if row["problem"]]

    @property
    def summary(self) -> str:
        unread = len(self.problems)
        text = f"Collected {counted(len(self.entries) - unread, 'hand-in')}."
        return f"{text} {counted(unread, 'file')} couldn't be read." if unread else text

    def write(self, path: Path) -> None:
        """Write the table or the page, as the name's ending says."""
        rows = self.rows
        if names_table(path):
            for row in rows:
                for heading, cell in row.items():
                    if isinstance(cell, str) and len(cell) > _LONGEST_CELL:
                        row[heading] = f"{cell[:_LONGEST_CELL]}… (cut short: see the run)"
            write_table(path, as_table(rows))
            return
        questions = {heading: heading.removeprefix(_ANSWER) for heading in rows[0] if heading.startswith(_ANSWER)}
        page = TEMPLATES.get_template("marking.html").render(collected=self, questions=questions, signature=SIGNATURE)
        write_atomically(path, page.encode(errors="replace"))


def collect_folder(
    folder: Path, progress: Callable[[float], object] = lambda share: None, stop: threading.Event | None = None
) -> Collected:
    """Read and score all that a folder or a zip holds. `progress` is told what share of the files is done."""
    paths, stop = _files_in(folder), stop or threading.Event()
    entries: list[HandInRow] = []
    for done, path in enumerate(paths):
        progress(done / len(paths))
        name = path.name if path == folder else path.relative_to(folder).as_posix()
        with interrupted_by(stop):
            entries += _entries_in(legible(name), partial(_content, path))
        if stop.is_set():
            raise UserError("Collecting was cancelled.")
    if not entries:
        raise UserError(f"{folder}: this folder holds no hand-ins.")
    for entry in entries:
        entry.row["flags"] = "\n".join([*entry.flags, *_likenesses(entry, entries)])
    return Collected(sorted(entries, key=lambda entry: "problem" in entry.row))


def check_destination(path: Path, suffixes: tuple[str, ...]) -> None:
    """Refuse a path for the table or the page, unless it is free or holds an earlier one with no marks."""
    if path.suffix.lower() not in suffixes:
        raise UserError(f"{path}: the name should end in {' or '.join(suffixes)}.")
    if names_table(path) and not _is_collection(path):
        check_table(path, _FIRST)  # This refuses any workbook that a spreadsheet has saved.
    check_output(path, "table" if names_table(path) else "figure")
    if path.exists() and not (names_table(path) or _is_collection(path)):
        raise UserError(f"{path}: this is not a page of hand-ins. Choose another name.")
    if path.suffix.lower() == ".csv" and path.exists():
        with naming(path), path.open(encoding="utf-8-sig", errors="replace", newline="") as file, suppress(csv.Error):
            for row in csv.DictReader(file, restkey=""):
                if row.get("mark") or row.get("comment") or min(map(_place, row)) < 0:
                    raise UserError("this table has marks, comments or a column of yours. Choose another name.")


def _files_in(folder: Path) -> list[Path]:
    """List a folder's files, and any folders in it that can't be entered, so that the table names those too."""
    errors: list[OSError] = []
    paths = []
    with naming(folder):
        if folder.suffix.lower() == ".zip" and folder.is_file():
            return [folder]
        if not folder.is_dir():
            raise UserError("this is not a folder or a .zip file.")
        for parent, folders, files in os.walk(folder, onerror=errors.append):
            folders[:] = [name for name in folders if not _is_system_file(name)]
            links = [name for name in folders if Path(parent, name).is_symlink()]
            paths += [Path(parent, name) for name in files + links if not _is_system_file(name)]
    paths = [path for path in paths if not _is_collection(path)] + [Path(error.filename) for error in errors]
    return sorted(paths, key=lambda path: str(path).casefold())


def _is_system_file(name: str) -> bool:
    return name.startswith((".", "~$")) or name.casefold() in _SYSTEM_FILES


def _is_collection(path: Path) -> bool:
    with suppress(OSError, UserError):
        if names_table(path):
            return any(has_first_headings(_content(path), headings) for headings in (_FIRST, _FORMER_FIRST))
        return path.suffix.lower() == ".html" and b"<title>raamsim hand-ins<" in _content(path)[:1000]
    return False


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise UserError("this is a link to a folder, a folder that can't be entered, or not an ordinary file.")
    return read_bytes(path)


def _entries_in(name: str, read: Callable[[], bytes], depth: int = 0) -> Iterator[HandInRow]:
    """Yield an entry for a file, or for each file in a zip. It goes by content, as learning platforms rename files."""
    try:
        content = read()
        if not content.startswith(ZIP_START) and (b"<" in content[:1000] or not name.lower().endswith(".raam")):
            yield _entry(name, read_hand_in(content))
            return
        allowance = Allowance(len(content))
        with explaining_damage(), open_zip(content) as archive:
            names = sorted(archive.namelist(), key=str.casefold)
            is_document = kind_of(content) or "[Content_Types].xml" in names  # An office's files are zips too.
            if is_document or depth == _DEEPEST_ZIP:
                saved = read_run(content)
                yield _entry(name, HandIn(saved.notebook.report, ((saved.snapshot.scenario.name, saved),)))
                return
            files = [one for one in names if not one.endswith("/") and not any(map(_is_system_file, one.split("/")))]
            if not files:
                raise UserError("this zip holds no files.")
            for inner in files:
                yield from _entries_in(f"{name}/{legible(inner)}", partial(allowance.read, archive, inner), depth + 1)
    except OSError as error:
        yield HandInRow({"file": name, "problem": f"{error.strerror or error}."})
    except UserError as error:
        yield HandInRow({"file": name, "problem": legible(" ".join(str(error).split()))})
    except Exception as error:  # One odd file must not cost a marker all the others.
        yield HandInRow({"file": name, "problem": legible(f"raamsim failed on this file ({error!r}).")})


def _entry(file: str, hand_in: HandIn) -> HandInRow:
    report, answers = hand_in.report, hand_in.answers()
    entry = HandInRow({"file": file, "name": report.student}, report, hand_in.flags())
    for (scenario, question), answer in answers.items():
        text = plain_text(without_figures(question))
        # Two questions may differ only in their figures.
        entry.row[_ANSWER + text] = "\n".join(filter(None, [str(entry.row.get(_ANSWER + text, "")), answer]))
        if len(answer.split()) >= _FEWEST_SAME_WORDS:
            number = [key for key in answers if key[0] == scenario].index((scenario, question)) + 1
            entry.traits[text, folded(answer)] = f"answer {number} in “{scenario}”"
    if any(answers.values()):
        entry.traits[frozenset(map(folded, answers.values()))] = _ALL_ANSWERS
    for part in ("student", "conclusion"):
        if words := folded(getattr(report, part)):
            entry.traits[part, words] = "name" if part == "student" else part
    figures = [f"{number}. {pin.title}: {pin.words}" for number, pin in enumerate(report.pins, 1)]
    entry.row.update(zip(_REPORT, [report.question, "\n".join(figures), report.conclusion], strict=True))
    rows = [(title, _run_row(saved.snapshot)) for title, saved in hand_in.runs]
    for heading in dict.fromkeys(heading for _, row in rows for heading in row):
        lines = [f"{title}: {row[heading]}" for title, row in rows if row.get(heading) not in (None, "")]
        entry.row[heading] = rows[0][1][heading] if len(rows) == 1 else "\n".join(lines)
    entry.row["scenario"] = ", ".join(dict.fromkeys(str(row["scenario"]) for _, row in rows))
    for title, (snapshot, _) in hand_in.runs:
        if snapshot.position.presentations:
            weights = hashlib.sha256(snapshot.learner.weights.flat.tobytes()).digest()
            entry.traits[weights] = f"weights in “{title}” (seed {snapshot.scenario.settings.seed})"
    return entry


def _run_row(snapshot: Snapshot) -> Row:
    scenario, network, dataset = snapshot.scenario, snapshot.network, snapshot.network.dataset
    is_large = len(dataset) > 2 * SAMPLE and len(dataset) * work_per_row(network) > _MOST_WORK
    row: Row = {"scenario": scenario.name}
    sums = []
    for name, score in scores(network, SAMPLE if is_large else None).items():
        row |= zip([name + part for part in _SCORE_PARTS], score, strict=True)
        if name.count(".") == 1:
            sums.append(f"{score_title(name, network.tasks)} {percent(share(score))} ({score[0]:,} of {score[1]:,})")
    row["scores"] = "; ".join(sums) if snapshot.position.presentations else "not trained"
    sampled = "The scores are of a fixed sample. Open the run to score every item." if is_large else ""
    remarks = [snapshot.outdated_notice, snapshot.other_settings_notice, *snapshot.split_notices, sampled]
    notices = " ".join(filter(None, remarks))
    counts = snapshot.position.epoch, len(dataset), int(dataset.held_out.sum())
    row |= zip(_TRAINING, [*counts, "\n".join(snapshot.edits), notices, scenario.recipe], strict=True)
    return row | {setting.name: scenario.value(setting.name) for setting in scenario.applicable_settings()}


def _likenesses(entry: HandInRow, entries: list[HandInRow]) -> list[str]:
    """Say what a hand-in has in common with others, in a sentence for each group of them."""
    groups: dict[str, list[str]] = {}
    for other in entries:
        shared = [phrase for trait, phrase in entry.traits.items() if trait in other.traits]
        if _ALL_ANSWERS in shared:
            shared = [phrase for phrase in shared if not phrase.startswith("answer ")]
        if shared and other is not entry:
            is_named = other.report.student.strip() and "name" not in shared
            groups.setdefault(listed(shared), []).append(str(other.row["name" if is_named else "file"]))
    sentences = []
    for what, names in groups.items():
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        sentences.append(f"The same as {', '.join(names[:_MOST_NAMED])}{more}: {what}.")
    return sentences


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
