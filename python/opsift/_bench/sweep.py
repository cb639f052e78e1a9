"""Times cases drawn at random, to find where opsift is slow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch

from .. import _plugin
from .case import TINY_CALLS, Group
from .catalog import Entry
from .draw import Draw
from .measure import Result, measure_once
from .sweep_cases import DRAWERS
from .timing import GLANCE
from .trial import Trial

# Up to this size a call is mostly PyTorch's own overhead, so through the plug-in stock is the peer.
_TINY_COUNT = 1000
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
        is_tiny = draw.count <= _TINY_COUNT and not on_arrays
        place = "arrays" if on_arrays else f"plug-in, threads {threads}"
        case = replace(case, label=f"#{number} ({place}) {case.label}")
        group = Group(TINY_CALLS if is_tiny else operator, None, [case])
        cases.append(Drawn(Entry(operator, group, case), on_arrays, threads))
    return cases


def measure_drawn(drawn: Drawn) -> list[Result]:
    torch.set_num_threads(drawn.threads)
    trial = Trial(drawn.entry.case)
    result = measure_once(drawn.entry, trial, drawn.on_arrays, GLANCE)
    if result.over_peer is not None and result.over_peer < _CLEAR_LEAD:
        result = measure_once(drawn.entry, trial, drawn.on_arrays)
    return [replace(result, target=None)]
