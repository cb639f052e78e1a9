"""The largest and the mean row of each cluster."""

import warnings

import torch

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, integers, normal
from ...cases.draw import Draw
from ._shared import at_slices, draw_slices, label_of, reducer

warnings.filterwarnings("ignore", r"index_reduce\(\) is in beta")


reduce = Form(torch.index_reduce, numpy=[reducer(at_slices)])
N = 200_000
GROUPS = [
    group(
        "index_reduce",
        3,
        reduce("largest row", normal(10_000, 32), 0, integers(N, below=10_000), normal(N, 32), "amax"),
        reduce("largest score", normal(N), 0, integers(10 * N, below=N), normal(10 * N), "amax"),
        reduce("mean row", normal(256, 64), 0, integers(N, below=256), normal(N, 64), "mean", include_self=False),
    ),
    tiny_calls(reduce("rows", normal(10, 10), 0, integers(3, below=10), normal(3, 10), "amax")),
]
MANY_CORES = [reduce("rows", normal(20_000, 100), 0, integers(N, below=20_000), normal(HUGE // 100, 100), "amax")]


def _draw(draw: Draw) -> Case:
    arguments, how = draw_slices(draw), draw.choice(["mean", "amax", "amin"])
    return reduce(f"{how} of {label_of(*arguments[1:])}", *arguments, how, include_self=draw.random() < 0.5)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
