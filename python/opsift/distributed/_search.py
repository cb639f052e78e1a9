"""Finds entries of the stable sort of a sharded vector, after Floyd and Rivest.

A "place" is a position in that sort, counting from 0. Each round has three steps:

1. All ranks draw one shared sample. They take two pivots from it, `low` and `high`, which almost
   surely bracket the wanted places.
2. Each rank sieves its pieces: it counts the elements below, at, between and above the pivots, and
   keeps those strictly between.
3. The ranks exchange only the counts. If a wanted place falls among the ties of a pivot, it is
   found. Otherwise the kept elements, which stay on their ranks, are the next round's vector.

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
# How far each pivot lies from the wanted place in the sample, in standard deviations. With this
# value a round keeps up to 3% of its elements, and misses less than 1 time in 1000.
PIVOT_DEVIATIONS = 3.5
# Once no more than this fraction of the vector is left, sending it all is quicker than a round.
SEND_ALL_FRACTION = 1 / 1000
# To learn an entry's index, its owner reads the piece that holds it again. Pieces are split into
# chunks of this many elements, to keep that read short.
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
        """The first `count` of these elements in the vector's order. `rank` is our own."""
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
        """The ties that come before `place` in the stable sort."""
        return self.ties.first(place - self.below.total, self.rank)


def find(vector: Vector, places: list[int]) -> list[Entry]:
    """The entries at `places`, which count from 0, and are the same or neighbours."""
    found: dict[int, Entry] = {}
    dropped = _nothing(vector)  # what earlier rounds discarded for being too small
    has_nans = False
    send_all_length = vector.length * SEND_ALL_FRACTION
    while pending := [place - dropped.total for place in places if place not in found]:
        sample = vector.sample(vector.length if vector.length <= send_all_length else SAMPLE_SIZE)
        low, high = _choose_pivots(sample, vector.length, min(pending), max(pending))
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
        # If a wanted place is outside the pivots, the vector stays as it is for another sample.
        if all(p in found or below_between.total <= p < below_high.total for p in places):
            vector = vector.narrowed(between, counts[Count.BETWEEN].by_rank.tolist())
            dropped = below_between
    return [found[place] for place in places]


def first_k(vector: Vector, k: int, largest: bool) -> Tally:
    """The first `k` entries of the stable sort, which descends if `largest`."""
    if k == 0:
        return _nothing(vector)
    (last,) = find(vector, [vector.length - k if largest else k - 1])
    ahead = _everything(vector) - last.below - last.ties if largest else last.below
    return ahead + last.ties.first(k - ahead.total, vector.peers.rank)


def _everything(vector: Vector) -> Tally:
    return Tally(np.diff(vector.rank_bounds), np.diff(vector.piece_bounds))


def _nothing(vector: Vector) -> Tally:
    return _everything(vector).first(0, vector.peers.rank)


def _first(counts: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """Takes `count` in all from the front of `counts`: 4 from [3, 2, 5] is [3, 1, 0]."""
    return np.clip(count - (np.cumsum(counts) - counts), 0, counts)


def _choose_pivots(
    sample: torch.Tensor, length: int, first: int, last: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """Two values that should bracket places `first` to `last` in a vector of `length`."""
    size = len(sample)
    if size < length:
        centre = first * size // length
        margin = math.ceil(PIVOT_DEVIATIONS * (math.sqrt(centre * (size - centre) / size) + 2))
        first, last = centre - margin, centre + margin
    least, greatest = _limits(sample.dtype)
    return (
        _operators.kthvalue(sample, first + 1)[0] if first >= 0 else least,
        _operators.kthvalue(sample, last + 1)[0] if last < size else greatest,
    )


def _limits(dtype: torch.dtype) -> tuple[torch.Tensor, ...]:
    """The values that sort first and last."""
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
    """What is between the pivots in each piece, and a tally for each Count."""
    between = list(vector.pieces)
    by_piece = np.zeros((len(between), len(Count)), np.int64)

    def own_counts() -> list[torch.Tensor]:
        for i, piece in enumerate(vector.pieces):
            if len(piece):
                between[i], by_piece[i] = _operators.sieve(piece, low, high)
        return [torch.from_numpy(by_piece.sum(axis=0))]

    (joined,) = vector.peers.gather(own_counts, [torch.int64], [len(Count)] * vector.peers.count)
    by_rank = joined.numpy().reshape(-1, len(Count))
    return between, [Tally(by_rank[:, count], by_piece[:, count]) for count in Count]
