"""The editors of word codes and corpora."""
