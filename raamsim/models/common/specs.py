"""How a scenario describes its network: which columns it reads, its routes, and the task of each route.

There is a spec for each task that several kinds of network can do. A kind's own spec adds only its name.
"""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from typing import Any, ClassVar, Literal, Self, cast

from pydantic import Field, create_model

from raamsim.data.corpus import Corpus, Dataset, Mask, tree_question_languages
from raamsim.data.grammar.source import Grammar
from raamsim.data.language import Language, Notation
from raamsim.data.lexicon import Lexicon, Vocabulary
from raamsim.data.spec import Name, Spec
from raamsim.data.text import excerpt, tidy
from raamsim.errors import UserError
from raamsim.limits import MAX_CODE_WIDTH, MAX_HIDDEN, MAX_WORDS
from raamsim.tasks.next_word import NEXT, SO_FAR, NextWordOfGrammar, NextWordOfList, add_columns
from raamsim.tasks.task import AnswerTask, GiveBackTask, Split, Task, TranslateTask

Lexicons = Mapping[str, Lexicon]


class Route(Spec):
    """A way through the network: an encoder, any transformation, and a decoder."""

    name: Name
    source: Name = Field(description="The column that is encoded.")
    target: Name = Field(description="The column that should come out.")
    via: Literal["net", "decoder"] | None = Field(
        None,
        description="Between encoder and decoder: a transformation net, or a new decoder that "
        "pops once and leaves the rest to the old one.",
    )
    hidden: int = Field(0, ge=0, le=MAX_HIDDEN, description="The transformation net's hidden units.")

    @classmethod
    def between(cls, source: str, target: str) -> "Route":
        """Return the direct route from one column to another, named after both."""
        return cls(name=f"{source}-{target}", source=source, target=target)

    @property
    def is_autoassociation(self) -> bool:
        return self.source == self.target and not self.via


class NetworkSpec(Spec):
    """A scenario's `network`. Each kind has a subclass, which says all that is known before a network is built."""

    kind: str

    @classmethod
    def for_kind(cls, kind: str, about: str) -> type[Self]:
        """Return the spec of a kind that adds nothing to this one but its name."""
        name = kind.title().replace("-", "") + "Spec"
        return create_model(name, __base__=cls, __doc__=about, kind=(cast(Any, Literal)[kind], ...))

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The columns of the corpus that the network reads."""

    @property
    @abstractmethod
    def every_route(self) -> list[Route]:
        """The routes through the network. The first one's score leads."""

    @abstractmethod
    def languages(self, corpus: Corpus, lexicons: Lexicons) -> dict[str, Language]:
        """Return how each column is read."""

    def dataset(self, corpus: Corpus, lexicons: Lexicons, held_out: Mask) -> Dataset:
        """Parse the corpus. Raises UserError if it doesn't suit the task."""
        return Dataset(corpus, self.languages(corpus, lexicons), held_out)

    def task(self, route: Route, split: Split, grammar: Grammar | None) -> Task:
        """Make a route's task. `grammar` is the one that made the corpus, if any did."""
        task = GiveBackTask if route.is_autoassociation else TranslateTask
        return task(route.name, split, route.source, route.target, self.reproduced_with(route.source))

    def reproduced_with(self, column: str) -> list[str]:
        """Return the columns that this column's encoder learns to give back, if it learns that at all."""
        return []

    def stage_maps(self, stage_task: str) -> bool:
        """Say whether a stage with this task teaches the mappings between columns."""
        return True

    def stage_reproduces(self, stage_task: str) -> bool:
        """Say whether a stage with this task teaches auto-association, if the network does that at all."""
        return True

    def port_name(self, column: str) -> str:
        """Return the name by which a user chooses a column's encoder or decoder."""
        return column

    def reading_route(self, port: str | None) -> Route:
        """Return a route that decodes directly through a port, which is given by its own name or a column's."""
        direct = [route for route in self.every_route if not route.via]
        if port is None:
            return direct[0]
        for route in sorted(direct, key=lambda route: not route.is_autoassociation):
            if port in (route.target, self.port_name(route.target)):
                return route
        names = ", ".join(dict.fromkeys(self.port_name(route.target) for route in direct))
        raise UserError(f'There is no port "{port}". The ports are: {names}.')

    @property
    def lexicon_names(self) -> dict[str, str]:
        """The lexicon of each column whose words have given codes. Other columns have the words that they hold."""
        return {}

    @property
    def one_word_columns(self) -> list[str]:
        """The columns whose items are single words."""
        return []

    @property
    def traits(self) -> set[str]:
        """The names that a setting's `needs` may ask for, besides the kind's name."""
        return set()

    def check(self, lexicons: Lexicons) -> None:
        """Raise ValueError if its names don't fit together."""

    def hidden_units_needed(self, corpus: Corpus, lexicons: Lexicons) -> int:
        """Return the fewest hidden units with which the network can be built."""
        return 0


