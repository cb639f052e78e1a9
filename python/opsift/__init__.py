"""Fast operators that select, order and move data: on arrays, and under PyTorch programs."""

import importlib
from typing import TYPE_CHECKING

from ._errors import SetupError
from ._plugin import disable, enable, report, reset_stats, stats
from ._results import MinAndMax, PackedSequence, ValuesAndIndices

# ruff: noqa: F405
__all__ = [
    "Array",
    "MinAndMax",
    "PackedSequence",
    "SetupError",
    "ValuesAndIndices",
    "all",
    "aminmax",
    "any",
    "argmax",
    "argmin",
    "argsort",
    "bincount",
    "bucketize",
    "cat",
    "clone",
    "contiguous",
    "copy_",
    "count_nonzero",
    "cummax",
    "cummin",
    "cumsum",
    "cumsum_",
    "disable",
    "enable",
    "fill_",
    "format_cast",
    "gather",
    "histc",
    "histogram",
    "index",
    "index_add",
    "index_add_",
    "index_copy",
    "index_copy_",
    "index_fill",
    "index_fill_",
    "index_put",
    "index_put_",
    "index_reduce",
    "index_reduce_",
    "index_select",
    "isin",
    "kthvalue",
    "masked_fill",
    "masked_fill_",
    "masked_scatter",
    "masked_scatter_",
    "masked_select",
    "max",
    "median",
    "min",
    "mode",
    "msort",
    "nanmedian",
    "nanquantile",
    "nonzero",
    "one_hot",
    "pack_padded_sequence",
    "pad_packed_sequence",
    "pad_sequence",
    "quantile",
    "repeat_interleave",
    "report",
    "reset_stats",
    "scatter",
    "scatter_",
    "scatter_add",
    "scatter_add_",
    "scatter_reduce",
    "scatter_reduce_",
    "searchsorted",
    "sort",
    "stack",
    "stats",
    "take",
    "to",
    "topk",
    "unique",
    "unique_consecutive",
    "where",
]

if TYPE_CHECKING:
    from . import distributed as distributed
    from ._arrays import *  # noqa: F403
else:
    # The extension imports NumPy, which must wait until a script has set OMP_NUM_THREADS and such.
    def __getattr__(name: str) -> object:
        if name == "distributed":
            return importlib.import_module(".distributed", __name__)
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module("._arrays", __name__), name)
        return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
