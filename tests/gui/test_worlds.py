"""The views of a taxonomy and of a family, and the readings of the data that they rest on."""

from itertools import combinations

import numpy as np
import pytest
from looking import drawn_texts, layout_problems
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

import raamsim
from raamsim.data.hold_out import Condition, Rule
from raamsim.gui.drawing.painter import FigurePainter
from raamsim.gui.drawing.theme import theme
from raamsim.gui.export import figures
from raamsim.gui.kinds.allen.family import FamilyPicture
from raamsim.models.allen.family import FamilySettings, FamilyTree, Person
from raamsim.models.allen.kinship import Kinship
from raamsim.runs.edits import with_weight


def texts_of(view):
    return [drawn.text for drawn in drawn_texts(view)]


def ask(view, text):
    view.document.point_at(view.document.network.query(text))


def click_on(qtbot, view, word):
    name = view.document.scenario.word_readings.get(word, word)
    place = next(drawn for drawn in drawn_texts(view) if drawn.text == name).rect.center().toPoint()
    qtbot.mouseClick(view.canvas, Qt.MouseButton.LeftButton, pos=place)


def always_say(document, word):
    """Give one answer a bias that nothing outweighs."""
    network = document.network
    layer, unit = network.read_out, network.output.unit_names.index(word)
    for other in range(layer.outputs):
        bias = 500 if other == unit else -500
        document.alter("Set", lambda snapshot, o=other, b=bias: with_weight(snapshot, layer, o, layer.inputs, b))


def test_inheritance_tells_the_held_out_fact_from_those_told(opened):
    view = opened("categories", "paper").show_view("inheritance")
    run = view.document.trainer.run
    assert [tuple(belief.statement) for belief in view.beliefs if not belief.is_told] == [("robin", "has", "wings")]
    assert [belief.is_accepted for belief in view.beliefs] == [
        run.ask(" ".join(b.statement)) == "true" for b in view.beliefs
    ]
    assert run.scores()["test.answer"] == (4, 4)
    assert 'Never told "robin has wings", the network gets it right' in texts_of(view)
    assert texts_of(view).count("never told") == 1  # In the key.


@pytest.mark.parametrize("word", ["true", "false"])
@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("categories", "gets it wrong"),
        ("categories-abstraction", "gets 0 right"),
        ("categories-scaling", "gets 0 right"),
    ],
)
def test_always_giving_one_answer_gets_no_fact_right(word, name, ending, opened):
    view = opened(name).show_view("inheritance")
    always_say(view.document, word)
    headline, note = view.frame().headline, view.frame().note
    assert headline.endswith(ending) and ("to them all" in note) == (word == "false")
    assert texts_of(view).count("✓") == 1  # That of the key.


def test_a_click_on_a_fact_asks_it(opened, qtbot):
    view = opened("categories", "quick").show_view("inheritance")
    click_on(qtbot, view, "bark")
    assert view.document.current_text == "tree has bark"
    assert view.frame().verdict.text == "✓ It says true"
    always_say(view.document, "true")
    assert view.frame().caption == 'It is asked "tree has bark". It wrongly accepts "tree has wings".'


@pytest.mark.parametrize("text", ["penguin has wings", "robin like eagle", "has", "wings bird has isa"])
def test_any_question_shows_beneath_the_taxonomy(text, opened):
    view = opened("categories", "quick").show_view("inheritance")
    ask(view, text)
    assert view.said.query == view.document.current and layout_problems(view) == []


@pytest.mark.parametrize("size", [(740, 520), (1000, 490)])
@pytest.mark.parametrize("key", ["inheritance", "category-weights"])
def test_the_largest_scaling_world_fits(key, size, opened):
    workspace = opened("categories-scaling")
    workspace.follow("set", "objects=6")
    view = figures.unseen_view(workspace.document, key, size)
    assert layout_problems(view) == [] and "swan" in texts_of(view)
    view.deleteLater()


