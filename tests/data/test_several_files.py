"""A parallel corpus as two files, and a separate test file."""

import pytest

from raamsim.errors import UserError
from raamsim.importing.options import Options
from raamsim.scenario.new import imported

ENGLISH = "the dog runs\nthe cat runs\nthe dog sleeps\n"
LATIN = "canis currit\nfelis currit\ncanis dormit\n"


@pytest.fixture
def write(tmp_path):
    def write_(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write_


def test_two_halves_and_two_test_halves(write):
    tests = [write("test.en", "The cat sleeps.\nthe cow sleeps"), write("test.la", "felis dormit\nbos dormit")]
    partner = write("train.la", "\ufeff" + LATIN.replace("\n", "\r\n") + "\r\n")
    scenario, notices = imported(write("train.en", ENGLISH), Options("pairs", is_one_way=True), 0, (), partner, tests)
    assert scenario.corpus.columns == ["en", "la"] and scenario.corpus.rows[3] == ["the cat sleeps", "felis dormit"]
    network = scenario.build()
    assert network.dataset.held_out.tolist() == [False, False, False, True, True]
    assert [route.name for route in network.routes if not route.is_autoassociation] == ["en-la"]
    assert "never trained on: cow, bos." in " ".join(notices)


@pytest.mark.parametrize(
    ("english", "latin", "message"),
    [
        (ENGLISH, LATIN + "bos currit", "has 3 lines, but its partner, a.la, has 4"),
        (ENGLISH, "\n" + LATIN, "a.la is blank at line 1"),
        (ENGLISH.replace("\n", "\n\n", 1), "\n" + LATIN, "out of step"),
        (ENGLISH, ENGLISH, "same lines"),
        ("", "", "no items"),
    ],
)
def test_halves_that_do_not_match_are_refused(write, english, latin, message):
    with pytest.raises(UserError, match=message):
        imported(write("a.en", english), Options("pairs"), partner=write("a.la", latin))


def test_a_line_with_no_partner_is_set_aside(write):
    partner = write("a.la", LATIN.replace("felis currit", ""))
    scenario, notices = imported(write("a.en", ENGLISH), Options("pairs"), partner=partner)
    assert scenario.corpus.rows[1] == ["the dog sleeps", "canis dormit"] and "empty cell (line 2)" in notices[0]


def test_a_test_table_is_matched_by_its_header_and_repeats_are_named(write):
    train = write("a.csv", "english,latin\nthe dog runs,canis currit\nthe cat sleeps,felis dormit")
    test = write("b.csv", "latin,english\nfelis currit,the cat runs\ncanis currit,the dog runs")
    scenario, notices = imported(train, Options("pairs"), test_files=[test])
    assert scenario.corpus.rows[2] == ["the cat runs", "felis currit"]
    assert "1 can't count as unseen" in " ".join(notices)


def test_test_trees_may_be_wider_and_in_other_brackets(write):
    train, test = write("a.txt", "(a (b c))\n(b a)"), write("b.txt", "[a b [c a]]")
    scenario, _ = imported(train, Options("trees", has_labels=False), test_files=[test])
    assert scenario.build().dataset.structures["tree"][2] == ("a", "b", ("c", "a"))


def test_a_test_file_with_its_columns_swapped_is_refused(write):
    train, partner = write("a.en", ENGLISH), write("a.la", LATIN)
    test = write("b.tsv", "felis dormit\tthe cat sleeps")
    with pytest.raises(UserError, match="other way round"):
        imported(train, Options("pairs"), partner=partner, test_files=[test])
