"""Writing through brackets: x[mask] = value and x[index] = values, and the gradient of x[index]."""

import operator

import numpy as np
from torch import Tensor, bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, Data, distinct, integers, mask, normal
from ...cases.draw import Draw, with_size
from ..accumulate._shared import DTYPES, whole_numbers

ALL = slice(None)

put = Form(operator.setitem, numpy=[operator.setitem], array_function="index_put_", in_place=True)
by_mask = Form(
    operator.setitem,
    numpy=[operator.setitem, lambda x, where, values: x.put(np.flatnonzero(where), values)],
    array_function="index_put_",
    in_place=True,
)
add = Form(Tensor.index_put_, numpy=[lambda x, indices, values, _: np.add.at(x, indices, values)], in_place=True)


def _exactly_half(size: int) -> Data:
    """A random mask with exactly half true, to match a given number of values."""
    return distinct(size, below=size).then(lambda order: order < size // 2, "halved")


N = 2_000_000
# No index repeats where the values differ, since stock PyTorch does not say which would win.
GROUPS = [
    group(
        "index_put",
        2,
        put("permutation", normal(N), distinct(N, below=N), normal(N)),
        put("ranks", integers(N, below=N), distinct(N, below=N), integers(N, below=N)),
        put("a third, to a number", normal(N, dtype=bfloat16), distinct(N // 3, below=N), 0.0),
        put("flags", mask(N, true=0.01), integers(N // 2, below=N), True),
        put("rows", normal(10_000, 768), distinct(3000, below=10_000), normal(3000, 768)),
        put("points", normal(500_000, 3), distinct(250_000, below=500_000), normal(250_000, 3)),
        put("columns, to a number", normal(768, 3072), (ALL, distinct(920, below=3072)), 0.0),
        put(
            "rows and columns", normal(2000, 2000), (integers(500_000, below=2000), integers(500_000, below=2000)), 1.0
        ),
        by_mask("50% mask, to values", normal(N), _exactly_half(N), normal(N // 2)),
    ),
    group(
        "index_put with accumulate",
        3,
        add("2M rows", whole_numbers(100_000, 16), (integers(N, below=100_000),), whole_numbers(N, 16), True),
        add("into 50", whole_numbers(50), (integers(400_000, below=50),), whole_numbers(400_000), True),
        add("pairs", whole_numbers(2000, 2000), (integers(N, below=2000),) * 2, whole_numbers(N), True),
        add("wide rows", whole_numbers(10_000, 768), (integers(3000, below=10_000),), whole_numbers(3000, 768), True),
    ),
    tiny_calls(
        put("rows", normal(10, 10), distinct(3, below=10), normal(3, 10)),
        add("added rows", normal(10, 10), (integers(3, below=10),), normal(3, 10), True),
    ),
]
MANY_CORES = [put("long row", normal(HUGE), integers(HUGE, below=HUGE), normal(HUGE))]


def _draw(draw: Draw) -> Case:
    shape, dtype = draw.shape(), draw.dtype()
    count = draw.index_count(shape[0])
    if draw.random() < 0.3:
        dtype = draw.choice(DTYPES)
        target, addends = whole_numbers(*with_size(shape, 0, count), dtype=dtype), whole_numbers(*shape, dtype=dtype)
        return add(f"adding {shape[0]} rows", target, (integers(shape[0], below=count),), addends, True)
    values = draw.tensor(with_size(shape, 0, count), dtype)
    label = f"{count} rows from {values.description}"
    return put(label, draw.tensor(shape, dtype), distinct(count, below=shape[0]), values)


FAMILY = Family(GROUPS, MANY_CORES, draw=_draw)
