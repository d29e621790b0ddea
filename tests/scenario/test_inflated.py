"""A small zip can't take much time or memory, and nothing that is saved is too large to open."""

import io
import json
import struct
import tracemalloc
import zipfile

import pytest

import raamsim
from raamsim.errors import UserError
from raamsim.lectures.lecture import open_lecture
from raamsim.limits import MAX_BASE_VALUES, MAX_FIELDS, MAX_PART_BYTES, MAX_SWEEPS, MAX_TEXT_LETTERS
from raamsim.runs.edits import carried_over, fresh_after_edit
from raamsim.runs.outputs import check_output
from raamsim.runs.runfile import Notebook, read_run, run_bytes
from raamsim.scenario.corpus_edits import with_cells, with_tag


@pytest.fixture(scope="module")
def entries():
    with zipfile.ZipFile(io.BytesIO(run_bytes(raamsim.load("stack").snapshot))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(entries, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, entry in entries.items():
            archive.writestr(name, entry)
    return content.getvalue()


def with_field(entries, name, path, value):
    holder = whole = json.loads(entries[name])
    *steps, last = path.split(".")
    for step in steps:
        holder = holder[step]
    holder[last] = value
    return zipped(entries | {name: json.dumps(whole)})


def peak_of_refusal(message, read, *arguments):
    """Return the most memory, in MB, that Python took to refuse something."""
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=message):
            read(*arguments)
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["run.json", "scenario.json", "weights/0.npy"])
def test_an_entry_that_unpacks_too_far_is_never_unpacked(entries, name, tmp_path):
    content = zipped(entries | {name: entries[name] + b" " * 50_000_000})
    assert peak_of_refusal("a file of this size may be", read_run, content) < 5
    if name == "run.json":
        (tmp_path / "a.raam").write_bytes(content)
        assert peak_of_refusal("not a run", check_output, tmp_path / "a.raam", "run") < 5


def test_an_entry_that_understates_its_size_is_not_unpacked_past_it(entries):
    content = zipped(entries | {"run.json": b" " * 50_000_000})
    content = content.replace(struct.pack("<I", 50_000_000), struct.pack("<I", 5_000))
    assert peak_of_refusal("damaged", read_run, content) < 5
    assert peak_of_refusal("packed again", read_run, zipped(entries, zipfile.ZIP_BZIP2)) < 5


def test_too_many_values_are_refused_before_they_are_parsed(entries):
    content = with_field(entries, "run.json", "notebook.transcript", ["ab"] * 2 * MAX_BASE_VALUES)
    assert peak_of_refusal("values at most", read_run, content) < 100


@pytest.mark.parametrize(
    ("name", "path", "make", "message"),
    [
        ("run.json", "notebook.transcript", lambda: ["a" * 100] * 200_000, '"transcript" may be 16 MB'),
        ("run.json", "notebook.answers", lambda: {"q": "a" * MAX_PART_BYTES}, '"answers" may be 2 MB'),
        ("run.json", "notebook.pins", lambda: [{"words": "a" * 100_000}] * 30, '"pins" may be 2 MB'),
        ("run.json", "notebook.sweeps", lambda: [{}] * (MAX_SWEEPS + 1), "sweeps at most"),
        ("run.json", "notebook.bookmark", lambda: dict.fromkeys(range(MAX_FIELDS + 1)), "fields at most"),
        ("scenario.json", "examples", lambda: ["1 1 0"] * 300_000, '"examples" may be 2 MB'),
        ("scenario.json", "title", lambda: "a" * (MAX_TEXT_LETTERS + 1), "at most 1000000 characters"),
    ],
)
def test_a_part_that_is_too_long_is_named(entries, name, path, make, message):
    with pytest.raises(UserError, match=message):
        read_run(with_field(entries, name, path, make()))


def test_a_lectures_runs_share_one_allowance(entries, tmp_path):
    run = with_field(entries, "run.json", "notebook.transcript", [""] * (MAX_BASE_VALUES // 3))
    assert read_run(run)
    script = json.dumps({"format": 1, "runs": list("abcdef"), "scenes": []})
    (tmp_path / "a.lecture").write_bytes(zipped({"lecture.json": script} | {f"runs/{n}.raam": run for n in range(6)}))
    with pytest.raises(UserError, match="values at most"):
        open_lecture(tmp_path / "a.lecture")


def test_more_than_a_year_of_typing_is_saved_and_opened_but_what_wouldnt_open_isnt_saved():
    snapshot = raamsim.load("stack").snapshot
    notebook = Notebook(transcript=["Epoch 3,000: 1 1 0 → 1 1 0 (trained on)"] * 100_000, answers={"q": "a " * 500_001})
    assert read_run(run_bytes(snapshot, notebook)).notebook.work == notebook.work
    with pytest.raises(UserError, match='"conclusion" may be 2 MB'):
        run_bytes(snapshot, Notebook(conclusion="a" * MAX_PART_BYTES))


def test_one_long_tag_doesnt_take_its_room_in_every_row():
    snapshot = raamsim.from_sentences([f"{number:08b}" for number in range(200)], letters=True).snapshot
    scenario = with_cells(with_tag(snapshot.scenario, "note"), {(0, 1): "a" * 100_000})
    dataset = carried_over(snapshot, fresh_after_edit(snapshot, scenario)).network.dataset
    assert dataset.tags["note"].nbytes < 10_000
