import csv
import io
import itertools
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from raamsim.errors import UserError
from raamsim.importing.corpora import import_file, import_text
from raamsim.importing.options import Options
from raamsim.importing.tables import text_rows
from raamsim.importing.word_codes import read_codes
from raamsim.runs.run import Run
from raamsim.scenario.new import imported, new_scenario

PAIRS = [("I'm cold.", "Tengo frío."), ("Well, who?", "Bueno, ¿quién?"), ("Run!", "¡Corre!"), ("A dream", "Un sueño")]
CLEAN = [["i'm cold", "tengo frío"], ["well who", "bueno quién"], ["run", "corre"], ["a dream", "un sueño"]]


def written(rows, delimiter="\t", ending="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(rows)
    return text.getvalue()


VARIANTS = {
    "tabs": written(PAIRS),
    "commas": written(PAIRS, ","),
    "semicolons": written(PAIRS, ";", "\r\n"),
    "declared": "sep=;\n" + written(PAIRS, ";"),
    "old Mac": written(PAIRS, ending="\r"),
    "mark": "\ufeff" + written(PAIRS),
    "header": written([("English", "Español"), *PAIRS], ","),
    "title": written([("My phrases", ""), ("", ""), ("Source", "Target"), *PAIRS], ";"),
    "title alone": "My phrases\n\n" + written(PAIRS),
    "gaps": written([PAIRS[0], (), ("", ""), *PAIRS[1:], ()]),
    "capitals": written(PAIRS).upper(),
    "typography": written(PAIRS).replace("'", "’").replace(" ", "\u00a0"),
    "decomposed": unicodedata.normalize("NFD", written(PAIRS)),
    "credits": written([(*pair, f"CC-BY 2.0 (France) Attribution: #{n}") for n, pair in enumerate(PAIRS)]),
    "numbered": written([(n, pair[0], 90 + n, pair[1]) for n, pair in enumerate(PAIRS)]),
    "empty columns": written([("", *pair, "") for pair in PAIRS], ","),
    "stray quotation mark": written(PAIRS).replace("Run!", '"Run!'),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_save_it(variant, tmp_path):
    (tmp_path / "a.txt").write_bytes(VARIANTS[variant].encode())
    assert import_file(tmp_path / "a.txt", Options("pairs")).corpus.rows == CLEAN


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [("Week 3",), (), ("English", "Spanish"), *PAIRS]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    corpus = import_file(tmp_path / "a.xlsx", Options("pairs")).corpus
    assert (corpus.columns, corpus.rows) == (["english", "spanish"], CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (written(PAIRS).encode("cp1252"), "line 1 is not UTF-8"),
        (written(PAIRS).encode("utf-16"), "not UTF-8"),
        (b"a b,c d\ne f,g h\nwell, who,bueno\n", "line 3 has 3 cells"),
        (b'a b,c d\n"e f,g h\ni,j\n', "line 2: .*quotation marks"),
        (b"just one column\nof words\n", "should have 2 columns"),
        (b"\n\n", "no items"),
        (b"PK\x03\x04 cut short", "not an .xlsx"),
        (b"Elvish\tOrcish\n" + b"".join(b"a %d\tb %d\n" % (n, n) for n in range(9)), "could be a header"),
        (b"".join(b"a%d\tb%d\n" % (n, n) for n in range(25_001)).replace(b"a0", b"a 0"), "25,000 items"),
    ],
    ids=range(9),
)
def test_an_unclear_file_gets_its_cause(content, message, tmp_path):
    (tmp_path / "mine.csv").write_bytes(content)
    with pytest.raises(UserError, match=f"mine.csv: .*{message}"):
        imported(tmp_path / "mine.csv", Options("pairs"))


def test_repeats_are_set_aside_before_the_limit():
    text = "Go.\tVe.\nGo!\tVete.\nSee.\tVe.\nHi.\tHola.\nRun.\t\nWait.\tEspera.\n"
    data = import_text(text, Options("pairs", limit=2))
    assert data.corpus.rows == [["go", "ve"], ["hi", "hola"]]
    assert "Set aside 2 of the rows: they repeat an earlier kept sentence (line 2, 3)." in data.notices
    assert len(import_text(text, Options("pairs", keeps_repeats=True)).corpus.rows) == 5


def test_more_columns_are_ports_or_tags():
    rows = [("english", "french", "german", "mood"), *((f"a {n}", f"b {n}", f"c {n}", "xy"[n % 2]) for n in range(8))]
    corpus = import_text(written(rows), Options("pairs")).corpus
    assert (corpus.columns, corpus.tags) == (["english", "french", "german"], ["mood"])


def test_sentences_keep_their_commas_and_questions_their_repeated_answers():
    assert import_text("Well, yes.\nOh, no.\n", Options("sentences")).corpus.rows == [["well yes"], ["oh no"]]
    rows = import_text("Where is A?;New York\nWhere is B?;new york\n", Options("questions")).corpus.rows
    assert rows == [["where is a", "new_york"], ["where is b", "new_york"]]


@pytest.mark.parametrize(
    ("text", "trees"),
    [
        ("( (S (NP (DT The) (JJ old)\n (NN cat)) (VP (VBD sat) (-NONE- *)) (. .)))", ["((the (old cat)) (sat .))"]),
        ("My trees\r\n(a (b c))\r\n(d (e (f g)))", ["(a (b c))", "(d (e (f g)))"]),
        ("(a b c)\n(a (b c d) e)", ["(a b c)", "(a (b c d) e)"]),
        ("(a b c)\n((d) e)", ["(a b c)", "((d) e)"]),
        ("(a b c d e f g h i)\n((d) e)", ["(a (b (c (d (e (f (g (h i))))))))", "(d e)"]),
    ],
)
def test_trees(text, trees):
    assert import_text(text, Options("trees")).corpus.cells("tree") == trees


def test_a_bracket_error_names_its_line():
    with pytest.raises(UserError, match=r"line 2: .* is never closed"):
        import_text("(a b)\n(c (d e)\n", Options("trees"))


@pytest.mark.parametrize(
    "text",
    [
        '# made by a program\r#\rman,"1,0,0"\rcat,"0,1,1"\rman,"0,0,1"',
        "word;b1;b2;b3\nman;1;0;0\ncat;0;1;1\n",
        "Codes\n\nword\tclass\tkind\twho\nman\tnoun\t1\t00\ncat\tnoun\t0\t11\n",
        "man\t1.0\t0.0\t0.0\ncat\t0.0\t1.0\t1.0\n",
    ],
)
def test_tables_of_codes(text):
    lexicon, _ = read_codes(text_rows(text))
    assert (list(lexicon.codes), lexicon.matrix().tolist()) == (["man", "cat"], [[1, 0, 0], [0, 1, 1]])


def test_codes_that_lost_their_zeros_are_refused():
    with pytest.raises(UserError, match=r"line 2.*leading zeros"):
        read_codes(text_rows("man,100\ncat,11\n"))


@given(
    st.text() | st.text("abA1 ()[]\t\n,;\".!-\x01'"),
    st.sampled_from(["pairs", "sentences", "trees", "questions"]),
    st.booleans(),
)
def test_any_text_imports_or_is_refused(text, kind, is_exact):
    try:
        scenario = new_scenario("any", kind, import_text(text, Options(kind, is_exact=is_exact)))
    except UserError as error:
        assert str(error)
    else:
        assert all(scenario.build().query(example) for example in scenario.examples)


def test_the_defaults_learn_a_regular_grammar():
    who, does, where = (
        ["fox", "hen", "pig", "owl", "ram"],
        ["hides", "digs", "sleeps", "sings"],
        ["here", "away", "near"],
    )
    parts = itertools.product(["the", "a", "no"], who, does, where)
    text = "\n".join(f"{d} {n} {v} {p}\t{p}-de {n}-{d} {v}-ru" for d, n, v, p in parts)
    run = Run.of(new_scenario("any", "pairs", import_text(text, Options("pairs")), test_share=0.25))
    run.train()
    right, total = run.scores()["test.translate"]
    assert total == 90 and right >= 81


def test_a_bad_first_code_is_not_taken_for_a_header():
    with pytest.raises(UserError, match='line 2: the code of "man"'):
        read_codes(text_rows("word,b1,b2\nman,1,n/a\ncat,0,1\n"))


def test_columns_are_found_in_any_order_and_a_title_over_one_column():
    rows = import_text("Type;Answer;Question\nx;yes;a b\nx;no;a c\n", Options("questions")).corpus.rows
    assert rows == [["a b", "yes", "x"], ["a c", "no", "x"]]
    rows = import_text("".join(f"week 1;a {n};b {n}\n" for n in range(4)), Options("pairs")).corpus.rows
    assert rows[0] == ["a 0", "b 0", "week 1"]
    assert len(import_text("My sentences\n\na b\nb c\nc d\n", Options("sentences")).corpus.rows) == 3
