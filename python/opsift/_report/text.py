"""What the plug-in has served, for people."""

from collections.abc import Callable, Iterator

from .._text import duration, printable, ratio, table
from .summary import IDENTICAL, Comparison, Example, Family, Summary

# Runs of one program differ by more than this share of their time.
_NOTICEABLE_SHARE = 0.01


class Report(str):
    """Text that a notebook or the prompt shows as it is, with no quotes or escapes."""

    def __repr__(self) -> str:
        return str(self)


def describe(summary: Summary, excluding: Callable[[list[str]], str]) -> str:
    """`excluding(names)` gives the option or call that leaves those families to stock too."""
    comparison, operators = summary.comparison, summary.operators
    if comparison is None:
        return _calls(summary)
    sections = [
        _saving(comparison),
        _unserved(comparison),
        _calls(summary),
        _times(operators),
        "\n".join(_verdict(comparison.verdict, operators, excluding)),
    ]
    return "\n\n".join(filter(None, sections))


def _saving(comparison: Comparison) -> str:
    saved, share = comparison.saved_seconds, comparison.saved_share
    whole = duration(comparison.program_seconds_under_stock)
    verb = "cost" if share <= -_NOTICEABLE_SHARE else "saved"
    amount = duration(abs(saved)) if verb == "cost" or saved > 0 else "no time"
    percent = f"{abs(share):.0%}" if abs(share) >= _NOTICEABLE_SHARE else "under 1%"
    line = f"opsift {verb} {amount}: {percent} of the {whole} that the program takes under stock."
    if round(comparison.concurrency, 1) > 1:
        line += "\nThreads or processes worked side by side, so this counts only the busiest."
    return line


def _unserved(comparison: Comparison) -> str:
    rows = [
        [printable(each.operator), str(each.calls), duration(each.seconds), f"{each.share:.0%}"]
        for each in comparison.unserved
    ]
    return table([["not served", "calls", "time", "share"], *rows], "<>>>") if rows else ""


def _calls(summary: Summary) -> str:
    if not summary.operators:
        return "opsift: none of its operators was called"
    rows = [["operator", "served", "fell back", "why"]]
    served = fell_back = 0
    for name, family in summary.operators.items():
        fallbacks = sum(family.fallbacks.values())
        reasons = sorted(family.fallbacks.items(), key=lambda item: -item[1])
        why = "; ".join(f"{reason} ({count})" for reason, count in reasons)
        rows.append([name, str(family.served), str(fallbacks), why])
        served += family.served
        fell_back += fallbacks
    processes = f" in {summary.processes} processes" if summary.processes > 1 else ""
    return f"opsift served {served} of {served + fell_back} calls{processes}\n{table(rows, '<>><')}"


def _times(operators: dict[str, Family]) -> str:
    def row(name: str, families: list[Family]) -> list[str]:
        ours = sum(family.opsift_seconds for family in families)
        stock = sum(family.stock_seconds for family in families)
        return [
            name,
            str(sum(family.compared for family in families)),
            duration(ours),
            duration(stock),
            ratio(stock / ours if ours else None),
            str(sum(family.mismatches for family in families)),
            str(sum(family.ties for family in families)),
        ]

    rows = [row(name, [family]) for name, family in operators.items() if family.compared]
    if not rows:
        return ""
    header = ["operator", "compared", "opsift", "stock", "speed-up", "mismatches", "other ties"]
    return table([header, *rows, row("total", list(operators.values()))], "<>>>>>>")


def _verdict(
    verdict: str, operators: dict[str, Family], excluding: Callable[[list[str]], str]
) -> Iterator[str]:
    corrections = [
        f"Corrected in {_count_of_calls(count)} of {name}: {why}."
        for name, family in operators.items()
        for why, count in family.corrections.items()
    ]
    if verdict != IDENTICAL:
        yield f"Verdict: {verdict}."
    elif corrections:
        yield f"Verdict: {verdict}, except where opsift corrects a fault of stock's."
    elif operators:
        yield f"Verdict: {verdict}. Every compared result matches stock PyTorch."
    for name, family in operators.items():
        if family.first_mismatch:
            yield f"MISMATCH in {name}: {_first(family.mismatches, family.first_mismatch)}"
        if family.first_tie:
            yield f"Ties in {name}: {_first(family.ties, family.first_tie)}"
    yield from corrections
    if tied := [name for name, family in operators.items() if family.ties]:
        yield f"Both choices among ties are right. To get stock's back, use {excluding(tied)}"


def _first(count: int, example: Example) -> str:
    where = f"\n    at {printable(example.where)}" if example.where else ""
    return f"{_count_of_calls(count)}. The first: {printable(example.what)}{where}"


def _count_of_calls(count: int) -> str:
    return f"{count} call{'s' * (count != 1)}"
