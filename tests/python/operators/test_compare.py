"""What `--compare` notices. The stock kernel is made to err, since ours cannot be."""

import warnings

import pytest
import torch

import opsift
from opsift import _plugin


@pytest.fixture
def is_noticed(monkeypatch):
    monkeypatch.setattr(_plugin, "_compare", True)

    def mismatches():
        return sum(entry["mismatches"] for entry in _plugin.counters().values())

    def run(call, overload, key, kernel):
        with torch.library._scoped_library("aten", "IMPL") as library:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered")
                library.impl(overload, kernel, key)
            with opsift.enable(strict=True):
                before = mismatches()
                call()
                return mismatches() > before

    return run


@pytest.mark.parametrize("stable", [False, True])
def test_another_order_of_ties_counts_only_in_a_stable_sort(is_noticed, stable):
    def backwards(ties, **options):
        return ties.clone(), torch.arange(len(ties)).flip(0)

    noticed = is_noticed(lambda: torch.ones(3).sort(stable=stable), "sort.stable", "CPU", backwards)
    assert noticed == stable


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
@pytest.mark.parametrize(
    ("row", "interpolation", "epsilons", "is_wrong"),
    [
        ([1, 1.5], "linear", 1, False),
        ([1, 1.5], "midpoint", 1, False),
        ([-1, 1], "linear", 1, False),  # the result is 0, but its terms are not
        ([1, 1.5], "linear", 8, True),
        ([1, 1.5], "lower", 1, True),
        ([1, 1.5], "higher", 1, True),
        ([1, 1.5], "nearest", 1, True),
    ],
    ids=str,
)
def test_a_quantile_may_differ_by_one_rounding(
    is_noticed, dtype, row, interpolation, epsilons, is_wrong
):
    row = torch.tensor(row, dtype=dtype)

    def imprecise(row, q, *args, **options):
        return row.quantile(row.new_tensor(q), *args, **options) + epsilons * torch.finfo(dtype).eps

    def call():
        row.quantile(0.5, interpolation=interpolation)

    assert is_noticed(call, "quantile.scalar", "CompositeImplicitAutograd", imprecise) == is_wrong
