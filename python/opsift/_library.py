"""libopsift and the files that are installed beside it."""

import ctypes
import functools
from pathlib import Path

NATIVE = Path(__file__).resolve().parent / "_native"
LIBRARY = NATIVE / "libopsift.so"


@functools.cache
def load() -> ctypes.CDLL:
    library = ctypes.CDLL(str(LIBRARY))
    library.opsift_version.restype = ctypes.c_char_p
    library.opsift_isa.restype = ctypes.c_char_p
    library.opsift_last_error.restype = ctypes.c_char_p
    return library


class _Device(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("index", ctypes.c_int))


def cuda_problem() -> str | None:
    """Why the first GPU cannot be used, if it cannot. Finding out opens it."""
    if load().opsift_synchronize(None, _Device(type=1, index=0)) == 0:
        return None
    return str(load().opsift_last_error(), "utf-8", "replace").removeprefix("synchronize: ")


def version() -> str:
    return str(load().opsift_version(), "ascii")


def isa() -> str:
    return str(load().opsift_isa(), "ascii")


def default_threads() -> int:
    return int(load().opsift_default_threads())
