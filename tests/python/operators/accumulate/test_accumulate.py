import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import opsift

from ..support import strategies as some
from ..support.compare import (
    check,
    check_all,
    check_bad_index,
    check_derivatives,
    check_raises,
    counted,
    on_one_thread,
)
from ..support.tensors import EVERY_DTYPE, INTEGERS, make

WIDE_FLOATS = [torch.float32, torch.float64]
ALWAYS_SERVED = [*WIDE_FLOATS, torch.int64, torch.int32]
REDUCTIONS = ["prod", "mean", "amax", "amin"]
REPEATS = torch.tensor([1, 0, 1, 1])


def inexact(*shape, dtype=torch.float32, seed=0):
    """Values whose sum depends on their order."""
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed)).to(dtype)


def entries(size, *shape):
    return torch.randint(size, shape, generator=torch.Generator().manual_seed(0))


def check_sum(family, function, *args, **kwargs):
    return check(family, function, *args, reference=on_one_thread(function), exact=False, **kwargs)


def fate_of(function, *args, **kwargs):
    """Whoever takes the call, the result must be that of stock on one thread."""
    return check_all(on_one_thread(function), [(args, kwargs)], on_one_thread(function))[0]


def without_signed_zeros(function):
    """Which zero is the larger depends on stock's path."""
    return lambda *args, **kwargs: function(*args, **kwargs).add_(0)


@st.composite
def slices(draw, tensors, sources=some.tensors):
    tensor = draw(tensors)
    dim = draw(some.dims(tensor.ndim))
    shape = list(tensor.shape)
    size = shape[dim] if shape else 1
    count = draw(st.sampled_from([3, 1, 9, 40, 0])) if shape and size else min(size, 1)
    if shape:
        shape[dim] = count
    return (
        tensor,
        dim,
        draw(some.indices((count,), size)),
        draw(sources(tuple(shape), [tensor.dtype])),
    )


@st.composite
def elements(draw, tensors, sources=some.tensors):
    tensor, dim, _, source = draw(slices(tensors, sources))
    index = draw(some.indices(source.shape, tensor.shape[dim] if tensor.ndim else 1))
    return tensor, dim, index, source


def check_forms(family, data, arguments, *more, wrap=lambda form: form, **options):
    new, in_place = wrap(getattr(torch, family)), wrap(getattr(torch.Tensor, f"{family}_"))
    result = check_sum(family, new, *arguments, *more, **options)
    out = data.draw(some.outs(result.shape, result.dtype))
    check_sum(family, new, *arguments, *more, **options, out=out)
    check_sum(family, in_place, *arguments, *more, **options)


@given(st.data(), elements(some.tensors(writable=True)))
def test_scatter_add(data, arguments):
    check_forms("scatter_add", data, arguments)


@given(st.data(), slices(some.tensors(dtypes=[*WIDE_FLOATS, *INTEGERS, torch.bool], writable=True)))
def test_index_add(data, arguments):
    check_forms("index_add", data, arguments, alpha=data.draw(st.sampled_from([1, -1])))


@pytest.mark.parametrize(
    ("family", "cases"),
    [("scatter_reduce", elements), ("index_reduce", slices)],
    ids=["scatter", "index"],
)
@given(st.data(), st.sampled_from(REDUCTIONS), st.booleans())
def test_reductions(family, cases, data, reduce, include_self):
    arguments = data.draw(cases(some.tensors(dtypes=ALWAYS_SERVED, writable=True)))
    wrap = {"wrap": without_signed_zeros} if reduce in ("amax", "amin") else {}
    check_forms(family, data, arguments, reduce, include_self=include_self, **wrap)


@pytest.mark.parametrize("family", ["scatter_add", "index_add"])
@given(st.data())
def test_gradients_of_sums(family, data):
    cases = elements if family == "scatter_add" else slices
    tensor, dim, index, source = data.draw(
        cases(some.differentiable(dtypes=[torch.float64]), some.differentiable)
    )
    check_derivatives(family, getattr(torch, family), tensor, dim, index.long(), source)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
@pytest.mark.parametrize("cols", [3, 21])
def test_every_dtype_has_stocks_bits_on_every_path(dtype, cols):
    def values(rows, seed):
        if dtype.is_floating_point and dtype.itemsize > 1:
            return inexact(rows, cols, seed=seed).div(8).add(1).to(dtype)
        return make((rows, cols), dtype, seed=seed)

    x, source, index = values(2, 0), values(600, 1), entries(2, 600)
    expanded = index[:, None].expand(-1, cols)
    fate_of(torch.index_put, x, [index], source, True)
    for alpha in (1, 3, 0.3):
        fate_of(torch.index_add, x, 0, index, source, alpha=alpha)
        fate_of(torch.index_add, x[:, 0], 0, index, source[:, 0], alpha=alpha)
    fate_of(torch.scatter_add, x, 0, expanded, source)
    for reduce in ["sum", "max", "median", *REDUCTIONS]:
        fate_of(torch.index_reduce, x, 0, index, source, reduce)
        for each in (expanded, expanded.contiguous()):
            fate_of(torch.scatter_reduce, x, 0, each, source, reduce, include_self=False)


