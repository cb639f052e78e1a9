"""libopsift's operators on 0-d and 1-D CPU tensors, on as many threads as PyTorch is set to use.

They are called directly, so nothing here depends on whether the plug-in is enabled.
"""

import ctypes
import enum
from collections.abc import Sequence
from ctypes import POINTER, byref, c_bool, c_int, c_int64, c_void_p
from typing import Any

import torch

from .. import _library

# The ordered members of opsift_dtype, whose numbers start at 1.
DTYPES = (
    *(torch.bool, torch.uint8, torch.uint16, torch.uint32, torch.uint64),
    *(torch.int8, torch.int16, torch.int32, torch.int64),
    *(torch.float16, torch.bfloat16, torch.float32, torch.float64),
)
_LINEAR = 0
_ERROR_MEMORY = 5


class Count(enum.IntEnum):
    """opsift_sieve_count"""

    BELOW = 0
    AT_LOW = 1
    BETWEEN = 2
    AT_HIGH = 3
    ABOVE = 4
    NANS = 5


def sieve(
    vector: torch.Tensor, low: torch.Tensor, high: torch.Tensor
) -> tuple[torch.Tensor, list[int]]:
    between, counts = _call("sieve", 2, vector, low, high)
    return between, counts.tolist()


def take(vector: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    return _call("take", 1, vector, positions)[0]


def kthvalue(vector: torch.Tensor, k: int) -> list[torch.Tensor]:
    return _call("kthvalue", 2, vector, c_int64(k), 0, c_bool(False))


def topk(vector: torch.Tensor, k: int, largest: bool) -> list[torch.Tensor]:
    """Not sorted, but with ties in the vector's order."""
    return _call("topk", 2, vector, c_int64(k), 0, c_bool(largest), c_bool(False))


def sort(vector: torch.Tensor, descending: bool) -> list[torch.Tensor]:
    return _call("sort", 2, vector, 0, c_bool(descending))


def interpolate(pair: torch.Tensor, weight: float) -> torch.Tensor:
    """The value `weight` of the way from the lower of two elements to the higher."""
    q = torch.tensor(weight, dtype=pair.dtype, device="cpu")
    return _call("quantile", 1, pair, q, 0, c_bool(False), _LINEAR)[0]


def join(parts: Sequence[torch.Tensor], dtype: torch.dtype) -> torch.Tensor:
    """One vector of the elements of all `parts`, which have that dtype unless they are empty."""
    views = [_view(part.reshape(-1)) for part in parts if part.numel()]
    if not views:
        return torch.empty(0, dtype=dtype, device="cpu")
    return _call("cat", 1, (_Tensor * len(views))(*views), c_int64(len(views)), 0)[0]


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("dtype", c_int),
        ("ndim", c_int),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("device", c_int * 2),
        ("is_number", c_bool),
        ("owner", c_void_p),
    )


_Create = ctypes.CFUNCTYPE(c_bool, ctypes.py_object, POINTER(_Tensor))


class _Context(ctypes.Structure):
    _fields_ = (
        ("memory", c_void_p * 3),
        ("create", _Create),
        ("destroy", c_void_p),
        ("created", ctypes.py_object),
        ("threads", c_void_p * 2),
        ("thread_count", c_int),
        ("stream", c_void_p),
        ("defers_checks", c_bool),
    )


def _view(tensor: torch.Tensor) -> _Tensor:
    dims = c_int64 * tensor.ndim
    number = DTYPES.index(tensor.dtype) + 1
    return _Tensor(
        tensor.data_ptr(), number, tensor.ndim, dims(*tensor.shape), dims(*tensor.stride())
    )


def _create(created: list[tuple[torch.Tensor, _Tensor]], wanted: Any) -> bool:
    result = wanted.contents
    try:
        tensor = torch.empty(
            result.shape[: result.ndim], dtype=DTYPES[result.dtype - 1], device="cpu"
        )
    except RuntimeError:
        return False
    created.append((tensor, _view(tensor)))
    wanted[0] = created[-1][1]
    return True


_CREATE = _Create(_create)


def _call(name: str, output_count: int, *arguments: object) -> list[torch.Tensor]:
    """Calls opsift_`name`, whose last parameters are outputs that it makes in that order."""
    library = _library.load()
    created: list[tuple[torch.Tensor, _Tensor]] = []
    context = _Context(create=_CREATE, created=created, thread_count=torch.get_num_threads())
    inputs = [byref(_view(each)) if isinstance(each, torch.Tensor) else each for each in arguments]
    outputs = [byref(_Tensor()) for _ in range(output_count)]
    status = getattr(library, f"opsift_{name}")(byref(context), *inputs, *outputs)
    if status != 0:
        error = MemoryError if status == _ERROR_MEMORY else RuntimeError
        raise error(library.opsift_last_error().decode())
    return [tensor for tensor, _ in created]
