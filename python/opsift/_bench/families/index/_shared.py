"""What the families that write slices have in common."""

from typing import Any

from numpy.typing import NDArray


def set_slices(x: NDArray[Any], dim: int, index: NDArray[Any], values: Any) -> NDArray[Any]:
    x[(slice(None),) * dim + (index,)] = values
    return x
