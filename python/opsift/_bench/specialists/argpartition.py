"""The largest k of each row by np.argpartition, which NumPy has from x86-simd-sort."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cases.case import Specialist
from ._shared import has_no_nan


def _along_rows(x: NDArray[Any], indices: NDArray[Any]) -> Any:
    """np.take_along_axis, but faster."""
    return x.take(indices + np.arange(0, x.size, x.shape[1])[:, None])


def _topk(x: NDArray[Any], k: int, dim: int, sorted: bool = True) -> Any:
    indices = np.argpartition(x, -k, axis=dim)[:, -k:]
    values = _along_rows(x, indices)
    if not sorted:
        return values, indices
    order = values.argsort()[:, ::-1]
    return _along_rows(values, order), _along_rows(indices, order)


def _suits(x: NDArray[Any], k: int, dim: int, **_: bool) -> bool:
    return x.ndim == 2 and dim == -1 and has_no_nan(x)


TOPK = Specialist("np.argpartition", _topk, _suits)
