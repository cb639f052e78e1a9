"""Loops whose sizes change, so that memory kept for one turn does not fit the next."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

_FLOATS_PER_MB = 250_000


@dataclass(frozen=True)
class Loop:
    operator: str
    name: str
    run: Callable[[], None]


def select(operators: Sequence[str], text: str) -> list[Loop]:
    """The loops of `operators`, or of all, with `text` in their name."""
    return [
        loop
        for loop in LOOPS
        if (not operators or loop.operator in operators) and text in f"{loop.operator} {loop.name}"
    ]


def peak_growth(run: Callable[[], object]) -> int:
    """The bytes by which `run` takes this process's resident memory above its present size."""
    Path("/proc/self/clear_refs").write_text("5")  # which resets the peak
    before = _peak_bytes()
    run()
    return _peak_bytes() - before


def _peak_bytes() -> int:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) << 10


def _grow() -> None:
    chunk, joined = torch.ones(_FLOATS_PER_MB // 10), torch.ones(0)
    for _ in range(300):
        joined = torch.cat([joined, chunk])


def _shrink() -> None:
    values = torch.rand(60 * _FLOATS_PER_MB)
    for step in range(1, 90):
        values = values[values > step / 100]


def _pad_ragged_batches() -> None:
    draw, rows = random.Random(0), torch.ones(1500, 256)
    for _ in range(100):
        longest = draw.randint(50, len(rows))
        sequences = [rows[: draw.randint(1, longest)] for _ in range(32)]
        torch.nn.utils.rnn.pad_sequence(sequences).mul(2)


def _sort_ragged_vectors() -> None:
    draw, values = random.Random(0), torch.rand(16 * _FLOATS_PER_MB)
    for _ in range(12):
        values[: draw.randint(1, len(values))].sort()


def _alternate_sizes() -> None:
    values = torch.ones(200 * _FLOATS_PER_MB)
    for megabytes in [3, 200, 20, 45, 120] * 4:
        values[: megabytes * _FLOATS_PER_MB].clone()


def _alternate_with_stock() -> None:
    piece = torch.ones(10 * _FLOATS_PER_MB)
    for _ in range(2):
        torch.cat([piece] * 90)
        torch.ones(900 * _FLOATS_PER_MB)


LOOPS = [
    Loop("cat", "growing to 30 MB", _grow),
    Loop("index", "shrinking from 60 MB", _shrink),
    Loop("pad_sequence", "ragged, up to 49 MB", _pad_ragged_batches),
    Loop("sort", "ragged, up to 16 MB", _sort_ragged_vectors),
    Loop("clone", "alternating from 3 to 200 MB", _alternate_sizes),
    Loop("cat", "alternating with torch.ones, 900 MB", _alternate_with_stock),
]
