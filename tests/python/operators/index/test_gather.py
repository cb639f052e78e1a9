"""index_select, take, gather and scatter."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import check, check_bad_index, check_derivatives, check_raises, on_one_thread
from ..support.tensors import EVERY_DTYPE, bool_bytes, is_bitwise, make

scatter_ = torch.Tensor.scatter_
scatters = st.sampled_from([torch.scatter, scatter_])
readers = st.sampled_from(["index_select", "take", "gather"])

counts = st.sampled_from([3, 1, 2, 9, 40, 0])
filled = some.shapes(min_size=1)
float64_leaves = filled.flatmap(lambda shape: some.differentiable(shape, [torch.float64]))

FIRST = torch.tensor([0])


def keeps_bits(tensor):
    """Stock's gather and scatter pass float16 through float32, which changes a NaN."""
    return is_bitwise(tensor) and tensor.dtype != torch.float16


def size_along(tensor, dim):
    return tensor.shape[dim] if tensor.ndim else 1


@st.composite
def readings(draw, family, tensor, counts=counts):
    """The arguments after `tensor`, of which the last is the index, and the size it addresses."""
    if family == "take":
        size = tensor.numel()
        shape = draw(some.shapes(max_dims=2, min_size=1)) if size else (0,)
        return [draw(some.indices(shape, size, True, [torch.int64]))], size
    dim = draw(some.dims(tensor.ndim))
    size = size_along(tensor, dim)
    count = draw(counts) if size else 0
    if tensor.ndim == 0:
        shape = draw(st.sampled_from([(), (1,)]))
    elif family == "index_select":
        shape = () if count == 1 and draw(st.booleans()) else (count,)
    else:
        shape = [draw(st.sampled_from([size, (size + 1) // 2])) for size in tensor.shape]
        shape[dim] = count
    return [dim, draw(some.indices(tuple(shape), size))], size


def sources(tensor, index, tensors=some.tensors):
    shapes = st.sampled_from([tuple(index.shape), tuple(size + 1 for size in index.shape)])
    return shapes.flatmap(lambda shape: tensors(shape, [tensor.dtype]))


@given(readers, some.tensors(), st.data())
def test_reads(family, tensor, data):
    arguments, _ = data.draw(readings(family, tensor))
    function, exact = getattr(torch, family), keeps_bits(tensor)
    result = check(family, function, tensor, *arguments, exact=exact)
    out = data.draw(some.outs(result.shape, result.dtype))
    check(family, function, tensor, *arguments, out=out, exact=exact)


@given(scatters, some.tensors(writable=True), st.data())
def test_scatter(form, tensor, data):
    (dim, index), _ = data.draw(readings("scatter", tensor))
    source = data.draw(sources(tensor, index) | (some.numbers if index.numel() else st.just(1)))
    exact = keeps_bits(tensor) and isinstance(source, torch.Tensor)
    arguments = tensor, dim, index, source
    check("scatter", form, *arguments, exact=exact)
    if form is torch.scatter and isinstance(source, torch.Tensor):
        out = data.draw(some.outs(tensor.shape, tensor.dtype))
        check("scatter", form, *arguments, out=out, exact=exact)


@given(readers | st.just("scatter"), float64_leaves, st.data())
def test_gradients(family, tensor, data):
    arguments, _ = data.draw(readings(family, tensor))
    if family == "scatter":
        source = some.differentiable(arguments[-1].shape, [tensor.dtype]) | st.just(2.5)
        arguments.append(data.draw(source))
    check_derivatives(family, getattr(torch, family), tensor, *arguments)


@given(readers | st.just("scatter"), filled, st.data())
def test_bad_index(family, shape, data):
    tensor = make(shape)
    (*dim, index), size = data.draw(readings(family, tensor, st.integers(1, 40)))
    index, bad = data.draw(some.spoiled(index, size))
    function, value = (scatter_, [1]) if family == "scatter" else (getattr(torch, family), [])
    check_bad_index(family, function, tensor, *dim, index, *value, bad=bad, size=size)


@pytest.mark.parametrize(("dim", "error"), [(0, IndexError), (1, RuntimeError), (2, IndexError)])
@pytest.mark.parametrize("bad", [-1, 3])
def test_failed_index_select_leaves_out_alone(dim, error, bad):
    arguments = make((3, 3, 3)), dim, torch.tensor([0, bad, 2])
    check_raises(error, "index_select", torch.index_select, *arguments, out=make((3, 3, 3), seed=1))


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    tensor, index = make((3, 70), dtype, "bits"), torch.arange(150).view(3, 50) * 7 % 40
    exact = keeps_bits(tensor)
    check("index_select", torch.index_select, tensor, 1, index[0], exact=exact)
    check("take", torch.take, tensor, index, exact=exact)
    check("gather", torch.gather, tensor, 1, index, exact=exact)
    check("scatter", torch.scatter, tensor, 1, index, make((3, 50), dtype, "bits", 1), exact=exact)


@pytest.mark.parametrize("dim", range(2))
def test_large(threads, dim):
    tensor = make((601, 503), pattern="bits")
    index = make((200, 500), torch.int64).abs() % 500
    check("index_select", torch.index_select, tensor, dim, index[0])
    check("take", torch.take, tensor.transpose(0, dim), index * -601)
    check("gather", torch.gather, tensor, dim, index)
    source = make(index.shape, seed=1)
    check("scatter", scatter_, tensor, dim, index, source, reference=on_one_thread(scatter_))


def test_take_resizes_out_in_the_order_of_the_index():
    arguments = make((6,)), torch.arange(6).view(2, 3).t()
    assert check("take", torch.take, *arguments).is_contiguous()
    assert not check("take", torch.take, *arguments, out=torch.empty(0)).is_contiguous()


def test_index_select_keeps_bool_bytes():
    result = check("index_select", torch.index_select, bool_bytes(9, 0, 4), 0, torch.tensor([2, 0]))
    assert result.view(torch.uint8).tolist() == [4, 9]


@pytest.mark.parametrize("reduce", ["add", "multiply"])
def test_reductions_stay_with_stock(reduce):
    def scatter_and_reduce(tensor):
        return tensor.scatter(0, FIRST, 3).scatter_(0, FIRST, 2, reduce=reduce)

    result = check("scatter", scatter_and_reduce, torch.ones(2))
    assert result.tolist() == [5 if reduce == "add" else 6, 1]


def test_a_value_out_of_range_passes_if_nothing_is_stored():
    check("scatter", torch.scatter, make((3,), torch.int8), 0, FIRST[:0], 128, strict=False)


def test_bad_arguments():
    three, square, order = make((3,)), make((2, 2)), torch.tensor([1, 2, 0])
    for error, family, *arguments in [
        (RuntimeError, "index_select", torch.tensor(3), 0, torch.zeros(5, dtype=torch.int64)),
        (RuntimeError, "index_select", three, 0, FIRST.short()),
        (IndexError, "index_select", three, 0, FIRST[None]),
        (IndexError, "index_select", three, 1, FIRST),
        (IndexError, "index_select", make((0,)), 0, FIRST),
        (RuntimeError, "index_select", make((0, 2)), 0, FIRST),
        (RuntimeError, "take", three, FIRST.int()),
        (IndexError, "take", make((0,)), FIRST),
        (RuntimeError, "gather", square, 0, FIRST),
        (RuntimeError, "gather", square, 0, FIRST.expand(1, 3)),
        (RuntimeError, "gather", three, 0, FIRST.float()),
        (RuntimeError, "scatter", three, 0, order, make((2,))),
        (RuntimeError, "scatter", three, 0, order, three.double()),
        (RuntimeError, "scatter", three.char(), 0, order, 128),
    ]:
        check_raises(error, family, getattr(torch, family), *arguments)


def test_overlap_is_refused():
    three, order = make((3,)), torch.tensor([1, 2, 0])
    for family, function in [
        ("index_select", lambda x: torch.index_select(x, 0, order, out=x)),
        ("take", lambda x: torch.take(x, order, out=x)),
        ("gather", lambda x: torch.gather(x, 0, order, out=x)),
        ("scatter", lambda x: x.scatter_(0, order, x)),
        ("scatter", lambda x: x[:1].expand(3).scatter_(0, order, 1)),
    ]:
        check_raises(RuntimeError, family, function, three)
