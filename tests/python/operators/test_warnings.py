"""Warnings have stock's category, text and occasion. `check` compares them in every test."""

import subprocess
import sys
import warnings

import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from .support.compare import check

INDEX, MASK = torch.tensor([1, 0]), torch.tensor([True, False])
REAL, COMPLEX = torch.ones(2), torch.tensor([1j, 2, 3])
MATRIX = torch.arange(6.0).view(2, 3)


def expanded():
    return torch.zeros(1).expand(2)


def pair(*shape):
    return torch.empty(shape), torch.empty(shape, dtype=torch.int64)


# The first word is the family.
CALLS = {
    "index_fill": (1, lambda: expanded().index_fill_(0, INDEX, 1)),
    "masked_fill": (1, lambda: expanded().masked_fill_(MASK, 1)),
    "index_put": (1, lambda: expanded().index_put_([INDEX], REAL)),
    "index_put of a value through a mask": (2, lambda: expanded().index_put_([MASK], REAL[0])),
    "where": (1, lambda: torch.where(MASK.byte(), REAL, REAL)),
    "where of numbers": (1, lambda: torch.where(MASK.byte(), 1, 2)),
    "where with out": (2, lambda: torch.where(MASK.byte(), REAL, REAL, out=torch.empty(5))),
    "pad_sequence": (2, lambda: pad_sequence([REAL, COMPLEX, COMPLEX])),
    "pad_sequence into integers": (1, lambda: pad_sequence([INDEX, COMPLEX])),
    "pad_sequence into bools": (0, lambda: pad_sequence([MASK, COMPLEX])),
    "pad_sequence of no complex number": (0, lambda: pad_sequence([REAL, COMPLEX[:0]])),
    "kthvalue": (2, lambda: torch.kthvalue(MATRIX, 1, out=pair(5))),
    "kthvalue into a kept dim": (0, lambda: torch.kthvalue(MATRIX, 1, out=pair(2, 1))),
    "median into a kept dim": (2, lambda: torch.median(MATRIX, 1, out=pair(2, 1))),
    "stack": (1, lambda: torch.stack([REAL, REAL], out=torch.empty(4))),
}


@pytest.mark.parametrize("name", CALLS)
def test_they_are_those_of_stock(name):
    count, call = CALLS[name]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call()
    assert len(caught) == count
    check(name.split()[0], call)


ONCE = """
import contextlib, sys, warnings, torch, opsift
from torch.nn.utils.rnn import pad_sequence

real = torch.ones(2)
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    for is_enabled in eval(sys.argv[1]):
        with opsift.enable(strict=True) if is_enabled else contextlib.nullcontext():
            torch.where(real.byte(), real, real)
            pad_sequence([real, real * 1j])
        print(len(caught))
"""


@pytest.mark.parametrize("turns", ["True, True, False", "False, True"])
def test_a_warning_that_stock_gives_once_is_shared_with_it(turns):
    output = subprocess.check_output([sys.executable, "-c", ONCE, turns], text=True)
    assert set(output.split()) == {"2"}
