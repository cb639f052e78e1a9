"""Checks and times one case."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import torch

from ... import _plugin
from ..cases.case import TINY_CALLS
from ..catalog import Entry
from . import floor
from .tensors import byte_count
from .timing import CAREFUL, Contender, Effort, medians
from .trial import Trial

# Below this size an output costs nothing to allocate, and `out=` would only repeat the case.
_OUT_WORTH_TIMING_BYTES = 1 << 20
# PyTorch's threads spin for some milliseconds after a call. A contender that does not use them
# warms up for this long, so that it is timed after they have gone to sleep.
_PYTORCH_SPIN_SECONDS = 0.01
# On arrays, the target for a tiny call is to be as fast as NumPy.
_TINY_ARRAYS_TARGET = 1


@dataclass(frozen=True)
class Result:
    operator: str
    group: str
    target: float | None
    case: str
    output: str  # "fresh", "out=" or "in place"
    correct: bool
    not_served: str | None  # the reason
    # By contender: "opsift", and any of "torch", "numpy", "specialist" and "floor".
    seconds: dict[str, float]
    specialist: str | None = None  # its name

    @property
    def peer(self) -> str:
        """The contender that opsift is judged against."""
        peers = [name for name in ("torch", "numpy", "specialist") if name in self.seconds]
        if self.group == TINY_CALLS and "torch" in peers:
            return "torch"
        return min(peers, key=self.seconds.__getitem__, default="numpy")

    def speed_up(self, contender: str) -> float | None:
        if contender not in self.seconds:
            return None
        return self.seconds[contender] / self.seconds["opsift"]

    @property
    def over_peer(self) -> float | None:
        return self.speed_up(self.peer)

    @property
    def times_floor(self) -> float | None:
        share = self.speed_up("floor")
        return None if share is None else 1 / share

    @property
    def slower_than_peer(self) -> bool:
        return self.over_peer is not None and self.over_peer < 1

    @property
    def disturbed(self) -> bool:
        """A floor far above a real contender means that the threads had to wait for cores."""
        return "floor" in self.seconds and self.seconds["floor"] > 3 * min(self.seconds.values())


def measure(entry: Entry, on_arrays: bool) -> Iterator[Result]:
    """The case with a fresh output, and again with `out=` if the output is large."""
    trial = Trial(entry.case)
    if on_arrays and not trial.fits_numpy:
        return
    yield measure_once(entry, trial, on_arrays)
    has_out = entry.case.form.numpy_out is not None
    if has_out and byte_count(trial.expected) >= _OUT_WORTH_TIMING_BYTES:
        yield measure_once(entry, trial, on_arrays, with_out=True)


def measure_once(
    entry: Entry, trial: Trial, on_arrays: bool, effort: Effort = CAREFUL, with_out: bool = False
) -> Result:
    is_tiny, not_served = entry.group.name == TINY_CALLS, None
    if on_arrays:
        call = trial.arrays_call(with_out)
        correct = trial.is_right_on_arrays(call)
        contenders = {"opsift": Contender(call, warm_up_seconds=_PYTORCH_SPIN_SECONDS)}
    else:
        call = trial.torch_call(trial.new_out() if with_out else None)
        before = _calls_by_outcome()
        correct = trial.is_right(call, _plugin.enable)
        not_served = _why_not_served(before, _calls_by_outcome())
        contenders = {"opsift": Contender(call, _plugin.enable), "torch": Contender(call)}
    form = entry.case.form
    if (numpy_call := trial.numpy_call(with_out)) is not None:
        contenders["numpy"] = Contender(numpy_call, warm_up_seconds=_PYTORCH_SPIN_SECONDS)
    specialist = None
    if not is_tiny and (found := trial.specialist_call(with_out)) is not None:
        specialist, its_call = found
        contenders["specialist"] = Contender(its_call, warm_up_seconds=_PYTORCH_SPIN_SECONDS)
    if not is_tiny:
        traffic = floor.traffic(form, trial.arguments, trial.expected)
        contenders["floor"] = Contender(floor.bare_transfer(*traffic))
    target = entry.group.target_on(torch.get_num_threads())
    return Result(
        operator=entry.operator,
        group=entry.group.name,
        target=_TINY_ARRAYS_TARGET if on_arrays and is_tiny else target,
        case=entry.case.name,
        output="out=" if with_out else "in place" if form.in_place else "fresh",
        correct=correct,
        not_served=not_served,
        seconds=medians(contenders, effort) if correct else {},
        specialist=specialist,
    )


def _calls_by_outcome() -> Counter[str | None]:
    """Counts by the reason for falling back, with served calls under None."""
    counts = Counter[str | None]()
    for entry in _plugin.stats().values():
        counts.update(dict([(None, entry["served"]), *entry["fallbacks"].items()]))
    return counts


def _why_not_served(before: Counter[str | None], after: Counter[str | None]) -> str | None:
    outcomes = after - before
    if not outcomes:
        return "did not reach opsift"
    return ", ".join(reason for reason in outcomes if reason is not None) or None
