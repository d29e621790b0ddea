"""A grammar as a scenario stores it, and the corpus, tags and word classes that it generates."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic import Field

from raamsim.data.corpus import Corpus, ItemSource, SourceReport
from raamsim.data.grammar.generating import USUAL_SAMPLE, Generator, Phrase
from raamsim.data.grammar.reading import read_rules
from raamsim.data.grammar.rules import Members, Rules, Use, placed
from raamsim.data.language import Notation
from raamsim.errors import UserError
from raamsim.limits import MAX_ITEMS, MAX_TREE_DEPTH

USUAL_DEPTH = 4
# A recursive grammar's sentences and questions keep their depth in this tag, as a sequence of words doesn't show it.
NESTING = "nesting"
_RESERVED_TAGS = "length", "depth", NESTING


class Product(NamedTuple):
    """What a grammar makes. `valence` is 0 for sentences, and `classes` has each column's words."""

    corpus: Corpus
    valence: int
    notation: Notation
    classes: dict[str, dict[str, str]]
    is_recursive: bool
    is_sample: bool
    notices: list[str]


class Grammar(ItemSource):
    """Rules from which the items are generated."""

    name = own_field = "grammar"
    editor_title = "Grammar"

    grammar: str = Field(description="The rules, in NLTK's notation, with any translations after =>.")
    makes: Literal["sentences", "trees", "questions"] | None = Field(
        None,
        description="If left out, trees where the rules have brackets outside quotes. Questions are trees too, "
        "and each alternative of the start gives its one-word answer after =>.",
    )
    depth: int = Field(USUAL_DEPTH, ge=1, le=MAX_TREE_DEPTH, description="Where a recursive grammar is cut.")
    most: int | None = Field(
        None,
        ge=1,
        le=MAX_ITEMS,
        description=f"With more items than this, it is sampled. If left out, a finite grammar gives all that a corpus "
        f"can hold, and any other {USUAL_SAMPLE}.",
    )
    seed: int = Field(1, ge=0, description="Decides the sample.")
    has_old_depths: bool = Field(
        False, description="Set when a file of format 2 is opened, so that it keeps the sentences that it had."
    )

    def product(self) -> Product:
        return _generated(self)

    def rules(self) -> Rules:
        return read_rules(self.grammar, None if self.makes is None else self.makes != "sentences")

    def table(self, settings: Any = None) -> Corpus:
        return self.product().corpus

    def report(self, items: str) -> SourceReport:
        cut = f", cut at depth {self.depth}" if self.product().is_recursive else ""
        return SourceReport("Grammar", [f"It gives {items}{cut}.", *self.product().notices], self.grammar)


@lru_cache(maxsize=8)
def _generated(source: Grammar) -> Product:
    rules = source.rules()
    answers = _answers(rules) if source.makes == "questions" else []
    generator = Generator(rules, source.depth, source.has_old_depths)
    phrases, is_sample, notices = generator.generate(source.most, source.seed, answers)
    is_recursive = generator.levels.is_recursive
    texts = [phrase.text for phrase in phrases]
    columns = {"tree" if rules.makes_trees else "sentence": texts}
    sizes = _node_sizes(rules)
    if answers:
        columns, sizes = {"question": texts, "answer": [phrase.translation for phrase in phrases]}, {0}
    elif rules.is_paired:
        translations = [phrase.translation for phrase in phrases]
        if rules.makes_trees and not all(text.startswith("(") for text in translations):
            translations = [text if text.startswith("(") else f"({text})" for text in translations]
            sizes.add(1)
        columns = {"source": texts, "target": translations}
    tags = tags_of(rules, phrases, [*columns, *_RESERVED_TAGS])
    if is_recursive and (answers or not rules.makes_trees):
        tags[NESTING] = [str(phrase.depth) for phrase in phrases]
    depth_tag = NESTING if NESTING in tags and not source.has_old_depths else None
    rows = [list(row) for row in zip(*columns.values(), *tags.values(), strict=True)]
    return Product(
        Corpus(columns=list(columns), tags=list(tags), depth_tag=depth_tag, rows=rows),
        max(sizes) if rules.makes_trees else 0,
        Notation(punctuation="symbols", nodes="ragged" if rules.makes_trees and len(sizes) > 1 else "full"),
        {column: word_classes(rules, is_translation=at > 0) for at, column in enumerate(columns)},
        is_recursive,
        is_sample,
        [*notices, *rules.notices],
    )


def _answers(rules: Rules) -> list[str]:
    """Return the answers of a grammar of questions: the word that each alternative of the start has after =>."""
    translations = [alternative.translation for alternative in rules.alternatives[rules.start]]
    if not rules.is_paired or any(len(members) != 1 or not isinstance(members[0], str) for members in translations):
        raise UserError(f"for questions, each alternative of {rules.start} should end in its answer, as => 'yes' does.")
    return list(dict.fromkeys(str(members[0]) for members in translations))


def _node_sizes(rules: Rules) -> set[int]:
    """Return the numbers of children that a node can have. An empty part makes a node smaller."""
    sides: list[Members] = []
    for group in rules.alternatives.values():
        for alternative in group:
            sides += [alternative.members, alternative.translation]
    for members in sides:
        sides += [member for member in members if isinstance(member, tuple)]
    sizes = {len(members) for members in sides if len(members) > 1}
    return sizes if all(sides) else sizes | {2}


MOST_TAGS = 8
_ABSENT = "none"
_FIXED_WORDS = "other"
_ITEMS_STUDIED, _PLACES_STUDIED, _DEEPEST_PLACE = 200, 40, 5
_LONGEST_NAME = 90

# The uses that lead from the start to a symbol.
Place = tuple[Use, ...]


