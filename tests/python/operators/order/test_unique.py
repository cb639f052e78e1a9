import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import opsift

from ..support import strategies as some
from ..support.compare import check, check_raises
from ..support.ordering import along_a_dim, clear_zero_signs, large_inputs
from ..support.tensors import EVERY_DTYPE, NAN, REAL, WIDE_UNSIGNED, bits, bool_bytes, make

NAMES = ["unique", "unique_consecutive"]
DTYPES = [*REAL, torch.bool]
EVERYTHING = {"return_inverse": True, "return_counts": True}
OPTIONS = st.fixed_dictionaries(dict.fromkeys(EVERYTHING, st.booleans()))


def stable_unique(tensor, **options):
    """The stock result, with NaNs, which it lists last in any order, put in their input order."""
    result = torch.unique(tensor, **options)
    if options.get("return_inverse") and tensor.is_floating_point():
        inverse, nans = result[1], tensor.isnan()
        inverse[nans] = inverse[nans].sort().values
    return result


def check_unique(name, tensor, **options):
    is_flat = options.get("dim") is None
    reference = stable_unique if name == "unique" and is_flat else None
    # Stock missorts slices that have a NaN.
    clear_zero_signs(tensor, and_nans=name == "unique" and not is_flat)
    return check(name, getattr(torch, name), tensor, reference=reference, exact=False, **options)


@given(st.sampled_from(NAMES), some.tensors(dtypes=DTYPES), OPTIONS)
def test_elements(name, tensor, options):
    check_unique(name, tensor, **options)


# Stock takes some microseconds for each element of a slice that it compares.
SMALL_SHAPES = some.shapes().filter(lambda shape: math.prod(shape) <= 300)


@given(
    st.sampled_from(NAMES),
    along_a_dim(SMALL_SHAPES.flatmap(lambda shape: some.tensors(shape, DTYPES))),
    OPTIONS,
)
def test_slices(name, arguments, options):
    tensor, dim = arguments
    check_unique(name, tensor, dim=dim, **options)


@pytest.mark.parametrize("wants_inverse", [False, True])
@pytest.mark.parametrize("wants_counts", [False, True])
def test_outputs_that_were_not_asked_for(wants_inverse, wants_counts):
    aten, wanted = torch.ops.aten, (wants_inverse, wants_counts)
    for tensor in (make((9,), torch.int8, "ties"), make((9, 2), torch.int8, "ties")):
        check("unique", aten._unique2, tensor, False, *wanted)
        check("unique", aten.unique_dim, tensor, 0, False, *wanted)
        for dim in (None, 0, -1):
            check("unique_consecutive", aten.unique_consecutive, tensor, *wanted, dim)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    for name in NAMES:
        for dim in (None, 0):
            result = check_unique(name, make((50, 2), dtype, "ties"), dim=dim, **EVERYTHING)
            assert isinstance(result, Exception) == (dtype not in DTYPES + WIDE_UNSIGNED)


@pytest.mark.parametrize(("shape", "dim"), [((40_001,), None), ((300, 70), 0)], ids=str)
def test_large(threads, shape, dim):
    for _, tensor in large_inputs(shape, REAL):
        for name in NAMES:
            check_unique(name, tensor, dim=dim, **EVERYTHING)


def served(function, *args, **kwargs):
    """Our results alone, where stock's are wrong or unspecified."""
    with opsift.enable(strict=True):
        return function(*args, **kwargs, **EVERYTHING)


def test_each_nan_counts_once():
    values, _, counts = check_unique("unique", torch.tensor([4, NAN, 4, NAN]), **EVERYTHING)
    assert (values.isnan().tolist(), counts.tolist()) == ([False, True, True], [2, 1, 1])


def test_consecutive_nans_do_not_merge():
    assert len(check_unique("unique_consecutive", torch.tensor([NAN, NAN, 1, 1]))) == 3


def test_nan_does_not_make_slices_repeat():
    values, inverse, counts = served(torch.unique, torch.tensor([3, NAN, 1, 3]), dim=0)
    assert (values[:2].tolist(), values[2:].isnan().tolist()) == ([1, 3], [True])
    assert (inverse.tolist(), counts.tolist()) == ([1, 2, 0, 1], [1, 2, 1])


@pytest.mark.parametrize("function", [torch.unique, torch.unique_consecutive])
@pytest.mark.parametrize("dim", [None, 0])
def test_the_first_zero_stands_for_both(function, dim):
    row = torch.tensor([1, -0.0, 0.0, 0.0])
    values, inverse, counts = served(function, row, dim=dim)
    assert (bits(values)[inverse[1]], counts[inverse[1]]) == (bits(row)[1], 3)


def test_bool_bytes_above_one_merge():
    values, _, counts = check_unique("unique", bool_bytes(9, 0, 4, 1), **EVERYTHING)
    assert (values.tolist(), counts.tolist()) == ([False, True], [1, 3])


def test_is_sorted_even_if_not_asked():
    assert check_unique("unique", torch.tensor([3, 1, 2, 1]), sorted=False).tolist() == [1, 2, 3]


def test_has_no_derivative():
    for name in NAMES:
        tensor = make((9,)).requires_grad_()
        check_raises(
            NotImplementedError,
            name,
            lambda leaf, name=name: getattr(torch, name)(leaf).sum().backward(),
            tensor,
        )


@pytest.mark.parametrize(
    ("error", "shape", "dim"),
    [(IndexError, (3,), 1), (IndexError, (), -1), (RuntimeError, (0, 3), 1)],
)
def test_bad_dim(error, shape, dim):
    for name in NAMES:
        check_raises(error, name, getattr(torch, name), make(shape), dim=dim)
