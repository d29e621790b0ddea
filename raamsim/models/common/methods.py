"""What each recipe does, so that no code has to test a recipe's name."""

from typing import Literal, NamedTuple

RecipeName = Literal["paper", "quick"]


class TrainingMethod(NamedTuple):
    name: RecipeName
    summary: str
    # If not, it may change the papers' findings, and the views that show those say so.
    is_published: bool
    # AdamW in batches, rather than momentum after each change.
    uses_adam: bool
    # The error flows back through every cycle, and words are judged by cross-entropy.
    is_end_to_end: bool


METHODS = {
    "paper": TrainingMethod("paper", "the published procedure, step for step.", True, False, False),
    "quick": TrainingMethod("quick", "today's methods, on the same network.", False, True, True),
}
