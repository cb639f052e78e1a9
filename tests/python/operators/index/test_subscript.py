"""x[key] and x[key] = values."""

import itertools
import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import opsift

from ..support import strategies as some
from ..support.compare import check, check_bad_index, check_derivatives, check_raises, on_one_thread
from ..support.tensors import EVERY_DTYPE, bool_bytes, is_bitwise, lay_out, make

GET, PUT = "index", "index_put"
get = torch.ops.aten.index
put_ = torch.ops.aten.index_put_
ALL = slice(None)

PAIR = torch.tensor([1, 0])
MASK = torch.tensor([True, False])


def read(tensor, key):
    return tensor[key]


def write(tensor, key, values):
    tensor[key] = values
    return tensor


@st.composite
def subscripts(draw, tensors=some.tensors, min_size=0, **options):
    """A tensor, and one mask or adjacent integer indices after a None for each whole dimension."""
    shape = draw(some.shapes(min_dims=1, min_size=min_size))
    dim = draw(st.integers(0, len(shape) - 1))
    covered = shape[dim : draw(st.integers(dim + 1, len(shape)))]
    if draw(st.booleans()):
        indices = [draw(some.masks(covered))]
    else:
        common = (0,) if 0 in covered else draw(some.shapes(max_dims=2, min_size=min_size))
        own_shapes = st.just(common) if 0 in common else some.broadcastable_to(common)
        indices = [draw(some.indices(draw(own_shapes), size, negatives=True)) for size in covered]
    return draw(tensors(shape, **options)), [None] * dim + indices


@st.composite
def mixed_subscripts(draw, tensors=some.tensors, **options):
    """Masks, integer indices and Nones in any order, over four dimensions at most."""
    shape = tuple(draw(st.lists(st.integers(1, 4), min_size=2, max_size=5)))
    length = draw(st.integers(0, 4))
    indices, dim, room = [], 0, 4
    while dim < len(shape) and room:
        kinds = ["integers", "mask"] + [":"] * (room < 4 or dim < len(shape) - 1)
        kind = draw(st.sampled_from(kinds))
        covered = shape[dim : dim + (draw(st.integers(1, min(room, 2))) if kind == "mask" else 1)]
        if kind == "mask":
            places = torch.tensor(draw(st.permutations(range(math.prod(covered)))))
            mask = places.view(covered) < (length if length <= len(places) else 1)
            indices.append(draw(some.layouts_of(mask)))
        elif kind == "integers":
            own = draw(st.sampled_from([(length,), (length,), (), (1,), (3, 1), (3, length)]))
            indices.append(draw(some.indices(own, *covered, negatives=True)))
        else:
            indices.append(None)
        dim += len(covered)
        room -= len(covered) * (kind != ":")
    return draw(tensors(shape, **options)), indices


def values_for(tensor, indices, tensors=some.tensors):
    shapes = some.broadcastable_to(tuple(get(tensor, indices).shape))
    return shapes.flatmap(lambda shape: tensors(shape, [tensor.dtype]))


def put_in_order(tensor, indices, values):
    """Stock walks the selection in memory order, which leaves open which repeat comes last."""
    places = get(torch.arange(tensor.numel()).view(tensor.shape), indices)
    flat = places.flatten()
    last = torch.zeros(tensor.numel(), dtype=torch.int64)
    last.scatter_reduce_(0, flat, torch.arange(len(flat)), "amax")
    return put_(tensor, indices, values.expand(places.shape).flatten()[last[places]])


@given(subscripts() | mixed_subscripts(), st.data())
def test_get(arguments, data):
    exact = is_bitwise(arguments[0])
    result = check(GET, get, *arguments, exact=exact)
    out = data.draw(some.outs(result.shape, result.dtype))
    check(GET, get, *arguments, out=out, exact=exact)


@pytest.mark.parametrize("key", [PAIR, MASK | True, PAIR[None], PAIR[:, None]], ids=str)
@pytest.mark.parametrize("shape", [(1, 2, 2, 2), (2, 2, 1, 2), (2, 2, 2, 1)], ids=str)
def test_dimensions_of_size_1_have_a_say_in_the_layout(shape, key):
    for order in itertools.permutations(range(4)):
        check(GET, read, lay_out(make(shape), order), (ALL, key))


@given(subscripts(writable=True) | mixed_subscripts(writable=True), st.data())
def test_put(arguments, data):
    values = data.draw(values_for(*arguments))
    check(PUT, put_, *arguments, values, reference=put_in_order, exact=is_bitwise(values))


@given(st.sampled_from([subscripts, mixed_subscripts]), st.data())
def test_gradients_of_get(kind, data):
    check_derivatives(GET, get, *data.draw(kind(some.differentiable, dtypes=[torch.float64])))


ORDINARY_KEYS = {
    "mask, 1": (MASK, 1),
    "i, :, j": (PAIR, ALL, PAIR),
    "1, :, j": (1, ALL, PAIR),
    ":, i, :, j": (ALL, PAIR, ALL, PAIR[:, None]),
    "mask, j": (MASK, PAIR),
    "mask, ..., mask": (MASK, ..., ~MASK),
    "i, None, j": (PAIR, None, PAIR),
    "True, :, j": (True, ALL, PAIR),
    "matrix, 1:, j": (torch.eye(2).bool(), slice(1, None), PAIR),
}


@pytest.mark.parametrize("key", ORDINARY_KEYS.values(), ids=ORDINARY_KEYS)
def test_ordinary_keys_are_served(key):
    tensor = make((2, 2, 3, 2))
    values = make(check(GET, read, tensor, key).shape, seed=1)
    check(PUT, write, tensor, key, values)
    check(PUT, write, tensor, key, make(values.shape[-1:], seed=2))


