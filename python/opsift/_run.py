"""`opsift run`: a program under the plug-in, and then the report."""

import contextlib
import os
import sys

from . import _plugin, _pytorch, _script
from ._errors import SetupError
from ._import_hook import after_import
from ._report import report

MISMATCH_STATUS = 3


def run(target: str, arguments: list[str], is_module: bool, compare: bool) -> int:
    _pytorch.require()
    if compare:
        _plugin.compare_with_stock()
    # The program imports torch itself, since it may first set variables that torch reads once.
    after_import("torch", _enable)
    process = os.getpid()
    status = _script.execute(target, arguments, is_module)
    if os.getpid() == process:  # a child made by os.fork() ends here too
        _print_report()
        if status == 0 and any(entry["mismatches"] for entry in _plugin.counters().values()):
            return MISMATCH_STATUS
    if status == _script.INTERRUPTED:
        # Python then ends by the signal, as shells expect. The traceback is already printed.
        sys.excepthook = lambda *_: None
        raise KeyboardInterrupt
    return status


def _enable() -> None:
    try:
        _plugin.enable()
    except SetupError as error:
        # Not an Exception, which a program might catch around its import and so run unserved.
        sys.exit(f"opsift: {error}")


def _print_report() -> None:
    # The program may have replaced or closed either stream.
    with contextlib.suppress(AttributeError, OSError, ValueError):
        sys.stdout.flush()
    with contextlib.suppress(OSError, ValueError):
        print(f"\n{report()}", file=sys.__stderr__, flush=True)
