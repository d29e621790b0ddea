"""The page that sets every network against every challenge, as measured on this computer."""

import threading
from functools import partial
from statistics import fmean
from typing import ClassVar

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QWidget

from raamsim.data.text import counted, percent
from raamsim.gui.documents.jobs import Job
from raamsim.gui.drawing.frame import Entry, Frame, draw_frame
from raamsim.gui.drawing.painter import LEFT, SMALL, Canvas, FigurePainter, band, cut
from raamsim.gui.views.compare import findings
from raamsim.gui.widgets.controls import Stretched, button, column, row, spin
from raamsim.models.registry import TITLES
from raamsim.runs.runfile import Notebook, Saved, open_any
from raamsim.runs.snapshot import Snapshot
from raamsim.runs.sweeps import Sweep
from raamsim.runs.variants import NETWORK
from raamsim.scenario import catalogue
from raamsim.scenario.networks import networks_for

_NOTE = "The share of unseen items that are right. These networks are tiny, so this says nothing about large ones."


class ChallengesPage(QWidget):
    """Has a column for each challenge, and a row for each network that can do any of them."""

    title: ClassVar[str] = "Every network against every challenge"
    chosen = Signal(object)  # A challenge to open, with its results.

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle(self.title)
        self.challenges = [open_any(name).snapshot for name in catalogue.challenges()]
        self._networks = [networks_for(challenge.scenario) for challenge in self.challenges]
        titles = {name: title for networks in self._networks for name, title in networks.items()}
        self._rows = {name: titles[name] for name in TITLES if name in titles} | titles
        self.sweeps: list[Sweep] = []  # One for each challenge that has begun.
        self._problem = ""
        self.figure = Canvas(self.title, self._draw)
        self.figure.needs = 46, 26
        self.job = Job(self)
        self.job.ticked.connect(self.figure.update)
        self.job.done.connect(lambda _: self._end())
        self.job.refused.connect(self._end)
        self.seeds = spin("Seeds", 1, 100, 1)
        self.train_button = button("Train", "Train every network on every challenge", self.toggle_training, "primary")
        self.setLayout(column(row(self.train_button, "Seeds", self.seeds, None), Stretched(self.figure), margin=8))

    def toggle_training(self) -> None:
        if self.job.is_running:
            self.job.cancel()
            self._end()
        else:
            self.sweeps, self._problem = [], ""
            self.job.start(partial(self._train, self.sweeps, self.seeds.value()))
            self.train_button.setText("Stop")

    def closeEvent(self, event: QCloseEvent) -> None:
        self.job.close()

    def _train(self, sweeps: list[Sweep], seeds: int, stop: threading.Event) -> None:
        for challenge, networks in zip(self.challenges, self._networks, strict=True):
            if not stop.is_set():
                scenario, split = challenge.scenario, {"split_seed": challenge.scenario.settings.split_seed}
                sweeps.append(Sweep(scenario, range(1, seeds + 1), {NETWORK: list(networks)}, split, is_watched=True))
                sweeps[-1].train(stop)

    def _end(self, problem: str = "") -> None:
        self._problem = problem
        self.train_button.setText("Train")
        self.figure.update()

    def _open(self, at: int, _: QPointF) -> None:
        kept = [sweep.results.as_saved() for sweep in self.sweeps[at : at + 1] if sweep.results.finished]
        self.chosen.emit(Saved(Snapshot.untrained(self.challenges[at].scenario), Notebook(sweeps=kept)))

    def _draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em, theme = painter.em, painter.theme
        seeds = max((run.scenario.settings.seed for sweep in self.sweeps for run in sweep.runs), default=0)
        measured = f" Measured on this computer, with {counted(seeds, 'seed')}." if seeds else ""
        advantages = [findings.ADVANTAGES[name] for name in self._rows if name in findings.ADVANTAGES]
        key = [Entry("|", theme.ink, "baseline"), Entry("", theme.muted, "A blank: it can't do that task.")]
        frame = Frame(self.title, _NOTE + measured, warning=" ".join([self._problem, *advantages]).strip(), key=key)
        rect = draw_frame(painter, rect, frame)
        left = max((painter.width(title, bold=True) for title in self._rows.values()), default=0) + em
        table = cut(rect, left=left, top=em * 3)
        width, height = table.width() / max(len(self.challenges), 1), table.height() / max(len(self._rows), 1)
        for place, (name, title) in enumerate(self._rows.items()):
            line = band(cut(rect, top=em * 3), place * height, height)
            painter.box(band(line, 0, 1), theme.rule)
            painter.text(band(line, em * 0.2, em * 1.3), title, LEFT, findings.network_colour(name), bold=True)
        for at, challenge in enumerate(self.challenges):
            strip = QRectF(table.left() + at * width, rect.top(), width - em, rect.height())
            painter.draw_fitted(band(strip, em * 0.4, em * 2.4), challenge.scenario.title, bold=True)
            painter.spot(strip, lambda _: "Click to open this challenge.", partial(self._open, at))
            for place, name in enumerate(self._rows):
                if name in self._networks[at]:
                    self._draw_cell(painter, band(strip, em * 3.2 + place * height, height), at, name)

    def _draw_cell(self, painter: FigurePainter, cell: QRectF, at: int, name: str) -> None:
        em, score = painter.em, f"test.{self.challenges[at].network.main_task.score_name}"
        outcomes = self.sweeps[at].results.outcomes if at < len(self.sweeps) else []
        one = findings.Contender(name, findings.network_colour(name), [run for run in outcomes if run[NETWORK] == name])
        line, bar = band(cell, 0, em * 1.3), band(cell, em * 1.35, em * 0.45)
        painter.box(bar, painter.theme.window)
        if not (shares := one.shares(score)):
            done = max((run["curve"][-1][0] for run in one.runs if run.get("curve")), default=0)
            waiting = f"{percent(done)} through training" if done and self.job.is_running else "not measured yet"
            painter.note(line, next((run["status"] for run in one.runs if run["reason"]), waiting))
            return
        painter.text(line, findings.spread_text(shares), bold=True)
        painter.box(cut(bar, right=bar.width() * (1 - fmean(shares))), one.colour)
        if baselines := one.shares(score, "baseline"):
            mark = bar.left() + bar.width() * fmean(baselines)
            painter.box(QRectF(mark, bar.top() - 2, 2, bar.height() + 4), painter.theme.ink)
        if one.failures(score):
            learned = findings.spread_text(one.shares(findings.on_split("train", score)))
            painter.quote(band(cell, em * 1.9, em), f"training: {learned}", LEFT, painter.theme.weak, SMALL)
