import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import check, check_raises, with_gradients
from ..support.ordering import (
    along_a_dim,
    assert_tied,
    large_inputs,
    overwrite,
    size_along,
    take_along,
)
from ..support.tensors import EVERY_DTYPE, INF, NAN, REAL, bits, from_bits, make

ALWAYS_SORTED = 128


def stable_topk(tensor, k, dim=-1, largest=True, is_sorted=True, **out):
    """The stock result, with its choice among ties replaced by that of a stable sort."""
    original = tensor.detach().clone()
    result = torch.topk(tensor, k, dim, largest, is_sorted, **out)
    order = torch.atleast_1d(original).argsort(dim=dim, descending=largest, stable=True)
    indices = order.narrow(dim, 0, k if tensor.ndim else 1)
    stock_values = torch.atleast_1d(result.values.detach()).sort(dim, largest).values
    assert_tied(take_along(original, dim, indices), stock_values)
    if not is_sorted and k > ALWAYS_SORTED:
        indices = indices.sort(dim).values
    return overwrite(result, take_along(original, dim, indices), indices)


def topk(tensor, k, dim=-1, largest=True, is_sorted=True, **out):
    return torch.topk(tensor, k, dim, largest, is_sorted, **out)


def check_topk(*args, **kwargs):
    return check("topk", topk, *args, reference=stable_topk, **kwargs)


@st.composite
def selections(draw, tensors):
    tensor, dim = draw(along_a_dim(tensors))
    size = size_along(tensor, dim)
    k = draw(st.integers(0, size))
    return tensor, draw(st.sampled_from([k, size - k])), dim, *draw(st.tuples(*[st.booleans()] * 2))


@given(selections(some.tensors(dtypes=REAL)))
def test_is_the_start_of_the_stable_sort(arguments):
    check_topk(*arguments)


@given(selections(some.tensors(dtypes=REAL)), st.data())
def test_out(arguments, data):
    shape = topk(*arguments).values.shape
    out = tuple(data.draw(some.outs(shape, dtype)) for dtype in (arguments[0].dtype, torch.int64))
    check_topk(*arguments, out=out)


@given(selections(some.differentiable()))
def test_gradient_reaches_the_chosen_elements(arguments):
    check("topk", with_gradients(topk), *arguments, reference=with_gradients(stable_topk))


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    result = check_topk(make((3, 150), dtype, "special"), 70)
    assert isinstance(result, Exception) == (dtype not in REAL)


@pytest.mark.parametrize(
    ("shape", "k", "dim"),
    [((150_001,), 50, 0), ((60_000,), 30_000, 0), ((5, 9000), 300, 1), ((64, 900), 4, 0)],
    ids=str,
)
def test_large(threads, shape, k, dim):
    for seed, tensor in large_inputs(shape, REAL):
        check_topk(tensor, k, dim, seed % 2 == 0, seed % 4 < 2)


@pytest.mark.parametrize("is_sorted", [True, False])
def test_values_over_the_input(is_sorted):
    tensor, indices = make((2, 200)), make((2, 200), torch.int64)
    check_topk(tensor, 200, 1, True, is_sorted, out=(tensor, indices))


def test_ties_keep_their_order():
    for largest in (True, False):
        assert check_topk(torch.ones(40), 20, 0, largest).indices.tolist() == list(range(20))


def test_nan_does_not_hide_the_smallest():
    row = torch.tensor([INF, NAN, 5, INF])
    assert check_topk(row, 1, 0, False) == (5, 2)
    assert check_topk(row, 1).indices == 1


def test_nan_with_a_sign_bit_is_the_largest():
    row = torch.tensor([2, -NAN, 5])
    assert check_topk(row, 1).indices == 1
    assert check_topk(row, 1, 0, False).indices == 0


def test_bfloat16_nan_keeps_its_payload():
    row = from_bits([0x3F80, 0xFF81], torch.bfloat16)
    assert bits(check_topk(row, 1).values) == bits(row)[1]


@pytest.mark.parametrize("k", [0, 1])
def test_0d_input_gives_itself(k):
    assert check_topk(torch.tensor(3.0), k) == (3, 0)


@pytest.mark.parametrize(
    ("error", "shape", "k", "dim"),
    [
        (RuntimeError, (3,), 4, 0),
        (RuntimeError, (3,), -1, 0),
        (RuntimeError, (), 2, 0),
        (RuntimeError, (0, 3), 4, 1),
        (RuntimeError, (0, 3), 1, 0),
        (IndexError, (3,), 1, 1),
        (IndexError, (3,), 1, 2**32),
    ],
)
def test_bad_k_or_dim(error, shape, k, dim):
    check_raises(error, "topk", topk, make(shape), k, dim)


def test_bad_out():
    row, values, indices = make((5,)), make((2,)), make((2,), torch.int64)
    for out in [
        (values.double(), indices),
        (values, indices.int()),
        (values[0].expand(2), indices),
    ]:
        check_raises(RuntimeError, "topk", topk, row, 2, out=out)
