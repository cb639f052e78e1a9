"""Clearing channels and rows, and banning tokens."""

import numpy as np
import torch
from torch import Tensor, bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, LONG_ROW, VOCABULARY, distinct, integers, normal
from ...cases.draw import Draw
from ._shared import set_slices

fill = Form(torch.index_fill, numpy=[lambda x, *rest: set_slices(x.copy(), *rest)])
fill_ = Form(Tensor.index_fill_, numpy=[set_slices], in_place=True)
GROUPS = [
    group(
        "index_fill",
        2,
        fill("30% of rows", normal(3072, 768), 0, distinct(920, below=3072), 0.0),
        fill("30% of columns", normal(768, 3072), 1, distinct(920, below=3072), 0.0),
        fill("half the columns", normal(4096, 1000, dtype=bfloat16), 1, distinct(500, below=1000), 0.0),
        fill("1% of a long row", normal(LONG_ROW), 0, integers(168_000, below=LONG_ROW), 0.0),
        fill("banned tokens", normal(16, VOCABULARY), 1, distinct(1500, below=VOCABULARY), -np.inf),
        fill("channels", normal(16, 100, 28, 28), 1, distinct(30, below=100), 0.0),
        fill_("in place, 30% of rows", normal(3072, 768), 0, distinct(920, below=3072), 0.0),
        fill_("in place, 30% of columns", normal(768, 3072), 1, distinct(920, below=3072), 0.0),
        fill_("in place, short rows", normal(200_000, 10), 0, distinct(100_000, below=200_000), 0.0),
        fill_("in place, 3 columns", normal(200_000, 10), 1, distinct(3, below=10), 0.0),
        fill_("in place, repeated", integers(2_000_000, below=20), 0, integers(1_000_000, below=2_000_000), -100),
        fill_("in place, banned tokens", normal(16, VOCABULARY), 1, distinct(1500, below=VOCABULARY), -np.inf),
    ),
    tiny_calls(
        fill("rows", normal(10, 10), 0, distinct(3, below=10), 0.0),
        fill_("in place", normal(100), 0, distinct(10, below=100), 0.0),
    ),
]
MANY_CORES = [
    fill("30% of columns", normal(5000, 4000), 1, distinct(1200, below=4000), 0.0),
    fill_("in place, long row", normal(HUGE), 0, integers(HUGE // 2, below=HUGE), 0.0),
]


def _draw(draw: Draw) -> Case:
    shape, dim = draw.shape_and_dim()
    form, count = draw.choice([fill, fill_]), draw.index_count(shape[dim])
    return form(f"{count} along dim {dim}", draw.tensor(shape), dim, integers(count, below=shape[dim]), 1)


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    return [fill("10% of columns", normal(rows, cols), 1, integers(cols // 10, below=cols), 0.0)]


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, cuda_cases=_cuda_cases)
