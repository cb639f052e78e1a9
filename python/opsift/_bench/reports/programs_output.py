"""The results of whole programs, as a table or as JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from ..._text import duration, ratio, table
from ..measuring.programs import ProgramResult
from .output import title


def as_json(machine: Mapping[str, object], results: Sequence[ProgramResult]) -> str:
    programs = [{**asdict(result), "over_torch": result.over_torch} for result in results]
    return json.dumps({"machine": machine, "programs": programs}, indent=2)


def as_table(machine: Mapping[str, object], results: Sequence[ProgramResult]) -> str:
    heading = ["program", "opsift", "PyTorch", "over PyTorch", "target", ""]
    legend = table([[result.name, result.description] for result in results], "<<")
    return "\n\n".join([title(machine), table([heading, *map(_row, results)], "<>>>><"), legend])


def _row(result: ProgramResult) -> list[str]:
    notes = {
        f"skipped: {result.skipped}": result.skipped,
        "WRONG RESULT": not result.correct,
        "below target": result.over_torch and result.over_torch < (result.target or 0),
    }
    return [
        result.name,
        *(duration(result.seconds.get(side)) for side in ("opsift", "torch")),
        ratio(result.over_torch),
        "-" if result.target is None else f"{result.target:g}x",
        ", ".join(note for note, applies in notes.items() if applies),
    ]
