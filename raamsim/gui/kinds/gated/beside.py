"""The view of a gated network beneath a RAAM with the same data, which shows what stayed and what changed."""

from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QHideEvent

from raamsim.analysis.answers import Answer, answer
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import Frame
from raamsim.gui.drawing.painter import SMALL, FigurePainter, band, cut
from raamsim.gui.panels.panel import DrawnView, Table
from raamsim.gui.views.scores import headline_score
from raamsim.gui.views.unrolled.picture import PicturePainter, camera_for, fitted
from raamsim.gui.views.unrolled.view import picture_of, without_runaway
from raamsim.gui.widgets.controls import button
from raamsim.models.common.network import Network
from raamsim.models.common.trace import Trace
from raamsim.runs.runfile import Notebook, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.scenario.new import as_usual_network

_STAYED = "Both networks use one encoder many times, to pack a sentence into one pattern"
_DESCRIPTIONS = (
    (
        "A RAAM, 1991",
        "Fixed, arbitrary word codes. It takes the last word off first, and learns to give its input back too.",
    ),
    (
        "A gated network, 2014",
        "Learned codes, and gates. It gives the first word first, and takes each word back as its next input.",
    ),
)
_SIDE_LINES = 13
# Two pictures share the room, so they may be smaller than one would be before it is cropped.
_SHRINKING = 0.72


class _ShownNetwork(NamedTuple):
    """One of the two networks, with its answer to the current item."""

    document: Document
    network: Network
    given: Answer
    trace: Trace
    score: str


class BesideView(DrawnView):
    """Draws the current item unrolled twice: through a RAAM that it trains itself, and through the gated network."""

    key, title = "beside", "Beside a RAAM"
    tab = "Results"
    needs = 44, 20
    tip = "How does this network differ from a RAAM? Both get the same item, data and test."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.raam: Document | None = None
        self._made_for: object = None
        self._problem = ""
        self._halves: list[_ShownNetwork] = []
        self.train_button = button("Train the RAAM", "With the defaults for imported data", self._toggle_training)
        self.arrange(self.canvas, self.train_button, None)

    def rebuild(self) -> None:
        if self._made_for is self.document.network.dataset:
            return
        self._made_for = self.document.network.dataset
        if self.raam:
            self.raam.close()
        self.raam, self._problem, self._halves = None, "", []
        try:
            scenario = as_usual_network(self.document.scenario, self.document.network)
            self.raam = Document(Saved(Snapshot.untrained(scenario), Notebook()))
        except UserError as error:
            self._problem = f"No RAAM can be made for this data: {error}"
            return
        self.raam.setParent(self)
        self.raam.weights_changed.connect(self.invalidate)

    @property
    def second_run(self) -> Snapshot | None:
        return self.raam.snapshot if self.raam and self.raam.snapshot.is_trained else None

    def show_second_run(self, snapshot: Snapshot) -> None:
        """Take a RAAM that was trained earlier, if it has the same items, split and routes as the one here."""
        if self.raam and _task_of(snapshot.network) == _task_of(self.raam.network):
            self.raam.take_on(snapshot)

    def refresh(self) -> None:
        self.train_button.setEnabled(self.raam is not None)
        if self.raam is None:
            return
        self.train_button.setText("Pause the RAAM" if self.raam.is_training else "Train the RAAM")
        self._halves = [self._half_of(document) for document in (self.raam, self.document)]

    def _half_of(self, document: Document) -> _ShownNetwork:
        network, current = document.network, self.document.current
        ends = current.route.source, current.route.target
        query = current._replace(route=next(own for own in network.routes if (own.source, own.target) == ends))
        score = headline_score(document)
        for half in self._halves:
            if half.network is network and half.given.query == query:  # Mostly, only one of the two is training.
                return half._replace(score=score)
        given = answer(network, query)
        return _ShownNetwork(document, network, given, without_runaway(document.trace_of(query)), score)

    def frame(self) -> Frame:
        return Frame(empty=self._problem) if self._problem else Frame(_STAYED)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em = painter.em
        for at, (document, _, _, trace, score) in enumerate(self._halves):
            half = band(rect, at * rect.height() / 2, rect.height() / 2 - em * 0.3)
            side = cut(half, right=half.width() - em * _SIDE_LINES)
            view = cut(half, left=side.width() + em * 0.5)
            picture = picture_of(painter, view, document, trace, is_compact=True)
            least = em * _SHRINKING
            with fitted(painter, view, picture.bounds, least, may_crop=not self.is_exporting) as place:
                camera = camera_for(picture.bounds, place, least, picture.middle)
                PicturePainter(painter, picture, camera, place, {}).draw()
            title, description = _DESCRIPTIONS[at]
            used = painter.paragraph(side, title, bold=True) + em * 0.2
            used += painter.paragraph(cut(side, top=used), description, size=SMALL) + em * 0.3
            painter.paragraph(cut(side, top=used), score, colour=painter.theme.accent, bold=True)

    def data(self) -> Table:
        yield ["network", "output", "score"]
        yield from (
            [title, half.given.text, half.score] for (title, _), half in zip(_DESCRIPTIONS, self._halves, strict=False)
        )

    def hideEvent(self, event: QHideEvent) -> None:
        if self.raam:
            self.raam.pause()
            self.raam.scoring.close()

    def _toggle_training(self) -> None:
        if self.raam and self.raam.is_training:
            self.raam.pause()
        elif self.raam:
            self.raam.train()


def _task_of(network: Network) -> object:
    """Return what two networks must share for one to stand in for the other."""
    ends = {(route.source, route.target) for route in network.routes}
    return network.spec.kind, ends, network.dataset.structures, network.dataset.held_out.tolist()
