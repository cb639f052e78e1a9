"""What `--compare` notices. The stock kernel is made to err, since ours cannot be."""

import math
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch._subclasses import FakeTensorMode

import opsift
from opsift import _plugin
from opsift._report.summary import DIFFERS, IDENTICAL, ONLY_TIES

from .support.compare import counted


def compared(call):
    """What was counted for the one family that `call` uses, and the verdict."""
    with opsift.enable(strict=True, compare=True):
        opsift.reset_stats()
        call()
    summary = _plugin.summary()
    (family,) = summary.operators.values()
    return family, summary.comparison.verdict


def compared_with(kernel, overload, call, key="CPU"):
    with torch.library._scoped_library("aten", "IMPL") as library:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered")
            library.impl(overload, kernel, key)
        return compared(call)


def is_noticed(call, overload, key, kernel):
    return compared_with(kernel, overload, call, key)[0].mismatches > 0


@pytest.mark.parametrize(("stable", "verdict"), [(False, ONLY_TIES), (True, DIFFERS)])
def test_another_order_of_ties_is_a_mismatch_only_in_a_stable_sort(stable, verdict):
    def backwards(ties, **options):
        return ties.clone(), torch.arange(len(ties)).flip(0)

    ties = torch.ones(3)
    family, found = compared_with(backwards, "sort.stable", lambda: ties.sort(stable=stable))
    assert (found, family.mismatches, family.ties) == (verdict, stable, not stable)


SCORES = torch.tensor([5.0, 7, 5, 9, 5, 7])


@pytest.mark.parametrize(
    ("indices", "is_sorted", "verdict", "what"),
    [
        ([3, 1, 5, 0], True, IDENTICAL, None),
        ([3, 1, 5, 4], True, ONLY_TIES, "chose other tied elements"),
        ([3, 5, 1, 0], True, ONLY_TIES, "put tied elements in another order"),
        ([0, 1, 3, 5], False, ONLY_TIES, "sorted=False"),
        ([0, 1, 3, 5], True, DIFFERS, None),
        ([3, 1, 2, 0], False, DIFFERS, None),
    ],
    ids=str,
)
def test_ties_are_told_from_agreement_and_from_mismatches(indices, is_sorted, verdict, what):
    def canned(scores, *options):
        return scores[indices], torch.tensor(indices)

    family, found = compared_with(canned, "topk", lambda: SCORES.topk(4, sorted=is_sorted))
    assert (found, family.ties) == (verdict, what is not None)
    assert what is None or what in family.first_tie.what


def test_a_zero_of_the_other_sign_is_a_tie():
    zeros = torch.tensor([0.0, -0.0])
    _, verdict = compared_with(lambda zeros: zeros[1].clone(), "median", zeros.median)
    assert verdict == ONLY_TIES


def test_the_first_tie_is_placed_in_the_users_file_and_excluding_undoes_it():
    scores = torch.ones(100)
    expected = scores.topk(5).indices

    def call():
        scores.topk(5)
        scores.topk(6)

    family, _ = compared(call)
    assert family.ties == 2
    assert family.first_tie.where == f"{__file__}:{call.__code__.co_firstlineno + 1}"
    assert "enable(exclude=['topk'])" in opsift.report()
    with opsift.enable(exclude=["topk"], strict=True):
        assert scores.topk(5).indices.equal(expected)


def test_the_hint_keeps_what_was_excluded_already():
    with opsift.enable(strict=True, compare=True, exclude="sort"):
        opsift.reset_stats()
        torch.ones(100).topk(5)
    assert "enable(exclude=['sort', 'topk'])" in opsift.report()


@pytest.mark.parametrize(("kinds", "ties"), [(4, 1), (300, 0)])
def test_a_quantiles_gradient_among_equal_elements_is_a_tie(kinds, ties):
    weights = (torch.arange(300.0) % kinds).requires_grad_()
    with opsift.enable(strict=True, compare=True):
        opsift.reset_stats()
        weights.quantile(0.3).backward()
    assert counted("ties", "quantile") == ties


