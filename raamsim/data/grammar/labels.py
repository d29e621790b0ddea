"""What the rules say about items and words: tags, and word classes."""

from collections import Counter
from collections.abc import Iterator, Sequence

from raamsim.data.grammar.phrases import Phrase
from raamsim.data.grammar.rules import Members, Rules, Use

MOST_TAGS = 8
_ABSENT = "none"
_FIXED_WORDS = "other"
_ITEMS_STUDIED, _PLACES_STUDIED, _DEEPEST_PLACE = 200, 40, 5
_LONGEST_NAME = 90

# The uses that lead from the start to a symbol.
Place = tuple[Use, ...]


def tags_of(rules: Rules, phrases: Sequence[Phrase], taken: Sequence[str]) -> dict[str, list[str]]:
    """For the places that most items have, the alternative that each item took there. No name is one of `taken`."""
    counts = Counter[Place]()
    for phrase in phrases[:: len(phrases) // _ITEMS_STUDIED + 1]:
        counts.update(_places(rules, phrase))
    open_places = [
        place for place in counts if len({one.text for one in rules.alternatives[_symbol(rules, place)]}) > 1
    ]
    chosen = set(sorted(open_places, key=lambda place: (-counts[place], len(place)))[:MOST_TAGS])
    tags: dict[str, list[str]] = {}
    for place in filter(chosen.__contains__, open_places):
        name = _name(rules, place, open_places)[:_LONGEST_NAME]
        if name in taken:
            name += " rule"
        tags.setdefault(name, _column(phrases, place))
    return {name: values for name, values in tags.items() if len(set(values)) > 1}


def word_classes(rules: Rules, is_translation: bool) -> dict[str, str]:
    """A word that is a whole alternative has that symbol for its class. Those within longer ones share a class."""
    alone: dict[str, str] = {}
    within: dict[str, str] = {}
    for symbol, group in rules.alternatives.items():
        for alternative in group:
            words = list(_words(alternative.translation if is_translation else alternative.members))
            for word in words:
                if len(words) == 1 and not alternative.uses:
                    alone.setdefault(word, symbol)
                else:
                    within[word] = _FIXED_WORDS
    return alone | {word: name for word, name in within.items() if word not in alone}


def _words(members: Members) -> Iterator[str]:
    for member in members:
        if isinstance(member, tuple):
            yield from _words(member)
        elif isinstance(member, str):
            yield member


def _symbol(rules: Rules, place: Place) -> str:
    return place[-1].symbol if place else rules.start


def _places(rules: Rules, whole: Phrase) -> Iterator[Place]:
    """From the top down. A symbol inside itself is not followed."""
    queue: list[tuple[Place, Phrase]] = [((), whole)]
    for place, phrase in queue:
        yield place
        above = {rules.start, *(use.symbol for use in place)}
        for use, part in zip(phrase.alternative.uses, phrase.parts, strict=True):
            if use.symbol not in above and len(place) < _DEEPEST_PLACE and len(queue) < _PLACES_STUDIED:
                queue.append(((*place, use), part))


def _column(phrases: Sequence[Phrase], place: Place) -> list[str]:
    values = []
    for phrase in phrases:
        for use in place:
            if use not in phrase.alternative.uses:
                values.append(_ABSENT)
                break
            phrase = phrase.parts[phrase.alternative.uses.index(use)]
        else:
            values.append(phrase.alternative.text or _ABSENT)
    return values


def _name(rules: Rules, place: Place, places: list[Place]) -> str:
    """As short as tells it from the other places: "Tense", or "Noun in Object"."""
    if not place:
        return rules.start
    label = place[-1].label
    rivals = [other for other in places if other != place and other and other[-1].label == label]
    if not rivals:
        return label
    for above in reversed(place[:-1]):
        if not any(above in rival for rival in rivals):
            return f"{label} in {above.label}"
    return " in ".join(use.label for use in reversed(place))