def test_the_weights_headline_counts_the_objects_nearest_their_category(opened):
    view = opened("categories", "paper").show_view("category-weights")
    rows = {row[0]: row[1:-4] for row in list(view.data())[1:]}
    kinds, nearest = view.document.scenario.corpus.categories, 0
    for kind in kinds:
        for name in kind.objects:
            nearest += kind is max(kinds, key=lambda other, n=name: np.corrcoef(rows[n], rows[other.name])[0, 1])
    texts = texts_of(view)
    assert texts[0].startswith(f"{nearest} of 12 objects") and sum(text[0] == "✓" for text in texts) == nearest


@pytest.mark.parametrize("name", ["kinship", "kinship-synonyms"])
def test_the_tree_answers_every_question_as_the_corpus_does(name):
    scenario = raamsim.load(name).scenario
    kinship = Kinship(scenario.corpus)
    for question, answer, *_ in scenario.table().rows:
        assert kinship.read(tuple(question.split())).answers == [answer], question


@pytest.mark.parametrize(
    ("question", "wording"),
    [
        ("whois motherof fatherof fA3", "Who is the mother of the father of fA3?"),
        ("husbandof fA2 mA2", "Is mA2 the husband of fA2?"),
        ("relation mA2 fA3", "What is mA2 to fA3?"),
        ("mA2 olderthan sonof fA2", "Is mA2 older than the son of fA2?"),
        ("whois", None),
        ("mA2 fA2", None),
        ("whois mA2 motherof", None),
        ("olderthan mA2 fA3", None),
    ],
)
def test_a_question_in_plain_words(question, wording):
    meaning = Kinship(raamsim.load("kinship-synonyms").scenario.corpus).read(tuple(question.split()))
    assert (meaning and meaning.wording) == wording


def test_the_family_shows_the_path_in_order_and_a_wrong_answer_beside_the_right_one(opened):
    view = opened("kinship").show_view("family")
    always_say(view.document, "mB1")
    ask(view, "whois motherof fatherof fA3")
    places = {drawn.text: drawn.rect.center() for drawn in drawn_texts(view)}
    heights = [places[text].y() for text in ("Lucy", "① father", "Tom", "② mother", "Helen")]
    assert heights == sorted(heights, reverse=True)
    assert "✗ The network says Pablo" in places and view.frame().caption.startswith("The right answer is Helen.")
    assert (places["✗"] - places["Pablo"]).manhattanLength() < 80 and "✓" not in places
    image = view.canvas.grab().toImage().scaled(view.canvas.size())
    boxes = {spot.tip(None).split()[0]: spot.rect for spot in view.canvas.spots}
    fills = [image.pixelColor(boxes[word].topLeft().toPoint() + QPoint(4, 4)).name() for word in ("Pablo", "Carlos")]
    assert fills == [theme().activation[-1], theme().canvas]


def test_a_long_arrow_reaches_the_people_at_its_ends(opened, monkeypatch):
    view, arrows = opened("kinship").show_view("family"), []
    monkeypatch.setattr("raamsim.gui.kinds.allen.family.draw_flow", lambda _, points, *style: arrows.append(points))
    ask(view, "mA4 olderthan fB3")
    view.canvas.grab()
    boxes = {spot.tip(None).split()[0]: spot.rect.adjusted(-7, -7, 7, 7) for spot in view.canvas.spots}
    assert boxes["Nina"].contains(arrows[-1][0]) and boxes["David"].contains(arrows[-1][-1])


def test_a_false_statement_says_where_its_path_ends(opened):
    view = opened("kinship").show_view("family")
    always_say(view.document, "false")
    ask(view, "fA2 husbandof mA2")
    assert "✓ The network says false" in texts_of(view) and view.frame().caption.startswith("Tom has no husband.")


def random_family(seed):
    """Couples, unmarried and single parents, and people who are nobody's relative."""
    random, people, elders = np.random.default_rng(seed), [], []
    for generation in range(random.integers(1, 6)):
        names = [f"p{generation}x{number}" for number in range(random.integers(2, 9))]
        for at, name in enumerate(names):
            parents = random.permutation(elders)[: random.integers(3)].tolist()
            spouse = names[at - 1] if at % 2 and random.random() < 0.6 else None
            people.append(Person(name=name, gender=["male", "female"][at % 2], spouse=spouse, parents=parents))
        elders += names
    return FamilyTree(people=people, families=list("ABCD")[: random.integers(1, 5)])


