"""The built-in lectures: all that they name exists, they fit their slides and their hour, and they are true."""

import re
from pathlib import Path

import pytest
from every_kind import LARGE
from helpers import trained

import raamsim
from raamsim.analysis.requests import answer, reply
from raamsim.gui.documents.jobs import engine_loading
from raamsim.gui.kinds.registry import views_for
from raamsim.gui.lectures.slide import document_for, places_in
from raamsim.gui.lectures.words import without_stars
from raamsim.gui.widgets.controls import pick_options
from raamsim.lectures.lecture import FIGURE, open_lecture
from raamsim.lectures.preparation import Prepared
from raamsim.runs.lessons import figure_text
from raamsim.scenario.jsonfile import built_in
from raamsim.tasks.scores import share

LECTURES = {name: open_lecture(name).scenes for name in ("recursion", "systematicity")}
SCENES = [scene for scenes in LECTURES.values() for scene in scenes]
every_lecture = pytest.mark.parametrize("name", LECTURES)
every_scene = pytest.mark.parametrize("scene", SCENES, ids=range(1, len(SCENES) + 1))

# The digits that aren't results: the clock, a year, a list of bits, a network's name, and a split.
NO_RESULT = re.compile(r"[Mm]inute \d+|\b(?:19[89]|201)\d\b|“[01 ]+”|4-2-4|\*half\* of")
NUMBER = r"(?:two|three|four|five|six|seven|eight|nine|ten|\w+teen|twenty|\w+[rfxnh]ty|hundred)"
RESULT = re.compile(rf"\d+|%|\bper ?cent\b|\b(?:half|thirds?|quarters?) of\b|\b(?:of|in|all|gets?) {NUMBER}[.,]")


def snapshot_of(run):
    return trained(run, built_in(run).recipe, 1 if run in LARGE else 2).snapshot


def texts_of(scene):
    return scene.title, scene.lines, scene.caption, scene.notes


def at_its_longest(text, scene):
    """With its figures filled in, and full marks for each score."""
    filled = FIGURE.sub(lambda match: figure_text(match[2], snapshot_of(match[1] or scene.run)), text)
    filled = without_stars(filled)
    return re.sub(r"[\d,]+ of ([\d,]*\d)", r"\1 of \1", filled)


def typed_results(text):
    return RESULT.findall(NO_RESULT.sub("", FIGURE.sub("…", text)))


def minute_of(scene):
    return int(re.match(r"Minute (\d+)\. ", scene.notes)[1])


@pytest.mark.parametrize("scene", [scene for scene in SCENES if scene.run], ids=lambda scene: scene.title)
def test_a_scene_shows_what_it_names(scene, qtbot):
    engine_loading().wait()
    document = document_for(scene, Prepared([snapshot_of(scene.run)], is_ready=True))
    try:
        if scene.item and not scene.example:
            assert document.current == document.network.query(scene.item, scene.route or None)
        for shown in scene.views:
            view = views_for(document.scenario)[shown.view](document)
            qtbot.addWidget(view)
            view.catch_up()
            assert pick_options(view, shown.options) == []
        assert len(places_in(scene, document)) <= 13
    finally:
        document.close()


@every_scene
def test_the_figures_exist_and_the_words_fit(scene):
    title, lines, caption, notes = filled = [at_its_longest(text, scene) for text in texts_of(scene)]
    assert not re.search(r"none in this run|[{}]", " ".join(filled))
    assert 0 < len(title) <= (50 if lines or scene.run else 75)
    assert 0 < len(caption) <= 150 or title.startswith("References")
    assert len(lines.splitlines()) <= 5
    assert "Next" not in title + lines + caption
    assert all(len(line) <= 60 for line in lines.splitlines())
    assert "Say: " in notes and "Ask: " in notes
    assert ("Point at: " in notes) == bool(scene.run)


@every_scene
def test_no_result_is_typed_in(scene):
    assert typed_results("\n".join(texts_of(scene))) == []


@pytest.mark.parametrize(
    "text", ["It gets 157 of 216.", "Just 3 units", "r = 0.56", "It gets all seven.", "nine in ten.", "half of them"]
)
def test_a_typed_result_is_noticed(text):
    assert typed_results(text)


def test_the_network_can_read_what_the_notes_say_to_type():
    asides = [(scene.run, text) for scene in SCENES for text in re.findall(r"Try: .*?Return.*?“(.+?)”", scene.notes)]
    assert len(asides) >= 10
    for run, text in asides:
        assert reply(snapshot_of(run).network, text, None).text


