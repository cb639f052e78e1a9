"""The vocabulary in which the families write their cases."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .data import Data

Function = Callable[..., Any]

TINY_CALLS = "tiny calls"


@dataclass(frozen=True)
class Form:
    """One way to call an operator. Each function here takes a case's arguments."""

    torch: Function
    # The same job in each good NumPy idiom. The fastest on a case stands for NumPy.
    numpy: Sequence[Function]
    # None if the operator has no `out=`. Otherwise any further idioms that take one.
    numpy_out: Sequence[Function] | None = None
    in_place: bool = False
    # The position of the argument that holds the data, which gives a case its dtype and shape.
    subject: int = 0
    # Whether only as much of the subject need be read as the result holds.
    reads_part: bool = False
    # Takes the outputs before the arguments, and reduces them to what no order of ties changes.
    without_ties: Function | None = None
    # How far NumPy's arithmetic may differ from PyTorch's. opsift's may not.
    numpy_tolerance: float = 0.0

    def __call__(self, label: str, *arguments: object, **options: object) -> "Case":
        return Case(label, self, arguments, options)


@dataclass(frozen=True)
class Case:
    label: str
    form: Form
    arguments: tuple[object, ...]
    options: Mapping[str, object]

    @property
    def name(self) -> str:
        subject = self.arguments[self.form.subject]
        assert isinstance(subject, Data)
        return f"{self.label}: {subject.description}"


@dataclass(frozen=True)
class Group:
    """Cases that share a target: the geometric mean of the peer's time over ours."""

    name: str
    target: float | None
    cases: Sequence[Case]


def group(name: str, target: float | None, *cases: Case) -> Group:
    return Group(name, target, cases)


def tiny_calls(*cases: Case) -> Group:
    """Calls on some 100 elements. Their peer is stock PyTorch alone."""
    return Group(TINY_CALLS, 1.3, cases)
