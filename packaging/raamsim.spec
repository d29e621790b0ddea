# What PyInstaller puts in the portable folder. build.py runs this, and gives it a working folder.
import sys
from importlib.metadata import distribution
from pathlib import Path

sys.path.insert(0, SPECPATH)
from licences import gather_licences

ROOT = Path(SPECPATH).parent
WORK = Path(sys.argv[1])

UNUSED_MODULES = [
    # The engine comes compiled.
    "numba", "raamsim.engine.compiler", "raamsim.engine.kernel",
    # Libraries would use these if they were there, and raamsim never asks them to.
    "PIL", "PySide6.QtNetwork", "hypothesis", "mypy", "pytest", "readline", "setuptools", "ssl", "tkinter", "yaml",
]
# Parts of Qt, which would bring large libraries with them.
UNUSED_FILES = ["libqgtk3", "opengl32sw", "qpdf", "eglfs", "libqvnc", "libqlinuxfb", "qtuiotouch", "translations"]

metadata = WORK / "raamsim.dist-info"  # For the version number.
metadata.mkdir()
(metadata / "METADATA").write_text(f"Name: raamsim\nVersion: {distribution('raamsim').version}\n", encoding="utf-8")

found = Analysis(
    [ROOT / "raamsim/__main__.py"],
    pathex=[ROOT],
    datas=[
        (ROOT / "resources", "raamsim_resources"),
        (ROOT / "scenarios", "raamsim_scenarios"),
        (WORK / "compiled", "raamsim/engine/compiled"),
        (metadata, metadata.name),
    ],
    excludes=UNUSED_MODULES,
)
files = [
    (name, source, kind)
    for name, source, kind in found.binaries + found.datas
    if not any(part in name for part in UNUSED_FILES) and "__pycache__" not in name
]
gather_licences([source for _, source, kind in found.pure + files if kind != "SYMLINK"], WORK / "licences")

code = PYZ(found.pure)
programs = [EXE(code, found.scripts, name="raamsim", exclude_binaries=True, icon="NONE")]
if sys.platform == "win32":
    # There a program either always has a console or never has one, so the window gets a program of its own.
    icon = str(WORK / "raamsim.ico")
    programs.append(EXE(code, found.scripts, name="Start raamsim", exclude_binaries=True, icon=icon, console=False))
COLLECT(*programs, files, name="raamsim")
