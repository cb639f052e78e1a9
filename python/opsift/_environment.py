"""What a process tells its children through the environment."""

import dataclasses
import json
import os
from dataclasses import dataclass

from _opsift_startup import ENABLE_VARIABLE, is_asked_for

_CHOICE_VARIABLE = "OPSIFT_CHOICE"
_RUN_VARIABLE = "OPSIFT_RUN"

# CUDA joins these once its kernels have passed on a GPU, and measured faster there.
DEFAULT_DEVICES = ("cpu",)


@dataclass(frozen=True)
class Choice:
    """The arguments of `enable`."""

    left_out: tuple[str, ...] = ()
    devices: tuple[str, ...] = DEFAULT_DEVICES
    strict: bool = False
    compare: bool = False


@dataclass(frozen=True)
class Run:
    """The options of `opsift run`. They hold whatever the program itself gives to `enable`."""

    left_out: tuple[str, ...]
    compare: bool
    launcher: int  # its process id
    ledger_path: str
    ledger_name: str

    def started_this_process(self) -> bool:
        """Whether this is the program's first process, and not one of its workers."""
        return self.launcher == os.getppid()


def read_choice() -> Choice | None:
    """None stands for stock PyTorch."""
    return Choice(**json.loads(os.environ.get(_CHOICE_VARIABLE, "{}"))) if is_asked_for() else None


def write_choice(choice: Choice | None) -> None:
    if choice is None:
        os.environ.pop(ENABLE_VARIABLE, None)
        os.environ.pop(_CHOICE_VARIABLE, None)
    else:
        os.environ[_CHOICE_VARIABLE] = json.dumps(dataclasses.asdict(choice))
        os.environ[ENABLE_VARIABLE] = "1"


def read_run() -> Run | None:
    text = os.environ.get(_RUN_VARIABLE)
    return Run(**json.loads(text)) if text else None


def write_run(run: Run | None) -> None:
    if run is None:
        os.environ.pop(_RUN_VARIABLE, None)
    else:
        os.environ[_RUN_VARIABLE] = json.dumps(dataclasses.asdict(run))
