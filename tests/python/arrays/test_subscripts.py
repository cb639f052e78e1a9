"""index, index_put and index_put_, held to NumPy's brackets."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import opsift

from .support import ALL, Producer, arrays, assert_same, indices, layouts, values

SHAPES = st.lists(st.integers(1, 4), max_size=4).map(tuple)


@st.composite
def index_along(draw, shape, length):
    """An item for the first dimensions of `shape`, and how many it covers."""
    size = shape[0]
    kind = draw(st.sampled_from(["slice", "colon", "integer", "array", "list", "mask"]))
    if kind in ("slice", "colon"):
        return draw(st.slices(size)) if kind == "slice" else slice(None), 1
    if kind == "integer":
        return draw(st.sampled_from([int, np.int8]))(draw(st.integers(-size, size - 1))), 1
    if kind == "mask":
        covered = shape[: draw(st.integers(1, 2))]
        places = np.reshape(draw(st.permutations(range(math.prod(covered)))), covered)
        return draw(layouts)(places < (length if length <= places.size else 1)), len(covered)
    own = draw(st.sampled_from([(length,), (), (2, 1)]))
    index = draw(indices(own, -size, size))
    return index.tolist() if kind == "list" else index, 1


@st.composite
def keys(draw, shape):
    length, items, has_ellipsis = draw(st.integers(0, 3)), [], False
    while draw(st.integers(0, 7)):
        kind = draw(st.integers(0, 7))
        if kind == 0:
            items.append(None)
        elif kind == 1 and not has_ellipsis:
            items.append(...)
            shape, has_ellipsis = shape[draw(st.integers(0, len(shape))) :], True
        elif shape:
            item, covered = draw(index_along(shape, length))
            items.append(item)
            shape = shape[covered:]
    return (*items, *[slice(None)] * (len(shape) * has_ellipsis))


def check_key(x, key, layout=np.copy):
    assert_same(opsift.index(x, key), x[key])
    # A repeated index gets the same value each time, so NumPy's order of stores does not matter.
    new = np.asarray(values(x.shape, x.dtype, seed=5)[key])
    for stored in (new, 1):
        expected, target = x.copy(), layout(x)
        expected[key] = stored
        assert_same(opsift.index_put(x, key, stored), expected)
        assert opsift.index_put_(target, key, stored) is target
        assert_same(target, expected)


@settings(max_examples=3 * settings().max_examples)
@given(st.data(), arrays(SHAPES, ALL), layouts)
def test_any_key(data, x, layout):
    check_key(x, data.draw(keys(x.shape)), layout)


X = np.arange(48.0).reshape(2, 3, 4, 2)
MASK, PAIR = np.array([True, False]), np.array([1, 0])
KEYS = [
    np.s_[MASK, 1],
    np.s_[PAIR, :, PAIR],
    np.s_[1, :, PAIR],  # an integer counts as an index, so the pair comes first
    np.s_[:, PAIR, PAIR, ..., PAIR],  # even an empty ellipsis separates two indices
    np.s_[:, PAIR, None, PAIR],
    np.s_[MASK, ..., ~MASK],
    np.s_[X[..., 0] > 9, 0],
    np.s_[::-1, 9:, PAIR],
    np.s_[:: 2**62, -(2**70) :],
    np.s_[:, True, PAIR],
    np.s_[..., np.False_],
    np.s_[[[0], [1]], range(3)],
    [True, False],
    [],
    1,
    None,
    (),
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_known_keys(key):
    check_key(X, key)
    assert_same(np.from_dlpack(opsift.index(Producer(X), key)), X[key])


def test_values_may_have_leading_dimensions_of_size_1():
    assert opsift.index_put(np.zeros(3), [0, 2], np.ones((1, 1, 2))).tolist() == [1, 0, 1]
