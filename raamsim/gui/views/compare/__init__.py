"""Compare: several networks, or several forms of one, trained on the same question and shown side by side."""
