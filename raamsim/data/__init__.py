"""Words, their codes, and the corpora made of them."""
