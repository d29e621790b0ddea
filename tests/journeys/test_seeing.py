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
    habits.choose_quick_training(person)
    person.press("Ctrl+]")
    person.find("choice", text="Full speed")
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
    person.find("area", value="step")
    # After the start mark and "he".
    person.find("stepper", value=2)
    person.sees_painted("Encode 3 of 4")


def test_pointing_at_a_remainder_names_its_target(person):
    habits.open_experiment(person, "A stack")
    habits.train(person)
    habits.ask(person, "1 0 1")
    person.sees_painted("✓ right")
    # The first remainder lies between the first two turns of the decoder, which runs from right to left.
    *_, (left, y), (right, _) = person.places_of("D")
    person.point_at([(left + right) // 2, y])
    person.until(lambda: "should equal the encoder&#x27;s “1 0”" in person.app.ask("glance")["tooltip"], "its tooltip")


def test_a_second_return_takes_a_refusals_offer(person):
    habits.open_experiment(person, "Translation")
    person.type("he is hungri\n")
    person.sees("Did you mean he is hungry?")
    person.press("Return")
    assert "tiene hambre" in habits.is_answered(person, "he is hungry")
    person.find("field", "Console", text="", has_focus=True)


def test_a_sentence_is_built_by_clicking_words(person):
    habits.open_experiment(person, "Translation")
    person.click("Words", "button")
    for word, draft in (("we", "we "), ("are", "we are "), ("hungry", "we are hungry ")):
        person.click(word, "link")
        person.find("field", "Console", text=draft)
    person.press("Return")
    assert "should be: tenemos hambre" in habits.is_answered(person, "we are hungry")


def test_each_press_asks_another_unseen_sentence(person):
    habits.open_experiment(person, "Translation")
    person.press("F6")
    habits.reaches_epoch(person, 1)
    person.click("Words", "button")
    for _ in range(2):
        before = habits.answer(person)
        person.click("Ask an unseen one", "button")
        person.until(lambda before=before: habits.answer(person) != before, "another answer")
        assert "is unseen" in habits.answer(person)


def test_a_click_on_a_person_asks_the_same_about_them(person):
    habits.open_experiment(person, "Kinship")
    person.type("mA2's mother\n")
    person.sees_painted("Who is the mother of Tom?")
    person.click_painted("Nina")
    person.sees_painted("Who is the mother of Nina?")
    person.sees_painted('"whois motherof fB3"')


def test_one_page_has_the_scores_and_the_curves_and_a_click_enlarges_them(person):
    habits.open_experiment(person, "A stack")
    habits.train(person)
    person.sees("14 of 14 trained")
    habits.show(person, "Results")
    person.sees_painted("14/14")
    person.click_at(person.find("area", value="curves").at)
    person.misses("area", value="scores")
    person.sees_painted("epochs, on a log scale (now 3,000)")
    person.click("‹ All results", "button")
    person.find("area", value="scores")
