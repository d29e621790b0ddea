"""Small widgets, each made with its tooltip and its accessible name. Text always stays text."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEventLoop, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSlider,
    QSpinBox,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from raamsim.gui.drawing.painter import tip_text
from raamsim.gui.drawing.theme import icon, look


class Stretched(NamedTuple):
    """A member of a row or a column that takes the spare room. Several divide it by their `share`."""

    member: QWidget | QLayout
    share: int = 1


Handler = Callable[[], object]
Member = QWidget | QLayout | Stretched | str | None


def no_mnemonic(text: str) -> str:
    return text.replace("&", "&&")


def describe(widget: QWidget, name: str, tip: str = "") -> None:
    widget.setAccessibleName(name)
    widget.setToolTip(tip_text(tip or name))


def label(text: str = "", tone: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("tone", tone)
    widget.setWordWrap(wrap)
    return widget


def set_tone(widget: QLabel, text: str, tone: str) -> None:
    widget.setText(text)
    widget.setProperty("tone", tone)
    widget.style().polish(widget)


def button(text: str, tip: str, on_click: Handler, style: str = "") -> QPushButton:
    """Return a button. `style` may name one of the style sheet's looks, such as "primary", "quiet" or "link"."""
    widget = QPushButton(no_mnemonic(text))
    describe(widget, text, tip)
    widget.setAutoDefault(False)
    if style:
        widget.setProperty(style, True)
        widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.clicked.connect(lambda: _after_typing(on_click))
    return widget


class IconButton(QToolButton):
    """Its picture follows the theme."""

    def __init__(self, picture: str, tip: str, on_click: Handler) -> None:
        super().__init__()
        describe(self, tip)
        self.show_picture(picture)
        self.clicked.connect(lambda: _after_typing(on_click))
        look().changed.connect(self.show_picture)

    def show_picture(self, picture: str = "") -> None:
        self._picture: str = picture or self._picture
        self.setIcon(icon(self._picture))


class Option(NamedTuple):
    """An entry of a list. Lessons name it by its key, which must never change. Its label may be reworded."""

    key: str
    label: str


