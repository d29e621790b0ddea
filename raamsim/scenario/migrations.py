"""Bringing a scenario file of an earlier format up to date, before it is checked."""

import re
from collections.abc import Container
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from raamsim.data.grammar.rules import levels_of
from raamsim.data.grammar.source import Grammar
from raamsim.models.registry import KINDS, SETTINGS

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
