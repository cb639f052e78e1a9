"""Selection in NumPy, and `without_ties` functions for operators that return indices.

Among equal elements any index is right, so indices are compared by the elements they point to.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


def entry_of_rank(x: NDArray[Any], rank: int, dim: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The value and index that come at `rank`, from 0, in the order along `dim`."""
    indices = np.argpartition(x, rank, axis=dim).take([rank], axis=dim)
    return np.take_along_axis(x, indices, dim).squeeze(dim), indices.squeeze(dim)


def one_index_per_row(outputs: list[Tensor], x: Tensor, *_: object, dim: int) -> list[Tensor]:
    """The values, and the elements that the indices point to."""
    values, indices = outputs
    return [values, x.gather(dim, indices.unsqueeze(dim))]


def many_indices_per_row(outputs: list[Tensor], x: Tensor, *_: object, dim: int, **__: bool) -> list[Tensor]:
    """The values if any, the elements that the indices point to, and a count that shows repeats."""
    *values, indices = outputs
    return [*values, x.gather(dim, indices), distinct_count(indices, x, dim)]


def distinct_count(indices: Tensor, x: Tensor, dim: int) -> Tensor:
    """How many positions of `x` the indices name. An index repeated within a row lowers it."""
    return torch.zeros_like(x, dtype=torch.bool).scatter_(dim, indices, True).count_nonzero()
