"""What goes in and comes out: NumPy's unusual arrays, scalars, `out=` and DLPack."""

import gc

import numpy as np
import pytest
import torch

import opsift

from .support import ALL, LAYOUTS, LegacyProducer, Producer, assert_same, values

TORCH_DTYPES = [*ALL, "bfloat16", "float8_e4m3fn", "float8_e5m2"]


@pytest.mark.parametrize("size", [10, 100_000])
def test_a_result_is_an_ordinary_array(size):
    result = opsift.sort(values(size, "float32")).values
    assert result.flags.owndata and result.flags.writeable and result.flags.aligned


def test_memory_mapped_files(tmp_path):
    x = values((50, 40), "float32")
    np.save(tmp_path / "x.npy", x)
    assert_same(opsift.sort(np.load(tmp_path / "x.npy", mmap_mode="r")).values, np.sort(x))
    opsift.fill_(np.load(tmp_path / "x.npy", mmap_mode="r+"), 4).flush()
    assert_same(np.load(tmp_path / "x.npy"), np.full_like(x, 4))


def test_numpy_scalars():
    assert_same(opsift.median(np.uint16(7)), np.uint16(7))
    assert_same(opsift.stack([np.float64(0.1), np.float64(2)]), np.array([0.1, 2]))
    result = opsift.kthvalue(np.array([[5, 3]]), np.int8(1), np.array(1), np.True_)
    assert_same(result, (np.array([[3]]), np.array([[1]])))


@pytest.mark.parametrize(
    ("dtype", "number"),
    [("int64", 2**53 + 1), ("int64", -(2**63)), ("uint64", 2**64 - 1), ("complex64", 1 - 2j)],
)
def test_numbers_are_exact(dtype, number):
    assert opsift.fill_(np.zeros(1, dtype), number).item() == number


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_out(layout):
    x = values((4, 6), "float32")
    out = layout(np.zeros((4, 2), np.float32)), layout(np.zeros((4, 2), np.int64))
    result = opsift.topk(x, 2, out=out)
    assert result.values is out[0] and result.indices is out[1]
    assert_same(out, opsift.topk(x, 2))
    target = layout(x)
    assert opsift.where(x > 1, target, 0, out=target) is target
    assert_same(target, np.where(x > 1, x, np.float32(0)))


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn"])
def test_ml_dtypes(name):
    dtype = getattr(pytest.importorskip("ml_dtypes"), name)
    x = np.array([3, -1, 2], dtype)
    assert_same(opsift.take(x, [2, 1]), x[[2, 1]])
    assert torch.from_dlpack(
        opsift.cat([x, torch.ones(0, dtype=getattr(torch, name))])
    ).float().tolist() == [3, -1, 2]


@pytest.mark.parametrize("name", TORCH_DTYPES)
def test_every_dtype_passes_through_dlpack(name):
    x = torch.arange(12.0).reshape(3, 4).to(getattr(torch, name))[1:].t()
    result = opsift.clone(x)
    assert (type(result), result.dtype, result.shape) == (opsift.Array, name, (4, 2))
    back = torch.from_dlpack(result)
    assert (back.dtype, back.stride(), back.tolist()) == (x.dtype, (1, 4), x.tolist())


@pytest.mark.parametrize("producer", [Producer, LegacyProducer])
@pytest.mark.parametrize("layout", ["row-major", "fortran", "reversed", "spaced"])
@pytest.mark.parametrize("shape", [(), (0, 2), (3, 4)])
def test_any_producer(producer, layout, shape):
    x = LAYOUTS[layout](values(shape, "int32"))
    assert_same(np.from_dlpack(producer(opsift.clone(producer(x)))), x)


def test_a_producer_is_asked_to_wait_for_the_default_stream():
    """PyTorch takes a stream that is left out for -1, and then does not wait."""
    streams = []

    class Recent(Producer):
        def __dlpack__(self, *, stream=-1, max_version=None):
            streams.append(stream)
            return self.array.__dlpack__(max_version=max_version)

    class Legacy(Producer):
        def __dlpack__(self, *, stream=-1):
            streams.append(stream)
            return self.array.__dlpack__()

    opsift.cat([Recent(np.ones(1)), Legacy(np.ones(1))])
    assert streams == [None, None]


def test_nothing_is_copied():
    x = torch.zeros(4)
    assert opsift.index_fill_(x, 0, [1], 5) is x
    assert x.tolist() == [0, 5, 0, 0]
    result = opsift.clone(x)
    shared = torch.from_dlpack(result), np.from_dlpack(result), np.asarray(result)
    opsift.fill_(result, 9)
    del result
    gc.collect()
    assert [view.tolist() for view in shared] == [[9] * 4] * 3


def test_a_consumer_may_ask_for_a_copy():
    result = opsift.clone(torch.zeros(2))
    copies = torch.from_dlpack(result.__dlpack__(copy=True)), np.array(result)
    opsift.fill_(result, 9)
    assert [copy.tolist() for copy in copies] == [[0, 0]] * 2
    assert np.asarray(result, np.int8).tolist() == [9, 9]
    with pytest.raises(BufferError, match="device"):
        result.__dlpack__(dl_device=(2, 0))


def test_one_dlpack_argument_makes_every_result_an_array():
    columns = opsift.where(torch.tensor([[0, 1], [1, 1]]))
    assert [torch.from_dlpack(column).tolist() for column in columns] == [[0, 1, 1], [1, 0, 1]]
    assert type(opsift.take(np.zeros(3), columns[0])) is opsift.Array


def test_packed_sequences_pass_between_the_two_libraries():
    x, lengths = torch.arange(12.0).reshape(3, 4), [1, 3, 2, 3]
    theirs = torch.nn.utils.rnn.pack_padded_sequence(x, lengths, enforce_sorted=False)
    ours = opsift.pack_padded_sequence(x, lengths, enforce_sorted=False)
    assert all(map(torch.equal, map(torch.from_dlpack, ours), theirs))
    padded = map(torch.from_dlpack, opsift.pad_packed_sequence(theirs))
    assert all(map(torch.equal, padded, torch.nn.utils.rnn.pad_packed_sequence(theirs)))
