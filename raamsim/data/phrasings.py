"""Everyday ways of saying an input, such as "john loves helen" for (john love helen).

A scenario lists patterns in named groups. A pattern's slots may stand for the phrases of any group, its own too.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field, StringConstraints

from raamsim.data.spec import Name
from raamsim.data.text import excerpt, loosely, tidy, without_punctuation

WHOLE = "input"  # The group that a whole text must match.
BRACKETS = "(", ")", "[", "]"
# With these limits, no patterns can take long.
_MOST_WORDS = 20
_MOST_GROUPS = 12
_MOST_PATTERNS = 300
_MOST_PARTS = 12
_POSSESSIVE = "'s"
_SLOT = re.compile(r"\{([^\W\d]+\d?)(\.\.\.)?\}")
_BRACKET = re.compile(r"([][()])")

_Text = Annotated[str, StringConstraints(max_length=400)]
_Groups = dict[Name, dict[_Text, _Text]]


class _Choice(NamedTuple):
    """Any one of some words."""

    words: tuple[str, ...]
    is_optional: bool


class _Slot(NamedTuple):
    """A digit at the end of its name tells two slots of one group apart."""

    name: str
    takes_several: bool

    @property
    def group(self) -> str:
        return self.name.rstrip("0123456789")


_Parts = list[_Choice | _Slot]


def _parts(pattern: str) -> _Parts:
    parts: _Parts = []
    for piece in tidy(pattern).split():
        if slot := _SLOT.fullmatch(piece):
            parts.append(_Slot(slot[1], takes_several=bool(slot[2])))
            continue
        is_optional = piece.startswith("[") and piece.endswith("]")
        words = (piece[1:-1] if is_optional else piece).split("|")
        if any(spoken_words(word) != [word] or word in "[]" for word in words):
            raise ValueError(f"{excerpt(piece)} should be a word, a choice such as a|an or [a|an], or a {{slot}}")
        parts.append(_Choice(tuple(map(loosely, words)), is_optional))
    if not 1 <= len(parts) <= _MOST_PARTS:
        raise ValueError(f"{excerpt(pattern)} should have from 1 to {_MOST_PARTS} parts")
    return parts


def _checked(groups: _Groups) -> _Groups:
    if groups and WHOLE not in groups:
        raise ValueError(f'should have a group "{WHOLE}", with the patterns of whole inputs')
    if sum(map(len, groups.values())) > _MOST_PATTERNS:
        raise ValueError(f"should have {_MOST_PATTERNS} patterns at most")
    for name, patterns in groups.items():
        if not name.replace("_", "").isalpha():
            raise ValueError(f"the name of the group {excerpt(name)} should have only letters and underscores")
        for pattern, meaning in patterns.items():
            slots = Counter(part.name for part in _parts(pattern) if isinstance(part, _Slot))
            if slots.total() > len(slots):
                raise ValueError(f"the slots of {excerpt(pattern)} should differ, as {{name}} and {{name2}} do")
            used = Counter(slot[1] for slot in _SLOT.finditer(meaning))
            if used - slots or "{" in _SLOT.sub("", meaning):
                raise ValueError(f"{excerpt(meaning)} should use only the slots of its pattern, and each once at most")
    return groups


Phrasings = Annotated[_Groups, Field(max_length=_MOST_GROUPS), AfterValidator(_checked)]


def spoken_words(text: str) -> list[str]:
    """Without punctuation. A bracket is a word, and so is the 's of "mA2's"."""
    words = []
    for token in _BRACKET.sub(r" \1 ", tidy(text)).split():
        if token in BRACKETS or token == _POSSESSIVE:
            words.append(token)
            continue
        for word in without_punctuation(token):
            is_possessive = word.lower().endswith(_POSSESSIVE)
            words += [word[: -len(_POSSESSIVE)], _POSSESSIVE] if is_possessive else [word]
    return words


class Phrasebook:
    """A scenario's phrasings, ready for use."""

    def __init__(self, phrasings: Phrasings) -> None:
        self._phrasings = phrasings

    def meaning(self, text: str) -> str | None:
        """By the first pattern that fits the whole text, if any does."""
        words = spoken_words(text)
        if not self._phrasings or not 1 <= len(words) <= _MOST_WORDS:
            return None
        meaning = _Search(self._groups, words).phrase(WHOLE, 0, len(words))
        return meaning and meaning.replace(f" {_POSSESSIVE}", _POSSESSIVE)

    def mentions(self, word: str) -> bool:
        return loosely(word) in self.words

    @cached_property
    def _groups(self) -> dict[str, list[tuple[_Parts, str]]]:
        return {
            name: [(_parts(pattern), meaning) for pattern, meaning in patterns.items()]
            for name, patterns in self._phrasings.items()
        }

    @cached_property
    def words(self) -> list[str]:
        """All that the patterns spell out."""
        parts = (part for patterns in self._groups.values() for pattern, _ in patterns for part in pattern)
        return list(dict.fromkeys(word for part in parts if isinstance(part, _Choice) for word in part.words))


class _Search:
    """Matches one text. Each group is tried once on each stretch of its words."""

    def __init__(self, groups: dict[str, list[tuple[_Parts, str]]], words: list[str]) -> None:
        self._groups = groups
        self._words = words
        self._plain = [loosely(word) for word in words]
        self._meanings: dict[tuple[str, int, int], str | None] = {}

    def phrase(self, group: str, start: int, end: int) -> str | None:
        key = group, start, end
        if key not in self._meanings:
            self._meanings[key] = None  # So a group that leads straight back to itself finds nothing there.
            for parts, meaning in self._groups[group]:
                slots = self._match(parts, start, end)
                if slots is not None:
                    self._meanings[key] = _filled(meaning, slots)
                    break
        return self._meanings[key]

    def _match(self, parts: _Parts, start: int, end: int) -> dict[str, str] | None:
        """What each slot holds, if the pattern fits."""
        # Each place at which the parts so far can end, with the slots on the first way there.
        reached: dict[int, dict[str, str]] = {start: {}}
        for number, part in enumerate(parts):
            still_needed = sum(isinstance(later, _Slot) or not later.is_optional for later in parts[number + 1 :])
            further: dict[int, dict[str, str]] = {}
            for at, slots in reached.items():
                for stop, meaning in self._readings(part, at, end - still_needed):
                    further.setdefault(stop, slots | {part.name: meaning} if isinstance(part, _Slot) else slots)
            reached = further
        return reached.get(end)

    def _readings(self, part: _Choice | _Slot, start: int, last: int) -> Iterator[tuple[int, str]]:
        """Each place, up to `last`, at which a part may end, and what it then means."""
        if isinstance(part, _Choice):
            if start < last and self._plain[start] in part.words:
                yield start + 1, ""
            if part.is_optional:
                yield start, ""
            return
        for stop in range(start + 1, last + 1):
            if part.group in self._groups:
                meaning = self.phrase(part.group, start, stop)
                if meaning is not None:
                    yield stop, meaning
            elif part.takes_several or stop == start + 1:
                yield stop, " ".join(self._words[start:stop])


def _filled(meaning: str, slots: dict[str, str]) -> str:
    return _SLOT.sub(lambda slot: slots[slot[1]], meaning)
