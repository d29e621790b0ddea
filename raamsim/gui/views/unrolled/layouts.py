"""The two usual layouts of the unrolled picture: sentences in two rows, and trees side by side."""

from PySide6.QtCore import QPointF, QRectF

from raamsim.data.trees import leaves
from raamsim.gui.drawing.marks import tile_shape
from raamsim.gui.drawing.painter import CENTRE, RIGHT
from raamsim.gui.views.unrolled.picture import DISC_RADIUS, GAP, NOTE_PITCH, WIDEST_WORD, Disc, Picture, tile_rect
from raamsim.models.common.trace import Label, Part, Pattern, Step
from raamsim.models.registry import narrator_of

_FLOW_LENGTH, _ERROR_FLOW_LENGTH = 0.75, 1.1
_WIDEST_NOTE = 10.0


def lay_out(picture: Picture) -> None:
    """Fill a picture with the layout that suits its trace. A network that reads only one word is drawn as a tree."""
    trace = picture.trace
    is_one_word = [len(step.inputs) for step in trace.encoding] == [1]
    if is_one_word or any(picture.network.language(column).is_tree for column in (trace.source, trace.target)):
        _lay_out_trees(picture)
    else:
        _Rows(picture).lay_out()


def _whole_title(picture: Picture) -> str:
    return f"the whole {narrator_of(picture.network).noun(picture.trace.source)}"


def _add_net(picture: Picture, centre: QPointF) -> None:
    """Add one disc for the transformation net, however many layers it has. Its input and result are placed."""
    first, *later = net = picture.trace.net
    disc = picture.add_disc(first, centre, picture.theme.ink)
    disc.steps.extend(later)
    picture.join(first, disc, first.whole)
    picture.join(net[-1], disc, net[-1].outputs[0])


# Sentences.

_WORD_DISTANCE = 1.95  # From a disc's centre to its word's.
_WHOLE_SCALE, _LESSER_WHOLE_SCALE = 1.7, 1.35
_KEYS_HEIGHT, _KEY_PITCH = 3.9, 1.65
_COMPACT_GAP = 2.8  # Between the rows, where there are no keys.
_RETURN_GAP = 4.4  # With room for the way back to the left.
_NAME_WORDS = 3


