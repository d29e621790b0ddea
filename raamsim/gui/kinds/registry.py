"""All the views, in the order in which the window offers them."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from raamsim.gui.documents.document import Document
from raamsim.gui.kinds.allen import findings as allen
from raamsim.gui.kinds.allen.family_view import FamilyView
from raamsim.gui.kinds.allen.findings import CategoryWeightsView
from raamsim.gui.kinds.allen.inheritance_view import InheritanceView
from raamsim.gui.kinds.elman.views import NewWordView, WordTreeView
from raamsim.gui.kinds.gated.beside import BesideView
from raamsim.gui.kinds.gated.gates import draw_cells_inside
from raamsim.gui.panels.panel import View
from raamsim.gui.views import likeness
from raamsim.gui.views.ask import AskView
from raamsim.gui.views.breakdown import BreakdownView
from raamsim.gui.views.by_hand import ByHandView
from raamsim.gui.views.confluence import ConfluenceView
from raamsim.gui.views.curves import CurvesView
from raamsim.gui.views.cycle import StepView
from raamsim.gui.views.features import FeaturesView
from raamsim.gui.views.map import MapView
from raamsim.gui.views.network import NetworkView
from raamsim.gui.views.next_word import NextWordView
from raamsim.gui.views.results import ResultsView
from raamsim.gui.views.scores import ScoresView
from raamsim.gui.views.stepping import STEP_DRAWINGS, StepDrawings
from raamsim.gui.views.strips import StripsView
from raamsim.gui.views.unrolled.view import UnrolledView
from raamsim.gui.views.weights import WeightsView
from raamsim.gui.widgets.controls import clear, column, label
from raamsim.scenario.schema import Scenario

TABS: dict[str, list[type[View]]] = {
    "Unrolled": [UnrolledView],
    "Beside a RAAM": [BesideView],
    "Cycle": [StepView],
    "Network": [NetworkView],
    "Confluence": [ConfluenceView],
    "Inheritance": [InheritanceView],
    "Family": [FamilyView],
    "Words": [NextWordView, WordTreeView, NewWordView],
    "Ask": [AskView],
    "Results": [ResultsView, BreakdownView],
    "Representations": [
        MapView,
        StripsView,
        likeness.ClustersView,
        likeness.SimilarityView,
        likeness.NeighboursView,
        FeaturesView,
    ],
    "Allen": [CategoryWeightsView, allen.SynonymsView, allen.PeopleView, allen.RanksView, allen.LatchingView],
    "Weights": [WeightsView, ByHandView],
}
_ALL: list[type[View]] = [*(view for views in TABS.values() for view in views), CurvesView, ScoresView]
VIEWS = {view.key: view for view in _ALL}

# The kinds that have their own unrolled picture, or their own drawing of the inside of a step.
STEP_DRAWINGS["gated"] = StepDrawings(draw_inside=draw_cells_inside)


def views_for(scenario: Scenario) -> dict[str, type[View]]:
    return {key: view for key, view in VIEWS.items() if view.suits(scenario)}


class ViewHost(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view: View | None = None
        self._layout = column()
        self._held: tuple[Document, str] | None = None
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def hold(self, document: Document, title: str) -> None:
        """The view of this title. The one that is there stays, if it is that and still suits."""
        kinds = {kind.title: kind for kind in views_for(document.scenario).values()}
        if self._held == (document, title) and title in kinds:
            return
        clear(self._layout)
        self._held = document, title
        self.view = kinds[title](document) if title in kinds else None
        self._layout.addWidget(self.view or label("This network has no such view.", "muted"))


def titles_for(*documents: Document) -> list[str]:
    return list(dict.fromkeys(kind.title for document in documents for kind in views_for(document.scenario).values()))
