"""The distance to the nearest neighbour, and which that is."""

import numpy as np
import torch

from ...cases.case import Form
from ._shared import extreme_family, values_and_indices

along = Form(torch.min, numpy=[lambda x, dim: values_and_indices(np.argmin, x, dim)], numpy_out=[])
FAMILY = extreme_family("min", along)
