"""Runs a call under stock PyTorch and under opsift, and compares all that a program can see."""

import copy
import warnings
from collections import Counter
from dataclasses import dataclass

import pytest
import torch

import opsift
from opsift import _plugin

from .tensors import bits


def check(family, function, *args, reference=None, exact=True, strict=True, **kwargs):
    """Asserts that `function` behaves the same with the plug-in, and returns its result or error.

    Each side gets its own copy of the arguments, with the same layouts and aliasing. If the call
    is valid, `family` must have served it. `reference` replaces `function` on the stock side.
    Without `exact`, NaNs may differ in their bits, and so may true bools. Without `strict`, the
    call must have gone to the stock kernel instead.
    """
    stock = _observe(reference or function, args, kwargs)
    served, fallbacks = _counts(family)
    with opsift.enable(strict=strict):
        ours = _observe(function, args, kwargs)

    if isinstance(ours.result, Exception) and not isinstance(stock.result, Exception):
        raise ours.result
    if isinstance(stock.result, Exception):
        assert type(ours.result) is type(stock.result), f"{ours.result!r}, not {stock.result!r}"
        _assert_untouched(ours.arguments, _tensors_in((args, kwargs)))
        return ours.result

    if strict:
        assert _counts(family)[0] > served, f"{family} did not serve the call"
    else:
        assert _counts(family)[1] > fallbacks, f"{family} recorded no fallback"
    _assert_same_outcome(ours, stock, exact)
    return ours.result


def check_all(function, calls, reference):
    """As `check`, for many pairs of `args` and `kwargs`. Returns what became of each call."""
    expected = [_observe(reference, *call) for call in calls]
    fates = []
    with opsift.enable(strict=True):
        actual = []
        for call in calls:
            served = counted("served")
            actual.append(_observe(function, *call))
            fates.append("served" if counted("served") > served else "not ours")
    for i, (call, ours, stock) in enumerate(zip(calls, actual, expected, strict=True)):
        if isinstance(ours.result, RuntimeError) and "strict mode" in str(ours.result):
            fates[i] = f"left to stock ({str(ours.result).partition('kernel: ')[2]})"
            with opsift.enable():
                ours = _observe(function, *call)
        try:
            if isinstance(stock.result, Exception):
                fates[i] = "refused by both"
                assert type(ours.result) is type(stock.result)
                _assert_untouched(ours.arguments, _tensors_in(call))
            else:
                _assert_same_outcome(ours, stock, exact=False)
        except AssertionError as error:
            raise AssertionError(f"{call} gives\n{ours.result!r}, not\n{stock.result!r}") from error
    return fates


def check_raises(error, family, function, *args, **kwargs):
    """As `check`, for a call that is known to be invalid."""
    assert type(check(family, function, *args, **kwargs)) is error


def check_refused(error, function, *args, match=None):
    """For a bad call that stock PyTorch must not be shown, as it accepts it or corrupts memory."""
    for strict in (True, False):
        arguments = copy.deepcopy(args)
        with opsift.enable(strict=strict), pytest.raises(error, match=match):
            function(*arguments)
        _assert_untouched(_tensors_in(arguments), _tensors_in(args))


def with_gradients(function):
    """Makes `function` also return the gradients of its first result."""

    def differentiated(*args, **kwargs):
        result = function(*args, **kwargs)
        output = _tensors_in(result)[0]
        # Small integers, so that sums are exact in any order.
        upstream = (torch.arange(output.numel()) % 5 - 2).reshape(output.shape).to(output.dtype)
        leaves = [tensor for tensor in _tensors_in(args) if tensor.requires_grad]
        return result, torch.autograd.grad(output, leaves, upstream)

    return differentiated


def with_second_gradients(function):
    """Makes `function` return first and second gradients of the squares of its first result."""

    def differentiated(*args, **kwargs):
        leaves = [tensor for tensor in _tensors_in(args) if tensor.requires_grad]

        def gradients_of_squares(outputs):
            total = sum((output * output).sum() for output in outputs)
            return torch.autograd.grad(total, leaves, create_graph=True, materialize_grads=True)

        first = gradients_of_squares(_tensors_in(function(*args, **kwargs))[:1])
        return first, gradients_of_squares(first)

    return differentiated


def check_derivatives(family, function, *args):
    """First and second gradients. Give it float64, in which these sums are exact in any order."""
    check(family, with_gradients(function), *args)
    check(family, with_second_gradients(function), *args)


