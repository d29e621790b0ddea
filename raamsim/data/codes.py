"""Making word codes, reading them from a table, and checking them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from raamsim.data.lexicon import BitField, Lexicon
from raamsim.data.spec import explain
from raamsim.data.text import excerpt, tidy
from raamsim.errors import UserError
from raamsim.importing.tables import Row
from raamsim.limits import MAX_CODE_WIDTH, MAX_WORDS


def one_hot(words: Sequence[str]) -> Lexicon:
    _require_width(len(words))
    # A code of one bit would be the stop marker.
    return Lexicon.of(words, np.eye(len(words), max(len(words), 2), dtype=np.uint8))


def random_sparse(words: Sequence[str], width: int | None = None) -> Lexicon:
    """A quarter of the bits on, and no two codes the same."""
    width = width or (24 if len(words) <= 100 else 48 if len(words) <= 2_000 else 64)
    random, codes = np.random.default_rng(0), dict[bytes, NDArray]()
    while len(codes) < len(words):
        drawn = random.random((len(words), width)).argsort(axis=1) < width // 4
        codes |= {code.tobytes(): code for code in drawn}
    return Lexicon.of(words, np.array(list(codes.values())[: len(words)], np.uint8))


def binary(words: Sequence[str]) -> Lexicon:
    """Each word's number from 1, in enough bits that none is all ones."""
    places = np.arange((len(words) + 1).bit_length())[::-1]
    return Lexicon.of(words, np.arange(1, len(words) + 1)[:, None] >> places & 1)


def by_class(classes: dict[str, str]) -> Lexicon:
    """One bit for the word's class, and one for its place in that class."""
    numbers = {name: at for at, name in enumerate(dict.fromkeys(classes.values()))}
    widths = len(numbers), max(*Counter(classes.values()).values(), 2)
    _require_width(sum(widths))
    matrix, members = np.zeros((len(classes), sum(widths)), np.uint8), Counter[str]()
    for row, name in enumerate(classes.values()):
        matrix[row, [numbers[name], widths[0] + members[name]]] = 1
        members[name] += 1
    fields = [BitField(name="class", width=widths[0]), BitField(name="identity", width=widths[1])]
    return Lexicon.of(classes, matrix, fields).replace(classes=classes)


def classes_from_use(sentences: Iterable[Sequence[str]], given: Mapping[str, str]) -> dict[str, str]:
    """Words that can stand in for each other in some sentence share a class.

    That is the class most often `given` to one of them, or else a new one, named for the first.
    """
    leader: dict[str, str] = {}
    first_in: dict[tuple[object, ...], str] = {}

    def find(word: str) -> str:
        while leader.setdefault(word, word) != word:
            leader[word] = leader[leader[word]]
            word = leader[word]
        return word

    for words in sentences:
        for at, word in enumerate(words):
            twin = find(first_in.setdefault((*words[:at], None, *words[at + 1 :]), word))
            leader[find(word)] = twin
    votes: dict[str, Counter[str]] = {}
    for word, name in given.items():
        votes.setdefault(find(word), Counter())[name] += 1
    names = {first: counts.most_common(1)[0][0] for first, counts in votes.items()}
    return {word: given.get(word) or names.get(find(word), f"like {find(word)}") for word in list(leader)}


GENERATORS: dict[str, Callable[[Sequence[str]], Lexicon]] = {
    "one-hot": one_hot,
    "random sparse": random_sparse,
    "binary": binary,
}


def unused_code(matrix: NDArray) -> NDArray[np.float32] | None:
    """A code like the others in density and as far from them as a few tries find; None if full."""
    random, width = np.random.default_rng(len(matrix)), matrix.shape[1]
    free = np.flatnonzero(~matrix.any(axis=0))
    if len(free) > 1 and (matrix.sum(axis=1) == 1).all():
        return np.eye(width, dtype=np.float32)[free[0]]
    usual = max(1, round(float(matrix.sum(axis=1).mean())))
    for bits in range(usual, min(usual + 3, width)):
        tries = (random.random((64, width)).argsort(axis=1) < bits).astype(np.float32)
        gaps = (bits + (matrix**2).sum(axis=1) - 2 * tries @ matrix.T).min(axis=1)
        if gaps.max() > 0.5:
            return tries[gaps.argmax()]
    return None


def clashes(words: Sequence[str], matrix: NDArray, has_marker: bool) -> dict[str, str]:
    """For each word that could never be told from another, what it clashes with."""
    owners = {np.ones_like(matrix[0]).tobytes(): ""} if has_marker else {}
    found = {}
    for word, code in zip(words, matrix, strict=True):
        if (owner := owners.setdefault(code.tobytes(), word)) != word:
            found[word] = f'"{owner}"' if owner else "the stop marker"
            if owner:
                found.setdefault(owner, f'"{word}"')
    return found


