"""Scenario files: JSON that a person can read and edit."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from raamsim.data.corpus import Corpus
from raamsim.data.files import decode_text, write_atomically
from raamsim.data.spec import explain
from raamsim.errors import UserError
from raamsim.scenario import catalogue
from raamsim.scenario.schema import FORMAT, Scenario


def parse_json(content: bytes) -> dict[str, Any]:
    """The top-level object of a scenario or a run, in a format that this version reads."""
    try:
        found = json.loads(decode_text(content), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise UserError(f"{where}: this is not valid JSON ({error.msg}).") from None
    except UserError:
        raise
    except (RecursionError, ValueError):
        raise UserError("this JSON is nested too deeply, or holds too long a number.") from None
    if not isinstance(found, dict) or "format" not in found:
        raise UserError('this is not a raamsim file: it has no "format" field.')
    if isinstance(found["format"], int) and found["format"] > FORMAT:
        raise UserError(f"format: {found['format']} is from a newer raamsim. Upgrade to open it.")
    return found


def scenario_from(content: dict[str, Any]) -> Scenario:
    """Where a name stands for a corpus or a lexicon, the built-in one is put in."""
    content = {key: value for key, value in content.items() if key != "$schema"}
    is_shared = isinstance(content.get("corpus"), str)
    if is_shared:
        content["corpus"] = _shared("corpus", "corpora", content["corpus"])
    if isinstance(content.get("lexicons"), dict):
        content["lexicons"] = {
            name: _shared(f"lexicons.{name}", "lexicons", part) if isinstance(part, str) else part
            for name, part in content["lexicons"].items()
        }
    with explain():
        scenario = Scenario.model_validate(content)
    if is_shared and isinstance(scenario.corpus, Corpus):
        return scenario.changed(corpus=scenario.corpus.keeping(scenario.network.columns))
    return scenario


def scenario_text(scenario: Scenario) -> str:
    """Every value is written, so that a later change of a default can't change the experiment."""
    return pretty(scenario.model_dump(mode="json")) + "\n"


def write_scenario(scenario: Scenario, path: Path) -> None:
    catalogue.refuse_built_in(path)
    write_atomically(path, scenario_text(scenario).encode())


def json_schema() -> dict[str, Any]:
    schema = Scenario.model_json_schema()
    fields, by_name = schema["properties"], {"type": "string", "description": "A built-in one."}
    fields["$schema"] = {"type": "string"}
    fields["corpus"] = {"anyOf": [*fields["corpus"]["oneOf"], by_name]}
    lexicons = fields["lexicons"]
    lexicons["additionalProperties"] = {"anyOf": [lexicons["additionalProperties"], by_name]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def pretty(value: Any, indent: str = "") -> str:
    """JSON with each short thing, and each row of a table, on one line."""
    members = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(members, list) or not members:
        return json.dumps(value, ensure_ascii=False)
    if not any(isinstance(member, dict | list) and len(member) > 3 for member in members):
        line = json.dumps(value, ensure_ascii=False)
        if len(line) <= 90 or (isinstance(value, list) and len(indent) > 4):
            return line
    inner = indent + "  "
    lines = [pretty(member, inner) for member in members]
    if isinstance(value, dict):
        lines = [f"{pretty(key)}: {line}" for key, line in zip(value, lines, strict=True)]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"


def _shared(field: str, kind: str, name: str) -> Any:
    try:
        return catalogue.shared_part(kind, name)
    except UserError as error:
        raise UserError(f"{field}: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise UserError(f'"{key[:60]}" is given twice; keep one of the two.')
        found[key] = value
    return found
