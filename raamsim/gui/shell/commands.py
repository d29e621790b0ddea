"""Every command: the functions that carry them out, and the declarations from which the menus are made."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QCheckBox, QPlainTextEdit

from raamsim.data.files import require_writable, spreadsheet_text
from raamsim.data.spec import explain
from raamsim.errors import UserError
from raamsim.gui.documents.base import Tab
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.drawing.theme import look
from raamsim.gui.export import figures
from raamsim.gui.export.report import ReportTab, ask_what_to_hand_in, collect_hand_ins, pin
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.lectures.document import PLACEHOLDER
from raamsim.gui.lectures.editor import LectureEditor
from raamsim.gui.lectures.forms import has_steps
from raamsim.gui.lectures.player import LAST_PLACE
from raamsim.gui.lectures.presenting import Presentation
from raamsim.gui.lectures.recording import other_items, record_lecture, record_view, write_handout
from raamsim.gui.lectures.slide import captured, compares, set_up
from raamsim.gui.panels.panel import View
from raamsim.gui.shell.challenges import ChallengesPage
from raamsim.gui.shell.window import Command, MainWindow, Menus
from raamsim.gui.shell.workspace import Workspace
from raamsim.gui.teaching.lesson import LessonDialog, Prose
from raamsim.gui.views.compare.view import CompareView
from raamsim.gui.views.unrolled.view import UnrolledView
from raamsim.gui.widgets import dialogs
from raamsim.gui.widgets.controls import Choice, Member, column, describe, row
from raamsim.gui.widgets.dialogs import Progress, showing_progress
from raamsim.gui.widgets.keys import keys_tables
from raamsim.lectures.lecture import END, Lecture, Scene, SceneView, write_lecture
from raamsim.lectures.preparation import Preparation
from raamsim.runs.figure import RECORDINGS
from raamsim.runs.lessons import as_text, background
from raamsim.runs.results import circumstances
from raamsim.runs.runfile import Bookmark, Notebook, Saved
from raamsim.scenario.catalogue import RESOURCES


def start_lecture(window: MainWindow, _: object) -> None:
    window.tabs.add_lecture(Lecture((PLACEHOLDER,))).words.start_title()


def give(window: MainWindow, editor: LectureEditor, from_here: bool = False) -> None:
    """Give this lecture, and stop any other."""
    number = editor.document.number if from_here else editor.resuming_at
    for other in window.tabs.editors:
        other.stop_giving()
    editor.give(number)


def present(window: MainWindow, run: Workspace) -> Presentation:
    """Give the view that is showing as a lecture of one scene, and return its window. The run stays as it is."""
    with explain():
        lecture, scene = captured(Lecture(), [run.shown_view()])
    for other in list(window.extra_windows):
        if isinstance(other, Presentation):
            other.stop()
    preparation = Preparation(lecture.with_scenes([scene.replace(walks=has_steps(scene.views))]))
    stage = Presentation(preparation)
    stage.stopped.connect(lambda _: preparation.close())
    window.own(stage)
    is_whole = isinstance(run.view, UnrolledView) and scene.step is None and not scene.is_learning
    stage.start(place=LAST_PLACE if is_whole or (compares(scene) and run.compare().results) else 0)
    return stage


def add_words(window: MainWindow, editor: LectureEditor) -> None:
    editor.document.insert("Add scene", Scene())
    editor.words.start_title()


def add_scene(window: MainWindow, run: Workspace) -> None:
    """Add the run's view to the lecture that was used last, or else to a new one. The run's tab stays in front."""
    editor = window.tabs.last_shown(LectureEditor)
    with explain():
        lecture, scene = captured(editor.document.lecture if editor else Lecture(), [run.shown_view()])
    document = (editor or window.tabs.add_lecture(Lecture(), is_shown=False)).document
    document.insert("Add scene", scene, lecture)
    dialogs.toast(window, f"Added as scene {document.number + 1} of “{document.name[:40]}”")


def open_scene(window: MainWindow, editor: LectureEditor) -> None:
    """Open the chosen scene in a run's tab, as it is before any press of Next."""
    document, scene = editor.document, editor.document.scene
    start = scene and document.lecture.start_of(scene)
    assert scene and start
    document.prepare()
    with showing_progress(window) as progress:
        progress.show("Training this scene's run…")
        progress.wait_while(lambda: engine_loading().is_running or not document.preparation.ready(start))
    prepared = document.preparation.ready(start)
    if prepared is None:
        return
    bookmark = Bookmark(item=scene.item, route=scene.route, step=scene.step)
    workspace = window.tabs.add(Saved(prepared.snapshot, Notebook(bookmark=bookmark)))
    run = workspace.document
    run.trainer.timeline = list(prepared.timeline)
    first = scene.views[0]
    view = workspace.show_view(first.view) if first.view in views_for(run.scenario) else None
    if isinstance(view, View):
        set_up(view, first)
    run.show_step(scene.step, scene.is_learning)
    run.weights_changed.emit()  # For the timeline.


