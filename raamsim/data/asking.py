"""Reading what a user asks, either as it is written or as an everyday phrasing.

An everyday phrasing is "john loves helen" for (john love helen). A scenario lists such patterns in named groups, and a
pattern's slots may stand for the phrases of any group. Text that can't be read is refused, with an offer only if one is
really near.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field, StringConstraints

from raamsim.data.corpus import Dataset
from raamsim.data.language import Language
from raamsim.data.lexicon import UnknownWord
from raamsim.data.spec import Name
from raamsim.data.text import excerpt, loosely, tidy, without_punctuation
from raamsim.data.trees import BracketError, Structure, bracketed, leaves
from raamsim.errors import UserError

WHOLE = "input"  # The group that a whole text must match.
BRACKETS = "(", ")", "[", "]"
# With these limits, no patterns can take long.
_MOST_WORDS_MATCHED = 20
_MOST_GROUPS = 12
_MOST_PATTERNS = 300
_MOST_PARTS = 12
_POSSESSIVE = "'s"
_SLOT = re.compile(r"\{([^\W\d]+\d?)(\.\.\.)?\}")
_BRACKET = re.compile(r"([][()])")

_Text = Annotated[str, StringConstraints(max_length=400)]
_Groups = dict[Name, dict[_Text, _Text]]


class _Alternatives(NamedTuple):
    """A part of a pattern that matches any one of some words."""

    words: tuple[str, ...]
    is_optional: bool


class _Slot(NamedTuple):
    """A part of a pattern that is filled by a word or a phrase. A final digit tells two slots of one group apart."""

    name: str
    takes_several: bool

    @property
    def group(self) -> str:
        return self.name.rstrip("0123456789")


_Parts = list[_Alternatives | _Slot]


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
        parts.append(_Alternatives(tuple(map(loosely, words)), is_optional))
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
    """Return the words of a text without punctuation. A bracket is a word, and so is the 's of "mary's"."""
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
    """Turns everyday phrasings into inputs, by a scenario's patterns."""

    def __init__(self, phrasings: Phrasings) -> None:
        self._phrasings = phrasings

    def meaning(self, text: str) -> str | None:
        """Return the meaning of the first pattern that fits the whole text, or None if none fits."""
        words = spoken_words(text)
        if not self._phrasings or not 1 <= len(words) <= _MOST_WORDS_MATCHED:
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
        """All the words that appear in the patterns."""
        parts = (part for patterns in self._groups.values() for pattern, _ in patterns for part in pattern)
        return list(dict.fromkeys(word for part in parts if isinstance(part, _Alternatives) for word in part.words))


class _Search:
    """Matches the patterns against one text. Each group is tried only once on each run of words."""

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
        """Return what each slot holds if the pattern fits these words, and None otherwise."""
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

    def _readings(self, part: _Alternatives | _Slot, start: int, last: int) -> Iterator[tuple[int, str]]:
        """Yield each place, up to `last`, at which a part may end, with what it then means."""
        if isinstance(part, _Alternatives):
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


_WORDS_SAMPLED = 20
# From this likeness of spelling, an unknown word is taken for a typing error.
_SLIP_LIKENESS = 0.8
_SHORTEST_SLIP = 5
_ITEMS_SAMPLED, _MOST_STAND_INS = 3000, 6
_LONGEST_OFFER = 400


class Refusal(UserError):
    """An input that can't be read.

    `offer` is the text after a small repair, if that is enough. Otherwise `stand_ins` may have words that could
    replace an unknown one, each with the text that it would make.
    """

    def __init__(self, problem: str, offer: str = "", stand_ins: dict[str, str] | None = None) -> None:
        self.problem, self.offer, self.stand_ins = problem, offer, stand_ins or {}
        if offer:
            problem += f" Did you mean {excerpt(offer, _LONGEST_OFFER)}?"
        elif stand_ins:
            problem += f" In its place you could use: {', '.join(stand_ins)}."
        super().__init__(problem)


