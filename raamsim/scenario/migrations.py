"""Bringing a scenario file of an earlier format up to date, before it is checked."""

from __future__ import annotations

from typing import Any

from raamsim.models.registry import KINDS, SETTINGS


def upgraded(content: dict[str, Any]) -> dict[str, Any]:
    """Whatever is malformed is left as it is, for the schema to name."""
    if content.get("format") != 1:
        return content
    return _without_other_kinds_settings(content)


def _without_other_kinds_settings(content: dict[str, Any]) -> dict[str, Any]:
    """Format 1 wrote the settings of every kind of network into each scenario."""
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
