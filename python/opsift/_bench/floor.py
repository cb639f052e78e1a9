"""The floor of a job: one read of its inputs and one write of its outputs."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from .case import Form
from .tensors import byte_count

_CACHE_LINE = 64


def traffic(form: Form, arguments: Sequence[object], outputs: list[Tensor]) -> tuple[int, int]:
    """The bytes that the job must read, and those that it must write."""
    subject = arguments[form.subject]
    others = byte_count(arguments) - byte_count(subject)
    if form.in_place:
        assert isinstance(subject, Tensor)
        return others, _changed_bytes(subject, outputs[0])
    written = byte_count(outputs)
    read = min(byte_count(subject), written) if form.reads_part else byte_count(subject)
    return others + read, written


def probe(read: int, written: int) -> Callable[[], None]:
    """A call that moves so many bytes and does nothing else, on PyTorch's threads."""
    source = torch.ones(read // 8, dtype=torch.int64)
    target = torch.ones(written // 8, dtype=torch.int64)

    def move() -> None:
        source.sum()
        target.zero_()

    return move


def _changed_bytes(before: Tensor, after: Tensor) -> int:
    """Memory is written by the cache line, however little of the line changes."""
    per_line = _CACHE_LINE // before.element_size()
    changed = (before != after).flatten()
    per_line = min(per_line, len(changed))
    return _CACHE_LINE * int(changed.unfold(0, per_line, per_line).any(1).sum())
