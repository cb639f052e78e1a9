"""Arrays as users have them, and a producer that shows nothing but DLPack."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

# The dtypes on which PyTorch has every operator.
COMMON = ["uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]
ORDERED = [*COMMON, "uint16", "uint32", "uint64"]
ALL = [*ORDERED, "bool", "complex64", "complex128"]


def _filled(view, values):
    view[...] = values
    return view


def _reversed(x):
    return _filled(np.empty_like(x)[(..., *[slice(None, None, -1)] * x.ndim)], x)


def _spaced(x):
    room = np.zeros([2 * size for size in x.shape], x.dtype)
    return _filled(room[(..., *[slice(1, None, 2)] * x.ndim)], x)


def _unaligned(x):
    return _filled(np.ndarray(x.shape, x.dtype, np.zeros(x.nbytes + 1, np.uint8), offset=1), x)


def _field(x):
    return _filled(np.zeros(x.shape, [("tag", "u1"), ("x", x.dtype)])["x"], x)


# Each gives a writable copy.
LAYOUTS = {
    "row-major": lambda x: x.copy("C"),
    "fortran": lambda x: x.copy("F"),
    "reversed": _reversed,
    "spaced": _spaced,
    "unaligned": _unaligned,
    "field": _field,
}
layouts = st.sampled_from(list(LAYOUTS)).map(LAYOUTS.get)


def shapes(min_dims=0, min_side=0):
    return hnp.array_shapes(min_dims=min_dims, max_dims=3, min_side=min_side, max_side=5)


def values(shape, dtype, seed=0):
    """Heavy ties, with extremes and NaN."""
    dtype = np.dtype(dtype)
    pool = [0, 1, 2, 3, 100]
    if dtype.kind in "iu":
        pool += [np.iinfo(dtype).min, np.iinfo(dtype).max]
    elif dtype.kind in "fc":
        pool += [-1.5, np.inf, np.nan, *([2j] if dtype.kind == "c" else [])]
    return np.asarray(np.random.default_rng(seed).choice(np.array(pool, dtype), shape))


@st.composite
def arrays(draw, shape, dtypes=COMMON, writable=False):
    shape = shape if isinstance(shape, tuple) else draw(shape)
    dtype = draw(st.sampled_from(dtypes))
    is_broadcast = not writable and draw(st.integers(0, 5)) == 0
    stored = tuple(min(size, 1) for size in shape[:1]) + shape[1:] if is_broadcast else shape
    x = draw(layouts)(values(stored, dtype, draw(st.integers(0, 999))))
    # This view is read-only, whether or not it repeats anything.
    return np.broadcast_to(x, shape) if is_broadcast else x


@st.composite
def indices(draw, shape, low, high):
    return draw(layouts)(draw(hnp.arrays(np.int64, shape, elements=st.integers(low, high - 1))))


def dims(x):
    return st.integers(-max(x.ndim, 1), max(x.ndim, 1) - 1)


def assert_same(got, expected):
    if isinstance(expected, tuple | list):
        assert isinstance(got, tuple)
        for a, b in zip(got, expected, strict=True):
            assert_same(a, b)
    elif expected is None:
        assert got is None
    else:
        assert type(got) is np.ndarray
        np.testing.assert_array_equal(got, np.asarray(expected), strict=True)


class Producer:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class LegacyProducer(Producer):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()
