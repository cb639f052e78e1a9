"""Choosing between two tensors or numbers by a mask."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, LONG_ROW, VOCABULARY, causal_mask, integers, mask, normal
from ...cases.draw import Draw


def _into(condition: NDArray[Any], a: Any, b: Any, out: NDArray[Any]) -> None:
    np.copyto(out, b)
    np.copyto(out, a, where=condition)


where = Form(torch.where, numpy=[np.where], numpy_out=[_into], main_input=1)
# PyTorch has no `out=` where an operand is a number.
or_number = Form(torch.where, numpy=[lambda condition, a, b: np.where(condition, a, a.dtype.type(b))], main_input=1)
N = 4_200_000
GROUPS = [
    group(
        "where",
        3,
        where("50% mask", mask(N, true=0.5), normal(N), normal(N)),
        where("1% mask", mask(N, true=0.01), normal(N), normal(N)),
        where("50% mask", mask(N, true=0.5), normal(N, dtype=bfloat16), normal(N, dtype=bfloat16)),
        where("50% mask", mask(N // 2, true=0.5), integers(N // 2, below=999), integers(N // 2, below=999)),
        where("50% mask", mask(300, 100, true=0.5), normal(300, 100), normal(300, 100)),
        or_number("50% mask, or zero", mask(LONG_ROW, true=0.5), normal(LONG_ROW), 0.0),
        or_number("1% mask, or -inf", mask(8, VOCABULARY, true=0.01), normal(8, VOCABULARY), -np.inf),
        or_number("15% mask, or -100", mask(64, 512, true=0.15), integers(64, 512, below=999), -100),
        or_number("broadcast causal mask", causal_mask(500), normal(12, 500, 500), -np.inf),
        where("broadcast row mask", mask(4000, 1, true=0.5), normal(4000, 768), normal(768)),
        where("broadcast over 3", mask(700_000, 1, true=0.5), normal(700_000, 3), normal(700_000, 3)),
        where("mixed layouts", mask(1500, 1500, true=0.5), normal(1500, 1500).transposed(), normal(1500, 1500)),
    ),
    tiny_calls(
        where("50% mask", mask(100, true=0.5), normal(100), normal(100)),
        or_number("or zero", mask(10, 10, true=0.5), normal(10, 10), 0.0),
    ),
]
MANY_CORES = [where("50% mask", mask(HUGE, true=0.5), normal(HUGE), normal(HUGE))]


def _draw(draw: Draw) -> Case:
    shape, dtype = draw.shape(), draw.dtype()
    condition, a = draw.mask(shape, broadcasts=True), draw.tensor(shape, dtype)
    if draw.random() < 0.4:
        return or_number(f"{condition.description}, or 0", condition, a, 0)
    b = draw.tensor(shape, dtype)
    return where(f"{condition.description}, or {b.description}", condition, a, b)


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    condition, x = mask(rows, cols, true=0.5), normal(rows, cols)
    strided = [data.then(lambda tensor: tensor[:, ::2], "[:, ::2]") for data in (condition, x, x)]
    return [or_number("50% mask, or zero", condition, x, 0.0), where("50% mask", *strided)]


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, cuda_cases=_cuda_cases)
