"""Stock PyTorch and the plug-in, timed by events on one GPU."""

import statistics
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

import torch

from ... import _library, _plugin
from ..._errors import SetupError
from .. import catalog
from ..cases.case import Case
from .tensors import byte_count
from .trial import Call, Trial

_ROUNDS = 7
_CALLS_PER_ROUND = 5
# Rows and columns. The first are large enough to be bound by memory, and the last shows the fixed
# cost of a call.
_SHAPES = ((1, 100_000_000), (64, 150_000), (100_000, 256), (8192, 4096), (10, 10))


@dataclass(frozen=True)
class CudaResult:
    operator: str
    case: str
    correct: bool
    # Seconds for each call.
    opsift: float
    stock: float
    floor: float  # one read of the main input, at the speed of a large copy


def require_gpu() -> None:
    problem = _library.cuda_problem()
    if problem is None and not torch.cuda.is_available():
        problem = "PyTorch finds none"
    if problem is not None:
        raise SetupError(f"this needs an NVIDIA GPU, and {problem}")


def copy_bandwidth() -> float:
    """The bytes that a large copy reads and writes in a second."""
    source, target = torch.empty(2, 1 << 29, dtype=torch.uint8, device="cuda")
    seconds = statistics.median(_seconds(lambda: target.copy_(source)) for _ in range(_ROUNDS))
    return float(2 * source.nbytes / seconds)


def measure_all(operators: Sequence[str], text: str, bandwidth: float) -> Iterator[CudaResult]:
    for rows, cols in _SHAPES:
        for operator, case in catalog.find_cuda_cases(operators, text, rows, cols):
            yield _measure(operator, case, bandwidth)


def _measure(operator: str, case: Case, bandwidth: float) -> CudaResult:
    plugin = partial(_plugin.enable, only=operator, devices="cuda", strict=True)
    trial = Trial(case, device="cuda")
    call = trial.torch_call(None)
    correct = trial.is_right(call, plugin)
    ours: list[float] = []
    stock: list[float] = []
    for _ in range(_ROUNDS):
        for samples, context in ((stock, nullcontext), (ours, plugin)):
            with context():
                samples.append(_seconds(call))
    floor = byte_count(trial.arguments[case.form.main_input]) / bandwidth
    return CudaResult(
        operator, case.name, correct, statistics.median(ours), statistics.median(stock), floor
    )


def _seconds(call: Call) -> float:
    start, end = (torch.Event("cuda", enable_timing=True) for _ in range(2))
    call()
    start.record()
    for _ in range(_CALLS_PER_ROUND):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1000 / _CALLS_PER_ROUND
