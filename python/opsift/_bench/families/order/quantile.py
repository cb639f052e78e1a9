"""Clipping ranges, dynamic thresholds and summary statistics."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import float64

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, ascending, magnitudes, normal, relu
from ...cases.draw import FLOATS, Draw
from .median import draw_median

# Stock PyTorch refuses longer rows.
_LONGEST_STOCK_ROW = 1 << 24


def _numpy(x: NDArray[Any], q: Any, dim: int | None = None, interpolation: Any = "linear") -> Any:
    return np.quantile(x, q, axis=dim, method=interpolation).astype(x.dtype)


quantile = Form(torch.quantile, numpy=[_numpy], numpy_out=[], numpy_tolerance=1e-3)
QUARTILES = torch.tensor([0.25, 0.5, 0.75])
GROUPS = [
    group(
        "quantile",
        10,
        quantile("long row", normal(3_000_000), 0.99),
        quantile("long row, quartiles", normal(1_000_000), QUARTILES),
        quantile("long row, 101 q", normal(1_000_000), torch.linspace(0, 1, 101)),
        quantile("long row", normal(1_000_000, dtype=float64), 0.5),
        quantile("long row, half zeros", relu(1_000_000), 0.25, interpolation="lower"),
        quantile("long row, sorted", ascending(normal(1_000_000)), 0.9),
        quantile("images", magnitudes(8, 150_528), 0.995, dim=1),
        quantile("rows", normal(1000, 1000), 0.9, dim=-1),
        quantile("rows, quartiles", normal(10_000, 100), QUARTILES, dim=-1),
        quantile("rows", normal(100_000, 10), 0.5, dim=-1),
        quantile("columns, 2 q", normal(1300, 768), torch.tensor([0.01, 0.99]), dim=0),
    ),
    tiny_calls(quantile("row", normal(100), 0.9), quantile("rows, quartiles", normal(10, 10), QUARTILES, dim=1)),
]
MANY_CORES = [
    quantile("long row, quartiles", normal(HUGE), QUARTILES),
    quantile("long row, 101 q", normal(HUGE), torch.linspace(0, 1, 101)),
]


def _draw(draw: Draw) -> Case:
    shape, dim = draw.shape_and_dim()
    if shape[dim] > _LONGEST_STOCK_ROW:
        return draw_median(draw)
    dtype, count = draw.choice(FLOATS), draw.choice([1, 1, 3, 20])
    q = torch.arange(1, count + 1, dtype=dtype) / 32 if count > 1 else draw.randrange(33) / 32
    return quantile(f"{count} q, dim {dim}", draw.tensor(shape, dtype, finite=True), q, dim=dim)


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    if cols > _LONGEST_STOCK_ROW:
        return []
    return [quantile("rows", normal(rows, cols), 0.75, dim=-1, interpolation="lower")]


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, cuda_cases=_cuda_cases)
