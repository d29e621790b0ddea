"""The family tree, lit by the current question and by the network's answer."""

from functools import partial
from itertools import product
from textwrap import shorten

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from raamsim.gui.drawing.frame import Entry, draw_headline, draw_key
from raamsim.gui.drawing.marks import CROSS, TICK, around, verdict
from raamsim.gui.drawing.painter import CENTRE, RIGHT, SMALL, FigurePainter, band, cut
from raamsim.gui.drawing.theme import colour_scale
from raamsim.gui.kinds.allen.base import AllenView
from raamsim.gui.kinds.allen.edits import unasked_people
from raamsim.gui.kinds.allen.family_picture import FamilyPicture, notes_key
from raamsim.gui.panels.panel import Table
from raamsim.models.allen.family import Member, Phrase
from raamsim.models.allen.kinship import Kinship, plain_word
from raamsim.models.common.network import Query
from raamsim.models.registry import narrator_of

_MOST_ARROWS = 8
# Where names would be smaller than this, the families that the question doesn't touch are left out.
_LEAST_NAME_SIZE = 0.8
_LONGEST_QUESTION, _LONGEST_LABEL = 140, 12
_TINTS = 255
_ORDER = "①②③④⑤⑥⑦⑧⑨"  # A plain "2 father" reads as a count.


