"""The forms that edit a scene: its words, and what its picture shows."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from raamsim.data.text import legible
from raamsim.gui.kinds.registry import VIEWS, views_for
from raamsim.gui.lectures.document import LectureDocument
from raamsim.gui.lectures.slide import compares
from raamsim.gui.views.stepping import SteppingView
from raamsim.gui.widgets.controls import (
    Choice,
    Option,
    Stretched,
    boxed,
    check,
    column,
    describe,
    label,
    row,
    set_quietly,
    set_tone,
    spin,
)
from raamsim.gui.widgets.keys import SHARES_UNDO
from raamsim.lectures.lecture import END, MOST_CAPTION, MOST_LINES, MOST_NOTES, MOST_TITLE, Scene, SceneView
from raamsim.models.common.settings import MAX_EPOCHS
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.jsonfile import built_in

_LIMITS = {
    "title": MOST_TITLE,
    "question": MOST_TITLE,
    "lines": MOST_LINES,
    "caption": MOST_CAPTION,
    "notes": MOST_NOTES,
}
_PROMPTS = {
    "title": "The scene's heading",
    "question": "Shown instead of the title and the caption, until Next has brought the answer",
    "lines": "A few lines under the title. *Stars* give emphasis. Two or more lines with “ | ” make a table.",
    "caption": "If this is empty, a view shows its own. {{epoch}} or {{test.translate}} gives a live number.",
    "notes": "Private: only your own screen shows these",
}


class _Paragraphs(QPlainTextEdit):
    """A text box of several lines, with the few methods of a QLineEdit that the form uses."""

    def __init__(self, lines: int) -> None:
        super().__init__(tabChangesFocus=True, undoRedoEnabled=False)
        self._lines = lines

    def sizeHint(self) -> QSize:
        return QSize(100, (self.fontMetrics().lineSpacing() + 1) * self._lines + 14)

    def minimumSizeHint(self) -> QSize:
        return QSize(60, self.fontMetrics().lineSpacing() + 12)

    def text(self) -> str:
        return self.toPlainText()

    def setText(self, text: str) -> None:
        self.setPlainText(text)

    def cursorPosition(self) -> int:
        return self.textCursor().position()

    def setCursorPosition(self, position: int) -> None:
        cursor = QTextCursor(self.document())
        cursor.setPosition(min(max(position, 0), self.document().characterCount() - 1))
        self.setTextCursor(cursor)


class WordsForm(QWidget):
    """The fields for a scene's words. Each letter changes the lecture at once, so a save never misses any."""

    def __init__(self, document: LectureDocument) -> None:
        super().__init__()
        self.document = document
        self.fields: dict[str, QLineEdit | _Paragraphs] = {
            "title": QLineEdit(),
            "question": QLineEdit(),
            "lines": _Paragraphs(4),
            "caption": _Paragraphs(2),
            "notes": _Paragraphs(3),
        }
        self._form = QFormLayout()
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.setLabelAlignment(Qt.AlignmentFlag.AlignRight)
        for name, field in self.fields.items():
            describe(field, name.capitalize(), _PROMPTS[name])
            field.setPlaceholderText(_PROMPTS[name])
            field.setProperty(SHARES_UNDO, True)
            field.textChanged.connect(partial(self._write, name))
            self._form.addRow(label(name.capitalize()), field)
        self.fields["caption"].setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.hint = label(wrap=True)
        tip = "The scene opens with its title, and each press of Next adds a line"
        self.reveals = check("Next shows one line at a time", tip, self._choose_revealing)
        footer = row(self.reveals, Stretched(self.hint))
        self.setLayout(column(self._form, footer))
        document.changed.connect(self._follow)
        self._follow()

    def start_title(self) -> None:
        self.fields["title"].setFocus()
        self.fields["title"].selectAll()

    def _follow(self) -> None:
        scene = self.document.scene or Scene()
        self.setEnabled(self.document.scene is not None)
        unused = "lines" if scene.run else "question"
        self.reveals.setVisible(not (scene.run or scene.page))
        self.reveals.setChecked(scene.reveals)
        for name, field in self.fields.items():
            # A page has its own words, so it takes only notes.
            self._form.setRowVisible(field, name != unused and (name == "notes" or not scene.page))
            if legible(field.text()) != getattr(scene, name):
                self._show_text(name, getattr(scene, name))
        set_tone(self.hint, "", "")

    def _choose_revealing(self) -> None:
        self.document.change("Change revealing", reveals=self.reveals.isChecked())

    def _show_text(self, name: str, text: str) -> None:
        """Replace a field's text. The cursor keeps its distance from the end, so it stays at the change."""
        field = self.fields[name]
        from_end = len(field.text()) - field.cursorPosition()
        with QSignalBlocker(field):
            field.setText(text)
            field.setCursorPosition(len(text) - from_end if field.hasFocus() else 0)

    def _write(self, name: str, *_: object) -> None:
        text, scene = self.fields[name].text(), self.document.scene
        if scene is None:
            return
        if len(text) <= _LIMITS[name]:
            self.document.write(name, text)
            return
        self._show_text(name, getattr(scene, name))
        refusal = f"That would be {len(text):,} characters. The {name} may have {_LIMITS[name]:,} at most."
        set_tone(self.hint, refusal, "notice")


