"""Checks that all that raamsim and its tests need has a wheel, wherever the README says it installs. Needs uv."""

import os
import subprocess
import sys
from pathlib import Path

PYPROJECT = Path(__file__).parent.parent / "pyproject.toml"
PYTHONS = ["3.11", "3.12", "3.13", "3.14"]
CLAIMED = {
    "x86_64-pc-windows-msvc": PYTHONS,
    "aarch64-pc-windows-msvc": ["3.12", "3.13", "3.14"],
    "aarch64-apple-darwin": PYTHONS,
    "x86_64-apple-darwin": ["3.11", "3.12", "3.13"],  # numba left Intel Macs before Python 3.14.
    "x86_64-manylinux_2_28": PYTHONS,
}
OLDEST_MACOS = "13.0"


def has_wheels(system: str, python: str) -> bool:
    """uv reads the markers as that system would, which pip doesn't. It says what is missing."""
    command = ["uv", "pip", "compile", "--quiet", str(PYPROJECT), "--extra", "test", "--only-binary", ":all:"]
    command += ["--python-platform", system, "--python-version", python]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    return subprocess.run(command, env=environment, stdout=subprocess.DEVNULL).returncode == 0


def main() -> int:
    missing = 0
    for system, pythons in CLAIMED.items():
        for python in pythons:
            is_complete = has_wheels(system, python)
            print(f"{system:<26}{python:<6}{'yes' if is_complete else 'NO'}", flush=True)
            missing += not is_complete
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
