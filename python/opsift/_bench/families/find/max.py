"""Pooling, and the best score with its class."""

import numpy as np
import torch

from ...cases.case import Form
from ._shared import extreme_family, values_and_indices

along = Form(torch.max, numpy=[lambda x, dim: values_and_indices(np.argmax, x, dim)], numpy_out=[])
FAMILY = extreme_family("max", along)
