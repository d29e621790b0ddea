"""A corpus, parsed and split."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from raamsim.data.corpus import Corpus
from raamsim.data.language import Language
from raamsim.data.trees import Structure
from raamsim.errors import UserError

Mask = NDArray[np.bool_]


class Dataset:
    """`structures` has an entry for each row of each column. An empty cell gives (). Masks are shaped (rows,)."""

    def __init__(self, corpus: Corpus, languages: dict[str, Language], held_out: Mask) -> None:
        self.corpus = corpus
        self.languages = languages
        self.held_out = held_out
        self._rows: dict[str, dict[Structure, list[int]]] = {}
        self.structures = {column: self._parse(column) for column in languages}
        self.filled: dict[str, Mask] = {
            column: np.array([bool(structure) for structure in structures])
            for column, structures in self.structures.items()
        }

    def __len__(self) -> int:
        return len(self.held_out)

    @cached_property
    def tags(self) -> dict[str, NDArray[np.str_]]:
        return {tag: np.array(self.corpus.cells(tag)) for tag in self.corpus.tags}

    def text(self, column: str, row: int) -> str:
        return self.languages[column].show(self.structures[column][row])

    def rows_of(self, column: str, structure: Structure) -> list[int]:
        """The rows that hold this structure, those trained on first."""
        if column not in self._rows:
            structures = self.structures[column]
            rows: dict[Structure, list[int]] = {}
            for row in np.argsort(self.held_out, kind="stable").tolist():
                if structures[row]:
                    rows.setdefault(structures[row], []).append(row)
            self._rows[column] = rows
        return self._rows[column].get(structure, [])

    def _parse(self, column: str) -> list[Structure]:
        language = self.languages[column]
        structures = []
        for number, cell in enumerate(self.corpus.cells(column), 1):
            try:
                structures.append(language.parse(cell) if cell.strip() else ())
            except UserError as error:
                raise UserError(f"corpus, row {number}, {column}: {error}") from None
        return structures
