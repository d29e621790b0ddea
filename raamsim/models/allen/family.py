"""Family trees, and the questions about kinship that are generated from them."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from raamsim.data.corpus import Corpus, ItemSource, SourceReport
from raamsim.data.lexicon import require_distinct_words
from raamsim.data.spec import Name, Spec
from raamsim.errors import UserError
from raamsim.limits import MAX_ITEMS
from raamsim.models.common.settings import Settings, setting

Phrase = tuple[str, ...]

# Each tie's word for a man, and for a woman.
TIES = {
    "spouse": ("husbandof", "wifeof"),
    "parent": ("fatherof", "motherof"),
    "child": ("sonof", "daughterof"),
    "sibling": ("brotherof", "sisterof"),
}
RELATIONS = [word for words in TIES.values() for word in words]
OLDER, YOUNGER = "olderthan", "youngerthan"
QUESTION_WORDS = ["whois", "kinrel", "agerel", "gender"]
_RESERVED = {*RELATIONS, OLDER, YOUNGER, *QUESTION_WORDS, "male", "female", "true", "false"}


class FamilySettings(Settings):
    expanded: bool = setting(
        True,
        "Describe people",
        'Also ask with a description, such as "fatherof fA3", in place of one person.',
        "family",
    )


class Person(Spec):
    name: Name = Field(description='A "#" stands for the family\'s letter; else that is added.')
    gender: Literal["male", "female"]
    spouse: Name | None = None
    parents: list[Name] = Field([], max_length=2)


def _check_relatives(people: list[Person]) -> None:
    """Raise ValueError unless these people form a possible family."""
    names = [person.name for person in people]
    for person in people:
        if names.count(person.name) > 1:
            raise ValueError(f'"{person.name}" is used twice; each word should mean one thing')
        for relative in filter(None, [person.spouse, *person.parents]):
            if relative not in names or relative == person.name:
                raise ValueError(f'{person.name}\'s relative "{relative}" should be in the tree')
    married = [name for couple in _couples(people) for name in couple]
    if twice := [name for name in married if married.count(name) > 1]:
        raise ValueError(f"{twice[0]} should have one spouse at most")
    generations(people)


def spouses(people: list[Person]) -> dict[str, str]:
    """Return each married person's spouse. In the tree, only one of a couple needs to name the other."""
    couples = _couples(people)
    return dict(couples) | {second: first for first, second in couples}


def particulars(people: list[Person]) -> dict[str, tuple[str, str | None, set[str]]]:
    """Return each person's gender, spouse and parents, in a form that can be compared between families."""
    spouse = spouses(people)
    return {person.name: (person.gender, spouse.get(person.name), set(person.parents)) for person in people}


def _relations(people: list[Person]) -> list[tuple[str, str, str]]:
    """Return every relation between two of the people, such as ("m#2", "husbandof", "f#2")."""
    spouse = spouses(people)
    related = []
    for one, other in permutations(people, 2):
        ties = {
            "spouse": spouse.get(one.name) == other.name,
            "parent": one.name in other.parents,
            "child": other.name in one.parents,
            "sibling": bool(set(one.parents) & set(other.parents)),
        }
        for tie, holds in ties.items():
            if holds:
                male, female = TIES[tie]
                related.append((one.name, male if one.gender == "male" else female, other.name))
                break
    return related


def generations(people: list[Person]) -> dict[str, int]:
    """Number each person's generation from 0. Children come one below their parents, and spouses stand level."""
    generation = {person.name: 0 for person in people}
    for _ in range(2 * len(people)):
        before = dict(generation)
        for person in people:
            below = [generation[parent] + 1 for parent in person.parents]
            generation[person.name] = max([generation[person.name], *below])
        for one, other in _couples(people):
            generation[one] = generation[other] = max(generation[one], generation[other])
        if generation == before:
            return generation
    raise ValueError("nobody should be their own ancestor, or be married to an ancestor")


