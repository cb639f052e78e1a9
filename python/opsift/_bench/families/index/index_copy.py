"""Updating a key-value cache, a memory bank, and chosen channels."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import distinct, normal
from ...cases.draw import Draw, with_size
from ._shared import set_slices


def _into(x: NDArray[Any], *rest: Any, out: NDArray[Any]) -> None:
    np.copyto(out, x)
    set_slices(out, *rest)


copy = Form(torch.index_copy, numpy=[lambda x, *rest: set_slices(x.copy(), *rest)], numpy_out=[_into])
copy_ = Form(Tensor.index_copy_, numpy=[set_slices], in_place=True)
N = 2_000_000
CACHE = normal(4, 8, 2048, 128, dtype=bfloat16)
# No index repeats, since stock PyTorch does not say which slice would win.
GROUPS = [
    group(
        "index_copy",
        1.5,
        copy("30% of rows", normal(3072, 768), 0, distinct(920, below=3072), normal(920, 768)),
        copy("30% of columns", normal(768, 3072), 1, distinct(920, below=3072), normal(768, 920)),
        copy("channels", normal(16, 100, 28, 28), 1, distinct(30, below=100), normal(16, 30, 28, 28)),
        copy_("in place, key-value cache", CACHE, 2, distinct(256, below=2048), normal(4, 8, 256, 128, dtype=bfloat16)),
        copy_("in place, memory bank", normal(65_536, 128), 0, distinct(4096, below=65_536), normal(4096, 128)),
        copy_("in place, short rows", normal(200_000, 10), 0, distinct(100_000, below=200_000), normal(100_000, 10)),
        copy_("in place, permutation", normal(N), 0, distinct(N, below=N), normal(N)),
    ),
    tiny_calls(
        copy("rows", normal(10, 10), 0, distinct(3, below=10), normal(3, 10)),
        copy_("in place", normal(100), 0, distinct(10, below=100), normal(10)),
    ),
]
MANY_CORES = [
    copy_("in place, rows", normal(2_000_000, 10), 0, distinct(2_000_000, below=2_000_000), normal(2_000_000, 10))
]


def _draw(draw: Draw) -> Case:
    shape, dim = draw.shape_and_dim()
    form, dtype, count = draw.choice([copy, copy_]), draw.dtype(), draw.index_count(shape[dim])
    index, source = distinct(count, below=shape[dim]), draw.dense(with_size(shape, dim, count), dtype)
    return form(f"{count} along dim {dim}", draw.tensor(shape, dtype), dim, index, source)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
