"""Data whose words are letters is asked and answered without spaces."""

import json
import random
from datetime import date, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import raamsim
from raamsim.analysis.requests import reply
from raamsim.cli import commands
from raamsim.data.language import SPACE, Language, Notation
from raamsim.data.lexicon import Vocabulary
from raamsim.errors import UserError
from raamsim.importing.corpora import import_text
from raamsim.importing.options import Options
from raamsim.scenario import corpus_edits, word_edits
from raamsim.scenario.new import imported, likely_data_kind

INPUTS = Path(__file__).parent / "inputs"
DATES = [("3 May 2021", "2021-05-03"), ("May 4, 2020", "2020-05-04"), ("1.2.2021", "2021-02-01")]


def cli(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)))


def importing(name, kind, folder, *flags):
    return cli("import", INPUTS / name, "--kind", kind, "--out", folder / "a.json", *flags)


@pytest.mark.parametrize(
    ("name", "kind", "network", "question", "answer"),
    [
        ("past-tense.tsv", "pairs", "raam", "blick", "blicked"),
        ("past-tense.tsv", "pairs", "gated", "blick", "blicked"),
        ("sums.tsv", "pairs", "gated", "12+23", "35"),
        ("sums.tsv", "questions", "allen", "12+23", "35"),
        ("phonemes.tsv", "pairs", "gated", "SIp", "SIpt"),
        ("letter-strings.txt", "sentences", "raam", "KMMRZ", "KMMRZ"),
        ("letter-strings.txt", "sentences", "raam", "k m m r z", "KMMRZ"),
        ("letter-strings.txt", "sentences", "elman", "KMMR", "Z"),
    ],
)
@pytest.mark.rest
def test_every_network_learns_letters(name, kind, network, question, answer, tmp_path, one_core):
    assert importing(name, kind, tmp_path, "--letters", "--network", network).exit_code == 0
    assert cli("train", tmp_path / "a.json", "--out", tmp_path / "a.raam").exit_code == 0
    assert cli("ask", tmp_path / "a.raam", question).stdout == f"{answer}\n"


def dates(count):
    draw, forms = random.Random(101), ["%d %B %Y", "%B %d, %Y", "%A, %d %b %Y", "%m/%d/%Y"]
    days = [date(1950, 1, 1) + timedelta(days) for days in draw.sample(range(30_000), count)]
    return [(day.strftime(draw.choice(forms)), day.isoformat()) for day in days]


@pytest.mark.rest
@pytest.mark.long
def test_the_gated_defaults_learn_dates(one_core):
    run = raamsim.from_pairs(dates(300), letters=True, network="gated")
    run.train()
    right, total = run.scores()["train.translate"]
    assert total == 300 and right >= 294


def test_the_gated_defaults_follow_the_training_items_however_they_are_spelled():
    spaced = [[" ".join(text.replace(" ", "_")) for text in pair] for pair in dates(400)]
    whole = raamsim.from_pairs(dates(400), letters=True, network="gated")
    typed = raamsim.from_pairs(spaced, exact=True, one_way=True, network="gated")
    halved = raamsim.from_pairs(dates(800), letters=True, network="gated", test_share=0.5)
    assert whole.scenario.recipes == typed.scenario.recipes == halved.scenario.recipes


def test_a_new_word_can_be_asked_and_a_new_letter_is_named():
    network = imported(INPUTS / "past-tense.tsv", Options("pairs", letters=True))[0].build()
    assert network.query("wug").structure == ("w", "u", "g")
    assert reply(network, "similar").query.structure == tuple("similar")
    with pytest.raises(UserError, match=r'does not know the letter "x"'):
        network.query("blixk")


def test_spaces_capitals_and_punctuation_are_letters():
    run = raamsim.from_pairs([pair[::-1] for pair in DATES], letters=True, network="gated")
    run.train()
    assert run.ask("2020-05-04") == "May 4, 2020"
    assert run.network.dataset.structures["target"][0] == ("3", SPACE, "M", "a", "y", SPACE, "2", "0", "2", "1")
    assert [route.name for route in run.network.routes] == ["source-target"]
    assert json.dumps(run.items()).count("3 May 2021") == 2


