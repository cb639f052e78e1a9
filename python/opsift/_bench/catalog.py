"""Finds the operators' files in `families`, and the cases that a command line asks for."""

import functools
import importlib
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .. import _plugin
from . import families
from .cases.case import TINY_CALLS, Case, Family, Group
from .programs import PROGRAMS, Program

# The family of whole steps of programs, which only the plug-in can run.
STEPS = "steps"
# The family of jobs, from several operators, that have targets against specialised libraries.
SPECIALISTS = "specialists"


@dataclass(frozen=True)
class Entry:
    """A case, with the operator and the group under which it is reported."""

    operator: str
    group: Group
    case: Case

    @property
    def name(self) -> str:
        kind = "tiny " if self.group.name == TINY_CALLS else ""
        return f"{self.operator} {kind}{self.case.name}"


@dataclass(frozen=True)
class MemoryLoop:
    operator: str
    name: str
    run: Callable[[], None]


@functools.cache
def _modules_by_operator() -> dict[str, str]:
    found = pkgutil.walk_packages(families.__path__, f"{families.__name__}.")
    modules = {module.name.rpartition(".")[2]: module.name for module in found if not module.ispkg}
    return {name: module for name, module in modules.items() if not name.startswith("_")}


def operators() -> list[str]:
    """The names of all families, in alphabetical order."""
    return sorted(_modules_by_operator())


def family(operator: str) -> Family:
    found: Family = importlib.import_module(_modules_by_operator()[operator]).FAMILY
    return found


def entries(operator: str) -> list[Entry]:
    groups = family(operator).groups
    return [Entry(operator, group, case) for group in groups for case in group.cases]


def find_entries(names: Sequence[str], text: str, on_arrays: bool = False) -> list[Entry]:
    """The fixed cases of the named operators, or of all, with `text` in their name."""
    offered = [name for name in operators() if not on_arrays or name != STEPS]
    chosen = _plugin.known_names(names, offered, "operator") or offered
    found = [entry for name in chosen for entry in entries(name) if text in entry.name]
    return _at_least_one(found, text)


def find_many_core_entries(names: Sequence[str], text: str) -> list[Entry]:
    """Likewise the cases of the many-core model."""
    offered = [name for name in operators() if family(name).many_cores]
    found = [
        entry
        for name in _plugin.known_names(names, offered, "operator") or offered
        for case in family(name).many_cores
        if text in (entry := Entry(name, Group(name, None, [case]), case)).name
    ]
    return _at_least_one(found, text)


def _at_least_one(found: list[Entry], text: str) -> list[Entry]:
    if not found:
        raise ValueError(f"no case has {text!r} in its name")
    return found


def find_memory_loops(names: Sequence[str], text: str) -> list[MemoryLoop]:
    """The memory loops of the named operators, or of all, with `text` in their name."""
    return [
        MemoryLoop(operator, name, run)
        for operator in operators()
        if not names or operator in names
        for name, run in family(operator).memory_loops.items()
        if text in f"{operator} {name}"
    ]


def find_cuda_cases(
    names: Sequence[str], text: str, rows: int, cols: int
) -> list[tuple[str, Case]]:
    """Likewise the CUDA cases for one size of input, each with its operator."""
    return [
        (operator, case)
        for operator in names or operators()
        if (cuda_cases := family(operator).cuda_cases)
        for case in cuda_cases(rows, cols)
        if text in f"{operator} {case.name}"
    ]


def find_programs(names: Sequence[str]) -> list[type[Program]]:
    """The named programs, or all."""
    by_name = {program.name: program for program in PROGRAMS}
    return [
        by_name[name] for name in _plugin.known_names(names, list(by_name), "program") or by_name
    ]
