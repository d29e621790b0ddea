"""Presenting a view: the full screen, and a clicker that sends PgDown, PgUp and Esc."""

from journeys import habits


def test_a_clicker_steps_through_a_sentence(person):
    habits.open_experiment(person, "A stack")
    habits.ask(person, "1 0 1")
    usual = person.window()
    person.click("View", "menu")
    person.click("Present", "menu")
    habits.starts_presenting(person)
    person.sees_painted("should be 1")  # The whole item, as it was in the window.
    first = "joins “1” to an empty pattern"
    for key, caption in (("PgDown", first), ("PgDown", "adds “0”"), ("PgUp", first)):
        person.press(key)
        person.sees_painted(caption)
    person.press("Esc")
    person.until(lambda: person.window() == usual, "the window as it was")
    habits.is_answered(person, "1 0 1")
