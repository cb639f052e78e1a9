import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import assert_same_values, check, check_raises, with_gradients
from ..support.tensors import EVERY_DTYPE, INF, NAN, PATTERNS, REAL, bits, make


def stable_kthvalue(tensor, k, dim=-1, keepdim=False, **out):
    """The stock result, with its choice among ties replaced by that of a stable sort."""
    result = torch.kthvalue(tensor, k, dim, keepdim, **out)
    rows = torch.atleast_1d(tensor.detach())
    indices = rows.argsort(dim=dim, stable=True).narrow(dim, k - 1, 1)
    values = bits(rows).gather(dim, indices).view(tensor.dtype).reshape(result.values.shape)
    # Adding zero merges the two zeros, which tie.
    assert_same_values(values + 0, result.values.detach() + 0, exact=False)
    # Through .data, so that the backward pass sees the new indices and no version changes.
    result.indices.data.copy_(indices.reshape(values.shape))
    bits(result.values.data).copy_(bits(values))
    return result


def check_kthvalue(*args, **kwargs):
    return check("kthvalue", torch.kthvalue, *args, reference=stable_kthvalue, **kwargs)


@st.composite
def selections(draw, tensors):
    tensor = draw(tensors)
    dim = draw(some.dims(tensor.ndim))
    size = tensor.shape[dim] if tensor.ndim else 1
    return tensor, draw(st.integers(1, max(size, 1))), dim, draw(st.booleans())


@given(selections(some.tensors(dtypes=REAL)))
def test_is_an_entry_of_the_stable_sort(arguments):
    check_kthvalue(*arguments)


@given(selections(some.tensors(dtypes=REAL)), st.data())
def test_out(arguments, data):
    tensor, _, dim, keepdim = arguments
    shape = tensor.sum(dim, keepdim).shape
    out = data.draw(some.outs(shape, tensor.dtype)), data.draw(some.outs(shape, torch.int64))
    check_kthvalue(*arguments, out=out)


@given(selections(some.differentiable()))
def test_gradient_reaches_the_chosen_element(arguments):
    reference = with_gradients(stable_kthvalue)
    check("kthvalue", with_gradients(torch.kthvalue), *arguments, reference=reference)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    result = check_kthvalue(make((3, 150), dtype, "special"), 70)
    assert isinstance(result, Exception) == (dtype not in REAL)


@pytest.mark.parametrize(
    ("shape", "dim"), [((150_001,), 0), ((5, 9000), 1), ((700, 129), 1), ((300, 257), 0)], ids=str
)
def test_large(threads, shape, dim):
    for seed, pattern in enumerate(PATTERNS):
        dtype = REAL[(seed + shape[0] + torch.get_num_threads()) % len(REAL)]
        k = 1 + (shape[dim] - 1) * seed // (len(PATTERNS) - 1)
        check_kthvalue(make(shape, dtype, pattern, seed), k, dim)


def test_ties_keep_their_order():
    assert [check_kthvalue(torch.ones(5), k).indices for k in range(1, 6)] == [0, 1, 2, 3, 4]


def test_zeros_tie_whatever_their_sign():
    zeros = torch.tensor([0.0, -0.0, 0.0])
    assert [check_kthvalue(zeros, k).indices for k in (1, 2, 3)] == [0, 1, 2]


def test_nan_does_not_hide_the_smallest():
    assert check_kthvalue(torch.tensor([INF, NAN, 5, INF]), 1) == (5, 2)


@pytest.mark.parametrize("length", [2, 129, 200, 9000])
def test_nan_with_a_sign_bit_ranks_last(length):
    row = torch.arange(float(length))
    row[0] = -NAN
    assert check_kthvalue(row, 1) == (1, 1)
    assert check_kthvalue(row, length).indices == 0


@pytest.mark.parametrize(("dtype", "base"), [(torch.float32, 2048), (torch.int64, 2**62)])
def test_neighbours_that_a_narrower_type_would_merge(dtype, base):
    row = torch.tensor([base + 1, base, base + 2], dtype=dtype)
    assert check_kthvalue(row, 2) == (base + 1, 0)


def test_float16_row_that_ends_inside_a_vector():
    row = torch.arange(18, -1, -1, dtype=torch.float16)
    assert [check_kthvalue(row, k).values for k in range(1, 20)] == list(range(19))


@pytest.mark.parametrize(
    ("error", "shape", "k", "dim"),
    [
        (RuntimeError, (3,), 4, 0),
        (RuntimeError, (3,), 0, 0),
        (RuntimeError, (3,), -1, 0),
        (RuntimeError, (), 2, 0),
        (RuntimeError, (0, 3), 4, 1),
        (IndexError, (0, 3), 1, 0),
        (IndexError, (3,), 1, 1),
        (IndexError, (), 1, -2),
        (IndexError, (3,), 1, 2**32),
    ],
)
def test_bad_k_or_dim(error, shape, k, dim):
    check_raises(error, "kthvalue", torch.kthvalue, make(shape), k, dim)


@pytest.mark.parametrize("name", ["kthvalue", "median", "nanmedian"])
def test_bad_out(name):
    """The 1 is kthvalue's k, and the dim of the others."""
    matrix, indices = make((2, 3)), make((2,), torch.int64)
    for out in [
        (make((2,), torch.float64), indices),
        (make((2,)), indices.int()),
        (matrix.view(-1)[:2], indices),
    ]:
        check_raises(RuntimeError, name, getattr(torch, name), matrix, 1, out=out)
