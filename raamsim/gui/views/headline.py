"""The one score that says how a run is doing."""

from collections.abc import Mapping

from raamsim.analysis.scores import Score, baseline, commonest_answer, scores, share
from raamsim.data.text import excerpt
from raamsim.gui.documents.document import Document

# Under this share, always giving one answer is no rival worth naming.
_LEAST_BASELINE = 0.3


def present_scores(document: Document) -> Mapping[str, Score]:
    """While training, the trainer's own, which cost nothing more."""
    history = document.snapshot.history
    return history[-1].scores if document.is_training and history else scores(document.network, document.sample_size())


def headline_score(document: Document, noun: str) -> str:
    """That of the first route, on unseen items if there are any. `noun` is what an item is called."""
    if not (document.snapshot.is_trained or document.is_training):
        return "not trained yet"
    network, most, ours = document.network, document.sample_size(), present_scores(document)
    route = network.routes[0]
    task = network.score_name(route)
    for split, word in (("test", "unseen"), ("train", "trained")):
        if score := ours.get(f"{split}.{task}"):
            text = f"{score[0]:,} of {score[1]:,} {word} {noun}s right"
            trivial = baseline(network, most).get(f"{split}.{task}", (0, 0))
            if share(trivial) < _LEAST_BASELINE:
                return text
            usual = network.language(route.target).show(commonest_answer(network, route))
            return f"{text} (always saying {excerpt(usual, 12)} gets {trivial[0]:,})"
    return ""
