"""The gradient of a table of embeddings."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

import opsift

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, integers, normal
from ...cases.draw import FLOATS, Draw
from ._shared import at_slices


def _in_torch(gradient: Tensor, ids: Tensor, rows: int) -> Any:
    return torch.ops.aten.embedding_dense_backward.default(gradient, ids, rows, -1, False)


def _in_numpy(gradient: NDArray[Any], ids: NDArray[Any], rows: int) -> NDArray[Any]:
    return at_slices(np.add, np.zeros((rows, gradient.shape[1]), gradient.dtype), 0, ids, gradient)


def _on_arrays(gradient: NDArray[Any], ids: NDArray[Any], rows: int) -> Any:
    zeros = np.broadcast_to(gradient.dtype.type(0), (rows, gradient.shape[1]))
    return opsift.index_add(zeros, 0, ids, gradient)


backward = Form(_in_torch, numpy=[_in_numpy], array_function=_on_arrays)


def _case(count: int, width: int, rows: int, dtype: torch.dtype = torch.float32) -> Case:
    return backward(f"into {rows:,} rows", normal(count, width, dtype=dtype), integers(count, below=rows), rows)


def _draw(draw: Draw) -> Case:
    width = draw.size(1, min(draw.elements, 2048))
    count = draw.elements // width
    return _case(count, width, draw.size(1, 2 * count), draw.choice(FLOATS))


GROUPS = [
    group("embedding_backward", 3, _case(8192, 768, 30_522), _case(500_000, 16, 100_000), _case(65_536, 128, 256)),
    tiny_calls(_case(10, 10, 5)),
]
FAMILY = Family(GROUPS, [_case(HUGE // 64, 64, 50_000)], draw=_draw)
