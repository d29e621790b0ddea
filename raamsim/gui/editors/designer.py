"""The network designer: the papers' designs and their details, beside the live diagram."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.editors.design_details import Details
from raamsim.gui.panels.grid import Editor
from raamsim.gui.views.network import NetworkView
from raamsim.gui.widgets.controls import boxed, button, column, label, row
from raamsim.models.common.forms import Act
from raamsim.scenario.designing import Designing
from raamsim.scenario.designs import design_of

_FORM_WIDTH = 17.5  # In lines of text.
_OWN_DESIGN = "This network has a design of its own. Choosing one above replaces it."


class Designer(Editor):
    key, title = "design", "Network design"
    tip = "Choose one of the papers' designs, or set the ports, routes and training stages yourself."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._designing = Designing(document.scenario, document.network)
        self.designs = QListWidget()
        self.designs.setWordWrap(True)
        self.designs.setSpacing(4)
        self.designs.setAccessibleName("Designs")
        self.designs.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for design in document.scenario.kind.designs:
            QListWidgetItem(design.title, self.designs)
        self.designs.itemSelectionChanged.connect(self._choose_design)
        self._about, self._stages = label(wrap=True), label(tone="muted", wrap=True)
        self.more = button("Ports, routes and stages…", "Set every detail", partial(self._show_details, True), "link")
        self.back = button("Back to the designs", "The papers' designs", partial(self._show_details, False), "link")
        self._overview = boxed(
            column(label("Design", "heading"), self.designs, self._about, self._stages, row(self.more, None))
        )
        self.details = Details(self._perform, self._obstacle)
        self._flaw = label(tone="notice", wrap=True)
        self._form = boxed(column(self._overview, row(self.back, None), self.details, self._flaw))
        self.diagram = NetworkView(document)
        self.diagram.show_controls(False)
        picture = column(self.diagram, self.message)
        picture.setStretch(0, 1)
        layout = row(self._form, picture, margin=4)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._show_details(not self.designs.count())

    def rebuild(self) -> None:
        scenario = self.document.scenario
        self._designing = Designing(scenario, self.document.network)
        self._form.setFixedWidth(round(self.fontMetrics().height() * _FORM_WIDTH))
        self._flaw.setText(f"⚠ {self._designing.flaw}")
        self._flaw.setVisible(bool(self._designing.flaw))
        self.say("")
        if self.details.isHidden():
            self._fill_overview()
        else:
            self.details.present(self._designing.sections())

    def _fill_overview(self) -> None:
        scenario = self.document.scenario
        used = design_of(scenario)
        self._about.setText(_OWN_DESIGN)
        with QSignalBlocker(self.designs):
            self.designs.clearSelection()
            for at, design in enumerate(scenario.kind.designs):
                item, obstacle = self.designs.item(at), design.obstacle(self._designing.plan)
                item.setFlags(Qt.ItemFlag.NoItemFlags if obstacle else QListWidgetItem().flags())
                item.setToolTip(tip_text(obstacle or design.about))
                if design.name == used:
                    self.designs.setCurrentItem(item)
                    item.setSelected(True)
                    self._about.setText(design.about)
        stages = ", then ".join(stage.name for stage in scenario.chosen_recipe.stages)
        self._stages.setText(f"Training: {stages}.")

    def _show_details(self, are_shown: bool) -> None:
        had_focus = self.more.hasFocus() or self.back.hasFocus()
        self._overview.setVisible(not are_shown)
        self.details.setVisible(are_shown)
        self.back.setVisible(are_shown and self.designs.count() > 0)
        self.rebuild()
        if had_focus:
            (self.details.tabs if are_shown else self.designs).setFocus()

    def _choose_design(self) -> None:
        for item in self.designs.selectedItems():
            design = self.document.scenario.kind.designs[self.designs.row(item)]
            self._perform("Change the design", partial(design.apply, self._designing.plan))

    def _obstacle(self, act: Act) -> str:
        return self._designing.obstacle(act)

    def _perform(self, title: str, act: Act) -> None:
        """A moment later: a dialog opened within a spin box's click leaves its arrow repeating."""
        designing = self._designing

        def apply() -> None:
            if designing.scenario is not self.document.scenario:
                self.rebuild()  # The edit was made from a form that another has since outdated.
            elif not self.change(title, lambda _: designing.result(act)):
                reason = self.message.text() if self.message.property("tone") == "bad" else ""
                self.rebuild()
                self.say(reason, "bad")
            elif designing.scenario is self.document.scenario:
                self.rebuild()

        QTimer.singleShot(0, self, apply)
