"""The length of each stage, and its rate and momentum epoch by epoch."""

import numpy as np

from raamsim.engine.learner import Schedule
from raamsim.models.common.settings import Recipe

# Past the end of a stage whose rate has faded, training goes on at this share of its rate.
_RATE_AFTER_FADING = 0.2


def stage_lengths(recipe: Recipe) -> list[int]:
    """In epochs. The setting `epochs` scales them all."""
    lengths = [stage.epochs for stage in recipe.stages]
    if recipe.epochs is None:
        return lengths
    ends = np.round(np.cumsum(lengths) * recipe.epochs / sum(lengths))
    return [max(1, int(length)) for length in np.diff(ends, prepend=0)]


def schedule(recipe: Recipe, number: int, first: int, count: int) -> Schedule:
    """For `count` epochs of one stage, from its epoch `first`. Rates and momenta are shaped (count,)."""
    stage = recipe.stages[number]
    length = stage_lengths(recipe)[number]
    epochs = np.arange(first, first + count)
    rates = np.full(count, stage.rate)
    momenta = np.full(count, stage.momentum)
    for change in stage.changes:
        from_end = length + round(change.epoch * length / stage.epochs)
        after = epochs >= (change.epoch if change.epoch >= 0 else from_end)
        if change.rate is not None:
            rates[after] = change.rate
        if change.momentum is not None:
            momenta[after] = change.momentum
    if recipe.rate is not None:
        rates[:] = recipe.rate
    if recipe.momentum is not None:
        momenta[:] = recipe.momentum
    if stage.fade:
        left = np.clip((length - epochs) / (stage.fade * length), 0, 1)
        faded = stage.fade_to + (1 - stage.fade_to) * left
        rates *= np.where(epochs < length, faded, stage.fade_to or _RATE_AFTER_FADING)
    return Schedule(first, rates, momenta)
