"""Grammars in NLTK's notation, and the corpora that they generate."""
