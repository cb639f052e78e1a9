import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import check, check_raises, with_gradients
from ..support.ordering import along_a_dim, large_inputs
from ..support.tensors import EVERY_DTYPE, NAN, REAL, WIDE_UNSIGNED, bool_bytes, make

SORTABLE = [*REAL, torch.bool, *WIDE_UNSIGNED]
# PyTorch has one overload with `stable` and one without.
STABLE = st.sampled_from([{}, {"stable": True}, {"stable": False}])


def stable(function):
    return lambda tensor, **options: function(tensor, **{**options, "stable": True})


def check_sort(tensor, function=torch.sort, **options):
    exact = tensor.dtype != torch.bool
    return check("sort", function, tensor, reference=stable(function), exact=exact, **options)


@st.composite
def sorts(draw, tensors):
    tensor, dim = draw(along_a_dim(tensors))
    return tensor, {"dim": dim, "descending": draw(st.booleans()), **draw(STABLE)}


@given(sorts(some.tensors(dtypes=SORTABLE)), st.sampled_from([torch.sort, torch.argsort]))
def test_is_always_stable(arguments, function):
    tensor, options = arguments
    check_sort(tensor, function, **options)


@given(sorts(some.tensors(dtypes=REAL, writable=True)), st.data())
def test_out(arguments, data):
    tensor, options = arguments
    values = data.draw(some.outs(tensor.shape, tensor.dtype) | st.just(tensor))
    check_sort(tensor, **options, out=(values, data.draw(some.outs(tensor.shape, torch.int64))))


@given(sorts(some.differentiable()))
def test_gradient_follows_the_stable_order(arguments):
    tensor, options = arguments
    check_sort(tensor, with_gradients(torch.sort), **options)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    for function in (torch.sort, torch.argsort):
        result = check_sort(make((3, 150), dtype, "special"), function)
        assert isinstance(result, Exception) == (dtype not in SORTABLE)


@pytest.mark.parametrize(
    ("shape", "dim"), [((50_001,), 0), ((5, 4000), 1), ((3000, 9), 1), ((300, 129), 0)], ids=str
)
def test_large(threads, shape, dim):
    for seed, tensor in large_inputs(shape, REAL):
        check_sort(tensor, dim=dim, descending=seed % 2 == 0)


def test_argsort_out():
    check_sort(make((3, 40), pattern="ties"), torch.argsort, stable=True, out=torch.empty(0).long())


@pytest.mark.parametrize("descending", [False, True])
def test_zeros_tie_whatever_their_sign(descending):
    result = check_sort(torch.tensor([0.0, -0.0, 0.0]), descending=descending)
    assert result.indices.tolist() == [0, 1, 2]


@pytest.mark.parametrize("length", [2, 129, 200, 9000])
def test_nan_with_a_sign_bit_sorts_last(length):
    row = torch.arange(float(length))
    row[0] = -NAN
    assert check_sort(row).indices.tolist() == [*range(1, length), 0]


def test_bool_bytes_above_one_tie():
    values, indices = check_sort(bool_bytes(9, 0, 4, 0))
    assert (values.tolist(), indices.tolist()) == ([False, False, True, True], [1, 3, 0, 2])


def test_float16_row_that_ends_inside_a_vector():
    row = torch.arange(18, -1, -1, dtype=torch.float16)
    assert check_sort(row).values.tolist() == list(range(19))


@pytest.mark.parametrize(("shape", "dim"), [((3,), 1), ((), -2), ((0, 3), 2), ((3,), 2**32)])
@pytest.mark.parametrize("function", [torch.sort, torch.argsort])
def test_bad_dim(function, shape, dim):
    check_raises(IndexError, "sort", function, make(shape), dim=dim)


def test_bad_out():
    memory, values, indices = make((5,)), make((4,)), make((4,), torch.int64)
    for out in [
        (values.double(), indices),
        (values, indices.int()),
        (values[0].expand(4), indices),
        (memory[1:], indices),
    ]:
        check_raises(RuntimeError, "sort", torch.sort, memory[:4], out=out)
