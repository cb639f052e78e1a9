"""Geometric means by group, to set beside the targets."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..cases.case import TINY_CALLS
from ..measuring.measure import Result


@dataclass(frozen=True)
class Summary:
    """Calls with `out=` have a mean of their own, so that no case counts twice in the others."""

    group: str
    target: float | None
    over_peer: float | None
    over_peer_with_out: float | None
    over_torch: float | None
    over_numpy: float | None
    over_specialist: float | None
    slower_than_peer: int
    not_served: int
    wrong: int


def summarise(results: Sequence[Result]) -> list[Summary]:
    groups: dict[str, list[Result]] = {}
    for result in sorted(results, key=lambda result: result.group == TINY_CALLS):
        groups.setdefault(result.group, []).append(result)
    return [_summary(members) for members in groups.values()]


def _summary(results: list[Result]) -> Summary:
    plain = [result for result in results if result.output != "out="]
    return Summary(
        group=results[0].group,
        target=results[0].target,
        over_peer=geometric_mean(result.over_peer for result in plain),
        over_peer_with_out=geometric_mean(
            result.over_peer for result in results if result not in plain
        ),
        over_torch=geometric_mean(result.speed_up("torch") for result in plain),
        over_numpy=geometric_mean(result.speed_up("numpy") for result in plain),
        over_specialist=geometric_mean(result.speed_up("specialist") for result in plain),
        slower_than_peer=sum(result.slower_than_peer for result in results),
        not_served=sum(result.not_served is not None for result in results),
        wrong=sum(not result.correct for result in results),
    )


def geometric_mean(ratios: Iterable[float | None]) -> float | None:
    known = [ratio for ratio in ratios if ratio is not None]
    return statistics.geometric_mean(known) if known else None
