"""From a file or pasted text to a corpus, with an account of what was set aside."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple

from raamsim.data.columns import cell, find_columns
from raamsim.data.corpus import Corpus
from raamsim.data.files import decode_text, read_bytes
from raamsim.data.tables import Row, read_table, text_rows
from raamsim.data.text import counted, plain_words, tidy
from raamsim.data.treebank import read_trees
from raamsim.data.trees import Structure, bracketed, leaves, nodes
from raamsim.errors import UserError
from raamsim.limits import MAX_ITEMS, MAX_SENTENCE_WORDS, MAX_TREE_DEPTH, MAX_TREE_WORDS

Kind = Literal["pairs", "sentences", "trees", "questions"]
_COLUMNS = {"pairs": [], "sentences": ["sentence"], "questions": ["question", "answer"]}
_ROWS_STUDIED = 2_000
_LONGEST_WORD = 100


class Options(NamedTuple):
    """With `has_header` None, the first row is judged by its look."""

    kind: Kind
    limit: int | None = None
    has_header: bool | None = None
    keeps_repeats: bool = False


class Imported(NamedTuple):
    corpus: Corpus
    valence: int
    notices: list[str]


class _Candidate(NamedTuple):
    line: int
    texts: list[str]
    tags: list[str]
    fault: str


def import_file(path: Path, options: Options) -> Imported:
    if options.kind != "trees":
        return _import_table(read_table(path, options.kind == "sentences"), options)
    if path.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        return _import_trees(decode_text(read_bytes(path)), options)
    lines: list[str] = []
    for row in read_table(path):
        lines += [""] * (row.number - 1 - len(lines))
        lines.append(next((tidy(text) for text in row.cells if "(" in text or ")" in text), row.cells[0]))
    return _import_trees("\n".join(lines), options)


def import_text(text: str, options: Options) -> Imported:
    if options.kind == "trees":
        return _import_trees(text, options)
    return _import_table(text_rows(text, options.kind == "sentences"), options)


def _import_table(rows: Iterator[Row], options: Options) -> Imported:
    """Only the top of a file is studied, so that one of any length is read, or refused, quickly."""
    top = list(islice(rows, _ROWS_STUDIED))
    if not top:
        raise UserError("it holds no items.")
    if options.kind == "sentences" and len({len(row.cells) for row in top[-max(1, len(top) - 6) :]}) > 1:
        # One column, whose commas were not quoted.
        top, rows = [_joined(row) for row in top], map(_joined, rows)
    body, texts, tags, notices = find_columns(top, _COLUMNS[options.kind], options.has_header)

    def candidate(row: Row) -> _Candidate:
        sentences = [plain_words(cell(row, at)) for at in texts.values()]
        if options.kind == "questions":
            sentences[1] = ["_".join(sentences[1])] * bool(sentences[1])
        fault = "have an empty cell" if not all(sentences) else _word_fault(chain(*sentences))
        if max(map(len, sentences)) > MAX_SENTENCE_WORDS:
            fault = f"have a sentence of more than {MAX_SENTENCE_WORDS} words"
        labels = [tidy(cell(row, at)).lower() for at in tags.values()]
        return _Candidate(row.number, [" ".join(words) for words in sentences], labels, fault)

    unique = 1 if options.kind == "questions" else len(texts)
    kept = _sift(map(candidate, chain(body, rows)), unique, options, notices)
    return Imported(Corpus(columns=list(texts), tags=list(tags), rows=kept), 0, notices)


def _import_trees(text: str, options: Options) -> Imported:
    trees, valence, notices = read_trees(text)
    candidates = (_Candidate(line, [bracketed(tree)], [], _tree_fault(tree)) for line, tree in trees)
    return Imported(Corpus(columns=["tree"], rows=_sift(candidates, 1, options, notices)), valence, notices)


def _joined(row: Row) -> Row:
    return Row(row.number, [" ".join(row.cells)])


def _word_fault(words: Iterable[str]) -> str:
    return f"have a word of more than {_LONGEST_WORD} letters" * any(len(w) > _LONGEST_WORD for w in words)


def _tree_fault(tree: str | Structure) -> str:
    if isinstance(tree, str) or not tree:
        return "have fewer than two words"
    if len(leaves(tree)) > MAX_TREE_WORDS:
        return f"have more than {MAX_TREE_WORDS} words"
    if max(len(path) for path, _ in nodes(tree)) >= MAX_TREE_DEPTH:
        return f"are more than {MAX_TREE_DEPTH} deep"
    return _word_fault(leaves(tree))


def _sift(candidates: Iterable[_Candidate], unique: int, options: Options, notices: list[str]) -> list[list[str]]:
    """The rows to keep. None of the first `unique` columns may repeat a kept row's."""
    kept, seen = list[list[str]](), [set[str]() for _ in range(unique)]
    aside: dict[str, list[int]] = {}
    for line, texts, tags, fault in candidates:
        is_repeat = not options.keeps_repeats and any(t in own for t, own in zip(texts, seen, strict=False))
        if fault or is_repeat:
            aside.setdefault(fault or "repeat an earlier kept sentence", []).append(line)
            continue
        if len(kept) == MAX_ITEMS:
            raise UserError(f"line {line}: a corpus may have {MAX_ITEMS:,} items. Set a limit to keep the first.")
        kept.append(texts + tags)
        for text, own in zip(texts, seen, strict=False):
            own.add(text)
        if len(kept) == options.limit:
            break
    for reason, lines in aside.items():
        listed = ", ".join(map(str, lines[:5])) + ", …" * (len(lines) > 5)
        notices.append(f"Set aside {len(lines):,} of the rows: they {reason} (line {listed}).")
    if not kept:
        raise UserError(" ".join(["it holds no usable items.", *notices]))
    notices.append(f"Kept {counted(len(kept), 'item')}.")
    return kept
