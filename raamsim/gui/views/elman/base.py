"""What the views of Elman's network share."""

from typing import cast

from PySide6.QtGui import QColor

from raamsim.gui.drawing.theme import look, theme
from raamsim.gui.panels.panel import DrawnView
from raamsim.models.elman.network import Elman
from raamsim.models.elman.words import classes_in


class ElmanView(DrawnView):
    is_special = True

    @property
    def network(self) -> Elman:
        return cast(Elman, self.document.network)

    def rebuild(self) -> None:
        self.classes = classes_in(self.document.scenario.corpus)
        names = dict.fromkeys(name for names in self.classes.values() for name in names)
        self._class_numbers = {name: number for number, name in enumerate(names)}

    def class_text(self, word: str) -> str:
        return ", ".join(self.classes.get(word, ()))

    def class_colour(self, word: str) -> str:
        """That of its first class. Colours repeat, so a picture names the class too."""
        number = self._class_numbers[self.classes[word][0]] if word in self.classes else None
        count = len(self._class_numbers)
        if number is None or count <= len(theme().series):
            return theme().colour(number)
        # The theme's colours would come round again, so the classes share out the colour wheel instead.
        lightness = (0.72, 0.55) if look().name == "dark" else (0.34, 0.22)
        return QColor.fromHslF(number / count, 0.85, lightness[number % 2]).name()

    def untrained(self, headline: str) -> str:
        """The headline, which says so if the weights are still random."""
        return headline if self.document.snapshot.is_trained else f"Untrained: {headline[0].lower()}{headline[1:]}"
