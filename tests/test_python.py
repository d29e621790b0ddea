import gc
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from helpers import same_weights, trained
from threadpoolctl import threadpool_info, threadpool_limits

import raamsim
from raamsim import UserError
from raamsim.analysis.requests import input_words
from raamsim.importing.options import Options
from raamsim.runs import sweeps
from raamsim.scenario import catalogue
from raamsim.scenario.new import imported

PAIRS = [("The dog runs.", "canis currit"), ("the cat runs", "felis currit"), ("the dog sleeps", "canis dormit")]
TEST = [("the cat sleeps", "felis dormit")]
QUESTIONS = [("does a robin fly", "yes"), ("does a dog fly", "no"), ("does a dog bark", "yes")]


class Frame:
    """As much of a pandas frame or column as is used."""

    def __init__(self, values, columns=()):
        self.values, self.columns = values, columns

    def to_numpy(self):
        return np.array(self.values, object)


@pytest.mark.parametrize(
    ("kind", "items"),
    [
        ("pairs", PAIRS),
        ("questions", QUESTIONS),
        ("sentences", ["I am here", "you are here, now"]),
        ("trees", ["(a (b c))", "((a b) c)"]),
        ("trees", [("(not (and a b))", "(or (not a) (not b))"), ("(not (or a b))", "(and (not a) (not b))")]),
    ],
)
def test_a_list_is_read_as_a_file_is(kind, items, tmp_path):
    path = tmp_path / f"{kind}.txt"
    path.write_text("\n".join(item if isinstance(item, str) else "\t".join(item) for item in items))
    assert getattr(raamsim, f"from_{kind}")(items).scenario == imported(path, Options(kind, has_header=False))[0]


@pytest.mark.parametrize(
    "given",
    [iter(PAIRS), np.array(PAIRS), dict(PAIRS), Frame(PAIRS), [(one.split(), other.split()) for one, other in PAIRS]],
    ids=lambda given: type(given).__name__,
)
def test_any_kind_of_list_will_do(given):
    assert raamsim.from_pairs(given, hidden=np.int64(9)).scenario == raamsim.from_pairs(PAIRS, hidden=9).scenario


def test_other_ways_of_writing_items():
    assert raamsim.from_pairs(Frame(PAIRS, ["en", "la"])).scenario.corpus.columns == ["en", "la"]
    assert raamsim.from_trees([("a", ("b", "c")), [["a", "b"], 1]]).scenario.corpus.rows == [
        ["(a (b c))"],
        ["((a b) 1)"],
    ]
    assert raamsim.from_questions([("is 1 odd", True), ("is 2 odd", np.False_)]).items()[1]["answer"] == "false"


def test_tags_follow_their_items_past_one_that_is_set_aside():
    tags = {"verb": ["run", "run", "repeat", "sleep", "Sleep"], "length": range(5)}
    with pytest.warns(UserWarning, match=r"repeat an earlier kept sentence \(line 3\)"):
        run = raamsim.from_pairs([*PAIRS[:2], *PAIRS[1:]], test=TEST, tags=tags, columns=["english", "latin"])
    run.train()
    items = run.items()
    assert [(item["verb"], item["length"], item["unseen"]) for item in items] == [
        ("run", "0", False),
        ("run", "1", False),
        ("sleep", "3", False),
        ("sleep", "4", True),
    ]
    assert [item["output"] for item in items] == run.ask([item["english"] for item in items])
    assert items[0]["output"] == "canis currit" and items[0]["right"] and items[1]["length_"] == 3
    assert run.breakdown()["verb"]["train.translate.english-latin"] == {"run": (2, 2), "sleep": (1, 1)}


def test_a_grammar_is_kept_cut_and_given_its_network():
    grammar = "S -> 'a' 'b' | 'a' S"
    with pytest.warns(UserWarning, match="depth"):
        run = raamsim.from_grammar(grammar, makes="trees", depth=3, held_out={"depth": 3})
    assert [(item["tree"], item["held_out"]) for item in run.items()][1:] == [
        ("(a (a b))", False),
        ("(a (a (a b)))", True),
    ]
    assert run.scenario.corpus.grammar == grammar
    assert raamsim.from_grammar("S -> 'a' => 'x' | 'b' => 'y'", network="transform").network.nets


def test_what_the_first_manual_showed_still_works(tmp_path):
    run = trained("translation-memorise")
    assert run.decode(run.encode("we are not hungry"), "spanish") == "no tenemos hambre"
    assert run.ask("tengo sed", route="spanish-english") == "I am thirsty"
    run.save(tmp_path / "memorise.raam")
    assert raamsim.load(tmp_path / "memorise.raam").scores() == run.scores()


