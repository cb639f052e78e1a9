"""Ranking metrics, top-p sampling, model merging and graph edges."""

import random
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import (
    FLOATS_PER_MB,
    HUGE,
    VOCABULARY,
    ascending,
    integers,
    magnitudes,
    mostly_minus_inf,
    normal,
    relu,
)
from ...cases.draw import Draw
from ...specialists import highway
from ._shared import many_indices_per_row


def _argsort(x: NDArray[Any], dim: int, descending: bool = False, stable: bool = False) -> NDArray[Any]:
    # Where the caller did not ask for stability, NumPy may use its faster, unstable sort.
    order = np.argsort(x, axis=dim, kind="stable" if stable else None)
    return np.flip(order, dim) if descending else order


def _sort(x: NDArray[Any], dim: int, **options: bool) -> tuple[NDArray[Any], NDArray[Any]]:
    order = _argsort(x, dim, **options)
    return np.take_along_axis(x, order, dim), order


def _sort_twice(x: NDArray[Any], dim: int, descending: bool = False) -> tuple[NDArray[Any], NDArray[Any]]:
    """A vectorised sort of the values can be faster than fetching them by index."""
    values = np.sort(x, axis=dim)
    return np.flip(values, dim) if descending else values, _argsort(x, dim, descending)


def _sort_into(x: NDArray[Any], out: NDArray[Any]) -> None:
    np.copyto(out, x)
    out.sort(axis=0)


sort = Form(torch.sort, numpy=[_sort, _sort_twice], numpy_out=[], without_ties=many_indices_per_row)
argsort = Form(torch.argsort, numpy=[_argsort], specialists=[highway.ARGSORT], without_ties=many_indices_per_row)
stable_argsort = Form(torch.argsort, numpy=[_argsort], specialists=[highway.ARGSORT])
msort = Form(torch.msort, numpy=[lambda x: np.sort(x, axis=0)], numpy_out=[_sort_into], specialists=[highway.MSORT])
GROUPS = [
    group(
        "sort",
        3,
        sort("long row", normal(1_000_000), dim=0),
        sort("edge keys", integers(1_000_000, below=10**10), dim=0),
        argsort("argsort, scores", normal(2_000_000), dim=0, descending=True),
        argsort("argsort, magnitudes", magnitudes(1_000_000, dtype=bfloat16), dim=0),
        argsort("argsort, half zeros", relu(1_000_000), dim=0),
        argsort("argsort, sorted", ascending(normal(1_000_000)), dim=0),
        stable_argsort("stable argsort, 20 labels", integers(1_000_000, below=20), dim=0, stable=True),
        sort("vocabulary rows", normal(4, VOCABULARY), dim=-1, descending=True),
        argsort("argsort, mostly -inf", mostly_minus_inf(4, VOCABULARY), dim=-1, descending=True),
        sort("boxes", normal(20_000), dim=0, descending=True),
        sort("rows", normal(600, 1000), dim=-1),
        argsort("argsort, rows", normal(6000, 100), dim=-1),
        sort("rows", normal(60_000, 10), dim=-1),
        argsort("argsort, columns", normal(1000, 600), dim=0),
    ),
    group(
        "msort",
        1.8,
        msort("msort, long row", normal(1_000_000)),
        msort("msort, edge keys", integers(1_000_000, below=10**10)),
        msort("msort, magnitudes", magnitudes(1_000_000, dtype=bfloat16)),
        msort("msort, half zeros", relu(1_000_000)),
        msort("msort, sorted", ascending(normal(1_000_000))),
        msort("msort, columns", normal(1000, 600)),
        msort("msort, columns", normal(10, 60_000)),
    ),
    tiny_calls(
        sort("row", normal(100), dim=0),
        argsort("argsort, rows", normal(10, 10), dim=1),
        msort("msort, row", normal(100)),
    ),
]
MANY_CORES = [
    sort("long row", normal(HUGE), dim=0),
    argsort("argsort, edge keys", integers(HUGE, below=10**10), dim=0),
    msort("msort, long row", normal(HUGE)),
    sort("a few long rows", normal(5, 4_000_000), dim=1),
    sort("32 rows", normal(32, 625_000), dim=1),
]


def _draw(draw: Draw) -> Case:
    shape, dim = draw.shape_and_dim()
    form = draw.choice([sort, argsort, msort])
    if form is msort:
        return msort("msort", draw.tensor(shape))
    return form(f"{form.torch.__name__}, dim {dim}", draw.tensor(shape), dim=dim, descending=draw.random() < 0.5)


def _sort_ragged_vectors() -> None:
    sizes, values = random.Random(0), torch.rand(16 * FLOATS_PER_MB)
    for _ in range(12):
        values[: sizes.randint(1, len(values))].sort()


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, memory_loops={"ragged, up to 16 MB": _sort_ragged_vectors})
