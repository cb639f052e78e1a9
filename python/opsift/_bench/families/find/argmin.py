"""The nearest centroid or code word."""

import numpy as np
import torch

from ...cases.case import Form
from ...cases.data import normal
from ._shared import extreme_family

argmin = Form(torch.argmin, numpy=[lambda x, dim=None: np.argmin(x, dim)], numpy_out=[])
FAMILY = extreme_family("argmin", argmin, argmin("whole tensor", normal(480, 640)))