def test_a_dict_is_loaded_as_its_file_is():
    assert raamsim.load(catalogue.built_in("stack"), seed=4).scenario == raamsim.load("stack", seed=4).scenario


@pytest.mark.parametrize("name", ["first-network", "stack", "parse-trees", "passive-transform", "categories"])
def test_what_a_run_holds_is_plain_and_its_own(name):
    run = trained(name, "quick", 20)
    route = run.network.routes[0]
    items, curves = json.loads(json.dumps([run.items(), run.curves()]))
    score = f"train.{run.network.task(route).score_name}.{route.name}"
    right, total = run.scores()[score]
    assert sum(item["right"] for item in items if not item["unseen"]) == right
    assert (curves[-1]["epoch"], curves[-1][score]) == (20, right / total)
    texts = [item[route.source] for item in items[:3]]
    assert np.allclose(run.encode(np.array(texts)), [run.encode(text) for text in texts], atol=1e-6)
    assert run.encode([]).shape == (0, len(run.encode(texts[0])))
    vectors = run.word_vectors()
    assert set(vectors) <= set(input_words(run.network)) and len({v.shape for v in vectors.values()}) == 1
    before = run.network.weights.flat.copy()
    for array in (*run.weights().values(), *vectors.values()):
        array[...] = 7
    run.breakdown().clear()
    assert np.array_equal(run.network.weights.flat, before) and run.breakdown()


def test_a_words_vector_is_what_it_adds_to_the_net_input():
    run = raamsim.from_sentences(["a b", "b c", "c"])
    vectors = run.word_vectors()
    a, b = (np.log(hidden / (1 - hidden)) for hidden in run.encode(["c a", "c b"]))
    assert np.allclose(a - b, vectors["a"] - vectors["b"], atol=1e-3)


def test_a_changed_run_is_new_and_leaves_the_old_one_alone():
    run = raamsim.from_pairs(PAIRS + TEST)
    run.train(2)
    rule = {"when": [{"word": "cat"}, {"word": "sleeps", "position": -1}]}
    for held_out in (rule, [3], np.array([False, False, False, True])):
        assert [item["held_out"] for item in run.changed(held_out=held_out).items()] == [False, False, False, True]
    other = run.changed(codes="one-hot", design="transform", hidden=12, seed=3)
    assert other.scenario.lexicons["target"].width == 4 and other.network.nets and not other.snapshot.is_trained
    assert (other.scenario.settings.hidden, other.scenario.settings.seed) == (12, 3)
    codes = {"canis": [1, 0], "felis": (0, 1), "currit": np.array([0.5, 0]), "dormit": [0, 0.5]}
    assert run.changed(codes={"target": codes}).scenario.lexicons["target"].codes["currit"] == [0.5, 0]
    again = run.changed()
    again.train(2)
    assert same_weights(run, again)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        ("raamsim.load(None)", "a built-in name, a path or a dict, not None"),
        ("raamsim.load({'name': 'x'})", "network: is missing"),
        ("raamsim.load({'name': object()})", "not of type object"),
        ("raamsim.load('stack', 3)", "recipe should be a string"),
        ("raamsim.load('stack', hidden=[1])", "hidden"),
        ("raamsim.from_sentences('a b')", "should be a list, not 'a b'"),
        ("raamsim.from_sentences(['a', None])", "Item 2 of sentences"),
        ("raamsim.from_sentences(Frame(['a', float('nan')]))", "Item 2 of sentences"),
        ("raamsim.from_sentences([])", "one item at least"),
        ("raamsim.from_pairs(None)", "should be a list, not None"),
        ("raamsim.from_pairs(['ab', 'cd'])", "Item 1 of pairs should have 2 parts, not 1"),
        ("raamsim.from_pairs([('a', 'b'), ('c', 'd', 'e')])", "Item 2 of pairs should have 2 parts, not 3"),
        ("raamsim.from_pairs([('a', ' ')])", "empty text"),
        ("raamsim.from_pairs([{'a': 'b'}])", "made of strings"),
        ("raamsim.from_pairs(PAIRS, test=['a'])", "Item 1 of test"),
        ("raamsim.from_pairs(PAIRS, test=0.2)", "test_share"),
        ("raamsim.from_pairs(PAIRS, tags=['a'])", "tags should be a dict"),
        ("raamsim.from_pairs(PAIRS, tags={'t': ['a']})", "each item: 3, not 1"),
        ("raamsim.from_pairs(PAIRS, columns=['a', 'a'])", "name of its own"),
        ("raamsim.from_pairs(PAIRS, hiden=3)", "not a setting"),
        ("raamsim.from_pairs(PAIRS, network='allen')", "should be raam or transform"),
        ("raamsim.from_trees(['a b'])", "tree in brackets"),
        ("raamsim.from_trees(['(a b)', '(a (b c)'])", "line 2"),
        ("raamsim.from_grammar(None)", "grammar should be a string"),
        ("raamsim.from_grammar('S -> A', depth=0)", "depth should be a whole number from 1"),
        ("raamsim.from_grammar('S -> A')", "[Ll]ine 1"),
        ("raamsim.collect(None)", "should be a path"),
        ("run.train('many')", "epochs should be a whole number"),
        ("run.train(1, progress=True)", "a function"),
        ("run.encode(None)", "a string or a list of strings"),
        ("run.encode(['the dog', 3])", "Item 2 should be a string"),
        ("run.encode(['the dog', 'the zebra'])", "Item 2: .*zebra"),
        ("run.ask('the dog', route=0)", "route should be a string"),
        ("run.decode('the dog')", "finite numbers"),
        ("run.items('nowhere')", "no route"),
        ("run.word_vectors('dog')", "source, target"),
        ("run.changed(codes='hot')", "one-hot"),
        ("run.changed(codes={'dog': [1, 0]})", "source, target"),
        ("run.changed(codes={'target': {'canis': [1]}})", "none for"),
        ("run.changed(design='best')", "should be one of"),
        ("run.changed(held_out='cat')", "should be a list"),
        ("run.changed(held_out={'word': 'zebra'})", "No item fits"),
        ("run.changed(held_out=[7])", "from 0 to 2"),
        ("run.figure(None)", "view should be a string"),
        ("run.figure('map', size=(1, 1))", "size should be"),
        ("run.figure('mop')", "Its views are: .*map"),
        ("run.figure('map', options='upside-down')", "no option"),
        ("run.save(None)", "should be a path"),
    ],
)
def test_a_misuse_gets_a_sentence(misuse, message):
    with pytest.raises(UserError, match=message):
        eval(misuse, globals() | {"run": raamsim.from_pairs(PAIRS)})


