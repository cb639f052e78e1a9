"""`opsift run`: a program and all its processes under the plug-in, and then the report."""

import contextlib
import dataclasses
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import _opsift_startup

from .. import _environment, _plugin, _pytorch
from .._errors import SetupError
from .._report.ledger import SharedLedger
from .._report.summary import DIFFERS, Summary, summarise
from .._report.text import describe
from .child import end_as, run_child
from .interpreter import find_target, missing_script_message, own_interpreter

MISMATCH_STATUS = 3

_STARTUP_FOLDER = Path(_opsift_startup.__file__).parent / "site"
_NEVER_ON = (
    "opsift: the plug-in never came on. Under Python's -E, -I and -S it needs PyTorch to load it,"
    " so a program that imports torch must leave TORCH_DEVICE_BACKEND_AUTOLOAD on."
)

# In a process of its own, so that this one need not hold PyTorch while the program runs.
_LIST_OPERATORS = """
import sys, opsift
try:
    print(*opsift._plugin.operators())
except opsift.SetupError as error:
    sys.exit(f"opsift: {error}")
"""


class UsageError(Exception):
    """The program has not been started."""


@dataclass(frozen=True)
class Options:
    compare: bool
    only: list[str] | None
    exclude: list[str]
    json_file: Path | None


def run(arguments: Sequence[str], options: Options) -> int:
    """Run Python with `arguments`, and return the exit status."""
    command = [*own_interpreter(), *arguments]
    target = find_target(command[1:])
    if target.script is not None and not Path(target.script).exists():
        raise UsageError(missing_script_message(target.script))
    if options.json_file is not None:
        _check_writable(options.json_file)
    _pytorch.require()
    ledger = SharedLedger()
    _prepare_environment(options, ledger)

    start = time.monotonic()
    status = run_child(command)
    rows = ledger.rows()
    summary = summarise(rows, time.monotonic() - start, options.compare)

    if status == 0 and summary.comparison and summary.comparison.verdict == DIFFERS:
        status = MISMATCH_STATUS
    text = describe(summary, lambda names: f"--exclude {','.join([*options.exclude, *names])}")
    _say(f"\n{_NEVER_ON if not rows and set(target.flags) & set('EIS') else text}")
    if options.json_file is not None and not _write_json(options.json_file, summary, status):
        status = status or 1
    return end_as(status)


def _prepare_environment(options: Options, ledger: SharedLedger) -> None:
    """Each process imports torch itself, since it may first set variables that torch reads once."""
    left_out = _left_out(options)
    _environment.write_choice(_environment.Choice())
    _environment.write_run(
        _environment.Run(left_out, options.compare, os.getpid(), ledger.path, ledger.name)
    )
    search = [str(_STARTUP_FOLDER), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search))


def _left_out(options: Options) -> tuple[str, ...]:
    if options.only is None and not options.exclude:
        return ()
    command = [sys.executable, "-c", _LIST_OPERATORS]
    listing = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    if listing.returncode != 0:
        raise SetupError("--only and --exclude need the PyTorch adapter, which did not load")
    try:
        return _plugin.left_out(options.only, options.exclude, listing.stdout.split())
    except ValueError as error:
        raise UsageError(str(error)) from error


def _check_writable(file: Path) -> None:
    if file.is_dir() or not os.access(file if file.exists() else file.parent, os.W_OK):
        raise UsageError(f"cannot write the report to {file}")


def _write_json(file: Path, summary: Summary, status: int) -> bool:
    contents = {"exit_status": status, **dataclasses.asdict(summary)}
    try:
        file.write_text(json.dumps(contents, indent=2) + "\n")
    except OSError as error:
        _say(f"opsift: cannot write the report to {file}: {error.strerror}")
        return False
    return True


def _say(text: str) -> None:
    """Whoever was reading stderr may have gone, and that must not change the exit status."""
    with contextlib.suppress(OSError):
        os.write(2, f"{text}\n".encode(errors="backslashreplace"))
