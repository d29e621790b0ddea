"""What a diagram shows of a step: which layers, which patterns, and which of those are being copied."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from raamsim.data.trees import leaves
from raamsim.engine.layers import Layer
from raamsim.models.common.groups import Group, Link, Place
from raamsim.models.common.network import Network
from raamsim.models.common.step import Move, Step

_MOST_NETS = 2


def outer_group(link: Link) -> Group:
    """An encoder's input or a decoder's output, which has the port's colour."""
    return link.source if link.target.role == "hidden" else link.target


class Scene:
    """One or two `spaces`, each with its encoders and decoders, and the `nets` between them.

    Of a network with more, it keeps those that come first among the links.
    """

    def __init__(self, network: Network, step: Step, links: Sequence[Link]) -> None:
        self.network, self.step = network, step
        ends = [group for link in links for group in (link.source, link.target)]
        self.spaces = list(dict.fromkeys(group for group in ends if group.role == "hidden"))[:2]
        self.nets = self._nets_among(links)
        self.encoders = [link for link in links if link.target in self.spaces]
        self.decoders = [link for link in links if link.source in self.spaces and link.target.role == "output"]
        # Groups that drive a space through weights that never learn.
        self.fixed = [wire for wire in network.wires if not wire.is_copy and wire.destination in self.spaces]
        for net in self.nets:
            if self.destination(net) == net[0].source and len(self.spaces) == 1:
                self._decode_from_result(net)
                break

    @property
    def links(self) -> list[Link]:
        return [*self.encoders, *(link for net in self.nets for link in net), *self.decoders]

    def destination(self, net: list[Link]) -> Group:
        """The space to which a net's result is copied."""
        return next(wire.destination for wire in self.network.wires if wire.origin == net[-1].target)

    def recurring_parts(self, group: Group) -> list[int]:
        """The parts of an input or an output that hold a representation."""
        places = [place for wire in self.network.wires if wire.is_copy for place in wire.ends]
        return [place.part for place in places if place.group == group]

    def is_active(self, link: Link) -> bool:
        return any(weighted_sum.layer == link.layer for weighted_sum in self.step.sums.values())

    def heard(self) -> list[str]:
        """The words that have gone in so far."""
        step = self.step
        count = step.marked[0] + 1 if step.marked and step.phase == "encode" else len(step.structure)
        return leaves(step.structure[:count])

    def _nets_among(self, links: Sequence[Link]) -> list[list[Link]]:
        nets = [[self.network.link(layer) for layer in layers] for layers in self.network.nets.values()]
        nets = [net for net in nets if net[0] in links and net[0].source in self.spaces]
        nets.sort(key=lambda net: links.index(net[0]))
        # With one space, a net's result stands in for the second. With two, a net must join them.
        if len(self.spaces) == 2:
            nets = [net for net in nets if {net[0].source, self.destination(net)} == set(self.spaces)]
        return nets[:_MOST_NETS]

    def _decode_from_result(self, net: list[Link]) -> None:
        """A net that leads back to its own space is drawn unrolled, with the decoder reading its result."""
        step, space, result = self.step, net[0].source, net[-1].target
        layer = self._decoder_after(net)
        decoder = next((link for link in self.decoders if link.layer == layer), None)
        if decoder is None:
            return
        units = dict(step.units)
        if reading := step.sums.get(decoder.target):
            if not np.array_equal(units.setdefault(result, reading.source), reading.source):
                return
            if space not in step.sums:
                del units[space]
        self.nets = [net]
        self.spaces.append(result)
        self.decoders = [link._replace(source=result) if link == decoder else link for link in self.decoders]
        moves = []
        for move in step.moves:
            if move.origin.group == decoder.target:
                moves.append(Move(move.pattern, move.origin, Place(result)))
            elif move.origin.group != result:
                moves.append(move)
        self.step = replace(step, units=units, moves=moves)

    def _decoder_after(self, net: list[Link]) -> Layer:
        network = self.network
        route = next(route for route in network.routes if net[0].layer in network.nets.get(route.name, ()))
        blank = np.zeros((1, net[0].source.size), np.float32)
        return network.cached(("decoder", route.name), lambda: network.decode(route, blank, 1).levels[0].layer)
