"""All the views: the general ones, and one line for those of each kind of network."""

from raamsim.gui.kinds.allen.editor import WorldEditor
from raamsim.gui.kinds.allen.family import FamilyView
from raamsim.gui.kinds.allen.findings import FINDINGS
from raamsim.gui.kinds.allen.taxonomy import InheritanceView
from raamsim.gui.kinds.attention.drawings import ATTENTION_DRAWINGS
from raamsim.gui.kinds.elman.views import NewWordView, WordTreeView
from raamsim.gui.kinds.gated.gates import draw_cells_inside
from raamsim.gui.kinds.raam.views import ConfluenceView, RaamNetworkView
from raamsim.gui.kinds.transformer.drawings import TRANSFORMER_DRAWINGS
from raamsim.gui.kinds.tree.drawings import draw_node_inside, lay_out_tree
from raamsim.gui.panels.panel import Page, View
from raamsim.gui.views.ask import AskView
from raamsim.gui.views.by_hand import ByHandView, WeightsView
from raamsim.gui.views.compare.findings import ADVANTAGES, NETWORK_COLOURS
from raamsim.gui.views.compare.view import BesideView, CompareView
from raamsim.gui.views.features import FeaturesView
from raamsim.gui.views.likeness import ClustersView, NeighboursView, SimilarityView, StripsView
from raamsim.gui.views.map import MapView
from raamsim.gui.views.network import NetworkView, StepView
from raamsim.gui.views.next_word import NextWordView
from raamsim.gui.views.results import ResultsView
from raamsim.gui.views.scores import BreakdownView, CurvesView, ScoresView
from raamsim.gui.views.stepping import STEP_DRAWINGS, StepDrawings
from raamsim.gui.views.unrolled.view import UnrolledView
from raamsim.scenario.schema import Scenario

_GENERAL_VIEWS: list[type[View]] = [
    *(UnrolledView, StepView, AskView),
    *(NetworkView, WeightsView, ByHandView),
    *(ResultsView, ScoresView, CurvesView, BreakdownView, CompareView),
    *(MapView, StripsView, ClustersView, SimilarityView, NeighboursView, FeaturesView),
]
VIEWS = {view.key: view for view in _GENERAL_VIEWS}  # One view for each key, in the window's order.
SOURCE_EDITORS: list[type[Page]] = [WorldEditor]  # For the sources of items that the kinds bring.
_OWN_VIEWS: list[type[View]] = []


def add_views(kind: str, *views: type[View]) -> None:
    """Give views to the kind of network of this name. One that has the key of a general view takes its place."""
    for view in views:
        view.kinds = (*vars(view).get("kinds", ()), kind)
        VIEWS.setdefault(view.key, view)
    _OWN_VIEWS.extend(views)


add_views("raam", RaamNetworkView, ConfluenceView)
add_views("recurrent", InheritanceView, FamilyView, *FINDINGS)
add_views("elman", NextWordView, WordTreeView, NewWordView)
add_views("gated-next-word", NextWordView)
add_views("transformer-next-word", NextWordView)
add_views("gated", BesideView)


# The kinds that have their own unrolled picture, or their own drawing of the inside of a step.
STEP_DRAWINGS["attention"] = ATTENTION_DRAWINGS
for ending in ("", "-answer", "-next-word"):
    STEP_DRAWINGS[f"gated{ending}"] = StepDrawings(draw_inside=draw_cells_inside)
    STEP_DRAWINGS[f"transformer{ending}"] = TRANSFORMER_DRAWINGS
STEP_DRAWINGS["tree"] = StepDrawings(lay_out_tree, draw_node_inside)


# The place of each network's colour in the theme's series.
NETWORK_COLOURS.update(raam=4, transform=6, elman=5, allen=7, tree=0, gated=1, attention=2, transformer=3)
ADVANTAGES["tree"] = "The tree network is given each tree's structure. The others must find it from the brackets."


def views_for(scenario: Scenario) -> dict[str, type[View]]:
    """Return the views that suit a scenario, by their keys."""
    own = {view.key: view for view in _OWN_VIEWS if view.suits(scenario)}
    return {key: own.get(key, view) for key, view in VIEWS.items() if key in own or view.suits(scenario)}
