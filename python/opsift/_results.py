"""The named tuples that the array functions return."""

from typing import Any, NamedTuple


class ValuesAndIndices(NamedTuple):
    """Elements of an array, and their int64 positions along a dimension."""

    values: Any
    indices: Any


class MinAndMax(NamedTuple):
    """The smallest and the largest elements of an array."""

    min: Any
    max: Any


class PackedSequence(NamedTuple):
    """Sequences without their padding, with the fields of PyTorch's class of this name."""

    data: Any
    batch_sizes: Any
    sorted_indices: Any = None
    unsorted_indices: Any = None