def tags_of(rules: Rules, phrases: Sequence[Phrase], taken: Sequence[str]) -> dict[str, list[str]]:
    """Return tags that say which alternative each item took at the commonest places. No name is one of `taken`."""
    counts = Counter[Place]()
    for phrase in phrases[:: len(phrases) // _ITEMS_STUDIED + 1]:
        counts.update(_places(rules, phrase))
    varied = {symbol for symbol, group in rules.alternatives.items() if len({one.text for one in group}) > 1}
    open_places = [place for place in counts if (place[-1].symbol if place else rules.start) in varied]
    chosen = set(sorted(open_places, key=lambda place: (-counts[place], len(place)))[:MOST_TAGS])
    tags: dict[str, list[str]] = {}
    for place in filter(chosen.__contains__, open_places):
        name = _name(rules, place, open_places)[:_LONGEST_NAME]
        if name in taken:
            name += " rule"
        tags.setdefault(name, [_choice_at(place, phrase) for phrase in phrases])
    return {name: values for name, values in tags.items() if len(set(values)) > 1}


def word_classes(rules: Rules, is_translation: bool) -> dict[str, str]:
    """Return each word's class: the symbol of which it is a whole alternative, or else one shared class."""
    alone: dict[str, str] = {}
    within: dict[str, str] = {}
    for symbol, group in rules.alternatives.items():
        for alternative in group:
            members = alternative.translation if is_translation else alternative.members
            words = [member for member, _ in placed(members) if isinstance(member, str)]
            for word in words:
                if len(words) == 1 and not alternative.uses:
                    alone.setdefault(word, symbol)
                else:
                    within[word] = _FIXED_WORDS
    return alone | {word: name for word, name in within.items() if word not in alone}


def _places(rules: Rules, whole: Phrase) -> Iterator[Place]:
    """Yield the places in a phrase from the top down, without following a symbol inside itself."""
    queue: list[tuple[Place, Phrase]] = [((), whole)]
    for place, phrase in queue:
        yield place
        above = {rules.start, *(use.symbol for use in place)}
        for use, part in zip(phrase.alternative.uses, phrase.parts, strict=True):
            if use.symbol not in above and len(place) < _DEEPEST_PLACE and len(queue) < _PLACES_STUDIED:
                queue.append(((*place, use), part))


def _choice_at(place: Place, phrase: Phrase) -> str:
    """Return the text of the alternative that a phrase took at a place."""
    for use in place:
        if use not in phrase.alternative.uses:
            return _ABSENT
        phrase = phrase.parts[phrase.alternative.uses.index(use)]
    return phrase.alternative.text or _ABSENT


def _name(rules: Rules, place: Place, places: list[Place]) -> str:
    """Return the shortest name that tells a place from the others, such as "Tense" or "Noun in Object"."""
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


_PAIRED = """\
# English to Japanese. After => comes the translation.
S -> Subject Tense Object
  => Subject 'ga' Object 'o' Tense
Subject -> 'the' Noun => Noun
Object -> 'the' Noun => Noun
Tense -> Present | Past

Noun -> 'dog' => 'inu' | 'cat' => 'neko'
  | 'bird' => 'tori' | 'horse' => 'uma'
  | 'child' => 'kodomo' | 'teacher' => 'sensei'
Present -> 'sees' => 'miru' | 'chases' => 'ou'
  | 'helps' => 'tasukeru'
Past -> 'saw' => 'mita' | 'chased' => 'otta'
  | 'helped' => 'tasuketa'
"""
_TREES = """\
# Brackets make a tree. A Tree can hold another,
# so the grammar is cut at the depth that you choose.
Tree -> (Word Word) | (Word Tree) | (Tree Word)
Word -> 'a' | 'b' | 'c' | 'd' | 'e' | 'f'
"""
_DE_MORGAN = """\
# De Morgan's laws, from trees to trees.
# /1 and /2 tell two uses of a symbol apart.
Law -> ('not' (Term/1 'and' Term/2))
       => (('not' Term/1) 'or' ('not' Term/2))
     | ('not' (Term/1 'or' Term/2))
       => (('not' Term/1) 'and' ('not' Term/2))
Term -> Letter | ('not' Letter)
Letter -> 'p' | 'q' | 'r' | 's' | 't'
"""

_AGREEMENT = """\
# A verb agrees with its subject, past any clause.
# A clause can hold another clause.
S -> One Verb1 | Many VerbN
One -> 'the' Noun1 | 'the' Noun1 'that' S
Many -> 'the' NounN | 'the' NounN 'that' S
Noun1 -> 'dog' | 'cat' | 'bird'
NounN -> 'dogs' | 'cats' | 'birds'
Verb1 -> 'sees' | 'hears'
VerbN -> 'see' | 'hear'
"""
_LOGIC = """\
# Expressions of logic. T makes the true ones, and F the false ones.
# After => comes the answer.
Question -> T => 'true' | F => 'false'
T -> 'true' [0.5] | ('not' F)
   | ('and' T T) | ('or' T T) | ('or' T F) | ('or' F T)
F -> 'false' [0.5] | ('not' T)
   | ('or' F F) | ('and' F F) | ('and' T F) | ('and' F T)
"""

EXAMPLES = {
    "Subject, verb and object, translated": Grammar(grammar=_PAIRED),
    "Recursive trees": Grammar(grammar=_TREES, depth=5),
    "De Morgan's laws": Grammar(grammar=_DE_MORGAN),
    "Sentences whose verbs agree": Grammar(grammar=_AGREEMENT, depth=3),
    "Logic: true or false?": Grammar(grammar=_LOGIC, makes="questions", depth=3),
}
