"""A lecturer takes a moving figure away, through the Share menu."""

from journeys import habits


def test_the_steps_become_a_web_page_and_the_window_goes_on(person, tmp_path):
    habits.open_experiment(person, "Translation")
    person.click("Share", "button")
    person.press("B")
    person.sees("Other items to choose from")
    person.click("OK", "button")
    habits.name_file(person, "Export", tmp_path / "steps.html")
    assert habits.is_written(person, tmp_path / "steps.html").count(b'class="item"') == 3
    person.sees("Written: steps.html")
    person.press("F6")
    person.until(lambda: habits.epoch(person) == 1, "one epoch of training")
