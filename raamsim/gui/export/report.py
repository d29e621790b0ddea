"""A report in one HTML file, for a student to hand in."""

from __future__ import annotations

import base64
import datetime
import re
from collections.abc import Iterable, Sequence
from html import escape
from importlib.metadata import version

from PySide6.QtWidgets import QLineEdit, QWidget

from raamsim.analysis.scores import describe as score_title
from raamsim.analysis.scores import scores
from raamsim.data.files import write_atomically
from raamsim.data.text import counted
from raamsim.gui.documents.document import Document
from raamsim.gui.export import figures
from raamsim.gui.views.registry import views_for
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import check, column, describe, label, row
from raamsim.gui.widgets.keys import with_keys
from raamsim.gui.widgets.replacing import REPORT_TITLE
from raamsim.runs.lessons import lesson_steps, with_figures

_USUAL_FIGURES = "curves", "map", "network"
_STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; max-width: 56em; margin: 2em auto; padding: 0 1em; }
table { border-collapse: collapse; } td, th { padding: 2px 16px 2px 0; text-align: left; }
th { border-bottom: 1px solid #999; } img { max-width: 100%; } figure { margin: 1em 0; }
.notice { padding: .5em 1em; background: #fff3c4; }
blockquote { white-space: pre-wrap; margin: 0 0 1em; padding: .5em 1em; background: #f1f3f7; }
"""


def export_report(parent: QWidget, documents: dict[str, Document], current: Document) -> None:
    name = QLineEdit(current.notebook.student)
    describe(name, "Your name")
    runs = {
        title: check(title, "Include this run", lambda: None, own is current or bool(own.notebook.answers))
        for title, own in documents.items()
    }
    views = {
        key: kind for own in documents.values() for key, kind in views_for(own.scenario).items() if key != "scores"
    }
    pictures = {key: check(kind.title, kind.tip, lambda: None, key in _USUAL_FIGURES) for key, kind in views.items()}
    boxes = list(pictures.values())
    lists = (
        column(label("Runs", "heading"), *runs.values(), None),
        column(label("Figures", "heading"), *boxes[::2], None),
        column(" ", *boxes[1::2], None),
    )
    if not dialogs.fill_in(parent, "Export report", column(row("Your name", name), row(*lists))):
        return
    student = name.text().strip()
    chosen = {title: documents[title] for title, box in runs.items() if box.isChecked()}
    keys = [key for key, box in pictures.items() if box.isChecked()]
    current.write_down(student=student)
    if path := dialogs.file_to_save(parent, "Export report", f"{student} report".strip(), {".html": "Web page"}):
        write_atomically(path, report_html(student, chosen, keys).encode())


def report_html(student: str, documents: dict[str, Document], figure_keys: Sequence[str]) -> str:
    title = escape(f"{REPORT_TITLE}{student or 'no name given'}")
    head = f'<head><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style></head>'
    made = f"<p>{datetime.date.today():%d %B %Y}, raamsim {version('raamsim')}</p>"
    sections = (part for name, own in documents.items() for part in _section(name, own, figure_keys))
    return "\n".join(
        ['<!DOCTYPE html>\n<html lang="en">', head, f"<body><h1>{title}</h1>", made, *sections, "</body></html>\n"]
    )


def _section(name: str, document: Document, figure_keys: Sequence[str]) -> Iterable[str]:
    document.pause()
    snapshot, scenario, answers = document.snapshot, document.scenario, document.notebook.answers
    yield f"<h2>{escape(name)}</h2>"
    yield f"<p>{escape(scenario.title)}. Trained for {counted(snapshot.position.epoch, 'epoch')}.</p>"
    questions = [question for step in lesson_steps(scenario) for question in step.exercises]
    for number, question in enumerate(dict.fromkeys([*questions, *answers]), 1):
        plain = re.sub(r"\[([^]]*)\]\((<[^>]*>|[^)]*)\)", r"\1", with_figures(with_keys(question), snapshot)).replace(
            "**", ""
        )
        yield f"<p><b>{number}.</b> {escape(plain)}</p>"
        yield f"<blockquote>{escape(answers.get(question) or '(no answer)')}</blockquote>"
    found = [
        (
            score_title(n),
            f"{s[0]} of {s[1]}",
            "{} of {}".format(*p) if (p := scenario.comparable_paper_scores.get(n)) else "",
        )
        for n, s in scores(snapshot.network).items()
    ]
    yield from _notice(snapshot.outdated_notice)
    yield _table("Scores", ("Score", "This run", "The paper"), found)
    values = ((str(s.field.title), scenario.value(s.name)) for s in scenario.applicable_settings())
    settings = [("Recipe", scenario.recipe), *((title, "as scheduled" if v is None else v) for title, v in values)]
    yield from _notice(snapshot.other_settings_notice)
    yield _table("Settings", ("Setting", "Value"), settings)
    yield _table("Lesions and edits by hand", (), [(edit,) for edit in snapshot.edits] or [("None.",)])
    yield _table("Console", (), [(line,) for line in document.notebook.transcript] or [("Nothing was asked.",)])
    for key in (key for key in figure_keys if key in views_for(scenario)):
        view = figures.unseen_view(document, key, (860, 480))
        data = base64.b64encode(figures.encoded(view, ".png")).decode()
        yield f"<figure><figcaption><b>{escape(view.title)}</b></figcaption>"
        yield f'<img alt="{escape(view.tip)}" src="data:image/png;base64,{data}"></figure>'
        view.deleteLater()


def _notice(text: str) -> Iterable[str]:
    if text:
        yield f'<p class="notice">{escape(text)}</p>'


def _table(title: str, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [f"<tr>{''.join(f'<th>{heading}</th>' for heading in headings)}</tr>"] * bool(headings)
    lines += [f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in cells)}</tr>" for cells in rows]
    return f"<h3>{title}</h3><table>{''.join(lines)}</table>"
