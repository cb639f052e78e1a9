"""`opsift info`: the facts that a bug report needs. It compiles nothing."""

import platform
import shlex
from collections.abc import Iterator

from . import _cache, _compiler, _library, _plugin, _pytorch
from ._errors import SetupError
from ._text import table


def info() -> str:
    return table(list(_facts()), "<<")


def _facts() -> Iterator[tuple[str, str]]:
    yield "opsift", f"{_library.version()} ({_library.LIBRARY})"
    yield "instruction set", _library.isa()
    yield "default threads", str(_library.default_threads())
    yield "CUDA", _library.cuda_problem() or "ready; enable(devices=...) must ask for it"
    yield "Python", f"{platform.python_version()} on {platform.system()} {platform.machine()}"
    try:
        yield "C++ compiler", shlex.join(_compiler.find())
    except SetupError as error:
        yield "C++ compiler", str(error)
    try:
        pytorch = _pytorch.installation()
    except SetupError as error:
        yield "PyTorch", str(error)
        return
    yield "PyTorch", f"{pytorch.version} ({pytorch.root})"
    adapter = _cache.find(_compiler.fingerprint(pytorch))
    if adapter is None:
        yield "adapter", "not built yet; `opsift build` or the first enable() builds it"
    else:
        yield "adapter", str(adapter)
        yield "operators", ", ".join(sorted(_plugin.operators()))
