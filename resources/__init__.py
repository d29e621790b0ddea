"""Icons, themes and lessons."""
