"""Calls that write to memory which they also read."""

import pytest
import torch

import opsift

from .support.compare import check, counted

BACKWARDS = torch.tensor([3, 2, 1, 0])
EVERY = torch.ones(4, dtype=torch.bool)
NUMBERS = torch.arange(4)
aten = torch.ops.aten


def spare():
    return torch.empty(4, dtype=torch.int64)


pytestmark = pytest.mark.filterwarnings("ignore:index_reduce")

# Each writes to the vector `t`, and reads the vector `s`. The first word is the family.
ON_INTEGERS = {
    "index_put values": lambda t, s: t.index_put_([BACKWARDS], s),
    "index_put one value": lambda t, s: t.index_put_([BACKWARDS], s[1]),
    "index_put expanded value": lambda t, s: t.index_put_([BACKWARDS], s[1].expand(4)),
    "index_put masked values": lambda t, s: t.index_put_([EVERY], s),
    "index_put masked value": lambda t, s: t.index_put_([EVERY], s[1:2]),
    "index_put index": lambda t, s: t.index_put_([s], NUMBERS),
    "scatter source": lambda t, s: t.scatter_(0, BACKWARDS, s),
    "scatter index": lambda t, s: t.scatter_(0, s, 3),
    "scatter input to out": lambda t, s: torch.scatter(s, 0, NUMBERS[:1], 3, out=t),
    "scatter source to out": lambda t, s: torch.scatter(NUMBERS, 0, BACKWARDS, s, out=t),
    "masked_scatter source": lambda t, s: t.masked_scatter_(EVERY, s),
    "index_fill index": lambda t, s: t.index_fill_(0, s, 3),
    "index_copy source": lambda t, s: t.index_copy_(0, BACKWARDS, s),
    "index_copy index": lambda t, s: t.index_copy_(0, s, NUMBERS),
    "index_copy input to out": lambda t, s: torch.index_copy(s, 0, NUMBERS[:1], NUMBERS[3], out=t),
    "index_copy index to out": lambda t, s: torch.index_copy(NUMBERS, 0, s, BACKWARDS, out=t),
    "index_copy source to out": lambda t, s: torch.index_copy(NUMBERS, 0, BACKWARDS, s, out=t),
    "index_put accumulated": lambda t, s: t.index_put_([BACKWARDS], s, True),
    "scatter_add source": lambda t, s: t.scatter_add_(0, BACKWARDS, s),
    "scatter_add input to out": lambda t, s: torch.scatter_add(s, 0, BACKWARDS, NUMBERS, out=t),
    "scatter_reduce index": lambda t, s: t.scatter_reduce_(0, s, NUMBERS, "amax"),
    "scatter_reduce input to out": lambda t, s: torch.scatter_reduce(
        s, 0, BACKWARDS, NUMBERS, "amax", out=t
    ),
    "index_add source": lambda t, s: t.index_add_(0, BACKWARDS, s),
    "index_add input to out": lambda t, s: torch.index_add(s, 0, BACKWARDS, NUMBERS, out=t),
    "index_reduce index": lambda t, s: t.index_reduce_(0, s, NUMBERS, "amax"),
    "index_reduce input to out": lambda t, s: torch.index_reduce(
        s, 0, BACKWARDS, NUMBERS, "amax", out=t
    ),
    "where": lambda t, s: torch.where(EVERY, s, NUMBERS, out=t),
    "cat": lambda t, s: torch.cat([s[2:], s[:2]], out=t),
    "stack": lambda t, s: torch.stack([s], out=t[None]),
    "index_select input": lambda t, s: torch.index_select(s, 0, BACKWARDS, out=t),
    "index_select index": lambda t, s: torch.index_select(BACKWARDS, 0, s, out=t),
    "take input": lambda t, s: torch.take(s, BACKWARDS, out=t),
    "take index": lambda t, s: torch.take(BACKWARDS, s, out=t),
    "gather input": lambda t, s: torch.gather(s, 0, BACKWARDS, out=t),
    "gather index": lambda t, s: torch.gather(BACKWARDS, 0, s, out=t),
    "index input": lambda t, s: aten.index(s, [BACKWARDS], out=t),
    "index index": lambda t, s: aten.index(BACKWARDS, [s], out=t),
    "masked_select": lambda t, s: torch.masked_select(s, EVERY, out=t),
    "cumsum": lambda t, s: torch.cumsum(s, 0, out=t),
    "searchsorted values": lambda t, s: torch.searchsorted(NUMBERS - 1, s, out=t),
    "bucketize boundaries": lambda t, s: torch.bucketize(BACKWARDS, s, out=t),
    "sort values": lambda t, s: torch.sort(s, stable=True, out=(t, spare())),
    "sort indices": lambda t, s: torch.sort(s, stable=True, out=(spare(), t)),
    "sort values alone": lambda t, s: torch.msort(s, out=t),
    "topk values": lambda t, s: torch.topk(s, 4, out=(t, spare())),
    "topk indices": lambda t, s: torch.topk(s[:, None], 1, out=(spare()[:, None], t[:, None])),
    "kthvalue values": lambda t, s: torch.kthvalue(s[:, None], 1, out=(t, spare())),
    "kthvalue indices": lambda t, s: torch.kthvalue(s[:, None], 1, out=(spare(), t)),
    "sum": lambda t, s: torch.sum(s.view(4, 1).view(torch.bool), 1, out=t),
    "max values": lambda t, s: torch.max(s[:, None], 1, out=(t, spare())),
    "min indices": lambda t, s: torch.min(s[:, None], 1, out=(spare(), t)),
    "argmax": lambda t, s: torch.argmax(s[:, None], 1, out=t),
    "argmin": lambda t, s: torch.argmin(s, out=t[1]),
    "aminmax": lambda t, s: torch.aminmax(s[:, None], dim=1, out=(spare(), t)),
    "aminmax of all": lambda t, s: torch.aminmax(s, out=(t[1], spare()[0])),
    "cummax values": lambda t, s: torch.cummax(s, 0, out=(t, spare())),
    "cummin indices": lambda t, s: torch.cummin(s, 0, out=(spare(), t)),
    "mode values": lambda t, s: torch.mode(s[:, None], 1, out=(t, spare())),
    "median values": lambda t, s: torch.median(s[:, None], 1, out=(t, spare())),
    "nanmedian indices": lambda t, s: torch.nanmedian(s[:, None], 1, out=(spare(), t)),
}
ON_BOOLS = {
    "index_put mask": lambda t, s: t.index_put_([s], torch.tensor(False)),
    "index_put mask of values": lambda t, s: t.index_put_([s], ~EVERY[: int(s.sum())]),
    "masked_fill mask": lambda t, s: t.masked_fill_(s, False),
    "masked_scatter mask": lambda t, s: t.masked_scatter_(s, ~EVERY),
    "any": lambda t, s: torch.any(s[:, None], 1, out=t),
    "all": lambda t, s: torch.all(s, out=t[1]),
    "where condition": lambda t, s: torch.where(s, ~EVERY, EVERY, out=t),
}
ON_FLOATS = {
    "quantile": lambda t, s: torch.quantile(s[:, None], 0.5, 1, out=t),
    "histc": lambda t, s: torch.histc(s, 4, out=t),
    "histogram input": lambda t, s: torch.histogram(s, 4, out=(t, torch.empty(5))),
    "histogram edges": lambda t, s: torch.histogram(s, 3, out=(torch.empty(3), t)),
}
CALLS = {
    name: (dtype, call)
    for dtype, calls in [
        (torch.int64, ON_INTEGERS),
        (torch.bool, ON_BOOLS),
        (torch.float32, ON_FLOATS),
    ]
    for name, call in calls.items()
}