def test_a_figure_needs_no_display_and_leaves_this_process_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    Path("json.py").write_text("raise SystemExit('a stray file was run')")
    run = trained("stack")
    before = threading.active_count(), gc.isenabled(), dict(os.environ)
    figure = run.figure("breakdown", size=(600, 400), options="depth")
    assert (threading.active_count(), gc.isenabled(), dict(os.environ)) == before
    assert figure._repr_png_()[16:24] == (1200).to_bytes(4) + (800).to_bytes(4) and "<svg" in figure._repr_svg_()
    for name in ("a.png", "a.png", "a.pdf", "a.csv"):
        figure.save(name)
    assert Path("a.png").read_bytes() == figure._repr_png_() and Path("a.csv").read_text("utf-8-sig")[:6] == "depth,"
    Path("notes.svg").write_text("mine")
    with pytest.raises(UserError, match="not a figure"):
        figure.save("notes.svg")


def test_importing_it_loads_nothing_heavy():
    code = "import raamsim, sys; sys.exit(bool({'numpy', 'pydantic', 'PySide6'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_training_keeps_numpy_to_one_thread_and_then_gives_the_others_back(monkeypatch):
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if "numpy" in Path(pool["filepath"]).parent.name]

    during, report = [], sweeps.report
    monkeypatch.setattr(sweeps, "report", lambda snapshot: during.append(threads()) or report(snapshot))
    with threadpool_limits(2):
        if threads() != [2]:
            pytest.skip("This numpy has no pool of threads of its own.")
        raamsim.load("stack").train(1, lambda _: during.append(threads()))
        assert during.pop() == [1]
        raamsim.sweep("stack", seeds=1, epochs=1)
        assert during.pop() == [1] and threads() == [2]


@pytest.mark.parametrize(
    "name", ["translation-generalise", "passive-transform", "kinship", "elman-words", "translation-gated"]
)
def test_a_list_is_answered_as_its_texts_are_one_by_one(name):
    run = trained(name, "quick", 20)
    dataset = run.network.dataset
    sources = dict.fromkeys(route.source for route in run.network.routes)
    texts = [dataset.text(column, row) for row in range(0, 100, 5) for column in sources]
    answers = run.ask(texts)
    assert answers == [run.ask(text) for text in texts] and len(set(answers)) > 1
