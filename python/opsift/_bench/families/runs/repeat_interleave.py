"""Batch vectors of graphs, durations of phonemes, shared attention heads, and upsampling."""

import numpy as np
import torch
from torch import bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, integers, normal
from ...cases.draw import Draw

repeat = Form(torch.repeat_interleave, numpy=[lambda x, repeats, dim: np.repeat(x, repeats, dim)])
positions = Form(torch.repeat_interleave, numpy=[lambda repeats: np.repeat(np.arange(len(repeats)), repeats)])
GROUPS = [
    group(
        "repeat_interleave",
        5,
        positions("degrees", integers(500_000, below=10)),
        positions("sizes of graphs", integers(4096, below=200)),
        repeat("short runs", normal(1_000_000), integers(1_000_000, below=5), 0),
        repeat("points", normal(200_000, 3), integers(200_000, below=8), 0),
        repeat("durations", normal(16, 80, 300), integers(300, below=12), 2),
        repeat("rows", normal(5000, 256), integers(5000, below=8), 0),
        repeat("heads, 4 times", normal(4, 8, 512, 128, dtype=bfloat16), 4, 1),
        repeat("pixels, twice", normal(1080, 1920), 2, 1),
    ),
    tiny_calls(repeat("runs", normal(30), integers(30, below=6), 0), repeat("twice", normal(50), 2, 0)),
]
MANY_CORES = [repeat("short runs", normal(HUGE // 4), integers(HUGE // 4, below=9), 0)]


def _draw(draw: Draw) -> Case:
    most = draw.size(2, 30)
    shape = draw.shape(elements=max(draw.elements // most, 4))
    dim = draw.randrange(len(shape))
    repeats = most if draw.random() < 0.3 else integers(shape[dim], below=most + 1)
    return repeat(f"up to {most} times, dim {dim}", draw.tensor(shape), repeats, dim)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
