"""The many-core model's results, as a table or as JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from ..._text import duration, ratio, table
from ..measuring.cores import LEAST_EFFICIENCY, MOST_WORK, Scaling
from .output import title

_CAVEAT = """\
This is a model, and no measurement of many cores. The tasks ran one after another, and each
parallel region was charged its time over its number of tasks. That ignores memory bandwidth and
barriers, so a real machine gains less. Work is the time of all tasks over that of one thread."""


def as_json(machine: Mapping[str, object], results: Sequence[Scaling]) -> str:
    cases = [{**asdict(each), "speed_up": each.speed_up, "work": each.work} for each in results]
    return json.dumps({"machine": machine, "model": _CAVEAT, "cases": cases}, indent=2)


def as_table(machine: Mapping[str, object], results: Sequence[Scaling]) -> str:
    tasks = results[0].tasks
    rows = [
        [f"a model of {tasks} cores", "1 thread", "modelled", "speed-up", "work", ""],
        ["target", "", "", f">= {LEAST_EFFICIENCY * tasks:g}x", f"<= {MOST_WORK:g}x", ""],
        *map(_row, results),
    ]
    return "\n\n".join([title(machine), table(rows, "<>>>><"), _CAVEAT])


def _row(result: Scaling) -> list[str]:
    notes = {
        "WRONG RESULT": not result.correct,
        "below target": result.speed_up < LEAST_EFFICIENCY * result.tasks,
        "too much work": result.work > MOST_WORK,
    }
    return [
        f"{result.operator} {result.case}",
        duration(result.one_thread),
        duration(result.modelled),
        ratio(result.speed_up),
        ratio(result.work),
        ", ".join(note for note, applies in notes.items() if applies),
    ]
