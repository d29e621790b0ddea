"""Launching further windows, as a user does who comes back the next day."""

import errno
import os

import pytest

from raamsim.gui.shell import application
from raamsim.gui.shell.window import MainWindow


@pytest.fixture
def folder(window):
    return window.session.recovery.folder


@pytest.fixture
def start(window, user, monkeypatch):
    """Launches a further window, as `raamsim SOURCE` does."""
    started, settle_in = [], MainWindow.settle_in
    monkeypatch.setattr(MainWindow, "settle_in", lambda _window: None)

    def start_(source=None):
        started.append(application.open_window(source and str(source)))
        settle_in(started[-1])
        return started[-1]

    yield start_
    for each in started:
        each.shut_down()
        each.deleteLater()


@pytest.fixture
def full_disk(monkeypatch):
    """From when it is called, nothing more can be written in this folder."""

    def fill(folder):
        def refuse_there(path, *others):
            if str(path).startswith(str(folder)):
                raise OSError(errno.ENOSPC, "No space left on device")
            return open_anywhere(path, *others)

        monkeypatch.setattr(os, "open", refuse_there)

    open_anywhere = os.open
    return fill
