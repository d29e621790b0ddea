"""The Scores view, which shows the scores beside the paper's, and the score that other views quote."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF

from raamsim.analysis.scores import SAMPLE, baseline, scores, scores_by_tag
from raamsim.data.text import percent
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.fitting import fitting_size, scaled
from raamsim.gui.drawing.frame import Frame
from raamsim.gui.drawing.marks import draw_bar
from raamsim.gui.drawing.painter import RIGHT, FigurePainter, band, cut
from raamsim.gui.panels.panel import DrawnView, Table
from raamsim.models.common.network import Network
from raamsim.tasks.scores import Score, score_title, share

# Under this share, always giving one answer is no rival worth a line.
LEAST_BASELINE = 0.1
_LEAST_HEADLINED_BASELINE = 0.3  # A heading has less room to spare.


def is_sampled(network: Network, most: int | None) -> bool:
    """Return whether taking at most so many items leaves any out."""
    return len(network.split.sample(most)) < len(network.dataset)


def present_scores(document: Document) -> Mapping[str, Score]:
    """Return the latest scores. While training, they are the trainer's own, which cost nothing more."""
    history = document.snapshot.history
    return history[-1].scores if document.is_training and history else scores(document.network, document.sample_size())


def present_sample_size(document: Document) -> int | None:
    """Return how many items `present_scores` counts at most, or None for all."""
    return SAMPLE if document.is_training and document.snapshot.history else document.sample_size()


def main_score_name(network: Network) -> str:
    """Return the name of the first route's score: on unseen items if there are any, and otherwise on trained ones."""
    task = network.task(network.routes[0])
    return f"{'test' if task.unseen.any() else 'train'}.{task.score_name}"


def headline_score(document: Document) -> str:
    """Describe the main score in words, with a baseline if that comes near."""
    if not (document.snapshot.is_trained or document.is_training):
        return "not trained yet"
    network, most, name = document.network, present_sample_size(document), main_score_name(document.network)
    task, score = network.task(network.routes[0]), present_scores(document).get(name)
    if not score:
        return ""
    items = f"{'unseen' if name.startswith('test') else 'trained'} {task.counted_noun or 'input'}s"
    text = f"{percent(share(score))} of {items} {task.success.removeprefix('exactly ')} ({score[0]:,} of {score[1]:,}"
    text += " in a sample)" if is_sampled(network, most) else ")"
    trivial = baseline(network, most).get(name, (0, 0))
    if not task.baseline or share(trivial) < _LEAST_HEADLINED_BASELINE:
        return text
    has_one_route = sum(not other.is_autoassociation for other in network.routes) == 1
    return f"{text}; {task.baseline.name if has_one_route else task.baseline_title} gets {percent(share(trivial))}"


# A name, our score, the paper's, and whether it is a detail of the line above.
Line = tuple[str, Score, Score | None, bool]
_MOST_ROUTES = 6
_MOST_TYPES = 12
# In lines of text: the width for a bar beside each score, and the height of a line with a thin bar under it.
_LEAST_WIDTH_FOR_BARS, _LEAST_PITCH_FOR_BARS = 32, 1.6


