"""Arguments that the library takes only as copies: other dtypes, and inputs inside the target."""

import numpy as np
import pytest
import torch

import opsift

from .support import assert_same

X = np.arange(600.0).reshape(200, 3)
POSITIONS = np.array([127, 0, 5])

INDEXING = {
    "index": lambda i: opsift.index(X, (i, slice(1, None))),
    "index_put": lambda i: opsift.index_put(X, i, -1),
    "index_put_": lambda i: opsift.index_put_(X.copy(), i, -1),
    "index_select": lambda i: opsift.index_select(X, 0, i),
    "index_fill": lambda i: opsift.index_fill(X, 0, i, -1),
    "index_fill_": lambda i: opsift.index_fill_(X.copy(), 0, i, -1),
    "index_copy": lambda i: opsift.index_copy(X, 0, i, -X[:3]),
    "index_copy_": lambda i: opsift.index_copy_(X.copy(), 0, i, -X[:3]),
    "take": lambda i: opsift.take(X, i),
    "take, 0-d": lambda i: opsift.take(X, i[0]),
    "gather": lambda i: opsift.gather(X, 0, np.broadcast_to(i, (4, 3))),
    "scatter": lambda i: opsift.scatter(X, 0, i[None], -1),
    "scatter_": lambda i: opsift.scatter_(X.copy(), 0, i[None], -1),
    "scatter_add": lambda i: opsift.scatter_add(X, 0, i[None], 1),
    "scatter_reduce": lambda i: opsift.scatter_reduce(X, 0, i[None], 1, "amin"),
    "index_add": lambda i: opsift.index_add(X, 0, i, X[:3]),
    "index_reduce": lambda i: opsift.index_reduce(X, 0, i, X[:3], "amin"),
    "lengths": lambda i: opsift.pack_padded_sequence(X, i // 2 + 1, enforce_sorted=False),
    "batch sizes": lambda i: opsift.pad_packed_sequence(
        (X, np.array([3, 1], i.dtype), None, np.array([2, 0, 1], i.dtype))
    ),
}


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "uint8", "uint16", "uint32", "uint64"])
@pytest.mark.parametrize("call", INDEXING.values(), ids=INDEXING)
def test_indices_of_any_integer_dtype(call, dtype):
    assert_same(call(POSITIONS.astype(dtype)), call(POSITIONS))


def test_the_sign_of_a_narrow_index_is_that_of_its_dtype():
    assert opsift.take(X, np.array([-1], np.int8)).tolist() == [599]
    assert opsift.take(X, np.array([255], np.uint8)).tolist() == [255]
    assert opsift.take(X, torch.tensor([255], dtype=torch.uint8)).tolist() == [255]


@pytest.mark.parametrize("quantile", [opsift.quantile, opsift.nanquantile])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_q_of_any_real_dtype(quantile, dtype):
    x = np.array([1, 2, 4], dtype)
    for q_dtype in ["float16", "float32", "float64"]:
        assert_same(quantile(x, np.linspace(0, 1, 3, dtype=q_dtype)), x)
        assert_same(quantile(x, np.array(0.5, q_dtype)), x[1])
    assert_same(quantile(x, np.array([0, 1], np.uint8)), x[::2])
    with pytest.raises(ValueError, match="within"):
        quantile(x, np.array([2]))


BACKWARDS = np.array([3, 2, 1, 0])
EVERY = np.ones(4, bool)

# Each writes to the vector `t`, and reads the vector `s`.
WRITES = {
    "index_put_ values": lambda t, s: opsift.index_put_(t, BACKWARDS, s),
    "index_put_ slice": lambda t, s: opsift.index_put_(t, np.s_[::-1], s),
    "index_put_ broadcast": lambda t, s: opsift.index_put_(t, EVERY, np.broadcast_to(s[1:2], 4)),
    "index_put_ index": lambda t, s: opsift.index_put_(t, s, BACKWARDS),
    "scatter_": lambda t, s: opsift.scatter_(t, 0, s, s),
    "index_fill_": lambda t, s: opsift.index_fill_(t, 0, s, 3),
    "index_copy_": lambda t, s: opsift.index_copy_(t, 0, s, s),
    "scatter_add_": lambda t, s: opsift.scatter_add_(t, 0, s, s),
    "scatter_reduce_": lambda t, s: opsift.scatter_reduce_(t, 0, s, s, "mean"),
    "index_add_": lambda t, s: opsift.index_add_(t, 0, s, s),
    "index_reduce_": lambda t, s: opsift.index_reduce_(t, 0, s, s, "amax"),
    "masked_scatter_": lambda t, s: opsift.masked_scatter_(t, EVERY, s),
    "masked_fill_": lambda t, s: opsift.masked_fill_(t, s.view(bool)[::8], 0),
    "copy_": lambda t, s: opsift.copy_(t, s[::-1]),
    "where": lambda t, s: opsift.where(EVERY, s[::-1], 0, out=t),
    "cat": lambda t, s: opsift.cat([s[2:], s[:2]], out=t),
    "take": lambda t, s: opsift.take(s, s, out=t),
    "sort": lambda t, s: opsift.sort(s, out=(np.empty(4, np.int64), t)),
}


@pytest.mark.parametrize("shift", [0, 1])
@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_an_input_inside_the_target_is_read_first(write, shift):
    memory = np.array([2, 1, 3, 0, 1])
    expected = memory.copy()
    write(expected[shift:][:4], expected[:4].copy())
    write(memory[shift:][:4], memory[:4])
    assert_same(memory, expected)


def test_a_column_may_be_permuted_in_place():
    x = np.arange(8).reshape(4, 2)
    opsift.index_put_(x[:, 0], [3, 2, 1, 0], x[:, 0])
    assert x.T.tolist() == [[6, 4, 2, 0], [1, 3, 5, 7]]
