"""The licences of other people's work in the portable folder."""

import json
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

HERE = Path(__file__).parent
PYTHON = Path(sys.base_prefix)
# A package's name, and a file with its licence.
Licences = Iterator[tuple[str, Path]]


def gather_licences(sources: list[str], folder: Path) -> None:
    """`sources` are the files that go into the build. Each package that they come from gets a folder."""
    bundled = {Path(source) for source in sources}
    shutil.copytree(HERE / "qt-licence", folder / "Qt")
    for package, path in (*_of_python(), *_of_wheels(bundled), *_of_conda(bundled), *_of_debian(bundled)):
        (folder / package).mkdir(exist_ok=True)
        # A package may have several with one name, for the libraries within it.
        with (folder / package / path.name).open("ab") as copy:
            copy.write(path.read_bytes() + b"\n")


def _of_python() -> Licences:
    for place in (PYTHON, Path(sysconfig.get_path("stdlib"))):
        for path in place.glob("LICENSE*.txt"):
            yield "Python", path


def _of_wheels(bundled: set[Path]) -> Licences:
    for wheel in distributions():
        paths = [Path(file.locate()) for file in wheel.files or []]
        if wheel.name == "raamsim" or bundled.isdisjoint(paths):
            continue
        texts = [path for path in paths if path.name.upper().startswith(("LICEN", "COPYING", "NOTICE"))]
        # Those of the libraries inside a wheel, such as PDFium's, are known only by their folder.
        texts += [path for path in paths if path not in texts and ".dist-info/licenses/" in path.as_posix()]
        if not texts and not wheel.name.lower().startswith(("pyside6", "shiboken6")):
            raise RuntimeError(f"{wheel.name} is in the build, but has no licence file.")
        for path in texts:
            yield f"{wheel.name}-{wheel.version}", path


def _of_conda(bundled: set[Path]) -> Licences:
    """The libraries that come with a Python from conda."""
    for record in PYTHON.glob("conda-meta/*.json"):
        package = json.loads(record.read_text(encoding="utf-8"))
        if any(PYTHON / name in bundled for name in package["files"]):
            unpacked = Path(package["extracted_package_dir"]).resolve(strict=True)
            for path in unpacked.glob("info/licenses/**/*"):
                if path.is_file():
                    yield package["name"], path


def _of_debian(bundled: set[Path]) -> Licences:
    """The system's libraries."""
    # By the end of the path, as dpkg may know /usr/lib as /lib.
    patterns = [f"*/{path.parent.name}/{path.name}" for path in bundled if path.parent.match("lib/*-linux-gnu")]
    if not patterns or not shutil.which("dpkg"):
        return
    owners = subprocess.run(["dpkg", "--search", *patterns], capture_output=True, text=True, check=True).stdout
    for package in {line.split(":")[0] for line in owners.splitlines()}:
        yield package, Path("/usr/share/doc", package, "copyright")
