"""Integral images, offsets from lengths, positions from masks, and cumulative distributions."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, VOCABULARY, integers, mask, normal
from ...cases.draw import Draw


def _cumsum(x: NDArray[Any], dim: int) -> NDArray[Any]:
    """With PyTorch's precision."""
    if x.dtype.kind in "biu":
        return np.cumsum(x, dim, np.int64)
    return np.cumsum(x, dim, np.float32 if x.itemsize == 2 else np.float64).astype(x.dtype, copy=False)


cumsum = Form(torch.cumsum, numpy=[_cumsum], numpy_out=[])
GROUPS = [
    group(
        "cumsum across rows",
        5,
        cumsum("columns", normal(3000, 3000), 0),
        cumsum("columns", normal(100_000, 48), 0),
        cumsum("time steps", normal(8, 1024, 512, dtype=bfloat16), 1),
        cumsum("tokens of each expert", mask(32_768, 64, true=0.05), 0),
        cumsum("integral image", integers(1080, 1920, below=256), 0),
    ),
    group(
        "cumsum along rows",
        None,
        cumsum("long row", normal(3_000_000), 0),
        cumsum("offsets", integers(3_000_000, below=20), 0),
        cumsum("positions", mask(512, 4096, true=0.9), 1),
        cumsum("vocabulary rows", normal(16, VOCABULARY), 1),
        cumsum("vocabulary rows", normal(16, VOCABULARY, dtype=bfloat16), 1),
        cumsum("rows", normal(200_000, 10), 1),
    ),
    tiny_calls(cumsum("row", normal(100), 0), cumsum("columns", integers(10, 10, below=9), 0)),
]
MANY_CORES = [cumsum("columns", normal(4000, 5000), 0), cumsum("offsets", integers(HUGE, below=20), 0)]


def _draw(draw: Draw) -> Case:
    shape, dim = draw.shape_and_dim()
    return cumsum(f"dim {dim}", draw.tensor(shape, finite=True), dim)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
