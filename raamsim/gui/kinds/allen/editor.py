"""The editor of a family tree or a taxonomy, as a table of text."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from itertools import count
from typing import ClassVar

from PySide6.QtWidgets import QHeaderView

from raamsim.data.spec import explain
from raamsim.data.text import counted, tidy
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.panels.grid import Cells, Editor, Grid, TextModel
from raamsim.gui.widgets.controls import Choice, Option, Stretched, button, column, label, row
from raamsim.models.allen.family import FamilyTree, Person, particulars, spouses
from raamsim.models.allen.taxonomy import Taxonomy
from raamsim.scenario.corpus_edits import rules_respelled, with_split_fixed
from raamsim.scenario.schema import Scenario

Rows = list[list[str]]
World = FamilyTree | Taxonomy
# The columns of a family's table, and of a taxonomy's.
_NAME, _SPOUSE, _PARENTS = 0, 2, 3
_HAS, _IS_A, _LACKS = 1, 3, 4
_ALIKE = "alike"


class WorldTable(ABC):
    """A scenario's family tree or taxonomy as rows of text. Each edit returns a changed scenario."""

    headings: ClassVar[list[str]]
    hint: ClassVar[str]

    def __init__(self, scenario: Scenario, world: World) -> None:
        self._scenario, self._words = scenario, world.words()

    @abstractmethod
    def rows(self) -> Rows:
        """Return a new list of rows, with one row for each person or category."""

    @abstractmethod
    def _new_row(self, name: str, chosen: str) -> list[str]:
        """Return the row for a new person, or for a new member of the chosen category."""

    @abstractmethod
    def _set_cell(self, rows: Rows, at: int, column: int, text: str) -> None:
        """Change one cell, and the other cells that depend on it."""

    @abstractmethod
    def _forget(self, rows: Rows, at: int) -> None:
        """Make the other rows stop referring to a row that is about to be deleted."""

    @abstractmethod
    def _read(self, rows: Rows) -> World:
        """Return the family tree or the taxonomy that these rows describe."""

    def with_cells(self, cells: Cells) -> Scenario:
        """Put text into some cells. Rows are added if the cells lie beyond the last one."""
        rows = self.rows()
        for (at, place), typed in cells.items():
            if place >= len(self.headings):
                raise UserError(f"The table has only {len(self.headings)} columns.")
            while len(rows) <= at:
                rows.append([""] * len(self.headings))
            self._set_cell(rows, at, place, tidy(typed.replace(",", " ")))
        return self._with_rows(rows)

    def with_new_row(self, chosen: int = 0) -> Scenario:
        """Add a row, under a name that is free."""
        rows, taken = self.rows(), " ".join(self._words)
        name = next(f"new{number}" for number in count(1) if f"new{number}" not in taken)
        return self._with_rows([*rows, self._new_row(name, rows[chosen][_NAME])])

    def without_rows(self, gone: Collection[int]) -> Scenario:
        """Delete some people or categories."""
        rows = self.rows()
        for at in gone:
            self._forget(rows, at)
        return self._with_rows([cells for at, cells in enumerate(rows) if at not in gone])

    def _with_rows(self, rows: Rows) -> Scenario:
        """Generate the items anew. The examples and the held-out items follow any new names."""
        with explain():
            world = self._read(rows)
        scenario = with_split_fixed(self._scenario)
        changed, new_names = scenario.changed(corpus=world), _new_names(self._words, world.words())

        def respelled(text: str) -> str:
            return " ".join(new_names.get(word, word) for word in text.split())

        before, after = scenario.table(), changed.table()
        if scenario.held_out.rows:
            before = before.replace(rows=[list(map(respelled, cells)) for cells in before.rows])
        rules = [{tag: respelled(value) for tag, value in rule.items()} for rule in scenario.held_out.tags]
        held_out = rules_respelled(scenario.held_out, respelled).following(before, after)
        held_out = held_out.replace(tags=[rule for rule in rules if after.matching(rule).any()])
        changed = changed.changed(held_out=held_out, examples=list(map(respelled, scenario.examples)))
        return changed.with_enough_hidden_units()


class FamilyTable(WorldTable):
    """The people of the family whose letter is `family`. If that is "", it edits all the families that are alike."""

    headings: ClassVar[list[str]] = ["name", "gender", "spouse", "parents"]
    hint = 'A "#" stands for the family\'s letter.'

    def __init__(self, scenario: Scenario, family: str = "") -> None:
        assert isinstance(scenario.corpus, FamilyTree)
        super().__init__(scenario, scenario.corpus)
        self._tree, self._family = scenario.corpus, family

    def rows(self) -> Rows:
        people = self._tree.people_of(self._family)
        spouse = spouses(people)
        return [[one.name, one.gender, spouse.get(one.name, ""), " ".join(one.parents)] for one in people]

    def _new_row(self, name: str, chosen: str) -> list[str]:
        return [name, "female", "", ""]

    def _set_cell(self, rows: Rows, at: int, column: int, text: str) -> None:
        if column == _NAME:
            _replace_word(rows, (_SPOUSE, _PARENTS), rows[at][_NAME], text)
        if column == _SPOUSE:  # A new marriage ends both people's old ones.
            for other in rows:
                if other[_SPOUSE] in (rows[at][_NAME], text) or other[_NAME] == text:
                    other[_SPOUSE] = ""
        rows[at][column] = text

    def _forget(self, rows: Rows, at: int) -> None:
        _replace_word(rows, (_SPOUSE, _PARENTS), rows[at][_NAME], "")

    def _read(self, rows: Rows) -> FamilyTree:
        people = []
        for name, gender, spouse, parents in rows:
            fields = {"name": name, "gender": gender.lower(), "spouse": spouse or None, "parents": parents.split()}
            people.append(Person.model_validate(fields))
        tree, family = self._tree, self._family
        tree = tree.replace(own_people=tree.own_people | {family: people}) if family else tree.replace(people=people)
        usual = particulars(tree.people)
        return tree.replace(own_people={key: own for key, own in tree.own_people.items() if particulars(own) != usual})


