"""The shape of the source: what is installed, what may import what, and what shared code may name."""

import ast
import re
import tomllib
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "raamsim"
REGISTRIES = "raamsim.models.registry", "raamsim.gui.kinds.registry"
# Words that belong to one kind of network. The RAAM is missing, as it gives the whole program its name.
OWN_WORDS = {
    "allen": r"allen|kinship|taxonomy|latching|kinrel",
    "elman": r"elman",
    "gated": r"gates?|gated|gru",
    "tree": r"tree network",
    "transformer": r"transformer",
}


def modules():
    """Return each module's source text, by its dotted name."""
    names = {path: ".".join(path.relative_to(ROOT).with_suffix("").parts) for path in SOURCE.rglob("*.py")}
    return {name.removesuffix(".__init__"): path.read_text(encoding="utf-8") for path, name in names.items()}


def imports():
    """Return the modules that each module imports, also inside functions and for type checking."""
    texts, found = modules(), defaultdict(set)
    for name, text in texts.items():
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                found[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                inner = [f"{node.module}.{alias.name}" for alias in node.names]
                found[name] |= {module if module in texts else node.module for module in inner}
    return {name: imported & texts.keys() for name, imported in found.items()}


def kind_of(module):
    """Return the kind of network in whose folders a module lies, or None for shared code."""
    match = re.match(r"raamsim\.(?:models|gui\.kinds)\.(\w+)", module)
    return match[1] if match and match[1] != "common" and (SOURCE / "models" / match[1]).is_dir() else None


def test_every_file_of_code_is_installed():
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
    installed = {path for pattern in setuptools["package-data"]["raamsim"] for path in SOURCE.glob(pattern)}
    assert installed == {path for path in SOURCE.rglob("*") if path.is_file() and "__pycache__" not in path.parts}


def test_there_is_no_circle_of_imports():
    graph = imports()
    assert set(TopologicalSorter(graph).static_order()) >= graph.keys()


def test_a_kind_is_imported_only_by_itself_and_the_registries():
    pairs = [(name, other) for name, imported in imports().items() if name not in REGISTRIES for other in imported]
    crossing = {(kind_of(name), kind_of(other)) for name, other in pairs if kind_of(other) not in (None, kind_of(name))}
    assert crossing == {("attention", "gated")}  # It is the gated network, with attention added.


def test_shared_code_names_no_part_of_one_kind():
    own_word = re.compile(rf"(?<![a-z])({'|'.join(OWN_WORDS.values())})(?![a-z])", re.IGNORECASE)
    shared = {name: text for name, text in modules().items() if not kind_of(name) and name not in REGISTRIES}
    assert {name: set(own_word.findall(text)) for name, text in shared.items() if own_word.search(text)} == {}


def test_no_two_classes_have_the_same_name():
    homes = defaultdict(list)
    for name, text in modules().items():
        for node in ast.parse(text).body:
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(name)
    assert {name: where for name, where in homes.items() if len(where) > 1} == {}
