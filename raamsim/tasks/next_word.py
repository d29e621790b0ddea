"""The task of predicting each next word. A solver's output for a sentence is shaped (its length, words).

That is each word's probability after the sentence's first word, after its first two, and so on. Sentences run on with
no mark between them, so what is predicted after the last word is the first word of the next sentence.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from raamsim.data.corpus import Dataset, Mask
from raamsim.data.grammar.generating import depth_chances
from raamsim.data.grammar.next_word import END, Parser, Prefix
from raamsim.data.grammar.source import NESTING, Grammar
from raamsim.data.text import excerpt
from raamsim.data.training_data import TrainingData
from raamsim.data.trees import Structure
from raamsim.interruption import interruptibly
from raamsim.tasks.task import Baseline, Chances, Outcome, Rows, Solver, Split, Task

# The probability of each next word, and of END.
Following = dict[str, float]
# The classes of each word. A word such as "break" may have two.
WordClasses = dict[str, list[str]]


# Two columns are added to the corpus: a sentence without its last word, and that word.
SO_FAR, NEXT = "words so far", "next word"
_LEAST_CHANCE = 1e-30
_COMMON_SHARE = 0.05
_MOST_SENTENCES_MEASURED = 1_000


def add_columns(dataset: Dataset, column: str) -> None:
    """Add SO_FAR and NEXT for a column of sentences."""
    sentences, language = dataset.structures[column], dataset.languages[column]
    dataset.add_column(SO_FAR, language, [sentence[:-1] for sentence in sentences])
    dataset.add_column(NEXT, language, [sentence[-1:] for sentence in sentences])


class NextWordTask(Task, ABC):
    """Asks for the word that follows the first words of a sentence. Its scores count whole sentences."""

    score_name, verb = "answer", "Predicted"
    noun, counted_noun, baseline_title = "phrase", "sentence", "bigrams"
    is_one_word = True

    def __init__(self, name: str, split: Split, column: str) -> None:
        super().__init__(name, split, SO_FAR, NEXT)
        self.item_column = column
        self.sentences = self.dataset.structures[column]
        self.vocabulary = self.dataset.languages[column].vocabulary

    # The truth: what really follows some words.

    @property
    @abstractmethod
    def sentence_chances(self) -> NDArray[np.float64]:
        """How often each row should come in training, against the others."""

    @abstractmethod
    def along(self, words: Structure) -> Iterator[Following]:
        """Yield what may follow no words, the first word, the first two, and so on. It is {} once nothing may."""

    @cached_property
    def word_classes(self) -> WordClasses:
        """The classes of each word that has any. Only a grammar knows them."""
        return {}

    def truth_after(self, words: Structure) -> Following:
        """Return the next word's probabilities in a stream, the likeliest first."""
        *_, following = self.along(words)
        return dict(sorted(self.in_stream(following).items(), key=lambda pair: -round(pair[1], 9)))

    def in_stream(self, following: Following) -> Following:
        """Share out the chance of END among the first words, as no mark stands between sentences in a stream."""
        if END not in following:
            return following
        shares = defaultdict(float, following)
        ending = shares.pop(END)
        for word, chance in self.first_words.items():
            shares[word] += ending * chance
        return dict(shares)

    @cached_property
    def first_words(self) -> Following:
        first = {word: chance for word, chance in next(self.along(())).items() if word != END}
        return {word: chance / sum(first.values()) for word, chance in first.items()}

    # What training has taught.

    def taught(self, data: TrainingData, rows: Rows) -> Rows:
        return np.array(
            [row for row in rows.tolist() if data.has_item(self.item_column, self.sentences[row])], np.int64
        )

    def has_item(self, data: TrainingData, given: Structure) -> bool:
        return data.has_prefix(self.item_column, given)

    def is_in_data(self, given: Structure) -> bool:
        return any(sentence[: len(given)] == given for sentence in self.sentences)

    # Baselines and measurements.

    @cached_property
    def baseline(self) -> Baseline:
        """Bigrams: the frequencies after each word, mixed with the plain frequencies as Witten and Bell did."""
        counts = self._pair_counts
        kinds = np.maximum((counts > 0).sum(axis=1, keepdims=True, dtype=np.float32), 1)
        bigrams = (counts + kinds * self._frequencies) / (counts.sum(axis=1, keepdims=True) + kinds)
        return Baseline("a bigram model", lambda sentence: bigrams[self.numbers(sentence)])

    @cached_property
    def by_frequency(self) -> Baseline:
        """The solver that knows only how common each word is."""
        return Baseline("word frequencies", lambda sentence: np.tile(self._frequencies, (len(sentence), 1)))

    def numbers(self, words: Iterable[object]) -> list[int]:
        return [self.vocabulary.number[str(word)] for word in words]

    def mean_overlap(self, solver: Solver) -> float:
        """Return the probability that a solver's guesses and the truth have in common, over the words of a stream."""
        rows = np.flatnonzero(self.dataset.filled[self.item_column])
        rows = rows[:: len(rows) // _MOST_SENTENCES_MEASURED + 1]
        shared = []
        for row, predicted in zip(rows.tolist(), solver.outputs(self, rows), strict=True):
            _, *truths = self.along(self.sentences[row])
            true_chances = np.zeros(predicted.shape)
            for at, truth in enumerate(truths):
                for word, chance in self.in_stream(truth).items():
                    if word in self.vocabulary.number:  # A grammar may have words that the corpus lacks.
                        true_chances[at, self.vocabulary.number[word]] = chance
            shared.append(overlap(predicted, true_chances).sum())
        weights = self.sentence_chances[rows]
        return float(weights @ shared / (weights @ [len(self.sentences[row]) for row in rows]))

    def word_probabilities(self, solver: Solver, rows: Rows) -> Chances:
        """Return, for each row, the geometric mean of the probabilities of its words after the first."""
        outputs = solver.outputs(self, rows) if len(rows) else []
        return np.array([self._probability(*pair) for pair in zip(rows.tolist(), outputs, strict=True)])

    def mean_probabilities(self, solver: Solver, rows: Rows) -> list[float]:
        """Return the geometric mean over all those words: for a solver, for word frequencies and for bigrams."""
        words = [len(self._judged_places(row)) for row in rows.tolist()]
        each = [self.word_probabilities(one, rows) for one in (solver, self.by_frequency, self.baseline)]
        return [float(np.exp(np.average(np.log(chances), weights=words))) for chances in each]

    def _probability(self, row: int, predicted: Chances) -> float:
        places = self._judged_places(row)
        came = self.numbers(self.sentences[row][place + 1] for place in places)
        return float(np.exp(np.log(np.maximum(predicted[places, came], _LEAST_CHANCE)).mean()))

    def _judged_places(self, row: int) -> list[int]:
        """List the places in a sentence whose next word is judged. A word that training never has is left out."""
        return [place for place, word in enumerate(self.sentences[row][1:]) if word in self._trained_words]

    @cached_property
    def _trained_words(self) -> set[str]:
        return set(self._words(self.item_column, self.split.mapped))

    @cached_property
    def _pair_counts(self) -> Chances:
        """How often each word is followed by each other in a stream of the training sentences: (words, words)."""
        rows = np.flatnonzero(self.split.mapped & self.dataset.filled[self.item_column])
        weights = self.sentence_chances[rows] * len(rows) / max(self.sentence_chances[rows].sum(), _LEAST_CHANCE)
        size = len(self.vocabulary.words)
        counts, (firsts, lasts) = np.zeros((size, size), np.float32), np.zeros((2, size), np.float32)
        for row, weight in zip(rows.tolist(), weights.tolist(), strict=True):
            numbers = self.numbers(self.sentences[row])
            np.add.at(counts, (numbers[:-1], numbers[1:]), weight)
            firsts[numbers[0]] += weight
            lasts[numbers[-1]] += weight
        return counts + np.outer(lasts, firsts / max(len(rows), 1))

    @cached_property
    def _frequencies(self) -> Chances:
        """Each word's share of the stream. Half a use is added to each, so that no word is impossible."""
        counts = self._pair_counts.sum(axis=0) + 0.5
        return np.asarray(counts / counts.sum())


class NextWordOfGrammar(NextWordTask):
    """A sentence is right if, after each of its words, the likeliest guess is one that the grammar allows.

    The truth is the grammar's rules under their weights, whichever sentences the corpus happens to hold.
    """

    success = "right after every word"
    key = "A wrong sentence shows its first wrong guess. The words in [ ] were still to come."

    def __init__(self, name: str, split: Split, column: str, grammar: Grammar) -> None:
        super().__init__(name, split, column)
        self._grammar = grammar

    @cached_property
    def sentence_chances(self) -> NDArray[np.float64]:
        """Each sentence's own probability. In a sample, each also stands for those of its depth that were left out."""
        chances = np.zeros(len(self.sentences))
        for row, words in enumerate(interruptibly(self.sentences)):
            steps = zip(self.along(words), [*map(str, words), END], strict=True)
            chances[row] = math.prod(following.get(word, 0) for following, word in steps)
        grammar, product = self._grammar, self._grammar.product()
        if product.is_sample:
            depths = np.array(product.corpus.cells(NESTING), int) if product.is_recursive else np.ones(len(chances))
            for depth, whole in enumerate(depth_chances(grammar.rules(), int(depths.max()), grammar.has_old_depths), 1):
                rows = np.flatnonzero(depths == depth)
                chances[rows] += max(whole - chances[rows].sum(), 0) / max(len(rows), 1)
        return chances

    def along(self, words: Structure) -> Iterator[Following]:
        prefix: Prefix | None = self._parser.start
        yield self._parser.start.following
        for word in words:
            prefix = prefix and self._parser.after(prefix, str(word))
            yield prefix.following if prefix else {}

    @cached_property
    def word_classes(self) -> WordClasses:
        """A word's classes are the symbols that have it as a whole alternative."""
        classes: WordClasses = {}
        alternatives, text = self._grammar.rules().alternatives, self._grammar.grammar
        # They stay in the order in which they are written, where similar classes tend to stand together.
        for symbol in sorted(alternatives, key=lambda symbol: text.find(f"\n{symbol} ")):
            for alternative in alternatives[symbol]:
                match alternative.members:
                    case (str(word),):
                        classes.setdefault(word, []).append(symbol)
        return classes

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self._grammar.rules())

    @cached_property
    def usable(self) -> Mask:
        return self.dataset.filled[self.item_column]

    def right_answers(self, given: Structure) -> list[Structure]:
        return [(word,) for word in self.truth_after(given)]

    def split_notices(self, is_drawn: bool, is_chosen: bool) -> list[str]:
        """Also say if the test is too easy, or if a common sentence is unseen and so is taught never to come."""
        notices = super().split_notices(is_drawn, is_chosen)
        if self.unseen.any():
            starts = {self.sentences[row][:-1] for row in np.flatnonzero(self.split.mapped)}
            near = np.mean([self.sentences[row][:-1] in starts for row in np.flatnonzero(self.unseen)])
            if near > 0.5:
                notices.append(f"The test is easy: {near:.0%} of its sentences are trained ones with a new last word.")
            shares = self.sentence_chances * self.unseen / self.sentence_chances.sum()
            if shares.max() >= _COMMON_SHARE:
                text = excerpt(self.dataset.text(self.item_column, int(shares.argmax())))
                notices.append(
                    f"The unseen sentence {text} is {shares.max():.0%} of all that the grammar makes, "
                    "so the network can't learn the true probabilities of its words."
                )
        return notices

    def _allows(self, following: Following, guess: str) -> bool:
        return guess in following or (END in following and guess in self.first_words)

    def mark(self, solver: Solver, rows: Rows) -> Outcome:
        """A row's input and output are those of its first wrong guess. With none, they are the last word's."""
        inputs, outputs, right = [], [], []
        predictions = solver.outputs(self, rows) if len(rows) else []
        for row, predicted in interruptibly(zip(rows.tolist(), predictions, strict=True)):
            sentence = self.sentences[row]
            guesses = [self.vocabulary.words[number] for number in predicted.argmax(axis=1).tolist()]
            _, *truths = self.along(sentence)
            wrong = [at for at, guess in enumerate(guesses) if not self._allows(truths[at], guess)]
            shown = wrong[0] if wrong else max(len(sentence) - 2, 0)
            inputs.append(sentence[: shown + 1])
            outputs.append((guesses[shown],))
            right.append(not wrong)
        return Outcome(rows, inputs, list(outputs), np.array(right, bool))


