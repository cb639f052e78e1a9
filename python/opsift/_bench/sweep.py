"""Times cases drawn at random, to find where opsift is slow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch

from .. import _plugin
from . import floor
from .case import TINY_CALLS, Group
from .catalog import Entry
from .draw import Draw
from .measure import Result, measure_once
from .sweep_cases import DRAWERS
from .timing import GLANCE
from .trial import Trial

# A call that moves no more is mostly PyTorch's own overhead, so the plug-in's peer is stock.
_TINY_BYTES = 8 << 10
# A case that seems no faster than this is timed again, with care.
_CLEAR_LEAD = 1.3


@dataclass(frozen=True)
class Drawn:
    entry: Entry
    on_arrays: bool
    threads: int

    @property
    def name(self) -> str:
        return self.entry.name


def draw_cases(seed: int, count: int, operators: Sequence[str], most_threads: int) -> list[Drawn]:
    """A case depends only on the seed, its number and its operator, so it can be drawn again."""
    wanted = _plugin.known_names(operators, sorted(DRAWERS), "operator") or DRAWERS
    cases = []
    for number in range(count):
        draw = Draw(f"{seed}/{number}")
        operator = draw.choice(sorted(DRAWERS))
        if operator not in wanted:
            continue
        case = DRAWERS[operator](draw)
        on_arrays = draw.random() < 0.5 and "bfloat16" not in case.name
        # The threads of the array interface are fixed for the life of a process.
        threads = most_threads if on_arrays else draw.randint(1, most_threads)
        place = "arrays" if on_arrays else f"plug-in, threads {threads}"
        case = replace(case, label=f"#{number} ({place}) {case.label}")
        cases.append(
            Drawn(Entry(operator, Group(operator, None, [case]), case), on_arrays, threads)
        )
    return cases


def measure_drawn(drawn: Drawn) -> list[Result]:
    torch.set_num_threads(drawn.threads)
    entry, trial = drawn.entry, Trial(drawn.entry.case)
    moved = sum(floor.traffic(entry.case.form, trial.arguments, trial.expected))
    if moved <= _TINY_BYTES and not drawn.on_arrays:
        entry = replace(entry, group=replace(entry.group, name=TINY_CALLS))
    result = measure_once(entry, trial, drawn.on_arrays, GLANCE)
    if result.over_peer is not None and result.over_peer < _CLEAR_LEAD:
        result = measure_once(entry, trial, drawn.on_arrays)
    return [result]
