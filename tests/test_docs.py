import json
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from matrices import case

import raamsim
from raamsim import limits
from raamsim.runs.lessons import lesson_steps, with_figures
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import built_in

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
SLOW_PAGES = "exercises", "command-line", "own-data", "python"
BLOCK = re.compile(r"^```(sh|python|json|csv|markdown)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


def has_heading(page, anchor):
    """Say whether a link's anchor, if it has one, names a heading of the page."""
    if not anchor:
        return True
    headings = re.findall(r"^#+ (.+)$", text(page), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


# test_kinds.py runs the page on adding a model.
@pytest.mark.parametrize(
    "page",
    [
        case(page, is_selected=page.stem not in SLOW_PAGES, id=page.name)
        for page in PAGES
        if BLOCK.search(text(page)) and page.stem != "add-a-model"
    ],
)
@pytest.mark.long
def test_the_examples_run(page, tmp_path, monkeypatch, one_core):
    monkeypatch.chdir(tmp_path)
    for kind, code in BLOCK.findall(text(page)):
        if kind == "python":
            exec(code, {})
        elif kind == "csv":
            Path("pairs.csv").write_text(code, encoding="utf-8")
        elif kind == "json":
            Path("example.json").write_text(code, encoding="utf-8")
            run = raamsim.load("example.json")
            run.train()
            assert run.ask("Good night!") == json.loads(code)["corpus"]["rows"][1][1]
        elif kind == "markdown":
            first, last = lesson_steps(built_in("stack").changed(lesson=code))
            assert "of 14" in with_figures(first.text, raamsim.load("stack").snapshot) and last.exercises
        else:
            for line in code.splitlines():
                subprocess.run([sys.executable, "-m", *shlex.split(line)], check=True, capture_output=True)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    links = re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text(page))
    targets = [(page.parent / name if name else page, anchor) for name, anchor in links]
    assert [(path, anchor) for path, anchor in targets if not path.exists() or not has_heading(path, anchor)] == []


def test_the_manual_has_at_most_fifteen_pages():
    assert len(list((ROOT / "docs").glob("*.md"))) <= 15


def test_the_generated_pages_are_up_to_date():
    for name, content in runpy.run_path(str(ROOT / "docs/generate.py"))["generated_text"]().items():
        assert text(f"docs/{name}") == content, "Run docs/generate.py."


def test_the_answer_key_has_an_answer_for_each_exercise():
    key = text("docs/exercises.md").partition("## Answers to the lessons")[2]
    sections = dict(re.findall(r"^### (.+)\n((?:(?!### ).*\n)*)", key, re.MULTILINE))
    for topic in catalogue.topics():
        exercises = lesson_steps(built_in(topic["scenarios"][0]))[-1].exercises
        assert len(re.findall(r"^\d\. ", sections[topic["title"]], re.MULTILINE)) == len(exercises)


def test_the_stated_limits_are_the_real_ones():
    names_by_row = {
        "Items": ["ITEMS"],
        "Words in a lexicon, and units in a code": ["WORDS", "CODE_WIDTH"],
        "Words in a sentence": ["SENTENCE_WORDS"],
        "A tree's words, depth and valence": ["TREE_WORDS", "TREE_DEPTH", "VALENCE"],
        "Hidden units, and so the words of Allen's network": ["HIDDEN"],
        "Ports, and weights": ["PORTS", "WEIGHTS"],
        "A lecture's scenes, and the pages and size of its PDF": ["SCENES", "PAGES", "PDF_BYTES"],
        "A report's pictures, and the pixels of each": ["PINS", "PIN_PIXELS"],
        "A grammar's characters": ["GRAMMAR_LETTERS"],
        "A file, and what it unpacks to": ["FILE_BYTES", "UNPACKED_BYTES"],
        "The bytes and JSON values that any run or lecture may unpack to": ["BASE_BYTES", "BASE_VALUES"],
        "The further bytes and values that it may have for each byte of its file": [
            "BYTES_PER_BYTE",
            "VALUES_PER_BYTE",
        ],
        "A run's transcript, its curves, and its list of edits": ["LOG_BYTES"],
        "Any other part of a run but its data and pictures, such as the answers": ["PART_BYTES"],
        "The characters of a text in a scenario, and the fields of a JSON object": ["TEXT_LETTERS", "FIELDS"],
        "The sweeps that a run keeps": ["SWEEPS"],
    }
    multiples = {"": 1, " million": 10**6, " MB": 2**20}
    table = text("docs/own-data.md").partition("## Limits")[2]
    stated = {}
    for what, cell in re.findall(r"^\| (.+) \| (\d.*) \|$", table, re.MULTILINE):
        figures = re.findall(r"(\d+(?:,\d{3})*)( million| MB)?", cell)
        for name, (digits, unit) in zip(names_by_row[what], figures, strict=True):
            stated[f"MAX_{name}"] = int(digits.replace(",", "")) * multiples[unit]
    assert stated == {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}


def test_the_released_manuals_engine_example_still_runs():
    runpy.run_path(str(ROOT / "tests/released_engine_example.txt"))
