"""The vector that all ranks' shards stand for, and how the ranks agree on a call."""

import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.distributed import ProcessGroup

from . import _arguments, _operators
from ._peers import Peers


class Vector:
    """This rank holds `pieces`, and rank r holds sizes[r] elements in all."""

    def __init__(
        self,
        peers: Peers,
        random: np.random.Generator,
        dtype: torch.dtype,
        pieces: list[torch.Tensor],
        sizes: Sequence[int],
    ) -> None:
        self.peers = peers
        self.random = random  # draws the same numbers on every rank
        self.dtype = dtype
        self.pieces = pieces
        self.length = sum(sizes)
        # Where in the vector each rank, and each of our own pieces, starts; and then the end.
        self.rank_bounds = np.cumsum([0, *sizes])
        self.piece_bounds = np.cumsum([self.rank_bounds[peers.rank], *map(len, pieces)])

    @staticmethod
    def open(
        shards: _arguments.Shards, group: ProcessGroup | None, operator: str, **options: object
    ) -> tuple["Vector", dict[str, Any]]:
        """Checks a call on all ranks at once. Returns the options as plain values."""
        peers = Peers(group, operator)
        pieces: list[torch.Tensor] = []

        def describe() -> object:
            pieces.extend(_arguments.as_pieces(shards))
            checked = {name: _arguments.OPTIONS[name](value) for name, value in options.items()}
            return {
                "call": {"the operator": operator, **checked},
                "size": sum(map(len, pieces)),
                "dtypes": sorted({str(piece.dtype) for piece in pieces if len(piece)}),
                "empty_dtypes": sorted({str(piece.dtype) for piece in pieces if not len(piece)}),
                "seed": secrets.randbits(64),
            }

        ranks = peers.gather_json(describe)
        _check_calls_agree([rank["call"] for rank in ranks])
        random = np.random.default_rng(ranks[0]["seed"])
        sizes = [rank["size"] for rank in ranks]
        return Vector(peers, random, _dtype_of(operator, ranks), pieces, sizes), ranks[0]["call"]

    def narrowed(self, pieces: list[torch.Tensor], sizes: Sequence[int]) -> "Vector":
        return Vector(self.peers, self.random, self.dtype, pieces, sizes)

    def in_chunks(self, length: int) -> "Vector":
        """The same vector, in pieces of at most `length` elements."""
        chunks = [
            piece[start : start + length]
            for piece in self.pieces
            for start in range(0, len(piece), length)
        ]
        return self.narrowed(chunks, np.diff(self.rank_bounds).tolist())

    def sample(self, size: int) -> torch.Tensor:
        """A stratified sample, the same on every rank: one element from each of `size` equal parts.

        A vector of no more than `size` elements is returned whole.
        """
        positions = np.arange(min(size, self.length))
        if self.length > size:
            spread = (positions + self.random.random(size)) * (self.length / size)
            positions = np.minimum(spread.astype(np.int64), self.length - 1)

        def own_part() -> list[torch.Tensor]:
            splits = np.searchsorted(positions, self.piece_bounds)
            parts = [
                _operators.take(piece, torch.from_numpy(positions[first:last] - start))
                for piece, start, first, last in zip(
                    self.pieces, self.piece_bounds, splits, splits[1:], strict=False
                )
                if first < last
            ]
            return [_operators.join(parts, self.dtype)]

        sizes = np.diff(np.searchsorted(positions, self.rank_bounds)).tolist()
        return self.peers.gather(own_part, [self.dtype], sizes)[0]


def _check_calls_agree(calls: list[dict[str, Any]]) -> None:
    operator = calls[0]["the operator"]
    for rank, call in enumerate(calls):
        for name, first in calls[0].items():
            if call[name] != first:
                raise ValueError(
                    f"{operator}: {name} is {first!r} on rank 0, but {call[name]!r} on rank {rank}"
                )


def _dtype_of(operator: str, ranks: list[dict[str, Any]]) -> torch.dtype:
    """The one dtype of all shards. Empty tensors are ignored, unless all are empty."""
    key = "dtypes" if any(rank["size"] for rank in ranks) else "empty_dtypes"
    holders: dict[str, int] = {}
    for number, rank in enumerate(ranks):
        for name in rank[key]:
            holders.setdefault(name, number)
    if len(holders) > 1:
        found = " and ".join(f"{name} on rank {number}" for name, number in holders.items())
        raise TypeError(f"{operator}: shards must have one dtype, but there is {found}")
    return next((dtype for dtype in _operators.DTYPES if str(dtype) in holders), torch.float32)
