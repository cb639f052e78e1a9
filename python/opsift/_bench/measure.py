"""Checks and times one case."""

from collections.abc import Iterator
from dataclasses import dataclass

from .. import _plugin
from . import floor
from .case import TINY_CALLS
from .catalog import Entry
from .tensors import byte_count
from .timing import Contender, medians
from .trial import Trial

# Below this size an output costs nothing to allocate, and `out=` would only repeat the case.
_OUT_WORTH_TIMING_BYTES = 1 << 20
# PyTorch's threads spin for some milliseconds after a call. NumPy is timed once they sleep.
_NUMPY_WARM_UP_SECONDS = 0.01


@dataclass(frozen=True)
class Result:
    operator: str
    group: str
    target: float | None
    case: str
    output: str  # "fresh", "out=" or "in place"
    correct: bool
    not_served: str | None  # the reason
    seconds: dict[str, float]  # by contender: "opsift", "torch", and any of "numpy" and "floor"

    @property
    def peer(self) -> str:
        if self.group == TINY_CALLS or "numpy" not in self.seconds:
            return "torch"
        return min("torch", "numpy", key=self.seconds.__getitem__)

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


def measure(entry: Entry) -> Iterator[Result]:
    """The case with a fresh output, and again with `out=` where that tells something."""
    trial = Trial(entry.case)
    yield _measure(entry, trial, with_out=False)
    has_out = entry.case.form.numpy_out is not None
    if has_out and byte_count(trial.expected) >= _OUT_WORTH_TIMING_BYTES:
        yield _measure(entry, trial, with_out=True)


def _measure(entry: Entry, trial: Trial, with_out: bool) -> Result:
    form = entry.case.form
    call = trial.torch_call(trial.new_out() if with_out else None)
    before = _calls_by_outcome(entry.operator)
    correct = trial.is_right(call, _plugin.enable)
    not_served = _why_not_served(before, _calls_by_outcome(entry.operator))

    contenders = {"opsift": Contender(call, uses_plugin=True), "torch": Contender(call)}
    if (numpy_call := trial.numpy_call(with_out)) is not None:
        contenders["numpy"] = Contender(numpy_call, warm_up_seconds=_NUMPY_WARM_UP_SECONDS)
    if entry.group.name != TINY_CALLS:
        traffic = floor.traffic(form, trial.arguments, trial.expected)
        contenders["floor"] = Contender(floor.probe(*traffic))
    return Result(
        operator=entry.operator,
        group=entry.group.name,
        target=entry.group.target,
        case=entry.case.name,
        output="out=" if with_out else "in place" if form.in_place else "fresh",
        correct=correct,
        not_served=not_served,
        seconds=medians(contenders) if correct else {},
    )


def _calls_by_outcome(operator: str) -> dict[str | None, int]:
    """Counts by the reason for falling back, with served calls under None."""
    entry = _plugin.stats().get(operator)
    return {} if entry is None else dict([(None, entry["served"]), *entry["fallbacks"].items()])


def _why_not_served(before: dict[str | None, int], after: dict[str | None, int]) -> str | None:
    outcomes = [outcome for outcome, count in after.items() if count > before.get(outcome, 0)]
    if not outcomes:
        return "did not reach opsift"
    return ", ".join(reason for reason in outcomes if reason is not None) or None
