"""Switches opsift on when a process imports PyTorch, if OPSIFT_ENABLE asks for it.

PyTorch imports this in every process, through the `torch.backends` entry point. So it lies outside
the opsift package, and imports nothing until it has read the variable.
"""

import os

ENABLE_VARIABLE = "OPSIFT_ENABLE"

_is_watching = False


def is_asked_for() -> bool:
    return os.environ.get(ENABLE_VARIABLE, "").lower() in ("1", "true", "yes", "on")


def autoload() -> None:
    """The entry point, which PyTorch calls near the end of its import."""
    if not _is_watching:
        _enable_if_asked()


def watch_for_torch() -> None:
    """Do the same without the entry point, which TORCH_DEVICE_BACKEND_AUTOLOAD may switch off."""
    global _is_watching
    from .import_hook import after_import

    if not _is_watching:
        _is_watching = True
        after_import("torch", _enable_if_asked)


def _enable_if_asked() -> None:
    if is_asked_for():
        from opsift._plugin import follow_environment

        follow_environment()
