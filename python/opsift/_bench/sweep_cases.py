"""How to draw a random case of each operator, in the forms that the families define."""

import math
from collections.abc import Callable

import torch
from torch.nn.utils import rnn

from .case import Case
from .data import Data, distinct, integers, lengths, ragged
from .draw import FLOATS, Draw, Shape
from .families import (
    cat,
    clone,
    gather,
    index,
    index_fill,
    index_put,
    index_select,
    kthvalue,
    masked_fill,
    masked_select,
    median,
    nonzero,
    pack_padded_sequence,
    pad_packed_sequence,
    pad_sequence,
    quantile,
    scatter,
    sort,
    stack,
    take,
    topk,
    unique,
    where,
)

_MOST_TENSORS = 2000


def _along(draw: Draw) -> tuple[Shape, int, int]:
    """A shape, one of its dimensions, and the size of that."""
    shape = draw.shape()
    dim = draw.dim(shape)
    return shape, dim, shape[dim]


def _with(shape: Shape, dim: int, size: int) -> Shape:
    return (*shape[:dim], size, *shape[dim + 1 :])


def _some(draw: Draw, size: int) -> int:
    return draw.size(max(size // 100, 1), size)


def _kthvalue(draw: Draw) -> Case:
    shape, dim, size = _along(draw)
    k = draw.randint(1, size)
    return kthvalue.kthvalue(f"k={k}, dim {dim}", draw.tensor(shape), k, dim=dim)


def _median(draw: Draw) -> Case:
    shape, dim, _ = _along(draw)
    if draw.random() < 0.3:
        return median.whole("whole", draw.tensor(shape))
    return median.along(f"dim {dim}", draw.tensor(shape), dim=dim)


def _quantile(draw: Draw) -> Case:
    shape, dim, size = _along(draw)
    if size > 1 << 24:  # more than stock takes
        return _median(draw)
    dtype, count = draw.choice(FLOATS), draw.choice([1, 1, 3, 20])
    q = torch.arange(1, count + 1, dtype=dtype) / 32 if count > 1 else draw.randrange(33) / 32
    return quantile.quantile(
        f"{count} q, dim {dim}", draw.tensor(shape, dtype, finite=True), q, dim=dim
    )


def _topk(draw: Draw) -> Case:
    shape, dim, size = _along(draw)
    k, largest = draw.size(1, size), draw.random() < 0.8
    return topk.topk(f"k={k}, dim {dim}", draw.tensor(shape), k, dim=dim, largest=largest)


def _sort(draw: Draw) -> Case:
    shape, dim, _ = _along(draw)
    form = draw.choice([sort.sort, sort.argsort])
    return form(
        f"{form.torch.__name__}, dim {dim}",
        draw.tensor(shape),
        dim=dim,
        descending=draw.random() < 0.5,
    )


def _unique(draw: Draw) -> Case:
    option = draw.choice(["", "return_counts", "return_inverse"])
    if not option:
        return unique.values("values", draw.tensor(draw.shape()))
    return unique.unique(option, draw.tensor(draw.shape()), **{option: True})


def _nonzero(draw: Draw) -> Case:
    shape = draw.shape()
    return nonzero.nonzero(
        "nonzero", draw.mask(shape) if draw.random() < 0.7 else draw.tensor(shape)
    )


def _where(draw: Draw) -> Case:
    shape, dtype = draw.shape(), draw.dtype()
    condition, a = draw.mask(shape, broadcasts=True), draw.tensor(shape, dtype)
    if draw.random() < 0.4:
        return where.or_number(f"{condition.description}, or 0", condition, a, 0)
    b = draw.tensor(shape, dtype)
    return where.where(f"{condition.description}, or {b.description}", condition, a, b)


def _masked_fill(draw: Draw) -> Case:
    shape, form = draw.shape(), draw.choice([masked_fill.fill, masked_fill.fill_])
    mask = draw.mask(shape, broadcasts=not form.in_place)
    return form(mask.description, draw.tensor(shape), mask, 1)


def _masked_select(draw: Draw) -> Case:
    shape = draw.shape()
    if draw.random() < 0.5:
        mask = draw.mask(shape[: draw.randint(1, len(shape))])
        return index.by_mask(f"x[{mask.description}]", draw.tensor(shape), mask)
    mask = draw.mask(shape, broadcasts=True)
    return masked_select.select(mask.description, draw.tensor(shape), mask)


def _index_fill(draw: Draw) -> Case:
    shape, dim, size = _along(draw)
    form, count = draw.choice([index_fill.fill, index_fill.fill_]), _some(draw, size)
    return form(f"{count} along dim {dim}", draw.tensor(shape), dim, integers(count, below=size), 1)


def _index_select(draw: Draw) -> Case:
    shape, dim, size = _along(draw)
    count = _some(draw, size)
    return index_select.select(
        f"{count} along dim {dim}", draw.tensor(shape), dim, integers(count, below=size)
    )


def _index(draw: Draw) -> Case:
    shape = draw.shape()
    count = _some(draw, shape[0])
    return index.rows(f"{count} rows", draw.tensor(shape), integers(count, below=shape[0]))


def _index_put(draw: Draw) -> Case:
    shape, dtype = draw.shape(), draw.dtype()
    count = _some(draw, shape[0])
    values = draw.tensor(_with(shape, 0, count), dtype)
    label = f"{count} rows from {values.description}"
    return index_put.put(label, draw.tensor(shape, dtype), distinct(count, below=shape[0]), values)


def _take(draw: Draw) -> Case:
    shape = draw.shape()
    count = _some(draw, math.prod(shape))
    return take.take(
        f"{count} elements", draw.tensor(shape), integers(count, below=math.prod(shape))
    )


def _gather(draw: Draw) -> Case:
    shape, dim, size = _along(draw)
    count = _some(draw, size)
    indices = integers(*_with(shape, dim, count), below=size)
    return gather.gather(f"{count} along dim {dim}", draw.tensor(shape), dim, indices)


def _scatter(draw: Draw) -> Case:
    shape, dim, size = _along(draw)
    dtype, count = draw.dtype(), _some(draw, size)
    indices = Data("", lambda: torch.rand(shape).argsort(dim).narrow(dim, 0, count).contiguous())
    form, source = (
        draw.choice([scatter.scatter, scatter.scatter_]),
        draw.dense(_with(shape, dim, count), dtype),
    )
    return form(f"{count} along dim {dim}", draw.tensor(shape, dtype), dim, indices, source)


def _join(draw: Draw, stacks: bool) -> Case:
    count = draw.size(2, min(max(draw.count // 5, 2), _MOST_TENSORS))
    shape = draw.shape((1, 2, 3), max(draw.count // count, 2))
    dim = draw.choice([0, draw.randrange(len(shape) + stacks)])
    return (stack.stack if stacks else cat.cat)(
        f"dim {dim}", draw.tensor(shape).times(count), dim=dim
    )


def _clone(draw: Draw) -> Case:
    return clone.contiguous("contiguous", draw.permuted(draw.shape((2, 2, 3, 4)), draw.dtype()))


def _batch(draw: Draw) -> tuple[int, int, Shape]:
    """The size of a batch, its longest sequence, and the shape of one step."""
    batch, longest, *features = draw.shape((2, 3, 3))
    return min(batch, _MOST_TENSORS), longest, tuple(features)


def _pack(draw: Draw) -> Case:
    batch, longest, features = _batch(draw)
    batch_first = draw.random() < 0.5
    padded = draw.dense(
        ((batch, longest) if batch_first else (longest, batch)) + features, draw.dtype()
    )
    return pack_padded_sequence.pack(
        f"{batch_first=}", padded, lengths(batch, longest), batch_first=batch_first
    )


def _pad_packed(draw: Draw) -> Case:
    batch, longest, features = _batch(draw)
    sequences = ragged(batch, longest, *features, dtype=draw.dtype())
    return pad_packed_sequence.pad(
        "unpack", Data(sequences.description, lambda: rnn.pack_sequence(sequences.make()))
    )


def _pad_sequence(draw: Draw) -> Case:
    batch, longest, features = _batch(draw)
    batch_first = draw.random() < 0.5
    sequences = ragged(batch, longest, *features, dtype=draw.dtype())
    return pad_sequence.pad(f"{batch_first=}", sequences, batch_first=batch_first)


DRAWERS: dict[str, Callable[[Draw], Case]] = {
    "cat": lambda draw: _join(draw, stacks=False),
    "clone": _clone,
    "gather": _gather,
    "index": _index,
    "index_fill": _index_fill,
    "index_put": _index_put,
    "index_select": _index_select,
    "kthvalue": _kthvalue,
    "masked_fill": _masked_fill,
    "masked_select": _masked_select,
    "median": _median,
    "nonzero": _nonzero,
    "pack_padded_sequence": _pack,
    "pad_packed_sequence": _pad_packed,
    "pad_sequence": _pad_sequence,
    "quantile": _quantile,
    "scatter": _scatter,
    "sort": _sort,
    "stack": lambda draw: _join(draw, stacks=True),
    "take": _take,
    "topk": _topk,
    "unique": _unique,
    "where": _where,
}
