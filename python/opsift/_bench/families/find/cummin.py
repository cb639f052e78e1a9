"""Running lows, as in corrections for multiple tests."""

import numpy as np
import torch

from ...cases.case import Form
from ._shared import running, running_family

along = Form(torch.cummin, numpy=[lambda x, dim: running(np.minimum, x, dim)], numpy_out=[])
FAMILY = running_family("cummin", along)
