"""The number of true elements in a mask."""

from functools import partial

import numpy as np
import torch

from ...cases.case import Family, Form, group, tiny_calls
from ...cases.data import mask
from ._shared import along_dims, draw_along_dims

total = Form(
    torch.sum,
    numpy=[np.sum, lambda x, dim: np.int64(np.count_nonzero(x, dim))],
    array_function="count_nonzero",
)
GROUPS = [
    group("sum", 10, *along_dims(total, "50% mask", partial(mask, true=0.5))),
    tiny_calls(total("50% mask", mask(100, true=0.5), None)),
]
MANY_CORES = [total(f"dim {dim}", mask(5000, 4000, true=0.5), dim) for dim in (None, 0, 1)]
FAMILY = Family(GROUPS, MANY_CORES, draw=partial(draw_along_dims, total))
