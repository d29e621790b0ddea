"""Making word codes, and checking them. A matrix of codes is shaped (words, width)."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from raamsim.data.lexicon import BitField, Codes, Lexicon
from raamsim.errors import UserError
from raamsim.limits import MAX_CODE_WIDTH

_TRIES = 64
_SPARSE_WIDTHS = (100, 24), (2_000, 48), (math.inf, 64)  # Up to so many words, a code has so many bits.
MOST_ONE_HOT_WORDS = 64


def one_hot(words: Sequence[str]) -> Lexicon:
    """Give each word a code with one unit of its own."""
    _require_width(len(words))
    # A code of one bit would be the stop marker.
    return Lexicon.of(words, np.eye(len(words), max(len(words), 2), dtype=np.uint8))


def random_sparse(words: Sequence[str]) -> Lexicon:
    """Give each word a different random code, with a quarter of its bits on."""
    width = next(bits for most, bits in _SPARSE_WIDTHS if len(words) <= most)
    random = np.random.default_rng(0)
    codes: dict[bytes, Codes] = {}
    while len(codes) < len(words):
        drawn = random.random((len(words), width)).argsort(axis=1) < width // 4
        codes |= {code.tobytes(): code for code in drawn}
    return Lexicon.of(words, np.array(list(codes.values())[: len(words)], np.uint8))


def usual(words: Sequence[str]) -> Lexicon:
    """Give the words one-hot codes, or random sparse ones if there are many words."""
    return one_hot(words) if len(words) <= MOST_ONE_HOT_WORDS else random_sparse(words)


def binary(words: Sequence[str]) -> Lexicon:
    """Give each word its number, from 1, in binary. There are enough bits that no code is all ones."""
    places = np.arange((len(words) + 1).bit_length())[::-1]
    numbers = np.arange(1, len(words) + 1)
    return Lexicon.of(words, (numbers[:, None] >> places) & 1)


def by_class(classes: dict[str, str]) -> Lexicon:
    """Give each word one bit for its class, and one for its place in that class."""
    numbers = {name: at for at, name in enumerate(dict.fromkeys(classes.values()))}
    class_width = len(numbers)
    identity_width = max(2, *Counter(classes.values()).values())
    _require_width(class_width + identity_width)
    matrix = np.zeros((len(classes), class_width + identity_width), np.uint8)
    members_so_far = Counter[str]()
    for row, name in enumerate(classes.values()):
        matrix[row, [numbers[name], class_width + members_so_far[name]]] = 1
        members_so_far[name] += 1
    fields = [BitField(name="class", width=class_width), BitField(name="identity", width=identity_width)]
    return Lexicon.of(classes, matrix, fields).replace(classes=classes)


def classes_from_use(sentences: Iterable[Sequence[str]], given: Mapping[str, str]) -> dict[str, str]:
    """Return a class for each word. Words that can replace each other in some sentence share a class.

    The class is the one most often `given` to those words, or else a new one that is named after the first of them.
    """
    leader: dict[str, str] = {}
    first_in_context: dict[tuple[object, ...], str] = {}

    def find(word: str) -> str:
        while leader.setdefault(word, word) != word:
            leader[word] = leader[leader[word]]
            word = leader[word]
        return word

    for words in sentences:
        for at, word in enumerate(words):
            context = (*words[:at], None, *words[at + 1 :])
            twin = find(first_in_context.setdefault(context, word))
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


def unused_code(matrix: Codes) -> Codes | None:
    """Return a new code with about as many bits on as the others, and far from them. Return None if none is found."""
    width = matrix.shape[1]
    free_units = np.flatnonzero(~matrix.any(axis=0))
    is_one_hot = (matrix.sum(axis=1) == 1).all()
    if is_one_hot and len(free_units) > 1:
        return np.asarray(np.eye(width, dtype=np.float32)[free_units[0]])
    random = np.random.default_rng(len(matrix))
    usual_bits = max(1, round(float(matrix.sum(axis=1).mean())))
    for bits in range(usual_bits, min(usual_bits + 3, width)):
        tries = (random.random((_TRIES, width)).argsort(axis=1) < bits).astype(np.float32)
        squared_distances = bits + (matrix**2).sum(axis=1) - 2 * tries @ matrix.T  # (tries, words)
        gaps = squared_distances.min(axis=1)
        if gaps.max() > 0.5:
            return np.asarray(tries[gaps.argmax()])
    return None


def clashes(words: Sequence[str], matrix: Codes, has_marker: bool) -> dict[str, str]:
    """Return, for each word whose code is not unique, the other word or the stop marker that has the same code."""
    marker = np.ones_like(matrix[0]).tobytes()
    owners: dict[bytes, str] = {}
    rivals = {}
    for word, code in zip(words, matrix, strict=True):
        owner = owners.setdefault(code.tobytes(), word)
        if has_marker and code.tobytes() == marker:
            rivals[word] = "the stop marker"
        elif owner != word:
            rivals[word] = f'"{owner}"'
            rivals.setdefault(owner, f'"{word}"')
    return rivals


def most_alike(matrix: Codes, row: int, count: int = 4) -> list[tuple[int, float]]:
    """Return the rows whose codes are nearest to that of `row`, with their distances."""
    distances = np.linalg.norm(matrix.astype(float) - matrix[row], axis=1)
    order = np.argsort(distances, kind="stable")
    return [(other, float(distances[other])) for other in order[order != row][:count].tolist()]


def _require_width(width: int) -> None:
    if width > MAX_CODE_WIDTH:
        raise UserError(f"These codes would be {width:,} units wide; the limit is {MAX_CODE_WIDTH:,}.")
