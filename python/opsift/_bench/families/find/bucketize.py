"""Calibration bins, quantisation and discretised features."""

import numpy as np
import torch

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, ascending, integers, normal
from ...cases.draw import FLOATS, Draw

bucketize = Form(torch.bucketize, numpy=[lambda x, boundaries: np.searchsorted(boundaries, x)], numpy_out=[])
N = 3_000_000
GROUPS = [
    group(
        "bucketize",
        8,
        bucketize("15 bins", normal(N), ascending(normal(16))),
        bucketize("256 bins", normal(N), ascending(normal(255))),
        bucketize("100 bins", normal(N, dtype=torch.float64), ascending(normal(99, dtype=torch.float64))),
        bucketize("256 float64 bins", normal(1080, 1920), ascending(normal(255, dtype=torch.float64))),
        bucketize("64 bins", integers(N, below=10**6), ascending(integers(63, below=10**6))),
        bucketize("32 bins", normal(64, 500), ascending(normal(31))),
    ),
    tiny_calls(bucketize("10 bins", normal(100), ascending(normal(9)))),
]
MANY_CORES = [bucketize("256 bins", normal(HUGE), ascending(normal(255)))]


def _draw(draw: Draw) -> Case:
    dtype, count = draw.choice([*FLOATS, torch.float16, torch.int64, torch.uint8]), draw.size(1, 1000)
    return bucketize(f"{count} boundaries", draw.dense(draw.shape(), dtype), ascending(draw.dense((count,), dtype)))


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
