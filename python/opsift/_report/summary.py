"""What the counts of a ledger come to. `opsift run --json` writes a Summary as it stands."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from .ledger import Row

IDENTICAL, ONLY_TIES, DIFFERS = "identical", "differs only among ties", "differs"

_NANOSECOND = 1e-9
_MOST_UNSERVED = 5


@dataclass
class Example:
    what: str
    where: str


@dataclass
class Family:
    served: int = 0
    fallbacks: dict[str, int] = field(default_factory=dict)
    # The rest is of the calls that were compared with stock.
    compared: int = 0
    opsift_seconds: float = 0.0
    stock_seconds: float = 0.0
    mismatches: int = 0
    first_mismatch: Example | None = None
    ties: int = 0
    first_tie: Example | None = None
    corrections: dict[str, int] = field(default_factory=dict)


@dataclass
class Unserved:
    operator: str
    calls: int
    seconds: float
    share: float


@dataclass
class Comparison:
    """Its times are on the critical path, and its shares are of `program_seconds_under_stock`."""

    verdict: str
    saved_seconds: float
    saved_share: float
    program_seconds_under_stock: float
    concurrency: float  # the compared calls' time in all threads, over that on the critical path
    unserved: list[Unserved]


@dataclass
class Summary:
    processes: int  # that called one of our operators
    operators: dict[str, Family]
    comparison: Comparison | None


def summarise(rows: list[Row], seconds: float, was_comparing: bool) -> Summary:
    """`rows` were counted during `seconds` of the program."""
    by_name = families(rows)
    has_compared = was_comparing or any(family.compared for family in by_name.values())
    comparison = _comparison(rows, list(by_name.values()), seconds) if has_compared else None
    return Summary(_total(rows, "processes"), by_name, comparison)


def families(rows: Iterable[Row]) -> dict[str, Family]:
    by_name: dict[str, Family] = defaultdict(Family)
    for what, name, why, amount, note in sorted(rows):
        where, _, happened = note.partition("\t")
        match what:
            case "served":
                by_name[name].served = amount
            case "fallbacks":
                by_name[name].fallbacks[why] = amount
            case "unregistered":  # its calls never reach us, and so cannot be counted
                by_name[name].fallbacks[why] = 0
            case "compared":
                by_name[name].compared = amount
            case "opsift time":
                by_name[name].opsift_seconds = amount * _NANOSECOND
            case "stock time":
                by_name[name].stock_seconds = amount * _NANOSECOND
            case "mismatches":
                by_name[name].mismatches = amount
                by_name[name].first_mismatch = Example(happened, where)
            case "ties":
                by_name[name].ties = amount
                by_name[name].first_tie = Example(happened, where)
            case "corrections":
                by_name[name].corrections[why] = amount
    return dict(sorted(by_name.items()))


def _total(rows: list[Row], what: str) -> int:
    return sum(row.amount for row in rows if row.what == what)


def _comparison(rows: list[Row], served: list[Family], seconds: float) -> Comparison:
    def total_seconds(what: str) -> float:
        return _total(rows, what) * _NANOSECOND

    ours, stocks = total_seconds("critical opsift time"), total_seconds("critical stock time")
    in_all_threads = total_seconds("opsift time") + total_seconds("stock time")
    concurrency = max(in_all_threads / max(ours + stocks, _NANOSECOND), 1.0)
    unserved_times = {
        row.operator: row.amount * _NANOSECOND for row in rows if row.what == "unserved time"
    }
    # The critical path is an estimate, and must not leave less than the other operators took.
    rest = max(seconds - total_seconds("overhead") - ours, sum(unserved_times.values()))
    under_stock = max(rest + stocks, _NANOSECOND)

    calls = {row.operator: row.amount for row in rows if row.what == "unserved calls"}
    longest = sorted(unserved_times.items(), key=lambda item: -item[1])[:_MOST_UNSERVED]
    unserved = [
        Unserved(name.removeprefix("aten::"), calls.get(name, 0), time, time / under_stock)
        for name, time in longest
    ]
    saved = stocks - ours
    return Comparison(
        _verdict(served), saved, saved / under_stock, under_stock, concurrency, unserved
    )


def _verdict(served: list[Family]) -> str:
    if any(family.mismatches for family in served):
        return DIFFERS
    return ONLY_TIES if any(family.ties for family in served) else IDENTICAL
