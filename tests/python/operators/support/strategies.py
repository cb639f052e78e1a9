"""Hypothesis strategies. Elements come from a pattern and a seed, which keeps examples cheap."""

import math

import torch
from hypothesis import strategies as st

from .tensors import COMMON, PATTERNS, lay_out, make

_SIZES = st.sampled_from([2, 3, 1, 4, 5, 2, 3, 1, 7, 0])
_LONG_SIZES = st.integers(8, 300)


@st.composite
def shapes(draw, min_dims=0, max_dims=4, min_size=0):
    """Small sizes, and often one that fills several vectors."""
    ndim = draw(st.integers(min_dims, max_dims))
    shape = [max(draw(_SIZES), min_size) for _ in range(ndim)]
    if shape and math.prod(shape) <= 64 and draw(st.booleans()):
        shape[draw(st.integers(0, ndim - 1))] = draw(_LONG_SIZES)
    return tuple(shape)


def dims(ndim):
    return st.integers(-max(ndim, 1), max(ndim, 1) - 1)


@st.composite
def broadcastable_to(draw, shape):
    if draw(st.booleans()):
        return shape
    kept = shape[draw(st.integers(0, len(shape))) :]
    return tuple(1 if draw(st.booleans()) else size for size in kept)


@st.composite
def layouts_of(draw, tensor):
    """The same elements: contiguous, permuted, channels-last, or with gaps."""
    kind = draw(st.sampled_from(["contiguous", "permuted", "channels last", "gaps"]))
    dimensions = list(range(tensor.ndim))
    if kind == "contiguous":
        return tensor
    if kind == "channels last":
        return lay_out(tensor, dimensions[:1] + dimensions[2:] + dimensions[1:2])
    order = draw(st.permutations(dimensions))
    if kind == "permuted":
        return lay_out(tensor, order)
    small = st.integers(0, 2)
    return lay_out(tensor, order, 1 + draw(small), draw(small), draw(small))


@st.composite
def tensors(draw, shape=None, dtypes=COMMON, patterns=PATTERNS, writable=False):
    """Unless `writable`, a dimension may be expanded."""
    shape = draw(shapes()) if shape is None else shape
    dtype = draw(st.sampled_from(dtypes))
    stored = list(shape)
    if shape and not writable and draw(st.integers(0, 5)) == 5:
        stored[draw(dims(len(shape)))] = 1
    values = make(stored, dtype, draw(st.sampled_from(patterns)), draw(st.integers(0, 999)))
    return draw(layouts_of(values)).expand(shape)


def differentiable(shape=None, dtypes=(torch.float32, torch.float64, torch.bfloat16)):
    leaves = tensors(shape, dtypes, ["small", "sparse"], writable=True)
    return leaves.map(lambda tensor: tensor.detach().requires_grad_())


def outs(shape, dtype):
    """An out= that fits, is empty, or is to be resized with a warning."""
    choices = st.sampled_from([tuple(shape), tuple(shape), (0,), (2, 3)])
    return choices.flatmap(lambda chosen: tensors(chosen, [dtype], ["small"], writable=True))


# Before 2.14, PyTorch refused 127.99 as an int8 but took 2.0**63 as an int64. opsift has one rule.
HAS_OLD_RANGE_CHECK = torch.__version__ < "2.14"
_JUST_ABOVE_AN_INTEGER_RANGE = [] if HAS_OLD_RANGE_CHECK else [127.99, 2.0**63]

# At and beyond the edges of each dtype's range.
numbers = st.one_of(
    st.sampled_from([0, 1, -1, True, False, 0.5, -0.0, -1.9, 1 + 0j, 2.5 - 1j]),
    st.sampled_from([127, 128, -128, -129, 255, 256, -255, -256, 2**31, 2**53 + 1, -(2**63)]),
    st.sampled_from([math.inf, math.nan, 3.4e38, 1e39, 65504.0, 65505.0]),
    st.sampled_from([126.99, -128.5, *_JUST_ABOVE_AN_INTEGER_RANGE]),
)


def masks(shape):
    """Sparse, dense and constant ones, with true bytes above 1."""
    return tensors(shape, [torch.bool], ["sparse", "small", "ties", "constant"])


@st.composite
def indices(draw, shape, size, negatives=False, dtypes=(torch.int64, torch.int32)):
    """Entries for a dimension of `size`, with repeats. If it is 0, they are all out of bounds."""
    generator = torch.Generator().manual_seed(draw(st.integers(0, 999)))
    entries = torch.randint(-size if negatives else 0, max(size, 1), shape, generator=generator)
    return draw(layouts_of(entries.to(draw(st.sampled_from(dtypes)))))


@st.composite
def spoiled(draw, index, size):
    """`index`, which has elements, with one that is out of bounds."""
    entries = index.contiguous().clone()
    bad = draw(st.sampled_from([size, -size - 1, 2**31 - 1, -(2**31)]))
    entries.view(-1)[draw(st.integers(0, index.numel() - 1))] = bad
    return entries, bad
