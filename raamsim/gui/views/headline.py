"""The one score that says how a run is doing."""

from raamsim.analysis.scores import Score, scores
from raamsim.gui.documents.document import Document


def headline_score(document: Document) -> tuple[Score, str] | None:
    """That of the first route, on unseen items if there are any. With it, the word for which items it counts."""
    network, history = document.network, document.snapshot.history
    # While training, the trainer's own scores cost nothing more.
    ours = history[-1].scores if document.is_training and history else scores(network, document.sample_size())
    task = network.score_name(network.routes[0])
    for split, word in (("test", "unseen"), ("train", "trained")):
        if f"{split}.{task}" in ours:
            return ours[f"{split}.{task}"], word
    return None
