"""The designer's form for a RAAM's ports and routes."""

from collections.abc import Sequence
from functools import partial
from itertools import permutations

from raamsim.errors import UserError
from raamsim.limits import MAX_HIDDEN, MAX_PORTS
from raamsim.models.common.designs import Plan
from raamsim.models.common.forms import Amount, Control, Offer, Part, Pick, Section, Switch, Text, moved, replaced
from raamsim.models.common.specs import Route
from raamsim.models.raam.designs import with_network
from raamsim.models.raam.sharing import port_of, spec_of, unused_name, why_apart, with_codes_for, words_in
from raamsim.models.raam.spec import MAX_ROUTES, PortSpec, units_needed
from raamsim.models.raam.training_rules import with_fitting_stages

_WAYS = {
    "": ("direct", "The two ports share their hidden units, and a pair gets one pattern."),
    "net": ("through a net", "A transformation net turns one pattern into the other."),
    "decoder": ("through a new decoder", "A new decoder takes the first step, and the old one does the rest."),
}


def _rewired(plan: Plan, ports: Sequence[PortSpec], routes: Sequence[Route]) -> Plan:
    """Routes from or to a column that no port reads any more go too."""
    if not ports:
        raise UserError("A network needs at least one port.")
    if len(ports) > MAX_PORTS or len(routes) > MAX_ROUTES:
        raise UserError(f"A network may have {MAX_PORTS} ports and {MAX_ROUTES} routes at most.")
    columns = {column for port in ports for column in port.reads}
    kept = [route for route in routes if {route.source, route.target} <= columns]
    return with_fitting_stages(with_network(plan, ports, kept))


class PortForm:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.ports, self.routes = plan, spec_of(plan).ports, spec_of(plan).routes

    def section(self) -> Section:
        parts = [
            Part(
                port.name if port.reads == [port.name] else f"{port.name}: {', '.join(port.reads)}",
                partial(self._controls, at),
                partial(_rewired, self.plan, replaced(self.ports, at), self.routes),
                partial(self._move, at),
            )
            for at, port in enumerate(self.ports)
        ]
        additions = [Offer(name, f"for {name}", partial(self._add, name)) for name in self.plan.corpus.columns]
        return Section(
            "Ports", "A port is an encoder and a decoder. It reads one column, or several.", parts, additions
        )

    def _controls(self, at: int) -> list[Control]:
        port, plan = self.ports[at], self.plan
        controls: list[Control] = [Text("Name", "Shown in the diagram.", port.name, partial(self._set, at, "name"))]
        for column in plan.network.columns:
            is_read = column in port.reads
            act = partial(self._add, column) if is_read else partial(self._take, at, column)
            tip = "Untick to give it a port of its own." if is_read else "Tick to move it to this port."
            controls.append(Switch(f"Reads {column}", tip, is_read, act))
        tables = [Offer(name, name, partial(self._set_codes, at, name)) for name in plan.lexicons]
        controls.append(Pick("Word codes", "Edit them under Data > Word codes.", port.lexicon, tables))
        own_size = partial(self._set, at, "hidden", None if port.hidden else plan.settings.hidden)
        controls.append(
            Switch("Own size", "Otherwise it has the hidden units of Settings.", bool(port.hidden), own_size)
        )
        if port.hidden:
            fewest = min(units_needed(plan.lexicons[port.lexicon]) if port.valence else 1, port.hidden)
            resize = partial(self._set, at, "hidden")
            controls.append(Amount("Hidden units", "Its patterns' size.", port.hidden, (fewest, MAX_HIDDEN), resize))
        return controls

    def _set(self, at: int, field: str, value: object) -> Plan:
        port = self.ports[at].replace(columns=self.ports[at].reads, **{field: value})
        return _rewired(self.plan, replaced(self.ports, at, port), self.routes)

    def _set_codes(self, at: int, name: str) -> Plan:
        for word in words_in(self.plan, self.ports[at].reads):
            if word not in self.plan.lexicons[name].codes:
                raise UserError(f'These codes have none for "{word}", which this port reads.')
        return self._set(at, "lexicon", name)

    def _move(self, at: int, to: int) -> Plan:
        return _rewired(self.plan, moved(self.ports, at, to), self.routes)

    def _add(self, column: str) -> Plan:
        """A port of its own for a column."""
        model = port_of(self.plan, column)
        if model.reads == [column]:
            raise UserError(f"The column {column} has a port of its own. A port must read something.")
        plan, lexicon = with_codes_for(self.plan, [column], [column, model.lexicon])
        others = _without(self.ports, column)
        name = unused_name(column, [port.name for port in others])
        port = model.replace(name=name, lexicon=lexicon, columns=[column], hidden=None)
        return _rewired(plan, [*others, port], self.routes)

    def _take(self, at: int, column: str) -> Plan:
        """Two columns of one port can't have one pattern, so a direct route between them gets a net."""
        port = self.ports[at]
        columns = [*port.reads, column]
        if reason := why_apart(self.plan, columns):
            raise UserError(reason)
        plan, lexicon = with_codes_for(self.plan, columns, [port.lexicon])
        others = replaced(self.ports, at, port.replace(columns=columns, lexicon=lexicon))
        ports = [
            kept for other in others for kept in ([other] if other.name == port.name else _without([other], column))
        ]
        routes = [
            route.replace(via="net", hidden=plan.settings.hidden)
            if not route.via and {route.source, route.target} <= set(columns)
            else route
            for route in self.routes
        ]
        return _rewired(plan, ports, routes)


