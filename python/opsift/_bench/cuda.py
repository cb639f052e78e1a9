"""`opsift bench --device cuda`: stock PyTorch and the plug-in, timed by events on one GPU."""

import json
import statistics
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn.utils import rnn

import opsift

from .. import _library
from .._errors import SetupError
from .._text import duration, ratio, table
from .tensors import flatten

_ROUNDS = 7
_CALLS_PER_ROUND = 5
# The first shapes are far larger than any L2 cache, and the last shows the cost of a call.
_SHAPES = ((1, 100_000_000), (64, 150_000), (100_000, 256), (8192, 4096), (10, 10))

Job = Callable[[], object]


@dataclass(frozen=True)
class Result:
    operator: str
    case: str
    correct: bool
    opsift: float
    stock: float
    floor: float  # one read of the main input, at the speed of a large copy


def _jobs(x: Tensor) -> Iterator[tuple[str, str, Job]]:
    """Each gives only what ties cannot change."""
    rows, cols = x.shape
    mask = x > 0
    index = torch.randint(cols, (cols // 10,), device=x.device)
    yield "kthvalue", "", lambda: x.kthvalue(cols // 3).values
    yield "median", "", lambda: x.median(-1).values
    yield "median", "whole", x.median
    if cols <= 1 << 24:  # stock's limit
        yield "quantile", "", lambda: x.quantile(0.75, -1, interpolation="lower")
    yield "topk", "k <= 50", lambda: x.topk(min(cols, 50)).values
    yield "masked_select", "", lambda: x.masked_select(mask)
    yield "index", "mask", lambda: x[mask]
    yield "nonzero", "", mask.nonzero
    yield "where", "", lambda: torch.where(mask, x, 0.0)
    yield "where", "strided", lambda: torch.where(mask[:, ::2], x[:, ::2], x[:, 1::2])
    yield "index_fill", "", lambda: x.index_fill(1, index, 0.0)
    yield "index_select", "", lambda: x.index_select(1, index)
    yield "clone", "transposed", lambda: x.t().clone(memory_format=torch.contiguous_format)
    yield "stack", "", partial(torch.stack, x[:8192].unbind())
    if rows > 1 and cols % 16 == 0:
        padded = x.view(-1, 16, cols // 16)
        lengths = torch.linspace(rows, 1, 16).long()
        packed = rnn.pack_padded_sequence(padded, lengths)
        yield "pack_padded_sequence", "", lambda: rnn.pack_padded_sequence(padded, lengths).data
        yield "pad_packed_sequence", "", lambda: rnn.pad_packed_sequence(packed)[0]


def _seconds(job: Job) -> float:
    start, end = (torch.Event("cuda", enable_timing=True) for _ in range(2))
    job()
    start.record()
    for _ in range(_CALLS_PER_ROUND):
        job()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1000 / _CALLS_PER_ROUND


def _measure(operator: str, case: str, job: Job, floor: float) -> Result:
    plugin = partial(opsift.enable, only=operator, devices="cuda", strict=True)
    expected = flatten(job())
    with plugin():
        correct = all(map(torch.equal, flatten(job()), expected))
    ours: list[float] = []
    stock: list[float] = []
    for _ in range(_ROUNDS):
        for samples, context in ((stock, nullcontext), (ours, plugin)):
            with context():
                samples.append(_seconds(job))
    return Result(operator, case, correct, statistics.median(ours), statistics.median(stock), floor)


def _copy_bandwidth() -> float:
    source, target = torch.empty(2, 1 << 29, dtype=torch.uint8, device="cuda")
    seconds = statistics.median(_seconds(lambda: target.copy_(source)) for _ in range(_ROUNDS))
    return float(2 * source.nbytes / seconds)


def require_gpu() -> None:
    problem = _library.cuda_problem()
    if problem is None and not torch.cuda.is_available():
        problem = "PyTorch finds none"
    if problem is not None:
        raise SetupError(f"this needs an NVIDIA GPU, and {problem}")


def bench(operators: Sequence[str], text: str, as_json: bool) -> int:
    """Return the exit status, which is 1 if any result was wrong."""
    torch.manual_seed(0)
    bandwidth = _copy_bandwidth()
    results = []
    for rows, cols in _SHAPES:
        x = torch.randn(rows, cols, device="cuda")
        for operator, detail, job in _jobs(x):
            case = f"{rows} x {cols} {detail}".strip()
            if (not operators or operator in operators) and text in case:
                results.append(_measure(operator, case, job, x.nbytes / bandwidth))
    print(_report(torch.cuda.get_device_name(), bandwidth, results, as_json))
    return int(not all(result.correct for result in results))


def _report(gpu: str, bandwidth: float, results: Sequence[Result], as_json: bool) -> str:
    if as_json:
        rows = [asdict(result) for result in results]
        return json.dumps({"gpu": gpu, "bytes_per_second": bandwidth, "results": rows}, indent=1)
    cells = [("operator", "float32", "opsift", "stock", "speedup", "one read")]
    for result in sorted(results, key=lambda each: each.operator):
        speedup = ratio(result.stock / result.opsift) if result.correct else "WRONG"
        ours, stock, floor = map(duration, (result.opsift, result.stock, result.floor))
        cells.append((result.operator, result.case, ours, stock, speedup, floor))
    return f"{gpu}, which copies {bandwidth / 1e9:.0f} GB/s\n{table(cells, '<<>>>>')}"
