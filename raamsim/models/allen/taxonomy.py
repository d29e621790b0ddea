"""True-or-false statements about categories, generated from a taxonomy."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from raamsim.data.corpus import Corpus, ItemSource, SourceReport
from raamsim.data.lexicon import require_distinct_words
from raamsim.data.spec import Name, Spec
from raamsim.errors import UserError
from raamsim.limits import MAX_ITEMS
from raamsim.models.common.settings import Settings, setting

IS_A, HAS, LIKE = "isa", "has", "like"
_MOST_FEATURES, _MOST_LEVELS = 40, 6


class TaxonomySettings(Settings):
    objects: int = setting(
        10,
        "Objects per category",
        "At most this many objects of each category are used.",
        "taxonomy",
        "basic",
        ge=1,
        le=10,
    )
    likeness: bool = setting(
        True,
        '"like" statements',
        'Besides the core of "isa" and "has" statements, ask whether two things are of one category.',
        "taxonomy",
    )


class Statement(NamedTuple):
    """Three words, such as "robin has wings"."""

    subject: str
    verb: str
    complement: str


def in_plain_words(statement: tuple[str, ...]) -> str:
    """Return a statement as everyday English, with "is a" for "isa" and "is like" for "like"."""
    article = "an" if statement[-1][0].lower() in "aeiou" else "a"
    wordings = {IS_A: f"is {article}", LIKE: "is like"}
    return " ".join(wordings.get(word, word) for word in statement)


class Category(Spec):
    """A category. If it has a parent and nothing beneath it, it stands for an object with features of its own."""

    name: Name
    feature: Name | Annotated[list[Name], Field(max_length=_MOST_FEATURES)] = Field(
        [], description="What it and everything beneath it has: a word, or a list of words."
    )
    objects: list[Name] = Field([], max_length=10)
    parent: Name | None = Field(None, description="The category that it is a kind of.")
    lacks: list[Name] = Field(
        [], max_length=_MOST_FEATURES, description="Exceptions: features from above that it does not inherit."
    )

    @property
    def features(self) -> list[str]:
        return [self.feature] if isinstance(self.feature, str) else self.feature


class Thing(NamedTuple):
    """A category or an object. `above` has its categories, the nearest first. `features` includes the inherited."""

    name: str
    is_object: bool
    above: list[str]
    features: list[str]
    lacks: list[str]

    @property
    def parent(self) -> str:
        return self.above[0] if self.above else ""

    @property
    def category(self) -> str:
        return self.parent if self.is_object else self.name

    def statements(self) -> list[Statement]:
        """Return the true statements about this thing, and then the false ones that make it an exception."""
        kinds = [Statement(self.name, IS_A, category) for category in self.above]
        return kinds + [Statement(self.name, HAS, feature) for feature in self.features + self.lacks]

    def is_exception(self, statement: Statement) -> bool:
        return statement.verb == HAS and statement.complement in self.lacks

    def holds(self, verb: str, complement: str, above_complement: list[str]) -> bool:
        """Say whether a statement about this thing is true. `above_complement` has the complement's categories."""
        if verb == LIKE:
            return complement == self.name or (bool(self.above) and self.above == above_complement)
        return complement in (self.above if verb == IS_A else self.features)


