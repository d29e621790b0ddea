"""A scenario for imported data: its codes, its size and its recipes follow from the data."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import dropwhile, islice, permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from raamsim.data import codes
from raamsim.data.files import naming
from raamsim.data.lexicon import Lexicon
from raamsim.data.spec import explain
from raamsim.data.text import counted
from raamsim.data.trees import leaves, parse_tree
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported, import_file
from raamsim.importing.reading import Kind, Options
from raamsim.importing.tables import read_table
from raamsim.importing.tree_files import starts_tree
from raamsim.importing.vectors import read_code_file
from raamsim.limits import MAX_HIDDEN, MAX_WORDS
from raamsim.scenario.schema import FORMAT, Scenario

_MOST_ONE_HOT_WORDS = 64


class Architecture(NamedTuple):
    title: str
    kind: Kind
    example: str
    by_transformation: bool = False


_PAIRS = "english\tspanish\nthe dog runs\tel perro corre\nthe cat sleeps\tel gato duerme"
ARCHITECTURES = [
    Architecture("Pairs: a RAAM with a port for each column", "pairs", _PAIRS),
    Architecture("Pairs: separate RAAMs and transformation nets", "pairs", _PAIRS, True),
    Architecture("Sentences: a sequential RAAM", "sentences", "the dog runs\nthe old cat sleeps"),
    Architecture("Trees: a tree RAAM", "trees", "((the dog) runs)\n((the (old cat)) sleeps)"),
    Architecture("Questions: Allen's recurrent network", "questions", "is a robin a bird\tyes\nis a cod a bird\tno"),
]


def likely_architecture(path: Path) -> Architecture:
    """A first guess for the preview, from the top of the file."""
    with suppress(OSError, UserError):
        rows = [row.cells for row in islice(read_table(path, is_prose=True), 50)]
        paired = [cells for cells in rows if len(cells) > 1]
        # Below any title, each line of a file of trees has a bracket.
        body = list(dropwhile(lambda cells: not any(map(starts_tree, cells)), rows))
        has_brackets = [any(bracket in "".join(cells) for bracket in "()[]#") for cells in body]
        if len(body) * 2 > len(rows) and all(has_brackets):
            return ARCHITECTURES[3]
        if len(paired) * 2 <= len(rows):
            return ARCHITECTURES[2]
        has_short_answers = all(len(cells[1].split()) == 1 for cells in paired)
        is_triples = len(paired[0]) > 2 and 2 * len({cells[0] for cells in paired}) <= len(paired) + 1
        if has_short_answers and (is_triples or len(paired[-1][0].split()) > 1):
            return ARCHITECTURES[4]
    return ARCHITECTURES[0]


def imported(
    path: Path,
    options: Options,
    test_share: float = 0,
    code_files: Sequence[Path] = (),
    by_transformation: bool = False,
) -> tuple[Scenario, list[str]]:
    """The scenario, and what the user should know about how the files were read."""
    with naming(path):
        data = import_file(path, options)
        _check_code_tables(len(code_files), options.kind, data)
    lexicons, notices = [], []
    for code_file, column in zip(code_files, data.corpus.columns, strict=False):
        with naming(code_file):
            lexicon, remarks = read_code_file(code_file, _distinct(_items_words(data, column)))
        lexicons.append(lexicon)
        notices += remarks
    with naming(path):
        scenario = new_scenario(path.stem, options.kind, data, test_share, lexicons, by_transformation)
    return scenario, [*data.notices, *notices, summary(scenario)]


def new_scenario(
    name: str,
    kind: Kind,
    data: Imported,
    test_share: float = 0,
    lexicons: Sequence[Lexicon] = (),
    by_transformation: bool = False,
) -> Scenario:
    corpus = data.corpus
    _check_code_tables(len(lexicons), kind, data)
    parts = _recurrent(data) if kind == "questions" else _raam(data, lexicons, by_transformation)
    parts["settings"]["test_share"] = test_share
    name = name[:100] or "experiment"
    with explain():
        scenario = Scenario(
            format=FORMAT,
            name=name,
            title=name,
            recipe="quick",
            corpus=corpus,
            examples=corpus.cells(corpus.columns[0])[:2],
            **parts,
        ).with_enough_hidden_units()
    scenario.build()
    return scenario


def summary(scenario: Scenario) -> str:
    words = [
        f"{name}: {counted(len(own.codes), 'word')} in {counted(own.width, 'bit')}"
        for name, own in scenario.lexicons.items()
    ]
    epochs = sum(stage.epochs for stage in scenario.chosen_recipe.stages)
    return "; ".join([*words, f"{scenario.settings.hidden} hidden units", f"{epochs:,} epochs."])


def _check_code_tables(count: int, kind: Kind, data: Imported) -> None:
    if count > (0 if kind == "questions" else len(data.corpus.columns)):
        raise UserError("there are more tables of codes than there are ports to use them.")


def _items_words(data: Imported, column: str) -> list[list[str]]:
    cells = data.corpus.cells(column)
    if data.valence:
        return [leaves(parse_tree(cell, data.notation.brackets)) for cell in cells]
    return [cell.split() for cell in cells]


def _distinct(sentences: list[list[str]]) -> list[str]:
    return list(dict.fromkeys(word for sentence in sentences for word in sentence))


def _raam(data: Imported, given: Sequence[Lexicon], by_transformation: bool) -> dict[str, Any]:
    corpus, lexicons, lengths = data.corpus, {}, list[int]()
    for at, column in enumerate(corpus.columns):
        sentences = _items_words(data, column)
        words = _distinct(sentences)
        if len(words) > MAX_WORDS:
            raise UserError(f"{column} has {len(words):,} different words; the limit is {MAX_WORDS:,}.")
        is_small = len(words) <= _MOST_ONE_HOT_WORDS
        made = codes.one_hot if is_small else codes.random_sparse
        lexicons[column] = given[at] if at < len(given) else made(words)
        lengths += map(len, sentences)
    items, widest = len(corpus.rows), max(lexicon.width for lexicon in lexicons.values())
    vocabulary = max(len(lexicon.codes) for lexicon in lexicons.values())
    # A representation must hold its longest sentences, and tell many items apart.
    bits = float(np.percentile(lengths, 98)) * np.log2(vocabulary + 1)
    needed = max(32, min(bits, 12 * items**0.5 + 40) * 1.5, min(items, vocabulary * 2) ** 0.5 * 7)
    hidden = min(int(-(-max(needed, (widest + 8) * bool(data.valence)) // 16) * 16), 320)
    batch = 4 if items < 100 else 8 if items < 400 else 16 if items < 4_000 else 32
    epochs = int(np.clip(round(_updates(items) * batch / items, -1), 40, 4_000))
    rate = round(min(0.01, 0.9 / hidden), 4)
    routes = [
        {"name": f"{a}-{b}", "source": a, "target": b} | ({"via": "net", "hidden": hidden} if by_transformation else {})
        for a, b in permutations(corpus.columns, 2)
        if a == corpus.columns[0] or not data.is_one_way
    ]
    tasks = ["autoassociate", "transform"] if by_transformation else ["confluence" if routes else "autoassociate"]
    names = {"autoassociate": "RAAM", "transform": "Transformation", "confluence": "Confluence"}
    stages = [{"name": names[task], "task": task} for task in tasks]
    paper = {"epochs": 3 * epochs, "rate": 0.1, "momentum": 0.3, "changes": [{"epoch": 100, "momentum": 0.9}]}
    ports = [
        {"name": column, "lexicon": column, "valence": data.valence, "notation": data.notation}
        for column in corpus.columns
    ]
    return {
        "network": {"kind": "raam", "ports": ports, "routes": routes},
        "settings": {"hidden": hidden},
        "lexicons": lexicons,
        "recipes": {
            "paper": {"stages": [stage | paper for stage in stages]},
            "quick": {
                "batch": batch,
                "weight_range": 0.03,
                "saturation_weight": 0.001,
                "decay": 0.003 if vocabulary <= _MOST_ONE_HOT_WORDS else 0.001,
                "stages": [stage | {"epochs": epochs, "rate": rate, "fade": 0.5} for stage in stages],
            },
        },
    }


def _updates(items: int) -> float:
    return 12_000 + 6 * items


def _recurrent(data: Imported) -> dict[str, Any]:
    corpus = data.corpus
    items = len(corpus.rows)
    words = len({word for cell in corpus.cells("question") for word in cell.split()})
    if words > MAX_HIDDEN:
        raise UserError(
            f"the questions have {words:,} different words. Each needs a hidden unit of its own, "
            f"and the limit is {MAX_HIDDEN:,}."
        )
    hidden, batch = min(max(2 * words, 40), words + 96, MAX_HIDDEN), 16 if items < 500 else 64
    quick = {"epochs": int(np.clip(8_000 * batch // items, 60, 2_000)), "rate": round(min(0.02, 1.6 / hidden), 4)}
    paper = {"epochs": int(np.clip(1_500_000 // items, 100, 10_000)), "rate": 0.01}
    return {
        "network": {"kind": "recurrent", "notation": data.notation},
        "settings": {"hidden": hidden},
        "recipes": {
            "paper": {"weight_range": 0.2, "hidden_bias": -3, "stages": [{"task": "answer", **paper}]},
            "quick": {
                "weight_range": 0.5,
                "hidden_bias": -3,
                "batch": batch,
                "stages": [{"task": "answer", "fade": 0.5, "fade_to": 0.05, **quick}],
            },
        },
    }