class Reader:
    """Reads a user's text as an item of any of the given columns."""

    def __init__(self, dataset: Dataset, columns: Sequence[str], phrasebook: Phrasebook) -> None:
        self._dataset = dataset
        self._languages = {column: dataset.languages[column] for column in columns}
        self._phrasebook = phrasebook

    def read(self, text: str) -> dict[str, Structure]:
        """Return the input for each column that it fits. Text that can be read as it is written is never rephrased."""
        if fitting := self._fitting(text):
            return fitting
        raise self._refusal(text)

    def _fitting(self, text: str) -> dict[str, Structure]:
        fitting = {}
        for wording in self._wordings(text):
            for column, language in self._languages.items():
                with suppress(UserError):
                    fitting[column] = language.parse(wording)
            if fitting:
                break
        return fitting

    def _wordings(self, text: str) -> Iterator[str]:
        yield text
        for language in self._languages.values():
            spaced = _spaced(language, text)
            yield spaced
            if language.is_tree:
                yield bracketed((spaced,), language.notation.brackets)  # The outer brackets may be left out.
        if meaning := self._phrasebook.meaning(text):
            yield meaning

    def _refusal(self, text: str) -> Refusal:
        """Say why a text can't be read, and what could be asked instead."""
        meaning, offer = self._phrasebook.meaning(text), self._repaired(text)
        words = bare_words(meaning or text)[:_WORDS_SAMPLED]
        # The column that knows most of the words is the one that was meant.
        column = max(self._languages, key=lambda column: sum(self._knows(column, word) for word in words))
        language, items = self._languages[column], self._dataset.structures[column]
        unknown = [word for word in words if not self._knows(column, word)]
        # A word of the phrasings is not at fault, unless it was to be passed on to the network.
        strange = [word for word in unknown if meaning or not self._phrasebook.mentions(word)]
        word = strange[0] if strange and self._phrasebook.words else ""
        try:
            language.parse(meaning or text)
        except UnknownWord as error:
            word = word or ("" if self._phrasebook.words and unknown else error.word)
        except BracketError as error:
            if not (word or meaning or (self._phrasebook.words and unknown)):
                return Refusal(f"{error}.", offer)
        except UserError as error:
            return Refusal(str(error), offer)
        if not word:
            example = excerpt(language.show(next(filter(None, items), ())))
            return Refusal(f"This network cannot read that form. It can read an input such as {example}.", offer)
        unit = language.notation.unit
        for other in self._languages:
            if other != column and self._knows(other, word):
                return Refusal(f"{excerpt(word)} is {other}, but the other {unit}s are {column}.", offer)
        spelled = words if language.is_tree else language.spelled(meaning or text)
        fitting = _stand_ins(language, items, spelled, spelled.index(word)) if word in spelled else []
        place = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.IGNORECASE)
        pieces = place.split(text if place.search(text) else meaning or text, maxsplit=1)
        stand_ins = {other: other.join(pieces) for other in fitting if len(pieces) == 2 and len(unknown) < len(words)}
        return Refusal(f"This network does not know the {unit} {excerpt(word)}.", offer, stand_ins)

    def _knows(self, column: str, word: str) -> bool:
        try:
            return self._languages[column].vocabulary.knows(word)
        except UserError:
            return True  # In more ways than one.

    def _repaired(self, text: str) -> str:
        """Return the input that the text gives once its typing errors and brackets are corrected, or else ""."""
        words = spoken_words(self._phrasebook.meaning(text) or text)
        if not 0 < len(words) <= _WORDS_SAMPLED:
            return ""
        for column, language in self._languages.items():
            respelled = [self._respelled(column, word) for word in words]
            opening, closing = language.notation.brackets[0], language.notation.brackets[1]
            missing = [closing] * (words.count(opening) - words.count(closing)) * language.is_tree
            for repaired in (" ".join(respelled + missing), " ".join(bare_words(" ".join(respelled)))):
                if structure := self._fitting(repaired).get(column):
                    return language.show(structure)
        return ""

    def _respelled(self, column: str, word: str) -> str:
        """Return the known word that this is probably a typing error for. Short words are too alike to correct."""
        if len(word) < _SHORTEST_SLIP or self._knows(column, word) or self._phrasebook.mentions(word):
            return word
        return next(iter(self._languages[column].vocabulary.nearest(word, _SLIP_LIKENESS)), word)


def bare_words(text: str) -> list[str]:
    return [word for word in spoken_words(text) if word not in BRACKETS]


def _spaced(language: Language, text: str) -> str:
    """Put spaces between the characters of a text, if every known word is one letter or digit."""
    if all(len(word) == 1 and word.isalnum() for word in language.vocabulary.words):
        return " ".join(text)
    return text


def _stand_ins(language: Language, items: list[Structure], words: list[str], at: int) -> list[str]:
    """Return the words that the items have between the same neighbours as word number `at`, or else beside one."""
    before, _, after = [loosely(word) for word in ("", *words, "")][at : at + 3]
    plain = {word: loosely(word) for word in ("", *language.vocabulary.words)}
    both, one = Counter[str](), Counter[str]()
    for item in items[:: len(items) // _ITEMS_SAMPLED + 1]:
        padded = ["", *leaves(item), ""]
        for left, word, right in zip(padded, padded[1:], padded[2:], strict=False):
            if plain[left] == before and plain[right] == after:
                both[word] += 1
            elif (before and plain[left] == before) or (after and plain[right] == after):
                one[word] += 1
    return [word for word, _ in (both or one).most_common(_MOST_STAND_INS)]
