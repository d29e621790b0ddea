"""The first guess at what a file holds."""

import pytest

from raamsim.scenario.new import likely_data_kind

PAIRS = [("I see the cat", "je vois le chat"), ("You see the dog", "tu vois le chien"), ("it sleeps", "il dort")] * 2


@pytest.mark.parametrize("title", ["", "My pairs\n"])
@pytest.mark.parametrize("mark", [", ", ",", "; ", "\t"])
@pytest.mark.parametrize("name", ["pairs.txt", "pairs.csv"])
def test_pairs_are_pairs_whatever_parts_them(tmp_path, name, mark, title):
    (tmp_path / name).write_text(title + "\n".join(map(mark.join, PAIRS)), encoding="utf-8")
    assert likely_data_kind(tmp_path / name) == "pairs"


@pytest.mark.parametrize(
    "text",
    ["Well, it rains.\nThe dog runs.\nYes, yes, it does.\nIt is, I think, wet.\n", "Well, it rains.\n", 'a "b\nc d\n'],
)
def test_the_commas_of_prose_part_nothing(tmp_path, text):
    (tmp_path / "prose.txt").write_text(text, encoding="utf-8")
    assert likely_data_kind(tmp_path / "prose.txt") == "sentences"
