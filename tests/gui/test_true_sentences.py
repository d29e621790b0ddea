"""Each sentence on the screen is true of the run, also of a run that is unusual."""

import html
import re
from dataclasses import replace

import numpy as np
import pytest
from helpers import trained
from looking import drawn_texts
from PySide6.QtGui import QImage, QPainter

import raamsim
from raamsim.analysis.probes import probe
from raamsim.analysis.requests import answer, circumstance
from raamsim.analysis.scores import SAMPLE, scores
from raamsim.data.text import percent
from raamsim.gui.drawing.painter import FigurePainter
from raamsim.gui.export.figures import unseen_view
from raamsim.gui.kinds.allen import findings as allen
from raamsim.gui.views import scores as headline
from raamsim.models.allen.measurements import labelled_people
from raamsim.runs.edits import with_lesions, with_noise
from raamsim.runs.hand_in import HandIn
from raamsim.runs.results import circumstances
from raamsim.runs.runfile import Notebook, Report, Saved
from raamsim.runs.snapshot import Snapshot
from raamsim.runs.sweeps import differences_between


@pytest.fixture
def shown(window, user):
    """Opens a snapshot in a tab."""
    return lambda snapshot: window.tabs.add(Saved(snapshot, Notebook()))


def said_by(view):
    view.complete()
    return "\n".join(text.text for text in drawn_texts(view))


def silenced(snapshot):
    space = snapshot.network.space(snapshot.network.routes[0].source)
    return with_lesions(snapshot, space, list(range(space.size)))


@pytest.mark.parametrize("tag", ["gender", "generation"])
def test_the_unit_that_varies_most_is_not_one_that_codes_the_family(opened, monkeypatch, tag):
    workspace = opened("kinship")
    network = workspace.document.network
    people = labelled_people(network, workspace.document.scenario.corpus)
    patterns = np.zeros((len(people.structures), network.hidden.size), np.float32)
    patterns[:, 0] = people.tags["family"] == "A"
    patterns[:, 1] = 0.4 * (people.tags[tag] == people.tags[tag][0])
    by_phrase = dict(zip(people.structures, patterns, strict=True))
    encode = lambda _, __, phrases: np.array([by_phrase.get(phrase, patterns[0]) for phrase in phrases])  # noqa: E731
    monkeypatch.setattr(type(network), "encode", encode)
    view = workspace.show_view("people")
    view.by.pick_key(tag)
    assert re.search(f"Hidden unit 2 varies most by {tag}: 0.40 for .*{people.tags[tag][0]}, 0.00", said_by(view))


def test_a_tie_has_no_winner(shown):
    workspace = shown(silenced(trained("kinship", "quick", 1).snapshot))
    assert "No hidden unit varies by gender" in said_by(workspace.show_view("people"))
    assert "50% right, tied with 79 others" in said_by(workspace.show_view("features"))


def test_nothing_is_compared_with_a_generation_or_a_category_that_is_not_there(opened, shown):
    couple = [member for member in opened("kinship").document.scenario.corpus.members() if member.generation == 0]
    assert "between" not in allen._generations_headline(couple, np.eye(len(couple)))
    scenario = opened("categories-scaling").document.scenario
    first, *others = scenario.corpus.categories
    world = scenario.corpus.replace(categories=[first, *(other.replace(objects=[]) for other in others)])
    said = said_by(shown(Snapshot.untrained(scenario.changed(corpus=world))).show_view("category-weights"))
    assert "no other to compare" in said and "to the others" not in said


def test_compare_lists_stages_epochs_edits_and_every_setting():
    one = trained("stack", "paper", 5).snapshot
    recipe = one.scenario.chosen_recipe
    slower = recipe.replace(stages=[stage.replace(rate=0.001) for stage in recipe.stages])
    other = replace(one, scenario=one.scenario.changed(recipes=one.scenario.recipes | {"paper": slower}))
    assert differences_between(one, one) == []
    assert differences_between(one, other) == ["stages"]
    assert differences_between(one, trained("stack", "paper", 9).snapshot) == ["epochs trained (5 and 9)"]
    assert differences_between(one, with_noise(one, 0.1)) == ["edits by hand"]
    many = {"hidden": 4, "seed": 101, "epochs": 7, "rate": 0.3, "momentum": 0.1, "weight_range": 0.9}
    assert len(differences_between(raamsim.load("stack").snapshot, raamsim.load("stack", **many).snapshot)) == 6


