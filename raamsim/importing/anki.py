"""Anki's exported flashcards, whose first lines say how to read the rest."""

import html
import re

_DIRECTIVE = re.compile(r"#(separator|html|columns|tags|deck|notetype|(?:guid|notetype|deck|tags) column):(.*)\n?")
_SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "space": " ", "pipe": "|", "colon": ":"}


def directives(lines: list[str]) -> dict[str, str]:
    """The lines at the top such as "#html:true". Empty for any other kind of file."""
    declared = {}
    for line in lines:
        match = _DIRECTIVE.fullmatch(line)
        if not match:
            break
        declared[match[1]] = match[2]
    return declared


def separator(declared: dict[str, str]) -> str:
    name = declared.get("separator", "")
    return name if len(name) == 1 else _SEPARATORS.get(name.strip().lower(), "")


def heading(declared: dict[str, str], delimiter: str) -> list[str]:
    """The columns' names, if any is declared. The first two that are not Anki's own are the card's sides."""
    if "columns" in declared:
        return declared["columns"].split(delimiter)
    named = {value.strip(): key.split()[0] for key, value in declared.items() if key.endswith(" column")}
    if not named:
        return []
    sides = iter(["front", "back"])
    return [named.get(str(number)) or next(sides, "") for number in range(1, 100)]


def without_html(cell: str) -> str:
    spaced = re.sub(r"(?i)</?(br|div|p|li|td)\b[^<>]*>|\[sound:[^\]]*\]", " ", cell)
    return html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", spaced))
