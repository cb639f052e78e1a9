"""Acts as soon as somebody else has imported a module."""

from __future__ import annotations

import sys

# This runs as Python starts, and so imports nothing that the program might not need.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


def after_import(name: str, action: Callable[[], None]) -> None:
    if name in sys.modules:
        action()
    else:
        sys.meta_path.insert(0, _Watcher(name, action))


class _Watcher:
    def __init__(self, name: str, action: Callable[[], None]) -> None:
        self._name = name
        self._action = action

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self._name:
            return None
        finders = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)
        if spec is None or spec.loader is None:
            return spec
        loader, execute = spec.loader, spec.loader.exec_module

        # A spec may be wanted only to see that the module exists, so wait until it is executed.
        def execute_then_act(module: ModuleType) -> None:
            del vars(loader)["exec_module"]
            execute(module)
            sys.meta_path.remove(self)
            self._action()

        vars(loader)["exec_module"] = execute_then_act
        return spec
