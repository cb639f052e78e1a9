"""What `cat` shares with `stack`, and what the operators on batches of sequences share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...cases.case import Case, Form
from ...cases.draw import Draw, Shape

_MOST_TENSORS = 2000


def row_major(joined: NDArray[Any]) -> NDArray[Any]:
    """NumPy's join in the layout that PyTorch would give: row-major, or else channels-last.

    NumPy keeps the memory order of permuted inputs, and so would skip a transposition.
    """
    is_channels_last = joined.ndim >= 4 and joined.strides[1] == joined.itemsize
    return joined if is_channels_last else np.ascontiguousarray(joined)


def draw_join(draw: Draw, form: Form, adds_dim: bool) -> Case:
    count = draw.size(2, min(max(draw.elements // 5, 2), _MOST_TENSORS))
    shape = draw.shape((1, 2, 3), max(draw.elements // count, 2))
    dim = draw.choice([0, draw.randrange(len(shape) + adds_dim)])
    return form(f"dim {dim}", draw.tensor(shape).times(count), dim=dim)


def draw_batch(draw: Draw) -> tuple[int, int, Shape]:
    """The number of sequences, the length of the longest, and the shape of one time step."""
    batch, longest, *features = draw.shape((2, 3, 3))
    return min(batch, _MOST_TENSORS), longest, tuple(features)