def _without(ports: Sequence[PortSpec], column: str) -> list[PortSpec]:
    left = [(port, [other for other in port.reads if other != column]) for port in ports]
    return [port.replace(columns=columns) for port, columns in left if columns]


class RouteForm:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.ports, self.routes = plan, spec_of(plan).ports, spec_of(plan).routes

    def section(self) -> Section:
        parts = [
            Part(
                f"{route.source} → {route.target}, {_WAYS[route.via or ''][0]}",
                partial(self._controls, at),
                partial(_rewired, self.plan, self.ports, replaced(self.routes, at)),
                partial(self._move, at),
            )
            for at, route in enumerate(self.routes)
        ]
        additions = [
            Offer(f"{source}-{target}", f"{source} → {target}", partial(self._add, source, target))
            for source, target in permutations(self.plan.network.columns, 2)
        ]
        about = "A route maps one column to another. The stages follow suit."
        return Section("Routes", about, parts, additions)

    def _controls(self, at: int) -> list[Control]:
        route, columns = self.routes[at], self.plan.network.columns
        sources = [Offer(name, name, partial(self._set_ends, at, name, route.target)) for name in columns]
        targets = [Offer(name, name, partial(self._set_ends, at, route.source, name)) for name in columns]
        ways = [Offer(via, label, partial(self._set_way, at, via), tip) for via, (label, tip) in _WAYS.items()]
        controls: list[Control] = [
            Text("Name", "Shown in the scores.", route.name, lambda name: self._put(at, name=name)),
            Pick("From", "The column that is encoded.", route.source, sources),
            Pick("To", "The column that should come out.", route.target, targets),
            Pick("Way", _WAYS[route.via or ""][1], route.via or "", ways),
        ]
        if route.via == "net":
            tip = "The net's own hidden layer; 0 for a net of one layer."
            controls.append(
                Amount("Hidden units", tip, route.hidden, (0, MAX_HIDDEN), lambda units: self._put(at, hidden=units))
            )
        return controls

    def _put(self, at: int, **fields: object) -> Plan:
        return _rewired(self.plan, self.ports, replaced(self.routes, at, self.routes[at].replace(**fields)))

    def _move(self, at: int, to: int) -> Plan:
        return _rewired(self.plan, self.ports, moved(self.routes, at, to))

    def _set_way(self, at: int, via: str) -> Plan:
        return self._put(at, via=via or None, hidden=self.plan.settings.hidden if via == "net" else 0)

    def _set_ends(self, at: int, source: str, target: str) -> Plan:
        """Choosing the other end turns the route round."""
        route = self.routes[at]
        if source == target:
            source, target = route.target, route.source
        is_named_for_ends = route.name.startswith(f"{route.source}-{route.target}")
        name = self._name(source, target, replaced(self.routes, at)) if is_named_for_ends else route.name
        return self._put(at, name=name, source=source, target=target)

    def _add(self, source: str, target: str) -> Plan:
        """Direct if the other routes are and this one can be, and otherwise through a net."""
        route = Route(name=self._name(source, target, self.routes), source=source, target=target)
        direct = with_network(self.plan, self.ports, [*self.routes, route])
        if any(other.via for other in self.routes) or why_not_direct(direct):
            route = route.replace(via="net", hidden=self.plan.settings.hidden)
        return _rewired(self.plan, self.ports, [*self.routes, route])

    def _name(self, source: str, target: str, others: Sequence[Route]) -> str:
        return unused_name(f"{source}-{target}"[:100], [route.name for route in others])


def why_not_direct(plan: Plan) -> str:
    """Why a plan's direct routes can't work, or "" if they can."""
    spec = spec_of(plan)
    ends = [(route.source, route.target) for route in spec.routes if not route.via]
    if len(set(ends)) < len(ends):
        return "There is a direct route between these columns already."
    alike = {column: {column} for column in spec.columns}
    for source, target in ends:
        if port_of(plan, source).hidden != port_of(plan, target).hidden:
            return f"A direct route makes {source} and {target} share their hidden units, so they need the same size."
        joined = alike[source] | alike[target]
        alike |= dict.fromkeys(joined, joined)
    for port in spec.ports:
        for one, other in permutations(port.reads, 2):
            if other in alike[one]:
                return f"Direct routes would give {one} and {other} one pattern, and one decoder can't give both."
    return ""
