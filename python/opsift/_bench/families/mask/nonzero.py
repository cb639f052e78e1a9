"""The coordinates of a mask, as a matrix or through where(condition)."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import LONG_ROW, VOCABULARY, integers, mask, relu
from ...cases.draw import Draw


def _through_flat_indices(x: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """NumPy's fast path is for flat arrays of bool."""
    rest = np.flatnonzero(x if x.dtype == bool else x != 0)
    columns: list[NDArray[Any]] = []
    for size in x.shape[:0:-1]:
        outer = rest // size
        columns.insert(0, rest - outer * size)
        rest = outer
    return rest, *columns


def _as_matrix(x: NDArray[Any]) -> NDArray[Any]:
    columns = _through_flat_indices(x)
    return columns[0][:, None] if x.ndim == 1 else np.array(columns).T


nonzero = Form(torch.nonzero, numpy=[np.argwhere, _as_matrix], numpy_out=[])
where = Form(torch.where, numpy=[np.nonzero, _through_flat_indices])
GROUPS = [
    group(
        "nonzero",
        5,
        nonzero("50% mask", mask(4_200_000, true=0.5)),
        nonzero("1% mask", mask(LONG_ROW, true=0.01)),
        nonzero("50% mask", mask(30_000, true=0.5)),
        nonzero("50% mask", mask(2000, 1000, true=0.5)),
        nonzero("1% mask", mask(16, VOCABULARY, true=0.01)),
        nonzero("50% mask", mask(200_000, 10, true=0.5)),
        nonzero("1% mask", mask(8, 80, 100, 100, true=0.01)),
        nonzero("1% mask", mask(2000, 2000, true=0.01).transposed()),
        nonzero("half zeros", relu(3_000_000)),
        nonzero("half zeros", integers(20_000, 100, below=2, dtype=bfloat16)),
        nonzero("labels", integers(2_000_000, below=20)),
        where("where, 1% mask", mask(3000, 3000, true=0.01)),
        where("where, 50% mask", mask(3, 480, 640, true=0.5)),
    ),
    tiny_calls(nonzero("50% mask", mask(100, true=0.5)), where("where", mask(10, 10, true=0.5))),
]
MANY_CORES = [nonzero("10% mask", mask(5000, 4000, true=0.1))]


def _draw(draw: Draw) -> Case:
    shape = draw.shape()
    return nonzero("nonzero", draw.mask(shape) if draw.random() < 0.7 else draw.tensor(shape))


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    return [nonzero("50% mask", mask(rows, cols, true=0.5))]


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, cuda_cases=_cuda_cases)
