"""Someone at the window, who answers its questions at random and counts what was really reached."""

import random
import time
from collections import Counter

from helpers import runs_in
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QMessageBox, QProgressBar
from shiboken6 import isValid
from strangers.hands import Hands, lineage, within_reach

from raamsim.gui.shell import application

ODD_TEXTS = "", " ", "((", "(a b)", "<b>&", "=1+1", "0.5", "1", "2, 3", "ñandú", "a b;c d\ne f;g h", "similar", "m#0"
ODD_TEXTS += "x " * 70, "{{epoch}}", "{{stack: train.autoassociate}}", "a | b", "*a* **b", "S -> S S | 'a'"
DATA_FILES = {
    "pairs.csv": "english,spanish\nthe dog runs,el perro corre\nthe cat eats,el gato come\na cat runs,un gato corre",
    "sentences.txt": "the dog runs\nthe cat sleeps\na dog sleeps\na cat runs",
    "trees.ptb": "(S (NP the dog) (VP runs fast))\n(S (NP a cat) (VP sleeps well))",
    "rules.cfg": "S -> N V => V N\nN -> 'dog' => 'canis' | 'cat' => 'felis'\nV -> 'runs' => 'currit' | 'is' => 'est'",
    "empty.txt": "",
}


class Stranger:
    def __init__(self, folder, seed):
        self.folder, self.chance = folder, random.Random(seed)
        self.hands = Hands(self.chance, self.text)
        self.reached = Counter()
        self._dialogs_in_hand = []
        self._is_present = True
        folder.mkdir()
        for name, content in DATA_FILES.items():
            (folder / name).write_text(content, encoding="utf-8")
        self.launch()

    @property
    def tabs(self):
        return self.window.tabs

    def launch(self):
        self.window = application.open_window(None)
        self.window.showNormal()
        self.window.resize(1280, 720)

    def leave(self):
        self._is_present = False
        self.window.shut_down()
        self.window.deleteLater()

    def look(self):
        """Let the window catch up, and note what is going on in it."""
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if menu := QApplication.activePopupWidget():
            menu.close()
            if menu.actions():
                self.hands.choose_from(menu)
        training = {document.scenario.network.kind for document in runs_in(self.tabs) if document.is_training}
        self.reached.update(f"training {kind}" for kind in training)
        self.reached["training"] += bool(training)

    def wait(self, seconds, until=lambda: False):
        end = time.monotonic() + seconds
        while time.monotonic() < end and not until():
            QApplication.processEvents()
            time.sleep(0.005)

    def touch_something_in(self, area):
        """It is counted under the class of everything that it lies in."""
        if widgets := within_reach(area):
            widget = self.chance.choice(widgets)
            self.reached.update({type(each).__name__ for each in lineage(widget)})
            self.hands.touch(widget)

    def text(self):
        documents = runs_in(self.tabs)
        if not documents or self.chance.random() < 0.35:
            return self.chance.choice(ODD_TEXTS)
        document = self.tabs.workspace.document if self.tabs.workspace else self.chance.choice(documents)
        corpus = document.network.dataset.corpus
        a, b, c = (self.chance.choice(corpus.rows)[self.chance.randrange(len(corpus.columns))] for _ in range(3))
        return self.chance.choice([a, a, f"{a} {b}", f"similar {a}", f"{a} - {b} + {c}", a[:-2], a.split(" ")[0]])

    def watch_for_dialogs(self):
        """A new timer each time, as a dialog may open another, and Qt doesn't enter one timer's slot twice."""
        if self._is_present:
            QTimer.singleShot(3, self.watch_for_dialogs)
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QDialog) and dialog not in self._dialogs_in_hand:
            self._dialogs_in_hand.append(dialog)
            try:
                self._answer(dialog)
            finally:
                self._dialogs_in_hand.remove(dialog)
                if is_open(dialog):
                    dialog.done(0)

    def _answer(self, dialog):
        if isinstance(dialog, QMessageBox):
            self.chance.choice(dialog.buttons()[:1] + dialog.buttons()).click()
            return
        if dialog.findChild(QProgressBar):
            self.reached[type(dialog).__name__] += 1
            self.wait(self.chance.choice([0.05, 3, 3]), lambda: not is_open(dialog))
            return
        for _ in range(self.chance.randint(1, 12)):
            if is_open(dialog):
                self.touch_something_in(dialog)
                QApplication.processEvents()
        if is_open(dialog) and (buttons := dialog.findChild(QDialogButtonBox)):
            choices = QDialogButtonBox.StandardButton
            buttons.button(choices.Ok if self.chance.random() < 0.8 else choices.Cancel).click()

    def file_to_save(self, _parent, _title, _name, kinds):
        return self.folder / f"año {self.chance.randrange(3)}{self.chance.choice(list(kinds))}"

    def file_to_open(self, *_):
        return self.chance.choice([None, *sorted(self.folder.iterdir())])


def is_open(widget):
    return isValid(widget) and widget.isVisible()
