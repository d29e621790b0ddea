"""What a kinship question means: its plain wording, its path through the family tree, and its right answers."""

from typing import NamedTuple

from raamsim.models.allen.family import OLDER, RELATIONS, YOUNGER, FamilyTree, Phrase

# Each question word's wording. The gaps are filled by the people described.
_QUESTIONS = {
    "whois": "Who is {}?",
    "gender": "Is {} male or female?",
    "kinrel": "What is {} to {}?",
    "agerel": "Is {} older or younger than {}?",
}
_SAME = "same"
_STATEMENTS = {_SAME: "Is {} {}?", OLDER: "Is {} older than {}?", YOUNGER: "Is {} younger than {}?"}


class Hop(NamedTuple):
    """One step through the tree: `end` is the `relation` of `start`. Steps are numbered from the named person."""

    start: str
    relation: str
    end: str
    number: int


class Description(NamedTuple):
    """A phrase such as "motherof fatherof fA3", with the hops from the name to the people whom it means.

    If it means nobody, `dead_end` says why.
    """

    relations: Phrase
    name: str
    hops: list[Hop]
    people: list[str]
    dead_end: str

    @property
    def wording(self) -> str:
        return "".join(f"the {plain_word(relation)} of " for relation in self.relations) + self.name


class Meaning(NamedTuple):
    """What a question asks. `form` is a question word, a word for age, or "same". `answers` may be empty."""

    form: str
    descriptions: list[Description]
    answers: list[str]

    @property
    def wording(self) -> str:
        people = self.descriptions
        if self.form == _SAME and not people[1].relations:
            people = people[::-1]
        return (_QUESTIONS | _STATEMENTS)[self.form].format(*(person.wording for person in people))

    @property
    def is_statement(self) -> bool:
        return self.form in _STATEMENTS

    @property
    def asks_for_a_tie(self) -> bool:
        """Whether it is about something between two people that no hop shows."""
        return len(self.descriptions) == 2 and self.form != _SAME


def plain_word(word: str) -> str:
    """Return "mother" for "motherof", "older" for "olderthan", and so on. Any other word stays as it is."""
    return word.removesuffix("of").removesuffix("than") if word in (*RELATIONS, OLDER, YOUNGER) else word


class Kinship:
    """Reads questions against one family tree."""

    def __init__(self, tree: FamilyTree) -> None:
        self.members = {member.word: member for member in tree.members()}
        self._originals = {synonym: word for word, synonym in tree.synonyms.items()}
        self._relatives: dict[tuple[str, str], list[str]] = {}
        for subject, relation, other in tree.facts():
            self._relatives.setdefault((relation, other), []).append(subject)

    def read(self, question: Phrase) -> Meaning | None:
        """Return what a question means, or None if its words are in no form that the corpus uses."""
        form = _SAME
        descriptions: list[Description] = []
        relations: list[str] = []
        for place, typed in enumerate(question):
            word = self._originals.get(typed, typed)
            opens = word in _QUESTIONS and place == 0
            compares = word in (OLDER, YOUNGER) and form == _SAME and len(descriptions) == 1 and not relations
            if word in self.members:
                descriptions.append(self._describe(tuple(relations), word))
                relations = []
            elif word in RELATIONS:
                relations.append(word)
            elif opens or compares:
                form = word
            else:
                return None
        wording = (_QUESTIONS | _STATEMENTS)[form]
        if relations or len(descriptions) != wording.count("{}"):
            return None
        if form == _SAME and not any(description.relations for description in descriptions):
            return None
        return Meaning(form, descriptions, self._answers(form, descriptions))

    def _describe(self, relations: Phrase, name: str) -> Description:
        """Follow some relations from a named person, the last relation first."""
        people, dead_end = [name], ""
        hops: list[Hop] = []
        for number, relation in enumerate(reversed(relations), 1):
            reached = [
                Hop(start, relation, end, number)
                for start in people
                for end in self._relatives.get((relation, start), [])
            ]
            if people and not reached:
                dead_end = f"{people[0]} has no {plain_word(relation)}"
            people = list(dict.fromkeys(hop.end for hop in reached))
            hops += reached
        return Description(relations, name, hops, people, dead_end)

    def _answers(self, form: str, descriptions: list[Description]) -> list[str]:
        people = descriptions[0].people
        if form == "whois":
            return people
        if form == "gender":
            return list(dict.fromkeys(self.members[word].person.gender for word in people))
        ties = [tie for one in people for other in descriptions[1].people for tie in self._ties(one, other)]
        if form in _STATEMENTS:
            return ["true" if form in ties else "false"]
        return [word for word in (RELATIONS if form == "kinrel" else (OLDER, YOUNGER)) if word in ties]

    def _ties(self, one: str, other: str) -> list[str]:
        """Return everything that one person is to another. Age is judged by generation."""
        ties = [relation for relation in RELATIONS if one in self._relatives.get((relation, other), [])]
        if one == other:
            ties.append(_SAME)
        gap = self.members[other].generation - self.members[one].generation
        if gap:
            ties.append(OLDER if gap > 0 else YOUNGER)
        return ties
