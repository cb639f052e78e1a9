"""Arguments and results, seen as flat lists of tensors."""

from typing import Any

import numpy as np
import torch
from torch import Tensor


def flatten(value: object) -> list[Tensor]:
    """Every tensor or NumPy array within `value`, as a tensor."""
    if isinstance(value, tuple | list):
        return [tensor for item in value for tensor in flatten(item)]
    if isinstance(value, np.ndarray | np.generic):
        return [torch.from_numpy(np.array(value))]
    return [value] if isinstance(value, Tensor) else []


def as_numpy(value: object) -> Any:
    """`value` with a NumPy view of the same memory in place of each tensor."""
    if isinstance(value, tuple):
        return tuple(map(as_numpy, value))
    if isinstance(value, list):
        return list(map(as_numpy, value))
    return value.numpy() if isinstance(value, Tensor) else value


def byte_count(value: object) -> int:
    return sum(tensor.nbytes for tensor in flatten(value))


def agree(got: list[Tensor], expected: list[Tensor], tolerance: float) -> bool:
    return len(got) == len(expected) and all(
        _same(a, b, tolerance) for a, b in zip(got, expected, strict=True)
    )


def _same(a: Tensor, b: Tensor, tolerance: float) -> bool:
    if (a.dtype, a.shape) != (b.dtype, b.shape):
        return False
    return torch.equal(a, b) or (
        a.is_floating_point() and torch.allclose(a, b, tolerance, tolerance, equal_nan=True)
    )
