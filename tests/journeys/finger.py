"""Pressing a key from each place that can have the focus."""

from journeys import habits


class Finger:
    """Presses the key under test, having first gone to the place under test."""

    def __init__(self, person, key, place):
        self.person, self.key, self.place = person, key, place

    def go_to_place(self):
        person = self.person
        if self.place == "console":
            person.click("Console", "field")
            person.find("field", "Console", has_focus=True)
        elif self.place == "table":
            habits.show(person, "Results")
            person.click_first(lambda: result_cells(person), "a result")
            person.find("table", "All results", has_focus=True)

    def press(self):
        self.go_to_place()
        self.person.press(self.key)


def result_cells(person):
    """The current item's comes first, as a click on another would change the item."""
    return sorted(person.things("cell", name="All results"), key=lambda cell: not cell.is_chosen)
