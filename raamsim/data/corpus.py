"""Corpora. A corpus is a table with a row for each item: first columns of text, and then columns of tags."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cached_property
from operator import itemgetter
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from raamsim.data.language import Language, Notation
from raamsim.data.lexicon import Vocabulary
from raamsim.data.spec import Name, Spec
from raamsim.data.text import tidy
from raamsim.data.trees import Path, Structure, depth, leaves, parse_tree, parse_tree_or_word, split_answers
from raamsim.errors import UserError
from raamsim.interruption import interruptibly
from raamsim.limits import MAX_ITEMS

# A corpus of questions that are trees may have this third column. It holds the tree with an answer at every node.
NODE_ANSWERS = "node answers"


class SourceReport(NamedTuple):
    """What a report says about a source: a heading, some sentences, and the source itself as lines of text."""

    title: str
    sentences: list[str]
    listing: str = ""


class ItemSource(Spec):
    """Where a scenario's items come from: a written corpus, a grammar, or a generator that a kind registers."""

    name: ClassVar[str]
    # A field that no other source has, by which this one is recognised in a scenario's file.
    own_field: ClassVar[str]
    # The title of the tab that edits it, if it has one of its own.
    editor_title: ClassVar[str] = ""
    # A subclass of Settings with any settings of its own. Each names this source in its `needs`.
    settings: ClassVar[type[Spec] | None] = None

    @abstractmethod
    def table(self, settings: Any) -> Corpus:
        """Return the items under a scenario's settings. This is called often, so a slow generator should cache it."""

    @property
    def traits(self) -> set[str]:
        """The names that a setting's `needs` may ask for."""
        return {self.name}

    def word_classes(self) -> dict[str, list[str]]:
        """Return the words in named classes, for a user to choose from, if the source knows any classes."""
        return {}

    def tagged_phrases(self) -> Corpus | None:
        """Return the phrases in which to search for features, if those are not the items themselves."""
        return None

    def report(self, items: str) -> SourceReport:
        """Describe the source for a report. `items` says how many items it gave."""
        return SourceReport("Data", [f"{items}."])


class Corpus(ItemSource):
    """The items, written out."""

    name = "table"
    own_field = "rows"

    columns: list[Name] = Field(min_length=1, description="The columns of sentences or trees.")
    tags: list[Name] = Field([], description="Further columns, for colouring and for splitting.")
    depth_tag: Name | None = Field(None, description="The tag that holds each sentence's depth of embedding.")
    rows: list[list[str]] = Field(
        min_length=1, max_length=MAX_ITEMS, description="A cell for each column, then each tag."
    )

    @property
    def headings(self) -> list[str]:
        return self.columns + self.tags

    @property
    def item_columns(self) -> list[str]:
        """The columns of text, without any column of node answers."""
        return [column for column in self.columns if column != NODE_ANSWERS]

    def model_post_init(self, _context: object) -> None:
        """Check the table's shape. A validator would run again each time the corpus is put into a scenario."""
        width = len(self.headings)
        if len(set(self.headings)) < width:
            raise ValueError("each column and tag should have a name of its own")
        for number, row in enumerate(self.rows, 1):
            if len(row) != width:
                raise ValueError(f"row {number} should have {width} cells, not {len(row)}")

    def table(self, settings: Any) -> Corpus:
        return self

    def cells(self, heading: str) -> list[str]:
        return list(map(itemgetter(self.headings.index(heading)), self.rows))

    def tag_values(self) -> set[str]:
        return {value for tag in self.tags for value in self.cells(tag)}

    def items(self) -> list[tuple[str, ...]]:
        """Return each row without its tags."""
        return list(zip(*map(self.cells, self.columns), strict=True))

    def parsed(self, column: str, parse: Callable[[str], Structure]) -> list[Structure]:
        """Apply `parse` to each cell of a column that is not empty. An error says which row is at fault."""
        structures = []
        for number, cell in enumerate(interruptibly(self.cells(column)), 1):
            try:
                structures.append(parse(cell) if cell.strip() else ())
            except UserError as error:
                raise UserError(f"the data, row {number}, {column}: {error}") from None
        return structures

    def with_cells(self, place: int, text_by_row: Mapping[int, str]) -> Corpus:
        """Return a copy with new text in some cells of one column."""
        rows = self.rows.copy()
        for row, text in text_by_row.items():
            rows[row] = cells = rows[row].copy()
            cells[place] = text
        return self.model_copy(update={"rows": rows})

    def keeping(self, columns: Collection[str]) -> Corpus:
        """Return a copy that has only these columns of text, and all the tags."""
        kept = [column for column in self.columns if column in columns or column == NODE_ANSWERS]
        places = [self.headings.index(heading) for heading in kept + self.tags]
        return self.replace(columns=kept, rows=[[row[at] for at in places] for row in self.rows])

    def matching(self, wanted: dict[str, str]) -> NDArray[np.bool_]:
        """Return a mask of the rows that have all these tag values."""
        matches = np.ones(len(self.rows), bool)
        for tag, value in wanted.items():
            matches &= [cell == value for cell in self.cells(tag)]
        return matches


