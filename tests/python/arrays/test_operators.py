"""Every function beside PyTorch's or NumPy's, on arrays in every layout."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.utils import rnn

import opsift

from .support import ALL, COMMON, ORDERED, arrays, assert_same, dims, indices, layouts, shapes

flags = st.booleans()


def tensors(value):
    if isinstance(value, list):
        return [tensors(item) for item in value]
    return torch.from_numpy(value.copy()) if isinstance(value, np.ndarray) else value


def check(name, *arguments, source=torch, **options):
    expected = getattr(source, name)(
        *map(tensors, arguments), **{key: tensors(value) for key, value in options.items()}
    )
    got = getattr(opsift, name)(*arguments, **options)
    assert_same(got, expected)
    return got


def check_in_place(name, layout, x, *arguments, **options):
    check(name, x, *arguments, source=torch.Tensor, **options)
    target = layout(x)
    assert check(f"{name}_", target, *arguments, source=torch.Tensor, **options) is target


@given(st.data(), arrays(shapes(1, 1), ORDERED), flags)
def test_selection_is_an_entry_of_a_stable_sort(data, x, keepdim):
    dim = data.draw(dims(x))
    k = data.draw(st.integers(1, x.shape[dim]))
    order = np.argsort(x, dim, kind="stable")
    ordered = np.take_along_axis(x, order, dim), order
    assert_same(opsift.sort(x, dim), ordered)
    assert_same(opsift.topk(x, k, dim, largest=False), [a.take(range(k), dim) for a in ordered])
    entry = [a.take([k - 1] if keepdim else k - 1, dim) for a in ordered]
    assert_same(opsift.kthvalue(x, k, dim, keepdim), entry)


@given(st.data(), arrays(shapes()), flags)
def test_sort(data, x, descending):
    dim = data.draw(dims(x))
    result = check("sort", x, dim=dim, descending=descending, stable=True)
    check("argsort", x, dim=dim, descending=descending, stable=True)
    assert_same(check("msort", x), opsift.sort(x, 0).values)
    size = x.shape[dim] if x.ndim else 1
    assert_same(opsift.topk(x, size, dim, descending), (result.values, result.indices))


@given(st.data(), st.sampled_from(["median", "nanmedian"]), arrays(shapes(0, 1)), flags)
def test_median(data, name, x, keepdim):
    check(name, x)
    check(name, x, data.draw(dims(x)), keepdim)


@given(st.data(), arrays(shapes(0, 1)), flags)
def test_extremes(data, x, keepdim):
    dim = data.draw(dims(x))
    for name in ["max", "min", "aminmax"] + ["argmax", "argmin"] * (x.dtype != bool):
        check(name, x, dim=dim, keepdim=keepdim)
    check("cummax", x, dim)
    check("cummin", x, dim)
    both = opsift.aminmax(x)
    assert np.array_equal([both.min, both.max], [x.min(), x.max()], equal_nan=True)
    assert_same(both, (opsift.min(x), opsift.max(x)))
    assert opsift.argmax(x) == x.argmax()


def test_mode():
    result = opsift.mode(np.array([[5, 3, 5, 3, 8], [1, 2, 2, 0, 0]]))
    assert (result.values.tolist(), result.indices.tolist()) == ([3, 0], [3, 4])


@given(
    st.data(),
    st.sampled_from(["quantile", "nanquantile"]),
    arrays(shapes(0, 1), ["float32", "float64"]),
    st.lists(st.sampled_from([0, 0.25, 0.5, 0.7, 1]), min_size=1, max_size=3),
    st.sampled_from(["linear", "lower", "higher", "midpoint", "nearest"]),
)
def test_quantile(data, name, x, q, interpolation):
    if np.isinf(x).any():  # PyTorch is wrong beside an infinity
        x = data.draw(layouts)(np.where(np.isinf(x), x.dtype.type(200), x))
    options = {"dim": data.draw(st.none() | dims(x)), "keepdim": data.draw(flags)}
    options["interpolation"] = interpolation
    check(name, x, q[0], **options)
    assert_same(
        getattr(opsift, name)(x, q, **options), check(name, x, np.array(q, x.dtype), **options)
    )


def test_quantiles_across_a_gap_that_is_not_finite():
    assert opsift.quantile(np.array([-3e38, 3e38], np.float32), 0.5) == 0
    unbounded = np.array([1, np.inf, np.inf])
    assert opsift.quantile(unbounded, [0, 0.25, 0.75, 1]).tolist() == [1, np.inf, np.inf, np.inf]


@given(st.data(), arrays(shapes(1, 1), ["uint8", "int32", "int64"]), flags, flags)
def test_unique(data, x, inverse, counts):
    dim = data.draw(st.none() | dims(x))
    check("unique", x, True, inverse, counts, dim)
    check("unique_consecutive", x, return_inverse=inverse, return_counts=counts, dim=dim)


@given(arrays(shapes(), [*COMMON, "bool", "complex64"]))
def test_nonzero(x):
    check("nonzero", x)
    check("nonzero", x, as_tuple=True)
    check("where", x)
    check("count_nonzero", x)


@given(st.data(), arrays(shapes(1), [*COMMON, "bool", "complex64"]), flags)
def test_counts(data, x, keepdim):
    several = st.lists(st.integers(0, x.ndim - 1), unique=True)
    dim = data.draw(st.none() | dims(x) | several)
    check("count_nonzero", x, dim)
    check("any", x, dim, keepdim)
    check("all", x, dim=dim, keepdim=keepdim)
    assert opsift.count_nonzero(x, keepdims=True).shape == (1,) * x.ndim


@given(st.data(), arrays(shapes(), ["float32", "float64"]), layouts)
def test_histograms(data, x, layout):
    check("histc", x, 7, -2, 5)
    check("histogram", x, 8, range=(-2, 6), density=True)
    edges = [-2, 0, 1.5, 3]
    assert_same(opsift.histogram(x, edges), check("histogram", x, layout(np.array(edges, x.dtype))))
    labels = data.draw(indices(x.size, 0, 9))
    check("bincount", labels, minlength=4)
    check("bincount", labels, np.arange(x.size, dtype=x.dtype))


@given(st.data(), shapes(), st.sampled_from([True, 7, 2.5, np.int8(3), np.float32(0.5)]))
def test_where(data, shape, number):
    condition, a, b = (data.draw(arrays(shape, kinds)) for kinds in (["bool"], COMMON, COMMON))
    check("where", condition, a, b)
    check("where", condition, input=a, other=number)
    check("where", condition, number, 1)


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.int32, np.uint32, np.uint64])
def test_numpy_integers_promote_as_those_of_python(kind):
    condition = np.array([True, False])
    for other in (kind(2), 0, ~condition, np.array([5, 6], np.int16)):
        check("where", condition, kind(1), other)


@given(st.data(), arrays(shapes()), layouts)
def test_masks(data, x, layout):
    mask = data.draw(arrays(x.shape[data.draw(st.integers(0, 1)) :], ["bool"]))
    check("masked_select", x, mask)
    check_in_place("masked_fill", layout, x, mask, 7)
    check_in_place("masked_scatter", layout, x, mask, data.draw(arrays(x.shape, [x.dtype])))


@given(st.data(), arrays(shapes(1, 1)), layouts)
def test_indices_along_a_dim(data, x, layout):
    dim = data.draw(dims(x))
    index = data.draw(indices(st.integers(0, 4), 0, x.shape[dim]))
    assert_same(opsift.index_select(x, dim, index.tolist()), check("index_select", x, dim, index))
    check_in_place("index_fill", layout, x, dim, index, 7)
    source = data.draw(arrays(x.take(index, dim).shape, [x.dtype]))
    check_in_place("index_copy", layout, x, dim, index, source)
    check("take", x, data.draw(indices(shapes(), -x.size, x.size)))
    check("gather", x, dim, data.draw(indices(x.shape, 0, x.shape[dim])))
    check_in_place(
        "scatter", layout, x, dim, np.argsort(x, dim), data.draw(arrays(x.shape, [x.dtype]))
    )
    check_in_place("scatter", layout, x, dim, np.zeros(x.shape, np.int64), value=7)


@given(st.data(), arrays(shapes(), COMMON), flags, flags)
def test_searches(data, x, right, out_int32):
    row = data.draw(arrays(st.tuples(st.integers(0, 40)), [x.dtype]))
    check("isin", x, row, invert=right)
    check("isin", 3, x)
    row = np.nan_to_num(row)  # PyTorch is wrong where a boundary is NaN
    check("bucketize", x, np.sort(row), right=right, out_int32=out_int32)
    check("searchsorted", row, x, side="right" if right else "left", sorter=np.argsort(row))
    check("searchsorted", np.sort(row), 3, right=right)


@given(st.data(), arrays(shapes(1), COMMON), layouts)
def test_sums_and_repeats(data, x, layout):
    dim = data.draw(dims(x))
    check_in_place("cumsum", layout, x, dim)
    counts = data.draw(indices(x.shape[dim], 0, 4))
    check("repeat_interleave", x, counts, dim)
    check("repeat_interleave", x, 3, output_size=3 * x.size)
    check("repeat_interleave", counts)
    check("one_hot", counts.astype(np.int64), 5, source=torch.nn.functional)


@pytest.mark.filterwarnings("ignore:index_reduce")
@given(st.data(), arrays(shapes(1, 1), ["int64", "float32"]), layouts, flags)
def test_accumulation(data, x, layout, include_self):
    dim, reduce = data.draw(dims(x)), data.draw(st.sampled_from(["prod", "mean", "amax", "amin"]))
    scattered = (
        dim,
        data.draw(indices(x.shape, 0, x.shape[dim])),
        data.draw(arrays(x.shape, [x.dtype])),
    )
    check_in_place("scatter_add", layout, x, *scattered)
    check_in_place("scatter_reduce", layout, x, *scattered, reduce, include_self=include_self)
    index = data.draw(indices(st.integers(0, 4), 0, x.shape[dim]))
    sliced = dim, index, data.draw(arrays(x.take(index, dim).shape, [x.dtype]))
    check_in_place("index_add", layout, x, *sliced, alpha=2)
    check_in_place("index_reduce", layout, x, *sliced, reduce, include_self=include_self)
    check_in_place("index_put", layout, x, [np.zeros(2, np.int64)], x[:1].copy(), accumulate=True)


def test_a_list_of_arrays_is_several_indices():
    check("index_put", np.zeros((3, 3)), [np.array([1]), np.array([2])], np.ones(1))


@given(st.data(), st.sampled_from(["cat", "stack"]), shapes(1))
def test_joins(data, name, shape):
    parts = data.draw(st.lists(arrays(shape), min_size=1, max_size=3))
    check(name, parts, data.draw(dims(parts[0])))


def test_a_join_of_thousands():
    parts = tuple(np.arange(6000).reshape(3000, 2))
    assert_same(opsift.stack(parts, dim=1), np.stack(parts, 1))


@given(arrays(shapes(), ALL), layouts)
def test_copies(x, layout):
    assert_same(opsift.clone(x), x)
    assert_same(opsift.contiguous(x), x)
    assert opsift.contiguous(x).flags.c_contiguous
    assert_same(opsift.to(x, np.complex128), x.astype(np.complex128))
    target = layout(x)
    assert_same(opsift.fill_(target, 1), np.ones_like(x))
    assert_same(opsift.copy_(target, x), x)


@pytest.mark.parametrize("dtype", ["int16", "<i2", np.int16, np.dtype("int16"), torch.int16])
def test_the_spellings_of_a_dtype(dtype):
    assert_same(opsift.to(np.array([1.9, -1e9]), dtype), np.array([1, -32768], np.int16))


@pytest.mark.parametrize("spelling", ["channels_last", torch.channels_last])
def test_the_spellings_of_a_memory_format(spelling):
    x = np.zeros((2, 3, 4, 5), np.uint8)
    assert opsift.clone(x, memory_format=spelling).strides == (60, 1, 15, 3)


@given(st.data(), arrays(shapes(2, 1)), flags, flags)
def test_packing(data, x, batch_first, enforce_sorted):
    time, batch = x.shape[1::-1] if batch_first else x.shape[:2]
    lengths = data.draw(st.lists(st.integers(1, time), min_size=batch, max_size=batch))
    if enforce_sorted:
        lengths.sort(reverse=True)
    packed = check("pack_padded_sequence", x, lengths, batch_first, enforce_sorted, source=rnn)
    narrow = np.array(lengths, np.int32)
    assert_same(opsift.pack_padded_sequence(x, narrow, batch_first, enforce_sorted), packed)
    options = batch_first, 7, data.draw(st.sampled_from([None, time + 2]))
    expected = rnn.pad_packed_sequence(rnn.PackedSequence(*map(tensors, packed)), *options)
    assert_same(opsift.pad_packed_sequence(packed, *options), expected)


@given(
    st.lists(arrays(st.tuples(st.integers(0, 4), st.just(2)), ["int16"]), min_size=1, max_size=4),
    flags,
    flags,
)
def test_pad_sequence(sequences, batch_first, pads_left):
    check("pad_sequence", sequences, source=rnn)
    side = "left" if pads_left else "right"
    check("pad_sequence", sequences, batch_first, -3, padding_side=side, source=rnn)


def _blocks(x, dim, block):
    """`x` with `dim` padded and split into (blocks, block)."""
    x = np.pad(x, [(0, -size % block if d == dim else 0) for d, size in enumerate(x.shape)])
    return x.reshape(*x.shape[:dim], x.shape[dim] // block, block, *x.shape[dim + 1 :])


def _stored(x, name):
    if name == "NC1HWC0":
        return _blocks(x, 1, 16).transpose(0, 1, 3, 4, 2)
    if name == "FRACTAL_NZ":
        return np.moveaxis(_blocks(_blocks(x, 3, 32 if x.itemsize == 1 else 16), 2, 16), 4, 2)
    return x.transpose(0, 2, 3, 1) if name == "NHWC" else x


formats = st.sampled_from(["ND", "NCHW", "NHWC", "NC1HWC0", "FRACTAL_NZ"])
sides = st.sampled_from([0, 1, 3, 16, 17, 33])


@given(arrays(st.tuples(st.integers(1, 2), sides, sides, sides), ALL), formats, formats, layouts)
def test_format_cast(x, source, target, layout):
    assert_same(opsift.format_cast(x, source), _stored(x, source))
    shape = _stored(x, target).shape if target == "NHWC" else x.shape
    out = layout(np.ones_like(_stored(x, target)))
    opsift.format_cast(layout(_stored(x, source)), target, source, shape, out=out)
    assert_same(out, _stored(x, target))
