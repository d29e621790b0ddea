"""The controls that say how imported data is read. The rarer ones stay hidden until they are wanted."""

from raamsim.gui.widgets.controls import Choice, Handler, boxed, button, check, row, spin
from raamsim.importing.reading import Kind, Options
from raamsim.limits import MAX_ITEMS

_HEADERS = {"judge by its look": None, "is a header": True, "is an item": False}
_DIRECTIONS = {"as the data allows": None, "one way": True, "both ways": False}
_LABELS = {"judge by its look": None, "is a label: drop it": True, "is a word: keep it": False}
_MOST_COLUMNS = 99


class ImportChoices:
    """The dialog lays out `keep`, `exact`, `more` and `rarer`."""

    def __init__(self, changed: Handler) -> None:
        self.header = Choice("First row", changed, _HEADERS)
        self.direction = Choice("Map", changed, _DIRECTIONS, "One way maps only the first column to the others")
        self.labels = Choice("First word", changed, _LABELS, "The first word in each pair of brackets")
        self.answer = spin("The column that holds the answer", 0, _MOST_COLUMNS, 0, changed)
        self.answer.setSpecialValueText("not chosen")
        self.exact = check("Exactly as typed", "Keep capitals and all punctuation", changed)
        self.limit = spin("Keep at most this many items", 0, MAX_ITEMS, 0, changed)
        self.limit.setSpecialValueText("all")
        self.keep = boxed(row("Keep", self.limit))
        self.repeats = check("Keep repeats", "Keep rows that repeat an earlier sentence", changed)
        self.more = button("More choices", "Say how the data is to be read", self._offer_all, "link")
        # By the field of `Options` that each one sets: its control, and the kinds of data that it applies to.
        self._rarer = {
            "has_header": (boxed(row("First row", self.header)), ["pairs", "sentences", "questions"]),
            "is_one_way": (boxed(row("Map", self.direction)), ["pairs", "trees"]),
            "has_labels": (boxed(row("First word", self.labels)), ["trees"]),
            "answer_column": (boxed(row("Answer column", self.answer)), ["questions"]),
            "keeps_repeats": (self.repeats, ["pairs", "sentences", "trees", "questions"]),
        }
        self.rarer = [control for control, _ in self._rarer.values()]
        self._offered: set[str] = set()
        self._kind: Kind = "pairs"

    def options(self, kind: Kind) -> Options:
        return Options(
            kind,
            limit=self.limit.value() or None,
            has_header=_HEADERS[self.header.currentText()],
            keeps_repeats=self.repeats.isChecked(),
            is_one_way=_DIRECTIONS[self.direction.currentText()],
            is_exact=self.exact.isChecked(),
            has_labels=_LABELS[self.labels.currentText()],
            answer_column=(self.answer.value() or None) if kind == "questions" else None,
        )

    def offer(self, *options: str) -> None:
        """Show these rarer choices from now on, wherever they apply."""
        self._offered.update(options)
        self.suit(self._kind)

    def suit(self, kind: Kind) -> None:
        self._kind = kind
        for option, (control, kinds) in self._rarer.items():
            control.setVisible(option in self._offered and kind in kinds)

    def start_over(self, is_shown: bool) -> None:
        """With none of the rarer choices on offer."""
        self._offered.clear()
        for control in (self.keep, self.exact, self.more):
            control.setVisible(is_shown)

    def _offer_all(self) -> None:
        self.more.hide()
        self.offer(*self._rarer)
