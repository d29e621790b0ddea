"""Reading and writing scenario files, bringing older ones up to date, and comparing one with its built-in original."""

import json
import re
from collections.abc import Container
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from raamsim.data.corpus import Corpus
from raamsim.data.files import decode_text, write_atomically
from raamsim.data.grammar.rules import levels_of
from raamsim.data.grammar.source import Grammar
from raamsim.data.spec import explain
from raamsim.errors import UserError
from raamsim.limits import MAX_FIELDS
from raamsim.models.registry import KINDS, SETTINGS
from raamsim.scenario import catalogue
from raamsim.scenario.schema import FORMAT, Scenario

# Format 1 named speeds and options by their labels. These are those labels, whatever the window says today.
_SPEED_KEYS = {
    "a word at a time": "word-by-word",
    "3 items a second": "3-items",
    "1 epoch a second": "1-epoch",
    "10 epochs a second": "10-epochs",
    "50 epochs a second": "50-epochs",
    "400 epochs a second": "400-epochs",
    "flat out": "flat-out",
}
_OPTION_KEYS = {
    "network": {"strongest lines": "lines", "heat maps": "heat-maps"},
    "step": {"Learning": "learning-step"},
    "map": {"principal components": "principal-components", "two units": "two-units"},
    "similarity": {"corpus order": "corpus-order"},
    "features": {"all items": "all-items"},
    "people": {"by gender": "gender", "by generation": "generation", "correlations between people": "correlations"},
    "results": {
        "all items": "all-items",
        "trained on": "trained-on",
        "held out": "held-out",
        "all routes": "all-routes",
        "any verdict": "any-verdict",
        "near miss": "near-miss",
    },
}
_VIEWS_THAT_LIST_TAGS = "map", "similarity"
# A link in < > may run over lines, but not into the next question or step.
_BRACKETED_LINK = re.compile(r"(<)(show|speed):((?:\\>|[^<>\n]|\n(?!\d+[.)] |## ))*+)(?=>)")
_BARE_LINK = re.compile(r"(\][(:]\s*)(show|speed):([^\s)]*)")


def upgraded(content: dict[str, Any]) -> dict[str, Any]:
    """Return a scenario's JSON in the present format. Anything malformed is left for the schema to report."""
    # In any format, since a lesson's text may have been pasted in from an older one.
    if isinstance(content.get("lesson"), str):
        content = content | {"lesson": with_stable_names(content["lesson"], _tags(content))}
    if content.get("format") == 1:
        content = _without_other_kinds_settings(content)
    if content.get("format") in (1, 2):
        content = _with_old_depths(content)
    match content:  # In format 2, both recipes shared one `run_up`.
        case {"settings": {"run_up": run_up, **settings}, "recipes": dict(recipes)}:
            moved = {name: {"run_up": run_up} | own if isinstance(own, dict) else own for name, own in recipes.items()}
            return content | {"settings": settings, "recipes": moved}
    return content


def upgraded_answers(answers: dict[str, str], scenario_content: dict[str, Any]) -> dict[str, str]:
    """Return a student's answers under their questions' new texts, which change as the lesson does."""
    renamed: dict[str, str] = {}
    for old_question, answer in answers.items():
        question = with_stable_names(old_question, _tags(scenario_content))
        # Two questions may have differed only in how a link was spelt.
        renamed[question] = f"{renamed[question]}\n\n{answer}" if question in renamed else answer
    return renamed


def speed_key(speed: str) -> str:
    return _SPEED_KEYS.get(_as_label(speed), speed)


def with_stable_names(lesson: str, tags: Container[str]) -> str:
    """Return a lesson whose links hold keys in place of format 1's labels. The corpus's `tags` stay."""

    def option_key(view: str, option: str) -> str:
        label = _as_label(option)
        if view in _VIEWS_THAT_LIST_TAGS and label in tags:
            return option
        return _OPTION_KEYS.get(view, {}).get(label, option)

    def renamed(link: re.Match[str]) -> str:
        opening, verb, rest = link.groups()
        if verb == "speed":
            return f"{opening}speed:{speed_key(rest)}"
        view, equals, options = rest.partition("=")
        keys = [option_key(view, option) for option in options.split(",")]
        return f"{opening}show:{view}{equals}{','.join(keys)}"

    return _BARE_LINK.sub(renamed, _BRACKETED_LINK.sub(renamed, lesson))


def _as_label(written: str) -> str:
    """Return a label from a link, in which a space may be written as %20 or as the end of a line."""
    return " ".join(unquote(written).split())


def _tags(content: dict[str, Any]) -> Container[str]:
    match content:
        case {"corpus": {"tags": list(tags)}}:
            return tags
    return []


def _without_other_kinds_settings(content: dict[str, Any]) -> dict[str, Any]:
    """Remove the settings of other kinds of network, which format 1 wrote into each scenario."""
    match content:
        case {"network": {"kind": str(name)}, "recipes": dict(recipes)} if name in KINDS:
            foreign = SETTINGS.keys() - KINDS[name].declared.keys()
        case _:
            return content

    def trimmed(settings: object) -> object:
        if not isinstance(settings, dict):
            return settings
        return {key: value for key, value in settings.items() if key not in foreign}

    recipes = {name: trimmed(recipe) for name, recipe in recipes.items()}
    return content | {"settings": trimmed(content.get("settings", {})), "recipes": recipes}


def _with_old_depths(content: dict[str, Any]) -> dict[str, Any]:
    """Mark a recursive grammar of sentences. Format 2 counted their depth otherwise, and so cut it elsewhere."""
    with suppress(ValueError):
        rules = Grammar.model_validate(content.get("corpus")).rules()
        if not rules.makes_trees and levels_of(rules, has_old_depths=True).is_recursive:
            return content | {"corpus": content["corpus"] | {"has_old_depths": True}}
    return content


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