def update_scene(window: MainWindow, editor: LectureEditor) -> None:
    """Make the chosen scene show what the last run's tab shows. It keeps its second view, if the run has that."""
    workspace, old = window.tabs.last_shown(Workspace), editor.document.scene
    assert old
    if workspace is None:
        raise UserError("Update takes the picture of a run's tab. Open this scene as a run first.")
    views = [workspace.shown_view()]
    with explain():
        lecture, scene = captured(editor.document.lecture, views, old)
    run = workspace.document
    kept = [shown for shown in old.views[len(views) :] if shown.view in views_for(run.scenario)]
    shown = [*scene.views, *kept]
    last = scene.train_to
    is_there = lecture.starts_untrained(scene) if last == END else (last or 0) <= run.snapshot.position.epoch
    scene = scene.replace(views=shown, walks=scene.walks and has_steps(shown), train_to=None if is_there else last)
    editor.document.update(scene, lecture)


def save_without_notes(window: MainWindow, editor: LectureEditor) -> None:
    """Write a copy of the lecture that has no private notes. The tab keeps its own file."""
    document, lecture = editor.document, editor.document.lecture
    name = f"{document.name} without notes"
    if path := dialogs.file_to_save(window, "Save a copy without notes", name, document.file_kinds):
        if any(page.document.path == path.resolve() for page in window.tabs.pages):
            raise UserError(f"{path.name} is open in a tab, and its notes would be lost. Choose another name.")
        write_lecture(lecture.with_scenes([scene.replace(notes="") for scene in lecture.scenes]), path)
        dialogs.toast(window, f"Written: {path.name}")


def export_handout(window: MainWindow, editor: LectureEditor) -> None:
    """Write a PDF with a page for each scene, once all their runs are trained."""
    document, theme = editor.document, look().name
    name = f"{document.name} handout" if document.lecture.pdf else document.name  # Not the name of the slides.
    if path := dialogs.file_to_save(window, "Export handout", name, {".pdf": "Handout"}):
        try:
            look().choose("light")  # It is for paper.
            _export(window, path, partial(write_handout, document.preparation))
        finally:
            look().choose(theme)
            document.prepare()


def record_scenes(window: MainWindow, editor: LectureEditor, suffix: str) -> None:
    """Write the chosen scene as a GIF, or the whole lecture as a web page."""
    document, lecture, notes = editor.document, editor.document.lecture, QCheckBox("Include my notes")
    if suffix == ".gif":
        lecture = replace(lecture, scenes=(lecture.scenes[document.number],))
    elif any(scene.notes for scene in lecture.scenes) and not dialogs.fill_in(window, "Web page", column(notes)):
        return
    write = partial(record_lecture, document.preparation, lecture, has_notes=notes.isChecked())
    if path := dialogs.file_to_save(window, "Export", document.name, {suffix: RECORDINGS[suffix]}):
        try:
            _export(window, path, write)
        finally:
            document.prepare()


