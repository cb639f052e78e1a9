"""Finds the cases that a command line asks for."""

import importlib
import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass

from .. import _plugin
from . import families
from .case import TINY_CALLS, Case, Group

# Whole programs, which only the plug-in can run.
STEPS = "steps"


@dataclass(frozen=True)
class Entry:
    operator: str
    group: Group
    case: Case

    @property
    def name(self) -> str:
        kind = "tiny " if self.group.name == TINY_CALLS else ""
        return f"{self.operator} {kind}{self.case.name}"


def operators_with_cases() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(families.__path__)]


def entries(operator: str) -> list[Entry]:
    groups: list[Group] = importlib.import_module(f"{families.__name__}.{operator}").GROUPS
    return [Entry(operator, group, case) for group in groups for case in group.cases]


def select(operators: Sequence[str], text: str, on_arrays: bool = False) -> list[Entry]:
    """The cases of `operators`, or of all, with `text` in their name."""
    offered = sorted(name for name in operators_with_cases() if not on_arrays or name != STEPS)
    chosen = _plugin.known_names(operators, offered, "operator") or offered
    selection = [entry for name in chosen for entry in entries(name) if text in entry.name]
    if not selection:
        raise ValueError(f"no case has {text!r} in its name")
    return selection
