"""Valid calls that opsift leaves to the stock kernels."""

import pytest
import torch

import opsift

from .support.compare import check
from .support.tensors import from_bits, make

MASK = torch.tensor([True, False, True])
INDEX = torch.tensor([1])

# Each takes a vector of three elements, in a view that is made inside the call.
CALLS = {
    "stack": lambda vector: torch.stack([vector, vector]),
    "where": lambda vector: torch.where(MASK, vector, vector.flip(0)),
    "index_fill": lambda vector: vector.index_fill_(0, INDEX, 2j if vector.is_complex() else 2),
}


@pytest.fixture
def flush_denormals():
    if not torch.set_flush_denormal(True):
        pytest.skip("this processor cannot flush denormals")
    yield
    torch.set_flush_denormal(False)


def outcomes(function, tensor):
    expected = function(tensor.clone())
    with opsift.enable():
        return function(tensor.clone()), expected


@pytest.mark.parametrize("view", [torch.conj, lambda z: z.conj().imag], ids=["conj", "neg"])
@pytest.mark.parametrize("family", CALLS)
def test_lazy_views_act_by_their_logical_values(family, view):
    # The dispatcher may resolve the view before any kernel runs, so either side can serve.
    actual, expected = outcomes(lambda z: CALLS[family](view(z)), make((3,), torch.complex64))
    assert torch.equal(actual, expected)
    assert (actual.is_conj(), actual.is_neg()) == (expected.is_conj(), expected.is_neg())


@pytest.mark.parametrize("family", ["nonzero", "count_nonzero"])
def test_flushed_denormals_count_as_zero(flush_denormals, family):
    denormals = from_bits([1, 0, 1], torch.float32)
    assert not check(family, getattr(torch, family), denormals, strict=False).any()


def test_flushed_denormals_tie_with_zero(flush_denormals):
    check("kthvalue", torch.kthvalue, from_bits([2, 0, 1], torch.float32), 1, strict=False)


def test_cast_to_float8():
    check("where", torch.where, MASK, make((3,), torch.float8_e5m2), 1.5, strict=False)


def test_strict_mode_raises_instead(flush_denormals):
    with opsift.enable(strict=True), pytest.raises(RuntimeError, match="opsift"):
        torch.nonzero(torch.ones(3))


def test_strict_mode_raises_before_stock_writes():
    """Stock does not notice that the windows of a target overlap."""

    def scatter_into_windows(x):
        x.unfold(0, 2, 1).scatter_(0, torch.zeros(1, 2, dtype=torch.int64), 9)

    check("scatter", scatter_into_windows, torch.arange(8), strict=False)
    x = torch.arange(8)
    with opsift.enable(strict=True), pytest.raises(RuntimeError, match=r"strict mode.*overlap"):
        scatter_into_windows(x)
    assert torch.equal(x, torch.arange(8))


def test_wide_unsigned_dtypes_follow_the_tie_rule_by_default():
    with opsift.enable():
        assert torch.ones(40, dtype=torch.uint16).argsort().tolist() == list(range(40))


def test_strict_mode_allows_complex_derivatives():
    z = torch.tensor([1 + 2j, 3 - 1j], requires_grad=True)
    (expected,) = torch.autograd.grad(torch.view_as_real(z * z).sum(), z)
    with opsift.enable(strict=True):
        (actual,) = torch.autograd.grad(torch.view_as_real(z * z).sum(), z)
    assert torch.equal(actual, expected)


def test_strict_mode_serves_a_number_beside_float8():
    x = torch.tensor([2.0, 4.0]).to(torch.float8_e4m3fn)
    condition = torch.tensor([True, False])
    if torch.__version__ < "2.14":
        pytest.skip("stock may have no float8 kernel for where")
    with opsift.enable(strict=True):
        assert torch.where(condition, x, 1.5).float().tolist() == [2, 1.5]


def test_a_mask_takes_a_single_value_of_any_dtype_or_origin():
    x = torch.tensor([5.0, -1.0, 2.0])
    with opsift.enable(strict=True):
        x[x < 0] = torch.tensor(7)
        x[x < 3] = x[0]
    assert x.tolist() == [5, 7, 5]
