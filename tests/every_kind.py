"""The scenarios that the checks of every kind run on: the built-in ones, and that of the manual's own kind."""

import json
import re
import sys
import types
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

from raamsim.models import registry
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import built_in, scenario_from
from raamsim.scenario.networks import with_network

PAGE = (Path(__file__).parent.parent / "docs/add-a-model.md").read_text(encoding="utf-8")
FOLDER, REGISTRY_LINE = re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
EXAMPLE = json.loads(re.search(r"^```json\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)[1])
# These are `commands` again, with ten times the training items. tests/scenario/test_commands.py trains them.
LARGE = "commands-length", "commands-jump"
BUILT_IN = [name for name in catalogue.names() if name not in LARGE]
# Variants that take seconds to train in full, and that no test of their own trains so far.
SLOW_VARIANTS = "three-languages", "many-to-one", "portability", "translation-confluence", "translation-transform"
SLOW_VARIANTS += "translation-coupled", "translation-decoupled", "translation-predictive", "translation-shuffled"
# A kind that no built-in scenario has is checked on another network's question.
GIVEN = {
    "logic with gated": "gated-answer",
    "logic with transformer": "transformer-answer",
    "agreement with gated": "gated-next-word",
}
NAMES = [*BUILT_IN, *GIVEN, EXAMPLE["name"]]


@cache
def _example_module():
    module = sys.modules["bag"] = types.ModuleType("bag")
    exec(FOLDER, vars(module))
    return module


@contextmanager
def example_registered():
    with patch.dict(registry.KINDS), patch.dict(registry.SOURCES), patch.dict(registry.SETTINGS):
        exec(REGISTRY_LINE, vars(_example_module()))
        yield


def scenario_named(name):
    if name in GIVEN:
        question, network = name.split(" with ")
        return with_network(built_in(question), network)
    return scenario_from(EXAMPLE) if name == EXAMPLE["name"] else built_in(name)


def _content(name):
    if name in GIVEN:
        return {"network": {"kind": GIVEN[name]}, "recipes": ["quick"]}
    return EXAMPLE if name == EXAMPLE["name"] else catalogue.built_in(name)


def with_each_recipe(names):
    return [(name, recipe) for name in names for recipe in _content(name)["recipes"]]


def one_of_each_kind():
    """The name of each kind's first scenario, other than SCAN, which is slow to score."""
    firsts = {}
    for name in NAMES:
        if name != "commands":
            firsts.setdefault(_content(name)["network"]["kind"], name)
    return firsts