@pytest.mark.parametrize(
    ("name", "text", "is_never_seen"),
    [
        ("passive-transform", "chris hugs diane", False),
        ("translation-confluence", "I am not hungry", False),
        ("translation-generalise", "I am not hungry", True),
    ],
)
def test_an_input_that_the_raam_learned_is_not_called_never_seen(opened, name, text, is_never_seen):
    workspace = opened(name, "quick", 2)
    network = workspace.document.network
    given = answer(network, network.query(text))
    assert given.status == "held out"
    assert ("not in its training data" in circumstance(given)) == is_never_seen
    workspace.console.ask(text)
    assert ("This input is unseen" in said_by(workspace.show_view("unrolled"))) == is_never_seen


def test_noise_is_not_training(shown):
    noisy = with_noise(raamsim.load("translation-generalise").snapshot, 1)
    assert probe(noisy.network, "polarity").headline.startswith("Before any training")
    workspace = shown(noisy)
    assert "not trained yet" in said_by(workspace.show_view("ask"))
    assert "Before training" in said_by(workspace.show_view("confluence"))


def test_the_curves_end_at_the_score_of_a_lesioned_network(shown):
    snapshot = silenced(trained("stack").snapshot)
    right, total = scores(snapshot.network)["train.autoassociate"]
    curves = shown(snapshot).show_view("curves")
    curves.complete()
    assert right < total and f" {percent(right / total)} of its training items" in curves.frame().headline


def test_a_score_of_a_sample_says_so(opened, monkeypatch):
    workspace = opened("kinship", "quick", 1)
    workspace.document.scoring.wait_for(workspace.document.network)
    monkeypatch.setattr(type(workspace.document), "sample_size", lambda _: SAMPLE)
    assert "in a sample" in headline.headline_score(workspace.document)
    assert "In a sample" in said_by(workspace.show_view("by-hand"))
    assert "in a sample" in workspace.show_view("results")._count.text()
    scores_view = unseen_view(workspace.document, "scores", (900, 500))
    assert "right, in a sample" in said_by(scores_view)
    scores_view.deleteLater()


@pytest.mark.parametrize(
    ("name", "settings", "is_pulled"),
    [
        ("passive-confluent", {}, True),
        ("passive-confluent", {"confluence_weight": 0}, False),
        ("passive-transform", {}, False),
    ],
)
def test_partners_are_said_to_be_pulled_together_only_if_they_are(shown, name, settings, is_pulled):
    workspace = shown(raamsim.load(name, "quick", **settings).snapshot)
    assert ("on purpose" in said_by(workspace.show_view("confluence"))) == is_pulled
    assert [workspace.show_view(key).has_caveat() for key in ("map", "representations")] == [is_pulled] * 2


def test_two_patterns_are_alike_or_unlike_and_grey_ones_are_neither(opened):
    view = opened("translation-shuffled", "quick", 20).show_view("confluence")
    strangers, way = view._means.strangers, np.eye(len(view.item.pattern))[0]

    def verdict(share):
        return view._likeness(view.item._replace(pattern=view.item.pattern + way * strangers * share))[1]

    assert [verdict(share) for share in (0.4, 0.7, 1)] == ["alike", "unlike", "unlike"]
    view._means = view._means._replace(strangers=0.1)
    assert verdict(1) == ""


def test_no_error_is_said_to_flow_through_a_frozen_encoder(opened):
    workspace = opened("passive-transform", "quick")
    document = workspace.document
    document.point_at_trained_item()
    steps = document.trace_of(document.current, is_learning=True).steps
    assert not [layer for layer in steps[-1].correction.change.differences() if "coder" in layer.name]
    document.show_step(len(steps) - 1, is_learning=True)
    assert "frozen" in workspace.show_view("unrolled").caption and "through the encoder" not in steps[-1].text


def test_an_item_that_a_stage_leaves_out_has_no_learning_step(shown):
    scenario = raamsim.load("stack").scenario
    recipe = scenario.chosen_recipe
    only = recipe.replace(stages=[stage.replace(only={"top": "1"}) for stage in recipe.stages])
    document = shown(Snapshot.untrained(scenario.changed(recipes=scenario.recipes | {"paper": only}))).document
    for text, is_learned in (("0 1", True), ("1 0", False)):
        document.point_at(document.network.query(text))
        assert document.trace_of(document.current, is_learning=True).is_learning == is_learned


