"""Finds entries of the stable sort of a sharded vector, after Floyd and Rivest.

In each round a shared sample brackets the wanted places, and every rank sieves its pieces. Only the
counts are sent: what lies strictly inside the bracket stays in place as the next round's vector.
The sample is drawn afresh each time, so no input can be made to defeat it.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from . import _operators
from ._operators import Count
from ._vector import Vector

SAMPLE_SIZE = 16384
# In standard deviations each way. A round keeps up to 3% of its elements, and misses less than 1
# time in 1000.
REACH = 3.5
# Once this part of the vector is left, sending it all is quicker than another round.
LAST_PART = 1 / 1000
# To learn an entry's position, its owner reads one piece again; so long ones are worth cutting.
CHUNK_LENGTH = 1 << 22


@dataclass(frozen=True)
class Tally:
    """A number of elements, split among all ranks and among this rank's pieces."""

    by_rank: NDArray[np.int64]
    by_piece: NDArray[np.int64]

    @property
    def total(self) -> int:
        return int(self.by_rank.sum())

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.by_rank + other.by_rank, self.by_piece + other.by_piece)

    def __sub__(self, other: "Tally") -> "Tally":
        return Tally(self.by_rank - other.by_rank, self.by_piece - other.by_piece)

    def first(self, count: int, rank: int) -> "Tally":
        """The first `count` of them in the vector's order, where this is `rank`."""
        by_rank = _first(self.by_rank, count)
        return Tally(by_rank, _first(self.by_piece, int(by_rank[rank])))


@dataclass(frozen=True)
class Entry:
    """A value of the vector, with the elements that rank below it and those that tie with it."""

    value: torch.Tensor
    below: Tally
    ties: Tally
    has_nans: bool  # anywhere in the vector
    rank: int

    @property
    def is_float_zero(self) -> bool:
        return self.value.is_floating_point() and self.value.item() == 0

    def ties_before(self, place: int) -> Tally:
        return self.ties.first(place - self.below.total, self.rank)


def find(vector: Vector, places: list[int]) -> list[Entry]:
    """The entries at `places`, which count from 0, and are the same or neighbours."""
    found: dict[int, Entry] = {}
    dropped = _everything(vector).first(0, vector.peers.rank)  # below what is left of the vector
    has_nans = False
    few = vector.length * LAST_PART
    while pending := [place - dropped.total for place in places if place not in found]:
        sample = vector.sample(vector.length if vector.length <= few else SAMPLE_SIZE)
        low, high = _bracket(sample, vector.length, min(pending), max(pending))
        between, counts = _sieve(vector, low, high)
        has_nans |= counts[Count.NANS].total > 0
        below_low = dropped + counts[Count.BELOW]
        below_between = below_low + counts[Count.AT_LOW]
        below_high = below_between + counts[Count.BETWEEN]
        for value, below, ties in (
            (low, below_low, counts[Count.AT_LOW]),
            (high, below_high, counts[Count.AT_HIGH]),
        ):
            entry = Entry(value, below, ties, has_nans, vector.peers.rank)
            found |= {place: entry for place in places if 0 <= place - below.total < ties.total}
        # After a miss, the same vector gets another sample.
        if all(p in found or below_between.total <= p < below_high.total for p in places):
            vector = vector.narrowed(between, counts[Count.BETWEEN].by_rank.tolist())
            dropped = below_between
    return [found[place] for place in places]


def first_k(vector: Vector, k: int, largest: bool) -> Tally:
    """The first `k` entries of the stable sort, which descends if `largest`."""
    if k == 0:
        return _everything(vector).first(0, vector.peers.rank)
    (last,) = find(vector, [vector.length - k if largest else k - 1])
    ahead = _everything(vector) - last.below - last.ties if largest else last.below
    return ahead + last.ties.first(k - ahead.total, vector.peers.rank)


def _everything(vector: Vector) -> Tally:
    return Tally(np.diff(vector.rank_bounds), np.diff(vector.bounds))


def _first(counts: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    return np.clip(count - (np.cumsum(counts) - counts), 0, counts)


def _bracket(
    sample: torch.Tensor, length: int, first: int, last: int
) -> tuple[torch.Tensor, torch.Tensor]:
    size = len(sample)
    if size < length:
        centre = first * size // length
        margin = math.ceil(REACH * (math.sqrt(centre * (size - centre) / size) + 2))
        first, last = centre - margin, centre + margin
    least, greatest = _limits(sample.dtype)
    return (
        _operators.kthvalue(sample, first + 1)[0] if first >= 0 else least,
        _operators.kthvalue(sample, last + 1)[0] if last < size else greatest,
    )


def _limits(dtype: torch.dtype) -> tuple[torch.Tensor, ...]:
    limits: tuple[float, float]
    if dtype.is_floating_point:
        limits = (-math.inf, math.nan)
    elif dtype == torch.bool:
        limits = (False, True)
    else:
        limits = (torch.iinfo(dtype).min, torch.iinfo(dtype).max)
    return torch.tensor(limits, dtype=dtype, device="cpu").unbind()


def _sieve(
    vector: Vector, low: torch.Tensor, high: torch.Tensor
) -> tuple[list[torch.Tensor], list[Tally]]:
    """What is between the bounds in each piece, and a tally for each Count."""
    between = list(vector.pieces)
    by_piece = np.zeros((len(between), len(Count)), np.int64)

    def own_counts() -> list[torch.Tensor]:
        for place, piece in enumerate(vector.pieces):
            if len(piece):
                between[place], by_piece[place] = _operators.sieve(piece, low, high)
        return [torch.from_numpy(by_piece.sum(axis=0))]

    (joined,) = vector.peers.gather(own_counts, [torch.int64], [len(Count)] * vector.peers.count)
    by_rank = joined.numpy().reshape(-1, len(Count))
    return between, [Tally(by_rank[:, count], by_piece[:, count]) for count in Count]
