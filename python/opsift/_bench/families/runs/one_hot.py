"""Labels of pixels, of samples and of experts."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, integers
from ...cases.draw import Draw


def _one_hot(labels: NDArray[Any], classes: int) -> NDArray[Any]:
    rows = np.zeros((*labels.shape, classes), np.int64)
    np.put_along_axis(rows, labels[..., None], 1, -1)
    return rows


one_hot = Form(torch.nn.functional.one_hot, numpy=[_one_hot])
GROUPS = [
    group(
        "one_hot",
        None,  # both write little but zeros, at the speed of memory
        one_hot("19 classes", integers(512, 512, below=19), 19),
        one_hot("2 classes", integers(1_000_000, below=2), 2),
        one_hot("8 experts", integers(8192, 2, below=8), 8),
        one_hot("1000 classes", integers(256, below=1000), 1000),
    ),
    tiny_calls(one_hot("10 classes", integers(10, below=10), 10)),
]
MANY_CORES = [one_hot("19 classes", integers(HUGE // 19, below=19), 19)]


def _draw(draw: Draw) -> Case:
    classes = draw.size(2, 1000)
    shape = draw.shape(elements=max(draw.elements // classes, 2))
    return one_hot(f"{classes} classes", integers(*shape, below=classes), classes)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
