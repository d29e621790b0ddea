"""Reading and writing scenario files, and comparing a scenario with the built-in one that it came from."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from raamsim.data.corpus import Corpus
from raamsim.data.files import decode_text, write_atomically
from raamsim.data.spec import explain
from raamsim.errors import UserError
from raamsim.limits import MAX_FIELDS
from raamsim.scenario import catalogue
from raamsim.scenario.migrations import upgraded
from raamsim.scenario.schema import FORMAT, Scenario

_LONGEST_LINE, _INDENT_OF_TABLES = 90, 4
_SEEDS = {"seed", "split_seed"}


def parse_json(text: bytes, newest: int = FORMAT) -> dict[str, Any]:
    """Return the top-level object of a scenario, a run or a lecture. Refuse a format later than `newest`."""
    try:
        content = json.loads(decode_text(text), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise UserError(f"{where}: this is not valid JSON ({error.msg}).") from None
    except UserError:
        raise
    except (RecursionError, ValueError):
        raise UserError("this JSON is nested too deeply, or holds too long a number.") from None
    if not isinstance(content, dict) or "format" not in content:
        raise UserError('this is not a raamsim file: it has no "format" field.')
    if isinstance(content["format"], int) and content["format"] > newest:
        raise UserError(f"format: {content['format']} is from a newer raamsim. Upgrade to open it.")
    return content


def scenario_from(content: dict[str, Any]) -> Scenario:
    """Make a scenario from its JSON. The name of a built-in corpus or lexicon is replaced with its content."""
    content = {key: value for key, value in upgraded(content).items() if key != "$schema"}
    is_shared = isinstance(content.get("corpus"), str)
    if is_shared:
        content["corpus"] = catalogue.shared_part("corpora", content["corpus"], "corpus: ")
    if isinstance(content.get("lexicons"), dict):
        content["lexicons"] = {
            name: catalogue.shared_part("lexicons", part, f"lexicons.{name}: ") if isinstance(part, str) else part
            for name, part in content["lexicons"].items()
        }
    with explain():
        scenario = Scenario.model_validate(content)
    if is_shared and isinstance(scenario.corpus, Corpus):
        scenario = scenario.changed(corpus=scenario.corpus.keeping(scenario.network.columns))
    if scenario.paper_scores and not scenario.paper_test:
        # The paper's split is that of the built-in original, or else the file's own.
        original = catalogue.built_in(scenario.name) if scenario.name in catalogue.names() else {}
        is_copy = original.get("paper_scores") == content["paper_scores"]
        tested = scenario_from(original | {"paper_scores": {}}) if is_copy else scenario
        return scenario.changed(paper_test=tested.test_fingerprint())
    return scenario


def scenario_text(scenario: Scenario) -> str:
    """Return a scenario as JSON. Every value is written, so that a new default can't change the experiment."""
    return pretty(scenario.model_dump(mode="json")) + "\n"


def write_scenario(scenario: Scenario, path: Path) -> None:
    catalogue.refuse_built_in(path)
    write_atomically(path, scenario_text(scenario).encode())


def pretty(value: Any, indent: str = "") -> str:
    """Return JSON in which each short value, and each row of a table, is on one line."""
    if not (isinstance(value, dict | list) and value) or _fits_one_line(value, indent):
        return json.dumps(value, ensure_ascii=False)
    inner = indent + "  "
    if isinstance(value, dict):
        opening, closing = "{", "}"
        lines = [f"{pretty(key)}: {pretty(member, inner)}" for key, member in value.items()]
    else:
        opening, closing = "[", "]"
        lines = [pretty(member, inner) for member in value]
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"


def _fits_one_line(value: dict[str, Any] | list[Any], indent: str) -> bool:
    members = value.values() if isinstance(value, dict) else value
    if any(isinstance(member, dict | list) and len(member) > 3 for member in members):
        return False
    is_row = isinstance(value, list) and len(indent) > _INDENT_OF_TABLES
    return is_row or len(json.dumps(value, ensure_ascii=False)) <= _LONGEST_LINE


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(pairs) > MAX_FIELDS:
        raise UserError(f"an object in JSON may have {MAX_FIELDS:,} fields at most.")
    content: dict[str, Any] = {}
    for key, value in pairs:
        if key in content:
            raise UserError(f'"{key[:60]}" is given twice; keep one of the two.')
        content[key] = value
    return content


@cache
def built_in(name: str) -> Scenario:
    """Return the built-in scenario of this name."""
    return scenario_from(catalogue.built_in(name))


def differences(scenario: Scenario) -> set[str]:
    """Return the names of the fields and the settings in which a scenario differs from the built-in one of its name.

    If there is no such built-in scenario, every field differs.
    """
    if scenario.name not in catalogue.names():
        return set(Scenario.model_fields)
    original = built_in(scenario.name)
    fields = {name for name, value in scenario if name != "corpus" and value != getattr(original, name)}
    settings = {name for name, value in scenario.settings if value != getattr(original.settings, name, None)}
    # Sorting the rows, or writing a grammar's items out, gives another corpus with the same items.
    return fields | settings | ({"corpus"} if scenario.corpus_edited else set())


def is_for_another_test(scenario: Scenario) -> bool:
    """Say whether a built-in lesson now stands beside other data, or another split, than it was written for."""
    changed = differences(scenario)
    return bool(scenario.lesson and "lesson" not in changed and changed & {"corpus", "held_out", "test_share"})


def question_still_holds(scenario: Scenario) -> bool:
    """Say whether a scenario's question and hint are still true. They may speak of its data, its size or its split."""
    changed = differences(scenario)
    if "question" in changed:  # It is the user's own, so there is no original to compare with.
        return not scenario.corpus_edited
    return not changed & {"corpus", "network", "held_out", *dict(scenario.settings).keys() - _SEEDS}
