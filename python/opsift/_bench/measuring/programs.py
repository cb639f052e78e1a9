"""Checks and times a whole program: stock has one process, and the plug-in another."""

import importlib
import random
import statistics
import time
import warnings
from dataclasses import dataclass, field
from threading import Barrier
from typing import Any

import numpy as np
import torch

from ..programs import Program
from .processes import SIDES, kernels_of, run_in_processes
from .tensors import agree, flatten

# The sides take spells in this order, so that a drift in the machine's speed falls on both.
_SPELLS = ("torch", "opsift", "opsift", "torch")
_TURNS_PER_SPELL = 3
# Long enough for the other process's threads to stop spinning.
_PAUSE_SECONDS = 0.05


@dataclass(frozen=True)
class ProgramResult:
    name: str
    description: str
    target: float | None
    skipped: str | None  # the reason
    correct: bool
    # The median time of a turn by side, if the program ran and gave the right result.
    seconds: dict[str, float]

    @property
    def over_torch(self) -> float | None:
        return self.seconds["torch"] / self.seconds["opsift"] if self.seconds else None


@dataclass
class _Run:
    skipped: str | None = None
    # Arrays, since PyTorch would send tensors through shared memory that ends with the process.
    outputs: list[Any] = field(default_factory=list)
    times: list[float] = field(default_factory=list)


def measure_program(program: type[Program], threads: int) -> ProgramResult:
    stock, ours = runs = run_in_processes(_run, [(program, side) for side in SIDES], threads)
    correct = agree(flatten(ours.outputs), flatten(stock.outputs), program.tolerance)
    seconds = {
        side: statistics.median(run.times)
        for side, run in zip(SIDES, runs, strict=True)
        if run.times and correct
    }
    return ProgramResult(
        program.name, program.description, program.target, stock.skipped, correct, seconds
    )


# The rest runs in processes of its own.


def _run(barrier: Barrier, kind: type[Program], side: str) -> _Run:
    warnings.simplefilter("ignore")  # the libraries' own, which say nothing of the measurement
    if reason := _why_unable_to_run(kind):
        return _Run(skipped=reason)
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)
    program = kind()
    program.reset()
    with kernels_of(side):
        result = program.turn()
    outputs = flatten(program.comparable(result))
    run = _Run(outputs=[tensor.detach().numpy().copy() for tensor in outputs])
    del result, outputs
    for owner in _SPELLS:
        barrier.wait()
        if owner == side:
            time.sleep(_PAUSE_SECONDS)
            run.times += [_time_turn(program, side) for _ in range(_TURNS_PER_SPELL)]
    barrier.wait()  # sending the outputs takes time too
    return run


def _why_unable_to_run(kind: type[Program]) -> str | None:
    for library in kind.libraries:
        try:
            importlib.import_module(library)
        except Exception as error:  # one that does not suit this PyTorch may raise anything
            if isinstance(error, ModuleNotFoundError) and error.name == library:
                return f"{library} is not installed"
            first_line = str(error).strip().partition("\n")[0]
            return f"{library} does not import: {first_line}"
    return None


def _time_turn(program: Program, side: str) -> float:
    program.reset()
    with kernels_of(side):
        start = time.perf_counter()
        program.turn()
        return time.perf_counter() - start
