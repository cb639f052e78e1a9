"""All communication. A rank whose own work fails still takes part, so that every rank raises."""

import itertools
import json
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.distributed as dist

# Other errors are raised as RuntimeError.
_ERRORS = {error.__name__: error for error in (TypeError, ValueError, IndexError, MemoryError)}


class Peers:
    """The ranks of a group, during one call of `operator`."""

    def __init__(self, group: dist.ProcessGroup | None, operator: str) -> None:
        self._group = group
        self.operator = operator
        self.rank = dist.get_rank(group)
        if self.rank < 0:
            raise ValueError(f"{operator}: this process is not a member of the group")
        self.count = dist.get_world_size(group)

    def gather(
        self,
        work: Callable[[], Sequence[torch.Tensor]],
        dtypes: Sequence[torch.dtype],
        sizes: Sequence[int],
    ) -> list[torch.Tensor]:
        """Joins, in rank order, the vectors that `work` gives on each rank.

        `work` gives one vector for each of `dtypes`, and on rank r each has sizes[r] elements. They
        share one message, so `dtypes` must go from widest to narrowest to keep them aligned.
        """
        total, start = sum(sizes), sum(sizes[: self.rank])
        section_bytes = [total * dtype.itemsize for dtype in dtypes]
        message = torch.zeros(sum(section_bytes) + 1, dtype=torch.uint8, device="cpu")
        *sections, has_failed = message.split_with_sizes([*section_bytes, 1])
        vectors = [section.view(dtype) for section, dtype in zip(sections, dtypes, strict=True)]
        failure = None
        try:
            for vector, own in zip(vectors, work(), strict=True):
                vector.narrow(0, start, sizes[self.rank]).copy_(own)
        except Exception as error:
            failure = error
            has_failed.fill_(1)
        # Each rank has filled only its own bytes and left the rest zero, so the maximum joins them.
        # Unlike all_gather, this needs no padding of the ranks' parts to one size.
        dist.all_reduce(message, dist.ReduceOp.MAX, self._group)
        if has_failed.item():
            raise self._first_error(failure) from failure
        return [vector.clone() for vector in vectors]

    def gather_json(self, work: Callable[[], object]) -> list[Any]:
        """What `work` returns on each rank."""
        text = bytearray()

        def measure() -> list[torch.Tensor]:
            text.extend(json.dumps(work()).encode())
            return [torch.tensor([len(text)], device="cpu")]

        sizes = self.gather(measure, [torch.int64], [1] * self.count)[0].tolist()
        (joined,) = self.gather(
            lambda: [torch.frombuffer(text, dtype=torch.uint8)], [torch.uint8], sizes
        )
        texts = joined.numpy().tobytes()
        ends = itertools.accumulate(sizes)
        return [json.loads(texts[end - size : end]) for size, end in zip(sizes, ends, strict=True)]

    def _first_error(self, failure: Exception | None) -> Exception:
        """The error of the lowest rank that had one."""
        own = None if failure is None else (type(failure).__name__, str(failure))
        reports = self.gather_json(lambda: own)
        rank, (kind, text) = next((rank, each) for rank, each in enumerate(reports) if each)
        return _ERRORS.get(kind, RuntimeError)(f"{self.operator}: on rank {rank}, {text}")