@pytest.mark.parametrize(("settings", "is_asked"), [({}, True), ({"seed": 101}, True), ({"hidden": 1}, False)])
def test_a_question_about_two_units_is_not_asked_of_one(shown, settings, is_asked):
    view = shown(raamsim.load("first-network", **settings).snapshot).show_view("unrolled")
    assert ("Can two units" in said_by(view)) == is_asked


def test_a_pin_notes_its_data_and_split():
    def note(name="translation-generalise", **settings):
        return circumstances(raamsim.load(name, **settings).snapshot)

    data, split = re.findall(r"checksum (\w+)", note())
    assert "Data: 216 items" in note() and "108 of the 216 items" in note()
    other_data, other_split = re.findall(r"checksum (\w+)", note(split_seed=102))
    assert other_data == data and other_split != split
    assert data not in note("many-to-one") and "Held out: Nothing." in note("many-to-one")
    assert 'the tag subject "robin"' in note("categories")
    assert "taught to give them back" in note("translation-confluence") and "give them back" not in note()
    in_report = html.unescape(
        HandIn(Report(), (("run", Saved(raamsim.load("translation-generalise").snapshot, Notebook())),)).page()
    )
    assert data in in_report and split in in_report


@pytest.mark.parametrize("is_compared", [False, True])
def test_a_pin_holds_all_of_a_deep_tree(opened, window, monkeypatch, is_compared):
    opened("parse-trees")
    workspace = opened("parse-trees")
    workspace.console.ask("(A " * 14 + "N" + ")" * 14)
    drawable = workspace.show_view("unrolled")
    assert [text.text for text in drawn_texts(drawable)].count("A") < 14  # On the screen, it follows the step.
    if is_compared:
        drawable = window.perform("compare")
        drawable.choose(["answers"])
        drawable.train_if_needed()
    places, write = [], FigurePainter.text

    def remember(painter, rect, text, *style, **named):
        if text == "adjective" and isinstance(painter.qt.device(), QImage):
            places.append(painter.qt.transform().mapRect(rect))
        write(painter, rect, text, *style, **named)

    monkeypatch.setattr(FigurePainter, "text", remember)
    image = QImage(drawable.figure.size(), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        drawable.draw_on(painter)
    # The compared runs have been trained, so their outputs may have adjectives too.
    assert len(places) >= 28 if is_compared else len(places) == 14
    assert all(image.rect().contains(place.toRect()) for place in places)


def test_the_curves_end_at_the_present_score_when_training_is_paused_between_two_points(shown):
    run = raamsim.load("stack", "quick")
    run.train(300)
    # As if the last point had been made long ago.
    snapshot = replace(run.snapshot, history=run.snapshot.history[:2])
    right, total = scores(snapshot.network)["train.autoassociate"]
    assert snapshot.history[-1].scores["train.autoassociate"] != (right, total)
    curves = shown(snapshot).show_view("curves")
    curves.complete()
    assert curves.frame().headline.startswith(f"At epoch 300, {percent(right / total)} of")


def test_patterns_that_are_all_the_same_are_not_called_unrelated_or_their_own(shown):
    snapshot = trained("stack").snapshot
    assert "its own pattern" in said_by(shown(snapshot).show_view("representations"))
    workspace = shown(silenced(snapshot))
    assert "Some items have the same pattern" in said_by(workspace.show_view("representations"))
    similarity = said_by(workspace.show_view("similarity"))
    assert "All the items have the same pattern" in similarity and "unrelated" not in similarity


def test_the_uses_of_a_decoder_that_never_stops_are_not_counted(opened):
    workspace = opened("translation-generalise")
    said = said_by(workspace.show_view("unrolled"))
    assert workspace.document.current_trace.ran_away
    assert "decoder, which doesn't stop" in said and re.search(r"encoder, used \d times", said)


def test_patterns_of_one_unit_are_not_simply_called_the_same(shown):
    snapshot = raamsim.load("stack", hidden=1).snapshot
    assert len(np.unique(snapshot.network.representations("bits", np.arange(4)))) > 1
    assert "only one unit" in said_by(shown(snapshot).show_view("similarity"))
