"""nonzero, count_nonzero and where(condition)."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import check, check_raises
from ..support.tensors import COMMON, EVERY_DTYPE, FLOATS, NAN, bool_bytes, from_bits, make


@given(some.tensors())
def test_nonzero(tensor):
    check("nonzero", torch.nonzero, tensor)


@given(some.tensors())
def test_count_nonzero(tensor):
    check("count_nonzero", torch.count_nonzero, tensor)


@given(some.tensors())
def test_where_of_a_condition_alone(tensor):
    check("nonzero", torch.where, tensor)


@given(some.tensors(), st.data())
def test_out(tensor, data):
    out = data.draw(some.outs(tensor.nonzero().shape, torch.int64))
    check("nonzero", torch.nonzero, tensor, out=out)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
@pytest.mark.parametrize("family", ["nonzero", "count_nonzero"])
def test_every_dtype(family, dtype):
    result = check(family, getattr(torch, family), make((3, 70), dtype, "special"))
    assert isinstance(result, torch.Tensor) or dtype not in COMMON


@pytest.mark.parametrize("dtype", [torch.bool, torch.float16, torch.float32], ids=str)
@pytest.mark.parametrize("family", ["nonzero", "count_nonzero"])
def test_large(threads, family, dtype):
    check(family, getattr(torch, family), make((300_001,), dtype, "sparse"))
    check(family, getattr(torch, family), make((41, 67, 53), dtype, "special").transpose(1, 2))


def test_coordinates_are_stored_by_column():
    assert check("nonzero", torch.nonzero, torch.eye(3)).stride() == (1, 3)
    assert check("nonzero", torch.nonzero, torch.zeros(3, 3)).stride() == (1, 0)


def test_a_column_of_the_result_casts_with_its_stride():
    def columns(tensor):
        return tensor.nonzero()[:, 1].float()

    assert check("nonzero", columns, torch.tensor([[0, 0, 1], [0, 1, 0]])).tolist() == [2, 1]


@pytest.mark.parametrize(("value", "shape"), [(0, (0, 0)), (5, (1, 0))])
def test_0d(value, shape):
    assert check("nonzero", torch.nonzero, torch.tensor(value)).shape == shape


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_nan_and_denormals_count_but_negative_zero_does_not(dtype):
    tensor = torch.cat([torch.tensor([NAN, -0.0], dtype=dtype), from_bits([1], dtype)])
    assert check("nonzero", torch.nonzero, tensor).tolist() == [[0], [2]]


def test_an_imaginary_part_counts():
    assert check("count_nonzero", torch.count_nonzero, torch.tensor([1j, 0, -0.0])) == 1


def test_a_true_byte_counts_once_whatever_its_value():
    mask = bool_bytes(255, 0, 255)
    assert check("count_nonzero", torch.count_nonzero, mask) == 2
    assert check("nonzero", torch.nonzero, mask).tolist() == [[0], [2]]


def test_count_of_nothing_is_zero():
    assert check("count_nonzero", torch.count_nonzero, make((0, 3), torch.bool)) == 0


def test_bad_out():
    column = torch.tensor([[5], [6]])
    for out in [make((2, 2), torch.int32), column]:
        check_raises(RuntimeError, "nonzero", torch.nonzero, column, out=out)
