"""Switches opsift's kernels in and out of PyTorch."""

import os
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from typing import TypedDict

import _opsift_startup

from . import _environment, _pytorch
from ._adapter import Adapter
from ._environment import DEFAULT_DEVICES, Choice
from ._errors import SetupError
from ._report.ledger import Row
from ._report.summary import Summary, summarise
from ._report.text import Report, describe

DEVICES = ("cpu", "cuda")

Names = str | Iterable[str]


class Stats(TypedDict):
    served: int
    fallbacks: dict[str, int]


class _Stopwatch:
    def __init__(self) -> None:
        self._seconds = 0.0
        self._running_since: float | None = None

    def seconds(self) -> float:
        since = self._running_since
        return self._seconds + (0.0 if since is None else time.monotonic() - since)

    def switch(self, is_on: bool) -> None:
        self._seconds = self.seconds()
        self._running_since = time.monotonic() if is_on else None

    def reset(self) -> None:
        self.switch(self._running_since is not None)
        self._seconds = 0.0


_lock = threading.RLock()
# A child must not inherit the lock from a thread that it does not have.
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)
_adapter: Adapter | None = None
_choice: Choice | None = None
_has_chosen_itself = False  # rather than followed its parent process
_time_comparing = _Stopwatch()
_left_out_when_comparing: tuple[str, ...] = ()


class Scope:
    """What `enable` returns. Leaving a `with` block restores the state from before that call."""

    def __init__(self, previous: Choice | None) -> None:
        self._previous = previous

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        _choose(self._previous)


def enable(
    only: Names | None = None,
    exclude: Names | None = None,
    devices: Names | None = None,
    strict: bool = False,
    compare: bool = False,
) -> Scope:
    """Serve PyTorch's operators from opsift, replacing any earlier choice.

    That holds in every thread, and in the processes that this one starts from now on.

    `only` and `exclude` name operator families, such as "kthvalue", and `devices` names device
    types: "cpu", which is the default, or "cuda". With `strict`, a valid call that would go to the
    stock kernel raises. With `compare`, stock runs too on each served call, and `report()` tells
    what was saved and what differed.

    Raises ValueError for an unknown name, and SetupError if the adapter cannot be built.
    """
    chosen_devices = known_names(DEFAULT_DEVICES if devices is None else devices, DEVICES, "device")
    unwanted = left_out(only, exclude, operators())
    return Scope(_choose(Choice(unwanted, chosen_devices, bool(strict), bool(compare))))


def disable() -> None:
    """Restore PyTorch's own kernels."""
    _choose(None)


def stats() -> dict[str, Stats]:
    """For each operator called in this process: the calls served, and the fallbacks by reason."""
    return {
        name: {"served": family.served, "fallbacks": family.fallbacks}
        for name, family in summary().operators.items()
    }


def report() -> Report:
    """`stats()` as a table. After `enable(compare=True)`, also the time saved and what differed."""

    def excluding(names: list[str]) -> str:
        return f"enable(exclude={sorted({*_left_out_when_comparing, *names})})"

    return Report(describe(summary(), excluding))


def reset_stats() -> None:
    """Start `stats()` and `report()` afresh. The report of `opsift run` still counts everything."""
    with _lock:
        if _adapter is not None:
            _adapter.reset_rows()
        _time_comparing.reset()


def summary() -> Summary:
    rows: list[Row] = [] if _adapter is None else _adapter.rows()
    seconds = _time_comparing.seconds()
    own_rows = [row for row in rows if row.what != "processes"]  # a forked child has its parent's
    return summarise(own_rows, seconds, was_comparing=seconds > 0)


def operators() -> tuple[str, ...]:
    return _loaded_adapter().operators


def left_out(only: Names | None, exclude: Names | None, offered: Sequence[str]) -> tuple[str, ...]:
    wanted = offered if only is None else known_names(only, offered, "operator")
    unwanted = () if exclude is None else known_names(exclude, offered, "operator")
    return tuple(name for name in offered if name in unwanted or name not in wanted)


def known_names(names: Names, choices: Sequence[str], kind: str) -> tuple[str, ...]:
    given = [names] if isinstance(names, str) else list(names)
    for name in given:
        if name not in choices:
            raise ValueError(f"unknown {kind} {name!r}; choose from {', '.join(sorted(choices))}")
    return tuple(choice for choice in choices if choice in given)


def follow_environment() -> None:
    """Do as the parent process or OPSIFT_ENABLE says. This runs within `import torch`."""
    try:
        _switch(_environment.read_choice())
    except (SetupError, RuntimeError) as error:
        run = _environment.read_run()
        if run is not None and run.started_this_process():
            # Not an Exception, which a program might catch around its import and so run unserved.
            sys.exit(f"opsift: {error}")
        # A worker must not exit here: its pool would replace it with one that fails likewise.
        print(f"opsift: this process runs on stock PyTorch: {error}", file=sys.stderr)


def _loaded_adapter() -> Adapter:
    global _adapter
    # This imports torch, which may load the adapter. Under the lock, that would deadlock with
    # another thread that is importing torch.
    if _adapter is None:
        _pytorch.installation()
    with _lock:
        if _adapter is None:
            _adapter = Adapter(_environment.read_run())
        return _adapter


def _switch(choice: Choice | None) -> Choice | None:
    """Put `choice` into effect in this process, and return the one that held before."""
    global _choice, _left_out_when_comparing
    adapter = _adapter if choice is None else _loaded_adapter()
    with _lock:
        compare = False
        if adapter is not None and choice is not None:
            run = _environment.read_run()
            unwanted = {*choice.left_out, *(run.left_out if run else ())}
            served = [name for name in adapter.operators if name not in unwanted]
            compare = choice.compare or (run is not None and run.compare)
            adapter.serve(served, choice.devices, choice.strict, compare)
            if compare:
                _left_out_when_comparing = choice.left_out
        elif adapter is not None:
            adapter.serve((), (), strict=False, compare=False)
        _time_comparing.switch(compare)
        previous, _choice = _choice, choice
        return previous


def _choose(choice: Choice | None) -> Choice | None:
    """The same for the program's own choice, which its later children follow."""
    global _has_chosen_itself
    with _lock:
        previous = _switch(choice)
        _has_chosen_itself = True
        _pass_on(choice)
        return previous


def _pass_on(choice: Choice | None) -> None:
    import multiprocessing  # which PyTorch has loaded, and arrays do not need

    _environment.write_choice(choice)
    # A fork server's children get the environment that the server started with, which may be out of
    # date. But multiprocessing pickles this dictionary for each child.
    multiprocessing.current_process()._config["opsift"] = _CurrentChoice()  # type: ignore[attr-defined]


class _CurrentChoice:
    """The process that unpickles this adopts the choice of the one that pickled it."""

    def __reduce__(self) -> tuple[object, tuple[Choice | None]]:
        return _adopt, (_environment.read_choice(),)


def _adopt(choice: Choice | None) -> _CurrentChoice:
    if not _has_chosen_itself:
        _environment.write_choice(choice)
        if "torch" in sys.modules:
            follow_environment()
        else:
            _opsift_startup.watch_for_torch()
    return _CurrentChoice()
