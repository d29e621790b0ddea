"""The base class of everything that a scenario file holds, and plain messages for its failed checks."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError
from pydantic_core import ErrorDetails

from raamsim.data.text import excerpt, legible
from raamsim.errors import UserError
from raamsim.limits import MAX_TEXT_LETTERS

_DEEPEST_TEXT = 8


def legible_throughout(value: object, depth: int = 0) -> object:
    """Return a JSON value with all its text made legible. Lists of numbers are skipped, for speed."""
    if isinstance(value, str):
        return legible(value)
    if depth == _DEEPEST_TEXT:
        return value
    if isinstance(value, dict):
        return {legible_throughout(key): legible_throughout(member, depth + 1) for key, member in value.items()}
    if isinstance(value, list) and value and not isinstance(value[0], float):
        return [legible_throughout(member, depth + 1) for member in value]
    return value


Name = Annotated[str, StringConstraints(min_length=1, max_length=100), BeforeValidator(legible_throughout)]


class Spec(BaseModel):
    """A checked record that never changes, so it can be shared between threads and kept for undo."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, str_max_length=MAX_TEXT_LETTERS, defer_build=True
    )

    def replace(self, **changes: object) -> Self:
        """Return a checked copy with some fields changed."""
        return type(self)(**{name: getattr(self, name) for name in self.model_fields_set} | changes)

    def changed(self, **changes: object) -> Self:
        """Do as `replace`, for a user's values: a wrong one raises a UserError."""
        with explain():
            return self.replace(**changes)


@contextmanager
def explain() -> Iterator[None]:
    """Turn a failed check into a message that names the field and what it should hold."""
    try:
        yield
    except ValidationError as error:
        problems = list(dict.fromkeys(map(_problem, error.errors(include_url=False)[:3])))
        raise UserError("\n".join(problems)) from None


def _problem(error: ErrorDetails) -> str:
    steps = [str(step) for step in error["loc"]]
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if error["type"] == "missing":
        message = "is missing"
    elif error["type"] == "extra_forbidden":
        message = "is not a field that belongs here"
    elif error["type"] == "too_short":
        message = f"should have {error['ctx']['min_length']} or more entries"
    elif error["type"] != "value_error" and isinstance(error["input"], str | int | float):
        message += f", not {excerpt(str(error['input']))}"
    return f"{'.'.join(steps)}: {message}" if steps else message
