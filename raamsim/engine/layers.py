"""Dense layers, and the one flat array that holds all their weights."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]
Records = NDArray[Any]  # A table with named columns.


# The floats that the kernel handles at once, in one register or in several. It is the same on every processor,
# so every sum is made in the same order, and a seed gives the same weights.
LANES = 16
CENTRE = 0.5  # Of a logistic unit's range.
ROW_TILE = 8  # Rows of weights that the kernel transposes at once.
CACHE_LINE, _HUGE_PAGE = 16, 2**19  # In floats.
# A panel ends with its row of biases, and then its row of living units.
_BIAS_ROW, _ALIVE_ROW = slice(-2, -1), slice(-1, None)
BIAS_FROM_END, ALIVE_FROM_END = 2 * LANES, LANES  # In floats.
LAYER_COLUMNS = np.dtype(
    [(name, np.int64) for name in ("start", "inputs", "outputs", "panels", "panel_rows", "centred_from")]
)


def round_up(count: int, multiple: int = LANES) -> int:
    return (count + multiple - 1) // multiple * multiple


def aligned_zeros(size: int) -> Floats:
    return _aligned(np.zeros, size)


def _aligned(allocate: Callable[..., Floats], size: int) -> Floats:
    """It starts on a cache line, or a large one on a huge page, and has room for a last vector to overrun."""
    boundary = _HUGE_PAGE if size >= 2 * _HUGE_PAGE else CACHE_LINE
    raw = allocate(round_up(size + CACHE_LINE, boundary) + boundary, np.float32)
    address = raw.ctypes.data // raw.itemsize
    skip = round_up(address, boundary) - address
    return raw[skip : skip + size]


@dataclass(frozen=True)
class Layer:
    """Where a layer's weights lie: in panels of LANES output units, a row per input.

    Each panel ends with a row of biases, and a row that is 1 for each living unit.
    Inputs from `centred_from` on are hidden activity, which Adam treats as lying around CENTRE.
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
        self.table: Records = np.zeros(0, LAYER_COLUMNS)  # The layers as the kernel reads them.

    def add(self, name: str, inputs: int, outputs: int, centred_from: int = 0) -> Layer:
        if inputs < 1 or outputs < 1:
            raise ValueError(f"The layer {name!r} needs at least one input and one output.")
        layer = Layer(name, inputs, outputs, centred_from, len(self.layers), self.size)
        self.layers.append(layer)
        self.size += layer.size
        row = (layer.start, inputs, outputs, round_up(outputs) // LANES, layer.panel_rows, centred_from)
        self.table = np.append(self.table, np.array([row], LAYER_COLUMNS))
        return layer


class Weights:
    """A number for each weight and bias of a layout. They start at 0, with every unit alive.

    An optimiser's moments have the same shape, but no living units: for them, `alive` is False.
    """

    def __init__(self, layout: Layout, alive: bool = True) -> None:
        self.layout = layout
        self.flat = aligned_zeros(layout.size)
        if alive:
            for layer in layout.layers:
                self.set_alive(layer, np.ones(layer.outputs))

    def copy(self) -> Weights:
        twin = copy.copy(self)
        twin.flat = _aligned(np.empty, len(self.flat))
        twin.flat[:] = self.flat
        return twin

    def matrix(self, layer: Layer) -> Floats:
        """A copy of the weights, shaped (outputs, inputs)."""
        return self._read(layer, slice(layer.inputs))

    def bias(self, layer: Layer) -> Floats:
        return self._read(layer, _BIAS_ROW)[:, 0]

    def alive(self, layer: Layer) -> Floats:
        """1 for each output unit that works, 0 for each that is lesioned."""
        return self._read(layer, _ALIVE_ROW)[:, 0]

    def set_matrix(self, layer: Layer, matrix: NDArray[np.floating]) -> None:
        _check_shape(layer, matrix, (layer.outputs, layer.inputs))
        self._write(layer, slice(layer.inputs), matrix)

    def set_bias(self, layer: Layer, bias: NDArray[np.floating]) -> None:
        _check_shape(layer, bias, (layer.outputs,))
        self._write(layer, _BIAS_ROW, bias[:, None])

    def set_alive(self, layer: Layer, alive: NDArray[np.floating]) -> None:
        _check_shape(layer, alive, (layer.outputs,))
        self._write(layer, _ALIVE_ROW, alive[:, None])

    def check_layer(self, layer: Layer) -> None:
        layers = self.layout.layers
        if layer.index >= len(layers) or layers[layer.index] != layer:
            raise ValueError(f"The layer {layer.name!r} belongs to another layout than these weights.")
        if len(self.flat) != self.layout.size:
            raise ValueError("A layer was added after the weights were made. Add every layer first.")

    def _panels(self, layer: Layer) -> Floats:
        """A view shaped (panels, rows, LANES)."""
        self.check_layer(layer)
        return self.flat[layer.start : layer.start + layer.size].reshape(-1, layer.panel_rows, LANES)

    def _read(self, layer: Layer, rows: slice) -> Floats:
        by_unit = self._panels(layer)[:, rows].transpose(0, 2, 1).copy()
        return by_unit.reshape(-1, by_unit.shape[2])[: layer.outputs]

    def _write(self, layer: Layer, rows: slice, values: NDArray[np.floating]) -> None:
        padded = np.zeros((round_up(layer.outputs), values.shape[1]), np.float32)
        padded[: layer.outputs] = values
        self._panels(layer)[:, rows] = padded.reshape(-1, LANES, values.shape[1]).transpose(0, 2, 1)


def _check_shape(layer: Layer, values: NDArray[np.floating], shape: tuple[int, ...]) -> None:
    if values.shape != shape:
        raise ValueError(f"The layer {layer.name!r} needs an array shaped {shape}, not {values.shape}.")
