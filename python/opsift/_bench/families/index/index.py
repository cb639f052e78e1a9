"""Reading through brackets: x[mask] and x[index]."""

import operator
from typing import Any

import torch
from numpy.typing import NDArray
from torch import bfloat16

from ...cases.case import Case, Family, Form, Function, group, tiny_calls
from ...cases.data import FLOATS_PER_MB, HUGE, LONG_ROW, distinct, integers, mask, normal
from ...cases.draw import Draw

ALL = slice(None)


def _compress(x: NDArray[Any], keep: NDArray[Any]) -> Any:
    return x.reshape(-1, *x.shape[keep.ndim :]).compress(keep.ravel(), axis=0)


def _brackets(*other_idioms: Function) -> Form:
    return Form(operator.getitem, numpy=[operator.getitem, *other_idioms], array_function="index", reads_part=True)


by_mask = _brackets(_compress)
columns_by_mask = _brackets(lambda x, key: x.compress(key[1], axis=1))
by_rows = _brackets(lambda x, index: x.take(index, 0))
by_columns = _brackets(lambda x, key: x.take(key[1], 1))
by_elements = _brackets()
N = 2_000_000
GROUPS = [
    group(
        "x[mask]",
        6,
        by_mask("50% mask", normal(4_200_000), mask(4_200_000, true=0.5)),
        by_mask("1% mask", normal(LONG_ROW), mask(LONG_ROW, true=0.01)),
        by_mask("50% mask", normal(3072, 768, dtype=bfloat16), mask(3072, 768, true=0.5)),
        by_mask("50% mask", integers(N, below=999), mask(N, true=0.5)),
        by_mask("50% mask", normal(30_000), mask(30_000, true=0.5)),
        by_mask("50% mask of points", normal(500_000, 3), mask(500_000, true=0.5)),
        by_mask("15% mask of tokens", normal(16, 500, 768), mask(16, 500, true=0.15)),
        columns_by_mask("50% mask of columns", integers(2, N, below=999), (ALL, mask(N, true=0.5))),
    ),
    group(
        "x[index]",
        2,
        by_rows("permutation", normal(N), distinct(N, below=N)),
        by_rows("relabelling", integers(50_257, below=999), integers(N, below=50_257)),
        by_rows("embeddings", normal(10_000, 768, dtype=bfloat16), integers(8, 500, below=10_000)),
        by_rows("node features", normal(50_000, 100), integers(50_000, below=50_000)),
        by_rows("faces", normal(100_000, 3), integers(200_000, 3, below=100_000)),
        by_columns("edges", integers(2, N // 2, below=999), (ALL, distinct(N // 2, below=N // 2))),
        by_columns("columns", normal(768, 3072), (ALL, distinct(2000, below=3072))),
        by_elements(
            "rows and columns", normal(2000, 1000), (integers(500_000, below=2000), integers(500_000, below=1000))
        ),
    ),
    tiny_calls(
        by_mask("50% mask", normal(100), mask(100, true=0.5)), by_rows("rows", normal(10, 10), integers(5, below=10))
    ),
]
MANY_CORES = [
    by_mask("50% mask", normal(HUGE), mask(HUGE, true=0.5)),
    by_rows("rows", normal(200_000, 100), integers(200_000, below=200_000)),
]


def _draw(draw: Draw) -> Case:
    shape = draw.shape()
    count = draw.index_count(shape[0])
    return by_rows(f"{count} rows", draw.tensor(shape), integers(count, below=shape[0]))


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    return [by_mask("50% mask", normal(rows, cols), mask(rows, cols, true=0.5))]


def _shrink() -> None:
    values = torch.rand(60 * FLOATS_PER_MB)
    for step in range(1, 90):
        values = values[values > step / 100]


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, cuda_cases=_cuda_cases, memory_loops={"shrinking from 60 MB": _shrink})
