"""Runs the selected cases and prints their results."""

import platform
import re
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from .. import _library
from . import conditions, output
from .catalog import Entry
from .conditions import Comparison
from .measure import Result, measure
from .memory_loops import Loop
from .sweep import Drawn, measure_drawn

Item = TypeVar("Item", Entry, Drawn)


def bench(
    selection: Sequence[Entry],
    loops: Sequence[Loop],
    measures: Collection[str],
    threads: int,
    as_json: bool,
    on_arrays: bool,
) -> int:
    """Return the exit status, which is 1 if any result was wrong."""
    warm = selection if "warm" in measures else []
    results = _measure_each(warm, lambda entry: measure(entry, on_arrays), threads)
    comparisons: list[Comparison] = []
    entries = conditions.sample(selection)
    if entries and conditions.FIRST in measures:
        _show_progress(f"first calls of {len(entries)} cases")
        comparisons += conditions.first_calls(entries, threads)
    if entries and conditions.CROWDED in measures:
        _show_progress(f"{len(entries)} cases on a crowded machine")
        comparisons += conditions.crowded_calls(entries, threads)
    if loops and conditions.MEMORY in measures:
        _show_progress(f"peak memory of {len(loops)} loops")
        comparisons += conditions.peak_memory(loops, threads)
    show = output.as_json if as_json else output.as_tables
    return _finish(show(_machine(), results, comparisons), results)


def sweep(cases: Sequence[Drawn], threads: int, as_json: bool) -> int:
    results = _measure_each(cases, measure_drawn, threads)
    show = output.as_json if as_json else output.as_worst_cases
    return _finish(show(_machine(), results), results)


def _measure_each(
    items: Sequence[Item], measure_item: Callable[[Item], Iterable[Result]], threads: int
) -> list[Result]:
    torch.set_num_threads(threads)
    results: list[Result] = []
    for number, item in enumerate(items, start=1):
        _show_progress(f"[{number}/{len(items)}] {item.name}")
        results += measure_item(item)
    torch.set_num_threads(threads)  # a sweep's cases set their own
    return results


def _finish(text: str, results: Sequence[Result]) -> int:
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
