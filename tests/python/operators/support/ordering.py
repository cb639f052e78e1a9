"""What the tests of the ordering operators share."""

import torch
from hypothesis import strategies as st

from . import strategies as some
from .compare import assert_same_values
from .tensors import FLOATS, PATTERNS, bits, make


@st.composite
def along_a_dim(draw, tensors):
    tensor = draw(tensors)
    return tensor, draw(some.dims(tensor.ndim))


def size_along(tensor, dim):
    return tensor.shape[dim] if tensor.ndim else 1


def take_along(tensor, dim, indices):
    """As `gather`, for any dtype, and keeping every bit."""
    return bits(torch.atleast_1d(tensor)).gather(dim, indices).view(tensor.dtype)


def assert_tied(actual, expected):
    """The same values, but for the sign of a zero and the payload of a NaN."""
    if actual.is_floating_point():
        actual, expected = actual.detach() + 0, expected.detach() + 0
    assert_same_values(actual, expected, exact=False)


def overwrite(result, values, indices):
    """Through .data, so that the backward pass sees the new indices and no version changes."""
    result.indices.data.copy_(indices.reshape(result.indices.shape))
    bits(result.values.data).copy_(bits(values).reshape(result.values.shape))
    return result


def clear_zero_signs(tensor, and_nans=False):
    """In place, for operators in which stock's choice between the two zeros is not specified."""
    if tensor.dtype in FLOATS:
        stored = torch.empty(0, dtype=tensor.dtype).set_(tensor.untyped_storage())
        stored.masked_fill_((stored == 0) | (stored.isnan() & and_nans), 0)
    return tensor


def large_inputs(shape, dtypes):
    """A third of the patterns: each of the usual thread counts gets another third."""
    turn = {1: 0, 2: 1}.get(torch.get_num_threads(), 2)
    for seed in range(turn, len(PATTERNS), 3):
        yield seed, make(shape, dtypes[(seed + shape[0]) % len(dtypes)], PATTERNS[seed], seed)


def mended(quantile):
    """Stock's `quantile` or `nanquantile`, but right where the gap to interpolate is not finite."""

    def reference(tensor, q, *args, interpolation="linear", **options):
        result = quantile(tensor, q, *args, interpolation=interpolation, **options)
        options.pop("out", None)
        lower, higher = (
            quantile(tensor, q, *args, interpolation=side, **options)
            for side in ("lower", "higher")
        )
        if interpolation not in ("linear", "midpoint"):
            return result
        halved = quantile(tensor / 2, q, *args, interpolation=interpolation, **options)
        right = (2 * halved).where(lower.isfinite() & higher.isfinite(), lower + higher)
        result.detach().copy_(result.where((higher - lower).isfinite(), right))
        return result

    return reference
