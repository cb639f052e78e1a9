"""Log-probabilities of labels, undoing a sort, and picking tokens."""

import numpy as np
import torch
from torch import bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, VOCABULARY, distinct, integers, normal
from ...cases.draw import Draw, with_size

gather = Form(
    torch.gather, numpy=[lambda x, dim, index: np.take_along_axis(x, index, dim)], numpy_out=[], reads_part=True
)
KEPT_PATCHES = distinct(32, 49, below=196).then(lambda index: index[..., None].expand(-1, -1, 768), "expanded")
GROUPS = [
    group(
        "gather",
        1.5,
        gather("permutation", normal(2_000_000), 0, distinct(2_000_000, below=2_000_000)),
        gather("vocabulary rows", normal(8, VOCABULARY), 1, distinct(8, VOCABULARY, below=VOCABULARY)),
        gather("one label a row", normal(4096, 1000), 1, integers(4096, 1, below=1000)),
        gather("rows", normal(2000, 1000, dtype=bfloat16), 1, integers(2000, 1000, below=1000)),
        gather("neighbours", integers(20_000, 100, below=999), 1, integers(20_000, 16, below=100)),
        gather("rows", normal(200_000, 10), 1, integers(200_000, 10, below=10)),
        gather("columns", normal(1000, 1000), 0, integers(1000, 1000, below=1000)),
        gather("broadcast index", normal(32, 196, 768), 1, KEPT_PATCHES),
    ),
    tiny_calls(gather("one label a row", normal(10, 10), 1, integers(10, 1, below=10))),
]
MANY_CORES = [
    gather("long row", normal(HUGE), 0, integers(HUGE, below=HUGE)),
    gather("rows", normal(20_000, 1000), 1, integers(20_000, 1000, below=1000)),
]


def _draw(draw: Draw) -> Case:
    shape, dim = draw.shape_and_dim()
    count = draw.index_count(shape[dim])
    indices = integers(*with_size(shape, dim, count), below=shape[dim])
    return gather(f"{count} along dim {dim}", draw.tensor(shape), dim, indices)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
