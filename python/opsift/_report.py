"""What the plug-in has served, for people."""

from . import _plugin
from ._adapter import Counters
from ._text import duration, ratio, table


def report() -> str:
    """`stats()` as a table, with times and mismatches under `opsift run --compare`."""
    return describe(_plugin.counters())


def describe(counters: dict[str, Counters]) -> str:
    if not counters:
        return "opsift: none of its operators was called"
    counters = dict(sorted(counters.items()))
    compared = {name: entry for name, entry in counters.items() if entry["compared"]}
    return "\n\n".join([_calls(counters), *([_comparison(compared)] if compared else [])])


def _calls(counters: dict[str, Counters]) -> str:
    rows = [["operator", "served", "fell back", "why"]]
    served = fell_back = 0
    for name, entry in counters.items():
        fallbacks = sum(entry["fallbacks"].values())
        reasons = sorted(entry["fallbacks"].items(), key=lambda item: -item[1])
        why = "; ".join(f"{reason} ({count})" for reason, count in reasons)
        rows.append([name, str(entry["served"]), str(fallbacks), why])
        served += entry["served"]
        fell_back += fallbacks
    return f"opsift served {served} of {served + fell_back} calls\n{table(rows, '<>><')}"


def _comparison(counters: dict[str, Counters]) -> str:
    def row(name: str, entries: list[Counters]) -> list[str]:
        ours = sum(entry["opsift_seconds"] for entry in entries)
        stock = sum(entry["stock_seconds"] for entry in entries)
        return [
            name,
            str(sum(entry["compared"] for entry in entries)),
            duration(ours),
            duration(stock),
            ratio(stock / ours if ours else None),
            str(sum(entry["mismatches"] for entry in entries)),
        ]

    rows = [["operator", "compared", "opsift", "stock", "speed-up", "mismatches"]]
    rows += [row(name, [entry]) for name, entry in counters.items()]
    rows.append(row("total", list(counters.values())))
    mismatches = [
        f"MISMATCH in {name}: {entry['first_mismatch']}"
        for name, entry in counters.items()
        if entry["mismatches"]
    ]
    verdict = mismatches or ["Every compared result matches stock PyTorch."]
    return "\n".join([table(rows, "<>>>>>"), *verdict])
