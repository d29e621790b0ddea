"""Multiplying by a layer's weights, forward and backward. Each tile of sums stays in the registers."""

from typing import Any, NamedTuple

from raamsim.engine.kernel import lanes
from raamsim.engine.kernel.lanes import NEXT_FLOATS, NEXT_ROWS, fma, fma4, helper, load, load4, splat, store
from raamsim.engine.kernel.tables import Job, layer_at, use_at
from raamsim.engine.layers import CACHE_LINE, CENTRE, LANES

# A panel ends with its row of biases, and then its row of living units.
BIAS_FROM_END, ALIVE_FROM_END = 2 * LANES, LANES


class Panels(NamedTuple):
    """A layer's weights, laid out as `Layer` describes."""

    start: int
    inputs: int
    panels: int
    pitch: int  # Floats in a panel.


@helper
def panels_of(job: Job, number: int) -> Panels:
    layer = layer_at(job.layers, number)
    return Panels(job.weights + layer.start, layer.inputs, layer.panels, layer.panel_rows * LANES)


@helper
def apply_one(layer: Panels, inputs: int, x: int, out: int) -> None:
    """out = W x + bias, reading only the first `inputs` of x. Several sums run at once, so that none waits."""
    weights, _, panels, pitch = layer
    bias = pitch - BIAS_FROM_END
    zero = splat(0.0)
    for panel in range(0, panels, 4):
        w = weights + panel * pitch
        across = lanes.next_three(panels - panel, pitch)
        even, odd = load4(w + bias, across), (zero, zero, zero, zero)
        if panel == panels - 1:  # A lone panel takes four inputs at once instead.
            for i in range(0, inputs, 4):
                odd = lanes.fma_each(lanes.splat_at4(x + i, NEXT_FLOATS), load4(w + i * LANES, NEXT_ROWS), odd)
            store(out + panel * LANES, even[0] + (odd[0] + odd[1]) + (odd[2] + odd[3]))
            return
        for i in range(0, inputs, 2):
            even = fma4(lanes.splat_at(x + i), load4(w + i * LANES, across), even)
            odd = fma4(lanes.splat_at(x + i + 1), load4(w + (i + 1) * LANES, across), odd)
        lanes.store4(out + panel * LANES, lanes.next_three(panels - panel, LANES), fma4(splat(1.0), even, odd))


@helper
def apply_many(layer: Panels, inputs: int, resting: int, line: int, rows: int) -> None:
    """As `apply_one`, for each of the uses in a line: four of them by three panels at once.

    The next `resting` inputs are at CENTRE in every use, so their part is worked out only once.
    """
    weights, _, panels, pitch = layer
    bias, centre = pitch - BIAS_FROM_END, splat(CENTRE)
    for panel in range(0, panels, 3):
        second, third, _ = lanes.next_three(panels - panel, 1)
        u = weights + panel * pitch
        v, w = u + second * pitch, u + third * pitch
        a, b, c = load(u + bias), load(v + bias), load(w + bias)
        for i in range(inputs * LANES, (inputs + resting) * LANES, LANES):
            a, b, c = fma(centre, load(u + i), a), fma(centre, load(v + i), b), fma(centre, load(w + i), c)
        for row in range(0, rows, 4):
            x, to_next_sources, out, to_next_nets = _four_uses(line, row, rows)
            p, q, r = (a, a, a, a), (b, b, b, b), (c, c, c, c)
            if third > second:
                for i in range(inputs):
                    xs = lanes.splat_at4(x + i, to_next_sources)
                    p, q = fma4(load(u + i * LANES), xs, p), fma4(load(v + i * LANES), xs, q)
                    r = fma4(load(w + i * LANES), xs, r)
            else:  # The layer's last one or two panels.
                for i in range(inputs):
                    xs = lanes.splat_at4(x + i, to_next_sources)
                    p = fma4(load(u + i * LANES), xs, p)
                    if second:
                        q = fma4(load(v + i * LANES), xs, q)
            lanes.store4(out + (panel + third) * LANES, to_next_nets, r)
            lanes.store4(out + (panel + second) * LANES, to_next_nets, q)
            lanes.store4(out + panel * LANES, to_next_nets, p)


@helper
def apply_backward(layer: Panels, first: int, line: int, rows: int) -> None:
    """blame += Wᵀ delta, for the inputs from `first` on: four uses at once, then those that are left."""
    weights, inputs, panels, pitch = layer
    zero = splat(0.0)
    nothing = zero, zero, zero, zero
    grouped = rows - rows % 4
    for i in range(first - first % 4, inputs, 4):
        w = weights + i * LANES
        for row in range(0, grouped, 4):
            blame, to_next_blames, delta, to_next_deltas = _four_uses(line, row, rows)
            lanes.prefetch4(blame + i + CACHE_LINE, to_next_blames)
            coming = w + (4 + row // 4 % 4) * LANES  # Each turn fetches one of the next four rows of weights.
            p = q = r = s = nothing
            for panel in range(panels):
                ws, deltas = load4(w + panel * pitch, NEXT_ROWS), load4(delta + panel * LANES, to_next_deltas)
                lanes.prefetch(coming + panel * pitch)
                p, q = fma4(deltas[0], ws, p), fma4(deltas[1], ws, q)
                r, s = fma4(deltas[2], ws, r), fma4(deltas[3], ws, s)
            lanes.add_totals4(blame + i, to_next_blames, (p, q, r, s))
        for row in range(grouped, rows):
            use, p = use_at(line, row), nothing
            for panel in range(panels):
                p = fma4(load(use.net + panel * LANES), load4(w + panel * pitch, NEXT_ROWS), p)
            lanes.add_totals(use.source + i, p)


@helper
def _four_uses(line: int, row: int, rows: int) -> Any:
    """A use's source, and the steps to the next three's; then the same for its net input."""
    second, third, fourth = lanes.next_three(rows - row, 1)
    a, b, c, d = use_at(line, row), use_at(line, row + second), use_at(line, row + third), use_at(line, row + fourth)
    to_sources = b.source - a.source, c.source - a.source, d.source - a.source
    return a.source, to_sources, a.net, (b.net - a.net, c.net - a.net, d.net - a.net)
