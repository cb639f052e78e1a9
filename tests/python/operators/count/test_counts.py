"""sum of bools, count_nonzero along dims, any and all."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import opsift

from ..support import strategies as some
from ..support.compare import check, check_raises
from ..support.tensors import COMMON, EVERY_DTYPE, NAN, bool_bytes, make

TESTS = ["any", "all"]
flags = st.booleans()
masks = some.shapes().flatmap(some.masks)


def dim_lists(tensor):
    """They may be empty."""
    ndim = max(tensor.ndim, 1)
    return st.lists(some.dims(ndim), max_size=ndim, unique_by=lambda dim: dim % ndim)


def dim_arguments(tensor):
    return st.none() | some.dims(tensor.ndim) | dim_lists(tensor)


@given(some.tensors() | masks, st.data())
def test_count_nonzero(tensor, data):
    check("count_nonzero", torch.count_nonzero, tensor, data.draw(dim_arguments(tensor)))


@given(masks, flags, st.sampled_from([None, torch.int64]), st.data())
def test_sum(mask, keepdim, dtype, data):
    dim = data.draw(dim_arguments(mask))
    check("sum", torch.sum, mask)
    result = check("sum", torch.sum, mask, dim, keepdim, dtype=dtype)
    check("sum", torch.sum, mask, dim, keepdim, out=data.draw(some.outs(result.shape, torch.int64)))


@given(st.sampled_from(TESTS), some.tensors() | masks, flags, st.data())
def test_any_and_all(name, tensor, keepdim, data):
    either = [torch.bool, torch.uint8]
    dtype = data.draw(st.sampled_from(either)) if tensor.dtype in either else torch.bool
    for arguments in (), (data.draw(dim_arguments(tensor)), keepdim):
        result = check(name, getattr(torch, name), tensor, *arguments)
        out = data.draw(some.outs(result.shape, dtype))
        check(name, getattr(torch, name), tensor, *arguments, out=out)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
@pytest.mark.parametrize("name", ["count_nonzero", *TESTS])
def test_every_dtype(name, dtype):
    tensor = make((3, 70), dtype, "special")
    is_moved_only = dtype.is_floating_point and dtype.itemsize == 1
    result = check(name, getattr(torch, name), tensor, 0, strict=not is_moved_only)
    assert isinstance(result, torch.Tensor) or dtype not in COMMON


@pytest.mark.parametrize("name", ["sum", *TESTS])
def test_large(threads, name):
    mask = torch.zeros(41, 167, 253, dtype=torch.bool)
    mask.view(-1)[::9973] = True
    for dims in None, 0, 1, 2, (0, 1), (0, 2):
        check(name, getattr(torch, name), ~mask if name == "all" else mask, dims)


def test_a_true_byte_counts_once_and_so_does_a_nan():
    assert check("sum", torch.sum, bool_bytes(255, 0, 2)) == 2
    assert check("all", torch.all, bool_bytes(1, 2, 4))
    assert check("any", torch.any, torch.tensor([[NAN], [-0.0]]), 1).tolist() == [True, False]


@pytest.mark.parametrize("name", ["sum", "count_nonzero", *TESTS])
def test_bad_dims(name):
    mask = torch.ones(2, 3, dtype=torch.bool)
    check_raises(IndexError, name, getattr(torch, name), mask, 2)
    check_raises(IndexError, name, getattr(torch, name), mask, (0, -(2**40)))
    check_raises(RuntimeError, name, getattr(torch, name), mask, (1, -1))


def test_a_uint8_out_beside_floats_is_left_to_stock():
    out = torch.ones((), dtype=torch.uint8)
    check("any", torch.any, torch.tensor([0.5]), out=out, strict=False)


def test_bad_out():
    check_raises(RuntimeError, "any", torch.any, torch.ones(2), out=torch.ones(()))


def test_other_sums_are_not_ours():
    mask = torch.ones(3, dtype=torch.bool)
    with opsift.enable(strict=True):
        before = opsift.stats().get("sum")
        assert torch.ones(3).sum() == torch.arange(3).sum() == mask.sum(dtype=torch.float32) == 3
        assert torch.sum(mask, 0, out=torch.empty(())) == 3
        assert opsift.stats().get("sum") == before
