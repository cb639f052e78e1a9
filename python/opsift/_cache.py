"""Keeps compiled adapters between runs. Each is a file in a private folder of its own."""

import fcntl
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from ._errors import SetupError

_FILE = "adapter.so"
_WORKSPACE = "building-"


def find(key: str) -> Path | None:
    """The finished adapter for `key`, if there is one that only this user can have written."""
    for folder in _folders(key):
        if _is_private(folder) and _is_private(folder / _FILE):
            return folder / _FILE
    return None


def store(key: str, build: Callable[[Path], None]) -> Path:
    """Have `build` write the adapter for `key`, unless another process gets there first."""
    folder = _writable_folder(key)
    adapter = folder / _FILE
    # The system drops the lock of a process that dies, so a killed build blocks nobody.
    with (folder / "lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        if _is_private(adapter):
            return adapter
        for abandoned in folder.glob(f"{_WORKSPACE}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=_WORKSPACE, dir=folder) as workspace:
            draft = Path(workspace, _FILE)
            build(draft)
            draft.chmod(0o700)
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(adapter)
    return adapter


def _folders(key: str) -> Iterator[Path]:
    """Where the adapter for `key` may live, best first."""
    name = f"{key}-user{os.geteuid()}"
    if chosen := os.environ.get("OPSIFT_CACHE_DIR"):
        yield Path(chosen, name).absolute()
        return
    # Unlike Path.home(), this does not raise for a user who has no home.
    home_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    if Path(home_cache).is_absolute():
        yield Path(home_cache, "opsift", name)
    yield Path(tempfile.gettempdir(), f"opsift-{name}")


def _writable_folder(key: str) -> Path:
    refusals = []
    for folder in _folders(key):
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            refusals.append(f"{folder}: {error.strerror}")
            continue
        if _is_private(folder) and os.access(folder, os.W_OK):
            return folder
        refusals.append(f"{folder}: not writable by this user alone")
    raise SetupError(
        f"there is nowhere to keep the PyTorch adapter ({'; '.join(refusals)}). "
        "Set OPSIFT_CACHE_DIR to a folder that you can write to."
    )


def _is_private(path: Path) -> bool:
    try:
        status = path.lstat()
    except OSError:
        return False
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
