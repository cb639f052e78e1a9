"""Collating batches, interleaving coordinates and gathering results."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16, uint8

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import integers, normal
from ...cases.draw import Draw
from ._shared import draw_join, row_major


def _numpy(arrays: list[NDArray[Any]], dim: int, out: NDArray[Any] | None = None) -> Any:
    return row_major(np.stack(arrays, dim, out))


stack = Form(torch.stack, numpy=[_numpy], numpy_out=[_numpy])
# np.array has less work per input than np.stack, but can only add a first dimension.
batch = Form(torch.stack, numpy=[_numpy, lambda arrays, dim: np.array(arrays)], numpy_out=[_numpy])
GROUPS = [
    group(
        "stack",
        2,
        batch("images", normal(3, 224, 224).times(64), dim=0),
        batch("images", integers(3, 224, 224, below=256, dtype=uint8).times(32), dim=0),
        batch("images", normal(224, 224, 3).permuted(2, 0, 1).times(16), dim=0),
        batch("layers", normal(500, 768, dtype=bfloat16).times(12), dim=0),
        batch("token rows", integers(512, below=50_257).times(256), dim=0),
        batch("embeddings", normal(100).times(5000), dim=0),
        batch("losses", normal().times(2000), dim=0),
        stack("time steps, dim 1", normal(64, 250).times(100), dim=1),
        stack("coordinates, last dim", normal(1_000_000).times(3), dim=-1),
        stack("rotary pairs, last dim", normal(32, 500, 64, dtype=bfloat16).times(2), dim=-1),
        stack("edges, last dim", integers(1_000_000, below=100_000).times(2), dim=-1),
        stack("features, last dim", normal(200_000).times(10), dim=-1),
    ),
    tiny_calls(batch("rows", normal(25).times(4), dim=0), stack("pairs, last dim", normal(50).times(2), dim=-1)),
]
MANY_CORES = [stack("last dim", normal(7_000_000).times(3), dim=1)]


def _draw(draw: Draw) -> Case:
    return draw_join(draw, stack, adds_dim=True)


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    return [stack("rows", normal(cols).times(min(rows, 8192)), dim=0)]


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, cuda_cases=_cuda_cases)
