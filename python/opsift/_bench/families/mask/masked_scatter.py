"""Putting compacted values back, as when image tokens join a text's embeddings."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, bfloat16

from ...cases.case import Family, Form, group, tiny_calls
from ...cases.data import HUGE, integers, mask, normal


def _place(x: NDArray[Any], where: NDArray[Any], source: NDArray[Any]) -> NDArray[Any]:
    if where.shape != x.shape:
        where = where.squeeze(-1)
    x[where] = source[: np.count_nonzero(where)]
    return x


def _by_index(x: NDArray[Any], where: NDArray[Any], source: NDArray[Any]) -> NDArray[Any]:
    index = np.flatnonzero(where)
    x[index] = source[: index.size]
    return x


scatter = Form(
    torch.masked_scatter, numpy=[lambda x, *rest: _place(x.copy(), *rest), lambda x, *rest: _by_index(x.copy(), *rest)]
)
scatter_ = Form(Tensor.masked_scatter_, numpy=[_place, _by_index], in_place=True)
N = 3_000_000
GROUPS = [
    group(
        "masked_scatter",
        None,
        scatter("50% mask", normal(N), mask(N, true=0.5), normal(1_510_000)),
        scatter("1% mask", normal(N), mask(N, true=0.01), normal(32_000)),
        scatter("50% mask", integers(N, below=999), mask(N, true=0.5), integers(1_510_000, below=999)),
        scatter("image tokens", normal(3000, 768), mask(3000, 1, true=0.3), normal(1000, 768)),
        scatter(
            "image tokens",
            normal(3000, 768, dtype=bfloat16),
            mask(3000, 1, true=0.3),
            normal(1000, 768, dtype=bfloat16),
        ),
        scatter_("in place, 50% mask", normal(N), mask(N, true=0.5), normal(1_510_000)),
        scatter_("in place, 1% mask", normal(N), mask(N, true=0.01), normal(32_000)),
    ),
    tiny_calls(scatter("50% mask", normal(100), mask(100, true=0.5), normal(100))),
]
MANY_CORES = [scatter("50% mask", normal(HUGE), mask(HUGE, true=0.5), normal(10_100_000))]
FAMILY = Family(GROUPS, MANY_CORES)
