"""A small transformer (after Vaswani and others, 2017). It is a decoder alone, as language models are."""
