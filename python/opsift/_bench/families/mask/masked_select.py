"""Keeping the elements that a mask marks."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, LONG_ROW, integers, mask, normal
from ...cases.draw import Draw
from ..index.index import by_mask


def _index(x: NDArray[Any], keep: NDArray[Any]) -> Any:
    return x[np.broadcast_to(keep, x.shape)]


def _compress(x: NDArray[Any], keep: NDArray[Any], out: NDArray[Any] | None = None) -> Any:
    return x.compress(np.broadcast_to(keep, x.shape).ravel(), out=out)


masked_select = Form(torch.masked_select, numpy=[_index, _compress], numpy_out=[_compress])
N = 4_200_000
GROUPS = [
    group(
        "masked_select",
        6,
        masked_select("50% mask", normal(N), mask(N, true=0.5)),
        masked_select("1% mask", normal(LONG_ROW), mask(LONG_ROW, true=0.01)),
        masked_select("99% mask", normal(N), mask(N, true=0.99)),
        masked_select("50% mask", normal(N, dtype=bfloat16), mask(N, true=0.5)),
        masked_select("50% mask", integers(N // 2, below=999), mask(N // 2, true=0.5)),
        masked_select("50% mask", normal(300, 100), mask(300, 100, true=0.5)),
        masked_select("broadcast row mask", normal(3000, 768), mask(3000, 1, true=0.5)),
        masked_select("broadcast column mask", normal(200_000, 10), mask(10, true=0.5)),
        masked_select("50% mask", normal(1500, 1500).transposed(), mask(1500, 1500, true=0.5)),
    ),
    tiny_calls(masked_select("50% mask", normal(100), mask(100, true=0.5))),
]
MANY_CORES = [masked_select("50% mask", normal(HUGE), mask(HUGE, true=0.5))]


def _draw(draw: Draw) -> Case:
    shape = draw.shape()
    if draw.random() < 0.5:
        keep = draw.mask(shape[: draw.randint(1, len(shape))])
        return by_mask(f"x[{keep.description}]", draw.tensor(shape), keep)
    keep = draw.mask(shape, broadcasts=True)
    return masked_select(keep.description, draw.tensor(shape), keep)


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    return [masked_select("50% mask", normal(rows, cols), mask(rows, cols, true=0.5))]


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, cuda_cases=_cuda_cases)
