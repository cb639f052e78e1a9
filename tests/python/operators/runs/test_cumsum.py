"""cumsum."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import opsift

from ..support import strategies as some
from ..support.compare import check, check_derivatives, counted
from ..support.tensors import FLOATS, INTEGERS, REAL, make


@given(some.tensors(dtypes=[*REAL, torch.bool]), st.data())
def test_cumsum(tensor, data):
    dim = data.draw(some.dims(tensor.ndim))
    check("cumsum", torch.cumsum, tensor, dim, exact=False)
    dtype = data.draw(st.sampled_from(FLOATS if tensor.is_floating_point() else REAL))
    check("cumsum", torch.cumsum, tensor, dim, dtype=dtype, exact=False)
    out = data.draw(some.outs(tensor.shape, dtype))
    check("cumsum", torch.cumsum, tensor, dim, out=out, exact=False)


@given(some.tensors(dtypes=REAL, writable=True), st.data())
def test_in_place(tensor, data):
    check("cumsum", torch.Tensor.cumsum_, tensor, data.draw(some.dims(tensor.ndim)), exact=False)


@given(some.differentiable(dtypes=[torch.float64]), st.data())
def test_derivatives(tensor, data):
    check_derivatives("cumsum", torch.cumsum, tensor, data.draw(some.dims(tensor.ndim)))


@pytest.mark.parametrize("dtype", [*FLOATS, INTEGERS[0], torch.bool], ids=str)
def test_large(threads, dtype):
    tensor = make((67, 4099), dtype) * (0.37 if dtype in FLOATS else True)
    for view in (tensor, tensor.t(), tensor.view(-1)):
        for dim in range(view.ndim):
            check("cumsum", torch.cumsum, view, dim)


def test_float32_carries_a_double():
    assert check("cumsum", torch.cumsum, torch.tensor([2.0**24, 1, 1]), 0)[-1] == 16_777_218


def test_bad_calls():
    row = torch.arange(3)
    for function, options in [
        (torch.cumsum, {"dim": 1}),
        (torch.cumsum, {"dim": 0, "dtype": torch.bool}),
        (torch.cumsum, {"dim": 0, "dtype": torch.int8, "out": torch.zeros(3)}),
        (torch.Tensor.cumsum_, {"dim": 0, "dtype": torch.int8}),
    ]:
        assert isinstance(check("cumsum", function, row, **options), Exception)
    assert isinstance(check("cumsum", torch.Tensor.cumsum_, row[:1].expand(3), 0), RuntimeError)


def test_complex_sums_and_truncations_are_stocks():
    served = counted("served")
    with opsift.enable(strict=True):
        assert torch.tensor([1j, 1]).cumsum(0).tolist() == [1j, 1 + 1j]
        assert torch.tensor([1.7, 1.7]).cumsum(0, dtype=torch.int32).tolist() == [1, 2]
    assert counted("served") == served
