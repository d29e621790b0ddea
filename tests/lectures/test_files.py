import io
import json
import zipfile
from collections import Counter

import pytest
from helpers import same_weights, trained

import raamsim
from raamsim.errors import UserError
from raamsim.lectures.lecture import Lecture, RunPoint, Scene, open_lecture, write_lecture
from raamsim.lectures.preparation import Preparation
from raamsim.runs.edits import with_lesions
from raamsim.runs.run import Run
from raamsim.runs.runfile import open_any


def scene(run, **fields):
    return Scene(run=run, views=[{"view": "unrolled"}], **fields)


@pytest.fixture
def saved(tmp_path):
    snapshot = trained("stack").snapshot
    lesioned = with_lesions(snapshot, snapshot.network.space("bits"), [1])
    lecture, name = Lecture().with_run(lesioned)
    scenes = [
        Scene(title="¿Qué?", lines="{{categories: epoch}}"),
        scene(name, notes="<b>mine</b>"),
        scene("parse-trees"),
    ]
    write_lecture(lecture.with_scenes(scenes), tmp_path / "a.lecture")
    return lecture.with_scenes(scenes), tmp_path / "a.lecture"


def rewritten(path, change):
    content = io.BytesIO()
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(content, "w") as new:
        script = json.loads(old.read("lecture.json"))
        change(script)
        for name in old.namelist():
            new.writestr(name, json.dumps(script) if name == "lecture.json" else old.read(name))
    path.write_bytes(content.getvalue())
    return path


def test_a_lecture_opens_whole_with_every_run_that_it_needs(saved):
    lecture, path = saved
    opened = open_lecture(path)
    assert opened.scenes == lecture.scenes
    assert set(opened.runs) == {"categories", "stack-1", "parse-trees"}
    assert same_weights(opened.runs["stack-1"], lecture.runs["stack-1"])
    assert opened.runs["stack-1"].edits == lecture.runs["stack-1"].edits != ()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda script: script.update(format=3), "newer raamsim"),
        (lambda script: script["scenes"][1].update(run="../../etc"), 'scene 2: there is no run "../../etc"'),
        (lambda script: script["scenes"][1].update(epoch=-1), "scenes.1.epoch"),
        (lambda script: script["scenes"][1].update(views=[]), "both a run and views"),
        (lambda script: script["runs"].append("another"), '"another" is missing'),
        (lambda script: script.update(scenes=[{}] * 401), "400"),
        (lambda script: script["scenes"][0].update(page=1), "scene 1: there is no page 1"),
    ],
)
def test_a_faulty_lecture_is_refused_with_its_cause(saved, change, message):
    with pytest.raises(UserError, match=message):
        open_lecture(rewritten(saved[1], change))


def test_a_file_of_another_kind_or_cut_short_is_named(saved, tmp_path):
    trained("stack").save(tmp_path / "a.raam")
    with pytest.raises(UserError, match="a saved run"):
        open_lecture(tmp_path / "a.raam")
    with pytest.raises(UserError, match="a lecture"):
        raamsim.load(saved[1])
    saved[1].write_bytes(saved[1].read_bytes()[:300])
    with pytest.raises(UserError, match="cut short"):
        open_lecture(saved[1])


def prepared(scenes, first=0, threads=1):
    preparation = Preparation(Lecture(tuple(scenes)))
    preparation.work_from(first, threads=threads)
    preparation.wait()
    return preparation


@pytest.mark.parametrize("first", [0, 1, 2])
def test_training_ahead_gives_the_weights_of_plain_training_in_any_order(first):
    preparation = prepared([scene("stack", epoch=40), scene("stack", epoch="end"), scene("stack", epoch=7)], first)
    for epoch in (7, 40, "end"):
        plain = trained("stack", "paper", None if epoch == "end" else epoch)
        assert same_weights(preparation.ready(RunPoint("stack", epoch)).snapshot, plain)


def test_several_threads_train_each_run_once(monkeypatch):
    epochs, advance = Counter(), Run.advance

    def counting(run, *arguments):
        before = run.snapshot.position.epoch
        advance(run, *arguments)
        epochs[run.scenario.name] += run.snapshot.position.epoch - before

    points = [RunPoint(name, epoch) for name in ("stack", "parse-trees") for epoch in (100, 200, 300)]
    with monkeypatch.context() as patch:
        patch.setattr(Run, "advance", counting)
        preparation = prepared([scene(point.run, epoch=point.epoch) for point in points], threads=3)
    assert epochs == {"stack": 300, "parse-trees": 300}
    for point in points:
        assert same_weights(preparation.ready(point).snapshot, trained(point.run, "paper", point.epoch))


def test_figures_are_those_of_the_runs_and_wait_for_them():
    words = Scene(lines="{{stack: train.autoassociate}}, {{ stack : epoch }}, {{nothing: epoch}}")
    assert Preparation(Lecture((words,))).filled_in(words.lines, words) == "…, …, (no run “nothing”)"
    right, total = trained("stack", "paper").scores()["train.autoassociate"]
    assert prepared([words]).filled_in(words.lines, words) == f"{right} of {total}, 3,000, (no run “nothing”)"


def test_a_lecture_that_is_cut_short_anywhere_is_called_so(tmp_path):
    path = tmp_path / "talk.lecture"
    scenes = scene("stack"), scene("first-network")
    write_lecture(Lecture(tuple(scenes)), path)
    whole = path.read_bytes()
    for size in [*range(4, len(whole), 499), len(whole) - 1]:
        path.write_bytes(whole[:size])
        for read in (open_lecture, open_any):
            with pytest.raises(UserError, match="cut short"):
                read(path)
