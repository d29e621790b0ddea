"""The built-in lecture, timed on the present display: its opening, its training ahead, and each change of scene."""

import json
import os
import subprocess
import sys
import tempfile
import time
from statistics import median


def table():
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
        output = subprocess.run(
            [sys.executable, __file__, str(time.time())], check=True, stdout=subprocess.PIPE, env=env
        )
    return [("The lecture `recursion`", "Time"), *json.loads(output.stdout)]


def measure(launched):
    from window import pause

    from raamsim.gui.shell.launch import start

    app = start()
    from raamsim.gui.drawing.theme import look
    from raamsim.gui.lectures.presenting import Presentation
    from raamsim.lectures.lecture import open_lecture
    from raamsim.lectures.preparation import Preparation

    look().choose("light")
    preparation = Preparation(open_lecture("recursion"))
    scenes, stage = preparation.lecture.scenes, Presentation(preparation)
    stage.start()
    while not stage.windowHandle().isExposed():
        app.processEvents()
    stage.repaint()
    rows = [("From the command to its first slide", f"{time.time() - launched:.1f} s")]

    def change_to(number):
        """Until the new slide has been painted."""
        began = time.perf_counter()
        stage.player.go_to(number)
        app.processEvents()
        stage.repaint()
        return (time.perf_counter() - began) * 1e3

    changes = []
    for number, scene in enumerate(scenes):
        while not preparation.is_ready(scene):
            pause(0.05)
        changes.append(change_to(number))
        pause(0.1)
    rows.append(("Until every run is trained, going through as fast as that allows", f"{time.time() - launched:.0f} s"))
    again = [change_to(number) for number in reversed(range(len(scenes)))]
    for name, times in (("while it trains ahead", changes), ("afterwards", again)):
        rows.append((f"A change of scene {name}: median, and worst", f"{median(times):.0f} ms, {max(times):.0f} ms"))
    stage.stop()
    preparation.close()
    return rows


if __name__ == "__main__":
    print(json.dumps(measure(float(sys.argv[1]))))
