"""Options that several commands share. None of them silently replaces another."""

from collections.abc import Sequence
from pathlib import Path

import click

from raamsim.errors import UserError

FILE = click.Path(dir_okay=False, path_type=Path)
recipe_option = click.option("--recipe", type=click.Choice(["paper", "quick"]), help="How to train.")
set_option = click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change a setting.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def refuse_repeats(command: click.Command, arguments: Sequence[str]) -> None:
    """Refuse an option that is given twice, because click would silently keep only the last."""
    parser = command.make_parser(click.Context(command, resilient_parsing=True))
    _, _, given = parser.parse_args(list(arguments))
    for option in given:
        if given.count(option) > 1 and not option.multiple:
            raise _given_twice(option.opts[0])


def parse_settings(assignments: Sequence[str]) -> dict[str, object]:
    """Read texts of the form KEY=VALUE."""
    return {key: _value(text) for key, text in _by_key(assignments).items()}


def parse_grid(assignments: Sequence[str]) -> dict[str, list[object]]:
    """Read texts of the form KEY=A,B,C."""
    return {key: [_value(part) for part in text.split(",")] for key, text in _by_key(assignments).items()}


def _by_key(assignments: Sequence[str]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise UserError(f'"{assignment}" should have the form KEY=VALUE.')
        if key in texts and texts[key] != text:
            raise _given_twice(key)
        texts[key] = text
    return texts


def _value(text: str) -> str | None:
    text = text.strip()
    return None if text.lower() in ("none", "null") else text


def _given_twice(name: str) -> UserError:
    return UserError(f"{name} is given twice; keep one of the two.")
