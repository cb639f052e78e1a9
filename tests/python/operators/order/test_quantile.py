import functools
import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import check, check_raises, with_gradients
from ..support.ordering import clear_zero_signs, large_inputs, mended
from ..support.tensors import EVERY_DTYPE, INF, NAN, make

NAMES = ["quantile", "nanquantile"]
DTYPES = [torch.float32, torch.float64]
INTERPOLATIONS = ["linear", "lower", "higher", "midpoint", "nearest"]

# Before 2.14, PyTorch took the rank in the input's dtype, and so do we under those releases.
RANKS_IN_FLOAT64 = torch.__version__ >= "2.14"
SIXTEENTHS = st.integers(0, 16).map(lambda count: count / 16)
FRACTIONS = SIXTEENTHS | st.floats(0, 1)


def check_quantile(name, *args, **kwargs):
    function = getattr(torch, name)
    return check(name, function, *args, reference=mended(function), exact=False, **kwargs)


@st.composite
def quantiles(draw, tensors):
    tensor = clear_zero_signs(draw(tensors))
    as_tensor = functools.partial(torch.tensor, dtype=tensor.dtype)
    q = draw(FRACTIONS | (FRACTIONS | st.lists(FRACTIONS, max_size=5)).map(as_tensor))
    options = {
        "dim": draw(st.none() | some.dims(tensor.ndim)),
        "keepdim": draw(st.booleans()),
        "interpolation": draw(st.sampled_from(INTERPOLATIONS)),
    }
    return draw(st.sampled_from(NAMES)), tensor, q, options


NONEMPTY = some.shapes(min_size=1)
INPUTS = NONEMPTY.flatmap(lambda shape: some.tensors(shape, DTYPES))


@given(quantiles(INPUTS))
def test_matches_stock_to_the_bit(arguments):
    *positional, options = arguments
    check_quantile(*positional, **options)


@given(quantiles(INPUTS), st.data())
def test_out(arguments, data):
    name, tensor, q, options = arguments
    out = data.draw(some.outs(torch.quantile(tensor, q, **options).shape, tensor.dtype))
    check_quantile(name, tensor, q, **options, out=out)


def with_and_without_gradients(function):
    """A call whose q needs a derivative is left to PyTorch's parts, but the second is served."""

    def both(tensor, q, **options):
        differentiated = with_gradients(function)(tensor, q, **options)
        with torch.no_grad():
            return differentiated, function(tensor, q, **options)

    return both


@given(quantiles(INPUTS), st.booleans())
def test_gradients(arguments, of_q):
    name, tensor, q, options = arguments
    distinct = torch.randperm(tensor.numel(), generator=torch.Generator().manual_seed(0))
    leaf = torch.empty_like(tensor).copy_(distinct.reshape(tensor.shape)).requires_grad_()
    if of_q and torch.is_tensor(q) and options["interpolation"] == "linear":
        q = q.clone().requires_grad_()
    check(name, with_and_without_gradients(getattr(torch, name)), leaf, q, **options)


@pytest.mark.parametrize("name", NAMES)
def test_gradient_among_ties_follows_a_stable_sort(name):
    function = functools.partial(getattr(torch, name), interpolation="nearest")
    q = torch.arange(257) / 256

    def reference(ones, q):
        ranks = torch.arange(float(len(ones)), requires_grad=True)
        return function(ones, q), with_gradients(function)(ranks, q)[1]

    ones = torch.ones(1025, requires_grad=True)
    check(name, with_gradients(function), ones, q, reference=reference)


@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
@pytest.mark.parametrize("q", [0.5, 0.625])
def test_infinite_gradient(q, interpolation):
    def gradient(row):
        result = row.quantile(q, interpolation=interpolation)
        return torch.autograd.grad(result, row, torch.tensor(INF))

    check("quantile", gradient, torch.arange(5.0, requires_grad=True), exact=False)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    for name in NAMES:
        result = check_quantile(name, make((3, 150), dtype), 0.25, 1)
        assert isinstance(result, Exception) == (dtype not in DTYPES)


