"""cat and pad_sequence."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.utils.rnn import pad_sequence

from ..support import strategies as some
from ..support.compare import check, check_derivatives, check_raises, with_gradients
from ..support.tensors import COMMON, EVERY_DTYPE, is_bitwise, make

PAD = "pad_sequence"
sides = st.sampled_from(["right", "left"])


def check_cat(*args, **kwargs):
    return check("cat", torch.cat, *args, **kwargs)


@st.composite
def parts(draw, dtypes, mixed=False, tensors=some.tensors, dim=None):
    """Tensors whose shapes differ only along one dimension, and that dimension."""
    shape = list(draw(some.shapes(min_dims=1)))
    dim = draw(some.dims(len(shape))) if dim is None else dim
    dtypes = dtypes if mixed else [draw(st.sampled_from(dtypes))]
    inputs = []
    for size in draw(st.lists(st.sampled_from([shape[dim], 1, 3, 0]), min_size=1, max_size=4)):
        shape[dim] = size
        inputs.append(draw(tensors(tuple(shape), dtypes)))
    return inputs, dim


@given(parts(EVERY_DTYPE))
def test_cat_keeps_bits(arguments):
    check_cat(*arguments, exact=is_bitwise(arguments[0][0]))


@given(parts(COMMON, mixed=True), st.sampled_from(COMMON), st.data())
def test_cat_promotes_or_casts_to_out(arguments, dtype, data):
    result = check_cat(*arguments, exact=False)
    check_cat(*arguments, out=data.draw(some.outs(result.shape, dtype)), exact=False)


@given(parts(COMMON, dim=0), st.booleans(), some.numbers, sides)
def test_pad(arguments, batch_first, padding, side):
    check(PAD, pad_sequence, arguments[0], batch_first, padding.real, side, exact=False)


@given(parts([torch.float64], tensors=some.differentiable, dim=0), st.booleans(), sides)
def test_gradients(arguments, batch_first, side):
    check_derivatives("cat", torch.cat, *arguments)
    padding = arguments[0], batch_first, 1.5, side
    if all(sequence.numel() for sequence in arguments[0]):
        check_derivatives(PAD, pad_sequence, *padding)
    else:  # stock cuts an empty sequence's gradient out of the graph
        check(PAD, with_gradients(pad_sequence), *padding)


def test_pad_casts_and_broadcasts_to_the_first():
    sequences = [make((2, 3), torch.float64), make((4, 1)), make((1, 3), torch.int32)]
    assert check(PAD, pad_sequence, sequences).shape == (4, 3, 3)
    sequences[1].requires_grad_()
    check_derivatives(PAD, pad_sequence, sequences)


def test_pad_rounds_its_value_to_a_double():
    padded = check(PAD, pad_sequence, [torch.arange(2), torch.arange(1)], False, 2**53 + 1)
    assert padded[1, 1].item() == 2**53


@pytest.mark.parametrize("dim", range(2))
def test_large(threads, dim):
    rows = [make((length, 301), pattern="bits", seed=length) for length in (200, 7, 333)]
    check_cat([each.transpose(0, dim).contiguous() for each in rows], dim)
    check(PAD, pad_sequence, rows, bool(dim))


@pytest.mark.parametrize("dim", range(4))
def test_cat_keeps_channels_last_only_if_all_have_it(dim):
    image = make((2, 3, 4, 5)).contiguous(memory_format=torch.channels_last)
    assert not check_cat([image, image], dim).is_contiguous()
    check_cat([image, image], dim, out=torch.empty(0))
    assert check_cat([image, image.contiguous()], dim).is_contiguous()
    assert check_cat([image, torch.empty(0)], dim).is_contiguous()


def test_cat_skips_empty_vectors_but_promotes_them():
    result = check_cat([torch.empty(0, dtype=torch.float64), make((2, 3))], 1)
    assert (result.dtype, result.shape) == (torch.float64, (2, 3))
    assert check_cat([torch.empty(0), torch.empty(0)], 7).shape == (0,)


def test_cat_casts_each_input_straight_to_out():
    inputs = [torch.tensor([2**24 + 1]), torch.tensor([0.5])]
    assert check_cat(inputs, out=torch.empty(0, dtype=torch.float64))[0] == 2**24 + 1


def test_bad_arguments_of_cat():
    pair, square, four, empty = make((2,)), make((2, 2)), make((4,)), torch.empty(0)
    for error, arguments, out in [
        (ValueError, ([],), {}),
        (RuntimeError, ([make(()), make(())],), {}),
        (RuntimeError, ([square, pair],), {}),
        (RuntimeError, ([square, make((0, 3))],), {}),
        (IndexError, ([pair, pair], 1), {}),
        (TypeError, ([pair, pair],), {"out": four.long()}),
        (RuntimeError, ([four[:2], pair],), {"out": four}),
        (RuntimeError, ([empty, pair],), {"out": empty}),
        (RuntimeError, ([pair, pair],), {"out": make((1,)).expand(4)}),
    ]:
        check_raises(error, "cat", torch.cat, *arguments, **out)


def test_bad_arguments_of_pad():
    for arguments in [([],), ([make((2, 2)), make((2, 3))],), ([make((2,))], False, 0, "top")]:
        check_raises(RuntimeError, PAD, pad_sequence, *arguments)
    assert isinstance(check(PAD, pad_sequence, [make(())]), Exception)
