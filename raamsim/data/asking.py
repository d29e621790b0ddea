"""Reading what a user asks, either as it is written or as an everyday phrasing.

An everyday phrasing is "john loves helen" for (john love helen). A scenario lists such patterns in named groups, and a
pattern's slots may stand for the phrases of any group. Text that can't be read is refused, with an offer of the nearest
input that can.
"""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache, cached_property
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
_STAND_INS = 100
_LONGEST_WITH_STAND_IN = 10
_LONGEST_OFFER = 400


class Refusal(UserError):
    """An input that can't be read. `offer` is the nearest text that can, or "". It is found only when wanted."""

    def __init__(self, problem: str, find_offer: Callable[[], str] = str) -> None:
        super().__init__(problem)
        self.problem = problem
        self._find_offer = find_offer

    @cached_property
    def offer(self) -> str:
        return self._find_offer()

    def __str__(self) -> str:
        if not self.offer:
            return self.problem
        return f"{self.problem} The nearest that can be asked: {excerpt(self.offer, _LONGEST_OFFER)}."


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
        raise Refusal(self._problem(text), lambda: self._offer(text))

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

    def _problem(self, text: str) -> str:
        meaning = self._phrasebook.meaning(text)
        words = _bare_words(meaning or text)[:_WORDS_SAMPLED]
        # The column that knows most of the words is the one that was meant.
        column = max(self._languages, key=lambda column: sum(self._knows(column, word) for word in words))
        unknown = [word for word in words if not self._knows(column, word)]
        # A word of the phrasings is not at fault, unless it was to be passed on to the network.
        strange = [word for word in unknown if meaning or not self._phrasebook.mentions(word)]
        try:
            self._languages[column].parse(meaning or text)
        except UnknownWord as error:
            if not self._phrasebook.words:
                return self._about_word(error.word, column)
            if strange or not unknown:
                return self._about_word(strange[0] if strange else error.word, column)
        except BracketError as error:
            if strange and self._phrasebook.words:
                return self._about_word(strange[0], column)
            if not (meaning or (self._phrasebook.words and unknown)):
                return f"{error}."
        except UserError as error:
            return str(error)
        return "This network can't be asked in that form."

    def _about_word(self, word: str, meant: str) -> str:
        unit = self._languages[meant].notation.unit
        for column in self._languages:
            if column != meant and self._knows(column, word):
                return f"{excerpt(word)} is among the {column} {unit}s, and others are among the {meant} ones."
        return f"{excerpt(word)} is not a {unit} that this network knows."

    def _knows(self, column: str, word: str) -> bool:
        try:
            return self._languages[column].vocabulary.knows(word)
        except UserError:
            return True  # In more ways than one.

    def _offer(self, text: str) -> str:
        """Return the text repaired, if a small repair is enough, and otherwise the nearest item of the corpus."""
        if not text.strip():
            return ""
        text = self._phrasebook.meaning(text) or text
        for repaired in self._repairs(text):
            for column, structure in self._fitting(repaired).items():
                return self._languages[column].show(structure)
        return nearest_item(self._dataset, list(self._languages), text)

    def _repairs(self, text: str) -> Iterator[str]:
        words = spoken_words(text)
        if len(words) > _WORDS_SAMPLED:
            return
        for column, language in self._languages.items():
            respelled = [self._respelled(column, word) for word in words]
            if language.is_tree:
                opening, closing = language.notation.brackets[0], language.notation.brackets[1]
                yield " ".join(respelled + [closing] * (words.count(opening) - words.count(closing)))
                yield " ".join(_bare_words(text))
            else:
                yield " ".join(respelled)
        # Wholly in everyday words, it is like no item. Perhaps one word is all that stops a pattern from fitting.
        strange = [at for at, word in enumerate(words) if not self._phrasebook.mentions(word)]
        longer = [word for word in words if len(word) > 1]  # The article "a" may also be the symbol A.
        is_everyday = not any(self._knows(column, word) for column in self._languages for word in longer)
        if is_everyday and len(strange) == 1 and 1 < len(words) <= _LONGEST_WITH_STAND_IN:
            for word in self._phrasebook.words[:_STAND_INS]:
                yield " ".join([*words[: strange[0]], word, *words[strange[0] + 1 :]])

    def _respelled(self, column: str, word: str) -> str:
        """Return the known word that this is probably a typing error for. Short words are too alike to correct."""
        if len(word) < _SHORTEST_SLIP or self._knows(column, word) or self._phrasebook.mentions(word):
            return word
        return next(iter(self._languages[column].vocabulary.nearest(word, _SLIP_LIKENESS)), word)


