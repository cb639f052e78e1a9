"""Permuting and then making contiguous."""

import numpy as np
from torch import Tensor, bfloat16, uint8

from ..case import Form, group, tiny_calls
from ..data import integers, normal

contiguous = Form(Tensor.contiguous, numpy=[np.ascontiguousarray])
GROUPS = [
    group(
        "permute then contiguous",
        2.5,
        contiguous("matrix", normal(4096, 4096).transposed()),
        contiguous("matrix", normal(3000, 1000).transposed()),
        contiguous("matrix", normal(3072, 768, dtype=bfloat16).transposed()),
        contiguous("matrix", normal(300, 100).transposed()),
        contiguous("edges", integers(1_000_000, 2, below=999).transposed()),
        contiguous("image to planes", integers(1080, 1920, 3, below=256, dtype=uint8).permuted(2, 0, 1)),
        contiguous("planes to image", normal(3, 720, 1280).permuted(1, 2, 0)),
        contiguous("channels last", normal(16, 96, 56, 56).permuted(0, 2, 3, 1)),
        contiguous("attention heads", normal(8, 500, 12, 64).permuted(0, 2, 1, 3)),
        contiguous("keys", normal(8, 12, 500, 64, dtype=bfloat16).permuted(0, 1, 3, 2)),
        contiguous("pixel shuffle", normal(16, 2, 2, 200, 200).permuted(0, 3, 1, 4, 2)),
    ),
    tiny_calls(contiguous("matrix", normal(10, 10).transposed())),
]
