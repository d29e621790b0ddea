"""Seeing how a network works, by stepping through its pictures, pointing at them and clicking them."""

import pytest
from journeys import habits

SPANISH = ["no", "tengo", "hambre"]


def words_out(person):
    """From left to right."""
    placed = [(place, word) for word in SPANISH for place in person.places_of(word)]
    return [word for _, word in sorted(placed)]


@pytest.mark.rest
def test_page_down_takes_the_words_off_last_first(person):
    habits.open_experiment(person, "Translation")
    person.choose("Recipe", "quick")
    person.press("Ctrl+]")
    person.find("label", text="Full speed")
    habits.train(person)
    habits.ask(person, "I am not hungry")
    person.until(lambda: words_out(person) == SPANISH, "the whole translation")
    # The start mark and the four words go in.
    person.press(*["PgDown"] * 5)
    person.sees_painted("adds “hungry”, and the whole sentence")
    person.until(lambda: not words_out(person), "no word out yet")
    for at in (2, 1, 0):
        person.press("PgDown")
        person.sees_painted(f"takes off “{SPANISH[at]}”")
        person.until(lambda at=at: words_out(person) == SPANISH[at:], f"the words {SPANISH[at:]}")
    person.press("PgDown", "PgDown")
    person.sees_painted("✓ right")


def test_a_click_on_an_encoder_opens_that_cycle(person):
    habits.open_experiment(person, "Translation")
    habits.ask(person, "he is old")
    [(x, _)] = person.until(lambda: person.places_of("is"), "the word in the picture")
    person.click_at(min(person.places_of("E"), key=lambda place: abs(place[0] - x)))
    person.find("tab", text="Cycle", is_chosen=True)
    # After the start mark and "he".
    person.find("slider", "Step", value=2)
    person.sees_painted("Encode 3 of 4")


def test_pointing_at_a_remainder_sets_it_beside_its_target(person):
    habits.open_experiment(person, "A stack")
    habits.train(person)
    habits.ask(person, "1 0 1")
    person.sees_painted("✓ right")
    assert "what it should equal" not in person.painted()
    # The first remainder lies between the first two turns of the decoder, which runs from right to left.
    *_, (left, y), (right, _) = person.places_of("D")
    person.point_at([(left + right) // 2, y])
    person.sees_painted("what it should equal")
    person.sees_painted("the encoder's “1 0”")
    person.point_at(person.find("field", "Console").at)
    person.until(lambda: "what it should equal" not in person.painted(), "the comparison to go")


def test_a_refusals_offer_is_one_click_away(person):
    habits.open_experiment(person, "Translation")
    assert "hungri" in habits.ask(person, "he is hungri").partition("→")[2]
    assert habits.offer(person).text == "he is hungry"
    person.click("he is hungry", "link", name="Answers")
    assert "tiene hambre" in habits.is_answered(person, "he is hungry")
    person.find("field", "Console", text="", has_focus=True)


def test_a_sentence_is_built_by_clicking_words(person):
    habits.open_experiment(person, "Translation")
    habits.show(person, "Ask")
    for click, draft in (("we", "we"), ("is", "we is"), ("Take a word back", "we"), ("are", "we are")):
        person.click_painted(click)
        person.sees_painted(f"{draft} …")
    person.click_painted("hungry")
    person.sees_painted("we are hungry …")
    person.click_painted("Ask")
    habits.is_answered(person, "we are hungry")
    person.sees_painted("should be: tenemos hambre")


def test_each_press_asks_another_unseen_sentence(person):
    def asked():
        return habits.answers(person).split("› ")[1:]

    habits.open_experiment(person, "Translation")
    person.press("F6")
    habits.reaches_epoch(person, 1)
    habits.show(person, "Ask")
    for count in (1, 2):
        person.click("An unseen one", "button")
        person.until(lambda count=count: len(asked()) == count, "one more answer")
    first, second = (line.partition("→")[0].strip() for line in asked())
    assert first != second
    assert all("held out" in line for line in asked())
    person.until(lambda: second in person.painted(), f"{second!r} in large type")


def test_a_click_on_a_person_asks_the_same_about_them(person):
    habits.open_experiment(person, "Kinship")
    habits.show(person, "Family")
    habits.ask(person, "mA2's mother")
    person.sees_painted("Who is the mother of mA2?")
    person.click_painted("fB3")
    person.sees_painted("Who is the mother of fB3?")
    person.sees_painted('It heard "whois motherof fB3"')


def test_the_scores_button_unfolds_the_curves_and_scores_and_folds_them(person):
    habits.open_experiment(person, "A stack")
    habits.train(person)
    person.misses("area", value="scores")
    person.click("Scores", "button", is_chosen=False)
    person.find("area", value="curves")
    person.find("area", value="scores")
    person.sees_painted("now: epoch 3,000")
    person.sees_painted("14/14")
    person.click("Scores", "button", is_chosen=True)
    person.find("button", text="Scores", is_chosen=False)
    person.misses("area", value="curves")
    person.misses("area", value="scores")
