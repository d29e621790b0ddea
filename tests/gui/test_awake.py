"""The display is kept awake for an audience, and a desktop that can't do so is no hindrance."""

import gc
import sys
import threading
from types import SimpleNamespace

import pytest
import wakepy

from raamsim.gui.widgets.awake import KeepAwake
from raamsim.lectures.lecture import Lecture, Scene

LECTURE = Lecture((Scene(title="One"), Scene(title="Two")))


def modes():
    return [mode.name for mode in wakepy.global_modes() if mode.active]


def wait_for_release():
    for thread in threading.enumerate():
        if thread.name == "keep-awake":
            thread.join(60)
            assert not thread.is_alive()


def test_the_display_is_awake_during_a_lecture(window, qtbot):
    editor = window.tabs.add_lecture(LECTURE)
    editor.give(0)
    qtbot.waitUntil(lambda: modes() == ["keep.presenting"])
    editor.stop_giving()
    wait_for_release()
    assert modes() == []


def test_the_display_is_awake_while_presenting(opened, window, qtbot):
    opened("stack")
    stage = window.perform("present")
    qtbot.waitUntil(lambda: modes() == ["keep.presenting"])
    stage.stop()
    wait_for_release()
    assert modes() == []


@pytest.fixture
def desktop(monkeypatch):
    """Stands in for a Linux desktop's message bus. Its `answer` is given each request's name."""
    if sys.platform != "linux":
        pytest.skip("Only Linux asks over a message bus")
    import jeepney

    def reply(message, timeout):
        bus.answer(message.header.fields[jeepney.HeaderFields.member])
        return jeepney.new_method_return(message, "u", (1,))

    bus = SimpleNamespace(send_and_get_reply=reply, close=lambda: bus.answer("close"))
    monkeypatch.setattr("wakepy.dbus_adapters.jeepney.open_dbus_connection", lambda **_: bus)
    monkeypatch.delenv("WAKEPY_FAKE_SUCCESS")
    return bus


@pytest.mark.filterwarnings("error::wakepy.ActivationWarning")
def test_a_lecture_doesnt_wait_for_a_desktop_that_never_answers(window, desktop):
    is_over, waited = threading.Event(), []

    def time_out(_request):
        waited.append(is_over.wait(60))
        raise TimeoutError

    desktop.answer = time_out
    editor = window.tabs.add_lecture(LECTURE)
    editor.give(0)
    editor.stage.next()
    editor.stop_giving()
    is_over.set()
    wait_for_release()
    assert editor.document.number == 1 and waited and all(waited)


def test_releasing_tells_the_desktop_and_collects_no_garbage(desktop, monkeypatch):
    requests = []
    desktop.answer = requests.append
    monkeypatch.setattr(gc, "collect", lambda: requests.append("collect"))
    KeepAwake().release()
    wait_for_release()
    assert [request.lower() for request in requests] == ["inhibit", "uninhibit", "close"]
