"""The controls for a scene that shows a run: its views, and what Next does in it."""

from PySide6.QtWidgets import QComboBox, QWidget

from raamsim.gui.kinds.registry import VIEWS, views_for
from raamsim.gui.lectures.document import LectureDocument
from raamsim.gui.views.stepper import StepView
from raamsim.gui.views.unrolled.view import UnrolledView
from raamsim.gui.widgets.controls import Choice, Option, check, column, label, row, set_quietly, spin
from raamsim.lectures.schema import END, Scene, Shown
from raamsim.models.common.settings import MAX_EPOCHS
from raamsim.runs.opening import built_in
from raamsim.runs.snapshot import Snapshot

_NOTHING, _EPOCH = Option("nothing", "nothing"), Option("epoch", "epoch")
_FIRST_STRETCH = 10  # Epochs, until the user says how many.


def has_steps(views: list[Shown]) -> bool:
    """Whether Next would change anything by going through an item's steps."""
    kinds = [VIEWS[shown.view] for shown in views if shown.view in VIEWS]
    return any(kind.follows_steps or kind in (UnrolledView, StepView) for kind in kinds)


class PictureForm(QWidget):
    def __init__(self, document: LectureDocument) -> None:
        super().__init__()
        self.document = document
        self.about = label(tone="muted", wrap=True)
        self.first = Choice("View", self._choose_views, tip="What the scene shows")
        self.second = Choice("Second view", self._choose_views, tip="Another view of the same run, beside the first")
        tip = "Each press of Next shows one more step of the item"
        self.walks = check("Next goes through the steps", tip, self._choose_walking)
        tip = "After any steps, Next trains the run while the audience watches"
        self.training = Choice("Next trains to", self._choose_training, [_NOTHING, _EPOCH, Option(END, "the end")], tip)
        self.epoch = spin("Last epoch", 1, MAX_EPOCHS, 1, self._choose_training)
        self.warning = label(tone="notice", wrap=True)
        for box in (self.first, self.second):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        views = column(label("Picture", "heading"), self.about, self.first, "Second view", self.second)
        training = row(self.training, self.epoch)
        self.setLayout(column(views, " ", self.walks, "Next trains to", training, self.warning))
        self._shown: object = None
        document.changed.connect(self.follow)

    def follow(self) -> None:
        """Call it too when the scene's run has been trained."""
        scene, start = self.document.scene, self._start()
        if not (scene and scene.run):
            return
        wanted = scene.run, scene.views, scene.walks, scene.train_to, id(start)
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
        self.walks.setChecked(scene.walks)
        self.walks.setEnabled(scene.walks or has_steps(scene.views))
        self.about.setText(f"Run “{scene.run}”\n" + (f"at epoch {start.position.epoch:,}" if start else "in training"))
        self._show_training(scene, start)

    def _start(self) -> Snapshot | None:
        """The run where the scene starts or, until that is trained, as the lecture holds it."""
        scene = self.document.scene
        if not (scene and scene.run):
            return None
        prepared = self.document.preparation.ready(self.document.lecture.start_of(scene))
        return prepared.snapshot if prepared else self.document.lecture.runs.get(scene.run)

    def _show_training(self, scene: Scene, start: Snapshot | None) -> None:
        last, now = scene.train_to, start.position.epoch if start else 0
        key = _EPOCH.key if isinstance(last, int) else last or _NOTHING.key
        self.training.setCurrentIndex(self.training.findData(key))
        self.epoch.setVisible(isinstance(last, int))
        set_quietly(self.epoch, last if isinstance(last, int) else now + _FIRST_STRETCH)
        self.warning.setText("The run is that far already. Choose “the end” to train it from the start.")
        self.warning.setVisible(isinstance(last, int) and last <= now)

    def _change(self, title: str, **changes: object) -> None:
        if scene := self.document.scene:
            self.document.replace(title, scene.replace(**changes))

    def _choose_views(self) -> None:
        scene = self.document.scene
        assert scene
        views = []
        for at, box in enumerate((self.first, self.second)):
            is_kept = at < len(scene.views) and (box.currentIndex() < 0 or scene.views[at].view == box.chosen.key)
            if is_kept:
                views.append(scene.views[at])
            elif box.chosen.key:
                views.append(Shown(view=box.chosen.key))
        self._change("Change view", views=views, walks=scene.walks and has_steps(views))

    def _choose_walking(self) -> None:
        self._change("Change steps", walks=self.walks.isChecked())

    def _choose_training(self) -> None:
        lasts = {_NOTHING.key: None, _EPOCH.key: self.epoch.value(), END: END}
        self._change("Change training", train_to=lasts[self.training.chosen.key])
