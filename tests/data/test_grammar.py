"""Grammars: their notation, their faults, and what they generate."""

import hashlib
from collections import Counter

import pytest

from raamsim.data.grammar.generating import Generator
from raamsim.data.grammar.reading import GrammarError, looks_like_grammar, read_rules
from raamsim.data.grammar.source import EXAMPLES, Grammar
from raamsim.data.trees import depth, parse_tree
from raamsim.errors import UserError

LATIN = """
S  -> NP/1 V NP/2 => NP/1 NP/2 V
NP -> 'the' N => N | 'the' A N => N A
N  -> 'dog' => 'canis' | 'cat' => 'felis'
A  -> 'old' => 'vetus'
V  -> 'sees' => 'videt'
"""
SCAN = """
C -> S | S/1 'and' S/2 => S/1 S/2 | S/1 'after' S/2 => S/2 S/1
S -> V | V 'twice' => V V | V 'thrice' => V V V
V -> U | W D => D W | W 'opposite' D => D D W | W 'around' D => D W D W D W D W
W -> U | 'turn' =>
U -> 'walk' => 'I_WALK' | 'look' => 'I_LOOK' | 'run' => 'I_RUN' | 'jump' => 'I_JUMP'
D -> 'left' => 'I_TURN_LEFT' | 'right' => 'I_TURN_RIGHT'
"""
DIGITS = "D -> " + " | ".join(f"'{digit}'" for digit in range(10))


def texts(rules, **choices):
    return [row[0] for row in Grammar(grammar=rules, **choices).table().rows]


def test_a_paired_grammar_gives_every_pair_with_tags_and_classes():
    product = Grammar(grammar=LATIN).product()
    assert len(product.corpus.rows) == 16
    assert product.corpus.tags == ["NP/1", "NP/2", "N in NP/1", "N in NP/2"]
    assert [
        "the old dog sees the cat",
        "canis vetus felis videt",
        "the A N",
        "the N",
        "dog",
        "cat",
    ] in product.corpus.rows
    assert product.classes["target"] == {"canis": "N", "felis": "N", "vetus": "A", "videt": "V"}


def test_it_generates_the_published_scan_set():
    items, *_ = Generator(read_rules(SCAN), depth=1, has_old_depths=False).generate(most=21_000, seed=1, answers=())
    lines = sorted(f"IN: {item.text} OUT: {item.translation}\n" for item in items)
    digest = hashlib.sha256("".join(lines).encode()).hexdigest()
    assert digest == "6be4b39bc8bf3a20be810b6991250d0493e608560609db6765dd679e1ed1c98e"


@pytest.mark.parametrize(
    "rules",
    [
        "S -> 'the' N\nN -> 'dog' | \"cat's\"",
        "\ufeffS → ‘the’ N\r\nN --> “dog” | ‘cat’s’\r\n",
        "S->the N  # a comment\nN->dog|cat's",
        "%start S\nN -> 'dog' [0.3] \\\n | 'cat's' [0.7]\nS -> 'the' N",
        "S -> Empty 'the' N\nN -> 'dog' |\n  \"cat's\"\nEmpty ->",
        "s ::= the n\rn ::= dog\rn ::= cat's",
    ],
)
def test_ways_of_typing_a_grammar_read_the_same(rules):
    assert texts(rules) == ["the dog", "the cat's"]
    assert looks_like_grammar(rules)


@pytest.mark.parametrize("text", ["dog -> perro\ncat -> gato", "p -> q\nq -> r\np & q\nq | r\n~p", "the dog runs"])
def test_other_text_with_arrows_is_not_a_grammar(text):
    assert not looks_like_grammar(text)


@pytest.mark.parametrize(
    ("rule", "place", "cause"),
    [
        ("A -> 'dog | 'cat'", "'dog | 'cat'", "never closed"),
        ("A -> 'dog", "'dog", "never closed"),
        ("A -> dog'", "dog'", "opening quote"),
        ("A -> Noum", "Noum", "Did you mean Noun"),
        ("A 'dog'", "A", "no arrow"),
        ("A => 'dog'", "=>", "arrow is ->"),
        ("A -> 'dog' -> 'canis'", "->", "second ->"),
        ("A -> Noun Noun => Noun", "Noun", "Noun/1 and Noun/2"),
        ("A -> 'a' => Noun", "Noun", "not before the =>"),
        ("A -> 'a' ('old') Noun", "(", "optional"),
        ("A -> ('a' Noun", "(", "never closed"),
        ("A -> Noun, Noun", "Noun,", "means nothing"),
        ("A -> 'a' [often]", "[often]", "weight"),
        ("A[NUM=sg] -> 'a'", "[NUM=sg]", "features"),
        ("A -> A 'a'", "A", "never comes to an end"),
    ],
)
def test_a_fault_is_given_with_its_place(rule, place, cause):
    with pytest.raises(GrammarError, match=f"line 2: .*{cause}") as fault:
        read_rules(f"S -> A\n{rule}\nNoun -> 'dog'")
    assert fault.value.token.text == place


def test_recursion_is_cut_at_the_depth():
    assert texts("S -> 'a' S 'b' | 'a' 'b'", depth=3) == ["a b", "a a b b", "a a a b b b"]
    assert texts("S -> S 'a' | 'b'", depth=2) == ["b", "b a"]
    assert texts("S -> A | 'a'\nA -> S") == ["a"]


@pytest.mark.parametrize("rules", ["T -> (T T) | 'a'", "S -> (A A)\nA -> 'a' | S", "T -> 'a' | (T T E) | T\nE ->"])
def test_trees_are_cut_at_their_own_depth(rules):
    assert Counter(depth(parse_tree(text)) for text in texts(rules, depth=3)) == {1: 1, 2: 3, 3: 21}


def test_a_sample_is_spread_over_the_depths_and_is_the_same_each_time():
    example = EXAMPLES["Recursive trees"]
    trees = example.table().cells("tree")
    assert Counter(depth(parse_tree(text)) for text in trees) == {1: 36, 2: 116, 3: 116, 4: 116, 5: 116}
    assert trees != example.replace(seed=2).table().cells("tree")
    # A saved run keeps only the grammar, so what is drawn must never change.
    assert trees[-1] == "((c (((b f) c) f)) a)"


def test_a_huge_grammar_is_sampled_by_its_weights():
    sample = texts(f"S -> W D D D D D D D D\nW -> 'often' [0.9] | 'seldom' [0.1]\n{DIGITS}")
    assert len(set(sample)) == 500
    assert 420 < sum(text.startswith("often") for text in sample) < 480


def test_a_sample_is_filled_even_where_the_weights_hide_items():
    assert len(texts(f"S -> 'a' [1] | D D [1e-9]\n{DIGITS}", most=50)) == 50


@pytest.mark.parametrize(
    "rules",
    [
        "\n".join(f"A{n} -> A{n + 1} A{n + 1}" for n in range(60)) + "\nA60 -> 'a' | 'b'",
        "\n".join(f"A{n} -> A{n + 1} => A{n + 1} A{n + 1}" for n in range(60)) + "\nA60 -> 'a'",
    ],
)
def test_what_doubles_at_each_rule_is_refused(rules):
    with pytest.raises(UserError, match="64 words"):
        texts(rules)


def test_a_long_chain_of_rules_is_followed():
    assert texts("\n".join(f"A{n} -> A{n + 1}" for n in range(3_000)) + "\nA3000 -> 'a'") == ["a"]
