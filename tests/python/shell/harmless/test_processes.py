"""The plug-in among threads and processes."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from torch.nn.utils import rnn

import opsift


def test_a_forked_child_needs_no_threads_of_its_parent(python, write):
    """Stock takes this on one thread, and so does not hang as its parallel operators do."""
    script = """
        import os, signal, torch, opsift
        opsift.enable()
        torch.set_num_threads(2)
        data = torch.arange(4e6) + 1
        if os.fork() == 0:
            signal.alarm(240)
            print(data.topk(1).indices.item(), opsift.stats()["topk"]["served"])
        else:
            os.wait()
    """
    assert python(write("script.py", script)).stdout == "3999999 1\n"


def test_exit_while_enabled(python, write):
    """Python runs the destructor as it shuts down, with a graph of our backward still alive."""
    script = """
        import torch, opsift
        opsift.enable()
        graph = torch.nn.utils.rnn.pad_sequence([torch.ones(2, requires_grad=True)])
        class Late:
            def __del__(self, data=torch.arange(9), print=print):
                print(data.kthvalue(3)[0].item())
        late = Late()
    """
    result = python(write("script.py", script))
    assert (result.returncode, result.stdout, result.stderr) == (0, "2\n", "")


def results_of(seed, size):
    x = torch.randperm(size, generator=torch.Generator().manual_seed(seed)).float()
    x.requires_grad_()
    selected = x.topk(5).values, x.sort().values[:3], x.masked_select(x < 4)
    padded = rnn.pad_sequence([*selected, torch.where(x < 2, x, 0.0)[:4]])
    return padded.tolist(), torch.autograd.grad(padded.sum(), x)[0].nonzero().tolist()


def test_many_threads_at_once():
    jobs = range(24), [50, 300_000] * 12
    expected = list(map(results_of, *jobs))
    before = opsift.stats().get("topk", {"served": 0})["served"]
    with opsift.enable(strict=True), ThreadPoolExecutor(8) as pool:
        assert list(pool.map(results_of, *jobs)) == expected
    assert opsift.stats()["topk"]["served"] == before + 24


def test_switching_while_other_threads_call():
    expected, done = results_of(0, 50), threading.Event()

    def call():
        while not done.is_set():
            assert results_of(0, 50) == expected

    with ThreadPoolExecutor(3) as pool:
        callers = [pool.submit(call) for _ in range(3)]
        try:
            for _ in range(300):
                with opsift.enable():
                    assert results_of(0, 50) == expected
        finally:
            done.set()
    for caller in callers:
        caller.result()


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


@pytest.mark.slow
def test_a_million_calls_do_not_grow_the_process():
    x, index = torch.arange(100.0), torch.tensor([3, 1])
    mask, leaf, out = x > 50, torch.ones(3, requires_grad=True), torch.empty(2)

    def fail():
        with pytest.raises(IndexError):
            x.index_fill_(0, index + 100, 0)

    calls = [
        lambda: x.kthvalue(3),
        lambda: x.sort(),
        lambda: x.quantile(0.5),
        lambda: torch._unique2(x),
        lambda: x[mask],
        lambda: torch.where(mask, x, 0.0),
        lambda: torch.stack([x] * 9),
        lambda: torch.index_select(x, 0, index, out=out),
        lambda: rnn.pad_sequence([leaf, leaf]),
        lambda: x.half().histc(),  # goes to stock
    ]

    def run(rounds):
        for _ in range(rounds):
            for call in calls * 100:
                call()
            fail()
        return resident_bytes()

    with opsift.enable():
        before = run(20)
        # The smallest leak, one block of malloc's in one of the calls, would take 3 MB.
        assert run(1000) - before < 1 << 20
