"""Every command of the window, declared once: the menus, the toolbar and the list of keys come from here."""

from __future__ import annotations

from typing import NamedTuple


class Command(NamedTuple):
    """`needs` is "run" or "view" if there must be one to act on.

    `mac_keys` replace `keys` on a Mac, where Qt reads Ctrl as Command, Alt as Option and Meta as Control.
    `standard` names a QKeySequence.StandardKey, whose keys work too, and `role` a QAction.MenuRole.
    """

    name: str
    text: str
    tip: str
    keys: str = ""
    needs: str = ""
    icon: str = ""
    is_toggle: bool = False
    mac_keys: str = ""
    standard: str = ""
    role: str = "NoRole"
    ends_presenting: bool = False


# A string is a submenu that the window fills, and None a separator.
MENUS: dict[str, list[Command | str | None]] = {
    "&File": [
        Command("gallery", "&Gallery", "Choose a built-in experiment", "Ctrl+G", icon="home", ends_presenting=True),
        Command(
            "new",
            "&New Experiment…",
            "Choose a network, then paste your own data",
            "Ctrl+N",
            icon="new",
            standard="New",
            ends_presenting=True,
        ),
        Command(
            "open",
            "&Open…",
            "Open a saved run or a scenario file",
            "Ctrl+O",
            icon="open",
            standard="Open",
            ends_presenting=True,
        ),
        "Open &Recent",
        Command(
            "import",
            "&Import Data…",
            "Make an experiment from a file of data",
            "Ctrl+I",
            icon="import",
            ends_presenting=True,
        ),
        None,
        Command("save", "&Save", "Save this run", "Ctrl+S", "run", "save", standard="Save"),
        Command(
            "save-as",
            "Save &As…",
            "Save this run, or its scenario alone, under a new name",
            "Ctrl+Shift+S",
            "run",
            standard="SaveAs",
        ),
        Command(
            "duplicate",
            "&Duplicate Run",
            "Open a copy of this run, to change and compare",
            "Ctrl+D",
            "run",
            ends_presenting=True,
        ),
        None,
        Command(
            "export",
            "&Export View…",
            "Save this view as PNG, SVG or PDF, or its data as CSV or .xlsx",
            "Ctrl+E",
            "view",
            "export",
        ),
        "Export Another &View",
        Command(
            "report",
            "Export Re&port…",
            "One file to hand in, with answers, scores and figures",
            "Ctrl+Shift+E",
            "run",
            ends_presenting=True,
        ),
        None,
        Command("close", "&Close Run", "Close this run", "Ctrl+W", "run", standard="Close", ends_presenting=True),
        Command("quit", "&Quit", "Close raamsim", "Ctrl+Q", standard="Quit", role="QuitRole"),
    ],
    "&Edit": [
        Command("undo", "&Undo", "Take back the last change", "Ctrl+Z", "run", standard="Undo"),
        Command(
            "redo",
            "&Redo",
            "Make that change again",
            "Ctrl+Shift+Z; Ctrl+Y",
            "run",
            mac_keys="Ctrl+Shift+Z",
            standard="Redo",
        ),
        None,
        Command("copy-picture", "Copy View as &Picture", "Put this view on the clipboard", "Ctrl+Shift+C", "view"),
        Command(
            "copy-data",
            "Copy View's &Data",
            "Put this view's numbers on the clipboard, for a spreadsheet",
            needs="view",
        ),
        None,
        Command(
            "settings", "&Settings", "The network, its data and its training", "Ctrl+,", "run", ends_presenting=True
        ),
        Command("corpus", "&Corpus", "Edit the items and their split", needs="run", ends_presenting=True),
        Command("edit-lesson", "&Lesson…", "Write or change this scenario's lesson", needs="run", ends_presenting=True),
    ],
    "&Train": [
        Command(
            "train", "&Train or Pause", "Start or pause training", "F5; Ctrl+T", "run", "train", mac_keys="Ctrl+T; F5"
        ),
        Command("epoch", "One &Epoch", "Train for one epoch", "F6", "run", "epoch"),
        Command("epochs", "So &Many Epochs…", "Train for a number of epochs", "F7", "run", "epochs"),
        Command("reset", "&Reset", "Go back to the untrained network", "F8", "run", "reset"),
        None,
        Command("slower", "&Slower", "Train more slowly, down to a word at a time", "Ctrl+[", "run"),
        Command("faster", "&Faster", "Train faster, up to flat out", "Ctrl+]", "run"),
        None,
        Command(
            "sweep",
            "Replicate or S&weep…",
            "Train over many seeds, or the values of a setting",
            "Ctrl+R",
            "run",
            "sweep",
            ends_presenting=True,
        ),
        Command(
            "compare", "&Compare Runs", "Set two runs side by side", "Ctrl+K", "run", "compare", ends_presenting=True
        ),
    ],
    "&Go": [
        Command("console", "&Console", "Type an input", "Ctrl+L", "run"),
        Command(
            "next-item",
            "&Next Item",
            "Make the next item of the corpus the current one",
            "Ctrl+Down",
            "run",
            mac_keys="Ctrl+Alt+Down",
        ),
        Command(
            "previous-item",
            "&Previous Item",
            "Make the item before the current one",
            "Ctrl+Up",
            "run",
            mac_keys="Ctrl+Alt+Up",
        ),
        None,
        Command("forward", "Step &Forward", "The stepper's next cycle", "PgDown", "run", "forward"),
        Command("back", "Step &Back", "The stepper's cycle before", "PgUp", "run", "back"),
        None,
        Command(
            "lesson-next",
            "Lesson: Ne&xt",
            "The lesson's next step",
            "Alt+Right",
            "run",
            mac_keys="Ctrl+Alt+Right",
            ends_presenting=True,
        ),
        Command(
            "lesson-back",
            "Lesson: B&ack",
            "The lesson's step before",
            "Alt+Left",
            "run",
            mac_keys="Ctrl+Alt+Left",
            ends_presenting=True,
        ),
        None,
        Command("next-run", "Next &Run", "Switch to the next open run", "Ctrl+J"),
    ],
    "&View": [
        "&Show",
        Command(
            "window",
            "In Its Own &Window",
            "Show this view in a window for a second screen",
            "Ctrl+Shift+W",
            "view",
            "window",
            ends_presenting=True,
        ),
        Command(
            "present",
            "&Present",
            "Full screen, in large type; or stop presenting",
            "F11; Ctrl+P",
            "run",
            "present",
            mac_keys="Ctrl+P",
        ),
        None,
        Command(
            "side",
            "&Lesson and Settings",
            "Show or fold the left panel",
            "F9",
            is_toggle=True,
            mac_keys="Ctrl+Alt+1",
            ends_presenting=True,
        ),
        Command(
            "progress",
            "&Curves and Scores",
            "Show or fold the right panel",
            "F10",
            is_toggle=True,
            mac_keys="Ctrl+Alt+2",
            ends_presenting=True,
        ),
        Command("dark", "&Dark Theme", "Light on dark", "Ctrl+Shift+D", is_toggle=True),
        Command("zoom-in", "Zoom &In", "Larger text", "Ctrl++; Ctrl+=", standard="ZoomIn"),
        Command("zoom-out", "Zoom &Out", "Smaller text", "Ctrl+-", standard="ZoomOut"),
        Command(
            "reset-layout",
            "&Reset Layout",
            "The panels, theme and text size as they came",
            "Ctrl+0",
            ends_presenting=True,
        ),
    ],
    "&Help": [
        Command("glossary", "&Glossary", "What the terms mean", "F1", standard="HelpContents"),
        Command("keys", "&Keys", "Every keyboard shortcut"),
        Command("background", "About This &Experiment", "Its source, and what is our reconstruction", needs="run"),
        Command("about", "&About raamsim", "The version, and the papers", role="AboutRole"),
    ],
}
COMMANDS = {entry.name: entry for entries in MENUS.values() for entry in entries if isinstance(entry, Command)}
TOOLBAR = ["open", "save", "export", "window", "sweep", "compare", "present"]
