"""Running peaks, as for drawdowns and envelopes."""

import numpy as np
import torch

from ...cases.case import Form
from ._shared import running, running_family

along = Form(torch.cummax, numpy=[lambda x, dim: running(np.maximum, x, dim)], numpy_out=[])
FAMILY = running_family("cummax", along)
