"""The functions that `import raamsim` offers. A caller's lists are read like the rows of an imported file."""

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from numbers import Real
from os import PathLike
from typing import Any

from raamsim.data.corpus import Dataset
from raamsim.data.files import naming
from raamsim.data.spec import explain
from raamsim.data.text import capitalised, counted, excerpt, tidy
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported, import_lists, import_text
from raamsim.importing.options import Kind, Options, TwoReadings
from raamsim.importing.tree_files import starts_tree
from raamsim.limits import MAX_ITEMS, MAX_PORTS, MAX_TREE_DEPTH
from raamsim.runs.arguments import as_count, as_dict, as_list, as_name, as_path, as_text, refusal
from raamsim.runs.collecting import collect_folder
from raamsim.runs.edits import fresh_after_edit
from raamsim.runs.run import Run, one_blas_thread, open_run, warn_about_split
from raamsim.runs.snapshot import Snapshot
from raamsim.runs.sweep_results import SweepResults
from raamsim.runs.sweeps import Sweep
from raamsim.runs.variants import listed_rows, variant
from raamsim.scenario.new import MAY_BE_LETTERS, kind_made, named_architecture, new_scenario, require_words_or_letters

Rows = Sequence[list[str]]

# The fewest and the most texts in an item.
_WIDTHS = {"pairs": (2, MAX_PORTS), "sentences": (1, 1), "trees": (1, MAX_PORTS), "questions": (2, 2)}
# Each keyword for a switch of the import, with its name in `Options`.
_SWITCHES = {
    "one_way": "is_one_way",
    "exact": "is_exact",
    "letters": "letters",
    "keep_repeats": "keeps_repeats",
    "set_aside": "sets_aside",
    "labels": "has_labels",
}


def load(source: str | PathLike[str] | Mapping[str, Any], recipe: str | None = None, **settings: object) -> Run:
    """Open a built-in scenario by name, a scenario file, a saved run, or a dict of what a scenario file holds.

    `settings` are named as on the settings page, such as `seed=3` or `hidden=20`.
    """
    return warn_about_split(open_run(source, {"recipe": recipe, **settings}))


def sweep(
    source: Run | str | PathLike[str],
    vary: Mapping[str, Iterable[object]] | None = None,
    seeds: int | Iterable[int] = 10,
    recipe: str | None = None,
    **settings: object,
) -> SweepResults:
    """Train a new network for each seed and each combination of values, on all cores.

    `vary` gives the values of settings, of "codes" or of "design". `seeds` is how many, from 1, or else lists them.
    A run that is given as the source is left as it is.
    """
    if isinstance(seeds, bool) or not isinstance(seeds, int | Iterable):
        raise UserError("seeds should be a whole number, or a list of seeds.")
    if not isinstance(vary, Mapping | None):
        raise UserError('vary should be a dict, such as {"hidden": [10, 20]}.')
    if "seed" in settings:
        raise UserError("Each run has a seed of its own. List them as seeds=[...].")
    grid = {}
    for name, values in (vary or {}).items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise UserError(f"vary: give {name} a list of values, such as [{values!r}].")
        if name in settings:
            raise UserError(f"{name} is both set and varied; keep one of the two.")
        grid[name] = list(values)
    scenario = (source if isinstance(source, Run) else open_run(source, {})).scenario
    numbers = range(1, seeds + 1) if isinstance(seeds, int) else list(seeds)
    with one_blas_thread():
        results = Sweep(scenario, numbers, grid, {"recipe": recipe, **settings}).train()
    problems = " ".join(results.problems())
    if not results.finished:
        raise UserError(problems)
    for notice in filter(None, [problems, results.split_notice()]):
        warnings.warn(notice, stacklevel=2)
    return results


def from_pairs(pairs: Iterable[Any], **keywords: object) -> Run:
    """Make an untrained run that maps sentences to sentences, from a list such as [("I am", "soy"), ...].

    `test=` has more items, to hold out. Each list in `tags=` has a value for every item, and then for every test item.
    `columns=` names the columns. The other keywords are those of `Run.changed`, `name`, and the import's switches:
    `letters`, `exact`, `one_way`, `keep_repeats` and `set_aside`.
    """
    return _run_from("pairs", pairs, keywords)


def from_sentences(sentences: Iterable[Any], **keywords: object) -> Run:
    """Make an untrained run that stores and recalls sentences. The keywords are as for `from_pairs`."""
    return _run_from("sentences", sentences, keywords)


