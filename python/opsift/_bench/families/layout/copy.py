"""Casts, and copies between layouts. The plug-in passes on the tiny calls, so they show its cost."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, bfloat16, float32, float64, int64, uint8

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, integers, mask, normal
from ...cases.draw import Draw


def _as_type(array: Any, dtype: torch.dtype) -> Any:
    return array.astype(str(dtype).removeprefix("torch."))


def _copy_to(target: Any, source: Any) -> Any:
    np.copyto(target, source, casting="unsafe")
    return target


to = Form(Tensor.to, numpy=[_as_type])
copy_ = Form(Tensor.copy_, numpy=[_copy_to], in_place=True)
GROUPS = [
    group(
        "casts",
        1.5,
        to("mask to float32", mask(3_000_000, true=0.5), float32),
        to("mask to float32", mask(300, 1000, true=0.5), float32),
        to("mask to int64", mask(5_000_000, true=0.5), int64),
        to("counts to float32", integers(3_000_000, below=10**6), float32),
        to("counts to float32", integers(100_000, below=10**6), float32),
        to("images to float32", integers(8, 3, 720, 1280, below=256, dtype=uint8), float32),
        to("scores to float64", normal(5_000_000), float64),
        to("weights to float32", normal(4096, 2500, dtype=bfloat16), float32),
        Form(Tensor.bfloat16, numpy=[])("weights to bfloat16", normal(4096, 2500)),
    ),
    group(
        "strided copies",
        2.5,
        copy_("matrix", normal(1000, 3000), normal(3000, 1000).transposed()),
        copy_("matrix", normal(300, 200), normal(200, 300).transposed()),
        copy_(
            "image to planes", normal(3, 720, 1280), integers(720, 1280, 3, below=256, dtype=uint8).permuted(2, 0, 1)
        ),
        copy_("channels last", normal(16, 56, 56, 96), normal(16, 96, 56, 56).permuted(0, 2, 3, 1)),
        copy_("keys", normal(8, 12, 64, 500, dtype=bfloat16), normal(8, 12, 500, 64).permuted(0, 1, 3, 2)),
        copy_("boxes", normal(400_000, 4), normal(400_000, 6).then(lambda x: x[:, :4], "[:4]")),
    ),
    tiny_calls(to("mask to float32", mask(100, true=0.5), float32)),
]
MANY_CORES = [to("mask to float32", mask(HUGE, true=0.5), float32)]


def _draw(draw: Draw) -> Case:
    source = draw.permuted(draw.shape((2, 2, 3, 4)), dtype := draw.dtype())
    if draw.random() < 0.5:
        return to("to", source, float32 if dtype == float64 else float64)
    target = source.then(lambda x: torch.zeros(x.shape, dtype=dtype), "made contiguous")
    return copy_("copy_", target, source)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
