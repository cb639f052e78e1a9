"""How often each label occurs, as in a confusion matrix or the degrees of a graph."""

import numpy as np
import torch
from torch import float64, int32, int64, uint8

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, VOCABULARY, ascending, integers, normal
from ...cases.draw import Draw

bincount = Form(torch.bincount, numpy=[np.bincount])
GROUPS = [
    group(
        "bincount",
        4,
        bincount("256 bins", integers(10_000_000, below=256)),
        bincount("256 bins", integers(10_000_000, below=256, dtype=uint8)),
        bincount("2 bins", integers(3_000_000, below=2, dtype=int32)),
        bincount("361 bins, sorted", ascending(integers(2_000_000, below=361))),
        bincount("tokens", integers(4_000_000, below=VOCABULARY)),
        bincount("1M bins", integers(5_000_000, below=1_000_000)),
        bincount("64 bins", integers(30_000, below=64)),
        bincount("weights", integers(3_000_000, below=1000), normal(3_000_000, dtype=float64)),
    ),
    tiny_calls(bincount("10 bins", integers(100, below=10))),
]
MANY_CORES = [bincount(f"{bins} bins", integers(HUGE, below=bins)) for bins in (256, 1_000_000)]


def _draw(draw: Draw) -> Case:
    size, bins = draw.elements, draw.size(2, 2 * draw.elements)
    labels = integers(size, below=bins, dtype=draw.choice([int64, int64, int32]))
    if draw.random() < 0.25:
        return bincount(f"{bins} bins, weights", labels, normal(size, dtype=float64))
    return bincount(f"{bins} bins", labels)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
