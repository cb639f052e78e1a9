"""The private functions that opsift.distributed uses."""

import os
import subprocess
import sys

import numpy as np
import pytest

from opsift import _arrays
from opsift.distributed._operators import Count


def test_sieve_gives_its_counts_in_the_order_of_count():
    x = np.repeat([0, 1, 2, 3, 4, np.nan], [1, 2, 3, 4, 5, 7])
    between, counts = _arrays._sieve(x, 1, 3)
    assert between.tolist() == [2, 2, 2]
    assert dict(zip(Count, counts.tolist(), strict=True)) == {
        Count.BELOW: 1,
        Count.AT_LOW: 2,
        Count.BETWEEN: 3,
        Count.AT_HIGH: 4,
        Count.ABOVE: 5 + 7,
        Count.NANS: 7,
    }


def test_with_threads_overrides_the_default_for_one_call():
    script = """
import os, numpy as np
from opsift import _arrays
x = np.random.rand(64, 1 << 14)
before = len(os.listdir("/proc/self/task"))
_arrays._with_threads(1, _arrays.sort, x, dim=1)
assert len(os.listdir("/proc/self/task")) == before
_arrays.sort(x, dim=1)
assert len(os.listdir("/proc/self/task")) > before
"""
    environment = {**os.environ, "OPSIFT_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", script], check=True, env=environment)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ((1,), TypeError),
        ((1, len, []), TypeError),
        ((1, _arrays._with_threads), TypeError),
        (("1", _arrays.sort, np.ones(1)), TypeError),
        ((0, _arrays.sort, np.ones(1)), ValueError),
    ],
)
def test_with_threads_refuses(arguments, error):
    with pytest.raises(error):
        _arrays._with_threads(*arguments)
