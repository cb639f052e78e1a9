"""The peak of this process's resident memory, as Linux counts it."""

import re
from collections.abc import Callable
from pathlib import Path


def peak_growth(run: Callable[[], object]) -> int:
    """The bytes by which `run` takes this process's resident memory above its present size."""
    Path("/proc/self/clear_refs").write_text("5")  # which resets the peak
    before = _peak_bytes()
    run()
    return _peak_bytes() - before


def _peak_bytes() -> int:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) << 10
