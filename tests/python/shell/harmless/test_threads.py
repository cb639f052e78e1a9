"""Whose threads a call uses, and that none can hang it. Only GNU OpenMP shows most of these."""

import os
import textwrap

import pytest

from opsift import _compiler, _pytorch

needs_two_cpus = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")

PRELUDE = """
    import ctypes, os, signal, threading, time
    from pathlib import Path
    import torch, opsift

    signal.alarm(60)  # a hang ends the process
    # Stock makes, joins and searches these on one thread.
    pieces = [torch.ones(20_000) for _ in range(200)]

    def serial_in_stock():
        for _ in range(20):
            data = torch.cat(pieces)
            torch.stack(pieces), data.topk(3)
        return data

    def in_child(work):
        if (child := os.fork()) == 0:
            signal.alarm(60)
            print(work(), flush=True)
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0

    def threads():
        return {int(task.name): task for task in Path("/proc/self/task").iterdir()}

    def pool_threads():
        names = {id: (task / "comm").read_text().strip() for id, task in threads().items()}
        return [id for id, name in names.items() if name == "opsift pool"]
"""


@pytest.fixture
def output_of(python, write):
    def run(script, **environment):
        path = write("script.py", textwrap.dedent(PRELUDE) + textwrap.dedent(script))
        # NumPy's own threads would be in the counts.
        result = python(path, OMP_NUM_THREADS="2", OPENBLAS_NUM_THREADS="1", **environment)
        assert result.returncode == 0, result.stderr
        return result.stdout.split()

    return run


@pytest.mark.parametrize("options", ["", "compare=True"])
def test_a_forked_child_can_use_openmp_if_stock_would_not_have_started_it(output_of, options):
    script = f"""
        opsift.enable(strict=True, {options})
        data = serial_in_stock()
        in_child(lambda: (data * 2).sum().item())
    """
    assert output_of(script) == ["8000000.0"]


def test_a_busy_thread_is_not_taken_for_openmp(output_of):
    script = """
        import hashlib
        opsift.enable(strict=True)
        busy = threading.Thread(target=hashlib.pbkdf2_hmac, args=("sha256", b"", b"", 3_000_000))
        busy.start()
        while busy.is_alive():
            data = serial_in_stock()
        in_child(lambda: (data * 2).sum().item())
    """
    assert output_of(script) == ["8000000.0"]


def test_the_first_enable_may_come_in_a_forked_child(output_of):
    """The child has lost its parent's OpenMP threads, and has a busy one that looks like them."""
    script = """
        import hashlib
        torch.ones(4_000_000).sum()

        def work():
            opsift.enable(strict=True)
            arguments = "sha256", b"", b"", 10**9
            threading.Thread(target=hashlib.pbkdf2_hmac, args=arguments).start()
            return len(serial_in_stock())

        in_child(work)
    """
    assert output_of(script) == ["4000000"]


def test_a_child_may_switch_if_it_was_forked_while_another_thread_did(output_of):
    script = """
        def switch():
            while True:
                with opsift.enable(strict=True):
                    pass

        threading.Thread(target=switch, daemon=True).start()
        for _ in range(5):
            time.sleep(0.05)
            in_child(opsift.disable)
        os._exit(0)
    """
    assert output_of(script) == ["None"] * 5


def test_a_call_waits_for_no_thread_that_cannot_run(output_of):
    script = """
        opsift.enable(strict=True)
        for _ in range(200):  # in turn with a parallel operator of stock's
            torch.cat(pieces).mul_(2)
        # OpenMP's threads get stuck in a signal handler, as if they had no CPU.
        libc = ctypes.CDLL(None)
        libc.signal(signal.SIGUSR1, libc.pause)
        for thread in threads().keys() - {os.getpid()}:
            libc.tgkill(os.getpid(), thread, signal.SIGUSR1)
        time.sleep(0.5)
        print(len(serial_in_stock()), flush=True)
        os._exit(0)
    """
    assert output_of(script) == ["4000000"]


def test_a_program_with_one_thread_has_one_when_it_forks(output_of):
    """From 3.12 Python counts them just after the fork, and warns if there are more."""
    script = """
        opsift.enable(strict=True)
        before = len(threads())
        serial_in_stock()
        opsift.sort(torch.cat(pieces).numpy())
        os.register_at_fork(after_in_parent=lambda: counts.append(len(threads())))
        counts = []
        in_child(lambda: "forked")
        print(before, *counts)
    """
    assert output_of(script) == ["forked", "1", "1"]


@needs_two_cpus
def test_the_pool_is_not_tied_to_the_core_that_openmp_gives_the_caller(output_of):
    script = """
        opsift.enable(strict=True)
        serial_in_stock()
        time.sleep(0.2)
        (worker,) = pool_threads()
        print(len(os.sched_getaffinity(0)), len(os.sched_getaffinity(worker)) > 1)
    """
    assert output_of(script, OMP_PROC_BIND="true", OMP_PLACES="threads") == ["1", "True"]


@needs_two_cpus
@pytest.mark.parametrize(
    ("variables", "count"),
    [
        ({"OMP_NUM_THREADS": "1"}, 1),
        ({"OMP_NUM_THREADS": "2,1"}, 2),
        ({"OMP_NUM_THREADS": "1", "OPSIFT_NUM_THREADS": "5"}, 5),
    ],
)
def test_the_default_count_of_threads(python, variables, count):
    program = "from opsift import _library; print(_library.default_threads())"
    assert python("-c", program, **{"OPSIFT_NUM_THREADS": "", **variables}).stdout == f"{count}\n"


@pytest.mark.parametrize("count", [1, 3])
def test_as_many_compilers_run_as_there_are_threads(monkeypatch, tmp_path, count):
    commands = []
    monkeypatch.setattr(_compiler, "default_threads", lambda: count)
    monkeypatch.setattr(_compiler, "_run", commands.append)
    _compiler.build(["c++"], _pytorch.installation(), tmp_path / "adapter.so")
    assert sum("-c" in command for command in commands) == count


def test_a_switch_leaves_another_thread_the_kernel_that_it_has_looked_up(output_of):
    """torch.compile's dispatcher first finds an operator's key, and then calls the kernel there."""
    script = """
        clone, found, switched = torch.ops.aten.clone.default, threading.Event(), threading.Event()

        def trace():
            key = clone._get_dispatch(torch._C.DispatchKey.CPU)
            found.set()
            switched.wait()
            print(clone._op_dk(key, torch.ones(1)).item())

        opsift.enable(strict=True)
        threading.Thread(target=trace).start()
        found.wait()
        opsift.disable()
        switched.set()
    """
    assert output_of(script) == ["1.0"]
