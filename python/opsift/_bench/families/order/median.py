"""Robust statistics and median filters. The median is the lower middle element."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import (
    HUGE,
    LONG_ROW,
    VOCABULARY,
    ascending,
    integers,
    magnitudes,
    mostly_minus_inf,
    normal,
    relu,
    with_nans,
)
from ...cases.draw import Draw
from ...specialists import highway
from ._shared import entry_of_rank, one_index_per_row


def _lower_middle(x: NDArray[Any]) -> Any:
    middle = (x.size - 1) // 2
    return np.partition(x, middle, axis=None)[middle]


whole = Form(torch.median, numpy=[_lower_middle], specialists=[highway.MEDIAN])
along = Form(
    torch.median,
    numpy=[lambda x, dim: entry_of_rank(x, (x.shape[dim] - 1) // 2, dim)],
    numpy_out=[],
    specialists=[highway.MEDIANS],
    without_ties=one_index_per_row,
)
# The median of a row with NaNs is its first NaN. NumPy's partition puts NaNs last, so it is no peer.
along_with_nans = Form(torch.median, numpy=[], without_ties=one_index_per_row)
GROUPS = [
    group(
        "median",
        8,
        whole("whole tensor", normal(LONG_ROW)),
        whole("whole tensor", normal(2000, 2000, dtype=bfloat16)),
        whole("whole tensor", integers(2_000_000, below=1 << 40)),
        whole("whole tensor, half zeros", relu(3_000_000)),
        whole("whole tensor, sorted", ascending(normal(3_000_000))),
        whole("depth map", magnitudes(480, 640)),
        along("long row", normal(3_000_000), dim=0),
        along("vocabulary rows", normal(16, VOCABULARY), dim=-1),
        along("mostly -inf", mostly_minus_inf(16, VOCABULARY), dim=-1),
        along("rows", normal(2048, 1000), dim=-1),
        along_with_nans("rows with NaNs", with_nans(256, 20_000), dim=-1),
        along("rows", normal(20_000, 101), dim=-1),
        along("3x3 blur", normal(250_000, 9), dim=-1),
        along("5x5 blur, middle dim", normal(3, 25, 30_000), dim=1),
        along("columns", normal(1000, 2000), dim=0),
    ),
    tiny_calls(whole("whole tensor", normal(100)), along("rows", normal(10, 10), dim=1)),
]
MANY_CORES = [whole("whole tensor", normal(HUGE)), along("rows", normal(20_000, 1001), dim=-1)]


def draw_median(draw: Draw) -> Case:
    shape, dim = draw.shape_and_dim()
    if draw.random() < 0.3:
        return whole("whole", draw.tensor(shape))
    return along(f"dim {dim}", draw.tensor(shape), dim=dim)


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    return [along("rows", normal(rows, cols), dim=-1), whole("whole tensor", normal(rows, cols))]


FAMILY = Family(GROUPS, MANY_CORES, draw=draw_median, cuda_cases=_cuda_cases)
