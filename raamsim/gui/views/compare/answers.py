"""One input, put to every contender of a comparison: their answers, each with its picture."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from raamsim.analysis.answers import Answer, answer, circumstance
from raamsim.analysis.scores import outcome
from raamsim.data.text import excerpt
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import Frame
from raamsim.gui.drawing.painter import LEFT, FigurePainter, band, cut
from raamsim.gui.panels.panel import DrawnView, View
from raamsim.gui.views.compare.findings import Contender
from raamsim.gui.views.unrolled.picture import PicturePainter, camera_for, fitted
from raamsim.gui.views.unrolled.view import picture_of, without_runaway
from raamsim.models.common.network import Network
from raamsim.models.common.specs import Route
from raamsim.runs.results import Report

PICTURES: list[type[View]] = []  # The kinds' registry fills this in. A later view replaces one that has its key.
_SHRINKING = 0.55  # The pictures share the room, so they may be smaller than one would be before it is cropped.
_LEAST_PICTURE_LINES = 3


class Respondent:
    """A trained contender, in a document of its own, with its answer to the last input that it was asked."""

    def __init__(self, contender: Contender, run: Report, document: Document) -> None:
        self.contender, self.run, self.document = contender, run, document
        self.given: Answer | None = None
        self.refusal = ""
        self.view: DrawnView | None = None  # Another picture than its steps, if one was chosen.

    def ask(self, text: str, like: Route, picture: str) -> None:
        network = self.document.network
        try:
            self.document.point_at(network.query(text, _route_like(network, like).name))
            self.given = answer(network, self.document.current)
        except UserError as error:
            self.given, self.refusal = None, str(error)
        wanted = pictures_for([self]).get(picture)
        if type(self.view) is not wanted:
            self.view = wanted(self.document) if wanted else None
        if self.view:
            self.view.complete()

    def close(self) -> None:
        self.view = None
        self.document.close()


def pictures_for(respondents: Sequence[Respondent]) -> dict[str, type[DrawnView]]:
    """Return the views that can be drawn in place of the steps, for any of these."""
    views = [view for view in PICTURES if any(view.suits(one.document.scenario) for one in respondents)]
    return {view.key: view for view in views if issubclass(view, DrawnView) and view.tab != "Steps"}


def answers_frame(respondents: Sequence[Respondent], text: str) -> Frame:
    answers = [one.given for one in respondents if one.given]
    judged = [given for given in answers if given.is_right is not None]
    count = f": {sum(bool(given.is_right) for given in judged)} of {len(respondents)} right" if judged else ""
    sentences = [f"A right answer is {excerpt(judged[0].should_be, 80)}."] if judged else []
    if len({circumstance(given) for given in answers}) == 1:
        sentences.append(circumstance(answers[0]))
    return Frame(f"Asked {excerpt(text, 80)}{count}", " ".join(sentences), keeps_headline=True)


def draw_answers(
    painter: FigurePainter, rect: QRectF, respondents: Sequence[Respondent], may_crop: bool, open_run: Callable[..., object]
) -> None:
    """Draw the answers one above another with their steps, or side by side with another picture."""
    em, count, is_across = painter.em, len(respondents), any(one.view for one in respondents)
    for at, one in enumerate(respondents):
        if is_across:
            room = QRectF(rect.left() + at * rect.width() / count, rect.top(), rect.width() / count - em, rect.height())
        else:
            room = band(rect, at * rect.height() / count, rect.height() / count - em * 0.3)
        line, name = band(room, 0, em * 1.3), one.contender.name
        painter.quote(line, name, LEFT, one.contender.colour, 1.1, bold=True)
        widest = max(painter.width(other.contender.name, 1.1, True) for other in respondents)
        line = line.translated(0, line.height()) if is_across else cut(line, left=min(widest + em, line.width() / 2))
        _draw_answer(painter, line, one)
        body = cut(room, top=line.bottom() - room.top())
        if one.view:
            one.view.canvas.resize(body.size().toSize())
            painter.qt.save()
            painter.qt.translate(body.topLeft())
            one.view.draw_on(painter.qt)
            painter.qt.restore()
        elif one.given and not is_across and body.height() > em * _LEAST_PICTURE_LINES:
            trace = without_runaway(one.document.current_trace)
            picture = picture_of(painter, body, one.document, trace, is_compact=True)
            with fitted(painter, body, picture.bounds, em * _SHRINKING, may_crop=may_crop) as place:
                camera = camera_for(picture.bounds, place, em * _SHRINKING, picture.middle)
                PicturePainter(painter, picture, camera, place, {}).draw()
        painter.spot(room, lambda _: "Click to open it as a run.", partial(_open, open_run, one.run))


class _Disagreement(NamedTuple):
    """They sort with the unseen inputs first, and then the shortest."""

    is_trained: bool
    length: int
    text: str


def disagreements(respondents: Sequence[Respondent], like: Route) -> list[str]:
    """Return the inputs of the items that some get right and others get wrong, the most telling first."""
    right: set[tuple[str, ...]] = set()
    wrong: list[tuple[tuple[str, ...], _Disagreement]] = []
    for one in respondents:
        for item, mistake in _marked(one.document.network, like):
            if mistake:
                wrong.append((item, mistake))
            else:
                right.add(item)
    return list(dict.fromkeys(found.text for found in sorted(found for item, found in wrong if item in right)))


def _marked(network: Network, like: Route) -> Iterator[tuple[tuple[str, ...], _Disagreement | None]]:
    """Yield each row's cells and, if the network gets it wrong, the input at which it does."""
    route = _route_like(network, like)
    marked, unseen, items = outcome(network, route), network.task(route).unseen, list(network.dataset.corpus.items())
    for row, given, is_right in zip(marked.rows.tolist(), marked.inputs, marked.right.tolist(), strict=True):
        text = "" if is_right else network.language(route.source).show(given)
        yield items[row], None if is_right else _Disagreement(not unseen[row], len(text), text)


def _route_like(network: Network, like: Route) -> Route:
    """Return the network's route between the same two columns, or else its first."""
    ends = like.source, like.target
    return next((route for route in network.routes if (route.source, route.target) == ends), network.routes[0])


def _draw_answer(painter: FigurePainter, line: QRectF, respondent: Respondent) -> None:
    if given := respondent.given:
        marks = {True: ("✓ ", painter.theme.good), False: ("✗ ", painter.theme.bad), None: ("", "")}
        sign, colour = marks[given.is_right]
        painter.quote(line, sign + (given.text or "(nothing)"), LEFT, colour, 1.1, bold=True)
    else:
        painter.quote(line, respondent.refusal, LEFT, painter.theme.muted)


def _open(open_run: Callable[..., object], run: Report, _: QPointF) -> None:
    open_run(run)
