"""The classes in which an operator's file describes its cases.

A Form is one way to call the operator, and calling it with a label and arguments gives a Case:

    take = Form(torch.take, numpy=[np.take])
    case = take("small table", normal(256), integers(1000, below=256))

Fixed cases are listed in Groups. A Family holds the groups and all else about one operator.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .data import Data
from .draw import Draw

Function = Callable[..., Any]

TINY_CALLS = "tiny calls"


@dataclass(frozen=True)
class Specialist:
    """Another library's way to do a job. Its functions take a case's arguments as NumPy arrays."""

    name: str
    function: Function
    # Whether the library is installed, and can do the job on these arguments. This is not timed.
    suits: Callable[..., bool]
    takes_out: bool = False
    # True if it finds only the values, where opsift also finds their indices.
    skips_indices: bool = False


@dataclass(frozen=True)
class Form:
    """One way to call an operator. Each function here takes a case's arguments."""

    torch: Function
    # Each good way to get the same outputs from NumPy. The fastest on a case stands for NumPy.
    numpy: Sequence[Function]
    # None if the operator has no `out=`. Otherwise any further NumPy idioms that take an `out`.
    numpy_out: Sequence[Function] | None = None
    # The fastest of those that suit a case stands for them all.
    specialists: Sequence[Specialist] = ()
    # opsift's function on arrays, or its name, where that is not the name of `torch`.
    array_function: Function | str | None = None
    in_place: bool = False
    # The position of the argument that holds the data, which gives a case its dtype and shape.
    main_input: int = 0
    # True if the call need read only as many bytes of its main input as it returns, as in a gather.
    reads_part: bool = False
    # Where equal elements allow several right answers, this maps all of them to the same tensors,
    # which are compared instead. It takes the list of outputs, and then the case's arguments.
    without_ties: Function | None = None
    # How far NumPy's rounding may take its result from PyTorch's. The plug-in must match exactly.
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
        main_input = self.arguments[self.form.main_input]
        assert isinstance(main_input, Data)
        return f"{self.label}: {main_input.description}"


@dataclass(frozen=True)
class Group:
    """Cases that share a target for the geometric mean of the peer's time over opsift's."""

    name: str
    target: float | None
    cases: Sequence[Case]
    # Takes the place of `target` on one thread.
    one_thread_target: float | None = None

    def target_on(self, threads: int) -> float | None:
        return self.one_thread_target if threads == 1 and self.one_thread_target else self.target


@dataclass(frozen=True)
class Family:
    """An operator's cases. Each kind of measurement leaves out a family that has none for it."""

    # The fixed cases on the CPU.
    groups: Sequence[Group]
    # Calls on about 20M elements for `--measure cores`. They run on arrays, so none has bfloat16.
    many_cores: Sequence[Case] = ()
    # Makes one random case for `--sweep`.
    draw: Callable[[Draw], Case] | None = None
    # The cases for `--device cuda`, given the rows and columns of a float32 input. The plug-in
    # must serve each of them on a GPU.
    cuda_cases: Callable[[int, int], Sequence[Case]] | None = None
    # Loops for `--measure memory`, by name. Their sizes change as they go, so that memory kept
    # from one iteration does not fit the next. They are pickled, so they cannot be lambdas.
    memory_loops: Mapping[str, Callable[[], None]] = field(default_factory=dict)


def group(name: str, target: float | None, *cases: Case) -> Group:
    return Group(name, target, cases)


def tiny_calls(*cases: Case) -> Group:
    """Calls on about 100 elements. The plug-in's peer for them is stock PyTorch, never NumPy."""
    return Group(TINY_CALLS, 1.3, cases)
