"""Lectures, timed on the present display: the built-in one, and two PDFs of 100 pages."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

SCREENS = {"1080p": (1920, 1080), "4K": (3840, 2160)}
TALK = Path(__file__).parent.parent / "tests/lectures/slides/talk.pdf"
PAGES, PHOTO = 100, (3000, 2000)


def measured(source, screen, home):
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
    command = [sys.executable, __file__, str(time.time()), str(source), screen]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, env=env).stdout)


def table():
    with tempfile.TemporaryDirectory() as home:
        sources = {"`recursion`": "recursion", "Beamer's pages": beamer(Path(home)), "Photographs": photos(Path(home))}
        rows = [("Lecture", "Measure", *SCREENS)]
        for name, source in sources.items():
            columns = [measured(source, screen, home) for screen in SCREENS]
            rows += [(name, measure, *(column[measure] for column in columns)) for measure in columns[0]]
    return rows


def beamer(folder):
    import pypdfium2

    deck, talk = pypdfium2.PdfDocument.new(), pypdfium2.PdfDocument(TALK)
    deck.import_pages(talk, [page % len(talk) for page in range(PAGES)])
    deck.save(folder / "beamer.pdf")
    return folder / "beamer.pdf"


def photos(folder):
    """Each page is a JPEG of six megapixels, with about as much detail as the limit on a PDF's size allows."""
    import numpy as np
    from PIL import Image

    random = np.random.default_rng(1)
    pages = (Image.fromarray(random.integers(0, 256, (130, 195, 3), np.uint8)).resize(PHOTO) for _ in range(PAGES))
    next(pages).save(folder / "photos.pdf", save_all=True, append_images=pages, resolution=300, quality=60)
    return folder / "photos.pdf"


def spread(times):
    return f"{median(times):.0f} ms, {max(times):.0f} ms"


def show(app, stage, screen):
    """As a window of that size, whatever the display's own size is."""
    from PySide6.QtCore import Qt

    stage.setWindowFlag(Qt.WindowType.BypassWindowManagerHint)
    stage.setGeometry(0, 0, *SCREENS[screen])
    stage.show()
    stage.player.go_to(0)
    while not stage.windowHandle().isExposed():
        app.processEvents()
    stage.repaint()


def measure(launched, source, screen):
    from window import pause

    from raamsim.gui.shell.launch import start

    app = start()
    from raamsim.gui.drawing.theme import look
    from raamsim.gui.lectures.presenting import Presentation
    from raamsim.lectures.lecture import open_lecture
    from raamsim.lectures.preparation import Preparation

    look().choose("light")
    opening = time.time()
    preparation = Preparation(open_lecture(source))
    scenes, stage = preparation.lecture.scenes, Presentation(preparation)
    show(app, stage, screen)
    rows = {"From the command to its first slide": f"{time.time() - launched:.1f} s"}

    def change_to(number):
        """Until the new slide has been painted."""
        began = time.perf_counter()
        stage.player.go_to(number)
        for _ in range(2):  # Painting a view may change the caption, which is then painted too.
            app.processEvents()
        return (time.perf_counter() - began) * 1e3

    def go_through(numbers, seconds):
        times = []
        for number in numbers:
            pause(seconds)
            while not preparation.is_ready(scenes[number]):
                pause(0.05)
            times.append(change_to(number))
        return spread(times)

    if preparation.lecture.pdf:
        rows["Of that, opening the PDF and showing a page"] = f"{time.time() - opening:.1f} s"
        rows["Next, twice a second"] = go_through(range(1, 30), 0.5)
        rows["A jump to a far page"] = go_through(range(35, PAGES, 5), 0.5)
    else:
        rows["A change of scene while it trains ahead"] = go_through(range(len(scenes)), 0.1)
        rows["Until every run is trained"] = f"{time.time() - launched:.0f} s"
        rows["A change of scene afterwards"] = go_through(reversed(range(len(scenes))), 0.1)
    stage.stop()
    preparation.close()
    return rows


if __name__ == "__main__":
    print(json.dumps(measure(float(sys.argv[1]), *sys.argv[2:])))
