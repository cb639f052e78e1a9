"""What `--compare` notices. The stock kernel is made to err, since ours cannot be."""

import math
import warnings

import pytest
import torch

import opsift
from opsift import _plugin

from .support.compare import counted


@pytest.fixture
def is_noticed(monkeypatch):
    monkeypatch.setattr(_plugin, "_compare", True)

    def run(call, overload, key, kernel):
        with torch.library._scoped_library("aten", "IMPL") as library:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered")
                library.impl(overload, kernel, key)
            with opsift.enable(strict=True):
                before = counted("mismatches")
                call()
                return counted("mismatches") > before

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


SPOILED_ROWS = torch.tensor([[-3e38, 3e38], [1, math.inf], [-math.inf, -math.inf], [1, 2]])
pad_sequence = torch.nn.utils.rnn.pad_sequence
CORRECTED = {
    "quantile": lambda: SPOILED_ROWS.quantile(0.5, 1),
    "nanquantile": lambda: SPOILED_ROWS.nanquantile(torch.tensor([0, 0.25, 1]), 1),
    "out": lambda: torch.quantile(SPOILED_ROWS, 0.5, 1, out=torch.empty(4)),
    "cast": lambda: pad_sequence([torch.arange(2), torch.tensor([math.nan, 1e30, 2])], True, 5),
}


@pytest.mark.parametrize("call", CORRECTED.values(), ids=CORRECTED)
def test_a_correction_of_stock_is_no_mismatch(monkeypatch, call):
    monkeypatch.setattr(_plugin, "_compare", True)
    with opsift.enable(strict=True):
        compared, mismatches = counted("compared"), counted("mismatches")
        call()
        assert counted("compared") > compared
        assert counted("mismatches") == mismatches


@pytest.mark.parametrize(
    ("results", "is_wrong"),
    [
        ([-math.inf, math.nan, math.nan, 1.5], False),
        ([-math.inf, math.nan, math.nan, 1.75], True),
        ([-math.inf, math.nan, math.nan, math.nan], True),
        ([-math.inf, 1, math.nan, 1.5], True),
    ],
    ids=str,
)
def test_only_the_quantiles_that_stock_spoils_may_differ(is_noticed, results, is_wrong):
    def canned(rows, q, *args, interpolation="linear", **options):
        if interpolation == "linear":
            return torch.tensor(results)
        return rows[:, int(interpolation == "higher")]

    key = "CompositeImplicitAutograd"
    assert is_noticed(CORRECTED["quantile"], "quantile.scalar", key, canned) == is_wrong
