from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import Any, Literal, Protocol, SupportsIndex, TypeAlias, TypeVar, final, overload

import numpy as np
from numpy.typing import NDArray

from ._results import MinAndMax, PackedSequence, ValuesAndIndices

class _Producer(Protocol):
    def __dlpack__(self) -> object: ...

_Array: TypeAlias = _Producer | np.generic
_Operand: TypeAlias = _Array | complex
_Integers: TypeAlias = _Array | Sequence[SupportsIndex]
_Dims: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
_Index: TypeAlias = _Array | SupportsIndex | Sequence[Any] | slice | EllipsisType | None
_Subscript: TypeAlias = _Index | tuple[_Index, ...]
_Format: TypeAlias = Literal["ND", "NCHW", "NHWC", "NC1HWC0", "FRACTAL_NZ"]
_Interpolation: TypeAlias = Literal["linear", "lower", "higher", "midpoint", "nearest"]
_Reduction: TypeAlias = Literal["sum", "prod", "mean", "amax", "amin"]
_Target = TypeVar("_Target", bound=_Producer)
# A NumPy array, an Array, or `out`, as the arguments decide.
_Result: TypeAlias = Any

@final
class Array:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> str: ...
    def __dlpack__(
        self,
        /,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any: ...
    def __dlpack_device__(self, /) -> tuple[int, int]: ...
    def __array__(self, /, dtype: object = None, *, copy: bool | None = None) -> NDArray[Any]: ...
    def item(self, /) -> Any: ...
    def tolist(self, /) -> Any: ...
    def __bool__(self, /) -> bool: ...
    def __int__(self, /) -> int: ...
    def __index__(self, /) -> int: ...
    def __float__(self, /) -> float: ...
    def __complex__(self, /) -> complex: ...
    def __hash__(self, /) -> int: ...
    # Each gives NumPy's answer: an array of bools, or one bool.
    def __eq__(self, other: object, /) -> Any: ...
    def __ne__(self, other: object, /) -> Any: ...
    def __lt__(self, other: _Operand | Sequence[Any], /) -> Any: ...
    def __le__(self, other: _Operand | Sequence[Any], /) -> Any: ...
    def __gt__(self, other: _Operand | Sequence[Any], /) -> Any: ...
    def __ge__(self, other: _Operand | Sequence[Any], /) -> Any: ...
    def __copy__(self, /) -> Array: ...
    def __deepcopy__(self, memo: object, /) -> Array: ...

def all(
    input: _Array, dim: _Dims = None, keepdim: bool = False, *, out: _Array | None = None
) -> _Result: ...
def aminmax(
    input: _Array,
    *,
    dim: SupportsIndex | None = None,
    keepdim: bool = False,
    out: tuple[_Array, _Array] | None = None,
) -> MinAndMax: ...
def any(
    input: _Array, dim: _Dims = None, keepdim: bool = False, *, out: _Array | None = None
) -> _Result: ...
def argmax(
    input: _Array,
    dim: SupportsIndex | None = None,
    keepdim: bool = False,
    *,
    out: _Array | None = None,
) -> _Result: ...
def argmin(
    input: _Array,
    dim: SupportsIndex | None = None,
    keepdim: bool = False,
    *,
    out: _Array | None = None,
) -> _Result: ...
def argsort(
    input: _Array,
    dim: SupportsIndex = -1,
    descending: bool = False,
    *,
    stable: bool = False,
    out: _Array | None = None,
) -> _Result: ...
def bincount(
    input: _Array, weights: _Array | None = None, minlength: SupportsIndex = 0
) -> _Result: ...
def bucketize(
    input: _Operand,
    boundaries: _Array,
    *,
    out_int32: bool = False,
    right: bool = False,
    out: _Array | None = None,
) -> _Result: ...
def cat(
    tensors: Sequence[_Array], dim: SupportsIndex = 0, *, out: _Array | None = None
) -> _Result: ...
def clone(input: _Array, *, memory_format: object = None) -> _Result: ...
def contiguous(input: _Array) -> _Result: ...
def copy_(input: _Target, src: _Operand, non_blocking: bool = False) -> _Target: ...
def count_nonzero(input: _Array, dim: _Dims = None, keepdim: bool = False) -> _Result: ...
def cummax(
    input: _Array, dim: SupportsIndex, *, out: tuple[_Array, _Array] | None = None
) -> ValuesAndIndices: ...
def cummin(
    input: _Array, dim: SupportsIndex, *, out: tuple[_Array, _Array] | None = None
) -> ValuesAndIndices: ...
def cumsum(
    input: _Array, dim: SupportsIndex, *, dtype: object = None, out: _Array | None = None
) -> _Result: ...
def cumsum_(input: _Target, dim: SupportsIndex, *, dtype: object = None) -> _Target: ...
def fill_(input: _Target, value: _Operand) -> _Target: ...
def format_cast(
    input: _Array,
    format: _Format,
    source_format: _Format = "ND",
    shape: Sequence[SupportsIndex] | None = None,
    *,
    out: _Array | None = None,
) -> _Result: ...
def gather(
    input: _Array,
    dim: SupportsIndex,
    index: _Integers,
    *,
    sparse_grad: bool = False,
    out: _Array | None = None,
) -> _Result: ...
def histc(
    input: _Array,
    bins: SupportsIndex = 100,
    min: float = 0,
    max: float = 0,
    *,
    out: _Array | None = None,
) -> _Result: ...
def histogram(
    input: _Array,
    bins: SupportsIndex | _Array | Sequence[float] = 100,
    *,
    range: Sequence[float] | None = None,
    weight: _Array | None = None,
    density: bool = False,
    out: Sequence[_Array] | None = None,
) -> tuple[_Result, _Result]: ...
def index(input: _Array, indices: _Subscript) -> _Result: ...
def index_add(
    input: _Array,
    dim: SupportsIndex,
    index: _Integers,
    source: _Array,
    *,
    alpha: _Operand = 1,
    out: _Array | None = None,
) -> _Result: ...
def index_add_(
    input: _Target, dim: SupportsIndex, index: _Integers, source: _Array, *, alpha: _Operand = 1
) -> _Target: ...
def index_copy(
    input: _Array,
    dim: SupportsIndex,
    index: _Integers,
    source: _Array,
    *,
    out: _Array | None = None,
) -> _Result: ...
def index_copy_(
    input: _Target, dim: SupportsIndex, index: _Integers, source: _Array
) -> _Target: ...
def index_fill(input: _Array, dim: SupportsIndex, index: _Integers, value: _Operand) -> _Result: ...
def index_fill_(
    input: _Target, dim: SupportsIndex, index: _Integers, value: _Operand
) -> _Target: ...
def index_put(
    input: _Array, indices: _Subscript, values: _Operand, accumulate: bool = False
) -> _Result: ...
def index_put_(
    input: _Target, indices: _Subscript, values: _Operand, accumulate: bool = False
) -> _Target: ...
def index_reduce(
    input: _Array,
    dim: SupportsIndex,
    index: _Integers,
    source: _Array,
    reduce: _Reduction,
    *,
    include_self: bool = True,
    out: _Array | None = None,
) -> _Result: ...
def index_reduce_(
    input: _Target,
    dim: SupportsIndex,
    index: _Integers,
    source: _Array,
    reduce: _Reduction,
    *,
    include_self: bool = True,
) -> _Target: ...
def index_select(
    input: _Array, dim: SupportsIndex, index: _Integers, *, out: _Array | None = None
) -> _Result: ...
def isin(
    elements: _Operand,
    test_elements: _Operand,
    *,
    assume_unique: bool = False,
    invert: bool = False,
    out: _Array | None = None,
) -> _Result: ...
def kthvalue(
    input: _Array,
    k: SupportsIndex,
    dim: SupportsIndex = -1,
    keepdim: bool = False,
    *,
    out: tuple[_Array, _Array] | None = None,
) -> ValuesAndIndices: ...
def masked_fill(input: _Array, mask: _Array, value: _Operand) -> _Result: ...
def masked_fill_(input: _Target, mask: _Array, value: _Operand) -> _Target: ...
def masked_scatter(input: _Array, mask: _Array, source: _Array) -> _Result: ...
def masked_scatter_(input: _Target, mask: _Array, source: _Array) -> _Target: ...
def masked_select(input: _Array, mask: _Array, *, out: _Array | None = None) -> _Result: ...
@overload
def max(input: _Array, dim: None = None, keepdim: bool = False) -> _Result: ...
@overload
def max(
    input: _Array,
    dim: SupportsIndex,
    keepdim: bool = False,
    *,
    out: tuple[_Array, _Array] | None = None,
) -> ValuesAndIndices: ...
@overload
def median(input: _Array, dim: None = None, keepdim: bool = False) -> _Result: ...
@overload
def median(
    input: _Array,
    dim: SupportsIndex,
    keepdim: bool = False,
    *,
    out: tuple[_Array, _Array] | None = None,
) -> ValuesAndIndices: ...
@overload
def min(input: _Array, dim: None = None, keepdim: bool = False) -> _Result: ...
@overload
def min(
    input: _Array,
    dim: SupportsIndex,
    keepdim: bool = False,
    *,
    out: tuple[_Array, _Array] | None = None,
) -> ValuesAndIndices: ...
def mode(
    input: _Array,
    dim: SupportsIndex = -1,
    keepdim: bool = False,
    *,
    out: tuple[_Array, _Array] | None = None,
) -> ValuesAndIndices: ...
def msort(input: _Array, *, out: _Array | None = None) -> _Result: ...
@overload
def nanmedian(input: _Array, dim: None = None, keepdim: bool = False) -> _Result: ...
@overload
def nanmedian(
    input: _Array,
    dim: SupportsIndex,
    keepdim: bool = False,
    *,
    out: tuple[_Array, _Array] | None = None,
) -> ValuesAndIndices: ...
def nanquantile(
    input: _Array,
    q: _Operand | Sequence[float],
    dim: SupportsIndex | None = None,
    keepdim: bool = False,
    *,
    interpolation: _Interpolation = "linear",
    out: _Array | None = None,
) -> _Result: ...
def nonzero(input: _Array, *, out: _Array | None = None, as_tuple: bool = False) -> _Result: ...
def one_hot(input: _Integers, num_classes: SupportsIndex = -1) -> _Result: ...
def pack_padded_sequence(
    input: _Array, lengths: _Integers, batch_first: bool = False, enforce_sorted: bool = True
) -> PackedSequence: ...
def pad_packed_sequence(
    sequence: tuple[Any, Any, Any, Any],
    batch_first: bool = False,
    padding_value: _Operand = 0.0,
    total_length: SupportsIndex | None = None,
) -> tuple[_Result, _Result]: ...
def pad_sequence(
    sequences: Sequence[_Array],
    batch_first: bool = False,
    padding_value: _Operand = 0.0,
    padding_side: Literal["right", "left"] = "right",
) -> _Result: ...
def quantile(
    input: _Array,
    q: _Operand | Sequence[float],
    dim: SupportsIndex | None = None,
    keepdim: bool = False,
    *,
    interpolation: _Interpolation = "linear",
    out: _Array | None = None,
) -> _Result: ...
def repeat_interleave(
    input: _Array,
    repeats: _Array | int | None = None,
    dim: SupportsIndex | None = None,
    *,
    output_size: SupportsIndex | None = None,
) -> _Result: ...
def scatter(
    input: _Array,
    dim: SupportsIndex,
    index: _Integers,
    src: _Operand | None = None,
    *,
    value: _Operand | None = None,
    out: _Array | None = None,
) -> _Result: ...
def scatter_(
    input: _Target,
    dim: SupportsIndex,
    index: _Integers,
    src: _Operand | None = None,
    *,
    value: _Operand | None = None,
) -> _Target: ...
def searchsorted(
    sorted_sequence: _Array,
    input: _Operand,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: Literal["left", "right"] | None = None,
    sorter: _Integers | None = None,
    out: _Array | None = None,
) -> _Result: ...
def scatter_add(
    input: _Array, dim: SupportsIndex, index: _Integers, src: _Operand, *, out: _Array | None = None
) -> _Result: ...
def scatter_add_(
    input: _Target, dim: SupportsIndex, index: _Integers, src: _Operand
) -> _Target: ...
def scatter_reduce(
    input: _Array,
    dim: SupportsIndex,
    index: _Integers,
    src: _Operand,
    reduce: _Reduction,
    *,
    include_self: bool = True,
    out: _Array | None = None,
) -> _Result: ...
def scatter_reduce_(
    input: _Target,
    dim: SupportsIndex,
    index: _Integers,
    src: _Operand,
    reduce: _Reduction,
    *,
    include_self: bool = True,
) -> _Target: ...
def sort(
    input: _Array,
    dim: SupportsIndex = -1,
    descending: bool = False,
    *,
    stable: bool = False,
    out: tuple[_Array, _Array] | None = None,
) -> ValuesAndIndices: ...
def stack(
    tensors: Sequence[_Array], dim: SupportsIndex = 0, *, out: _Array | None = None
) -> _Result: ...
def take(input: _Array, index: _Integers, *, out: _Array | None = None) -> _Result: ...
def to(input: _Array, dtype: object) -> _Result: ...
def topk(
    input: _Array,
    k: SupportsIndex,
    dim: SupportsIndex = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    out: tuple[_Array, _Array] | None = None,
) -> ValuesAndIndices: ...
def unique(
    input: _Array,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: SupportsIndex | None = None,
) -> _Result: ...
def unique_consecutive(
    input: _Array,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: SupportsIndex | None = None,
) -> _Result: ...
def where(
    condition: _Array,
    input: _Operand | None = None,
    other: _Operand | None = None,
    *,
    out: _Array | None = None,
) -> _Result: ...

# For opsift.distributed.
def _sieve(input: _Array, low: _Operand, high: _Operand) -> tuple[_Result, _Result]: ...
def _with_threads(
    count: int, function: Callable[..., Any], /, *args: object, **kwargs: object
) -> Any: ...

# For the benchmark.
def _in_turn(
    count: int, function: Callable[..., Any], /, *args: object, **kwargs: object
) -> tuple[Any, float]: ...