def test_bad_index_after_a_colon_names_its_own_dimension():
    key = (PAIR, ALL, torch.tensor([0, 4]))
    assert "dimension 2 with size 4" in str(check(GET, read, make((2, 3, 4)), key))
    check_bad_index(PUT, write, make((2, 3, 4)), key, 1, bad=4, size=4)


@pytest.mark.parametrize("key", [PAIR, MASK, (ALL, PAIR), (PAIR, PAIR), (ALL, MASK)], ids=str)
@pytest.mark.parametrize("broadcasts", [False, True])
def test_gradients_of_put(key, broadcasts):
    tensor = make((2, 2, 3), torch.float64).requires_grad_()
    values = make(() if broadcasts else tensor[key].shape, torch.float64, seed=1).requires_grad_()
    check_derivatives(PUT, lambda x, y: write(x * 2, key, y), tensor, values)


@given(some.shapes(min_dims=1, min_size=1), st.data())
def test_bad_index(shape, data):
    dim = data.draw(st.integers(0, len(shape) - 1))
    size = shape[dim]
    index = data.draw(some.indices((data.draw(st.integers(2, 40)),), size, negatives=True))
    index, bad = data.draw(some.spoiled(index, size))
    key = (ALL,) * dim + (index,)
    check_bad_index(GET, read, make(shape), key, bad=bad, size=size)
    check_bad_index(PUT, write, make(shape), key, 1, bad=bad, size=size)


@pytest.mark.parametrize("bad", [5, -5])
def test_bad_index_stays_within_the_view(bad):
    check_raises(IndexError, PUT, write, torch.zeros(8)[2:6], torch.tensor([0, bad]), 1)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
@pytest.mark.parametrize("key", [PAIR, MASK], ids=["integers", "mask"])
def test_every_dtype(dtype, key):
    tensor = make((2, 70), dtype, "bits")
    check(GET, read, tensor, key, exact=is_bitwise(tensor))
    check(PUT, write, tensor, key, make((70,), dtype, "bits", 1), exact=is_bitwise(tensor))


def test_large(threads):
    tensor = make((601, 503), pattern="bits")
    index = make((40000,), torch.int64) % 500
    mask = make(tensor.shape, torch.bool, "sparse")
    keys = [index[:900], (ALL, index[:300]), (index, index.flip(0)), mask, mask[:, 0]]
    for key in [*keys, (mask[:, 0], index[:90, None]), (index[:90], None, index[90:180])]:
        values = make(check(GET, read, tensor, key).shape, seed=1)
        check(PUT, write, tensor, key, values, reference=on_one_thread(write))


def test_mask_from_an_image():
    assert check(GET, read, torch.tensor([5, 6, 7]), bool_bytes(255, 0, 255)).tolist() == [5, 7]


@pytest.mark.parametrize("key", [PAIR[:1], MASK], ids=["integers", "mask"])
def test_int64_value_is_exact(key):
    assert 2**53 + 1 in check(PUT, put_, torch.arange(2), [key], torch.tensor(2**53 + 1)).tolist()


@pytest.mark.parametrize("key", [PAIR[:1], MASK], ids=["integers", "mask"])
def test_expanded_target_is_written_with_a_warning(key):
    assert check(PUT, write, torch.zeros(3).expand(2, 3), key, torch.ones(3)).all()


def test_target_may_be_its_own_mask():
    assert not check(PUT, lambda mask: put_(mask, [mask], torch.tensor(False)), MASK).any()


def fallbacks(family, reason):
    reasons = opsift.stats().get(family, {}).get("fallbacks", {})
    return sum(count for text, count in reasons.items() if reason in text)


OTHER_FORMS = {
    "more than 4 indices": [PAIR] * 5,
    "uint8 mask": [MASK.byte()],
}


@pytest.mark.parametrize("reason", OTHER_FORMS)
@pytest.mark.parametrize("family", [GET, PUT])
def test_other_forms_fall_back(family, reason):
    function, values = (get, []) if family == GET else (put_, [torch.ones(1)])
    before = fallbacks(family, reason)
    check(family, function, make((2,) * 5), OTHER_FORMS[reason], *values, strict=False)
    assert fallbacks(family, reason) == before + 1
    assert reason in opsift.report()


def test_bad_arguments():
    square, three = make((2, 2)), torch.tensor([0, 1, 0])
    for error, family, function, *arguments in [
        (IndexError, GET, read, square, PAIR.float()),
        (IndexError, GET, read, square, three.bool()),
        (IndexError, GET, read, square, (PAIR, three)),
        (IndexError, GET, get, square, [PAIR] * 3),
        (IndexError, GET, read, square, (MASK | True, three)),
        (IndexError, GET, read, square, (PAIR, three.bool())),
        (IndexError, GET, read, make((2, 2, 2)), (PAIR, ALL, three)),
        (RuntimeError, PUT, write, make((2, 3, 2)), (PAIR, ALL, PAIR), make((3, 2))),
        (IndexError, GET, read, make((0, 2)), PAIR),
        (RuntimeError, PUT, write, square, PAIR, make((3,))),
        (RuntimeError, PUT, write, square, MASK, make((2, 2), seed=1)),
        (RuntimeError, PUT, write, square, PAIR, square.double()),
        (RuntimeError, PUT, write, square, PAIR, square),
        (RuntimeError, PUT, write, PAIR, PAIR, 0),
    ]:
        check_raises(error, family, function, *arguments)
