"""What the families that accumulate have in common."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ...cases.data import Data, describe, integers
from ...cases.draw import Draw, with_size

# The sums of 16-bit floats depend on stock's path, so that arrays and the plug-in would differ.
DTYPES = [torch.float32] * 4 + [torch.float64, torch.int64, torch.int32]


def whole_numbers(*shape: int, dtype: torch.dtype = torch.float32) -> Data:
    """Values whose sum is exact in any order, for calls in which stock's order varies."""
    return Data(describe(dtype, shape), lambda: torch.randint(-3, 4, shape).to(dtype))


def row_index(count: int, cols: int, *, below: int) -> Data:
    """An index that is expanded along its rows, as torch_geometric makes it."""
    return integers(count, 1, below=below).then(lambda index: index.expand(count, cols), "expanded")


def draw_slices(draw: Draw) -> tuple[Data, int, Data, Data]:
    """The target, dim, index and source of a call that sends slices to fewer places."""
    shape, dim = draw.shape_and_dim()
    size, dtype = draw.size(1, shape[dim]), draw.choice(DTYPES)
    target = draw.tensor(with_size(shape, dim, size), dtype, finite=True)
    return target, dim, integers(shape[dim], below=size), draw.tensor(shape, dtype, finite=True)


def draw_elements(draw: Draw) -> tuple[Data, int, Data, Data]:
    """The same with an index for each element, which half of the time is expanded."""
    shape, dim = draw.shape_and_dim()
    size, dtype = draw.size(1, shape[dim]), draw.choice(DTYPES)
    stored = draw.choice([shape, with_size((1,) * len(shape), dim, shape[dim])])
    index = integers(*stored, below=size).then(lambda index: index.expand(shape), "")
    target = draw.tensor(with_size(shape, dim, size), dtype, finite=True)
    return target, dim, index, draw.tensor(shape, dtype, finite=True)


def label_of(dim: int, index: Data, source: Data) -> str:
    return f"{source.description} by {index.description.strip()} along dim {dim}"


def at_slices(ufunc: np.ufunc, x: NDArray[Any], dim: int, index: NDArray[Any], source: NDArray[Any]) -> NDArray[Any]:
    ufunc.at(np.moveaxis(x, dim, 0), index, np.moveaxis(source, dim, 0))
    return x


def at_elements(ufunc: np.ufunc, x: NDArray[Any], dim: int, index: NDArray[Any], source: NDArray[Any]) -> NDArray[Any]:
    places: list[NDArray[Any]] = list(np.indices(index.shape, sparse=True))
    places[dim] = index
    ufunc.at(x, tuple(places), source)
    return x


def reducer(at: Callable[..., NDArray[Any]]) -> Callable[..., NDArray[Any]]:
    """NumPy's way to scatter_reduce or index_reduce, from one of the two functions above."""

    def reduce(
        x: NDArray[Any], dim: int, index: NDArray[Any], source: NDArray[Any], how: str, include_self: bool = True
    ) -> NDArray[Any]:
        result, ufunc = x.copy(), {"amax": np.maximum, "amin": np.minimum}.get(how, np.add)
        if include_self and how != "mean":
            return at(ufunc, result, dim, index, source)
        counts = at(np.add, np.zeros(x.shape, x.dtype), dim, index, np.broadcast_to(x.dtype.type(1), source.shape))
        if not include_self:
            result[counts > 0] = source.min() if how == "amax" else source.max() if how == "amin" else 0
        at(ufunc, result, dim, index, source)
        divide = np.divide if x.dtype.kind == "f" else np.floor_divide
        return np.asarray(divide(result, np.maximum(counts + include_self, 1))) if how == "mean" else result

    return reduce