class Choice(QComboBox):
    """`on_choice` is called when the user chooses, never when the program does. A plain string is its own key."""

    def __init__(self, name: str, on_choice: Handler, options: Iterable[Option | str] = (), tip: str = "") -> None:
        super().__init__()
        describe(self, name, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.offer(options)
        self.activated.connect(lambda _: on_choice())

    @property
    def chosen(self) -> Option:
        return Option(self.currentData() or "", self.currentText())

    @property
    def offered(self) -> list[str]:
        """The options' keys."""
        return [self.itemData(at) for at in range(self.count())]

    def offer(self, options: Iterable[Option | str], preferred: str = "") -> None:
        """The present choice stays, if it is still on offer."""
        kept = self.currentText()
        self.clear()
        for option in options:
            if isinstance(option, Option):
                self.addItem(option.label, option.key)
            else:
                self.addItem(option, str(option))
        wanted = kept if self.findText(kept) >= 0 else preferred
        self.setCurrentIndex(max(0, self.findText(wanted)))
        self.setMinimumWidth(min(self.sizeHint().width(), self.fontMetrics().height() * 3 + 28))

    def allow(self, at: int, is_allowed: bool, tip: str) -> None:
        """Grey an option, or not.

        Not through `model().item()`: PySide 6.9 misses its deletion, and then takes other things for it.
        """
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable if is_allowed else Qt.ItemFlag.NoItemFlags
        self.setItemData(at, flags.value, Qt.ItemDataRole.UserRole - 1)  # Where Qt keeps an option's flags.
        self.setItemData(at, tip, Qt.ItemDataRole.ToolTipRole)

    def pick(self, text: str) -> None:
        """Choose by label, as the user would."""
        self._pick_at(self.findText(text))

    def pick_key(self, key: str) -> None:
        self._pick_at(self.findData(key))

    def _pick_at(self, at: int) -> None:
        if at >= 0:
            self.setCurrentIndex(at)
            self.activated.emit(at)


def options_of(panel: QWidget) -> list[str]:
    """The keys of what is chosen in its lists."""
    return [box.chosen.key for box in panel.findChildren(Choice) if box.count()]


def pick_options(panel: QWidget, keys: Iterable[str]) -> list[str]:
    """Each key is picked in the first list, not yet used, that offers it. Returns those that none offers."""
    unused, unknown = list(panel.findChildren(Choice)), []
    for key in keys:
        box = next((box for box in unused if key in box.offered), None)
        if box is None:
            unknown.append(key)
        else:
            unused.remove(box)
            box.pick_key(key)
    return unknown


def check(text: str, tip: str, on_change: Handler, is_on: bool = False) -> QCheckBox:
    box = QCheckBox(no_mnemonic(text))
    describe(box, text, tip)
    box.setChecked(is_on)
    box.clicked.connect(lambda: on_change())
    return box


def spin(name: str, low: int, high: int, value: int, on_change: Handler = lambda: None, lowest: str = "") -> QSpinBox:
    """Return a box for a whole number. It shows the word `lowest`, if there is one, in place of `low`."""
    box = QSpinBox(minimum=low, maximum=high)
    box.setKeyboardTracking(False)
    box.setSpecialValueText(lowest)
    describe(box, name)
    box.setValue(value)
    box.valueChanged.connect(lambda _: on_change())
    return box


def slider(name: str, high: int, on_change: Handler) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    describe(widget, name)
    widget.setRange(0, high)
    widget.setPageStep(max(1, high // 10))
    widget.valueChanged.connect(lambda _: on_change())
    return widget


def set_quietly(control: QSlider | QSpinBox, value: int, high: int | None = None) -> None:
    """Without calling the control's handler."""
    with QSignalBlocker(control):
        if high is not None:
            control.setMaximum(high)
        control.setValue(value)


def row(*members: Member, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """A string is a label, and None a stretch."""
    return _filled(QHBoxLayout(), members, margin, spacing)


def column(*members: Member, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), members, margin, spacing)


def boxed(layout: QLayout, name: str = "") -> QWidget:
    """Return a widget that holds a layout. The style sheet may know it by its `name`."""
    box = QWidget()
    box.setObjectName(name)
    box.setLayout(layout)
    return box


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def _after_typing(on_click: Handler) -> None:
    """Not every button takes the focus, which is what would otherwise end the typing."""
    if finish_typing():
        on_click()


def _filled(layout: QBoxLayout, members: Sequence[Member], margin: int, spacing: int) -> QBoxLayout:
    pixels = look().pixels(margin)
    layout.setContentsMargins(pixels, pixels, pixels, pixels)
    layout.setSpacing(look().pixels(spacing))
    for entry in members:
        member, share = entry if isinstance(entry, Stretched) else (entry, 0)
        if member is None:
            layout.addStretch(1)
        elif isinstance(member, QLayout):
            layout.addLayout(member, share)
        else:
            layout.addWidget(label(member) if isinstance(member, str) else member, share)
    return layout


class TakesTyping:
    """A panel whose text fields change the document only once they are entered."""

    def enter(self, field: QLineEdit) -> bool:
        """Do what Return would. False if the text was not taken."""
        raise NotImplementedError


def finish_typing() -> bool:
    """False if what was typed was not taken: the user has seen why, and the command should not go on."""
    field = QApplication.focusWidget()
    if isinstance(field, QSpinBox | QDoubleSpinBox):
        return _enter_number(field)
    if isinstance(field, QLineEdit):
        panel = field.parentWidget()
        while panel:
            if isinstance(panel, TakesTyping):
                return panel.enter(field)
            panel = panel.parentWidget()
    return True


def apply_entered() -> None:
    """A control puts its edit off until the event loop's next turn. Take that turn now."""
    QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)


def _enter_number(box: QSpinBox | QDoubleSpinBox) -> bool:
    if not box.lineEdit().isModified():
        return True
    is_in_range = box.hasAcceptableInput()
    box.interpretText()
    box.lineEdit().setModified(False)
    if not is_in_range:
        hint = f"This should be a number from {box.minimum():g} to {box.maximum():g}."
        QToolTip.showText(box.mapToGlobal(box.rect().bottomLeft()), hint, box)
        return False
    typed = box.value()
    apply_entered()
    # A change that was refused or cancelled puts the old value back.
    return box.value() == typed
