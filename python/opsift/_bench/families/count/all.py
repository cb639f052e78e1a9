"""Whether a mask is true throughout. Where it is, all of it must be read."""

from functools import partial

import numpy as np
import torch

from ...cases.case import Family, Form, group, tiny_calls
from ...cases.data import mask
from ._shared import along_dims, draw_along_dims

test = Form(torch.all, numpy=[np.all])
GROUPS = [
    group(
        "all",
        10,
        *along_dims(test, "all true", partial(mask, true=1)),
        test("50% mask, dim 1", mask(4000, 1000, true=0.5), 1),
    ),
    tiny_calls(test("all true", mask(100, true=1), None)),
]
MANY_CORES = [test("all true, dim 0", mask(5000, 4000, true=1), 0)]
FAMILY = Family(GROUPS, MANY_CORES, draw=partial(draw_along_dims, test))
