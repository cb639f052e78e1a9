"""Runs the chosen cases and prints their results.

Each public function returns the exit status, which is 1 if any result was wrong.
"""

import platform
import re
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from .. import _library
from .catalog import Entry, MemoryLoop
from .measuring import conditions, cores, cuda
from .measuring.conditions import Comparison
from .measuring.measure import Result, measure
from .measuring.programs import ProgramResult, measure_program
from .measuring.sweep import DrawnCase, measure_drawn
from .programs import Program
from .reports import cores_output, cuda_output, output, programs_output

Item = TypeVar("Item", Entry, DrawnCase, type[Program])
Outcome = TypeVar("Outcome", Result, cores.Scaling, ProgramResult)


def run_fixed(
    entries: Sequence[Entry],
    loops: Sequence[MemoryLoop],
    measures: Collection[str],
    threads: int,
    as_json: bool,
    on_arrays: bool,
) -> int:
    warm = entries if "warm" in measures else []
    results = _measure_each(warm, lambda entry: measure(entry, on_arrays), threads)
    comparisons: list[Comparison] = []
    few = conditions.representatives(entries)
    if few and conditions.FIRST in measures:
        _show_progress(f"first calls of {len(few)} cases")
        comparisons += conditions.first_calls(few, threads)
    if few and conditions.CROWDED in measures:
        _show_progress(f"{len(few)} cases on a crowded machine")
        comparisons += conditions.crowded_calls(few, threads)
    if loops and conditions.MEMORY in measures:
        _show_progress(f"peak memory of {len(loops)} loops")
        comparisons += conditions.peak_memory(loops, threads)
    show = output.as_json if as_json else output.as_tables
    return _finish(show(_machine(), results, comparisons), results)


def run_sweep(cases: Sequence[DrawnCase], threads: int, as_json: bool) -> int:
    results = _measure_each(cases, measure_drawn, threads)
    show = output.as_json if as_json else output.as_worst_cases
    return _finish(show(_machine(), results), results)


def run_cores(entries: Sequence[Entry], tasks: int, as_json: bool) -> int:
    results = _measure_each(entries, lambda entry: cores.measure_scaling(entry, tasks), threads=1)
    show = cores_output.as_json if as_json else cores_output.as_table
    return _finish(show(_machine(), results), results)


def run_programs(programs: Sequence[type[Program]], threads: int, as_json: bool) -> int:
    results = _measure_each(programs, lambda program: [measure_program(program, threads)], threads)
    show = programs_output.as_json if as_json else programs_output.as_table
    return _finish(show(_machine(), results), results)


def run_cuda(operators: Sequence[str], text: str, as_json: bool) -> int:
    bandwidth = cuda.copy_bandwidth()
    results = list(cuda.measure_all(operators, text, bandwidth))
    show = cuda_output.as_json if as_json else cuda_output.as_table
    return _finish(show(torch.cuda.get_device_name(), bandwidth, results), results)


def _measure_each(
    items: Sequence[Item], measure_item: Callable[[Item], Iterable[Outcome]], threads: int
) -> list[Outcome]:
    torch.set_num_threads(threads)
    results: list[Outcome] = []
    for number, item in enumerate(items, start=1):
        _show_progress(f"[{number}/{len(items)}] {item.name}")
        results += measure_item(item)
    torch.set_num_threads(threads)  # a sweep's cases set their own
    return results


def _finish(
    text: str, results: Sequence[Result | cores.Scaling | cuda.CudaResult | ProgramResult]
) -> int:
    _show_progress("")
    print(text)
    return int(not all(result.correct for result in results))


def _show_progress(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{line[:79]}", end="", file=sys.stderr, flush=True)
    elif line:
        print(line, file=sys.stderr)


def _machine() -> dict[str, object]:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        "opsift": _library.version(),
        "isa": _library.isa(),
        "threads": torch.get_num_threads(),
        "torch": str(torch.__version__),
        "numpy": np.__version__,
        "processor": model[1] if model else platform.machine(),
    }
