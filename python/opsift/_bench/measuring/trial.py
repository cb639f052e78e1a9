"""A case made ready to run: its inputs, stock PyTorch's answer, and a call for each contender."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from time import perf_counter
from typing import Any

import torch
from torch import Tensor

import opsift

from ..cases.case import Case, Form, Function, Specialist
from ..cases.data import make_all
from .tensors import agree, as_numpy, flatten

Call = Callable[[], Any]


def bind(
    case: Case, function: Function, arguments: tuple[Any, ...], out: object = None
) -> "partial[Any]":
    """A call of `function` with the case's options."""
    return partial(function, *arguments, **case.options, **({} if out is None else {"out": out}))


def array_function(form: Form) -> Function:
    """opsift's own function for the form, on NumPy arrays."""
    given = form.array_function or form.torch.__name__
    function: Function = getattr(opsift, given) if isinstance(given, str) else given
    return function


def own_arguments(form: Form, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """An in-place call gets its own copy of the target, so that the inputs stay as made."""
    target, *others = arguments
    return (target.clone() if form.in_place else target, *others)


class Trial:
    """Make and use it with the plug-in off, so that opsift never judges its own results."""

    def __init__(self, case: Case, device: str = "cpu") -> None:
        self._case = case
        torch.manual_seed(0)
        with torch.device(device):
            self.arguments = make_all(case.arguments)
        self.fits_numpy = all(tensor.dtype != torch.bfloat16 for tensor in flatten(self.arguments))
        self.expected = self._outputs(self.torch_call(None), nullcontext)
        self._reference = self._comparable(self.expected)

    def new_out(self) -> Tensor | tuple[Tensor, ...]:
        outputs = tuple(torch.zeros_like(tensor) for tensor in self.expected)
        return outputs if len(outputs) > 1 else outputs[0]

    def torch_call(self, out: object) -> "partial[Any]":
        return bind(self._case, self._case.form.torch, self._own_arguments(), out)

    def arrays_call(self, with_out: bool) -> "partial[Any]":
        """A call of opsift's own function, on NumPy arrays."""
        function = array_function(self._case.form)
        out = as_numpy(self.new_out()) if with_out else None
        return bind(self._case, function, as_numpy(self._own_arguments()), out)

    def is_right(
        self,
        call: "partial[Any]",
        context: Callable[[], AbstractContextManager[None]] = nullcontext,
        tolerance: float = 0.0,
    ) -> bool:
        return agree(self._comparable(self._outputs(call, context)), self._reference, tolerance)

    def is_right_on_arrays(self, call: "partial[Any]") -> bool:
        """Before 2.14 PyTorch rounds the rank of a quantile, and only the plug-in follows it."""
        rounds_ranks = torch.__version__ < "2.14"
        return self.is_right(call, tolerance=self._case.form.numpy_tolerance * rounds_ranks)

    def numpy_call(self, with_out: bool) -> Call | None:
        """NumPy's fastest idiom for these inputs, if it has their dtype."""
        form = self._case.form
        if not self.fits_numpy or not form.numpy:
            return None
        idioms: list[tuple[Function, object]] = [(idiom, None) for idiom in form.numpy]
        if with_out:
            idioms += [(idiom, as_numpy(self.new_out())) for idiom in form.numpy_out or ()]
        calls = [
            bind(self._case, idiom, as_numpy(self._own_arguments()), out) for idiom, out in idioms
        ]
        right = [call for call in calls if self.is_right(call, tolerance=form.numpy_tolerance)]
        # NumPy's vectorised sort misorders some float16 arrays; any other difference is our fault.
        if right != calls and getattr(self.arguments[0], "dtype", None) != torch.float16:
            raise AssertionError(f"NumPy gives another result for '{self._case.name}'")
        return right[0] if len(right) == 1 else min(right, key=_best_seconds, default=None)

    def specialist_call(self, with_out: bool) -> tuple[str, Call] | None:
        """The name and call of the fastest installed specialist that takes these inputs."""
        if not self.fits_numpy:
            return None
        calls = [
            (specialist.name, self._checked_call(specialist, with_out))
            for specialist in self._case.form.specialists
            if bind(self._case, specialist.suits, as_numpy(self.arguments))()
        ]
        if len(calls) == 1:
            return calls[0]
        return min(calls, key=lambda named: _best_seconds(named[1]), default=None)

    def _checked_call(self, specialist: Specialist, with_out: bool) -> Call:
        out = as_numpy(self.new_out()) if with_out and specialist.takes_out else None
        call = bind(self._case, specialist.function, as_numpy(self._own_arguments()), out)
        if specialist.skips_indices:
            is_right = agree(flatten(call()), self.expected[:1], tolerance=0)
        else:
            is_right = self.is_right(call)
        if not is_right:
            raise AssertionError(f"{specialist.name} gives another result for '{self._case.name}'")
        return call

    def _own_arguments(self) -> tuple[Any, ...]:
        return own_arguments(self._case.form, self.arguments)

    def _outputs(
        self, call: "partial[Any]", context: Callable[[], AbstractContextManager[None]]
    ) -> list[Tensor]:
        with context():
            result = call()
        written = call.args[0] if self._case.form.in_place else call.keywords.get("out", result)
        return flatten(written)

    def _comparable(self, outputs: list[Tensor]) -> list[Tensor]:
        without_ties = self._case.form.without_ties
        if without_ties is None:
            return outputs
        return flatten(without_ties(outputs, *self.arguments, **self._case.options))


def _best_seconds(call: Call) -> float:
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.01:
        start = perf_counter()
        call()
        times.append(perf_counter() - start)
    return min(times)
