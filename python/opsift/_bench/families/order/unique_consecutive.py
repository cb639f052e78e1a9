"""Run lengths of sorted keys and of decoded labels."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import int32

from ...cases.case import Family, Form, group, tiny_calls
from ...cases.data import HUGE, ascending, ids_in_runs, integers, normal


def _numpy(x: NDArray[Any], return_inverse: bool = False, return_counts: bool = False) -> list[Any]:
    is_start = np.concatenate(([True], x[1:] != x[:-1]))
    starts = np.flatnonzero(is_start)
    results = [x[starts]]
    if return_inverse:
        results.append(np.cumsum(is_start) - 1)
    if return_counts:
        results.append(np.diff(starts, append=x.size))
    return results


runs = Form(torch.unique_consecutive, numpy=[_numpy])
GROUPS = [
    group(
        "unique_consecutive",
        None,
        runs("long runs, counts", ascending(integers(3_000_000, below=1000)), return_counts=True),
        runs("short runs, inverse", ascending(integers(2_000_000, below=10**6)), return_inverse=True),
        runs("sorted scores, counts", ascending(normal(2_000_000)), return_counts=True),
        runs("two labels", integers(2_000_000, below=2, dtype=int32)),
        runs("one utterance", integers(1500, below=4)),
    ),
    tiny_calls(runs("labels", integers(100, below=4))),
]
MANY_CORES = [runs("runs of 40, counts", ids_in_runs(HUGE, count=5000, run=40), return_counts=True)]
FAMILY = Family(GROUPS, MANY_CORES)
