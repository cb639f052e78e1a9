import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st

import opsift

from ..support import strategies as some
from ..support.compare import check, check_raises, with_gradients
from ..support.ordering import along_a_dim, large_inputs, overwrite, take_along
from ..support.tensors import EVERY_DTYPE, FLOATS, NAN, REAL, make


def stable_mode(tensor, dim=-1, keepdim=False, **out):
    """Stock's mode, but right beside NaNs, and with the last index of its value."""
    result = torch.mode(tensor, dim, keepdim, **out)
    if tensor.numel() == 0:
        return result
    lines = torch.atleast_1d(tensor.detach())
    values, order = (each.movedim(dim, -1) for each in lines.sort(dim=dim, stable=True))
    places = torch.arange(values.shape[-1])
    starts = (places * (values != values.roll(1, -1))).cummax(-1).values
    ends = (places - starts).argmax(-1, keepdim=True)
    ends[values[..., :1].isnan()] = places[-1]
    indices = order.gather(-1, ends).movedim(-1, dim)
    return overwrite(result, take_along(tensor, dim, indices), indices)


def check_mode(tensor, *args, **kwargs):
    exact = tensor.dtype != torch.bool
    return check("mode", torch.mode, tensor, *args, reference=stable_mode, exact=exact, **kwargs)


@given(along_a_dim(some.tensors(dtypes=[*REAL, torch.bool])), st.booleans())
def test_along_a_dim(arguments, keepdim):
    check_mode(*arguments, keepdim)


@given(along_a_dim(some.tensors(dtypes=REAL, patterns=["small", "ties", "sparse"])))
def test_values_are_stocks(arguments):
    assume(not arguments[0].isnan().any())
    check("mode", lambda tensor, dim: tensor.mode(dim).values + 0, *arguments)


@given(along_a_dim(some.tensors(dtypes=REAL)), st.booleans(), st.data())
def test_out(arguments, keepdim, data):
    tensor, dim = arguments
    shape = tensor.sum(dim, keepdim).shape
    out = data.draw(some.outs(shape, tensor.dtype)), data.draw(some.outs(shape, torch.int64))
    check_mode(tensor, dim, keepdim, out=out)


@given(along_a_dim(some.differentiable()))
def test_gradient(arguments):
    reference = with_gradients(stable_mode)
    check("mode", with_gradients(torch.mode), *arguments, reference=reference, exact=False)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    result = check_mode(make((3, 150), dtype, "special"), 1)
    assert dtype not in REAL or not isinstance(result, Exception)


@pytest.mark.parametrize(
    ("shape", "dim"), [((100_001,), 0), ((9, 4000), 0), ((700, 60), 0)], ids=str
)
def test_large(threads, shape, dim):
    for _, tensor in large_inputs(shape, FLOATS + REAL):
        check_mode(tensor, dim)


def test_nans_do_not_spoil_it():
    with opsift.enable(strict=True):
        assert torch.tensor([3, NAN, 1, 3, NAN, 1, 3]).mode() == (3, 6)


@pytest.mark.parametrize(("shape", "dim"), [((0, 3), 0), ((3,), 1), ((), -2), ((3,), -(2**31))])
def test_bad_dim(shape, dim):
    check_raises(IndexError, "mode", torch.mode, make(shape), dim)
