"""For each row of a control's own keys, a check that presses them all."""

from journeys import habits

CONTROL_CHECKS = {}


def control(row):
    def register(check):
        CONTROL_CHECKS[row] = check
        return check

    return register


def focus_view(person, title):
    """The Steps tab and the Network tab open at the page that they last showed."""
    in_steps = title in ("All steps", "One step")
    if not in_steps:
        habits.show(person, "Network", title)
    person.press("Ctrl+1" if in_steps else "Ctrl+2")
    if title == "One step":
        person.press("Return")
    person.find("area", title, has_focus=True)


@control("Left, Right, Home, End, Space")
def stepper(person):
    def moves_to_the_end():
        for key, step in (("Home", 0), ("Right", 1), ("Right", 2), ("Left", 1), ("Home", 0)):
            person.press(key)
            person.find("stepper", value=step)
        person.press("End")
        person.until(lambda: person.find("stepper").value > 2, "a late step")
        return person.find("stepper").value

    focus_view(person, "One step")
    count = moves_to_the_end() + 1
    person.sees_painted("Decode ")
    person.press("Space")
    person.until(lambda: person.find("stepper").value < count - 1, "the steps to play from the start")
    person.click("Zoom out", "button")
    focus_view(person, "All steps")
    assert moves_to_the_end() == count, "The whole picture comes after the last step."
    person.press("Space")
    person.find("stepper", value=0)
    person.until(lambda: 0 < person.find("stepper").value < count, "the steps to play")


@control("Return")
def open_cycle(person):
    focus_view(person, "All steps")
    person.press("Right", "Right")
    person.sees("Step 2 of ")
    person.press("Return")
    person.find("area", "One step", has_focus=True)
    person.sees_painted(" 2 of ")


@control("U, Shift+U, Esc")
def diagram(person):
    focus_view(person, "Network")
    plain = person.painted()

    def after(key, condition):
        person.press(key)
        person.until(lambda: condition(person.painted()), f"{key} to change the chosen unit")
        return person.painted()

    first = after("U", lambda texts: texts != plain)
    after("U", lambda texts: texts not in (plain, first))
    after("Shift+U", lambda texts: texts == first)
    after("Esc", lambda texts: texts == plain)


@control("Arrows")
def arrows(person):
    def there_and_back(there, back):
        before = person.painted()
        person.press(there)
        person.until(lambda: person.painted() != before, f"{there} to change the picture")
        moved = person.painted()
        person.press(back)
        person.until(lambda: person.painted() != moved, f"{back} to change the picture")

    focus_view(person, "Damage")
    for key, unit in (("Right", 2), ("Left", 1)):
        person.press(key)
        person.sees(f"Lesion unit {unit}")
    there_and_back("Up", "Down")


@control("Tab, Up, Down, Return")
def console_keys(person):
    habits.ask(person, "0 1")
    habits.ask(person, "1 1")
    for key, line in (("Up", "1 1"), ("Up", "0 1"), ("Down", "1 1"), ("Tab", "1 1 ")):
        person.press(key)
        person.find("field", "Console", text=line)
    person.type("0\n")
    habits.is_answered(person, "1 1 0")
    person.find("field", "Console", text="")


@control("Space, Delete, Backspace, Ctrl+C, Ctrl+V")
def editor(person):
    habits.show(person, "Data", "Word codes")
    person.click(kind="cell", value=[1, 1])
    person.press("Right", "Ctrl+C")
    person.until(lambda: person.clipboard()["text"].strip() == "1", "the bit on the clipboard")
    for key, bit in (("Space", "0"), ("Space", "1"), ("Delete", "0"), ("Ctrl+V", "1"), ("Backspace", "0")):
        person.press(key)
        person.find("cell", value=[1, 2], text=bit)


@control("Tab, Return")
def lesson_link(person):
    person.press("Alt+Right", "Alt+Left")
    person.find("page", "Lesson", has_focus=True)
    for link in person.things("link", name="Lesson"):
        person.press("Tab")
        person.find("link", text=link.text, is_chosen=True)
        if link.value.startswith("open:"):
            break
    person.press("Return")
    habits.has_runs(person, 2)
