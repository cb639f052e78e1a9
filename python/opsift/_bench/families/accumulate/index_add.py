"""Sums of rows by cluster, the outputs of experts, and the gradient of index_select."""

import numpy as np
import torch
from torch import Tensor

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, distinct, integers, normal
from ...cases.draw import Draw
from ._shared import at_slices, draw_slices, label_of

add = Form(torch.index_add, numpy=[lambda x, *rest: at_slices(np.add, x.copy(), *rest)])
add_ = Form(Tensor.index_add_, numpy=[lambda *arguments: at_slices(np.add, *arguments)], in_place=True)
N = 2_000_000
GROUPS = [
    group(
        "index_add",
        3,
        add_("2M rows", normal(100_000, 16), 0, integers(N, below=100_000), normal(N, 16)),
        add("cluster sums", normal(256, 64), 0, integers(200_000, below=256), normal(200_000, 64)),
        add_("an expert's tokens", normal(4096, 1024), 0, distinct(1000, below=4096), normal(1000, 1024)),
        add_("columns", normal(768, 3072), 1, integers(920, below=3072), normal(768, 920)),
        add_("channels", normal(16, 100, 28, 28), 1, integers(60, below=100), normal(16, 60, 28, 28)),
        add_("long row", normal(N), 0, integers(N, below=N), normal(N)),
    ),
    tiny_calls(add_("rows", normal(10, 10), 0, integers(3, below=10), normal(3, 10))),
]
MANY_CORES = [add_("rows", normal(20_000, 200), 0, integers(HUGE // 200, below=20_000), normal(HUGE // 200, 200))]


def _draw(draw: Draw) -> Case:
    arguments = draw_slices(draw)
    return draw.choice([add, add_])(label_of(*arguments[1:]), *arguments)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
