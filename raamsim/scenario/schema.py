"""A scenario: everything that an experiment needs, as its JSON file holds it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache
from hashlib import blake2b
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    Field,
    SerializeAsAny,
    TypeAdapter,
    ValidationInfo,
    field_validator,
    model_validator,
)

from raamsim.data.asking import Phrasebook, Phrasings
from raamsim.data.corpus import Corpus, Dataset, ItemSource, Mask
from raamsim.data.grammar.source import Grammar
from raamsim.data.hold_out import HeldOut
from raamsim.data.lexicon import Lexicon
from raamsim.data.spec import Name, Spec, legible_throughout
from raamsim.errors import UserError
from raamsim.limits import MAX_PORTS
from raamsim.models.common.kind import NetworkKind
from raamsim.models.common.network import Blueprint, Network
from raamsim.models.common.settings import METHODS, Recipe, RecipeName, Setting, Settings, TrainingMethod
from raamsim.models.common.specs import NetworkSpec, require_known
from raamsim.models.registry import KINDS, SOURCES
from raamsim.scenario import catalogue
from raamsim.tasks.scores import Scores

FORMAT = 3


class ComparisonPlan(Spec):
    """What Compare is set to."""

    vary: dict[Name, list[bool | int | float | str]] = Field(
        {}, max_length=2, description="The values of each thing that is varied, as `replicate --vary` names them."
    )
    seeds: int = Field(1, ge=1, le=100, description="How many times each combination is trained.")
    by: str = Field("", description='What the scores are plotted by: "length", "depth", a tag, or what is varied.')


class Scenario(Spec):
    """An experiment: a network, its data, and one or two ways of training it."""

    # A file of an earlier format has been through `migrations` by now.
    format: Annotated[Literal[1, 2, 3], AfterValidator(lambda _: FORMAT)]
    name: Name
    title: str = ""
    question: str = Field("", description="What the experiment asks, in a sentence.")
    hint: str = Field("", description="A line under the question, for reading the unrolled picture.")
    source: str = Field("", description="Where it was published.")
    about: str = Field("", description="A paragraph on what to look for.")
    ours: list[str] = Field([], description="What is our reconstruction rather than the paper's.")
    paper_scores: Scores = Field({}, description="The published [right, total] of any score.")
    paper_test: str = Field("", description="Stands for the split that those scores are of. Filled in on opening.")
    corpus_edited: bool = Field(False, description="If so, the paper's scores are no longer set beside a run's.")
    examples: list[str] = Field([], description="Things to type in the console.")
    phrasings: Phrasings = Field(
        {},
        description="Everyday ways of saying an input: named groups of patterns, each with what it means. "
        'A whole text must match the group "input".',
    )
    readings: Phrasings = Field({}, description="Patterns that say the network's items in everyday words.")
    lesson: str = Field("", description="A guided lesson in Markdown.")
    seed_from_name: bool = Field(False, description="If so, each student's seed comes from their name.")
    compare: ComparisonPlan | None = Field(None, description="If given, the experiment opens on this comparison.")
    # The network's kind decides the classes of these three.
    network: SerializeAsAny[NetworkSpec]
    settings: SerializeAsAny[Settings] = Field({}, validate_default=True)
    recipe: RecipeName = "paper"
    recipes: dict[str, SerializeAsAny[Recipe]]
    tuned: dict[Name, dict[Name, int | float]] = Field(
        {}, description="For other networks that are given this task: settings that replace their defaults."
    )
    held_out: HeldOut = HeldOut()
    lexicons: dict[Name, Lexicon] = Field({}, max_length=MAX_PORTS)
    corpus: SerializeAsAny[ItemSource]

    @model_validator(mode="before")
    @classmethod
    def _prepare(cls, fields: object) -> object:
        """Choose the only recipe, if there is just one. Make all text legible, so that it can be saved and drawn."""
        match fields:
            case {"recipes": dict(recipes), **others} if len(recipes) == 1 and recipes.keys() <= METHODS.keys():
                fields = {"recipe": next(iter(recipes)), "recipes": recipes, **others}
        return legible_throughout(fields)

    @field_validator("phrasings", mode="before", json_schema_input_type=Phrasings | str)
    @classmethod
    def _read_phrasings(cls, phrasings: object) -> object:
        """Replace a name with the built-in phrasings that it stands for."""
        return catalogue.shared_part("phrasings", phrasings) if isinstance(phrasings, str) else phrasings

    @field_validator("network", mode="before")
    @classmethod
    def _read_network(cls, network: object) -> object:
        if not isinstance(network, dict):
            return network
        name = str(network.get("kind"))
        if name not in KINDS:
            raise ValueError(f'its "kind" should be one of: {", ".join(KINDS)}')
        return KINDS[name].spec.model_validate(network)

    @field_validator("corpus", mode="before")
    @classmethod
    def _read_source(cls, source: object) -> object:
        """Tell which source this is by its fields. With none of a generator's, it is read as a written corpus."""
        if isinstance(source, ItemSource):
            return source
        fields = source if isinstance(source, dict) else {}
        return next((known for known in SOURCES.values() if known.own_field in fields), Corpus).model_validate(source)

    @field_validator("settings", "recipes", mode="before")
    @classmethod
    def _read_for_kind(cls, value: object, context: ValidationInfo) -> object:
        if "network" not in context.data:
            raise ValueError("can be checked once the network is right")
        kind = KINDS[context.data["network"].kind]
        if context.field_name == "settings":
            return kind.settings.model_validate(value)
        if not value:
            raise ValueError('should hold "paper", "quick" or both')
        return dict(sorted(_recipes_reader(kind.recipe).validate_python(value).items()))

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        corpus, columns = self.table(), self.network.columns
        require_known("network", "column of the corpus", columns, corpus.columns)
        if len(set(columns)) < len(columns):
            raise ValueError("network: each column should be read once only")
        for rule in self.held_out.tags:
            require_known("held_out.tags", "tag", rule, corpus.tags)
        conditions = self.held_out.conditions
        require_known("held_out.rules", "tag", [test.tag for test in conditions if test.tag], corpus.tags)
        require_known("held_out.rules", "column", [test.column for test in conditions if test.column], columns)
        if self.recipe not in self.recipes:
            raise ValueError(f'This scenario has no "{self.recipe}" recipe, only "{next(iter(self.recipes))}".')
        for name, recipe in self.recipes.items():
            for number, stage in enumerate(recipe.stages):
                where = f"recipes.{name}.stages.{number}"
                require_known(f"{where}.only", "tag", stage.only, corpus.tags)
                require_known(f"{where}.task", "task of this network", [stage.task], self.kind.stage_tasks)
        self.network.check(self.lexicons)
        return self

    @property
    def kind(self) -> NetworkKind:
        return KINDS[self.network.kind]

    @property
    def method(self) -> TrainingMethod:
        return METHODS[self.recipe]

    @property
    def chosen_recipe(self) -> Recipe:
        return self.recipes[self.recipe]

    @property
    def comparable_paper_scores(self) -> Scores:
        """The paper's scores, as long as the items and their split are still those of the paper's test."""
        is_comparable = self.paper_scores and not self.corpus_edited and self.paper_test == self.test_fingerprint()
        return self.paper_scores if is_comparable else {}

    @property
    def traits(self) -> set[str]:
        """The names that a setting's `needs` may ask for."""
        return {self.kind.name, self.recipe} | self.network.traits | self.corpus.traits

    def applicable_settings(self) -> list[Setting]:
        traits = self.traits
        return [setting for setting in self.kind.declared.values() if setting.needs <= traits]

    def value(self, name: str) -> Any:
        """Return a setting's value, from the settings or from the chosen recipe."""
        holder = self.settings if name in self.kind.settings.model_fields else self.chosen_recipe
        return getattr(holder, name)

    def with_settings(self, values: Mapping[str, object]) -> Scenario:
        """Return a copy with some settings changed. A recipe's settings are changed in the chosen recipe."""
        known = [setting.name for setting in self.applicable_settings()]
        if unknown := [name for name in values if name not in known]:
            raise UserError(
                f'"{unknown[0]}" is not a setting of this scenario under the {self.recipe} recipe. '
                f"Its settings are: {', '.join(known)}."
            )
        common = {name: value for name, value in values.items() if name in self.kind.settings.model_fields}
        of_recipe = {name: value for name, value in values.items() if name not in common}
        recipes = self.recipes | {self.recipe: self.chosen_recipe.changed(**of_recipe)}
        changed = self.changed(settings=self.settings.changed(**common), recipes=recipes)
        if self.held_out.rows and self.corpus.settings:
            # A setting may generate other rows.
            return changed.changed(held_out=self.held_out.following(self.table(), changed.table()))
        return changed

    def with_enough_hidden_units(self) -> Scenario:
        """Return a copy with more hidden units, if the network needs more for its words or its codes."""
        needed = self.network.hidden_units_needed(self.table(), self.lexicons)
        return self.with_settings({"hidden": needed}) if needed > self.settings.hidden else self

    def table(self) -> Corpus:
        """Return the corpus, generating it if need be."""
        return self.corpus.table(self.settings)

    def reading_of(self, text: str) -> str:
        """Return an item or a word in everyday words, or "" if the scenario doesn't say how."""
        return Phrasebook(self.readings).meaning(text) or ""

    @property
    def word_readings(self) -> dict[str, str]:
        """The everyday names of single words, such as a person's first name."""
        return self.readings.get("word", {})

    def held_out_mask(self) -> Mask:
        """Return a mask of the rows that are held out by rule, by number or by chance."""
        by_rule, settings = self.picked_by_rules(), self.settings
        return by_rule | self.held_out.by_row(len(by_rule), settings.test_share, settings.split_seed)

    def picked_by_rules(self) -> Mask:
        return self.held_out.by_rule(self._dataset_for_rules())

    def idle_rule_notice(self) -> str:
        """Name the first hold-out rule that picks no item, if there is one."""
        rules, dataset = self.held_out.as_rules(), self._dataset_for_rules()
        for number, rule in enumerate(rules, 1):
            if not rule.mask(dataset).any():
                which = f"hold-out rule {number}" if len(rules) > 1 else "the hold-out rule"
                return f"No item fits {which}, so it holds nothing out."
        if beyond := [row for row in self.held_out.rows if row >= len(dataset)]:
            return f"Row {beyond[0]:,} can't be held out: the rows are numbered from 0 to {len(dataset) - 1:,}."
        return ""

    def split_notices(self, network: Network) -> list[str]:
        """Say, in sentences, how the test of this scenario's network differs from what its split seems to ask for."""
        is_drawn, is_chosen = bool(self.settings.test_share), self.held_out != HeldOut()
        return list(filter(None, [self.idle_rule_notice(), *network.main_task.split_notices(is_drawn, is_chosen)]))

    def test_fingerprint(self) -> str:
        """Return a text that changes whenever the items are split in another way, except by another seed."""
        by_rule = self.picked_by_rules()
        chosen = (by_rule | self.held_out.by_row(len(by_rule), share=0, seed=0)).tolist()
        settings = [getattr(self.settings, name) for name in self.settings.of_the_test]
        stages = self.chosen_recipe.stages
        subsets: list[object] = [stage.only for stage in stages if stage.only]
        if all(stage.most_depth or stage.most_length for stage in stages):
            subsets += [(stage.most_depth, stage.most_length) for stage in stages]
        return blake2b(json.dumps([chosen, settings, subsets]).encode(), digest_size=8).hexdigest()

    def build(self) -> Network:
        """Make the untrained network."""
        settings, corpus, held_out = self.settings, self.table(), self.held_out_mask()
        if held_out.all():
            raise UserError("held_out: every item is held out, so there is nothing to train on.")
        recipe, phrasebook = self.chosen_recipe, Phrasebook(self.phrasings)
        blueprint = Blueprint(self.network, self.lexicons, corpus, held_out, settings, recipe, self.method, phrasebook)
        return self.kind.network(blueprint._replace(grammar=self.corpus if isinstance(self.corpus, Grammar) else None))

    def _dataset_for_rules(self) -> Dataset:
        """Return the data with only those columns parsed that the hold-out rules look at."""
        corpus = self.table()
        wanted = {test.column or self.network.columns[0] for test in self.held_out.conditions if not test.tag}
        languages = self.network.languages(corpus, self.lexicons) if wanted else {}
        needed = {column: language for column, language in languages.items() if column in wanted}
        return Dataset(corpus, needed, np.zeros(len(corpus.rows), bool))


@cache
def _recipes_reader(recipe: Any) -> TypeAdapter[dict[RecipeName, Recipe]]:
    return TypeAdapter(dict[RecipeName, recipe])
