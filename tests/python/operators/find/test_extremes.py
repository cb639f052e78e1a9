import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import check, check_raises, with_gradients
from ..support.ordering import along_a_dim, large_inputs
from ..support.tensors import EVERY_DTYPE, FLOATS, NAN, REAL, make

INDICES = ["argmax", "argmin"]
RUNNING = ["cummax", "cummin"]
REDUCTIONS = ["max", "min", "aminmax", *INDICES]
NAMES = REDUCTIONS + RUNNING
ORDERED = [*REAL, torch.bool]


def check_extreme(name, tensor, **options):
    """Stock copies some bools as they are, so those are compared as truth values."""
    return check(name, getattr(torch, name), tensor, exact=tensor.dtype != torch.bool, **options)


def draw_options(data, name, dim):
    return {"dim": dim} if name in RUNNING else {"dim": dim, "keepdim": data.draw(st.booleans())}


@given(st.sampled_from(NAMES), along_a_dim(some.tensors(dtypes=ORDERED)), st.data())
def test_along_a_dim(name, arguments, data):
    tensor, dim = arguments
    check_extreme(name, tensor, **draw_options(data, name, dim))


@given(st.sampled_from(INDICES), some.tensors(dtypes=REAL), st.booleans())
def test_index_into_the_whole_tensor(name, tensor, keepdim):
    check_extreme(name, tensor, keepdim=keepdim)


@given(some.tensors(dtypes=ORDERED), st.booleans())
def test_aminmax_of_the_whole_tensor(tensor, keepdim):
    """Stock's choice between the two zeros is not specified, and adding zero merges them."""

    def merged(whole):
        return [each + each.new_zeros(()) for each in whole.aminmax(keepdim=keepdim)]

    check("aminmax", merged, tensor, exact=False)


@given(st.sampled_from(NAMES), along_a_dim(some.tensors(dtypes=REAL)), st.data())
def test_out(name, arguments, data):
    tensor, dim = arguments
    options = draw_options(data, name, dim)
    shape = tensor.shape if name in RUNNING else tensor.sum(**options).shape
    dtypes = [tensor.dtype, tensor.dtype if name == "aminmax" else torch.int64]
    out = tuple(data.draw(some.outs(shape, dtype)) for dtype in dtypes)
    check_extreme(name, tensor, **options, out=out[1] if name in INDICES else out)


@given(st.sampled_from(["max", "min", *RUNNING]), along_a_dim(some.differentiable()))
def test_gradient(name, arguments):
    check(name, with_gradients(getattr(torch, name)), *arguments, exact=False)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    for name in NAMES:
        result = check_extreme(name, make((3, 150), dtype, "special"), dim=1)
        assert dtype not in REAL or not isinstance(result, Exception)


@pytest.mark.parametrize(
    ("shape", "dim"),
    [((300_001,), 0), ((2, 19, 5000), 1), ((20_000, 11), 1), ((70_000, 3), 0), ((9000, 70), 0)],
    ids=str,
)
def test_large(threads, shape, dim):
    for seed, tensor in large_inputs(shape, FLOATS + REAL):
        for name in NAMES[seed % 2 :: 2]:
            check_extreme(name, tensor, dim=dim)


def test_the_first_nan_wins_and_zeros_tie():
    for name in INDICES:
        assert check_extreme(name, torch.tensor([1, NAN, 5, NAN])) == 1
        assert check_extreme(name, torch.tensor([-0.0, 0.0])) == 0


def test_ties_go_to_the_first_in_row_major_order():
    assert check_extreme("argmax", torch.tensor([[0, 0, 7], [7, 0, 0]]).T) == 1


def test_cummax_takes_the_last_tie_and_each_later_nan():
    result = check_extreme("cummax", torch.tensor([3, 3, 1, NAN, 9, NAN]), dim=0)
    assert result.indices.tolist() == [0, 1, 1, 3, 3, 5]


def test_nothing_has_no_extreme():
    for name in REDUCTIONS:
        check_raises(IndexError, name, getattr(torch, name), make((0, 3)), dim=0)
    check_raises(IndexError, "argmax", torch.argmax, make((0, 3)))
    check_raises(RuntimeError, "aminmax", torch.aminmax, make((0, 3)))


@pytest.mark.parametrize(("shape", "dim"), [((3,), 1), ((), -2), ((3,), -(2**31))])
def test_bad_dim(shape, dim):
    for name in NAMES:
        check_raises(IndexError, name, getattr(torch, name), make(shape), dim=dim)


def test_out_of_another_dtype():
    for name in NAMES:
        wrong = make((2, 3) if name in RUNNING else (2,), torch.int32)
        out = wrong if name in INDICES else (wrong, wrong.long())
        check_raises(RuntimeError, name, getattr(torch, name), make((2, 3)), dim=1, out=out)