class FamilyView(AllenView):
    key, title, trait = "family", "Family", "family"
    tip = "The question's path through the family, and the network's answer. Click a person to ask it about them."
    caveat = ""
    follows_steps = True

    def rebuild(self) -> None:
        self._kinship = Kinship(self.family)
        self._words: Phrase = ()
        self._exceptions, self._unasked = self.family.exceptions(), unasked_people(self.network.dataset)

    def refresh(self) -> None:
        network, query = self.network, self.document.current
        words = tuple(map(str, query.structure))
        if words != self._words:
            self._words, self.meaning = words, self._kinship.read(words)
            self._about = {person: self._kinship.about(words, person) for person in self._kinship.members}
        steps = narrator_of(network).encoding(query.route.source, query.structure)
        at = self.document.step
        cycle = len(steps) - 1 if at is None or self.document.is_showing_learning else min(at, len(steps) - 1)
        self._heard = min(cycle + 1, len(self._words))
        self._is_answered = cycle == len(steps) - 1
        outputs = network.through([network.answer_layer], steps[cycle].units[network.hidden][None])
        self.strengths = dict(zip(network.output.unit_names, outputs[0].tolist(), strict=True))
        self.said = network.output.unit_names[network.codebook.nearest(outputs)[0]]

    @property
    def is_right(self) -> bool | None:
        """None until the whole question is heard, and if the tree has no answer."""
        if self._is_answered and self.meaning and self.meaning.answers:
            return self.said in self.meaning.answers
        return None

    def draw(self, painter: FigurePainter, rect: QRectF) -> None:
        em = painter.em
        question = self.meaning.wording if self.meaning else f"“{' '.join(self._words)}”"
        room = draw_headline(painter, rect, shorten(question, _LONGEST_QUESTION, placeholder=" …"), is_kept=True)
        self._draw_answer(painter, band(room, 0, em * 1.4).translated(0, -em * 0.15))
        picture = self._picture(painter, cut(room, top=em * 1.5, bottom=em * 1.3))
        picture.draw_ties()
        for member in picture.members:
            self._draw_person(picture, member)
        picture.draw_notes(self._exceptions, self._unasked)
        picture.draw_arrows(self._arrows(painter)[:_MOST_ARROWS])
        for member in picture.members:
            self._draw_verdict(picture, member)
        self._draw_key(painter, band(rect, -em, em), len(picture.members))

    def data(self) -> Table:
        right = self.meaning.answers if self.meaning else []
        yield ["answer", "activation", "right"]
        yield from ([word, strength, word in right] for word, strength in self.strengths.items())

    def _picture(self, painter: FigurePainter, rect: QRectF) -> FamilyPicture:
        members = self._kinship.members
        picture = FamilyPicture(painter, rect, list(members.values()))
        named = [description.name for description in self.meaning.descriptions] if self.meaning else self._words
        touched = {members[word].family for word in (*named, self.said) if word in members}
        least = painter.word_size if painter.is_slide else _LEAST_NAME_SIZE
        if touched and picture.painter.em < painter.em * least:
            return FamilyPicture(painter, rect, [member for member in members.values() if member.family in touched])
        return picture

    def _draw_answer(self, painter: FigurePainter, line: QRectF) -> None:
        """The answer in large type and, if there is room, the words that the network hears."""
        said = plain_word(self.said)
        text, colour = f"The network says {said}", ""
        if not self._is_answered:
            text = f"After {self._heard} of {len(self._words)} words, it leans to {said}"
        elif self.meaning is None:
            text += ", but this is not a question that it is taught"
        elif self.is_right is None:
            text += ", but the tree has no answer"
        else:
            sign, colour = verdict(painter.theme, self.is_right)
            right = " or ".join(map(plain_word, self.meaning.answers))
            text = f"{sign} {text}" + ("" if self.is_right else f"; the right answer is {right}")
            alike = None if self.is_right else self._kinship.family_alike(self._words, self.said)
            if alike and self.family.own_people:
                text += f". It answers as for family {alike}"
        if self._is_answered and self.meaning:
            text += "".join(f"; {person.dead_end}" for person in self.meaning.descriptions if person.dead_end)
        painter.messages.append(f"{text.lstrip(TICK + CROSS + ' ')}.")
        size = min(max(line.width() / painter.width(text, 1.05, True), SMALL), 1.3)
        painter.quote(line, text, colour=colour, size=size, bold=True)
        heard = f"it hears: {' '.join(self._words[: self._heard])}"
        if painter.width(text, size, True) + painter.width(heard) + painter.em < line.width():
            painter.text(line, heard, RIGHT, painter.theme.muted)

    def _named(self) -> list[str]:
        """The people whose names it has heard."""
        if self.meaning is None:
            return list(self._words[: self._heard])
        return [person.name for person in self.meaning.descriptions if person.place < self._heard]

    def _arrows(self, painter: FigurePainter) -> list[tuple[str, str, str, str]]:
        """Each relation of the question in the order in which it is followed, then any that the network answers."""
        if self.meaning is None:
            return []
        arrows, colour = [], painter.theme.colour(self.network.colour(self.network.question))
        descriptions = self.meaning.descriptions
        for description in (description for description in descriptions if description.place < self._heard):
            for hop in description.hops:
                number = f"{_ORDER[hop.number - 1]} " if 1 < len(description.relations) <= len(_ORDER) else ""
                arrows.append((hop.start, hop.end, number + plain_word(hop.relation), colour))
        if self._heard == len(self._words) and self.meaning.asks_for_a_tie:
            label = f"{plain_word(self.meaning.form)}?" if self.meaning.is_statement else "?"
            if self.is_right is not None and not self.meaning.is_statement:
                sign, colour = verdict(painter.theme, self.is_right)
                label = f"{sign} {shorten(plain_word(self.said), _LONGEST_LABEL, placeholder='…')}"
            pairs = product(descriptions[1].people, descriptions[0].people)
            arrows += [(start, end, label, colour) for start, end in pairs if start != end]
        return arrows

    def _draw_person(self, picture: FamilyPicture, member: Member) -> None:
        theme, word = picture.painter.theme, member.word
        if word in self._named():
            picture.draw_ring(member, theme.glow, 0.32)
        mark = self._mark(word)
        if mark is not None:
            picture.draw_ring(member, verdict(theme, mark)[1], 0.17)
        strength = self.strengths.get(word, 0)
        tint = colour_scale(theme.canvas, *theme.activation[1:])[round(strength * _TINTS)]
        fill = theme.glow if word in self._named() and strength < 0.1 else QColor(int(tint)).name()
        picture.draw_person(member, fill, theme.ink_on(strength))
        question = self._about[word]
        tip = f"{word}: answered at {strength:.2f}"
        if question:
            tip += f'\nClick to ask "{" ".join(question)}".'
        picture.painter.spot(picture.boxes[word], lambda _: tip, partial(self._ask, question) if question else None)

    def _mark(self, word: str) -> bool | None:
        """Whether a person is marked as the right answer, as the network's wrong one, or not at all."""
        if self.is_right is None or self.meaning is None:
            return None
        if word == self.said:
            return self.is_right
        return True if not self.is_right and word in self.meaning.answers else None

    def _draw_verdict(self, picture: FamilyPicture, member: Member) -> None:
        """Only the network's own answer gets a sign, so that the right one isn't taken for a success."""
        if member.word == self.said and self.is_right is not None:
            painter, box = picture.painter, picture.boxes[member.word]
            sign, colour = verdict(painter.theme, self.is_right)
            badge = around(box.topRight() + QPointF(0, -painter.em * 0.25), painter.em * 0.52)
            painter.box(badge, colour, painter.theme.canvas, 1.5, badge.width() / 2)
            painter.text(badge, sign, CENTRE, painter.theme.canvas, SMALL, bold=True)

    def _draw_key(self, painter: FigurePainter, line: QRectF, shown: int) -> None:
        theme, members = painter.theme, self._kinship.members.values()
        entries = [Entry("□", theme.ink, "man"), Entry("○", theme.ink, "woman")]
        entries += notes_key(theme, self._exceptions, self._unasked)
        if shown < len(members) and not painter.is_slide:
            entries.append(Entry("", theme.muted, "(no room for the other families)"))
        entries += [Entry("■", theme.glow, "asked about"), Entry("■", theme.activation[-1], "strongly answered")]
        if any(self._mark(member.word) and member.word != self.said for member in members):
            entries.append(Entry("□", theme.good, "right answer"))
        if all(member.person.name.startswith(f"{member.person.gender[0]}#") for member in members):
            word, person, family, _ = next(iter(members))
            entries.append(Entry("", theme.muted, f"{word} is {person.gender} {person.name[2:]} of family {family}"))
        draw_key(painter, line, entries)

    def _ask(self, question: Phrase, _: QPointF) -> None:
        self.document.point_at(Query(self.document.current.route, question))
