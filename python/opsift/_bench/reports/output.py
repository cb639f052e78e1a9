"""A benchmark's results, as tables or as JSON."""

import itertools
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace

from ..._text import duration, ratio, table
from ..cases.case import TINY_CALLS
from ..measuring.conditions import Comparison
from ..measuring.measure import Result
from .condition_tables import condition_tables
from .summary import Summary, geometric_mean, summarise

_WORST_SHOWN = 15
# A floor below this is mostly the overhead of measuring it.
_LARGE_SECONDS = 20e-6
_LEGEND = """\
The peer is the fastest of stock PyTorch, NumPy and any specialist that is installed; for tiny
calls it is stock PyTorch. --interface arrays leaves out PyTorch, and cases in bfloat16.
The floor is one read of the inputs and one write of the outputs. Means are geometric."""


def as_json(
    machine: Mapping[str, object], results: Sequence[Result], comparisons: Sequence[Comparison] = ()
) -> str:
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
    others = [asdict(comparison) for comparison in comparisons]
    return json.dumps(
        {"machine": machine, "cases": cases, "groups": groups, "conditions": others}, indent=2
    )


def as_tables(
    machine: Mapping[str, object], results: Sequence[Result], comparisons: Sequence[Comparison] = ()
) -> str:
    by_operator = itertools.groupby(results, key=lambda result: result.operator)
    sections = [_case_table(operator, members) for operator, members in by_operator]
    warm = _report(machine, sections, results) if results else title(machine)
    return "\n\n".join([warm, *condition_tables(comparisons)])


def as_worst_cases(machine: Mapping[str, object], results: Sequence[Result]) -> str:
    named = [replace(result, case=f"{result.operator} {result.case}") for result in results]
    by_peer = sorted(named, key=lambda result: result.over_peer or 0)
    large = [result for result in named if result.seconds.get("floor", 0) > _LARGE_SECONDS]
    by_floor = sorted(large, key=lambda result: -(result.times_floor or 0))
    ratios = [result.over_peer for result in results if result.over_peer is not None]
    sections = [
        _case_table("worst against the peer", by_peer[:_WORST_SHOWN]),
        _case_table("worst against the floor", by_floor[:_WORST_SHOWN]),
        f"{len(results)} cases: {ratio(geometric_mean(ratios))} over the peer, "
        f"and {sum(over_peer < 0.9 for over_peer in ratios)} below 0.9x",
    ]
    return _report(machine, sections, results)


def _report(machine: Mapping[str, object], sections: list[str], results: Sequence[Result]) -> str:
    leads = "over PyTorch", "over NumPy", "over specialist"
    heading = ["", "target", "over peer", "with out=", *leads, ""]
    summary = table([heading, *map(_summary_row, summarise(results))], "<>>>>>><")
    return "\n\n".join([title(machine), *sections, summary, _LEGEND])


def title(machine: Mapping[str, object]) -> str:
    return ", ".join(f"{name} {value}" for name, value in machine.items())


def _case_table(name: str, results: Iterable[Result]) -> str:
    times = "opsift", "PyTorch", "NumPy", "specialist", "", "floor"
    heading = [name, *times, "over peer", "of floor", ""]
    return table([heading, *map(_case_row, results)], "<>>>><>>><")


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
        *(duration(result.seconds.get(who)) for who in ("opsift", "torch", "numpy", "specialist")),
        result.specialist or "",
        duration(result.seconds.get("floor")),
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
        ratio(summary.over_specialist),
        ", ".join(note for note, applies in notes.items() if applies),
    ]
