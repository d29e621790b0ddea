"""The first guess at what a file holds."""

import pytest

from raamsim.importing.options import Options
from raamsim.scenario.new import imported, likely_architecture, likely_data_kind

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


def items_of(path, text, kind="pairs"):
    path.write_text(text, encoding="utf-8")
    return imported(path, Options(kind))[0].corpus.items()


@pytest.mark.parametrize("mark", [" - ", " – ", " — ", " -- ", " = ", " : ", " -> ", " => ", " → "])
def test_a_typed_mark_parts_pairs_as_a_tab_does(tmp_path, mark):
    pairs = [*PAIRS[:3], ("yes, I am sad", "oui, je suis triste"), ("are you sad", "es-tu triste")]
    typed = items_of(tmp_path / "typed.txt", "\n".join(map(mark.join, pairs)))
    assert likely_data_kind(tmp_path / "typed.txt") == "pairs"
    assert typed == items_of(tmp_path / "tabs.txt", "\n".join(map("\t".join, pairs))) and len(typed) == 5


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_minus_stays_in_its_cell_if_there_is_a_delimiter(tmp_path, delimiter):
    text = "\n".join(f"{n} - 1{delimiter}{n - 1} + 0" for n in range(2, 8))
    assert items_of(tmp_path / "sums.txt", text)[0] == ("2 - 1", "1 + 0")


def test_a_dash_stays_in_what_is_read_as_sentences(tmp_path):
    assert items_of(tmp_path / "sums.txt", "a - b\nb - c\nc - a\n", "sentences")[0] == ("a - b",)


def test_dashes_that_a_word_processor_changed_count_as_one_mark(tmp_path):
    text = "a b - c d\nb a – d c\na a\u00a0-\u00a0c c\nb b — d d\n"
    assert items_of(tmp_path / "typed.txt", text) == [("a b", "c d"), ("b a", "d c"), ("a a", "c c"), ("b b", "d d")]


def test_trees_beside_a_column_of_answers_are_questions_for_the_tree_network(tmp_path):
    trees, plain = tmp_path / "trees.csv", tmp_path / "plain.csv"
    trees.write_text("question,answer\n(min high low),low\n(max (min low high) high),high\n", encoding="utf-8")
    plain.write_text("question,answer\nis it high,yes\nis it low,no\n", encoding="utf-8")
    assert [likely_data_kind(path) for path in (trees, plain)] == ["questions", "questions"]
    assert [likely_architecture(path, "questions").name for path in (trees, plain)] == ["tree", "allen"]
