"""Scenes to edit, and what the editor shows of them."""

from raamsim.lectures.lecture import Scene, SceneView
from raamsim.models.common.settings import MAX_EPOCHS

STACK = Scene(title="Stack", run="stack", epoch=5, views=[SceneView(view="unrolled")], item="1 1 0")
ENDLESS = STACK.replace(epoch=MAX_EPOCHS)


def titles(editor):
    listed = [editor.scenes.item(at).text().partition("  ")[2] for at in range(editor.scenes.count())]
    assert listed == [scene.title for scene in editor.document.lecture.scenes]
    return "".join(listed)


def previewed(editor, qtbot):
    qtbot.waitUntil(lambda: bool(editor.preview.slide.views), timeout=60_000)
    return editor.preview.player.document
