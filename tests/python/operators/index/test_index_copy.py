import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import check, check_bad_index, check_derivatives, check_raises, on_one_thread
from ..support.tensors import COMMON, EVERY_DTYPE, is_bitwise, make

IN_PLACE = torch.Tensor.index_copy_
both_forms = pytest.mark.parametrize("form", [torch.index_copy, IN_PLACE], ids=["new", "in-place"])

FIRST = torch.tensor([0])


@st.composite
def copies(draw, tensors, sources=some.tensors):
    tensor = draw(tensors)
    dim = draw(some.dims(tensor.ndim))
    shape = list(tensor.shape) or [1]
    size = shape[dim]
    shape[dim] = count = draw(st.sampled_from([3, 1, 2, 9, 40, 0])) if size else 0
    listed = () if count == 1 and draw(st.booleans()) else (count,)
    if shape == [1] and draw(st.booleans()):
        shape = []
    index = draw(some.indices(listed, size, dtypes=[torch.int64]))
    return tensor, dim, index, draw(sources(tuple(shape), [tensor.dtype]))


def check_copy(form, tensor, *rest, **out):
    reference, exact = on_one_thread(form), is_bitwise(tensor)
    return check("index_copy", form, tensor, *rest, reference=reference, exact=exact, **out)


@given(copies(some.tensors()), st.data())
def test_new_and_out(arguments, data):
    result = check_copy(torch.index_copy, *arguments)
    check_copy(torch.index_copy, *arguments, out=data.draw(some.outs(result.shape, result.dtype)))


@given(copies(some.tensors(writable=True)))
def test_in_place(arguments):
    assert isinstance(check_copy(IN_PLACE, *arguments), torch.Tensor)


@pytest.mark.parametrize(
    "form", [torch.index_copy, lambda x, *rest: (x * 2).index_copy_(*rest)], ids=["new", "in-place"]
)
@given(copies(some.differentiable(dtypes=[torch.float64]), some.differentiable))
def test_gradients(form, arguments):
    check_derivatives("index_copy", form, *arguments)


@both_forms
@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(form, dtype):
    tensor, source = make((3, 70), dtype, "bits"), make((3, 50), dtype, "bits", 1)
    result = check_copy(form, tensor, 1, torch.arange(50) * 7 % 40, source)
    assert isinstance(result, torch.Tensor) or dtype not in COMMON


@both_forms
@pytest.mark.parametrize("dim", range(3))
def test_the_last_of_a_repeated_index_wins_in_a_large_call(threads, form, dim):
    shape = [37, 61, 131]
    tensor, index = make(shape, pattern="bits"), torch.arange(200) * 7 % 30
    shape[dim] = len(index)
    source = make(shape, pattern="bits", seed=1)
    check_copy(form, tensor, dim, index, source)


@both_forms
@pytest.mark.parametrize("dim", [0, -1])
@pytest.mark.parametrize("bad", [-1, 3, 2**32])
def test_bad_index_writes_nothing(form, dim, bad):
    arguments = make((3, 3)), dim, torch.tensor([0, bad, 2]), make((3, 3), seed=1)
    check_bad_index("index_copy", form, *arguments, bad=bad, size=3)


def test_bad_index_leaves_out_alone():
    arguments = make((3,)), 0, torch.tensor([0, 3]), make((2,), seed=1)
    check_raises(IndexError, "index_copy", torch.index_copy, *arguments, out=make((3,), seed=2))


@both_forms
@pytest.mark.parametrize(
    ("error", "shape", "dim", "index", "source"),
    [
        (IndexError, (3,), 1, FIRST, make((1,))),
        (IndexError, (), 1, FIRST, make((1,))),
        (IndexError, (), 0, FIRST + 1, make(())),
        (IndexError, (3,), 0, FIRST[None], make((1,))),
        (IndexError, (3,), 0, FIRST, make((2,))),
        (IndexError, (3,), 0, FIRST.expand(2), make(())),
        (IndexError, (3, 2), 0, FIRST, make((2,))),
        (RuntimeError, (3, 2), 0, FIRST, make((1, 1))),
        (RuntimeError, (3, 1), 0, FIRST, make(())),
        (RuntimeError, (0, 2), 0, FIRST, make((1, 2))),
        (RuntimeError, (3,), 0, FIRST.int(), make((1,))),
        (RuntimeError, (3,), 0, FIRST, make((1,), torch.float64)),
    ],
)
def test_bad_arguments(form, error, shape, dim, index, source):
    check_raises(error, "index_copy", form, make(shape), dim, index, source)


@both_forms
def test_indices_go_unchecked_if_another_dimension_is_empty(form):
    assert check_copy(form, make((0, 3)), 1, torch.tensor([7]), make((0, 1))).shape == (0, 3)


def test_expanded_target_is_refused():
    target = torch.zeros(3).expand(2, 3)
    check_raises(RuntimeError, "index_copy", IN_PLACE, target, 1, FIRST, make((2, 1)))
