"""Collating sequences of different lengths."""

import random
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16, int64
from torch.nn.utils import rnn

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import ragged
from ...cases.draw import Draw
from ._shared import draw_batch


def _numpy(sequences: list[NDArray[Any]], batch_first: bool = False, padding_value: float = 0) -> NDArray[Any]:
    sizes = len(sequences), max(map(len, sequences))
    first = sequences[0]
    padded = np.zeros((sizes if batch_first else sizes[::-1]) + first.shape[1:], first.dtype)
    if padding_value:
        padded.fill(padding_value)
    for row, sequence in zip(padded if batch_first else padded.swapaxes(0, 1), sequences, strict=True):
        row[: len(sequence)] = sequence
    return padded


pad = Form(rnn.pad_sequence, numpy=[_numpy])
GROUPS = [
    group(
        "pad_sequence",
        2,
        pad("tokens, batch first", ragged(64, 512, dtype=int64), batch_first=True),
        pad("labels", ragged(1000, 100, dtype=int64), padding_value=-100),
        pad("waveforms, batch first", ragged(32, 160_000), batch_first=True),
        pad("speech, batch first", ragged(32, 1000, 80), batch_first=True),
        pad("text", ragged(64, 100, 300)),
        pad("wide, batch first", ragged(32, 200, 768, dtype=bfloat16), batch_first=True),
        pad("sensors", ragged(256, 500, 10)),
    ),
    tiny_calls(pad("tokens, batch first", ragged(4, 25, dtype=int64), batch_first=True)),
]
MANY_CORES = [pad("wide", ragged(80, 250, 1024))]


def _draw(draw: Draw) -> Case:
    batch, longest, features = draw_batch(draw)
    batch_first = draw.random() < 0.5
    return pad(f"{batch_first=}", ragged(batch, longest, *features, dtype=draw.dtype()), batch_first=batch_first)


def _pad_ragged_batches() -> None:
    sizes, rows = random.Random(0), torch.ones(1500, 256)
    for _ in range(100):
        longest = sizes.randint(50, len(rows))
        sequences = [rows[: sizes.randint(1, longest)] for _ in range(32)]
        rnn.pad_sequence(sequences).mul(2)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw, memory_loops={"ragged, up to 49 MB": _pad_ragged_batches})
