"""opsift.Array as a Python value."""

import copy
import operator
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch

import opsift

from .support import ALL, assert_same

REAL = [name for name in [*ALL, "bfloat16"] if "complex" not in name]
FLOAT8 = ["e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu"]
EVERY = [*ALL, "bfloat16", "complex32", *[f"float8_{name}" for name in FLOAT8]]


def array(values, dtype="float32"):
    return opsift.clone(torch.tensor(values).to(getattr(torch, dtype)))


def test_a_count_of_zero_is_false():
    count = opsift.count_nonzero(torch.zeros(3))
    assert not count
    assert count == 0


@pytest.mark.parametrize("dtype", REAL)
@pytest.mark.parametrize("value", [0, 1, [[1]]], ids=str)
def test_one_element_is_a_number(dtype, value):
    x, number = array(value, dtype), np.array(value).item()
    assert (bool(x), int(x), float(x), complex(x), x.item()) == (number,) * 5
    assert x.tolist() == value


def test_numbers_are_exact():
    assert int(array(2**53 + 1, "int64")) == 2**53 + 1
    assert complex(array(1 - 2j, "complex64")) == 1 - 2j


def test_an_integer_is_an_index():
    assert "abc"[array(2, "int8")] == "c"
    assert opsift.topk(np.arange(5), array(2, "int64")).values.tolist() == [4, 3]
    assert np.arange(5)[array([4, 1], "int64")].tolist() == [4, 1]
    with pytest.raises(TypeError):
        operator.index(array(2))


@pytest.mark.parametrize("convert", [bool, int, float, operator.methodcaller("item")])
def test_several_elements_are_no_number(convert):
    with pytest.raises(ValueError, match=r"ambiguous|size 1"):
        convert(array([1, 2]))


@pytest.mark.parametrize("name", ["eq", "ne", "lt", "le", "gt", "ge"])
@pytest.mark.parametrize("dtype", ["int8", "bfloat16", "float64"])
def test_comparisons_go_by_element(name, dtype):
    compare, x = getattr(operator, name), array([1, 2, 3], dtype)
    expected = compare(np.array([1, 2, 3]), 2)
    twos = torch.full([3], 2, dtype=torch.bfloat16)
    for other in [2, 2.0, np.int8(2), [2, 2, 2], np.full(3, 2), twos, array(2, dtype)]:
        assert_same(compare(x, other), expected)
    assert_same(compare(2, x), compare(2, np.array([1, 2, 3])))


def test_it_is_still_a_key_and_unlike_other_things():
    x, twin = array([1, 2]), array([1, 2])
    assert {x: "x", twin: "twin"}[x] == "x"
    assert x not in (None, "text")


def test_bfloat16_needs_no_ml_dtypes():
    script = """
import pickle, sys
sys.modules["ml_dtypes"] = None
import numpy, opsift
class Producer:
    __dlpack__ = numpy.array([1.5]).__dlpack__
x = pickle.loads(pickle.dumps(opsift.to(Producer(), "bfloat16")))
assert x.dtype == "bfloat16" and x and x == 1.5 and float(x) == 1.5
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def bytes_of(x):
    return torch.from_dlpack(x).contiguous().flatten().view(torch.uint8).tolist()


@pytest.mark.filterwarnings("ignore:ComplexHalf")
@pytest.mark.parametrize("dtype", EVERY)
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3)], ids=str)
def test_copies_and_pickles_are_equal_and_separate(dtype, shape):
    tensor = torch.arange(1.0, 7)[: np.prod(shape, dtype=int)].view(shape)
    x = opsift.clone(tensor.to(getattr(torch, dtype)).t())
    pickles = [pickle.loads(pickle.dumps(x, protocol)) for protocol in (0, 5)]
    copies, before = [copy.copy(x), copy.deepcopy(x), *pickles], bytes_of(x)
    opsift.copy_(x, torch.zeros(x.shape, dtype=getattr(torch, dtype)))
    for each in copies:
        assert (type(each), each.dtype, each.shape) == (opsift.Array, dtype, x.shape)
        assert bytes_of(each) == before


def test_a_named_tuple_of_them_can_be_pickled():
    result = pickle.loads(pickle.dumps(opsift.topk(torch.tensor([1.0, 3, 2]), 2)))
    assert (result.values.tolist(), result.indices.tolist()) == ([3, 2], [1, 2])


@pytest.mark.parametrize(
    "state",
    [
        ("int8", (3,), b"12"),
        ("int9", (0,), b""),
        ("int8", (-1, -1), b"1"),
        ("int8", (2**62, 4), b""),
    ],
    ids=str,
)
def test_a_damaged_pickle_is_refused(state):
    rebuild, _ = array(1).__reduce__()
    with pytest.raises(ValueError, match="no array of"):
        rebuild(*state)
