"""Builds the portable folder and its zip, for the system that this runs on: python packaging/build.py FOLDER"""

import platform
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent


def draw_icon(path: Path) -> None:
    """Windows wants an icon as pixels, in several sizes."""
    image = QImage(256, 256, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources/icons/app.svg")).render(painter)
    Image.fromqimage(image).save(path)


def run_module(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *arguments], cwd=ROOT, check=True)


def build(destination: Path) -> Path:
    name = f"raamsim-{version('raamsim')}-{platform.system()}-{platform.machine()}".lower()
    with TemporaryDirectory() as temporary, ThreadPoolExecutor() as meanwhile:
        work = Path(temporary)
        draw_icon(work / "raamsim.ico")
        compiling = meanwhile.submit(run_module, "raamsim.engine.compiler", "--all", work / "compiled")
        places = "--workpath", work, "--distpath", destination
        run_module("PyInstaller", "--noconfirm", "--log-level", "WARN", *places, HERE / "raamsim.spec", "--", work)
        compiling.result()
        folder = destination / "raamsim"
        shutil.copytree(work / "compiled", folder / "_internal/raamsim/engine/compiled")
        shutil.copytree(work / "licences", folder / "licences")
    shutil.copy(ROOT / "LICENSE", folder / "licences/raamsim.txt")
    return Path(shutil.make_archive(str(destination / name), "zip", destination, folder.name))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    archive = build(Path(sys.argv[1]).resolve())
    print(f"{archive}: {archive.stat().st_size / 1e6:.0f} MB")
