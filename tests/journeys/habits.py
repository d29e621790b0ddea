"""What people often do in raamsim, in a few clicks and keys."""

import re

from raamsim.scenario import catalogue


def open_experiment(person, title):
    person.click(title, "label")
    if title == "A first network":  # Its lesson has not yet shown the console or the epoch.
        return
    if title in [topic["title"] for topic in catalogue.topics() if topic["scenarios"][0] in catalogue.challenges()]:
        person.find("button", "Train", has_focus=True)
        return
    person.find("field", "Console", has_focus=True)
    person.until(lambda: epoch(person) == 0, "an untrained network")


def epoch(person):
    for label in person.things("label"):
        if match := re.match(r"Epoch ([\d,]+)", label.text):
            return int(match[1].replace(",", ""))
    return None


def reaches_epoch(person, number):
    person.until(lambda: epoch(person) == number and not person.things("button", text="Pause"), f"epoch {number}")


def finishes_training(person):
    person.find("button", text="Train more")


def train(person):
    person.press("F5")
    finishes_training(person)


def answer(person):
    """The console's latest answer or refusal."""
    return person.find("label", name="Answer").text


def is_answered(person, text):
    """The line with the answer to just this text."""
    person.until(lambda: re.match(rf"{re.escape(text)} +→", answer(person)), f"an answer to {text!r}")
    return answer(person)


def ask(person, text):
    person.click("Console", "field")
    person.type(f"{text}\n")
    return is_answered(person, text)


def show(person, tab, page=None):
    person.click(kind="tab", text=tab)
    person.find("tab", text=tab, is_chosen=True)
    if page:
        if person.things("button", page):
            person.click(page, "button")
            person.find("button", page, is_chosen=True)
        else:
            person.click("More pictures", "button")
            person.click_first(
                lambda: [entry for entry in pictures(person) if entry.text.startswith(f"{page}\t")], page
            )
            person.until(lambda: not pictures(person), "the menu to close")


def pictures(person):
    """The entries of the open menu More pictures."""
    return [entry for entry in person.things("menu") if "\t" in entry.text]


def choose_quick_training(person):
    person.click("Settings", "button")
    person.choose("Training method", "Modern (fast)")
    person.click("‹ Lesson", "button")


def runs(person):
    return person.things("tab", name="Open runs")[1:]


def has_runs(person, count):
    person.until(lambda: len(runs(person)) == count, f"{count} open runs")


def name_file(person, dialog, path):
    person.until(lambda: person.window()["is_modal"] and person.window()["title"] == dialog, f"the dialog {dialog}")
    person.find("field", has_focus=True)
    person.press("Ctrl+A")
    person.type(f"{path}\n")
    person.until(lambda: dialog not in person.titles(), "the file dialog to close")


def is_written(person, path):
    person.until(path.exists, f"the file {path.name}")
    return path.read_bytes()


def is_presenting(person):
    window = person.window()
    return window["is_full_screen"] and window["size"] == [person.app.desktop.width, person.app.desktop.height]


def starts_presenting(person):
    person.until(lambda: is_presenting(person), "a full screen")


def stops_presenting(person):
    person.until(lambda: not person.window()["is_full_screen"] and len(person.titles()) == 1, "only the main window")


def close_run(person):
    """Without saving."""
    left = len(runs(person)) - 1
    person.press("Ctrl+W")
    person.until(lambda: person.window()["is_modal"] or len(runs(person)) == left, "the run to close")
    if person.window()["is_modal"]:
        person.click("Don't save")
    person.until(lambda: not person.window()["is_modal"] and len(runs(person)) == left, "the run to close")


def tidy_up(person):
    """Back to the gallery, as at the first launch."""
    while len(person.titles()) > 1:
        person.close_window()
    while runs(person):
        if not runs(person)[-1].is_chosen:
            person.click_first(lambda: runs(person)[-1:], "the last run")
            person.until(lambda: runs(person)[-1].is_chosen, "the last run")
        close_run(person)
