"""One input, put to every contender of a comparison: their answers, each with its picture."""

import math
from collections import Counter
from collections.abc import Sequence
from textwrap import shorten

from PySide6.QtCore import QPointF, QRectF, QSizeF

from raamsim.analysis.requests import Answer, answer, circumstance
from raamsim.analysis.scores import outcome
from raamsim.data.text import excerpt
from raamsim.data.trees import leaves
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import Frame, judged
from raamsim.gui.drawing.painter import LEFT, FigurePainter, band, cut
from raamsim.gui.views.compare.drawing import Opener, offer_to_open
from raamsim.gui.views.compare.findings import Contender
from raamsim.gui.views.results import draw_marked
from raamsim.gui.views.unrolled.picture import PicturePainter, camera_for, fitted
from raamsim.gui.views.unrolled.view import picture_of, without_runaway
from raamsim.models.common.network import Network
from raamsim.models.common.specs import Route

_SHRINKING = 0.55  # The pictures share the room, so they may be smaller than one would be.
_MOST_WORDS_IN_HALF = 6  # With so few words, many pictures are larger in two columns than in one.
_LEAST_PICTURE_LINES = 2.5
_ANSWER_SIZE, _NAME_SIZE, _LARGEST_ANSWER = 1.2, 1.5, 2.4


class Respondent:
    """A trained contender, in a document of its own, with its answer to the last input that it was asked."""

    def __init__(self, contender: Contender, document: Document) -> None:
        self.contender, self.document = contender, document
        self.given: Answer | None = None
        self.reply = self.ink = ""  # The answer with its verdict, or why there is none, and the colour of that.

    def ask(self, text: str, like: Route) -> None:
        network = self.document.network
        try:
            self.document.point_at(network.query(text, _route_like(network, like).name))
            self.given = answer(network, self.document.current)
            self.reply, self.ink, _ = judged(self.given.text or "(nothing)", self.given.is_right)
        except UserError as error:
            self.given, self.reply, self.ink = None, str(error), ""


def answers_frame(respondents: Sequence[Respondent], text: str) -> Frame:
    answers = [one.given for one in respondents if one.given]
    marked = [given for given in answers if given.is_right is not None]
    count = f": {sum(bool(given.is_right) for given in marked)} of {len(respondents)} right" if marked else ""
    sentences = [f"It should be: {shorten(marked[0].should_be, 120, placeholder=' …')}."] if marked else []
    if len({circumstance(given) for given in answers}) == 1:
        sentences.append(circumstance(answers[0]))
    if any(len(one.contender.runs) > 1 for one in respondents):
        sentences.append("Each answers with its first seed.")
    return Frame(f"Asked {excerpt(text, 80)}{count}", " ".join(sentences).replace("….", "…"))


def draw_answers(painter: FigurePainter, rect: QRectF, respondents: Sequence[Respondent], open_run: Opener) -> None:
    """Draw the answers one above another, each with its steps. Many short ones stand in two columns."""
    em, count = painter.em, len(respondents)
    is_short = all(len(leaves(one.document.current.structure)) <= _MOST_WORDS_IN_HALF for one in respondents)
    columns = 2 if count > 3 and is_short else 1
    rows = math.ceil(count / columns)
    size = QSizeF((rect.width() + em) / columns - em, rect.height() / rows)
    names = [painter.width(one.contender.name, bold=True) for one in respondents]
    replies = [painter.width(one.reply, _ANSWER_SIZE, bold=True) for one in respondents]
    width = min(max(names + replies) + 2, size.width() / 3)
    for at, one in enumerate(respondents):
        room = QRectF(rect.topLeft() + QPointF(at // rows * (size.width() + em), at % rows * size.height()), size)
        painter.box(band(room, 0, 1), painter.theme.rule)
        words, body = cut(room, top=em * 0.3, right=room.width() - width), cut(room, width + em, 3, 0, 3)
        if one.given and body.height() > em * _LEAST_PICTURE_LINES:
            _draw_steps(painter, body, one.document)
        painter.quote(band(words, 0, em * 1.2), one.contender.name, LEFT, one.contender.colour, bold=True)
        painter.draw_fitted(cut(words, top=em * 1.2), one.reply, LEFT, one.ink, _ANSWER_SIZE, bold=bool(one.given))
        offer_to_open(painter, room, one.contender.finished[0], open_run)


def draw_large_answers(
    painter: FigurePainter, rect: QRectF, respondents: Sequence[Respondent], open_run: Opener
) -> None:
    """Draw the input, and under it each contender's name and answer, in type that fills the room."""
    lines = [("asked", painter.theme.muted, respondents[0].document.current_text, "")]
    lines += [(one.contender.name, one.contender.colour, one.reply, one.ink) for one in respondents]
    pitch = rect.height() / len(lines)
    left = min(max(painter.width(name, _NAME_SIZE, True) for name, *_ in lines) + painter.em, rect.width() * 0.4)
    most = min(pitch / painter.em * 0.7, _LARGEST_ANSWER)
    size = painter.fitting_size([text for _, _, text, _ in lines], rect.width() - left, most)
    for at, (name, colour, text, ink) in enumerate(lines):
        line = band(rect, at * pitch, pitch)
        painter.quote(cut(line, right=rect.width() - left), name, LEFT, colour, _NAME_SIZE, bold=True)
        given, large, room = at and respondents[at - 1].given, painter.scaled(size), cut(line, left)
        if given and given.is_right is False:
            draw_marked(large, room, text, f"{text[0]} {given.expected[0]}")
        else:
            large.quote(room, text, LEFT, ink)
        if at:
            painter.box(band(line, 0, 1), painter.theme.rule)
            offer_to_open(painter, line, respondents[at - 1].contender.finished[0], open_run)


def _draw_steps(painter: FigurePainter, rect: QRectF, document: Document) -> None:
    picture = picture_of(painter, rect, document, without_runaway(document.current_trace), is_compact=True)
    with fitted(painter, rect, picture.bounds, painter.em * _SHRINKING, may_crop=False) as place:
        camera = camera_for(picture.bounds, place, painter.em * _SHRINKING, picture.middle)
        PicturePainter(painter, picture, camera, place, {}).draw()


def disagreements(respondents: Sequence[Respondent], like: Route) -> list[str]:
    """Return inputs that some get right and others get wrong: first the unseen, the evenly divided and the short."""
    right, wrong = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()  # By a row's cells.
    mistakes = {}
    for network in (one.document.network for one in respondents):
        route, items = _route_like(network, like), list(network.dataset.corpus.items())
        marked, unseen = outcome(network, route), network.task(route).unseen
        for row, given, is_right in zip(marked.rows.tolist(), marked.inputs, marked.right.tolist(), strict=True):
            (right if is_right else wrong)[items[row]] += 1
            if not is_right:
                mistakes[items[row]] = not unseen[row], len(leaves(given)), network.language(route.source).show(given)
    ranked = sorted(
        (is_trained, -min(right[item], wrong[item]), length, text)
        for item, (is_trained, length, text) in mistakes.items()
        if right[item]
    )
    return list(dict.fromkeys(text for *_, text in ranked))


def _route_like(network: Network, like: Route) -> Route:
    """Return the network's route between the same two columns, or else its first."""
    ends = like.source, like.target
    return next((route for route in network.routes if (route.source, route.target) == ends), network.routes[0])
