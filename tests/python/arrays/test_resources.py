"""References, memory and threads."""

import contextlib
import ctypes
import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import opsift

from .support import LAYOUTS, LegacyProducer, Producer, assert_same, values
from .test_errors import BAD_CALLS


class _Heap(ctypes.Structure):
    """glibc's struct mallinfo2."""

    _fields_ = [("counts", ctypes.c_size_t * 10)]


def in_use():
    """Python's small blocks, and malloc's bytes."""
    gc.collect()
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = _Heap
    counts = mallinfo2().counts
    mapped, allocated = counts[4], counts[7]
    return np.array([sys.getallocatedblocks(), mapped + allocated])


def _exercise(x):
    """Each way to take an argument, to return a result and to fail half way."""
    opsift.sort(x)
    opsift.unique(x, return_counts=True)
    opsift.where(x)
    opsift.quantile(x, [0.5], interpolation="lower")
    opsift.cat([x] * 100)
    opsift.index_put(x, (..., [0]), np.float32(2))
    opsift.pad_packed_sequence(opsift.pack_padded_sequence(x, [1, 2, 1], enforce_sorted=False))
    result = opsift.to(x, "int8")
    result.__dlpack__()
    torch.from_dlpack(result)
    np.array(result)
    with contextlib.suppress(ValueError):
        opsift.fill_(x, 3)
    for failure in (
        lambda: opsift.cat([x, None]),
        lambda: opsift.index_put(x, [9], 0),
        lambda: opsift.pack_padded_sequence(x, [1, 9, 1], enforce_sorted=False),
    ):
        with pytest.raises((TypeError, ValueError, IndexError)):
            failure()


def _assert_no_leak(work, repeats=300):
    for _ in range(20):
        work()
    before = in_use()
    for _ in range(repeats):
        work()
    assert (in_use() - before < [repeats // 2, repeats * 32]).all()


@pytest.mark.parametrize("kind", [np.asarray, LAYOUTS["field"], Producer, LegacyProducer])
def test_nothing_leaks(kind):
    array = np.ones((2, 3), np.float32)
    x = kind(array)
    watched = array, x, array.dtype, opsift.ValuesAndIndices
    _exercise(x)
    gc.collect()
    references = [sys.getrefcount(item) for item in watched]
    _assert_no_leak(lambda: _exercise(x))
    assert [sys.getrefcount(item) for item in watched] == references


def test_errors_do_not_leak():
    def fail():
        # NumPy's own failure to allocate keeps a reference.
        for call, error, _ in BAD_CALLS:
            if error is not MemoryError:
                with contextlib.suppress(error):
                    call()

    _assert_no_leak(fail)


def test_a_list_may_change_during_the_call():
    class Emptying(Producer):
        def __dlpack__(self, **options):
            parts.clear()
            return super().__dlpack__(**options)

    parts = [np.full(2, 1), Emptying(np.full(2, 2)), np.full(2, 3)]
    assert np.asarray(opsift.cat(parts)).tolist() == [1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize("kind", [np.asarray, Producer])
def test_threads_may_call_at_once(kind):
    def sort(seed):
        x = values(30_000 if seed % 2 else 100, "int32", seed)
        assert_same(np.asarray(opsift.sort(kind(x)).values), np.sort(x))
        with pytest.raises(ValueError, match=str(-seed)):
            opsift.kthvalue(kind(x), -seed)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(sort, range(1, 40)))


def test_a_large_call_releases_the_gil():
    x, may_run, has_run = values(1_000_000, "float32"), threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: (may_run.wait(), has_run.set()))
    opsift.argsort(x)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Python itself now never takes the GIL from this thread.
    try:
        thread.start()
        may_run.set()
        assert any(opsift.argsort(x) is not None and has_run.is_set() for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()
