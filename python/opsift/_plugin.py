"""Switches opsift's kernels in and out of PyTorch."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypedDict

from ._adapter import Adapter, Counters, ensure_built

DEVICES = ("cpu", "cuda")
# CUDA joins these once its kernels have passed on a GPU, and measured faster there.
DEFAULT_DEVICES = ("cpu",)

Names = str | Iterable[str]


class Stats(TypedDict):
    served: int
    fallbacks: dict[str, int]


@dataclass(frozen=True)
class _Settings:
    operators: tuple[str, ...]
    devices: tuple[str, ...]
    strict: bool


# Reentrant, because under `opsift run` the first import of torch enables the plug-in.
_lock = threading.RLock()
_adapter: Adapter | None = None
_settings: _Settings | None = None
_compare = False


class Scope:
    """What `enable` returns. Leaving a `with` block restores the state from before that call."""

    def __init__(self, previous: _Settings | None) -> None:
        self._previous = previous

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        _switch(self._previous)


def enable(
    only: Names | None = None,
    exclude: Names | None = None,
    devices: Names | None = None,
    strict: bool = False,
) -> Scope:
    """Serve PyTorch's operators from opsift, in every thread, replacing any earlier choice.

    `only` and `exclude` name operator families, such as "kthvalue", and `devices` names device
    types: "cpu", which is the default, or "cuda". With `strict`, a valid call that would go to the
    stock kernel raises.

    Raises ValueError for an unknown name, and SetupError if the adapter cannot be built.
    """
    chosen_devices = known_names(DEFAULT_DEVICES if devices is None else devices, DEVICES, "device")
    offered = operators()
    wanted = offered if only is None else known_names(only, offered, "operator")
    unwanted = () if exclude is None else known_names(exclude, offered, "operator")
    chosen = tuple(name for name in wanted if name not in unwanted)
    return Scope(_switch(_Settings(chosen, chosen_devices, bool(strict))))


def disable() -> None:
    """Restore PyTorch's own kernels."""
    _switch(None)


def stats() -> dict[str, Stats]:
    """For each operator called since import: the calls served, and the fallbacks by reason."""
    return {
        name: {"served": entry["served"], "fallbacks": entry["fallbacks"]}
        for name, entry in counters().items()
    }


def counters() -> dict[str, Counters]:
    return {} if _adapter is None else _adapter.counters()


def operators() -> tuple[str, ...]:
    return _loaded_adapter().operators


def compare_with_stock() -> None:
    """Make every later `enable` also run, check and time the stock kernel on served calls."""
    global _compare
    _compare = True


def known_names(names: Names, choices: Sequence[str], kind: str) -> tuple[str, ...]:
    given = [names] if isinstance(names, str) else list(names)
    for name in given:
        if name not in choices:
            raise ValueError(f"unknown {kind} {name!r}; choose from {', '.join(sorted(choices))}")
    return tuple(choice for choice in choices if choice in given)


def _loaded_adapter() -> Adapter:
    global _adapter
    with _lock:
        if _adapter is None:
            _adapter = Adapter(ensure_built())
        return _adapter


def _switch(settings: _Settings | None) -> _Settings | None:
    """Put `settings` into effect, and return those that held before."""
    global _settings
    with _lock:
        if settings is not None:
            _loaded_adapter().serve(settings.operators, settings.devices, settings.strict, _compare)
        elif _adapter is not None:
            _adapter.serve((), (), strict=False, compare=False)
        previous, _settings = _settings, settings
        return previous
