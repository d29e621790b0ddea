"""The trained probe, in the Features view."""

from statistics import fmean

from looking import drawn_texts, layout_problems

from raamsim.gui.export import figures


def test_the_probe_comes_from_the_background_and_agrees_with_python(opened, qtbot):
    workspace = opened("translation-generalise", "quick")
    workspace.follow("show", "features=probe,verb")
    view = workspace.view
    assert view.probing.result is None and view.tag.isVisible() and not view.feature.isVisible()
    qtbot.waitUntil(lambda: view.probing.result is not None and view.probing.result.tag == "verb")
    expected = view.document.trainer.run.probe("verb")
    assert drawn_texts(view)[0].text == expected["headline"] and layout_problems(view) == []
    assert fmean(row[2] for row in list(view.data())[1:]) == expected["untrained"]


def test_an_export_waits_for_the_probe(opened):
    workspace = opened("translation-generalise")
    workspace.follow("show", "features=probe,polarity")
    workspace.view.complete()
    assert len(list(workspace.view.data())) == 6


def test_the_probe_fits_half_a_slide(opened):
    workspace = opened("translation-generalise", "quick")
    view = figures.unseen_view(workspace.document, "features", (620, 520))
    font = view.font()
    font.setPointSizeF(22)
    view.fit_slide(font, 18)
    view.method.pick_key("probe")
    view.complete()
    assert layout_problems(view) == [] and "This network" in [drawn.text for drawn in drawn_texts(view)]
    view.deleteLater()