# Stock can detect an overlap only where both are dense, or are one object.
PLACEMENTS = {
    "one object": lambda x: (x[:8:2],) * 2,
    "equal": lambda x: (x[:4], x[:4]),
    "shifted": lambda x: (x[1:5], x[:4]),
    "equal with gaps": lambda x: (x[:8:2], x[:8:2]),
    "shifted with gaps": lambda x: (x[2:10:2], x[:8:2]),
    "two storages": lambda x: (x[1:5], torch.from_numpy(x.numpy())[:4]),
}


def outcome(call, place, dtype, copies_source=False):
    memory = torch.tensor([2, 1, 3, 0, 1, 2, 0, 3, 1, 1]).to(dtype)
    target, source = place(memory)
    try:
        call(target, source.clone() if copies_source else source)
    except RuntimeError as error:
        return str(error)
    return memory.tolist()


@pytest.mark.filterwarnings("ignore:torch.searchsorted")
@pytest.mark.parametrize("place", PLACEMENTS.values(), ids=PLACEMENTS)
@pytest.mark.parametrize("name", CALLS)
def test_it_raises_as_stock_does_or_reads_first(name, place):
    dtype, call = CALLS[name]
    expected = outcome(call, place, dtype)
    is_refused = isinstance(expected, str)
    if not is_refused:
        expected = outcome(call, place, dtype, copies_source=True)
    served = counted("served", name.split()[0])
    with opsift.enable(strict=True):
        assert outcome(call, place, dtype) == expected
    assert counted("served", name.split()[0]) == served + (not is_refused)


def reverse_first_column(x, source):
    x[:, 0][BACKWARDS] = source
    return x


def test_a_column_may_be_permuted_in_place():
    result = check(
        "index_put",
        lambda x: reverse_first_column(x, x[:, 0]),
        torch.arange(8).view(4, 2),
        reference=lambda x: reverse_first_column(x, x[:, 0].clone()),
    )
    assert result[:, 0].tolist() == [6, 4, 2, 0]


def test_a_call_that_is_left_to_stock_gets_a_copy_too():
    column = torch.arange(8.0).to(torch.float8_e4m3fn)[::2]
    with opsift.enable():
        column.index_put_([BACKWARDS], column[:])
    assert column.tolist() == [6, 4, 2, 0]


def test_a_bad_index_beside_an_overlap_writes_nothing():
    x = torch.arange(8)
    with opsift.enable(strict=True), pytest.raises(IndexError, match="index 4"):
        x[::2][torch.tensor([3, 2, 4, 0])] = x[::2]
    assert x.tolist() == list(range(8))