class _Rows:
    """Puts the encoder's steps in one row, with the last at the origin, and the decoder's in a row beneath."""

    def __init__(self, picture: Picture) -> None:
        self.picture, self.trace = picture, picture.trace
        trace = picture.trace
        self.whole = trace.encoding[-1].whole
        self.tile = tile_rect(self.whole)
        # A decoder that is fed words gives the first word first, so its row runs from left to right.
        self.is_forward = any(isinstance(part, Label) for step in trace.decoding for part in step.inputs)
        # Making room for the expected words keeps the picture still while wrong ones come and go.
        words = [step.label.text for step in trace.encoding if step.label] + leaves(trace.expected)
        widest = min(max(map(picture.text_width, words)), WIDEST_WORD)
        flow = _ERROR_FLOW_LENGTH if picture.correction else _FLOW_LENGTH
        self.pitch = max(self.tile.width() + 2 * (DISC_RADIUS + flow), widest + 0.6)
        self.scale = _LESSER_WHOLE_SCALE if trace.net or picture.is_compact else _WHOLE_SCALE
        between = _COMPACT_GAP if picture.is_compact else _KEYS_HEIGHT + 2 * NOTE_PITCH * (not picture.is_on_slide)
        if self.is_forward:
            between = max(between, _RETURN_GAP)
        if trace.net:
            between = max(between, self.tile.height() * (self.scale - 1) + 2 * (DISC_RADIUS + _FLOW_LENGTH))
        self.bottom_y = max(self.tile.height(), 2 * DISC_RADIUS) + between
        half_width = self.tile.width() * self.scale / 2
        self.whole_x = DISC_RADIUS + 1.5 * flow + half_width if trace.net else max(half_width + 0.3, 2 * flow)

    def lay_out(self) -> None:
        picture, trace = self.picture, self.trace
        for number, step in enumerate(trace.encoding, 1):
            self._encoder_step(step, (number - len(trace.encoding)) * self.pitch)
        if trace.net:
            x, last = picture.placed[trace.start].rect.center().x(), trace.net[-1]
            assert last.pattern
            rect = tile_rect(last.pattern, QPointF(x, self.bottom_y), self.scale)
            picture.place(last.pattern, rect, picture.theme.ink, last, is_whole=True)
            picture.add_notes_on(last.pattern, _WIDEST_NOTE)
            _add_net(picture, QPointF(x, self.bottom_y / 2))
        # A row that runs backward starts under the step that made its pattern.
        assert trace.start.maker
        first_x = picture.centre_of(trace.encoding[0] if self.is_forward else trace.start.maker).x()
        pitch = self.pitch if self.is_forward else -self.pitch
        for number, step in enumerate(trace.decoding):
            self._decoder_step(step, QPointF(first_x + number * pitch, self.bottom_y), pitch)
        if not picture.is_compact:
            self._explain()
            self._name_rows()

    def _encoder_step(self, step: Step, x: float) -> None:
        picture, colour, has_net = self.picture, self.picture.source_colour, bool(self.trace.net)
        disc = picture.add_disc(step, QPointF(x, 0), colour)
        for part in step.inputs:
            if isinstance(part, Label):
                self._word(part, QPointF(x, -_WORD_DISTANCE), colour, step, self.pitch - 0.3)
            elif part not in picture.placed:
                self._tile(part, QPointF(x - self.pitch / 2, 0), colour)
            picture.join(step, disc, part)
        if step.whole is self.whole:
            rect = tile_rect(step.whole, QPointF(self.whole_x, 0 if has_net else self.bottom_y / 2), self.scale)
            picture.place(step.whole, rect, picture.theme.ink, step, is_whole=True)
            picture.join(step, disc, step.whole, [] if has_net else [QPointF(self.whole_x, 0)])
        else:
            self._tile(step.whole, QPointF(x + self.pitch / 2, 0), colour)
            picture.join(step, disc, step.whole)

    def _decoder_step(self, step: Step, centre: QPointF, pitch: float) -> None:
        picture, colour = self.picture, self.picture.target_colour
        disc = picture.add_disc(step, centre, colour)
        for fed in step.inputs:
            # While it learns, a decoder is fed the right word instead of its own. That word is not in the picture.
            if isinstance(fed, Label) and fed in picture.placed:
                picture.join(step, disc, fed, [QPointF(centre.x() - 1, picture.placed[fed].rect.top() - GAP)])
        given = picture.placed[step.whole].rect.center()
        corners = [] if given.y() > centre.y() - GAP else [QPointF(given.x(), centre.y())]
        if self.is_forward and corners:
            y, left = centre.y() - self.tile.height() / 2 - 0.5, centre.x() - 2 * _FLOW_LENGTH
            corners = [QPointF(given.x(), y), QPointF(left, y), QPointF(left, centre.y())]
        picture.join(step, disc, step.whole, corners)
        for part in step.outputs:
            if isinstance(part, Pattern):
                self._tile(part, centre + QPointF(pitch / 2, 0), colour)
            elif step.pattern:
                self._word(part, centre + QPointF(0, _WORD_DISTANCE), colour, step, self.pitch - 0.3)
            else:  # A lone answer stands to the left of its disc.
                away = DISC_RADIUS + 2 * _FLOW_LENGTH + picture.word_rect(part).width() / 2
                self._word(part, centre - QPointF(away, 0), colour, step, WIDEST_WORD)
            picture.join(step, disc, part)

    def _word(self, label: Label, centre: QPointF, colour: str, step: Step, widest: float) -> None:
        self.picture.place_word(label, centre, colour, step, widest)
        self.picture.add_notes_on(label, _WIDEST_NOTE)

    def _tile(self, pattern: Pattern, centre: QPointF, colour: str) -> None:
        """Place a tile, with its name on the side that faces the other row."""
        picture, rect, is_lower = self.picture, tile_rect(pattern, centre), centre.y() > 0
        picture.place(pattern, rect, colour, pattern.maker)
        if pattern is self.trace.start or (self.is_forward and is_lower):
            return
        offset = rect.height() / 2 + GAP + NOTE_PITCH / 2
        beside = centre + QPointF(0, -offset if is_lower else offset)
        if notes := picture.notes_on(pattern):
            picture.add_note(notes[0], beside, self.pitch + (2 if is_lower else 0.6), pattern.maker, picture.theme.bad)
        elif not picture.is_on_slide:
            words = pattern.text.split()
            name = " ".join(["…", *words[-_NAME_WORDS + 1 :]]) if len(words) > _NAME_WORDS else pattern.text
            picture.add_note(name, beside, self.pitch - 0.2, pattern.maker)

    def _name_rows(self) -> None:
        """Write each row's name before its first word."""
        picture, decoding = self.picture, self.trace.decoding
        firsts = [("in:", self.trace.encoding[0], picture.source_colour)]
        if decoding and decoding[-1].pattern:
            firsts.append(("out:", decoding[0 if self.is_forward else -1], picture.target_colour))
        for text, step, colour in firsts:
            assert step.label
            word = picture.placed[step.label].rect
            x = word.center().x() - max(self.pitch * 0.6, word.width() / 2 + 1)
            picture.add_note(text, QPointF(x, word.center().y()), self.pitch, None, colour)

    def _explain(self) -> None:
        """Say, between the rows, what the large tile is and what the discs are."""
        picture, trace, middle = self.picture, self.trace, self.bottom_y / 2
        lines = picture.about_whole(_whole_title(picture), self.whole)
        right, step = picture.placed[self.whole].rect.left() - 0.4, self.whole.maker
        if trace.net:
            lines = [trace.net[0].actor, "from one whole pattern to another"][: len(lines)]
            right, step = self.whole_x - DISC_RADIUS - 0.4, None
        width = max(map(picture.note_width, lines))
        picture.add_title(lines, QPointF(right, middle - len(lines) / 2 * NOTE_PITCH), step, RIGHT)
        keys = picture.add_keys()
        first_tile = (0.5 - len(trace.encoding)) * self.pitch - self.tile.width() / 2
        left = min(first_tile, right - width - 1 - max(key.width() for key in keys))
        for key, y in zip(keys, (middle - _KEY_PITCH / 2, middle + _KEY_PITCH / 2), strict=True):
            key.moveTo(left, y - key.height() / 2)


