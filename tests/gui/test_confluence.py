"""The Confluence view, and the history, the epoch axis and the pace that show early learning."""

import json
import zipfile

import numpy as np
import pytest
from helpers import same_weights, trained
from looking import drawn_texts, layout_problems

import raamsim
from raamsim.analysis.representations import mean_distances
from raamsim.gui.documents.trainer import WATCH_SECONDS, seconds_to_watch
from raamsim.gui.kinds.registry import views_for
from raamsim.runs.run import Run
from raamsim.runs.runfile import Notebook, Saved, read_run
from raamsim.runs.snapshot import EpochAxis
from raamsim.tasks.scores import share


def texts_of(view):
    return [text.text for text in drawn_texts(view)]


@pytest.mark.parametrize("name", ["translation-generalise", "many-to-one"])
def test_the_mean_distances_are_those_of_every_pair(name):
    network = trained(name, "quick", 20).network
    route = network.routes[0]
    firsts, seconds = (network.dataset.structures[column] for column in (route.source, route.target))
    away = np.linalg.norm(network.encode(route.source, firsts)[:, None] - network.encode(route.target, seconds), axis=2)
    pairs = set(zip(firsts, seconds, strict=True))
    are_strangers = np.array([[(first, second) not in pairs for second in seconds] for first in firsts])
    assert mean_distances(network) == pytest.approx((away.diagonal().mean(), away[are_strangers].mean()), abs=1e-3)


def test_it_suits_only_networks_with_partners():
    names = ["translation-generalise", "passive-transform", "stack", "kinship"]
    assert ["confluence" in views_for(raamsim.load(name).scenario) for name in names] == [True, True, False, False]


@pytest.mark.parametrize(
    ("name", "training", "start", "remark"),
    [
        ("translation-generalise", (), "Before training", "↔"),
        ("translation-generalise", ("paper", 8), "On average, partners still differ", "epochs, on a log scale (now 8)"),
        ("translation-generalise", ("quick",), "Confluence", "on purpose"),
        ("translation-shuffled", ("quick", 20), "No confluence", "matched at random"),
        ("passive-transform", ("quick",), "No confluence", "need not be alike"),
    ],
)
def test_the_headline_says_what_was_measured(name, training, start, remark, opened):
    texts = texts_of(opened(name, *training).show_view("confluence"))
    assert texts[0].startswith(start) and any(remark in text for text in texts)


def test_the_tiles_are_the_item_its_partner_and_a_stranger(opened):
    workspace = opened("translation-generalise", "quick")
    document, view = workspace.document, workspace.show_view("confluence")
    document.point_at(document.network.query("I am not hungry"))
    run, texts = document.trainer.run, texts_of(view)
    assert view.partner.text == "no tengo hambre" != view.stranger.text
    for shown in (view.partner, view.stranger):
        assert f"{np.linalg.norm(run.encode(shown.text) - run.encode('I am not hungry')):.2f} apart" in texts
    assert texts.index("≈") < texts.index("≠")


def test_a_new_sentence_stands_beside_the_networks_answer(opened):
    workspace = opened("translation-generalise", "quick")
    document, view = workspace.document, workspace.show_view("confluence")
    document.point_at(document.network.query("Lonnie am not hungry"))
    assert (view.partner.role, view.partner.text) == (
        "the network's answer",
        document.trainer.run.ask("Lonnie am not hungry"),
    )


@pytest.mark.parametrize("kept", [0, 1])
def test_it_says_so_when_there_is_nothing_to_measure(kept, opened):
    workspace = opened("translation-memorise")
    workspace.show_view("corpus").set_cells({(row, 1): "" for row in range(kept, 216)})
    view = workspace.show_view("confluence")
    assert texts_of(view)[0].startswith("There is no distance") and len(list(view.data())) == 1


def test_the_distances_are_saved_and_a_run_without_them_shows_the_present(window, user, tmp_path):
    run, path = trained("translation-generalise", "paper", 60), tmp_path / "a.raam"
    run.save(path)
    assert read_run(path.read_bytes()).snapshot.history[-1].distances == mean_distances(run.network)
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    record = json.loads(entries["run.json"])
    for point in record["history"]:
        del point["distances"]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (entries | {"run.json": json.dumps(record)}).items():
            archive.writestr(name, content)
    view = window.tabs.add(read_run(path.read_bytes())).show_view("confluence")
    assert list(view.data())[1:] == [[60, *mean_distances(run.network)]]
    assert any("kept no curves" in text for text in texts_of(view)) and layout_problems(view) == []


def test_the_history_and_the_timeline_have_every_early_epoch(window, user, settle):
    document = window.tabs.add(Saved(raamsim.load("passive-transform", "quick").snapshot, Notebook())).document
    document.train()
    settle(document)
    wanted = {*range(17), *range(1000, 1017)}
    assert wanted <= {point.epoch for point in document.snapshot.history}
    assert wanted <= {snapshot.position.epoch for snapshot in document.trainer.timeline}


def test_more_points_do_not_move_the_end_of_a_stage_with_a_goal():
    dense = trained("categories-scaling")
    sparse = Run(raamsim.load("categories-scaling", "quick").snapshot, has_curves=False)
    sparse.train()
    assert dense.snapshot.position.met_goal and len(dense.snapshot.history) > len(sparse.snapshot.history)
    assert same_weights(dense, sparse)


def test_each_stage_starts_the_log_axis_afresh():
    axis = EpochAxis.of(trained("passive-transform").snapshot)
    assert axis.shares([0, 1000, 2000]) == pytest.approx([0, 0.5, 1])
    assert axis.shares([1009, 1099]) - 0.5 == pytest.approx(axis.shares([9, 99]))
    assert axis.shares(99) == pytest.approx(2 * axis.shares(9))


def watched(run, last_epoch=None):
    """The seconds that each epoch is given, and the score after it. No clock is read."""
    first, seconds, scores = run.snapshot.position.epoch, [], []
    while not run.has_reached(last_epoch):
        given = seconds_to_watch(run.snapshot, first, last_epoch)
        run.train(1)
        seconds.append(given)
        scores.append(share(run.scores()["train." + run.network.task(run.network.routes[0]).score_name]))
    return np.array(seconds), np.array(scores)


@pytest.mark.parametrize("name", ["stack", "parse-trees"])
def test_watching_spends_most_of_its_time_on_the_rise(name):
    run = raamsim.load(name, "quick")
    seconds, scores = watched(run)
    assert seconds.sum() == pytest.approx(20, rel=0.25) and scores.max() > 0.85
    assert seconds[(scores > 0.1) & (scores < 1)].sum() > 10


@pytest.mark.parametrize(("first", "last"), [(0, 40), (20, 60), (300, 340)])
def test_watching_a_part_of_the_way_takes_long_enough_to_be_seen(first, last):
    seconds, _ = watched(trained("stack", "quick", first), last)
    assert WATCH_SECONDS / 4 < seconds.sum() < 25


def test_watching_stops_where_it_is_told_with_the_same_weights(opened, settle, monkeypatch):
    monkeypatch.setattr("raamsim.gui.documents.trainer.WATCH_SECONDS", 0.3)
    workspace = opened("parse-trees")
    workspace.follow("speed", "watch")
    workspace.document.train(180)
    settle(workspace.document)
    assert workspace.document.trainer.pace.name == "Watch it learn"
    assert same_weights(workspace.document, trained("parse-trees", "paper", 180))
