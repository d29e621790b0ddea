"""A diagram's texts. Those that are written first matter most: a later one gives way."""

import math

from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF

from raamsim.engine.layers import Layer
from raamsim.gui.drawing.diagram_layout import (
    Block,
    Layout,
    Scene,
    facing_edges,
    is_followed_by_hand,
    is_sideways,
    link_edges,
    outer_group,
)
from raamsim.gui.drawing.fitting import fitting_size
from raamsim.gui.drawing.marks import around, draw_disc
from raamsim.gui.drawing.painter import CENTRE, LEFT, RIGHT, SMALL, FigurePainter, band
from raamsim.models.common.groups import Group, Link, Place
from raamsim.models.common.trace import Label
from raamsim.models.registry import narrator_of


class Captions:
    def __init__(self, painter: FigurePainter, frame: QRectF) -> None:
        self._painter, self._frame = painter, frame
        self._taken: list[QRectF] = []

    def reserve(self, *rects: QRectF) -> None:
        self._taken += rects

    def is_free(self, rect: QRectF) -> bool:
        inner = rect.marginsRemoved(QMarginsF(0.5, 1, 0.5, 1) * self._painter.pixel)
        return self._frame.contains(inner) and not any(inner.intersects(other) for other in self._taken)

    def write(
        self,
        text: str,
        point: QPointF,
        colour: str,
        size: float = SMALL,
        bold: bool = False,
        *,
        toward: tuple[int, int] = (0, 0),
        width: float = math.inf,
        on_plate: bool = False,
    ) -> QRectF | None:
        """Returns where it stands, or None if that room was taken.

        It is centred on the point, or lies `toward` one side of it: (1, 0) is right and (0, -1) above.
        """
        painter = self._painter
        lines = text.split("\n")
        longest = max(lines, key=lambda line: painter.width(line, 1, bold))
        size = painter.legible(fitting_size(painter, longest, width, size, SMALL, bold))
        height = painter.em * size
        rect = QRectF(0, 0, min(painter.width(longest, size, bold) + 4 * painter.pixel, width), height * len(lines))
        rect.moveCenter(point + QPointF(toward[0] * rect.width() / 2, toward[1] * rect.height() / 2))
        if not text or width < painter.em or not self.is_free(rect):
            return None
        if on_plate:
            painter.box(rect, painter.theme.canvas, radius=4)
        for at, line in enumerate(lines):
            painter.quote(band(rect, at * height, height), line, (CENTRE, LEFT, RIGHT)[toward[0]], colour, size, bold)
        self.reserve(rect)
        return rect


_LETTERS = {"hidden": "E", "output": "D", "middle": "T", "result": "T"}
# Against ordinary text, at the layout's usual scale.
_WORD_SIZE = 1.8


