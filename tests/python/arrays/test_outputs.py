"""Large outputs take their memory from opsift, and are ordinary arrays all the same."""

import ctypes

import numpy as np
import pytest

import opsift

from .test_resources import in_use

multiarray = np._core.multiarray if np.__version__ >= "2" else np.core.multiarray
handler_name = multiarray.get_handler_name

LARGE = np.arange(3_000_000, dtype=np.int32)


def python_function(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


class Handler(ctypes.Structure):
    """NumPy's PyDataMem_Handler."""

    _fields_ = [("name", ctypes.c_char * 128), ("allocator", ctypes.c_void_p * 5)]


@pytest.fixture
def own_handler():
    """Sets a renamed copy of the default handler, which only NumPy's C interface can do."""
    capsule, name, pointer = ctypes.py_object, ctypes.c_char_p, ctypes.c_void_p
    unwrap = python_function("PyCapsule_GetPointer", pointer, capsule, name)
    wrap = python_function("PyCapsule_New", capsule, pointer, name, pointer)
    table = ctypes.cast(unwrap(multiarray._ARRAY_API, None), ctypes.POINTER(pointer))
    set_handler = ctypes.PYFUNCTYPE(capsule, capsule)(table[304])
    default, kind = ctypes.PYFUNCTYPE(capsule)(table[305])(), b"mem_handler"

    handler = Handler.from_buffer_copy(Handler.from_address(unwrap(default, kind)))
    handler.name = b"the program's"
    set_handler(wrap(ctypes.addressof(handler), kind, None))
    yield "the program's"
    set_handler(default)


def test_only_a_large_one_has_our_handler():
    assert handler_name(opsift.clone(LARGE)) == "opsift"
    assert handler_name(opsift.clone(LARGE[:100])) == handler_name() == "default_allocator"


def test_it_owns_aligned_data():
    output = opsift.clone(LARGE)
    assert output.flags.owndata
    assert output.base is None
    assert output.ctypes.data % 64 == 0


@pytest.mark.parametrize("length", [0, 5, 100_000, 7_000_000])
def test_it_can_be_resized(length):
    output, expected = opsift.clone(LARGE), LARGE.copy()
    for each in (length, length + 1000):
        output.resize(each, refcheck=False)
        expected.resize(each, refcheck=False)
        assert np.array_equal(output, expected)


def test_a_failed_resize_leaves_it_whole():
    output = opsift.clone(LARGE)
    with pytest.raises(MemoryError):
        output.resize(2**55, refcheck=False)
    assert np.array_equal(output, LARGE)


def test_a_failed_allocation_restores_the_handler():
    with pytest.raises(MemoryError):
        opsift.clone(np.broadcast_to(np.int8(1), 2**55))
    assert handler_name() == "default_allocator"


def test_a_handler_that_the_program_set_is_used_and_stays(own_handler):
    names = handler_name(opsift.clone(LARGE)), handler_name()
    assert names == (own_handler, own_handler)


def test_at_most_64_mib_of_its_memory_is_kept():
    output = opsift.clone(np.broadcast_to(np.int8(1), 200 << 20))
    without_it = in_use()[1] - output.nbytes
    del output
    assert in_use()[1] - without_it < 65 << 20
