"""The engine loads on a thread of its own, while the window may be opening an experiment."""

import subprocess
import sys


def test_the_two_threads_do_not_race_to_import_numpys_random():
    """The window wants it for the first weights, and numba wants a module inside it: together, they can deadlock."""
    code = "import sys, raamsim.gui.documents.jobs; print('numpy.random' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "True"
