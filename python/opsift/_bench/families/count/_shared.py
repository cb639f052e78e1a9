"""The cases that sum, count_nonzero, any and all have in common."""

from collections.abc import Callable

from ...cases.case import Case, Form
from ...cases.data import LONG_ROW, VOCABULARY, Data
from ...cases.draw import Draw


def along_dims(form: Form, label: str, make: Callable[..., Data]) -> list[Case]:
    """`make` takes a shape."""
    return [
        form(f"{label}, whole", make(LONG_ROW), None),
        form(f"{label}, whole", make(30_000), None),
        form(f"{label}, dim 1", make(16, VOCABULARY), 1),
        form(f"{label}, dim 1", make(4000, 1000), 1),
        form(f"{label}, dim 1", make(40_000, 100), 1),
        form(f"{label}, dim 1", make(400_000, 10), 1),
        form(f"{label}, dim 0", make(3000, 3000), 0),
        form(f"{label}, dim 0", make(1_000_000, 3), 0),
        form(f"{label}, dim 1", make(4, 19, 256, 512), 1),
        form(f"{label}, dims 0, 2, 3", make(8, 21, 200, 200), (0, 2, 3)),
    ]


def draw_along_dims(form: Form, draw: Draw) -> Case:
    shape, dim = draw.shape_and_dim()
    some = tuple(sorted(draw.sample(range(len(shape)), draw.randint(1, len(shape)))))
    dims = draw.choice([None, dim, dim, some])
    return form(f"dim {dims}", draw.mask(shape), dims)