@pytest.mark.filterwarnings("ignore:.*expanded tensors")
@pytest.mark.parametrize("strides", [(0, 1), (1, 1)], ids=["expanded", "sliding window"])
def test_a_target_that_overlaps_itself_does_so_for_stock_too(strides):
    target, mask = torch.zeros(6).as_strided((3, 4), strides), torch.eye(3, 4).bool()
    assert compared(lambda: [target.masked_fill_(mask, value) for value in (1, 2)])[1] == IDENTICAL


@pytest.mark.parametrize(
    ("others", "is_shared"), [(0.2, True), (0.001, False)], ids=["equal", "light"]
)
def test_only_the_busiest_thread_counts_towards_the_saving(others, is_shared):
    """Stock's kernel only sleeps, for as long as its argument says."""

    def stock(seconds):
        time.sleep(seconds.item())
        return seconds.clone()

    def work(seconds):
        for _ in range(3):
            torch.tensor(seconds).median()

    def calls():
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(work, [0.2, others, others]))

    compared_with(stock, "median", calls)
    assert (_plugin.summary().comparison.concurrency > 1.7) == is_shared


def test_tracing_is_not_taken_for_an_operators_time():
    with opsift.enable(strict=True, compare=True):
        opsift.reset_stats()
        with FakeTensorMode():
            torch.ones(9).topk(2)
    assert _plugin.summary().comparison.unserved == []


def test_each_side_goes_first_in_half_of_the_calls():
    """When stock's kernel runs, ours has either written the target already or has not."""
    target, mask, went_first = torch.zeros(1), torch.tensor([True]), []

    def stock(copy, mask, value):
        went_first.append(target.item() != value)
        return copy.fill_(value)

    def calls():
        for value in range(1, 65):
            target.masked_fill_(mask, value)

    assert compared_with(stock, "masked_fill_.Scalar", calls)[1] == IDENTICAL
    # So it is too for either call of a loop that makes two.
    assert all(15 <= sum(went_first[start::2]) <= 17 for start in (0, 1))


def test_a_warning_comes_once_whoever_goes_first():
    expanded, mask = torch.zeros(1).expand(2), torch.tensor([True, True])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        compared(lambda: [expanded.masked_fill_(mask, 1) for _ in range(4)])
        compared(lambda: [torch.where(mask.byte(), 1.0, expanded) for _ in range(4)])
    assert len(caught) == 8


def test_a_bad_call_raises_and_writes_nothing_whoever_goes_first():
    target, index = torch.zeros(3), torch.tensor([0, 3])
    with opsift.enable(strict=True, compare=True):
        for _ in range(4):
            with pytest.raises(IndexError):
                target.index_fill_(0, index, 1)
    assert not target.any()


def test_an_operator_that_is_not_served_is_timed_under_the_name_that_the_user_called():
    matrix = torch.ones(200, 200)
    compared(lambda: [(matrix @ matrix).sort() for _ in range(3)])
    calls = {each.operator: each.calls for each in _plugin.summary().comparison.unserved}
    assert calls["matmul"] == 3
    assert "mm" not in calls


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
def test_a_quantile_may_differ_by_one_rounding(dtype, row, interpolation, epsilons, is_wrong):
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
    "unique": lambda: torch.tensor([3, math.nan, 1, 3]).unique(dim=0),
    "median": lambda: torch.arange(9.0)[:1].expand(9).median(0),
    "scatter_add": lambda: torch.zeros(2, 17).scatter_add(
        0, torch.arange(2)[:, None].expand(2, 16), torch.ones(2, 16)
    ),
    "overlap": lambda: (x := torch.ones(4, 2))[:, 0].index_put_((torch.arange(4),), x[:, 0]),
}


@pytest.mark.parametrize("call", CORRECTED.values(), ids=CORRECTED)
def test_a_correction_of_stock_is_named_and_is_no_mismatch(call):
    family, verdict = compared(call)
    assert (verdict, list(family.corrections.values())) == (IDENTICAL, [1])
    assert "Corrected in 1 call" in opsift.report()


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
def test_only_the_quantiles_that_stock_spoils_may_differ(results, is_wrong):
    def canned(rows, q, *args, interpolation="linear", **options):
        if interpolation == "linear":
            return torch.tensor(results)
        return rows[:, int(interpolation == "higher")]

    key = "CompositeImplicitAutograd"
    assert is_noticed(CORRECTED["quantile"], "quantile.scalar", key, canned) == is_wrong
