"""copy_ and to, of which opsift takes only large calls that it does faster."""

import itertools
import math

import pytest
import torch
from torch import Tensor

import opsift
from opsift import _plugin

from ..support import settings
from ..support.compare import assert_same_values, check, counted, with_gradients
from ..support.tensors import FLOATS, INTEGERS, WIDE_UNSIGNED, from_bits, lay_out, make
from ..test_inside_pytorch import observe

SHAPE = (181, 191)  # just enough for copy_
LARGE = (1 << 21) + 5  # enough for `to`, even with a result of bytes
USUAL = [*FLOATS, *INTEGERS, *WIDE_UNSIGNED, torch.bool]


def is_ours(source, target):
    if source in FLOATS and target not in (*FLOATS, torch.bool):
        return False
    if target == torch.bfloat16:
        return source in (torch.bool, torch.int64, torch.float16, torch.bfloat16, torch.float32)
    return (source, target) not in [
        (torch.bool, torch.bool),
        (torch.float64, torch.float16),
        (torch.float32, torch.float16),
        (torch.float16, torch.float32),
    ]


def transposed(dtype, pattern="small"):
    return make(SHAPE[::-1], dtype, pattern).T


def check_left_to_stock(function, *args):
    """Strict mode has no objection, and nothing is counted."""
    expected = function(*(each.clone() for each in args))
    before = opsift.stats().get("copy")
    with opsift.enable(only="copy", strict=True):
        actual = function(*args)
    assert opsift.stats().get("copy") == before
    assert_same_values(actual, expected)


@pytest.mark.parametrize("source", USUAL, ids=str)
def test_every_pair_of_dtypes_gives_stocks_values(source):
    """Random bits, which in the 16-bit dtypes are most of their values."""
    values = torch.cat([make((LARGE - 999,), source, "bits"), make((999,), source, "special")])
    for target in USUAL:
        expected, before = values.to(target, copy=True), counted("served", "copy")
        with opsift.enable(strict=True):
            actual = values.to(target, copy=True)
        assert (counted("served", "copy") > before) == is_ours(source, target), target
        assert_same_values(actual, expected, exact=source == target or source not in FLOATS)


def test_every_pair_of_narrow_dtypes_is_transposed():
    narrow = [dtype for dtype in USUAL if dtype.itemsize <= 4]
    for source, target in itertools.product(narrow, repeat=2):
        if is_ours(source, target):
            exact = source == target or source not in FLOATS
            arguments = make(SHAPE, target), transposed(source, "bits")
            check("copy", Tensor.copy_, *arguments, exact=exact)


@pytest.mark.parametrize("dtype", [torch.uint8, torch.bfloat16, torch.float32], ids=str)
def test_strided_copies_leave_the_gaps_alone(dtype, threads):
    source = make((3, 400, 301), dtype, "bits")
    for order in [(0, 2, 1), (1, 2, 0), (2, 1, 0)]:
        target = lay_out(make(source.shape, dtype), order, padding=3 * (order[-1] == 1))
        check("copy", Tensor.copy_, target, source)
    check("copy", Tensor.copy_, make((99_000, 4), dtype)[:, :3], make((99_000, 3), dtype, "bits"))


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
def test_a_cast_keeps_the_order_of_the_dimensions(order):
    for gaps in [{}, {"padding": 3}]:
        check("copy", Tensor.double, lay_out(make((7, 200, 191), torch.bool), order, **gaps))


def test_smaller_casts_and_memory_formats_are_served_through_copy(threads):
    check("copy", Tensor.float, make(SHAPE, torch.bool))
    check("copy", Tensor.bfloat16, make(SHAPE))
    check("copy", Tensor.to, make((4, 3, 300, 200)), memory_format=torch.channels_last)


def test_gradients():
    check("copy", with_gradients(Tensor.bfloat16), make((LARGE,)).requires_grad_())
    copied = with_gradients(lambda x: torch.zeros(SHAPE).copy_(x.T))
    check("copy", copied, make(SHAPE[::-1]).requires_grad_())


LEFT_TO_STOCK = {
    "small": lambda x: x[:9].bool().float(),
    "contiguous": lambda x: x.clone().copy_(x),
    "broadcast": lambda x: x[0].bool().expand(x.shape).float(),
    "to an integer": lambda x: (x * 1e30).int(),
    "complex": lambda x: x.cfloat(),
    "negative view": lambda x: x.new_empty(x.shape, dtype=torch.bfloat16).copy_(torch._neg_view(x)),
    "one storage": lambda x: x[:300, :300].copy_(x[300:600, :300].T),
}


@pytest.mark.parametrize("name", LEFT_TO_STOCK)
def test_other_calls_are_stocks_by_design(name):
    check_left_to_stock(LEFT_TO_STOCK[name], make((1000, 600)))


def test_flushed_denormals_are_stocks():
    denormals = from_bits([1] * math.prod(SHAPE), torch.float32).repeat(16)
    if not torch.set_flush_denormal(True):
        pytest.skip("this processor cannot flush denormals")
    try:
        check_left_to_stock(Tensor.double, denormals)
    finally:
        torch.set_flush_denormal(False)


def test_bad_calls_get_stocks_exception():
    source = transposed(torch.float32)
    for target in make(SHAPE[::-1]), make((1, SHAPE[1])).expand(SHAPE):
        assert isinstance(check("copy", Tensor.copy_, target, source), RuntimeError)
    assert isinstance(check("copy", lambda x: x.copy_(x.T), make((200, 200))), RuntimeError)


def test_an_overlap_of_two_storages_is_read_first():
    array = make((200, 200)).numpy()
    expected = torch.tensor(array).T
    with opsift.enable(strict=True):
        assert torch.from_numpy(array).copy_(torch.from_numpy(array.T)).equal(expected)


def test_compare_times_a_call_that_is_passed_on_among_the_unserved():
    small, large = make((9,), torch.bool), make(SHAPE, torch.bool)
    opsift.reset_stats()
    with opsift.enable(compare=True):
        small.float()
    assert counted("compared") == 0
    with opsift.enable(compare=True):
        large.float()
    assert (counted("compared", "copy"), counted("mismatches")) == (1, 0)
    calls = {each.operator: each.calls for each in _plugin.summary().comparison.unserved}
    assert calls["to"] >= 1


@pytest.mark.parametrize("setting", [*settings.EAGER, "fake_tensors", "symbolic_trace"])
def test_inside_pytorch(setting):
    def call(x):
        return x.repeat(30, 32).float().bfloat16().to(x.dtype)[:7, :5]

    run = (settings.EAGER | settings.TRACING)[setting]
    expected = observe(run, call)
    with opsift.enable(only="copy", strict=True):
        assert observe(run, call) == expected
