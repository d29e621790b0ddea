"""A lecture, open for editing."""

import pytest

from raamsim.lectures.lecture import Lecture, Scene


@pytest.fixture
def edit(window, user, qtbot):
    """Opens a lecture of these scenes. A string is the title of a scene of words."""

    def open_(*scenes, is_awaited=True):
        scenes = tuple(Scene(title=scene) if isinstance(scene, str) else scene for scene in scenes)
        editor = window.tabs.add_lecture(Lecture(scenes))
        if is_awaited:
            qtbot.waitUntil(lambda: all(map(editor.document.preparation.is_ready, scenes)), timeout=60_000)
        return editor

    return open_
