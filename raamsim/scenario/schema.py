"""A scenario: everything that an experiment needs, as its JSON file holds it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator
from pydantic.fields import FieldInfo

from raamsim.analysis.scores import Scores
from raamsim.data.corpus import Corpus, HeldOut
from raamsim.data.family import FamilyTree
from raamsim.data.lexicon import Lexicon
from raamsim.data.spec import Name, Spec, explain, legible_throughout
from raamsim.data.taxonomy import Taxonomy
from raamsim.errors import UserError
from raamsim.models.allen.network import Recurrent, input_words
from raamsim.models.common.network import Network
from raamsim.models.common.settings import Recipe, RecipeName, Settings
from raamsim.models.common.specs import RaamSpec, RecurrentSpec
from raamsim.models.raam.network import Raam
from raamsim.models.raam.ports import units_needed

FORMAT = 2


def _source_kind(source: Any) -> str:
    names = source if isinstance(source, dict) else getattr(source, "model_fields_set", ())
    return "<taxonomy>" if "categories" in names else "<family>" if "people" in names else "<table>"


Source = Annotated[
    Annotated[Corpus, Tag("<table>")] | Annotated[Taxonomy, Tag("<taxonomy>")] | Annotated[FamilyTree, Tag("<family>")],
    Discriminator(_source_kind),
]


class Recipes(Spec):
    paper: Recipe
    quick: Recipe


class Setting(NamedTuple):
    """A setting's declaration."""

    name: str
    field: FieldInfo
    needs: frozenset[str]
    tier: str

    @property
    def bounds(self) -> dict[str, float]:
        """Any of ge, gt and le."""
        limits = ((k, getattr(m, k, None)) for m in self.field.metadata for k in ("ge", "gt", "le"))
        return {key: limit for key, limit in limits if limit is not None}


SETTINGS = {
    name: Setting(name, field, frozenset(str(extra["needs"]).split()), str(extra["tier"]))
    for name, field in (Settings.model_fields | Recipe.model_fields).items()
    if isinstance(extra := field.json_schema_extra, dict)
}