def _couples(people: list[Person]) -> list[tuple[str, str]]:
    pairs = (sorted((person.name, person.spouse)) for person in people if person.spouse)
    return list(dict.fromkeys((first, second) for first, second in pairs))


class Member(NamedTuple):
    """A person in one of the families. `word` is their name in the questions."""

    word: str
    person: Person
    family: str
    generation: int


class Fact(NamedTuple):
    """The fact that `subject` is the `relation` of `other`."""

    subject: str
    relation: str
    other: str

    def statement(self, relation_first: bool) -> Phrase:
        """Return the fact in one of its word orders: "husbandof fA2 mA2" or "mA2 husbandof fA2"."""
        if relation_first:
            return self.relation, self.other, self.subject
        return self.subject, self.relation, self.other


class FamilyTree(ItemSource):
    """People, from whom the questions are generated."""

    name = "family"
    own_field = "people"
    editor_title = "Tree"
    settings = FamilySettings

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
            _check_relatives(people)
        require_distinct_words([*self.words(), *self.synonyms.values()], _RESERVED)
        return self

    @property
    def traits(self) -> set[str]:
        return {self.name, "synonyms"} if self.synonyms else {self.name}

    @property
    def alike_families(self) -> list[str]:
        """The letters of the families that have no people of their own."""
        return [family for family in self.families if family not in self.own_people]

    def words(self) -> list[str]:
        return [member.word for member in self.members()]

    def people_of(self, family: str) -> list[Person]:
        return self.own_people.get(family, self.people)

    def word(self, name: str, family: str) -> str:
        """Return the word by which the questions name a person of one family, such as "mA2" for "m#2"."""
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
            for one, relation, other in _relations(self.people_of(family))
        ]

    def descriptions(self) -> dict[str, list[Phrase]]:
        """Return, for each person, the phrases such as "fatherof fA3" that name nobody else."""
        facts = self.facts()
        meanings = Counter((fact.relation, fact.other) for fact in facts)
        phrases: dict[str, list[Phrase]] = {member.word: [] for member in self.members()}
        for subject, relation, other in facts:
            if meanings[relation, other] == 1:
                phrases[subject].append((relation, other))
        return phrases

    def word_classes(self) -> dict[str, list[str]]:
        classes = {"question": [*QUESTION_WORDS], "relation": [*RELATIONS, OLDER, YOUNGER]}
        for member in self.members():
            classes.setdefault(f"family {member.family}", []).append(member.word)
        for words in classes.values():
            words += [synonym for word, synonym in self.synonyms.items() if word in words]
        return classes

    def people_phrases(self) -> list[tuple[Member, Phrase]]:
        """Return each person with their name, and then with each description of them."""
        descriptions = self.descriptions()
        return [(one, phrase) for one in self.members() for phrase in [(one.word,), *descriptions[one.word]]]

    def tagged_phrases(self) -> Corpus:
        """Return each person's name and each description of them, tagged with what is true of that person."""
        rows = [
            [" ".join(phrase), member.person.gender, str(member.generation + 1), member.family]
            for member, phrase in self.people_phrases()
        ]
        return Corpus(columns=["phrase"], tags=["gender", "generation", "family"], rows=rows)

    def report(self, items: str) -> SourceReport:
        lines = []
        for word, person, family, _ in self.members():
            facts: list[str] = [person.gender]
            if spouse := spouses(self.people_of(family)).get(person.name):
                facts.append(f"spouse {self.word(spouse, family)}")
            if person.parents:
                facts.append(f"parents {' '.join(self.word(name, family) for name in person.parents)}")
            lines.append(f"{word}: {'; '.join(facts)}")
        return super().report(items)._replace(listing="\n".join(lines))

    def table(self, settings: FamilySettings) -> Corpus:
        return _question_table(self.model_dump_json(), settings.expanded)


