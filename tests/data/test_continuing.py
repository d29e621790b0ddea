"""A grammar's true probabilities for the next word, and the depth of its sentences."""

import itertools
import random
from collections import Counter

import pytest

from raamsim.data.grammar.next_word import END, Parser
from raamsim.data.grammar.reading import read_rules
from raamsim.data.grammar.source import Grammar

AGREEMENT = """
S -> NPs Vs | NPp Vp
NPs -> Ns | Ns RC
NPp -> Np | Np RC
RC -> 'who' NPs Vs | 'who' NPp Vp
Ns -> 'boy' | 'girl'
Np -> 'boys' | 'girls'
Vs -> 'sees'
Vp -> 'see'
"""
WITH_OBJECTS = """
S -> NP VP
VP -> 'runs' | 'sees' NP
NP -> 'the' Nom
Nom -> 'boy' | 'boy' RC
RC -> 'who' VP | 'who' NP 'sees' | 'who' 'sleeps'
"""
AWKWARD = {
    "left recursion": "E -> E '+' T [0.3] | T [0.7]\nT -> 'x' [0.6] | 'y' [0.1] | '<' E '>' [0.3]",
    "ambiguity": "S -> S S [0.3] | 'a' [0.5] | 'a' 'b' [0.2]",
    "empty parts": "S -> A B 'c' A\nA -> 'a' [0.3] | [0.7]\nB -> A A [0.4] | 'b' B [0.6]",
    "a loop of lone symbols": "S -> A [0.5] | 'x' S [0.5]\nA -> S [0.4] | 'y' [0.6]",
    "a word in two classes": "S -> N 'x' | V 'y'\nN -> 'run' [0.2] | 'dog' [0.8]\nV -> 'run' [0.9] | 'go' [0.1]",
    "an empty sentence": "S -> 'a' S 'b' S [0.3] | [0.7]",
    "agreement": AGREEMENT,
}


def following(grammar, text):
    parser = Parser(read_rules(grammar))
    prefix = parser.start
    for word in text.split():
        prefix = parser.after(prefix, word)
    return prefix and prefix.following


def drawn(rules, symbol, draw):
    """Yield a sentence's words, straight from the rules. It shares no code with the parser."""
    group = rules.alternatives[symbol]
    [chosen] = draw.choices(group, [alternative.weight for alternative in group])
    for member in chosen.members:
        yield from [member] if isinstance(member, str) else drawn(rules, chosen.uses[member].symbol, draw)


def test_the_weights_decide():
    grammar = "S -> 'the' 'heron' V\nV -> 'waits' [0.9] | 'sings' [0.1]"
    assert following(grammar, "the heron") == pytest.approx({"waits": 0.9, "sings": 0.1})
    assert following(grammar, "the heron sings") == {END: 1} and following(grammar, "heron") is None


def test_it_counts_past_any_depth():
    grammar = "S -> 'a' S 'b' | 'a' 'b'"
    assert following(grammar, "a " * 30) == pytest.approx({"a": 0.5, "b": 0.5})
    assert following(grammar, "a " * 30 + "b " * 29) == {"b": 1}
    assert following(grammar, "a " * 30 + "b " * 30) == {END: 1}


@pytest.mark.parametrize("name", AWKWARD)
def test_the_probabilities_are_those_of_drawing_sentences(name):
    rules, draw = read_rules(AWKWARD[name]), random.Random(1)
    counts = {}
    for _ in range(12_000):
        words = (*itertools.islice(drawn(rules, rules.start, draw), 5), END)
        for length in range(min(len(words), 5)):
            counts.setdefault(words[:length], Counter())[words[length]] += 1
    common = {words: after for words, after in counts.items() if after.total() > 400}
    assert len(common) > 4
    for words, after in common.items():
        shares = {word: count / after.total() for word, count in after.items()}
        assert following(AWKWARD[name], " ".join(words)) == pytest.approx(shares, abs=2 / after.total() ** 0.5)


@pytest.mark.parametrize(
    ("grammar", "depths"),
    [
        (AGREEMENT, {"boy sees": 1, "boy who girl sees sees": 2, "boys who girl sees see": 2}),
        (AGREEMENT, {"boy who girls see sees": 2, "boys who girl who boys see sees see": 3}),
        (WITH_OBJECTS, {"the boy sees the boy": 1, "the boy who sleeps runs": 2, "the boy who sees the boy runs": 2}),
        ("S -> 'a' S 'b' | 'a' 'b'", {"a b": 1, "a a b b": 2, "a a a b b b": 3}),
        ("E -> T\nT -> F\nF -> 'x' | '<' E '>'", {"x": 1, "< x >": 2}),
    ],
)
def test_one_clause_is_one_level_in_any_order_of_the_rules(grammar, depths):
    first, *others = grammar.strip().splitlines()
    for lines in (others, others[::-1]):
        corpus = Grammar(grammar="\n".join([first, *lines]), depth=3, most=2_000).table()
        found = dict(zip(corpus.cells("sentence"), map(int, corpus.cells(corpus.depth_tag)), strict=True))
        assert {sentence: found[sentence] for sentence in depths} == depths
