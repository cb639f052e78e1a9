"""Runs the selected cases and prints their results."""

import platform
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from .. import _library
from . import output
from .catalog import Entry
from .measure import Result, measure


def bench(selection: Sequence[Entry], threads: int, as_json: bool, on_arrays: bool) -> int:
    """Return the exit status, which is 1 if any result was wrong."""
    torch.set_num_threads(threads)
    results: list[Result] = []
    for number, entry in enumerate(selection, start=1):
        _show_progress(f"[{number}/{len(selection)}] {entry.name}")
        results += measure(entry, on_arrays)
    _show_progress("")
    print((output.as_json if as_json else output.as_tables)(_machine(), results))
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
