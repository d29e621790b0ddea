"""The task of predicting each next word. A solver's output for a sentence is shaped (its length, words).

That is each word's probability after the sentence's first word, after its first two, and so on. Sentences run on with
no mark between them, so what is predicted after the last word is the first word of the next sentence.
"""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from raamsim.data.corpus import Dataset, Mask
from raamsim.data.grammar.next_word import END
from raamsim.data.text import excerpt
from raamsim.data.training_data import TrainingData
from raamsim.data.trees import Structure
from raamsim.interruption import interruptibly
from raamsim.tasks.sources import GrammarSource, SentenceSource
from raamsim.tasks.split import Split
from raamsim.tasks.task import Baseline, Chances, Outcome, Rows, Solver, Task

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


def next_word_task(split: Split, column: str, source: SentenceSource) -> "NextWord":
    """Make the task that suits the source: only a grammar can call a guess wrong."""
    kind = NextWordOfGrammar if isinstance(source, GrammarSource) else NextWordOfList
    return kind(split, column, source)


class NextWord(Task):
    """Its scores count whole sentences. A user asks with the first words of one."""

    score_name, verb = "answer", "Predicted"
    counted_noun, baseline_title = "sentence", "bigrams"

    def __init__(self, split: Split, column: str, truth: SentenceSource) -> None:
        super().__init__(split, SO_FAR, NEXT)
        self.truth = truth
        self._column = column
        self.sentences = self.dataset.structures[column]
        self.vocabulary = self.dataset.languages[column].vocabulary

    @property
    def item_column(self) -> str:
        return self._column

    def taught(self, data: TrainingData, rows: Rows) -> Rows:
        return np.array([row for row in rows.tolist() if self.sentences[row] in data.items(self._column)], np.int64)

    def has_item(self, data: TrainingData, given: Structure) -> bool:
        return given in data.prefixes(self._column)

    def is_in_data(self, given: Structure) -> bool:
        return any(sentence[: len(given)] == given for sentence in self.sentences)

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

    def true_chances(self, following: dict[str, float]) -> Chances:
        """Lay out what may follow as a solver would. A word that is not in the corpus has no place there."""
        chances = np.zeros(len(self.vocabulary.words))
        for word, chance in self.truth.in_stream(following).items():
            if word in self.vocabulary.number:
                chances[self.vocabulary.number[word]] = chance
        return chances

    def mean_overlap(self, solver: Solver) -> float:
        """Return the probability that a solver's guesses and the truth have in common, over the words of a stream."""
        rows = np.flatnonzero(self.dataset.filled[self._column])
        rows = rows[:: len(rows) // _MOST_SENTENCES_MEASURED + 1]
        shared = []
        for row, predicted in zip(rows.tolist(), solver.outputs(self, rows), strict=True):
            _, *truths = self.truth.along(self.sentences[row])
            shared.append(overlap(predicted, np.array([self.true_chances(truth) for truth in truths])).sum())
        weights = self.truth.chances[rows]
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
        return set(self._words(self._column, self.split.mapped))

    @cached_property
    def _pair_counts(self) -> Chances:
        """How often each word is followed by each other in a stream of the training sentences: (words, words)."""
        rows = np.flatnonzero(self.split.mapped & self.dataset.filled[self._column])
        weights = self.truth.chances[rows] * len(rows) / max(self.truth.chances[rows].sum(), _LEAST_CHANCE)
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


class NextWordOfGrammar(NextWord):
    """A sentence is right if, after each of its words, the likeliest guess is one that the grammar allows."""

    success = "right after every word"
    key = "A wrong sentence shows its first wrong guess. The words in [ ] were still to come."

    @cached_property
    def usable(self) -> Mask:
        return self.dataset.filled[self.item_column]

    def right_answers(self, given: Structure) -> list[Structure]:
        return [(word,) for word in self.truth.after(given)]

    def split_notices(self, is_drawn: bool, is_chosen: bool) -> list[str]:
        """Also say if a common sentence is unseen, as training then teaches that it never comes."""
        notices = super().split_notices(is_drawn, is_chosen)
        if self.unseen.any():
            shares = self.truth.chances * self.unseen / self.truth.chances.sum()
            if shares.max() >= _COMMON_SHARE:
                text = excerpt(self.dataset.text(self._column, int(shares.argmax())))
                notices.append(
                    f"The unseen sentence {text} is {shares.max():.0%} of all that the grammar makes, "
                    "so the network can't learn the true probabilities of its words."
                )
        return notices

    def mark(self, solver: Solver, rows: Rows) -> Outcome:
        """A row's input and output are those of its first wrong guess. With none, they are the last word's."""
        inputs, outputs, right = [], [], []
        predictions = solver.outputs(self, rows) if len(rows) else []
        for row, predicted in interruptibly(zip(rows.tolist(), predictions, strict=True)):
            sentence = self.sentences[row]
            guesses = [self.vocabulary.words[number] for number in predicted.argmax(axis=1).tolist()]
            _, *truths = self.truth.along(sentence)
            wrong = [at for at, guess in enumerate(guesses) if not self._allows(truths[at], guess)]
            shown = wrong[0] if wrong else max(len(sentence) - 2, 0)
            inputs.append(sentence[: shown + 1])
            outputs.append((guesses[shown],))
            right.append(not wrong)
        return Outcome(rows, inputs, list(outputs), np.array(right, bool))

    def _allows(self, following: dict[str, float], guess: str) -> bool:
        return guess in following or (END in following and guess in self.truth.first_words)


class NextWordOfList(NextWord):
    """No guess is wrong. A sentence counts if its words are found likelier than word frequencies find them."""

    verb = "Better than word frequencies"
    success = "predicted better than by word frequencies"
    key = "Without a grammar, no guess is wrong. The probability is a mean over the sentence's words."
    has_verdicts = False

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
