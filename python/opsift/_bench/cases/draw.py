"""Random sizes, shapes, dtypes, layouts and data, from which the sweep builds its cases."""

import math
import random
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from .data import Data, describe

# A dtype that is listed more than once is drawn that much more often.
FLOATS = [torch.float32] * 4 + [torch.float64]
DTYPES = [
    *FLOATS,
    torch.bfloat16,
    torch.float16,
    torch.int64,
    torch.int64,
    torch.int32,
    torch.int16,
    torch.uint8,
]

# One huge case takes as long to check and time as a hundred others, so few are drawn.
_HUGE_SHARE = 0.01
_SMALLEST, _HUGE, _LARGEST = 10, 10_000_000, 100_000_000  # elements

Shape = tuple[int, ...]


def with_size(shape: Shape, dim: int, size: int) -> Shape:
    return (*shape[:dim], size, *shape[dim + 1 :])


def _random(shape: Shape, dtype: torch.dtype) -> Tensor:
    if dtype.is_floating_point:
        return torch.randn(shape, dtype=dtype)
    return torch.randint(min(torch.iinfo(dtype).max, 1 << 40), shape, dtype=dtype)


def _labels(shape: Shape, dtype: torch.dtype) -> Tensor:
    return torch.randint(20, shape, dtype=dtype)


def _rising(shape: Shape, dtype: torch.dtype) -> Tensor:
    top = 1000 if dtype.is_floating_point else min(torch.iinfo(dtype).max, 1 << 40)
    return torch.linspace(0, top, math.prod(shape), dtype=torch.float64).to(dtype).view(shape)


def _mostly_lowest(shape: Shape, dtype: torch.dtype) -> Tensor:
    return _random(shape, dtype).masked_fill_(
        torch.rand(shape) < 0.95, -math.inf if dtype.is_floating_point else 0
    )


_PATTERNS: dict[str, Callable[[Shape, torch.dtype], Tensor]] = {
    "random": _random,
    "ties": _labels,
    "sorted": _rising,
    "mostly lowest": _mostly_lowest,
}


class Draw(random.Random):
    """The random choices for one case, whose main input has about `elements` elements.

    A seed gives the same case only while the same choices are made in the same order.
    """

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        is_huge = self.random() < _HUGE_SHARE
        self.elements = self.size(_HUGE, _LARGEST) if is_huge else self.size(_SMALLEST, _HUGE)

    def size(self, least: int, most: int) -> int:
        """A log-uniform integer: every order of magnitude is equally likely."""
        return max(least, min(most, int(least * ((most + 1) / least) ** self.random())))

    def shape(
        self, ranks: Sequence[int] = (1, 2, 2, 2, 3, 4), elements: int | None = None
    ) -> Shape:
        """A shape of about so many elements. A quarter of the drawn sizes are powers of two."""
        remaining, sizes = elements or self.elements, []
        for others in range(self.choice(ranks) - 1, 0, -1):
            size = self.size(2, max(2, remaining >> others))
            if self.random() < 0.25:
                size = 1 << size.bit_length() - 1
            sizes.append(size)
            remaining = max(remaining // size, 1)
        sizes.append(remaining)
        self.shuffle(sizes)
        return tuple(sizes)

    def shape_and_dim(self) -> tuple[Shape, int]:
        """The dimension is the last one at least half of the time."""
        shape = self.shape()
        return shape, self.choice([len(shape) - 1, self.randrange(len(shape))])

    def index_count(self, size: int) -> int:
        """How many indices to take into `size` elements: from 1% of them to all."""
        return self.size(max(size // 100, 1), size)

    def dtype(self) -> torch.dtype:
        return self.choice(DTYPES)

    def dense(self, shape: Shape, dtype: torch.dtype, finite: bool = False) -> Data:
        pattern = self.choice(
            ["random"] * 4 + ["ties", "sorted"] + ["mostly lowest"] * (not finite)
        )
        return Data(f"{describe(dtype, shape)} {pattern}", lambda: _PATTERNS[pattern](shape, dtype))

    def permuted(self, shape: Shape, dtype: torch.dtype, finite: bool = False) -> Data:
        order = list(range(len(shape)))
        while order == sorted(order):
            self.shuffle(order)
        stored = tuple(shape[order.index(dim)] for dim in range(len(shape)))
        return self.dense(stored, dtype, finite).permuted(*order)

    def tensor(self, shape: Shape, dtype: torch.dtype | None = None, finite: bool = False) -> Data:
        """An input in any layout: contiguous, permuted, or a slice of a wider tensor."""
        dtype, layout = dtype or self.dtype(), self.random()
        if layout < 0.2 and len(shape) > 1:
            return self.permuted(shape, dtype, finite)
        if layout < 0.9:
            return self.dense(shape, dtype, finite)
        step, margin = self.choice([(2, 0), (1, 3)])
        wider = self.dense((*shape[:-1], shape[-1] * step + margin), dtype, finite)
        return wider.then(lambda tensor: tensor[..., margin::step], f"[{margin}::{step}]")

    def mask(self, shape: Shape, broadcasts: bool = False) -> Data:
        true = self.choice([0.01, 0.1, 0.5, 0.5, 0.9])
        if broadcasts and self.random() < 0.3:
            shape = tuple(self.choice([1, size]) for size in shape)
        return Data(f"{describe(torch.bool, shape)} {true:.0%}", lambda: torch.rand(shape) < true)
