"""From counts to the figures of the report."""

import pytest

from opsift._report.ledger import Row
from opsift._report.summary import summarise
from opsift._report.text import describe


def rows(workers, ours=1.0, stock=4.0):
    """Each worker spends 2 s in argmax, and --compare adds stock's time and 1 s of checks."""
    seconds = {
        ("opsift time", "sort"): ours * workers,
        ("stock time", "sort"): stock * workers,
        ("critical opsift time", ""): ours,
        ("critical stock time", ""): stock,
        ("overhead", ""): stock + 1,
        ("unserved time", "aten::argmax"): 2,
    }
    counts = [("served", "sort"), ("compared", "sort"), ("unserved calls", "aten::argmax")]
    return [Row(*name, "", round(time * 1e9), "") for name, time in seconds.items()] + [
        Row(*name, "", workers, "") for name in counts
    ]


@pytest.mark.parametrize("workers", [1, 4])
def test_the_saving_is_by_the_clock_however_many_workers_share_it(workers):
    comparison = summarise(rows(workers), 12, was_comparing=True).comparison
    assert comparison.concurrency == pytest.approx(workers)
    assert comparison.program_seconds_under_stock == pytest.approx(10)
    assert (comparison.saved_seconds, comparison.saved_share) == pytest.approx((3, 0.3))
    assert [(each.operator, each.share) for each in comparison.unserved] == [
        ("argmax", pytest.approx(0.2))
    ]


@pytest.mark.parametrize(
    ("ours", "stock", "headline"),
    [
        (1, 4, "opsift saved 3.00 s: 30% of the 10.0 s"),
        (5, 4, "opsift cost 1.00 s: 10% of the 10.0 s"),
        (4.001, 4, "opsift saved no time: under 1% of the 10.0 s"),
    ],
)
def test_the_report_leads_with_the_saving(ours, stock, headline):
    summary = summarise(rows(1, ours, stock), 7 + ours + stock, was_comparing=True)
    assert describe(summary, str).startswith(headline)


def test_only_the_five_longest_unserved_operators_are_listed():
    times = [Row("unserved time", f"aten::op{rank}", "", 100 - rank, "") for rank in range(9)]
    unserved = summarise(times[::-1], 1, was_comparing=True).comparison.unserved
    assert [each.operator for each in unserved] == ["op0", "op1", "op2", "op3", "op4"]
