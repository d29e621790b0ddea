"""Which rows of a corpus training presents, and what it teaches of each."""

from collections.abc import Iterable
from itertools import compress

import numpy as np

from raamsim.data.corpus import Dataset, Mask
from raamsim.data.training_data import BOTH, MAPPED, REPRODUCED, ByWord, TrainingData, TrainingRow


class Split:
    """The rows whose items are `reproduced` in training, and those whose columns are `mapped` to each other.

    A row that is not both is kept back: it is held out, or the stages of training never present it.
    """

    def __init__(self, dataset: Dataset, reproduced: Mask, mapped: Mask, codes: ByWord) -> None:
        self.dataset = dataset
        self.reproduced, self.mapped = reproduced, mapped
        self.kept_back: Mask = ~(reproduced & mapped)
        structures = dataset.structures

        def list_rows() -> Iterable[TrainingRow]:
            roles = np.where(mapped, np.where(reproduced, BOTH, MAPPED), REPRODUCED).tolist()
            rows = zip(zip(*structures.values(), strict=True), roles, strict=True)
            return compress(rows, (reproduced | mapped).tolist())

        sentences = [column for column in structures if not dataset.languages[column].valence]
        self.training_data = TrainingData(codes, list_rows, sentences)

    def has_same_rows(self, other: "Split") -> bool:
        return np.array_equal(self.reproduced, other.reproduced) and np.array_equal(self.mapped, other.mapped)
