"""The cases of operators that come as a pair, one for each direction."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import bfloat16

from ...cases.case import Case, Family, Form, group, tiny_calls
from ...cases.data import HUGE, LONG_ROW, VOCABULARY, ascending, integers, normal, relu
from ...cases.draw import Draw

Pair = tuple[NDArray[Any], NDArray[Any]]


def values_and_indices(find: Callable[..., Any], x: NDArray[Any], dim: int) -> Pair:
    """`find` is np.argmax or np.argmin."""
    indices = find(x, dim, keepdims=True)
    return np.take_along_axis(x, indices, dim).squeeze(dim), indices.squeeze(dim)


def running(extreme: np.ufunc, x: NDArray[Any], dim: int) -> Pair:
    """`extreme` is np.maximum or np.minimum."""
    values = extreme.accumulate(x, dim)
    places: NDArray[Any] = np.indices(x.shape, sparse=True)[dim]
    return values, np.maximum.accumulate(places * (x == values), dim)


def draw_along(form: Form, draw: Draw) -> Case:
    shape, dim = draw.shape_and_dim()
    return form(f"dim {dim}", draw.tensor(shape), dim=dim)


def extreme_family(name: str, form: Form, *further_cases: Case) -> Family:
    cases = group(
        name,
        8,
        form("segmentation scores", normal(4, 19, 512, 1024), dim=1),
        form("long row", normal(LONG_ROW), dim=0),
        form("vocabulary rows", normal(64, VOCABULARY), dim=-1),
        form("vocabulary rows", normal(8, VOCABULARY, dtype=bfloat16), dim=-1),
        form("rows", normal(2048, 1000), dim=-1),
        form("rows, half zeros", relu(20_000, 100), dim=-1),
        form("class scores", normal(250_000, 10), dim=-1),
        form("rows of labels", integers(3000, 700, below=20), dim=-1),
        form("columns", normal(3000, 2000), dim=0),
        form("pixels over time", integers(500, 10_000, below=256, dtype=torch.uint8), dim=0),
        form("coordinates", normal(1_000_000, 3), dim=0),
        *further_cases,
    )
    many_cores = [
        form("long row", normal(HUGE), dim=0),
        form("middle dim", normal(2, 19, 512, 1024), dim=1),
        form("columns", normal(100_000, 200), dim=0),
    ]
    tiny = tiny_calls(form("row", normal(100), dim=0), form("rows", normal(10, 10), dim=1))
    return Family([cases, tiny], many_cores, draw=functools.partial(draw_along, form))


def running_family(name: str, form: Form) -> Family:
    groups = [
        group(
            f"{name} across rows",
            5,
            form("columns", normal(4096, 4096), dim=0),
            form("columns", normal(1000, 1500, dtype=bfloat16), dim=0),
            form("middle dim", normal(32, 250, 300), dim=1),
            form("columns of labels", integers(20_000, 50, below=20), dim=0),
        ),
        group(
            f"{name} along rows",
            None,
            form("long row", normal(3_000_000), dim=0),
            form("long row, sorted", ascending(normal(3_000_000)), dim=0),
            form("rows", normal(2048, 1000), dim=-1),
            form("rows", normal(100_000, 10), dim=-1),
        ),
        tiny_calls(form("row", normal(100), dim=0), form("columns", normal(10, 10), dim=0)),
    ]
    many_cores = [form("long row", normal(HUGE), dim=0), form("columns", normal(5000, 4000), dim=0)]
    return Family(groups, many_cores, draw=functools.partial(draw_along, form))
