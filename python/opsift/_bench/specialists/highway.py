"""Google's Highway: vqsort and VQSelect, from the C++ library libhwy_contrib.

Both work in place and on one thread. bindings/python/bench/rows.c copies each row and calls them.
"""

import ctypes
import functools
from ctypes import c_bool, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import _library
from ..cases.case import Specialist
from ._shared import has_dense_lines, has_no_nan

# From NumPy's letter for an element type to its letter in C++'s mangled names.
_MANGLED = {"h": "s", "i": "i", "l": "l", "L": "m", "f": "f", "d": "d"}
# hwy::VQSort(T *, size_t, SortAscending) and hwy::VQSelect(T *, size_t, size_t, SortAscending).
_SORT = "_ZN3hwy6VQSortEP{}mNS_13SortAscendingE"
_SELECT = "_ZN3hwy8VQSelectEP{}mmNS_13SortAscendingE"
_DISABLE_TARGETS = "_ZN3hwy14DisableTargetsEl"
# Each of Highway's targets is a bit, and a better one is a lower bit.
_TARGETS_ABOVE_AVX2 = (1 << 9) - 1


class _Rows(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("count", c_size_t), ("length", c_size_t), ("width", c_size_t))


@functools.cache
def _highway() -> ctypes.CDLL | None:
    """The library, if the dynamic loader finds a release that is new enough to have VQSelect."""
    try:
        library = ctypes.CDLL("libhwy_contrib.so.1")
        library[_SELECT.format("f")]
    except (OSError, AttributeError):
        return None
    if _library.isa() == "avx2":
        library[_DISABLE_TARGETS](ctypes.c_int64(_TARGETS_ABOVE_AVX2))
    return library


@functools.cache
def _loops() -> ctypes.CDLL:
    loops = ctypes.CDLL(str(_library.NATIVE / "libopsift_bench_rows.so"))
    loops.sort_rows.argtypes = c_void_p, _Rows, c_void_p
    loops.select_in_rows.argtypes = c_void_p, _Rows, c_size_t, c_void_p, c_void_p
    loops.argsort_rows.argtypes = c_void_p, _Rows, c_bool, c_void_p
    return loops


def _function(name: str, dtype: np.dtype[Any]) -> Any:
    return getattr(_highway(), name.format(_MANGLED[dtype.char]))


def _rows(x: NDArray[Any], dim: int) -> _Rows:
    return _Rows(x.ctypes.data, x.size // x.shape[dim], x.shape[dim], x.itemsize)


def _suits(x: NDArray[Any], dim: int = 0, **_: bool) -> bool:
    is_plain = x.dtype.char in _MANGLED and has_dense_lines(x, dim) and has_no_nan(x)
    return is_plain and _highway() is not None


def _msort(x: NDArray[Any], out: NDArray[Any] | None = None) -> NDArray[Any]:
    out = np.empty_like(x) if out is None else out
    _loops().sort_rows(_function(_SORT, x.dtype), _rows(x, 0), out.ctypes.data)
    return out


def _argsort(x: NDArray[Any], dim: int, descending: bool = False, **_: bool) -> NDArray[Any]:
    order = np.empty_like(x, np.int64)
    sort_words = _function(_SORT, np.dtype(np.uint64))
    _loops().argsort_rows(sort_words, _rows(x, dim), descending, order.ctypes.data)
    return order


def _unique(x: NDArray[Any]) -> Any:
    ordered = _msort(x.ravel())
    is_first = np.empty(x.size, bool)
    is_first[0] = True
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return ordered[is_first]


def _medians(x: NDArray[Any], dim: int) -> NDArray[Any]:
    length = x.shape[dim]
    buffer, medians = (
        np.empty(length, x.dtype),
        np.empty_like(x.swapaxes(dim, -1)[..., :1], order="C"),
    )
    select, rank = _function(_SELECT, x.dtype), (length - 1) // 2
    _loops().select_in_rows(select, _rows(x, dim), rank, buffer.ctypes.data, medians.ctypes.data)
    return medians.swapaxes(dim, -1).squeeze(dim)


def _suits_as_one_row(x: NDArray[Any]) -> bool:
    return _suits(x.ravel())


def _suits_packing(x: NDArray[Any], dim: int, **_: bool) -> bool:
    return x.dtype == np.float32 and _suits(x, dim)


MSORT = Specialist("vqsort", _msort, _suits, takes_out=True)
ARGSORT = Specialist("vqsort", _argsort, _suits_packing)
UNIQUE = Specialist("vqsort", _unique, _suits_as_one_row)
MEDIAN = Specialist("VQSelect", lambda x: _medians(x.ravel(), 0), _suits_as_one_row)
MEDIANS = Specialist("VQSelect", _medians, _suits, skips_indices=True)