_NOTHING, _EPOCH = Option("nothing", "nothing"), Option("epoch", "epoch")
_EXAMPLES = [
    Option("", "the item that you chose"),
    Option("unseen-right", "unseen, and right"),
    Option("unseen-wrong", "unseen, and wrong"),
    Option("trained-right", "trained on, and right"),
    Option("trained-wrong", "trained on, and wrong"),
]
_FIRST_STRETCH = 10  # Epochs, until the user says how many.


def has_steps(views: list[SceneView]) -> bool:
    """Say whether any of these views changes as Next goes through an item's steps."""
    kinds = [VIEWS[shown.view] for shown in views if shown.view in VIEWS]
    return any(kind.follows_steps or issubclass(kind, SteppingView) for kind in kinds)


class PictureForm(QWidget):
    """The controls for a scene's views, and for what Next does in it."""

    def __init__(self, document: LectureDocument) -> None:
        super().__init__()
        self.document = document
        self.about = label(tone="muted", wrap=True)
        self.first = Choice("View", self._choose_views, tip="What the scene shows")
        self.second = Choice("Second view", self._choose_views, tip="Another view of the same run, beside the first")
        tip = "A rule can choose the item, so that it suits your words however the training turns out"
        self.example = Choice("Example", self._choose_example, _EXAMPLES, tip)
        tip = "Each press of Next shows one more step of the item"
        self.walks = check("Next goes through the steps", tip, self._choose_walking)
        tip = "After any steps, Next trains the run while the audience watches"
        self.training = Choice("Next trains to", self._choose_training, [_NOTHING, _EPOCH, Option(END, "the end")], tip)
        self.epoch = spin("Last epoch", 1, MAX_EPOCHS, 1, self._choose_training)
        self.warning = label(tone="notice", wrap=True)
        for box in (self.first, self.second, self.example):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        views = column(label("Picture", "heading"), self.about, self.first, "Second view", self.second)
        self._training_form = boxed(column("Next trains to", row(self.training, self.epoch), self.warning))
        self.comparing = label("Next trains the comparison.", wrap=True)
        self.setLayout(column(views, "Example", self.example, " ", self.walks, self.comparing, self._training_form))
        self._shown: object = None
        document.changed.connect(self.follow)

    def follow(self) -> None:
        """Show the chosen scene. Call this also when its run has been trained."""
        scene, lecture = self.document.scene, self.document.lecture
        if not (scene and scene.run):
            return
        # The run as the scene starts or, until that is trained, as the lecture holds it.
        prepared = self.document.preparation.ready(lecture.start_of(scene))
        start = prepared.snapshot if prepared else lecture.runs.get(scene.run)
        wanted = scene.run, scene.views, scene.example, scene.walks, scene.train_to, id(start)
        if wanted == self._shown:
            return
        self._shown = wanted
        scenario = start.scenario if start else built_in(scene.run)
        options = [Option(key, kind.title) for key, kind in views_for(scenario).items()]
        self.first.offer(options)
        self.second.offer([Option("", "none"), *options])
        keys = [*(shown.view for shown in scene.views), ""]
        self.first.setCurrentIndex(self.first.findData(keys[0]))
        self.second.setCurrentIndex(self.second.findData(keys[1]))
        self.example.setCurrentIndex(self.example.findData(scene.example))
        self.walks.setChecked(scene.walks)
        self.walks.setEnabled(scene.walks or has_steps(scene.views))
        self.about.setText(f"Run “{scene.run}”\n" + (f"at epoch {start.position.epoch:,}" if start else "in training"))
        self.comparing.setVisible(compares(scene))
        # A second view, beside the comparison, may show the scene's own run as it trains.
        self._training_form.setVisible(not compares(scene) or len(scene.views) > 1 or scene.train_to is not None)
        self._show_training(scene, start)

    def _show_training(self, scene: Scene, start: Snapshot | None) -> None:
        last, now = scene.train_to, start.position.epoch if start else 0
        key = _EPOCH.key if isinstance(last, int) else last or _NOTHING.key
        self.training.setCurrentIndex(self.training.findData(key))
        self.epoch.setVisible(isinstance(last, int))
        set_quietly(self.epoch, last if isinstance(last, int) else now + _FIRST_STRETCH)
        self.warning.setText("The run is that far already. Choose “the end” to train it from the start.")
        self.warning.setVisible(isinstance(last, int) and last <= now)

    def _choose_views(self) -> None:
        scene = self.document.scene
        assert scene
        views = []
        for at, box in enumerate((self.first, self.second)):
            is_kept = at < len(scene.views) and (box.currentIndex() < 0 or scene.views[at].view == box.chosen.key)
            if is_kept:
                views.append(scene.views[at])
            elif box.chosen.key:
                views.append(SceneView(view=box.chosen.key))
        self.document.change("Change view", views=views, walks=scene.walks and has_steps(views))

    def _choose_example(self) -> None:
        self.document.change("Change example", example=self.example.chosen.key)

    def _choose_walking(self) -> None:
        self.document.change("Change steps", walks=self.walks.isChecked())

    def _choose_training(self) -> None:
        lasts = {_NOTHING.key: None, _EPOCH.key: self.epoch.value(), END: END}
        self.document.change("Change training", train_to=lasts[self.training.chosen.key])
