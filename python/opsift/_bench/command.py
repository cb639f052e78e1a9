"""Runs the selected cases and prints their results."""

import platform
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from .. import _library
from . import output
from .catalog import Entry
from .measure import Result, measure
from .sweep import Drawn, measure_drawn

Item = TypeVar("Item", Entry, Drawn)


def bench(selection: Sequence[Entry], threads: int, as_json: bool, on_arrays: bool) -> int:
    """Return the exit status, which is 1 if any result was wrong."""
    show = output.as_json if as_json else output.as_tables
    return _run(selection, lambda entry: measure(entry, on_arrays), threads, show)


def sweep(cases: Sequence[Drawn], threads: int, as_json: bool) -> int:
    return _run(cases, measure_drawn, threads, output.as_json if as_json else output.as_worst_cases)


def _run(
    items: Sequence[Item],
    measure_item: Callable[[Item], Iterable[Result]],
    threads: int,
    show: Callable[[dict[str, object], list[Result]], str],
) -> int:
    torch.set_num_threads(threads)
    machine = _machine()
    results: list[Result] = []
    for number, item in enumerate(items, start=1):
        _show_progress(f"[{number}/{len(items)}] {item.name}")
        results += measure_item(item)
    _show_progress("")
    print(show(machine, results))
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
