"""What a warm loop hides: first calls, a crowded machine and peak memory, each beside stock.

The two sides are stock PyTorch and the plug-in. They are measured in new processes, which inherit
no threads or memory from earlier measurements.
"""

import itertools
import os
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Barrier

import torch

from .. import catalog
from ..cases.case import TINY_CALLS
from ..cases.data import make_all
from ..catalog import Entry, MemoryLoop
from .memory import peak_growth
from .processes import SIDES, kernels_of, run_in_processes
from .trial import Call, bind

FIRST, CROWDED, MEMORY = "first", "crowded", "memory"

# The limits beyond which a comparison is flagged.
LEAST_SPEED_UP = 0.9
PEAK_FACTOR, PEAK_ALLOWANCE_BYTES = 1.15, 64 << 20

_CASES_PER_FAMILY = 3
_FIRST_CALL_TURNS = ("torch", "opsift", "opsift", "torch", "torch", "opsift")
# Long enough for a virtual machine to give its free pages back to the host.
IDLE_SECONDS = 3.0
# Long enough for all threads to stop spinning.
_PAUSE_SECONDS = 0.05
_CROWDED_TURNS = ("torch", "opsift", "opsift", "torch")
# Many time slices, so that the mean includes the waits for a CPU.
_CROWDED_TURN_SECONDS = 0.3

# A case holds functions that cannot be pickled, so it travels as its operator and name.
_CaseName = tuple[str, str]


@dataclass(frozen=True)
class Comparison:
    condition: str
    operator: str
    case: str
    # Seconds for each call, or for MEMORY the bytes by which the process grew.
    opsift: float
    torch: float


def representatives(entries: Sequence[Entry]) -> list[Entry]:
    """A few cases of each family, evenly spaced through its table, and no tiny calls."""
    chosen = []
    sized = [entry for entry in entries if entry.group.name != TINY_CALLS]
    for _, members in itertools.groupby(sized, key=lambda entry: entry.operator):
        family = list(members)
        steps = range(_CASES_PER_FAMILY)
        places = {step * (len(family) - 1) // (_CASES_PER_FAMILY - 1) for step in steps}
        chosen += [family[place] for place in sorted(places)]
    return chosen


def first_calls(entries: Sequence[Entry], threads: int) -> Iterator[Comparison]:
    """The median time of a process's first and only call, after the machine has been idle.

    A family's processes wait out the idle time together, and then take turns.
    """
    for _, members in itertools.groupby(entries, key=lambda entry: entry.operator):
        family = list(members)
        turns = list(itertools.product(_names(family), _FIRST_CALL_TURNS))
        argument_lists = [(*turn, number, IDLE_SECONDS) for number, turn in enumerate(turns)]
        times: dict[tuple[_CaseName, str], list[float]] = {turn: [] for turn in turns}
        outcomes = run_in_processes(_time_first_call, argument_lists, threads)
        for turn, time_taken in zip(turns, outcomes, strict=True):
            times[turn].append(time_taken)
        for entry, name in zip(family, _names(family), strict=True):
            seconds = {side: statistics.median(times[name, side]) for side in SIDES}
            yield Comparison(FIRST, entry.operator, entry.case.name, **seconds)


def crowded_calls(entries: Sequence[Entry], threads: int) -> Iterator[Comparison]:
    """The mean time of a call while two processes make the same calls on the same CPUs."""
    cpus = sorted(os.sched_getaffinity(0))[:threads]
    both = run_in_processes(_time_crowded, [(_names(entries), cpus)] * 2, threads)
    for number, entry in enumerate(entries):
        seconds = {side: statistics.mean(run[number][side] for run in both) for side in SIDES}
        yield Comparison(CROWDED, entry.operator, entry.case.name, **seconds)


def peak_memory(loops: Sequence[MemoryLoop], threads: int) -> Iterator[Comparison]:
    for loop in loops:
        growth = {side: run_in_processes(_growth, [(loop, side)], threads)[0] for side in SIDES}
        yield Comparison(MEMORY, loop.operator, loop.name, **growth)


def _names(entries: Sequence[Entry]) -> list[_CaseName]:
    return [(entry.operator, entry.name) for entry in entries]


# The rest runs in processes of its own.


def _prepare(operator: str, name: str) -> Call:
    case = next(entry.case for entry in catalog.entries(operator) if entry.name == name)
    torch.manual_seed(0)
    return bind(case, case.form.torch, make_all(case.arguments))


def _time_first_call(
    barrier: Barrier, name: _CaseName, side: str, own_turn: int, idle_seconds: float
) -> float:
    call = _prepare(*name)
    with kernels_of(side):
        barrier.wait()
        time.sleep(idle_seconds)
        # Each turn ends at the barrier, so only one process makes its call at a time.
        for _ in range(own_turn):
            barrier.wait()
        time.sleep(_PAUSE_SECONDS)
        start = time.perf_counter()
        _result = call()  # held to the end, so that no later call gets its pages
        seconds = time.perf_counter() - start
        for _ in range(own_turn, barrier.parties):
            barrier.wait()
    return seconds


def _time_crowded(
    barrier: Barrier, names: Sequence[_CaseName], cpus: Sequence[int]
) -> list[dict[str, float]]:
    os.sched_setaffinity(0, cpus)
    return [_take_turns(_prepare(*name), barrier) for name in names]


def _take_turns(call: Call, barrier: Barrier) -> dict[str, float]:
    turns: dict[str, list[float]] = {side: [] for side in SIDES}
    for side in _CROWDED_TURNS:
        with kernels_of(side):
            barrier.wait()
            calls, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < _CROWDED_TURN_SECONDS:
                call()
                calls += 1
        turns[side].append(elapsed / calls)
    return {side: statistics.mean(seconds) for side, seconds in turns.items()}


def _growth(_: Barrier, loop: MemoryLoop, side: str) -> float:
    def run() -> None:
        with kernels_of(side):
            loop.run()

    return peak_growth(run)
