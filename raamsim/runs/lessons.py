"""Lessons: Markdown, cut into steps at its "##" headings, with live figures filled in."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from raamsim.analysis.scores import SAMPLE, baseline, scores
from raamsim.data.text import percent
from raamsim.models.registry import measure
from raamsim.runs.results import number_text
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.schema import Scenario
from raamsim.tasks.scores import share

_FIGURE = re.compile(r"\{\{\s*([^{}]+?)\s*\}\}")
_LINK = re.compile(r"\[([^]]*)\]\((<[^>]*>|[^)]*)\)")
_SILENT_LINK = re.compile(r"\[\]\((?:<([a-z]+):([^>\n]*)>|([a-z]+):([^)\n]*))\)")
_ACTION = re.compile(r"(?:^|\n\n)\[([^]\n]+)\]\((<[^>\n]*>|[^)\n]*)\)(?=\n\n|$)")
_QUESTIONS_MARK = "{questions}"
_PAGE_HEADING = re.compile(r"^(?:## +|#+ +(?=.*\{questions\}))(.+?)\s*$", re.MULTILINE)
_SEEDS = 1_000_000_000
_MARKUP = re.compile(r"[\\`*_\[\]<>&#!{}~|]")


class LessonStep(NamedTuple):
    """One page of a lesson. `exercises` has its questions, if its heading is "Exercises" or has the mark for them.

    `set_up` has the verb and the rest of each link that has no text. These are followed when the page is turned to.
    """

    title: str
    text: str
    exercises: list[str]
    set_up: Sequence[tuple[str, str]] = ()

    def parts(self) -> list[tuple[str, str]]:
        """Split the text into prose and buttons. A paragraph that is only a link is a button, and has a target."""
        pieces = _ACTION.split(self.text)
        parts = [(pieces[0], "")]
        for words, target, prose in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            parts += [(words, target.strip("<>")), (prose, "")]
        return [(text, target) for text, target in parts if text.strip()]


def lesson_steps(scenario: Scenario) -> list[LessonStep]:
    """Return the pages of a scenario's lesson. A scenario with no lesson gets one page that describes it."""
    preamble, *pieces = _PAGE_HEADING.split(scenario.lesson)
    steps = [_step(title, text) for title, text in zip(pieces[::2], pieces[1::2], strict=True)]
    preamble = re.sub(r"^# .*$", "", preamble, flags=re.MULTILINE).strip()
    if not steps and not preamble:
        paragraphs = [
            as_text(scenario.about),
            "Train the network. Then type an input in the box at the bottom of the window.",
            "[Train](do:finish)",
            background(scenario),
        ]
        if scenario.question:
            paragraphs.insert(0, f"**{as_text(scenario.question)}**")
        preamble = "\n\n".join(paragraphs)
    if preamble:
        steps.insert(0, LessonStep(scenario.title or scenario.name, preamble, []))
    return steps


def questions_in(scenario: Scenario, answers: Iterable[str]) -> list[str]:
    """Return the lesson's exercises, and then any other questions that were answered."""
    exercises = [question for step in lesson_steps(scenario) for question in step.exercises]
    return list(dict.fromkeys([*exercises, *answers]))


def folded(text: str) -> str:
    """Return a text in a form that ignores capitals, extra spaces, and how its accents were typed."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def seed_for(name: str) -> int:
    """Return a student's own seed. It must never change, or a marker could not make their result again."""
    return int.from_bytes(hashlib.sha256(folded(name).encode(errors="replace")).digest()) % _SEEDS


def background(scenario: Scenario) -> str:
    """Return Markdown that gives a scenario's source, and says which parts are ours rather than the paper's."""
    paragraphs = [f"*{as_text(scenario.source)}*"] if scenario.source else []
    if scenario.ours:
        paragraphs.append("**Our reconstruction, not the paper's:**")
        paragraphs.append("\n".join(f"- {as_text(line)}" for line in scenario.ours))
    return "\n\n".join(paragraphs)


def as_text(text: str) -> str:
    """Escape a text, so that Markdown shows it exactly as it is."""
    return _MARKUP.sub(lambda mark: f"\\{mark.group()}", text)


def plain_text(markdown: str) -> str:
    """Return Markdown without its bold type and the targets of its links."""
    return _LINK.sub(r"\1", markdown).replace("**", "")


def with_figures(text: str, snapshot: Snapshot, is_training: bool = False, missing: str = "(none in this run)") -> str:
    """Replace each {{name}} in a text with its present value, in bold."""
    return _FIGURE.sub(lambda match: f"**{figure_text(match[1], snapshot, is_training, missing)}**", text)


def figure_text(name: str, snapshot: Snapshot, is_training: bool = False, missing: str = "(none in this run)") -> str:
    """Write the value of a score, a measurement, a setting, `epoch`, or a score after `paper.` or `baseline.`.

    A score is a count, such as "3 of 4". If its name starts with `percent.`, it is a percentage.
    """
    is_percent, name = name.startswith("percent."), name.removeprefix("percent.")
    network, position = snapshot.network, snapshot.position
    counts = {"epoch": position.epoch, "presentations": position.presentations}
    if name in counts or name in snapshot.scenario.kind.declared:
        value = counts[name] if name in counts else snapshot.scenario.value(name)
        return f"{value:,}" if name in counts else "as scheduled" if value is None else str(value)
    if name.startswith("paper."):
        found = snapshot.scenario.paper_scores.get(name.removeprefix("paper."))
        if found and not snapshot.scenario.comparable_paper_scores:
            return f"{found[0]:,} of {found[1]:,} in a different test"
    elif name.startswith("baseline."):
        found = baseline(network, SAMPLE if is_training else None).get(name.removeprefix("baseline."))
    elif is_training and snapshot.history:
        found = snapshot.history[-1].scores.get(name)
    else:
        found = scores(network, SAMPLE if is_training else None).get(name)
    if found:
        return percent(share(found)) if is_percent else f"{found[0]:,} of {found[1]:,}"
    if is_training:
        return "…"
    measured = network.cached_for_weights("measurements", lambda: measure(network, snapshot.scenario.corpus))
    return number_text(measured[name]) if name in measured else missing


def without_figures(text: str) -> str:
    return _FIGURE.sub("…", text)


def _step(title: str, text: str) -> LessonStep:
    # A link is written either in angle brackets or without them.
    set_up = [(link[1] or link[3], link[2] or link[4] or "") for link in _SILENT_LINK.finditer(text)]
    text = _SILENT_LINK.sub("", text)
    if title.casefold() != "exercises" and _QUESTIONS_MARK not in title:
        return LessonStep(title, text.strip(), [], set_up)
    introduction, *questions = re.split(r"^\d+[.)] +", text, flags=re.MULTILINE)
    if _QUESTIONS_MARK in title:
        title = title.replace(_QUESTIONS_MARK, "").strip()
        if not questions:  # With no numbers, they are the paragraphs that ask something, or else the last.
            paragraphs = introduction.strip().split("\n\n")
            questions = [text for text in paragraphs if "?" in text] or [paragraphs[-1] or title]
            introduction = "\n\n".join(text for text in paragraphs if text not in questions)
    return LessonStep(title, introduction.strip(), [" ".join(question.split()) for question in questions], set_up)