Mask = NDArray[np.bool_]


class Dataset:
    """A corpus parsed into sentences or trees, with its held-out rows.

    `structures` has an entry for each row of each column, and an empty cell gives (). Masks are shaped (rows,).
    """

    def __init__(self, corpus: Corpus, languages: dict[str, Language], held_out: Mask) -> None:
        self.corpus = corpus
        self.languages = languages
        self.held_out = held_out
        self._rows_by_item: dict[str, dict[Structure, list[int]]] = {}
        self._leaves: dict[str, list[list[str]]] = {}
        self._depths: dict[str, list[int]] = {}
        self.structures: dict[str, list[Structure]] = {}
        self.filled: dict[str, Mask] = {}
        for column, language in languages.items():
            self.add_column(column, language, corpus.parsed(column, language.parse))

    def __len__(self) -> int:
        return len(self.held_out)

    @cached_property
    def tags(self) -> dict[str, NDArray[Any]]:
        # An array of fixed-width text would give every row the room of the longest cell.
        return {tag: np.array(self.corpus.cells(tag), object) for tag in self.corpus.tags}

    def add_column(self, column: str, language: Language, structures: list[Structure]) -> None:
        """Add one of the corpus's columns, or one that a network works out from those."""
        self.languages[column], self.structures[column] = language, structures
        self.filled[column] = np.fromiter(map(bool, structures), bool, len(structures))

    def text(self, column: str, row: int) -> str:
        return self.languages[column].show(self.structures[column][row])

    def node_answers(self, row: int) -> dict[Path, str]:
        """Return the answers that are known within a tree question, by the path to each node or word.

        The root's, at the path (), is the row's answer. The others come from the column of node answers, if there
        is one, and if it still holds the same tree: an edit may have changed the question alone.
        """
        question, answer = (self.structures[column][row] for column in self.corpus.columns[:2])
        answers: dict[Path, str] = {}
        if cell := dict(zip(self.corpus.columns, self.corpus.rows[row], strict=False)).get(NODE_ANSWERS):
            tree, given = split_answers(parse_tree(cell))
            answers = given if tree == question else {}
        return answers | ({(): str(answer[0])} if answer else {})

    def rows_of(self, column: str, structure: Structure) -> list[int]:
        """Return the rows that hold this sentence or tree. Training rows come before held-out ones."""
        if column not in self._rows_by_item:
            index: dict[Structure, list[int]] = {}
            for row in np.argsort(self.held_out, kind="stable").tolist():
                index.setdefault(self.structures[column][row], []).append(row)
            self._rows_by_item[column] = index
        return self._rows_by_item[column].get(structure, []) if structure else []

    def words(self, column: str) -> list[list[str]]:
        """Return the words of each row's item."""
        if column not in self._leaves:
            self._leaves[column] = list(map(leaves, self._as_trees(column)))
        return self._leaves[column]

    def lengths(self, column: str) -> list[int]:
        return list(map(len, self.words(column)))

    def depths(self, column: str) -> list[int]:
        """Return the depth of each row's item: its brackets', or else what its depth tag says. An empty cell has 0."""
        if column not in self._depths:
            corpus, depths = self.corpus, []
            written = corpus.cells(corpus.depth_tag) if corpus.depth_tag in corpus.tags else [""] * len(corpus.rows)
            for item, cell in zip(self._as_trees(column), written, strict=True):
                tagged = int(cell) if cell.isdecimal() and len(cell) < 4 else 1
                depths.append(max(depth(item), tagged) if item else 0)
            self._depths[column] = depths
        return self._depths[column]

    def _as_trees(self, column: str) -> list[Structure]:
        """Return a column's items. A tree that is read as brackets and words is made a tree again, to be measured."""
        items, language = list(self.structures[column]), self.languages[column]
        if language.is_tree or column not in self.corpus.columns:
            return items
        for row, cell in enumerate(self.corpus.cells(column)):
            if language.notation.is_written_as_tree(cell):
                with suppress(UserError):
                    items[row] = parse_tree(cell, language.notation.brackets)
        return items


def tree_question_languages(corpus: Corpus, notation: Notation) -> dict[str, Language]:
    """Return the languages of a corpus's first two columns: questions that are trees, and one-word answers."""
    question, answer = corpus.columns[:2]
    trees = corpus.parsed(question, lambda cell: parse_tree_or_word(tidy(cell), notation.brackets))
    answers = [word for cell in corpus.cells(answer) for word in tidy(cell).split()]
    if NODE_ANSWERS in corpus.columns:
        inner = corpus.parsed(NODE_ANSWERS, lambda cell: tuple(split_answers(parse_tree(cell))[1].values()))
        answers += leaves(tuple(inner))
    return {
        question: Language(Vocabulary(dict.fromkeys(leaves(tuple(trees)))), notation=notation, is_tree=True),
        answer: Language(Vocabulary(dict.fromkeys(answers)), notation=notation),
    }
