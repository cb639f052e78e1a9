"""Unpacking the output of a recurrent network."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16, int64
from torch.nn.utils import rnn

from ..case import Form, group, tiny_calls
from ..data import Data, ragged


def _packed(batch: int, longest: int, *features: int, dtype: torch.dtype = torch.float32) -> Data:
    sequences = ragged(batch, longest, *features, dtype=dtype)
    return Data(sequences.description, lambda: rnn.pack_sequence(sequences.make()))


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