def record_run(window: MainWindow, run: Workspace, suffix: str) -> None:
    """Write the view that is showing as a GIF or a web page. If it has steps, ask what should be shown."""
    view, shows_training, items = run.shown_view(), True, []
    if has_steps([SceneView(view=view.key)]):
        view.complete()
        subject = Choice("Show", list, ["The steps of this item", "The training, from its start"])
        others = QPlainTextEdit("\n".join(other_items(run.document)), tabChangesFocus=True)
        describe(others, "Other items")
        asked: list[Member] = ["Other items to choose from, one on each line:", others] if suffix == ".html" else []
        if not dialogs.fill_in(window, RECORDINGS[suffix], column(row("Show", subject), *asked)):
            return
        shows_training = subject.currentIndex() == 1
        items = [line.strip() for line in others.toPlainText().splitlines() if line.strip()]
    if path := dialogs.file_to_save(run, "Export", f"{run.document.name} {view.key}", {suffix: RECORDINGS[suffix]}):
        _export(window, path, partial(record_view, view, shows_training=shows_training, items=items))


def _export(window: MainWindow, path: Path, write: Callable[[Path, Progress], None]) -> None:
    require_writable(path)
    with showing_progress(window) as progress:
        write(path, progress)
        dialogs.toast(window, f"Written: {path.name}")


def export_view(window: MainWindow, run: Workspace) -> None:
    """Save the view that is showing as a picture or a table."""
    view = run.shown_view()
    if path := dialogs.file_to_save(run, "Export", f"{run.document.name} {view.key}", figures.FORMATS):
        figures.export(view, path)


def pin_view(window: MainWindow, run: Workspace) -> None:
    """Put the view that is showing in the report."""
    view = run.shown_view()
    note = view.description() if isinstance(view, CompareView) else circumstances(run.document.snapshot)
    document = window.tabs.report().document
    number = pin(view, document, note)
    dialogs.toast(window, f"Pinned as figure {number}. Write under it in the tab “{document.name[:40]}”.")


def write_report(window: MainWindow, _: object) -> None:
    page = window.tabs.report()
    window.tabs.show_page(page)
    page.enter()


def hand_in(window: MainWindow, tab: Tab) -> None:
    """Ask for a name and the runs, and save the report with them."""
    tabs = window.tabs
    had_report, page = tabs.last_shown(ReportTab), tabs.report()
    current = tab.document if isinstance(tab, Workspace) else None
    if ask_what_to_hand_in(window, page.document, current) and tabs.saving.save(page.document, asks_where=True):
        dialogs.toast(window, f"Written. The file to hand in is {page.document.name}.html")
    elif not had_report and not page.document.is_modified:
        tabs.remove(page)


def copy_picture(window: MainWindow, run: Workspace) -> None:
    view = run.shown_view()
    view.complete()
    QApplication.clipboard().setImage(figures.picture(view))


def copy_data(window: MainWindow, run: Workspace) -> None:
    view = run.shown_view()
    view.complete()
    QApplication.clipboard().setText(spreadsheet_text(view.data(), "\t"))


def edit_lesson(window: MainWindow, run: Workspace) -> None:
    dialog = LessonDialog(run, run.document)
    dialog.exec()
    dialog.deleteLater()


def open_challenges(window: MainWindow, _: object) -> ChallengesPage:
    """Show the page of every network against every challenge, and return it."""
    page = ChallengesPage()
    page.chosen.connect(window.tabs.add)
    page.chosen.connect(lambda _: window.activateWindow())
    window.show_extra(page, (1100, 680))
    return page


_Standard = QKeySequence.StandardKey
_SEPARATOR = None
ANYWHERE, RUN, LECTURE = object, Workspace, LectureEditor


def _import_data(window: MainWindow, _: object) -> None:
    if path := dialogs.file_to_open(window, "Import", dialogs.DATA_FILES):
        window.start_experiment(path)


def _undo_or_redo(window: MainWindow, tab: Tab, is_undo: bool) -> None:
    """Undo or redo a step, after asking if more than that step would go."""
    stack, warning = tab.document.undo_stack, tab.document.undo_warning(is_undo)
    verb, opposite, step = ("Undo", "Redo", stack.undoText()) if is_undo else ("Redo", "Undo", stack.redoText())
    if not warning or dialogs.confirm(window, f"{verb} “{step}”? {warning}\n\n{opposite} will bring it back.", verb):
        stack.setIndex(stack.index() + (-1 if is_undo else 1))


