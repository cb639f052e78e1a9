import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.utils import rnn

from ..support import strategies as some
from ..support.compare import check, check_derivatives, check_raises, check_refused, with_gradients
from ..support.tensors import COMMON, EVERY_DTYPE, is_bitwise, make

PACK = "pack_padded_sequence"
PAD = "pad_packed_sequence"
pack = torch._pack_padded_sequence
pad = torch._pad_packed_sequence


@st.composite
def padded_batches(draw, tensors=some.tensors, dtypes=COMMON):
    padded = draw(tensors(draw(some.shapes(min_dims=2, min_size=1)), dtypes))
    batch_first = draw(st.booleans())
    time, sequences = padded.shape[batch_first], padded.shape[not batch_first]
    generator = torch.Generator().manual_seed(draw(st.integers(0, 999)))
    shortest = draw(st.sampled_from([1, time]))
    lengths = torch.randint(shortest, time + 1, (sequences,), generator=generator)
    return padded, lengths.sort(descending=True).values, batch_first


@st.composite
def packed_batches(draw, tensors=some.tensors, dtypes=COMMON):
    padded, lengths, batch_first = draw(padded_batches(dtypes=[torch.int8]))
    data, batch_sizes = pack(padded, lengths, batch_first)
    surplus_rows = draw(st.integers(0, 1))
    data = draw(tensors((len(data) + surplus_rows, *data.shape[1:]), dtypes))
    total_length = draw(st.sampled_from([-1, 0, len(batch_sizes), len(batch_sizes) + 3]))
    return data, batch_sizes, batch_first, draw(st.sampled_from([0, 1, 7.0])), total_length


@given(padded_batches(dtypes=EVERY_DTYPE))
def test_pack(arguments):
    check(PACK, pack, *arguments, exact=is_bitwise(arguments[0]))


@given(packed_batches())
def test_pad(arguments):
    check(PAD, pad, *arguments, exact=is_bitwise(arguments[0]))


@given(some.tensors((3,)), some.numbers)
def test_any_padding_value(data, padding):
    check(PAD, pad, data, torch.tensor([2, 1]), False, padding, -1, exact=False)


@given(padded_batches(some.differentiable, [torch.float32, torch.bfloat16]))
def test_gradient_of_pack(arguments):
    check(PACK, with_gradients(pack), *arguments)


@given(packed_batches(some.differentiable, [torch.float32, torch.bfloat16]))
def test_gradient_of_pad(arguments):
    check(PAD, with_gradients(pad), *arguments)


@pytest.mark.parametrize("batch_first", [False, True])
def test_second_gradients(batch_first):
    padded, data = (make(shape, torch.float64).requires_grad_() for shape in [(3, 3, 2), (7, 2)])
    check_derivatives(PACK, pack, padded, torch.tensor([3, 2, 1]), batch_first)
    check_derivatives(PAD, pad, data, torch.tensor([3, 2, 1]), batch_first, 1.0, 4)


@given(padded_batches(), st.data())
def test_backward_of_pack(arguments, data):
    padded, _, batch_first = arguments
    packed, batch_sizes = pack(*arguments)
    grad = data.draw(some.layouts_of(packed))
    backward = torch.ops.aten._pack_padded_sequence_backward
    check(PACK, backward, grad, padded.shape, batch_sizes, batch_first, exact=is_bitwise(grad))


def round_trip(padded, lengths, batch_first):
    packed = rnn.pack_padded_sequence(padded, lengths, batch_first, enforce_sorted=False)
    return packed.data, *rnn.pad_packed_sequence(packed, batch_first)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    padded = make((3, 2, 70), dtype, "bits")
    data, batch_sizes = check(PACK, pack, padded, torch.tensor([3, 1]), False, exact=False)
    has_a_zero = dtype != torch.float8_e8m0fnu  # otherwise padding takes a cast, which is stock's
    check(PAD, pad, data, batch_sizes, False, 0, -1, exact=False, strict=has_a_zero)


@pytest.mark.parametrize("family", [PACK, PAD])
@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize("shape", [(50, 50, 65), (400, 400)], ids=str)
def test_large_with_unsorted_lengths(threads, family, batch_first, shape):
    lengths = torch.arange(shape[0]) * 37 % shape[0] + 1
    check(family, round_trip, make(shape), lengths, batch_first)


def test_no_padding_is_left():
    data, batch_sizes = check(PACK, pack, torch.arange(6).view(3, 2), torch.tensor([3, 1]), False)
    assert (data.tolist(), batch_sizes.tolist()) == ([0, 1, 2, 4], [2, 1, 1])


def test_data_is_a_copy_even_without_padding():
    def zero_the_packed_data(padded):
        pack(padded, torch.tensor([2, 2]), False)[0].zero_()
        return padded

    assert check(PACK, zero_the_packed_data, torch.ones(2, 2)).all()


def test_int64_padding_is_exact():
    padded, _ = check(PAD, pad, torch.arange(3), torch.tensor([2, 1]), False, 2**53 + 1, -1)
    assert padded[1, 1].item() == 2**53 + 1


@pytest.mark.parametrize(
    ("error", "shape", "lengths"),
    [
        (RuntimeError, (2, 2), torch.tensor([1, 2])),
        (RuntimeError, (2, 2), torch.tensor([2, 0])),
        (RuntimeError, (2, 2), torch.tensor([2, -1])),
        (RuntimeError, (2, 2), torch.tensor([2, 1, 1])),
        (RuntimeError, (2, 2), torch.tensor([2, 1], dtype=torch.int32)),
        (RuntimeError, (2, 2, 0), torch.tensor([2, 1])),
        (IndexError, (2,), torch.tensor([2, 1])),
    ],
)
def test_bad_lengths(error, shape, lengths):
    check_raises(error, PACK, pack, make(shape), lengths, False)


@pytest.mark.parametrize(
    ("batch_sizes", "padding", "total_length"),
    [([], 0, -1), ([3, 3], 0, -1), ([2, 2, 1], 0, 2), ([2, 2, 1], 128, -1)],
)
def test_bad_unpacking(batch_sizes, padding, total_length):
    arguments = make((5,), torch.int8), torch.tensor(batch_sizes, dtype=torch.int64), False
    check_raises(RuntimeError, PAD, pad, *arguments, padding, total_length)


@pytest.mark.parametrize("requires_grad", [False, True])
@pytest.mark.parametrize("batch_first", [False, True])
def test_length_above_the_time_dimension_is_refused(batch_first, requires_grad):
    padded = make((2, 2)).requires_grad_(requires_grad)
    check_refused(RuntimeError, pack, padded, torch.tensor([3, 1]), batch_first, match="3")


@pytest.mark.parametrize("requires_grad", [False, True])
def test_rising_batch_sizes_are_refused(requires_grad):
    def unpack(data, batch_sizes):
        return rnn.pad_packed_sequence(rnn.PackedSequence(data, batch_sizes))

    data = make((5,)).requires_grad_(requires_grad)
    check_refused(RuntimeError, unpack, data, torch.tensor([2, 1, 2]), match="batch_sizes")
