import io
import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import same_weights, trained
from hypothesis import given, settings
from hypothesis import strategies as st

import raamsim
from raamsim.analysis.scores import SAMPLE, scores
from raamsim.data import files
from raamsim.errors import UserError
from raamsim.runs.runfile import Notebook, open_any, read_run, write_run
from raamsim.scenario import catalogue
from raamsim.scenario.jsonfile import built_in, parse_json, scenario_from, scenario_text, write_scenario

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "stack.raam"
    trained("stack", epochs=5).save(path)
    return path.read_bytes()


def rezipped(content, **entries):
    source, made = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(made, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, entries.get(name, source.read(name)))
    return made.getvalue()


def test_the_catalogue_lists_every_file():
    assert sorted(catalogue.names()) == sorted(path.stem for path in catalogue.SCENARIOS.glob("*.json"))


@pytest.mark.parametrize("name", catalogue.names())
def test_a_scenario_survives_writing_and_its_examples_fit(name):
    scenario = built_in(name)
    assert scenario_from(parse_json(scenario_text(scenario).encode())) == scenario
    network = scenario.build()
    assert all(network.query(text) for text in scenario.examples)
    assert set(scenario.paper_scores) <= set(scores(network, SAMPLE))


def test_format_1_files_open():
    """These files never change: every later version must open them."""
    snapshot, notebook = open_any(FORMATS / "run-1.raam")
    assert (snapshot.position.epoch, snapshot.scenario.recipe, len(snapshot.edits)) == (600, "quick", 1)
    assert notebook == Notebook(student="José", answers={"Why?": "Because."}, transcript=["a line"])
    run = raamsim.load(FORMATS / "run-1.raam")
    assert run.scores()["train.autoassociate"] == (14, 14) and run.ask("1 0 0") == "1 0 0"
    run.train(1)
    for name, items in (("scenario-1.json", 125), ("taxonomy-1.json", 272), ("family-1.json", 544)):
        assert len(raamsim.load(FORMATS / name).network.dataset) == items


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("settings.hidden", "many", r'settings.hidden: should be a valid integer.*not "many"'),
        ("settings.hidden", 10**9, "settings.hidden: should be less than or equal to 1024"),
        ("settings.hiden", 3, "settings.hiden: is not a field"),
        ("recipes.paper.stages.0.task", "dance", "recipes.paper.stages.0.task: .* task of this network .autoassociate"),
        ("network.ports.0.lexicon", "nope", r'network.ports: "nope" should be a lexicon \(bits\)'),
        ("lexicons.bits.codes.1", "10", 'lexicons.bits: the code of "1" should have 1 units, not 2'),
        ("corpus.rows", [], "corpus.rows: should have 1 or more entries"),
        ("corpus.rows.2.0", "0 2", 'the data, row 3, bits: "2" is not a word'),
        ("corpus.rows.2.0", "0 " * 65, "64 words at most"),
        ("corpus", "../../etc/passwd", "corpus: .* should be written out, or be one of"),
        ("lexicons.bits", "/etc/passwd", "lexicons.bits: .* should be written out"),
        ("format", 4, "newer raamsim"),
    ],
)
def test_a_wrong_scenario_names_the_file_and_the_field(path, value, message, tmp_path):
    content = part = catalogue.built_in("stack")
    *parents, last = path.split(".")
    for key in parents:
        part = part[int(key) if isinstance(part, list) else key]
    part[int(last) if isinstance(part, list) else last] = value
    (tmp_path / "mine.json").write_text(json.dumps(content))
    with pytest.raises(UserError, match=f"mine.json: .*{message}"):
        raamsim.load(tmp_path / "mine.json")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"format": 1,\n "name": }', "line 2, column 10"),
        (b'{"format": 1, "format": 1}', "given twice"),
        (b"[1, 2]", "not a raamsim file"),
        (b"[" * 100_000, "nested too deeply"),
        (b"\x89PNG\r\n", "not UTF-8"),
        (b"", "not valid JSON"),
    ],
)
def test_foreign_files_are_refused(content, message, tmp_path):
    (tmp_path / "x.json").write_bytes(content)
    with pytest.raises(UserError, match=message):
        raamsim.load(tmp_path / "x.json")


def test_weights_that_dont_fit_or_are_pickled_are_refused(saved):
    for array, message in ((np.zeros((3, 9), "<f4"), r"needs \(3, 6\)"), (np.full((3, 6), print), "float32")):
        entry = io.BytesIO()
        np.save(entry, array)
        with pytest.raises(UserError, match=message):
            read_run(rezipped(saved, **{"weights/0.npy": entry.getvalue()}))


def test_size_limits_are_checked_before_reading(saved, tmp_path, monkeypatch):
    (tmp_path / "big.raam").write_bytes(saved)
    for limit, message in (("MAX_UNPACKED_BYTES", "unpacked"), ("MAX_FILE_BYTES", "files may be")):
        monkeypatch.setattr(files, limit, 100)
        with pytest.raises(UserError, match=message):
            raamsim.load(tmp_path / "big.raam")


@given(st.data())
def test_a_damaged_run_is_refused_or_whole(saved, data):
    at, byte = data.draw(st.integers(0, len(saved) - 1)), data.draw(st.binary(max_size=1))
    try:
        snapshot = read_run(saved[:at] + (byte + saved[at + 1 :] if byte else b"")).snapshot
    except UserError:
        return
    assert same_weights(snapshot, read_run(saved).snapshot)


@settings(max_examples=15)
@given(st.sampled_from(["stack", "parse-trees", "categories"]), st.integers(0, 99), st.integers(1, 400), st.text())
def test_whatever_is_saved_opens_the_same(tmp_path_factory, name, seed, items, text):
    run, path = raamsim.load(name, "quick", seed=seed), tmp_path_factory.mktemp("é") / "a b.raam"
    run.advance(items)
    write_run(run.snapshot, path, Notebook(answers={"q": text}))
    snapshot, notebook = open_any(path)
    assert (snapshot.position, snapshot.history, snapshot.scenario) == (
        run.snapshot.position,
        run.snapshot.history,
        run.scenario,
    )
    assert same_weights(snapshot, run) and notebook.answers == {"q": text}


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    trained("stack").save(tmp_path / "a.raam")
    old = (tmp_path / "a.raam").read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space left"):
        raamsim.load("stack").save(tmp_path / "a.raam")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [old]


def test_built_in_scenarios_are_never_overwritten():
    with pytest.raises(UserError, match="never overwritten"):
        write_scenario(built_in("kinship"), catalogue.SCENARIOS / "stack.json")


def test_a_saved_run_refuses_a_change_that_would_discard_it(tmp_path):
    trained("stack").save(tmp_path / "a.raam")
    with pytest.raises(UserError, match="already trained"):
        raamsim.load(tmp_path / "a.raam", hidden=5)
    assert same_weights(raamsim.load(tmp_path / "a.raam", rate=0.001), trained("stack"))


def test_answers_written_since_a_run_was_opened_are_not_overwritten(tmp_path):
    path = tmp_path / "a.raam"
    trained("stack").save(path)
    run = raamsim.load(path)
    write_run(run.snapshot, path, Notebook(answers={"Why?": "Because."}))
    with pytest.raises(UserError, match="student's answers"):
        run.save(path)
