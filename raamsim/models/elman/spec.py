"""How a scenario describes Elman's network, and its settings."""

from typing import Literal

from raamsim.models.common.settings import Recipe, Settings, setting
from raamsim.models.common.specs import NextWordSpec

MOST_SENTENCES = 50_000


class ElmanSpec(NextWordSpec):
    """Elman's network. Each word of the sentences has an input unit and an output unit."""

    kind: Literal["elman"]


class ElmanSettings(Settings):
    stream: int = setting(
        10_000,
        "Sentences in the stream",
        "So many sentences, or the whole corpus if that is more, are run together. An epoch is one pass over them.",
        "elman",
        ge=10,
        le=MOST_SENTENCES,
    )


class ElmanRecipe(Recipe):
    run_up: int = setting(
        2,
        "Run-up",
        "Before whatever it is asked, the network hears this many words, which set its context. "
        "Under the quick recipe, so it does before each training sentence.",
        "elman",
        "first weights",
        ge=1,
        le=20,
    )
