"""histc, histogram and bincount."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import opsift

from ..support import strategies as some
from ..support.compare import check, check_raises, counted, on_one_thread
from ..support.tensors import INF, INTEGERS, NAN, REAL, make

WIDE_FLOATS = [torch.float32, torch.float64]
bin_counts = st.sampled_from([1, 2, 3, 7, 100, 256, 1001])
ranges = st.sampled_from([(0, 1), (-0.3, 0.7), (-100, 124.9), (1e-3, 2e-3), (5, 5)])
moderate = some.tensors(None, WIDE_FLOATS, ["small", "sorted", "sparse"])
histogram = on_one_thread(torch.histogram)

# Stock rounds an edge twice where it has no fused multiply-add.
needs_fused_edges = pytest.mark.skipif(
    torch.backends.cpu.get_cpu_capability() == "DEFAULT", reason="stock's edges may differ"
)


def around_edges(bins, low, high, dtype):
    edges = torch.linspace(low, high, bins + 1, dtype=dtype)
    return torch.cat([edges, edges.nextafter(edges + 1), edges.nextafter(edges - 1)])


def weights_like(tensor, dtype=None):
    return (make(tensor.shape, torch.float64) / 7).to(dtype or tensor.dtype)


@given(moderate, bin_counts, ranges, st.data())
def test_histc(tensor, bins, bounds, data):
    check("histc", torch.histc, tensor, bins)
    out = data.draw(some.outs((bins,), tensor.dtype))
    check("histc", torch.histc, tensor, bins, *bounds, out=out)


@given(some.tensors(None, WIDE_FLOATS), bin_counts)
def test_special_values_are_in_no_bin(tensor, bins):
    check("histc", torch.histc, tensor, bins, -1, 1)
    check("histogram", torch.histogram, tensor, torch.tensor([-INF, -1, 0, 0, 2]).to(tensor.dtype))


@needs_fused_edges
@given(st.sampled_from(WIDE_FLOATS), bin_counts, st.floats(-1e4, 1e4), st.floats(0.01, 1e3))
def test_elements_on_and_beside_the_edges(dtype, bins, low, width):
    high = low + width
    tensor = around_edges(bins, low, high, dtype)
    check("histc", torch.histc, tensor, bins, low, high)
    _, edges = check("histogram", torch.histogram, tensor, bins, range=(low, high))
    check("histogram", torch.histogram, tensor, edges)


@needs_fused_edges
@given(moderate, bin_counts, st.none() | ranges, st.booleans(), st.booleans(), st.data())
def test_histogram(tensor, bins, bounds, has_weight, density, data):
    weight = data.draw(some.layouts_of(weights_like(tensor))) if has_weight else None
    options = {"weight": weight, "density": density, "reference": histogram, "exact": False}
    if data.draw(st.booleans()):
        options["out"] = tuple(data.draw(some.outs((n,), tensor.dtype)) for n in (bins, bins + 1))
    check("histogram", torch.histogram, tensor, bins, range=bounds, **options)
    edges = data.draw(some.layouts_of(make((bins + 1,), tensor.dtype).sort().values))
    check("histogram", torch.histogram, tensor, edges, **options)


@given(
    st.integers(0, 300),
    st.sampled_from(INTEGERS),
    st.sampled_from([None, torch.bool, *REAL]),
    st.sampled_from([0, 3, 200]),
    st.data(),
)
def test_bincount(size, dtype, weight_dtype, minlength, data):
    labels = data.draw(some.indices((size,), data.draw(st.integers(1, 128)), dtypes=[dtype]))
    weights = weight_dtype and data.draw(some.layouts_of(weights_like(labels, weight_dtype)))
    check("bincount", torch.bincount, labels, weights, minlength)


@needs_fused_edges
def test_large(threads):
    tensor = make((701, 503), torch.float32).t()
    weight = weights_like(tensor)
    check("histc", torch.histc, tensor, 2048)
    check("histogram", torch.histogram, tensor, 100_000)
    check("histogram", torch.histogram, tensor, 77, weight=weight, reference=histogram)
    for scale in 1, 8, 1000:
        labels = tensor.flatten().abs().mul(scale).long()
        check("bincount", torch.bincount, labels)
        check("bincount", torch.bincount, labels, weight.flatten())


def test_the_two_place_an_element_on_an_edge_by_different_rules():
    edges = torch.linspace(0, 1, 4)
    assert check("histc", torch.histc, edges, 3, 0, 1).tolist() == [1, 2, 1]
    assert check("histogram", torch.histogram, edges, 3).hist.tolist() == [1, 1, 2]


@pytest.mark.skipif(torch.__version__ < "2.14", reason="stock may leave such a range empty")
@pytest.mark.parametrize("dtype", WIDE_FLOATS, ids=str)
@pytest.mark.parametrize("value", [0, 0.1, 2.0**24, -(2.0**24), 1e10, 2.0**53, 2.0**60, -1e30])
def test_histc_of_a_constant(dtype, value):
    for bins in 1, 4, 7, 100:
        check("histc", torch.histc, torch.full((3,), value, dtype=dtype), bins)


def test_counts_do_not_stall_in_float32():
    zeros = torch.zeros(1).expand(17_000_000)
    mismatches = counted("mismatches")
    with opsift.enable(strict=True, compare=True):
        assert on_one_thread(torch.histc)(zeros, 1, -1, 1) == 17_000_000
    assert counted("mismatches") == mismatches


def test_bincount_of_nothing():
    nothing = torch.empty(0, dtype=torch.int64)
    assert check("bincount", torch.bincount, nothing, minlength=3).tolist() == [0, 0, 0]


def test_what_is_left_to_stock():
    x = torch.tensor([1.0, 2.0])
    check("histc", torch.histc, x.half(), 2, strict=False)
    check("histc", torch.histc, x, 4, 1, 1 + 1e-12, strict=False)
    check("histogram", torch.histogram, x, torch.tensor([3.0, 1, 2]), strict=False)
    check("histogram", torch.histogram, x, 2, weight=x[None], strict=False)


@pytest.mark.parametrize("name", ["histc", "histogram"])
def test_bad_histograms(name):
    function, x = getattr(torch, name), torch.tensor([1.0, 2.0])
    for arguments in (x, 0), (x, 2**50), (x, 2**63 - 1), (x.long(), 2), (x * NAN, 2), (x * INF, 2):
        assert isinstance(check(name, function, *arguments), RuntimeError)


def test_bad_ranges_and_outs():
    x = torch.tensor([1.0, 2.0])
    check_raises(RuntimeError, "histc", torch.histc, x, 2, 3, 1)
    check_raises(RuntimeError, "histc", torch.histc, x, 2, 0, 1e39)
    check_raises(RuntimeError, "histc", torch.histc, x, 2, out=x.double())
    check_raises(RuntimeError, "histogram", torch.histogram, x, 2, range=(0,))
    check_raises(RuntimeError, "histogram", torch.histogram, x, x[:1])


def test_bad_bincounts():
    one = torch.tensor([1])
    huge = [(torch.tensor([value]),) for value in (2**50, 2**62, 2**63 - 1)]
    for arguments in (-one,), (one[0],), (one.bool(),), (one, x := torch.ones(2)), (x,), *huge:
        assert isinstance(check("bincount", torch.bincount, *arguments), RuntimeError)
    check_raises(RuntimeError, "bincount", torch.bincount, one, minlength=-1)
