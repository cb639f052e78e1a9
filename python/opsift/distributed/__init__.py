"""Exact order statistics over shards that the ranks of a `torch.distributed` group hold.

Every rank of the group makes the same call, each with its own `shards`: a CPU tensor, a sequence of
them, or None. Together they stand for one vector, ordered by rank, then by place in the sequence,
then by row-major position. Results are those of a stable sort of that vector, with NaN last, and
indices are positions in it.

A bad argument on any rank, or one that differs between ranks, raises the same error on all.
"""

from collections.abc import Sequence

import torch
from torch.distributed import ProcessGroup

from .._results import ValuesAndIndices
from . import _operators, _search
from ._arguments import Shards
from ._search import Entry, Tally
from ._vector import Vector

__all__ = ["kthvalue", "quantile", "topk", "topk_share"]

_INTERPOLATED_DTYPES = (torch.float32, torch.float64)


def kthvalue(shards: Shards, k: int, *, group: ProcessGroup | None = None) -> ValuesAndIndices:
    """The k-th smallest element of all shards, counting from 1, and its index: both 0-d."""
    vector, options = Vector.open(shards, group, "kthvalue", k=k)
    k = _checked_k(vector, options["k"], 1)
    vector = vector.in_chunks(_search.CHUNK_LENGTH)
    (entry,) = _search.find(vector, [k - 1])
    return ValuesAndIndices(*_fetch_from_owner(vector, entry, k - 1))


def quantile(
    shards: Shards,
    q: float | Sequence[float] | torch.Tensor,
    *,
    interpolation: str = "linear",
    group: ProcessGroup | None = None,
) -> torch.Tensor:
    """The quantiles of all shards, in the shape of `q`; NaN if there is a NaN.

    "linear" and "midpoint" need float32 or float64. "lower", "higher" and "nearest" take any dtype.
    """
    vector, options = Vector.open(shards, group, "quantile", q=q, interpolation=interpolation)
    if vector.length == 0:
        raise ValueError("quantile: no rank holds an element")
    if interpolation in ("linear", "midpoint") and vector.dtype not in _INTERPOLATED_DTYPES:
        raise TypeError(
            f"quantile: {interpolation} interpolation needs float32 or float64, not "
            f"{vector.dtype}; lower, higher and nearest take any dtype"
        )
    # As in PyTorch, q is rounded to the precision of the input.
    precision = torch.float32 if vector.dtype == torch.float32 else torch.float64
    fractions = torch.tensor(options["q"], dtype=precision, device="cpu")
    answers = [_quantile(vector, each, interpolation) for each in fractions.reshape(-1).tolist()]
    return _operators.join(answers, vector.dtype).reshape(fractions.shape)


def topk(
    shards: Shards, k: int, *, largest: bool = True, group: ProcessGroup | None = None
) -> ValuesAndIndices:
    """The k largest or smallest elements of all shards, sorted, and their indices.

    All k are sent to every rank. Where k is a good part of the data, use topk_share().
    """
    vector, options = Vector.open(shards, group, "topk", k=k, largest=largest)
    k, largest = _checked_k(vector, options["k"], 0), options["largest"]
    chosen = _search.first_k(vector, k, largest)

    def own_entries() -> list[torch.Tensor]:
        picks = _topk_of_pieces(vector, chosen, largest)
        starts = vector.piece_bounds[:-1].tolist()
        indices = [pick.indices + start for pick, start in zip(picks, starts, strict=True)]
        values = [pick.values for pick in picks]
        return [_operators.join(indices, torch.int64), _operators.join(values, vector.dtype)]

    sizes = chosen.by_rank.tolist()
    # Ties arrive in the vector's order, which a stable sort keeps.
    indices, values = vector.peers.gather(own_entries, [torch.int64, vector.dtype], sizes)
    values, order = _operators.sort(values, descending=largest)
    return ValuesAndIndices(values, _operators.take(indices, order))


def topk_share(
    shards: Shards, k: int, *, largest: bool = True, group: ProcessGroup | None = None
) -> list[torch.Tensor]:
    """Which of this rank's elements are among those of topk(), none of which is sent.

    For each of the rank's tensors it gives their row-major positions in it, in no promised order.
    """
    vector, options = Vector.open(shards, group, "topk_share", k=k, largest=largest)
    k, largest = _checked_k(vector, options["k"], 0), options["largest"]
    return [
        pick.indices
        for pick in _topk_of_pieces(vector, _search.first_k(vector, k, largest), largest)
    ]


def _checked_k(vector: Vector, k: int, least: int) -> int:
    if not least <= k <= vector.length:
        raise ValueError(
            f"{vector.peers.operator}: k is {k}, outside the range [{least}, {vector.length}] of "
            "all shards together"
        )
    return k


def _topk_of_pieces(vector: Vector, chosen: Tally, largest: bool) -> list[ValuesAndIndices]:
    """The top elements of each of this rank's pieces, as many as `chosen` gives that piece."""
    return [
        ValuesAndIndices(*_operators.topk(piece, quota, largest))
        for piece, quota in zip(vector.pieces, chosen.by_piece.tolist(), strict=True)
    ]


def _fetch_from_owner(
    vector: Vector, entry: Entry, place: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """The value and index at `place` in the stable sort, from the rank that holds that element.

    The value may differ from `entry.value` in its bits, since both zeros tie, as do all NaNs.
    """
    ties = entry.ties_before(place + 1)
    is_owner = ties.by_rank - entry.ties_before(place).by_rank

    def own_entry() -> list[torch.Tensor]:
        if not is_owner[vector.peers.rank]:
            return [_operators.join([], torch.int64), _operators.join([], vector.dtype)]
        piece = int(ties.by_piece.nonzero()[0][-1])
        k = int(entry.below.by_piece[piece] + ties.by_piece[piece])
        value, index = _operators.kthvalue(vector.pieces[piece], k)
        return [index + int(vector.piece_bounds[piece]), value]

    index, value = vector.peers.gather(own_entry, [torch.int64, vector.dtype], is_owner.tolist())
    return value[0], index[0]


def _quantile(vector: Vector, fraction: float, interpolation: str) -> torch.Tensor:
    exact = fraction * (vector.length - 1)
    below = int(exact)
    weight = exact - below
    above = below + (weight > 0)
    single = {"lower": below, "higher": above, "nearest": round(exact)}.get(interpolation)
    places = [below, above] if single is None else [single]
    entries = _search.find(vector, places)
    if entries[0].has_nans:
        return torch.full([1], torch.nan, dtype=vector.dtype, device="cpu")
    # Both zeros tie, so only the owner of a zero knows its sign.
    values = _operators.join(
        [
            _fetch_from_owner(vector, entry, place)[0] if entry.is_float_zero else entry.value
            for place, entry in zip(places, entries, strict=True)
        ],
        vector.dtype,
    )
    if single is not None:
        return values
    # If either value is infinite, every weight strictly between 0 and 1 gives the same result. Use
    # 0.5 then, since a weight close to 1 could be rounded to 1 and give the finite value.
    is_halfway = interpolation == "midpoint" or bool(values.isinf().any())
    return _operators.interpolate(values, 0.5 if is_halfway else weight)