def from_trees(trees: Iterable[Any], **keywords: object) -> Run:
    """Make an untrained run for trees such as "(a (b c))", or pairs of them. The keywords are as for `from_pairs`."""
    return _run_from("trees", trees, keywords)


def from_questions(questions: Iterable[Any], **keywords: object) -> Run:
    """Make an untrained run that learns from (question, answer) pairs. The keywords are as for `from_pairs`."""
    return _run_from("questions", questions, keywords)


def from_grammar(grammar: str, **settings: Any) -> Run:
    """Make an untrained run from a grammar, which is written in NLTK's notation, with any translations after =>.

    `settings` are as for `Run.changed`, and may also have `depth`, `limit`, and `makes` ("sentences" or "trees").
    """
    switches = {option: settings.pop(key) for key, option in _SWITCHES.items() if key in settings}
    for key in ("depth", "limit"):
        if (count := settings.pop(key, None)) is not None:
            switches[key] = as_count(count, key, least=1)
    options = Options("grammar", makes=settings.pop("makes", None), **switches)
    data = import_text(as_text(grammar, "grammar"), options)
    notices = [notice for notice in data.notices if not notice.endswith("all that it makes.")]
    return _run_of("grammar", data, notices, settings, calls_deep=2)


def collect(folder: str | PathLike[str]) -> list[dict[str, object]]:
    """Return a dict for each file in a folder of hand-ins. If one couldn't be read, "problem" says why."""
    return collect_folder(as_path(folder, "folder")).rows


def _run_from(kind: Kind, items: Any, changes: dict[str, Any]) -> Run:
    """Make an untrained run from a list of items, with the keywords of `from_pairs`."""
    switches = {option: changes.pop(key) for key, option in _SWITCHES.items() if key in changes}
    test, tags, columns = (changes.pop(key, None) for key in ("test", "tags", "columns"))
    options = Options(kind, has_header=False, answer_column=2 if kind == "questions" else None, **switches)
    options = named_architecture(as_name(changes.get("network"), "network"), kind).reading(options)
    rows = _rows(items, kind, kind)
    if isinstance(test, Real):
        raise UserError("test should be a list of items. To hold out a share of them, give test_share.")
    test_rows = [] if test is None else _rows(test, kind, "test", len(rows[0]))
    if len(rows) + len(test_rows) > MAX_ITEMS:
        raise UserError(f"The data may have {MAX_ITEMS:,} items, not {len(rows) + len(test_rows):,}.")
    if columns is None and kind != "questions":
        columns = [heading for heading in getattr(items, "columns", ()) if isinstance(heading, str)] or None
    names = [] if columns is None else [as_text(column, "Each column's name") for column in as_list(columns, "columns")]
    if columns is not None and len(names) != len(rows[0]):
        raise UserError(f"columns should have {counted(len(rows[0]), 'name')}, not {len(names)}.")
    values = _tags(tags, len(rows), len(test_rows))
    with naming(kind), _asking_with_keywords(), explain():
        data = import_lists(rows, test_rows, names, values, options)
    notices = [notice for notice in data.notices if notice.startswith("Set aside")]
    return _run_of(kind, data, notices, changes, rows, test_rows)


def _run_of(
    kind: Kind,
    data: Imported,
    notices: list[str],
    changes: dict[str, Any],
    rows: Rows = (),
    test_rows: Rows = (),
    calls_deep: int = 3,
) -> Run:
    """Make the run. `rows` and `test_rows` are the caller's own lists, to which `held_out` may refer."""
    name, network = as_text(changes.pop("name", kind), "name"), as_name(changes.pop("network", None), "network")
    architecture = named_architecture(network, kind_made(data) if data.grammar else kind)
    holds_out = data.test_count or changes.get("test_share") or changes.get("held_out") is not None
    with naming(kind), _asking_with_keywords():
        require_words_or_letters(data, architecture, bool(holds_out))
    if data.may_be_letters:
        notices = [*notices, f"{capitalised(MAY_BE_LETTERS)} They are read whole. For letters, give letters=True."]
    # The defaults follow the number of training items. A share that is out of range is refused below.
    share = changes.get("test_share")
    share = float(share) if isinstance(share, float) and 0 < share <= 0.95 and "held_out" not in changes else 0
    first = Snapshot.untrained(new_scenario(name, kind, data, share, architecture=architecture))
    scenario = first.scenario
    if (wanted := changes.pop("held_out", None)) is not None:
        given = [*rows, *test_rows]
        if given and (numbers := listed_rows(wanted, [len(rows), len(given)])) is not None:
            wanted = _rows_kept(first.network.dataset, given, numbers)
        held_out = variant(scenario, {"held_out": wanted}).held_out
        scenario = scenario.changed(held_out=held_out.replace(rows=sorted({*held_out.rows, *scenario.held_out.rows})))
    fresh = fresh_after_edit(first, variant(scenario, changes))
    for notice in notices:
        warnings.warn(notice, stacklevel=calls_deep + 1)  # At the caller's own line.
    return warn_about_split(Run(fresh), calls_deep)