def check_bad_index(family, function, *args, bad, size):
    """The error is of stock's type, names the index and the size, and leaves all untouched."""
    message = str(check(family, function, *args))
    assert f"index {bad} is out of bounds" in message
    assert f"size {size}" in message


def counted(what, family=None):
    """The calls "served" or "compared" so far, by one family or by all."""
    entries = _plugin.summary().operators.items()
    return sum(getattr(entry, what) for name, entry in entries if family in (None, name))


def on_one_thread(function):
    """Where indices repeat, stock has a definite answer only on one thread."""

    def serial(*args, **kwargs):
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            return function(*args, **kwargs)
        finally:
            torch.set_num_threads(threads)

    return serial


def assert_same_values(actual, expected, exact=True):
    differs = bits(actual) != bits(expected)
    if not exact and differs.any():
        if actual.dtype == torch.bool:
            differs = (bits(actual) != 0) != (bits(expected) != 0)
        elif actual.is_complex():
            return assert_same_values(*map(torch.view_as_real, (actual, expected)), exact)
        elif actual.is_floating_point():
            differs &= ~(actual.isnan() & expected.isnan())
    assert not differs.any(), f"the bits are\n{bits(actual)}\nnot\n{bits(expected)}"
    return None


@dataclass
class _Outcome:
    result: object
    arguments: list  # the tensors among them, after the call
    modified: list  # whether the version counter of each rose
    warnings: Counter


def _tensors_in(value):
    if isinstance(value, torch.Tensor):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)):
        return [tensor for item in value for tensor in _tensors_in(item)]
    return []


def _observe(function, args, kwargs):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.filterwarnings("ignore", "ComplexHalf support")
        args, kwargs = copy.deepcopy((args, kwargs))
        arguments = _tensors_in((args, kwargs))
        versions = [tensor._version for tensor in arguments]
        caught.clear()
        try:
            result = function(*args, **kwargs)
        except (RuntimeError, IndexError, TypeError, ValueError, OverflowError) as error:
            result = error
    return _Outcome(
        result,
        arguments,
        [tensor._version > before for tensor, before in zip(arguments, versions, strict=True)],
        Counter((each.category, str(each.message)) for each in caught),
    )


def _counts(family):
    entry = opsift.stats().get(family, {"served": 0, "fallbacks": {}})
    return entry["served"], sum(entry["fallbacks"].values())


def _describe(tensor):
    meaningful = [size > 1 and tensor.numel() > 0 for size in tensor.shape]
    strides = [stride for stride, counts in zip(tensor.stride(), meaningful, strict=True) if counts]
    return tensor.dtype, tuple(tensor.shape), strides, tensor.requires_grad, tensor.is_conj()


def _memory_of(tensor):
    return torch.empty(0, dtype=torch.uint8).set_(tensor.untyped_storage())


def _gaps_of(tensors):
    """The memory behind each tensor, with the elements of them all zeroed."""
    blanked = copy.deepcopy([tensor.detach() for tensor in tensors])
    for tensor in blanked:
        bits(tensor).zero_()
    return [_memory_of(tensor) for tensor in blanked]


def _same_memory(first, second):
    return all(
        torch.equal(_memory_of(a), _memory_of(b)) for a, b in zip(first, second, strict=True)
    )


def _assert_untouched(after, before):
    for now, original in zip(after, before, strict=True):
        # Stock PyTorch, which reports most errors, may have enlarged an out= by then.
        memory = _memory_of(original)
        assert torch.equal(_memory_of(now)[: len(memory)], memory), "a failed call wrote something"


def _returned_arguments(outcome):
    return [
        [result is argument for argument in outcome.arguments]
        for result in _tensors_in(outcome.result)
    ]


def _assert_same_outcome(ours, stock, exact):
    assert type(ours.result) is type(stock.result)
    assert ours.warnings == stock.warnings
    assert ours.modified == stock.modified
    assert _returned_arguments(ours) == _returned_arguments(stock)
    for actual, expected in zip(
        _tensors_in(ours.result) + ours.arguments,
        _tensors_in(stock.result) + stock.arguments,
        strict=True,
    ):
        assert _describe(actual) == _describe(expected)
        assert_same_values(actual, expected, exact)
    if not _same_memory(ours.arguments, stock.arguments):
        assert _same_memory(_gaps_of(ours.arguments), _gaps_of(stock.arguments)), "a stray write"
