"""Histograms with bins of equal width, as a quantisation's observers take them."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import float64

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, ascending, normal, relu
from ...cases.draw import FLOATS, Draw


def _scaled(x: NDArray[Any], bins: int, low: Any = 0, high: Any = 0) -> NDArray[Any]:
    """np.histogram places an element near an edge by another rule."""
    if low == high:
        low, high = x.min(), x.max()
    else:
        x = x[(x >= low) & (x <= high)]
    if low == high:
        low, high = low - 1, high + 1
    places = ((x - low) * bins / (high - low)).astype(np.intp).ravel()
    return np.bincount(np.minimum(places, bins - 1), minlength=bins).astype(x.dtype)


histc = Form(torch.histc, numpy=[_scaled], numpy_out=[])
GROUPS = [
    group(
        "histc",
        4,
        histc("2048 bins, own range", normal(10_000_000), 2048),
        histc("2048 bins", normal(10_000_000), 2048, -6, 6),
        histc("2048 bins, half zeros", relu(32, 64, 28, 28), 2048, 0, 6),
        histc("100 bins, sorted", ascending(normal(3_000_000)), 100),
        histc("100 bins, a third outside", normal(2_000_000, dtype=float64), 100, -1, 1),
        histc("256 bins", normal(2000, 1500).transposed(), 256),
        histc("200,000 bins", normal(4_000_000), 200_000, -4, 4),
        histc("100 bins", normal(30_000), 100),
    ),
    tiny_calls(histc("10 bins", normal(100), 10)),
]
MANY_CORES = [histc("2048 bins", normal(HUGE), 2048)]


def _draw(draw: Draw) -> Case:
    bins, bounds = draw.size(2, 10_000), draw.choice([(), (-2, 2)])
    x = draw.tensor(draw.shape(elements=min(draw.elements, 2**24)), draw.choice(FLOATS), True)
    return histc(f"{bins} bins {bounds}", x, bins, *bounds)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
