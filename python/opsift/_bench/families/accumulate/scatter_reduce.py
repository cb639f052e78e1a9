"""Pooling the points of each voxel, and the largest message to each node of a graph."""

import torch

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, integers, normal
from ...cases.draw import Draw
from ._shared import at_elements, draw_elements, label_of, reducer, row_index

reduce = Form(torch.scatter_reduce, numpy=[reducer(at_elements)])
N = 1_000_000
MESSAGES = normal(50_000, 32), 0, row_index(N, 32, below=50_000), normal(N, 32)
POINTS = normal(50_000, 3), 0, row_index(N, 3, below=50_000), normal(N, 3)
GROUPS = [
    group(
        "scatter_reduce",
        3,
        reduce("largest score", normal(100_000), 0, integers(2 * N, below=100_000), normal(2 * N), "amax"),
        reduce("largest in rows", normal(2000, 100), 1, integers(2000, 1000, below=100), normal(2000, 1000), "amax"),
        reduce("largest message", *MESSAGES, "amax", include_self=False),
        reduce("mean message", *MESSAGES, "mean", include_self=False),
        reduce("lowest point", *POINTS, "amin", include_self=False),
        reduce("mean point", *POINTS, "mean", include_self=False),
    ),
    tiny_calls(reduce("rows", normal(5, 10), 0, row_index(10, 10, below=5), normal(10, 10), "amax")),
]
MANY_CORES = [
    reduce("messages", normal(100_000, 20), 0, row_index(N, 20, below=100_000), normal(HUGE // 20, 20), "amax")
]


def _draw(draw: Draw) -> Case:
    arguments, how = draw_elements(draw), draw.choice(["sum", "mean", "amax", "amin"])
    return reduce(f"{how} of {label_of(*arguments[1:])}", *arguments, how, include_self=draw.random() < 0.5)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
