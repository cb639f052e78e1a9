"""Embedding look-ups, reordered beams and kept channels."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import ascending, distinct, integers, normal
from ...cases.draw import Draw


def _take(x: NDArray[Any], dim: int, index: NDArray[Any], out: NDArray[Any]) -> None:
    # In its default mode, take writes to a buffer and then copies that to `out`.
    x.take(index, dim, out, mode="clip")


index_select = Form(
    torch.index_select,
    numpy=[lambda x, dim, index: x.take(index, dim), lambda x, dim, index: x[(slice(None),) * dim + (index,)]],
    numpy_out=[_take],
    reads_part=True,
)
GROUPS = [
    group(
        "index_select",
        1.5,
        index_select("embeddings", normal(30_000, 384), 0, integers(8000, below=30_000)),
        index_select("embeddings", normal(10_000, 768, dtype=bfloat16), 0, integers(4000, below=10_000)),
        index_select("node features", normal(50_000, 100), 0, integers(100_000, below=50_000)),
        index_select("points", normal(500_000, 3), 0, integers(500_000, below=500_000)),
        index_select("permutation", normal(2_000_000), 0, distinct(2_000_000, below=2_000_000)),
        index_select("beams", normal(8, 12, 300, 64), 0, integers(8, below=8)),
        index_select("kept columns", normal(768, 3072), 1, ascending(distinct(2000, below=3072))),
        index_select("edges", integers(2, 1_000_000, below=999), 1, distinct(1_000_000, below=1_000_000)),
        index_select("3 columns", normal(200_000, 10), 1, distinct(3, below=10)),
        index_select("channels", normal(16, 100, 28, 28), 1, distinct(70, below=100)),
    ),
    tiny_calls(index_select("rows", normal(10, 10), 0, integers(5, below=10))),
]
MANY_CORES = [index_select("points", normal(7_000_000, 3), 0, integers(7_000_000, below=7_000_000))]


def _draw(draw: Draw) -> Case:
    shape, dim = draw.shape_and_dim()
    count = draw.index_count(shape[dim])
    return index_select(f"{count} along dim {dim}", draw.tensor(shape), dim, integers(count, below=shape[dim]))


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    return [index_select("10% of columns", normal(rows, cols), 1, integers(cols // 10, below=cols))]


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, cuda_cases=_cuda_cases)
