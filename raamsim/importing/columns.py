"""Finding a table's title, its header, and what each column is for."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from raamsim.data.text import excerpt, plain_words, without_accents
from raamsim.errors import UserError
from raamsim.importing.options import Options, TwoReadings
from raamsim.importing.tables import Header, Row
from raamsim.limits import MAX_PORTS

_HEADING_WORDS = frozenset(
    """source target src tgt input output original translation sentence sentences text phrase
    question questions answer answers statement tree trees active passive front back id no number
    expression meaning definition guid label lemma verb infinitive tense string
    language lang column l1 l2 pregunta respuesta frase oracion traduccion frage antwort satz
    english spanish french german italian portuguese dutch russian ukrainian polish czech greek
    turkish arabic hebrew hindi chinese mandarin japanese korean swedish danish norwegian finnish
    latin catalan welsh irish esperanto ingles espanol castellano frances aleman anglais espagnol
    francais allemand englisch spanisch deutsch italiano portugues eng spa fra deu""".split()  # noqa: SIM905
)
# One of these alone may well be an item or a tag.
_HEADINGS_IN_PAIRS = frozenset(
    "en es fr de it pt nl ru zh ja q a singular plural present past stem root form word".split()  # noqa: SIM905
)
_CREDIT = re.compile(r"CC[- ]?BY|CC0|Attribution:", re.IGNORECASE)
_UNNAMED = ["source", "target", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
ROWS_ABOVE_HEADER = 6
_ROWS_SAMPLED = 500
_NEARLY_ALL = 0.9
LONGEST_NAME = 40
_WANTED = {"sentences": ["sentence"], "questions": ["question", "answer"]}
_TAG_HEADINGS = frozenset(["tag", "tags", "deck", "notetype"])
_IDENTIFIER = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[!-~]{5,}")


class Columns(NamedTuple):
    """A table's rows of items, and its columns' places by name. A question may be spread over several columns."""

    rows: list[Row]
    texts: dict[str, list[int]]
    tags: dict[str, int]
    notices: list[str]


def find_columns(rows: list[Row], options: Options) -> Columns:
    """Find a table's header, and decide which columns hold the items and which hold tags."""
    if not rows:
        raise UserError("it holds no items.")
    wanted = _WANTED.get(options.kind, [])
    least = len(wanted) or 2
    widths = Counter(len(row.cells) for row in rows if len(row.cells) >= least)
    is_mostly_narrow = 2 * widths.total() < len(rows) - ROWS_ABOVE_HEADER
    if not widths or (is_mostly_narrow and not is_heading(rows[0].cells, least, is_first=True)):
        raise UserError(f"it should have {least} columns, separated by tabs, commas or semicolons.")
    heading, body, notices = split_header(rows, *_find_start(rows, least, options.has_header))
    usual_width, _ = widths.most_common(1)[0]
    span = max(usual_width, len(heading))
    for row in body:
        if len(row.cells) > span and not _CREDIT.match(row.cells[-1]) and least > 1:
            raise UserError(
                f"line {row.number} has {len(row.cells)} cells where the others have {span}. "
                "If a sentence holds a comma or a semicolon, put it in quotation marks."
            )
    used = _used_columns(body, heading, span, least, options.answer_column, notices)
    names = {at: _name(heading, at) for at in used}
    answer = options.answer_column - 1 if options.answer_column else None
    if answer is not None and answer not in names:
        raise UserError(f"there is nothing in column {answer + 1} to be the answer.")
    if options.kind == "questions":
        groups = _question_and_answer(body, names, answer)
    elif options.kind == "sentences":
        groups = [[next((at for at in used if names[at].removesuffix("s") == "sentence"), used[0])]]
    else:
        groups = _sides(body, names, answer)
    if len(groups[0]) > 1:
        notices.append(f"Columns {' and '.join(str(at + 1) for at in groups[0])} together are the input.")
    if len(groups) > MAX_PORTS:
        raise UserError(f"it has {len(groups)} columns of sentences; a network may read {MAX_PORTS} at most.")
    others = [at for at in used if not any(at in group for group in groups)]
    texts, tags = column_names(heading, [group[0] for group in groups], others, wanted)
    if tags:
        notices.append(f"Taken for tags: {', '.join(tags)}.")
    return Columns(body, dict(zip(texts, groups, strict=True)), dict(zip(tags, others, strict=True)), notices)


