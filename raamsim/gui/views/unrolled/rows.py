"""The layout of a sentence: in along the top, round the large tile, and back out along the bottom.

A decoder gives the last word first. As its row runs from right to left, the output still reads in order.
One that gives the first word first starts again from the left.
"""

from PySide6.QtCore import QPointF, QRectF

from raamsim.analysis.unrolling.turns import Label, Pattern, Turn, Unrolling
from raamsim.gui.drawing.painter import RIGHT
from raamsim.gui.views.unrolled.scene import (
    DISC_RADIUS,
    GAP,
    GIVEN,
    NOTE_PITCH,
    WORD_SIZE,
    Answers,
    Disc,
    Note,
    Scene,
    Setting,
    centred,
    letter_of,
    tile_rect,
)

_FLOW_LENGTH, _ERROR_FLOW_LENGTH = 0.75, 1.1
_WORD_DISTANCE = 1.95  # From a disc's centre to its word's.
_WIDEST_WORD, _WIDEST_NOTE = 7.0, 10.0
_WHOLE_SCALE, _LESSER_WHOLE_SCALE = 1.7, 1.35
_KEYS_HEIGHT, _KEY_PITCH = 3.9, 1.65
_ANSWERS_WIDTH, _MOST_ANSWERS = 7.5, 3
_COMPACT_GAP = 2.8  # Between the rows, where there are no keys.
_RETURN_GAP = 4.4  # With room for the way back to the left.
_NAME_WORDS = 3


