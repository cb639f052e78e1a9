"""Whether a mask has a true element. Where it has none, all of it must be read."""

from functools import partial

import numpy as np
import torch

from ...cases.case import Family, Form, group, tiny_calls
from ...cases.data import mask
from ._shared import along_dims, draw_along_dims

test = Form(torch.any, numpy=[np.any])
GROUPS = [
    group(
        "any",
        10,
        *along_dims(test, "all false", partial(mask, true=0)),
        test("50% mask, dim 1", mask(4000, 1000, true=0.5), 1),
    ),
    tiny_calls(test("all false", mask(100, true=0), None)),
]
MANY_CORES = [test("all false, dim 0", mask(5000, 4000, true=0), 0)]
FAMILY = Family(GROUPS, MANY_CORES, draw=partial(draw_along_dims, test))