def split_header(rows: list[Row], start: int, has_header: bool) -> tuple[list[str], list[Row], list[str]]:
    """Return a table's header, its rows of items, and notices. The rows before `start` are titles."""
    notices = [f"Line {row.number} is taken for a title." for row in rows[:start]]
    heading = rows[start].cells if has_header else []
    if has_header and rows[start].number:
        notices.append(f"Line {rows[start].number} is taken for the header.")
    return heading, [row for row in rows[start:] if row.cells != heading], notices


def split_at_first_item(rows: list[Row], is_item: Callable[[Row], bool]) -> tuple[list[str], list[Row], list[str]]:
    """Do as `split_header`, for items that are easy to recognise. The header is the row just above the first."""
    first = next((at for at, row in enumerate(rows) if is_item(row)), len(rows))
    has_header = first > 0 and len(rows[first - 1].cells) > 1
    return split_header(rows, first - has_header, has_header)


def column_names(
    heading: list[str], texts: list[int], tags: list[int], wanted: list[str]
) -> tuple[list[str], list[str]]:
    """Return distinct names for the columns of text, which `wanted` may give, and for the tags."""
    given = wanted or [_name(heading, at) or unnamed for at, unnamed in zip(texts, _UNNAMED, strict=False)]
    names: list[str] = []
    for name in given + [_name(heading, at) or "tag" for at in tags]:
        free, number = name, 1
        while free in names:
            number += 1
            free = f"{name} {number}"
        names.append(free)
    return names[: len(given)], names[len(given) :]


def _name(heading: list[str], at: int) -> str:
    return " ".join(plain_words(heading[at]))[:LONGEST_NAME] if at < len(heading) else ""


def cell(row: Row, at: int) -> str:
    return row.cells[at] if at < len(row.cells) else ""


def _find_start(rows: list[Row], least: int, has_header: bool | None) -> tuple[int, bool]:
    """Return the index of the first row that is not a title, and whether that row is a header."""
    if isinstance(rows[0], Header):
        return 0, True
    if least == 1 and len(rows) > 3 and rows[1].number - rows[0].number > 1 and has_header is not False:
        # In one column, only the gap beneath it shows a title.
        is_gapless = all(b.number - a.number == 1 for a, b in pairwise(rows[1:]))
        if is_gapless and not is_heading(rows[0].cells, least, is_first=True):
            start, header = _find_start(rows[1:], least, has_header)
            return start + 1, header
    top = rows[: min(ROWS_ABOVE_HEADER, max(len(rows) - 1, 1))]
    start = next((at for at, row in enumerate(top) if sum(map(bool, row.cells)) >= least), 0)
    if has_header is not False:
        for at in range(start, len(top)):
            if is_heading(top[at].cells, least, is_first=at == start):
                return at, True
    if has_header is None and _may_be_heading(rows[start], rows[start + 1 :], least):
        line = f"line {rows[start].number}, {_quoted(rows[start])}"
        raise TwoReadings(f"{line}, could be a header or an item.", "--header", "--no-header")
    return start, bool(has_header)


def is_heading(cells: list[str], least: int, is_first: bool) -> bool:
    """Say whether cells look like column names. One cell proves little, as "no" or "back" may be an item."""
    filled = [without_accents(text.casefold()) for text in cells if text]
    labels = [re.findall(r"[^\W\d_]+|l\d", text) for text in filled]
    if len(filled) < least or any(text[-1] in ".?!" for text in filled[:least] if text != "no."):
        return False
    known = [bool(words) and set(words) <= _HEADING_WORDS - {"no"} for words in labels]
    is_coded = len(set(filled)) > 1 and set(filled[:2]) <= _HEADINGS_IN_PAIRS
    is_short = all(len(words) <= 3 for words in labels)
    return is_coded or (is_short and sum(known) >= min(least, 1 if is_first else 2))


def _may_be_heading(first: Row, rest: list[Row], least: int) -> bool:
    """Say whether a row holds only lone words that never come again, above a table of sentences."""
    labels = [text.casefold() for text in first.cells[:least]]
    if len(rest) < 5 or not all(re.fullmatch(r"\w+", text) for text in labels):
        return False
    sentences = [plain_words(" ".join(row.cells[:least])) for row in rest[:_ROWS_SAMPLED]]
    is_prose = all(len(words) > least for words in sentences)
    return is_prose and not {word for words in sentences for word in words} & set(labels)