def _bare_words(text: str) -> list[str]:
    return [word for word in spoken_words(text) if word not in BRACKETS]


def _spaced(language: Language, text: str) -> str:
    """Put spaces between the characters of a text, if every known word is one letter or digit."""
    if all(len(word) == 1 and word.isalnum() for word in language.vocabulary.words):
        return " ".join(text)
    return text


_MOST_WORDS_COMPARED = 30  # Of a longer text, the start is enough.
_LONGEST_WORD = 40
_SHORTLIST = 150
# Below this likeness, from 0 to 1, two spellings have nothing to do with each other.
_LEAST_LIKENESS = 0.7
_COST_OF_UNKNOWN = 0.5
_COST_OF_NEW = 0.6


def nearest_item(dataset: Dataset, columns: Sequence[str], text: str) -> str:
    """Return the item that needs the fewest words added, dropped or changed, or "" if there are no items."""
    notation = dataset.languages[columns[0]].notation
    words = notation.words(text) if notation.letters else spoken_words(text)
    typed = [loosely(word[:_LONGEST_WORD]) for word in words[:_MOST_WORDS_COMPARED]]
    has_brackets = not notation.letters and any(word in BRACKETS for word in typed)
    vocabularies = [dataset.languages[column].vocabulary for column in columns]
    costs = _Costs({loosely(word) for vocabulary in vocabularies for word in vocabulary.words})
    best, least = "", float("inf")
    for column in columns:
        language = dataset.languages[column]
        for structure in _shortlist(language, dataset.structures[column], typed):
            shown = language.show(structure)
            words = spoken_words(shown) if has_brackets else leaves(structure)
            distance = _distance(typed, [loosely(word) for word in words[: 2 * _MOST_WORDS_COMPARED]], costs)
            if distance < least:
                best, least = shown, distance
    return best


def _shortlist(language: Language, structures: list[Structure], typed: list[str]) -> list[Structure]:
    """Return the items that share the most words with the text. That is far quicker than an edit distance."""
    vocabulary = language.vocabulary
    wanted = {near for word in dict.fromkeys(typed) for near in vocabulary.nearest(word, _LEAST_LIKENESS)[:1]}
    exact = {word for word in wanted if loosely(word) in typed}

    def unlikeness(structure: Structure) -> tuple[int, int]:
        words = leaves(structure) if language.is_tree else structure
        shared = len(wanted.intersection(words)) + len(exact.intersection(words))
        return -shared, abs(len(words) - len(typed))

    return heapq.nsmallest(_SHORTLIST, filter(None, structures), key=unlikeness)


class _Costs:
    """The costs of editing typed words. A known word is costly to lose, especially a long one. Others are cheap."""

    def __init__(self, known: Collection[str]) -> None:
        self._known = known
        self.of_change = cache(self._of_change)

    def of_loss(self, typed: str) -> float:
        return 1 + len(typed) / 10 if typed in self._known else _COST_OF_UNKNOWN

    def _of_change(self, typed: str, word: str) -> float:
        if typed == word:
            return 0
        if typed not in self._known:
            likeness = SequenceMatcher(None, typed, word).ratio()
            if likeness >= _LEAST_LIKENESS:
                return _COST_OF_UNKNOWN * (1 - likeness)
        return self.of_loss(typed) + _COST_OF_NEW / 4


def _distance(typed: list[str], words: list[str], costs: _Costs) -> float:
    """Return the edit (Levenshtein) distance between two lists of words."""
    above = [count * _COST_OF_NEW for count in range(len(words) + 1)]
    for typed_word in typed:
        loss = costs.of_loss(typed_word)
        row = [above[0] + loss]
        for at, word in enumerate(words):
            row.append(min(above[at] + costs.of_change(typed_word, word), above[at + 1] + loss, row[at] + _COST_OF_NEW))
        above = row
    return above[-1]
