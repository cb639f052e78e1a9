"""Times cases drawn at random, to find where opsift is slow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch

from ... import _plugin
from .. import catalog
from ..cases.case import TINY_CALLS, Case, Group
from ..cases.draw import Draw
from ..catalog import Entry
from . import floor
from .measure import Result, measure_once
from .timing import BRIEF
from .trial import Trial

# The time of a call that moves no more bytes than this is mostly PyTorch's own overhead, which
# the plug-in cannot avoid. So it counts as a tiny call, whose peer is stock PyTorch.
_TINY_BYTES = 8 << 10
# If a brief timing shows less of a lead over the peer than this, the case is timed again with care.
_CLEAR_LEAD = 1.3


@dataclass(frozen=True)
class DrawnCase:
    entry: Entry
    on_arrays: bool
    threads: int

    @property
    def name(self) -> str:
        return self.entry.name


def draw_functions() -> dict[str, Callable[[Draw], Case]]:
    """By operator, in alphabetical order. Adding one changes the cases that a seed draws."""
    return {name: draw for name in catalog.operators() if (draw := catalog.family(name).draw)}


def draw_cases(
    seed: int, count: int, operators: Sequence[str], most_threads: int
) -> list[DrawnCase]:
    """A case depends only on the seed, its number and its operator, so it can be drawn again."""
    drawers = draw_functions()
    wanted = _plugin.known_names(operators, list(drawers), "operator") or drawers
    cases = []
    for number in range(count):
        draw = Draw(f"{seed}/{number}")
        operator = draw.choice(list(drawers))
        if operator not in wanted:
            continue
        case = drawers[operator](draw)
        on_arrays = draw.random() < 0.5 and "bfloat16" not in case.name
        # The threads of the array interface are fixed for the life of a process.
        threads = most_threads if on_arrays else draw.randint(1, most_threads)
        place = "arrays" if on_arrays else f"plug-in, threads {threads}"
        case = replace(case, label=f"#{number} ({place}) {case.label}")
        cases.append(
            DrawnCase(Entry(operator, Group(operator, None, [case]), case), on_arrays, threads)
        )
    return cases


def measure_drawn(drawn: DrawnCase) -> list[Result]:
    torch.set_num_threads(drawn.threads)
    entry, trial = drawn.entry, Trial(drawn.entry.case)
    moved = sum(floor.traffic(entry.case.form, trial.arguments, trial.expected))
    if moved <= _TINY_BYTES and not drawn.on_arrays:
        entry = replace(entry, group=replace(entry.group, name=TINY_CALLS))
    result = measure_once(entry, trial, drawn.on_arrays, BRIEF)
    if result.over_peer is not None and result.over_peer < _CLEAR_LEAD:
        result = measure_once(entry, trial, drawn.on_arrays)
    return [result]
