"""Reading a table of sentences, pairs or questions."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from raamsim.data.notation import Notation
from raamsim.data.text import tidy
from raamsim.data.words import Capitals, as_one_word
from raamsim.errors import UserError
from raamsim.importing.columns import ROWS_ABOVE_HEADER, cell, find_columns
from raamsim.importing.reading import Candidate, Options, Reading, word_fault
from raamsim.importing.tables import Row
from raamsim.limits import MAX_SENTENCE_WORDS

_ROWS_STUDIED = 2_000
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(NULL|DIV/0|VALUE|REF|NUM|SPILL|CALC)!)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def read_sentences(rows: Iterator[Row], options: Options) -> Reading:
    """Only the top of a file is studied, so that one of any length is read, or refused, quickly."""
    top = list(islice(rows, _ROWS_STUDIED))
    if not top:
        raise UserError("it holds no items.")
    widths = {len(row.cells) for row in top[ROWS_ABOVE_HEADER:]}
    if options.kind == "sentences" and len(widths) > 1:
        # One column, whose commas were not quoted.
        top = [_joined(row) for row in top]
        rows = map(_joined, rows)
    body, texts, tags, notices = find_columns(top, options)
    notation = Notation(punctuation="exact" if options.is_exact else "symbols")

    def cells(row: Row) -> list[str]:
        return [" ".join(cell(row, at) for at in places) for places in texts.values()]

    sample = [cells(row) for row in body]
    has_lower_case = any(text != text.upper() for row in sample for text in row)
    capitals = []
    for column in zip(*sample, strict=True):
        words = chain.from_iterable(map(notation.words, column))
        capitals.append(Capitals(words, has_lower_case))

    def candidate(row: Row) -> Candidate:
        written = cells(row)
        sentences = [notation.words(text) for text in written]
        if not options.is_exact:
            sentences = [list(map(rule.spelling, words)) for rule, words in zip(capitals, sentences, strict=True)]
        if options.kind == "questions" and sentences[1]:
            sentences[1] = [as_one_word(sentences[1])]
        labels = [tidy(cell(row, at)).lower() for at in tags.values()]
        return Candidate(row.number, [" ".join(words) for words in sentences], labels, _fault(written, sentences))

    if dated := [row.number for row in body if any(map(_DATE.fullmatch, cells(row)))]:
        notices.append(
            f"Line {dated[0]} holds a date. If a spreadsheet made it from something like 1/2, "
            "format the cell as text and type it again."
        )
    return Reading(list(texts), list(tags), map(candidate, chain(body, rows)), notation, 0, notices)


def _joined(row: Row) -> Row:
    return Row(row.number, [" ".join(row.cells)])


def _fault(cells: list[str], sentences: list[list[str]]) -> str:
    if any(map(_SPREADSHEET_ERROR.fullmatch, cells)):
        return "hold a spreadsheet's error, such as #N/A"
    if max(map(len, sentences)) > MAX_SENTENCE_WORDS:
        return f"have a sentence of more than {MAX_SENTENCE_WORDS} words"
    if not all(sentences):
        return "have an empty cell"
    return word_fault(chain(*sentences))
