"""The editor of a family tree or a taxonomy, from which the questions are generated."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtWidgets import QHeaderView, QSplitter

from raamsim.data.text import counted
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import Entry, draw_key
from raamsim.gui.drawing.painter import Canvas, FigurePainter, band, cut
from raamsim.gui.kinds.allen import edits
from raamsim.gui.kinds.allen import edits as telling
from raamsim.gui.kinds.allen.family_picture import FamilyPicture, notes_key
from raamsim.gui.kinds.allen.taxonomy_picture import Outline, exception_colour, untold_colour
from raamsim.gui.panels.changing import Edit
from raamsim.gui.panels.grid import Cells, Editor, Grid, TextModel, menu_button
from raamsim.gui.widgets.controls import Choice, Option, button, column, label, row
from raamsim.models.allen.family import FamilyTree
from raamsim.models.allen.taxonomy import IS_A, Taxonomy
from raamsim.scenario.schema import Scenario

_ALIKE = "alike"
_HINT = "Double-click a cell to change it. Part several words with spaces."


class WorldEditor(Editor):
    key, title = "world", "Tree"
    tip = "The family tree or the taxonomy, and what the network is never told. The questions are generated from it."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.model = TextModel()
        self.grid = Grid("Family tree or taxonomy", self.model)
        self.grid.verticalHeader().hide()
        self.model.edited.connect(self.set_cells)
        self.picture = Canvas("Picture of the tree", self._draw)
        self.grid.selectionModel().currentRowChanged.connect(lambda *_: self.picture.update())
        self.families = Choice("Family to change", self.rebuild, tip="Change the families together, or one alone")
        self._add_person = button("Add a person", "Add a row to the table", self.add_row)
        additions = {
            "A member of the chosen row, such as a penguin": self.add_member,
            "A category above the chosen rows, such as animal": self.add_above,
            "A separate category": self.add_row,
        }
        self._add_thing = menu_button("Add", "Add a row to the table", additions)
        delete = button("Delete rows", "Delete the chosen people or categories", self._delete_rows)
        self._count = label(tone="muted")
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(self.grid)
        halves.addWidget(self.picture)
        halves.setSizes([4000, 6000])
        controls = row(self.families, self._add_person, self._add_thing, delete, None)
        layout = column(controls, halves, self._count, self.message, margin=4)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @classmethod
    def suits(cls, scenario: Scenario) -> bool:
        return isinstance(scenario.corpus, Taxonomy | FamilyTree)

    @property
    def family(self) -> str:
        """The letter of the one family that is being changed, if it is only one."""
        key = self.families.chosen.key
        return "" if key == _ALIKE else key.removeprefix("family ")

    def rebuild(self) -> None:
        scenario, dataset = self.document.scenario, self.document.network.dataset
        if not self.suits(scenario):
            return
        world = scenario.corpus
        is_family = isinstance(world, FamilyTree)
        self.families.offer(_family_options(world) if isinstance(world, FamilyTree) else [])
        self.families.setVisible(self.families.count() > 1)
        self._add_person.setVisible(is_family)
        self._add_thing.setVisible(not is_family)
        self._untold = telling.untold_statements(dataset)
        self._unasked = telling.unasked_people(dataset) if is_family else set()
        self.model.show(*edits.world_table(scenario, self.family))
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.verticalHeader().setDefaultSectionSize(round(self.fontMetrics().height() * 1.4))
        self.grid.viewport().update()
        self.picture.update()
        self._count.setText(f"It gives {counted(len(dataset), 'item')}, {int(dataset.held_out.sum()):,} held out.")
        if is_family:
            self.say(f'{_HINT} A "#" stands for the family\'s letter.')
        else:
            self.say(f'{_HINT} Under "lacks", name what is not inherited.')

    def set_cells(self, cells: Cells) -> None:
        self.change("Edit the tree", lambda scenario: edits.with_world_cells(scenario, cells, self.family))

    def add_row(self) -> None:
        self._add(lambda scenario: edits.with_world_row(scenario, self.family))

    def add_member(self) -> None:
        self._add(lambda scenario: edits.with_row_beneath(scenario, self.grid.here[0]))

    def add_above(self) -> None:
        self._add(lambda scenario: edits.with_row_above(scenario, self.grid.chosen()[0]))

    def _add(self, edit: Edit) -> None:
        if self.change("Add a row", edit):
            self.grid.go_to(self.model.count - 1, 0)
            self.grid.setFocus()
            self.grid.edit(self.grid.currentIndex())  # Its name is only a placeholder.

    def _delete_rows(self) -> None:
        rows = self.grid.chosen()[0]
        self.change("Delete rows", lambda scenario: edits.without_world_rows(scenario, rows, self.family))

    def _draw(self, painter: FigurePainter, rect: QRectF) -> None:
        world, room = self.document.scenario.corpus, cut(rect, bottom=painter.em * 1.1)
        if not self.is_ready or not isinstance(world, Taxonomy | FamilyTree):
            return
        if isinstance(world, Taxonomy):
            key = self._draw_taxonomy(painter, room, world)
        else:
            key = self._draw_families(painter, room, world)
        draw_key(painter, band(rect, -painter.em, painter.em), key)

    def _draw_taxonomy(self, painter: FigurePainter, rect: QRectF, taxonomy: Taxonomy) -> list[Entry]:
        """Returns the key."""
        things, theme = taxonomy.things(self.document.scenario.settings), painter.theme
        chosen = taxonomy.categories[min(self.grid.here[0], len(taxonomy.categories) - 1)]
        outline = Outline(painter, rect, things, chosen.name)
        outline.draw_names()
        for thing in outline.things:
            for link in thing.statements():
                is_told = link not in self._untold
                outline.draw_fact(thing, link, is_told)
                edit: Edit = partial(telling.with_fact_told, thing=thing, link=link, is_told=not is_told)
                self._offer(painter, outline.chips[link], "Never tell it this" if is_told else "Tell it this", edit)
            is_bare = all(link in self._untold for link in thing.statements() if link.verb != IS_A)
            title = f"Tell it everything about {thing.name}" if is_bare else f"Tell it only what {thing.name} is"
            edit = partial(telling.with_all_told, name=thing.name, is_told=is_bare)
            self._offer(painter, outline.names[thing.name], title, edit)
        key = [Entry("dashes", untold_colour(theme), "never told: click a fact")]
        key.append(Entry("", theme.muted, 'Click a name to hold out all but its "is a".'))
        if any(thing.lacks for thing in things):
            key.append(Entry("□", exception_colour(theme), "an exception"))
        if outline.left_out:
            key.insert(0, Entry("", theme.ink, f"{outline.left_out} more: choose their row."))
        return key

    def _draw_families(self, painter: FigurePainter, rect: QRectF, tree: FamilyTree) -> list[Entry]:
        """Returns the key."""
        picture, exceptions = FamilyPicture(painter, rect, tree.members()), tree.exceptions()
        picture.draw_ties()
        for member in picture.members:
            picture.draw_person(member, painter.theme.filled if member.family == self.family else "")
            is_asked = member.word not in self._unasked
            title = f"Hold out the questions that name {member.word}" if is_asked else f"Ask about {member.word} again"
            edit = partial(telling.with_person_asked, person=member.word, is_asked=not is_asked)
            self._offer(painter, picture.boxes[member.word], title, edit)
        picture.draw_notes(exceptions, self._unasked)
        hint = Entry("", painter.theme.muted, "Click a person to hold out questions about them.")
        return [hint, *notes_key(painter.theme, exceptions, self._unasked)]

    def _offer(self, painter: FigurePainter, box: QRectF, title: str, edit: Edit) -> None:
        change: Callable[[], object] = partial(self.change, title, edit)

        def click(_: QPointF) -> None:
            # Later, so that the click is over before any dialog opens.
            QTimer.singleShot(0, self, change)

        painter.spot(box, lambda _: f"Click: {title}", click)


def _family_options(tree: FamilyTree) -> list[Option | str]:
    """Those that are alike, together, and then each alone."""
    alike = [family for family in tree.families if family not in tree.own_people]
    if len(tree.families) == 1 and alike:
        return []
    together = [Option(_ALIKE, f"families {' and '.join(alike)}")] if len(alike) > 1 else []
    return [*together, *(Option(f"family {family}", f"only family {family}") for family in tree.families)]