@pytest.mark.parametrize(("rows", "cols"), [(50, 1), (400_000, 1), (30_011, 17), (5003, 130)])
def test_large_sums_have_the_bits_of_one_thread(threads, rows, cols):
    count = 900_000 // cols
    x, source, index = inexact(rows, cols), inexact(count, cols, seed=1), entries(rows, count)
    expanded = index[:, None].expand(-1, cols)
    check_sum("scatter_add", torch.Tensor.scatter_add_, x, 0, expanded, source)
    check_sum("scatter_reduce", torch.scatter_reduce, x, 0, expanded, source, "mean")
    check_sum("index_add", torch.index_add, x, 0, index, source)
    check_sum("index_put", torch.index_put, x, [index], source, True)


def test_the_gradient_of_indexing_is_the_same_every_time(threads):
    def gradient(x, index, upstream):
        return torch.autograd.grad(x[index], x, upstream)

    check_sum(
        "index_put", gradient, inexact(50).requires_grad_(), entries(50, 400_000), inexact(400_000)
    )


@pytest.mark.parametrize("transposed", [(), ("index",), ("values",), ("index", "values")], ids=str)
def test_index_put_adds_in_stocks_order_for_any_layout(transposed):
    index, values = entries(3, 40, 40), inexact(40, 40)
    index, values = (
        each.T if name in transposed else each
        for name, each in [("index", index), ("values", values)]
    )
    before = counted("served", "index_put")
    fate_of(torch.Tensor.index_put_, inexact(3), [index], values, True)
    assert counted("served", "index_put") - before == (not transposed)


@pytest.mark.parametrize(
    "subscript",
    [[REPEATS > 0], [None, REPEATS], [REPEATS, REPEATS - 2], [inexact(4, 4) > 0]],
    ids=str,
)
def test_index_put_takes_masks_and_several_indices(subscript):
    check_sum("index_put", torch.ops.aten.index_put_, inexact(4, 4), subscript, inexact(1), True)


def test_an_expanded_target_of_index_put_is_stocks():
    assert (
        fate_of(torch.Tensor.index_put_, torch.zeros(1).expand(2), [REPEATS], inexact(4), True)
        == "not ours"
    )


def test_expanded_rows_may_be_narrower_than_the_target():
    """Stock is right only if the index is not expanded."""

    def reference(x, dim, index, source):
        return x.scatter_add(dim, index.contiguous(), source)

    arguments = inexact(5, 17), 0, entries(5, 30, 1).expand(30, 16), inexact(30, 16)
    check("scatter_add", torch.scatter_add, *arguments, reference=reference)


def test_16_bit_sums_follow_stocks_path():
    x, ones = torch.zeros(1, dtype=torch.bfloat16), torch.ones(1000, dtype=torch.bfloat16)
    index = torch.zeros(1000, dtype=torch.int64)
    with opsift.enable(strict=True):
        assert x.scatter_add(0, index, ones).item() == 1000
        assert x.index_put((index,), ones, accumulate=True).item() == 256


def test_a_mean_counts_the_target_and_integers_floor():
    zero, index = torch.tensor([0]), torch.tensor([0, 0])
    with opsift.enable(strict=True):
        assert zero.scatter_reduce(0, index, torch.tensor([2, 4]), "mean").item() == 2
        assert (
            zero.scatter_reduce(0, index, torch.tensor([-1, -2]), "mean", include_self=False).item()
            == -2
        )


IN_PLACE = {
    "scatter_add": torch.Tensor.scatter_add_,
    "index_add": torch.Tensor.index_add_,
    "scatter_reduce": lambda x, *rest: x.scatter_reduce_(*rest, "mean", include_self=False),
    "index_reduce": lambda x, *rest: x.index_reduce_(*rest, "mean", include_self=False),
}


@pytest.mark.parametrize("family", IN_PLACE)
@pytest.mark.parametrize("shape", [(), (20,)])
@pytest.mark.parametrize("bad", [-1, 3, 2**32])
def test_bad_index_writes_nothing(family, shape, bad):
    index = torch.tensor([0, bad, 2])
    if family.startswith("scatter") and shape:
        index = index[:, None].expand(3, *shape)
    check_bad_index(
        family, IN_PLACE[family], inexact(3, *shape), 0, index, inexact(3, *shape), bad=bad, size=3
    )


@pytest.mark.parametrize("family", IN_PLACE)
def test_bad_arguments(family):
    x, source = inexact(2), inexact(4)
    for error, *arguments in [
        (IndexError, x, 1, REPEATS, source),
        (RuntimeError, x, 0, REPEATS, source[:3]),
        (RuntimeError, x, 0, REPEATS, source.double()),
        (RuntimeError, x, 0, REPEATS.float(), source),
        (RuntimeError, x[:1].expand(2), 0, REPEATS, source),
    ]:
        check_raises(error, family, IN_PLACE[family], *arguments)


@pytest.mark.parametrize("dtype", [*WIDE_FLOATS, torch.bfloat16], ids=str)
@pytest.mark.parametrize("options", [{}, {"padding_idx": 2}, {"scale_grad_by_freq": True}], ids=str)
def test_embedding_backward(dtype, options):
    def gradient(weight, ids, upstream):
        return torch.autograd.grad(
            torch.nn.functional.embedding(ids, weight, **options), weight, upstream
        )

    before = counted("served", "embedding_backward")
    weight = inexact(11, 19, dtype=dtype).requires_grad_()
    fate_of(gradient, weight, entries(9, 50, 7).T, inexact(19, 50, 7, dtype=dtype).permute(2, 1, 0))
    is_ours = dtype in WIDE_FLOATS and "scale_grad_by_freq" not in options
    assert counted("served", "embedding_backward") - before == is_ours
