"""Dense layers, and the one flat array that holds all their weights."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from llvmlite.binding import get_host_cpu_features
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

# Floats that the kernel handles at once. With 16, a tile would not fit in narrower registers.
LANES = 16 if get_host_cpu_features().get("avx512f") else 8
ROW_TILE = 8


def round_up(count: int, multiple: int = LANES) -> int:
    return -(-count // multiple) * multiple


def aligned_zeros(size: int) -> Floats:
    """Zeros that start on a cache line, with room for a last partial vector to overrun."""
    raw = np.zeros(size + 2 * 16, np.float32)
    skip = -raw.ctypes.data // 4 % 16
    return raw[skip : skip + size]


@dataclass(frozen=True)
class Layer:
    """Where a layer's weights lie: in panels of LANES output units, a row per input.

    Each panel ends with a row of biases, and a row that is 1 for each living unit.
    Inputs from `centred_from` on are hidden activity, which Adam treats as centred on 0.5.
    """

    name: str
    inputs: int
    outputs: int
    centred_from: int
    index: int
    start: int

    @property
    def panel_rows(self) -> int:
        return round_up(self.inputs, ROW_TILE) + 2

    @property
    def size(self) -> int:
        return self.panel_rows * round_up(self.outputs)


class Layout:
    """The layers of one network, in the order of their weights."""

    def __init__(self) -> None:
        self.layers: list[Layer] = []
        self.size = 0

    def add(self, name: str, inputs: int, outputs: int, centred_from: int = 0) -> Layer:
        layer = Layer(name, inputs, outputs, centred_from, len(self.layers), self.size)
        self.layers.append(layer)
        self.size += layer.size
        return layer

    def table(self) -> Ints:
        """The layers as the kernel reads them."""
        rows = [(x.start, x.inputs, x.outputs, x.panel_rows, x.centred_from) for x in self.layers]
        return np.array(rows, np.int64)


class Weights:
    """A number for each weight and bias of a layout. Also holds an optimiser's moments."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.flat = aligned_zeros(layout.size)

    def copy(self) -> Weights:
        twin = Weights(self.layout)
        twin.flat[:] = self.flat
        return twin

    def matrix(self, layer: Layer) -> Floats:
        """A copy of the weights, shaped (outputs, inputs)."""
        return self._read(layer, slice(layer.inputs))

    def bias(self, layer: Layer) -> Floats:
        return self._read(layer, slice(-2, -1))[:, 0]

    def alive(self, layer: Layer) -> Floats:
        """1 for each output unit that works, 0 for each that is lesioned."""
        return self._read(layer, slice(-1, None))[:, 0]

    def set_matrix(self, layer: Layer, matrix: NDArray[np.floating]) -> None:
        self._write(layer, slice(layer.inputs), matrix)

    def set_bias(self, layer: Layer, bias: NDArray[np.floating]) -> None:
        self._write(layer, slice(-2, -1), bias[:, None])

    def set_alive(self, layer: Layer, alive: NDArray[np.floating]) -> None:
        self._write(layer, slice(-1, None), alive[:, None])

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.flat).all())

    def _panels(self, layer: Layer) -> Floats:
        own = self.flat[layer.start : layer.start + layer.size]
        return own.reshape(-1, layer.panel_rows, LANES)

    def _read(self, layer: Layer, rows: slice) -> Floats:
        by_unit = self._panels(layer)[:, rows].transpose(0, 2, 1).copy()
        return by_unit.reshape(-1, by_unit.shape[2])[: layer.outputs]

    def _write(self, layer: Layer, rows: slice, values: NDArray[np.floating]) -> None:
        padded = np.zeros((round_up(layer.outputs), values.shape[1]), np.float32)
        padded[: layer.outputs] = values
        self._panels(layer)[:, rows] = padded.reshape(-1, LANES, values.shape[1]).transpose(0, 2, 1)