# Trees.

_TILE_SCALE, _ROOT_SCALE = 0.75, 1.3
_STEM = 0.62  # Between a disc and its own pattern.
# The drop from a disc to its children, which is greater where they are spread wide.
_LEAST_DROP, _MOST_DROP, _DROP_PER_SPREAD = 0.7, 1.9, 0.3
_LEAST_MARGIN, _MOST_MARGIN = 0.55, 2.0  # Between neighbours.
_NARROWEST_WORD = 1.0
_ROOT_FLOW_LENGTH, _NET_WIDTH = 1.1, 6.4


class _Branches:
    """Lays out the encoder's tree, or the decoder's. A sentence is drawn as a tree that leans to the left."""

    def __init__(self, picture: Picture, steps: list[Step], margin: float) -> None:
        self.picture, self.margin = picture, margin
        is_encoder = steps[0].phase == "encode"
        self.is_tree = picture.network.language(picture.trace.source if is_encoder else picture.trace.target).is_tree
        self.colour = picture.source_colour if is_encoder else picture.target_colour
        self.root = steps[-1] if is_encoder else steps[0]
        self._step_under: dict[Part, Step] = {step.whole: step for step in steps}
        self._offset: dict[Part, float] = {}  # From its parent's middle.
        self.left, self.right = self._measure_children(self.root)

    def lay_out(self, step: Step, centre: QPointF) -> Disc:
        """Place a step's disc and all that is beneath it, and return the disc."""
        picture = self.picture
        disc = picture.add_disc(step, centre, self.colour)
        spread = max(abs(self._offset[part]) for part in step.parts)
        top = centre.y() + DISC_RADIUS + min(max(spread * _DROP_PER_SPREAD, _LEAST_DROP), _MOST_DROP)
        for part in step.parts:
            rect, x = self._rect(part), centre.x() + self._offset[part]
            rect.moveTo(x - rect.width() / 2, top)
            maker = part.maker if isinstance(part, Pattern) else step
            picture.place(part, rect, self.colour, maker)
            picture.join(step, disc, part)
            if below := self._step_under.get(part):
                picture.join(below, self.lay_out(below, QPointF(x, rect.bottom() + _STEM + DISC_RADIUS)), part)
                for note in picture.notes_on(part)[:1]:
                    width = min(picture.note_width(note), WIDEST_WORD)
                    beside = QPointF(x + DISC_RADIUS + width / 2, rect.bottom() + GAP + NOTE_PITCH / 2)
                    picture.add_note(note, beside, width, maker, picture.theme.bad)
            else:
                picture.add_notes_on(part)
            if (gloss := self._gloss(part)) and not picture.notes_on(part):
                picture.add_note(gloss, QPointF(x, rect.bottom() + NOTE_PITCH * 0.4), WIDEST_WORD, None)
        return disc

    def _gloss(self, part: Part) -> str:
        return self.picture.glosses.get(part.word, "") if isinstance(part, Label) else ""

    def _rect(self, part: Part) -> QRectF:
        if isinstance(part, Label):
            return self.picture.word_rect(part)
        rows, _ = tile_shape(len(part.values))
        return tile_rect(part, scale=_TILE_SCALE if rows > 1 else 1)

    def _measure(self, part: Part) -> tuple[float, float]:
        """Return how far a part, and all that is beneath it, reach to the left and to the right of its middle."""
        picture = self.picture
        gloss = picture.note_width(self._gloss(part)) - self.margin / 2
        half = max(self._rect(part).width(), gloss, _NARROWEST_WORD) / 2
        notes = min(max(map(picture.note_width, picture.notes_on(part)), default=0), WIDEST_WORD)
        if part not in self._step_under:
            return max(half, notes / 2), max(half, notes / 2)
        left, right = self._measure_children(self._step_under[part])
        return max(left, half), max(right, half, notes + DISC_RADIUS)

    def _measure_children(self, step: Step) -> tuple[float, float]:
        """Set a step's parts side by side, and return how far they reach to the left and right of their middle."""
        parts = step.parts if self.is_tree else step.parts[::-1]
        middles, end = [], -self.margin
        for part in parts:
            left, right = self._measure(part)
            middles.append(end + self.margin + left)
            end = middles[-1] + right
        middle = (middles[0] + middles[-1]) / 2
        self._offset |= {part: x - middle for part, x in zip(parts, middles, strict=True)}
        return middle, end - middle


