"""Questions about kinship, generated from a family tree."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from raamsim.data.corpus import Corpus
from raamsim.data.lexicon import require_distinct_words
from raamsim.data.relatives import TIES, Person, check_relatives, generations, particulars, relations
from raamsim.data.spec import Name, Spec
from raamsim.errors import UserError
from raamsim.limits import MAX_ITEMS

Phrase = tuple[str, ...]

RELATIONS = [word for words in TIES.values() for word in words]
OLDER, YOUNGER = "olderthan", "youngerthan"
_RESERVED = {*RELATIONS, OLDER, YOUNGER, "whois", "kinrel", "agerel", "gender", "male", "female", "true", "false"}


class Member(NamedTuple):
    """A person of one of the families, under the word that names them."""

    word: str
    person: Person
    family: str
    generation: int


class Fact(NamedTuple):
    """`subject` is the `relation` of `other`."""

    subject: str
    relation: str
    other: str

    def statement(self, relation_first: bool) -> Phrase:
        """Either "husbandof fA2 mA2" or "mA2 husbandof fA2"."""
        if relation_first:
            return self.relation, self.other, self.subject
        return self.subject, self.relation, self.other


class FamilyTree(Spec):
    """People, from whom the questions are generated."""

    people: list[Person] = Field(min_length=2, max_length=40)
    families: list[Name] = Field(
        ["A", "B"], min_length=1, max_length=4, description="A letter for each copy of the tree."
    )
    own_people: dict[Name, Annotated[list[Person], Field(min_length=2, max_length=40)]] = Field(
        {}, description="For a family that differs, by its letter: its people, in place of `people`."
    )
    synonyms: dict[Name, Name] = Field(
        {}, max_length=4, description="A second word for a word. Its questions are asked both ways."
    )
    unseen: Literal["false", "balanced"] = Field(
        "false",
        description='The statements whose form is "unseen": false ones only, '
        "or as many true as false, in pairs that differ in one person.",
    )

    @model_validator(mode="after")
    def _check_people(self) -> Self:
        for family in self.own_people:
            if family not in self.families:
                raise ValueError(f'own_people: "{family}" should be one of the families: {", ".join(self.families)}')
        for people in (self.people, *self.own_people.values()):
            check_relatives(people)
        words = [member.word for member in self.members()] + list(self.synonyms.values())
        require_distinct_words(words, _RESERVED)
        return self

    def people_of(self, family: str) -> list[Person]:
        return self.own_people.get(family, self.people)

    def word(self, name: str, family: str) -> str:
        if "#" in name:
            return name.replace("#", family)
        return name + family if len(self.families) > 1 else name

    def members(self) -> list[Member]:
        members = []
        for family in self.families:
            people = self.people_of(family)
            generation = generations(people)
            members += [Member(self.word(one.name, family), one, family, generation[one.name]) for one in people]
        return members

    def facts(self) -> list[Fact]:
        return [
            Fact(self.word(one, family), relation, self.word(other, family))
            for family in self.families
            for one, relation, other in relations(self.people_of(family))
        ]

    def exceptions(self) -> set[str]:
        """The people of a family that differs who are new, or have another gender, spouse or parents than usual."""
        usual = particulars(self.people)
        return {
            self.word(name, family)
            for family, people in self.own_people.items()
            for name, own in particulars(people).items()
            if usual.get(name) != own
        }

    def descriptions(self) -> dict[str, list[Phrase]]:
        """For each person, the phrases such as "fatherof fA3" that name nobody else."""
        facts = self.facts()
        meanings = Counter((fact.relation, fact.other) for fact in facts)
        phrases: dict[str, list[Phrase]] = {member.word: [] for member in self.members()}
        for subject, relation, other in facts:
            if meanings[relation, other] == 1:
                phrases[subject].append((relation, other))
        return phrases

    def corpus(self, expanded: bool) -> Corpus:
        """The base questions, then those with one person described. Some statements are tagged "unseen"."""
        return _generated(self.model_dump_json(), expanded)

    def _corpus(self, expanded: bool) -> Corpus:
        facts = self.facts()
        if not facts:
            raise UserError("Nobody in the family tree has a spouse or a parent: nothing to ask.")
        questions = _Questions(self, facts)
        rows = {words: [answer, kind, "base"] for words, answer, kind in questions.base()}
        _check_size(len(rows))
        if expanded:
            phrases = self.descriptions()
            for words, (answer, kind, _) in list(rows.items()):
                for variation in variations(words, phrases):
                    rows.setdefault(variation, [answer, kind, "expanded"])
                _check_size(len(rows))
        if self.unseen == "false":
            for statement in questions.false_statements(len(facts)):
                rows[statement] = ["false", "false", "unseen"]
        for word, synonym in self.synonyms.items():
            for words, cells in list(rows.items()):
                if word in words:
                    reworded = tuple(synonym if other == word else other for other in words)
                    rows[reworded] = cells
        if self.unseen == "balanced":
            for true, false in questions.twin_statements(len(facts) // 2):
                rows[true] = ["true", "true", "unseen"]
                rows[false] = ["false", "false", "unseen"]
        _check_size(len(rows))
        table = [[" ".join(words), *rest] for words, rest in rows.items()]
        return Corpus(columns=["question", "answer"], tags=["type", "form"], rows=table)


@lru_cache(maxsize=4)
def _generated(tree: str, expanded: bool) -> Corpus:
    """Kept, because each change of a setting checks the scenario against its corpus."""
    return FamilyTree.model_validate_json(tree)._corpus(expanded)


def _check_size(questions: int) -> None:
    if questions > MAX_ITEMS:
        raise UserError(f"This tree gives more than {MAX_ITEMS:,} questions, which is the limit.")


def variations(words: Phrase, descriptions: dict[str, list[Phrase]]) -> Iterator[Phrase]:
    """Each way of replacing one person by a description."""
    for at, word in enumerate(words):
        for phrase in descriptions.get(word, ()):
            yield (*words[:at], *phrase, *words[at + 1 :])


class _Questions:
    """Draws the same false statements every time, and none of them twice."""

    def __init__(self, tree: FamilyTree, facts: list[Fact]) -> None:
        self._facts = facts
        self._descriptions = tree.descriptions()
        self._members = {member.word: member for member in tree.members()}
        self._random = np.random.default_rng(1991)
        parents = [fact for fact in facts if fact.relation in TIES["parent"]]
        self._ages = [Fact(parent, OLDER, child) for parent, _, child in parents]
        self._ages += [Fact(child, YOUNGER, parent) for parent, _, child in parents]
        self._used = set(facts)
        swapped = [Fact(other, relation, subject) for subject, relation, other in facts]
        self._reversed = [fact for fact in swapped if fact not in self._used]
        self._used.update(self._reversed)

    def base(self) -> Iterator[tuple[Phrase, str, str]]:
        """Each question with its answer and its type."""
        for subject, relation, other in self._facts:
            if (relation, other) in self._descriptions[subject]:
                yield ("whois", relation, other), subject, "whois"
        for kind, facts in (("kinrel", self._facts), ("agerel", self._ages)):
            yield from (((kind, fact.subject, fact.other), fact.relation, kind) for fact in facts)
        for word, member in self._members.items():
            yield ("gender", word), member.person.gender, "gender"
        true = [fact.statement(relation_first=True) for fact in self._facts]
        true += self._facts + self._ages
        false = self.false_statements(2 * len(self._facts))
        false += self._false(self._ages, len(self._ages)) + self._reversed
        yield from ((words, "true", "true") for words in true)
        yield from ((words, "false", "false") for words in false)

    def false_statements(self, count: int) -> list[Phrase]:
        """In both word orders by turns."""
        drawn = self._false(self._facts, count)
        return [fact.statement(relation_first=turn % 2 == 0) for turn, fact in enumerate(drawn)]

    def twin_statements(self, count: int) -> list[tuple[Phrase, Phrase]]:
        """Up to `count` true statements, each with a false twin in the same word order.

        A fact is taken in one order only, so that the other can still teach it.
        """
        pairs: list[tuple[Phrase, Phrase]] = []
        for at in self._random.permutation(len(self._facts)):
            fact = self._facts[at]
            twins = self._false_twins(fact)
            if twins:
                twin = twins[self._random.integers(len(twins))]
                self._used.add(twin)
                relation_first = len(pairs) % 2 == 0
                pairs.append((fact.statement(relation_first), twin.statement(relation_first)))
            if len(pairs) == count:
                break
        return pairs

    def _false_twins(self, fact: Fact) -> list[Fact]:
        """The fact with one person changed for a lookalike, so that the names give nothing away."""
        twins = [fact._replace(subject=word) for word in self._lookalikes(fact.subject)]
        twins += [fact._replace(other=word) for word in self._lookalikes(fact.other)]
        return [twin for twin in twins if twin not in self._used and twin.subject != twin.other]

    def _lookalikes(self, word: str) -> list[str]:
        """The people of the same family and gender."""
        model = self._members[word]
        relatives = [member for member in self._members.values() if member.family == model.family]
        return [member.word for member in relatives if member.person.gender == model.person.gender]

    def _false(self, models: list[Fact], count: int) -> list[Fact]:
        """True facts with one person changed, so that they are false."""
        # Many facts leave the same gap, such as "... brotherof fA3". Each gap is filled once.
        gaps = []
        for fact in models:
            gaps += [fact._replace(subject=""), fact._replace(other="")]
        candidates = dict.fromkeys(
            Fact(subject or word, relation, other or word)
            for subject, relation, other in dict.fromkeys(gaps)
            for word in self._members
        )
        false = [fact for fact in candidates if fact not in self._used and not self._is_aged(fact)]
        chosen = [false[at] for at in self._random.permutation(len(false))[:count]]
        self._used.update(chosen)
        return chosen

    def _is_aged(self, fact: Fact) -> bool:
        """Whether it is a true statement about age."""
        gap = self._members[fact.other].generation - self._members[fact.subject].generation
        return (fact.relation == OLDER and gap > 0) or (fact.relation == YOUNGER and gap < 0)
