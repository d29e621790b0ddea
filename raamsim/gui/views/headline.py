"""What the views share in giving scores, and the one score that says how a run is doing."""

from collections.abc import Mapping

from raamsim.analysis.representations import sample_rows
from raamsim.analysis.scores import SAMPLE, Score, baseline, scores, share
from raamsim.gui.documents.document import Document
from raamsim.models.common.network import Network
from raamsim.models.common.specs import Route

# Under this share, always giving one answer is no rival worth a line.
LEAST_BASELINE = 0.1
_LEAST_HEADLINED_BASELINE = 0.3  # A heading has less room to spare.


def is_sampled(network: Network, most: int | None) -> bool:
    """Whether taking at most so many items leaves any out."""
    return len(sample_rows(network, most)) < len(network.dataset)


def present_scores(document: Document) -> Mapping[str, Score]:
    """While training, the trainer's own, which cost nothing more."""
    history = document.snapshot.history
    return history[-1].scores if document.is_training and history else scores(document.network, document.sample_size())


def present_sample_size(document: Document) -> int | None:
    """That of `present_scores`."""
    return SAMPLE if document.is_training and document.snapshot.history else document.sample_size()


def headline_score(document: Document, noun: str) -> str:
    """That of the first route, on unseen items if there are any. `noun` is what an item is called."""
    if not (document.snapshot.is_trained or document.is_training):
        return "not trained yet"
    network, most, ours = document.network, present_sample_size(document), present_scores(document)
    route = network.routes[0]
    task = network.task(route)
    for split, word in (("test", "unseen"), ("train", "trained")):
        name = f"{split}.{task.score_name}"
        if score := ours.get(name):
            success = task.success.removeprefix("exactly ")
            text = f"{score[0]:,} of {score[1]:,} {word} {task.counted_noun or noun}s {success}"
            if is_sampled(network, most):
                text += ", in a sample"
            elif ways := _both_ways(network):
                there, back = (ours.get(f"{name}.{way.name}", (0, 0))[1] for way in ways)
                text += (
                    f" ({there:,} asked each way)" if there == back else f" ({there:,} asked one way, {back:,} back)"
                )
            trivial = baseline(network, most).get(name, (0, 0))
            if not task.baseline or share(trivial) < _LEAST_HEADLINED_BASELINE:
                return text
            has_one_route = sum(not other.is_autoassociation for other in network.routes) == 1
            return f"{text} ({task.baseline.name if has_one_route else task.baseline_title} gets {trivial[0]:,})"
    return ""


def _both_ways(network: Network) -> list[Route]:
    """The routes there and back, if it translates by just those. Then each pair counts twice."""
    routes = [route for route in network.routes if network.is_translation(route)]
    ends = [(route.source, route.target) for route in routes]
    return routes if len(ends) == 2 and ends[0] == ends[1][::-1] else []
