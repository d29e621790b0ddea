"""The base class of the views of Allen's network."""

import re
from collections.abc import Mapping
from typing import ClassVar, cast

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import Verdict
from raamsim.gui.drawing.marks import verdict
from raamsim.gui.drawing.theme import theme
from raamsim.gui.panels.panel import View
from raamsim.gui.widgets.controls import Choice
from raamsim.models.allen.family import FamilyTree
from raamsim.models.allen.network import Recurrent
from raamsim.models.allen.taxonomy import Taxonomy
from raamsim.scenario.schema import Scenario


class AllenView(View):
    """A view of Allen's network. If it names a `trait`, such as "family", the scenario must have that too."""

    trait: ClassVar[str] = ""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.arrange(*self.controls())

    @classmethod
    def suits(cls, scenario: Scenario) -> bool:
        return super().suits(scenario) and (not cls.trait or cls.trait in scenario.traits)

    def controls(self) -> list[Choice | None]:
        """Make the controls that stand above the picture."""
        return []

    @property
    def names(self) -> Mapping[str, str]:
        return self.document.scenario.word_readings

    def with_names(self, text: str) -> str:
        """Put the people's first names in place of their codes."""
        return re.sub(r"\w+", lambda word: self.names.get(word[0], word[0]), text)

    @property
    def network(self) -> Recurrent:
        return cast(Recurrent, self.document.network)

    @property
    def family(self) -> FamilyTree:
        return cast(FamilyTree, self.document.scenario.corpus)

    @property
    def taxonomy(self) -> Taxonomy:
        return cast(Taxonomy, self.document.scenario.corpus)


def judged(text: str, is_right: bool | None) -> Verdict:
    """Return a verdict that has a tick or a cross before its text, unless there is no right answer."""
    if is_right is None:
        return Verdict(text, "")
    sign, colour = verdict(theme(), is_right)
    return Verdict(f"{sign} {text}", colour)
