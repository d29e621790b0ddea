"""Reading what somebody asks: as it stands, or as an everyday phrasing. A refusal offers the nearest input."""

import heapq
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache, cached_property

from raamsim.data.corpus import Dataset
from raamsim.data.language import Language
from raamsim.data.lexicon import UnknownWord
from raamsim.data.phrasings import BRACKETS, Phrasebook, spoken_words
from raamsim.data.text import excerpt, loosely
from raamsim.data.trees import BracketError, Structure, bracketed, leaves
from raamsim.errors import UserError

_WORDS_SAMPLED = 20
# From this likeness of spelling, an unknown word is taken for a slip of the finger.
_SLIP_LIKENESS = 0.8
_SHORTEST_SLIP = 5
_STAND_INS = 100
_LONGEST_WITH_STAND_IN = 10
_LONGEST_OFFER = 400


class Refusal(UserError):
    """`offer` is the nearest text that can be asked, or "". It is slow to find, so that waits until it is wanted."""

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
    """Reads text for any of some columns."""

    def __init__(self, dataset: Dataset, columns: Sequence[str], phrasebook: Phrasebook) -> None:
        self._dataset = dataset
        self._languages = {column: dataset.languages[column] for column in columns}
        self._phrasebook = phrasebook

    def read(self, text: str) -> dict[str, Structure]:
        """The input, for each column that it fits. What can be read as it stands is never rephrased."""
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
        """The text itself, if a small repair is enough, and else an item of the corpus."""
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
        """A short word is too like many others to be taken for a slip."""
        if len(word) < _SHORTEST_SLIP or self._knows(column, word) or self._phrasebook.mentions(word):
            return word
        return next(iter(self._languages[column].vocabulary.nearest(word, _SLIP_LIKENESS)), word)


def _bare_words(text: str) -> list[str]:
    return [word for word in spoken_words(text) if word not in BRACKETS]


def _spaced(language: Language, text: str) -> str:
    """Where every word is one letter or digit, the spaces may be left out. Among symbols, -2 is not - 2."""
    if all(len(word) == 1 and word.isalnum() for word in language.vocabulary.words):
        return " ".join(text)
    return text


_MOST_WORDS = 30  # Of a longer text, the start is enough.
_LONGEST_WORD = 40
_SHORTLIST = 150
# Below this likeness, from 0 to 1, two spellings have nothing to do with each other.
_LEAST_LIKENESS = 0.7
_COST_OF_UNKNOWN = 0.5
_COST_OF_NEW = 0.6


def nearest_item(dataset: Dataset, columns: Sequence[str], text: str) -> str:
    """The fewest words to add, drop or change; of equals, the first in the corpus. "" if the columns are empty."""
    notation = dataset.languages[columns[0]].notation
    words = notation.words(text) if notation.letters else spoken_words(text)
    typed = [loosely(word[:_LONGEST_WORD]) for word in words[:_MOST_WORDS]]
    has_brackets = not notation.letters and any(word in BRACKETS for word in typed)
    vocabularies = [dataset.languages[column].vocabulary for column in columns]
    costs = _Costs({loosely(word) for vocabulary in vocabularies for word in vocabulary.words})
    best, least = "", float("inf")
    for column in columns:
        language = dataset.languages[column]
        for structure in _shortlist(language, dataset.structures[column], typed):
            shown = language.show(structure)
            words = spoken_words(shown) if has_brackets else leaves(structure)
            distance = _distance(typed, [loosely(word) for word in words[: 2 * _MOST_WORDS]], costs)
            if distance < least:
                best, least = shown, distance
    return best


def _shortlist(language: Language, structures: list[Structure], typed: list[str]) -> list[Structure]:
    """Counting shared words is far quicker than lining them up."""
    vocabulary = language.vocabulary
    wanted = {near for word in dict.fromkeys(typed) for near in vocabulary.nearest(word, _LEAST_LIKENESS)[:1]}
    exact = {word for word in wanted if loosely(word) in typed}

    def unlikeness(structure: Structure) -> tuple[int, int]:
        words = leaves(structure) if language.is_tree else structure
        shared = len(wanted.intersection(words)) + len(exact.intersection(words))
        return -shared, abs(len(words) - len(typed))

    return heapq.nsmallest(_SHORTLIST, filter(None, structures), key=unlikeness)


class _Costs:
    """A word that the network knows is worth keeping, the more so if it is long. Any other is cheap to lose."""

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
    """Levenshtein's distance, over words."""
    above = [count * _COST_OF_NEW for count in range(len(words) + 1)]
    for typed_word in typed:
        loss = costs.of_loss(typed_word)
        row = [above[0] + loss]
        for at, word in enumerate(words):
            row.append(min(above[at] + costs.of_change(typed_word, word), above[at + 1] + loss, row[at] + _COST_OF_NEW))
        above = row
    return above[-1]
