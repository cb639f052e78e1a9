"""The installed PyTorch, as the adapter's build needs to know it."""

import importlib.util
import re
from dataclasses import dataclass
from pathlib import Path

from ._errors import SetupError

OLDEST = (2, 10)
_REQUIREMENT = "'torch>={}.{}'".format(*OLDEST)


@dataclass(frozen=True)
class Installation:
    version: str
    commit: str
    cxx11_abi: bool
    root: Path

    @property
    def libraries(self) -> Path:
        return self.root / "lib"

    @property
    def headers(self) -> Path:
        if (self.root / "include" / "ATen").is_dir():
            return self.root / "include"
        # conda links the libraries in from $PREFIX/lib and keeps the headers in $PREFIX/include.
        return (self.libraries / "libc10.so").resolve().parent.parent / "include"


def require() -> None:
    """Raise unless PyTorch is installed, without importing it."""
    if importlib.util.find_spec("torch") is None:
        raise SetupError(f"PyTorch is not installed. Install it with: pip install {_REQUIREMENT}")


def installation() -> Installation:
    """Import PyTorch and describe it."""
    require()
    import torch

    version = str(torch.__version__)
    if tuple(int(number) for number in re.findall(r"\d+", version)[:2]) < OLDEST:
        raise SetupError(
            f"PyTorch {version} is too old. Upgrade it with: pip install --upgrade {_REQUIREMENT}"
        )
    return Installation(
        version=version,
        commit=torch.version.git_version,
        cxx11_abi=torch.compiled_with_cxx11_abi(),
        root=Path(torch.__file__).resolve().parent,
    )


def forget_dispatch_keys() -> None:
    """torch.compile's dispatcher remembers where each kernel was, and would call one that left.

    This is the package's only use of PyTorch's private Python names. It has been tried on PyTorch
    2.10 and 2.16.
    """
    from torch._ops import get_cached_ops

    for operator in list(get_cached_ops()):  # type: ignore[no-untyped-call]
        operator._dispatch_cache.clear()
