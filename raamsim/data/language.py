"""Reading and writing the sentences, or the trees, of one vocabulary."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Literal, cast

from pydantic import Field

from raamsim.data.lexicon import Vocabulary
from raamsim.data.spec import Name, Spec
from raamsim.data.text import (
    excerpt,
    tidy,
    with_plain_symbols,
    without_initial_capital,
    without_punctuation,
    written_words,
)
from raamsim.data.trees import (
    Structure,
    binarised,
    bracket_tokens,
    bracketed,
    bracketed_or_word,
    is_labelled,
    labels_of,
    leaves,
    map_words,
    nodes,
    parse_tree,
    parse_tree_or_word,
    renamed,
    unlabelled,
)
from raamsim.errors import UserError
from raamsim.limits import MAX_SENTENCE_WORDS, MAX_TREE_WORDS

# Where letters are the words, this one stands for a space.
SPACE = "␣"
_INNER_SPACE = re.compile(f"(?<=[^{SPACE}]){SPACE}(?=[^{SPACE}])")


class Notation(Spec):
    """How the items are written, in the corpus and in the console."""

    punctuation: Literal["dropped", "symbols", "exact"] = Field(
        "dropped",
        description='In sentences. "dropped": all goes, unless it is a known word. "symbols": only a '
        'sentence\'s own goes, and each bracket is a word. "exact": words are separated by spaces alone.',
    )
    letters: bool = Field(False, description="Whether each character of a sentence is a word, a space included.")
    brackets: Literal["()", "[]"] = Field("()", description="The brackets of trees.")
    nodes: Literal["full", "ragged", "binarised"] = Field(
        "full",
        description='"full": each node has `valence` children. "ragged": it may have fewer, and stop markers '
        'fill the rest. "binarised": it may have any number, and is made to branch to the right.',
    )
    labels: list[Name] = Field(
        [], description="If there are any, a tree may have Penn-style labels, which are dropped."
    )

    @property
    def unit(self) -> str:
        """Return what a message should call the parts of a sentence."""
        return "letter" if self.letters else "word"

    def words(self, sentence: str) -> list[str]:
        """Return the words of a sentence as somebody typed it.

        Where all punctuation is dropped, that is left to the vocabulary, which knows the exceptions.
        """
        if self.punctuation == "symbols" and not self.letters:
            return written_words(sentence)
        return self.split(tidy(sentence))

    def split(self, cell: str) -> list[str]:
        """Return the words of a sentence as the corpus holds it. This undoes `join`.

        A cell that holds a tree, such as "(not p)", gives its brackets and its words.
        """
        if self.letters:
            return list(cell.replace(" ", SPACE))
        return bracket_tokens(cell, self.brackets) if self.is_written_as_tree(cell) else cell.split()

    def is_written_as_tree(self, cell: str) -> bool:
        """Say whether a cell holds a tree. In a sentence, the corpus has a space after each bracket."""
        starts_tree = cell[:1] == self.brackets[0] and cell[1:2] != " " and cell[-1:] == self.brackets[1]
        return starts_tree and self.punctuation == "symbols" and not self.letters

    def as_tree(self, sentence: str) -> str:
        """Rewrite a sentence of brackets and words as a tree or a lone word. Return "" if it is neither."""
        with suppress(UserError):
            tree = bracketed_or_word(parse_tree_or_word(sentence, self.brackets), self.brackets)
            if self.split(tree) == self.split(sentence):
                return tree
        return ""

    def join(self, words: Iterable[str]) -> str:
        """Write words as a sentence. Among letters, a space that would not be seen keeps its sign."""
        return _INNER_SPACE.sub(" ", "".join(words)) if self.letters else " ".join(words)


# Some tokens are only punctuation. Beyond this many, a sentence is too long to be worth reading.
_MOST_TOKENS = 2 * MAX_SENTENCE_WORDS


class Language:
    """Reads and writes the items of one column, which are either sentences or trees.

    With a `valence`, they are trees that have that many children at each node, as a RAAM needs. With `is_tree`
    alone, a node may have any number of children, and an item may be a lone word: `true` is held as `("true",)`.
    """

    def __init__(
        self, vocabulary: Vocabulary, valence: int = 0, notation: Notation | None = None, is_tree: bool = False
    ) -> None:
        self.vocabulary = vocabulary
        self.valence = valence
        self.notation = notation or Notation()
        self.is_tree = is_tree or valence > 0

    def parse(self, text: str) -> Structure:
        return self._parse_tree(text) if self.is_tree else self._parse_sentence(text)

    def show(self, structure: Structure) -> str:
        if self.is_tree:
            write = bracketed if self.valence else bracketed_or_word
            return write(structure, self.notation.brackets)
        words = cast(tuple[str, ...], structure)
        text = self.notation.join(words)
        if self.notation.punctuation != "dropped" or self.notation.letters or "'" not in text:
            return text
        # A one-letter word that ends in an apostrophe is elided, as in the French j'ai.
        return "".join(word if word[1:] == "'" else f"{word} " for word in words).rstrip()

    def renamed_cells(self, items: Sequence[Structure], new_name: Mapping[str, str]) -> dict[int, str]:
        """Return the new text of each item that holds a renamed word, by its row."""
        if self.notation.letters and any(len(name) > 1 for name in new_name.values()):
            raise UserError("This network reads letters, so the new name should be one character.")
        touched = {row: item for row, item in enumerate(items) if not new_name.keys().isdisjoint(leaves(item))}
        return {row: self.show(renamed(item, new_name)) for row, item in touched.items()}

    def spelled(self, text: str) -> list[str]:
        """Return an item's words. Known words are spelled as in the vocabulary, and new ones are kept."""
        if self.notation.letters:
            return self.notation.words(text)
        tokens = leaves(self.written_tree(text)) if self.is_tree else self._tokens(text)
        return [word for token in tokens for word in self._spelled(token)]

    def respelled(self, text: str) -> str:
        """Return a typed item as the corpus should hold it. It may have new words."""
        if not self.is_tree:
            sentence = self.notation.join(self.spelled(text))
            return (self.notation.is_written_as_tree(text.strip()) and self.notation.as_tree(sentence)) or sentence
        return text and self.show(map_words(self.written_tree(text), lambda word: " ".join(self._spelled(word))))

    def written_tree(self, text: str) -> Structure:
        """Parse a tree into the shape that the network takes, without looking up its words."""
        if self.notation.punctuation == "symbols":
            text = with_plain_symbols(text)
        brackets = "()" if text.lstrip().startswith("(") else self.notation.brackets
        tree = parse_tree(text, brackets) if self.valence else parse_tree_or_word(text, brackets)
        if self._has_labels(tree):
            tree = unlabelled(tree)
        if len(leaves(tree)) > MAX_TREE_WORDS:
            raise UserError(f"A tree may have {MAX_TREE_WORDS} words at most.")
        shaped = binarised(tree) if self.notation.nodes == "binarised" else tree
        return tree if isinstance(shaped, str) else shaped  # A lone word keeps its brackets.

    def _has_labels(self, tree: Structure) -> bool:
        """Say whether a tree was typed with Penn-style labels. Both ways are allowed, as answers show none."""
        if not self.notation.labels or self.vocabulary.spells_all(leaves(tree)):
            return False
        labels = map(tidy, labels_of(tree))
        return is_labelled(tree) and all(label in self.notation.labels or label == label.upper() for label in labels)

    def _tokens(self, sentence: str) -> list[str]:
        if self.notation.letters:
            # A network that has no space among its letters may be asked "w u g" as well as "wug".
            return self.notation.words(sentence if self.vocabulary.knows(SPACE) else "".join(sentence.split()))
        tokens = sentence.split()
        if len(tokens) > _MOST_TOKENS or self.vocabulary.spells_all(tokens):
            return tokens
        return self.notation.words(sentence)

    def _look_up(self, token: str) -> list[str]:
        if self.notation.punctuation == "dropped":
            return self.vocabulary.look_up(token)
        if not self.vocabulary.knows(token) and self.vocabulary.knows(token.strip("'")):
            return self.vocabulary.require(token.strip("'"))
        return self.vocabulary.require(token)

    def _spelled(self, token: str) -> list[str]:
        is_whole = self.vocabulary.knows(token) or self.notation.punctuation != "dropped"
        words = []
        for word in [token] if is_whole else without_punctuation(token):
            if self.vocabulary.knows(word):
                words += self.vocabulary.require(word)
            else:
                words.append(without_initial_capital(word) if self.notation.punctuation == "symbols" else word)
        return words

    def _parse_sentence(self, text: str) -> Structure:
        try:
            words = tuple(map(self.vocabulary.own_copy, self.notation.split(text.strip())))
        except KeyError:
            words = tuple(self._tokens(text))
            if len(words) <= _MOST_TOKENS:
                words = tuple(word for token in words for word in self._look_up(token))
        if not words:
            raise UserError(f"There are no {self.notation.unit}s here.")
        most = 3 * MAX_TREE_WORDS if self.notation.is_written_as_tree(text.strip()) else MAX_SENTENCE_WORDS
        if len(words) > most:
            raise UserError(f"A sentence may have {most} {self.notation.unit}s at most.")
        return words

    def _parse_tree(self, text: str) -> Structure:
        tree = self.written_tree(text)
        is_ragged = self.notation.nodes == "ragged"
        for _, node in nodes(tree) if self.valence else ():
            if len(node) > self.valence or (len(node) < self.valence and not is_ragged):
                wanted = f"{self.valence} at most" if is_ragged else self.valence
                raise UserError(
                    f"{excerpt(self.show(node))} has {len(node)} in its brackets, "
                    f"but this network's trees have {wanted} in each pair."
                )
        return map_words(tree, self._one_word)

    def _one_word(self, token: str) -> str:
        words = self._look_up(token if token in self.vocabulary.number else tidy(token))
        if len(words) != 1:
            raise UserError(f"{excerpt(token)} should be one word that this network knows.")
        return self.vocabulary.own_copy(words[0])