@given(st.lists(st.sampled_from(["a", "A", "'", SPACE]), min_size=1, max_size=8).map(tuple))
def test_any_output_reads_back_as_itself(letters):
    language = Language(Vocabulary(["a", "A", "'", SPACE]), notation=Notation(letters=True))
    assert language.parse(language.show(letters)) == letters


@pytest.mark.parametrize(
    ("name", "kind", "flags"),
    [
        ("past-tense.tsv", "pairs", ["--test-share", 0.2]),
        ("sums.tsv", "pairs", ["--test-file", INPUTS / "sums.tsv"]),
        ("sums.tsv", "questions", ["--test-share", 0.2]),
        ("letter-strings.txt", "sentences", ["--network", "elman"]),
    ],
)
def test_a_command_offers_letters_and_asks_where_words_could_only_score_zero(name, kind, flags, tmp_path):
    refusal = importing(name, kind, tmp_path, *flags)
    assert refusal.exit_code == 2 and "--letters or --no-letters" in refusal.stderr
    assert importing(name, kind, tmp_path, *flags, "--letters").exit_code == 0
    offer = importing(name, kind, tmp_path)
    assert offer.exit_code == 0 and "give --letters" in offer.stderr
    assert "letters" not in importing(name, kind, tmp_path, "--no-letters").stderr.replace(str(tmp_path), "")


def test_python_offers_letters_and_asks():
    pairs = [line.split() for line in (INPUTS / "past-tense.tsv").read_text().splitlines()]
    with pytest.warns(UserWarning, match="letters=True"):
        raamsim.from_pairs(pairs)
    for split in ({"test_share": 0.2}, {"test": [("wug", "wuged")]}, {"held_out": [3]}):
        with pytest.raises(UserError, match="letters=True or letters=False"):
            raamsim.from_pairs(pairs, **split)
        with pytest.warns(UserWarning, match="never trained on"):
            run = raamsim.from_pairs(pairs, letters=False, **split)
        assert run.network.query("blick").structure == ("blick",)


def test_letters_are_offered_only_for_lone_words_that_hardly_repeat(tmp_path):
    dates = "\n".join(f"{day} May {year}\t{year}-05-{day}" for day in range(10, 30) for year in (2020, 2021))
    data = import_text(dates, Options("pairs"))
    assert data.may_be_letters and "holds a date" not in " ".join(data.notices)
    (tmp_path / "dates.tsv").write_text(dates)
    assert likely_data_kind(tmp_path / "dates.tsv") == "pairs"
    assert not import_text(dates, Options("questions")).may_be_letters
    assert not import_text(
        "\n".join(f"a {n}\t{'yes' if n % 2 else 'no'}" for n in range(9)), Options("pairs")
    ).may_be_letters


@pytest.mark.parametrize(("text", "kind"), [("(a b)", "trees"), ("S -> 'a' | 'b'", "grammar")])
def test_trees_and_grammars_have_no_letters(text, kind):
    with pytest.raises(UserError, match="can be read as letters"):
        import_text(text, Options(kind, letters=True))


def test_reversed_strings_are_not_taken_for_swapped_columns(tmp_path):
    (tmp_path / "a.tsv").write_text("ab\tba\nac\tca\nbc\tcb\n")
    (tmp_path / "b.tsv").write_text("ba\tab\nca\tac\n")
    scenario, _ = imported(tmp_path / "a.tsv", Options("pairs", letters=True), test_files=[tmp_path / "b.tsv"])
    assert scenario.held_out.rows == [3, 4]


def test_edits_are_read_as_letters():
    gated = raamsim.from_pairs(DATES, letters=True, network="gated").scenario
    edited = corpus_edits.with_cells(gated, {(3, 0): "9  JUNE 2021", (3, 1): "2021-06-09"})
    assert edited.build().dataset.text("source", 3) == "9 JUNE 2021"

    raam = raamsim.from_pairs(DATES, letters=True).scenario
    assert corpus_edits.new_words(raam, {(0, 0): "3 Mar 2021"}) == {"source": ["r"]}
    renamed = word_edits.with_word_renamed(raam, "source", "y", "i")
    assert renamed.build().dataset.text("source", 0) == renamed.examples[0] == "3 Mai 2021"
    with pytest.raises(UserError, match="one character"):
        word_edits.with_word_renamed(raam, "source", "y", "aa")
