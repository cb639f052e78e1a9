"""Look-ups by flat index."""

import math

import numpy as np
import torch
from torch import bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, ascending, distinct, integers, normal
from ...cases.draw import Draw

take = Form(
    torch.take,
    numpy=[np.take],
    # In its default mode, take writes to a buffer and then copies that to `out`.
    numpy_out=[lambda x, index, out: x.take(index, out=out, mode="clip")],
    reads_part=True,
)
N = 2_000_000
GROUPS = [
    group(
        "take",
        None,
        take("permutation", normal(N), distinct(N, below=N)),
        take("sorted indices", normal(N), ascending(integers(N // 2, below=N))),
        take("small table", normal(256), integers(1080, 1920, below=256)),
        take("small table", normal(16, dtype=bfloat16), integers(N, below=16)),
        take("relabelling", integers(50_257, below=999), integers(64, 512, below=50_257)),
        take("samples", normal(1500, 1500).transposed(), integers(200_000, below=1500 * 1500)),
    ),
    tiny_calls(take("row", normal(100), integers(100, below=100))),
]
MANY_CORES = [take("small table", normal(256), integers(HUGE, below=256))]


def _draw(draw: Draw) -> Case:
    shape = draw.shape()
    size = math.prod(shape)
    count = draw.index_count(size)
    return take(f"{count} elements", draw.tensor(shape), integers(count, below=size))


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
