"""Signals that are sent to `opsift run` reach its program, once."""

import os
import signal
import subprocess
import sys

import pytest

# A real-time signal queues, so a second copy cannot merge with the first.
COUNTED = signal.SIGRTMIN
PROGRAM = f"""
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [{COUNTED}])
print("ready", flush=True)
signal.sigwait([{COUNTED}])
print("twice" if signal.sigtimedwait([{COUNTED}], 0.5) else "once")
"""


@pytest.fixture
def launcher():
    with subprocess.Popen(
        [sys.executable, "-m", "opsift", "run", "-c", PROGRAM],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        assert process.stdout.readline() == "ready\n"
        yield process
        process.kill()


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to the process", "to its group"])
def test_a_signal_arrives_once(launcher, send):
    send(launcher.pid, COUNTED)
    assert (launcher.communicate(timeout=60)[0], launcher.returncode) == ("once\n", 0)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGPWR], ids=str)
def test_a_program_that_a_signal_ends_is_reported_and_ends_the_run_likewise(launcher, number):
    launcher.send_signal(number)
    assert "none of its operators was called" in launcher.communicate(timeout=60)[1]
    assert launcher.returncode == -number


def test_the_run_stops_and_goes_on_with_its_program():
    program = "import os, signal; os.kill(0, signal.SIGTSTP); print('resumed')"
    command = [sys.executable, "-m", "opsift", "run", "-c", program]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=os.setpgrp) as process:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        process.send_signal(signal.SIGCONT)
        assert process.communicate(timeout=60)[0] == b"resumed\n"


def test_the_program_does_not_outlive_a_killed_run(launcher):
    launcher.kill()
    assert launcher.communicate(timeout=60) == ("", "")  # the pipes close when the last holder ends
