"""A seed gives the same weights on every processor and system. `python FILE` writes the hashes anew."""

import hashlib
import json
from pathlib import Path

import pytest

import raamsim
from raamsim.engine.processor import OTHER_ROUNDING
from raamsim.models.registry import KINDS

HASHES = Path(__file__).with_name("weight-hashes.json")
CLAUSES = "S -> NP 'ran' [0.7] | NP 'sat' [0.3]\nNP -> 'cats' | 'dogs' | NP 'near' NP"
PARITY = "Q -> E => 'even' | O => 'odd'\nE -> 'nil' | ('next' O)\nO -> ('next' E)"
MIRROR = "S -> L S => S L | L\nL -> 'a' | 'b' | 'c'"
# Each is a scenario, its settings, and how many items it learns. Between them they use every operation.
CASES = {
    "sentences": ("translation-generalise", {}, 2_000),
    "trees": ("passive-confluent", {}, 2_000),
    "a transformation net": ("translation-coupled", {}, 2_000),
    "a large network": ("translation-generalise", {"hidden": 200}, 300),
    "feed-forward": ("first-network", {}, 500),
    "Allen's, with noise": ("categories", {"jitter": 0.01}, 3_000),
    "Elman's": ("elman-words", {}, 1_000),
    "Elman's, on a sample": (CLAUSES, {"network": "elman", "limit": 50}, 500),
    "gated": ("translation-gated", {}, 500),
    "tree": ("logic", {}, 500),
    "gated, answering": (PARITY, {"network": "gated", "makes": "questions"}, 300),
    "gated, predicting": (CLAUSES, {"network": "gated", "limit": 50}, 300),
    "attention": (MIRROR, {"network": "attention", "depth": 20, "limit": 100}, 300),
    "transformer": (MIRROR, {"network": "transformer", "depth": 20, "limit": 100}, 300),
    "transformer, answering": (PARITY, {"network": "transformer", "makes": "questions"}, 300),
    "transformer, predicting": (CLAUSES, {"network": "transformer", "limit": 50}, 300),
}


def runs():
    for title, (source, settings, items) in CASES.items():
        make = raamsim.from_grammar if "->" in source else raamsim.load
        for recipe in make(source, **settings).scenario.recipes:
            yield f"{title}, {recipe}", make(source, recipe=recipe, **settings), items


def hash_after(run, items):
    while run.snapshot.position.presentations < items:
        run.advance(items - run.snapshot.position.presentations)
    return hashlib.sha256(b"".join(array.astype("<f4").tobytes() for array in run.weights().values())).hexdigest()[:16]


@pytest.mark.skipif(bool(OTHER_ROUNDING), reason=OTHER_ROUNDING)
@pytest.mark.filterwarnings("ignore:.* a sample")
def test_every_kind_and_recipe_ends_at_the_recorded_weights():
    found = {title: (hash_after(run, items), run.scenario.kind.name) for title, run, items in runs()}
    assert {title: digest for title, (digest, _) in found.items()} == json.loads(HASHES.read_text(encoding="utf-8"))
    assert {kind for _, kind in found.values()} == KINDS.keys()


if __name__ == "__main__":
    hashes = {title: hash_after(run, items) for title, run, items in runs()}
    HASHES.write_text(json.dumps(hashes, indent=1) + "\n", encoding="utf-8")
