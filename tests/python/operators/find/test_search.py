"""searchsorted, bucketize and isin."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import opsift

from ..support import strategies as some
from ..support.compare import check, check_raises, counted
from ..support.tensors import EVERY_DTYPE, INF, NAN, REAL, make

flags = st.booleans()
T = torch.tensor


@st.composite
def searches(draw):
    """Rows with no NaN, in any order, and values for them."""
    values = draw(some.tensors(dtypes=REAL))
    rows = values.shape[:-1] if draw(flags) else ()
    shape = (*rows, draw(st.integers(0, 300 if not rows else 20)))
    return draw(some.tensors(shape, [values.dtype])).nan_to_num(0, INF, -INF), values


@given(searches(), flags, flags, st.data())
def test_searchsorted(search, right, out_int32, data):
    unsorted, values = search
    ordered, sorter = (data.draw(some.layouts_of(each)) for each in unsorted.sort())
    options = {"out_int32": out_int32, "side": "right" if right else "left"}
    places = check("searchsorted", torch.searchsorted, ordered, values, **options)
    check("searchsorted", torch.searchsorted, unsorted, values, sorter=sorter, **options)
    check("searchsorted", torch.searchsorted, unsorted, values, right=right)
    out = data.draw(some.outs(places.shape, places.dtype))
    check("searchsorted", torch.searchsorted, ordered, values, out=out, **options)
    check("bucketize", torch.bucketize, values, ordered, right=right, out_int32=out_int32, out=out)
    check("bucketize", torch.bucketize, values, ordered, right=right)


def isin_of_any_layout(elements, tests, **options):
    """Stock refuses a few test elements that it cannot view as a vector."""
    return torch.isin(elements, tests.contiguous(), **options)


@given(some.tensors(dtypes=REAL), flags, st.data())
def test_isin(elements, invert, data):
    tests = data.draw(some.tensors(dtypes=[elements.dtype]))
    check("isin", torch.isin, elements, tests, invert=invert, reference=isin_of_any_layout)
    out = data.draw(some.outs(elements.shape, torch.bool))
    check("isin", torch.isin, elements, elements.flatten()[::2], invert=invert, out=out)


@pytest.mark.parametrize("number", [3, 2.5, 0.1, True, NAN, -INF, 1j])
@pytest.mark.parametrize("dtype", REAL, ids=str)
def test_a_number(dtype, number):
    row = T([0, 0.1, 1, 2.5, 3, 3]).to(dtype)
    place, truth = T(0), torch.empty(0, dtype=torch.bool)
    check("searchsorted", torch.searchsorted, row, number, right=True)
    check("searchsorted", torch.searchsorted, row, number, out=place)
    check("bucketize", torch.bucketize, number, row)
    for operands in [(row, number), (number, row)]:
        check("isin", torch.isin, *operands)
        check("isin", torch.isin, *operands, invert=True, out=truth)


@pytest.mark.filterwarnings("ignore:ComplexHalf support")
@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
@pytest.mark.parametrize("family", ["searchsorted", "bucketize", "isin"])
def test_every_dtype(family, dtype):
    small = torch.arange(1.0, 9).to(dtype)
    for other in [small, T([1.5, 2.0]), T([2, 7], dtype=torch.int32)]:
        check(family, getattr(torch, family), small, other)


@pytest.mark.parametrize("dtype", [torch.int64, torch.float32, torch.bfloat16], ids=str)
def test_large(threads, dtype):
    values = make((100_003,), dtype, "bits")
    boundaries = values[::3].nan_to_num().sort().values
    check("bucketize", torch.bucketize, values, boundaries)
    check("isin", torch.isin, values, boundaries)


@pytest.mark.parametrize(
    ("function", "arguments", "expected"),
    [
        (torch.searchsorted, (T([2, 4, NAN, NAN]), T([3, 5, INF])), [1, 2, 2]),
        (torch.searchsorted, (T([1, 44, 200], dtype=torch.uint8), 300), 3),
        (torch.bucketize, (T([2049], dtype=torch.int32), T([2048.0]).half()), [1]),
        (torch.isin, (T([44], dtype=torch.uint8), 300), [False]),
        (torch.isin, (T([2049, 2048]), T([2048.0]).half()), [False, True]),
    ],
)
def test_where_stock_is_wrong(function, arguments, expected):
    assert function(*arguments).tolist() != expected
    mismatches = counted("mismatches")
    with opsift.enable(strict=True, compare=True):
        assert function(*arguments).tolist() == expected
    assert counted("mismatches") == mismatches


def test_nan_is_past_every_boundary_and_in_nothing():
    assert check("bucketize", torch.bucketize, T([NAN, 1]), T([0, 1, 2])).tolist() == [3, 1]
    assert check("isin", torch.isin, T([NAN, -0.0]), T([NAN, 0])).tolist() == [False, True]


@pytest.mark.parametrize(
    "options",
    [
        {"side": "middle"},
        {"side": "left", "right": True},
        {"sorter": T([0, 1, 3])},
        {"sorter": T([0, 1, -1])},
        {"sorter": T([0, 1])},
        {"sorter": T([0, 1, 2], dtype=torch.int32)},
        {"out": T([0], dtype=torch.int32)},
    ],
    ids=str,
)
def test_bad_options(options):
    check_raises(RuntimeError, "searchsorted", torch.searchsorted, T([1, 2, 3]), T([2]), **options)
