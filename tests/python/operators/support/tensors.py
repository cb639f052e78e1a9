"""Dtypes, and seeded tensors of the values and layouts that kernels tend to get wrong."""

import math
import warnings

import torch

INTEGERS = [torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8]
WIDE_UNSIGNED = [torch.uint16, torch.uint32, torch.uint64]
FLOATS = [torch.float32, torch.float64, torch.float16, torch.bfloat16]
COMPLEX = [torch.complex64, torch.complex128]
FLOAT8 = [
    torch.float8_e4m3fn,
    torch.float8_e4m3fnuz,
    torch.float8_e5m2,
    torch.float8_e5m2fnuz,
    torch.float8_e8m0fnu,
]
REAL = FLOATS + INTEGERS
COMMON = [*REAL, torch.bool, *COMPLEX]
EVERY_DTYPE = [*COMMON, *WIDE_UNSIGNED, torch.complex32, *FLOAT8]

PATTERNS = ["small", "special", "bits", "ties", "constant", "sorted", "reversed", "sparse", "-inf"]

NAN = math.nan
INF = math.inf

_INTEGER_OF_WIDTH = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}


def bits(tensor):
    """The same memory as integers, which PyTorch copies and compares without interpreting."""
    tensor = tensor.detach().resolve_conj().resolve_neg()
    if tensor.dtype == torch.complex128:
        tensor = torch.view_as_real(tensor)
    return tensor.view(_INTEGER_OF_WIDTH[tensor.element_size()])


def from_bits(values, dtype):
    width = 8 * dtype.itemsize
    signed = [value - (value >> (width - 1) << width) for value in values]
    return torch.tensor(signed, dtype=_INTEGER_OF_WIDTH[dtype.itemsize]).view(dtype)


def _special_values(dtype):
    """Zeros, denormals, extremes, infinities, and quiet and signalling NaNs, of either sign."""
    sign = 1 << (8 * dtype.itemsize - 1)
    highest = int(bits(torch.tensor(INF, dtype=dtype))) if dtype in FLOATS else sign - 2
    magnitudes = [0, 1, highest - 1, highest, highest + 1, sign - 1]
    return bits(from_bits(magnitudes + [sign | magnitude for magnitude in magnitudes], dtype))


def _flat_bits(count, dtype, pattern, generator):
    def integers(low, high, size=count):
        return torch.randint(low, high, (size,), generator=generator)

    def numbers(values):
        return bits((values / 8).to(dtype) if dtype in FLOATS else values.to(bits_dtype))

    bits_dtype = _INTEGER_OF_WIDTH[dtype.itemsize]
    special = _special_values(dtype)
    if pattern == "bits":
        return integers(-(2**63), 2**63 - 1).to(bits_dtype)
    if pattern in ("sorted", "reversed"):
        ramp = torch.arange(count) * min(torch.iinfo(bits_dtype).max, 10**6) // max(count, 1)
        return numbers(ramp if pattern == "sorted" else ramp.flip(0))
    if pattern in ("special", "ties", "constant"):
        choices = {"special": 24, "ties": 3, "constant": 1}[pattern]
        palette = torch.cat([special, numbers(integers(-9, 9, 12))])
        return palette[integers(0, len(palette), choices)][integers(0, choices)]
    small = numbers(integers(-999, 999))
    if pattern == "small":
        return small
    background = special[9] if pattern == "-inf" else special[0]
    return small * (kept := integers(0, 5) == 0) + background * ~kept


def make(shape, dtype=torch.float32, pattern="small", seed=0):
    """A contiguous tensor. The bytes of a bool one may be above 1."""
    generator = torch.Generator().manual_seed(seed)
    parts = 2 if dtype.is_complex else 1
    component = dtype.to_real() if dtype.is_complex else dtype
    flat = _flat_bits(parts * math.prod(shape), component, pattern, generator)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "ComplexHalf support")
        return torch.empty(shape, dtype=dtype).set_(flat.untyped_storage(), 0, tuple(shape))


def lay_out(tensor, order, step=1, padding=0, offset=0):
    """A copy with dimension `order[0]` slowest, `step` between elements, `padding` after each
    dimension, and `offset` before the first element. The gaps hold junk."""
    strides = [0] * tensor.ndim
    extent = step
    for dim in reversed(order):
        strides[dim] = extent
        extent = extent * max(tensor.shape[dim], 1) + padding
    memory = torch.full(((offset + extent) * tensor.element_size(),), 0xA5, dtype=torch.uint8)
    result = memory.view(tensor.dtype).as_strided(tensor.shape, strides, offset)
    bits(result).copy_(bits(tensor))
    return result


def is_bitwise(tensor):
    """Whether stock rewrites bool bytes above 1 depends on its code path."""
    return tensor.dtype != torch.bool


def bool_bytes(*values):
    return torch.tensor(values, dtype=torch.uint8).view(torch.bool)
