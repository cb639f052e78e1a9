"""Peak memory beside stock's."""

from pathlib import Path

import pytest
import torch

import opsift
from opsift._bench import catalog
from opsift._bench.measuring import conditions
from opsift._bench.measuring.memory import peak_growth

MIB = 1 << 20


@pytest.mark.parametrize("loop", catalog.find_memory_loops([], ""), ids=lambda loop: loop.name)
def test_a_loop_peaks_about_as_under_stock(loop):
    """How malloc's heap fragments is chance, on either side, so there are three tries."""

    def is_within_limit():
        (peaks,) = conditions.peak_memory([loop], threads=2)
        print(peaks)
        limit = conditions.PEAK_FACTOR * peaks.torch + conditions.PEAK_ALLOWANCE_BYTES
        return peaks.opsift <= limit

    assert any(is_within_limit() for _ in range(3))


def test_a_freed_result_leaves_room_under_a_limit_on_address_space(python, write):
    script = """
        import resource, torch, opsift
        opsift.enable(strict=True)
        piece = torch.ones(2_500_000)
        with open("/proc/self/statm") as sizes:
            limit = int(sizes.read().split()[0]) * resource.getpagesize() + 500_000_000
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        print(len(torch.cat([piece] * 40)), len(torch.ones(100_000_000)))
    """
    result = python(write("script.py", script), OMP_NUM_THREADS="2")
    assert result.stdout == "100000000 100000000\n", result.stderr


HUGE_PAGES = """
    import re, time, torch, opsift
    from pathlib import Path

    def asks_for_huge_pages():
        result = torch.cat(pieces)
        return len(re.findall(r"VmFlags:.* hg", Path("/proc/self/smaps").read_text())) > before

    pieces = [torch.ones(2_500_000)] * 12
    before = len(re.findall(r"VmFlags:.* hg", Path("/proc/self/smaps").read_text()))
    opsift.enable(strict=True)
    print(asks_for_huge_pages(), any(asks_for_huge_pages() for _ in range(20)))
    time.sleep(1.5)
    print(asks_for_huge_pages())
"""


@pytest.mark.skipif(
    not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="the system has no huge pages"
)
def test_huge_pages_are_requested_in_a_loop_and_not_after_a_pause(python, write):
    result = python(write("script.py", HUGE_PAGES))
    assert result.stdout.split() == ["False", "True", "False"], result.stderr


BAD_WRITES = {
    "index_copy_": lambda x, index: x.index_copy_(0, index, torch.zeros(len(index))),
    "index_fill_": lambda x, index: x.index_fill_(0, index, 7),
    "index_put_": lambda x, index: x.index_put_((index,), torch.tensor(7.0)),
    "scatter_": lambda x, index: x.scatter_(0, index, 7),
    "scatter_add_": lambda x, index: x.scatter_add_(0, index, index.float()),
    "scatter_reduce_": lambda x, index: x.scatter_reduce_(0, index, index.float(), "amax"),
    "index_add_": lambda x, index: x.index_add_(0, index, index.float()),
    "index_reduce_": lambda x, index: x.index_reduce_(0, index, index.float(), "amax"),
}


@pytest.mark.parametrize("name", BAD_WRITES)
def test_a_bad_index_costs_no_copy_of_the_target(name):
    target = torch.ones(50 * MIB)
    index = torch.arange(0, len(target) + 1, 1024)  # one in each page, and then a bad one
    with pytest.raises((IndexError, RuntimeError)) as expected:
        BAD_WRITES[name](target.clone(), index)

    def fail():
        with pytest.raises(expected.type, match=f"index {len(target)} is out of bounds"):
            BAD_WRITES[name](target, index)

    with opsift.enable(strict=True):
        assert peak_growth(fail) < 20 * MIB
    assert target.eq(1).all()
