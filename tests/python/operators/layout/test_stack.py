import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import check, check_raises, with_gradients
from ..support.tensors import COMMON, EVERY_DTYPE, WIDE_UNSIGNED, bool_bytes, make


def check_stack(*args, **kwargs):
    return check("stack", torch.stack, *args, **kwargs)


@st.composite
def stackings(draw, dtypes, mixed=False, tensors=some.tensors):
    shape = draw(some.shapes())
    dtypes = dtypes if mixed else [draw(st.sampled_from(dtypes))]
    inputs = draw(st.lists(tensors(shape, dtypes), min_size=1, max_size=4))
    if draw(st.booleans()):  # inputs of one layout may pass it on
        inputs = [inputs[0]] * len(inputs)
    return inputs, draw(some.dims(len(shape) + 1))


@given(stackings(EVERY_DTYPE))
def test_keeps_bits(arguments):
    # Whether stock rewrites bool bytes above 1 depends on its code path.
    check_stack(*arguments, exact=arguments[0][0].dtype != torch.bool)


@given(stackings(COMMON + WIDE_UNSIGNED, mixed=True))
def test_promotes(arguments):
    check_stack(*arguments, exact=False)


@given(stackings(COMMON, mixed=True), st.sampled_from(COMMON), st.data())
def test_out_of_any_dtype(arguments, dtype, data):
    out = data.draw(some.outs(torch.stack(*arguments).shape, dtype))
    check_stack(*arguments, out=out, exact=False)


@given(stackings([torch.float32, torch.float64], mixed=True, tensors=some.differentiable))
def test_gradients(arguments):
    check("stack", with_gradients(torch.stack), *arguments)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    inputs = [make((3, 70), dtype, "bits", seed) for seed in range(3)]
    for dim in range(3):
        assert check_stack(inputs, dim, exact=dtype != torch.bool).dtype == dtype


@pytest.mark.parametrize("dim", range(3))
@pytest.mark.parametrize(("count", "dtype"), [(3, torch.uint8), (2, torch.float32)])
def test_large(threads, dim, count, dtype):
    check_stack([make((301, 503), dtype, "bits", seed) for seed in range(count)], dim)


@pytest.mark.parametrize("dim", range(2))
def test_thousands_of_inputs(dim):
    check("stack", lambda rows: torch.stack(rows.unbind(), dim), make((3000, 17)))


@pytest.mark.parametrize("dim", range(5))
def test_channels_last(dim):
    image = make((2, 3, 4, 5)).contiguous(memory_format=torch.channels_last)
    assert check_stack([image, image], dim).is_contiguous() == (dim == 4)
    assert check_stack([image, image], dim, out=torch.empty(0)).is_contiguous()


def test_each_input_is_cast_straight_to_out():
    inputs = [torch.tensor(2**24 + 1), torch.tensor(0.5)]
    assert check_stack(inputs, out=torch.empty(0, dtype=torch.float64))[0] == 2**24 + 1
    assert check_stack([torch.tensor(300)], out=torch.empty(0, dtype=torch.int8)) == 44


def test_0d_inputs_promote_as_any_others():
    assert check_stack([make((), torch.float16), make((), torch.float64)]).dtype == torch.float64


def test_bool_bytes_are_kept_along_the_first_dimension():
    assert check_stack([bool_bytes(9, 0, 4)] * 2).view(torch.uint8).tolist() == [[9, 0, 4]] * 2


def test_bad_arguments():
    pair, square = make((2,)), make((2, 2))
    for error, arguments, out in [
        (RuntimeError, ([],), {}),
        (RuntimeError, ([pair, make((3,))],), {}),
        (RuntimeError, ([pair, make((0,))],), {}),
        (RuntimeError, ([make((2,), torch.uint16), make((2,), torch.int8)],), {}),
        (IndexError, ([pair, pair], 2), {}),
        (IndexError, ([pair, pair], -3), {}),
        (TypeError, ([pair, pair],), {"out": square.long()}),
        (RuntimeError, ([square[0], pair],), {"out": square}),
        (RuntimeError, ([pair, pair],), {"out": make((2,)).expand(2, 2)}),
    ]:
        check_raises(error, "stack", torch.stack, *arguments, **out)
