"""True-or-false statements about categories, generated from a taxonomy."""

from itertools import product
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from raamsim.data.corpus import Corpus
from raamsim.data.lexicon import require_distinct_words
from raamsim.data.spec import Name, Spec

IS_A, HAS, LIKE = "isa", "has", "like"


class Link(NamedTuple):
    """A true statement, which is an arrow in the taxonomy's picture."""

    subject: str
    verb: str
    complement: str


def in_plain_words(statement: tuple[str, ...]) -> str:
    """With "is a" for "isa", and "is like" for "like"."""
    article = "an" if statement[-1][0].lower() in "aeiou" else "a"
    wordings = {IS_A: f"is {article}", LIKE: "is like"}
    return " ".join(wordings.get(word, word) for word in statement)


class Category(Spec):
    name: Name
    feature: Name = Field(description="What the category and all its objects have.")
    objects: list[Name] = Field(min_length=1, max_length=10)


class Taxonomy(Spec):
    """Categories, from which the statements are generated."""

    categories: list[Category] = Field(min_length=2, max_length=10)

    @model_validator(mode="after")
    def _check_words(self) -> Self:
        require_distinct_words(self.words(), reserved=(IS_A, HAS, LIKE))
        return self

    def words(self) -> list[str]:
        return [word for kind in self.categories for word in (kind.name, kind.feature, *kind.objects)]

    def links(self, objects_each: int) -> list[Link]:
        """What each category has, and what each of its first `objects_each` objects is and has."""
        links = []
        for kind in self.categories:
            links.append(Link(kind.name, HAS, kind.feature))
            for name in kind.objects[:objects_each]:
                links += [Link(name, IS_A, kind.name), Link(name, HAS, kind.feature)]
        return links

    def corpus(self, objects_each: int, with_likeness: bool) -> Corpus:
        """Statements about the first `objects_each` objects of each category."""
        objects = [(name, kind) for kind in self.categories for name in kind.objects[:objects_each]]
        kinds = [(kind.name, kind) for kind in self.categories]
        features = [(kind.feature, kind) for kind in self.categories]
        forms = [
            ("object isa category", objects, kinds),
            ("object has feature", objects, features),
            ("category has feature", kinds, features),
        ]
        if with_likeness:
            forms += [("object like object", objects, objects)]
            forms += [("category like category", kinds, kinds)]
        rows = []
        for form, subjects, complements in forms:
            verb = form.split()[1]
            for (subject, category), (complement, other) in product(subjects, complements):
                truth = "true" if category is other else "false"
                rows.append([f"{subject} {verb} {complement}", truth, form, subject, category.name])
        return Corpus(columns=["question", "answer"], tags=["type", "subject", "category"], rows=rows)