def most_alike(matrix: NDArray, row: int, count: int = 4) -> list[tuple[int, float]]:
    """The rows nearest to one, with their distances."""
    distances = np.linalg.norm(matrix - matrix[row], axis=1)
    return [
        (at, float(distances[at])) for at in np.argsort(distances, kind="stable")[: count + 1].tolist() if at != row
    ][:count]


def read_codes(rows: Iterable[Row]) -> tuple[Lexicon, list[str]]:
    """A word in the first column, then any class, then its code: in one cell, or in many."""
    rows = list(rows)
    is_vectors = any(_is_beyond_range(text) for row in rows for text in row.cells[1:])
    entries: dict[str, tuple[int, list[list[float]]]] = {}
    heading, classes, notices = list[str](), dict[str, str](), list[str]()
    for number, cells in rows:
        word, parts = tidy(cells[0]), [_any_numbers(text) if is_vectors else _numbers(text) for text in cells[1:]]
        has_class = len(parts) > 1 and parts[0] is None
        groups = [part for part in parts[has_class:] if part]
        is_heading = not entries and (not groups or word.casefold() in ("word", "words", ""))
        if is_heading or (word.startswith("#") and not groups):
            heading = cells[1:]
            continue
        if len(groups) < len(parts) - has_class or not groups:
            raise UserError(f"line {number}: the code of {excerpt(word)} should be bits, or numbers.")
        if word in entries:
            notices.append(f'"{word}" is listed on lines {entries[word][0]} and {number}; the first code is kept.')
            continue
        if len(entries) == MAX_WORDS:
            raise UserError(f"line {number}: a lexicon may have {MAX_WORDS:,} words at most.")
        first_line, first = next(iter(entries.values()), (number, groups))
        if list(map(len, groups)) != list(map(len, first)):
            raise UserError(
                f"line {number}: the code of {excerpt(word)} should have the length of that on line "
                f"{first_line}. A spreadsheet drops leading zeros unless the cells are text."
            )
        entries[word] = number, groups
        classes |= {word: cells[1]} if has_class else {}
    if not entries:
        raise UserError("it holds no codes. Each row should be a word and then its bits.")
    widths = [len(group) for group in next(iter(entries.values()))[1]]
    names = heading[-len(widths) :]
    with explain():
        is_named = len(names) == len(widths) and all(names) and max(widths) > 1
        fields = [BitField(name=n, width=w) for n, w in zip(names, widths, strict=True)] if is_named else []
        matrix = np.array([[value for group in groups for value in group] for _, groups in entries.values()])
        if is_vectors:
            # One scale for all units, so that near words stay near.
            low, high = matrix.min(), matrix.max()
            matrix = (matrix - low) / (high - low or 1)
            notices.append(f"The codes ran from {low:g} to {high:g}, and are scaled into 0 to 1.")
        return Lexicon.of(entries, matrix, fields).replace(classes=classes), notices


def _numbers(text: str) -> list[float] | None:
    """The values in a cell: "0110", "0 1 1 0", "0,1,1,0", "0.5" or "0,5"."""
    text = text.strip().lstrip("'")
    if re.fullmatch(r"[01][01\s]*", text):
        return [float(bit) for bit in text if bit in "01"]
    if re.fullmatch(r"0,\d+|1,0+", text):
        text = text.replace(",", ".")
    try:
        values = [float(piece) for piece in re.split(r"[,;\s]+", text)]
    except ValueError:
        return None
    return values if all(0 <= value <= 1 for value in values) else None


def _any_numbers(text: str) -> list[float] | None:
    """The values in a cell of word vectors: "-0.4", "-0,4" or "-0.4 1.2"."""
    if re.fullmatch(r"[-−]?\d+,\d+", text):
        text = text.replace(",", ".")
    try:
        values = [float(piece) for piece in re.split(r"[,;\s]+", text.replace("−", "-").strip("'[] "))]
    except ValueError:
        return None
    return values if all(abs(value) < 1e30 for value in values) else None


def _is_beyond_range(text: str) -> bool:
    """A whole number above 1 is more likely bits, or a class. So is 1.01E+10, which was bits once."""
    is_real = re.search(r"[-−]\d|\d[.,]\d", text) and "E+" not in text
    return bool(is_real and _numbers(text) is None and _any_numbers(text))


def _require_width(width: int) -> None:
    if width > MAX_CODE_WIDTH:
        raise UserError(f"These codes would be {width:,} units wide; the limit is {MAX_CODE_WIDTH:,}.")
