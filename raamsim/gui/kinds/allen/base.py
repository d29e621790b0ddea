"""The base of the views that suit Allen's network alone."""

from typing import cast

from raamsim.gui.documents.document import Document
from raamsim.gui.panels.panel import DrawnView
from raamsim.gui.widgets.controls import Choice
from raamsim.models.allen.family import FamilyTree
from raamsim.models.allen.network import Recurrent
from raamsim.models.allen.taxonomy import Taxonomy
from raamsim.scenario.schema import Scenario


class AllenView(DrawnView):
    # What its corpus must have, if anything.
    trait = ""
    caveat = "Allen's findings were made with the paper recipe. The quick recipe changes some of them."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.arrange(self.canvas, *self.controls())

    @classmethod
    def suits(cls, scenario: Scenario) -> bool:
        return super().suits(scenario) and (not cls.trait or cls.trait in scenario.traits)

    def controls(self) -> list[Choice | None]:
        return []

    @property
    def network(self) -> Recurrent:
        return cast(Recurrent, self.document.network)

    @property
    def family(self) -> FamilyTree:
        assert isinstance(self.document.scenario.corpus, FamilyTree)
        return self.document.scenario.corpus

    @property
    def taxonomy(self) -> Taxonomy:
        assert isinstance(self.document.scenario.corpus, Taxonomy)
        return self.document.scenario.corpus
