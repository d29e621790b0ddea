"""The errors that are shown to users as a short message, never as a traceback."""


class UserError(ValueError):
    """Something that the user gave can't be used. The message says what, and what to do."""


class Diverged(UserError):
    """The weights grew too large. The run keeps the last good ones."""