class Names:
    """With `on_plates`, the layers' names get a background, as lines pass behind them."""

    def __init__(
        self, painter: FigurePainter, scene: Scene, layout: Layout, captions: Captions, on_plates: bool
    ) -> None:
        self.painter, self.scene, self.layout, self.captions = painter, scene, layout, captions
        self.network, self.step = scene.network, scene.step
        self.scale = layout.unit / painter.em
        self._on_plates = on_plates

    def name_parts(self, group: Group) -> None:
        """Beyond each part of an input or an output: its word, large, or else what it holds."""
        theme, placed, write = self.painter.theme, self.layout.places[group], self.captions.write
        outward = (0, -1 if group.role == "output" else 1)
        edge = (placed.rect.top() if group.role == "output" else placed.rect.bottom()) + outward[
            1
        ] * 5 * self.painter.pixel
        colour = theme.colour(group.colour) if group in self.step.units else theme.muted
        recurring = self.scene.recurring_parts(group)
        for part, (block, slot) in enumerate(zip(placed.blocks, placed.slots, strict=True)):
            held, point = self.scene.part_at(Place(group, part)), QPointF(block.rect.center().x(), edge)
            content = held.text if held else ""
            name = group.parts[part][0] or group.label
            width = 2 * min(point.x() - slot.left(), slot.right() - point.x())
            if block.form == "apart" and group.has_word_units:
                self._name_units(group, block, edge, content)
            elif group.has_word_units and isinstance(held, Label) and not held.word:
                note = (
                    "no word now; those so far are ringed"
                    if block.form == "named"
                    else f"no word now, after “{' '.join(self.scene.heard())}”"
                )
                write(note, point, theme.muted, self.scale, toward=outward, width=width)
            elif recurring == [part]:
                named = write(name, point, theme.muted, self.scale * SMALL, toward=outward, width=width)
                beyond = point + QPointF(0, outward[1] * named.height() if named else 0)
                self._write_item(content if content != name else "", beyond, colour, False, outward, width)
            elif isinstance(held, Label) or (held and held.is_encoded):
                write(content, point, colour, _WORD_SIZE * self.scale, True, toward=outward, width=width)
            else:
                is_subtree = group.role == "output" and part in recurring and group in self.step.units
                write("a subtree" if is_subtree else name, point, theme.muted, self.scale, toward=outward, width=width)

    def _name_units(self, group: Group, block: Block, edge: float, chosen: str) -> None:
        theme, outward = self.painter.theme, (0, -1 if group.role == "output" else 1)
        for name, (x, _) in zip(group.unit_names, block.centres.tolist(), strict=True):
            colour = theme.colour(group.colour) if name == chosen else theme.muted
            size, width = _WORD_SIZE * self.scale, self.layout.rect.width() / (group.size + 1)
            self.captions.write(name, QPointF(x, edge), colour, size, name == chosen, toward=outward, width=width)

    def name_heat_maps(self, link: Link, rects: list[QRectF]) -> None:
        self.captions.reserve(*rects)
        whole, down = rects[0].united(rects[-1]), 1 if link.target.role == "output" else -1
        point = whole.center() + QPointF(0, down * (whole.height() / 2 + 2))
        title = "net" if is_sideways(link) else self._title(link.layer)
        self.captions.write(title, point, self._colour(link), bold=True, toward=(0, down))

    def name_layers(self) -> None:
        """Each layer's disc, and its name beside that."""
        centres = {link: self._disc_place(link) for link in self.scene.links}
        painter, theme, radius = self.painter, self.painter.theme, self.layout.unit * 0.85
        colours = {link: self._colour(link) if self.scene.is_active(link) else theme.muted for link in centres}
        for link, centre in centres.items():
            tip = f"{link.layer.name}: {link.source.size} × {link.target.size} weights. Click a unit to see its own."
            draw_disc(painter, centre, radius, _LETTERS[link.target.role], colours[link])
            painter.spot(around(centre, radius), lambda _, tip=tip: tip)  # type: ignore[misc]
            self.captions.reserve(around(centre, radius))
        for net in self.scene.nets:
            self._name_net(net, [centres[link] for link in net], colours[net[0]])
        # Those that stand between others have the least choice of room.
        sides = {link: self.layout.places[outer_group(link)].side for link in self.scene.encoders + self.scene.decoders}
        for link in sorted(sides, key=lambda link: abs(sides[link])):
            self._write_beside(centres[link], self._title(link.layer), colours[link], sides[link])
        for wire in self.scene.fixed:
            edges = facing_edges(self.layout.places[wire.origin].rect, self.layout.places[wire.destination].rect)
            point = QLineF(edges[0].center(), edges[1].center()).pointAt(0.3)
            self.captions.write("fixed: a hidden unit for each word", point, theme.muted, self.scale * SMALL)

    def _write_beside(self, disc: QPointF, title: str, colour: str, side: int) -> None:
        """On the side of the layer's loop if there is room, as the other side is the next layer's."""
        is_shared = max(len(self.scene.encoders), len(self.scene.decoders)) > 1
        sides = (side or 1, -side or -1) if is_shared else (-side or 1, side or -1)
        for text in (title, "\n".join(title.rsplit(" ", 1)), title.split()[-1]):
            for size in (self.scale * 1.1, SMALL):
                for toward in sides:
                    point = disc + QPointF(toward * self.layout.unit * 1.05, 0)
                    if self.captions.write(
                        text, point, colour, size, True, toward=(toward, 0), on_plate=self._on_plates
                    ):
                        return

    def _name_net(self, net: list[Link], discs: list[QPointF], colour: str) -> None:
        places, unit = self.layout.places, self.layout.unit
        tiles = [places[link.target].rect for link in net if link.target not in self.scene.spaces]
        is_lower = net is not self.scene.nets[0]
        reach = max([unit * 0.85, *(tile.height() / 2 for tile in tiles)]) + 6 * self.painter.pixel
        xs = [disc.x() for disc in discs] + [tile.center().x() for tile in tiles]
        y = tiles[0].center().y() if tiles else discs[0].y()
        point, toward = (
            QPointF((min(xs) + max(xs)) / 2, y + (reach if is_lower else -reach)),
            (0, 1 if is_lower else -1),
        )
        title = self._title(net[0].layer)
        texts = [title, "net"]
        if len(self.network.nets) > 1:
            route = next(name for name, layers in self.network.nets.items() if net[0].layer in layers)
            texts = [f"{title}\n{route}", f"{route} net", *texts]
        for text in texts:
            for size in (self.scale * 1.1, SMALL):
                if self.captions.write(text, point, colour, size, True, toward=toward):
                    return

    def _title(self, layer: Layer) -> str:
        return narrator_of(self.network).layer_title(layer)

    def name_space(self, space: Group) -> None:
        theme, rect, write = self.painter.theme, self.layout.places[space].rect, self.captions.write
        colour = theme.colour(space.colour) if space in self.step.units else theme.muted
        content = self.scene.text_at(Place(space))
        name = "new representation" if space.role == "result" else space.label
        is_beside = len(self.scene.spaces) == 1 and not self.scene.nets
        is_beside = is_beside and not any(placed.side > 0 for placed in self.layout.places.values())
        point = QPointF(
            rect.right() + self.layout.unit * (4.5 if is_followed_by_hand(self.network) else 0.9), rect.center().y()
        )
        width = self.layout.rect.right() - point.x()
        if is_beside and width >= self.painter.width(name, SMALL) + 6 * self.painter.pixel:
            count = f"{name}: {space.size} numbers"
            name = count if self.painter.width(count, SMALL) + 6 * self.painter.pixel <= width else name
            write(content, point, colour, self.scale * 1.4, True, toward=(1, -1), width=width)
            write(name, point, theme.muted, self.scale, toward=(1, 1 if content else 0), width=width)
            return
        if sum(link.target == space for link in self.scene.encoders) > 1:
            name = f"one shared {name}"
        gap = 7 * self.painter.pixel
        above, below = QPointF(rect.center().x(), rect.top() - gap), QPointF(rect.center().x(), rect.bottom() + gap)
        for text in (name, name.split()[0 if len(self.scene.spaces) == 2 else -1]):
            if write(text, above, colour, self.scale * SMALL, toward=(0, -1), on_plate=True):
                break
        width = max(rect.width(), self.layout.unit * 11)
        self._write_item(content, below, colour, True, (0, 1), width)

    def _write_item(
        self, text: str, point: QPointF, colour: str, is_space: bool, toward: tuple[int, int], width: float
    ) -> None:
        """What a tile holds: on a slide as large as words should be, if there is room. A space's is bold."""
        if self.painter.is_slide and not is_space and self.painter.width(text, SMALL) > width:
            return
        large = max(self.scale, self.painter.word_size) if self.painter.is_slide else self.scale
        for size in (large, self.scale):
            if self.captions.write(text, point, colour, size, is_space, toward=toward, width=width, on_plate=is_space):
                return

    def _disc_place(self, link: Link) -> QPointF:
        edges = link_edges(self.layout, link)
        # Nearer the outer group, where two bands have drawn apart.
        share = 0.5 if is_sideways(link) else 0.58 if link.target.role == "output" else 0.42
        centre = QLineF(edges[0].center(), edges[1].center()).pointAt(share)
        if is_followed_by_hand(self.network):
            centre.setX(self.layout.rect.left() + self.layout.unit)
            centre.setY(QLineF(edges[0].center(), edges[1].center()).pointAt(1 - share).y())
        return centre

    def _colour(self, link: Link) -> str:
        return self.painter.theme.colour(outer_group(link).colour)
