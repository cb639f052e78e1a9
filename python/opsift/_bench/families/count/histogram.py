"""Histograms that come with their edges: even or uneven ones, with or without weights."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import float32, float64

import opsift

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, ascending, integers, normal, relu
from ...cases.draw import FLOATS, Draw

_RANGE = (-4.0, 4.0)


def _numpy(x: NDArray[Any], bins: Any, weight: Any = None, range: Any = None) -> tuple[Any, Any]:
    hist, edges = np.histogram(x, bins, range, weights=weight)
    return hist.astype(x.dtype), edges.astype(x.dtype)


# Each library has its own order of additions and its own rounding of edges. So weights are whole
# numbers here, and even edges are exact.
histogram = Form(torch.histogram, numpy=[_numpy])
weighted = Form(
    lambda x, bins, weight: torch.histogram(x, bins, range=_RANGE, weight=weight),
    numpy=[lambda x, bins, weight: _numpy(x, bins, weight, _RANGE)],
    array_function=lambda x, bins, weight: opsift.histogram(x, bins, range=_RANGE, weight=weight),
)
GROUPS = [
    group(
        "histogram",
        4,
        histogram("256 bins", normal(10_000_000), 256, range=_RANGE),
        histogram("2048 bins, half zeros", relu(3_000_000), 2048, range=_RANGE),
        histogram("64 bins", normal(2_000_000, dtype=float64), 64, range=_RANGE),
        histogram("64 bins", normal(30_000), 64, range=_RANGE),
        histogram("15 uneven edges", normal(3_000_000), ascending(normal(15))),
        histogram("1000 uneven edges", normal(2_000_000), ascending(normal(1000))),
        weighted("128 bins, weights", normal(3_000_000), 128, integers(3_000_000, below=4, dtype=float32)),
    ),
    tiny_calls(histogram("8 bins", normal(100), 8, range=_RANGE)),
]
MANY_CORES = [histogram("256 bins", normal(HUGE), 256, range=_RANGE)]


def _draw(draw: Draw) -> Case:
    dtype, bins = draw.choice(FLOATS), 1 << draw.randint(1, 12)
    x = draw.tensor(draw.shape(elements=min(draw.elements, 2**24)), dtype)
    if draw.random() < 0.6:
        return histogram(f"{bins} bins", x, bins, range=_RANGE)
    return histogram(f"{bins} uneven edges", x, ascending(normal(bins, dtype=dtype)))


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
