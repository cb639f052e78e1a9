"""Every family on a thread with 64 KiB of stack, in a process that an overflow may kill."""

import pytest

from opsift._plugin import operators

# Calls that PyTorch and the array interface spell alike, given as the module `m`.
CALLS = """
    import threading, numpy as np, torch, opsift

    def shared_calls(m, x, mask, index, labels, lengths, pairs):
        rows, cols = x.shape
        return {
            "kthvalue": lambda: m.kthvalue(x, 2, 1),
            "median": lambda: (m.median(x), *m.median(x, 0), *m.median(x, 1)),
            "nanmedian": lambda: (m.nanmedian(x), *m.nanmedian(pairs, 1)),
            "quantile": lambda: m.quantile(x, 0.3, 1),
            "nanquantile": lambda: m.nanquantile(x, 0.3),
            "topk": lambda: (*m.topk(x, 2, 0), *m.topk(x.reshape(-1), rows * cols // 2)),
            "sort": lambda: (*m.sort(x, 0), *m.sort(pairs, 1), *m.sort(index.reshape(-1))),
            "msort": lambda: (m.msort(x), m.msort(x.reshape(-1)), m.msort(index.reshape(-1))),
            "unique": lambda: (*m.unique(x, return_inverse=True), m.unique(index, dim=0)),
            "unique_consecutive": lambda: m.unique_consecutive(index),
            "max": lambda: (*m.max(x, 0), *m.min(x, 1), m.argmax(x), m.argmin(pairs, 0)),
            "aminmax": lambda: (*m.aminmax(x), *m.aminmax(pairs, dim=1)),
            "cummax": lambda: (*m.cummax(x, 0), *m.cummin(x, 1)),
            "mode": lambda: (*m.mode(x, 0), *m.mode(pairs, 1), *m.mode(index.reshape(-1))),
            "searchsorted": lambda: m.searchsorted(labels, m.cumsum(index, 0)),
            "bucketize": lambda: m.bucketize(m.cumsum(x, 1), labels),
            "isin": lambda: m.isin(x, index),
            "cumsum": lambda: (m.cumsum(x, 0), m.cumsum(mask, 1), m.cumsum(index.reshape(-1), 0)),
            "repeat_interleave": lambda: m.repeat_interleave(x, index[0], 1),
            "where": lambda: m.where(mask, x, index),
            "nonzero": lambda: m.nonzero(mask),
            "count_nonzero": lambda: m.count_nonzero(x),
            "any": lambda: (m.any(x, 0), m.all(mask, 1), m.count_nonzero(pairs, 1)),
            "histc": lambda: m.histc(x),
            "histogram": lambda: m.histogram(x, 9, weight=x),
            "bincount": lambda: m.bincount(index.reshape(-1)),
            "masked_select": lambda: m.masked_select(x, mask),
            "masked_fill": lambda: m.masked_fill(x, mask, 0),
            "masked_scatter": lambda: m.masked_scatter(x, mask, x),
            "index_fill": lambda: m.index_fill(x, 1, labels, 0),
            "index_copy": lambda: m.index_copy(x, 1, labels, x[:, : len(labels)]),
            "index_select": lambda: m.index_select(x, 1, labels),
            "take": lambda: m.take(x, index),
            "gather": lambda: m.gather(x, 0, index),
            "scatter": lambda: m.scatter(x, 1, index, x),
            "scatter_add": lambda: m.scatter_add(x, 1, index, x),
            "scatter_reduce": lambda: m.scatter_reduce(x, 0, index, x, "mean", include_self=False),
            "index_add": lambda: m.index_add(x, 1, index[0], x),
            "index_reduce": lambda: m.index_reduce(x, 1, index[0], x, "amax", include_self=False),
            "stack": lambda: m.stack([x, index], 2),
            "cat": lambda: m.cat([x, index]),
            "clone": lambda: m.clone(x, memory_format=torch.contiguous_format),
        }

    def inputs():
        '''Tiny and large, and transposed with a stride that makes copies stage their tiles.'''
        torch.manual_seed(0)
        for rows, cols, transposes in (4, 25, False), (256, 512, False), (512, 256, True):
            x, index = torch.randn(rows, cols).double(), torch.randint(4, (rows, cols))
            if transposes:
                x, index = x.T.contiguous().T, index.T.contiguous().T
            lengths = torch.arange(cols, 0, -1).clamp(max=rows)
            yield x, x > 0, index, torch.arange(0, cols, 2), lengths, x.reshape(-1, 2)

    def as_list(result):
        return list(result) if isinstance(result, tuple) else [result]

    def check(calls):
        '''An overflow that steps over the guard page may show only as a wrong result.'''
        for name, call in calls.items():
            results = []
            thread = threading.Thread(target=lambda: results.extend(as_list(call())))
            thread.start()
            thread.join()
            for got, expected in zip(results, as_list(call()), strict=True):
                assert np.array_equal(got, expected), name

    threading.stack_size(64 << 10)
"""

