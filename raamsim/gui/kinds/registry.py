"""All the views: the general ones, and one line for those of each kind of network."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from raamsim.gui.documents.document import Document
from raamsim.gui.kinds.allen.editor import WorldEditor
from raamsim.gui.kinds.allen.family import FamilyView
from raamsim.gui.kinds.allen.findings import FINDINGS
from raamsim.gui.kinds.allen.taxonomy import InheritanceView
from raamsim.gui.kinds.elman.views import NewWordView, WordTreeView
from raamsim.gui.kinds.gated.beside import BesideView
from raamsim.gui.kinds.gated.gates import draw_cells_inside
from raamsim.gui.kinds.raam.confluence import ConfluenceView
from raamsim.gui.kinds.raam.network import RaamNetworkView
from raamsim.gui.kinds.tree.drawings import draw_node_inside, lay_out_tree
from raamsim.gui.panels.grid import Editor
from raamsim.gui.panels.panel import View
from raamsim.gui.views.ask import AskView
from raamsim.gui.views.breakdown import BreakdownView
from raamsim.gui.views.by_hand import ByHandView
from raamsim.gui.views.curves import CurvesView
from raamsim.gui.views.cycle import StepView
from raamsim.gui.views.features import FeaturesView
from raamsim.gui.views.likeness import ClustersView, NeighboursView, SimilarityView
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

TABS: dict[str, list[type[View]]] = {}  # In the window's order. A tab has one view for each key.
VIEWS: dict[str, type[View]] = {}  # One view for each key, in the same order.
_OWN_VIEWS: list[type[View]] = []
_FIRST_TABS: dict[str, list[type[View]]] = {"Unrolled": [UnrolledView], "Cycle": [StepView], "Network": [NetworkView]}
_LAST_TABS: dict[str, list[type[View]]] = {
    "Ask": [AskView],
    "Results": [ResultsView, BreakdownView],
    "Representations": [MapView, StripsView, ClustersView, SimilarityView, NeighboursView, FeaturesView],
    "Weights": [WeightsView, ByHandView],
}
_BESIDE_THE_TABS: list[type[View]] = [CurvesView, ScoresView]


def add_views(kind: str, *views: type[View]) -> None:
    """Give views to the kind of network of this name.

    A view that has the key of a general view takes its place. Any other stands in the tab that it names.
    """
    for view in views:
        view.kinds = (*vars(view).get("kinds", ()), kind)
    _OWN_VIEWS.extend(views)
    first, last = ({title: list(group) for title, group in tabs.items()} for tabs in (_FIRST_TABS, _LAST_TABS))
    keys = {view.key for group in (*first.values(), *last.values(), _BESIDE_THE_TABS) for view in group}
    for view in _OWN_VIEWS:
        if view.key not in keys:
            keys.add(view.key)
            (last if view.tab in last else first).setdefault(view.tab or view.title, []).append(view)
    TABS.clear()
    TABS.update(first | last)
    VIEWS.clear()
    VIEWS.update({view.key: view for group in (*TABS.values(), _BESIDE_THE_TABS) for view in group})


add_views("raam", RaamNetworkView, ConfluenceView)
add_views("recurrent", InheritanceView, FamilyView, *FINDINGS)
add_views("elman", NextWordView, WordTreeView, NewWordView)
add_views("gated", BesideView)

# The editors of the sources of items that the kinds bring.
SOURCE_EDITORS: list[type[Editor]] = [WorldEditor]

# The kinds that have their own unrolled picture, or their own drawing of the inside of a step.
STEP_DRAWINGS["gated"] = StepDrawings(draw_inside=draw_cells_inside)
STEP_DRAWINGS["tree"] = StepDrawings(lay_out_tree, draw_node_inside)


def views_for(scenario: Scenario) -> dict[str, type[View]]:
    """Return the views that suit a scenario, by their keys."""
    own = {view.key: view for view in _OWN_VIEWS if view.suits(scenario)}
    return {key: own.get(key, view) for key, view in VIEWS.items() if key in own or view.suits(scenario)}


class ViewHost(QWidget):
    """Holds one view of a document, which the user chooses by its title."""

    def __init__(self) -> None:
        super().__init__()
        self.view: View | None = None
        self._layout = column()
        self._held: tuple[Document, str] | None = None
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def hold(self, document: Document, title: str) -> None:
        """Show the view with this title. If that is already shown and still suits, it stays."""
        kinds = {kind.title: kind for kind in views_for(document.scenario).values()}
        if self._held == (document, title) and title in kinds:
            return
        clear(self._layout)
        self._held = document, title
        self.view = kinds[title](document) if title in kinds else None
        self._layout.addWidget(self.view or label("This network has no such view.", "muted"))


def titles_for(*documents: Document) -> list[str]:
    """Return the titles of the views that suit any of these documents."""
    return list(dict.fromkeys(kind.title for document in documents for kind in views_for(document.scenario).values()))
