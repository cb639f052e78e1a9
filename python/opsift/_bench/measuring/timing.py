"""Times contenders in turn, so that a change in the machine's load falls on all of them."""

import ctypes
import gc
import math
import statistics
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from time import perf_counter

_SAMPLE_SECONDS = 0.001
# A call longer than this is timed once, with no warm-up, which would be small beside it.
_LONG_CALL_SECONDS = 0.02
# After other work, it takes about this many calls before malloc reuses the same block for each
# call's output.
_WARM_UP_CALLS = 12
_MOST_RETAKES = _WARM_UP_CALLS

_sbrk = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_ssize_t)(("sbrk", ctypes.CDLL(None)))


@dataclass(frozen=True)
class Effort:
    """How many rounds to time. After the fewest, more follow until `seconds` have passed."""

    fewest_rounds: int
    most_rounds: int
    seconds: float


CAREFUL = Effort(3, 11, 0.2)
BRIEF = Effort(1, 3, 0.03)


@dataclass(frozen=True)
class Contender:
    call: Callable[[], object]
    # Entered around its calls, such as `opsift.enable`.
    context: Callable[[], AbstractContextManager[None]] = nullcontext
    # Long enough to refill the caches and wake the thread pool.
    warm_up_seconds: float = 0.002


def medians(contenders: Mapping[str, Contender], effort: Effort) -> dict[str, float]:
    """The median seconds per call of each contender, which must have been called once before."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    deadline = perf_counter() + effort.seconds
    gc.disable()
    try:
        for finished in range(effort.most_rounds):
            if finished >= effort.fewest_rounds and perf_counter() > deadline:
                break
            # Reversed every other round, so that nobody always follows the same neighbour.
            for name, contender in list(contenders.items())[:: -1 if finished % 2 else 1]:
                with contender.context():
                    samples[name].append(_settled_sample(contender))
    finally:
        gc.enable()
    return {name: statistics.median(times) for name, times in samples.items()}


def _settled_sample(contender: Contender) -> float:
    """A sample during which the heap did not grow.

    The contender that grows the heap pays for the page faults, and the next one reuses those pages
    for free, which is unfair. Faults that a call has every time, as on a large output, still count.
    """
    for _ in range(1 + _MOST_RETAKES):
        heap_end = _sbrk(0)
        seconds = _sample(contender)
        if _sbrk(0) <= heap_end:
            break
    return seconds


def _sample(contender: Contender) -> float:
    call = contender.call
    start = perf_counter()
    call()
    calls, elapsed = 1, perf_counter() - start
    if elapsed > _LONG_CALL_SECONDS:
        return elapsed
    while elapsed < (_LONG_CALL_SECONDS if calls < _WARM_UP_CALLS else contender.warm_up_seconds):
        call()
        calls, elapsed = calls + 1, perf_counter() - start
    repeats = math.ceil(_SAMPLE_SECONDS * calls / elapsed)
    start = perf_counter()
    for _ in range(repeats):
        call()
    return (perf_counter() - start) / repeats
