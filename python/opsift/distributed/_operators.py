"""opsift's operators on 0-d and 1-D CPU tensors, on as many threads as PyTorch is set to use.

They are called through the array functions, so nothing here depends on whether the plug-in is
enabled. PyTorch allocates the outputs that may reach the user, since a tensor that is imported
through DLPack cannot be resized.
"""

import enum
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils.dlpack import from_dlpack

from .. import _arrays

# The dtypes that have an order.
DTYPES = (
    *(torch.bool, torch.uint8, torch.uint16, torch.uint32, torch.uint64),
    *(torch.int8, torch.int16, torch.int32, torch.int64),
    *(torch.float16, torch.bfloat16, torch.float32, torch.float64),
)


class Count(enum.IntEnum):
    """The meaning of each of the counts that sieve() gives."""

    BELOW = 0
    AT_LOW = 1
    BETWEEN = 2
    AT_HIGH = 3
    ABOVE = 4
    NANS = 5


def sieve(
    vector: torch.Tensor, low: torch.Tensor, high: torch.Tensor
) -> tuple[torch.Tensor, list[int]]:
    """The elements strictly between `low` and `high`, and a number for each Count."""
    between, counts = _call(_arrays._sieve, vector, low, high)
    return from_dlpack(between), counts.tolist()


def take(vector: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    out = _empty(positions.shape, vector.dtype)
    _call(_arrays.take, vector, positions, out=out)
    return out


def kthvalue(vector: torch.Tensor, k: int) -> tuple[torch.Tensor, torch.Tensor]:
    out = _empty_values_and_indices([], vector.dtype)
    _call(_arrays.kthvalue, vector, k, out=out)
    return out


def topk(vector: torch.Tensor, k: int, largest: bool) -> tuple[torch.Tensor, torch.Tensor]:
    """Not sorted, but with ties in the vector's order."""
    out = _empty_values_and_indices([k], vector.dtype)
    _call(_arrays.topk, vector, k, largest=largest, sorted=False, out=out)
    return out


def sort(vector: torch.Tensor, descending: bool) -> tuple[torch.Tensor, torch.Tensor]:
    out = _empty_values_and_indices(vector.shape, vector.dtype)
    _call(_arrays.sort, vector, descending=descending, out=out)
    return out


def interpolate(pair: torch.Tensor, weight: float) -> torch.Tensor:
    """The value `weight` of the way from the lower of two elements to the higher."""
    out = _empty([], pair.dtype)
    _call(_arrays.quantile, pair, weight, out=out)
    return out


def join(parts: Sequence[torch.Tensor], dtype: torch.dtype) -> torch.Tensor:
    """One vector of the elements of all `parts`, which have that dtype unless they are empty."""
    vectors = [part.reshape(-1) for part in parts if part.numel()]
    out = _empty([sum(map(len, vectors))], dtype)
    if vectors:
        _call(_arrays.cat, vectors, out=out)
    return out


def _call(function: Callable[..., Any], *args: object, **kwargs: object) -> Any:
    return _arrays._with_threads(torch.get_num_threads(), function, *args, **kwargs)


def _empty(shape: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
    try:
        return torch.empty(shape, dtype=dtype, device="cpu")
    except RuntimeError as error:  # how PyTorch says that it is out of memory
        raise MemoryError(f"no memory for an output of shape {tuple(shape)}") from error


def _empty_values_and_indices(
    shape: Sequence[int], dtype: torch.dtype
) -> tuple[torch.Tensor, torch.Tensor]:
    return _empty(shape, dtype), _empty(shape, torch.int64)
