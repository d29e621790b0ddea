"""Epochs on a logarithmic scale, on which the start of training has room."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raamsim.runs.snapshot import Snapshot, stage_lengths


class Stretch(NamedTuple):
    """The epochs of one stage."""

    name: str
    first: int
    length: int


class EpochAxis(NamedTuple):
    """Each stage starts the scale afresh, as it has something new to learn, and learns most of it at once."""

    stretches: list[Stretch]

    @classmethod
    def of(cls, snapshot: Snapshot) -> "EpochAxis":
        """The stages that are over are as long as they took, and the others as long as they are planned."""
        position, recipe = snapshot.position, snapshot.network.recipe
        starts = {
            after.stage: before.epoch for before, after in pairwise(snapshot.history) if before.stage != after.stage
        }
        starts |= {0: 0, position.stage: position.epoch - position.stage_epoch}
        lengths = stage_lengths(recipe)
        lengths[position.stage] = max(position.stage_epoch, 1 if position.met_goal else lengths[position.stage])
        stretches, first = [], 0
        for number, stage in enumerate(recipe.stages):
            length = max(starts.get(number + 1, first + lengths[number]) - first, 1)
            stretches.append(Stretch(stage.name, first, length))
            first += length
        return cls(stretches)

    @property
    def last_epoch(self) -> int:
        return self.stretches[-1].first + self.stretches[-1].length

    def shares(self, epochs: ArrayLike) -> NDArray[np.float64]:
        """How far along the axis each epoch lies: 0 for epoch 0, 1 for the last, and more for a later one."""
        epochs = np.asarray(epochs, float)
        *earlier, last = self.stretches
        places = np.log1p(np.maximum(epochs - last.first, 0))
        for stretch in earlier:
            places = places + np.log1p(np.clip(epochs - stretch.first, 0, stretch.length))
        return np.asarray(places / np.log1p([stretch.length for stretch in self.stretches]).sum())