ARRAYS = """
    def other_calls(x, mask, index, labels, lengths, pairs):
        packed = lambda: opsift.pack_padded_sequence(x, lengths)
        return {
            "index": lambda: (opsift.index(x, mask), opsift.index(x, (index, index))),
            "index_put": lambda: tuple(opsift.index_put(x, (i,), 0) for i in (mask, index[0])),
            "pack": lambda: opsift.pad_packed_sequence(packed()),
            "pad_sequence": lambda: opsift.pad_sequence([x[:n, 0].copy() for n in lengths]),
            "one_hot": lambda: opsift.one_hot(index),
            "to": lambda: opsift.to(x, np.float16),
            "format_cast": lambda: opsift.format_cast(x.astype("f"), "FRACTAL_NZ"),
        }

    for tensors in inputs():
        arrays = [tensor.numpy() for tensor in tensors]
        check(shared_calls(opsift, *arrays) | other_calls(*arrays))
"""

PLUG_IN = """
    from torch.nn.utils import rnn

    def other_calls(x, mask, index, labels, lengths, pairs):
        zero = x.new_zeros(())
        packed = lambda: rnn.pack_padded_sequence(x, lengths)
        return {
            "sum": lambda: mask.sum(0),
            "index": lambda: (x[mask], x[index, index]),
            "index_put": lambda: (x.index_put((mask,), zero), x.index_put((index[0],), zero)),
            "pack": lambda: rnn.pad_packed_sequence(packed()),
            "one_hot": lambda: torch.nn.functional.one_hot(index),
            "pad_sequence": lambda: rnn.pad_sequence([x[:n, 0].clone() for n in lengths]),
            "copy": lambda: (torch.empty(x.shape).copy_(mask), x.new_empty(x.shape).copy_(x)),
            "to": lambda: x.repeat(5, 1)[:, 1:].float(),
            "embedding_backward": lambda: torch.nn.functional.embedding(index[0], x),
            "sparse": lambda: index + index.to_sparse().t().coalesce().t(),
        }

    def with_gradient(call, x):
        def run():
            outputs = as_list(call())
            losses = [output.sum() for output in outputs if output.requires_grad]
            gradients = torch.autograd.grad(sum(losses), x) if losses else ()
            return (*(output.detach() for output in outputs), *gradients)
        return run

    # The derivatives of these need operators that opsift leaves to stock, or do not exist.
    FORWARD_ONLY = {"take", "unique", "unique_consecutive", "quantile", "nanquantile"}
    FORWARD_ONLY |= {"aminmax"}
    FORWARD_ONLY |= {"histc", "histogram"}

    torch.set_num_threads(2)
    opsift.enable(strict=True)
    for x, *rest in inputs():
        check(shared_calls(torch, x, *rest) | other_calls(x, *rest))
        x.requires_grad_()
        calls = shared_calls(torch, x, *rest) | other_calls(x, *rest)
        check({name: with_gradient(calls[name], x) for name in calls.keys() - FORWARD_ONLY})
    print(*(name for name, counts in opsift.stats().items() if counts["served"]))
"""


def test_arrays(python, write):
    result = python(write("script.py", CALLS + ARRAYS))
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("options", [[], ["--compare"]], ids=["plain", "compare"])
def test_the_plug_in(command, write, options):
    result = command("run", *options, write("script.py", CALLS + PLUG_IN))
    assert result.returncode == 0, result.stderr
    assert set(result.stdout.split()) == set(operators())