@pytest.mark.parametrize("seed", range(20))
def test_in_any_family_everyone_has_a_place_of_their_own(seed, app):
    image, rect = QImage(1000, 500, QImage.Format.Format_RGB32), QRectF(0, 0, 1000, 500)
    members = random_family(seed).members()
    with QPainter(image) as qt:
        picture = FamilyPicture(FigurePainter(qt, app.font()), rect, members, {})
        picture.draw_ties()
    boxes = [picture.boxes[member.word] for member in members]
    assert all(map(rect.contains, boxes)) and not any(one.intersects(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize("seed", range(1, 4))
def test_any_tree_answers_as_its_corpus_does(seed):
    tree = random_family(seed).replace(families=["A"])
    kinship = Kinship(tree)
    for question, answer, *_ in tree.table(FamilySettings(expanded=True)).rows:
        assert kinship.read(tuple(question.split())).answers == [answer], question


def test_scores_grow_with_the_canvas(opened):
    document, heights = opened("categories", "quick").document, {}
    for size in ((320, 200), (1300, 800)):
        scores = figures.unseen_view(document, "scores", size)
        heights[size[0]] = next(one for one in drawn_texts(scores) if one.text == "Answered, trained").rect.height()
        assert layout_problems(scores) == []
        scores.deleteLater()
    assert heights[1300] > 1.3 * heights[320]


def test_results_count_each_split_and_mark_every_mistake_alike(opened):
    workspace = opened("translation-generalise", "paper", 40)
    view, scores = workspace.show_view("results"), workspace.document.trainer.run.scores()
    trained, held_out = (scores[f"{split}.translate.english-spanish"][0] for split in ("train", "test"))
    assert f"Right: {trained} of 108 trained, and {held_out} of 108 unseen" in figures.encoded(view, ".svg").decode()
    mistakes = [result for result in view.model.results if not result.is_right]
    assert {result.verdict for result in mistakes} == {"wrong", "near miss"}
    assert {(result.shown(4)[0], result.colour(4)) for result in mistakes} == {("✗", theme().bad)}


def add_a_penguin(editor):
    editor.set_cells({(0, 1): "wings flight"})
    editor.grid.go_to(0, 0)
    editor.add_row()
    editor.set_cells({(4, 0): "penguin", (4, 1): "fins", (4, 4): "flight"})
    rule = Rule(when=[Condition(word="penguin")], unless=[Condition(word="isa")])
    editor.change("Hold out", lambda scenario: scenario.changed(held_out=scenario.held_out.replace(rules=[rule])))


def test_a_penguin_is_added_and_marked_as_an_exception(opened):
    workspace = opened("categories")
    add_a_penguin(workspace.show_view("world"))
    view = workspace.show_view("inheritance")
    always_say(view.document, "true")
    untold = {
        b.statement.complement: b.is_exception
        for b in view.beliefs
        if b.statement.subject == "penguin" and not b.is_told
    }
    assert untold == {"wings": False, "fins": False, "flight": True}
    assert not any(belief.is_right for belief in view.beliefs)
    assert 'misses an exception, and says "penguin has flight"' in view.frame().note
    assert "false statements" in view.frame().note
    for size in (740, 520), (1000, 490):
        shown = figures.unseen_view(workspace.document, "inheritance", size)
        assert layout_problems(shown) == [] and {"no flight", "an exception"} <= set(texts_of(shown))
        shown.deleteLater()
    always_say(view.document, "false")
    assert not any(belief.is_right for belief in view.beliefs)
    assert texts_of(workspace.show_view("category-weights"))[0].split()[2] == "13"


def test_one_family_is_changed_alone(opened):
    workspace = opened("kinship")
    editor = workspace.show_view("world")
    editor.families.pick("only family B")
    editor.set_cells({(11, 1): "male"})
    view = workspace.show_view("family")
    ask(view, "gender fB3")
    always_say(view.document, "female")
    texts = texts_of(view)
    assert any(text.startswith("The right answer is male.") for text in texts)
