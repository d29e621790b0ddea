"""What can be checked of the keys without an X server. The journeys press each of them for real."""

import pytest
from helpers import runs_in
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence

from raamsim.gui.shell.commands import COMMAND_KEYS, COMMANDS, LECTURE, RUN, keys_page
from raamsim.gui.widgets import keys

# In Qt's names: what text fields and the system keep on a Mac.
TAKEN_ON_A_MAC = {
    *(f"{modifier}+{arrow}" for modifier in ("Ctrl", "Alt") for arrow in ("Up", "Down", "Left", "Right")),
    *("F11", "Ctrl+H", "Ctrl+M", "Ctrl+Tab", "Ctrl+Space", "Ctrl+Alt+D", "Ctrl+Shift+Q"),
}


@pytest.mark.parametrize("tab", [RUN, LECTURE])
@pytest.mark.parametrize("on_mac", [False, True])
def test_no_two_commands_of_a_tab_share_a_key(on_mac, tab, app, monkeypatch):
    monkeypatch.setattr(keys, "is_mac", lambda: on_mac)
    names = {command.name for command in COMMANDS if issubclass(tab, command.tab)} & COMMAND_KEYS.keys()
    every = [sequence.toString() for name in names for sequence in COMMAND_KEYS[name].sequences()]
    assert len(every) == len(set(every)) > 25 and "" not in every
    assert not (on_mac and TAKEN_ON_A_MAC & set(every))


def test_a_mac_is_shown_its_own_keys(app, monkeypatch):
    assert keys.with_keys("Press {{key.present}}.") == "Press F11."
    monkeypatch.setattr(keys, "is_mac", lambda: True)
    assert keys.with_keys("{{key.present}}") == keys.native("Ctrl+P")
    assert "| Cmd+Option+Down |" in keys_page() and "Ctrl" not in keys_page()


def test_a_mac_moves_only_about_and_quit_to_the_applications_menu(window):
    moved = {name for name, action in window.commands.items() if action.menuRole() != QAction.MenuRole.NoRole}
    assert moved == {"about", "quit"}
    assert set(QKeySequence.keyBindings(QKeySequence.StandardKey.Redo)) <= set(window.commands["redo"].shortcuts())


def test_the_menus_dont_reach_the_run_from_behind_the_glossary(opened, window, qtbot):
    document = opened("stack").document
    window.perform("glossary")
    [glossary] = window.extra_windows
    glossary.activateWindow()
    qtbot.waitUntil(glossary.isActiveWindow)
    assert not window.commands["train"].isEnabled()
    window.commands["close"].trigger()
    assert not glossary.isVisible() and runs_in(window.tabs) == [document]


def test_the_console_leaves_arrows_with_modifiers_alone(opened, qtbot):
    console = opened("stack").console
    console.ask("1 0")
    qtbot.keyClick(console.prompt, Qt.Key.Key_Up, Qt.KeyboardModifier.AltModifier)
    assert console.prompt.text() == ""
    qtbot.keyClick(console.prompt, Qt.Key.Key_Up)
    assert console.prompt.text() == "1 0"


def test_a_reopened_run_is_where_it_was(opened, window, user, tmp_path):
    workspace = opened("translation-generalise")
    workspace.lesson.go_to(2)
    workspace.console.ask("tengo sed")
    workspace.show_view("clusters")
    workspace.follow("speed", "1-epoch")
    user.path = tmp_path / "a.raam"
    window.perform("save")
    window.perform("close")
    window.tabs.open(str(user.path))
    again = window.tabs.workspace
    assert (again.document.current_text, again.view.key, again.lesson.number) == ("tengo sed", "clusters", 2)
    assert again.document.trainer.pace.name == "1 epoch a second" and not again.document.is_modified
