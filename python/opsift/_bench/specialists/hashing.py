"""unique by the hash tables of pandas and pyarrow, which use one thread.

Both give the distinct values in the order of their first appearance, so those are then sorted.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cases.case import Specialist
from ._shared import package

# By default pandas starts with a table for up to a million keys, which few keys use poorly.
_SMALL_TABLE_KEYS = 4096


def _suits(name: str, x: NDArray[Any], **_: bool) -> bool:
    """Only integers: pyarrow tells the two zeros of a float apart."""
    return x.dtype.kind in "iu" and package(name) is not None


def _in_order(
    distinct: NDArray[Any], codes: NDArray[Any], return_inverse: bool, return_counts: bool
) -> list[Any]:
    """PyTorch's outputs, given each element's position in `distinct`."""
    order = distinct.argsort()
    outputs = [distinct[order]]
    if return_inverse:
        outputs.append(order.argsort().take(codes))
    if return_counts:
        outputs.append(np.bincount(codes.ravel())[order])
    return outputs


def _pandas(
    x: NDArray[Any],
    return_inverse: bool = False,
    return_counts: bool = False,
    size_hint: int | None = None,
) -> Any:
    if not return_inverse and not return_counts:
        return np.sort(package("pandas").unique(x.ravel()))
    codes, distinct = package("pandas").factorize(x.ravel(), size_hint=size_hint)
    return _in_order(distinct, codes.reshape(x.shape), return_inverse, return_counts)


def _pyarrow(x: NDArray[Any], return_inverse: bool = False, return_counts: bool = False) -> Any:
    column = package("pyarrow").array(x.ravel())
    if return_inverse:
        encoded = column.dictionary_encode()
        codes = encoded.indices.to_numpy().reshape(x.shape)
        return _in_order(encoded.dictionary.to_numpy(), codes, return_inverse, return_counts)
    if return_counts:
        distinct, counts = (field.to_numpy() for field in column.value_counts().flatten())
        order = distinct.argsort()
        return distinct[order], counts[order]
    return np.sort(column.unique().to_numpy())


def _pyarrow_on_runs(x: NDArray[Any]) -> Any:
    runs = package("pyarrow.compute").run_end_encode(package("pyarrow").array(x.ravel()))
    return np.sort(runs.values.unique().to_numpy())


_PYARROW = Specialist("pyarrow", _pyarrow, partial(_suits, "pyarrow"))
_PANDAS = Specialist("pandas", _pandas, partial(_suits, "pandas"))
VALUES = [_PANDAS, _PYARROW, Specialist("pyarrow", _pyarrow_on_runs, _PYARROW.suits)]
WITH_INVERSE_OR_COUNTS = [
    _PANDAS,
    Specialist("pandas", partial(_pandas, size_hint=_SMALL_TABLE_KEYS), _PANDAS.suits),
    _PYARROW,
]
