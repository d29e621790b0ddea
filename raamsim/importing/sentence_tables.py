"""Reading a table of sentences, pairs or questions."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from raamsim.data.language import Notation
from raamsim.data.text import Capitals, as_one_word, excerpt, tidy
from raamsim.errors import UserError
from raamsim.importing.columns import ROWS_ABOVE_HEADER, cell, find_columns, is_heading
from raamsim.importing.options import Candidate, Options, Reading, word_fault
from raamsim.importing.tables import Row
from raamsim.limits import MAX_SENTENCE_WORDS

_ROWS_STUDIED = 2_000
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(NULL|DIV/0|VALUE|REF|NUM|SPILL|CALC)!)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# Such as *TEST*, "# test set" or "Queries:". With no mark beside it, the word may be an item.
_TEST_HEADING = re.compile(
    r"(?i)(?=[-*#=\[<_]|.*:$)[\W_]*(test(ing)?|quer(y|ies)|dev|validation|held.?out|unseen)( (set|data|items))?[\W_]*"
)


def read_sentences(rows: Iterator[Row], options: Options) -> Reading:
    """Read a table of sentences. Only its top is studied, so that a long file is read or refused quickly."""
    top = list(islice(rows, _ROWS_STUDIED))
    widths = {len(row.cells) for row in top[ROWS_ABOVE_HEADER:]}
    if options.kind == "sentences" and len(widths) > 1 and not is_heading(top[0].cells, 2, is_first=False):
        # One column, whose commas were not quoted.
        top = [_joined(row) for row in top]
        rows = map(_joined, rows)
    body, texts, tags, notices = find_columns(top, options)

    def cells(row: Row) -> list[str]:
        return [" ".join(cell(row, at) for at in places) for places in texts.values()]

    sample = [cells(row) for row in body]
    is_exact = options.is_exact
    if is_exact is None and not options.letters and (is_exact := _is_transcription(list(chain(*sample)))):
        notices.append("Read exactly as typed, as capitals or marks stand inside its words.")
    notation = Notation(punctuation="exact" if is_exact else "symbols", letters=bool(options.letters))
    if notation.letters:
        notices.append("Read as letters: each character is a word.")
    notations = [notation] * len(texts)
    if options.kind == "questions":
        notations[1] = notation.replace(letters=False)
    has_lower_case = any(text != text.upper() for row in sample for text in row)
    columns = zip(notations, zip(*sample, strict=True), strict=True)
    capitals = [Capitals(chain.from_iterable(map(own.words, column)), has_lower_case) for own, column in columns]

    def candidate(row: Row) -> Candidate:
        if len(row.cells) == 1 and _TEST_HEADING.fullmatch(row.cells[0]) and row.number > body[0].number:
            problem = f"line {row.number}, {excerpt(row.cells[0])}, seems to start the test items."
            raise UserError(f"{problem} Move them to a file of their own, and give that as the test file.")
        written, sentences = cells(row), []
        for text, own, rule in zip(written, notations, capitals, strict=True):
            sentences.append(own.words(text) if is_exact or own.letters else list(map(rule.spelling, own.words(text))))
        if options.kind == "questions" and sentences[1]:
            sentences[1] = [as_one_word(sentences[1])]
        labels = [tidy(cell(row, at)).lower() for at in tags.values()]
        fault = _fault(written, sentences, notation)
        return Candidate(row.number, list(map(notation.join, sentences)), labels, fault, tidy(written[0]))

    dated = [row.number for row in body if any(map(_DATE.fullmatch, cells(row)))]
    if 0 < 2 * len(dated) <= len(body):
        notices.append(
            f"Line {dated[0]} holds a date. If a spreadsheet made it from something like 1/2, "
            "format the cell as text and type it again."
        )
    return Reading(list(texts), list(tags), map(candidate, chain(body, rows)), notation, 0, notices)


def _is_transcription(cells: list[str]) -> bool:
    """Say whether capitals and marks are part of the spelling, as in the phonemes "sIp" and "pi:l"."""
    marked = sum(bool(re.search(r"[a-z][A-Z]|[A-Za-z]:[A-Za-z]", text)) for text in cells)
    return 4 * marked > len(cells) and not any(text.endswith((".", "?", "!")) for text in cells)


def _joined(row: Row) -> Row:
    return Row(row.number, [" ".join(row.cells)])


def _fault(cells: list[str], sentences: list[list[str]], notation: Notation) -> str:
    if any(map(_SPREADSHEET_ERROR.fullmatch, cells)):
        return "hold a spreadsheet's error, such as #N/A"
    if max(map(len, sentences)) > MAX_SENTENCE_WORDS:
        return f"have a sentence of more than {MAX_SENTENCE_WORDS} {notation.unit}s"
    if not all(sentences):
        return "have an empty cell"
    return word_fault(chain(*sentences))