@lru_cache(maxsize=4)  # Each change of a setting asks for them several times.
def _question_table(tree_json: str, expanded: bool) -> Corpus:
    """Generate the base questions, then those with one person described. Some statements are tagged "unseen"."""
    tree = FamilyTree.model_validate_json(tree_json)
    facts = tree.facts()
    if not facts:
        raise UserError("Nobody in the family tree has a spouse or a parent: nothing to ask.")
    questions = _Questions(tree, facts)
    rows = {words: [answer, kind, "base"] for words, answer, kind in questions.base()}
    _check_size(len(rows))
    if expanded:
        phrases = tree.descriptions()
        for words, (answer, kind, _) in list(rows.items()):
            for variation in variations(words, phrases):
                rows.setdefault(variation, [answer, kind, "expanded"])
            _check_size(len(rows))
    if tree.unseen == "false":
        for statement in questions.false_statements(len(facts)):
            rows[statement] = ["false", "false", "unseen"]
    for word, synonym in tree.synonyms.items():
        for words, cells in list(rows.items()):
            if word in words:
                reworded = tuple(synonym if other == word else other for other in words)
                rows[reworded] = cells
    if tree.unseen == "balanced":
        for true, false in questions.twin_statements(len(facts) // 2):
            rows[true] = ["true", "true", "unseen"]
            rows[false] = ["false", "false", "unseen"]
    _check_size(len(rows))
    table = [[" ".join(words), *rest] for words, rest in rows.items()]
    return Corpus(columns=["question", "answer"], tags=["type", "form"], rows=table)


def _check_size(questions: int) -> None:
    if questions > MAX_ITEMS:
        raise UserError(f"This tree gives more than {MAX_ITEMS:,} questions, which is the limit.")


def variations(words: Phrase, descriptions: dict[str, list[Phrase]]) -> Iterator[Phrase]:
    """Yield each way of replacing one person in these words by a description."""
    for at, word in enumerate(words):
        for phrase in descriptions.get(word, ()):
            yield (*words[:at], *phrase, *words[at + 1 :])


class _Questions:
    """Makes a tree's questions. It draws the same false statements every time, and none of them twice."""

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
        """Yield each base question with its answer and its type."""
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
        """Draw false statements about relations, taking the two word orders in turn."""
        drawn = self._false(self._facts, count)
        return [fact.statement(relation_first=turn % 2 == 0) for turn, fact in enumerate(drawn)]

    def twin_statements(self, count: int) -> list[tuple[Phrase, Phrase]]:
        """Draw up to `count` true statements, each with a false twin in the same word order.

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
        """Return the false facts that swap one person for a lookalike, so that the names give nothing away."""
        twins = [fact._replace(subject=word) for word in self._lookalikes(fact.subject)]
        twins += [fact._replace(other=word) for word in self._lookalikes(fact.other)]
        return [twin for twin in twins if twin not in self._used and twin.subject != twin.other]

    def _lookalikes(self, word: str) -> list[str]:
        """Return the people of the same family and gender as this one."""
        model = self._members[word]
        relatives = [member for member in self._members.values() if member.family == model.family]
        return [member.word for member in relatives if member.person.gender == model.person.gender]

    def _false(self, models: list[Fact], count: int) -> list[Fact]:
        """Draw false facts, each made from a true one by changing one person."""
        # Many facts leave the same gap, such as "... brotherof fA3". Each gap is filled once.
        gaps = []
        for fact in models:
            gaps += [fact._replace(subject=""), fact._replace(other="")]
        candidates = dict.fromkeys(
            Fact(subject or word, relation, other or word)
            for subject, relation, other in dict.fromkeys(gaps)
            for word in self._members
        )
        false = [fact for fact in candidates if fact not in self._used and not self._is_true_of_age(fact)]
        chosen = [false[at] for at in self._random.permutation(len(false))[:count]]
        self._used.update(chosen)
        return chosen

    def _is_true_of_age(self, fact: Fact) -> bool:
        """Say whether this is a true statement about age."""
        gap = self._members[fact.other].generation - self._members[fact.subject].generation
        return (fact.relation == OLDER and gap > 0) or (fact.relation == YOUNGER and gap < 0)
