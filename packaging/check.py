"""Uses a portable build as a student would: python packaging/check.py BUILD.zip

It runs in another Debian, which has no Python, and under Wine if the build is for Windows. The folder is read-only
and has an awkward name, the user has no privileges, and there is no network. Needs root, and what .ci/run installs.
"""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import ExitStack
from pathlib import Path

from PIL import Image, ImageChops, ImageGrab

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))
from journeys.desktop import Desktop, wait_for  # noqa: E402

NOBODY = 65534
FOLDER = "/opt/Prácticas de José"
WINE, WINE_SERVER = "/usr/lib/wine/wine64", "/usr/lib/wine/wineserver"
WINE_LIBRARIES = Path("/tmp/raamsim-windows/wine/drive_c/windows/system32")  # As windows-python leaves them.
STILL_SECONDS = 1.5
CARET_WIDTH = 4


class Laptop:
    """What is written goes in `home`, and the screenshots beside it."""

    def __init__(self, scratch: Path, desktop: Desktop, ending: ExitStack) -> None:
        self.scratch, self.desktop, self.ending = scratch, desktop, ending
        self.home = scratch / "home"
        self.is_windows = (scratch / "raamsim/raamsim.exe").exists()
        for folder in (self.home, self.home / ".wine", scratch / "tmp"):
            folder.mkdir()
            os.chown(folder, NOBODY, NOBODY)
        self._system = subprocess.check_output([HERE / "other-debian"], text=True).strip()
        if self.is_windows:
            # Windows is already running when a student starts, so Wine's own start isn't timed.
            server = self._start(WINE_SERVER, "--foreground", "--persistent")
            ending.callback(lambda: (self._start(WINE_SERVER, "--kill").wait(), server.wait()))
            wait_for(lambda: any((scratch / "tmp").rglob("socket")), lambda: "Wine didn't start.")
            self._start(WINE, "wineboot", "--init").wait()
            # Windows has these already. Wine's own C library lacks what numpy needs, and Qt needs the rest.
            subprocess.run([HERE / "windows-python", "-c", ""], stdin=subprocess.DEVNULL, check=True)
            for_qt = [*WINE_LIBRARIES.glob("icu*.dll"), WINE_LIBRARIES / "mscms.dll"]
            for library in (scratch / "raamsim/_internal/ucrtbase.dll", *for_qt):
                shutil.copy(library, self.home / ".wine/drive_c/windows/system32")

    def _start(self, *command: str) -> subprocess.Popen[str]:
        sandbox = ["bwrap", "--unshare-net", "--die-with-parent", "--ro-bind", self._system, "/"]
        sandbox += ["--dev", "/dev", "--proc", "/proc", "--ro-bind", "/sys", "/sys", "--tmpfs", "/opt"]
        sandbox += ["--ro-bind", f"{self.scratch}/raamsim", FOLDER, "--bind", str(self.home), "/home"]
        sandbox += ["--bind", f"{self.scratch}/tmp", "/tmp", "--ro-bind", "/tmp/.X11-unix", "/tmp/.X11-unix"]
        sandbox += ["--chdir", "/home", "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        environment = {"HOME": "/home", "PATH": "/usr/bin", "LANG": "C.UTF-8", "DISPLAY": self.display}
        environment |= {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase,mscms=n,b"}
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        program = subprocess.Popen([*sandbox, *command], env=environment, encoding="utf-8", **pipes)
        self.ending.callback(program.kill)
        return program

    @property
    def display(self) -> str:
        return self.desktop.environment["DISPLAY"]

    def command(self, *words: str) -> str:
        program = [WINE, f"{FOLDER}/raamsim.exe"] if self.is_windows else [f"{FOLDER}/raamsim"]
        began = time.monotonic()
        running = self._start(*program, *words)
        output, _ = running.communicate(timeout=200)
        print(f"{time.monotonic() - began:5.2f} s  raamsim {' '.join(words)}", flush=True)
        assert running.returncode == 0 and "Traceback" not in output, output
        return output

    def double_click(self, *words: str) -> subprocess.Popen[str]:
        if self.is_windows:  # Through `start` it gets no standard streams, as from Explorer.
            return self._start(WINE, "start", "/wait", "/unix", f"{FOLDER}/Start raamsim.exe", *words)
        return self._start(f"{FOLDER}/raamsim", *words)

    def title(self) -> str:
        return self._front("getwindowname")

    def _front(self, *question: str) -> str:
        """The front window's number, or else the answer to a question about it. Empty if there is none."""
        command = ["xdotool", "getactivewindow", *question]
        return subprocess.run(command, env=self.desktop.environment, capture_output=True, text=True).stdout.strip()

    def sees(self, title: str) -> None:
        wait_for(lambda: self.title().startswith(title), lambda: f"Expected {title!r}, not {self.title()!r}.")

    def press(self, *keys: str) -> None:
        self.desktop.xdotool("key", *keys)

    def settle(self) -> float:
        """Waits until the screen is still, and gives the time of its last change."""
        before, changed = self.screen(), time.monotonic()
        deadline = changed + 200
        while time.monotonic() - changed < STILL_SECONDS:
            assert time.monotonic() < deadline, "The screen never stops changing."
            time.sleep(0.05)
            now = self.screen()
            left, _, right, _ = ImageChops.difference(before, now).getbbox() or (0, 0, 0, 0)
            if right - left > CARET_WIDTH:
                changed = time.monotonic()
            before = now
        return changed

    def screen(self) -> Image.Image:
        return ImageGrab.grab(xdisplay=self.display)

    def photograph(self, name: str) -> None:
        self.screen().save(self.scratch / f"{name}.png")

    def name_file(self, keys: str, dialog: str, name: str) -> Path:
        window = self._front()
        self.press(keys)
        self.sees(dialog)
        self.settle()
        self.press("ctrl+a")
        self.desktop.xdotool("type", f"Z:\\home\\{name}" if self.is_windows else f"/home/{name}")
        self.press("Return")
        wait_for(lambda: not self.title().startswith(dialog), lambda: f"{dialog} didn't close.")
        if not self.title():  # After Wine's own dialogs, no window has the keyboard.
            self.desktop.xdotool("windowactivate", window)
        wait_for(lambda: self.title().endswith(" raamsim"), lambda: f"{self.title()!r} is in front.")
        wait_for((self.home / name).exists, lambda: f"There is no {name}.")
        self.settle()
        return self.home / name

    def quit(self, app: subprocess.Popen[str]) -> None:
        self.press("ctrl+q")
        output, _ = app.communicate(timeout=60)
        assert app.returncode == 0 and "Traceback" not in output, output


def saved(path: Path) -> dict:
    with zipfile.ZipFile(path) as run:
        return json.loads(run.read("run.json"))


def inspect_files(folder: Path) -> None:
    """What running it here wouldn't show."""
    assert not list(folder.rglob("numba")), "The build should have no compiler."
    assert any(folder.glob("licences/numpy-*/*")) and any(folder.glob("licences/Python/*"))
    borrowed = [path.name for path in folder.rglob("*.dll") if b"Wine builtin DLL" in path.read_bytes()[:200]]
    assert not borrowed, f"These are Wine's own, and wouldn't work on Windows: {borrowed}"


def use_window(laptop: Laptop) -> None:
    began = time.monotonic()
    app = laptop.double_click("stack")
    laptop.sees("A stack")
    print(f"{time.monotonic() - began:5.2f} s  first launch, to the window")
    laptop.press(*["ctrl+bracketright"] * 7, "F5")  # Flat out.
    trained = laptop.settle()
    laptop.photograph("trained")
    position = saved(laptop.name_file("ctrl+s", "Save", "stack.raam"))["position"]
    assert position["epoch"] == 3000, position
    print(f"{trained - began:5.2f} s  first launch, to a trained stack")

    laptop.press("ctrl+1")
    before = laptop.name_file("ctrl+e", "Export", "before.png").read_bytes()
    laptop.press("Next")
    assert laptop.name_file("ctrl+e", "Export", "after.png").read_bytes() != before, "The step changed nothing."
    assert b"<svg" in laptop.name_file("ctrl+e", "Export", "view.svg").read_bytes()

    laptop.press("ctrl+r")
    laptop.settle()
    laptop.press("F5")
    laptop.settle()
    laptop.photograph("compare")
    (sweep,) = saved(laptop.name_file("ctrl+shift+s", "Save", "swept.raam"))["notebook"]["sweeps"]
    assert [outcome["status"] for outcome in sweep["outcomes"]] == ["finished"] * 3
    laptop.quit(app)


def use_command_line(laptop: Laptop) -> None:
    laptop.command("train", "translation-generalise", "--recipe", "quick", "--out", "año uno.raam")
    assert laptop.command("ask", "año uno.raam", "I am not hungry.").strip() == "no tengo hambre"
    laptop.command("figure", "año uno.raam", "clusters", "--out", "clusters.png")
    assert len(Image.open(laptop.home / "clusters.png").getcolors(2**24)) > 50, "The figure is blank."
    laptop.command("replicate", "stack", "--seeds", "3", "--vary", "hidden=3,4", "--csv", "sweep.xlsx")
    assert zipfile.is_zipfile(laptop.home / "sweep.xlsx")
    laptop.command("lecture", "recursion", "--out", "slides.pdf")
    assert (laptop.home / "slides.pdf").read_bytes().count(b"/Type /Page\n") > 20
    laptop.command("lecture", "slides.pdf", "--out", "talk.lecture")
    assert "slides.pdf" in zipfile.ZipFile(laptop.home / "talk.lecture").namelist()
    laptop.command("figure", "stack.raam", "unrolled", "--out", "steps.gif")
    assert Image.open(laptop.home / "steps.gif").n_frames > 5


def look_around(laptop: Laptop) -> None:
    """A module that the build left out would show here as a box in front of the window."""
    run = shutil.copy(laptop.home / "año uno.raam", laptop.home / "translation.raam")  # xdotool can't type ñ.
    os.chown(run, NOBODY, NOBODY)
    app = laptop.double_click()
    laptop.sees("raamsim")
    laptop.settle()
    laptop.photograph("gallery")
    laptop.name_file("ctrl+o", "Open", "translation.raam")
    for tab in range(1, 10):
        laptop.press(f"ctrl+{tab}")
        laptop.settle()
        laptop.photograph(f"tab {tab}")
        assert laptop.title().startswith("Translation"), laptop.title()
    laptop.quit(app)


def check(archive: Path) -> None:
    scratch = Path("/tmp", f"check-{archive.stem}")
    shutil.rmtree(scratch, ignore_errors=True)
    subprocess.run(["unzip", "-q", archive, "-d", scratch], check=True)  # Python's own would lose the permissions.
    inspect_files(scratch / "raamsim")
    with Desktop(scratch, 1366, 768) as desktop, ExitStack() as ending:
        laptop = Laptop(scratch, desktop, ending)
        ending.callback(laptop.photograph, "last")
        use_window(laptop)
        use_command_line(laptop)
        look_around(laptop)
    print(f"Passed. The screenshots and files are in {scratch}.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    check(Path(sys.argv[1]))
