"""One-hot codes, undoing a sort, and sparse routing weights."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, VOCABULARY, Data, distinct, integers, mask, normal
from ...cases.draw import Draw, with_size


def _put(x: NDArray[Any], dim: int, index: NDArray[Any], source: Any) -> NDArray[Any]:
    np.put_along_axis(x, index, source, dim)
    return x


def _into(x: NDArray[Any], *rest: Any, out: NDArray[Any]) -> None:
    np.copyto(out, x)
    _put(out, *rest)


scatter = Form(torch.scatter, numpy=[lambda x, *rest: _put(x.copy(), *rest)], numpy_out=[_into])
scatter_ = Form(Tensor.scatter_, numpy=[_put], in_place=True)
N = 2_000_000
# No index repeats where the values differ, since stock PyTorch does not say which would win.
UNSORT = distinct(8, VOCABULARY, below=VOCABULARY)
GROUPS = [
    group(
        "scatter",
        1.5,
        scatter("top-p mask", mask(8, VOCABULARY, true=0.5), 1, UNSORT, mask(8, VOCABULARY, true=0.5)),
        scatter("vocabulary rows", normal(8, VOCABULARY), 1, UNSORT, normal(8, VOCABULARY)),
        scatter("top 50", normal(16, VOCABULARY), 1, distinct(16, 50, below=VOCABULARY), normal(16, 50)),
        scatter(
            "experts",
            normal(8000, 128, dtype=bfloat16),
            1,
            distinct(8000, 8, below=128),
            normal(8000, 8, dtype=bfloat16),
        ),
        scatter_("in place, ranks", integers(N, below=N), 0, distinct(N, below=N), integers(N, below=N)),
        scatter_("in place, rows", normal(2000, 1000), 1, distinct(2000, 500, below=1000), normal(2000, 500)),
        scatter_("in place, one-hot", normal(4096, 1000), 1, integers(4096, 1, below=1000), 1.0),
        scatter_("in place, one-hot", normal(200_000, 10), 1, integers(200_000, 1, below=10), 1.0),
        scatter_("in place, one-hot channels", normal(4, 21, 200, 200), 1, integers(4, 1, 200, 200, below=21), 1.0),
    ),
    tiny_calls(scatter_("in place, one-hot", normal(10, 10), 1, integers(10, 1, below=10), 1.0)),
]
MANY_CORES = [
    scatter_("in place, long row", normal(HUGE), 0, integers(HUGE, below=HUGE), normal(HUGE)),
    scatter_("in place, into 100,000", normal(100_000), 0, integers(HUGE, below=100_000), normal(HUGE)),
    scatter_(
        "in place, a few long rows",
        normal(5, 4_000_000),
        1,
        integers(5, 4_000_000, below=4_000_000),
        normal(5, 4_000_000),
    ),
]


def _draw(draw: Draw) -> Case:
    shape, dim = draw.shape_and_dim()
    dtype, count = draw.dtype(), draw.index_count(shape[dim])
    # The start of a random permutation along `dim`, so that no index repeats.
    indices = Data("", lambda: torch.rand(shape).argsort(dim).narrow(dim, 0, count).contiguous())
    form = draw.choice([scatter, scatter_])
    source = draw.dense(with_size(shape, dim, count), dtype)
    return form(f"{count} along dim {dim}", draw.tensor(shape, dtype), dim, indices, source)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
