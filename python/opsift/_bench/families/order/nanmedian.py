"""Medians of data with missing values."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16

from ...cases.case import Family, Form, group, tiny_calls
from ...cases.data import HUGE, normal, with_nans
from ._shared import one_index_per_row


def _lower_middle(x: NDArray[Any]) -> Any:
    middle = (x.size - np.count_nonzero(np.isnan(x)) - 1) // 2
    return np.partition(x, middle, axis=None)[middle]


def _lower_middles(x: NDArray[Any], dim: int) -> tuple[NDArray[Any], NDArray[Any]]:
    # Each row has a rank of its own, which argpartition cannot take.
    middles = ((~np.isnan(x)).sum(dim, keepdims=True) - 1).clip(0) // 2
    # NumPy's vectorised argsort does not take NaN.
    order = np.argsort(np.fmin(x, np.inf), axis=dim)
    indices = np.take_along_axis(order, middles, dim)
    return np.take_along_axis(x, indices, dim).squeeze(dim), indices.squeeze(dim)


whole = Form(torch.nanmedian, numpy=[_lower_middle])
along = Form(torch.nanmedian, numpy=[_lower_middles], numpy_out=[], without_ties=one_index_per_row)
GROUPS = [
    group(
        "nanmedian",
        8,
        whole("whole tensor", with_nans(8_000_000)),
        whole("whole tensor, no NaN", normal(2000, 2000, dtype=bfloat16)),
        along("long rows", with_nans(12, 150_000), dim=-1),
        along("rows", with_nans(2000, 1000), dim=-1),
        along("rows", with_nans(20_000, 100), dim=-1),
        along("rows", with_nans(200_000, 10), dim=-1),
        along("columns", with_nans(1000, 2000), dim=0),
    ),
    tiny_calls(whole("whole tensor", with_nans(100)), along("rows", with_nans(10, 10), dim=1)),
]
MANY_CORES = [whole("whole tensor", with_nans(HUGE))]
FAMILY = Family(GROUPS, MANY_CORES)
