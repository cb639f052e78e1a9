"""Majority votes."""

import functools
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ...cases.case import Family, Form, group, tiny_calls
from ...cases.data import HUGE, integers, normal
from ..order._shared import one_index_per_row
from ._shared import Pair, draw_along


def _end_of_longest_run(x: NDArray[Any], dim: int) -> Pair:
    ordered = np.sort(x, dim)
    places: NDArray[Any] = np.indices(x.shape, sparse=True)[dim]
    starts = np.maximum.accumulate(places * (ordered != np.roll(ordered, 1, dim)), dim)
    values = np.take_along_axis(ordered, (places - starts).argmax(dim, keepdims=True), dim)
    return values.squeeze(dim), (x == values).argmax(dim)


along = Form(torch.mode, numpy=[_end_of_longest_run], numpy_out=[], without_ties=one_index_per_row)
GROUPS = [
    group(
        "mode",
        5,
        along("long row of labels", integers(2_000_000, below=1000), dim=0),
        along("long row", normal(1_000_000), dim=0),
        along("rows of labels", integers(2000, 1000, below=50), dim=-1),
        along("rows", normal(10_000, 100), dim=-1),
        along("votes of neighbours", integers(200_000, 11, below=10), dim=-1),
        along("votes of models", integers(7, 480, 640, below=19, dtype=torch.uint8), dim=0),
        along("columns", integers(500, 2000, below=100, dtype=torch.int32), dim=0),
    ),
    tiny_calls(along("row", integers(100, below=10), dim=0), along("rows", normal(10, 10), dim=1)),
]
MANY_CORES = [along("long row", normal(HUGE), dim=0), along("rows", normal(20_000, 1001), dim=-1)]
FAMILY = Family(GROUPS, MANY_CORES, draw=functools.partial(draw_along, along))