def _lay_out_trees(picture: Picture) -> None:
    """Lay out both trees. If they are deep, they are spread out to fill the width of the view."""
    _place_trees(picture, _LEAST_MARGIN)
    bounds, words = picture.bounds, sum(isinstance(part, Label) for part in picture.placed)
    spare = bounds.height() * picture.aspect * 0.95 - bounds.width()
    if spare > 0:
        picture.clear()
        _place_trees(picture, min(_LEAST_MARGIN + spare / (words + 2), _MOST_MARGIN))
    if not picture.is_compact:
        _place_tree_keys(picture)


def _place_trees(picture: Picture, margin: float) -> None:
    """Put the encoder's root at the origin, and to its right the large tile, any net, and the decoder's root."""
    trace = picture.trace
    encoder = _Branches(picture, trace.encoding, margin)
    decoder = _Branches(picture, trace.decoding, margin) if trace.decoding else None
    whole = encoder.root.whole
    tile = tile_rect(whole, scale=_ROOT_SCALE)
    apart = encoder.right + 2 * margin + (decoder.left if decoder else 0)  # From one root to the other.
    root = encoder.lay_out(encoder.root, QPointF())
    if trace.net:
        # The two large tiles stand higher than the roots, clear of the branches.
        y, x = -max(tile.height() / 2, 2 * DISC_RADIUS), _ROOT_FLOW_LENGTH + tile.width() / 2
        apart, result = max(apart, 2 * x + tile.width() + _NET_WIDTH), trace.net[-1].pattern
        assert result
        _place_whole(picture, whole, QPointF(x, y), _whole_title(picture))
        picture.join(encoder.root, root, whole, [QPointF(0, y)])
        _place_whole(picture, result, QPointF(apart - x, y), f"a new {narrator_of(picture.network).noun(trace.target)}")
        _add_net(picture, QPointF(apart / 2, y))
        for line, word in enumerate(trace.net[0].actor.split()):
            picture.add_note(word, QPointF(apart / 2, y + 1 + line * NOTE_PITCH), _NET_WIDTH, None, picture.theme.ink)
        first, corners = QPointF(apart, 0), [QPointF(apart, y)]
    else:
        apart = max(apart, tile.width() + 2 * (DISC_RADIUS + _ROOT_FLOW_LENGTH))
        _place_whole(picture, whole, QPointF(apart / 2, 0), _whole_title(picture))
        picture.join(encoder.root, root, whole)
        # While learning, the decoder may be given a subtree's pattern.
        first, corners = QPointF(apart, picture.placed[trace.start].rect.center().y()), []
    if decoder:
        picture.join(decoder.root, decoder.lay_out(decoder.root, first), decoder.root.whole, corners)


