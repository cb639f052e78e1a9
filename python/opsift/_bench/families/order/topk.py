"""Sampling, retrieval, routing to experts and pruning."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, VOCABULARY, ascending, integers, magnitudes, mostly_minus_inf, normal, relu
from ...cases.draw import Draw
from ._shared import distinct_count, many_indices_per_row


def _numpy(
    x: NDArray[Any], k: int, dim: int, largest: bool = True, sorted: bool = True
) -> tuple[NDArray[Any], NDArray[Any]]:
    rows = x.swapaxes(dim, -1)
    if k == 1:
        indices = (np.argmax if largest else np.argmin)(rows, axis=-1, keepdims=True)
    elif largest:
        indices = np.argpartition(rows, -k)[..., -k:]
    else:
        indices = np.argpartition(rows, k - 1)[..., :k]
    values = np.take_along_axis(rows, indices, -1)
    if sorted and k > 1:
        order = np.argsort(values)[..., :: -1 if largest else 1]
        values = np.take_along_axis(values, order, -1)
        indices = np.take_along_axis(indices, order, -1)
    return values.swapaxes(dim, -1), indices.swapaxes(dim, -1)


def _as_a_set(outputs: list[Tensor], x: Tensor, k: int, dim: int, **_: bool) -> list[Tensor]:
    """Compares unsorted results without sorting them.

    Two choices of k positions in a row hold the same values if they have the same least and
    greatest value, each as many times, and one of them is known to be the top k.
    """
    values, indices = outputs
    extremes = values.amin(dim, keepdim=True), values.amax(dim, keepdim=True)
    counts = [(values == extreme).sum(dim) for extreme in extremes]
    return [*extremes, *counts, x.gather(dim, indices) == values, distinct_count(indices, x, dim)]


topk = Form(torch.topk, numpy=[_numpy], numpy_out=[], without_ties=many_indices_per_row)
unsorted = Form(torch.topk, numpy=[_numpy], numpy_out=[], without_ties=_as_a_set)
GROUPS = [
    group(
        "topk",
        6,
        topk("long row, k=100", normal(10_000_000), 100, dim=0),
        topk("long row, k=1000", normal(4_000_000), 1000, dim=0),
        topk("long row, k=1000", integers(2_000_000, below=1 << 40), 1000, dim=0),
        topk("long row, sorted, k=100", ascending(normal(1_000_000)), 100, dim=0),
        topk("smallest half", magnitudes(1_000_000), 500_000, dim=0, largest=False),
        unsorted("largest fifth, unsorted", magnitudes(3_000_000), 600_000, dim=0, sorted=False),
        unsorted("largest third, unsorted", magnitudes(2_000_000, dtype=bfloat16), 666_666, dim=0, sorted=False),
        topk("vocabulary row, k=50", normal(1, VOCABULARY), 50, dim=-1),
        topk("vocabulary rows, k=50", normal(16, VOCABULARY), 50, dim=-1),
        topk("vocabulary rows, k=50", normal(16, VOCABULARY, dtype=bfloat16), 50, dim=-1),
        topk("mostly -inf, k=50", mostly_minus_inf(16, VOCABULARY), 50, dim=-1),
        topk("classes, k=5", normal(2048, 1000), 5, dim=-1),
        topk("classes, k=1", normal(2048, 1000), 1, dim=-1),
        topk("half zeros, k=32", relu(2048, 1000), 32, dim=-1),
        topk("experts, k=8", normal(16_000, 128), 8, dim=-1),
        topk("experts, k=2", normal(200_000, 8), 2, dim=-1),
        topk("columns, k=10", normal(1000, 2000), 10, dim=0),
    ),
    tiny_calls(topk("row, k=5", normal(100), 5, dim=0), topk("rows, k=2", normal(12, 8), 2, dim=1)),
]
MANY_CORES = [
    topk("long row, k=100", normal(HUGE), 100, dim=0),
    topk("long row, k=100,000", normal(HUGE), 100_000, dim=0),
    unsorted("larger half, unsorted", normal(HUGE), HUGE // 2, dim=0, sorted=False),
    topk("a few long rows, k=1000", normal(5, 4_000_000), 1000, dim=1),
]


def _draw(draw: Draw) -> Case:
    shape, dim = draw.shape_and_dim()
    k, largest = draw.size(1, shape[dim]), draw.random() < 0.8
    return topk(f"k={k}, dim {dim}", draw.tensor(shape), k, dim=dim, largest=largest)


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    k = min(cols, 50)
    return [topk(f"rows, k={k}", normal(rows, cols), k, dim=-1)]


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, cuda_cases=_cuda_cases)
