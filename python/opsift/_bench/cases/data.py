"""Inputs that are described at import and made only when their case runs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

LONG_ROW = 16_800_000
# The size of a case for the many-core model.
HUGE = 20_000_000
# The width of a large language model's logits.
VOCABULARY = 151_936
FLOATS_PER_MB = 250_000


@dataclass(frozen=True)
class Data:
    """A recipe for one argument, and the words that stand for it in the name of a case."""

    description: str
    make: Callable[[], Any]

    def then(self, change: Callable[[Tensor], Tensor], note: str) -> "Data":
        return Data(f"{self.description} {note}", lambda: change(self.make()))

    def transposed(self) -> "Data":
        return self.then(Tensor.t, "transposed")

    def permuted(self, *dims: int) -> "Data":
        return self.then(lambda tensor: tensor.permute(dims), f"as {','.join(map(str, dims))}")

    def times(self, count: int) -> "Data":
        """A list of `count` tensors, each made afresh."""
        return Data(f"{count} of {self.description}", lambda: [self.make() for _ in range(count)])


def make_all(argument: object) -> Any:
    """`argument` with each Data in it, also within tuples, replaced by what it makes."""
    if isinstance(argument, tuple):
        return tuple(map(make_all, argument))
    return argument.make() if isinstance(argument, Data) else argument


def describe(dtype: torch.dtype, shape: tuple[object, ...]) -> str:
    return f"{str(dtype).removeprefix('torch.')} {'x'.join(map(str, shape)) or 'scalar'}"


def _data(shape: tuple[int, ...], dtype: torch.dtype, make: Callable[[], Tensor]) -> Data:
    return Data(describe(dtype, shape), lambda: make().to(dtype))


def normal(*shape: int, dtype: torch.dtype = torch.float32) -> Data:
    return _data(shape, dtype, lambda: torch.randn(shape))


def magnitudes(*shape: int, dtype: torch.dtype = torch.float32) -> Data:
    return _data(shape, dtype, lambda: torch.randn(shape).abs_().mul_(0.02))


def relu(*shape: int) -> Data:
    """Half zeros."""
    return _data(shape, torch.float32, lambda: torch.randn(shape).relu_())


def integers(*shape: int, below: int, dtype: torch.dtype = torch.int64) -> Data:
    return _data(shape, dtype, lambda: torch.randint(below, shape))


def sparse_ids(size: int, *, count: int, dtype: torch.dtype = torch.int64) -> Data:
    """Repeats of `count` identifiers that are spread over the dtype's positive range."""

    def make() -> Tensor:
        return torch.randint(torch.iinfo(dtype).max, (count,))[torch.randint(count, (size,))]

    return _data((size,), dtype, make)


def ids_in_runs(size: int, *, count: int, run: int, dtype: torch.dtype = torch.int64) -> Data:
    """The same in runs of random lengths, `run` on average, as in a segmented image."""

    def make() -> Tensor:
        cuts = torch.randint(size, (size // run - 1,)).sort().values
        runs = cuts.diff(prepend=torch.tensor([0]), append=torch.tensor([size]))
        ids = sparse_ids(len(runs), count=count, dtype=dtype).make()
        return torch.repeat_interleave(ids, runs)

    return _data((size,), dtype, make)


def ascending(source: Data) -> Data:
    return Data(source.description, lambda: torch.from_numpy(np.sort(source.make().numpy())))


def mostly_minus_inf(*shape: int) -> Data:
    """Logits after a filter has kept one in a hundred."""
    return _sprinkled(shape, -math.inf, 0.99)


def with_nans(*shape: int) -> Data:
    """Measurements with a tenth missing."""
    return _sprinkled(shape, math.nan, 0.1)


def _sprinkled(shape: tuple[int, ...], value: float, share: float) -> Data:
    def make() -> Tensor:
        return torch.randn(shape).masked_fill_(torch.rand(shape) < share, value)

    return _data(shape, torch.float32, make)


def mask(*shape: int, true: float) -> Data:
    return _data(shape, torch.bool, lambda: torch.rand(shape) < true)


def causal_mask(size: int) -> Data:
    return _data((size, size), torch.bool, lambda: torch.ones(size, size).triu_(1))


def distinct(*shape: int, below: int) -> Data:
    """Indices in random order, none repeated within a row."""

    def make() -> Tensor:
        rows = [torch.randperm(below)[: shape[-1]] for _ in range(math.prod(shape[:-1]))]
        return torch.stack(rows).view(shape)

    return _data(shape, torch.int64, make)


def lengths(count: int, longest: int) -> Data:
    """The lengths of a batch of sequences, longest first. PyTorch wants them on the CPU."""

    def make() -> Tensor:
        drawn = torch.randint(1 + longest // 8, longest + 1, (count,), device="cpu")
        drawn[0] = longest
        return drawn.sort(descending=True).values

    return _data((count,), torch.int64, make)


def ragged(count: int, longest: int, *features: int, dtype: torch.dtype = torch.float32) -> Data:
    """A list of sequences of different lengths, longest first."""

    def make() -> list[Tensor]:
        sizes = lengths(count, longest).make().tolist()
        return [(torch.randn(size, *features) * 100).to(dtype) for size in sizes]

    return Data(f"{count} of {describe(dtype, (f'<={longest}', *features))}", make)
