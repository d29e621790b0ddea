"""What the views of Allen's network share: a base class, and the marks for untold facts and for exceptions."""

import re
from collections.abc import Mapping
from typing import ClassVar, cast

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPen

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import FigurePainter
from raamsim.gui.drawing.theme import Theme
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


def untold_colour(theme: Theme) -> str:
    """Return the colour of what is never trained on. No layer of the network has it, nor does right or wrong."""
    return theme.colour(4)


def exception_colour(theme: Theme) -> str:
    return theme.colour(1)


def draw_untold_ring(painter: FigurePainter, box: QRectF) -> None:
    """Draw dashes round something that is never trained on."""
    pen = QPen(QColor(untold_colour(painter.theme)), painter.em * 0.12, c=Qt.PenCapStyle.FlatCap)
    pen.setDashPattern([2, 1.2])
    painter.qt.setPen(pen)
    painter.qt.setBrush(Qt.BrushStyle.NoBrush)
    painter.qt.drawRoundedRect(box, painter.em * 0.3, painter.em * 0.3)
