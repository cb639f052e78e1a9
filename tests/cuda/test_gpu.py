"""The plug-in on a real GPU, against stock PyTorch on the CPU. `make test-cuda` runs these."""

import os
import subprocess
import sys

import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from torch.nn.utils import rnn

import opsift

GPU = "cuda"
DTYPES = [torch.uint8, torch.int16, torch.int64, torch.bfloat16, torch.float32, torch.float64]
# Both sides of each length at which the kernels change, and a line that takes two rounds.
LENGTHS = [1, 31, 256, 257, 512, 513, 1024, 1025, 8193, 32767, 32768, 150_001, 2_200_003]


@pytest.fixture(autouse=True)
def strict_plugin():
    with opsift.enable(devices=GPU, strict=True):
        yield


@st.composite
def matrices(draw):
    """The same matrix on the CPU and on the GPU, with ties, NaNs and an awkward layout."""
    length = draw(st.sampled_from(LENGTHS) | st.integers(1, 3000))
    rows = draw(st.integers(1, min(600, 3_000_000 // length)))
    torch.manual_seed(draw(st.integers(0, 1000)))
    x = (torch.randn(rows, length + 1) * draw(st.sampled_from([1, 1000]))).round()
    x = x.long().to(draw(st.sampled_from(DTYPES)))
    if x.is_floating_point() and draw(st.booleans()):
        x[0, length // 2] = torch.nan
    if draw(st.booleans()):
        x = x.t().contiguous().t()
    part = slice(1, None) if draw(st.booleans()) else slice(length)
    return x[:, part], x.to(GPU)[:, part]


def assert_same(ours, expected):
    torch.testing.assert_close(ours, expected, rtol=0, atol=0, equal_nan=True, check_device=False)


def for_any_matrix(test):
    limits = settings(
        max_examples=int(os.environ.get("OPSIFT_GPU_EXAMPLES", "60")),
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    return limits(given(pair=matrices(), data=st.data())(test))


@for_any_matrix
def test_selections_are_entries_of_a_stable_sort(pair, data):
    host, x = pair
    k = data.draw(st.integers(1, x.shape[1]))
    values, indices = host.sort(stable=True)
    assert_same(tuple(x.kthvalue(k)), (values[:, k - 1], indices[:, k - 1]))
    k, largest = min(k, 2048), data.draw(st.booleans())
    values, indices = host.sort(stable=True, descending=largest)
    assert_same(tuple(x.topk(k, largest=largest)), (values[:, :k], indices[:, :k]))


def packed(x):
    lengths = torch.linspace(x.shape[1], 1, x.shape[0]).long()
    return rnn.pack_padded_sequence(x, lengths, batch_first=True)


def some_columns(x):
    return torch.arange(0, x.shape[1], 3, device=x.device).flip(0)


def quartiles(x):
    x = x.double()
    return x.nanquantile(torch.tensor([0.25, 0.75], dtype=x.dtype, device=x.device), 1)


JOBS = {
    "cat": lambda x: torch.cat([x, x.double(), x[:, :1]], 1),
    "clone": lambda x: x.t().clone(memory_format=torch.contiguous_format),
    "count_nonzero": torch.count_nonzero,
    "gather": lambda x: x.gather(1, some_columns(x).expand(len(x), -1)),
    "index": lambda x: (x[x > 0], x[:, x[0] > 0], x[:, some_columns(x)]),
    "index_fill": lambda x: x.index_fill(1, some_columns(x), 7),
    "index_select": lambda x: x.index_select(1, some_columns(x)),
    "masked_fill": lambda x: x.masked_fill(x[0] > 0, 7),
    "masked_select": lambda x: x.masked_select(x > 0),
    "median": lambda x: (x.median(1).values, x.median()),
    "nanmedian": lambda x: x.nanmedian(1).values,
    "nanquantile": lambda x: quartiles(x).nan_to_num(),
    "nonzero": torch.nonzero,
    "pack_padded_sequence": lambda x: tuple(packed(x[:, :3000])[:2]),
    "pad_packed_sequence": lambda x: rnn.pad_packed_sequence(packed(x[:, :3000]), True, 7),
    "pad_sequence": lambda x: rnn.pad_sequence([row[i:] for i, row in enumerate(x)]),
    "quantile": lambda x: x.double().quantile(0.5, 1),
    "stack": lambda x: torch.stack(x.unbind(), 1),
    "where": lambda x: (torch.where(x > 0, x, x[0]), torch.where(x > 0, x, 0.5)),
}
MUST_WAIT = {"index", "masked_select", "nonzero"}


@pytest.mark.parametrize("name", JOBS)
@for_any_matrix
def test_results_are_those_of_the_cpu(name, pair, data):
    host, x = pair
    assert_same(JOBS[name](x), JOBS[name](host))
    assert opsift.stats()[name]["served"] > 0


def test_a_side_stream_keeps_its_order():
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        x = torch.zeros(50_000_000, device=GPU)
        medians = [x.add_(1).median() for _ in range(20)]
    stream.synchronize()
    assert [median.item() for median in medians] == list(range(1, 21))


# nanquantile's job uploads its q, which cannot be captured.
@pytest.mark.parametrize("name", sorted(set(JOBS) - MUST_WAIT - {"nanquantile"}))
def test_a_graph_replays_on_new_data(name):
    x = torch.randn(3, 40_000, device=GPU)
    JOBS[name](x)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = JOBS[name](x)
    x.copy_(torch.randn_like(x))
    graph.replay()
    assert_same(result, JOBS[name](x.cpu()))


def test_huge_tensors():
    count = 2**32 + 1000
    x = torch.zeros(count, dtype=torch.uint8, device=GPU)
    x[-2:] = 9
    assert [part.item() for part in x.kthvalue(count - 2)] == [0, count - 3]
    assert [part.item() for part in x[: 2**31 + 9].kthvalue(2**31 + 5)] == [0, 2**31 + 4]
    assert x.topk(3).indices.tolist() == [count - 2, count - 1, 0]
    assert x.nonzero().flatten().tolist() == [count - 2, count - 1]
    assert x[x > 0].tolist() == [9, 9]
    assert torch.cat([x[:1], x])[-3:].tolist() == [0, 9, 9]


def test_arrays_come_back_on_the_gpu():
    x = torch.tensor([3.0, 1.0, 2.0], device=GPU)
    assert torch.from_dlpack(opsift.kthvalue(x, 2).indices).item() == 2
    with pytest.raises(IndexError, match="5"):
        opsift.index_select(x, 0, torch.tensor([5], device=GPU))


def test_a_bad_index_fails_an_assertion():
    program = """
import opsift, torch
opsift.enable(devices="cuda")
torch.ones(3, device="cuda").index_select(0, torch.tensor([3], device="cuda"))
torch.cuda.synchronize()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "opsift" in done.stdout + done.stderr
    assert "device-side assert" in done.stderr
