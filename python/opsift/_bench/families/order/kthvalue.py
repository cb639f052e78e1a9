"""Pruning thresholds, calibration percentiles and k-th neighbours."""

import torch
from torch import bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, LONG_ROW, VOCABULARY, ascending, integers, magnitudes, mostly_minus_inf, normal, relu
from ...cases.draw import Draw
from ._shared import entry_of_rank, one_index_per_row

kthvalue = Form(
    torch.kthvalue, numpy=[lambda x, k, dim: entry_of_rank(x, k - 1, dim)], numpy_out=[], without_ties=one_index_per_row
)
GROUPS = [
    group(
        "kthvalue",
        8,
        kthvalue("long row", magnitudes(LONG_ROW), LONG_ROW // 2, dim=0),
        kthvalue("long row, 99.9th percentile", normal(4_000_000), 3_996_000, dim=0),
        kthvalue("long row", magnitudes(4_000_000, dtype=bfloat16), 2_800_000, dim=0),
        kthvalue("long row", integers(2_000_000, below=1 << 40), 600_000, dim=0),
        kthvalue("long row, half zeros", relu(3_000_000), 1_000_000, dim=0),
        kthvalue("long row, 20 labels", integers(2_000_000, below=20), 900_000, dim=0),
        kthvalue("long row, sorted", ascending(normal(3_000_000)), 1_500_000, dim=0),
        kthvalue("one layer", magnitudes(147_456), 73_728, dim=0),
        kthvalue("vocabulary rows", normal(16, VOCABULARY), VOCABULARY - 49, dim=-1),
        kthvalue("mostly -inf", mostly_minus_inf(16, VOCABULARY), VOCABULARY - 49, dim=-1),
        kthvalue("rows", magnitudes(2048, 1000), 500, dim=-1),
        kthvalue("rows", magnitudes(2304, 768, dtype=bfloat16), 384, dim=-1),
        kthvalue("rows", normal(20_000, 100), 10, dim=-1),
        kthvalue("rows", normal(200_000, 10), 5, dim=-1),
        kthvalue("columns", magnitudes(1000, 2000), 500, dim=0),
        kthvalue("middle dim", normal(8, 25, 10_000), 13, dim=1),
    ),
    tiny_calls(kthvalue("row", normal(100), 50, dim=0), kthvalue("rows", normal(10, 10), 3, dim=1)),
]
MANY_CORES = [
    kthvalue("long row", normal(HUGE), HUGE // 3, dim=0),
    kthvalue("a few long rows", normal(5, 4_000_000), 1_000_000, dim=1),
]


def _draw(draw: Draw) -> Case:
    shape, dim = draw.shape_and_dim()
    k = draw.randint(1, shape[dim])
    return kthvalue(f"k={k}, dim {dim}", draw.tensor(shape), k, dim=dim)


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    return [kthvalue("rows", normal(rows, cols), cols // 3, dim=-1)]


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, cuda_cases=_cuda_cases)
