"""The editors of a scenario's words, items, grammar, split, design and lesson, and the New Experiment dialog."""
