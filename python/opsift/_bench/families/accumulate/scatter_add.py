"""Messages along the edges of a graph, sums by label, and the gradient of a gather."""

import numpy as np
import torch
from torch import Tensor, bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, ascending, integers, normal
from ...cases.draw import Draw
from ._shared import at_elements, draw_elements, label_of, row_index

add = Form(torch.scatter_add, numpy=[lambda x, *rest: at_elements(np.add, x.copy(), *rest)])
add_ = Form(Tensor.scatter_add_, numpy=[lambda *arguments: at_elements(np.add, *arguments)], in_place=True)
N = 2_000_000
SORTED_ROWS = ascending(integers(500_000, below=50_000)).then(lambda index: index[:, None].expand(-1, 32), "expanded")
GROUPS = [
    group(
        "scatter_add",
        3,
        add_("2M messages", normal(100_000, 16), 0, row_index(N, 16, below=100_000), normal(N, 16)),
        add_("wide messages", normal(20_000, 128), 0, row_index(200_000, 128, below=20_000), normal(200_000, 128)),
        add_("sorted messages", normal(50_000, 32), 0, SORTED_ROWS, normal(500_000, 32)),
        add_("points", normal(50_000, 3), 0, row_index(N, 3, below=50_000), normal(N, 3)),
        add_(
            "messages",
            normal(20_000, 64, dtype=bfloat16),
            0,
            row_index(300_000, 64, below=20_000),
            normal(300_000, 64, dtype=bfloat16),
        ),
        add("sums by label", normal(1000), 0, integers(N, below=1000), normal(N)),
        add_("degrees", integers(N, below=2), 0, integers(2 * N, below=N), integers(2 * N, below=2)),
        add_("gradient of a gather", normal(4000, 1000), 1, integers(4000, 300, below=1000), normal(4000, 300)),
    ),
    tiny_calls(add_("rows", normal(5, 10), 0, row_index(10, 10, below=5), normal(10, 10))),
]
MANY_CORES = [
    add_("messages", normal(100_000, 16), 0, row_index(HUGE // 16, 16, below=100_000), normal(HUGE // 16, 16)),
    add_("long row", normal(N), 0, integers(HUGE, below=N), normal(HUGE)),
    add_("sums by label", normal(1000), 0, integers(HUGE, below=1000), normal(HUGE)),
]


def _draw(draw: Draw) -> Case:
    arguments = draw_elements(draw)
    return draw.choice([add, add_])(label_of(*arguments[1:]), *arguments)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
