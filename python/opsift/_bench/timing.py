"""Times contenders in turn, so that a change in the machine's load falls on all of them."""

import gc
import math
import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from time import perf_counter

from .. import _plugin

_BUDGET_SECONDS = 0.25
_FEWEST_ROUNDS = 3
_MOST_ROUNDS = 11
_SAMPLE_SECONDS = 0.001
# A call this long warms itself up.
_LONG_CALL_SECONDS = 0.02


@dataclass(frozen=True)
class Contender:
    call: Callable[[], object]
    uses_plugin: bool = False
    # Long enough to refill the caches and wake the thread pool.
    warm_up_seconds: float = 0.002


def medians(contenders: Mapping[str, Contender]) -> dict[str, float]:
    """The median seconds per call of each contender, which must have been called once before."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    deadline = perf_counter() + _BUDGET_SECONDS
    gc.disable()
    try:
        for finished in range(_MOST_ROUNDS):
            if finished >= _FEWEST_ROUNDS and perf_counter() > deadline:
                break
            for name, contender in contenders.items():
                with _plugin.enable(only=None if contender.uses_plugin else ()):
                    samples[name].append(_sample(contender))
    finally:
        gc.enable()
    return {name: statistics.median(times) for name, times in samples.items()}


def _sample(contender: Contender) -> float:
    call = contender.call
    start = perf_counter()
    call()
    calls, elapsed = 1, perf_counter() - start
    if elapsed > _LONG_CALL_SECONDS:
        return elapsed
    while elapsed < contender.warm_up_seconds:
        call()
        calls, elapsed = calls + 1, perf_counter() - start
    repeats = math.ceil(_SAMPLE_SECONDS * calls / elapsed)
    start = perf_counter()
    for _ in range(repeats):
        call()
    return (perf_counter() - start) / repeats
