"""The jobs for which a specialised library is the one to beat, with targets on 1 and on 2 threads."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, float64, int32, uint8

import opsift

from ..cases.case import Case, Family, Form, Group
from ..cases.data import ids_in_runs, integers, normal, sparse_ids
from ..specialists import argpartition, highway, opencv
from .layout.clone import contiguous
from .order import median, sort, topk, unique

WIDE = 1 << 62


def _job(name: str, on_one_thread: float, on_two: float, *cases: Case) -> Group:
    return Group(name, on_two, cases, one_thread_target=on_one_thread)


def _shifts(padded: Any, size: int) -> list[Any]:
    """The image at each offset within a window."""
    height, width = (side - size + 1 for side in padded.shape)
    return [padded[y : y + height, x : x + width] for y in range(size) for x in range(size)]


def _blur(image: Tensor, size: int) -> Tensor:
    padded = torch.nn.functional.pad(image[None], [size // 2] * 4, mode="replicate")[0]
    return torch.stack(_shifts(padded, size)).median(0).values


def _blur_on_arrays(image: NDArray[Any], size: int) -> Any:
    return opsift.median(opsift.stack(_shifts(np.pad(image, size // 2, mode="edge"), size)), 0).values


def _blur_in_numpy(image: NDArray[Any], size: int) -> Any:
    windows = np.stack(_shifts(np.pad(image, size // 2, mode="edge"), size), axis=-1)
    return np.partition(windows, size * size // 2)[..., size * size // 2]


blur = Form(_blur, numpy=[_blur_in_numpy], array_function=_blur_on_arrays, specialists=[opencv.MEDIAN_BLUR])
# Hash tables take many seconds on these, only to lose.
mostly_distinct = replace(unique.values, numpy=[unique.by_sorting], specialists=[highway.UNIQUE])
sorted_topk = replace(topk.topk, specialists=[argpartition.TOPK])
unsorted_topk = replace(topk.unsorted, specialists=[argpartition.TOPK])

GROUPS = [
    _job(
        "msort against vqsort",
        1,
        1.8,
        sort.msort("msort, long", normal(100_000)),
        sort.msort("msort, long", normal(1_300_000)),
        sort.msort("msort, long", normal(10_000_000)),
        sort.msort("msort, long", integers(270_000, below=WIDE)),
        sort.msort("msort, long", integers(5_000_000, below=WIDE)),
        sort.msort("msort, long", normal(1 << 20, dtype=float64)),
        sort.msort("msort, long", normal(3_100_000, dtype=float64)),
    ),
    # Many lines in each call, so that neither side pays for Python or learns its branches by heart.
    _job(
        "msort of 1000 against vqsort",
        1,
        1,
        sort.msort("msort, short", normal(60, 1000).transposed()),
        sort.msort("msort, short", integers(60, 1000, below=WIDE).transposed()),
        sort.msort("msort, short", normal(60, 1000, dtype=float64).transposed()),
    ),
    _job(
        "argsort against vqsort",
        1.2,
        2,
        sort.argsort("argsort", normal(150_000), dim=0),
        sort.argsort("argsort", normal(1 << 20), dim=0, descending=True),
        sort.argsort("argsort", normal(7_000_000), dim=0),
    ),
    _job(
        "unique of few ids against hashing",
        2,
        3,
        unique.values("unique, 1000 ids", sparse_ids(10_000_000, count=1000)),
        unique.unique("unique, 1000 ids, inverse", sparse_ids(10_000_000, count=1000), return_inverse=True),
    ),
    _job(
        "unique of runs against hashing",
        2,
        3,
        unique.values("unique, runs of 40", ids_in_runs(16_000_000, count=5000, run=40)),
        unique.values("unique, runs of 300", ids_in_runs(1 << 24, count=200, run=300, dtype=int32)),
    ),
    _job(
        "unique against vqsort",
        1.2,
        2,
        mostly_distinct("unique, distinct", integers(10_000_000, below=WIDE)),
        mostly_distinct("unique, distinct", normal(10_000_000)),
    ),
    _job(
        "median against VQSelect",
        2,
        3.5,
        median.along("median, rows", normal(3000, 1001), dim=-1),
        median.along("median, rows", normal(120_000, 25), dim=-1),
    ),
    _job(
        "topk against np.argpartition",
        2,
        4,
        unsorted_topk("topk, a quarter", normal(20_000, 100), 25, dim=-1, sorted=False),
        unsorted_topk("topk, a quarter", normal(4000, 512), 128, dim=-1, sorted=False),
        unsorted_topk("topk, a quarter", normal(2000, 1000), 250, dim=-1, sorted=False),
        unsorted_topk("topk, a quarter", normal(700, 3000), 750, dim=-1, sorted=False),
    ),
    _job(
        "sorted topk against np.argpartition",
        2,
        4,
        sorted_topk("topk, a quarter, sorted", normal(7000, 300), 75, dim=-1),
        sorted_topk("topk, a quarter, sorted", normal(700, 3000), 750, dim=-1),
    ),
    _job(
        "transposing against OpenCV",
        1.2,
        2,
        contiguous("transposing", normal(4096, 4096).transposed()),
        contiguous("transposing", normal(1700, 2900).transposed()),
        contiguous("transposing", integers(4000, 4000, below=256, dtype=uint8).transposed()),
    ),
    # opsift has no such operator, so its side stacks the windows and takes their medians.
    Group(
        "median blur against OpenCV",
        None,
        [
            blur(f"{size}x{size} median blur", image, size)
            for size in (3, 5)
            for image in (integers(720, 1280, below=256, dtype=uint8), normal(720, 1280))
        ],
    ),
]

FAMILY = Family(GROUPS)