def _place_whole(picture: Picture, pattern: Pattern, middle: QPointF, title: str) -> None:
    """Place a large tile, with its title or a note above it."""
    rect, ink = tile_rect(pattern, middle, _ROOT_SCALE), picture.theme.ink
    picture.place(pattern, rect, ink, pattern.maker, is_whole=True)
    above = QPointF(middle.x(), rect.top() - 2 * GAP - NOTE_PITCH / 2)
    if notes := picture.notes_on(pattern):
        picture.add_note(notes[0], above, WIDEST_WORD, pattern.maker, picture.theme.bad)
        return
    lines = picture.about_whole(title, pattern)
    picture.add_title(lines, above - QPointF(0, (len(lines) - 0.5) * NOTE_PITCH), pattern.maker, CENTRE)


def _place_tree_keys(picture: Picture) -> None:
    """Put the keys in the top corners, if the view is wide enough for that, and otherwise beneath the trees."""
    bounds, titles = picture.bounds, [note.rect for note in picture.notes if note.rect.bottom() < 0 and note.step]
    first, second = picture.add_keys()
    left = min(bounds.left(), min(title.left() for title in titles) - 1 - first.width())
    right = max(bounds.right(), max(title.right() for title in titles) + 1 + second.width())
    first.moveBottomLeft(QPointF(left, -DISC_RADIUS - 3 * GAP))
    second.moveBottomRight(QPointF(right, -DISC_RADIUS - 3 * GAP))
    if (first | second | bounds).width() > max(bounds.width(), (bounds.height() + first.height()) * picture.aspect):
        # If they are wider than the trees, they overhang equally at each side.
        overhang = max(first.width() + 1 + second.width() - bounds.width(), 0) / 2
        first.moveTo(bounds.left() - overhang, bounds.bottom() + 2 * GAP)
        second.moveTopRight(QPointF(bounds.right() + overhang, first.top()))
