"""The shape of the source: what is installed, and what may import what."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "raamsim"


def test_every_file_of_code_is_installed():
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
    installed = {path for pattern in setuptools["package-data"]["raamsim"] for path in SOURCE.glob(pattern)}
    assert installed == {path for path in SOURCE.rglob("*") if path.is_file() and path.suffix != ".pyc"}
