"""A lecture: the full screen, and a clicker that sends PgDown, PgUp and Esc."""

from journeys import habits


def test_a_clicker_steps_through_a_sentence(person):
    habits.open_experiment(person, "A stack")
    usual = person.window()
    person.click("View", "menu")
    person.click("Present", "menu")
    habits.starts_presenting(person)
    assert person.window()["text_size"] > usual["text_size"]
    person.type("1 0 1\n")
    habits.is_answered(person, "1 0 1")
    for key, step in (("PgDown", 0), ("PgDown", 1), ("PgDown", 2), ("PgUp", 1)):
        person.press(key)
        person.find("stepper", value=step)
        person.sees(f"Step {step + 1} of ")
    person.press("Esc")
    person.until(lambda: person.window() == usual, "the window as it was")


def test_the_results_filter_and_the_answer_are_kept(person):
    habits.open_experiment(person, "A stack")
    habits.ask(person, "0 1 1")
    habits.show(person, "Results")
    person.choose("Verdict", "wrong")
    habits.present(person)
    person.find("choice", "Verdict", text="wrong")
    habits.is_answered(person, "0 1 1")
    habits.ask(person, "1 1")
    person.press("Esc")
    habits.stops_presenting(person)
    person.find("choice", "Verdict", text="wrong")
    habits.is_answered(person, "1 1")


def test_presenting_cannot_be_started_twice(person):
    habits.open_experiment(person, "A stack")
    usual = person.window()
    person.press("F11", "F11", "F11")
    person.type("1 0\n")
    habits.is_answered(person, "1 0")
    habits.starts_presenting(person)
    person.press("Esc")
    habits.stops_presenting(person)
    person.until(lambda: person.window() == usual, "the window as it was")


def test_the_lecturer_goes_from_run_to_run_without_showing_the_gallery(person):
    habits.open_experiment(person, "A stack")
    person.click("Experiments", "tab")
    habits.open_experiment(person, "Parse trees")
    second = person.window()["title"]
    habits.present(person)
    for title in ("A stack", second):
        person.press("Ctrl+J")
        person.sees_window(title)
        assert habits.is_presenting(person)
    person.press("Esc")
    habits.stops_presenting(person)
