"""The trained probe, in the Features view."""

from statistics import fmean

from looking import drawn_texts, layout_problems

from raamsim.gui.export import figures


def test_the_probe_agrees_with_python(opened):
    workspace = opened("translation-generalise", "quick")
    workspace.follow("show", "features=probe,verb")
    view = workspace.view
    assert view.result.tag == "verb" and view.tag.isVisible() and not view.feature.isVisible()
    expected = view.document.trainer.run.probe("verb")
    assert drawn_texts(view)[0].text == expected["headline"] and layout_problems(view) == []
    assert fmean(row[2] for row in list(view.data())[1:]) == expected["untrained"]


def test_the_probe_waits_for_training_to_stop_and_is_then_of_the_new_weights(opened, qtbot):
    workspace = opened("translation-generalise")
    workspace.follow("show", "features=probe,polarity")
    view, document = workspace.view, workspace.document
    assert not view.result.is_trained
    document.train()
    qtbot.waitUntil(lambda: "training stops" in view.result and document.snapshot.is_trained)
    document.pause()
    assert view.result.is_trained and len(list(view.data())) == 6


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
