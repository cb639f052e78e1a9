"""New processes, which inherit no threads or memory from earlier measurements."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from threading import Barrier
from typing import TypeVar

import torch

from ... import _plugin

# Stock PyTorch, and the plug-in.
SIDES = ("torch", "opsift")

_Outcome = TypeVar("_Outcome")


def run_in_processes(
    function: Callable[..., _Outcome], argument_lists: Sequence[tuple[object, ...]], threads: int
) -> list[_Outcome]:
    """Calls `function(barrier, *arguments)` for all the argument lists at once, a process each."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([function.__module__])  # so PyTorch is imported only once
    with (
        context.Manager() as manager,
        ProcessPoolExecutor(
            len(argument_lists), context, torch.set_num_threads, (threads,)
        ) as pool,
    ):
        barrier = manager.Barrier(len(argument_lists))
        futures = [pool.submit(_call_or_abort, function, barrier, *each) for each in argument_lists]
        return [future.result() for future in futures]


def _call_or_abort(
    function: Callable[..., _Outcome], barrier: Barrier, *arguments: object
) -> _Outcome:
    try:
        return function(barrier, *arguments)
    except BaseException:
        barrier.abort()  # or the other processes would wait for ever
        raise


def kernels_of(side: str) -> AbstractContextManager[None]:
    return _plugin.enable() if side == "opsift" else nullcontext()
