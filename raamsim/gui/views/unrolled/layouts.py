"""From an unrolling to a scene: the colours and names that it has in this run, and the layout that suits it."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF

from raamsim.analysis.answers import Answer
from raamsim.analysis.unrolling.captions import glosses, noun_for
from raamsim.analysis.unrolling.turns import Label, Part, Pattern, Turn, Unrolling
from raamsim.data.trees import leaves
from raamsim.gui.documents.document import Document
from raamsim.gui.drawing.painter import CENTRE, RIGHT, FigurePainter
from raamsim.gui.drawing.theme import look
from raamsim.gui.drawing.tiles import tile_shape
from raamsim.gui.views.unrolled.picture import (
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
    camera_for,
    centred,
    letter_of,
    tile_rect,
)
from raamsim.models.registry import narrator_of


def without_runaway(whole: Unrolling, answer: Answer, step: int | None = None) -> Unrolling:
    """Nonsense without end is cut to about the length that it should have, unless `step` lies further on."""
    if not answer.ran_away:
        return whole
    stepped = 0 if step is None else step + 1 - len(whole.encoding) - len(whole.net)
    return replace(whole, decoding=whole.decoding[: max(len(whole.encoding), stepped)])


def lay_out(
    painter: FigurePainter,
    view: QRectF,
    document: Document,
    unrolling: Unrolling,
    answer: Answer,
    is_learning: bool = False,
    is_compact: bool = False,
) -> Scene:
    network, theme = document.network, painter.theme
    narrator, expected = narrator_of(network), answer.expected
    lexicon = document.scenario.lexicons.get(network.spec.lexicon_names.get(unrolling.source, ""))
    setting = Setting(
        width_of=lambda text: painter.width(text, 2, True) / 2 / painter.em,
        source_colour=theme.colour(network.colour(unrolling.source)),
        target_colour=theme.colour(network.colour(unrolling.target)),
        ink=theme.ink,
        wrong_colour=theme.bad,
        strong_shade=look().opposite,
        source_noun=noun_for(network, unrolling.source),
        target_noun=noun_for(network, unrolling.target),
        title_of=lambda turn: narrator.layer_title(turn.layer),
        is_learning=is_learning,
        is_compact=is_compact or is_learning,
        is_forward=network.decodes_forward,
        glosses={} if is_learning else glosses(lexicon),
        aspect=view.width() / view.height(),
        expected_words=network.language(unrolling.target).notation.split(expected[0])
        if expected
        else leaves(answer.structure),
    )
    scene = _scene_for(unrolling, setting)
    if painter.is_slide:
        # Its notes can't be as small as they would like, so they need more room.
        scale = camera_for(scene.bounds, view, painter.em, QPointF()).m11()
        least = painter.width("notes", 0.01) / painter.width("notes") * painter.em / scale
        if least > setting.note_size:
            return _scene_for(unrolling, setting._replace(note_size=least, strong_shade=""))
    return scene


def _scene_for(unrolling: Unrolling, setting: Setting) -> Scene:
    is_tree_in, is_tree_out = setting.source_noun == "tree", setting.target_noun == "tree"
    if is_tree_in or is_tree_out or setting.source_noun == "word":
        return lay_out_trees(unrolling, setting, is_tree_in, is_tree_out)
    return RowsLayout(unrolling, setting).lay_out()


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


_TILE_SCALE, _ROOT_SCALE = 0.75, 1.3
_STEM = 0.62  # Between a disc and its own pattern.
# The drop from a disc to its children, which is greater where they are spread wide.
_LEAST_DROP, _MOST_DROP, _DROP_PER_SPREAD = 0.7, 1.9, 0.3
_LEAST_MARGIN, _MOST_MARGIN = 0.55, 2.0  # Between neighbours.
_NARROWEST_WORD = 1.0
_ROOT_FLOW_LENGTH, _NET_WIDTH = 1.1, 5.4


class _Half:
    """The encoder's tree, or the decoder's. A sentence is drawn as a tree that leans to the left."""

    def __init__(self, scene: Scene, turns: list[Turn], is_encoder: bool, is_tree: bool, margin: float) -> None:
        self.margin = margin
        self.scene, self.turns, self.is_encoder, self.is_tree = scene, turns, is_encoder, is_tree
        self.colour = scene.setting.source_colour if is_encoder else scene.setting.target_colour
        self.root = turns[-1] if is_encoder else turns[0]
        self._turn_of: dict[Part, Turn] = {turn.whole: turn for turn in turns}
        self._offset: dict[Part, float] = {}  # From its parent's middle.
        self.left, self.right = self._measure_children(self.root)

    def lay_out(self, turn: Turn, centre: QPointF) -> Disc:
        scene = self.scene
        disc = Disc([turn], centre, "E" if self.is_encoder else letter_of(turn, self.turns), self.colour)
        scene.discs.append(disc)
        spread = max(abs(self._offset[part]) for part in turn.parts)
        top = centre.y() + DISC_RADIUS + min(max(spread * _DROP_PER_SPREAD, _LEAST_DROP), _MOST_DROP)
        for part in turn.parts:
            below = self._turn_of.get(part)
            step = turn.step
            if self.is_encoder and isinstance(part, Pattern):
                step = below.step if below else GIVEN
            rect = self._rect(part)
            rect.moveTo(centre.x() + self._offset[part] - rect.width() / 2, top)
            placed = scene.place(part, rect, self.colour, step)
            scene.join(turn, disc, part, is_inward=self.is_encoder)
            if below:
                lower = self.lay_out(below, QPointF(rect.center().x(), rect.bottom() + _STEM + DISC_RADIUS))
                scene.join(below, lower, part, is_inward=not self.is_encoder)
                self._note_beside(part, rect)
            else:
                scene.add_notes_under(placed, _WIDEST_WORD)
            if gloss := self._gloss(part):
                scene.add_note(gloss, QPointF(rect.center().x(), rect.bottom() + NOTE_PITCH * 0.4), _WIDEST_WORD, GIVEN)
        return disc

    def _note_beside(self, part: Part, rect: QRectF) -> None:
        if part.notes:
            width = min(self.scene.note_width(part.notes[0]), _WIDEST_WORD)
            centre = QPointF(rect.center().x() + DISC_RADIUS + width / 2, rect.bottom() + GAP + NOTE_PITCH / 2)
            self.scene.add_note(
                part.notes[0], centre, width, self.scene.placed[part].step, self.scene.setting.wrong_colour
            )

    def _gloss(self, part: Part) -> str:
        return self.scene.setting.glosses.get(part.text, "") if self.is_encoder and isinstance(part, Label) else ""

    def _rect(self, part: Part) -> QRectF:
        if isinstance(part, Label):
            return centred(QPointF(), min(self.scene.label_width(part), _WIDEST_WORD), WORD_SIZE)
        rows, _ = tile_shape(len(part.values))
        return tile_rect(part, scale=_TILE_SCALE if rows > 1 else 1)

    def _measure(self, part: Part) -> tuple[float, float]:
        """How far it, and all beneath it, reach to the left and to the right of its middle."""
        gloss = self.scene.note_width(self._gloss(part)) - self.margin
        half = max(self._rect(part).width(), gloss, _NARROWEST_WORD) / 2
        notes = min(max(map(self.scene.note_width, part.notes), default=0), _WIDEST_WORD)
        if part not in self._turn_of:
            return max(half, notes / 2), max(half, notes / 2)
        left, right = self._measure_children(self._turn_of[part])
        return max(left, half), max(right, half, notes + DISC_RADIUS)

    def _measure_children(self, turn: Turn) -> tuple[float, float]:
        """Set them side by side, with their parent midway between the first and the last."""
        parts = turn.parts if self.is_tree else turn.parts[::-1]
        middles, end = [], -self.margin
        for part in parts:
            left, right = self._measure(part)
            middles.append(end + self.margin + left)
            end = middles[-1] + right
        middle = (middles[0] + middles[-1]) / 2
        self._offset |= {part: x - middle for part, x in zip(parts, middles, strict=True)}
        return middle, end - middle


def lay_out_trees(unrolling: Unrolling, setting: Setting, is_tree_in: bool, is_tree_out: bool) -> Scene:
    """Deep trees are spread out, to fill the width of the view."""
    scene = _lay_out(unrolling, setting, is_tree_in, is_tree_out, _LEAST_MARGIN)
    bounds, words = scene.bounds, sum(isinstance(part, Label) for part in scene.placed)
    spare = bounds.height() * setting.aspect * 0.95 - bounds.width()
    if spare > 0:
        margin = min(_LEAST_MARGIN + spare / (words + 2), _MOST_MARGIN)
        scene = _lay_out(unrolling, setting, is_tree_in, is_tree_out, margin)
    if not setting.is_compact:
        _add_keys(scene, unrolling)
    return scene


def _lay_out(unrolling: Unrolling, setting: Setting, is_tree_in: bool, is_tree_out: bool, margin: float) -> Scene:
    """The encoder's root is at the origin. From there to the right: the large tile, any net, and the decoder's root."""
    scene = Scene(setting)
    encoder = _Half(scene, unrolling.encoding, True, is_tree_in, margin)
    decoder = _Half(scene, unrolling.decoding, False, is_tree_out, margin) if unrolling.decoding else None
    whole = encoder.root.whole
    tile = tile_rect(whole, scale=_ROOT_SCALE)
    apart = encoder.right + 2 * margin + (decoder.left if decoder else 0)  # From one root to the other.
    root = encoder.lay_out(encoder.root, QPointF())
    title = f"the whole {setting.source_noun}"
    if unrolling.net:
        # The two large tiles stand higher than the roots, clear of the branches.
        y, x = -max(tile.height() / 2, 2 * DISC_RADIUS), _ROOT_FLOW_LENGTH + tile.width() / 2
        apart = max(apart, 2 * x + tile.width() + _NET_WIDTH)
        [result] = unrolling.net[-1].parts
        assert isinstance(result, Pattern)
        _place_whole(scene, whole, QPointF(x, y), encoder.root.step, title)
        scene.join(encoder.root, root, whole, False, (QPointF(0, y),))
        _place_whole(scene, result, QPointF(apart - x, y), unrolling.net[-1].step, f"a new {setting.target_noun}")
        scene.add_net(unrolling, QPointF(apart / 2, y))
        for line, word in enumerate(setting.title_of(unrolling.net[0]).split()):
            scene.add_note(word, QPointF(apart / 2, y + 1 + line * NOTE_PITCH), _NET_WIDTH, GIVEN, setting.ink)
        first, corners = QPointF(apart, 0), [QPointF(apart, y)]
    else:
        apart = max(apart, tile.width() + 2 * (DISC_RADIUS + _ROOT_FLOW_LENGTH))
        _place_whole(scene, whole, QPointF(apart / 2, 0), encoder.root.step, title)
        scene.join(encoder.root, root, whole, is_inward=False)
        # While learning, the decoder may be given a subtree's pattern.
        first, corners = QPointF(apart, scene.placed[unrolling.start].rect.center().y()), []
    if decoder:
        scene.join(decoder.root, decoder.lay_out(decoder.root, first), decoder.root.whole, True, corners)
    return scene


def _place_whole(scene: Scene, pattern: Pattern, middle: QPointF, step: int, title: str) -> None:
    rect, x = tile_rect(pattern, middle, _ROOT_SCALE), middle.x()
    scene.place(pattern, rect, scene.setting.ink, step, is_whole=True)
    if pattern.notes:
        above = QPointF(x, rect.top() - 2 * GAP - NOTE_PITCH / 2)
        scene.add_note(pattern.notes[0], above, _WIDEST_WORD, step, scene.setting.wrong_colour)
        return
    for line, text in enumerate((title, scene.size_note(pattern))):
        centre = QPointF(x, rect.top() - 2 * GAP - (1.5 - line) * NOTE_PITCH)
        box = centred(centre, scene.note_width(text), NOTE_PITCH)
        scene.notes.append(Note(text, box, step, CENTRE, "" if line else scene.setting.ink, not line))


def _add_keys(scene: Scene, unrolling: Unrolling) -> None:
    """In the top corners, if the view is wide enough for that, and otherwise beneath the trees."""
    first = scene.make_key("E", unrolling.encoding, scene.setting.source_colour)
    second = scene.make_key("D", unrolling.decoding, scene.setting.target_colour)
    bounds, titles = scene.bounds, [note.rect for note in scene.notes if note.rect.bottom() < 0 and note.step != GIVEN]
    left = min(bounds.left(), min(title.left() for title in titles) - 1 - first.rect.width())
    right = max(bounds.right(), max(title.right() for title in titles) + 1 + second.rect.width())
    first.rect.moveBottomLeft(QPointF(left, -DISC_RADIUS - 3 * GAP))
    second.rect.moveBottomRight(QPointF(right, -DISC_RADIUS - 3 * GAP))
    height_if_beneath = bounds.height() + first.rect.height()
    if (first.rect | second.rect | bounds).width() > max(bounds.width(), height_if_beneath * scene.setting.aspect):
        # If they are wider than the trees, they overhang equally at each side.
        overhang = max(first.rect.width() + 1 + second.rect.width() - bounds.width(), 0) / 2
        first.rect.moveTo(bounds.left() - overhang, bounds.bottom() + 2 * GAP)
        second.rect.moveTopRight(QPointF(bounds.right() + overhang, first.rect.top()))
    scene.keys += [first, second]
