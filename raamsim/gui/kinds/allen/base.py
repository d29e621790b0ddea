"""The base class of the views of Allen's network."""

import math
import re
from typing import ClassVar, cast

from PySide6.QtCore import QRectF

from raamsim.gui.panels.panel import View
from raamsim.models.allen.family import FamilyTree
from raamsim.models.allen.network import Recurrent
from raamsim.models.allen.taxonomy import Taxonomy
from raamsim.scenario.schema import Scenario

# Panels go on to a second row only if that makes their words this many times as large.
_WORTH_WRAPPING = 1.35


class AllenView(View):
    """A view of Allen's network. If it names a `trait`, such as "family", the scenario must have that too."""

    trait: ClassVar[str] = ""

    @classmethod
    def suits(cls, scenario: Scenario) -> bool:
        return super().suits(scenario) and (not cls.trait or cls.trait in scenario.traits)

    def with_names(self, text: str) -> str:
        """Put the people's first names in place of their codes."""
        names = self.document.scenario.word_readings
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)

    @property
    def network(self) -> Recurrent:
        return cast(Recurrent, self.document.network)

    @property
    def family(self) -> FamilyTree:
        return cast(FamilyTree, self.document.scenario.corpus)

    @property
    def taxonomy(self) -> Taxonomy:
        return cast(Taxonomy, self.document.scenario.corpus)


def panels(rect: QRectF, count: int, across: float, down: float) -> list[QRectF]:
    """Split `rect` into equal parts, arranged to suit pictures that are so many lines of text across and down."""

    def text_height(columns: int) -> float:
        return min(rect.width() / columns / across, rect.height() / math.ceil(count / columns) / down)

    columns = max(range(1, count + 1), key=text_height)
    if text_height(columns) < text_height(count) * _WORTH_WRAPPING:
        columns = count
    width, height = rect.width() / columns, rect.height() / math.ceil(count / columns)
    places = (divmod(number, columns) for number in range(count))
    return [QRectF(rect.left() + column * width, rect.top() + row * height, width, height) for row, column in places]
