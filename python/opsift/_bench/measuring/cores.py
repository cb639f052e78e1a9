"""A model of a machine with many cores, which needs only one.

A call divides its work into tasks as it would for that many threads, and they run one after
another. Each parallel region is charged its time over its number of tasks, and all else in full.
That bounds the speed-up that the division of work allows. It ignores memory bandwidth, barriers
and uneven tasks, so a real machine gains less.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import torch

from ... import _arrays
from ..cases.data import make_all
from ..catalog import Entry
from .tensors import agree, as_numpy, flatten
from .trial import array_function, bind, own_arguments

# The targets. The first is a share of the number of tasks: a speed-up of 16 on 32.
LEAST_EFFICIENCY = 0.5
MOST_WORK = 1.5

# After the fewest rounds, more follow until the seconds have passed.
_FEWEST_ROUNDS, _MOST_ROUNDS, _SECONDS = 2, 9, 0.3


@dataclass(frozen=True)
class Scaling:
    operator: str
    case: str
    tasks: int
    correct: bool  # whether the tasks gave the result of one thread
    # In seconds: the call on one thread, on all tasks in turn, and as the model charges those.
    one_thread: float
    in_turn: float
    modelled: float

    @property
    def speed_up(self) -> float:
        return self.one_thread / self.modelled

    @property
    def work(self) -> float:
        return self.in_turn / self.one_thread


class _Times(NamedTuple):
    in_turn: float
    modelled: float


def measure_scaling(entry: Entry, tasks: int) -> list[Scaling]:
    """The two sides take turns after a call to warm up, and the least time of each counts."""
    case = entry.case
    torch.manual_seed(0)
    arguments = make_all(case.arguments)

    def call_on(count: int) -> Callable[[], tuple[Any, float]]:
        function = partial(_arrays._in_turn, count, array_function(case.form))
        return bind(case, function, as_numpy(own_arguments(case.form, arguments)))

    alone, divided = call_on(1), call_on(tasks)
    correct = agree(flatten(alone()[0]), flatten(divided()[0]), tolerance=0)
    rounds: list[tuple[float, ...]] = []
    deadline = perf_counter() + _SECONDS
    while len(rounds) < (_MOST_ROUNDS if perf_counter() < deadline else _FEWEST_ROUNDS):
        rounds.append((_time(alone).in_turn, *_time(divided)))
    least = map(min, zip(*rounds, strict=True))
    return [Scaling(entry.operator, case.name, tasks, correct, *least)]


def _time(call: Callable[[], tuple[Any, float]]) -> _Times:
    start = perf_counter()
    _result, saved = call()  # held, since freeing it is no part of the call
    seconds = perf_counter() - start
    return _Times(seconds, seconds - saved)
