"""First calls, crowded calls and peak memory, as tables."""

import itertools
import statistics
from collections.abc import Iterator, Sequence

from ..._text import duration, ratio, table
from ..measuring import conditions
from ..measuring.conditions import Comparison

_TITLES = {conditions.FIRST: "first call", conditions.CROWDED: "two processes on the same CPUs"}


def condition_tables(comparisons: Sequence[Comparison]) -> Iterator[str]:
    for condition, members in itertools.groupby(comparisons, key=lambda each: each.condition):
        if condition == conditions.MEMORY:
            yield _memory_table(list(members))
        else:
            yield _time_table(_TITLES[condition], list(members))


def _time_table(title: str, comparisons: list[Comparison]) -> str:
    rows = [[title, "opsift", "PyTorch", "over PyTorch", ""]]
    for operator, members in itertools.groupby(comparisons, key=lambda each: each.operator):
        family = list(members)
        mean = statistics.geometric_mean(each.torch / each.opsift for each in family)
        rows.append([operator, "", "", *_speed_up_cells(mean)])
        for each in family:
            times = duration(each.opsift), duration(each.torch)
            rows.append([f"  {each.case}", *times, *_speed_up_cells(each.torch / each.opsift)])
    return table(rows, "<>>><")


def _speed_up_cells(speed_up: float) -> tuple[str, str]:
    return ratio(speed_up), "SLOWER" if speed_up < conditions.LEAST_SPEED_UP else ""


def _memory_table(comparisons: list[Comparison]) -> str:
    rows = [["peak memory above the start", "opsift", "PyTorch", "limit", ""]]
    for each in comparisons:
        limit = conditions.PEAK_FACTOR * each.torch + conditions.PEAK_ALLOWANCE_BYTES
        sizes = [f"{size / 2**20:.0f} MiB" for size in (each.opsift, each.torch, limit)]
        note = "OVER THE LIMIT" if each.opsift > limit else ""
        rows.append([f"{each.operator} {each.case}", *sizes, note])
    return table(rows, "<>>><")