def _show_text(window: MainWindow, title: str, markdown: str) -> None:
    page = Prose(title)
    page.setWindowTitle(title)
    page.document().setDocumentMargin(14)
    page.show_markdown(markdown)
    QShortcut(QKeySequence("Esc"), page, page.close)
    window.show_extra(page, (720, 600))


def _show_help(window: MainWindow, title: str, resource: str) -> None:
    text = (RESOURCES / resource).read_text(encoding="utf-8")
    _show_text(window, title, text.replace("{version}", version("raamsim")))


def _show_background(window: MainWindow, run: Workspace) -> None:
    scenario = run.document.scenario
    page = f"## {as_text(scenario.title)}\n\n{as_text(scenario.about)}\n\n{background(scenario)}"
    _show_text(window, "About this experiment", page)


def _has_view(run: Workspace) -> bool:
    return run.view is not None


def _has_scene(editor: LectureEditor) -> bool:
    return editor.document.scene is not None


def _shows_run(editor: LectureEditor) -> bool:
    return bool(editor.document.scene and editor.document.scene.run)


# fmt: off
_SHARE: list[Command[Any] | None] = [
    Command(RUN, "export", "&Export View…", "Save this view as PNG, SVG or PDF, or its data as CSV or .xlsx",
            "Ctrl+E", needs=_has_view, do=export_view),
    Command(LECTURE, "export", "&Export Handout…", "Export a PDF with a page for each scene",
            needs=_has_scene, do=export_handout),
    Command(RUN, "export-gif", "Export &GIF…", "Save the steps or the training as a moving picture, for your slides",
            needs=_has_view, do=partial(record_run, suffix=".gif")),
    Command(LECTURE, "export-gif", "Export &GIF of This Scene…", "Save this scene as a moving picture",
            needs=_has_scene, do=partial(record_scenes, suffix=".gif")),
    Command(RUN, "export-page", "Export We&b Page…", "Save the steps or the training as one file, for any browser",
            needs=_has_view, do=partial(record_run, suffix=".html")),
    Command(LECTURE, "export-page", "Export We&b Page…", "Save the whole lecture as one file, for any browser",
            needs=_has_scene, do=partial(record_scenes, suffix=".html")),
    Command(LECTURE, "save-without-notes", "Save a Copy &Without Notes…",
            "Save this lecture to share, without your notes", do=save_without_notes),
    Command(RUN, "copy-picture", "Copy View as &Picture", "Put this view on the clipboard", "Ctrl+Shift+C",
            needs=_has_view, do=copy_picture),
    Command(RUN, "copy-data", "Copy View's &Data", "Put this view's numbers on the clipboard, for a spreadsheet",
            needs=_has_view, do=copy_data),
    _SEPARATOR,
    Command(RUN, "pin", "&Pin to Report", "Put this view in your report, where you can write about it", "Ctrl+Shift+P",
            needs=_has_view, in_lessons=True, do=pin_view),
    Command(RUN, "write-report", "&Write the Report", "Your question, pinned pictures and conclusion",
            "Ctrl+Shift+R", in_lessons=True, do=write_report),
    Command(RUN, "report", "&Hand In…", "Write one file with your report, answers and runs",
            "Ctrl+Shift+E", in_lessons=True, do=hand_in),
    Command(ReportTab, "report", "&Hand In…", "Write one file with your report, answers and runs", do=hand_in),
    _SEPARATOR,
    Command(RUN, "add-scene", "&Add to a Lecture", "Add what is on the screen to a lecture, as a scene",
            "Ctrl+M", mac_keys="Ctrl+Shift+N", needs=_has_view,
            do=add_scene),
]
_GO: list[Command[Any] | None] = [
    Command(RUN, "console", "&Console", "Type an input", "Ctrl+L", do=lambda _, run: run.enter()),
    Command(RUN, "progress", "Res&ults", "Show the scores and the learning curves", "F10", mac_keys="Ctrl+Alt+2",
            in_lessons=True, do=lambda _, run: run.show_view("results")),
    Command(RUN, "next-item", "&Next Item", "Show the next item of the data", "Ctrl+Down",
            mac_keys="Ctrl+Alt+Down", do=lambda _, run: run.document.move_item(1)),
    Command(RUN, "previous-item", "&Previous Item", "Show the previous item of the data", "Ctrl+Up",
            mac_keys="Ctrl+Alt+Up", do=lambda _, run: run.document.move_item(-1)),
    _SEPARATOR,
    Command(RUN, "forward", "Step &Forward", "Go to the next step", "PgDown",
            do=lambda _, run: run.move_step(1)),
    Command(LECTURE, "forward", "Step &Forward", "Try Next in the preview",
            needs=_has_scene, do=lambda _, editor: editor.preview.player.next()),
    Command(RUN, "back", "Step &Back", "Go to the previous step", "PgUp",
            do=lambda _, run: run.move_step(-1)),
    Command(LECTURE, "back", "Step &Back", "Try Back in the preview",
            needs=_has_scene, do=lambda _, editor: editor.preview.player.back()),
    _SEPARATOR,
    Command(RUN, "lesson-next", "Lesson: Ne&xt", "Go to the lesson's next page", "Alt+Right",
            mac_keys="Ctrl+Alt+Right", do=lambda _, run: run.turn_lesson(1)),
    Command(RUN, "lesson-back", "Lesson: B&ack", "Go to the lesson's previous page", "Alt+Left",
            mac_keys="Ctrl+Alt+Left", do=lambda _, run: run.turn_lesson(-1)),
    _SEPARATOR,
    Command(ANYWHERE, "next-run", "Next &Run", "Switch to the next open run", "Ctrl+J",
            do=lambda window, _: window.tabs.show_next()),
]
MENUS: Menus = {
    "&File": [
        Command(ANYWHERE, "gallery", "&Experiments", "Choose a built-in experiment", "Ctrl+G",
                do=lambda window, _: window.tabs.show_gallery()),
        Command(ANYWHERE, "new", "&New Experiment…", "Choose a network, then paste your own data", "Ctrl+N",
                standard=_Standard.New, do=lambda window, _: window.start_experiment()),
        Command(ANYWHERE, "new-lecture", "New &Lecture", "Start a lecture, whose slides are live networks",
                do=start_lecture),
        Command(ANYWHERE, "open", "&Open…", "Open a run, a scenario, a report, a lecture or a PDF of slides", "Ctrl+O",
                standard=_Standard.Open, do=lambda window, _: window.tabs.choose_and_open()),
        Command(ANYWHERE, "forget", "Forget &Recent Files", "Empty the gallery's lists of recent files and last tabs",
                do=lambda window, _: window.tabs.forget_files()),
        Command(ANYWHERE, "import", "&Import Data…", "Make an experiment from a file of data", "Ctrl+I",
                do=_import_data),
        Command(ANYWHERE, "collect", "Collect a &Folder of Hand-ins…",
                "A table for marks, and one page with everybody's answers and figures",
                do=lambda window, _: collect_hand_ins(window)),
        _SEPARATOR,
        Command(Tab, "save", "&Save", "Save this {noun}", "Ctrl+S", standard=_Standard.Save,
                do=lambda window, tab: window.tabs.saving.save(tab.document)),
        Command(Tab, "save-as", "Save &As…", "Save this {noun} under a new name", "Ctrl+Shift+S",
                standard=_Standard.SaveAs, do=lambda window, tab: window.tabs.saving.save(tab.document, True)),
        Command(RUN, "duplicate", "&Duplicate Run", "Open a copy of this run, to change and compare", "Ctrl+D",
                in_lessons=True, do=lambda window, run: window.tabs.duplicate(run.document)),
        Command(LECTURE, "duplicate", "&Duplicate Scene", "Duplicate this scene",
                needs=_has_scene, do=lambda _, editor: editor.document.duplicate()),
        {"S&hare": _SHARE},
        _SEPARATOR,
        Command(Tab, "close", "&Close {noun}", "Close this {noun}", "Ctrl+W",
                standard=_Standard.Close, do=lambda window, tab: window.tabs.close_page(tab)),
        Command(ANYWHERE, "quit", "&Quit", "Close raamsim", "Ctrl+Q",
                standard=_Standard.Quit, role=QAction.MenuRole.QuitRole, do=lambda window, _: window.close()),
    ],
    "&Edit": [
        Command(Tab, "undo", "&Undo", "Undo the last change", "Ctrl+Z", standard=_Standard.Undo,
                needs=lambda tab: tab.document.undo_stack.canUndo(), in_lessons=True,
                detail=lambda tab: tab.document.undo_stack.undoText(), do=partial(_undo_or_redo, is_undo=True)),
        Command(Tab, "redo", "&Redo", "Make that change again", "Ctrl+Shift+Z; Ctrl+Y", standard=_Standard.Redo,
                mac_keys="Ctrl+Shift+Z", needs=lambda tab: tab.document.undo_stack.canRedo(),
                detail=lambda tab: tab.document.undo_stack.redoText(), do=partial(_undo_or_redo, is_undo=False)),
        _SEPARATOR,
        Command(RUN, "settings", "&Settings", "The network, its data and its training", "Ctrl+,",
                do=lambda _, run: run.show_side("settings")),
        Command(RUN, "corpus", "&Data", "Edit the items, and choose which ones are unseen",
                do=lambda _, run: run.show_view("corpus")),
        Command(RUN, "edit-lesson", "&Lesson…", "Write or change this scenario's lesson",
                do=edit_lesson),
    ],
    "&Train": [
        Command(RUN, "train", "&Train or Pause", "Start or pause training", "F5; Ctrl+T",
                mac_keys="Ctrl+T; F5", do=lambda _, run: run.toggle_training()),
        Command(RUN, "epoch", "&One Epoch", "Train for one epoch", "F6",
                do=lambda _, run: run.document.train(1)),
        Command(RUN, "epochs", "T&rain for…", "Train for a number of epochs", "F7",
                do=lambda _, run: run.transport.train_some()),
        Command(RUN, "reset", "R&eset", "Go back to the untrained network", "F8",
                do=lambda _, run: run.document.reset()),
        _SEPARATOR,
        Command(RUN, "slower", "&Slower", "Train more slowly, down to a word at a time", "Ctrl+[",
                do=lambda _, run: run.transport.change_speed(-1)),
        Command(RUN, "faster", "&Faster", "Train faster, up to full speed", "Ctrl+]",
                do=lambda _, run: run.transport.change_speed(1)),
        _SEPARATOR,
        Command(RUN, "compare", "&Compare", "Set other networks, settings or runs beside this one", "Ctrl+K; Ctrl+R",
                in_lessons=True, do=lambda _, run: run.compare()),
        Command(ANYWHERE, "challenges", "Every Network Against Every C&hallenge", "Measure them all on this computer",
                in_lessons=True, do=open_challenges),
    ],
    "&View": [
        {"&Go": _GO},
        Command(RUN, "present", "&Present", "Show this view full screen, as a slide", "F11; Ctrl+P",
                mac_keys="Ctrl+P", in_lessons=True,
                do=present),
        _SEPARATOR,
        Command(ANYWHERE, "side", "&Left Panel", "Show or fold the left panel", "F9", mac_keys="Ctrl+Alt+1",
                is_checked=lambda window: window.shows_side(),
                do=lambda window, _: window.toggle_side()),
        Command(ANYWHERE, "dark", "&Dark Theme", "Use light text on a dark background", "Ctrl+Shift+D",
                is_checked=lambda _: look().name == "dark", do=lambda window, _: window.choose_look(look().opposite)),
        Command(ANYWHERE, "zoom-in", "Zoom &In", "Larger text", "Ctrl++; Ctrl+=",
                standard=_Standard.ZoomIn, do=lambda window, _: window.choose_look(zoom_steps=1)),
        Command(ANYWHERE, "zoom-out", "Zoom &Out", "Smaller text", "Ctrl+-",
                standard=_Standard.ZoomOut, do=lambda window, _: window.choose_look(zoom_steps=-1)),
        Command(ANYWHERE, "reset-layout", "&Reset Layout", "Go back to the first layout, theme and text size", "Ctrl+0",
                do=lambda window, _: window.reset_layout()),
    ],
    "&Lecture": [
        Command(LECTURE, "add-words", "Add a Scene of &Words", "Add a scene of a title and a few lines", "Ctrl+M",
                mac_keys="Ctrl+Shift+N", do=add_words),
        Command(LECTURE, "bring-slides", "&Bring In Slides…", "Bring in a PDF of your slides, or a newer version of it",
                do=lambda _, editor: editor.bring_in()),
        _SEPARATOR,
        Command(LECTURE, "open-scene", "&Open This Scene as a Run", "In a new tab, at the scene's epoch, item and view",
                needs=_shows_run, do=open_scene),
        Command(LECTURE, "update-scene", "&Update This Scene", "Use the last run's picture, and keep the words",
                needs=_shows_run, do=update_scene),
        Command(LECTURE, "scene-up", "Move Scene &Earlier", "Move this scene earlier", "Ctrl+Up",
                mac_keys="Ctrl+Alt+Up", needs=lambda editor: editor.document.number > 0,
                do=lambda _, editor: editor.document.move(editor.document.number - 1)),
        Command(LECTURE, "scene-down", "Move Scene &Later", "Move this scene later", "Ctrl+Down",
                needs=lambda editor: editor.document.number + 1 < len(editor.document.lecture.scenes),
                mac_keys="Ctrl+Alt+Down", do=lambda _, editor: editor.document.move(editor.document.number + 1)),
        Command(LECTURE, "delete-scene", "&Delete Scene", "Delete this scene",
                needs=_has_scene, do=lambda _, editor: editor.document.delete()),
        _SEPARATOR,
        Command(LECTURE, "give", "&Give the Lecture", "Give the lecture, from its start or from where it stopped", "F5",
                needs=_has_scene, do=give),
        Command(LECTURE, "give-from-here", "Give It &from This Scene", "Give the lecture, from this scene", "Shift+F5",
                needs=_has_scene, do=partial(give, from_here=True)),
    ],
    "&Help": [
        Command(ANYWHERE, "glossary", "&Glossary", "What the terms mean", "F1",
                standard=_Standard.HelpContents, do=lambda window, _: _show_help(window, "Glossary", "glossary.md")),
        Command(ANYWHERE, "keys", "&Keys", "Every keyboard shortcut",
                do=lambda window, _: _show_text(window, "Keys", keys_page())),
        Command(RUN, "background", "About This &Experiment", "Its source, and what is our reconstruction",
                do=_show_background),
        Command(ANYWHERE, "about", "&About raamsim", "The version, and the papers", role=QAction.MenuRole.AboutRole,
                do=lambda window, _: _show_help(window, "About raamsim", "about.md")),
    ],
}
# fmt: on
COMMANDS = [entry for entries in (*MENUS.values(), _SHARE, _GO) for entry in entries if isinstance(entry, Command)]
# Of the commands that share a name, the first has the keys.
COMMAND_KEYS = {command.name: command.shortcut for command in COMMANDS if command.keys}


def keys_page(platforms: dict[str, bool] | None = None) -> str:
    """Return every key, as tables in Markdown. `platforms` is as for `keys_tables`."""
    keyed = [(command, COMMAND_KEYS[command.name]) for command in COMMANDS if command.name in COMMAND_KEYS]
    for_runs = {each.tip.format(noun="run"): keys for each, keys in keyed if each.tab is not LECTURE}
    for_lectures = {each.tip.format(noun="lecture"): keys for each, keys in keyed if each.tab in (Tab, LECTURE)}
    return keys_tables(for_runs, for_lectures, platforms)
