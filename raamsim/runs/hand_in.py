"""A hand-in: a student's report and runs, as one web page that also carries them as a zip for raamsim to read."""

import base64
import datetime
import io
import json
import quopri
import re
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

import jinja2

from raamsim.analysis.scores import scores
from raamsim.data.files import naming, open_zip, read_bytes, write_atomically
from raamsim.data.spec import Spec, explain
from raamsim.data.text import counted
from raamsim.errors import UserError
from raamsim.runs.lessons import plain_text, questions_in, seed_for, with_figures
from raamsim.runs.results import held_out_text, items_text
from raamsim.runs.runfile import Allowance, Report, Saved, check_sizes, explaining_damage, read_run, run_bytes
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import parse_json
from raamsim.tasks.scores import score_title

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(catalogue.RESOURCES),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals.update(items_text=items_text, held_out_text=held_out_text, scores=scores, score_title=score_title)
TEMPLATES.globals.update(counted=counted, questions_in=questions_in, plain_text=plain_text, with_figures=with_figures)
PAGE_SUFFIXES = ".html", ".htm", ".mhtml"
# A student's words can't imitate this, as every "<" in them is escaped.
_PACKED = re.compile(rb'<pre id="?raamsim-hand-in\b[^>]*>([^<]*)')


class _Contents(Spec):
    """The contents of hand-in.json. The zip has a saved run for each title, from 0.raam on."""

    format: Literal[1]
    report: Report
    titles: list[str]


class HandIn(NamedTuple):
    """A report, and the runs that go with it, each with its title."""

    report: Report
    runs: tuple[tuple[str, Saved], ...] = ()

    def answers(self) -> dict[tuple[str, str], str]:
        """Return each answer, or "", under its run's title and its question. Duplicates use the first run's title."""
        found: dict[tuple[str, str], list[str]] = {}
        titles: dict[str, str] = {}
        for title, (snapshot, notebook) in self.runs:
            lesson = titles.setdefault(snapshot.scenario.name, title)
            for question in questions_in(snapshot.scenario, notebook.answers):
                found.setdefault((lesson, question), []).append(notebook.answers.get(question, ""))
        return {key: "\n".join(filter(str.strip, dict.fromkeys(texts))) for key, texts in found.items()}

    def flags(self) -> list[str]:
        """State what is missing. The student sees these sentences before the marker does."""
        name, answers = self.report.student.strip(), self.answers()
        flags = [] if name else ["No name is given."]
        # Each lesson is counted apart, as the teacher may have set only one of them.
        for lesson in dict.fromkeys(lesson for lesson, _ in answers):
            texts = [text for (other, _), text in answers.items() if other == lesson]
            if "" in texts:
                flags.append(f"No answer to {texts.count('')} of {counted(len(texts), 'question')} in “{lesson}”.")
        for title, (snapshot, _) in self.runs:
            seed = snapshot.scenario.settings.seed
            if not snapshot.position.presentations:
                flags.append(f"The network of “{title}” is untrained.")
            if name and snapshot.scenario.seed_from_name and seed != seed_for(name):
                flags.append(f"“{title}” has seed {seed}, and the name gives seed {seed_for(name)}.")
        return flags

    def page(self, font: bytes = b"") -> str:
        """Fill in resources/report.html, which escapes all that it is given. `font` is a WOFF file."""
        return TEMPLATES.get_template("report.html").render(
            report=self.report,
            runs=self.runs,
            answers=self.answers(),
            made=f"{datetime.date.today():%d %B %Y}, raamsim {version('raamsim')}",
            font=base64.b64encode(font).decode(),
            packed=base64.encodebytes(self._packed()).decode(),
        )

    def write(self, path: Path, font: bytes = b"") -> None:
        write_atomically(path, self.page(font).encode(errors="replace"))

    def _packed(self) -> bytes:
        contents = _Contents(format=1, report=self.report, titles=[title for title, _ in self.runs]).model_dump()
        check_sizes(contents["report"])
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr("hand-in.json", json.dumps(contents), zipfile.ZIP_DEFLATED, compresslevel=1)
            for number, (_, (snapshot, notebook)) in enumerate(self.runs):
                # A report that was saved in the run may hold what the student has deleted since.
                archive.writestr(f"{number}.raam", run_bytes(snapshot, notebook.replace(**dict(Report()))))
        return content.getvalue()


def open_hand_in(path: Path) -> HandIn:
    with naming(path):
        return read_hand_in(read_bytes(path))


def read_hand_in(content: bytes) -> HandIn:
    """Read the zip in a hand-in. Nothing else on the page is used, so a browser may have saved it again."""
    content = content.replace(b"\0", b"")  # It may have become UTF-16.
    if b"<pre id=3D" in content:  # A browser's "single file" is encoded like an email.
        content = quopri.decodestring(content)
    packed = _PACKED.search(content)
    if not packed and b"<title>raamsim report" in content:
        raise UserError("this report holds no runs: it is cut short, or from an older raamsim. Ask for it again.")
    if not packed:
        raise UserError("this is not a saved run or a hand-in.")
    allowance = Allowance(len(content))
    with explaining_damage(), open_zip(base64.b64decode(packed[1])) as archive:
        with explain():
            contents = _Contents.model_validate(parse_json(allowance.read(archive, "hand-in.json")))
        check_sizes(contents.report.model_dump())
        runs = [read_run(allowance.read(archive, f"{at}.raam"), allowance) for at in range(len(contents.titles))]
    return HandIn(contents.report, tuple(zip(contents.titles, runs, strict=True)))
