"""The editor of a family tree or a taxonomy, from which the questions are generated."""

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QHeaderView

from raamsim.data.corpus import Corpus
from raamsim.data.family import FamilyTree
from raamsim.data.taxonomy import Taxonomy
from raamsim.data.text import counted
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.family import draw_families
from raamsim.gui.drawing.painter import Canvas, FigurePainter
from raamsim.gui.drawing.taxonomy import draw_taxonomy
from raamsim.gui.panels.grid import Cells, Editor, Grid, TextModel
from raamsim.gui.widgets.controls import button, column, label, row
from raamsim.scenario import world_edits as edits
from raamsim.scenario.schema import Scenario


class WorldEditor(Editor):
    key, title = "world", "Tree"
    tip = "The family tree or the taxonomy. The questions are generated from it."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.model = TextModel()
        self.grid = Grid("Family tree or taxonomy", self.model)
        self.grid.verticalHeader().hide()
        self.model.edited.connect(self.set_cells)
        self._picture = Canvas("Picture of the tree", self._draw)
        add = button("Add a row", "Add a person or a category", self._add_row)
        delete = button("Delete rows", "Delete the chosen people or categories", self._delete_rows)
        self._count = label(tone="muted")
        layout = column(row(add, delete, self._count, None), self.grid, self._picture, self.message, margin=4)
        layout.setStretch(1, 3)
        layout.setStretch(2, 2)
        self.setLayout(layout)

    @classmethod
    def suits(cls, scenario: Scenario) -> bool:
        return not isinstance(scenario.corpus, Corpus)

    def rebuild(self) -> None:
        scenario = self.document.scenario
        if self.suits(scenario):
            self.model.show(*edits.world_table(scenario))
            self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            self.grid.verticalHeader().setDefaultSectionSize(round(self.fontMetrics().height() * 1.4))
            self.grid.viewport().update()
            self._picture.update()
            family = ' A "#" in a name stands for the family\'s letter.' if "family" in scenario.traits else ""
            dataset = self.document.network.dataset
            self._count.setText(f"It gives {counted(len(dataset), 'item')}, {int(dataset.held_out.sum()):,} held out.")
            self.say(f"Double-click a cell to change it. Part several names with spaces.{family}")

    def set_cells(self, cells: Cells) -> None:
        self.change("Edit the tree", lambda scenario: edits.with_world_cells(scenario, cells))

    def _add_row(self) -> None:
        if self.change("Add a row", edits.with_world_row):
            self.grid.go_to(self.model.count - 1, 0)

    def _delete_rows(self) -> None:
        self.change("Delete rows", lambda scenario: edits.without_world_rows(scenario, self.grid.chosen()[0]))

    def _draw(self, painter: FigurePainter, rect: QRectF) -> None:
        scenario = self.document.scenario
        if isinstance(scenario.corpus, Taxonomy):
            draw_taxonomy(painter, rect, scenario.corpus.links(scenario.settings.objects))
        elif isinstance(scenario.corpus, FamilyTree):
            draw_families(painter, rect, scenario.corpus.members())