class Taxonomy(ItemSource):
    """Categories, from which the statements are generated."""

    name = "taxonomy"
    own_field = "categories"
    editor_title = "Tree"
    settings = TaxonomySettings

    categories: list[Category] = Field(min_length=2, max_length=40)

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_distinct_words(self.words(), reserved=(IS_A, HAS, LIKE))
        for kind in self.categories:
            self._check_lineage(kind)
        things = {thing.name: thing for thing in self.things()}
        for kind in self.categories:
            inherited = things[kind.parent].features if kind.parent else []
            for feature in kind.lacks:
                if feature not in inherited or feature in kind.features:
                    raise ValueError(
                        f'{kind.name} can lack "{feature}" only if the category that it is in has that, '
                        "and it is not one of its own features"
                    )
        if not any(thing.is_object for thing in things.values()):
            raise ValueError("some category should have an object")
        if not 0 < len(self.features()) <= _MOST_FEATURES:
            raise ValueError(f"there should be from 1 to {_MOST_FEATURES} features")
        return self

    @property
    def is_flat(self) -> bool:
        """Whether it is like the paper's: one level, and each category has objects and one feature of its own."""
        are_plain = all(len(kind.features) == 1 and kind.objects and not kind.parent for kind in self.categories)
        return are_plain and len(self.features()) == len(self.categories)

    def features(self) -> list[str]:
        return list(dict.fromkeys(feature for kind in self.categories for feature in kind.features))

    def words(self) -> list[str]:
        return [word for kind in self.categories for word in (kind.name, *kind.objects)] + self.features()

    def things(self, settings: Settings | None = None) -> list[Thing]:
        """Return each category, followed by its objects and then by the categories in it.

        If settings are given, the objects that they leave out of the corpus are left out here too.
        """
        objects_each = settings.objects if isinstance(settings, TaxonomySettings) else None

        def beneath(parent: Thing | None) -> Iterator[Thing]:
            for kind in self.categories:
                if kind.parent != (parent.name if parent else None):
                    continue
                thing = self._thing(kind, parent)
                yield thing
                for name in kind.objects[:objects_each]:
                    yield thing._replace(name=name, is_object=True, above=[kind.name, *thing.above])
                yield from beneath(thing)

        return list(beneath(None))

    def table(self, settings: TaxonomySettings) -> Corpus:
        """Return every statement of each form, with "true" or "false" as its answer."""
        things = self.things(settings)
        objects = [thing for thing in things if thing.is_object]
        kinds = [thing for thing in things if not thing.is_object]
        object_names, kind_names = [thing.name for thing in objects], [thing.name for thing in kinds]
        forms = [
            ("object isa category", objects, kind_names),
            ("object has feature", objects, self.features()),
            ("category has feature", kinds, self.features()),
        ]
        if any(kind.above for kind in kinds):
            forms += [("category isa category", kinds, kind_names)]
        if settings.likeness:
            forms += [("object like object", objects, object_names), ("category like category", kinds, kind_names)]
        if sum(len(subjects) * len(complements) for _, subjects, complements in forms) > MAX_ITEMS:
            raise UserError(f"This taxonomy gives more than {MAX_ITEMS:,} statements, which is the limit.")
        above = {thing.name: thing.above for thing in things}
        rows = []
        for form, subjects, complements in forms:
            verb = form.split()[1]
            for subject, complement in product(subjects, complements):
                if verb == IS_A and complement == subject.name:
                    continue
                truth = "true" if subject.holds(verb, complement, above.get(complement, [])) else "false"
                rows.append([f"{subject.name} {verb} {complement}", truth, form, subject.name, subject.category])
        return Corpus(columns=["question", "answer"], tags=["type", "subject", "category"], rows=rows)

    def word_classes(self) -> dict[str, list[str]]:
        return {
            "object": [thing.name for thing in self.things() if thing.is_object],
            "verb": [IS_A, HAS, LIKE],
            "category": [thing.name for thing in self.things() if not thing.is_object],
            "feature": self.features(),
        }

    def report(self, items: str) -> SourceReport:
        lines = []
        for kind in self.categories:
            parent = [kind.parent] if kind.parent else []
            facts = {"is a": parent, "has": kind.features, "lacks": kind.lacks, "objects": kind.objects}
            phrases = [" ".join([title, *words]) for title, words in facts.items() if words]
            lines.append(f"{kind.name}: {'; '.join(phrases)}")
        return super().report(items)._replace(listing="\n".join(lines))

    def _thing(self, kind: Category, parent: Thing | None) -> Thing:
        """Work out what a category inherits from its parent."""
        if parent is None:
            return Thing(kind.name, False, [], list(dict.fromkeys(kind.features)), [])
        is_object = not kind.objects and not any(other.parent == kind.name for other in self.categories)
        inherited = [feature for feature in parent.features if feature not in kind.lacks]
        features = list(dict.fromkeys(inherited + kind.features))
        lacks = [feature for feature in dict.fromkeys(parent.lacks + kind.lacks) if feature not in features]
        return Thing(kind.name, is_object, [parent.name, *parent.above], features, lacks)

    def _check_lineage(self, kind: Category) -> None:
        """Check that a category's parents exist, form no circle, and are not too many."""
        parents = {other.name: other.parent for other in self.categories}
        lineage = [kind.name]
        while parent := parents[lineage[-1]]:
            if parent not in parents:
                raise ValueError(f'{lineage[-1]} is in "{parent}", which should be a category with a row of its own')
            if parent in lineage:
                raise ValueError(f"nothing can be a kind of itself: {' is a '.join([*lineage, parent])}")
            lineage.append(parent)
        if len(lineage) > _MOST_LEVELS:
            raise ValueError(f"there may be {_MOST_LEVELS} levels of categories at most")
