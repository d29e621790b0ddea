import os
import shutil
import sys
from contextlib import ExitStack

import pytest
from journeys.desktop import App, Desktop
from journeys.habits import tidy_up
from journeys.person import Person

_PASSED = pytest.StashKey[bool]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    item.stash[_PASSED] = True
    return result


@pytest.fixture(scope="session", autouse=True)
def x_programs():
    if sys.platform == "linux" and all(map(shutil.which, ("Xvfb", "openbox", "xdotool", "xrandr"))):
        return
    reason = "the journeys need Linux with Xvfb, openbox, xdotool and xrandr"
    if os.environ.get("RAAMSIM_JOURNEYS") == "required":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def idle_apps(tmp_path_factory):
    """The shared desktop, and the app that the last journey left at its gallery: a launch takes seconds."""
    apps = []
    with Desktop(tmp_path_factory.mktemp("desktop"), 1280, 800) as desktop:
        yield desktop, apps
        for app in apps:
            app.end()


@pytest.fixture
def person(idle_apps, tmp_path_factory, request):
    """At the gallery. A journey that passes must leave the theme, text size and panels as it found them."""
    desktop, apps = idle_apps
    app = apps.pop() if apps else App(desktop, tmp_path_factory.mktemp("home"))
    with ExitStack() as ending:
        ending.callback(app.end)
        yield Person(app)
        if request.node.stash.get(_PASSED, False) and app.process.poll() is None:
            tidy_up(Person(app))
            assert "Traceback" not in app.output()
            ending.pop_all()
            apps.append(app)


@pytest.fixture
def launch(tmp_path):
    """Starts raamsim on a screen of this journey's own. Launches share their settings."""
    with ExitStack() as ending:

        def start(width=1280, height=800, projector=None, arguments=()):
            app = App(ending.enter_context(Desktop(tmp_path, width, height, projector)), tmp_path, arguments)
            ending.callback(app.end)
            return Person(app)

        yield start
