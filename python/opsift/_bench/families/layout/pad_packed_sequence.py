"""Unpacking the output of a recurrent network."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16, int64
from torch.nn.utils import rnn

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import Data, ragged
from ...cases.draw import Draw
from ._shared import draw_batch


def _packed(batch: int, longest: int, *features: int, dtype: torch.dtype = torch.float32) -> Data:
    sequences = ragged(batch, longest, *features, dtype=dtype)

    def make() -> rnn.PackedSequence:
        # As rnn.pack_sequence, which fails when the default device is a GPU: it puts the lengths there.
        tensors = sequences.make()
        return rnn.pack_padded_sequence(rnn.pad_sequence(tensors), [len(tensor) for tensor in tensors])

    return Data(sequences.description, make)


def _numpy(
    packed: tuple[NDArray[Any], ...], batch_first: bool = False, padding_value: float = 0
) -> tuple[NDArray[Any], NDArray[Any]]:
    data, batch_sizes = packed[:2]
    present = np.arange(batch_sizes[0]) < batch_sizes[:, None]
    padded = np.zeros(present.shape + data.shape[1:], data.dtype)
    if padding_value:
        padded.fill(padding_value)
    padded[present] = data
    return padded.swapaxes(0, 1) if batch_first else padded, present.sum(0)


pad = Form(rnn.pad_packed_sequence, numpy=[_numpy])
GROUPS = [
    group(
        "pad_packed_sequence",
        2,
        pad("text", _packed(64, 100, 300)),
        pad("text, batch first", _packed(64, 100, 300), batch_first=True),
        pad("wide", _packed(64, 250, 1024)),
        pad("wide", _packed(32, 200, 768, dtype=bfloat16)),
        pad("speech, batch first", _packed(32, 1000, 80), batch_first=True),
        pad("sensors", _packed(256, 500, 10)),
        pad("labels", _packed(512, 200, dtype=int64), padding_value=-100),
        pad("small batch", _packed(16, 30, 100)),
    ),
    tiny_calls(pad("batch", _packed(4, 6, 4))),
]
MANY_CORES = [pad("wide", _packed(80, 250, 1024))]


def _draw(draw: Draw) -> Case:
    batch, longest, features = draw_batch(draw)
    return pad("unpack", _packed(batch, longest, *features, dtype=draw.dtype()))


def _cuda_cases(rows: int, cols: int) -> list[Case]:
    # The columns are shared among 16 sequences, and the rows are their time steps.
    if rows == 1 or cols % 16:
        return []
    return [pad("16 sequences", _packed(16, rows, cols // 16))]


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, cuda_cases=_cuda_cases)