@every_lecture
def test_it_opens_with_a_question_and_ends_with_references(name):
    scenes = LECTURES[name]
    assert scenes[0].title.endswith("?") and scenes[-1].title.startswith("References")
    assert all(term in scenes[1].lines for term in ("Compositionality", "Systematicity", "Productivity"))


def test_the_unseen_examples_are_held_out():
    scenes = [
        scene for scene in SCENES if re.search(r"inherits|upward|verb defeats|Four bits|cat the object", scene.title)
    ]
    assert len(scenes) == 5
    for scene in scenes:
        network = snapshot_of(scene.run).network
        query = network.query(scene.item)
        assert not network.task(query.route).has_item(network.training_data, query.structure), scene.title


def reply_when_trained(scene, text):
    return reply(trained(scene.run, built_in(scene.run).recipe).network, text, None)


ANSWERING = [s for s in SCENES if s.item and not s.example and "end" in (s.epoch, s.train_to)]


@pytest.mark.rest  # This and the next train the whole lecture.
def test_each_example_is_right_unless_its_title_tells_of_a_failure():
    verdicts = {scene.title: reply_when_trained(scene, scene.item).is_right for scene in ANSWERING}
    [mirror] = [scene for scene in ANSWERING if verdicts[scene.title] is None]  # The data doesn't have this string.
    assert reply_when_trained(mirror, mirror.item).text == mirror.item[::-1]
    assert [title for title, is_right in verdicts.items() if is_right is False] == [
        "Four bits go in, and only three come out",
        "But it does not reason upward",
        "A new verb defeats the gated network",
    ]


@pytest.mark.rest
def test_each_aside_is_right_unless_its_notes_tell_of_a_failure():
    asides = [(scene, text) for scene in SCENES for text in re.findall("“(.+?)”", scene.notes.partition("Try: ")[2])]
    wrong = [text for scene, text in asides if reply_when_trained(scene, text).is_right is False]
    assert wrong == ["1 0 1 1 0 0", "the teacher helps the cat"]


@pytest.mark.rest
@pytest.mark.parametrize("scene", [scene for scene in SCENES if scene.example], ids=lambda scene: scene.run)
def test_an_example_fits_its_rule(scene, qapp):
    document = document_for(scene, Prepared([trained(scene.run, built_in(scene.run).recipe).snapshot], True))
    given = answer(document.network, document.current)
    document.close()
    assert (scene.example, given.status, given.is_right) in [
        ("unseen-right", "held out", True),
        ("unseen-wrong", "held out", False),
    ]


# For each comparison that is scored, the networks that get nearly all the unseen items right in every run.
WINNERS = {"new-role": {"raam"}, "logic": {"tree"}, "reversal": set(), "agreement": set()}


@pytest.mark.rest
@pytest.mark.parametrize("run", WINNERS)
def test_the_winners_are_those_that_the_lecture_names(run):
    [*_, plan] = [scene.views[0].state["plan"] for scene in SCENES if scene.run == run and scene.views[0].state]
    rows = raamsim.sweep(run, vary=plan["vary"], seeds=plan["seeds"]).outcomes
    score = f"test.{snapshot_of(run).network.main_task.score_name}"
    losers = {row["varied"]["network"] for row in rows if share(row["scores"][score]) < 0.95}
    assert set(plan["vary"]["network"]) - losers == WINNERS[run]


@every_lecture
def test_the_minutes_rise_to_fifty(name):
    minutes = [minute_of(scene) for scene in LECTURES[name]]
    assert minutes == sorted(set(minutes))
    assert minutes[0] == 0 and minutes[-1] in (49, 50)
    assert "minute 50" in LECTURES[name][-1].notes


@every_lecture
def test_the_manuals_plan_follows_the_notes(name):
    page, scenes = (Path(__file__).parents[2] / "docs/teaching.md").read_text(encoding="utf-8"), LECTURES[name]
    table = page.partition(f"| Part of `{name}` |")[2].partition("\n\n")[0]
    parts = [tuple(map(int, row)) for row in re.findall(r"^\| (\d+)–\d+ \| (\d+)–(\d+) \|", table, re.MULTILINE)]
    assert [number for _, first, last in parts for number in range(first, last + 1)] == [*range(1, len(scenes) + 1)]
    assert [minute for minute, _, _ in parts] == [minute_of(scenes[first - 1]) for _, first, _ in parts]


def test_a_baseline_is_a_figure():
    assert figure_text("baseline.test.answer", snapshot_of("categories")) == "3 of 4"
    assert figure_text("baseline.test.answer", snapshot_of("stack")) == "(none in this run)"
    assert figure_text("percent.baseline.test.answer", snapshot_of("categories")) == "75%"
