"""A bad call names its cause, and writes nothing."""

import numpy as np
import pytest
import torch

import opsift

from .support import LAYOUTS, LegacyProducer, Producer

X = np.arange(6.0).reshape(2, 3)
FROZEN = np.broadcast_to(X, X.shape)
HUGE = np.broadcast_to(np.zeros(1), 2**55)

UNREADABLE = {
    "big-endian": (X.astype(">f8"), TypeError),
    "object": (X.astype(object), TypeError),
    "datetime64": (np.zeros(2, "M8[s]"), TypeError),
    "float128": (X.astype(np.longdouble), TypeError),
    "U1": (np.array(["a"]), TypeError),
    "dtype": (np.zeros(2, "i4,i4"), TypeError),
    "masked": (np.ma.masked_less(X, 2), TypeError),
    "list": ([1.0], TypeError),
    "NoneType": (None, TypeError),
    "grad": (torch.ones(2, requires_grad=True), ValueError),
    "conjugate": (torch.ones(2, dtype=torch.complex64).conj(), ValueError),
    "negative": (torch.ones(2, dtype=torch.complex64).conj().imag, ValueError),
    "strided": (torch.eye(2).to_sparse(), ValueError),
    "meta": (torch.ones(2, device="meta"), ValueError),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_what_cannot_be_read(cause):
    array, error = UNREADABLE[cause]
    with pytest.raises(error, match=f"^clone: input .*{cause}"):
        opsift.clone(array)
    with pytest.raises(error, match=f"^cat: .*{cause}"):
        opsift.cat([X, array])


@pytest.mark.parametrize(
    "target", [FROZEN, Producer(FROZEN), LegacyProducer(X), np.float64(1)], ids=type
)
def test_what_cannot_be_written(target):
    with pytest.raises((TypeError, ValueError), match=r"input .*read-?only"):
        opsift.fill_(target, 9)
    with pytest.raises((TypeError, ValueError), match=r"out .*read-?only"):
        opsift.cat([X + 1], out=target)
    assert X.ravel().tolist() == [0, 1, 2, 3, 4, 5]


BAD_CALLS = [
    (lambda: opsift.kthvalue(X), TypeError, "k is missing"),
    (lambda: opsift.kthvalue(X, 1, k=1), TypeError, "k is given twice"),
    (lambda: opsift.kthvalue(X, 1, 0, False, None), TypeError, "5 positional"),
    (lambda: opsift.kthvalue(X, 1, side=0), TypeError, "keyword argument 'side'"),
    (lambda: opsift.kthvalue(X, 1.0), TypeError, "k takes integers, not float"),
    (lambda: opsift.kthvalue(X, 2**64), ValueError, "k does not fit"),
    (lambda: opsift.kthvalue(X, 4), ValueError, "k .*4"),
    (lambda: opsift.sort(X, True), TypeError, "dim takes integers, not bool"),
    (lambda: opsift.sort(X, None), TypeError, "dim takes integers, not NoneType"),
    (lambda: opsift.sort(X, 2), IndexError, "dim 2"),
    (lambda: opsift.sort(X, 2**32), IndexError, "dim 4294967296"),
    (lambda: opsift.median(X, -(2**31)), IndexError, "dim -2147483648"),
    (lambda: opsift.sort(X, descending="no"), TypeError, "descending must be a bool"),
    (lambda: opsift.sort(X, out=X.copy()), TypeError, "out must be a list or a tuple"),
    (lambda: opsift.sort(X, out=(X.copy(),)), TypeError, "out must be a pair"),
    (lambda: opsift.median(X, out=(X.copy(), X.copy())), TypeError, "out needs a dim"),
    (lambda: opsift.quantile(X, [0.5, 2]), ValueError, "q must be within"),
    (lambda: opsift.quantile(X, ["1"]), TypeError, "q takes numbers, not str"),
    (lambda: opsift.quantile(X, 0, interpolation="x"), ValueError, "linear, lower.*not 'x'"),
    (lambda: opsift.where(X > 1, X), TypeError, "both input and other"),
    (lambda: opsift.where(X > 1, out=X.copy()), TypeError, "tuple of coordinates"),
    (lambda: opsift.where(X > 1, X.astype("f2"), 1j), TypeError, "no dtype complex32"),
    (lambda: opsift.count_nonzero(X, (0, 0)), ValueError, "listed twice"),
    (lambda: opsift.any(X, 0.5), TypeError, "dim"),
    (lambda: opsift.histc(X.astype("f"), 2.5), TypeError, "must be an integer"),
    (lambda: opsift.histc(X.astype("f"), 2, "0"), TypeError, "min must be a number"),
    (lambda: opsift.histogram(X.astype("f"), 2, range=[1]), ValueError, "two numbers"),
    (lambda: opsift.bincount(np.array([-1])), ValueError, "negative"),
    (lambda: opsift.masked_fill(X, X, 0), TypeError, "mask must be bool"),
    (lambda: opsift.fill_(np.zeros(1, "i1"), 128), ValueError, "128.*int8"),
    (lambda: opsift.fill_(X.copy(), -(2**63) - 1), ValueError, "64 bits"),
    (lambda: opsift.take(X, [6]), IndexError, "6"),
    (lambda: opsift.take(X, [0], out=np.zeros(2)), ValueError, r"out has shape \(2"),
    (lambda: opsift.take(X, [0], out=np.zeros(1, "f4")), TypeError, "out must be float64"),
    (lambda: opsift.take(X, [True, False]), TypeError, "not bool"),
    (lambda: opsift.take(X, np.array([2**64 - 1], "u8")), IndexError, r"2\*\*63 or more"),
    (lambda: opsift.index(X, [True]), IndexError, r"mask has shape \(1"),
    (lambda: opsift.index(X, [0.5]), TypeError, "not float64"),
    (lambda: opsift.index(X, 0.5), TypeError, "index takes integers, not float"),
    (lambda: opsift.index(X, np.s_[..., 0, ...]), IndexError, "one '...', not 2"),
    (lambda: opsift.index(X, np.s_[:, 0, [0]]), IndexError, "3 dimensions are indexed"),
    (lambda: opsift.index(X, np.s_[[0], 3]), IndexError, "index 3 .* dimension 1"),
    (lambda: opsift.index(X, np.s_[::0]), ValueError, "step cannot be zero"),
    (lambda: opsift.index(X, (None,) * 70), ValueError, "limit is 64"),
    (lambda: opsift.index(X, (None,) * 999), IndexError, "too many indices"),
    (lambda: opsift.index(np.ones((1,) * 5), ([0],) * 5), NotImplementedError, "more than 4"),
    (lambda: opsift.scatter(X, 0, [0]), TypeError, "src or value"),
    (lambda: opsift.cat([]), ValueError, "count of tensors is 0"),
    (lambda: opsift.to(X, object), TypeError, "dtype object"),
    (lambda: opsift.pack_padded_sequence(X, [1, 2, 1]), ValueError, "length"),
    (lambda: opsift.pack_padded_sequence(X, [1], False, False), ValueError, "each sequence"),
    (lambda: opsift.pad_packed_sequence(X), TypeError, "must be a PackedSequence"),
    (lambda: opsift.format_cast(X, "NZ"), ValueError, "FRACTAL_NZ, not 'NZ'"),
    (lambda: opsift.format_cast(X, "ND", "FRACTAL_NZ"), ValueError, "original shape"),
    (lambda: opsift.clone(HUGE), MemoryError, "allocate"),
    (lambda: opsift.clone(torch.zeros(1).expand(2**55)), MemoryError, "no memory for out"),
]


@pytest.mark.parametrize(("call", "error", "message"), BAD_CALLS, ids=[row[2] for row in BAD_CALLS])
def test_bad_calls(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_failed_call_writes_nothing(layout):
    target = layout(X)
    with pytest.raises(IndexError):
        opsift.index_fill_(target, 1, [0, 3], 9)
    assert target.tolist() == X.tolist()