class ScoresView(DrawnView):
    key, title = "scores", "Scores"
    tab, is_listed = "Results", False
    tip = "How many items come out exactly right, here and in the paper."
    period = 0.2
    scores_all = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.lines: list[Line] = []
        self._main_count = 0  # The lines after these are for each type of question, and give way to large type.
        self.arrange(self.canvas)

    def refresh(self) -> None:
        document, network = self.document, self.document.network
        most, ours = present_sample_size(document), present_scores(document)
        self._scope = "scoring…" if most == 0 else "a sample" if is_sampled(network, most) else "this run"
        published, main = document.scenario.comparable_paper_scores, network.main_task.score_name
        names = [f"{split}.{kind}" for kind in dict.fromkeys([main, "autoassociate"]) for split in ("test", "train")]
        self.lines = []
        for name in (name for name in [*names, "confluence"] if name in ours):
            is_first = not self.lines
            self.lines.append((score_title(name, network.tasks), ours[name], published.get(name), False))
            self.lines += self._baseline_lines(name, most)
            routes = [key for key in ours if key.startswith(f"{name}.")]
            if is_first and 1 < len(routes) <= _MOST_ROUTES:
                self.lines += [(key.split(".", 2)[2], ours[key], published.get(key), True) for key in routes]
        self._main_count = len(self.lines)
        if "type" in network.dataset.tags and "train.answer" in ours:
            by_type = scores_by_tag(network, "type", document.sample_size()).items()
            trained = [(kind, splits["train"], None, True) for kind, splits in by_type if "train" in splits]
            self.lines += trained[:_MOST_TYPES]
        self.canvas.setMinimumHeight(round(self.fontMetrics().height() * (1.08 * len(self.lines) + 2.1)))

    def _baseline_lines(self, name: str, most: int | None) -> list[Line]:
        network = self.document.network
        rival, score = network.main_task.baseline, baseline(network, most).get(name)
        if not (rival and score) or (share(score) < LEAST_BASELINE and not network.main_task.is_one_word):
            return []
        has_one_route = sum(not other.is_autoassociation for other in network.routes) == 1
        return [(rival.name.replace(" saying", "") if has_one_route else "always one answer", score, None, True)]

    def frame(self) -> Frame:
        if not self.lines:
            return Frame()
        (name, (right, total), *_), task = self.lines[0], self.document.network.main_task
        success = f" {task.success}" if task.has_verdicts else f" {task.counted_noun}s"
        sample = ", in a sample" if self._scope == "a sample" else ""
        return Frame(f"{name}: {right:,} of {total:,}{success}{sample}", least_width=_LEAST_WIDTH_FOR_BARS)

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        """Draw a line for each score, in text that fills the room. In a wide room, each has a bar beside it."""
        is_crowded = rect.height() < (len(self.lines) + 1) * painter.em * painter.legible(0) * 2
        lines = self.lines[: self._main_count] if is_crowded else self.lines
        has_bars = rect.width() > painter.em * _LEAST_WIDTH_FOR_BARS
        texts = [f"{name}  {_fraction(score)}  {_published(score, paper)}" for name, score, paper, _ in lines]
        most = min(rect.height() / (len(lines) + 1) / 1.22 / painter.em, 2.2 if has_bars else painter.word_size)
        size = fitting_size(painter, texts, rect.width() * (0.68 if has_bars else 0.94), most, min(most, 1) * 0.75)
        self._draw_lines(scaled(painter, size), rect, lines, has_bars)

    def _draw_lines(self, painter: FigurePainter, rect: QRectF, lines: list[Line], has_bars: bool) -> None:
        em, colours = painter.em, painter.theme
        papers = [_published(score, published) for _, score, published, _ in lines if published]
        paper = max(map(painter.width, [*papers, "paper"])) + em * 0.5 if papers else 0
        pitch = min(rect.height() / (len(lines) + 1), em * (2.4 if has_bars else 2))
        names = min(max((painter.width(name) for name, *_ in lines), default=0) + em * 1.5, rect.width() / 2)
        numbers = max((painter.width(_fraction(score), 1, True) for _, score, *_ in lines), default=0)
        heading = cut(band(rect, 0, pitch), right=paper)
        if self.document.snapshot.needs_retraining:
            painter.text(heading, "⚠ needs retraining", RIGHT, colours.weak, bold=True)
        else:
            painter.note(heading, self._scope, RIGHT)
        painter.note(band(rect, 0, pitch), "paper" if papers else "", RIGHT)
        for at, (name, score, published, is_detail) in enumerate(lines, 1):
            line, text = band(rect, at * pitch, pitch), _fraction(score)
            ours, ink = cut(line, right=paper), colours.muted if is_detail else ""
            indent, end = em * 0.5 if is_detail else 0, painter.width(text, 1, True) + 3
            if has_bars:
                margin, end = (pitch - em * (0.5 if is_detail else 0.85)) / 2, ours.width() - names
                track = cut(ours, names, margin, numbers + em * 0.6, margin)
                draw_bar(painter, track, share(score), ink or colours.accent)
            elif pitch >= em * _LEAST_PITCH_FOR_BARS:
                track = cut(band(ours, pitch / 2 + em * 0.55, em * 0.22), indent)
                draw_bar(painter, track, share(score), ink or colours.accent)
            painter.quote(cut(ours, indent, 0, end), name, colour=ink)
            painter.text(ours, text, RIGHT, ink, bold=not is_detail)
            painter.text(line, _published(score, published), RIGHT, colours.muted)
            painter.spot(line, lambda _, n=name, s=score: f"{n}: {percent(share(s))}")  # type: ignore[misc]

    def data(self) -> Table:
        yield ["score", "right", "total", "paper: right", "paper: total"]
        yield from ([name, *score, *(published or ())] for name, score, published, _ in self.lines)


def _fraction(score: Score) -> str:
    return f"{score[0]}/{score[1]}"


def _published(ours: Score, theirs: Score | None) -> str:
    """Write the paper's score, without its total if that is the same as ours."""
    if not theirs:
        return ""
    return str(theirs[0]) if theirs[1] == ours[1] else _fraction(theirs)
