"""Every command, declared once. The menus, the toolbar and the list of keys are made from these."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence

from raamsim.gui.drawing.theme import look
from raamsim.gui.shell.command import Command, Submenu
from raamsim.gui.shell.desk import Desk
from raamsim.gui.widgets.keys import keys_tables

if TYPE_CHECKING:
    from raamsim.gui.lectures.editor import LectureEditor
    from raamsim.gui.shell.workspace import Workspace

_Standard = QKeySequence.StandardKey
_SEPARATOR = None


def _has_view(workspace: Workspace) -> bool:
    return workspace.view is not None


def _has_scene(editor: LectureEditor) -> bool:
    return editor.document.scene is not None


def _shows_run(editor: LectureEditor) -> bool:
    return bool(editor.document.scene and editor.document.scene.run)


def _has_earlier(editor: LectureEditor) -> bool:
    return editor.document.number > 0


def _has_later(editor: LectureEditor) -> bool:
    return editor.document.number + 1 < len(editor.document.lecture.scenes)


def _start_lecture(desk: Desk) -> None:
    from raamsim.gui.shell.lecture_commands import start_lecture

    start_lecture(desk)


def _collect_hand_ins(desk: Desk) -> None:
    from raamsim.gui.export.report import collect_hand_ins

    collect_hand_ins(desk)


# fmt: off
MENUS: dict[str, list[Command | Submenu | None]] = {
    "&File": [
        Command("gallery", "&Gallery", "Choose a built-in experiment", "Ctrl+G",
                icon="home", ends_presenting=True, on_desk=lambda desk: desk.runs.show_gallery()),
        Command("new", "&New Experiment…", "Choose a network, then paste your own data", "Ctrl+N",
                standard=_Standard.New, icon="new", ends_presenting=True, on_desk=Desk.start_experiment),
        Command("open", "&Open…", "Open a saved run, a scenario file or a lecture", "Ctrl+O",
                standard=_Standard.Open, icon="open", ends_presenting=True,
                on_desk=lambda desk: desk.runs.choose_and_open()),
        Submenu("Open &Recent", on_desk=Desk.offer_recent_files),
        Command("import", "&Import Data…", "Make an experiment from a file of data", "Ctrl+I",
                icon="import", ends_presenting=True, on_desk=Desk.choose_and_import),
        _SEPARATOR,
        Command("save", "&Save", "Save this run", "Ctrl+S",
                standard=_Standard.Save, icon="save", toolbar_text="Save",
                on_run=lambda run: run.desk.runs.saving.save(run.document),
                lecture_tip="Save this lecture",
                on_lecture=lambda lecture: lecture.desk.runs.saving.save(lecture.document)),
        Command("save-as", "Save &As…", "Save this run, or its scenario alone, under a new name", "Ctrl+Shift+S",
                standard=_Standard.SaveAs, on_run=lambda run: run.desk.runs.saving.save(run.document, asks_where=True),
                lecture_tip="Save this lecture under a new name",
                on_lecture=lambda lecture: lecture.desk.runs.saving.save(lecture.document, asks_where=True)),
        Command("save-without-notes", "Save a Copy &Without Notes…", "Save this lecture to share, without your notes",
                on_lecture=lambda lecture: lecture.desk.runs.saving.save_without_notes(lecture.document)),
        Command("duplicate", "&Duplicate Run", "Open a copy of this run, to change and compare", "Ctrl+D",
                ends_presenting=True, in_lessons=True, on_run=lambda run: run.desk.runs.duplicate(run.document),
                lecture_text="&Duplicate Scene", lecture_tip="Duplicate this scene", lecture_needs=_has_scene,
                on_lecture=lambda lecture: lecture.document.duplicate()),
        _SEPARATOR,
        Command("export", "&Export View…", "Save this view as PNG, SVG or PDF, or its data as CSV or .xlsx", "Ctrl+E",
                icon="export", needs=_has_view, on_run=lambda run: run.export_view(run.view().key),
                lecture_text="&Export Handout…", lecture_tip="Export a PDF with a page for each scene",
                lecture_needs=_has_scene, on_lecture=lambda lecture: lecture.export_handout()),
        Submenu("Export Another &View", on_run=lambda run, menu: run.offer_views(menu, run.export_view)),
        _SEPARATOR,
        Command("close", "&Close Run", "Close this run", "Ctrl+W",
                standard=_Standard.Close, ends_presenting=True,
                on_run=lambda run: run.desk.runs.close_run(run.workspace),
                lecture_text="&Close Lecture", lecture_tip="Close this lecture",
                on_lecture=lambda lecture: lecture.desk.runs.close_run(lecture.editor)),
        Command("close-all", "Close All &Tabs", "Close every run and lecture",
                ends_presenting=True, on_desk=lambda desk: desk.runs.close_all()),
        Command("quit", "&Quit", "Close raamsim", "Ctrl+Q",
                standard=_Standard.Quit, role=QAction.MenuRole.QuitRole, on_desk=Desk.close),
    ],
    "&Edit": [
        Command("undo", "&Undo", "Take back the last change", "Ctrl+Z",
                standard=_Standard.Undo, in_lessons=True, on_run=lambda run: run.undo(),
                needs=lambda workspace: workspace.document.undo_stack.canUndo(),
                on_lecture=lambda lecture: lecture.document.undo_stack.undo(),
                lecture_needs=lambda editor: editor.document.undo_stack.canUndo(),
                detail=lambda page: page.document.undo_stack.undoText()),
        Command("redo", "&Redo", "Make that change again", "Ctrl+Shift+Z; Ctrl+Y",
                mac_keys="Ctrl+Shift+Z", standard=_Standard.Redo, on_run=lambda run: run.redo(),
                needs=lambda workspace: workspace.document.undo_stack.canRedo(),
                on_lecture=lambda lecture: lecture.document.undo_stack.redo(),
                lecture_needs=lambda editor: editor.document.undo_stack.canRedo(),
                detail=lambda page: page.document.undo_stack.redoText()),
        _SEPARATOR,
        Command("copy-picture", "Copy View as &Picture", "Put this view on the clipboard", "Ctrl+Shift+C",
                needs=_has_view, on_run=lambda run: run.copy_picture()),
        Command("copy-data", "Copy View's &Data", "Put this view's numbers on the clipboard, for a spreadsheet",
                needs=_has_view, on_run=lambda run: run.copy_data()),
        _SEPARATOR,
        Command("settings", "&Settings", "The network, its data and its training", "Ctrl+,",
                ends_presenting=True, on_run=lambda run: run.show_side("settings")),
        Command("corpus", "&Corpus", "Edit the items and their split",
                ends_presenting=True, on_run=lambda run: run.workspace.show_view("corpus")),
        Command("edit-lesson", "&Lesson…", "Write or change this scenario's lesson",
                ends_presenting=True, on_run=lambda run: run.edit_lesson()),
    ],
    "&Train": [
        Command("train", "&Train or Pause", "Start or pause training", "F5; Ctrl+T",
                mac_keys="Ctrl+T; F5", icon="train", in_detached_views=True,
                on_run=lambda run: run.workspace.transport.toggle()),
        Command("epoch", "One &Epoch", "Train for one epoch", "F6",
                icon="epoch", in_detached_views=True, on_run=lambda run: run.document.train(1)),
        Command("epochs", "So &Many Epochs…", "Train for a number of epochs", "F7",
                icon="epochs", on_run=lambda run: run.workspace.transport.train_some()),
        Command("reset", "&Reset", "Go back to the untrained network", "F8",
                icon="reset", in_detached_views=True, on_run=lambda run: run.document.reset()),
        _SEPARATOR,
        Command("slower", "&Slower", "Train more slowly, down to a word at a time", "Ctrl+[",
                in_detached_views=True, on_run=lambda run: run.change_speed(-1)),
        Command("faster", "&Faster", "Train faster, up to flat out", "Ctrl+]",
                in_detached_views=True, on_run=lambda run: run.change_speed(1)),
        _SEPARATOR,
        Command("sweep", "Replicate or S&weep…", "Train over many seeds, or the values of a setting", "Ctrl+R",
                icon="sweep", ends_presenting=True, on_run=lambda run: run.open_sweep()),
        Command("compare", "&Compare Runs", "Set two runs side by side", "Ctrl+K",
                icon="compare", ends_presenting=True, in_lessons=True,
                on_run=lambda run: run.compare()),
    ],
    "&Go": [
        Command("console", "&Console", "Type an input", "Ctrl+L",
                on_run=lambda run: run.workspace.console.prompt.setFocus()),
        Command("next-item", "&Next Item", "Make the next item of the corpus the current one", "Ctrl+Down",
                mac_keys="Ctrl+Alt+Down", in_detached_views=True, on_run=lambda run: run.document.move_item(1)),
        Command("previous-item", "&Previous Item", "Make the item before the current one", "Ctrl+Up",
                mac_keys="Ctrl+Alt+Up", in_detached_views=True, on_run=lambda run: run.document.move_item(-1)),
        _SEPARATOR,
        Command("forward", "Step &Forward", "The stepper's next cycle", "PgDown",
                icon="forward", on_run=lambda run: run.workspace.move_step(1),
                lecture_tip="Try Next in the preview", lecture_needs=_has_scene,
                on_lecture=lambda lecture: lecture.editor.preview.player.next()),
        Command("back", "Step &Back", "The stepper's cycle before", "PgUp",
                icon="back", on_run=lambda run: run.workspace.move_step(-1),
                lecture_tip="Try Back in the preview", lecture_needs=_has_scene,
                on_lecture=lambda lecture: lecture.editor.preview.player.back()),
        _SEPARATOR,
        Command("lesson-next", "Lesson: Ne&xt", "The lesson's next step", "Alt+Right",
                mac_keys="Ctrl+Alt+Right", ends_presenting=True, on_run=lambda run: run.turn_lesson(1)),
        Command("lesson-back", "Lesson: B&ack", "The lesson's step before", "Alt+Left",
                mac_keys="Ctrl+Alt+Left", ends_presenting=True, on_run=lambda run: run.turn_lesson(-1)),
        _SEPARATOR,
        Command("next-run", "Next &Run", "Switch to the next open run", "Ctrl+J",
                on_desk=lambda desk: desk.runs.show_next()),
    ],
    "&View": [
        Submenu("&Show", on_run=lambda run, menu: run.offer_views(menu, run.workspace.show_view)),
        Command("window", "In Its Own &Window", "Show this view in a window for a second screen", "Ctrl+Shift+W",
                icon="window", ends_presenting=True, needs=_has_view,
                on_run=lambda run: run.detach_view()),
        Command("present", "&Present", "Full screen, in large type; or stop presenting", "F11; Ctrl+P",
                mac_keys="Ctrl+P", icon="present", toolbar_text="Present", in_lessons=True,
                on_run=lambda run: run.desk.presenting.toggle()),
        _SEPARATOR,
        Command("side", "&Lesson and Settings", "Show or fold the left panel", "F9",
                mac_keys="Ctrl+Alt+1", ends_presenting=True,
                is_checked=lambda desk: desk.shows_panel("side"), on_desk=lambda desk: desk.toggle_panel("side")),
        Command("progress", "&Curves and Scores", "Show or fold the right panel", "F10",
                mac_keys="Ctrl+Alt+2", ends_presenting=True, in_lessons=True,
                is_checked=lambda desk: desk.shows_panel("progress"),
                on_desk=lambda desk: desk.toggle_panel("progress")),
        Command("dark", "&Dark Theme", "Light on dark", "Ctrl+Shift+D",
                is_checked=lambda _desk: look().name == "dark", on_desk=Desk.toggle_theme),
        Command("zoom-in", "Zoom &In", "Larger text", "Ctrl++; Ctrl+=",
                standard=_Standard.ZoomIn, on_desk=lambda desk: desk.zoom(1)),
        Command("zoom-out", "Zoom &Out", "Smaller text", "Ctrl+-",
                standard=_Standard.ZoomOut, on_desk=lambda desk: desk.zoom(-1)),
        Command("reset-layout", "&Reset Layout", "The panels, theme and text size as they came", "Ctrl+0",
                ends_presenting=True, on_desk=Desk.reset_layout),
    ],
    "&Report": [
        Command("pin", "&Pin to Report", "Put this view in the report, to write under", "Ctrl+Shift+P",
                icon="pin", toolbar_text="Pin", needs=_has_view, in_lessons=True,
                on_run=lambda run: run.pin_view(run.view().key)),
        Submenu("Pin Anot&her View", on_run=lambda run, menu: run.offer_views(menu, run.pin_view)),
        _SEPARATOR,
        Command("write-report", "&Write the Report", "Your question, pinned pictures and conclusion", "Ctrl+Shift+R",
                ends_presenting=True, in_lessons=True, on_run=lambda run: run.write_report()),
        Command("report", "E&xport Report…", "One file to hand in, with answers, scores and figures", "Ctrl+Shift+E",
                ends_presenting=True, in_lessons=True, on_run=lambda run: run.export_report()),
        _SEPARATOR,
        Command("collect", "Collect a &Folder of Hand-ins…", "One table of the names, answers and scores of saved runs",
                ends_presenting=True, on_desk=_collect_hand_ins),
    ],
    "&Lecture": [
        Command("new-lecture", "&New Lecture", "Start a lecture, whose slides are live networks",
                ends_presenting=True, on_desk=_start_lecture),
        Command("add-scene", "&Add This as a Scene", "Add what is on the screen to a lecture, as a scene", "Ctrl+M",
                mac_keys="Ctrl+Shift+N", icon="scene", needs=_has_view,
                on_run=lambda run: run.add_scene()),
        Command("add-curves", "Add the &Curves as a Scene", "Add this run's curves to a lecture, as a scene",
                on_run=lambda run: run.add_curves()),
        Command("add-words", "Add a Scene of &Words", "Add a scene of a title and a few lines", "Ctrl+M",
                mac_keys="Ctrl+Shift+N", on_lecture=lambda lecture: lecture.add_words()),
        _SEPARATOR,
        Command("open-scene", "&Open This Scene as a Run", "In a new tab, at the scene's epoch, item and view",
                lecture_needs=_shows_run, on_lecture=lambda lecture: lecture.open_scene()),
        Command("update-scene", "&Update This Scene", "Take what the last run's tab shows, and keep the words",
                lecture_needs=lambda editor: _shows_run(editor) and editor.has_source,
                on_lecture=lambda lecture: lecture.update_scene()),
        Command("scene-up", "Move Scene &Earlier", "Move this scene earlier", "Ctrl+Up",
                mac_keys="Ctrl+Alt+Up", lecture_needs=_has_earlier,
                on_lecture=lambda lecture: lecture.document.move(lecture.document.number - 1)),
        Command("scene-down", "Move Scene &Later", "Move this scene later", "Ctrl+Down",
                mac_keys="Ctrl+Alt+Down", lecture_needs=_has_later,
                on_lecture=lambda lecture: lecture.document.move(lecture.document.number + 1)),
        Command("delete-scene", "&Delete Scene", "Delete this scene",
                lecture_needs=_has_scene, on_lecture=lambda lecture: lecture.document.delete()),
        _SEPARATOR,
        Command("give", "&Give the Lecture", "Give the lecture, from its start or from where it stopped", "F5",
                lecture_needs=_has_scene, on_lecture=lambda lecture: lecture.give(lecture.editor.resuming_at)),
        Command("give-from-here", "Give It &from This Scene", "Give the lecture, from this scene", "Shift+F5",
                lecture_needs=_has_scene, on_lecture=lambda lecture: lecture.give(lecture.document.number)),
    ],
    "&Help": [
        Command("glossary", "&Glossary", "What the terms mean", "F1",
                standard=_Standard.HelpContents, on_desk=lambda desk: desk.show_help("Glossary", "glossary.md")),
        Command("keys", "&Keys", "Every keyboard shortcut",
                on_desk=lambda desk: desk.show_page("Keys", keys_page())),
        Command("background", "About This &Experiment", "Its source, and what is our reconstruction",
                on_run=lambda run: run.show_background()),
        Command("about", "&About raamsim", "The version, and the papers",
                role=QAction.MenuRole.AboutRole, on_desk=lambda desk: desk.show_help("About raamsim", "about.md")),
    ],
}
# fmt: on
COMMANDS = {entry.name: entry for entries in MENUS.values() for entry in entries if isinstance(entry, Command)}


def keys_page(platforms: dict[str, bool] | None = None) -> str:
    """Every key, as tables in Markdown. `platforms` is as for `keys_tables`."""
    keyed = [command for command in COMMANDS.values() if command.keys]
    for_runs = {command.tip: command.shortcut for command in keyed if command.on_desk or command.on_run}
    for_lectures = {command.lecture_tip or command.tip: command.shortcut for command in keyed if command.on_lecture}
    return keys_tables(for_runs, for_lectures, platforms)
