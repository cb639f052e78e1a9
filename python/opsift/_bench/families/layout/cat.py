"""Key-value caches, skip connections and collected results."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import FLOATS_PER_MB, HUGE, Data, integers, normal, ragged
from ...cases.draw import Draw
from ._shared import draw_join, row_major


def _numpy(arrays: list[NDArray[Any]], dim: int, out: Any = None) -> Any:
    return row_major(np.concatenate(arrays, dim, out))


def _cache_and_token() -> list[Tensor]:
    return [torch.randn(4, 12, 700, 64), torch.randn(4, 12, 1, 64)]


cat = Form(torch.cat, numpy=[_numpy], numpy_out=[_numpy])
GROUPS = [
    group(
        "cat",
        2,
        cat("parameters", normal(1_050_000).times(16), dim=0),
        cat("batches", normal(64, 1000).times(50), dim=0),
        cat("labels", integers(32, below=1000).times(3000), dim=0),
        cat("ragged", ragged(200, 100, 80), dim=0),
        cat("cache and one token", Data("float32 4x12x700x64", _cache_and_token), dim=2),
        cat("channels", normal(8, 64, 56, 56).times(2), dim=1),
        cat("rotary halves", normal(32, 500, 64, dtype=bfloat16).times(2), dim=-1),
        cat("points and colours", normal(500_000, 3).times(2), dim=1),
        cat("columns", integers(300_000, 1, below=1000).times(4), dim=1),
        cat("weights", normal(768, 768).transposed().times(3), dim=0),
    ),
    tiny_calls(cat("rows", normal(25).times(4), dim=0), cat("columns", normal(10, 5).times(2), dim=1)),
]
MANY_CORES = [cat("parameters", normal(HUGE // 16).times(16), dim=0)]


def _draw(draw: Draw) -> Case:
    return draw_join(draw, cat, adds_dim=False)


def _grow() -> None:
    chunk, joined = torch.ones(FLOATS_PER_MB // 10), torch.ones(0)
    for _ in range(300):
        joined = torch.cat([joined, chunk])


def _alternate_with_stock() -> None:
    piece = torch.ones(10 * FLOATS_PER_MB)
    for _ in range(2):
        torch.cat([piece] * 90)
        torch.ones(900 * FLOATS_PER_MB)


FAMILY = Family(
    GROUPS,
    MANY_CORES,
    draw=_draw,
    memory_loops={"growing to 30 MB": _grow, "alternating with torch.ones, 900 MB": _alternate_with_stock},
)
