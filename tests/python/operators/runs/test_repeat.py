"""repeat_interleave and one_hot."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import one_hot

from ..support import strategies as some
from ..support.compare import check, check_derivatives, check_refused
from ..support.tensors import EVERY_DTYPE, is_bitwise, make

FAMILY = "repeat_interleave"
T = torch.tensor


@given(some.tensors(), st.data())
def test_repeat_interleave(tensor, data):
    dim = data.draw(st.none() | some.dims(tensor.ndim))
    size = tensor.numel() if dim is None or tensor.ndim == 0 else tensor.shape[dim]
    counts = data.draw(some.indices(data.draw(st.sampled_from([(size,), (size,), (1,), ()])), 5))
    for repeats in (counts, data.draw(st.integers(0, 4))):
        check(FAMILY, torch.repeat_interleave, tensor, repeats, dim, exact=is_bitwise(tensor))
    check(FAMILY, torch.repeat_interleave, counts, output_size=int(counts.sum()))


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    tensor = make((3, 2), dtype)
    for repeats in (T([2, 0, 1]), 2):
        check(FAMILY, torch.repeat_interleave, tensor, repeats, 0, exact=is_bitwise(tensor))


def test_derivatives():
    leaf = make((3, 4), torch.float64).requires_grad_()
    check_derivatives(FAMILY, torch.repeat_interleave, leaf, T([2, 0, 1]), 0)
    check_derivatives("clone", torch.repeat_interleave, leaf, 2, 1)


def test_large(threads):
    counts = make((100_003,), torch.int64) % 7
    check(FAMILY, torch.repeat_interleave, counts)
    check(FAMILY, torch.repeat_interleave, make((2, len(counts))), counts, 1)
    check("one_hot", one_hot, counts)


@pytest.mark.parametrize(
    ("repeats", "size"),
    [
        (T([1, -1]), None),
        (T([1, 2]), 4),
        (T([1, 2, 3]), None),
        (T([[1, 2]]), None),
        (-1, None),
        (2, -1),
        (T([1.0, 2]), None),
        (2**50, None),
    ],
    ids=str,
)
def test_bad_repeats(repeats, size):
    error = check(FAMILY, torch.repeat_interleave, T([5, 6]), repeats, output_size=size)
    assert isinstance(error, RuntimeError)


def test_counts_on_which_stock_writes_outside_its_result():
    check_refused(RuntimeError, torch.repeat_interleave, T([2**62] * 4), match="too large")
    check_refused(
        RuntimeError,
        lambda counts: torch.repeat_interleave(counts, output_size=1),
        T([10**6 + 1, -(10**6)]),
        match="negative",
    )


@given(some.shapes(), st.sampled_from([-1, 9, 70]), st.data())
def test_one_hot(shape, classes, data):
    check("one_hot", one_hot, data.draw(some.indices(shape, 9, dtypes=[torch.int64])), classes)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (T([-1]), 3),
        (T([3]), 3),
        (T([1]), -2),
        (T([1]).int(), 3),
        (T([2**62]), -1),
        (T([2**50]), -1),
    ],
    ids=str,
)
def test_bad_labels(labels, classes):
    assert isinstance(check("one_hot", one_hot, labels, classes), RuntimeError)
