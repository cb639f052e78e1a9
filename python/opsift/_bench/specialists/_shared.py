"""Finding a specialist's package, and telling which inputs suit it."""

import functools
import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray


@functools.cache
def package(name: str) -> Any:
    """The module, or None if it is not installed."""
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def has_no_nan(x: NDArray[Any]) -> bool:
    """Each library has its own rules for NaN, and none has all of PyTorch's."""
    return not np.isnan(x).any()


def has_dense_lines(x: NDArray[Any], dim: int) -> bool:
    """Whether the lines along `dim` lie one after another in memory."""
    return x.size > 1 and x.swapaxes(dim, -1).flags.c_contiguous
