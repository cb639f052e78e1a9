"""What an optimiser does with the sparse gradient of a table of embeddings."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

import opsift

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, integers, normal
from ...cases.draw import Draw
from ._shared import at_slices, whole_numbers


def _sparse(values: Tensor, ids: Tensor, rows: int) -> Tensor:
    return torch.sparse_coo_tensor(ids[None], values, (rows, *values.shape[1:]), check_invariants=False)


def _coalesce(values: Tensor, ids: Tensor, rows: int) -> tuple[Tensor, Tensor]:
    result = _sparse(values, ids, rows).coalesce()
    return result.indices()[0], result.values()


def _coalesce_in_numpy(values: NDArray[Any], ids: NDArray[Any], _: int) -> tuple[Any, Any]:
    distinct, places = np.unique(ids, return_inverse=True)
    return distinct, at_slices(np.add, np.zeros((len(distinct), *values.shape[1:]), values.dtype), 0, places, values)


def _coalesce_on_arrays(values: NDArray[Any], ids: NDArray[Any], _: int) -> tuple[Any, Any]:
    distinct, places = opsift.unique(ids, return_inverse=True)
    zeros = np.broadcast_to(values.dtype.type(0), (len(distinct), *values.shape[1:]))
    return distinct, opsift.index_add(zeros, 0, places, values)


coalesce = Form(_coalesce, numpy=[_coalesce_in_numpy], array_function=_coalesce_on_arrays)
add_ = Form(
    lambda x, ids, values: x.add_(_sparse(values, ids, len(x))),
    numpy=[lambda x, ids, values: at_slices(np.add, x, 0, ids, values)],
    array_function=lambda x, ids, values: opsift.index_add_(x, 0, ids, values),
    in_place=True,
)
N = 200_000
GROUPS = [
    group(
        "sparse",
        3,
        coalesce("coalesce, few repeats", whole_numbers(N, 64), integers(N, below=5 * N), 5 * N),
        coalesce("coalesce, many repeats", whole_numbers(N, 32), integers(N, below=10_000), 10_000),
        coalesce("coalesce, elements", whole_numbers(10 * N), integers(10 * N, below=5 * N), 5 * N),
        add_("add rows", normal(5 * N, 64), integers(N, below=5 * N), normal(N, 64)),
        add_("add elements", normal(5 * N), integers(5 * N, below=5 * N), normal(5 * N)),
    ),
    tiny_calls(add_("add rows", normal(10, 10), integers(3, below=10), normal(3, 10))),
]
MANY_CORES = [add_("add rows", normal(N, 64), integers(HUGE // 64, below=N), normal(HUGE // 64, 64))]


def _draw(draw: Draw) -> Case:
    count, *rest = draw.shape(ranks=(1, 2))
    rows = draw.size(1, 2 * count)
    return add_(f"add {count}", normal(rows, *rest), integers(count, below=rows), normal(count, *rest))


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
