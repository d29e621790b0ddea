"""Every kind of network. The schema, import, the form and the views look here."""

from dataclasses import replace
from typing import Any

from pydantic import create_model

from raamsim.data.corpus import Corpus, ItemSource
from raamsim.data.grammar.source import Grammar
from raamsim.models.allen.kind import RECURRENT
from raamsim.models.attention.network import ATTENTION
from raamsim.models.common.kind import Measurements, NetworkKind
from raamsim.models.common.narrator import Narrator
from raamsim.models.common.network import Network
from raamsim.models.common.settings import Setting, Settings
from raamsim.models.elman.kind import ELMAN
from raamsim.models.feedforward.network import FEED_FORWARD
from raamsim.models.gated.network import GATED
from raamsim.models.raam.kind import RAAM
from raamsim.models.transformer.network import TRANSFORMER
from raamsim.models.tree.network import TREE
from raamsim.tasks.task import Task

KINDS: dict[str, NetworkKind] = {}
SOURCES: dict[str, type[ItemSource]] = {source.name: source for source in (Corpus, Grammar)}
# The settings of all the kinds and sources.
SETTINGS: dict[str, Setting] = {}


def register(*kinds: NetworkKind) -> None:
    """Add kinds of network, and the sources of items that they bring."""
    for kind in kinds:
        KINDS[kind.name] = kind
        SOURCES.update({source.name: source for source in kind.sources})
    SETTINGS.clear()
    for name in KINDS:
        KINDS[name] = _with_all_settings(KINDS[name])
        SETTINGS.update(KINDS[name].declared)


def _with_all_settings(kind: NetworkKind) -> NetworkKind:
    """Give a kind the settings of its task, and those of every source, because it may be trained on any source."""
    wanted = [*(source.settings for source in SOURCES.values() if source.settings), kind.network.task_settings]
    missing = [settings for settings in wanted if not issubclass(kind.settings, settings)]
    if not missing:
        return kind
    # The form lists the fields of the last base first. Each source's class is a subclass of Settings already.
    bases: Any = tuple(base for base in (kind.settings, *reversed(missing)) if base is not Settings)
    name = kind.spec.__name__.replace("Spec", "Settings")
    return replace(kind, settings=create_model(name, __base__=bases, __doc__=kind.settings.__doc__))


register(RAAM, RECURRENT, FEED_FORWARD, ELMAN, TREE, *GATED, ATTENTION, *TRANSFORMER)


def network_names(task: type[Task]) -> list[str]:
    """Return the names, as `--network` takes them, of the networks that can be made for a task."""
    offers = (offer for kind in KINDS.values() if task in kind.tasks for offer in kind.architectures)
    return list(dict.fromkeys(offer.name for offer in offers if offer.task is task))


def narrator_of(network: Network) -> Narrator:
    return KINDS[network.spec.kind].narrator(network)


def measure(network: Network, source: ItemSource) -> Measurements:
    """Return the measurements that a network's own paper makes, as named numbers."""
    measure_kind = KINDS[network.spec.kind].measure
    return measure_kind(network, source) if measure_kind else {}


# The short title of each network, by its name in `--network`, from the oldest to the newest.
TITLES = {
    "raam": "RAAM",
    "transform": "RAAMs and a net",
    "elman": "Elman's network",
    "allen": "Allen's network",
    "tree": "tree network",
    "gated": "gated network",
    "attention": "gated with attention",
    "transformer": "transformer",
}
