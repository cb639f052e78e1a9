"""The results of `--device cuda`, as a table or as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from ..._text import duration, ratio, table
from ..measuring.cuda import CudaResult


def as_json(gpu: str, bandwidth: float, results: Sequence[CudaResult]) -> str:
    rows = [asdict(result) for result in results]
    return json.dumps({"gpu": gpu, "bytes_per_second": bandwidth, "results": rows}, indent=1)


def as_table(gpu: str, bandwidth: float, results: Sequence[CudaResult]) -> str:
    cells = [("operator", "case", "opsift", "stock", "speedup", "one read")]
    for result in sorted(results, key=lambda each: each.operator):
        speedup = ratio(result.stock / result.opsift) if result.correct else "WRONG"
        ours, stock, floor = map(duration, (result.opsift, result.stock, result.floor))
        cells.append((result.operator, result.case, ours, stock, speedup, floor))
    return f"{gpu}, which copies {bandwidth / 1e9:.0f} GB/s\n{table(cells, '<<>>>>')}"
