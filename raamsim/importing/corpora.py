"""From a file or pasted text to a corpus, with an account of what was set aside."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from raamsim.data.corpus import Corpus
from raamsim.data.grammar.source import USUAL_DEPTH, Grammar
from raamsim.data.grammar.tokens import lines_of, looks_like_grammar
from raamsim.data.notation import Notation
from raamsim.data.spec import explain
from raamsim.data.text import counted, legible, listed
from raamsim.errors import UserError
from raamsim.importing.file_kinds import read_text
from raamsim.importing.grammars import is_grammar_file, not_items
from raamsim.importing.parallel import half_names, paired_rows
from raamsim.importing.reading import Candidate, Options, Reading
from raamsim.importing.sentence_tables import read_sentences
from raamsim.importing.tables import LINES_LISTED, Parting, Row, read_table, text_rows
from raamsim.importing.tree_files import is_tree_table, read_tree_table, read_tree_text
from raamsim.limits import MAX_ITEMS


class Imported(NamedTuple):
    """If it `is_one_way`, the first column is mapped to the others, and they are not mapped back.

    The last `test_count` rows come from a test file, and are held out. So is a random `test_share`.
    """

    corpus: Corpus
    valence: int
    notices: list[str]
    notation: Notation = Notation()
    is_one_way: bool = False
    test_count: int = 0
    grammar: Grammar | None = None
    test_share: float = 0

    @property
    def training_count(self) -> int:
        return max(1, round((len(self.corpus.rows) - self.test_count) * (1 - self.test_share)))

    def word_classes(self, column: str) -> dict[str, str]:
        return self.grammar.product().classes[column] if self.grammar else {}


def import_file(path: Path, options: Options, partner: Path | None = None) -> Imported:
    """`partner` is the other half of a parallel corpus."""
    if options.kind == "grammar" and not partner:
        return import_text(read_text(path), options)
    if options.kind != "grammar" and is_grammar_file(path):
        raise not_items(options.kind)
    if partner:
        return _imported(_read_halves(path, partner, options), options)
    if options.kind != "trees":
        return _imported(read_sentences(read_table(path, _parting(options)), options), options)
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        return _imported(read_tree_table(list(read_table(path)), options), options)
    return import_text(read_text(path), options)


def import_grammar(grammar: Grammar, is_one_way: bool | None = None) -> Imported:
    """Unless told, pairs are mapped both ways if no two share a translation."""
    product = grammar.product()
    corpus, notices = product.corpus, list(product.notices)
    if is_one_way is None:
        is_one_way = len(set(corpus.cells(corpus.columns[-1]))) < len(corpus.rows)
        if is_one_way:
            notices.append("Mapped one way only, as some items share a translation.")
    return Imported(corpus, product.valence, notices, product.notation, is_one_way, grammar=grammar)


def import_text(text: str, options: Options) -> Imported:
    if options.kind == "grammar":
        rules = legible("\n".join(lines_of(text)))
        with explain():
            grammar = Grammar(
                grammar=rules, makes=options.makes, depth=options.depth or USUAL_DEPTH, most=options.limit
            )
        return import_grammar(grammar, options.is_one_way)
    if looks_like_grammar(text):
        raise not_items(options.kind)
    if options.kind != "trees":
        return _imported(read_sentences(text_rows(text, _parting(options)), options), options)
    table = []
    # A treebank's commas and quotation marks are words, and need not make a table.
    with suppress(UserError):
        table = list(text_rows(text)) if is_tree_table(text_rows(text)) else []
    return _imported(read_tree_table(table, options) if table else read_tree_text(text, options), options)


def _parting(options: Options) -> Parting:
    return "prose" if options.kind == "sentences" else "pairs"


def import_lists(
    items: list[list[str]], test: list[list[str]], columns: list[str], tags: dict[str, list[str]], options: Options
) -> Imported:
    """Rows that hold nothing but texts. Each tag has a value for every item, and then for every test item.

    Both lists are read as one table, so that they are spelled alike, but each is sifted by itself.
    """
    rows = [Row(number, cells) for number, cells in enumerate(items + test, 1)]
    reading = _read_rows(rows, options)
    if len(reading.columns) != len(items[0]):
        raise UserError("one column repeats itself so much that it reads as a tag. Give it under `tags`.")
    reading = reading._replace(columns=columns or reading.columns, tags=list(tags))
    tagged = [row._replace(tags=[values[row.line - 1] for values in tags.values()]) for row in reading.candidates]
    data = _imported(reading._replace(candidates=(row for row in tagged if row.line <= len(items))), options)
    if not test:
        return data
    notices: list[str] = []
    held_out = (row._replace(line=row.line - len(items)) for row in tagged if row.line > len(items))
    test_rows = _sift(held_out, 1, options, notices)
    return data._replace(
        corpus=data.corpus.replace(rows=data.corpus.rows + test_rows),
        notices=[*data.notices, *(f"{notice[:-1]} in the test set." for notice in notices)],
        test_count=len(test_rows),
    )


def _read_rows(rows: list[Row], options: Options) -> Reading:
    return read_tree_table(rows, options) if options.kind == "trees" else read_sentences(iter(rows), options)


def _read_halves(path: Path, partner: Path, options: Options) -> Reading:
    if options.kind not in ("pairs", "trees", "questions"):
        raise UserError("a partner file goes with pairs, trees or questions only.")
    reading = _read_rows(paired_rows(path, partner), options)
    if len(reading.columns) != 2:
        raise UserError(f"it and {partner.name} should each have one {'tree' if reading.valence else 'item'} a line.")
    if reading.columns == ["source", "target"]:
        return reading._replace(columns=half_names(path, partner) or reading.columns)
    return reading


def _imported(reading: Reading, options: Options) -> Imported:
    notices = list(reading.notices)
    columns = reading.columns
    top = list(islice(reading.candidates, MAX_ITEMS))
    is_one_way = options.kind != "questions" and len(columns) > 1 and _is_one_way(top, options)
    if is_one_way:
        notices.append(f"Mapped one way only, from {columns[0]} to {' and '.join(columns[1:])}.")
    inputs = 1 if is_one_way or options.kind == "questions" else len(columns)
    rows = _sift(chain(top, reading.candidates), inputs, options, notices)
    corpus = Corpus(columns=columns, tags=reading.tags, rows=rows)
    return Imported(corpus, reading.valence, notices, reading.notation, is_one_way)


def _is_one_way(candidates: list[Candidate], options: Options) -> bool:
    """Unless the user has said: whether the first column decides the others, and not the reverse."""
    if options.is_one_way is not None or options.keeps_repeats:
        return bool(options.is_one_way)
    items = {tuple(candidate.texts) for candidate in candidates if not candidate.fault}
    decides = [len(set(column)) == len(items) for column in zip(*items, strict=True)]
    return bool(decides) and decides[0] and not all(decides)


def _sift(candidates: Iterable[Candidate], inputs: int, options: Options, notices: list[str]) -> list[list[str]]:
    """The rows to keep. None of the first `inputs` columns may repeat a kept row's."""
    kept: list[list[str]] = []
    seen: list[set[str]] = [set() for _ in range(inputs)]
    aside: dict[str, list[int]] = {}
    for line, texts, tags, fault in candidates:
        is_repeat = any(text in earlier for text, earlier in zip(texts, seen, strict=False))
        if fault or (is_repeat and not options.keeps_repeats):
            aside.setdefault(fault or "repeat an earlier kept sentence", []).append(line)
            continue
        if len(kept) == MAX_ITEMS:
            raise UserError(f"line {line}: a corpus may have {MAX_ITEMS:,} items. Set a limit to keep the first.")
        kept.append(texts + tags)
        for text, earlier in zip(texts, seen, strict=False):
            earlier.add(text)
        if len(kept) == options.limit:
            break
    for reason, lines in aside.items():
        notices.append(f"Set aside {len(lines):,} of the rows: they {reason} (line {listed(lines, LINES_LISTED)}).")
    if not kept:
        raise UserError(" ".join(["it holds no usable items.", *notices]))
    notices.append(f"Kept {counted(len(kept), 'item')}.")
    return kept
