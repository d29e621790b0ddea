"""Data is learned, asked and answered as it was written."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import raamsim
from raamsim.analysis.requests import Analogy, Similar, reply
from raamsim.cli import commands
from raamsim.errors import UserError
from raamsim.importing.corpora import import_file, import_text
from raamsim.importing.options import Options, TwoReadings
from raamsim.models.registry import narrator_of
from raamsim.runs.run import Run
from raamsim.scenario import corpus_edits, word_edits
from raamsim.scenario.jsonfile import scenario_from, scenario_text
from raamsim.scenario.new import imported, likely_data_kind, new_scenario

INPUTS = Path(__file__).parent / "inputs"


def scenario_of(name, kind, **options):
    return imported(INPUTS / name, Options(kind, **options))[0]


def typed(text, kind, **options):
    return new_scenario("typed", kind, import_text(text, Options(kind, **options)))


def rows(text, kind, **options):
    return import_text(text, Options(kind, **options)).corpus.rows


def cli(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)))


@pytest.mark.parametrize(
    ("name", "kind", "items"),
    [
        ("arithmetic.tsv", "questions", ["5 - 2|3", "5 * 2|10", "2 - 5|-3", "1 / 2|0.5"]),
        ("brackets.txt", "sentences", ["( a ( b ) )", "( a ) ( b )", "a -> b"]),
        ("turkish.txt", "sentences", ["iyi gün", "çok iyi"]),
        ("many-to-one.tsv", "pairs", ["hop twice|H H", "hop and hop|H H", "hop|H"]),
        ("flashcards.txt", "pairs", ["the dog|el perro", "the cat|el gato"]),
        ("glossary.csv", "pairs", ["犬|dog", "猫|cat", "魚|fish"]),
        ("phonemes.tsv", "pairs", ["pi:l|pi:ld", "sIp|sIpt", "SIp|SIpt", "mO:n|mO:nd", "TIn|TInd", "tIn|tInd"]),
        (
            "clitics.txt",
            "sentences",
            ["ida 's kite is red", "the girls ' kites are blue", "we 're late", "otto does n't wait"],
        ),
        ("two-sentences.conllu", "sentences", ["ida waits", "otto sings"]),
        (
            "pairs.jsonl",
            "pairs",
            ["the heron waits|the heron wait", "the herons wait|the herons waits", "ida sings|ida sing"],
        ),
        ("logic.txt", "trees", ["(NOT (AND (NOT p) (NOT q)))", "(AND (NOT p) (NOT q))"]),
        ("operators.txt", "trees", ["(NOT (AND (NOT p) (NOT q)))", "(OR p q)", "(AND p (NOT q))"]),
        ("tree-pairs.tsv", "trees", ["(ann (sees bo))|(bo (seen ann))", "(bo (hears ann))|(ann (heard bo))"]),
        ("odd-penn.mrg", "trees", ["((the dog) ran)", "((it left) .)", "((the cat) (sat (on it)))"]),
        ("square-brackets.txt", "trees", ["[[the dog] [saw [a cat]]]", "[[a cat] slept]"]),
    ],
)
def test_each_file_is_read_learned_and_answered_as_written(name, kind, items, tmp_path):
    assert cli("import", INPUTS / name, "--kind", kind, "--out", tmp_path / "a.json").exit_code == 0
    run = raamsim.load(tmp_path / "a.json")
    assert ["|".join(row) for row in run.scenario.corpus.rows] == items
    run.train()
    run.save(tmp_path / "a.raam")
    for item in items:
        question, answer = item.split("|")[0], item.split("|")[-1]
        assert run.ask(question) == answer
        assert cli("ask", tmp_path / "a.raam", question).stdout == f"{answer}\n"


@pytest.mark.parametrize(
    ("name", "kind", "text", "shown"),
    [
        ("odd-penn.mrg", "trees", "( (S (NP (DT The) (NN dog)) (VP (VBD ran))) )", "((the dog) ran)"),
        ("odd-penn.mrg", "trees", "(S (NP the cat) (VP left))", "((the cat) left)"),
        ("odd-penn.mrg", "trees", "(The (dog ran))", "(the (dog ran))"),
        ("odd-penn.mrg", "trees", "((The dog) (the cat))", "((the dog) (the cat))"),
        ("operators.txt", "trees", "(or q (not p))", "(OR q (NOT p))"),
        ("square-brackets.txt", "trees", "((a dog) slept)", "[[a dog] slept]"),
        ("brackets.txt", "sentences", "(b(a))", "( b ( a ) )"),
        ("turkish.txt", "sentences", "ÇOK İYİ!", "çok iyi"),
        ("arithmetic.tsv", "questions", "5 − 2?", "5 - 2"),
    ],
)
def test_what_is_typed_is_read_like_the_file(name, kind, text, shown):
    network = scenario_of(name, kind).build()
    query = network.query(text)
    assert network.language(query.route.source).show(query.structure) == shown
    assert narrator_of(network).answering(query).steps


def test_an_unknown_symbol_is_neither_dropped_nor_taken_for_an_analogy():
    network = scenario_of("arithmetic.tsv", "questions").build()
    for text, symbol in [("5 + 2", "+"), ("5 - 2 + 1", "+"), ("5 * -2", "-2"), ("( 5 - 2 )", "(")]:
        with pytest.raises(UserError) as raised:
            reply(network, text)
        assert str(raised.value).startswith(f'This network does not know the word "{symbol}"')


def test_formulas_come_before_requests():
    network = typed("a + b\na - b + c\nSimilar x", "sentences", is_exact=True).build()
    for text in ["b + a", "a - b + c", "similar a"]:
        assert len(reply(network, text).query.structure) == len(text.split())
    assert not isinstance(reply(network, "similar a"), Similar)
    trees = typed("(a + b)\n(a - b)\n(b + a)", "trees").build()
    assert reply(trees, "(b + b)").query.structure == ("b", "+", "b")
    assert isinstance(reply(trees, "(a + b) - (a - b) + (b + a)"), Analogy)
    assert isinstance(reply(trees, "similar (a + b)"), Similar)


def test_the_corpus_editor_reads_like_the_file():
    sums = corpus_edits.with_cells(scenario_of("arithmetic.tsv", "questions"), {(4, 0): "(1 - 2.5)?", (4, 1): "-1.5"})
    assert sums.corpus.rows[4] == ["( 1 - 2.5 )", "-1.5"]
    for name, kind, text, words, shown in [
        ("brackets.txt", "sentences", "[a] * -b", ["[", "]", "*", "-b"], "[ a ] * -b"),
        ("operators.txt", "trees", "(-> p (NOT r))", ["->", "r"], "(-> p (NOT r))"),
        ("odd-penn.mrg", "trees", "(S (NP (DT The) (NN Hen)) (VP (VBD ran)))", ["hen"], "((the hen) ran)"),
    ]:
        scenario = scenario_of(name, kind)
        [column], cells = scenario.corpus.columns, {(0, 0): text}
        assert corpus_edits.new_words(scenario, cells) == {column: words}
        edited = corpus_edits.with_cells(word_edits.with_words(scenario, column, words), cells)
        assert edited.build().dataset.text(column, 0) == shown


def test_a_tree_s_word_may_not_hold_its_brackets():
    with pytest.raises(UserError, match="holds brackets"):
        word_edits.with_words(scenario_of("logic.txt", "trees"), "tree", ["f(x)"]).build()


def test_a_scenario_without_a_notation_drops_all_punctuation():
    content = json.loads(scenario_text(typed("a b\nb 2", "sentences")))
    with pytest.raises(UserError):
        scenario_from(content).build().query("(a) - b")
    del content["network"]["ports"][0]["notation"]
    assert scenario_from(content).build().query("(a) - b").structure == ("a", "b")


def test_capitals_stay_only_where_they_are_not_the_sentence_s():
    assert rows("The USA won.\nTHE END\nI won", "sentences") == [["the USA won"], ["the END"], ["i won"]]
    assert rows("A & a\nb | B", "sentences") == [["A & a"], ["b | B"]]
    assert rows("Işık var\nçok ışık", "sentences") == [["ışık var"], ["çok ışık"]]
    assert rows("Hi, Tom!\nhi (tom)", "sentences", is_exact=True) == [["Hi, Tom!"], ["hi (tom)"]]


def test_a_mapping_goes_one_way_if_only_the_first_column_decides():
    def routes(scenario):
        return [route.name for route in scenario.network.routes]

    assert routes(scenario_of("many-to-one.tsv", "pairs")) == ["source-target"]
    both = scenario_of("many-to-one.tsv", "pairs", is_one_way=False)
    assert (routes(both), len(both.corpus.rows)) == (["source-target", "target-source"], 2)
    repeats = "go\tve\ngo\tvete\nsee\tve\n"
    assert rows(repeats, "pairs", sets_aside=True) == [["go", "ve"]]
    assert rows(repeats, "pairs", is_one_way=True) == [["go", "ve"], ["see", "ve"]]


def test_commands_and_their_actions():
    text = "IN: hop twice OUT: I_HOP I_HOP\nIN: hop and hop OUT: I_HOP I_HOP\n"
    assert rows(text, "pairs") == [["hop twice", "I_HOP I_HOP"], ["hop and hop", "I_HOP I_HOP"]]


def test_anki_s_own_columns_are_not_languages():
    top = "#separator:Semicolon\n#html:false\n#guid column:1\n#deck column:2\n#tags column:5\n"
    corpus = import_text(top + "x$;Pets;a <b> c;un chien;t1\ny%;Farm;a hen;une poule;t2\n", Options("pairs")).corpus
    assert (corpus.headings, corpus.rows[0]) == (
        ["front", "back", "deck", "tags"],
        ["a <b> c", "un chien", "pets", "t1"],
    )


def test_identifiers_are_left_out_but_a_table_of_numbers_is_whole():
    assert rows("犬,dog,a7Kq2\n猫,cat,Zp91x\n", "pairs") == [["犬", "dog"], ["猫", "cat"]]
    with pytest.raises(UserError, match="items in 2 columns"):
        rows("expression,meaning,guid\n犬,,a7Kq2\n猫,,Zp91x\n", "pairs")
    assert rows("2,3,5\n7,1,8\n4,5,9\n", "questions", answer_column=3)[0] == ["2 3", "5"]


def test_two_readings_are_asked_about(tmp_path):
    importing = "import", INPUTS / "triples.csv", "--kind", "questions", "--out", tmp_path / "a.json"
    refusal = cli(*importing)
    assert refusal.exit_code == 2 and "--answer-column" in refusal.stderr
    cli(*importing, "--answer-column", 3)
    run = raamsim.load(tmp_path / "a.json")
    run.train()
    assert [run.ask(text) for text in ("robin can", "robin isa", "salmon can")] == ["fly", "bird", "swim"]

    unclear = "(F (G a) (H b))"
    with pytest.raises(TwoReadings, match="--labels or --no-labels"):
        rows(unclear, "trees")
    assert (rows(unclear, "trees", has_labels=True), rows(unclear, "trees", has_labels=False)) == (
        [["(a b)"]],
        [[unclear]],
    )


def test_penn_s_oddities():
    notices = import_file(INPUTS / "odd-penn.mrg", Options("trees")).notices
    assert "Set aside 1 of the rows: they hold no tree, or an empty one (line 4)." in notices
    assert rows(r"(NP (-LRB- -LRB-) (CD 1\/2) (NN Cup) (, ,))", "trees") == [["(-LRB- (1/2 (cup ,)))"]]
    assert rows("[S [NP the dog] [VP ran]]", "trees") == [["[[the dog] ran]"]]


def test_a_penn_tree_with_quotation_marks_is_asked_as_it_was_written():
    text = r"(S (`` ``) (NP (CD 1\/2)) (VP (VBD left)) ('' ''))"
    network = typed(text, "trees").build()
    assert network.query(text).structure == network.dataset.structures["tree"][0]


def test_no_column_beside_trees_is_lost():
    corpus = import_text("formula;value\n(AND p q);True\n(NOT p);False\n", Options("trees")).corpus
    assert (corpus.headings, corpus.rows) == (["tree", "value"], [["(AND p q)", "true"], ["(NOT p)", "false"]])


def test_full_width_brackets_are_brackets():
    assert rows("（a b）\t(b a)\n(a c)\t(c a)", "trees") == [["(a b)", "(b a)"], ["(a c)", "(c a)"]]
    assert rows("（1 － 2）", "sentences") == [["( 1 - 2 )"]]


def test_trees_that_differ_only_in_their_brackets_stay_apart():
    run = Run.of(typed("(a b c)\n(a (b c))\n((a) b)", "trees"))
    run.train()
    assert [run.ask(text) for text in ("(a b c)", "(a (b c))", "((a) b)")] == ["(a b c)", "(a (b c))", "((a) b)"]


def test_words_without_a_class_join_those_in_whose_place_they_stand():
    scenario = word_edits.with_lexicon(
        typed("dog runs\ncat runs\ncat sits", "sentences"), "sentence", classes={"dog": "noun"}
    )
    classes = word_edits.with_generated_codes(scenario, "sentence", "by class").lexicons["sentence"].classes
    assert classes == {"dog": "noun", "cat": "noun", "runs": "like runs", "sits": "like runs"}


def test_a_table_with_a_header_keeps_its_columns_though_most_cells_are_empty(tmp_path):
    path = tmp_path / "unfinished.csv"
    path.write_text("english,french\n" + "".join(f"word {n},\n" for n in range(20)) + "a cat,un chat\n", "utf-8")
    assert likely_data_kind(path) == "pairs"
    with pytest.raises(TwoReadings, match="20 of its 21 rows would be set aside"):
        import_file(path, Options("pairs"))
    assert import_file(path, Options("sentences")).corpus.items()[-1] == ("a cat",)


def test_two_names_of_forms_are_a_header_but_one_is_a_tag():
    assert rows("singular,plural\ncat,cats\ndog,dogs", "pairs")[0] == ["cat", "cats"]
    assert rows("cat,cats,plural\ndog,dogs,plural", "pairs")[0][:2] == ["cat", "cats"]
