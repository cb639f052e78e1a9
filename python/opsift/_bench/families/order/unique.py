"""Labels, identifiers, thresholds and voxels."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16, uint8

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, ascending, integers, normal, relu, sparse_ids
from ...cases.draw import Draw
from ...specialists import hashing, highway


def by_sorting(x: NDArray[Any]) -> Any:
    """Recent versions of np.unique hash integers, which is slower when most of them differ."""
    ordered = np.sort(x, axis=None)
    return ordered[np.concatenate(([True], ordered[1:] != ordered[:-1]))]


def _rows(x: NDArray[Any], dim: int, **options: Any) -> Any:
    return np.unique(x, axis=dim, **options)


values = Form(torch.unique, numpy=[np.unique, by_sorting], specialists=[highway.UNIQUE, *hashing.VALUES])
unique = Form(torch.unique, numpy=[np.unique], specialists=hashing.WITH_INVERSE_OR_COUNTS)
rows = Form(torch.unique, numpy=[_rows])
GROUPS = [
    group(
        "unique",
        6,
        values("20 labels", integers(2_000_000, below=20)),
        values("segmentation", integers(4, 512, 512, below=150, dtype=uint8)),
        values("identifiers", integers(1_000_000, below=1 << 40)),
        values("weights", normal(1_000_000, dtype=bfloat16)),
        values("scores", normal(1_000_000)),
        unique("20 labels, counts", integers(2_000_000, below=20), return_counts=True),
        unique("tokens, inverse", integers(1_000_000, below=50_257), return_inverse=True),
        unique("identifiers, inverse", integers(500_000, below=1 << 40), return_inverse=True),
        unique("half zeros, counts", relu(1_000_000), return_counts=True),
        unique("sorted, counts", ascending(integers(1_000_000, below=30_000)), return_counts=True),
        unique("one batch, inverse", integers(10_000, below=100_000), return_inverse=True),
    ),
    group(
        "unique(dim=0)",
        15,
        rows("voxels, inverse", integers(60_000, 3, below=40), dim=0, return_inverse=True),
        rows("edges", integers(50_000, 2, below=10_000), dim=0),
        rows("colours, counts", integers(50_000, 3, below=16, dtype=uint8), dim=0, return_counts=True),
        rows("points", normal(30_000, 3), dim=0),
    ),
    tiny_calls(
        values("labels", integers(100, below=10)), unique("labels, counts", integers(100, below=10), return_counts=True)
    ),
]
MANY_CORES = [
    values("range of 1M", integers(HUGE, below=1_000_000)),
    unique("1000 ids, inverse", sparse_ids(HUGE, count=1000), return_inverse=True),
    values("identifiers", integers(HUGE, below=1 << 40)),
    rows("voxels", integers(7_000_000, 3, below=100), dim=0),
]


def _draw(draw: Draw) -> Case:
    option = draw.choice(["", "return_counts", "return_inverse"])
    if not option:
        return values("values", draw.tensor(draw.shape()))
    return unique(option, draw.tensor(draw.shape()), **{option: True})


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