class Scenario(Spec):
    """An experiment: a network, its data, and two ways of training it."""

    # Format 2 only adds fields, and each has the meaning of format 1 where it is left out.
    format: Annotated[Literal[1, 2], AfterValidator(lambda _: FORMAT)]
    name: Name
    title: str = ""
    question: str = Field("", description="What the experiment asks, in a sentence.")
    source: str = Field("", description="Where it was published.")
    about: str = Field("", description="A paragraph on what to look for.")
    ours: list[str] = Field([], description="What is our reconstruction rather than the paper's.")
    paper_scores: Scores = Field({}, description="The published [right, total] of any score.")
    corpus_edited: bool = Field(False, description="If so, the paper's scores are no longer set beside a run's.")
    examples: list[str] = Field([], description="Things to type in the console.")
    lesson: str = Field("", description="A guided lesson in Markdown.")
    network: Annotated[RaamSpec | RecurrentSpec, Field(discriminator="kind")]
    settings: Settings = Settings()
    recipe: RecipeName = "paper"
    recipes: Recipes
    held_out: HeldOut = HeldOut()
    lexicons: dict[Name, Lexicon] = Field({}, max_length=8)
    corpus: Source

    @model_validator(mode="before")
    @classmethod
    def _make_legible(cls, fields: object) -> object:
        """So that all that a scenario holds can be saved and drawn."""
        return legible_throughout(fields)

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        corpus, network = self.table(), self.network
        _require("network", "column of the corpus", network.columns, corpus.columns)
        if len(set(network.columns)) < len(network.columns):
            raise ValueError("network: each column should be read once only")
        stages = self.recipes.paper.stages + self.recipes.quick.stages
        _require("held_out.tags", "tag", [t for w in self.held_out.tags for t in w], corpus.tags)
        _require("stages.only", "tag", [tag for s in stages for tag in s.only], corpus.tags)
        if any((s.task == "answer") != isinstance(network, RecurrentSpec) for s in stages):
            raise ValueError('stages.task: it should be "answer" for a recurrent network, only')
        if isinstance(network, RaamSpec):
            _require("network.ports", "lexicon", [p.lexicon for p in network.ports], self.lexicons)
            ends = [end for route in network.routes for end in (route.source, route.target)]
            _require("network.routes", "column that a port reads", ends, network.columns)
            routes = [r.name for r in network.routes] + [f"{c}-{c}" for c in network.columns]
            for where, names in (("routes", routes), ("ports", [p.name for p in network.ports])):
                if len(set(names)) < len(names):
                    raise ValueError(f"network.{where}: each should have a name of its own")
            if any(port.valence == 1 for port in network.ports):
                raise ValueError("network.ports: valence should be 2 or more, or 0 for sentences")
        return self

    @property
    def chosen_recipe(self) -> Recipe:
        return getattr(self.recipes, self.recipe)

    @property
    def comparable_paper_scores(self) -> Scores:
        return {} if self.corpus_edited else self.paper_scores

    @property
    def traits(self) -> set[str]:
        """What a setting's `needs` may ask for."""
        network = self.network
        is_raam = isinstance(network, RaamSpec)
        has = {
            "sequences": isinstance(network, RaamSpec) and any(not p.valence for p in network.ports),
            "mapping": is_raam and bool(getattr(network, "routes", None)),
            "taxonomy": isinstance(self.corpus, Taxonomy),
            "family": isinstance(self.corpus, FamilyTree),
            "synonyms": isinstance(self.corpus, FamilyTree) and bool(self.corpus.synonyms),
        }
        return {network.kind, self.recipe, *(trait for trait, holds in has.items() if holds)}

    def applicable_settings(self) -> list[Setting]:
        traits = self.traits
        return [setting for setting in SETTINGS.values() if setting.needs <= traits]

    def value(self, name: str) -> Any:
        return getattr(self.settings if name in Settings.model_fields else self.chosen_recipe, name)

    def changed(self, **fields: object) -> Scenario:
        """As `replace`, but a wrong value is the user's mistake."""
        with explain():
            return self.replace(**fields)

    def with_settings(self, values: Mapping[str, object]) -> Scenario:
        """A recipe's settings are changed in the chosen recipe."""
        known = [setting.name for setting in self.applicable_settings()]
        if unknown := [name for name in values if name not in known]:
            raise UserError(
                f'"{unknown[0]}" is not a setting of this scenario under the {self.recipe} recipe. '
                f"Its settings are: {', '.join(known)}."
            )
        common = {name: value for name, value in values.items() if name in Settings.model_fields}
        own = {name: value for name, value in values.items() if name not in common}
        with explain():
            recipes = self.recipes.replace(**{self.recipe: self.chosen_recipe.replace(**own)})
            changed = self.replace(settings=self.settings.replace(**common), recipes=recipes)
        if self.held_out.rows and not isinstance(self.corpus, Corpus):
            # A setting may generate other rows.
            return changed.changed(held_out=self.held_out.following(self.table(), changed.table()))
        return changed

    def with_enough_hidden_units(self) -> Scenario:
        """With enough hidden units for a recurrent network's words, or for a tree's codes."""
        if isinstance(self.network, RecurrentSpec):
            needed = len(input_words(self.network, self.table()))
        else:
            trees = [self.lexicons[port.lexicon] for port in self.network.ports if port.valence]
            needed = max(map(units_needed, trees), default=0)
        return self.with_settings({"hidden": needed}) if needed > self.settings.hidden else self

    def table(self) -> Corpus:
        """The corpus, generated if it is a taxonomy or a family tree."""
        if isinstance(self.corpus, Taxonomy):
            return self.corpus.corpus(self.settings.objects, self.settings.likeness)
        if isinstance(self.corpus, FamilyTree):
            return self.corpus.corpus(self.settings.expanded)
        return self.corpus

    def build(self) -> Network:
        """The untrained network."""
        settings, corpus = self.settings, self.table()
        held_out = self.held_out.mask(corpus, settings.test_share, settings.split_seed)
        if held_out.all():
            raise UserError("held_out: every item is held out, so there is nothing to train on.")
        training = settings, self.recipe, self.chosen_recipe
        if isinstance(self.network, RecurrentSpec):
            return Recurrent(self.network, corpus, held_out, *training)
        if settings.shuffle_pairs:
            corpus = _mismatched(corpus, settings.split_seed)
        return Raam(self.network, self.lexicons, corpus, held_out, *training)


def _require(where: str, what: str, names: list[str], known: Any) -> None:
    if missing := [name for name in names if name not in known]:
        choices = ", ".join(known) or "there is none"
        raise ValueError(f'{where}: "{missing[0]}" should be a {what} ({choices})')


def _mismatched(corpus: Corpus, seed: int) -> Corpus:
    """Each column but the first in an order of its own."""
    random, columns = np.random.default_rng([seed, 1]), list(zip(*corpus.rows, strict=True))
    for at in range(1, len(corpus.columns)):
        columns[at] = tuple(columns[at][row] for row in random.permutation(len(corpus.rows)))
    return corpus.replace(rows=[list(row) for row in zip(*columns, strict=True)])