class RowsLayout:
    """The last turn of the encoder is at the origin."""

    def __init__(self, unrolling: Unrolling, setting: Setting) -> None:
        self.unrolling, self.setting = unrolling, setting
        self.scene = Scene(setting)
        self.whole = unrolling.encoding[-1].whole
        self.tile = tile_rect(self.whole)
        words = [turn.label.text for turn in unrolling.encoding if turn.label] + setting.expected_words
        widest = min(max(map(setting.width_of, words)) * WORD_SIZE, _WIDEST_WORD)
        flow = _ERROR_FLOW_LENGTH if setting.is_learning else _FLOW_LENGTH
        self.pitch = max(self.tile.width() + 2 * (DISC_RADIUS + flow), widest + 0.6)
        self.scale = _LESSER_WHOLE_SCALE if unrolling.net or setting.is_compact else _WHOLE_SCALE
        between = _COMPACT_GAP if setting.is_compact else _KEYS_HEIGHT + 2 * NOTE_PITCH
        if setting.is_forward:
            between = max(between, _RETURN_GAP)
        if unrolling.net:
            between = max(between, self.tile.height() * (self.scale - 1) + 2 * (DISC_RADIUS + _FLOW_LENGTH))
        self.bottom_y = max(self.tile.height(), 2 * DISC_RADIUS) + between
        half_width = self.tile.width() * self.scale / 2
        self.whole_x = DISC_RADIUS + 1.5 * flow + half_width if unrolling.net else max(half_width + 0.3, 2 * flow)

    def lay_out(self) -> Scene:
        unrolling = self.unrolling
        self._encoder()
        start = self.scene.placed[unrolling.start].rect.center()
        if unrolling.net:
            self._net(start.x())
        # The decoder's first turn lies under the encoder's turn that made its pattern.
        first_x = next(disc.centre.x() for disc in self.scene.discs if disc.turns[0].whole is unrolling.start)
        for number, turn in enumerate(unrolling.decoding):
            x = first_x - number * self.pitch
            if self.setting.is_forward:
                x = self.scene.discs[0].centre.x() + number * self.pitch
            self._decoder_turn(turn, QPointF(x, self.bottom_y))
        if not self.setting.is_compact:
            self._explain()
            self._name_rows()
        return self.scene

    def _encoder(self) -> None:
        scene, turns, colour = self.scene, self.unrolling.encoding, self.setting.source_colour
        for number, turn in enumerate(turns):
            x = (number + 1 - len(turns)) * self.pitch
            disc = Disc([turn], QPointF(x, 0), "E", colour)
            scene.discs.append(disc)
            for part in turn.parts:
                if isinstance(part, Label):
                    self._word(part, QPointF(x, -_WORD_DISTANCE), colour, turn.step)
                elif part not in scene.placed:
                    self._tile(part, QPointF(x - self.pitch / 2, 0), colour, GIVEN)
                scene.join(turn, disc, part, is_inward=True)
            if turn.whole is not self.whole:
                self._tile(turn.whole, QPointF(x + self.pitch / 2, 0), colour, turn.step)
                scene.join(turn, disc, turn.whole, is_inward=False)
                continue
            centre = QPointF(self.whole_x, 0 if self.unrolling.net else self.bottom_y / 2)
            scene.place(turn.whole, tile_rect(turn.whole, centre, self.scale), self.setting.ink, turn.step, True)
            scene.join(turn, disc, turn.whole, False, () if self.unrolling.net else (QPointF(self.whole_x, 0),))

    def _net(self, x: float) -> None:
        last = self.unrolling.net[-1]
        [result] = last.parts
        assert isinstance(result, Pattern)
        rect = tile_rect(result, QPointF(x, self.bottom_y), self.scale)
        placed = self.scene.place(result, rect, self.setting.ink, last.step, is_whole=True)
        self.scene.add_notes_under(placed, _WIDEST_NOTE)
        self.scene.add_net(self.unrolling, QPointF(x, self.bottom_y / 2))

    def _decoder_turn(self, turn: Turn, centre: QPointF) -> None:
        scene, colour = self.scene, self.setting.target_colour
        disc = Disc([turn], centre, letter_of(turn, self.unrolling.decoding), colour)
        scene.discs.append(disc)
        given = scene.placed[turn.whole].rect.center()
        corners = [] if given.y() > centre.y() - GAP else [QPointF(given.x(), centre.y())]
        onward = QPointF(self.pitch / 2 if self.setting.is_forward else -self.pitch / 2, 0)
        if self.setting.is_forward and corners:
            y, left = centre.y() - self.tile.height() / 2 - 0.5, centre.x() - 2 * _FLOW_LENGTH
            corners = [QPointF(given.x(), y), QPointF(left, y), QPointF(left, centre.y())]
        elif self.setting.is_forward:
            self._feed_last_word(turn, disc)
        scene.join(turn, disc, turn.whole, True, corners)
        for part in turn.parts:
            if isinstance(part, Pattern):
                self._tile(part, centre + onward, colour, turn.step)
            elif turn.pattern:
                self._word(part, centre + QPointF(0, _WORD_DISTANCE), colour, turn.step)
                scene.add_notes_under(scene.placed[part], _WIDEST_NOTE)
            else:
                self._answers(part, centre, turn.step)
            scene.join(turn, disc, part, is_inward=False)

    def _feed_last_word(self, turn: Turn, disc: Disc) -> None:
        """While it learns, it is fed the right word instead, so nothing is drawn."""
        last = self.scene.discs[-2].turns[0].label
        if last and not self.setting.is_learning:
            below = self.scene.placed[last].rect.top() - GAP
            self.scene.join(turn, disc, last, True, [QPointF(disc.centre.x() - 1, below)])

    def _word(self, label: Label, centre: QPointF, colour: str, step: int) -> None:
        width = min(self.scene.label_width(label), self.pitch - 0.3)
        self.scene.place(label, centred(centre, width, WORD_SIZE), colour, step)

    def _tile(self, pattern: Pattern, centre: QPointF, colour: str, step: int) -> None:
        """Its name stands on the side that faces the other row."""
        scene = self.scene
        placed = scene.place(pattern, tile_rect(pattern, centre), colour, step)
        if pattern is self.unrolling.start or (self.setting.is_forward and centre.y()):
            return
        offset = placed.rect.height() / 2 + GAP + NOTE_PITCH / 2
        beside = centre + QPointF(0, -offset if centre.y() else offset)
        if pattern.notes:
            scene.add_note(
                pattern.notes[0], beside, self.pitch + (2 if centre.y() else 0.6), step, self.setting.wrong_colour
            )
        else:
            words = pattern.name.split()
            name = " ".join(["…", *words[-_NAME_WORDS + 1 :]]) if len(words) > _NAME_WORDS else pattern.name
            scene.add_note(name, beside, self.pitch - 0.2, step)

    def _answers(self, label: Label, disc: QPointF, step: int) -> None:
        """The answer, at the end of the flow, and beside it a bar for each of the strongest."""
        scene = self.scene
        width = min(scene.label_width(label), _WIDEST_WORD)
        centre = disc - QPointF(DISC_RADIUS + 2 * _FLOW_LENGTH + width / 2, 0)
        placed = scene.place(label, centred(centre, width, WORD_SIZE), self.setting.target_colour, step)
        scene.add_notes_under(placed, _WIDEST_NOTE)
        assert label.reading
        height = NOTE_PITCH * (1 + min(len(label.reading.candidates), _MOST_ANSWERS)) * 1.15
        left = disc.x() - DISC_RADIUS - 2 * _FLOW_LENGTH - max(width + 1, self.pitch) - _ANSWERS_WIDTH
        scene.answers.append(Answers(label, QRectF(left, disc.y() - NOTE_PITCH, _ANSWERS_WIDTH, height), step))

    def _name_rows(self) -> None:
        """Each row's name stands before its first word."""
        scene, setting, decoding = self.scene, self.setting, self.unrolling.decoding
        firsts = [("in:", self.unrolling.encoding[0], setting.source_colour)]
        if decoding and decoding[-1].pattern:
            firsts.append(("out:", decoding[0 if setting.is_forward else -1], setting.target_colour))
        for text, turn, colour in firsts:
            assert turn.label
            word = scene.placed[turn.label].rect
            x = word.center().x() - max(self.pitch * 0.6, word.width() / 2 + 1)
            scene.add_note(text, QPointF(x, word.center().y()), self.pitch, GIVEN, colour)

    def _explain(self) -> None:
        """Between the rows: what the large tile is, and what E and D are."""
        scene, setting, unrolling = self.scene, self.setting, self.unrolling
        middle, whole = self.bottom_y / 2, scene.placed[self.whole]
        lines = [f"the whole {setting.source_noun}", scene.size_note(self.whole)]
        right, step = whole.rect.left() - 0.4, whole.step
        if unrolling.net:
            lines = [setting.title_of(unrolling.net[0]), "from one whole pattern to another"]
            right, step = self.whole_x - DISC_RADIUS - 0.4, GIVEN
        width = max(map(scene.note_width, lines))
        for line, text in enumerate(lines):
            rect = QRectF(right - width, middle + (line - 1) * NOTE_PITCH, width, NOTE_PITCH)
            scene.notes.append(Note(text, rect, step, RIGHT, "" if line else setting.ink, not line))
        keys = [
            scene.make_key("E", unrolling.encoding, setting.source_colour),
            scene.make_key("D", unrolling.decoding, setting.target_colour),
        ]
        first_tile = (0.5 - len(unrolling.encoding)) * self.pitch - self.tile.width() / 2
        left = min(first_tile, right - width - 1 - max(key.rect.width() for key in keys))
        for key, y in zip(keys, (middle - _KEY_PITCH / 2, middle + _KEY_PITCH / 2), strict=True):
            key.rect.moveTo(left, y - key.rect.height() / 2)
            scene.keys.append(key)
