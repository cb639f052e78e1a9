"""The compiled adapter, through the functions of bindings/torch/plugin.h."""

import ctypes
import sys
import time
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from . import _cache, _compiler, _library, _pytorch
from ._environment import Run
from ._errors import SetupError
from ._report import ledger
from ._report.caller import describe_caller

_DescribeCaller = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)


class Adapter:
    def __init__(self, run: Run | None) -> None:
        """Load it, and compile it first if need be. Its counts also go to the ledger of `run`."""
        start = time.monotonic()
        path = ensure_built()
        _library.load()
        try:
            # PyDLL keeps the GIL, so no Python thread traces an operator while it is registered.
            self._exports = exports = ctypes.PyDLL(str(path))
        except OSError as error:
            raise SetupError(
                f"the PyTorch adapter does not load ({error}). Delete {path} to have it rebuilt."
            ) from error
        exports.opsift_torch_start.restype = None
        exports.opsift_torch_operators.restype = ctypes.c_char_p
        exports.opsift_torch_enable.argtypes = [ctypes.c_char_p] * 2 + [ctypes.c_bool] * 2
        exports.opsift_torch_enable.restype = ctypes.c_char_p
        exports.opsift_torch_unregister_idle.restype = None
        exports.opsift_torch_ledger.restype = ctypes.POINTER(ledger.Ledger)
        exports.opsift_torch_reset_ledger.restype = None

        write_caller = _DescribeCaller(_write_caller)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(write_caller))  # an operator may outlast us
        python_thread = ctypes.pythonapi.PyGILState_GetThisThreadState
        shared = ledger.open_shared(run.ledger_path, run.ledger_name) if run else nullcontext(-1)
        with shared as file:
            # Workers that start together wait together, so only the first process's time counts.
            is_first = run is not None and run.started_this_process()
            setup_seconds = ctypes.c_double(time.monotonic() - start if is_first else 0)
            exports.opsift_torch_start(file, python_thread, write_caller, setup_seconds)
        self.operators = tuple(exports.opsift_torch_operators().decode().split(","))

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
        _pytorch.forget_dispatch_keys()
        if error is not None:
            raise RuntimeError(error.decode(errors="replace"))

    def rows(self) -> list[ledger.Row]:
        return ledger.read_rows(self._exports.opsift_torch_ledger().contents)

    def reset_rows(self) -> None:
        self._exports.opsift_torch_reset_ledger()


def _write_caller(text: int, capacity: int) -> None:
    if not sys.is_finalizing():
        place = describe_caller(sys._getframe().f_back).replace("\t", " ")
        encoded = place.encode(errors="backslashreplace")[-capacity:]
        ctypes.memmove(text, encoded, len(encoded))


def ensure_built() -> Path:
    """The adapter for the installed PyTorch, compiled now if it is not in the cache."""
    pytorch = _pytorch.installation()
    key = _compiler.fingerprint(pytorch)

    def build(output: Path) -> None:
        compiler = _compiler.find()
        print(f"opsift: compiling the adapter for PyTorch {pytorch.version}, once", file=sys.stderr)
        _compiler.build(compiler, pytorch, output)

    return _cache.find(key) or _cache.store(key, build)