@pytest.mark.parametrize(
    ("shape", "count", "dim"),
    [((70_000,), 3, 0), ((30_000,), 17, 0), ((5, 4000), 2, 1), ((300, 129), 5, 0)],
    ids=str,
)
def test_large(threads, shape, count, dim):
    for seed, tensor in large_inputs(shape, DTYPES):
        q = (torch.arange(1, count + 1) * 7 % 17 / 16).to(tensor.dtype)
        options = {"interpolation": INTERPOLATIONS[seed % 5]}
        check_quantile(NAMES[seed % 2], clear_zero_signs(tensor), q, dim, **options)


@pytest.mark.parametrize(
    ("q", "interpolation", "exact", "rounded"), [(0.7, "lower", 6, 7), (0.3, "higher", 4, 3)]
)
def test_the_rank_is_rounded_as_in_the_installed_release(q, interpolation, exact, rounded):
    row, function = torch.arange(11.0, requires_grad=True), with_gradients(torch.quantile)
    result, (gradient,) = check("quantile", function, row, q, interpolation=interpolation)
    assert result == gradient.nonzero().item() == (exact if RANKS_IN_FLOAT64 else rounded)


def test_nearest_rounds_a_half_to_even():
    q = torch.tensor([0.25, 0.75])
    result = check_quantile("quantile", torch.arange(11.0), q, interpolation="nearest")
    assert result.tolist() == [2, 8]


@pytest.mark.parametrize(
    ("row", "q", "answer"),
    [
        ([INF], 0.5, INF),
        ([0, INF], 0, 0),
        ([0, INF], 0.25, INF),
        ([0, INF], 0.5, INF),
        ([0, INF], 1, INF),
        ([1, INF, INF], 0.75, INF),
        ([-INF, 0], 0, -INF),
        ([-INF, 0], 0.25, -INF),
        ([-INF, 0], 0.75, -INF),
        ([-INF, INF], 0.5, NAN),
        ([-INF, INF], 1, INF),
        ([-0.0], 0.5, 0),
        ([1, NAN, 2], 0, NAN),
    ],
)
@pytest.mark.parametrize("interpolation", ["linear", "midpoint"])
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_edges_of_the_interpolation(dtype, interpolation, row, q, answer):
    rows = torch.tensor([row] * 40, dtype=dtype)  # many short rows take a path of their own
    for arguments in [(rows[0], q), (rows, q, 1)]:
        result = check_quantile("quantile", *arguments, interpolation=interpolation)
        assert (result.isnan() if math.isnan(answer) else result == answer).all()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_interpolation_does_not_overflow(name, dtype):
    most = torch.finfo(dtype).max
    row, q = torch.tensor([-most, most], dtype=dtype), torch.arange(5, dtype=dtype) / 4
    assert check_quantile(name, row, q).tolist() == [-most, -most / 2, 0, most / 2, most]
    assert check_quantile(name, row, 0.1, interpolation="midpoint") == 0


def test_q_is_the_first_dimension_but_the_fastest():
    result = check_quantile("quantile", make((3, 4)), torch.tensor([0.25, 0.5]), 1)
    assert (result.shape, result.stride()) == ((2, 3), (1, 2))


@pytest.mark.parametrize("length", [2, 129, 200, 20_000])
def test_nan_with_a_sign_bit_is_skipped(length):
    row = torch.arange(float(length))
    row[0] = -NAN
    assert check_quantile("nanquantile", row, 0) == 1


@pytest.mark.parametrize(
    ("error", "shape", "q", "options"),
    [
        (RuntimeError, (3,), 1.5, {}),
        (RuntimeError, (3,), -0.25, {}),
        (RuntimeError, (3,), NAN, {}),
        (RuntimeError, (3,), torch.tensor([0.5, 2]), {}),
        (RuntimeError, (3,), torch.tensor([NAN]), {}),
        (RuntimeError, (3,), torch.tensor([[0.5]]), {}),
        (RuntimeError, (3,), torch.tensor(0.5, dtype=torch.float64), {}),
        (RuntimeError, (0, 3), 0.5, {"dim": 1}),
        (RuntimeError, (3,), 0.5, {"interpolation": "cubic"}),
        (RuntimeError, (3,), 0.5, {"out": torch.zeros((), dtype=torch.float64)}),
        (IndexError, (3,), 0.5, {"dim": 1}),
        (IndexError, (3,), 0.5, {"dim": -(2**31)}),
    ],
)
def test_bad_arguments(error, shape, q, options):
    for name in NAMES:
        check_raises(error, name, getattr(torch, name), make(shape), q, **options)