class TaxonomyTable(WorldTable):
    """The categories of a taxonomy."""

    headings: ClassVar[list[str]] = ["name", "has", "objects", "is a", "lacks"]
    hint = 'A new row "is a" member of the chosen one. Under "lacks", name what is not inherited.'

    def __init__(self, scenario: Scenario) -> None:
        assert isinstance(scenario.corpus, Taxonomy)
        super().__init__(scenario, scenario.corpus)
        self._taxonomy = scenario.corpus

    def rows(self) -> Rows:
        return [
            [kind.name, " ".join(kind.features), " ".join(kind.objects), kind.parent or "", " ".join(kind.lacks)]
            for kind in self._taxonomy.categories
        ]

    def _new_row(self, name: str, chosen: str) -> list[str]:
        return [name, "", "", chosen, ""]

    def _set_cell(self, rows: Rows, at: int, column: int, text: str) -> None:
        if column == _NAME:
            _replace_word(rows, (_IS_A,), rows[at][_NAME], text)
        before, rows[at][column] = rows[at][column].split(), text
        if column == _HAS:  # An exception follows its feature's new name, or is deleted with the feature.
            remaining = {feature for cells in rows for feature in cells[_HAS].split()}
            for feature in set(before) - remaining:
                _replace_word(rows, (_LACKS,), feature, _new_names(before, text.split()).get(feature, ""))

    def _forget(self, rows: Rows, at: int) -> None:
        _replace_word(rows, (_IS_A,), rows[at][_NAME], rows[at][_IS_A])  # Its members move up into its parent.
        self._set_cell(rows, at, _HAS, "")

    def _read(self, rows: Rows) -> Taxonomy:
        categories = [
            {
                "name": name,
                "feature": has if len(has.split()) == 1 else has.split(),
                "objects": objects.split(),
                "parent": parent or None,
                "lacks": lacks.split(),
            }
            for name, has, objects, parent, lacks in rows
        ]
        return self._taxonomy.replace(categories=categories)


def _replace_word(rows: Rows, columns: Sequence[int], old: str, new: str) -> None:
    for cells in rows:
        for at in columns:
            cells[at] = " ".join(new if name == old else name for name in cells[at].split()).strip()


def _new_names(before: list[str], after: list[str]) -> dict[str, str]:
    """Return the new name of each renamed word. A new word in the place of one that has gone counts as its name."""
    if len(before) != len(after):
        return {}
    return {old: new for old, new in zip(before, after, strict=True) if old not in after and new not in before}


class WorldEditor(Editor):
    """Shows the table of a family tree or a taxonomy."""

    key, title = "world", "Tree"
    tip = "Which family tree or categories do the questions come from?"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.model = TextModel()
        self.grid = Grid("Family tree or taxonomy", self.model)
        self.grid.verticalHeader().hide()
        self.model.edited.connect(self.set_cells)
        self.families = Choice("Family to change", self.rebuild, tip="Change the families together, or one alone")
        add = button("Add a row", "Add a person, or a member of the chosen category", self.add_row)
        delete = button("Delete rows", "Delete the chosen people or categories", self._delete_rows)
        self._count = label(tone="muted")
        controls = row(self.families, add, delete, None)
        self.setLayout(column(controls, Stretched(self.grid), self._count, self.message, margin=4))

    @classmethod
    def suits(cls, scenario: Scenario) -> bool:
        return isinstance(scenario.corpus, World)

    @property
    def family(self) -> str:
        """The letter of the family that is being changed, or "" if they are changed together."""
        key = self.families.chosen.key
        return "" if key == _ALIKE else key.removeprefix("family ")

    def rebuild(self) -> None:
        scenario, dataset = self.document.scenario, self.document.network.dataset
        if not self.suits(scenario):
            return
        world = scenario.corpus
        self.families.offer(_family_options(world) if isinstance(world, FamilyTree) else [])
        self.families.setVisible(self.families.count() > 1)
        table = self._table(scenario)
        self.model.show(table.headings, table.rows())
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.viewport().update()
        self._count.setText(f"It gives {counted(len(dataset), 'item')}, {int(dataset.held_out.sum()):,} held out.")
        self.say(f"Double-click a cell to change it. Separate several words with spaces. {table.hint}")

    def set_cells(self, cells: Cells) -> None:
        self.change("Edit the tree", lambda scenario: self._table(scenario).with_cells(cells))

    def add_row(self) -> None:
        if self.change("Add a row", lambda scenario: self._table(scenario).with_new_row(self.grid.here[0])):
            self.grid.go_to(self.model.count - 1, _NAME)
            self.grid.setFocus()
            self.grid.edit(self.grid.currentIndex())  # Its name is only a placeholder.

    def _delete_rows(self) -> None:
        rows = self.grid.chosen()[0]
        self.change("Delete rows", lambda scenario: self._table(scenario).without_rows(rows))

    def _table(self, scenario: Scenario) -> WorldTable:
        return TaxonomyTable(scenario) if isinstance(scenario.corpus, Taxonomy) else FamilyTable(scenario, self.family)


def _family_options(tree: FamilyTree) -> list[Option | str]:
    """List what can be edited: the families that are alike together, and then each family alone."""
    alike = tree.alike_families
    if len(tree.families) == 1 and alike:
        return []
    together = [Option(_ALIKE, f"families {' and '.join(alike)}")] if len(alike) > 1 else []
    return [*together, *(Option(f"family {family}", f"only family {family}") for family in tree.families)]
