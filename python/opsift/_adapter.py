"""The compiled adapter, through the functions of bindings/torch/plugin.h."""

import ctypes
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict

from . import _cache, _compiler, _library, _pytorch
from ._errors import SetupError


class Counters(TypedDict):
    served: int
    fallbacks: dict[str, int]
    compared: int
    mismatches: int
    first_mismatch: str
    opsift_seconds: float
    stock_seconds: float


class Adapter:
    def __init__(self, path: Path) -> None:
        _library.load()
        try:
            # PyDLL keeps the GIL, so no Python thread traces an operator while it is registered.
            self._exports = exports = ctypes.PyDLL(str(path))
        except OSError as error:
            raise SetupError(
                f"the PyTorch adapter does not load ({error}). Delete {path} to have it rebuilt."
            ) from error
        exports.opsift_torch_operators.restype = ctypes.c_char_p
        exports.opsift_torch_enable.argtypes = [ctypes.c_char_p] * 2 + [ctypes.c_bool] * 2
        exports.opsift_torch_enable.restype = ctypes.c_char_p
        exports.opsift_torch_unregister_idle.restype = None
        exports.opsift_torch_stats.restype = ctypes.c_char_p
        self.operators: tuple[str, ...] = tuple(json.loads(exports.opsift_torch_operators()))

    def serve(
        self, operators: Iterable[str], devices: Iterable[str], strict: bool, compare: bool
    ) -> None:
        """Serve exactly these, which may be none."""
        error = self._exports.opsift_torch_enable(
            ",".join(operators).encode(), ",".join(devices).encode(), strict, compare
        )
        # Another thread might be about to call a kernel that is taken out. So while there is one,
        # kernels that are switched off stay, and pass their calls to stock.
        if len(sys._current_frames()) == 1:
            self._exports.opsift_torch_unregister_idle()
        _forget_dispatch_keys()
        if error is not None:
            raise RuntimeError(error.decode(errors="replace"))

    def counters(self) -> dict[str, Counters]:
        counters: dict[str, Counters] = json.loads(self._exports.opsift_torch_stats())
        return counters


def _forget_dispatch_keys() -> None:
    """torch.compile's dispatcher remembers where each kernel was, and would call one that left."""
    from torch._ops import get_cached_ops

    for operator in list(get_cached_ops()):  # type: ignore[no-untyped-call]
        operator._dispatch_cache.clear()


def ensure_built() -> Path:
    """The adapter for the installed PyTorch, compiled now if it is not in the cache."""
    pytorch = _pytorch.installation()
    key = _compiler.fingerprint(pytorch)

    def build(output: Path) -> None:
        compiler = _compiler.find()
        print(f"opsift: compiling the adapter for PyTorch {pytorch.version}, once", file=sys.stderr)
        _compiler.build(compiler, pytorch, output)

    return _cache.find(key) or _cache.store(key, build)