class NextWordOfList(NextWordTask):
    """No guess is wrong. A sentence counts if its words are found likelier than word frequencies find them.

    The truth is the list's frequencies, repeats included. Each value of the tag `evenly_by` is as likely.
    """

    verb = "Better than word frequencies"
    success = "predicted better than by word frequencies"
    key = "Without a grammar, no guess is wrong. The probability is a mean over the sentence's words."
    has_verdicts = False

    def __init__(self, name: str, split: Split, column: str, evenly_by: str | None) -> None:
        super().__init__(name, split, column)
        corpus = self.dataset.corpus
        self._groups = corpus.cells(evenly_by) if evenly_by in corpus.tags else [""] * len(corpus.rows)

    @cached_property
    def sentence_chances(self) -> NDArray[np.float64]:
        sizes = Counter(self._groups)
        return np.array([bool(words) / sizes[group] for words, group in zip(self.sentences, self._groups, strict=True)])

    def along(self, words: Structure) -> Iterator[Following]:
        for length in range(len(words) + 1):
            counts = self._counts.get(words[:length], {})
            total = sum(counts.values())
            yield {word: count / total for word, count in counts.items()}

    @cached_property
    def _counts(self) -> dict[Structure, Following]:
        counts: dict[Structure, Following] = defaultdict(lambda: defaultdict(float))
        for words, chance in zip(self.sentences, self.sentence_chances.tolist(), strict=True):
            for length, word in enumerate([*map(str, words), END] if words else []):
                counts[words[:length]][word] += chance
        return counts

    @cached_property
    def usable(self) -> Mask:
        return np.array([bool(self._judged_places(row)) for row in range(len(self.sentences))], bool)

    def right_answers(self, given: Structure) -> list[Structure]:
        return []

    def mark(self, solver: Solver, rows: Rows) -> Outcome:
        outputs: list[Structure] = []
        probabilities = np.zeros(len(rows))
        for at, predicted in enumerate(solver.outputs(self, rows) if len(rows) else []):
            outputs.append((self.vocabulary.words[int(predicted[-2].argmax())],))
            probabilities[at] = self._probability(int(rows[at]), predicted)
        inputs = [self.sentences[row][:-1] for row in rows.tolist()]
        right = probabilities > self.word_probabilities(self.by_frequency, rows)
        return Outcome(rows, inputs, outputs, right, probabilities)

    def remark(self, solver: Solver, rows: Rows) -> str:
        ours, frequencies, bigrams = self.mean_probabilities(solver, rows)
        rivals = f"word frequencies give {frequencies:.1%}, and bigrams {bigrams:.1%}"
        return f"on average it gives {ours:.1%} to the word that comes ({rivals})"


def overlap(predicted: Chances, truth: Chances) -> Chances:
    """Return the probability that two distributions have in common, along the last axis."""
    return np.asarray(np.minimum(predicted, truth).sum(axis=-1))
