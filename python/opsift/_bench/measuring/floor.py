"""The floor under a call's time: one read of its inputs and one write of its outputs."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from ..cases.case import Form
from .tensors import byte_count

_CACHE_LINE_BYTES = 64


def traffic(form: Form, arguments: Sequence[object], outputs: list[Tensor]) -> tuple[int, int]:
    """The bytes that the call must read, and those that it must write."""
    main_input = arguments[form.main_input]
    others = byte_count(arguments) - byte_count(main_input)
    if form.in_place:
        assert isinstance(main_input, Tensor)
        return others, _changed_bytes(main_input, outputs[0])
    written = byte_count(outputs)
    read = min(byte_count(main_input), written) if form.reads_part else byte_count(main_input)
    return others + read, written


def bare_transfer(read: int, written: int) -> Callable[[], None]:
    """A call that reads and writes so many bytes and does nothing else, on PyTorch's threads."""
    source = torch.ones(read // 8, dtype=torch.int64)
    target = torch.ones(written // 8, dtype=torch.int64)

    def move() -> None:
        source.sum()
        target.zero_()

    return move


def _changed_bytes(before: Tensor, after: Tensor) -> int:
    """Memory is written by the cache line, however little of the line changes."""
    per_line = _CACHE_LINE_BYTES // before.element_size()
    changed = (before != after).flatten()
    per_line = min(per_line, len(changed))
    return _CACHE_LINE_BYTES * int(changed.unfold(0, per_line, per_line).any(1).sum())
