"""Someone at the screen, with a mouse and a keyboard, who waits for what they expect to see."""

import re
from dataclasses import dataclass

from journeys.desktop import wait_for

__tracebackhide__ = True
_X_NAMES = {
    "PgDown": "Next",
    "PgUp": "Prior",
    "Esc": "Escape",
    "Space": "space",
    "Backspace": "BackSpace",
    ",": "comma",
    ".": "period",
    "[": "bracketleft",
    "]": "bracketright",
    "+": "plus",
    "=": "equal",
    "-": "minus",
}
_CLICKABLE = "button", "tab", "menu", "link", "field", "choice", "cell", "label"


@dataclass
class Thing:
    """`name` is the accessible name. `value` is a slider's value, a link's address or a cell's row and column."""

    kind: str
    text: str
    name: str
    at: list[int]
    is_enabled: bool
    has_focus: bool
    is_in_sight: bool
    wheel: list[int] | None
    is_chosen: bool = False
    value: object = None

    def is_called(self, words):
        """A number before the words, or a key or a mark after them, doesn't count."""
        pattern = rf"(\d+ +)?{re.escape(words)}(…| •| \(.*\))?"
        return any(re.fullmatch(pattern, text) for text in (self.text, self.name))


def x_name(keys):
    """From the keys page's spelling, such as Ctrl+Shift+S, to xdotool's."""
    *modifiers, key = re.split(r"\+(?=.)", keys)
    key = _X_NAMES.get(key, key.lower() if len(key) == 1 else key)
    return "+".join([*(modifier.lower() for modifier in modifiers), key])


class Person:
    """Sees the front window and any open menu, and the titles of the other windows."""

    def __init__(self, app):
        self.app = app
        self._xdotool = app.desktop.xdotool

    # Eyes

    def _observe(self, question):
        def with_a_window_in_front():
            screen = self.app.ask(question)
            assert not screen["faults"], f"raamsim reports a fault:\n{screen['faults'][0]}"
            return screen if screen["front"] else None

        return wait_for(with_a_window_in_front, lambda: "No window has the keyboard.")

    def glance(self):
        return self._observe("glance")

    def window(self):
        return self.glance()["front"]

    def titles(self):
        return self.glance()["titles"]

    def things(self, kind=None, called=None, **wanted):
        things = [Thing(**thing) for thing in self._observe("look")["things"] if kind in (None, thing["kind"])]
        things = [thing for thing in things if called is None or thing.is_called(called)]
        return [thing for thing in things if all(getattr(thing, key) == value for key, value in wanted.items())]

    def text(self):
        return "\n".join(thing.text for thing in self.things() if thing.text)

    def painted(self):
        """The text in pictures."""
        return [text for text, _ in self.app.ask("painted")]

    def places_of(self, words):
        """Where just these words are painted, from left to right."""
        return sorted(place for text, place in self.app.ask("painted") if text == words)

    def layout_problems(self):
        """Once the window has stopped changing."""
        problems = self.app.ask("problems")
        while problems and problems != (later := self.app.ask("problems")):
            problems = later
        return problems

    def clipboard(self):
        return self.app.ask("clipboard")

    def until(self, condition, expectation):
        return wait_for(condition, lambda: f"Expected {expectation}.\nWindows: {self.titles()}\n{self._summary()}")

    def find(self, kind=None, called=None, **wanted):
        return self.until(lambda: self.things(kind, called, **wanted), f"a {kind} {called or ''} {wanted}")[0]

    def misses(self, kind=None, called=None, **wanted):
        self.until(lambda: not self.things(kind, called, **wanted), f"no {kind} {called or ''} {wanted}")

    def sees(self, words):
        self.until(lambda: words in self.text(), f"to see {words!r}")

    def sees_painted(self, words):
        self.until(lambda: any(words in text for text in self.painted()), f"to see {words!r} in a picture")

    def sees_window(self, title):
        self.until(lambda: title in self.window()["title"], f"the window {title!r} in front")

    # Hands

    def press(self, *keys):
        self.glance()
        self._xdotool("key", "--delay", 0, *map(x_name, keys))

    def type(self, text):
        self.glance()
        for line in text.splitlines(keepends=True):
            self._xdotool("type", "--delay", 2, "--", line.removesuffix("\n"))
            if line.endswith("\n"):
                self._xdotool("key", "--delay", 0, "Return")

    def click(self, called=None, kind=None, **wanted):
        def candidates():
            things = self.things(kind, called, is_enabled=True, **wanted)
            if kind:
                return things
            return [thing for likely in _CLICKABLE for thing in things if thing.kind == likely]

        self.click_first(candidates, f"{called or kind} {wanted}")

    def click_first(self, candidates, description):
        """Scrolls to it if need be, and waits until it holds still."""
        last_place = None

        def place():
            nonlocal last_place
            things = candidates()
            if things and things[0].wheel:
                x, y, button = things[0].wheel
                self._xdotool("mousemove", x, y, "click", "--delay", 0, button)
                things = []
            things = [thing for thing in things[:1] if thing.is_in_sight]
            before, last_place = last_place, things[0].at if things else None
            return last_place if last_place == before else None

        self._xdotool("mousemove", *self.until(place, f"to click {description}"), "click", "--delay", 0, 1)

    def point_at(self, place):
        self._xdotool("mousemove", *place)

    def click_at(self, place):
        self._xdotool("mousemove", *place, "click", "--delay", 0, 1)

    def click_painted(self, words):
        """The lowest in the picture, as words to click lie beneath those that they make."""
        places = self.until(lambda: self.places_of(words), f"to click {words!r} in a picture")
        self.click_at(max(places, key=lambda place: place[1]))

    def choose(self, name, option):
        """From a drop-down list, with its arrow keys: the list ignores a click made just after it opens."""
        self.click(name, "choice")
        target = self.find("cell", text=option, name="")
        now = self.find("cell", is_chosen=True, name="")
        distance = target.value[0] - now.value[0]
        self.press(*["Down" if distance > 0 else "Up"] * abs(distance), "Return")
        self.find("choice", name, text=option)

    def drag_right(self, start, is_far_enough, expectation):
        """A little at a time, watching: plots ignore a move that comes too soon after another."""
        x, y = start
        self._xdotool("mousemove", x, y, "mousedown", 1)

        def move_on():
            nonlocal x
            x = min(x + 8, start[0] + 200)
            self._xdotool("mousemove", x, y)
            return is_far_enough()

        try:
            self.until(move_on, expectation)
        finally:
            self._xdotool("mouseup", 1)

    def close_window(self):
        """Through the window manager."""
        closing = self.window()["id"]
        self.press("Alt+F4")
        self.until(lambda: self.window()["id"] != closing, "the window to close")

    def resize_window(self, width, height):
        self.press("Alt+F5")
        self.until(lambda: not self.window()["is_maximised"], "a window that isn't maximised")
        window = self.window()["id"]
        self._xdotool("windowmove", window, 0, 0, "windowsize", window, width, height)
        self.until(lambda: self.window()["size"] == [width, height], f"a window of {width}x{height}")

    def _summary(self):
        lines = []
        for thing in self.things():
            if thing.kind not in ("cell", "area", "tab", "menu") or thing.is_chosen:
                marks = [mark for mark in ("has_focus", "is_chosen") if getattr(thing, mark)]
                lines.append(f"{thing.kind} {thing.name!r}: {thing.text[-200:]!r} {thing.value} {' '.join(marks)}")
        return "\n".join([*lines, f"painted: {self.painted()[:80]}"])
