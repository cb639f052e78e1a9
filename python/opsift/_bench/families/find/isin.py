"""Special tokens, sets of labels, and filters by identifier."""

import numpy as np
import torch

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, VOCABULARY, integers, normal
from ...cases.draw import Draw

isin = Form(torch.isin, numpy=[np.isin], numpy_out=[])
N = 2_000_000
GROUPS = [
    group(
        "isin",
        8,
        isin("3 tokens", integers(256, 4096, below=VOCABULARY), integers(3, below=VOCABULARY)),
        isin("50 tokens", integers(256, 4096, below=VOCABULARY), integers(50, below=VOCABULARY)),
        isin("100k nodes", integers(N, below=10**6), integers(100_000, below=10**6)),
        isin("100k sparse ids", integers(N, below=1 << 40), integers(100_000, below=1 << 40)),
        isin("1M sparse ids", integers(N // 2, below=1 << 40), integers(N // 2, below=1 << 40)),
        isin("1000 values", normal(N), normal(1000)),
        isin("5 labels", integers(2048, 1024, below=19, dtype=torch.uint8), integers(5, below=19, dtype=torch.uint8)),
    ),
    tiny_calls(isin("3 tokens", integers(100, below=50), integers(3, below=50))),
]
MANY_CORES = [isin("10k sparse ids", integers(HUGE, below=1 << 40), integers(10_000, below=1 << 40))]


def _draw(draw: Draw) -> Case:
    dtype, elements = draw.dtype(), min(draw.elements, 4_000_000)
    count = draw.size(1, elements)
    return isin(f"{count} members", draw.tensor(draw.shape(elements=elements), dtype), draw.dense((count,), dtype))


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