def _rows_kept(dataset: Dataset, given: Rows, numbers: list[int]) -> list[bool]:
    """Mark the corpus's rows that hold the caller's items of these numbers, though some rows were set aside."""
    rows = set(numbers)
    if len(dataset) != len(given):
        column, rows = dataset.corpus.columns[0], set()
        for number in numbers:
            found = []
            with suppress(UserError):
                found = dataset.rows_of(column, dataset.languages[column].parse(given[number][0]))
            if not found:
                raise UserError(f"held_out: row {number:,} was set aside, so it can't be tested. Leave it out.")
            rows.update(found)
    return [row in rows for row in range(len(dataset))]


@contextmanager
def _asking_with_keywords() -> Iterator[None]:
    """Give an import's question Python's keywords in place of the command's flags."""
    try:
        yield
    except TwoReadings as question:
        names = [flag.removeprefix("--").replace("-", "_") for flag in question.flags]
        keywords = [f"{name.removeprefix('no_')}={not name.startswith('no_')}" for name in names]
        raise TwoReadings(question.doubt, *keywords) from None


def _rows(items: Any, kind: Kind, what: str, width: int = 0) -> list[list[str]]:
    least, most = _WIDTHS[kind]
    if isinstance(items, Mapping) and most > 1:
        items = items.items()
    rows = []
    for number, item in enumerate(as_list(items, what), 1):
        place = f"Item {number} of {what}"
        if kind == "trees":
            texts = _trees(item, place)
        else:
            parts = as_list(item, place) if most > 1 and _is_sequence(item) else [item]
            # A sentence may be given as a string, or as a list of its words.
            sentences = [as_list(part, place) if _is_sequence(part) else [part] for part in parts]
            texts = [" ".join(_word(word, place) for word in words) for words in sentences]
        width = width or min(max(len(texts), least), most)
        if len(texts) != width:
            raise UserError(f"{place} should have {counted(width, 'part')}, not {len(texts)}.")
        if not all(texts):
            raise UserError(f"{place} has an empty text.")
        rows.append(texts)
    if not rows and not width:
        raise UserError(f"{what} should hold one item at least.")
    return rows


def _trees(item: Any, place: str) -> list[str]:
    """Return the trees of one item as text. It may be one tree as nested lists, or several as bracketed texts."""
    parts = as_list(item, place) if _is_sequence(item) else [item]
    if _is_sequence(item) and not any(isinstance(part, str) and starts_tree(part.strip()) for part in parts):
        return [_bracketed(parts, place, 0)]
    texts = [_bracketed(part, place, 0) for part in parts]
    for text in texts:
        if not starts_tree(text):
            raise UserError(f"{place} should be a tree in brackets, such as (a (b c)), not {excerpt(text)}.")
    return texts


def _bracketed(tree: Any, place: str, depth: int) -> str:
    if not _is_sequence(tree):
        return _word(tree, place)
    if depth == MAX_TREE_DEPTH:
        raise UserError(f"{place} is more than {MAX_TREE_DEPTH} deep.")
    return f"({' '.join(_bracketed(child, place, depth + 1) for child in as_list(tree, place))})"


def _is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _word(value: Any, place: str) -> str:
    """Return a string, a number or a truth value as a word. Refuse NaN, which is how pandas marks a missing value."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, str) or (isinstance(value, Real) and not math.isnan(value)):
        return tidy(str(value))
    raise refusal(place, "made of strings", value)


def _tags(tags: Any, count: int, test_count: int) -> dict[str, list[str]]:
    values = {}
    for tag, given in ({} if tags is None else as_dict(tags, "tags")).items():
        what = f"The tag {excerpt(tag)}"
        cells = values[tag] = ["" if value is None else _word(value, what).lower() for value in as_list(given, what)]
        if len(cells) != count + test_count:
            whose = "each item, and then for each test item" if test_count else "each item"
            raise UserError(f"{what} should have a value for {whose}: {count + test_count:,}, not {len(cells):,}.")
    return values
