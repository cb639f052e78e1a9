"""The sparsity of a tensor, whole or along dimensions."""

from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16

from ...cases.case import Family, Form, group, tiny_calls
from ...cases.data import HUGE, LONG_ROW, VOCABULARY, integers, mask, relu
from ._shared import along_dims, draw_along_dims


def _count(x: NDArray[Any]) -> Any:
    return np.int64(np.count_nonzero(x))


count = Form(torch.count_nonzero, numpy=[_count, lambda x: _count(x.astype(bool, copy=False))])
along = Form(torch.count_nonzero, numpy=[lambda x, dim: np.int64(np.count_nonzero(x, dim))])
GROUPS = [
    group(
        "count_nonzero",
        None,
        count("50% mask", mask(LONG_ROW, true=0.5)),
        count("1% mask", mask(16, VOCABULARY, true=0.01)),
        count("half zeros", relu(3072, 768)),
        count("half zeros", relu(3072, 768).transposed()),
        count("half zeros", relu(300, 100)),
        count("half zeros", integers(4_000_000, below=2, dtype=bfloat16)),
        count("labels", integers(2_000_000, below=20)),
    ),
    group("count_nonzero along dims", 10, *along_dims(along, "half zeros", relu)[2:]),
    tiny_calls(count("half zeros", relu(100))),
]
MANY_CORES = [count("half zeros", relu(HUGE))]
FAMILY = Family(GROUPS, MANY_CORES, draw=partial(draw_along_dims, along))
