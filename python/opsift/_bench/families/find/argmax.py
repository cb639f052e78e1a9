"""Greedy decoding, and the predicted class of each sample or pixel."""

import numpy as np
import torch

from ...cases.case import Form
from ...cases.data import normal
from ._shared import extreme_family

argmax = Form(torch.argmax, numpy=[lambda x, dim=None: np.argmax(x, dim)], numpy_out=[])
FAMILY = extreme_family("argmax", argmax, argmax("whole tensor", normal(480, 640)))