class TranslateSpec(NetworkSpec):
    """Translates the sentences of one column to those of another. The network learns its own word codes."""

    source: Name
    target: Name
    both_ways: bool = Field(False, description="It also learns to map the target back to the source.")
    notation: Notation = Notation()
    aliases: dict[Name, str] = Field({}, max_length=MAX_WORDS, description="Other spellings, and the words they mean.")

    @property
    def columns(self) -> list[str]:
        return [self.source, self.target]

    @property
    def every_route(self) -> list[Route]:
        forward, back = Route.between(self.source, self.target), Route.between(self.target, self.source)
        return [forward, back] if self.both_ways else [forward]

    @property
    def traits(self) -> set[str]:
        return {"word-by-word"}

    def languages(self, corpus: Corpus, lexicons: Lexicons) -> dict[str, Language]:
        languages = {}
        for column in self.columns:
            words = words_of(corpus, column, self.notation)
            aliases = {alias: meaning for alias, meaning in self.aliases.items() if set(meaning.split()) <= set(words)}
            languages[column] = Language(Vocabulary(words, aliases), notation=self.notation)
        return languages


class AnswerSpec(NetworkSpec):
    """Answers each question with one word."""

    # Whether the questions are trees, whose nodes may have any number of children.
    reads_trees: ClassVar[bool] = False

    question: Name = "question"
    answer: Name = "answer"
    spare_inputs: list[Name] = Field([], max_length=100, description="Words that no question uses.")
    notation: Notation = Notation()

    @property
    def columns(self) -> list[str]:
        return [self.question, self.answer]

    @property
    def every_route(self) -> list[Route]:
        return [Route.between(self.question, self.answer)]

    @property
    def one_word_columns(self) -> list[str]:
        return [self.answer]

    def languages(self, corpus: Corpus, lexicons: Lexicons) -> dict[str, Language]:
        if self.reads_trees:
            return tree_question_languages(corpus, self.notation)
        words = dict.fromkeys(words_of(corpus, self.question, self.notation) + self.spare_inputs)
        whole = self.notation.replace(letters=False)  # An answer is one word, even if the questions are letters.
        return {
            self.question: Language(Vocabulary(words), notation=self.notation),
            self.answer: Language(Vocabulary(words_of(corpus, self.answer, whole)), notation=whole),
        }

    def dataset(self, corpus: Corpus, lexicons: Lexicons, held_out: Mask) -> Dataset:
        dataset = super().dataset(corpus, lexicons, held_out)
        for column in self.columns:
            if not 1 <= len(dataset.languages[column].vocabulary.words) <= MAX_CODE_WIDTH:
                raise UserError(f'The column "{column}" needs 1 to {MAX_CODE_WIDTH:,} different words.')
        for column in self.one_word_columns:
            for row, words in enumerate(dataset.structures[column]):
                if len(words) > 1:
                    cell = excerpt(dataset.text(column, row))
                    raise UserError(f"the data, row {row + 1}: the {column} {cell} should be one word.")
        return dataset

    def task(self, route: Route, split: Split, grammar: Grammar | None) -> Task:
        return AnswerTask(route.name, split, self.question, self.answer)


class NextWordSpec(NetworkSpec):
    """Predicts each next word of some sentences."""

    sentence: Name = "sentence"
    spare_words: list[Name] = Field([], max_length=100, description="Words with units, that no sentence uses.")
    evenly_by: Name | None = Field(
        None, description="In a list of sentences, a tag whose values are to be equally likely."
    )
    broad_classes: dict[Name, list[Name]] = Field(
        {}, description="Such as nouns and verbs: for each, the grammar's word classes that belong to it."
    )
    notation: Notation = Notation()

    @property
    def columns(self) -> list[str]:
        return [self.sentence]

    @property
    def every_route(self) -> list[Route]:
        return [Route(name="next-word", source=SO_FAR, target=NEXT)]

    @property
    def one_word_columns(self) -> list[str]:
        return [NEXT]

    @property
    def traits(self) -> set[str]:
        return {"stream"}

    def check(self, lexicons: Lexicons) -> None:
        if self.sentence in (SO_FAR, NEXT):
            raise ValueError(f'network: the column of sentences needs another name than "{self.sentence}"')

    def languages(self, corpus: Corpus, lexicons: Lexicons) -> dict[str, Language]:
        words = dict.fromkeys(words_of(corpus, self.sentence, self.notation) + self.spare_words)
        return {self.sentence: Language(Vocabulary(words), notation=self.notation)}

    def dataset(self, corpus: Corpus, lexicons: Lexicons, held_out: Mask) -> Dataset:
        dataset = super().dataset(corpus, lexicons, held_out)
        words = len(dataset.languages[self.sentence].vocabulary.words)
        if words > MAX_CODE_WIDTH:
            raise UserError(
                f"The data has {words:,} different words, and this network takes {MAX_CODE_WIDTH:,} at most."
            )
        if max(map(len, dataset.structures[self.sentence])) < 2:
            raise UserError("To predict a next word, the data needs a sentence of two words or more.")
        add_columns(dataset, self.sentence)
        return dataset

    def task(self, route: Route, split: Split, grammar: Grammar | None) -> Task:
        if grammar:
            return NextWordOfGrammar(route.name, split, self.sentence, grammar)
        return NextWordOfList(route.name, split, self.sentence, self.evenly_by)


def words_of(corpus: Corpus, column: str, notation: Notation) -> list[str]:
    """Return a column's words, in the order of their first use."""
    cells = map(tidy, dict.fromkeys(corpus.cells(column)))
    return list(dict.fromkeys(chain.from_iterable(map(notation.split, cells))))


def require_known(where: str, what: str, names: Iterable[str], known: Collection[str]) -> None:
    """Raise ValueError for the first of some names that is not known, and list those that are."""
    for name in names:
        if name not in known:
            choices = ", ".join(known) or "there is none"
            raise ValueError(f'{where}: "{name}" should be a {what} ({choices})')
