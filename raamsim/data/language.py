"""Reading and writing the sentences, or the trees, of one vocabulary."""

from __future__ import annotations

from dataclasses import dataclass

from raamsim.data.lexicon import Vocabulary
from raamsim.data.text import excerpt, tidy
from raamsim.data.trees import Structure, bracketed, leaves, map_words, nodes, parse_tree
from raamsim.errors import UserError
from raamsim.limits import MAX_SENTENCE_WORDS, MAX_TREE_WORDS


@dataclass(frozen=True)
class Language:
    """`valence` is the number of children of each node of a tree, or 0 for sentences."""

    vocabulary: Vocabulary
    valence: int = 0

    def parse(self, text: str) -> Structure:
        return self._parse_tree(text) if self.valence else self._parse_sentence(text)

    def show(self, structure: Structure) -> str:
        if self.valence:
            return bracketed(structure)
        # A one-letter word that ends in an apostrophe is elided, as in the French j'ai.
        words = map(bracketed, structure)
        return "".join(w if len(w) == 2 and w[1] == "'" else f"{w} " for w in words).rstrip()

    def _parse_sentence(self, text: str) -> Structure:
        words = text.split()
        known = self.vocabulary.number
        if len(words) <= 2 * MAX_SENTENCE_WORDS and not known.keys() >= set(words):
            words = [w for token in tidy(text).split() for w in self.vocabulary.look_up(token)]
        if not words:
            raise UserError("There are no words here.")
        if len(words) > MAX_SENTENCE_WORDS:
            raise UserError(f"A sentence may have {MAX_SENTENCE_WORDS} words at most.")
        return tuple(words)

    def _parse_tree(self, text: str) -> Structure:
        tree = parse_tree(text)
        if len(leaves(tree)) > MAX_TREE_WORDS:
            raise UserError(f"A tree may have {MAX_TREE_WORDS} words at most.")
        for _, node in nodes(tree):
            if len(node) != self.valence:
                raise UserError(
                    f"{excerpt(bracketed(node))} has {len(node)} in its brackets, "
                    f"but this network's trees have {self.valence} in each pair."
                )
        return map_words(tree, self._one_word)

    def _one_word(self, token: str) -> str:
        words = self.vocabulary.look_up(token if token in self.vocabulary.number else tidy(token))
        if len(words) != 1:
            raise UserError(f"{excerpt(token)} should be one word that this network knows.")
        return words[0]
