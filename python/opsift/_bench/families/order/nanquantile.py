"""Quantiles of data with missing values."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ...cases.case import Family, Form, group, tiny_calls
from ...cases.data import HUGE, with_nans
from .quantile import QUARTILES


def _numpy(x: NDArray[Any], q: Any, dim: int | None = None) -> Any:
    return np.nanquantile(x, q, axis=dim).astype(x.dtype)


def _by_sorting(x: NDArray[Any], q: float, dim: int) -> Any:
    """np.nanquantile loops over the rows in Python."""
    ordered = np.sort(x, axis=dim)
    ranks = q * ((~np.isnan(x)).sum(dim, keepdims=True) - 1)
    low = np.take_along_axis(ordered, np.floor(ranks).astype(np.int64), dim)
    high = np.take_along_axis(ordered, np.ceil(ranks).astype(np.int64), dim)
    return (low + (high - low) * (ranks % 1)).squeeze(dim).astype(x.dtype)


few_rows = Form(torch.nanquantile, numpy=[_numpy], numpy_out=[], numpy_tolerance=1e-3)
many_rows = Form(torch.nanquantile, numpy=[_by_sorting], numpy_out=[], numpy_tolerance=1e-3)
GROUPS = [
    group(
        "nanquantile",
        10,
        few_rows("long row", with_nans(3_000_000), 0.99),
        few_rows("long row, quartiles", with_nans(1_000_000), QUARTILES),
        few_rows("long rows", with_nans(8, 150_000), 0.95, dim=1),
        many_rows("rows", with_nans(1000, 1000), 0.9, dim=-1),
        many_rows("rows", with_nans(10_000, 100), 0.5, dim=-1),
        many_rows("rows", with_nans(100_000, 10), 0.5, dim=-1),
        many_rows("columns", with_nans(1300, 768), 0.99, dim=0),
    ),
    tiny_calls(few_rows("row", with_nans(100), 0.9)),
]
MANY_CORES = [few_rows("long row", with_nans(HUGE), 0.99)]
FAMILY = Family(GROUPS, MANY_CORES)
