"""Checks of one rank's arguments. Options come out as plain values that ranks can compare."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import torch

from ._operators import DTYPES

Shards = torch.Tensor | Iterable[torch.Tensor] | None

_INTERPOLATIONS = ("linear", "lower", "higher", "midpoint", "nearest")


def as_pieces(shards: Shards) -> list[torch.Tensor]:
    """Each tensor as a vector in row-major order."""
    if shards is None:
        return []
    if isinstance(shards, torch.Tensor):
        return [_as_piece("shards", shards)]
    if not isinstance(shards, Iterable):
        raise TypeError(
            f"shards must be a tensor, a sequence of them or None, not {type(shards).__name__}"
        )
    return [_as_piece(f"shards[{i}]", shard) for i, shard in enumerate(shards)]


def _as_piece(name: str, shard: object) -> torch.Tensor:
    if not isinstance(shard, torch.Tensor):
        raise TypeError(f"{name} must be a tensor, not {type(shard).__name__}")
    if type(shard).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise TypeError(f"{name} is a {type(shard).__name__}; pass the plain tensor that it wraps")
    if shard.layout != torch.strided or shard.is_nested:
        raise TypeError(f"{name} must be dense, but is sparse or nested")
    if shard.dtype not in DTYPES:
        raise TypeError(f"{name} is {shard.dtype}, which has no order")
    if not shard.is_cpu:
        raise ValueError(f"{name} is on {shard.device}, but must be on the CPU")
    return shard.detach().resolve_neg().reshape(-1)


def _k(k: Any) -> int:
    try:
        return operator.index(k)
    except TypeError:
        raise TypeError(f"k must be an integer, not {k!r}") from None


def _largest(largest: object) -> bool:
    if not isinstance(largest, bool):
        raise TypeError(f"largest must be True or False, not {largest!r}")
    return largest


def _q(q: Any) -> float | list[float]:
    try:
        fractions = torch.as_tensor(q, dtype=torch.float64, device="cpu")
    except (TypeError, ValueError, RuntimeError):
        raise TypeError(f"q must be a number or a sequence of numbers, not {q!r}") from None
    if fractions.ndim > 1:
        raise ValueError(f"q must be 0-d or 1-D, but has shape {tuple(fractions.shape)}")
    for fraction in fractions.reshape(-1).tolist():
        if not 0 <= fraction <= 1:
            raise ValueError(f"q must be within [0, 1], but holds {fraction}")
    return fractions.tolist()


def _interpolation(name: object) -> str:
    if not isinstance(name, str) or name not in _INTERPOLATIONS:
        raise ValueError(f"interpolation must be one of {', '.join(_INTERPOLATIONS)}, not {name!r}")
    return name


OPTIONS: dict[str, Callable[[Any], object]] = {
    "k": _k,
    "largest": _largest,
    "q": _q,
    "interpolation": _interpolation,
}
