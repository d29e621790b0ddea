import pytest
from looking import layout_problems
from matrices import crossed, views_of
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QApplication

from raamsim.gui.drawing.painter import Canvas
from raamsim.gui.editors.corpus import CorpusEditor
from raamsim.gui.editors.words import WordsEditor
from raamsim.gui.kinds.allen.editor import WorldEditor
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.views.stepping import SteppingView
from raamsim.gui.widgets.controls import Choice, boxed, column, label
from raamsim.scenario import catalogue

TITLE_BAR = 30
SCREENS = [(1024, 768), (1280, 720), (1920, 1080)]
EXPERIMENTS = [topic["scenarios"][0] for topic in catalogue.topics()]


def let_it_settle():
    """A change of size reaches one more level of layouts with each round of events."""
    for _ in range(4):
        QApplication.processEvents()


def fit_to(window, screen):
    width, height = screen
    window.resize(width, height - TITLE_BAR)
    let_it_settle()


@pytest.mark.parametrize(("name", "first"), crossed(EXPERIMENTS, SCREENS), ids=str)
def test_every_view_fits_on_its_first_visit_and_after_a_resize(name, first, window, opened):
    fit_to(window, first)
    workspace = opened(name, "quick")
    scenario = workspace.document.scenario
    editors = [editor.key for editor in (CorpusEditor, WordsEditor, WorldEditor) if editor.suits(scenario)]
    panels, problems = (workspace.side, workspace.tabs), []
    for width, height in (first, SCREENS[SCREENS.index(first) - 1]):
        fit_to(window, (width, height))
        for key in [*views_for(scenario), *editors, "settings"]:
            view = workspace.show_view(key)
            let_it_settle()
            panel = next(panel for panel in panels if panel.isAncestorOf(view))
            faults = layout_problems(panel)
            if (window.width(), window.height()) != (width, height - TITLE_BAR):
                faults.append(f"the window grew to {window.width()}x{window.height()}")
            problems += [f"{width}, {key}: {fault}" for fault in faults]
    assert not problems, "\n".join(problems)


# In this order, the selection has the unrolled view of a translation, which is the most crowded.
@pytest.mark.parametrize(("name", "keys"), views_of(sorted(EXPERIMENTS, reverse=True)))
def test_every_step_and_choice_fits_on_the_small_screens(name, keys, window, opened):
    workspace, problems = opened(name, "quick"), []
    for screen in SCREENS[:2]:
        fit_to(window, screen)
        for key in keys:
            view = workspace.show_view(key)
            for state in states_of(view):
                let_it_settle()
                problems += [f"{screen[0]}, {key}, {state}: {fault}" for fault in layout_problems(view)]
    assert not problems, "\n".join(problems)


def states_of(view):
    """Puts the view in each state in turn, and yields its name."""
    for box in view.findChildren(Choice):
        for choice in [box.itemText(at) for at in range(min(box.count(), 3))]:
            box.pick(choice)
            if not isinstance(view, SteppingView):
                yield choice
                continue
            for at in reversed(range(view.stepper.last + 1)):
                view.stepper.go_to(at)
                view.complete()
                yield f"{choice}, step {at + 1}"


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_diagrams_fit_under_a_notice(name, window, opened, monkeypatch):
    # A property, as an earlier test may have left the true value cached on this shared snapshot.
    monkeypatch.setattr("raamsim.runs.snapshot.Snapshot.outdated", property(lambda _: ["word codes", "data"]))
    fit_to(window, (1280, 720))
    workspace = opened(name, "quick")
    for key in ("unrolled", "step", "network"):
        view = workspace.show_view(key)
        let_it_settle()
        assert workspace.transport.notice.isVisible() and layout_problems(view) == []


def test_each_kind_of_fault_is_noticed(app, qtbot):
    sentence = "a sentence of the user's that is far too long"

    def draw(painter, rect):
        painter.quote(QRectF(0, 0, 60, 20), sentence)
        painter.text(QRectF(0, 20, 60, 20), "our own long label")
        painter.text(QRectF(0, 40, 90, 20), "over")
        painter.text(QRectF(5, 42, 90, 20), "under")
        painter.text(QRectF(0, rect.bottom(), 90, 20), "low")

    narrow = label("a narrow label")
    narrow.setFixedWidth(20)
    panel = boxed(column(Canvas("Picture", draw), narrow))
    qtbot.addWidget(panel)
    panel.resize(300, 200)
    panel.show()
    let_it_settle()
    starts = ["Picture: 'our own long label' is shortened", "Picture: 'low' is cut", "Picture: 'over' overlaps 'under'"]
    for problem, start in zip(layout_problems(panel), [*starts, "QLabel 'a narrow label' is cut"], strict=True):
        assert problem.startswith(start)
