"""Sampling from distributions, joins of sorted keys, and interpolation tables."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, ascending, integers, normal
from ...cases.draw import FLOATS, Draw


def _row_by_row(rows: NDArray[Any], values: NDArray[Any]) -> Any:
    if rows.ndim == 1:
        return np.searchsorted(rows, values)
    return np.stack([row.searchsorted(each) for row, each in zip(rows, values, strict=True)])


search = Form(torch.searchsorted, numpy=[_row_by_row], numpy_out=[])
N = 2_000_000
GROUPS = [
    group(
        "searchsorted",
        8,
        search("2M values", ascending(normal(1000)), normal(N)),
        search("2M values", ascending(normal(1_000_000)), normal(N)),
        search("2M values", ascending(normal(16_000_000)), normal(N)),
        search("2M keys", ascending(integers(300_000, below=1 << 40)), integers(N, below=1 << 40)),
        search("2M sorted values", ascending(normal(1_000_000)), ascending(normal(N))),
        search("5000 values", ascending(normal(4_000_000)), normal(5000)),
        search("128 samples of each ray", ascending(normal(8192, 63)), normal(8192, 128)),
        search("one sample of each row", ascending(normal(10_000, 1000)), normal(10_000, 1)),
    ),
    tiny_calls(
        search("100 values", ascending(normal(100)), normal(100)),
        search("one value", ascending(normal(100)), normal(1)),
    ),
]
MANY_CORES = [search("20M values", ascending(normal(4_000_000)), normal(HUGE))]


def _draw(draw: Draw) -> Case:
    dtype = draw.choice([*FLOATS, torch.int64, torch.int32])
    count = min(draw.elements, 4_000_000)
    rows = draw.choice([(), (), (draw.size(1, min(count, 10_000)),)])
    length, values = (draw.size(1, count // max(rows, default=1)) for _ in range(2))
    return search(f"{values} values", ascending(draw.dense((*rows, length), dtype)), draw.dense((*rows, values), dtype))


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
