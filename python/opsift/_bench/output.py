"""A benchmark's results, as tables or as JSON."""

import itertools
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from .._text import duration, ratio, table
from .case import TINY_CALLS
from .measure import Result
from .summary import Summary, summarise

_LEGEND = """\
The peer is the faster of stock PyTorch and NumPy; for tiny calls it is stock PyTorch.
With --interface arrays it is NumPy, and cases in bfloat16 are left out.
The floor is one read of the inputs and one write of the outputs. Means are geometric."""


def as_json(machine: Mapping[str, object], results: Sequence[Result]) -> str:
    cases = [
        {
            **asdict(result),
            "peer": result.peer,
            "over_peer": result.over_peer,
            "times_floor": result.times_floor,
            "slower_than_peer": result.slower_than_peer,
            "disturbed": result.disturbed,
        }
        for result in results
    ]
    groups = [asdict(summary) for summary in summarise(results)]
    return json.dumps({"machine": machine, "cases": cases, "groups": groups}, indent=2)


def as_tables(machine: Mapping[str, object], results: Sequence[Result]) -> str:
    sections = [", ".join(f"{name} {value}" for name, value in machine.items())]
    for operator, members in itertools.groupby(results, key=lambda result: result.operator):
        heading = [operator, "opsift", "PyTorch", "NumPy", "floor", "over peer", "of floor", ""]
        sections.append(table([heading, *map(_case_row, members)], "<>>>>>><"))
    heading = ["", "target", "over peer", "with out=", "over PyTorch", "over NumPy", ""]
    sections.append(table([heading, *map(_summary_row, summarise(results))], "<>>>>><"))
    return "\n\n".join([*sections, _LEGEND])


def _case_row(result: Result) -> list[str]:
    name = f"tiny {result.case}" if result.group == TINY_CALLS else result.case
    notes = {
        "WRONG RESULT": not result.correct,
        "SLOWER": result.slower_than_peer,
        "machine busy?": result.disturbed,
        f"not served: {result.not_served}": result.not_served is not None,
    }
    return [
        "    with out=" if result.output == "out=" else f"  {name}",
        *(duration(result.seconds.get(who)) for who in ("opsift", "torch", "numpy", "floor")),
        ratio(result.over_peer),
        ratio(result.times_floor),
        ", ".join(note for note, applies in notes.items() if applies),
    ]


def _summary_row(summary: Summary) -> list[str]:
    notes = {
        "below target": (summary.over_peer or 0) < (summary.target or 0),
        f"{summary.wrong} WRONG": summary.wrong,
        f"{summary.slower_than_peer} slower than the peer": summary.slower_than_peer,
        f"{summary.not_served} not served": summary.not_served,
    }
    return [
        summary.group,
        "-" if summary.target is None else f"{summary.target:g}x",
        ratio(summary.over_peer),
        ratio(summary.over_peer_with_out),
        ratio(summary.over_torch),
        ratio(summary.over_numpy),
        ", ".join(note for note, applies in notes.items() if applies),
    ]
