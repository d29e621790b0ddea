# What PyInstaller puts in the portable folder. build.py runs this, and gives it a working folder.
import re
import sys
from importlib.metadata import distribution
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

sys.path.insert(0, SPECPATH)
from licences import gather_licences

ROOT = Path(SPECPATH).parent
WORK = Path(sys.argv[1])

UNUSED_MODULES = [
    # The engine comes compiled.
    "numba", "raamsim.engine.compiler", "raamsim.engine.kernel",
    # Only scipy's clustering is used.
    "scipy.fft", "scipy.integrate", "scipy.interpolate", "scipy.ndimage", "scipy.optimize", "scipy.signal",
    "scipy.stats",
    # Libraries would use these if they were there, and raamsim never asks them to.
    "PySide6.QtNetwork", "hypothesis", "markdown_it", "mypy", "pygments", "pytest", "readline", "setuptools",
    "ssl", "tkinter", "yaml",
]
# Parts of Qt that raamsim doesn't use, and what only an install needs.
UNUSED_FILES = "gtk3|opengl32sw|qpdf|eglfs|vnc|linuxfb|tuiotouch|Qt6Network|translations|__pycache__|egg-info"
# Qt needs Windows' own copies of these, and not those of Anaconda or Wine that the build may find.
UNUSED_FILES += r"|icuuc\.dll|mscms\.dll"
# A Linux desktop has all of Qt's system libraries but these, and its own suit it better than ours would.
RARE_LIBRARIES = [
    "libxcb-cursor*", "libxcb-icccm*", "libxcb-image*", "libxcb-keysyms*", "libxcb-render-util*", "libxcb-util*",
    "libxcb-xkb*", "libxkbcommon*", "libbz2*", "libcrypto*", "libffi*", "liblzma*",
]

metadata = WORK / "raamsim.dist-info"  # For the version number.
metadata.mkdir()
(metadata / "METADATA").write_text(f"Name: raamsim\nVersion: {distribution('raamsim').version}\n", encoding="utf-8")

found = Analysis(
    [ROOT / "raamsim/__main__.py"],
    pathex=[ROOT],
    binaries=collect_dynamic_libs("pypdfium2_raw"),
    datas=[
        (ROOT / "resources", "raamsim_resources"),
        (ROOT / "scenarios", "raamsim_scenarios"),
        (metadata, metadata.name),
        *collect_data_files("fontpkg_inter", includes=["files/*.ttf"]),
        *collect_data_files("pypdfium2", includes=["version.json"]),
        *collect_data_files("pypdfium2_raw", includes=["version.json"]),
    ],
    excludes=UNUSED_MODULES,
)
found.exclude_system_libraries(list_of_exceptions=RARE_LIBRARIES)
# A zip would hold each link as a second copy, and the libraries find each other without them.
files = [
    (name, source, kind)
    for name, source, kind in found.binaries + found.datas
    if kind != "SYMLINK" and not re.search(UNUSED_FILES, name, re.IGNORECASE)
]
gather_licences([source for _, source, _ in found.pure + files], WORK / "licences")

code = PYZ(found.pure)
icon = str(WORK / "raamsim.ico") if sys.platform == "win32" else None  # On Linux only a window has one.
programs = [EXE(code, found.scripts, name="raamsim", exclude_binaries=True, icon=icon)]
if sys.platform == "win32":
    # There a program either always has a console or never has one, so the window gets a program of its own.
    programs.append(EXE(code, found.scripts, name="Start raamsim", exclude_binaries=True, icon=icon, console=False))
COLLECT(*programs, files, name="raamsim")
