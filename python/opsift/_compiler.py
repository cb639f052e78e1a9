"""Compiles the adapter against the installed PyTorch, whose C++ ABI changes by release."""

import hashlib
import os
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ._errors import SetupError
from ._library import NATIVE, default_threads
from ._pytorch import Installation

# Recent PyTorch headers need C++20, and the older ones that we support accept it.
_OPTIONS = ["-std=c++20", "-O2", "-DNDEBUG", "-fPIC", "-fvisibility=hidden"]


def fingerprint(pytorch: Installation) -> str:
    """A name for everything that a compiled adapter depends on."""
    digest = hashlib.sha256(repr((pytorch, _OPTIONS)).encode())
    for source in sorted(
        [*NATIVE.glob("include/*"), *_adapter_files("*.h"), *_adapter_files("*.cpp")]
    ):
        digest.update(source.name.encode() + hashlib.sha256(source.read_bytes()).digest())
    return f"torch-{pytorch.version}-{digest.hexdigest()[:20]}"


def find() -> list[str]:
    """The command that starts the C++ compiler."""
    command = shlex.split(os.environ.get("CXX", "")) or ["c++"]
    if shutil.which(command[0]) is None:
        raise SetupError(
            f"the PyTorch adapter needs a C++20 compiler, and '{command[0]}' was not found. "
            "Install one (apt install g++, dnf install gcc-c++, conda install cxx-compiler), "
            "or name yours in the environment variable CXX."
        )
    return command


def flags(pytorch: Installation) -> list[str]:
    abi = f"-D_GLIBCXX_USE_CXX11_ABI={int(pytorch.cxx11_abi)}"
    own_headers = ["-I", str(NATIVE / "include"), "-iquote", str(NATIVE / "torch")]
    return [*_OPTIONS, abi, *own_headers, "-isystem", str(pytorch.headers)]


def build(compiler: list[str], pytorch: Installation, output: Path) -> None:
    """Compile and link `output`, leaving the object files beside it."""
    # Reading PyTorch's headers takes most of the time, so each processor does it just once.
    sources = sorted(_adapter_files("*.cpp"), key=lambda source: -source.stat().st_size)
    count = min(default_threads(), len(sources))
    objects = [str(output.with_name(f"part{part}.o")) for part in range(count)]
    commands = [
        [*compiler, *flags(pytorch), *_as_one_unit(sources[part::count]), "-o", target]
        for part, target in enumerate(objects)
    ]
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(_run, commands))
    # No run path: all three libraries are loaded before the adapter, and found by their sonames.
    folders = ["-L", str(NATIVE), "-L", str(pytorch.libraries)]
    libraries = ["-lopsift", "-lc10", "-ltorch_cpu"]
    _run([*compiler, "-shared", *objects, *folders, *libraries, "-o", str(output)])


def _adapter_files(pattern: str) -> list[Path]:
    return list((NATIVE / "torch").rglob(pattern))


def _as_one_unit(sources: list[Path]) -> list[str]:
    *included, last = map(str, sources)
    return [*(word for source in included for word in ("-include", source)), "-c", last]


def _run(command: list[str]) -> None:
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if result.returncode != 0:
        raise SetupError(
            "the PyTorch adapter did not compile. It needs a C++20 compiler, which CXX can name.\n"
            f"{shlex.join(command)}\n{result.stdout}{result.stderr}"
        )
