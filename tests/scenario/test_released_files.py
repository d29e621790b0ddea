"""Files that format 1 wrote. They never change: every later version must open them."""

import json
from pathlib import Path

import pytest
from helpers import same_weights

import raamsim

FOLDER = Path(__file__).parent / "formats" / "1"
SCORES = json.loads((FOLDER / "scores.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.glob("*.raam")))
def test_a_run_opens_with_its_scores_and_goes_on(name, tmp_path):
    run = raamsim.load(FOLDER / name)
    assert {score: list(counts) for score, counts in run.scores().items()} == SCORES[name]
    assert not run.snapshot.needs_retraining
    run.save(tmp_path / "again.raam")
    again = raamsim.load(tmp_path / "again.raam")
    run.train(1)
    again.train(1)
    assert again.scenario == run.scenario and same_weights(again, run)


def test_an_imported_scenario_opens_and_learns():
    run = raamsim.load(FOLDER / "imported.json")
    run.train()
    right, total = run.scores()["train.translate"]
    assert right == total == 6
