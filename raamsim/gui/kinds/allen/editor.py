"""The editor of a family tree or a taxonomy: its table of text, and the choice of what the network is never told."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import partial
from itertools import count
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtWidgets import QHeaderView, QSplitter

from raamsim.data.corpus import Corpus, Mask
from raamsim.data.spec import explain
from raamsim.data.text import counted, tidy
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.frame import Entry, draw_key
from raamsim.gui.drawing.painter import Canvas, FigurePainter, band, cut
from raamsim.gui.kinds.allen.base import exception_colour, untold_colour
from raamsim.gui.kinds.allen.family import FamilyPicture, notes_key
from raamsim.gui.kinds.allen.taxonomy import TaxonomyPicture
from raamsim.gui.panels.changing import Edit
from raamsim.gui.panels.grid import Cells, Editor, Grid, TextModel
from raamsim.gui.widgets.controls import Choice, Option, button, column, label, row
from raamsim.models.allen.family import STATEMENT_TYPES, FamilyTree, Person, particulars, spouses, unasked_people
from raamsim.models.allen.taxonomy import IS_A, Statement, Taxonomy, Thing
from raamsim.scenario.corpus_edits import rules_respelled, with_held_out, with_split_fixed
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
        if isinstance(world, FamilyTree):
            for person in unasked_people(scenario.build().dataset):
                changed = with_person_asked(changed, respelled(person), False)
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
        if column in (_SPOUSE, _PARENTS):
            text = self._as_in_table(text, [cells[_NAME] for cells in rows])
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
        people = [
            Person.model_validate(
                {"name": name, "gender": gender.lower(), "spouse": spouse or None, "parents": parents.split()}
            )
            for name, gender, spouse, parents in rows
        ]
        tree, family = self._tree, self._family
        tree = tree.replace(own_people=tree.own_people | {family: people}) if family else tree.replace(people=people)
        usual = particulars(tree.people)
        return tree.replace(own_people={key: own for key, own in tree.own_people.items() if particulars(own) != usual})

    def _as_in_table(self, text: str, names: list[str]) -> str:
        """Turn names that were typed as the picture shows them, such as "mB5", into the table's, such as "m#5"."""
        letters = [self._family] if self._family else self._tree.alike_families
        name_of = {self._tree.word(name, letter): name for name in names for letter in letters}
        return " ".join(word if word in names else name_of.get(word, word) for word in text.split())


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


def with_fact_told(scenario: Scenario, thing: Thing, fact: Statement, is_told: bool) -> Scenario:
    """Train on one fact about a thing, or hold it out."""
    table, held = scenario.table(), scenario.held_out_mask()
    statements, shown = _questions(table), set(thing.statements())
    held[statements.index(fact)] = not is_told
    # The false rivals are told only along with some true fact, or they would give it away by elimination.
    alike = [at for at, words in enumerate(statements) if words[:2] == fact[:2]]
    is_any_told = any(table.rows[at][1] == "true" and not held[at] for at in alike)
    held[[at for at in alike if statements[at] not in shown]] = not is_any_told
    return _with_held(scenario, held, thing.name)


def with_all_told(scenario: Scenario, name: str, is_told: bool) -> Scenario:
    """Train on everything about a thing, or else only on what it is."""
    held = scenario.held_out_mask()
    for at, (subject, verb, complement) in enumerate(_questions(scenario.table())):
        if name == subject or (name == complement and verb != IS_A):
            held[at] = not is_told and verb != IS_A
    return _with_held(scenario, held, name)


def with_person_asked(scenario: Scenario, person: str, is_asked: bool) -> Scenario:
    """Train on the questions that name a person, or hold them all out. Statements about the person stay as they are."""
    table, held = scenario.table(), scenario.held_out_mask()
    for at, (words, kind) in enumerate(zip(_questions(table), table.cells("type"), strict=True)):
        if person in words and kind not in STATEMENT_TYPES:
            held[at] = not is_asked
    return _with_held(scenario, held)


def _questions(table: Corpus) -> list[tuple[str, ...]]:
    return [tuple(cells[0].split()) for cells in table.rows]


def _with_held(scenario: Scenario, held: Mask, subject: str = "") -> Scenario:
    """Hold out exactly these rows. Rules are used where possible, because they also cover what is added later."""
    scenario = with_split_fixed(scenario)
    table, rules = scenario.table(), list(scenario.held_out.tags)
    if subject:
        forms = dict.fromkeys(np.array(table.cells("type"))[table.matching({"subject": subject})].tolist())
        rules += [rule for form in forms if (rule := {"type": form, "subject": subject}) not in rules]
    by_rule = scenario.held_out.replace(rows=[], tags=[rule for rule in rules if held[table.matching(rule)].all()])
    covered = scenario.changed(held_out=by_rule).held_out_mask()
    if (covered & ~held).any():
        return with_held_out(scenario, held)
    return scenario.changed(held_out=by_rule.replace(rows=np.flatnonzero(held & ~covered).tolist()))


