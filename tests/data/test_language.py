import pytest
from hypothesis import given
from hypothesis import strategies as st

from raamsim.data.files import from_spreadsheet, spreadsheet_cell
from raamsim.data.language import Language, Notation
from raamsim.data.lexicon import Vocabulary
from raamsim.data.text import plain_words, written_words
from raamsim.data.trees import BracketError, binarised, bracketed, leaves, nodes, parse_tree
from raamsim.errors import UserError

WORDS = ["I", "am", "do", "not", "está", "sí", "si", "año", "él", "èl", "=1+1", "j'", "ai", "猫", "是"]
LANGUAGE = Language(Vocabulary(WORDS, {"I'm": "I am", "don't": "do not"}))
TREES = st.recursive(st.text("abé<&", min_size=1, max_size=3), lambda x: st.lists(x, min_size=1, max_size=4).map(tuple))


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("i’M NOT!", "I am not"),
        ("¿Esta?", "está"),
        ("esta\u0301\u00a0ano", "está año"),
        ("Si, SÍ.", "si sí"),
        ("'don't' - =1+1", "do not =1+1"),
        ("J'ai", "j' ai"),
        ("是猫。", "是 猫"),
    ],
)
def test_text_as_people_type_it(typed, words):
    assert LANGUAGE.parse(typed) == tuple(words.split())


@pytest.mark.parametrize(
    ("typed", "message"), [("el", 'could be "él" or "èl"'), ("nott", "known: not"), ("?!", "no words")]
)
def test_unclear_text_is_named(typed, message):
    with pytest.raises(UserError, match=message):
        LANGUAGE.parse(typed)


@pytest.mark.parametrize(
    ("text", "at"), [("(a (b c)", 0), ("(a b))", 5), ("(a ())", 3), ("a (b)", 0), ("(a) (b)", 4), ("(" * 99, 64)]
)
def test_a_bracket_error_knows_its_place(text, at):
    with pytest.raises(BracketError) as raised:
        parse_tree(text)
    assert raised.value.position == at


@given(st.lists(TREES, min_size=2, max_size=3).map(tuple))
def test_trees_survive_writing_and_binarising(tree):
    assert parse_tree(bracketed(tree)) == tree
    assert leaves(binarised(tree)) == leaves(tree)
    assert {len(node) for _, node in nodes(binarised(tree))} == {2}


@given(st.text() | st.text("() ab"), st.sampled_from([0, 2]))
def test_any_text_parses_or_is_refused(text, valence):
    try:
        assert set(leaves(Language(Vocabulary("ab"), valence).parse(text))) <= {"a", "b"}
    except UserError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("5 − 2 = ?", "5 - 2 = ?"),
        ("What is -3 * .5, or 1,000 / 0.5?", "What is -3 * .5 or 1,000 / 0.5"),
        ("what is 5 - 2 ?", "what is 5 - 2"),
        ("5!", "5 !"),
        ("a ? b : c", "a ? b : c"),
        ("max(x,y) != x'", "max ( x , y ) != x'"),
        ("true & !false", "true & !false"),
        ("if ( yes , no ) then", "if ( yes , no ) then"),
        ("« Oui ; ça va ? » — Bien…", "Oui ça va Bien"),
        ('"Well,then...go!" he said.', "Well then go he said"),
        ("是猫。", "是 猫"),
    ],
)
def test_only_a_sentence_s_own_punctuation_goes(text, words):
    assert written_words(text) == words.split()


@given(st.text() | st.text("ab1 ().,!?-'"))
def test_written_words_are_read_back_from_the_text_and_from_the_corpus(text):
    if 0 < len(words := written_words(text)) <= 64:
        language = Language(Vocabulary(dict.fromkeys(words)), notation=Notation(punctuation="symbols"))
        assert language.parse(language.show(tuple(words))) == tuple(words)
        assert set(language.parse(text)) == set(words)


@given(st.text())
def test_a_sentence_can_be_typed_with_punctuation_that_the_words_lack(text):
    if 0 < len(words := plain_words(text)) <= 64:
        assert Language(Vocabulary(dict.fromkeys(words))).parse(text) == tuple(words)


@pytest.mark.parametrize(
    ("value", "cell"), [("=1+1", "'=1+1"), ("@a", "'@a"), ("-x", "'-x"), (-0.5, "-0.5"), ("é", "é")]
)
def test_words_stay_text_in_a_spreadsheet(value, cell):
    assert spreadsheet_cell(value) == cell and from_spreadsheet(cell) == str(value)