def _used_columns(
    body: list[Row], heading: list[str], span: int, least: int, answer_column: int | None, notices: list[str]
) -> list[int]:
    values = {at: [cell(row, at) for row in body if cell(row, at)] for at in range(span)}
    used = [at for at in values if values[at]]
    has_enough_words = sum(not all(map(str.isdigit, values[at])) for at in used) >= least
    for at in list(used):
        name = _name(heading, at)
        is_spare = (len(used) > least or name == "guid") and at + 1 != answer_column
        if is_spare and (content := _bookkeeping(name, values[at], has_enough_words)):
            used.remove(at)
            notices.append(f"Column {at + 1} holds {content}, and is left out.")
    if len(used) < least:
        raise UserError(f"it should have items in {least} columns." if body else "it holds no items.")
    return used


def _bookkeeping(name: str, values: list[str], has_enough_words: bool) -> str:
    """Name what a column holds, such as "IDs", if it is no part of the items. Otherwise return "".

    In a table that holds only numbers, only a column that counts the rows is left out.
    """
    if all(map(_CREDIT.match, values)):
        return "credits"
    distinct = len(set(values))
    if all(text.isdecimal() and len(text) < 20 for text in values) and 2 * distinct > len(values):
        counts_rows = all(int(a) + 1 == int(b) for a, b in pairwise(values))
        if counts_rows or has_enough_words:
            return "numbers"
    if name == "id":  # It is also the code for Indonesian.
        return "" if any(" " in text for text in values) else "IDs"
    is_identifiers = not name and distinct == len(values) and all(map(_IDENTIFIER.fullmatch, values))
    return "IDs" if name == "guid" or is_identifiers else ""


def _question_and_answer(body: list[Row], names: dict[int, str], answer: int | None) -> list[list[int]]:
    """Return the question's columns and the answer's. Unless the header names it, the question comes before."""
    places = list(names)
    named = {name.removesuffix("s"): at for at, name in names.items()}
    if answer is None:
        answer = named.get("answer", named.get("label"))
    if answer is None:
        first, answer = places[:2]
        is_decided = _distinct(body, [first, answer]) == _distinct(body, [first])
        is_phrased = any(" " in cell(row, first) for row in body)
        is_spread = len(places) > 2 and not (is_decided and is_phrased)
        if is_spread or are_labels([cell(row, first) for row in body], [cell(row, answer) for row in body]):
            either = f"column {places[-1] + 1} or column {(answer if is_spread else first) + 1}"
            raise TwoReadings(f"in {_quoted(body[0])}, {either} could be the answer.", "--answer-column N")
    if named.get("question", answer) != answer:
        return [[named["question"]], [answer]]
    return [[at for at in places if at < answer] or places[1:], [answer]]


def are_labels(cells: list[str], texts: list[str]) -> bool:
    """Say whether the cells look like labels of the texts: far fewer of them differ, and they are shorter."""
    return 2 * len(set(cells)) <= len(set(texts)) and len("".join(cells)) < len("".join(texts))


def _sides(body: list[Row], names: dict[int, str], answer: int | None) -> list[list[int]]:
    """Return the columns of each side of a pair. A column whose values repeat a lot is left to be a tag.

    But if only the other columns together decide one, as a verb and a tense decide a form, they are the input.
    """
    places = [at for at, name in names.items() if name not in _TAG_HEADINGS]
    if len(places) < 2:
        places = list(names)
    distinct = {at: _distinct(body, [at]) for at in places}
    fullest = max(places, key=distinct.__getitem__)
    varied = [at for at in places if distinct[at] * 2 > distinct[fullest]]
    if answer is not None:
        return [[at for at in names if at != answer], [answer]]
    inputs = [places[0]]
    for at in names:
        if at not in varied and _distinct(body, inputs) < _NEARLY_ALL * _distinct(body, [*inputs, at]):
            inputs.append(at)
    if len(inputs) > 1 and fullest not in inputs and _distinct(body, inputs) >= _NEARLY_ALL * distinct[fullest]:
        return [inputs, [fullest]]
    return [[at] for at in (varied if len(varied) > 1 else places[:2])]


def _distinct(rows: list[Row], places: list[int]) -> int:
    return len({tuple(cell(row, at) for at in places) for row in rows})


def _quoted(row: Row) -> str:
    return excerpt(", ".join(row.cells))
