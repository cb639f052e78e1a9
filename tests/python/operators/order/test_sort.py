import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import opsift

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


def check_msort(tensor, function=torch.msort, **options):
    def reference(tensor, **out):
        with_indices = {"out": (out["out"], torch.empty(0, dtype=torch.int64))} if out else {}
        return torch.sort(tensor, dim=0, stable=True, **with_indices).values

    exact = tensor.dtype != torch.bool
    return check("sort", function, tensor, reference=reference, exact=exact, **options)


@given(some.tensors(dtypes=SORTABLE), st.sampled_from([torch.msort, torch.Tensor.msort]))
def test_msort_gives_the_values_of_the_stable_sort(tensor, function):
    check_msort(tensor, function)


@given(some.tensors(dtypes=REAL, writable=True), st.data())
def test_msort_out(tensor, data):
    check_msort(tensor, out=data.draw(some.outs(tensor.shape, tensor.dtype) | st.just(tensor)))


@given(some.differentiable())
def test_msort_gradient_follows_the_stable_order(tensor):
    reference = with_gradients(lambda x: x.sort(dim=0, stable=True).values)
    check("sort", with_gradients(torch.msort), tensor, reference=reference)


def test_msort_makes_no_indices():
    with opsift.enable(), torch.profiler.profile() as profile:
        make((50,)).msort()
    assert not any(event.name == "aten::sort" for event in profile.events())


@pytest.mark.parametrize("length", [5, 200, 9000, 300_000])
def test_msort_keeps_the_bits_of_zeros_and_nans(threads, length):
    kinds = torch.tensor([0, -(2**31), 2**31 - 1, 2**31 - 9, -1, -77, 2**30, -(2**30)]).int()
    picks = torch.randint(len(kinds), (length,), generator=torch.Generator().manual_seed(0))
    tensor = kinds[picks].view(torch.float32)
    expected = tensor[tensor.argsort(stable=True)]
    assert check_msort(tensor).view(torch.int32).equal(expected.view(torch.int32))


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    for function in (torch.sort, torch.argsort):
        result = check_sort(make((3, 150), dtype, "special"), function)
        assert isinstance(result, Exception) == (dtype not in SORTABLE)
    check_msort(make((150, 3), dtype, "special"))


@pytest.mark.parametrize(
    ("shape", "dim"), [((50_001,), 0), ((5, 4000), 1), ((3000, 9), 1), ((300, 129), 0)], ids=str
)
def test_large(threads, shape, dim):
    for seed, tensor in large_inputs(shape, REAL):
        check_sort(tensor, dim=dim, descending=seed % 2 == 0)
        check_msort(tensor.movedim(dim, 0))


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
    for out in [values.double(), values[0].expand(4), memory[1:]]:
        check_raises(RuntimeError, "sort", torch.msort, memory[:4], out=out)
