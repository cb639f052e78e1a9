"""What a warm loop hides: first calls, a crowded machine and peak memory, each beside stock.

Each side runs in new processes, so that it inherits no threads or memory from the other.
"""

import itertools
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from threading import Barrier
from typing import Any, TypeVar

import torch

from .. import _plugin
from . import catalog, memory_loops
from .case import TINY_CALLS
from .catalog import Entry
from .data import realise
from .trial import Call, bind

FIRST, CROWDED, MEMORY = "first", "crowded", "memory"

LEAST_SPEED_UP = 0.9
PEAK_FACTOR, PEAK_ALLOWANCE_BYTES = 1.15, 64 << 20

_SIDES = ("torch", "opsift")
_CASES_PER_FAMILY = 3
_FIRST_CALL_ROUNDS = 3
# Long enough for a virtual machine to give its free pages back to the host.
_IDLE_SECONDS = 4.0
# Long enough for all threads to stop spinning.
_PAUSE_SECONDS = 0.05
_CROWDED_TURNS = ("torch", "opsift", "opsift", "torch")
# Many time slices, so that the mean includes the waits for a CPU.
_CROWDED_TURN_SECONDS = 0.3

_Outcome = TypeVar("_Outcome")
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


def sample(selection: Sequence[Entry]) -> list[Entry]:
    """A few cases of each family, evenly spaced through its table, and no tiny calls."""
    chosen = []
    sized = [entry for entry in selection if entry.group.name != TINY_CALLS]
    for _, members in itertools.groupby(sized, key=lambda entry: entry.operator):
        family = list(members)
        steps = range(_CASES_PER_FAMILY)
        places = {step * (len(family) - 1) // (_CASES_PER_FAMILY - 1) for step in steps}
        chosen += [family[place] for place in sorted(places)]
    return chosen


def first_calls(entries: Sequence[Entry], threads: int) -> Iterator[Comparison]:
    """The median over several processes of each case's first and only call."""
    rounds: dict[str, list[list[float]]] = {side: [] for side in _SIDES}
    for _, side in itertools.product(range(_FIRST_CALL_ROUNDS), _SIDES):
        rounds[side] += _in_new_processes(1, threads, _time_first_calls, _names(entries), side)
    for number, entry in enumerate(entries):
        seconds = {side: statistics.median(run[number] for run in rounds[side]) for side in _SIDES}
        yield Comparison(FIRST, entry.operator, entry.case.name, **seconds)


def crowded_calls(entries: Sequence[Entry], threads: int) -> Iterator[Comparison]:
    """The mean time of a call while two processes make the same calls on the same CPUs."""
    cpus = sorted(os.sched_getaffinity(0))[:threads]
    with multiprocessing.get_context("spawn").Manager() as manager:
        barrier = manager.Barrier(2)
        both = _in_new_processes(2, threads, _time_crowded, _names(entries), cpus, barrier)
    for number, entry in enumerate(entries):
        seconds = {side: statistics.mean(run[number][side] for run in both) for side in _SIDES}
        yield Comparison(CROWDED, entry.operator, entry.case.name, **seconds)


def peak_memory(loops: Sequence[memory_loops.Loop], threads: int) -> Iterator[Comparison]:
    for loop in loops:
        growth = {side: _in_new_processes(1, threads, _growth, loop, side)[0] for side in _SIDES}
        yield Comparison(MEMORY, loop.operator, loop.name, **growth)


def _names(entries: Sequence[Entry]) -> list[_CaseName]:
    return [(entry.operator, entry.name) for entry in entries]


def _in_new_processes(
    count: int, threads: int, function: Callable[..., _Outcome], *arguments: object
) -> list[_Outcome]:
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(count, context, torch.set_num_threads, (threads,)) as pool:
        futures = [pool.submit(function, *arguments) for _ in range(count)]
        return [future.result() for future in futures]


# The rest runs in those processes.


def _kernels_of(side: str) -> AbstractContextManager[None]:
    return _plugin.enable() if side == "opsift" else nullcontext()


def _prepare(operator: str, name: str) -> Call:
    case = next(entry.case for entry in catalog.entries(operator) if entry.name == name)
    torch.manual_seed(0)
    return bind(case, case.form.torch, realise(case.arguments))


def _time_first_calls(names: Sequence[_CaseName], side: str) -> list[float]:
    calls = [_prepare(*name) for name in names]
    results: list[Any] = []  # held, so that no call gets the pages of an earlier result
    seconds = []
    with _kernels_of(side):
        time.sleep(_IDLE_SECONDS)
        for call in calls:
            time.sleep(_PAUSE_SECONDS)
            start = time.perf_counter()
            results.append(call())
            seconds.append(time.perf_counter() - start)
    return seconds


def _time_crowded(
    names: Sequence[_CaseName], cpus: Sequence[int], barrier: Barrier
) -> list[dict[str, float]]:
    os.sched_setaffinity(0, cpus)
    try:
        return [_take_turns(_prepare(*name), barrier) for name in names]
    except BaseException:
        barrier.abort()  # or the other process would wait for ever
        raise


def _take_turns(call: Call, barrier: Barrier) -> dict[str, float]:
    turns: dict[str, list[float]] = {side: [] for side in _SIDES}
    for side in _CROWDED_TURNS:
        with _kernels_of(side):
            barrier.wait()
            calls, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < _CROWDED_TURN_SECONDS:
                call()
                calls += 1
        turns[side].append(elapsed / calls)
    return {side: statistics.mean(seconds) for side, seconds in turns.items()}


def _growth(loop: memory_loops.Loop, side: str) -> float:
    def run() -> None:
        with _kernels_of(side):
            loop.run()

    return memory_loops.peak_growth(run)
