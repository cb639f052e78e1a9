"""Permuting and then making contiguous."""

import numpy as np
import torch
from torch import Tensor, bfloat16, uint8

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import FLOATS_PER_MB, integers, normal
from ...cases.draw import Draw
from ...specialists import opencv

contiguous = Form(Tensor.contiguous, numpy=[np.ascontiguousarray], specialists=[opencv.TRANSPOSE])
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
MANY_CORES = [contiguous("matrix", normal(5000, 4000).transposed())]


def _draw(draw: Draw) -> Case:
    return contiguous("contiguous", draw.permuted(draw.shape((2, 2, 3, 4)), draw.dtype()))


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    # `contiguous` would copy nothing where there is one row.
    clone = Form(torch.clone, numpy=[])
    return [clone("matrix", normal(rows, cols).transposed(), memory_format=torch.contiguous_format)]


def _alternate_sizes() -> None:
    values = torch.ones(200 * FLOATS_PER_MB)
    for megabytes in [3, 200, 20, 45, 120] * 4:
        values[: megabytes * FLOATS_PER_MB].clone()


FAMILY = Family(
    GROUPS,
    MANY_CORES,
    draw=_draw,
    cuda_cases=_cuda_cases,
    memory_loops={"alternating from 3 to 200 MB": _alternate_sizes},
)
