"""Ranges, as for quantisation and bounding boxes."""

import torch

from ...cases.case import Form
from ...cases.data import normal, relu
from ._shared import extreme_family

aminmax = Form(torch.aminmax, numpy=[lambda x, dim=None: (x.min(dim), x.max(dim))], numpy_out=[])
FAMILY = extreme_family(
    "aminmax",
    aminmax,
    aminmax("whole tensor", normal(128, 300)),
    aminmax("whole tensor, half zeros", relu(32, 64, 56, 56)),
)