class WorldEditor(Editor):
    """Shows the table of a family tree or a taxonomy, above a picture in which a click holds items out."""

    key, title = "world", "Tree"
    tip = "Which family tree or categories do the questions come from?"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.model = TextModel()
        self.grid = Grid("Family tree or taxonomy", self.model)
        self.grid.verticalHeader().hide()
        self.model.edited.connect(self.set_cells)
        self.picture = Canvas("Picture of the tree", self._draw)
        self.grid.selectionModel().currentRowChanged.connect(lambda *_: self.picture.update())
        self.families = Choice("Family to change", self.rebuild, tip="Change the families together, or one alone")
        add = button("Add a row", "Add a person, or a member of the chosen category", self.add_row)
        delete = button("Delete rows", "Delete the chosen people or categories", self._delete_rows)
        self._count = label(tone="muted")
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(self.grid)
        halves.addWidget(self.picture)
        halves.setSizes([4000, 6000])
        controls = row(self.families, add, delete, None)
        layout = column(controls, halves, self._count, self.message, margin=4)
        layout.setStretch(1, 1)
        self.setLayout(layout)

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
        self._untold = {tuple(dataset.corpus.rows[at][0].split()) for at in np.flatnonzero(dataset.held_out)}
        self._unasked = unasked_people(dataset) if isinstance(world, FamilyTree) else set()
        table = self._table(scenario)
        self.model.show(table.headings, table.rows())
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.verticalHeader().setDefaultSectionSize(round(self.fontMetrics().height() * 1.4))
        self.grid.viewport().update()
        self.picture.update()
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

    def _draw(self, painter: FigurePainter, rect: QRectF) -> None:
        world, room = self.document.scenario.corpus, cut(rect, bottom=painter.em * 1.1)
        if not self.is_ready or not isinstance(world, World):
            return
        if isinstance(world, Taxonomy):
            key = self._draw_taxonomy(painter, room, world)
        else:
            key = self._draw_families(painter, room, world)
        draw_key(painter, band(rect, -painter.em, painter.em), key)

    def _draw_taxonomy(self, painter: FigurePainter, rect: QRectF, taxonomy: Taxonomy) -> list[Entry]:
        """Draw the things that are nearest to the chosen row, and return the picture's key."""
        things, theme = taxonomy.things(self.document.scenario.settings), painter.theme
        chosen = taxonomy.categories[min(self.grid.here[0], len(taxonomy.categories) - 1)]
        picture = TaxonomyPicture(painter, rect, things, chosen.name)
        picture.draw_names()
        for thing in picture.things:
            for fact in thing.statements():
                is_told = fact not in self._untold
                picture.draw_fact(thing, fact, is_told)
                edit: Edit = partial(with_fact_told, thing=thing, fact=fact, is_told=not is_told)
                self._offer(painter, picture.chips[fact], "Never tell it this" if is_told else "Tell it this", edit)
            is_bare = all(fact in self._untold for fact in thing.statements() if fact.verb != IS_A)
            title = f"Tell it everything about {thing.name}" if is_bare else f"Tell it only what {thing.name} is"
            edit = partial(with_all_told, name=thing.name, is_told=is_bare)
            self._offer(painter, picture.names[thing.name], title, edit)
        key = [Entry("", theme.ink, "To see others, choose their row.")] if picture.left_out else []
        key.append(Entry("dashes", untold_colour(theme), "never told: click a fact"))
        key.append(Entry("", theme.muted, "Click a name to hold out all its facts, except what it is."))
        if any(thing.lacks for thing in things):
            key.append(Entry("□", exception_colour(theme), "an exception"))
        return key

    def _draw_families(self, painter: FigurePainter, rect: QRectF, tree: FamilyTree) -> list[Entry]:
        """Draw the families, and return the picture's key."""
        picture, exceptions = FamilyPicture(painter, rect, tree.members(), {}), tree.exceptions()
        picture.draw_ties()
        for member in picture.members:
            picture.draw_person(member, painter.theme.filled if member.family == self.family else "")
            is_asked = member.word not in self._unasked
            title = f"Hold out the questions that name {member.word}" if is_asked else f"Ask about {member.word} again"
            edit = partial(with_person_asked, person=member.word, is_asked=not is_asked)
            self._offer(painter, picture.boxes[member.word], title, edit)
        picture.draw_notes(exceptions, self._unasked)
        hint = Entry("", painter.theme.muted, "Click a person to hold out questions about them.")
        return [hint, *notes_key(painter.theme, exceptions, self._unasked)]

    def _offer(self, painter: FigurePainter, box: QRectF, title: str, edit: Edit) -> None:
        """Make a click in the box carry out an edit."""

        def click(_: QPointF) -> None:
            # The edit is made later, so that the click is over before any dialog opens.
            QTimer.singleShot(0, self, lambda: self.change(title, edit))

        painter.spot(box, lambda _: f"Click: {title}", click)


def _family_options(tree: FamilyTree) -> list[Option | str]:
    """List what can be edited: the families that are alike together, and then each family alone."""
    alike = tree.alike_families
    if len(tree.families) == 1 and alike:
        return []
    together = [Option(_ALIKE, f"families {' and '.join(alike)}")] if len(alike) > 1 else []
    return [*together, *(Option(f"family {family}", f"only family {family}") for family in tree.families)]
