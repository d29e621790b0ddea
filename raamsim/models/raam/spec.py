"""How a scenario describes its RAAMs, and their settings."""

from typing import Literal

from pydantic import Field

from raamsim.data.corpus import Corpus
from raamsim.data.language import Language, Notation
from raamsim.data.lexicon import Lexicon, Vocabulary
from raamsim.data.spec import Name, Spec
from raamsim.limits import MAX_HIDDEN, MAX_PORTS, MAX_VALENCE
from raamsim.models.common.settings import Recipe, Settings, setting
from raamsim.models.common.specs import Lexicons, NetworkSpec, Route, require_known

MAX_ROUTES = 64


class PortSpec(Spec):
    """An encoder and a decoder."""

    name: Name
    lexicon: Name
    columns: list[Name] = Field([], description="The corpus columns it reads; else its own name.")
    valence: int = Field(0, ge=0, le=MAX_VALENCE, description="Children a node; 0 for sentences.")
    hidden: int | None = Field(None, ge=1, le=MAX_HIDDEN, description="Else the setting `hidden`.")
    notation: Notation = Notation()

    @property
    def reads(self) -> list[str]:
        return self.columns or [self.name]

    def language(self, lexicon: Lexicon) -> Language:
        return Language(Vocabulary(lexicon.codes, lexicon.aliases), self.valence, self.notation)


class RaamSpec(NetworkSpec):
    """One or more RAAMs. Ports that a route joins directly share their hidden units."""

    kind: Literal["raam"]
    ports: list[PortSpec] = Field(min_length=1, max_length=MAX_PORTS)
    routes: list[Route] = Field(
        [], max_length=MAX_ROUTES, description="The mappings. Each column's route to itself is added."
    )

    @property
    def columns(self) -> list[str]:
        return [column for port in self.ports for column in port.reads]

    @property
    def every_route(self) -> list[Route]:
        return self.routes + [Route.between(column, column) for column in self.columns]

    def port_of(self, column: str) -> PortSpec:
        """Return the port that reads a column."""
        return next(port for port in self.ports if column in port.reads)

    def port_name(self, column: str) -> str:
        return self.port_of(column).name

    def reproduced_with(self, column: str) -> list[str]:
        return self.port_of(column).reads

    def stage_maps(self, stage_task: str) -> bool:
        return stage_task != "autoassociate" or not self.routes

    def stage_reproduces(self, stage_task: str) -> bool:
        return stage_task != "transform"

    @property
    def lexicon_names(self) -> dict[str, str]:
        return {column: port.lexicon for port in self.ports for column in port.reads}

    @property
    def traits(self) -> set[str]:
        traits = {"sequences" for port in self.ports if not port.valence}
        return traits | {"mapping"} if self.routes else traits

    def sharers(self) -> dict[str, list[PortSpec]]:
        """Return, for each port's name, the ports that share its hidden units, itself among them."""
        sharers = {port.name: [port] for port in self.ports}
        for route in self.routes:
            source, target = self.port_of(route.source), self.port_of(route.target)
            if not route.via and target not in sharers[source.name]:
                merged = sharers[source.name] + sharers[target.name]
                sharers |= {port.name: merged for port in merged}
        return sharers

    def languages(self, corpus: Corpus, lexicons: Lexicons) -> dict[str, Language]:
        languages: dict[str, Language] = {}
        for port in self.ports:
            languages |= dict.fromkeys(port.reads, port.language(lexicons[port.lexicon]))
        return languages

    def check(self, lexicons: Lexicons) -> None:
        require_known("network.ports", "lexicon", [port.lexicon for port in self.ports], lexicons)
        for route in self.routes:
            require_known("network.routes", "column that a port reads", [route.source, route.target], self.columns)
        route_names = [route.name for route in self.every_route]
        for where, names in (("routes", route_names), ("ports", [port.name for port in self.ports])):
            if len(set(names)) < len(names):
                raise ValueError(f"network.{where}: each should have a name of its own")
        if any(port.valence == 1 for port in self.ports):
            raise ValueError("network.ports: valence should be 2 or more, or 0 for sentences")

    def hidden_units_needed(self, corpus: Corpus, lexicons: Lexicons) -> int:
        return max((units_needed(lexicons[port.lexicon]) for port in self.ports if port.valence), default=0)


def units_needed(lexicon: Lexicon) -> int:
    """Return the fewest hidden units that trees of these words need. The last unit must be 0 in every code."""
    return lexicon.width + int(lexicon.matrix()[:, -1].any())


class RaamSettings(Settings):
    of_the_test = (*Settings.of_the_test, "autoassociate_all", "shuffle_pairs")

    stop_marker: bool = setting(
        True,
        "Stop marker",
        "Put a word of all ones first, so that decoding knows where to end. "
        "Without it, decoding ends at a remainder close to nil.",
        "sequences",
    )
    autoassociate_all: bool = setting(
        False,
        "Auto-associate held-out items",
        "Each RAAM also learns to give back the test items. Only the mapping between them stays unseen.",
        "mapping",
    )
    shuffle_pairs: bool = setting(
        False,
        "Match pairs at random",
        "A control: the split seed gives each item the wrong partner, so that a pair shares no meaning.",
        "mapping",
    )


class RaamRecipe(Recipe):
    # A scenario file that gives no tau means 0.2, so the built-in ones state theirs.
    tau: float = setting(
        0.2,
        "Word dead zone τ",
        "A word unit this close to its target passes no error back, so words stay weak. "
        "Chrisman's experiments set it to 0: we read his tolerance of 0.2 as the test for a weak word.",
        "raam paper",
        ge=0,
        le=0.5,
    )
    nu: float = setting(
        0.05,
        "Remainder dead zone ν",
        "Any other unit this close to its target passes no error back.",
        "raam paper",
        ge=0,
        le=0.5,
    )
    remainder_weight: float = setting(
        0.5,
        "Remainder weight",
        "How strongly a decoded remainder and the encoder's own pattern for it are pulled together.",
        "raam quick",
        ge=0,
        le=100,
    )
    confluence_weight: float = setting(
        1.0,
        "Confluence weight",
        "How strongly the patterns of a pair are pulled together.",
        "mapping quick",
        ge=0,
        le=100,
    )
    saturation_weight: float = setting(
        0.0,
        "Saturation weight",
        "How strongly each hidden unit's net input is pulled toward 0. A "
        "unit that is always fully on or off cannot remember earlier words.",
        "raam quick",
        ge=0,
        le=100,
    )
