"""Packing batches of text, speech and time series for a recurrent network."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import bfloat16
from torch.nn.utils import rnn

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import integers, lengths, normal
from ...cases.draw import Draw
from ._shared import draw_batch


def _numpy(x: NDArray[Any], lengths: NDArray[Any], batch_first: bool = False) -> tuple[NDArray[Any], NDArray[Any]]:
    present = np.arange(lengths[0])[:, None] < lengths
    return (x.swapaxes(0, 1) if batch_first else x)[present], present.sum(1)


def _by_take(x: NDArray[Any], lengths: NDArray[Any], batch_first: bool = False) -> tuple[NDArray[Any], NDArray[Any]]:
    present = np.arange(lengths[0])[:, None] < lengths
    rows = np.arange(present.size).reshape(x.shape[:2])
    wanted = (rows.T if batch_first else rows)[present]
    return x.reshape(-1, *x.shape[2:]).take(wanted, axis=0), present.sum(1)


pack = Form(rnn.pack_padded_sequence, numpy=[_numpy, _by_take], reads_part=True)
GROUPS = [
    group(
        "pack_padded_sequence",
        2,
        pack("text", normal(100, 64, 300), lengths(64, 100)),
        pack("text, batch first", normal(64, 100, 300), lengths(64, 100), batch_first=True),
        pack("wide", normal(250, 64, 1024), lengths(64, 250)),
        pack("wide, batch first", normal(32, 200, 768, dtype=bfloat16), lengths(32, 200), batch_first=True),
        pack("speech, batch first", normal(32, 1000, 80), lengths(32, 1000), batch_first=True),
        pack("sensors", normal(500, 256, 10), lengths(256, 500)),
        pack("sensors, batch first", normal(256, 500, 10), lengths(256, 500), batch_first=True),
        pack("tokens, batch first", integers(512, 200, below=50_257), lengths(512, 200), batch_first=True),
        pack("small batch", normal(30, 16, 100), lengths(16, 30)),
    ),
    tiny_calls(
        pack("batch", normal(6, 4, 4), lengths(4, 6)),
        pack("batch first", normal(4, 6, 4), lengths(4, 6), batch_first=True),
    ),
]
MANY_CORES = [pack("wide", normal(250, 80, 1024), lengths(80, 250))]


def _draw(draw: Draw) -> Case:
    batch, longest, features = draw_batch(draw)
    batch_first = draw.random() < 0.5
    padded = draw.dense(((batch, longest) if batch_first else (longest, batch)) + features, draw.dtype())
    return pack(f"{batch_first=}", padded, lengths(batch, longest), batch_first=batch_first)


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    # The columns are shared among 16 sequences, and the rows are their time steps.
    if rows == 1 or cols % 16:
        return []
    return [pack("16 sequences", normal(rows, 16, cols // 16), lengths(16, rows))]


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, cuda_cases=_cuda_cases)
