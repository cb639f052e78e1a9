"""Runs a command as a child, and stands in for it: signals and its way of ending pass through."""

import contextlib
import ctypes
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Sequence

# Python ignores SIGPIPE, and this process may cause one itself.
_PASSED_ON = signal.valid_signals() - {
    signal.SIGKILL,
    signal.SIGSTOP,
    signal.SIGPIPE,
    signal.SIGCHLD,
}
_JOB_STOPS = (signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU)

# A signal for the whole process group, such as that of Ctrl-C, reaches the child by itself, and
# must not come twice. Linux does not say whom a signal was meant for. So this witness stays in the
# group, with its signals blocked, and answers whether it has had that signal too.
_WITNESS = """
import os, signal
while question := os.read(0, 1):
    os.write(1, b"y" if signal.sigtimedwait(question, 0.05) else b"n")
"""


def run_child(command: Sequence[str]) -> int:
    """Return its exit status, or minus the number of the signal that ended it."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it is ignored, the status is thrown away
    awaited = {*_PASSED_ON, signal.SIGCHLD}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)

    def prepare_child() -> None:
        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(
            set_parent_death_signal, signal.SIGKILL
        )  # which cannot be passed on
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    with _start_witness() as witness:
        child = subprocess.Popen(command, close_fds=False, preexec_fn=prepare_child)
        while child.poll() is None:
            number = signal.sigwait(awaited)
            if number == signal.SIGCHLD:
                _stop_if_stopped(child.pid)
            elif not (_has_had(witness, number) and os.getpgid(child.pid) == os.getpgrp()):
                child.send_signal(number)
        witness.kill()
    return child.returncode


def end_as(status: int) -> int:
    """End by the signal if `status` names one, as shells expect. Otherwise return it."""
    if status >= 0:
        return status
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # the child's core is the one of interest
    with contextlib.suppress(OSError):  # SIGKILL has no handler
        signal.signal(-status, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [-status])
    signal.raise_signal(-status)
    return 128 - status  # the first process of a container survives that


def _stop_if_stopped(child: int) -> None:
    """The shell takes the terminal back after Ctrl-Z only once this process has stopped too."""
    with contextlib.suppress(ChildProcessError):  # it has ended
        stop = os.waitid(os.P_PID, child, os.WSTOPPED | os.WNOHANG)
        if stop is not None and stop.si_status in _JOB_STOPS:
            signal.raise_signal(signal.SIGSTOP)


def _start_witness() -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-I", "-S", "-c", _WITNESS]
    return subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _has_had(witness: "subprocess.Popen[bytes]", number: int) -> bool:
    assert witness.stdin and witness.stdout
    with contextlib.suppress(BrokenPipeError):
        witness.stdin.write(bytes([number]))
    return witness.stdout.read(1) == b"y"
