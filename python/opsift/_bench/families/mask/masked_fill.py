"""Attention masks, filtered logits and ignored labels."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, LONG_ROW, VOCABULARY, causal_mask, integers, mask, normal
from ...cases.draw import Draw


def _put(x: NDArray[Any], where: NDArray[Any], value: float) -> None:
    np.putmask(x, np.broadcast_to(where, x.shape), value)


def _copy_to(x: NDArray[Any], where: NDArray[Any], value: float) -> NDArray[Any]:
    np.copyto(x, value, where=where)
    return x


fill = Form(
    torch.masked_fill,
    numpy=[
        lambda x, where, value: np.where(where, x.dtype.type(value), x),
        lambda x, where, value: _copy_to(x.copy(), where, value),
    ],
)
fill_ = Form(Tensor.masked_fill_, numpy=[_put, _copy_to], in_place=True)
N = 4_200_000
GROUPS = [
    group(
        "masked_fill",
        3,
        fill("50% mask", normal(N), mask(N, true=0.5), 0.0),
        fill("1% mask", normal(LONG_ROW), mask(LONG_ROW, true=0.01), 0.0),
        fill("50% mask", normal(N, dtype=bfloat16), mask(N, true=0.5), 0.0),
        fill("99% mask", normal(8, VOCABULARY), mask(8, VOCABULARY, true=0.99), -np.inf),
        fill("15% mask", integers(64, 512, below=999), mask(64, 512, true=0.15), -100),
        fill("broadcast causal mask", normal(12, 500, 500), causal_mask(500), -np.inf),
        fill("broadcast key mask", normal(16, 12, 100, 100), mask(16, 1, 1, 100, true=0.2), -1e9),
        fill("broadcast row mask", normal(4000, 768), mask(4000, 1, true=0.2), 0.0),
        fill_("in place, 50% mask", normal(N), mask(N, true=0.5), 0.0),
        fill_("in place, 1% mask", normal(N), mask(N, true=0.01), 0.0),
        fill_("in place, causal mask", normal(12, 500, 500), causal_mask(500), -np.inf),
    ),
    tiny_calls(
        fill("50% mask", normal(100), mask(100, true=0.5), 0.0),
        fill_("in place", normal(10, 10), causal_mask(10), -np.inf),
    ),
]
MANY_CORES = [fill("50% mask", normal(HUGE), mask(HUGE, true=0.5), 0.0)]


def _draw(draw: Draw) -> Case:
    shape, form = draw.shape(), draw.choice([fill, fill_])
    where = draw.mask(shape, broadcasts=not form.in_place)
    return form(where.description, draw.tensor(shape), where, 1)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
