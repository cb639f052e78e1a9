import functools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import check, check_raises, with_gradients
from ..support.ordering import along_a_dim, large_inputs, overwrite, take_along
from ..support.tensors import EVERY_DTYPE, FLOATS, NAN, REAL, make

NAMES = ["median", "nanmedian"]


def stable_median(name, tensor, dim, keepdim=False, **out):
    """Stock picks the entry of a stable sort, but for a row of only NaNs in nanmedian. It reads
    past a row whose stride is 0, so it is not shown one."""
    if tensor.ndim and 0 in tensor.stride():
        tensor = tensor.clone()
    result = getattr(torch, name)(tensor, dim, keepdim, **out)
    if name == "median" or not result.values.isnan().any():
        return result
    indices = result.indices.masked_fill(result.values.isnan(), 0)
    along = indices if keepdim and tensor.ndim else indices.unsqueeze(dim)
    return overwrite(result, take_along(tensor, dim, along), indices)


def check_median(name, *args, **kwargs):
    reference = functools.partial(stable_median, name)
    return check(name, getattr(torch, name), *args, reference=reference, **kwargs)


def check_whole_median(name, tensor):
    """Stock's choice between the two zeros is not specified, and adding zero merges them."""
    return check(name, lambda whole: getattr(torch, name)(whole) + 0, tensor, exact=False)


@given(st.sampled_from(NAMES), along_a_dim(some.tensors(dtypes=REAL)), st.booleans())
def test_along_a_dim(name, arguments, keepdim):
    check_median(name, *arguments, keepdim)


@given(st.sampled_from(NAMES), some.tensors(dtypes=REAL))
def test_whole_tensor(name, tensor):
    check_whole_median(name, tensor)


@given(st.sampled_from(NAMES), along_a_dim(some.tensors(dtypes=REAL)), st.booleans(), st.data())
def test_out(name, arguments, keepdim, data):
    tensor, dim = arguments
    shape = tensor.sum(dim, keepdim).shape
    out = data.draw(some.outs(shape, tensor.dtype)), data.draw(some.outs(shape, torch.int64))
    check_median(name, tensor, dim, keepdim, out=out)


@given(st.sampled_from(NAMES), along_a_dim(some.differentiable()), st.booleans())
def test_gradient(name, arguments, is_whole):
    function = with_gradients(getattr(torch, name))
    check(name, function, *arguments[: 1 if is_whole else 2], exact=False)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    tensor = make((3, 150), dtype, "special")
    for name in NAMES:
        for result in (check_median(name, tensor, 1), check_whole_median(name, tensor)):
            assert isinstance(result, Exception) == (dtype not in REAL)


@pytest.mark.parametrize(
    ("shape", "dim"), [((150_001,), 0), ((5, 9000), 1), ((9, 4000), 0), ((17_000, 4), 0)], ids=str
)
def test_large(threads, shape, dim):
    for seed, tensor in large_inputs(shape, FLOATS + REAL):
        check_median(NAMES[seed % 2], tensor, dim)
        check_whole_median(NAMES[1 - seed % 2], tensor)


def test_is_the_lower_middle():
    assert check_median("median", torch.tensor([4.0, 1, 3, 2]), 0) == (2, 3)


def test_expanded_row_is_read_in_place():
    row = torch.arange(10.0, 15)[:1].expand(5)
    assert check_median("median", row, 0) == (10, 2)


@pytest.mark.parametrize("length", [5, 201, 20_001])
def test_first_nan_wins_unless_nans_are_skipped(length):
    row = torch.arange(float(length))
    row[1], row[-1] = -NAN, NAN
    assert check_median("median", row, 0).indices == 1
    assert check_median("nanmedian", row, 0) == (length // 2, length // 2)
    assert check_median("nanmedian", row * NAN, 0).indices == 0


@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_median_of_nothing(dtype):
    for name in NAMES:
        assert check_whole_median(name, make((0, 3), dtype)).shape == ()


@pytest.mark.parametrize(("shape", "dim"), [((0, 3), 0), ((3,), 1), ((), -2), ((3,), -(2**31))])
def test_bad_dim(shape, dim):
    for name in NAMES:
        check_raises(IndexError, name, getattr(torch, name), make(shape), dim)
