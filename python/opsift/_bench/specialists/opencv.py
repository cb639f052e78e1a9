"""OpenCV's transposition and median blur, on as many threads as opsift has."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ..cases.case import Specialist
from ._shared import package

_TRANSPOSED_DTYPES = (np.uint8, np.int16, np.int32, np.float32, np.float64)


def _is_ready(*_: object) -> bool:
    """Whether OpenCV is installed. If it is, this also sets its number of threads."""
    cv2 = package("cv2")
    if cv2 is not None:
        cv2.setNumThreads(torch.get_num_threads())
    return cv2 is not None


def _is_transposed_matrix(x: NDArray[Any]) -> bool:
    return x.ndim == 2 and x.flags.f_contiguous and x.dtype in _TRANSPOSED_DTYPES and _is_ready()


TRANSPOSE = Specialist("OpenCV", lambda x: package("cv2").transpose(x.T), _is_transposed_matrix)
MEDIAN_BLUR = Specialist("OpenCV", lambda x, size: package("cv2").medianBlur(x, size), _is_ready)
